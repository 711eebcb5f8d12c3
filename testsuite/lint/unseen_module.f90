! Kinds and bounds from a module that is missing leave the loops as they are.
subroutine shift(x, levels)
  use grid, only: wp, columns ! note: incomplete-source
  implicit none
  integer :: levels, i, k
  real(wp) :: x(:, :)
  !$acc parallel loop collapse(2) copy(x)
  do k = 1, levels
    do i = 1, columns
      x(i, k) = x(i, k) + 1.0_wp
    end do
  end do
end subroutine
