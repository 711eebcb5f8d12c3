#include "counters.h"

#include "managed.h"
#include "queue.h"

#include <algorithm>
#include <map>
#include <utility>
#include <vector>

namespace offramp_sim {
namespace counters {
namespace {

constexpr uintptr_t sector_bytes = 32, bank_bytes = 4, banks = 32;
// A sample takes each thread's first accesses, in a kernel's first blocks.
constexpr unsigned sampled_per_thread = 512, sampled_per_kernel = 1 << 17;

// Numbers that start at 0, by keys that are hashes already. Clearing it takes no time.
class Tally {
public:
  void clear() { generation++, used = 0; }

  // Valid until the next call.
  uint32_t &operator[](uint64_t key) {
    if (2 * used >= slots.size()) grow();
    size_t index = key >> 24 & (slots.size() - 1);
    while (slots[index].generation == generation && slots[index].key != key) index = (index + 1) & (slots.size() - 1);
    if (slots[index].generation != generation) slots[index] = {key, generation, 0}, used++;
    return slots[index].value;
  }

private:
  struct Slot {
    uint64_t key;
    uint32_t generation, value;
  };

  void grow() {
    std::vector<Slot> old(slots.empty() ? 1024 : 2 * slots.size());
    old.swap(slots);
    used = 0;
    for (const Slot &slot : old)
      if (slot.generation == generation) (*this)[slot.key] = slot.value;
  }

  std::vector<Slot> slots;
  size_t used = 0;
  uint32_t generation = 1;
};

// What a key of the tally stands for.
enum Kind : uint64_t { Executions, Request, Sector, Word, Bank, Passes };

struct Record {
  KernelCounts counts;
  uint64_t accesses;
};

struct State {
  std::map<const void *, Record> kernels;
  Tally block;
};

State &state() {
  static auto &once = *new State;
  return once;
}

Record *running;
unsigned thread_accesses[max_block_threads];
CallCounts calls;

uint32_t &tally(Kind kind, uint64_t subject, uint64_t detail = 0) {
  return state().block[mix(mix(subject, kind), detail)];
}

// Where loops cannot be told, each lane's n-th execution of an access goes with the others'.
uint64_t request_of(const Thread &thread, Caller caller) {
  const uint64_t moment = moment_of(thread, caller);
  return mix(moment ? moment : mix(caller.pc, tally(Executions, caller.pc, thread.id)++), thread.warp);
}

void count_global(uint64_t request, uintptr_t address, size_t bytes) {
  KernelCounts &counts = running->counts;
  counts.requests += !std::exchange(tally(Request, request), 1);
  for (const uintptr_t end = address + bytes; address < end;) {
    const uintptr_t offset = address % sector_bytes, length = std::min(end - address, sector_bytes - offset);
    const uint32_t wanted = static_cast<uint32_t>(((uint64_t{1} << length) - 1) << offset);
    uint32_t &touched = tally(Sector, request, address / sector_bytes);
    counts.sectors += !touched;
    counts.bytes_used += static_cast<unsigned>(__builtin_popcount(wanted & ~touched));
    touched |= wanted;
    address += length;
  }
}

// Lanes that touch one word share it.
void count_shared(uint64_t request, uintptr_t address, size_t bytes) {
  for (uintptr_t word = address / bank_bytes; word <= (address + bytes - 1) / bank_bytes; word++) {
    if (std::exchange(tally(Word, request, word), 1)) continue;
    const bool needs_pass = tally(Request, request)++ % banks == 0;
    const uint32_t in_bank = ++tally(Bank, request, word % banks);
    uint32_t &passes = tally(Passes, request);
    running->counts.bank_conflicts += in_bank > passes;
    running->counts.bank_conflicts -= needs_pass;
    passes = std::max(passes, in_bank);
  }
}

} // namespace

void begin_grid() {
  running = &state().kernels[grid.launch.kernel->handle];
  migration::settle_host();
}

void end_grid() { migration::settle_kernel(grid.launch.device, running->counts); }

void begin_block() {
  const Counting wanted = settings().counting;
  grid.counting = wanted == Counting::All || (wanted == Counting::Sample && running->accesses < sampled_per_kernel);
  running->counts.is_sample |= !grid.counting;
  if (!grid.counting) return;
  state().block.clear();
  std::fill_n(thread_accesses, grid.block_threads, 0);
}

void access(Thread &thread, uintptr_t address, size_t bytes, Caller caller) {
  const Allocation *allocation = arena.find(address);
  if (!allocation) return;
  if (settings().counting == Counting::Sample && thread_accesses[thread.id] >= sampled_per_thread) {
    running->counts.is_sample = true;
    return;
  }
  thread_accesses[thread.id]++;
  running->accesses++;
  (allocation->space == Space::Shared ? count_shared : count_global)(request_of(thread, caller), address, bytes);
}

void atomic(uintptr_t address) {
  const Allocation *allocation = arena.find(address);
  running->counts.atomics += !allocation || allocation->space != Space::Shared;
}

void barrier() { running->counts.barriers++; }

void instructions(uint64_t count) { running->counts.instructions += count; }

void add(unsigned long long CallCounts::*counter, unsigned long long amount) {
  __atomic_fetch_add(&(calls.*counter), amount, __ATOMIC_RELAXED);
}

} // namespace counters

KernelCounts kernel_counts(const void *kernel) {
  const Lock lock;
  migration::settle_host();
  KernelCounts sum{};
  for (const auto &[handle, record] : counters::state().kernels)
    if (!kernel || handle == kernel) sum += record.counts;
  return sum;
}

CallCounts call_counts() { return counters::calls; }

} // namespace offramp_sim
