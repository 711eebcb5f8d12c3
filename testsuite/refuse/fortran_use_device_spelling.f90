! A component in `use_device` is never passed by its host address because it is named in another way.
module fields
  type base
    real, allocatable :: x(:)
  end type
  type, extends(base) :: field
    type(base) :: other
  end type
contains
  subroutine through_parent(a, b)
    type(field) :: a, b
    !$acc host_data use_device(a%x)
    call library(a%x, a%other%x, b%x)
    call library(a%base%x) ! error: unsupported
    !$acc end host_data
  end subroutine

  subroutine through_associate_name(a)
    type(field) :: a
    associate (b => a)
      !$acc host_data use_device(a%x)
      call library(b%x) ! error: unsupported
      !$acc end host_data
    end associate
  end subroutine

  subroutine after_subscript_changes(a, i)
    type(field) :: a(2)
    !$acc host_data use_device(a(i)%x)
    i = i + 1
    call library(a(i)%x) ! error: unsupported
    !$acc end host_data
  end subroutine
end module
