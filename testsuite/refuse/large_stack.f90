real(8) function sample(at) ! error: unsupported
  !$acc routine seq
  integer, value :: at
  real(8) :: table(400, 400)
  table = at
  sample = table(at, at)
end function
