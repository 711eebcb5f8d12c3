! expect: stop at line 8
program main
  implicit none
  integer :: unit, x
  unit = 21
  x = 1
  !$acc serial
  if (x > 0) write (unit, *) x
  !$acc end serial
end program
