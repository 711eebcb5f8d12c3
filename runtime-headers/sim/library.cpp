// The library functions that link.flags routes here: checked memory functions, and a kernel's heap and assertions.
#include "library.h"

#include "access.h"
#include "counters.h"
#include "races.h"

namespace offramp_sim {

void *heap_allocate(size_t bytes) {
  const OutsideKernel outside;
  const Allocation *allocation = allocate(Space::Heap, grid.launch.device, bytes);
  if (!allocation) return nullptr;
  if (grid.races) races::forget(allocation->base, bytes);
  return allocation->pointer();
}

void heap_free(void *pointer, Caller caller) {
  if (!pointer) return;
  const OutsideKernel outside;
  if (!outside.thread) {
    report_error(host_trace(caller), "host code passes free or delete an address %s",
                 describe(address_of(pointer), 1).chars);
    end_report();
  }
  Allocation *allocation = allocation_from(pointer);
  if (!allocation || allocation->space != Space::Heap || allocation->device != grid.launch.device) {
    report_error(outside.thread->trace(caller), "%s frees memory that no kernel on its device has allocated",
                 name_thread(*outside.thread).chars);
    end_report();
  }
  if (grid.races) races::settle();
  release(*allocation);
}

void fail_assertion(const char *condition, Caller caller) {
  const OutsideKernel outside;
  report_error(outside.thread->trace(caller), "assertion `%s` fails in %s", condition,
               name_thread(*outside.thread).chars);
  end_report();
}

namespace {

// Compiled code takes the result of `new` to be valid, so a full heap cannot be left for it to notice.
void *heap_new(size_t bytes, Caller caller) {
  if (void *memory = heap_allocate(bytes)) return memory;
  const OutsideKernel outside;
  report_error(outside.thread->trace(caller), "the device's heap has no room for %zu more bytes", bytes);
  end_report();
}

// The runtime's pool frees its own objects.
bool is_ours_to_free(const void *pointer) {
  const Allocation *allocation = arena.find(address_of(pointer));
  return mode.thread || (arena.contains(address_of(pointer)) && !(allocation && allocation->cells));
}

} // namespace

#define OFFRAMP_SIM_COPY(name)                                                                                         \
  void *__real_##name(void *to, const void *from, size_t bytes);                                                       \
  void *__wrap_##name(void *to, const void *from, size_t bytes) {                                                      \
    if (!bytes) return to;                                                                                             \
    check_access(from, bytes, 1, Access::Read);                                                                        \
    check_access(to, bytes, 1, Access::Write);                                                                         \
    return __real_##name(to, from, bytes);                                                                             \
  }

#define OFFRAMP_SIM_NEW(name)                                                                                          \
  void *__real_##name(size_t bytes);                                                                                   \
  void *__wrap_##name(size_t bytes) {                                                                                  \
    if (mode.thread) return heap_new(bytes, OFFRAMP_SIM_CALLER);                                                       \
    if (!mode.simulator) counters::add(&CallCounts::allocations);                                                      \
    return __real_##name(bytes);                                                                                       \
  }

#define OFFRAMP_SIM_FREE(name)                                                                                         \
  void __real_##name(void *pointer);                                                                                   \
  void __wrap_##name(void *pointer) {                                                                                  \
    is_ours_to_free(pointer) ? heap_free(pointer, OFFRAMP_SIM_CALLER) : __real_##name(pointer);                        \
  }

#define OFFRAMP_SIM_SIZED_FREE(name)                                                                                   \
  void __real_##name(void *pointer, size_t bytes);                                                                     \
  void __wrap_##name(void *pointer, size_t bytes) {                                                                    \
    is_ours_to_free(pointer) ? heap_free(pointer, OFFRAMP_SIM_CALLER) : __real_##name(pointer, bytes);                 \
  }

extern "C" {
OFFRAMP_SIM_COPY(memcpy)
OFFRAMP_SIM_COPY(memmove)

void *__real_memset(void *to, int value, size_t bytes);
void *__wrap_memset(void *to, int value, size_t bytes) {
  if (bytes) check_access(to, bytes, 1, Access::Write);
  return __real_memset(to, value, bytes);
}

void *__real_malloc(size_t bytes);
void *__wrap_malloc(size_t bytes) { return mode.thread ? heap_allocate(bytes) : __real_malloc(bytes); }
OFFRAMP_SIM_FREE(free)

// The operators new, new[], delete and delete[].
OFFRAMP_SIM_NEW(_Znwm)
OFFRAMP_SIM_NEW(_Znam)
OFFRAMP_SIM_FREE(_ZdlPv)
OFFRAMP_SIM_FREE(_ZdaPv)
OFFRAMP_SIM_SIZED_FREE(_ZdlPvm)
OFFRAMP_SIM_SIZED_FREE(_ZdaPvm)

[[noreturn]] void __real___assert_fail(const char *condition, const char *file, unsigned line, const char *function);
[[noreturn]] void __wrap___assert_fail(const char *condition, const char *file, unsigned line, const char *function) {
  if (!mode.thread) __real___assert_fail(condition, file, line, function);
  fail_assertion(condition, OFFRAMP_SIM_CALLER);
}
}

} // namespace offramp_sim
