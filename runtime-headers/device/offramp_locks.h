// OpenMP's locks in device code. In a function that both sides share, the host gets the real routines.
#pragma once

#include "offramp_library.h"

namespace offramp {
namespace detail {

// A held lock has its holder above a mark. Anything else is a free one, so the host's library may have made it.
constexpr Count held_mark = 0xa55a;

OFFRAMP_D Count as_holder(unsigned rank) {
  const Count block = blockIdx.x + Count(gridDim.x) * (blockIdx.y + Count(gridDim.y) * blockIdx.z);
  return (block << 10 | rank) << 16 | held_mark;
}

// Returns who holds the lock, or 0 if it is now ours.
OFFRAMP_D Count take(void *lock) {
  Count *const word = static_cast<Count *>(lock);
  const Count own = as_holder(rank_in_block());
  if (is_private(word)) return (*word & 0xffff) == held_mark ? *word : (*word = own, 0);
  for (Count seen = 0, found;; seen = found) {
    found = atomicCAS(word, seen, own);
    if (found == seen) return __threadfence(), 0;
    if ((found & 0xffff) == held_mark) return found;
  }
}

OFFRAMP_D void wait_for(void *lock) {
  while (const Count holder = take(lock)) {
#ifdef OFFRAMP_HIP
    if ((holder >> 16) / warp_size == (as_holder(rank_in_block()) >> 16) / warp_size)
      OFFRAMP_STOP("a lock is held within the wave that waits for it: set and unset it in one block");
#endif
    (void)holder, pause();
  }
}

OFFRAMP_D void release(void *lock) {
  __threadfence();
  if (is_private(lock))
    *static_cast<Count *>(lock) = 0;
  else
    atomicExch(static_cast<Count *>(lock), Count(0));
}

OFFRAMP_D Count &depth_of(omp_nest_lock_t *lock) { return reinterpret_cast<Count *>(lock)[1]; }

// Returns how deeply it is now held, or 0 if another thread has it.
OFFRAMP_D int take_again(omp_nest_lock_t *lock, bool waits) {
  const Count holder = take(lock);
  if (holder == as_holder(rank_in_block())) return int(++depth_of(lock));
  if (holder && !waits) return 0;
  if (holder) wait_for(lock);
  return int(depth_of(lock) = 1);
}

} // namespace detail

#define OFFRAMP_LOCK_ROUTINE(Result, name, Lock, ...)                                                                  \
  OFFRAMP_HD Result name(Lock *lock) { return OFFRAMP_EITHER(Result((__VA_ARGS__)), ::name(lock)); }
OFFRAMP_LOCK_ROUTINE(void, omp_init_lock, omp_lock_t, *reinterpret_cast<Count *>(lock) = 0)
OFFRAMP_LOCK_ROUTINE(void, omp_destroy_lock, omp_lock_t, lock)
OFFRAMP_LOCK_ROUTINE(void, omp_set_lock, omp_lock_t, detail::wait_for(lock))
OFFRAMP_LOCK_ROUTINE(void, omp_unset_lock, omp_lock_t, detail::release(lock))
OFFRAMP_LOCK_ROUTINE(int, omp_test_lock, omp_lock_t, !detail::take(lock))
OFFRAMP_LOCK_ROUTINE(void, omp_init_nest_lock, omp_nest_lock_t, *reinterpret_cast<Count *>(lock) = 0)
OFFRAMP_LOCK_ROUTINE(void, omp_destroy_nest_lock, omp_nest_lock_t, lock)
OFFRAMP_LOCK_ROUTINE(void, omp_set_nest_lock, omp_nest_lock_t, detail::take_again(lock, true))
OFFRAMP_LOCK_ROUTINE(void, omp_unset_nest_lock, omp_nest_lock_t,
                     --detail::depth_of(lock) ? void() : detail::release(lock))
OFFRAMP_LOCK_ROUTINE(int, omp_test_nest_lock, omp_nest_lock_t, detail::take_again(lock, false))
#undef OFFRAMP_LOCK_ROUTINE

OFFRAMP_HD void omp_init_lock_with_hint(omp_lock_t *lock, omp_sync_hint_t) { offramp::omp_init_lock(lock); }
OFFRAMP_HD void omp_init_nest_lock_with_hint(omp_nest_lock_t *lock, omp_sync_hint_t) {
  offramp::omp_init_nest_lock(lock);
}

// The statements from setting a lock to unsetting it.
template <class Body> OFFRAMP_HD void locked(Body body) { OFFRAMP_EITHER(lane_by_lane(body), body()); }

} // namespace offramp
