! Code for either model, with both on: a procedure with twins is built with OpenACC alone.
! warning: ignored-directive
program main
  use openacc
  implicit none
  real :: a(10, 10), total
  integer :: threads
  a = 1
  call send(a)
  call scale_and_fetch(a, total)
  threads = 0
  !$omp parallel num_threads(3) reduction(+: threads)
  threads = threads + 1
  !$omp end parallel
  if (total /= 300 .or. any(a /= 3) .or. acc_is_present(a) .or. threads /= 3) error stop 1
  print '(a)', 'PASS'
contains
  subroutine send(a)
    real :: a(:, :)
    !$acc enter data copyin(a)
    !$omp target enter data &
    !$omp   map(to: a)
  end subroutine

  subroutine scale_and_fetch(a, total)
    real :: a(:, :), total
    integer :: i, j
    !$acc parallel
    !$acc loop gang
    !$omp target teams distribute
    do j = 1, 10
      !$omp parallel do
      !$acc loop vector
      do i = 1, 10
        a(i, j) = 2*a(i, j)
      end do
    end do
    !$omp end target teams distribute
    !$acc end parallel
    !$acc kernels
    !$omp target
    a = a + 1
    !$omp end target
    !$acc end kernels
    total = 0
    !$omp parallel default(shared)
    !$omp do collapse(2) reduction(+: total)
    !$acc parallel loop collapse(2) reduction(+: total)
    do j = 1, 10
      do i = 1, 10
        total = total + a(i, j)
      end do
    end do
    !$omp end parallel
    !$acc exit data copyout(a)
    !$omp target exit data map(from: a)
  end subroutine
end program
