// A directive while it runs, and the steps that the runtime's files share.
#pragma once

#include "work.h"

namespace offramp_host {

struct Section {
  bool is_pointer;
  size_t element_bytes;
  offramp_int lower, length, stride;
};

// A list item as the calls describe it.
struct Item {
  unsigned flags = 0;
  const char *name = nullptr;
  Range object;
  Address pointee = 0; // What `object` holds, if it is a pointer to follow.
  Address container = 0, container_pointer = 0;
  offramp_mapper mapper = nullptr;
  size_t mapper_element_bytes = 0;
  size_t first_section = 0; // Its sections are those of the op from here on.
};

enum class Role {
  Data,
  Pointers, // An array of pointers that a further section follows. An update leaves it alone.
  Attach,   // Only `pointer` matters.
  Served    // Implicit, and a part of it stands for the whole.
};

// When an implicit piece gives way to a listed one that it meets.
enum class Yield {
  ToOwnPart, // If the listed one is reached from the same variable.
  Always,    // The translator has seen that a clause names the variable.
  Never      // It has seen that none does.
};

// Contiguous host memory that a directive names. An item is one piece or many.
struct Piece {
  unsigned flags = 0;
  Role role = Role::Data;
  const char *name = nullptr;
  Range host;
  Address base = 0;              // What a kernel reaches it from: a variable, a container or a pointer's value.
  bool is_member = false;        // `base` is a container.
  bool is_section = false;       // Subscripts narrow it.
  Address pointer = 0;           // Where the host keeps `base`, if anywhere.
  Address pointer_container = 0; // The object of which `pointer` is a member.
  size_t rows = 1, pitch = 0;    // In a strided update or copy back, `host` is the first row.
  SpacingRef spacing;            // Set if `host` has gaps, which are not mapped with it.
  size_t descriptor_bytes = 0;   // `pointer` starts a Fortran descriptor, whose bounds go to the device with it.
  bool from_mapper = false;
  bool is_complete = false; // As in an entry.
  Yield yield = Yield::ToOwnPart;

  EntryRef entry;
  bool counted = false, attached = false, linked = false;

  bool has(unsigned flag) const { return flags & flag; }
  bool is_managed() const { return entry && entry->allocation->is_managed; }
  Footprint footprint() const { return {host, spacing.get()}; }
};

enum class Timing { Now, Queued, Task };

// What a directive sets, apart from its lists.
struct OpState {
  Site site{};
  int model = OFFRAMP_OPENMP;
  bool condition = true, has_device = false, awaits_all_queues = false;
  int device_number = 0;
  Timing timing = Timing::Now;
  offramp_int queue = 0;
  offramp_request request{};
  bool asked_dynamic_shared = false;

  bool is_kept = false; // offramp_end leaves it open, for a Fortran construct to end.
  bool placed = false, entered = false, launched = false;
  bool is_region = false;        // Its kernels follow in its stream, so only its end waits.
  std::uint64_t return_pass = 0; // Of plan_return.
  Device *device = nullptr;      // Null on the host.

  bool has_item = false;
  Item item;
  unsigned mapped_flags = OFFRAMP_TOFROM; // Of the item whose mapper is running.
  bool in_mapper = false;
  const char *scattered = nullptr; // An item that is not contiguous.
};

} // namespace offramp_host

// Ops are recycled, so that their lists keep their capacity.
struct offramp_op : offramp_host::OpState {
  std::vector<offramp_int> awaited_queues;
  std::vector<offramp_host::Stream *> all_queues;
  std::vector<std::pair<offramp_host::Address, bool>> dependences; // An address, and whether it is written.
  std::vector<offramp_host::Section> sections;
  std::vector<offramp_host::Piece> pieces;
  std::vector<offramp_host::AllocationRef> touched;
  std::vector<std::unique_ptr<char[]>> host_copies;
  std::vector<offramp_host::Range> results; // Variables that the kernel returns through pinned memory.
  offramp_host::Work work;
};

namespace offramp_host {

using Op = offramp_op;

// ---- op.cpp ----

// An op for an API routine, which lasts as long as this object.
class RoutineOp {
public:
  RoutineOp(int model, const char *name) : op(offramp_begin(model, nullptr, 0, name)) {}
  RoutineOp(int model, const char *name, int device) : RoutineOp(model, name) { offramp_device(op, device); }
  RoutineOp(const RoutineOp &) = delete;
  ~RoutineOp() { offramp_end(op); }

