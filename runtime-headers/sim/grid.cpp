#include "grid.h"

#include "memory.h"

#include <ctime>

namespace offramp_sim {

Grid grid;
Index thread_index, block_index, block_size, grid_size;

static Text name_index(uint64_t flat, Index size) {
  const Index index = unflatten(flat, size);
  return size.y == 1 && size.z == 1 ? text("%u", index.x) : text("(%u,%u,%u)", index.x, index.y, index.z);
}

Text name_thread(unsigned id, uint64_t block) {
  return text("thread %s of block %s", name_index(id, block_size).chars, name_index(block, grid_size).chars);
}

Thread &calling_thread(const OutsideKernel &outside, Caller caller) {
  if (outside.thread) return *outside.thread;
  report_error(host_trace(caller), "host code calls a function that exists only in kernels");
  end_report();
}

bool in_kernel() { return mode.thread; }

unsigned long long nanoseconds() {
  timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * 1000000000ull + now.tv_nsec;
}

bool is_local(const volatile void *pointer) {
  return mode.thread && mode.thread->owns(reinterpret_cast<uintptr_t>(pointer));
}

bool is_shared(const volatile void *pointer) {
  const Allocation *allocation = arena.find(address_of(pointer));
  return allocation && allocation->space == Space::Shared;
}

void detail::require_coarse_grained(const void *address) {
  const Allocation *allocation = arena.find(address_of(address));
  if (allocation && !allocation->host_may_touch()) return;
  const OutsideKernel outside;
  const Thread &thread = calling_thread(outside, OFFRAMP_SIM_CALLER);
  report_error(thread.trace(OFFRAMP_SIM_CALLER),
               "%s calls unsafeAtomicAdd on fine-grained memory, which it leaves as it is", name_thread(thread).chars);
  end_report();
}

void detail::trap() {
  const OutsideKernel outside;
  const Thread &thread = calling_thread(outside, OFFRAMP_SIM_CALLER);
  report_error(thread.trace(OFFRAMP_SIM_CALLER), "%s traps", name_thread(thread).chars);
  end_report();
}

} // namespace offramp_sim
