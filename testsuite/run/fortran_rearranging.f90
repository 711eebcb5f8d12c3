! `pack`, `unpack`, `reshape`, `transfer`, `repeat`, and `dim` as a variable, against the host's results.
program main
  implicit none
  integer, parameter :: n = 700
  integer :: a(n, 3), packed(3*n), filled(3*n), back(n, 3), small(2, 3, 2), i, d, count_of, words(4), few(6)
  integer :: shaped(3, 4), sums(2, 2), turned(2, 3, 2), wide(2, 2, 3), at(2, 2), rows(3, 4)
  integer(8) :: long
  real(8) :: x(2)
  logical :: mask(n, 3), tight(2)
  character(8) :: text
  a = reshape([(mod(37*i, 101), i = 1, 3*n)], shape(a))
  small = reshape(a(:12, 1), shape(small))
  mask = a > 60
  packed = 0
  x = [1.5d0, -2d0]
  d = 2
  !$acc kernels
  count_of = size(pack(a, mask))
  packed(:count_of) = pack(2*a, a > 60)
  filled = pack(a, mask, [(-i, i = 1, 3*n)])
  back = unpack(packed, mask, -1)
  !$acc end kernels
  if (count_of /= count(mask) .or. any(packed(:count_of) /= 2*pack(a, mask))) error stop 1
  if (any(filled /= pack(a, mask, [(-i, i = 1, 3*n)])) .or. any(back /= merge(2*a, -1, mask))) error stop 2

  !$acc parallel loop
  do i = 1, 4
    rows(:, i) = pack(a(i, :), a(i, :) > 30, [-1, -2, -3]) + sum(pack(small, small > 20*i))
  end do
  do i = 1, 4
    if (any(rows(:, i) /= pack(a(i, :), a(i, :) > 30, [-1, -2, -3]) + sum(pack(small, small > 20*i)))) error stop 3
  end do

  !$acc kernels
  shaped = reshape(a(:5, 2), [3, 4], pad=[8, 9], order=[2, 1])
  sums = sum(small, dim=d)
  at = maxloc(small, dim=d)
  turned = cshift(small, 1, d) + eoshift(small, -1, dim=d + 1)
  wide = spread(small(:, :, 1), d - 1, 2)
  words = transfer(x, words)
  long = transfer(a(1:2, 1), long)
  few(:3) = transfer(x, 0, 3)
  text = repeat('ab', d + 1)
  tight = [is_contiguous(a(:, 1)), is_contiguous(a(1, :))]
  !$acc end kernels
  if (any(shaped /= reshape(a(:5, 2), [3, 4], pad=[8, 9], order=[2, 1]))) error stop 4
  if (any(sums /= sum(small, dim=2)) .or. any(at /= maxloc(small, dim=2))) error stop 5
  if (any(turned /= cshift(small, 1, 2) + eoshift(small, -1, dim=3))) error stop 6
  if (any(wide /= spread(small(:, :, 1), 1, 2))) error stop 7
  if (any(words /= transfer(x, words)) .or. long /= transfer(a(1:2, 1), long) .or. any(few(:3) /= words(:3))) error stop 8
  if (text /= 'ababab' .or. .not. tight(1) .or. tight(2)) error stop 9
  print '(a)', 'PASS'
end program
