! A load that chooses between a read-only array and a written one must not take the read-only path.
program merged_loads
  implicit none
  integer, parameter :: n = 200
  real(8) :: x(n, 2), y(2, n)
  integer :: own(n), i
  x = -1
  own = 1
  call choose(x, y, own)
  if (all(y(2, :) == [(merge(-1, 3*i, mod(i, 2) == 1), i = 1, n)])) print '(a)', 'PASS'
contains
  subroutine choose(x, y, own)
    real(8), intent(in) :: x(:, :)
    real(8), intent(out) :: y(2, n)
    integer, intent(in) :: own(n)
    real(8) :: value
    integer :: i, row
    !$acc parallel loop copyin(x, own) copyout(y)
    do i = 1, n
      y(1, i) = 3*i
      row = own(i)
      if (mod(i, 2) == 1) then
        value = x(i, 1)
      else
        value = y(row, i)
      end if
      y(2, i) = value
    end do
  end subroutine
end program
