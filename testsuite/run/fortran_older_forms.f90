! `data` with loops and components, a complex array that a procedure takes as reals, and the attach routines.
! flags: -fallow-argument-mismatch
subroutine negate(n, x)
  !$acc routine seq
  integer :: n
  real :: x(n)
  x = -x
end subroutine

program main
  use openacc
  implicit none
  !$acc routine(negate) seq
  type :: holder
    integer :: width
    real, pointer :: values(:)
  end type
  type(holder) :: holders(2)
  data holders(1)%width, holders(2)%width /3, 4/
  real, target :: store(3)
  complex :: z(2, 3)
  integer :: j, k
  z = (1, 2)
  nullify (holders(1)%values)
  holders(2)%values => store
  !$acc enter data copyin(holders) create(store)
  if (associated(holders(2)%values)) call acc_attach(holders(2)%values)
  !$acc parallel loop collapse(2) present(holders) copy(z)
  do k = 2, 2
    do j = 1, 3
      holders(k)%values(j) = weight(2, j) * holders(k)%width
      call negate(3, z(1, j))
    end do
  end do
  call acc_detach_finalize(holders(2)%values)
  !$acc exit data copyout(store) delete(holders)
  if (any(store /= [8, 16, 24]) .or. z(1, 3) /= (-1, -2) .or. z(2, 3) /= (-1, 2)) error stop 1
  print '(a)', 'PASS'
contains
  real function weight(row, column)
    !$acc routine seq
    integer, intent(in) :: row, column
    real :: table(2, 3)
    integer :: m, n
    data ((table(m, n), m = 1, 2), n = 1, 3) /1., 2., 3., 4., 5., 6./
    weight = table(row, column)
  end function
end program
