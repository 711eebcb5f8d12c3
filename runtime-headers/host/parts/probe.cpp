// Looks at what the device holds in the middle of a directive.
#include "op.h"

namespace offramp_host {
namespace {

// Null if the address is in no allocation, or could belong to two.
AllocationRef allocation_at(Op &op, Address device) {
  AllocationRef found;
  Lock lock(op.device->table.mutex);
  for (const auto &listed : op.device->table.entries) {
    const Entry &entry = *listed.second;
    const Address host = device - entry.allocation->offset;
    const bool is_base = std::find(entry.bases.begin(), entry.bases.end(), host) != entry.bases.end();
    if (!is_base && !entry.allocation->host.contains(host)) continue;
    if (found && found != entry.allocation) return nullptr;
    found = entry.allocation;
  }
  if (!found && ManagedHeap::owns(device)) found = op.device->table.managed->allocation;
  if (found) touch(op, found);
  return found;
}

bool is_readable(Op &op, Range device) {
  // A member of what a null pointer leads to.
  constexpr Address near_null = 1 << 20;
  if (memory_is_unified()) return device.begin >= near_null;
  const AllocationRef allocation = allocation_at(op, device.begin);
  void *begin, *end;
  return allocation && find_extent(*allocation, device.begin, &begin, &end) &&
         Range{address_of(begin), address_of(end)}.contains(device);
}

// What the device holds of a piece, and where that has attached pointers.
struct Sighting {
  Piece *piece;
  std::vector<char> bytes;
  std::vector<Address> attached;
};

} // namespace

bool find_extent(const Allocation &allocation, Address host, void **device_begin, void **device_end) {
  const Range extent = allocation.is_managed ? managed_object(host) : allocation.host;
  *device_begin = pointer_to(extent.begin + allocation.offset);
  *device_end = pointer_to(extent.end + allocation.offset);
  return !allocation.is_managed || !extent.empty();
}

void drop_unchanged(Op &op) {
  std::vector<Sighting> sightings;
  for (Piece &piece : op.pieces) {
    if (!piece.has(OFFRAMP_IF_CHANGED) || !piece.has(OFFRAMP_FROM) || !piece.counted || piece.host.empty()) continue;
    Lock lock(op.device->table.mutex);
    const Entry &entry = *piece.entry;
    const bool stays = entry.lifetime != Lifetime::Counted || entry.structured + entry.dynamic > 1;
    if (entry.removed || (stays && !piece.has(OFFRAMP_ALWAYS))) {
      piece.flags &= ~OFFRAMP_FROM;
      continue;
    }
    Sighting &seen = sightings.emplace_back(Sighting{&piece, std::vector<char>(piece.host.bytes()), {}});
    for (const auto &pointer : entry.allocation->attachments)
      if (piece.host.contains(pointer_range(pointer.first))) seen.attached.push_back(pointer.first);
    op.work.add({Move::Look, piece.name, address_of(seen.bytes.data()), piece.host.begin + entry.allocation->offset,
                 seen.bytes.size()});
  }
  if (!sightings.empty()) op.work.await();
  for (auto &[piece, bytes, attached] : sightings) {
    for (Address pointer : attached)
      std::memcpy(&bytes[pointer - piece->host.begin], pointer_to(pointer), sizeof pointer);
    if (!std::memcmp(bytes.data(), pointer_to(piece->host.begin), bytes.size())) piece->flags &= ~OFFRAMP_FROM;
  }
}

} // namespace offramp_host

using namespace offramp_host;

void *offramp_device_extent(offramp_op *op, offramp_address device, void **device_begin, void **device_end) {
  const AllocationRef allocation = complete_items(*op) ? allocation_at(*op, address_of(device)) : nullptr;
  if (!allocation || !find_extent(*allocation, address_of(device), device_begin, device_end)) return nullptr;
  return pointer_to(address_of(device) - allocation->offset);
}

int offramp_fetch(offramp_op *op, void *host, offramp_address device, offramp_size bytes) {
  if (!complete_items(*op) && !op->device) return false;
  const Range wanted{address_of(device), address_of(device) + bytes};
  const auto &scratch = op->work.scratch;
  const auto holds_it = [&](const Block &block) { return block.used.contains(wanted); };
  if (std::none_of(scratch.begin(), scratch.end(), holds_it) && !is_readable(*op, wanted)) return false;
  if (memory_is_unified() && !vendor::has_allocated(pointer_to(wanted.begin))) {
    op->work.flush();
    op->work.stream->synchronize(op->site);
    std::memcpy(host, pointer_to(wanted.begin), bytes);
    return true;
  }
  op->work.add({Move::Look, "a value that the launch depends on", address_of(host), wanted.begin, bytes});
  op->work.await();
  return true;
}
