! Private objects with allocatable components, and loop bounds that are not on the device.
! flags: -fopenacc -fopenmp
! remark: the host works out `grid%layers()`
module work
  implicit none
  type :: inner
    integer, allocatable :: marks(:, :)
  end type
  type :: state
    real :: scale = 2
    real, allocatable :: q(:), unused(:), own(:), one
    type(inner) :: nested
  end type
  type :: mesh
    integer, allocatable :: cells(:)
  contains
    procedure :: layers
  end type
contains
  real function total(s)
    !$acc routine seq
    type(state), intent(in) :: s
    total = sum(s%q) + s%q(-1) + s%one + sum(s%nested%marks) + merge(1000, 0, allocated(s%unused))
  end function
  integer function layers(self)
    class(mesh), intent(in) :: self
    character(9) :: text
    write (text, '(i9)') size(self%cells)
    read (text, *) layers
  end function
  subroutine fill(grid, extent, x)
    class(mesh), intent(inout) :: grid
    integer, intent(in) :: extent(2)
    real, intent(inout) :: x(:, :)
    integer :: i, j
    !$acc parallel loop collapse(2) default(present)
    do j = 1, grid%layers()
      do i = 1, extent(1)
        x(i, j) = x(i, j) + 1
        if (i == 1) grid%cells(j) = j
      end do
    end do
  end subroutine
end module

program main
  use work
  implicit none
  type(state) :: s
  type(mesh) :: grid
  real :: y(70), x(6, 5)
  integer :: i, j, extent(2)
  allocate (s%q(-1:38), s%one, s%nested%marks(2, 2))
  s%q = 1
  s%one = 5
  s%nested%marks = 3

  !$acc parallel loop private(s)
  do i = 1, 70
    s%q = i
    s%one = 1
    s%nested%marks = 2
    y(i) = total(s)
  end do
  if (any(y /= [(41*i + 9, i = 1, 70)])) error stop 1

  !$acc parallel loop gang private(s)
  do i = 1, 70
    !$acc loop vector
    do j = -1, 38
      s%q(j) = i + j
    end do
    y(i) = sum(s%q)
  end do
  if (any(y /= [(40*i + 740, i = 1, 70)])) error stop 2

  !$omp target teams distribute parallel do firstprivate(s)
  do i = 1, 70
    s%q(0) = i
    y(i) = total(s)*s%scale
  end do
  if (any(y /= [(2*(57 + i), i = 1, 70)])) error stop 3

  !$omp target teams distribute parallel do private(s)
  do i = 1, 70
    allocate (s%own(i))
    s%own = s%scale
    y(i) = sum(s%own)
    if (i > 3) cycle
    deallocate (s%own)
  end do
  if (any(y /= [(2*i, i = 1, 70)]) .or. any(s%q /= 1) .or. s%one /= 5 .or. allocated(s%own)) error stop 4

  allocate (grid%cells(4))
  x = 0
  extent = 6
  !$acc data copy(x, grid%cells)
  call fill(grid, extent, x)
  extent = 2
  !$acc data copyin(extent)
  extent = 5
  call fill(grid, extent, x)
  !$acc end data
  !$acc end data
  if (sum(grid%cells) /= 10 .or. sum(x) /= 32 .or. any(x(:2, :4) /= 2)) error stop 5
  print '(a)', 'PASS'
end program
