! The OpenACC routines and constants. No line is continued, so that it
! suits both source forms and every line length.
      integer(4), parameter :: acc_device_kind = 4
      integer(4), parameter :: acc_handle_kind = 4
      integer(4), parameter :: acc_device_property_kind = 4
      integer(4), parameter :: acc_device_current = -1
      integer(4), parameter :: acc_device_none = 0
      integer(4), parameter :: acc_device_default = 1
      integer(4), parameter :: acc_device_host = 2
      integer(4), parameter :: acc_device_not_host = 4
      integer(4), parameter :: acc_device_nvidia = 5
      integer(4), parameter :: acc_device_radeon = 8
      integer(4), parameter :: acc_async_noval = -1
      integer(4), parameter :: acc_async_sync = -2
      integer(4), parameter :: acc_async_default = -3
      integer(4), parameter :: acc_property_memory = 1
      integer(4), parameter :: acc_property_free_memory = 2
      integer(4), parameter :: acc_property_shared_memory_support = 3
      integer(4), parameter :: acc_property_name = 65537
      integer(4), parameter :: acc_property_vendor = 65538
      integer(4), parameter :: acc_property_driver = 65539
      integer(4), parameter :: openacc_version = 201811

! Each has a body of its own: from the second call of a procedure
! declared with procedure(...), gfortran 12 passes no descriptor.
      interface
        subroutine ofr_copyin(a, len) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len
        end subroutine
        subroutine ofr_copyin_async(a, len, async) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len, async
        end subroutine
        subroutine ofr_create(a, len) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len
        end subroutine
        subroutine ofr_create_async(a, len, async) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len, async
        end subroutine
        subroutine ofr_copyout(a, len) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len
        end subroutine
        subroutine ofr_copyout_async(a, len, async) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len, async
        end subroutine
        subroutine ofr_copyout_finalize(a, len) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len
        end subroutine
        subroutine ofr_copyout_finalize_async(a, len, async) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len, async
        end subroutine
        subroutine ofr_delete(a, len) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len
        end subroutine
        subroutine ofr_delete_async(a, len, async) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len, async
        end subroutine
        subroutine ofr_delete_finalize(a, len) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len
        end subroutine
        subroutine ofr_delete_finalize_async(a, len, async) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len, async
        end subroutine
        subroutine ofr_update_device(a, len) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len
        end subroutine
        subroutine ofr_update_device_async(a, len, async) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len, async
        end subroutine
        subroutine ofr_update_self(a, len) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len
        end subroutine
        subroutine ofr_update_self_async(a, len, async) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len, async
        end subroutine
      end interface

      interface
        subroutine acc_set_device_type(dev_type) bind(c)
          integer(4), value :: dev_type
        end subroutine
        subroutine acc_set_device_num(dev_num, dev_type) bind(c)
          integer(4), value :: dev_num, dev_type
        end subroutine
        subroutine acc_init(dev_type) bind(c)
          integer(4), value :: dev_type
        end subroutine
        subroutine acc_init_device(dev_num, dev_type) bind(c)
          integer(4), value :: dev_num, dev_type
        end subroutine
        subroutine acc_shutdown(dev_type) bind(c)
          integer(4), value :: dev_type
        end subroutine
        subroutine acc_shutdown_device(dev_num, dev_type) bind(c)
          integer(4), value :: dev_num, dev_type
        end subroutine
        subroutine acc_wait(wait_arg) bind(c)
          integer(4), value :: wait_arg
        end subroutine
        subroutine acc_wait_device(wait_arg, dev_num) bind(c)
          integer(4), value :: wait_arg, dev_num
        end subroutine
        subroutine acc_wait_async(wait_arg, async_arg) bind(c)
          integer(4), value :: wait_arg, async_arg
        end subroutine
        subroutine acc_wait_all() bind(c)
        end subroutine
        subroutine acc_wait_all_device(dev_num) bind(c)
          integer(4), value :: dev_num
        end subroutine
        subroutine acc_wait_all_async(async_arg) bind(c)
          integer(4), value :: async_arg
        end subroutine
        subroutine acc_wait_all_device_async(async_arg, dev_num) bind(c)
          integer(4), value :: async_arg, dev_num
        end subroutine
        subroutine ofr_wait_on(wait_arg, async_arg, dev_num) bind(c)
          integer(4), value :: wait_arg, async_arg, dev_num
        end subroutine
        integer(4) function ofr_wait_any(count, wait_arg) bind(c)
          integer(4), value :: count
          integer(4) :: wait_arg(*)
        end function
        function ofr_wait_any_device(count, wait_arg, dev_num) bind(c)
          integer(4) :: ofr_wait_any_device, wait_arg(*)
          integer(4), value :: count, dev_num
        end function
        subroutine acc_set_default_async(async_arg) bind(c)
          integer(4), value :: async_arg
        end subroutine
        subroutine acc_async_wait(wait_arg) bind(c)
          integer(4), value :: wait_arg
        end subroutine
        subroutine acc_async_wait_all() bind(c)
        end subroutine
        integer(4) function acc_get_num_devices(dev_type) bind(c)
          integer(4), value :: dev_type
        end function
        integer(4) function acc_get_device_type() bind(c)
        end function
        integer(4) function acc_get_device_num(dev_type) bind(c)
          integer(4), value :: dev_type
        end function
        integer(4) function acc_get_default_async() bind(c)
        end function
        integer(8) function acc_get_property(n, dev, which) bind(c)
          integer(4), value :: n, dev, which
        end function
        integer(8) function acc_get_cuda_stream(async_arg) bind(c)
          integer(4), value :: async_arg
        end function
        integer(8) function acc_get_hip_stream(async_arg) bind(c)
          integer(4), value :: async_arg
        end function
        subroutine ofr_get_property_string(n, dev, which, s) bind(c)
          integer(4), value :: n, dev, which
          character(*), intent(out) :: s
        end subroutine
        pure logical(4) function ofr_on_device(dev_type) bind(c)
          integer(4), value :: dev_type
        end function
        logical(4) function ofr_async_test(wait_arg) bind(c)
          integer(4), value :: wait_arg
        end function
        logical(4) function ofr_async_test_all() bind(c)
        end function
        function ofr_async_test_device(wait_arg, dev_num) bind(c)
          logical(4) :: ofr_async_test_device
          integer(4), value :: wait_arg, dev_num
        end function
        logical(4) function ofr_async_test_all_device(dev_num) bind(c)
          integer(4), value :: dev_num
        end function
        logical(4) function ofr_is_present(a, len) bind(c)
          type(*), dimension(..), target :: a
          type(*), dimension(..), optional, intent(in) :: len
        end function
      end interface

      interface acc_copyin
        procedure ofr_copyin
      end interface
      interface acc_copyin_async
        procedure ofr_copyin_async
      end interface
      interface acc_create
        procedure ofr_create
      end interface
      interface acc_create_async
        procedure ofr_create_async
      end interface
      interface acc_copyout
        procedure ofr_copyout
      end interface
      interface acc_copyout_async
        procedure ofr_copyout_async
      end interface
      interface acc_copyout_finalize
        procedure ofr_copyout_finalize
      end interface
      interface acc_copyout_finalize_async
        procedure ofr_copyout_finalize_async
      end interface
      interface acc_delete
        procedure ofr_delete
      end interface
      interface acc_delete_async
        procedure ofr_delete_async
      end interface
      interface acc_delete_finalize
        procedure ofr_delete_finalize
      end interface
      interface acc_delete_finalize_async
        procedure ofr_delete_finalize_async
      end interface
      interface acc_update_device
        procedure ofr_update_device
      end interface
      interface acc_update_device_async
        procedure ofr_update_device_async
      end interface
      interface acc_update_self
        procedure ofr_update_self
      end interface
      interface acc_update_self_async
        procedure ofr_update_self_async
      end interface
      interface acc_get_property_string
        procedure ofr_get_property_string
      end interface
      interface acc_on_device
        procedure ofr_on_device
      end interface
      interface acc_async_test
        procedure ofr_async_test
      end interface
      interface acc_async_test_all
        procedure ofr_async_test_all
      end interface
      interface acc_async_test_device
        procedure ofr_async_test_device
      end interface
      interface acc_async_test_all_device
        procedure ofr_async_test_all_device
      end interface
      interface acc_wait_device_async
        procedure ofr_wait_on
      end interface
      interface acc_wait_any
        procedure ofr_wait_any
      end interface
      interface acc_wait_any_device
        procedure ofr_wait_any_device
      end interface
      interface acc_is_present
        procedure ofr_is_present
      end interface
