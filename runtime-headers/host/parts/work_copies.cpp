// The way that each transfer takes.
//
// The driver holds the host while it copies pageable memory, so such copies go through pinned memory: all those of
// deferred work, and the small ones of other work. The driver is faster with a large one that is waited for anyway.
//
// A copy to the device reads the host's memory at once, unless an earlier copy has yet to write there.
#include "work.h"

#include "profile.h"

#include <climits>

namespace offramp_host {

static const char *action_of(Move move) {
  switch (move) {
  case Move::ToDevice: return "copy to the device";
  case Move::ToHost: return "copy to the host";
  case Move::OnDevice: return "copy within the device";
  case Move::ToPeer: return "copy to another device";
  case Move::Zero: return "clear";
  case Move::Pointer: return "set the device's pointer to";
  case Move::Look: return "look at";
  case Move::Prefetch: return "prefetch to the device";
  case Move::PrefetchBack: return "prefetch to the host";
  case Move::Slot: break;
  }
  return "publish the address of";
}

static GPU(MemcpyKind) kind_of(Move move) {
  if (move == Move::ToHost || move == Move::Look) return GPU(MemcpyDeviceToHost);
  return move == Move::OnDevice ? GPU(MemcpyDeviceToDevice) : GPU(MemcpyHostToDevice);
}

static void check_host_memory(const Site &site, const char *name, Address host, size_t bytes, Move move) {
  const bool writes = move == Move::ToHost;
  const size_t reachable = vendor::reachable_bytes(pointer_to(host), bytes, writes);
  if (reachable == bytes) return;
  fail(site, "'%s' takes %zu bytes at %p, but the host can %s only the first %zu\n  help: %s", name, bytes,
       pointer_to(host), writes ? "write" : "read", reachable,
       writes && vendor::reachable_bytes(pointer_to(host), bytes, false) == bytes
           ? "do not copy constant data back to the host"
           : "check the section's bounds against its allocation");
}

Address Work::stage(const char *name, Address host, size_t bytes) {
  check_host_memory(site, name, host, bytes, Move::ToDevice);
  select_device(site, device->number);
  Address copy = bytes <= PinnedPool::page_bytes ? device->pinned.take(site, bytes, pages) : 0;
  if (!copy) copy = address_of(snapshots.emplace_back(new char[bytes]).get());
  return address_of(std::memcpy(pointer_to(copy), pointer_to(host), bytes));
}

void Work::queue_row(const Transfer &transfer) {
  void *to = pointer_to(transfer.to), *from = pointer_to(transfer.from);
  const size_t bytes = transfer.bytes;
  // It is only a hint.
  if (transfer.move == Move::Prefetch || transfer.move == Move::PrefetchBack) {
    const int place = transfer.move == Move::Prefetch ? device->number : -1;
    if (vendor::prefetch(to, bytes, place, stream->handle) != GPU(Success)) (void)GPU(GetLastError)();
    return;
  }
  GPU(Error_t) error;
  if (transfer.move == Move::Zero)
    error = GPU(MemsetAsync)(to, 0, bytes, stream->handle);
  else if (transfer.move == Move::Slot)
    error = GPU(MemcpyToSymbolAsync)(static_cast<const void *>(to), from, bytes, 0, GPU(MemcpyHostToDevice),
                                     stream->handle);
  else if (transfer.move == Move::ToPeer)
    error = GPU(MemcpyPeerAsync)(to, transfer.peer, from, device->number, bytes, stream->handle);
  else
    error = GPU(MemcpyAsync)(to, from, bytes, kind_of(transfer.move), stream->handle);
  check(site, error, action_of(transfer.move), transfer.name);
}

void Work::queue_direct(const Transfer &transfer) {
  // The vendors limit a pitch to an int.
  if (transfer.rows > 1 && transfer.move != Move::ToPeer &&
      std::max(transfer.to_pitch, transfer.from_pitch) < INT_MAX) {
    check(site,
          GPU(Memcpy2DAsync)(pointer_to(transfer.to), transfer.to_pitch, pointer_to(transfer.from), transfer.from_pitch,
                             transfer.bytes, transfer.rows, kind_of(transfer.move), stream->handle),
          action_of(transfer.move), transfer.name);
    return;
  }
  Transfer row = transfer;
  for (size_t index = 0; index < transfer.rows; index++, row.to += row.to_pitch, row.from += row.from_pitch)
    queue_row(row);
}

bool Work::queue_parcel(Transfer part) {
  const Address room = device->pinned.take(site, sizeof(Parcel) + part.bytes * part.rows, pages);
  if (!room) return false;
  const bool is_back = part.goes_to_host();
  Address &host = is_back ? part.to : part.from;
  size_t &pitch = is_back ? part.to_pitch : part.from_pitch;
  Parcel &parcel = *new (pointer_to(room)) Parcel{host, part.bytes, part.rows, pitch};
  host = parcel.contents(), pitch = part.bytes;
  if (!is_back) Delivery::is_due(parcel.span()) ? parcel.pack_in(site, *stream) : parcel.pack();
  queue_direct(part);
  if (is_back) delivery.add(parcel);
  if (deferred && delivery.is_full()) delivery.unpack_in(site, *stream);
  return true;
}

void Work::queue_parcels(Transfer &rest) {
  while (rest.rows) {
    Transfer part = rest;
    part.bytes = std::min(rest.bytes, largest_parcel);
    part.rows = std::min(rest.rows, largest_parcel / part.bytes);
    if (!queue_parcel(part)) return;
    if (part.bytes < rest.bytes)
      rest.to += part.bytes, rest.from += part.bytes, rest.bytes -= part.bytes;
    else
      rest.to += part.rows * rest.to_pitch, rest.from += part.rows * rest.from_pitch, rest.rows -= part.rows;
  }
}

// Its rows fit a parcel, or it has only one.
void Work::queue_host_copy(const Transfer &transfer) {
  constexpr size_t small = 64 * 1024;
  const bool is_back = transfer.goes_to_host();
  const Range host = transfer.host();
  if (!is_back && (delivery.overlaps(host) || written.overlaps(host)))
    deferred ? delivery.unpack_in(site, *stream) : drain();

  const bool wants_parcels = deferred || transfer.bytes * transfer.rows <= small;
  if (wants_parcels && vendor::has_allocated(pointer_to(host.begin))) return queue_direct(transfer);
  Transfer rest = transfer;
  if (wants_parcels && !stream->has_unseen_work) queue_parcels(rest);
  if (!rest.rows) return;

  // The driver may read pageable memory ahead of its turn, and knows nothing of our callbacks.
  if (!is_back && Delivery::is_due(rest.host())) drain();
  queue_direct(rest);
  if (!is_back) return;
  written = written.empty() ? host : written.joined(host);
  // Later directives could not tell that this memory is still to be written. Most drivers have waited already.
  if (deferred) drain();
}

void Work::queue(const Transfer &transfer) {
  const size_t bytes = transfer.bytes * transfer.rows;
  OFFRAMP_TRACE(site, "%s '%s', %zu bytes, device %d", action_of(transfer.move), transfer.name, bytes, device->number);
  const GPU(Event_t) start = profile::direction_of(transfer.move) ? profile::start_timing(site, *stream) : nullptr;
  if (transfer.move == Move::ToDevice || transfer.goes_to_host()) {
    check_host_memory(site, transfer.name, transfer.host().begin, transfer.host().bytes(), transfer.move);
    Transfer part = transfer;
    if (transfer.bytes > largest_parcel) part.rows = 1;
    for (size_t row = 0; row < transfer.rows; row += part.rows, part.to += part.to_pitch, part.from += part.from_pitch)
      queue_host_copy(part);
  } else {
    queue_direct(transfer);
  }
  if (start) profile::count_transfer(site, *stream, start, transfer, bytes);
}

} // namespace offramp_host
