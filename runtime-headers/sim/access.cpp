// The calls that -fsanitize=thread puts before plain loads and stores, and the rules behind them.
#include "access.h"

#include "counters.h"
#include "managed.h"
#include "races.h"
#include "scheduler.h"
#include "settings.h"

namespace offramp_sim {
namespace {

constexpr uintptr_t near = 1 << 20;

// Read and written with the compiler's atomic built-ins.
bool reaches_host_memory;

// The host's compiler leaves a kernel's literals and tables in the program's image. PTX has its own.
bool is_kernels_table(uintptr_t address, size_t bytes = 1) {
  return !executes_ptx && read_only_range(address).holds(address, bytes);
}

bool is_reachable_host_memory(uintptr_t address) {
  return __atomic_load_n(&reaches_host_memory, __ATOMIC_RELAXED) && !arena.contains(address) && address >= near &&
         address - (poison_bits - near) >= 2 * near && !is_fibre_stack(address) && !is_kernels_table(address);
}

const char *verb(Access access) {
  return access == Access::Read ? "reads" : access == Access::Write ? "writes" : "updates";
}

Text describe_outside_arena(uintptr_t address) {
  if (address < near) return text("through a null pointer");
  if (address - (poison_bits - near) < 2 * near) return text("through a pointer that was never set");
  if (is_fibre_stack(address)) return text("in the private memory of another thread");
  if (is_kernels_table(address)) return text("in read-only memory");
  return text("in host memory (%#zx), which is not mapped to the device", size_t{address});
}

[[noreturn]] void report_access(const Thread &thread, uintptr_t address, size_t bytes, Access access, Caller caller) {
  const Text where = arena.contains(address) ? describe(address, bytes) : describe_outside_arena(address);
  report_error(thread.trace(caller), "a kernel on device %d %s %zu byte%s %s", grid.launch.device, verb(access), bytes,
               bytes == 1 ? "" : "s", where.chars);
  if (is_plainly_allowed(address, bytes, 1)) report_note(Trace{}, "the address is not aligned for its type");
  report_note(Trace{}, "in %s", name_thread(thread).chars);
  end_report();
}

bool is_index_variable(uintptr_t address, size_t bytes) {
  const Index *const variables[] = {&thread_index, &block_index, &block_size, &grid_size};
  for (const Index *variable : variables)
    if (Range{address_of(variable), address_of(variable + 1)}.holds(address, bytes)) return true;
  return false;
}

bool is_constant(uintptr_t address, size_t bytes) {
  return grid.launch.argument_bytes.holds(address, bytes) || is_index_variable(address, bytes) ||
         is_kernels_table(address, bytes);
}

// Returns whether races are looked for there.
bool require_allowed(const Thread &thread, uintptr_t address, size_t bytes, size_t align, Access access,
                     Caller caller) {
  if (is_plainly_allowed(address, bytes, align) || symbol_range(address).holds(address, bytes)) return true;
  if (access == Access::Read && is_constant(address, bytes)) return false;
  if (is_reachable_host_memory(address)) return false;
  report_access(thread, address, bytes, access, caller);
}

bool is_word_around_object(uintptr_t address, size_t bytes) {
  if (bytes != 4 || address % 4) return false;
  for (uintptr_t byte = address; byte < address + bytes; byte++)
    if (is_plainly_allowed(byte, 1, 1)) return true;
  return false;
}

} // namespace

bool reach_host_memory() {
  __atomic_store_n(&reaches_host_memory, settings().unified, __ATOMIC_RELAXED);
  return settings().unified;
}

void check_host_access(uintptr_t address, size_t bytes, Access access, Caller caller) {
  if (mode.simulator || !arena.contains(address)) return;
  const Allocation *allocation = arena.at(address);
  const bool is_valid = allocation && allocation->host_may_touch() && allocation->holds(address, bytes);
  const bool is_taken =
      is_valid && allocation->space == Space::Managed && !settings().concurrent_managed && unfinished_kernels;
  if (is_valid && !is_taken) return;
  report_error(host_trace(caller), "host code %s %zu byte%s %s%s", verb(access), bytes, bytes == 1 ? "" : "s",
               describe(address, bytes).chars, is_taken ? ", while a kernel may be running" : "");
  end_report();
}

void check_kernel_access(uintptr_t address, size_t bytes, size_t align, Access access, Caller caller) {
  const OutsideKernel outside;
  Thread &thread = *outside.thread;
  if (!require_allowed(thread, address, bytes, align, access, caller)) return;
  if (grid.counting) counters::access(thread, address, bytes, caller);
  if (grid.races && access == Access::Write) races::settle();
  if (grid.seeded) maybe_yield(thread);
  if (!grid.races) return;
  if (access == Access::Read)
    races::load(thread, address, bytes, caller);
  else
    races::store(thread, address, bytes, caller);
}

bool check_atomic_access(Thread &thread, uintptr_t address, size_t bytes, Access access, Caller caller) {
  if (thread.owns(address)) {
    if (access != Access::Update) return false;
    report_error(thread.trace(caller), "%s does an atomic update of its private memory, which a GPU cannot do",
                 name_thread(thread).chars);
    end_report();
  }
  if (!is_plainly_allowed(address, bytes, bytes) && !is_word_around_object(address, bytes) &&
      !require_allowed(thread, address, bytes, bytes, access, caller))
    return false;
  // Reads are left out: most are the first half of an update that a GPU makes in one step.
  if (grid.counting && access != Access::Read) counters::access(thread, address, bytes, caller);
  if (access == Access::Update) counters::atomic(address);
  if (grid.races) races::settle();
  if (grid.seeded) maybe_yield(thread);
  return true;
}

} // namespace offramp_sim

using offramp_sim::Access;
using offramp_sim::check_access;

// The compiler makes a 16-byte call for anything of that size that is aligned to 8.
#define OFFRAMP_SIM_PLAIN(bytes, align)                                                                                \
  void __tsan_read##bytes(void *address) { check_access(address, bytes, align, Access::Read); }                        \
  void __tsan_write##bytes(void *address) { check_access(address, bytes, align, Access::Write); }

extern "C" {
OFFRAMP_SIM_PLAIN(1, 1)
OFFRAMP_SIM_PLAIN(2, 2)
OFFRAMP_SIM_PLAIN(4, 4)
OFFRAMP_SIM_PLAIN(8, 8)
OFFRAMP_SIM_PLAIN(16, 8)

void __tsan_read_range(void *address, size_t bytes) { check_access(address, bytes, 1, Access::Read); }
void __tsan_write_range(void *address, size_t bytes) { check_access(address, bytes, 1, Access::Write); }
void __tsan_vptr_update(void **address, void *) { check_access(address, sizeof *address, 1, Access::Write); }

int offramp_sim_has_allocated(const void *address) {
  return offramp_sim::arena.contains(offramp_sim::address_of(address));
}

// Every instrumented file calls this. The simulator sets itself up on first use instead.
void __tsan_init() {}
}
