! cuBLAS or hipBLAS, between two kernels in one OpenACC queue.
!
!   offramp-fc --backend cuda -acc axpy.F90 -cudalib=cublas
!   offramp-fc --backend hip -acc -DUSE_HIP axpy.F90 -lhipblas
#ifdef USE_HIP
#define BLAS 'hipblas'
#define VERSION ''
#define queue_stream acc_get_hip_stream
#else
#define BLAS 'cublas'
#define VERSION '_v2'
#define queue_stream acc_get_cuda_stream
#endif

module device_blas
  use iso_c_binding
  implicit none
  interface
    integer(c_int) function blas_create(handle) bind(c, name=BLAS//'Create'//VERSION)
      import
      type(c_ptr) :: handle
    end function
    integer(c_int) function blas_destroy(handle) bind(c, name=BLAS//'Destroy'//VERSION)
      import
      type(c_ptr), value :: handle
    end function
    integer(c_int) function blas_set_stream(handle, stream) bind(c, name=BLAS//'SetStream'//VERSION)
      import
      type(c_ptr), value :: handle
      integer(c_intptr_t), value :: stream
    end function
    integer(c_int) function blas_axpy(handle, n, factor, x, x_step, y, y_step) bind(c, name=BLAS//'Daxpy'//VERSION)
      import
      type(c_ptr), value :: handle
      integer(c_int), value :: n, x_step, y_step
      real(c_double) :: factor, x(*), y(*)
    end function
  end interface
end module

program main
  use device_blas
  use openacc
  implicit none
  integer, parameter :: n = 1000, queue = 1
  real(c_double) :: x(n), y(n), total
  type(c_ptr) :: handle
  integer :: i, status

  if (blas_create(handle) /= 0) error stop 'cannot start the library'
  if (blas_set_stream(handle, queue_stream(queue)) /= 0) error stop 'cannot set the stream'
  total = 0
  !$acc data create(x, y) copy(total)
  !$acc parallel loop async(queue)
  do i = 1, n
    x(i) = i - 1
    y(i) = 1
  end do

  ! The call joins the queue, so nothing waits before or after it.
  !$acc host_data use_device(x, y)
  status = blas_axpy(handle, n, 2.0_c_double, x, 1, y, 1)
  !$acc end host_data

  !$acc parallel loop reduction(+:total) async(queue)
  do i = 1, n
    total = total + y(i)
  end do
  !$acc wait(queue)
  !$acc end data
  if (blas_destroy(handle) /= 0 .or. status /= 0 .or. nint(total) /= n*n) error stop 'wrong result'
  print '(i0)', nint(total)
end program
