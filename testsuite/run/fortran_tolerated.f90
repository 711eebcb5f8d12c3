! Directives with one plain meaning, error paths that do input and output, and code under a false constant.
! warning: nonstandard-directive
program main
  use openacc
  implicit none
  logical, parameter :: debugging = .false.
  integer :: a(4, 8), log_unit, status
  log_unit = 21
  a = 1
  call scan(a, 8, 2, status)
  if (status /= 0 .or. a(4, 8) /= 7 .or. acc_is_present(a)) error stop 1
  call scan(a, 8, -1, status)
  if (status /= 1 .or. a(4, 8) /= -2 .or. acc_is_present(a)) error stop 2
  call vendors_forms()
  call overdeclared()
  print '(a)', 'PASS'
contains
  subroutine scan(x, n, step, status)
    integer, intent(in) :: n, step
    integer, intent(inout) :: x(4, n)
    integer, intent(out) :: status
    integer :: i, j
    real :: noise
    status = 1
    !$acc data copy(x)
    !$acc parallel loop default(none)
    do j = 1, n
      if (debugging .and. j == 1) call random_number(noise)
      if (x(1, j) < 0) write (log_unit, *) 'negative at', j
      if (x(1, j) > 9) flush (6)
      !$acc loop seq independent
      do i = 2, 4
        x(i, j) = x(i - 1, j) + step
      end do
    end do
    !$acc end parallel do
    if (step < 0) return
    !$acc end data
    status = 0
  end subroutine
  subroutine vendors_forms(absent)
    integer, optional :: absent
    integer, pointer :: p(:)
    integer :: x(40), y(40), pair(2), i, t, step
    logical :: odd
    type :: with_pointer
      integer, pointer :: p(:)
    end type
    type(with_pointer) :: holder
    allocate (p(40), source=3)
    holder%p => p
    if (present(absent) == .true.) error stop 3
    pair = 0
    !$acc enter data copyin(p) if(allocated(holder%p))
    !$acc parallel default(none) present(p) copyout(x, y) copy(pair)
    associate (own => x, scratch => pair)
      !$acc loop private(own, scratch, odd)
      do i = 1, 40
        step = p(i)
        odd = mod(i, 2) == 1
        own(i) = i
        scratch = [step, own(i)]
        y(i) = merge(sum(scratch), 0, i > 0 .and. odd /= .false.)
      end do
    end associate
    !$acc end parallel
    !$acc parallel copy(t) copyin(y)
    !$acc loop vector
    do i = 1, 40
      t = i
      if (y(i) > 9) exit
    end do
    !$acc end parallel
    !$acc host_data use_device(absent, p) if_present
    if (t /= 7 .or. present(absent)) error stop 5
    !$acc end host_data
    if (any(y(::2) /= [(i + 3, i = 1, 40, 2)]) .or. any(y(2::2) /= 0) .or. any(pair /= 0)) error stop 4
  end subroutine
  subroutine overdeclared()
    integer, allocatable :: first(:), second(:)
    allocate (first(8), second(8), source=0)
    !$acc enter data copyin(first)
    !$acc enter data copyin(second)
    call set(first, 100000)
    call set(second, 100000)
    !$acc exit data copyout(first, second)
    if (sum(first + second) /= 16) error stop 6
  end subroutine
  subroutine set(x, room)
    integer :: room, x(room)
    !$acc kernels default(present)
    x(:8) = 1
    !$acc end kernels
  end subroutine
end program
