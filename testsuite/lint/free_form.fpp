subroutine count_up(total)
  integer :: i, total
  !$omp target teams loop map(total)
  do i = 1, 99
    total = total + i ! warning: missing-reduction
  end do
end subroutine
