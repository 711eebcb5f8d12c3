! A reduction may name one element of an array, while the loop reads another.
program main
  implicit none
  type :: tally
    integer :: count = 0, bins(3) = 0
  end type
  type(tally) :: one, many(3)
  integer :: fixed(0:9), grid(4, 6), k, i
  integer, allocatable :: heap(:, :)
  fixed = 1
  grid = 0
  allocate (heap(-1:1, 2:4), source=0)
  do k = 1, 3
    !$acc parallel loop reduction(+: fixed(k)) reduction(max: heap(0, k + 1))
    do i = 1, 1000
      fixed(k) = fixed(k) + i * fixed(0)
      heap(0, k + 1) = max(heap(0, k + 1), i * k)
    end do
    !$acc parallel loop reduction(+: one%bins(k), many(k)%count)
    do i = 1, 1000
      one%bins(k) = one%bins(k) + k
      many(k)%count = many(k)%count + 2 * k
    end do
  end do
  if (any(fixed /= [1, 500501, 500501, 500501, 1, 1, 1, 1, 1, 1])) error stop 1
  if (any(heap(0, :) /= [1000, 2000, 3000]) .or. sum(heap) /= 6000) error stop 2
  if (any(one%bins /= [1000, 2000, 3000]) .or. any(many%count /= [2000, 4000, 6000])) error stop 3
  call count_into(grid(:, 3:))
  if (grid(2, 4) /= 1000 .or. sum(grid) /= 1000) error stop 4
  print '(a)', 'PASS'
contains
  subroutine count_into(cells)
    integer, intent(inout) :: cells(:, :)
    integer :: i
    !$acc parallel loop reduction(+: cells(2, 2))
    do i = 1, 1000
      cells(2, 2) = cells(2, 2) + 1
    end do
  end subroutine
end program
