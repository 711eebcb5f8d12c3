! What C++ would do otherwise: arguments that are values, calls that happen once, and variables that outlive a region.
module meaning
  implicit none
  type point
    integer :: x = 3, y = 4
  end type
  integer :: tally(4), draws, drawn(2)
  interface assignment(=)
    module procedure from_point
  end interface
contains
  subroutine check(holds, what)
    logical, intent(in) :: holds
    character(*), intent(in) :: what
    if (.not. holds) error stop what
  end subroutine

  subroutine from_point(to, from)
    integer, intent(inout) :: to
    type(point), intent(in) :: from
    to = to + from%x
  end subroutine

  subroutine mirror(to, from)
    type(point), intent(inout) :: to
    type(point), intent(in) :: from
    to%x = from%y
    to%y = from%x
  end subroutine

  subroutine reverse(to, from)
    character(*), intent(inout) :: to
    character(*), intent(in) :: from
    integer :: i
    do i = 1, len(from)
      to(i:i) = from(len(from) + 1 - i:len(from) + 1 - i)
    end do
  end subroutine

  integer function next(calls)
    integer :: calls
    calls = calls + 1
    next = calls
  end function

  subroutine fill(row)
    integer :: row(:)
    row = 9
  end subroutine

  subroutine bump()
    tally(1) = tally(1) + 1
  end subroutine

  real function gamma(x)
    real, intent(in) :: x
    real, save :: twice
    twice = 2*x
    gamma = twice
  end function

  subroutine values()
    type(point) :: p(3)
    character(3) :: s, t
    character(2) :: c, cut
    integer :: square, ignoring, k, r(3), calls, grid(3, 2)
    square(k) = k*k
    ignoring(k) = 7
    cut(c) = c(2:)//c
    p = point(1, 2)
    s = 'abc'
    calls = 0
    grid = 0
    tally = 0
    !$acc serial copy(r, calls, s) copyout(t)
    call mirror(p(1), (p(1)))
    call mirror(p(2), merge(p(2), p(3), calls == 0))
    t = cut(s)
    call reverse(s, trim(s))
    r(1) = square(next(calls))
    call fill(grid(next(calls), :))
    r(2) = ignoring(next(calls))
    tally(1) = 5
    call bump()
    r(3) = tally(1)
    !$acc end serial
    call check(all(p%x == [2, 2, 1]) .and. all(p%y == [1, 1, 2]) .and. s == 'cba' .and. t == 'ba', 'copies')
    call check(all(r == [1, 7, 6]) .and. calls == 3 .and. all(grid(:, 2) == [0, 9, 0]), 'calls')
  end subroutine

  subroutine intrinsics()
    real :: own, standard, small(2)
    real(8) :: large(2)
    character(8) :: message
    message = ''
    small = [3e30, 4e30]
    large = [3d200, 4d200]
    !$acc serial copyout(own, standard)
    own = gamma(4.0)
    block
      intrinsic :: gamma
      real, allocatable :: absent(:)
      integer :: status
      standard = gamma(4.0)
      deallocate (absent, stat=status, errmsg=message)
    end block
    small(1) = norm2(small)
    large(1) = norm2(large)
    !$acc end serial
    call check(message /= '', 'errmsg')
    call check(own == 8 .and. abs(standard - 6) < 1e-4, 'gamma')
    call check(abs(small(1)/5e30 - 1) < 1e-6 .and. abs(large(1)/5d200 - 1) < 1e-14, 'norm2')
  end subroutine

  subroutine private_defaults()
    type(point) :: p
    integer :: r(40), i
    p = point(0, 0)
    !$omp target teams distribute parallel do private(p) map(from: r)
    do i = 1, 40
      r(i) = p%x + p%y
    end do
    call check(all(r == 7), 'defaults')
  end subroutine

  subroutine lives()
    integer :: i, declared, shadowed, updated, jumped
    updated = 0
    !$acc kernels
    declared = 7
    shadowed = 8
    updated = 9
    jumped = 10
    !$acc end kernels
    block
      real :: work(declared)
      call check(size(work) == 7, 'block')
    end block
    !$acc serial
    shadowed = 0
    !$acc end serial
    updated = point(1, 0)
    skip: do i = 1, 2
      if (i == 1) exit skip
      jumped = 0
    end do skip
    call check(shadowed == 8 .and. updated == 10 .and. jumped == 10, 'lives')
  end subroutine

  subroutine rows(x, y, other)
    integer :: x(:), y(:), other, i
    !$acc enter data create(x)
    !$acc enter data copyin(other)
    !$acc parallel loop present(x, other)
    do i = 1, size(x)
      x(i) = y(i) + other
    end do
    !$acc serial present(other)
    other = -1
    !$acc end serial
    !$acc exit data copyout(other)
    call check(other == -1, 'gap')
    !$acc update self(x(2:3))
    call check(x(1) == 1 .and. x(2) == 13, 'update')
    !$acc exit data copyout(x)
  end subroutine

  subroutine crossing(row, column, total)
    integer :: row(:), column(:), total
    !$acc kernels
    total = sum(row*column)
    !$acc end kernels
  end subroutine

  subroutine refreshed(row)
    integer :: row(:)
    !$omp target map(always, tofrom: row)
    row = row + 1
    !$omp end target
  end subroutine

  subroutine gaps()
    integer, allocatable :: b(:, :)
    integer :: i, total
    b = reshape([(i, i=1, 16)], [4, 4])
    !$acc kernels
    total = b(2, 3)
    !$acc end kernels
    call check(total == 10, 'allocated by assignment')
    call crossing(b(2, :), b(:, 2), total)
    call check(total == 2*5 + 6*6 + 10*7 + 14*8, 'crossing')
    call rows(b(1, :), b(2, :), b(3, 2))
    call check(all(b(1, :) == [9, 13, 17, 21]) .and. all(b(2, :) == [2, 6, 10, 14]) .and. b(3, 3) == 11, 'rows')
    b = 0
    !$omp target data map(tofrom: b)
    b = 5
    call refreshed(b(4, :))
    !$omp end target data
    call check(all(b(4, :) == 6) .and. all(b(:3, :) == 0), 'always')
  end subroutine

  ! Another name for a part of an array does not stand for the array.
  subroutine parts()
    integer, target :: whole(20)
    integer, pointer :: one, front(:)
    whole = 1
    one => whole(10)
    front => whole(1:4)
    !$acc kernels
    whole = whole + one
    !$acc end kernels
    !$omp target map(front(1:2))
    whole(20) = whole(19) + front(2)
    !$omp end target
    call check(all(whole(:19) == 2) .and. whole(20) == 4, 'pointers to parts')
  end subroutine

  subroutine draw()
    draws = draws + 1
    drawn(2) = 7
  end subroutine

  ! The region only reads these names, and changes their variables by other routes.
  subroutine other_routes()
    integer :: i, counter, seen(100)
    integer, target :: one
    integer, pointer :: same
    draws = 0
    drawn = 0
    !$acc kernels
    call draw()
    seen(1) = draws + drawn(2)
    !$acc end kernels
    call check(seen(1) == 8 .and. draws == 1 .and. drawn(2) == 7, 'changed by a procedure')
    counter = 0
    associate (steps => counter)
      !$acc kernels
      do i = 1, 100
        steps = steps + 1
        seen(i) = counter
      end do
      !$acc end kernels
    end associate
    call check(sum(seen) == 5050, 'changed by an associate name')
    one = 0
    same => one
    !$acc kernels
    do i = 1, 100
      same = same + 2
      seen(i) = one
    end do
    !$acc end kernels
    call check(sum(seen) == 10100 .and. one == 200, 'changed through a pointer')
  end subroutine
end module

integer function first()
  integer :: later, total
  first = 0
  return
entry later(total)
  !$acc kernels
  total = total + 1
  later = 5
  !$acc end kernels
end function

program main
  use meaning
  implicit none
  integer :: later, total
  call values()
  call intrinsics()
  call private_defaults()
  call lives()
  call gaps()
  call parts()
  call other_routes()
  total = 1
  call check(later(total) == 5, 'result of an entry')
  call check(total == 2, 'dummy of an entry')
  print '(a)', 'PASS'
end program
