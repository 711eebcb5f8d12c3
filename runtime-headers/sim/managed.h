// Managed memory that offramp's runtime pools: the objects within each chunk, and where each block would reside.
#pragma once

#include "memory.h"

#include <offramp_sim_counters.h>

namespace offramp_sim {

// Kernels that are queued or running. Some devices let the host touch no managed memory meanwhile.
extern size_t unfinished_kernels;

// ---- managed.cpp ----

// As `describe`, for a place in a pool's chunk.
Text describe_in_pool(const Allocation &chunk, uintptr_t address, size_t bytes);

// ---- migration.cpp. It does nothing unless the program is profiled. All but `disregard` need the lock. ----

namespace migration {

constexpr int host = -1;

void watch(const Allocation &chunk);
void unwatch(const Allocation &chunk);
// The simulator's own writes there were not the program's.
void disregard(uintptr_t begin, size_t bytes);

// What has been touched since the last call moves: to the host, or for `kernel` to its device.
void settle_host();
void settle_kernel(int device, KernelCounts &kernel);
// Moves memory at no kernel's cost.
void prefetch(uintptr_t begin, size_t bytes, int place);

} // namespace migration
} // namespace offramp_sim
