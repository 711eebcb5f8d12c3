! How translated Fortran describes its variables to a launcher. The runtime defines the procedures.
module offramp_fortran
  use, intrinsic :: iso_c_binding, only: offramp_address => c_ptr, offramp_c_f_pointer => c_f_pointer, offramp_null => c_null_ptr
  implicit none

  ! fortran::Argument of offramp_fortran_host.h
  type, bind(c) :: offramp_argument
    type(offramp_address) :: data = offramp_null
    integer(8) :: value, element_bytes, rank, type, lower(15), extent(15), stride(15)
  end type

  abstract interface
    subroutine offramp_launcher(list) bind(c)
      import
      type(offramp_argument) :: list(*)
    end subroutine
  end interface

  interface
    ! The object is never copied. Without `target`, an optimiser takes it that the launcher leaves the object alone.
    subroutine offramp_pass(argument, object, lower) bind(c)
      import
      type(offramp_argument) :: argument
      type(*), dimension(..), optional, target :: object
      integer(8), optional :: lower(*)
    end subroutine

    subroutine offramp_pass_allocatable(argument, object, lower) bind(c)
      import
      type(offramp_argument) :: argument
      type(*), dimension(..), optional, target :: object
      integer(8), optional :: lower(*)
    end subroutine

    subroutine offramp_pass_value(argument, value) bind(c)
      import
      type(offramp_argument) :: argument
      type(*), dimension(..), intent(in) :: value
    end subroutine

    ! For what `type(*)` cannot stand for: `class` objects, and types with bound procedures.
    subroutine offramp_locate(argument, address, bits, lower, extent) bind(c)
      import
      type(offramp_argument) :: argument
      integer(8), value :: address, bits
      integer(8), optional, intent(in) :: lower(:), extent(*)
    end subroutine

    ! `next` is the address of the second element along a dimension.
    subroutine offramp_step(argument, dimension, next) bind(c)
      import
      type(offramp_argument) :: argument
      integer(8), value :: dimension, next
    end subroutine

    module subroutine offramp_pass_type(argument, object)
      type(offramp_argument) :: argument
      class(*), intent(in) :: object
    end subroutine
    ! Adds the arguments for one trip of an iterator to those that `all` holds.
    subroutine offramp_append(all, trip, count) bind(c)
      import
      type(offramp_argument) :: all, trip(*)
      integer(8), value :: count
    end subroutine

    ! Ends this thread's innermost data construct.
    subroutine offramp_close() bind(c)
    end subroutine

    subroutine offramp_taskwait() bind(c)
    end subroutine
  end interface
end module
