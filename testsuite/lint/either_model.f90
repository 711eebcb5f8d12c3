! Each model is checked by itself, so a loop may have a directive of each. The fault is in OpenMP's alone.
subroutine norm(x, n, total)
  integer :: n, i
  real :: x(n), total
  !$acc parallel loop copyin(x) reduction(+: total)
  !$omp target teams distribute parallel do map(to: x) map(total)
  do i = 1, n
    total = total + x(i)**2 ! warning: missing-reduction
  end do
  !$acc kernels
  !$omp parallel do
  do i = 1, n
    x(i) = x(i)/total
  end do
  !$acc end kernels
end subroutine
