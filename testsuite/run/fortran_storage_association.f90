! `equivalence` in modules, common blocks, procedures and regions; Cray pointers; `data` in pieces; and
! work arrays of another type.
! flags: -fcray-pointer -fallow-argument-mismatch
module tables
  implicit none
  real :: cube(2, 3, 4), flat(6, 4), tail(8), other(5), alias(0:4)
  integer :: lone(3), also(3)
  equivalence (cube(1, 1, 1), flat(1, 1)), (other, alias)
  equivalence (flat(3, 4), tail(1)), (lone, also)
  !$acc declare create(cube, flat, other, alias)
contains
  real function from_tables(i)
    !$acc routine seq
    integer, intent(in) :: i
    from_tables = flat(i, 4) + 100*alias(i - 1) + tail(1)
  end function
  integer function bits_of(x)
    !$acc routine seq
    real, intent(in) :: x
    real :: r, pair(2)
    complex :: z
    integer :: n
    equivalence (r, n), (z, pair)
    z = cmplx(0.0, x)
    n = 0
    r = pair(2)
    bits_of = n
  end function
  real function from_common(i)
    !$acc routine seq
    integer, intent(in) :: i
    real :: head, body(4), whole(5)
    common /shared/ head, body
    equivalence (whole(2), body(1))
    !$acc declare create(/shared/)
    from_common = whole(i)
  end function
  real function from_data(i)
    !$acc routine seq
    integer, intent(in) :: i
    integer, parameter :: pair = 2
    integer :: k
    complex :: z(2)
    character(2) :: names(2)
    real :: square(2, 0:1), pieces(3)
    data z/(1, 2), (3, 4)/, names/'ab', 'cd'/
    data square(:, 0), square(2, 1), square(1, 1)/pair*0, 40, 30/
    data(pieces(k), k=3, 2, -1)/700, 600/, pieces(1)/500/
    from_data = aimag(z(i)) + 1000*index(names(i), 'd') + square(i, 1) + pieces(i + 1)
  end function
  subroutine column(n, top, total)
    use iso_c_binding, only: c_sizeof
    !$acc routine vector
    integer, intent(in) :: n
    integer(8), intent(in) :: top
    real(8), intent(out) :: total
    real(8) :: u(0:n - 1, 2)
    integer :: v(n), i
    pointer (at_u, u), (at_v, v)
    at_u = top
    at_v = top + c_sizeof(u)
    total = 0
    !$acc data present(u, v)
    !$acc loop vector reduction(+:total)
    do i = 1, n
      v(i) = i
      u(i - 1, :) = 2*v(i)
      total = total + u(i - 1, 2)
    end do
    !$acc end data
  end subroutine
end module

subroutine number(n, work, total)
  !$acc routine seq
  integer :: n, work(n), total, i
  work = [(i, i = 1, n)]
  total = sum(work)
end subroutine

subroutine windows(n, pool)
  implicit none
  integer :: n, j
  real :: pool(n, 3), w(2:n + 1)
  pointer (at, w)
  !$acc parallel loop private(at, w) copy(pool)
  do j = 1, 2
    at = loc(pool(1, j))
    w = j
    w(2) = size(w)
  end do
  at = loc(pool(1, 3))
  !$acc parallel loop
  do j = 2, n + 1
    w(j) = -j
  end do
end subroutine

program main
  use tables
  implicit none
  !$acc routine(number) seq
  real :: y(5), a(10), b(10), first, pool(4, 3), head, body(4)
  real(8) :: stack(100, 3), totals(3)
  integer :: i, k(3)
  integer(8) :: top
  common /shared/ head, body
  !$acc declare create(/shared/)
  equivalence (a(6), b(1)), (first, a(1))

  cube = reshape([(i, i = 1, 24)], shape(cube))
  other = [(i, i = 1, 5)]
  head = 7
  body = [1, 2, 3, 4]
  !$acc update device(cube, other, head, body)
  !$acc parallel loop copyout(y)
  do i = 1, 5
    y(i) = from_tables(i) + 1000*from_common(i)
  end do
  if (any(y /= [7140, 1241, 2342, 3443, 4544])) error stop 1

  !$acc parallel loop copyout(y(:2))
  do i = 1, 2
    y(i) = from_data(i)
  end do
  if (any(y(:2) /= [632, 2744])) error stop 6

  lone = 0
  !$acc serial
  lone(2) = 5
  also(3) = also(2) + bits_of(1.0)
  a = 1
  b(1) = 2
  first = a(6) + 1
  b(10) = a(1)
  !$acc end serial
  if (any(lone /= [0, 5, 5 + transfer(1.0, 0)]) .or. a(1) /= 3 .or. a(6) /= 2 .or. b(10) /= 3) error stop 2

  !$acc parallel loop gang private(top) create(stack) copyout(totals)
  do i = 1, 3
    top = loc(stack(1, i))
    call column(10*i, top, totals(i))
  end do
  if (any(totals /= [110, 420, 930])) error stop 3

  call windows(4, pool)
  if (any(reshape(pool, [12]) /= [4, 1, 1, 1, 4, 2, 2, 2, -2, -3, -4, -5])) error stop 4

  !$acc parallel loop create(stack) copyout(k)
  do i = 1, 3
    call number(4*i, stack(1, i), k(i))
  end do
  if (any(k /= [10, 36, 78])) error stop 5
  print '(a)', 'PASS'
end program
