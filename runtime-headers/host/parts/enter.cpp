// Mapping the pieces of a directive. Each step looks at all of them, so their order in the source does not matter.
#include "op.h"

#include <utility>

namespace offramp_host {
namespace {

// An absent piece that no other piece contains. It becomes an entry.
struct Root {
  const Piece *piece;
  Range host;
  SpacingRef spacing;
  AllocationRef allocation;
  bool starts_allocation = false;

  Footprint footprint() const { return {host, spacing.get()}; }
};

bool is_sized(const Piece &piece) { return piece.role != Role::Served && !piece.host.empty(); }

bool may_create(const Piece &piece) { return is_sized(piece) && !piece.has(OFFRAMP_PRESENT | OFFRAMP_IF_PRESENT); }

void serve_by_part(Piece &piece) {
  piece.role = Role::Served;
  piece.flags &= ~(OFFRAMP_TOFROM | OFFRAMP_ZERO);
}

bool yields(const Piece &piece, const Piece &listed) {
  const bool is_covered = listed.footprint().contains(piece.footprint());
  const bool is_own =
      listed.base == piece.base && (listed.is_member || (!listed.pointer && (listed.is_section || is_covered)));
  return piece.yield != Yield::Never && (is_own || (piece.yield == Yield::Always && !is_covered));
}

// An implicit variable gives way to a listed part of it. If another name lists that part, it is mapped whole.
void yield_to_listed(std::vector<Piece> &pieces) {
  for (Piece &piece : pieces) {
    // A mapper's pieces can be very many, and lie behind pointers or inside the piece that it maps.
    if (!piece.has(OFFRAMP_IMPLICIT) || piece.from_mapper || piece.host.empty()) continue;
    for (const Piece &listed : pieces) {
      if (listed.has(OFFRAMP_IMPLICIT) || !is_sized(listed) || !piece.footprint().meets(listed.footprint())) continue;
      if (yields(piece, listed)) serve_by_part(piece);
    }
  }
}

// An object that is mapped member by member needs room for the pointers whose sections are mapped with them.
void hold_member_pointers(std::vector<Piece> &pieces) {
  std::set<Address> containers;
  for (const Piece &piece : pieces)
    if (piece.is_member && is_sized(piece)) containers.insert(piece.base);
  for (Piece &piece : pieces)
    if (piece.role != Role::Attach && containers.count(piece.pointer_container)) piece.flags |= OFFRAMP_HOLDER;
}

[[noreturn]] void fail_overlap(const Op &op, const Root &outer, const Piece &piece) {
  fail(op.site,
       "'%s' (%zu bytes at %p) and '%s' (%zu bytes at %p) overlap, but neither contains the other\n  help: map one "
       "section that covers both",
       outer.piece->name, outer.host.bytes(), pointer_to(outer.host.begin), piece.name, piece.host.bytes(),
       pointer_to(piece.host.begin));
}

// Makes one root, with no gaps, of the piece and of all the roots from the first that it would reach.
void join_roots(const Op &op, std::vector<Root> &roots, const Piece &piece) {
  Range span = piece.host;
  size_t first = roots.size();
  for (size_t index = roots.size(); index-- > 0;) {
    if (!roots[index].host.overlaps(span)) continue;
    for (; first > index; first--) span = span.joined(roots[first - 1].host);
  }
  if (op.device->table.first_overlapping(span)) fail_overlap(op, roots[first], piece);
  roots.resize(first + 1);
  roots.back().host = span;
  roots.back().spacing = nullptr;
}

std::vector<Root> find_absent(Op &op) {
  std::vector<Root> roots;
  bool has_gaps = false;
  for (const Piece &piece : op.pieces) {
    if (!may_create(piece)) continue;
    const bool is_implicit = piece.has(OFFRAMP_IMPLICIT);
    const Footprint own = piece.footprint();
    if (is_implicit ? op.device->table.first_overlapping(own) : find_whole(op, piece.name, own)) continue;
    // The pieces are in order, so only gaps let one meet an earlier root than the last.
    const auto last = has_gaps || roots.empty() ? roots.rend() : roots.rbegin() + 1;
    const auto outer =
        std::find_if(roots.rbegin(), last, [&](const Root &root) { return root.footprint().meets(own); });
    if (outer == last) {
      roots.push_back({&piece, piece.host, piece.spacing, nullptr});
      has_gaps |= own.spacing != nullptr;
    } else if (!outer->footprint().contains(own)) {
      is_implicit || outer->piece->has(OFFRAMP_IMPLICIT) ? join_roots(op, roots, piece)
                                                         : fail_overlap(op, *outer, piece);
    }
  }
  return roots;
}

// Roots of one base share an allocation. Returns the root that memory is short for, or null.
const Root *allocate(Op &op, std::vector<Root> &roots) {
  const Table &table = op.device->table;
  std::sort(roots.begin(), roots.end(), [](const Root &a, const Root &b) {
    return a.piece->base != b.piece->base ? a.piece->base < b.piece->base : a.host.begin < b.host.begin;
  });
  for (size_t first = 0, last; first < roots.size(); first = last) {
    const Piece &piece = *roots[first].piece;
    Range span = roots[first].host;
    bool has_gaps = false;
    for (last = first; last < roots.size() && roots[last].piece->base == piece.base; last++)
      span = span.joined(roots[last].host), has_gaps |= roots[last].spacing != nullptr;
    // Gaps are copied in with the rest, so they must hold nothing yet.
    AllocationRef allocation = has_gaps ? nullptr : table.allocation_around(piece.base, span);
    if (!allocation) {
      if (piece.is_member) span = with_holders(table, piece.base, span);
      allocation = try_mirror(op, piece.name, span, piece.base);
      if (!allocation) return &roots[first];
      roots[first].starts_allocation = true;
    }
    for (size_t index = first; index < last; index++) roots[index].allocation = allocation;
  }
  return nullptr;
}

// Reclaiming waits for the device, so the lock is released meanwhile and the search starts again.
std::vector<Root> allocate_absent(Op &op, std::unique_lock<std::mutex> &lock) {
  for (bool reclaimed = false;; reclaimed = true) {
    std::vector<Root> roots = find_absent(op);
    const Root *lacking = allocate(op, roots);
    if (!lacking) return roots;
    if (reclaimed) fail_allocation(op.site, op.device->number, lacking->piece->name, lacking->host.bytes());
    roots.clear();
    lock.unlock();
    op.device->pool.reclaim(op.site);
    lock.lock();
  }
}

void add_root(Op &op, const Root &root, std::uint64_t pass) {
  EntryRef entry = add_entry(op, root.piece->name, root.host, root.allocation, root.spacing);
  entry->birth = pass;
  entry->is_complete = root.piece->is_complete && root.host.bytes() == root.piece->host.bytes();
  if (!root.piece->is_member) return;
  entry->container = root.piece->base;
  op.device->table.add_base(entry, entry->container);
}

void resolve_part(Op &op, Piece &piece) {
  piece.entry = op.device->table.first_overlapping(piece.footprint());
  if (piece.entry && !piece.entry->footprint().contains(piece.footprint())) serve_by_part(piece);
}

void resolve(Op &op, Piece &piece, std::uint64_t pass) {
  Table &table = op.device->table;
  if (piece.host.empty()) {
    piece.entry = piece.base ? table.containing(piece.host.begin) : nullptr;
    piece.counted = piece.entry && piece.role != Role::Attach;
    if (!piece.entry) piece.entry = table.match(piece.base);
  } else {
    if (piece.has(OFFRAMP_IMPLICIT))
      resolve_part(op, piece);
    else
      piece.entry = find_whole(op, piece.name, piece.footprint());
    piece.counted = piece.entry != nullptr;
    if (piece.entry && !piece.entry->host.contains(piece.base) && table.add_base(piece.entry, piece.base))
      refresh_slots(op, {piece.base, piece.base + 1});
  }
  if (piece.entry) touch(op, piece.entry->allocation);
  if (!piece.has(OFFRAMP_PRESENT) || !piece.base || piece.role == Role::Attach) return;
  // OpenMP tests presence before the directive maps anything. In OpenACC an empty section is always present.
  if (op.model == OFFRAMP_OPENMP ? !piece.entry || piece.entry->birth == pass : !piece.entry && !piece.host.empty())
    fail_absent(op, piece.name, piece.host);
}

void count(const Piece &piece, bool is_structured, std::uint64_t pass) {
  if (!piece.counted || piece.entry->visit == pass) return;
  piece.entry->visit = pass;
  (is_structured ? piece.entry->structured : piece.entry->dynamic)++;
}

void clear_new(Op &op, std::uint64_t pass) {
  for (const Piece &piece : op.pieces)
    if (piece.has(OFFRAMP_ZERO) && piece.entry && piece.entry->birth == pass)
      op.work.add({Move::Zero, piece.name, piece.host.begin + piece.entry->allocation->offset, 0, piece.host.bytes()});
}

void copy_in(Op &op, std::uint64_t pass) {
  Address copied = 0;
  const Allocation *into = nullptr;
  for (const Piece &piece : op.pieces) {
    if (!piece.has(OFFRAMP_TO) || !piece.entry || !is_sized(piece)) continue;
    // A region's clauses mostly repeat those of a data directive, and there is no count to tell.
    if (piece.is_managed() && !op.is_region) prefetch(op, Move::Prefetch, piece);
    if (piece.entry->birth != pass && !piece.has(OFFRAMP_ALWAYS)) continue;
    if (piece.rows > 1) {
      const Range span{piece.host.begin, piece.host.end + (piece.rows - 1) * piece.pitch};
      update_rows(op, Move::ToDevice, piece, *piece.entry->allocation, span);
      continue;
    }
    if (std::exchange(into, piece.entry->allocation.get()) != piece.entry->allocation.get()) copied = 0;
    op.work.copy(Move::ToDevice, piece.name, *piece.entry->allocation,
                 {std::max(copied, piece.host.begin), piece.host.end});
    copied = std::max(copied, piece.host.end);
  }
}

void plan_enter(Op &op, bool is_construct) {
  Table &table = op.device->table;
  std::unique_lock<std::mutex> lock(table.mutex);
  if (split_at_entries(op)) order_pieces(op);
  open_links(op);
  const std::vector<Root> roots = allocate_absent(op, lock);
  const std::uint64_t pass = table.next_pass();
  for (const Root &root : roots) add_root(op, root, pass);
  for (Piece &piece : op.pieces) resolve(op, piece, pass);
  for (const Piece &piece : op.pieces) count(piece, is_construct && op.model == OFFRAMP_OPENACC, pass);
  clear_new(op, pass);
  attach_pieces(op, pass);
  for (const Root &root : roots)
    if (op.model == OFFRAMP_OPENMP || root.piece->has(OFFRAMP_IMPLICIT) || root.piece->is_member)
      attach_linked(op, root.allocation, root.starts_allocation ? root.allocation->host : root.host, root.piece->base);
  copy_in(op, pass);
  if (is_construct) return;
  make_links_last(op);
  close_links(op);
}

void enter(Op &op, bool is_construct) {
  if (!complete_items(op) || op.pieces.empty()) return;
  order_pieces(op);
  yield_to_listed(op.pieces);
  hold_member_pointers(op.pieces);
  plan_enter(op, is_construct);
  op.entered = is_construct;
  op.is_region ? op.work.submit() : op.work.settle();
}

} // namespace
} // namespace offramp_host

void offramp_enter(offramp_op *op) { offramp_host::enter(*op, true); }

void offramp_enter_region(offramp_op *op, const void *file) {
  if (offramp_offloads(op) && file) offramp_host::open_file(op->site, *op->device, file);
  op->is_region = true;
  offramp_enter(op);
}

void offramp_enter_data(offramp_op *op) { offramp_host::enter(*op, false); }
