// All memory that the simulator hands out lies in one arena, with a table that leads from an address to its allocation.
#pragma once

#include "report.h"

#include <stddef.h>
#include <stdint.h>

namespace offramp_sim {

enum class Space { Device, Variable, Heap, Shared, Pinned, Managed };

// A record is reused with its place in the arena and never destroyed, so host code may read one without the lock.
struct Allocation {
  uintptr_t begin, end; // What may be touched now. Empty once freed.
  unsigned devices;     // One bit for each device whose kernels may touch it.
  Space space;
  int device;
  bool allocated;
  uintptr_t base;
  size_t bytes;
  int size_class;
  Allocation *next_free, *previous_in_arena;
  char name[96];
  // Set in a pool's chunk: how many bytes of each cell belong to an object.
  int8_t *cells;
  static constexpr size_t cell_bytes = 16;
  static constexpr int8_t freed = -1;

  bool holds(uintptr_t address, size_t size) const {
    return address >= begin && address < end && size <= end - address && (!cells || cells_hold(address, size));
  }
  bool cells_hold(uintptr_t address, size_t size) const;
  bool host_may_touch() const { return space == Space::Pinned || space == Space::Managed; }
  void *pointer() const { return reinterpret_cast<void *>(base); }
};

struct Arena {
  static constexpr size_t granule = 256;
  uintptr_t base;
  size_t bytes;
  Allocation **table;
  size_t shared_bytes; // Shared memory alone lies this near the base, so that 32 bits can address it.

  bool contains(uintptr_t address) const { return address - base < bytes; }
  // Null between allocations. `address` must be in the arena.
  Allocation *at(uintptr_t address) const { return table[(address - base) / granule]; }
  Allocation *find(uintptr_t address) const { return contains(address) ? at(address) : nullptr; }
};

extern Arena arena;

inline uintptr_t address_of(const volatile void *pointer) { return reinterpret_cast<uintptr_t>(pointer); }
inline size_t round_up(size_t value, size_t align) { return (value + align - 1) / align * align; }

// The memory is poisoned. Null if the device has no room.
Allocation *allocate(Space space, int device, size_t bytes);
void release(Allocation &allocation);
// The live allocation that starts at `pointer`, if any.
Allocation *allocation_from(const void *pointer);
size_t bytes_in_use(int device);
void set_heap_size(int device, size_t bytes);
size_t heap_size(int device);
void set_stack_size(int device, size_t bytes);
size_t stack_size(int device);

// Fills with bytes that read as NaN, as a huge integer and as an invalid pointer.
void poison(uintptr_t begin, size_t bytes);
constexpr uint64_t poison_bits = 0x7ffa5a5a7ffa5a5a;

// Says where a range of the arena lies, as in "just past the end of 'a' (40 bytes of memory of device 0)".
Text describe(uintptr_t address, size_t bytes);
// The same, given what lies from `begin` to `end`.
Text describe_against(const Text &what, uintptr_t begin, uintptr_t end, uintptr_t address, size_t bytes);

// Reserves address space that costs nothing until it is touched. Null if the system refuses.
void *reserve(size_t bytes);

} // namespace offramp_sim
