#include "work.h"

namespace offramp_host {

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
  if (allocation.is_managed) return;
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

void Work::write_slot(const char *name, const void *slot, std::initializer_list<Address> words) {
  add({Move::Slot, name, address_of(slot), values.size() * sizeof(Address), words.size() * sizeof(Address)});
  values.insert(values.end(), words);
}

const MarkRef &Work::mark() {
  if (!next_mark) next_mark = std::allocate_shared<Mark>(Recycling<Mark>(), *stream, !deferred);
  return next_mark;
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
    queue(transfer);
  }
  if (deferred) delivery.unpack_in(site, *stream);
  transfers.clear();
  values.clear();
  busy = true;
}

void Work::submit(bool is_in_queue) {
  const bool is_seldom_awaited = is_in_queue && transfers.empty();
  flush();
  if (deferred && !pages.empty()) mark();
  const MarkRef issued = std::move(next_mark);
  if (!issued) return;
  if (!deferred) return busy ? issued->issue(site) : issued->complete();
  is_seldom_awaited ? issued->issue_unrecorded() : issued->issue(site);
  device->pool.track(issued);
  device->pinned.release(pages, issued);
}

void Work::drain() {
  stream->synchronize(site);
  delivery.unpack();
  written = {};
  busy = false;
}

void Work::await() {
  flush();
  if (busy) drain();
}

void Work::settle(bool is_in_queue) {
  if (deferred) return submit(is_in_queue);
  await();
  if (const MarkRef issued = std::move(next_mark)) issued->complete();
  device->pinned.release(pages, nullptr);
}

void Work::limit_spent_scratch() {
  constexpr size_t most_blocks = 32, most_bytes = size_t(64) << 20;
  size_t bytes = 0;
  for (size_t at = 0; at < spent; at++) bytes += launch_scratch[at].used.bytes();
  if (spent < most_blocks && bytes < most_bytes) return;
  await();
  for (size_t at = 0; at < spent; at++) device->pool.release(launch_scratch[at]);
  launch_scratch.erase(launch_scratch.begin(), launch_scratch.begin() + spent);
  spent = 0;
}

void Work::finish(bool is_in_queue) {
  const MarkRef last = next_mark;
  settle(is_in_queue);
  for (auto *blocks : {&scratch, &launch_scratch}) {
    for (const Block &block : *blocks) deferred ? device->pool.release_after(last, block) : device->pool.release(block);
    blocks->clear();
  }
  spent = 0;
  if (deferred)
    for (Snapshot &bytes : snapshots) device->pool.retire(site, std::move(bytes));
  snapshots.clear();
  busy = false;
}

} // namespace offramp_host
