! Calls that depend on a dynamic type, `select type`, procedures as arguments, and `select rank`.
! flags: -fopenacc -fopenmp
module shapes
  implicit none
  type, abstract :: shape_t
  contains
    procedure(measure), deferred :: area
    procedure :: doubled
    generic :: operator(*) => area
  end type
  abstract interface
    pure real function measure(self, by)
      import
      class(shape_t), intent(in) :: self
      real, intent(in) :: by
    end function
    pure real function curve(x)
      real, intent(in) :: x
    end function
  end interface
  type, extends(shape_t) :: square
    real :: side = 3
  contains
    procedure :: area => square_area
  end type
  type, extends(square) :: oblong
    real :: height = 5
  contains
    procedure :: area => oblong_area
  end type
  type, extends(oblong) :: tile
    integer :: colour = 9
  end type
  type :: plain
    real, allocatable :: own(:)
  end type
  type, extends(plain) :: longer
    real :: more = 4
    real, allocatable :: further(:)
  end type
  type :: box
    class(shape_t), allocatable :: it
  end type
contains
  pure real function square_area(self, by)
    !$acc routine seq
    class(square), intent(in) :: self
    real, intent(in) :: by
    square_area = by*self%side**2
  end function
  pure real function oblong_area(self, by)
    !$acc routine seq
    class(oblong), intent(in) :: self
    real, intent(in) :: by
    oblong_area = self%square%area(by)/self%side*self%height
  end function
  pure real function doubled(self)
    !$acc routine seq
    class(shape_t), intent(in) :: self
    doubled = self%area(2.0)
  end function
  integer function sort_of(s)
    !$acc routine seq
    class(shape_t), intent(in), optional :: s
    sort_of = 0
    if (.not. present(s)) return
    select type (s)
    class is (square)
      sort_of = 10 + s%side
    class is (oblong)
      sort_of = 20 + s%height
    type is (tile)
      sort_of = 30 + s%colour
    end select
  end function
  subroutine survey(s, y)
    class(shape_t), intent(in) :: s
    real, intent(out) :: y(5)
    integer :: i
    !$acc parallel loop
    do i = 1, 4
      associate (same => s)
        y(i) = same%area(real(i)) + s%doubled() + s*1.0
      end associate
      if (i > 1) cycle
      select type (own => s)
      type is (oblong)
        y(5) = own%height + sort_of(own)
      class default
        y(5) = sort_of(own) + sort_of()
      end select
    end do
  end subroutine

  subroutine survey_all(all, y)
    class(square), intent(in) :: all(:)
    real, intent(out) :: y(:)
    integer :: i, j
    !$acc parallel loop
    do i = 1, size(all)
      y(i) = all(i)%area(scaled(2.0)) + scaled()
      if (y(i) < 0) write (*, *) (y(j), j = 1, i)
      if (y(i) < 0) call abort()
    end do
  end subroutine
  real function scaled(by)
    !$acc routine seq
    real, optional, value :: by
    scaled = 1
    if (.not. present(by)) return
    by = 2*by
    scaled = by
  end function

  pure real function twice(x)
    !$acc routine seq
    real, intent(in) :: x
    twice = 2*x
  end function
  pure real function squared(x)
    !$acc routine seq
    real, intent(in) :: x
    squared = x*x
  end function
  real function mean(f, a, b)
    !$acc routine seq
    real, external :: f
    real, intent(in) :: a, b
    mean = (f(a) + f(b))/2
  end function
  real function either(a, f)
    !$acc routine seq
    real, intent(in) :: a
    optional :: f
    interface
      pure real function f(x)
        real, intent(in) :: x
      end function
    end interface
    either = -a
    if (present(f)) either = mean(f, a, 3*a) + f(1.0)
  end function
  subroutine tabulate(f, y)
    procedure(curve) :: f
    real, intent(out) :: y(:)
    integer :: i
    !$acc parallel loop
    do i = 1, size(y)
      y(i) = f(real(i)) + either(1.0, f)
    end do
  end subroutine

  integer function weight(x)
    !$acc routine seq
    integer, intent(in) :: x(..)
    select rank (x)
    rank (0)
      weight = x
    rank (2)
      weight = x(2, 1) + 100*size(x, 2)
    rank default
      weight = 1000*rank(x) + size(x)
    end select
  end function
  subroutine fill(r)
    integer, intent(inout) :: r(..)
    integer :: i
    select rank (v => r)
    rank (0)
      !$acc kernels
      v = 4
      !$acc end kernels
    rank (2)
      !$acc parallel loop copy(v)
      do i = 1, size(v, 2)
        v(:, i) = [i, 7*i]
      end do
    end select
  end subroutine
end module

program main
  use shapes
  implicit none
  type(box) :: boxes(3)
  class(square), allocatable :: row(:)
  class(plain), allocatable :: owner
  procedure(curve), pointer :: chosen
  real :: y(5)
  integer :: i, one, grid(2, 3), k(3)

  call survey(square(), y)
  if (any(y /= [36, 45, 54, 63, 13])) error stop 1
  allocate (square :: boxes(1)%it)
  allocate (oblong :: boxes(2)%it)
  allocate (tile :: boxes(3)%it)
  call survey(boxes(2)%it, y)
  if (any(y /= [60, 75, 90, 105, 30])) error stop 2
  call survey(boxes(3)%it, y)
  if (any(y /= [60, 75, 90, 105, 39])) error stop 3

  allocate (tile :: row(3))
  row%side = [1, 2, 4]
  !$acc parallel loop
  do i = 1, 3
    y(i) = row(i)%area(1.0) + boxes(1)%it%doubled()
  end do
  if (any(y(:3) /= [23, 28, 38])) error stop 4
  call survey_all(row, y)
  if (any(y(:3) /= [21, 41, 81])) error stop 11

  !$acc enter data copyin(boxes)
  do i = 1, 3
    !$acc enter data copyin(boxes(i)%it)
  end do
  !$acc parallel loop present(boxes)
  do i = 1, 3
    y(i) = boxes(i)%it%area(1.0) + 100*sort_of(boxes(i)%it) + merge(0.5, 0.0, same_type_as(boxes(i)%it, row))
  end do
  if (any(y(:3) /= [1309.0, 2515.0, 3915.5])) error stop 5

  !$acc parallel loop
  do i = 1, 3
    y(i) = either(real(i), twice) + either(real(i)) + mean(squared, 0.0, 2.0)
  end do
  if (any(y(:3) /= [7, 10, 13])) error stop 6
  call tabulate(squared, y)
  if (any(y /= [7, 10, 15, 22, 31])) error stop 7
  chosen => twice
  !$acc parallel loop
  do i = 1, 5
    y(i) = chosen(real(i))
  end do
  if (any(y /= [2, 4, 6, 8, 10])) error stop 8

  allocate (owner, source=longer([1.0], 4, [2.0, 3.0]))
  !$omp target map(from: y(1))
  select type (owner)
  type is (longer)
    y(1) = owner%own(1) + 10*owner%more + 100*owner%further(2)
  end select
  !$omp end target
  if (y(1) /= 341) error stop 10

  call fill(one)
  call fill(grid)
  !$acc serial
  k = [weight(one), weight(grid(:, 2:3)), weight(grid(1, :))]
  !$acc end serial
  if (any(k /= [4, 214, 1003])) error stop 9
  print '(a)', 'PASS'
end program
