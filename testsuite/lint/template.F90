#:def fill(value) ! note: incomplete-source
subroutine fill_${value}$(x, n)
  integer :: n, i
  real :: x(n)
  !$acc parallel loop ${clauses}$
  do i = 1, n
    x(i) = ${value}$
  end do
end subroutine
#:enddef
