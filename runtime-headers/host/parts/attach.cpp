// Keeping the device copies of pointers aimed at the device copies of what they point to.
#include "op.h"

namespace offramp_host {
namespace {

// A longer chain of containers with no storage of their own can only be a cycle.
constexpr int deepest_chain = 16;

AllocationRef storage_of_pointer(const Table &table, const Piece &piece) {
  if (EntryRef holder = table.containing(piece.pointer))
    return holder->host.contains(pointer_range(piece.pointer)) ? holder->allocation : nullptr;
  if (!piece.pointer_container) return nullptr;
  return table.allocation_around(piece.pointer_container, pointer_range(piece.pointer));
}

// Kernels that are still queued keep the old value, and later ones wait for the new.
void write(Op &op, const char *name, const AllocationRef &holder, Address pointer, Address value) {
  if (holder->is_managed) return;
  touch(op, holder);
  after_uses(op, *holder);
  op.work.write_pointer(name, *holder, pointer, value);
  holder->ready = op.work.mark();
}

Attachment &aim(Op &op, const char *name, const AllocationRef &holder, Address pointer, Address value) {
  auto [found, is_new] = holder->attachments.try_emplace(pointer);
  Attachment &attachment = found->second;
  if (!is_new && attachment.value == value) return attachment;
  write(op, name, holder, pointer, value);
  if (attachment.stand_in) touch(op, attachment.stand_in);
  attachment = {value, 0, 0, nullptr};
  return attachment;
}

AllocationRef stand_in(Op &op, Address container, int depth);

void attach_link(Op &op, const AllocationRef &holder, Address pointer, const Link &link, int depth) {
  if (holder->attachments.count(pointer)) return;
  const Table &table = op.device->table;
  const Address value = read_pointer(pointer);
  EntryRef pointee = value && value == link.value ? table.containing(link.target) : nullptr;
  if (!pointee) pointee = table.match(value);
  const AllocationRef target = pointee ? pointee->allocation : stand_in(op, value, depth + 1);
  if (!target) {
    // No copy fills a pointer that is in no entry.
    if (!table.containing(pointer)) write(op, "a member", holder, pointer, value);
    return;
  }
  touch(op, target);
  Attachment &attachment = aim(op, pointee ? pointee->name : "a member", holder, pointer, value + target->offset);
  if (!pointee) attachment.stand_in = target;
}

AllocationRef stand_in(Op &op, Address container, int depth) {
  const Table &table = op.device->table;
  if (!table.has_holders(container) || depth > deepest_chain) return nullptr;
  const auto first = table.holders.lower_bound({container, 0});
  constexpr const char *name = "the pointer members of an object that is not mapped";
  const Range span = with_holders(table, container, pointer_range(first->second));
  const AllocationRef allocation = mirror(op, name, span, container);
  touch(op, allocation);
  for (auto member = first; member != table.holders.end() && member->first == container; ++member)
    attach_link(op, allocation, member->second, table.links.at(member->second), depth);
  return allocation;
}

// The array may have been allocated since its descriptor was mapped.
void copy_bounds(Op &op, const Piece &piece, const AllocationRef &holder) {
  const Range bounds{piece.pointer + sizeof(Address), piece.pointer + piece.descriptor_bytes};
  if (holder->is_managed || !holder->host.contains(bounds)) return;
  after_uses(op, *holder);
  op.work.copy(Move::ToDevice, piece.name, *holder, bounds);
  holder->ready = op.work.mark();
}

void attach_piece(Op &op, Piece &piece, std::uint64_t pass) {
  const Table &table = op.device->table;
  const AllocationRef holder = storage_of_pointer(table, piece);
  if (!holder) return;
  auto old = holder->attachments.find(piece.pointer);
  const bool was_attached = old != holder->attachments.end();
  if (was_attached && old->second.visit == pass) return;
  const AllocationRef target = piece.entry ? piece.entry->allocation : stand_in(op, piece.base, 0);
  if (holder->is_managed && (!target || target->is_managed)) return;
  if (!target) {
    // With nothing to attach to, an OpenMP pointer has the host's value.
    if (op.model == OFFRAMP_OPENACC) return;
    const EntryRef entry = table.containing(piece.pointer);
    if (was_attached)
      aim(op, piece.name, holder, piece.pointer, piece.base);
    else if (entry && entry->birth == pass)
      write(op, piece.name, holder, piece.pointer, piece.base);
    return;
  }
  touch(op, holder);
  Attachment &attachment = aim(op, piece.name, holder, piece.pointer, piece.base + target->offset);
  if (piece.descriptor_bytes && (!piece.has(OFFRAMP_IMPLICIT) || !piece.pointer_container || !was_attached))
    copy_bounds(op, piece, holder);
  if (!piece.entry) attachment.stand_in = target;
  attachment.visit = pass;
  piece.attached = op.model == OFFRAMP_OPENACC;
  attachment.count += piece.attached;
}

} // namespace

void open_links(Op &op) {
  Table &table = op.device->table;
  for (Piece &piece : op.pieces) {
    if (!piece.pointer || piece.has(OFFRAMP_ATTACH_ONLY) || table.containing(piece.pointer)) continue;
    Link &link = table.links[piece.pointer];
    if (!link.open || !piece.host.empty()) {
      link.value = piece.base;
      link.target = piece.host.begin;
    }
    link.open++;
    piece.linked = true;
    if (!piece.pointer_container) continue;
    const bool was_holder = table.holders.erase({link.container, piece.pointer});
    link.container = piece.pointer_container;
    if (was_holder || piece.has(OFFRAMP_HOLDER)) table.holders.insert({link.container, piece.pointer});
  }
}

// A plain local pointer is left out: once its function returns, any other variable may take its place.
void make_links_last(Op &op) {
  Table &table = op.device->table;
  for (const Piece &piece : op.pieces) {
    if (!piece.linked || !piece.counted || table.containing(piece.pointer)) continue;
    if (!piece.pointer_container && !is_global(table, piece.pointer)) continue;
    Link &link = table.links.at(piece.pointer);
    if (link.lasting != piece.entry.get() && !piece.is_managed()) piece.entry->links.push_back(piece.pointer);
    link.lasting = piece.entry.get();
  }
}

void close_links(Op &op) {
  Table &table = op.device->table;
  for (const Piece &piece : op.pieces) {
    if (!piece.linked) continue;
    table.links.at(piece.pointer).open--;
    table.drop_link_if_unused(piece.pointer);
  }
}

Range with_holders(const Table &table, Address container, Range span) {
  auto member = table.holders.lower_bound({container, 0});
  for (; member != table.holders.end() && member->first == container; ++member)
    span = span.joined(pointer_range(member->second));
  return span;
}

void attach_linked(Op &op, const AllocationRef &allocation, Range host, Address base) {
  const Table &table = op.device->table;
  for (auto found = table.links.lower_bound(host.begin); found != table.links.end(); ++found) {
    const auto &[pointer, link] = *found;
    if (!host.contains(pointer_range(pointer))) break;
    if (link.open || link.container == base || is_global(table, pointer)) attach_link(op, allocation, pointer, link, 0);
  }
}

AllocationRef stand_in_for(Op &op, Address container) { return stand_in(op, container, 0); }

// A section with a length says best where its pointer leads, so those go first.
void attach_pieces(Op &op, std::uint64_t pass) {
  for (bool empty : {false, true})
    for (Piece &piece : op.pieces)
      if (piece.pointer && piece.host.empty() == empty) attach_piece(op, piece, pass);
}

bool is_last_attached(const Table &table, const Piece &piece) {
  const AllocationRef holder = piece.attached ? storage_of_pointer(table, piece) : nullptr;
  if (!holder) return false;
  const auto found = holder->attachments.find(piece.pointer);
  return found != holder->attachments.end() && found->second.count == 1;
}

void detach_piece(Op &op, Piece &piece, std::uint64_t pass) {
  const AllocationRef holder = piece.attached ? storage_of_pointer(op.device->table, piece) : nullptr;
  piece.attached = false;
  if (!holder) return;
  auto found = holder->attachments.find(piece.pointer);
  if (found == holder->attachments.end()) return;
  Attachment &attachment = found->second;
  if (attachment.count && attachment.visit != pass) attachment.count--;
  attachment.visit = pass;
  if (attachment.count && !piece.has(OFFRAMP_DELETE)) return;
  if (attachment.stand_in) touch(op, attachment.stand_in);
  holder->attachments.erase(found);
  write(op, piece.name, holder, piece.pointer, read_pointer(piece.pointer));
}

} // namespace offramp_host
