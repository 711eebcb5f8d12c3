! Allocation on assignment gives managed memory, also where an intrinsic's result becomes the array.
! flags: -gpu=managed
! host: PASS
module store
  implicit none
  real, allocatable :: weights(:)
  !$acc declare create(weights)
contains
  real function weight(i)
    !$acc routine seq
    integer, value :: i
    weight = weights(i)
  end function
end module

program main
  use store
  implicit none
  type :: patch
    real, allocatable :: u(:, :)
    real, pointer :: shift(:)
    character(:), allocatable :: label
  end type
  type(patch), allocatable :: mesh(:)
  real, target, save :: fixed(2) = 100
  real :: m(2, 2) = 1
  integer :: p, i
  allocate (mesh(5))
  mesh(1)%u = 2*m
  mesh(2)%u = matmul(mesh(1)%u, mesh(1)%u/4)
  mesh(3)%u = reshape([(2., i=1, size(mesh(2)%u))], shape(mesh(2)%u))
  mesh(4)%u = spread(mesh(3)%u(:, 1), 1, 2)
  mesh(5) = mesh(4)
  weights = [1., 2.]
  !$acc parallel loop gang
  do p = 1, 5
    !$acc loop vector
    do i = 1, 2
      mesh(p)%u(i, 2) = mesh(p)%u(i, 1)*weight(i) + p
    end do
  end do
  do p = 1, 5
    if (mesh(p)%u(2, 2) /= 4 + p) error stop p
  end do
  mesh(1)%shift => fixed
  !$acc parallel loop copy(mesh(1)%shift)
  do i = 1, 2
    mesh(1)%shift(i) = mesh(1)%shift(i) + i
  end do
  if (fixed(2) /= 102 .or. .not. associated(mesh(1)%shift, fixed)) error stop 6
  print '(a)', 'PASS'
end program
