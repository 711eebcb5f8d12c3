! Private arrays that no GPU's stack could hold.
! remark: the copies of `plane` are in global memory
! remark: the copies of `line` are in global memory
program large_private_arrays
  implicit none
  real(8), save :: plane(0:299, 300), line(100000)
  real(8) :: found(40)
  integer :: i, k
  !$acc parallel loop gang vector private(plane, line) copyout(found)
  do i = 1, 40
    do k = 1, 300
      plane(k - 1, k) = i + k
    end do
    call fill(line, i)
    found(i) = plane(i - 1, i) + line(1000 * i)
  end do
  if (any(found /= [(3 * i, i = 1, 40)])) stop 1
  print '(a)', 'PASS'
contains
  subroutine fill(values, with)
    !$acc routine seq
    real(8) :: values(100000)
    integer, value :: with
    values(1000:100000:1000) = with
  end subroutine
end program
