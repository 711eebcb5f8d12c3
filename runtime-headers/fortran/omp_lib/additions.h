! What offramp's runtime has of OpenMP 5.1 and 5.2, and gfortran 12 does
! not declare. The layout suits both source forms. The routines with an
! optional argument have no bind(c), which -std=f2008 would refuse.
      integer(4), parameter :: omp_initial_device = -1
      integer(4), parameter :: omp_invalid_device = -4

      interface
        function omp_get_mapped_ptr(ptr, device_num) bind(c)
          use, intrinsic :: iso_c_binding
          type(c_ptr) :: omp_get_mapped_ptr
          type(c_ptr), value :: ptr
          integer(c_int), value :: device_num
        end function
        function omp_target_is_accessible(ptr, size, device_num) bind(c)
          use, intrinsic :: iso_c_binding
          integer(c_int) :: omp_target_is_accessible
          type(c_ptr), value :: ptr
          integer(c_size_t), value :: size
          integer(c_int), value :: device_num
        end function
        function omp_target_memcpy_async(dst, src, length, dst_offset,  &
     &      src_offset, dst_device_num, src_device_num, depobj_count,   &
     &      depobj_list)
          use, intrinsic :: iso_c_binding
          integer(c_int) :: omp_target_memcpy_async
          type(c_ptr), value :: dst, src
          integer(c_size_t), value :: length, dst_offset, src_offset
          integer(c_int), value :: dst_device_num, src_device_num
          integer(c_int), value :: depobj_count
          integer(2 * c_intptr_t), optional :: depobj_list(*)
        end function
        function omp_target_memcpy_rect_async(dst, src, element_size,   &
     &      num_dims, volume, dst_offsets, src_offsets, dst_dimensions, &
     &      src_dimensions, dst_device_num, src_device_num,             &
     &      depobj_count, depobj_list)
          use, intrinsic :: iso_c_binding
          integer(c_int) :: omp_target_memcpy_rect_async
          type(c_ptr), value :: dst, src
          integer(c_size_t), value :: element_size
          integer(c_int), value :: num_dims
          integer(c_size_t), intent(in) :: volume(*), dst_offsets(*)
          integer(c_size_t), intent(in) :: src_offsets(*)
          integer(c_size_t), intent(in) :: dst_dimensions(*)
          integer(c_size_t), intent(in) :: src_dimensions(*)
          integer(c_int), value :: dst_device_num, src_device_num
          integer(c_int), value :: depobj_count
          integer(2 * c_intptr_t), optional :: depobj_list(*)
        end function
      end interface
