! Only the base type's procedure is for the device.
! expect: stop at line 35
module parts
  implicit none
  type :: part
    real :: mass = 1
  contains
    procedure :: weight
  end type
  type, extends(part) :: odd_part
  contains
    procedure :: weight => odd_weight
  end type
contains
  real function weight(self)
    !$acc routine seq
    class(part), intent(in) :: self
    weight = self%mass
  end function
  real function odd_weight(self)
    class(odd_part), intent(in) :: self
    call random_number(odd_weight)
  end function
end module

program main
  use parts
  implicit none
  class(part), allocatable :: it
  real :: y(4)
  integer :: i
  allocate (odd_part :: it)
  !$acc parallel loop
  do i = 1, 4
    y(i) = it%weight()
  end do
end program
