#include "memory.h"

#include "managed.h"
#include "settings.h"

#include <algorithm>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

namespace offramp_sim {

Arena arena;

namespace {

// An allocation takes at most the middle half of a slot whose size is a power of two. The rest is never touched.
constexpr int smallest_class = 10;
size_t slot_bytes(int size_class) { return size_t{1} << size_class; }

// Freed slots wait their turn, so that a stale pointer stays invalid for a while.
struct Quarantine {
  Allocation *oldest, *newest;
  size_t count;
};

constexpr size_t quarantine_slots = 256, quarantine_bytes = size_t{1} << 30;
constexpr size_t usual_heap_bytes = size_t{8} << 20; // CUDA's default for malloc in kernels.
constexpr size_t usual_stack_bytes = 1024;           // And for a thread's stack.
constexpr size_t worth_returning = size_t{1} << 16;

// A part of the arena, as offsets from its base.
struct Window {
  size_t next, end;
  Quarantine quarantines[64];
} shared_window, global_window;

Window &window_of(Space space) { return space == Space::Shared ? shared_window : global_window; }

Allocation *last_in_arena;
size_t device_used[max_devices], heap_used[max_devices], chosen_heap_bytes[max_devices];
size_t chosen_stack_bytes[max_devices];

void open_arena() {
  const size_t least = size_t{256} << 30, wanted = 16 * settings().memory_bytes;
  for (size_t bytes = wanted > least ? wanted : least; bytes >= size_t{64} << 20; bytes /= 2) {
    const size_t table_bytes = bytes / Arena::granule * sizeof(Allocation *);
    void *memory = reserve(bytes + table_bytes + Arena::granule);
    if (!memory) continue;
    arena.base = address_of(memory);
    arena.table = reinterpret_cast<Allocation **>(arena.base + bytes / Arena::granule * Arena::granule);
    arena.shared_bytes = std::min(size_t{1} << 30, bytes / 4 / Arena::granule * Arena::granule);
    shared_window.end = global_window.next = arena.shared_bytes;
    global_window.end = bytes / Arena::granule * Arena::granule;
    __atomic_store_n(&arena.bytes, global_window.end, __ATOMIC_RELEASE);
    return;
  }
  stop("cannot reserve address space for device memory; see `ulimit -v`");
}

Allocation *take_slot(Window &window, int size_class) {
  Quarantine &waiting = window.quarantines[size_class];
  const size_t slot = slot_bytes(size_class);
  const bool has_room = slot <= window.end - window.next;
  if (waiting.count &&
      (!has_room || waiting.count > quarantine_slots || (waiting.count - 1) * slot > quarantine_bytes)) {
    Allocation *oldest = waiting.oldest;
    waiting.oldest = oldest->next_free;
    waiting.count--;
    return oldest;
  }
  if (!has_room) return nullptr;
  Allocation *fresh = new Allocation{};
  fresh->base = arena.base + window.next + slot / 4;
  fresh->size_class = size_class;
  fresh->previous_in_arena = last_in_arena;
  window.next += slot;
  return last_in_arena = fresh;
}

size_t *account_of(Space space, int device) {
  if (space == Space::Heap) return &heap_used[device];
  return space == Space::Device ? &device_used[device] : nullptr;
}

void return_pages(uintptr_t begin, size_t bytes) {
  const uintptr_t page = static_cast<uintptr_t>(getpagesize());
  const uintptr_t first = (begin + page - 1) / page * page, last = (begin + bytes) / page * page;
  if (first < last) madvise(reinterpret_cast<void *>(first), last - first, MADV_DONTNEED);
}

const Allocation *slot_around(uintptr_t address) {
  for (const Allocation *each = last_in_arena; each; each = each->previous_in_arena) {
    const size_t slot = slot_bytes(each->size_class);
    if (address - (each->base - slot / 4) < slot) return each;
  }
  return nullptr;
}

Text describe_space(const Allocation &allocation) {
  switch (allocation.space) {
  case Space::Device:
  case Space::Variable: return text("memory of device %d", allocation.device);
  case Space::Heap: return text("heap memory of device %d", allocation.device);
  case Space::Shared: return text("shared memory");
  case Space::Pinned: return text("pinned host memory");
  case Space::Managed: break;
  }
  return text("managed memory");
}

} // namespace

void *reserve(size_t bytes) {
  void *memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED) return nullptr;
  madvise(memory, bytes, MADV_DONTDUMP);
  return memory;
}

