! flags: -gpu=managed
! expect: stop at line 14
! expect: failure in managed memory that has been freed
program main
  real, allocatable, target :: old(:), new(:)
  real, pointer :: stale(:)
  integer :: i
  allocate (old(100))
  stale => old
  deallocate (old)
  allocate (new(100))
  !$acc parallel loop
  do i = 1, 100
    stale(i) = 1
  end do
end program
