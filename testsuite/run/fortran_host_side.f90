! Elements that start dummy arrays under `use_device`, names that are listed twice, and the later runtime routines.
! flags: -fopenacc -fopenmp
! warning: nonstandard-directive
module blas
  implicit none
  type field
    real, allocatable :: x(:,:)
  end type
contains
  subroutine bump(n, x)
    integer :: n, i
    real :: x(n)
    !$acc parallel loop deviceptr(x)
    do i = 1, n
      x(i) = x(i) + 1
    end do
  end subroutine

  logical function has(shaped, sized)
    real, optional :: shaped(:), sized(*)
    has = present(shaped) .or. present(sized)
  end function

  subroutine through_dummies(a, maybe, is_given)
    real :: a(0:2, -1:*)
    real, optional :: maybe(4)
    logical :: is_given
    !$acc host_data use_device(a, maybe)
    call bump(2, a(1, 0))
    if (is_given) call bump(2, x=maybe(3))
    if (has(maybe, maybe) .neqv. is_given) error stop 1
    !$acc end host_data
  end subroutine
end module

subroutine bump_elsewhere(n, x)
  integer :: n, i
  real :: x(*)
  !$omp target teams loop has_device_addr(x)
  do i = 1, n
    x(i) = x(i) + 10
  end do
end subroutine

program main
  implicit none
  call elements
  call repeats
  call routines
  print '(a)', 'PASS'
contains
  subroutine elements
    use blas
    use iso_c_binding
    use openacc
    real, allocatable, target :: a(:,:)
    real :: b(3, 3), c(4)
    type(field) :: f
    type(c_ptr) :: device
    integer :: i
    allocate (a(0:2, 2:4), f%x(2, 0:1), source=0.0)
    b = 0
    c = 0
    !$acc data copy(a, b, c, f%x)
    device = acc_deviceptr(a)
    !$acc host_data use_device(a, f%x)
    if (any(lbound(a) /= [0, 2]) .or. any(ubound(a) /= [2, 4]) .or. .not. c_associated(c_loc(a), device)) error stop 2
    call bump(4, a(2, 3))
    call bump(9, a)
    !$acc host_data use_device(c)
    call bump(1, c(1))
    !$acc end host_data
    call bump(2, f%x(1, 1))
    !$acc parallel loop deviceptr(a)
    do i = 2, 4
      a(0, i) = a(0, i) + 100
    end do
    !$acc end host_data
    call through_dummies(b, c, .true.)
    call through_dummies(b, is_given=.false.)
    !$acc end data
    if (any([a] /= [101, 1, 1, 101, 1, 2, 102, 2, 2]) .or. any([f%x] /= [0, 0, 1, 1])) error stop 3
    if (any([b] /= [0, 0, 0, 0, 2, 2, 0, 0, 0]) .or. any(c /= [1, 0, 1, 1])) error stop 4
    !$omp target data map(b, c) use_device_addr(b) use_device_ptr(c)
    call bump_elsewhere(2, b(2, 3))
    call bump(1, b(1, 1))
    call bump(1, c(2))
    !$omp end target data
    if (any([b] /= [1, 0, 0, 0, 2, 2, 0, 10, 10]) .or. any(c /= 1)) error stop 5
  end subroutine

  subroutine repeats
    use blas
    use openacc
    real :: a(8), w(2), t, s
    integer :: i
    a = 1
    s = 0
    !$acc parallel loop copyin(a, a) copyout(a) private(t, t, w) private(w) reduction(+: s, s)
    do i = 1, 8
      t = a(i)
      w = t
      a(i) = w(1) + w(2)
      s = s + t
    end do
    !$acc serial copyin(s) copyout(s) firstprivate(i, i)
    s = s + 1
    !$acc end serial
    !$omp target teams distribute parallel do map(to: a, a) map(from: a) private(t) private(t)
    do i = 1, 8
      t = a(i)
      a(i) = t + 1
    end do
    !$acc enter data copyin(a, a)
    !$acc host_data use_device(a, a)
    call bump(8, a)
    !$acc end host_data
    !$acc exit data copyout(a)
    if (any(a /= 4) .or. s /= 9 .or. acc_is_present(a)) error stop 6
  end subroutine

  subroutine routines
    use iso_c_binding
    use omp_lib
    use openacc
    integer(c_size_t), parameter :: zero = 0, one(1) = 1, two(1) = 2, four(1) = 4
    integer, target :: a(4), b(4)
    integer :: device, queues(2)
    type(c_ptr) :: mapped
    a = [1, 2, 3, 4]
    b = 0
    device = omp_get_default_device()
    !$omp target enter data map(to: a)
    mapped = omp_get_mapped_ptr(c_loc(a), device)
    if (omp_target_is_accessible(c_loc(a), 16_8, omp_initial_device) == 0) error stop 7
    if (omp_target_memcpy_async(c_loc(b), mapped, 4_8, zero, 12_8, omp_initial_device, device, 0) /= 0) error stop 8
    if (omp_target_memcpy_rect_async(c_loc(b), mapped, 4_8, 1, two, two, one, four, four, omp_initial_device, device, &
                                     0) /= 0) error stop 9
    !$omp taskwait
    !$omp target exit data map(delete: a)
    if (any(b /= [4, 0, 2, 3])) error stop 10
    device = acc_get_device_num(acc_device_current)
    !$acc serial copy(b) async(3)
    b(2) = 7
    !$acc end serial
    call acc_wait_device_async(3, 4, device)
    call acc_wait_all_device_async(5, device)
    queues = [acc_async_sync, 4]
    if (acc_wait_any(2, queues) /= 2 .or. acc_wait_any_device(1, queues, device) /= -1 .or. b(2) /= 7) error stop 11
    call acc_wait_all()
    if (.not. (acc_async_test_device(3, device) .and. acc_async_test_all_device(device))) error stop 12
  end subroutine
end program
