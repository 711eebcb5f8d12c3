! Each of these is right in some build, or for some caller.
module solver
  implicit none
  type, abstract :: source
  contains
    procedure(filler), deferred :: fill
  end type
  abstract interface
    integer function filler(self, a)
      import source
      class(source) :: self
      real :: a(:)
    end function
  end interface
contains
  subroutine with_stdpar(total)
    real :: work(99), total
    integer :: i
    !$acc data create(work)
    do concurrent (i = 1:99)
      work(i) = i
    end do
    !$acc parallel loop reduction(+: total)
    do i = 1, 99
      total = total + work(i)
    end do
    !$acc end data
  end subroutine

  subroutine filled_by_a_binding(from, total)
    class(source) :: from
    real :: work(99), total
    integer :: i
    !$acc data create(work)
    i = from%fill(work)
    !$acc parallel loop reduction(+: total)
    do i = 1, 99
      total = total + work(i)
    end do
    !$acc end data
  end subroutine

  subroutine bounds_on_the_host(u)
    real :: u(:, :)
    integer :: n(2), j
    n = shape(u)
    !$acc kernels default(present)
    do j = 1, n(2)
      u(1:n(1), j) = 0
    end do
    !$acc end kernels
  end subroutine
end module
