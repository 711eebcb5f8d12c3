! A bare `do concurrent` is a kernel, whose threads run along the leftmost subscript.
! flags: -stdpar=gpu
! remark: these 2 loops are collapsed and shared among the threads of all teams
program concurrent
  use omp_lib
  implicit none
  real, allocatable :: a(:, :)
  real :: t, total, last
  integer :: i, j
  allocate (a(70, 0:9), source=-1.0)
  do concurrent(j=0:9, i=1:70, i /= j)
    t = i + 100*j
    a(i, j) = t
  end do
  total = 0
  do concurrent(i=70:1:-3) local(t) reduce(+:total)
    t = a(i, 0)
    total = total + t
  end do
  if (a(3, 3) /= -1 .or. a(70, 9) /= 970 .or. total /= 852) error stop 'FAIL'
  call unspecified(last)
  if (last /= 70) error stop 'a temporary that is a dummy'
  call on_default_device()
  print '(a)', 'PASS'
contains
  subroutine unspecified(last)
    real :: last, x(70), y(70), pair(2), total, peak, fixed(1)
    integer :: i, found, packed
    x = [(i, i=1, 70)]
    total = 1
    peak = 0
    found = 0
    do concurrent(i=1:70)
      pair(1) = x(i)
      pair(2) = 2*x(i)
      y(i) = sum(pair)
      total = total + x(i) - 1
      peak = max(y(i), peak)
      if (x(i) == 41) found = i
    end do
    if (any(y /= 3*x) .or. total /= 2416 .or. peak /= 210 .or. found /= 41) error stop 'totals'
    do concurrent(i=1:70)
      last = x(i)
      y(i) = last
    end do
    packed = 0
    fixed = 0
    do concurrent(i=1:70, mod(i, 2) == 0)
      packed = packed + 1
      y(packed) = i
      fixed(1) = fixed(1) + 1
    end do
    if (packed /= 35 .or. y(35) /= 70 .or. fixed(1) /= 35) error stop 'in order'
  end subroutine

  subroutine on_default_device()
    real :: x(70)
    integer :: i
    call omp_set_default_device(omp_get_num_devices() - 1)
    x = 1
    !$omp target enter data map(to: x)
    do concurrent(i=1:70)
      x(i) = x(i) + 1
    end do
    !$omp target exit data map(from: x)
    if (any(x /= 2)) error stop 'default device'
  end subroutine
end program
