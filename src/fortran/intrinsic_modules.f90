! The named constants and types of the modules that have no summary. A blank line separates two modules.

module iso_fortran_env
  integer(4), parameter :: int8 = 1, int16 = 2, int32 = 4, int64 = 8, real32 = 4, real64 = 8, real128 = 16
  integer(4), parameter :: input_unit = 5, output_unit = 6, error_unit = 0, character_storage_size = 8
  integer(4), parameter :: numeric_storage_size = storage_size(0), atomic_int_kind = 4, atomic_logical_kind = 4
  integer(4), parameter :: integer_kinds(5) = [1, 2, 4, 8, 16], logical_kinds(5) = [1, 2, 4, 8, 16]
end module

module iso_c_binding
  integer(4), parameter :: c_signed_char = 1, c_short = 2, c_int = 4, c_long = 8, c_long_long = 8, c_size_t = 8
  integer(4), parameter :: c_int8_t = 1, c_int16_t = 2, c_int32_t = 4, c_int64_t = 8, c_intmax_t = 8
  integer(4), parameter :: c_int_least8_t = 1, c_int_least16_t = 2, c_int_least32_t = 4, c_int_least64_t = 8
  integer(4), parameter :: c_intptr_t = 8, c_ptrdiff_t = 8, c_bool = 1, c_char = 1
  integer(4), parameter :: c_float = 4, c_double = 8, c_long_double = 10, c_float128 = 16
  integer(4), parameter :: c_float_complex = 4, c_double_complex = 8, c_long_double_complex = 10
  type :: c_ptr
    integer(8) :: address
  end type
  type(c_ptr), parameter :: c_null_ptr = c_ptr(0)
  type :: c_funptr
    integer(8) :: address
  end type
end module

module ieee_arithmetic
  type :: ieee_class_type
    integer(4) :: hidden
  end type
  type(ieee_class_type), parameter :: ieee_signaling_nan = ieee_class_type(1)
  type(ieee_class_type), parameter :: ieee_quiet_nan = ieee_class_type(2)
  type(ieee_class_type), parameter :: ieee_negative_inf = ieee_class_type(3)
  type(ieee_class_type), parameter :: ieee_negative_normal = ieee_class_type(4)
  type(ieee_class_type), parameter :: ieee_negative_denormal = ieee_class_type(5)
  type(ieee_class_type), parameter :: ieee_negative_subnormal = ieee_class_type(5)
  type(ieee_class_type), parameter :: ieee_negative_zero = ieee_class_type(6)
  type(ieee_class_type), parameter :: ieee_positive_zero = ieee_class_type(7)
  type(ieee_class_type), parameter :: ieee_positive_denormal = ieee_class_type(8)
  type(ieee_class_type), parameter :: ieee_positive_subnormal = ieee_class_type(8)
  type(ieee_class_type), parameter :: ieee_positive_normal = ieee_class_type(9)
  type(ieee_class_type), parameter :: ieee_positive_inf = ieee_class_type(10)
end module

module ieee_exceptions
end module

module ieee_features
end module

module omp_lib_kinds
  integer(4), parameter :: omp_lock_kind = 4, omp_nest_lock_kind = 8, omp_sched_kind = 4, omp_proc_bind_kind = 4
  integer(4), parameter :: omp_sync_hint_kind = 4, omp_allocator_handle_kind = 8, omp_event_handle_kind = 8
  integer(4), parameter :: omp_memspace_handle_kind = 8, omp_depend_kind = 16, omp_pause_resource_kind = 4
end module

module omp_lib
  use omp_lib_kinds
  integer(4), parameter :: omp_initial_device = -1, omp_invalid_device = -4
end module

module openacc
  integer(4), parameter :: acc_device_kind = 4, acc_handle_kind = 4, acc_device_property_kind = 4
  integer(4), parameter :: acc_device_current = -1, acc_device_none = 0, acc_device_default = 1, acc_device_host = 2
  integer(4), parameter :: acc_device_not_host = 4, acc_device_nvidia = 5, acc_device_radeon = 8
  integer(4), parameter :: acc_async_noval = -1, acc_async_sync = -2, acc_async_default = -3
  integer(4), parameter :: openacc_version = 201811
end module
