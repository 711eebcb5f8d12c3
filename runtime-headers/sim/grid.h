// The running kernel. One runs at a time, one block at a time, on the host thread that holds the simulator's lock.
#pragma once

#include "fibre.h"
#include "kernel.h"
#include "mode.h"
#include "report.h"
#include "settings.h"
#include "statics.h"

#include <offramp_sim_kernel.h>

namespace offramp_sim {

using detail::Index;
using Lanes = unsigned long long;

struct Launch {
  const Kernel *kernel;
  void *const *arguments;
  Range argument_bytes;
  Index grid, block;
  size_t dynamic_shared_bytes;
  size_t shared_limit; // For static and dynamic together, given what the kernel has opted in to.
  int device;
};

enum class Access { Read, Write, Update };

enum class Wait { Nothing, Barrier, Lanes, Ballot, Shuffle };

struct Thread {
  uintptr_t stack;
  uintptr_t last_touched; // Tells a loop that works through memory from one that only waits.
  Fibre *fibre;           // Null unless it has started and not returned.
  Index index;
  unsigned id, warp, lane;
  const Caller *interpreted; // Where it stands in interpreted code, of which the machine's own frames say nothing.

  // While it waits for other threads.
  Wait wait;
  Caller caller;
  Lanes mask;
  unsigned source_lane;
  unsigned long long offered, received;

  // While it polls memory.
  unsigned polls;
  uintptr_t last_poll;
  uintptr_t lock_taken, lock_wanted;
  bool has_turn;

  Lanes bit() const { return Lanes{1} << lane; }
  bool owns(uintptr_t address) const { return address - stack < stack_bytes; }
  Trace trace(Caller from) const {
    Trace found = walk_frames(interpreted ? *interpreted : from, stack, stack + stack_bytes);
    found.interpreted = interpreted;
    return found;
  }
};

struct Warp {
  Lanes all, live, at_barrier, meeting;
};

struct Grid {
  Launch launch;
  unsigned device_bit;
  uintptr_t alignment_mask; // All ones on a chip that faults on misaligned accesses.
  bool amd, seeded, races, counting;
  bool watched; // Seeded, counting or checked for races, so that each access needs more than a bounds check.
  unsigned warp_size, block_threads, block_warps;

  uint64_t block; // The running block's place in the grid, x fastest.
  unsigned live_threads;
  uint64_t fruitless_polls; // Since anything happened that could end a wait.
  Thread threads[max_block_threads];
  Warp warps[max_block_threads / 32];

  Thread &lane_of(unsigned warp, unsigned lane) { return threads[warp * warp_size + lane]; }
};

extern Grid grid;

// What kernels know as threadIdx, blockIdx, blockDim and gridDim.
extern Index thread_index __asm__("offramp_sim_thread_index");
extern Index block_index __asm__("offramp_sim_block_index");
extern Index block_size __asm__("offramp_sim_block_size");
extern Index grid_size __asm__("offramp_sim_grid_size");

inline Index unflatten(uint64_t flat, Index size) {
  if (flat < size.x) return {static_cast<unsigned>(flat), 0, 0};
  return {static_cast<unsigned>(flat % size.x), static_cast<unsigned>(flat / size.x % size.y),
          static_cast<unsigned>(flat / size.x / size.y)};
}

template <class Visit> void for_each_lane(unsigned warp, Lanes lanes, Visit visit) {
  for (; lanes; lanes &= lanes - 1) visit(grid.lane_of(warp, static_cast<unsigned>(__builtin_ctzll(lanes))));
}

// As in "thread 3 of block (1,2,0)".
Text name_thread(unsigned id, uint64_t block);
inline Text name_thread(const Thread &thread) { return name_thread(thread.id, grid.block); }

// The thread that called a device built-in. Stops if host code did.
Thread &calling_thread(const OutsideKernel &outside, Caller caller);

} // namespace offramp_sim
