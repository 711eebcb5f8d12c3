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
  case Move::Setting: return "set up";
  case Move::Look: return "look at";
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

void Work::start(const Site &at, Device &on, Stream &in, bool is_deferred) {
  site = at;
  device = &on;
  stream = &in;
  deferred = is_deferred;
}

void Work::after(const MarkRef &mark) {
  if (mark && !mark->known_done() && (waits.empty() || waits.back() != mark)) waits.push_back(mark);
}

void Work::add(const Transfer &transfer) {
  if (!transfer.bytes || !transfer.rows) return;
  if (transfer.allocation && !transfers.empty()) {
    Transfer &last = transfers.back();
    if (last.allocation == transfer.allocation && last.move == transfer.move && last.to + last.bytes == transfer.to &&
        last.from + last.bytes == transfer.from) {
      last.bytes += transfer.bytes;
      return;
    }
  }
  transfers.push_back(transfer);
}

void Work::copy(Move move, const char *name, const Allocation &allocation, Range host) {
  auto copy_part = [&](Address begin, Address end) {
    if (begin >= end) return;
    Address there = begin + allocation.offset;
    add({move, name, move == Move::ToHost ? begin : there, move == Move::ToHost ? there : begin, end - begin,
         &allocation});
  };
  Address begin = host.begin;
  auto pointer = allocation.attachments.upper_bound(host.begin - sizeof(Address));
  for (; pointer != allocation.attachments.end() && pointer->first < host.end; ++pointer) {
    copy_part(begin, pointer->first);
    begin = pointer->first + sizeof(Address);
  }
  copy_part(begin, host.end);
}

void Work::write_pointer(const char *name, const Allocation &allocation, Address host_pointer, Address value) {
  add({Move::Pointer, name, host_pointer + allocation.offset, values.size() * sizeof value, sizeof value, &allocation});
  values.push_back(value);
}

void Work::write_slot(const char *name, const void *slot, Address value) {
  add({Move::Slot, name, address_of(slot), values.size() * sizeof value, sizeof value});
  values.push_back(value);
}

Address Work::stage(const char *name, Address host, size_t bytes) {
  check_host_memory(site, name, host, bytes, Move::ToDevice);
  staged.emplace_back(new char[bytes]);
  return address_of(std::memcpy(staged.back().get(), pointer_to(host), bytes));
}

const MarkRef &Work::mark() {
  if (!next_mark) next_mark = std::allocate_shared<Mark>(Recycling<Mark>(), *stream);
  return next_mark;
}

void Work::queue(const Transfer &transfer) {
  void *to = pointer_to(transfer.to), *from = pointer_to(transfer.from);
  const size_t bytes = transfer.bytes;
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

void Work::queue_rows(const Transfer &transfer) {
  if (transfer.move == Move::ToDevice || transfer.move == Move::ToHost) {
    const bool is_back = transfer.move == Move::ToHost;
    const size_t span = (is_back ? transfer.to_pitch : transfer.from_pitch) * (transfer.rows - 1) + transfer.bytes;
    check_host_memory(site, transfer.name, is_back ? transfer.to : transfer.from, span, transfer.move);
  }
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
  for (size_t index = 0; index < transfer.rows; index++, row.to += row.to_pitch, row.from += row.from_pitch) queue(row);
}

void Work::flush() {
  for (const MarkRef &wait : waits)
    if (wait != next_mark && stream->follow(site, *wait)) busy = true;
  waits.clear();
  if (transfers.empty()) return;

  select_device(site, device->number);
  const Address staged_values =
      values.empty() ? 0 : stage("pointers", address_of(values.data()), values.size() * sizeof(Address));
  for (Transfer &transfer : transfers) {
    if (transfer.move == Move::Pointer || transfer.move == Move::Slot) transfer.from += staged_values;
    const size_t bytes = transfer.bytes * transfer.rows;
    OFFRAMP_TRACE(site, "%s '%s', %zu bytes, device %d", action_of(transfer.move), transfer.name, bytes,
                  device->number);
    const GPU(Event_t) start = profile::direction_of(transfer.move) ? profile::start_timing(site, *stream) : nullptr;
    queue_rows(transfer);
    if (start) profile::count_transfer(site, *stream, start, transfer, bytes);
  }
  transfers.clear();
  values.clear();
  busy = true;
}

void Work::settle(bool is_in_queue) {
  const bool is_seldom_awaited = is_in_queue && transfers.empty();
  flush();
  if (deferred && next_mark) {
    is_seldom_awaited ? next_mark->issue_unrecorded() : next_mark->issue(site);
    device->pool.track(next_mark);
  } else if (!deferred) {
    if (busy) stream->synchronize(site);
    if (next_mark) next_mark->complete();
  }
  busy = false;
  next_mark = nullptr;
}

void Work::finish(bool is_in_queue) {
  const MarkRef last = next_mark;
  settle(is_in_queue);
  for (const Block &block : scratch) deferred ? device->pool.release_after(last, block) : device->pool.release(block);
  scratch.clear();
  if (deferred)
    for (Staging &bytes : staged) device->pool.retire(site, std::move(bytes));
  staged.clear();
}

} // namespace offramp_host
