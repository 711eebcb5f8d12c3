module weights
  implicit none
  integer :: weight = 5
  !$omp declare target(weight)
contains
  integer function weighted(i)
    !$omp declare target
    integer, value :: i
    weighted = weight * i
  end function

  integer function fortran_total(n) bind(c)
    integer, value :: n
    integer :: i, total
    total = 0
    !$omp target teams distribute parallel do reduction(+: total)
    do i = 1, n
      total = total + weighted(i)
    end do
    fortran_total = total
  end function
end module