  operator Op *() const { return op; }
  Op *operator->() const { return op; }

private:
  Op *const op;
};

// ---- items.cpp ----

// Turns the last item into pieces. False if the op has no table to work on.
bool complete_items(Op &op);
// Sorts the pieces by address, outermost first. Fails if an item is not contiguous.
void order_pieces(Op &op);

// ---- The rest need the table's lock, except where they say otherwise. ----

// ---- entries.cpp ----

// The op's work starts once the allocation is ready, and keeps it alive.
void touch(Op &op, const AllocationRef &allocation);
// The op's work starts after the asynchronous work that uses the allocation.
void after_uses(Op &op, const Allocation &allocation);
// Never waits for the device; null if memory is short. `base` keeps its alignment.
AllocationRef try_mirror(Op &op, const char *name, Range host, Address base);
// If memory is short, this empties the pool while other threads wait for the lock, and then fails.
AllocationRef mirror(Op &op, const char *name, Range host, Address base);
EntryRef add_entry(Op &op, const char *name, Range host, const AllocationRef &allocation, SpacingRef spacing = {});
void remove_entry(Op &op, const EntryRef &entry);
// Cuts each piece that several entries of one allocation cover between them, such as a structure whose members were
// all mapped by name. Returns whether there was one.
bool split_at_entries(Op &op);
// The entry that contains all of it, or null. Fails if only a part is present.
EntryRef find_whole(Op &op, const char *name, Footprint wanted);
// The message lists the entries that lie nearest.
[[noreturn]] void fail_absent(const Op &op, const char *name, Range host);

// These take the lock.
// Maps `host` onto memory that the program owns. False if any of it is present in another way.
bool associate(Op &op, Range host, Address device);
bool disassociate(Op &op, Address host);
// The device address of `host` if all of it is present, else null.
void *present_address(Op &op, Range host);

// ---- attach.cpp ----

void open_links(Op &op);
// Keeps what is safe to keep of an `enter data` directive's links.
void make_links_last(Op &op);
void close_links(Op &op);
// `span`, widened to the linked pointers that are members of `container`.
Range with_holders(const Table &table, Address container, Range span);
// Attaches the linked pointers in `host`, which has just got storage for the object at `base`.
void attach_linked(Op &op, const AllocationRef &allocation, Range host, Address base);
// Storage for the linked pointers of a container that is not mapped. Null if it has none.
AllocationRef stand_in_for(Op &op, Address container);
void attach_pieces(Op &op, std::uint64_t pass);
// Whether the piece's attachment is the only one of its pointer.
bool is_last_attached(const Table &table, const Piece &piece);
void detach_piece(Op &op, Piece &piece, std::uint64_t pass);

// ---- leave.cpp ----

// Copies each row of the piece. `span` reaches from its first to its last.
void update_rows(Op &op, Move move, const Piece &piece, const Allocation &allocation, Range span);
// Plans what leaving will copy, as far as that is known, and drops no count. One wait then covers that and the kernel.
void plan_return(Op &op);
// Undoes offramp_enter.
void plan_leave(Op &op);

// ---- managed_ops.cpp ----

void prefetch(Op &op, Move move, const Piece &piece);

// Stands around a launch, without the lock. A pointer in managed memory has no device copy to attach, so one that leads
// to mapped data holds the device's address for just as long as a kernel runs. The host waits for such a kernel, and
// for all on a device that does not share managed memory.
class ManagedLaunch {
public:
  explicit ManagedLaunch(Op &of);
  ManagedLaunch(const ManagedLaunch &) = delete;
  ~ManagedLaunch();

private:
  struct Redirection {
    Address pointer, host, device;
  };

  Op &op;
  std::unique_lock<std::mutex> turn;
  std::vector<Redirection> redirections;
};

// ---- probe.cpp ----

// Takes the lock. Cancels the copy back of each OFFRAMP_IF_CHANGED piece that the device has left as it was.
void drop_unchanged(Op &op);

// Needs no lock. The device memory of the allocation or, of managed memory, that of the object at `host`, if any.
bool find_extent(const Allocation &allocation, Address host, void **device_begin, void **device_end);

// ---- results.cpp ----

// Needs no lock. The op's work must be complete.
void deliver_results(Op &op);

// ---- globals.cpp ----

// Takes the lock. Gives the device the globals registered since the last call.
void install_globals(const Site &site, Device &device);
// Takes the lock. Fills the slots of the file that `state` stands for, unless that is done.
void open_file(const Site &site, Device &device, const void *state);
// Points the slots of the linked globals in `host` at their storage.
void refresh_slots(Op &op, Range host);
bool is_global(const Table &table, Address address);
// Whether `requires unified_shared_memory` makes mapping needless. Needs no lock.
bool memory_is_unified();

} // namespace offramp_host
