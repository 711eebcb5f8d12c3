! It is installed as omp_lib.mod, since no module can use one of its own name. What it takes from gfortran's stays
! the same entity, so it mixes with modules that were compiled against that one.
module offramp_omp_lib
  use, intrinsic :: omp_lib
  implicit none
  include 'additions.h'
end module