void set_heap_size(int device, size_t bytes) { chosen_heap_bytes[device] = bytes; }

size_t heap_size(int device) { return chosen_heap_bytes[device] ? chosen_heap_bytes[device] : usual_heap_bytes; }

void set_stack_size(int device, size_t bytes) { chosen_stack_bytes[device] = bytes; }

size_t stack_size(int device) { return chosen_stack_bytes[device] ? chosen_stack_bytes[device] : usual_stack_bytes; }

Allocation *allocate(Space space, int device, size_t bytes) {
  if (!arena.bytes) open_arena();
  size_t *used = account_of(space, device);
  const size_t limit = space == Space::Heap && !settings().chip.amd ? heap_size(device) : settings().memory_bytes;
  if (bytes > arena.bytes / 2 || (used && *used + bytes > limit)) return nullptr;
  int size_class = smallest_class;
  while (slot_bytes(size_class) / 2 < bytes) size_class++;
  Allocation *allocation = take_slot(window_of(space), size_class);
  if (!allocation) return nullptr;
  if (used) *used += bytes;

  allocation->begin = allocation->base;
  allocation->end = allocation->base + bytes;
  allocation->bytes = bytes;
  allocation->space = space;
  allocation->device = device;
  allocation->devices = allocation->host_may_touch() ? ~0u : 1u << device;
  allocation->allocated = true;
  allocation->name[0] = 0;
  Allocation **entries = &arena.table[(allocation->base - arena.base) / Arena::granule];
  for (size_t i = 0; i <= bytes / Arena::granule; i++) entries[i] = allocation;
  poison(allocation->base, bytes);
  return allocation;
}

void release(Allocation &allocation) {
  if (size_t *used = account_of(allocation.space, allocation.device)) *used -= allocation.bytes;
  if (allocation.bytes >= worth_returning) return_pages(allocation.base, allocation.bytes);
  allocation.allocated = false;
  allocation.begin = allocation.end = 0;
  Quarantine &waiting = window_of(allocation.space).quarantines[allocation.size_class];
  (waiting.count++ ? waiting.newest->next_free : waiting.oldest) = &allocation;
  waiting.newest = &allocation;
}

Allocation *allocation_from(const void *pointer) {
  Allocation *allocation = arena.find(address_of(pointer));
  return allocation && allocation->allocated && allocation->pointer() == pointer ? allocation : nullptr;
}

size_t bytes_in_use(int device) { return device_used[device]; }

void poison(uintptr_t begin, size_t bytes) {
  const auto poison_byte = [](uintptr_t at) {
    *reinterpret_cast<uint8_t *>(at) = static_cast<uint8_t>(poison_bits >> at % 8 * 8);
  };
  const uintptr_t end = begin + bytes;
  uintptr_t at = begin;
  for (; at < end && at % 8; at++) poison_byte(at);
  for (; at + 8 <= end; at += 8) *reinterpret_cast<uint64_t *>(at) = poison_bits;
  for (; at < end; at++) poison_byte(at);
}

Text describe(uintptr_t address, size_t bytes) {
  const Allocation *nearest = slot_around(address);
  if (!nearest) return text("in device memory that was never allocated");
  if (nearest->cells && address - nearest->base < nearest->bytes) return describe_in_pool(*nearest, address, bytes);
  const Text space = describe_space(*nearest);
  const Text name = *nearest->name ? text("'%s'", nearest->name) : text("a buffer");
  if (!nearest->end) return text("in %s that has been freed (%s)", name.chars, space.chars);
  const Text what = text("%s (%zu bytes of %s)", name.chars, size_t{nearest->end - nearest->begin}, space.chars);
  return describe_against(what, nearest->begin, nearest->end, address, bytes);
}

Text describe_against(const Text &what, uintptr_t begin, uintptr_t end, uintptr_t address, size_t bytes) {
  if (address == end) return text("just past the end of %s", what.chars);
  if (address < begin) return text("starting %zu bytes before %s", size_t{begin - address}, what.chars);
  if (address > end) return text("starting %zu bytes past the end of %s", size_t{address - end}, what.chars);
  if (bytes > end - address) return text("across the end of %s", what.chars);
  return text("at byte %zu of %s", size_t{address - begin}, what.chars);
}

} // namespace offramp_sim
