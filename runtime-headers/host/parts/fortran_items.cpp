// Fortran's list items: sections with any strides, descriptors to attach, and the targets of module variables.
#include "fortran.h"

#include "../../include/openacc.h"

#include <numeric>
#include <tuple>

namespace offramp_host {
namespace {

using fortran::Argument;

struct NativeDescriptor {
  char *data;
  long offset, type[2], span;
  fortran::Dimension dim[fortran::max_rank];
};

size_t descriptor_bytes(long rank) {
  return rank ? offsetof(NativeDescriptor, dim) + rank * sizeof(fortran::Dimension) : 0;
}

Argument target_of(const void *descriptor, int rank, size_t element_bytes, bool is_allocatable) {
  const auto &native = *static_cast<const NativeDescriptor *>(descriptor);
  Argument target{native.data, 0, long(element_bytes), rank, 0, {}, {}, {}};
  for (int at = 0; at < rank && target.data; at++) {
    target.extent[at] = std::max(native.dim[at].upper - native.dim[at].lower + 1, 0L);
    target.stride[at] = native.dim[at].stride * (native.span && !is_allocatable ? native.span : target.element_bytes);
  }
  return target;
}

// An array as runs of bytes in rising order.
struct Runs {
  char *first;
  long bytes, span;
  int levels = 0;
  struct {
    long count, pitch;
  } repeats[fortran::max_rank]; // Innermost first.

  explicit Runs(const Argument &array) : first(array.data), bytes(array.element_bytes), span(bytes) {
    // `transpose` may be passed as another order of the strides.
    int order[fortran::max_rank];
    std::iota(order, order + fortran::max_rank, 0);
    for (int next = 1; next < array.rank; next++)
      for (int at = next; at > 0 && std::abs(array.stride[order[at]]) < std::abs(array.stride[order[at - 1]]); at--)
        std::swap(order[at], order[at - 1]);
    for (int rank = 0; rank < array.rank; rank++) {
      const int at = order[rank];
      const long count = array.extent[at], pitch = std::abs(array.stride[at]);
      if (count <= 0) {
        first = array.data, bytes = span = levels = 0;
        return;
      }
      if (array.stride[at] < 0) first -= (count - 1) * pitch;
      span += (count - 1) * pitch;
      if (levels == 0 && pitch == bytes)
        bytes *= count;
      else if (count > 1)
        repeats[levels++] = {count, pitch};
    }
  }

