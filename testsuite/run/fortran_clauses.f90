! Reductions, private copies, atomics and the levels of parallelism, in Fortran's spelling.
! remark: these 2 loops are collapsed and shared among the threads of all teams
program clauses
  use omp_lib
  implicit none
  integer, parameter :: n = 300
  integer :: values(n), bins(0:6), grid(2, 3), order(n), i, j, m, next, mine, bits, last, most, teams(4)
  integer, allocatable :: work(:), wide(:)
  integer(1) :: narrow
  real(8) :: table(40, n), sums(n), stencil(3), peak, t, u
  complex :: z
  logical :: all_of, even, on_host

  values = [(mod(i*i, 97), i=1, n)]
  bins = 1; grid = 0; bits = 0; z = 0; peak = -1; all_of = .true.; even = .true.
  allocate (wide(-5:91), source=0)
  !$ACC PARALLEL LOOP REDUCTION(+:bins, grid, z, wide) REDUCTION(IEOR:bits) &
  !$ACC & REDUCTION(.AND.:all_of) REDUCTION(.EQV.:even), REDUCTION(MAX:peak)
  DO I = 1, N
    bins(mod(i, 7)) = bins(mod(i, 7)) + 1
    grid(1 + mod(i, 2), 1 + mod(i, 3)) = grid(1 + mod(i, 2), 1 + mod(i, 3)) + i
    wide(values(i) - 5) = wide(values(i) - 5) + 1
    z = z + cmplx(i, -1)
    bits = ieor(bits, values(i))
    all_of = all_of .and. values(i) >= 0
    even = even .eqv. values(i) > 50
    peak = max(peak, values(i)*0.5d0)
  END DO
  !$ACC END PARALLEL
  if (sum(bins) /= n + 7 .or. sum(grid) /= n*(n + 1)/2 .or. z /= cmplx(n*(n + 1)/2, -n)) error stop 'sums'
  if (any(wide /= [(count(values == i), i=0, 96)]) .or. peak /= maxval(values)*0.5d0) error stop 'histogram'
  if (bits /= iparity(values) .or. .not. all_of .or. (even .eqv. parity(values <= 50))) error stop 'logical'

  m = 40
  allocate (work(m), source=3)
  !$acc parallel loop gang firstprivate(work) private(stencil) copyout(table, sums)
  do j = 1, n
    stencil = [j, 2*j, work(1)]
    !$acc loop vector
    do i = 1, m
      call split(i*1d0, t, u)
      table(i, j) = stencil(1 + mod(i, 3)) + t - u
    end do
    sums(j) = sum(table(:, j))
  end do
  if (any(sums /= [(41*j + 39 + 820, j=1, n)])) error stop 'private'

  !$acc parallel loop
  do j = 1, n
    do i = 1, m
      t = table(i, j)
      table(i, j) = t - j
    end do
  end do
  if (table(3, 77) /= 3) error stop 'a loop with no directive'

  next = 0; most = 0
  !$omp target teams distribute parallel do private(mine, work) lastprivate(last) map(tofrom: next, last, most)
  do i = 1, n
    work = i
    !$omp atomic capture
    next = next + 1
    mine = next
    !$omp end atomic
    order(mine) = work(m)
    !$omp atomic
    most = max(i, -mine, most)
    last = 2*i
  end do
  if (next /= n .or. sum(order) /= n*(n + 1)/2 .or. last /= 2*n .or. most /= n) error stop 'atomic'

  next = 0
  !$omp target teams distribute parallel do private(mine) map(tofrom: next, most)
  do i = 1, n
    !$omp atomic compare
    if (most > i) most = i
    mine = 0
    !$omp atomic compare capture
    if (next == 0) then
      next = i
    else
      mine = next
    end if
    !$omp end atomic
    order(i) = mine
  end do
  if (most /= 1 .or. count(order == next) /= n - 1 .or. order(next) /= 0) error stop 'compare'

  teams = 0
  !$omp target teams num_teams(size(teams)) thread_limit(m - 8) defaultmap(tofrom: scalar)
  !$omp parallel
  !$omp critical
  teams(omp_get_team_num() + 1) = teams(omp_get_team_num() + 1) + 1
  !$omp end critical
  !$omp end parallel
  if (omp_get_team_num() == 0) on_host = omp_is_initial_device()
  !$omp end target teams
  if (any(teams /= 32) .or. on_host .or. omp_get_num_devices() < 1) error stop 'teams'

  do j = 1, 3
    !$acc kernels async(j) if(m > j)
    do i = j, n, 3
      if (values(i) > 9) then
        t = values(i)
        sums(i) = t*t
      end if
    end do
    !$acc end kernels
    !$acc wait(j)
  end do
  if (sums(5) /= 625) error stop 'async'

  bins = 0
  !$acc parallel loop copy(bins)
  do i = 1, 70
    !$acc atomic
    bins(bin_of(i + 1)) = bins(bin_of(i + 1)) + 1
  end do
  if (any(bins /= 10)) error stop 'atomic with a call'

  !$acc parallel loop copy(bins)
  do i = 0, count(values < 10) + maxval(values(1:1)) - values(1)
    bins(mod(i, 7)) = 0
  end do
  if (count(bins == 0) /= min(7, count(values < 10) + 1)) error stop 'a bound that needs a loop'

  most = 0; next = 0
  !$omp target teams distribute parallel do map(tofrom: most, next)
  do i = 1, n
    !$omp atomic
    most = max(most, i)
    !$omp atomic
    next = next + 2
  end do
  if (most /= n .or. next /= 2*n) error stop 'atomics that the host version keeps'

  next = 1000; t = -0.5d0; narrow = 0
  !$acc parallel loop copy(next, narrow)
  do i = 1, 100
    !$acc atomic update
    next = next + t
    !$acc atomic update
    narrow = max(narrow, int(i, 1))
  end do
  if (next /= 900 .or. narrow /= 100) error stop 'atomics that convert'
  print '(a)', 'PASS'
contains
  integer function bin_of(key)
    integer :: key
    bin_of = mod(key, 7)
  end function

  subroutine split(x, high, low)
    real(8) :: x, high, low
    high = 3*x
    low = 2*x
  end subroutine
end program
