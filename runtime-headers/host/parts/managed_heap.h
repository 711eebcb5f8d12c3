// Carves objects out of chunks of managed memory. All its records lie outside the chunks, so that allocating and
// freeing move no page, and work after the vendor's library has shut down. It makes no vendor call, and its owner locks
// it.
#pragma once

#include "support.h"

#include <list>
#include <set>

namespace offramp_host {

class ManagedHeap {
public:
  // A large object takes whole granules. NVIDIA's driver moves memory in blocks of this size.
  static constexpr size_t granule = size_t{64} << 10;

  // Whether the address lies in a chunk. It needs no lock, since every `free` in the process asks.
  static bool owns(Address address) { return span_at(address); }

  // The least chunk that holds such an object.
  static size_t room_for(size_t bytes, size_t align);
  // `memory` has a granule more than `bytes`, for its alignment.
  void add_chunk(void *memory, size_t bytes);
  // Forgets the chunks that hold nothing, and returns their memory.
  std::vector<void *> drop_idle_chunks();
  size_t total_bytes() const { return total; }

  // 0 if no chunk has room.
  Address take(size_t bytes, size_t align);
  // The object that starts at or holds the address. Its `begin` is 0 if there is none.
  Range object_at(Address address) const;
  // False if the object's place is too small, or far too large.
  bool resize(Address object, size_t bytes);
  // The object has ended, but keeps its place until `give_back`.
  void retire(Address object);
  void give_back(Address object);

private:
  // Unused bytes follow each object, so that a pointer just outside it is not taken for one into its neighbour.
  static constexpr size_t guard = 16, quantum = 16, largest_slot = granule / 4;
  static constexpr std::uint16_t no_object = UINT16_MAX;

  // A slab of equal slots, or one large object.
  struct Span {
    Range range;
    size_t slot = 0;
    std::vector<std::uint16_t> sizes, vacant; // By slot, and the numbers of the slots that can be taken.
    std::list<Span *>::iterator listed;       // Among those with a vacant slot.
    Range object;

    size_t slot_at(Address address) const { return (address - range.begin) / slot; }
  };

  struct Chunk {
    void *memory;
    Range range;
  };

  static size_t slot_for(size_t bytes, size_t align);
  static Span *span_at(Address address);
  static void assign(Range range, Span *span);

  Span *take_span(size_t bytes);
  void free_span(Span *span);
  void add_gap(Range range);
  void remove_gap(Address begin);
  Address take_slot(size_t slot, size_t bytes);

  // The span of each granule, in two levels over addresses of 48 bits.
  static constexpr size_t fan = size_t{1} << 16;
  static std::atomic<std::atomic<Span *> *> spans[fan];

  Span unused; // Of the granules that hold nothing.
  std::vector<Chunk> chunks;
  std::map<Address, Address> gaps;
  std::set<std::pair<size_t, Address>> gaps_by_size;
  std::list<Span *> with_room[largest_slot / quantum + 1];
  size_t total = 0;
};

} // namespace offramp_host
