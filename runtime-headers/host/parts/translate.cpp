// Host addresses to device addresses. A kernel gets one address for an object, so parts of it that lie in different
// allocations are an error here rather than a wild access there.
#include "op.h"

namespace offramp_host {
namespace {

[[noreturn]] void fail_apart(const Op &op, const char *first, const char *second) {
  fail(op.site, "'%s' and '%s' are parts of one object but lie apart on the device: map them in one directive", first,
       second);
}

void require_together(const Op &op, const Entry &first, Footprint object) {
  // A dummy may be declared larger than the array that it stands for.
  if (first.is_complete && first.host.contains(Range{object.span.begin, object.span.begin + 1})) return;
  const auto &entries = op.device->table.entries;
  for (auto next = entries.upper_bound(first.host.begin); next != entries.end() && next->first < object.span.end;
       ++next)
    if (next->second->allocation->offset != first.allocation->offset && next->second->footprint().meets(object))
      fail_apart(op, first.name, next->second->name);
}

void require_holders(const Op &op, const Entry &entry, Address container) {
  for (const Piece &piece : op.pieces)
    if (piece.has(OFFRAMP_HOLDER) && piece.pointer_container == container &&
        !entry.allocation->host.contains(pointer_range(piece.pointer)))
      fail_apart(op, entry.name, piece.name);
}

EntryRef entry_by_items(const Op &op, Address host) {
  const Piece *listed = nullptr, *served = nullptr;
  for (const Piece &piece : op.pieces) {
    if (piece.base != host || !piece.entry || piece.host.empty()) continue;
    if (piece.role == Role::Served) {
      served = &piece;
      continue;
    }
    if (listed && listed->entry->allocation->offset != piece.entry->allocation->offset)
      fail_apart(op, listed->name, piece.name);
    listed = &piece;
  }
  if (listed) return listed->entry;
  if (served) require_together(op, *served->entry, served->footprint());
  return served ? served->entry : nullptr;
}

EntryRef entry_by_table(const Op &op, Address host) {
  const Table &table = op.device->table;
  if (auto [first, second] = table.scattered_members(host); first) fail_apart(op, first->name, second->name);
  // `a[5:0]` finds the section that holds `a[5]`.
  for (const Piece &piece : op.pieces)
    if (piece.base == host && piece.counted) return piece.entry;
  // An item that was skipped as absent is not one past the end of its neighbour.
  for (const Piece &piece : op.pieces)
    if (piece.base == host && !piece.host.empty()) return nullptr;
  return table.match(host);
}

AllocationRef plan_translation(Op &op, Address host) {
  Lock lock(op.device->table.mutex);
  EntryRef entry = entry_by_items(op, host);
  if (!entry) entry = entry_by_table(op, host);
  if (!entry) return stand_in_for(op, host);
  require_holders(op, *entry, host);
  touch(op, entry->allocation);
  return entry->allocation;
}

AllocationRef allocation_of(Op &op, Address host) {
  AllocationRef allocation = host ? plan_translation(op, host) : nullptr;
  if (op.work.has_mark() || !op.work.waits.empty()) op.is_region ? op.work.submit() : op.work.settle();
  return allocation;
}

} // namespace
} // namespace offramp_host

using namespace offramp_host;

void *offramp_translate(offramp_op *op, offramp_address host, const char *required) {
  const Address address = address_of(host);
  if (!complete_items(*op) || !address) return pointer_to(address);
  if (AllocationRef allocation = allocation_of(*op, address)) return pointer_to(address + allocation->offset);
  if (!required) return pointer_to(address);
  Lock lock(op->device->table.mutex);
  fail_absent(*op, required, {address, address});
}

int offramp_extent(offramp_op *op, offramp_address host, void **device_begin, void **device_end) {
  const AllocationRef allocation = complete_items(*op) ? allocation_of(*op, address_of(host)) : nullptr;
  if (!allocation) return false;
  // The base of a section may lie outside its object.
  const auto is_section = [&](const Piece &piece) { return piece.base == address_of(host) && !piece.host.empty(); };
  const auto section = std::find_if(op->pieces.begin(), op->pieces.end(), is_section);
  return find_extent(*allocation, section == op->pieces.end() ? address_of(host) : section->host.begin, device_begin,
                     device_end);
}
