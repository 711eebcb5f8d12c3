! The arrays of one kernel need more than the 4 KiB that HIP and CUDA 12.0 allow its parameters.
! host: PASS
program many_arrays
  implicit none
  integer, parameter :: n = 300
  integer :: store(n, 1, 1, 1, 1, 1, 40), sums(n), total, i, k

  store = reshape([((i + 1000 * k, i = 1, n), k = 1, 40)], shape(store))
  !$acc data copyin(store)
  call add(store(:, :, :, :, :, :, 1:1), store(:, :, :, :, :, :, 2:2), store(:, :, :, :, :, :, 3:3), &
           store(:, :, :, :, :, :, 4:4), store(:, :, :, :, :, :, 5:5), store(:, :, :, :, :, :, 6:6), &
           store(:, :, :, :, :, :, 7:7), store(:, :, :, :, :, :, 8:8), store(:, :, :, :, :, :, 9:9), &
           store(:, :, :, :, :, :, 10:10), store(:, :, :, :, :, :, 11:11), store(:, :, :, :, :, :, 12:12), &
           store(:, :, :, :, :, :, 13:13), store(:, :, :, :, :, :, 14:14), store(:, :, :, :, :, :, 15:15), &
           store(:, :, :, :, :, :, 16:16), store(:, :, :, :, :, :, 17:17), store(:, :, :, :, :, :, 18:18), &
           store(:, :, :, :, :, :, 19:19), store(:, :, :, :, :, :, 20:20), store(:, :, :, :, :, :, 21:21), &
           store(:, :, :, :, :, :, 22:22), store(:, :, :, :, :, :, 23:23), store(:, :, :, :, :, :, 24:24), &
           store(:, :, :, :, :, :, 25:25), store(:, :, :, :, :, :, 26:26), store(:, :, :, :, :, :, 27:27), &
           store(:, :, :, :, :, :, 28:28), store(:, :, :, :, :, :, 29:29), store(:, :, :, :, :, :, 30:30), &
           store(:, :, :, :, :, :, 31:31), store(:, :, :, :, :, :, 32:32), store(:, :, :, :, :, :, 33:33), &
           store(:, :, :, :, :, :, 34:34), store(:, :, :, :, :, :, 35:35), store(:, :, :, :, :, :, 36:36), &
           store(:, :, :, :, :, :, 37:37), store(:, :, :, :, :, :, 38:38), store(:, :, :, :, :, :, 39:39), &
           store(:, :, :, :, :, :, 40:40))
  !$acc end data
  if (any(sums /= [(40 * i + 820000, i = 1, n)])) error stop 'sums'
  if (total /= sum(sums)) error stop 'total'
  print '(a)', 'PASS'
contains
  subroutine add(a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, &
                 b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, &
                 c0, c1, c2, c3, c4, c5, c6, c7, c8, c9, &
                 d0, d1, d2, d3, d4, d5, d6, d7, d8, d9)
    integer, dimension(:, :, :, :, :, :, :), intent(in) :: &
      a0, a1, a2, a3, a4, a5, a6, a7, a8, a9, &
      b0, b1, b2, b3, b4, b5, b6, b7, b8, b9, &
      c0, c1, c2, c3, c4, c5, c6, c7, c8, c9, &
      d0, d1, d2, d3, d4, d5, d6, d7, d8, d9
    integer :: i

    total = 0
    !$acc parallel loop copyout(sums) reduction(+: total) async(1)
    do i = 1, n
      sums(i) = a0(i,1,1,1,1,1,1) + a1(i,1,1,1,1,1,1) + a2(i,1,1,1,1,1,1) + a3(i,1,1,1,1,1,1) + a4(i,1,1,1,1,1,1) + &
                a5(i,1,1,1,1,1,1) + a6(i,1,1,1,1,1,1) + a7(i,1,1,1,1,1,1) + a8(i,1,1,1,1,1,1) + a9(i,1,1,1,1,1,1) + &
                b0(i,1,1,1,1,1,1) + b1(i,1,1,1,1,1,1) + b2(i,1,1,1,1,1,1) + b3(i,1,1,1,1,1,1) + b4(i,1,1,1,1,1,1) + &
                b5(i,1,1,1,1,1,1) + b6(i,1,1,1,1,1,1) + b7(i,1,1,1,1,1,1) + b8(i,1,1,1,1,1,1) + b9(i,1,1,1,1,1,1) + &
                c0(i,1,1,1,1,1,1) + c1(i,1,1,1,1,1,1) + c2(i,1,1,1,1,1,1) + c3(i,1,1,1,1,1,1) + c4(i,1,1,1,1,1,1) + &
                c5(i,1,1,1,1,1,1) + c6(i,1,1,1,1,1,1) + c7(i,1,1,1,1,1,1) + c8(i,1,1,1,1,1,1) + c9(i,1,1,1,1,1,1) + &
                d0(i,1,1,1,1,1,1) + d1(i,1,1,1,1,1,1) + d2(i,1,1,1,1,1,1) + d3(i,1,1,1,1,1,1) + d4(i,1,1,1,1,1,1) + &
                d5(i,1,1,1,1,1,1) + d6(i,1,1,1,1,1,1) + d7(i,1,1,1,1,1,1) + d8(i,1,1,1,1,1,1) + d9(i,1,1,1,1,1,1)
      total = total + sums(i)
    end do
    !$acc wait(1)
  end subroutine
end program