  SpacingRef spacing() const {
    Spacing spacing{size_t(bytes), {}};
    for (int at = 0; at < levels; at++)
      spacing.repeats.push_back({size_t(repeats[at].count), size_t(repeats[at].pitch)});
    return std::make_shared<Spacing>(std::move(spacing));
  }
};

bool meets_listed(const Op &op, Range host) {
  const auto meets = [&](const Piece &piece) { return !piece.has(OFFRAMP_IMPLICIT) && piece.host.overlaps(host); };
  return std::any_of(op.pieces.begin(), op.pieces.end(), meets);
}

// Whether a clause names the array or a section of it, rather than a pointer into it.
bool is_listed(const Op &op, const Argument &array) {
  const auto names = [&, bytes = size_t(Runs(array).span)](const Piece &piece) {
    return !piece.has(OFFRAMP_IMPLICIT) && piece.base == address_of(array.data) &&
           (piece.is_section || piece.host.bytes() >= bytes);
  };
  return std::any_of(op.pieces.begin(), op.pieces.end(), names);
}

void list_runs(Op &op, unsigned flags, const char *name, const Runs &runs) {
  const char *const scattered = op.scattered;
  offramp_item(&op, flags, name, runs.first, runs.span);
  for (int level = runs.levels; level-- > 0;)
    offramp_section(&op, false, runs.repeats[level].pitch, 0, runs.repeats[level].count, 1);
  offramp_section(&op, false, 1, 0, runs.bytes, 1);
  complete_items(op);
  op.scattered = scattered;
}

// Storage covers the gaps of a strided array too, but they are not present and are never copied back.
void list_array(Op &op, unsigned flags, const fortran::Item &item, const Runs &runs) {
  const size_t first_piece = op.pieces.size();
  const unsigned own = runs.levels ? flags & ~(OFFRAMP_FROM | OFFRAMP_ALWAYS) : flags;
  if (runs.levels && item.mapper)
    fail(op.site, "'%s' is not contiguous, so it cannot have allocatable components", item.name);
  if (item.descriptor) {
    offramp_item(&op, own, item.name, item.descriptor, sizeof(void *));
    offramp_within(&op, item.holder, nullptr);
  } else {
    offramp_item(&op, own, item.name, item.whole->data, runs.span);
  }
  offramp_section(&op, item.descriptor != nullptr, 1, runs.first - item.whole->data, runs.span, 1);
  if (item.mapper) offramp_use_mapper(&op, item.mapper, item.whole->element_bytes);
  complete_items(op);
  if (item.descriptor && first_piece < op.pieces.size())
    op.pieces[first_piece].descriptor_bytes = descriptor_bytes(item.whole->rank);
  if (runs.levels && first_piece < op.pieces.size()) op.pieces[first_piece].spacing = runs.spacing();
  const unsigned by_runs = flags & ~(OFFRAMP_ZERO | (flags & OFFRAMP_ALWAYS ? 0 : OFFRAMP_TO));
  if (runs.levels && by_runs & OFFRAMP_TOFROM) list_runs(op, by_runs, item.name, runs);
}

struct Target {
  int duty;
  const char *name;
  void *descriptor;
  int rank;
  size_t element_bytes;
  bool is_allocatable;
};

struct Targets {
  std::mutex mutex;
  std::vector<Target> all;
  std::atomic<bool> has_followed{false};
  // What following has put on each device.
  using Block = std::tuple<int, char *, size_t>;
  std::vector<Block> blocks;
};

thread_local std::vector<Op *> kept_ops;

} // namespace
} // namespace offramp_host

using namespace offramp_host;

