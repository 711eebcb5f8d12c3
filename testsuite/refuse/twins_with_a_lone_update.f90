! The two models move the data differently, so neither may simply be left out.
subroutine scale(a, n)
  integer :: n, i
  real :: a(n)
  a(1) = 0
  !$omp target update to(a) ! error: unsupported
  a(2) = 0
  !$acc parallel loop copy(a)
  !$omp target teams distribute parallel do
  do i = 1, n
    a(i) = 2*a(i)
  end do
end subroutine
