! An object that must be present gets no room of its own.
! flags: -fallow-argument-mismatch
! expect: failure is not present
subroutine fill(a, n)
  type :: grid
    sequence
    integer :: cells
  end type
  type(grid) :: n
  integer :: a(4)
  !$acc serial present(n)
  a = cells_of(n)
  !$acc end serial
contains
  integer function cells_of(g)
    type(grid), intent(in) :: g
    cells_of = g%cells
  end function
end subroutine

program main
  integer :: a(4)
  call fill(a, 3)
end program