extern "C" {

void offramp_fortran_item(offramp_op *op, unsigned flags, const fortran::Item *item) {
  if (!item->whole || !complete_items(*op)) return;
  const Argument &whole = *item->whole, &part = item->section ? *item->section : whole;
  if (!whole.data || !part.data) return;
  if (item->descriptor && read_pointer(address_of(item->descriptor)) != address_of(whole.data))
    fail(op->site, "gfortran lays out the type that holds '%s' otherwise than offramp does", item->name);
  if (item->is_extended && item->mapper) {
    fortran::Item bytes = *item;
    bytes.mapper = nullptr;
    offramp_fortran_item(op, flags, &bytes);
  }
  flags |= item->flags;
  if (flags & OFFRAMP_ATTACH_ONLY) {
    if (!item->descriptor) return;
    offramp_item(op, flags, item->name, item->descriptor, sizeof(void *));
    if (complete_items(*op)) op->pieces.back().descriptor_bytes = descriptor_bytes(whole.rank);
    return;
  }
  Runs runs(part);
  if (item->is_assumed_size && !item->section) {
    // It counts as empty, and its first element finds what is present.
    if (item->is_update || !(flags & (OFFRAMP_IMPLICIT | OFFRAMP_PRESENT | OFFRAMP_IF_PRESENT)))
      fail(op->site, "'%s' has assumed size, so the clause must give its last upper bound", item->name);
    if (!(flags & OFFRAMP_IF_PRESENT)) offramp_translate(op, part.data, item->name);
  }
  if (item->yields && meets_listed(*op, {address_of(runs.first), address_of(runs.first) + runs.span}))
    flags &= ~OFFRAMP_TOFROM;
  if (item->is_update && !item->mapper) return list_runs(*op, flags, item->name, runs);
  const size_t first_piece = op->pieces.size();
  list_array(*op, flags, *item, runs);
  if (first_piece == op->pieces.size()) return;
  op->pieces[first_piece].is_section = item->section != nullptr;
  op->pieces[first_piece].is_complete = item->is_complete && runs.span == Runs(whole).span;
  op->pieces[first_piece].yield = item->yields ? Yield::Always : Yield::Never;
}

void offramp_fortran_target(offramp_op *op, unsigned flags, const char *name, void *descriptor, int rank,
                            offramp_size element_bytes, int is_allocatable, offramp_mapper mapper) {
  const Argument target = target_of(descriptor, rank, element_bytes, is_allocatable);
  fortran::Item item;
  item.name = name;
  item.whole = &target;
  item.descriptor = static_cast<char *>(descriptor);
  item.mapper = mapper;
  item.yields = flags & OFFRAMP_IMPLICIT && complete_items(*op) && is_listed(*op, target);
  offramp_fortran_item(op, flags, &item);
}

void offramp_fortran_part(offramp_op *op, unsigned flags, const char *name, const Argument *section, void *descriptor,
                          int rank, offramp_mapper mapper) {
  const Argument whole = descriptor ? target_of(descriptor, rank, section->element_bytes, false) : *section;
  fortran::Item item;
  item.name = name;
  item.whole = &whole;
  item.section = section;
  item.descriptor = static_cast<char *>(descriptor);
  item.mapper = mapper;
  offramp_fortran_item(op, flags, &item);
}

void offramp_fortran_keep(offramp_op *op) {
  if (op) op->is_kept = true;
  kept_ops.push_back(op);
}

void offramp_close() {
  if (kept_ops.empty()) fail(routine("end data"), "control has jumped into a data construct");
  Op *const op = kept_ops.back();
  kept_ops.pop_back();
  if (!op) return;
  op->is_kept = false;
  offramp_end(op);
}

void offramp_fortran_register(int duty, const char *name, void *descriptor, int rank, offramp_size element_bytes,
                              int is_allocatable) {
  Targets &targets = immortal<Targets>();
  Lock lock(targets.mutex);
  const auto is_same = [&](const Target &known) { return known.duty == duty && known.descriptor == descriptor; };
  if (std::none_of(targets.all.begin(), targets.all.end(), is_same))
    targets.all.push_back({duty, name, descriptor, rank, element_bytes, is_allocatable != 0});
  if (duty == fortran::follow) targets.has_followed = true;
}

void offramp_fortran_forget(void *descriptor) {
  Targets &targets = immortal<Targets>();
  {
    Lock lock(targets.mutex);
    const auto is_it = [&](const Target &known) { return known.descriptor == descriptor; };
    targets.all.erase(std::remove_if(targets.all.begin(), targets.all.end(), is_it), targets.all.end());
  }
  offramp_fortran_follow();
}

// Blocks are compared, not variables, so that `move_alloc` between two of them keeps the device's data.
void offramp_fortran_follow() {
  Targets &targets = immortal<Targets>();
  if (!targets.has_followed || acc_get_device_type() == acc_device_host) return;
  const int device = acc_get_device_num(acc_get_device_type());
  Lock lock(targets.mutex);
  std::vector<Targets::Block> wanted;
  for (const Target &target : targets.all) {
    const Runs runs(target_of(target.descriptor, target.rank, target.element_bytes, target.is_allocatable));
    if (target.duty == fortran::follow && runs.first && runs.span) wanted.emplace_back(device, runs.first, runs.span);
  }
  const auto holds = [](const auto &blocks, const Targets::Block &block) {
    return std::count(blocks.begin(), blocks.end(), block);
  };
  for (const auto &block : targets.blocks) {
    if (std::get<0>(block) != device) wanted.push_back(block);
    if (!holds(wanted, block)) acc_delete_finalize(std::get<1>(block), std::get<2>(block));
  }
  for (const auto &block : wanted)
    if (!holds(targets.blocks, block)) acc_create(std::get<1>(block), std::get<2>(block));
  targets.blocks = wanted;
}

void offramp_fortran_globals(offramp_op *op) {
  Targets &targets = immortal<Targets>();
  Lock lock(targets.mutex);
  for (const Target &target : targets.all) {
    if (target.duty == fortran::follow) continue;
    const unsigned flags = OFFRAMP_IMPLICIT | (target.duty == fortran::borrow ? OFFRAMP_TOFROM : OFFRAMP_IF_PRESENT);
    offramp_fortran_target(op, flags, target.name, target.descriptor, target.rank, target.element_bytes,
                           target.is_allocatable, nullptr);
  }
}
}
