subroutine structure(a, n)
  implicit none
  integer :: n, i
  real :: a(n)
  !$acc parallel copy(a)
  if (n < 0) return ! error: invalid-directive
  !$acc end parallel
  !$acc end kernels ! error: invalid-directive
  !$acc update self(b) ! error: syntax
  !$acc paralel loop ! error: invalid-directive
  do i = 1, n
  end do
  !$omp target teams distribute ! error: invalid-directive
  a = 0
  !$acc data copy(a) ! error: invalid-directive
end subroutine
