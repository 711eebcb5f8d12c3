// Unmapping and updating the pieces of a directive.
#include "op.h"

namespace offramp_host {

void update_rows(Op &op, Move move, const Piece &piece, const Allocation &allocation, Range span) {
  if (allocation.is_managed) return;
  auto pointer = allocation.attachments.upper_bound(span.begin - sizeof(Address));
  const bool meets_pointer = pointer != allocation.attachments.end() && pointer->first < span.end;
  if (piece.rows > 1 && piece.pitch >= piece.host.bytes() && !meets_pointer) {
    const Address here = piece.host.begin, there = here + allocation.offset;
    op.work.add({move, piece.name, move == Move::ToHost ? here : there, move == Move::ToHost ? there : here,
                 piece.host.bytes(), nullptr, piece.rows, piece.pitch, piece.pitch});
    return;
  }
  for (size_t row = 0; row < piece.rows; row++)
    op.work.copy(move, piece.name, allocation,
                 {piece.host.begin + row * piece.pitch, piece.host.end + row * piece.pitch});
}

namespace {

bool is_dead(const Entry &entry) { return entry.lifetime == Lifetime::Counted && !entry.structured && !entry.dynamic; }

void uncount(const Piece &piece, bool is_structured, std::uint64_t pass) {
  Entry &entry = *piece.entry;
  size_t &count = is_structured ? entry.structured : entry.dynamic;
  if (count && entry.visit != pass) count--;
  entry.visit = pass;
  if (piece.has(OFFRAMP_DELETE)) entry.dynamic = 0;
}

// `leaves` says whether an entry is about to be removed. A piece with a flag of `skipped` is left out.
template <class Leaves> void copy_back(Op &op, unsigned skipped, Leaves leaves) {
  Address copied = 0;
  for (const Piece &piece : op.pieces) {
    const Address end = piece.host.end + (piece.rows - 1) * piece.pitch;
    if (!piece.counted || !piece.has(OFFRAMP_FROM) || end <= std::max(copied, piece.host.begin)) continue;
    // As below, and there is no count to tell whether it leaves.
    if (piece.is_managed() && !op.is_region) after_uses(op, *piece.entry->allocation);
    if (piece.is_managed() || piece.has(skipped) || (!leaves(*piece.entry) && !piece.has(OFFRAMP_ALWAYS))) continue;
    const Range host{std::max(copied, piece.host.begin), end};
    touch(op, piece.entry->allocation);
    // Data that leaves the device while a queue still works on it is a fault of the program, which waiting mends.
    if (leaves(*piece.entry)) after_uses(op, *piece.entry->allocation);
    if (piece.rows > 1) {
      update_rows(op, Move::ToHost, piece, *piece.entry->allocation, {piece.host.begin, end});
    } else {
      op.work.copy(Move::ToHost, piece.name, *piece.entry->allocation, host);
      copied = end;
    }
    op.device->table.note_departure(host, op.work.mark());
  }
}

void plan_unmap(Op &op, bool is_structured) {
  const std::uint64_t pass = op.device->table.next_pass();
  for (const Piece &piece : op.pieces)
    if (piece.counted) uncount(piece, is_structured, pass);
  copy_back(op, 0, is_dead);
  for (const Piece &piece : op.pieces) {
    if (!piece.counted || piece.entry->removed || !is_dead(*piece.entry)) continue;
    remove_entry(op, piece.entry);
    // A finished kernel's own data is reusable at once, whatever other queues hold.
    Allocation &allocation = *piece.entry->allocation;
    allocation.quiet = op.launched && !op.work.deferred && piece.entry->host.contains(allocation.host);
  }
  if (op.model == OFFRAMP_OPENMP) return;
  for (Piece &piece : op.pieces) detach_piece(op, piece, pass);
}

// Whether the count that a construct of `model` has on the entry is its only one.
bool is_held_once(const Entry &entry, int model) {
  const size_t own = model == OFFRAMP_OPENACC ? entry.structured : entry.dynamic;
  return entry.lifetime == Lifetime::Counted && own == 1 && entry.structured + entry.dynamic == 1;
}

// OpenMP lets `exit data` remove the data of a construct that has not ended, and another directive map it again.
void find_again(Op &op) {
  for (Piece &piece : op.pieces) {
    if (!piece.counted || !piece.entry->removed) continue;
    piece.entry = op.model == OFFRAMP_OPENMP ? op.device->table.containing(piece.host.begin) : nullptr;
    piece.counted = piece.entry && piece.entry->footprint().contains(piece.footprint());
  }
}

void find_for_exit(Op &op, Piece &piece) {
  if (piece.role != Role::Attach && piece.base) {
    piece.entry = piece.host.empty() ? op.device->table.containing(piece.host.begin)
                                     : find_whole(op, piece.name, piece.footprint());
    if (!piece.entry && piece.has(OFFRAMP_PRESENT) && !piece.host.empty()) fail_absent(op, piece.name, piece.host);
  }
  piece.counted = piece.entry != nullptr;
  piece.attached = piece.pointer && (piece.entry || piece.role == Role::Attach);
  if (piece.is_managed()) op.device->table.end_lasting_link(piece.pointer, *piece.entry);
}

void update(Op &op, const Piece &piece) {
  if (piece.role != Role::Data || piece.host.empty() || !piece.has(OFFRAMP_TOFROM)) return;
  const Range span{piece.host.begin, piece.host.end + (piece.rows - 1) * piece.pitch};
  const bool has_gaps = piece.rows > 1 && piece.pitch > piece.host.bytes();
  const Spacing rows = has_gaps ? Spacing{piece.host.bytes(), {{piece.rows, piece.pitch}}} : Spacing{};
  const EntryRef entry = find_whole(op, piece.name, {span, has_gaps ? &rows : nullptr});
  if (!entry) {
    if (piece.has(OFFRAMP_PRESENT) || (op.model == OFFRAMP_OPENACC && !piece.has(OFFRAMP_IF_PRESENT)))
      fail_absent(op, piece.name, piece.host);
    return;
  }
  touch(op, entry->allocation);
  if (entry->allocation->is_managed)
    return prefetch(op, piece.has(OFFRAMP_TO) ? Move::Prefetch : Move::PrefetchBack, piece);
  if (piece.has(OFFRAMP_TO)) update_rows(op, Move::ToDevice, piece, *entry->allocation, span);
  if (piece.has(OFFRAMP_FROM)) update_rows(op, Move::ToHost, piece, *entry->allocation, span);
}

} // namespace

// The entries that only this op holds get the pass as their `visit`, which any other thread that counts them changes.
void plan_return(Op &op) {
  Table &table = op.device->table;
  find_again(op);
  op.return_pass = table.next_pass();
  for (const Piece &piece : op.pieces)
    if (piece.counted && is_held_once(*piece.entry, op.model)) piece.entry->visit = op.return_pass;
  const auto leaves = [&](const Entry &entry) { return entry.visit == op.return_pass; };
  copy_back(op, OFFRAMP_IF_CHANGED, leaves);
  for (Piece &piece : op.pieces) {
    if (piece.counted && piece.has(OFFRAMP_FROM) && !piece.has(OFFRAMP_IF_CHANGED)) {
      piece.flags &= ~OFFRAMP_ALWAYS;
      // A thread that still finds the data present must not work on it during the copy.
      if (leaves(*piece.entry)) piece.entry->allocation->ready = op.work.mark();
    }
    if (!is_last_attached(table, piece)) continue;
    const EntryRef holder = table.containing(piece.pointer);
    if (holder && !leaves(*holder)) detach_piece(op, piece, op.return_pass);
  }
}

void plan_leave(Op &op) {
  find_again(op);
  for (Piece &piece : op.pieces)
    if (op.return_pass && piece.counted && piece.entry->visit == op.return_pass && !piece.has(OFFRAMP_IF_CHANGED))
      piece.flags &= ~OFFRAMP_FROM;
  plan_unmap(op, op.model == OFFRAMP_OPENACC);
  close_links(op);
}

} // namespace offramp_host

using namespace offramp_host;

void offramp_exit_data(offramp_op *op) {
  if (!complete_items(*op)) return;
  order_pieces(*op);
  {
    Lock lock(op->device->table.mutex);
    if (split_at_entries(*op)) order_pieces(*op);
    for (Piece &piece : op->pieces) find_for_exit(*op, piece);
    plan_unmap(*op, false);
  }
  op->work.settle();
}

// The pieces keep their order, which OpenACC makes significant.
void offramp_update(offramp_op *op) {
  if (!complete_items(*op)) return;
  {
    Lock lock(op->device->table.mutex);
    split_at_entries(*op);
    for (const Piece &piece : op->pieces) update(*op, piece);
  }
  op->work.flush();
}
