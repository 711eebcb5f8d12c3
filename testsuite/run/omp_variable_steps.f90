! Loops whose step is a variable, which the host's OpenMP takes in no form that suits both signs.
! host: PASS
program main
  use omp_lib
  implicit none
  integer :: a(6, 5), i, j, step, total
  a = 0
  step = 2
  total = 0
  !$omp target teams distribute parallel do collapse(2)
  do j = 1, 5, step
    do i = 6, 1, -step
      a(i, j) = i*j
    end do
  end do
  !$omp target parallel num_threads(3) reduction(+:total)
  !$omp do
  do j = 5, 1, -step
    total = total + sum(a(:, j)) + min(omp_get_thread_num(), 0)
  end do
  !$omp end target parallel
  if (total /= 108) error stop 1
  print '(a)', 'PASS'
end program
