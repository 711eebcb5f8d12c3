// Counting what would cost a GPU time.
#pragma once

#include "grid.h"

#include <offramp_sim_counters.h>

namespace offramp_sim::counters {

// ---- counters.cpp ----

void begin_grid();
void end_grid();
// Sets `grid.counting`: whether the block's accesses are to be passed to `access`.
void begin_block();

void access(Thread &thread, uintptr_t address, size_t bytes, Caller caller);
void atomic(uintptr_t address);
void barrier();
void instructions(uint64_t count);

// Any host thread may count a call.
void add(unsigned long long CallCounts::*counter, unsigned long long amount = 1);

// ---- lockstep.cpp ----

void begin_thread(const Thread &thread);
// Equal for the accesses that the lanes of a warp would make together. 0 in optimised code, which does not show them.
uint64_t moment_of(const Thread &thread, Caller caller);

inline uint64_t mix(uint64_t hash, uint64_t value) {
  hash = (hash ^ hash >> 29) * 0xbf58476d1ce4e5b9 + value;
  return (hash ^ hash >> 32) * 0x94d049bb133111eb;
}

} // namespace offramp_sim::counters
