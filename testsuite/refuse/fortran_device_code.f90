subroutine statements(a, n, text, wide)
  implicit none
  integer :: n, i
  real, target :: a(n)
  real, allocatable :: work(:)
  real, pointer :: p
  character(8) :: text
  real(16) :: wide
  external :: elsewhere
  !$acc parallel loop
  do i = 1, n
    allocate (work(n)) ! error: unsupported
    p => a(i) ! error: unsupported
        call get_command_argument(i, text) ! error: host-only

    a(i) = wide ! error: unsupported
    call random_number(a(i)) ! error: host-only
    call elsewhere(a(i)) ! error: host-only
    a(i) = counted()
    if (a(i) > 9) return ! error: invalid-directive
  end do
contains
  integer function counted()
    integer :: calls = 0 ! error: unsupported
    calls = calls + 1
    counted = calls
  end function
end subroutine

module fields
  type :: pair
    real, pointer :: old(:), new(:)
  end type
contains
  subroutine swap(p, name, use_gpu, x)
    type(pair) :: p
    character(:), allocatable :: name
    logical :: use_gpu
    real :: x
    integer :: i
    !$omp target
    p%old => p%new ! error: unsupported
    name = 'longer' ! error: unsupported
    !$omp end target
    !$omp metadirective when(user={condition(use_gpu)}: target teams loop) ! error: unsupported
    do i = 1, 2
    end do
    !$omp target parallel do reduction(best: x) ! error: invalid-directive
    do i = 1, 2
    end do
    !$omp target update to(mapper(missing): p) ! error: invalid-directive
  end subroutine
end module
