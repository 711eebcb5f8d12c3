// Everything that translated code uses. A team or gang is a block; its threads, workers and lanes are the block's
// threads, numbered along x alone.
#pragma once
#pragma GCC system_header

#ifdef __NVCC__
// A friend that is no template; a variable that is unused in one of the two passes; a comparison with unsigned zero;
// `__device__` on a defaulted function, which libraries such as Eigen write once they see nvcc; a pragma for GCC.
#pragma nv_diag_suppress 1301, 177, 550, 186, 20012, 1675
#endif

#include "offramp_allocators.h"
#include "offramp_arguments.h"
#include "offramp_atomic.h"
#include "offramp_builtins.h"
#include "offramp_cache.h"
#include "offramp_closure.h"
#include "offramp_file.h"
#include "offramp_guards.h"
#include "offramp_launch.h"
#include "offramp_library.h"
#include "offramp_like_gcc.h"
#include "offramp_locks.h"
#include "offramp_loops.h"
#include "offramp_passes.h"
#include "offramp_reduce.h"
#include "offramp_registration.h"
#include "offramp_sections.h"
#include "offramp_stride.h"
#include "offramp_tables.h"
#include "offramp_view.h"
