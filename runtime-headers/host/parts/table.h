// One device's present table. It makes no vendor call; `mutex` guards it and everything reached from it.
#pragma once

#include "footprint.h"
#include "managed.h"
#include "pool.h"

#include <set>

namespace offramp_host {

struct Allocation;
using AllocationRef = std::shared_ptr<Allocation>;

// A pointer whose device copy differs from the host's. No copy in either direction touches it.
struct Attachment {
  Address value = 0;
  size_t count = 0;        // OpenACC's. In OpenMP a pointer stays attached as long as it has device storage.
  std::uint64_t visit = 0; // The last pass that counted it.
  AllocationRef stand_in;  // What it points to, if that is in no entry.
};

// Device memory that mirrors a host range. The entries of one container share it.
struct Allocation {
  Allocation(Range of, Address at, Pool *from, Block in) : host(of), offset(at - of.begin), pool(from), block(in) {}
  Allocation(const Allocation &) = delete;
  ~Allocation();

  const Range host;
  const Address offset; // Device address minus host address.
  Pool *const pool;     // Null if the program owns the memory.
  const Block block;
  bool is_managed = false; // It stands for all of the managed heap.
  bool quiet = false;      // No queued work can use it, even through a pointer.

  MarkRef ready;             // Follows the copy-in and the last change to a pointer.
  std::vector<MarkRef> uses; // Follow the asynchronous work that named it.
  std::map<Address, Attachment> attachments;
};

enum class Lifetime { Counted, Resident, Associated };

struct Entry {
  Range host;
  const char *name;
  Site site;
  AllocationRef allocation;
  Lifetime lifetime = Lifetime::Counted;
  size_t structured = 0, dynamic = 0; // OpenMP's one count is `dynamic`.
  std::uint64_t birth = 0, visit = 0; // The passes that made it and that last counted it.
  bool removed = false;
  bool is_complete = false;   // It is all of a Fortran array, so what follows it is another variable.
  Address container = 0;      // The object of which it is a member.
  std::vector<Address> bases; // Under which Table::bases lists it.
  std::vector<Address> links; // The lasting links to it.
  SpacingRef spacing;         // Set if `host` has gaps, in which other entries may lie.

  Footprint footprint() const { return {host, spacing.get()}; }
};

using EntryRef = std::shared_ptr<Entry>;

// The base pointer of a mapped section, remembered so that it is attached if it gets device storage later.
struct Link {
  Address value = 0, target = 0;  // What the pointer held, and where the section starts.
  Address container = 0;          // The object of which the pointer is a member.
  size_t open = 0;                // Constructs that name the pointer and have not ended, so it certainly exists.
  const Entry *lasting = nullptr; // From `enter data`: the pointer may be gone, and its memory reused.
};

// A pointer in a file's constant memory.
struct Slot {
  const void *symbol;
  const void *file; // It is left alone until this file is open. Null if it has none.
  Address value = 0;
};

// A variable of static storage, which kernels reach through slots.
struct Global {
  const char *name = nullptr;
  size_t bytes = 0;
  bool resident = false, borrowed = false, initialised = false;
  // Where the device's copy is and what it was given, while static constructors may yet change the host's value.
  Address provisional_copy = 0;
  const void *provisional_value = nullptr;
  std::vector<Slot> slots;
  Address slot_value = 0;
  MarkRef settled; // Follows the last write to the slots and the last kernel that needs the old value.
};

class Table {
public:
  Table();

  // Starts a pass over the items of a directive.
  std::uint64_t next_pass() { return ++passes; }

  void insert(const EntryRef &entry);
  void remove(const EntryRef &entry);
  // Lets `base`, which may lie outside the entry, find it. False if it already did.
  bool add_base(const EntryRef &entry, Address base);

  EntryRef containing(Address address) const;
  EntryRef first_overlapping(Footprint wanted) const;
  // The same, but never `managed`.
  EntryRef first_mapped(Footprint wanted) const;
  // The entry for a pointer's value: one that contains it, has it as base, ends at it, or has a base before it.
  EntryRef match(Address pointer) const;
  // The allocation that holds other parts of the object at `base` and has room for `range`.
  AllocationRef allocation_around(Address base, Range range) const;
  // Two members of `container` that lie in different allocations, or nulls.
  std::pair<const Entry *, const Entry *> scattered_members(Address container) const;

  bool has_holders(Address container) const;
  void drop_link_if_unused(Address pointer);
  void end_lasting_link(Address pointer, const Entry &entry);

  // A copy back to `range` is under way until `mark`.
  void note_departure(Range range, const MarkRef &mark);
  void departures_in(Range range, std::vector<MarkRef> &marks) const;

  // What a search finds for managed memory, which is present at its own address. It is not among the `entries`.
  const EntryRef managed = std::make_shared<Entry>();

  std::mutex mutex;
  std::map<Address, EntryRef> entries;
  std::map<Address, Link, std::less<Address>, Recycling<std::pair<const Address, Link>>> links;
  std::set<std::pair<Address, Address>> holders; // Container and pointer, for the links that need device storage.
  std::map<Address, Global> globals;
  std::set<const void *>
      open_files; // Changing it takes the device's `installing` too, so either lock serves to read it.

private:
  struct Departure {
    Address begin;
    MarkRef mark;
  };

  std::uint64_t passes = 0;
  std::map<Address, EntryRef> spaced;          // The entries that have gaps.
  std::set<std::pair<Address, Address>> bases; // A base and the start of its entry.
  std::map<Address, Departure> departures;     // Disjoint, by their ends.
  size_t sweep_departures_at = 0;
};

} // namespace offramp_host
