! It takes the place of gfortran's, which knows nothing of offramp's devices.
module openacc
  use, intrinsic :: iso_c_binding, only: c_ptr
  implicit none
  private :: c_ptr
  include 'openacc_lib.h'

  ! offramp replaces each call of these by a directive.
  external :: acc_attach, acc_attach_async, acc_detach, acc_detach_async, acc_detach_finalize, acc_detach_finalize_async

  ! The routines that OpenACC 3.2 and 3.3 give Fortran. A count of bytes may have any kind.
  interface
    type(c_ptr) function ofr_malloc(bytes) bind(c)
      import
      type(*), dimension(..), intent(in) :: bytes
    end function
    subroutine acc_free(data_dev) bind(c)
      import
      type(c_ptr), value :: data_dev
    end subroutine
    subroutine ofr_map_data(data_arg, data_dev, bytes) bind(c)
      import
      type(*), dimension(..), target :: data_arg
      type(c_ptr), value :: data_dev
      type(*), dimension(..), intent(in) :: bytes
    end subroutine
    subroutine ofr_unmap_data(data_arg) bind(c)
      type(*), dimension(..), target :: data_arg
    end subroutine
    type(c_ptr) function ofr_deviceptr(data_arg) bind(c)
      import
      type(*), dimension(..), target :: data_arg
    end function
    type(c_ptr) function acc_hostptr(data_dev) bind(c)
      import
      type(c_ptr), value :: data_dev
    end function
    subroutine ofr_memcpy_to_device(data_dev_dest, data_host_src, bytes, async_arg) bind(c)
      import
      type(c_ptr), value :: data_dev_dest
      type(*), dimension(..), target :: data_host_src
      type(*), dimension(..), optional, intent(in) :: bytes, async_arg
    end subroutine
    subroutine ofr_memcpy_from_device(data_host_dest, data_dev_src, bytes, async_arg) bind(c)
      import
      type(*), dimension(..), target :: data_host_dest
      type(c_ptr), value :: data_dev_src
      type(*), dimension(..), optional, intent(in) :: bytes, async_arg
    end subroutine
    subroutine ofr_memcpy_device(data_dev_dest, data_dev_src, bytes, async_arg) bind(c)
      import
      type(c_ptr), value :: data_dev_dest, data_dev_src
      type(*), dimension(..), intent(in) :: bytes
      type(*), dimension(..), optional, intent(in) :: async_arg
    end subroutine
    subroutine ofr_memcpy_d2d(data_arg_dest, data_arg_src, bytes, dev_num_dest, dev_num_src, async_arg_src) bind(c)
      type(*), dimension(..), target :: data_arg_dest, data_arg_src
      type(*), dimension(..), intent(in) :: bytes
      integer(4), value :: dev_num_dest, dev_num_src
      type(*), dimension(..), optional, intent(in) :: async_arg_src
    end subroutine
  end interface

  interface acc_malloc
    procedure ofr_malloc
  end interface
  interface acc_map_data
    procedure ofr_map_data
  end interface
  interface acc_unmap_data
    procedure ofr_unmap_data
  end interface
  interface acc_deviceptr
    procedure ofr_deviceptr
  end interface
  interface acc_memcpy_to_device
    procedure ofr_memcpy_to_device
  end interface
  interface acc_memcpy_to_device_async
    procedure ofr_memcpy_to_device
  end interface
  interface acc_memcpy_from_device
    procedure ofr_memcpy_from_device
  end interface
  interface acc_memcpy_from_device_async
    procedure ofr_memcpy_from_device
  end interface
  interface acc_memcpy_device
    procedure ofr_memcpy_device
  end interface
  interface acc_memcpy_device_async
    procedure ofr_memcpy_device
  end interface
  interface acc_memcpy_d2d
    procedure ofr_memcpy_d2d
  end interface
  interface acc_memcpy_d2d_async
    procedure ofr_memcpy_d2d
  end interface
  interface acc_pcopyin
    procedure ofr_copyin
  end interface
  interface acc_present_or_copyin
    procedure ofr_copyin
  end interface
  interface acc_pcreate
    procedure ofr_create
  end interface
  interface acc_present_or_create
    procedure ofr_create
  end interface
end module
