! help: may be a macro
! A lower-case name does not rule out cpp, and a missing header may define a clause, a comment or a directive.
#include "offload_macros.h" /* note: incomplete-source */
subroutine clear(x, n)
  integer :: n, i
  real :: x(n)
#ifdef TILED
  !$acc parallel loop tile(32)
#else
  !$acc parallel loop ON_STREAM ! note: incomplete-source
#endif
  do i = 1, n
    x(i) = 0
  end do
end subroutine
