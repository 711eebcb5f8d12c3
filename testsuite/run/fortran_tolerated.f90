! Directives with one plain meaning, error paths that do input and output, and code under a false constant.
! warning: no-device-version
! warning: nonstandard-directive
program main
  use openacc
  implicit none
  logical, parameter :: debugging = .false.
  integer :: a(4, 8), log_unit, status
  log_unit = 21
  a = 1
  call scan(a, 8, 2, status)
  if (status /= 0 .or. a(4, 8) /= 7 .or. acc_is_present(a)) error stop 1
  call scan(a, 8, -1, status)
  if (status /= 1 .or. a(4, 8) /= -2 .or. acc_is_present(a)) error stop 2
  print '(a)', 'PASS'
contains
  subroutine scan(x, n, step, status)
    integer, intent(in) :: n, step
    integer, intent(inout) :: x(4, n)
    integer, intent(out) :: status
    integer :: i, j
    real :: noise
    status = 1
    !$acc data copy(x)
    !$acc parallel loop default(none)
    do j = 1, n
      if (debugging .and. j == 1) call random_number(noise)
      if (x(1, j) < 0) write (log_unit, *) 'negative at', j
      if (x(1, j) > 9) flush (6)
      !$acc loop seq independent
      do i = 2, 4
        x(i, j) = x(i - 1, j) + step
      end do
    end do
    !$acc end parallel do
    if (step < 0) return
    !$acc end data
    status = 0
  end subroutine
end program
