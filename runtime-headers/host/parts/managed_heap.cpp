#include "managed_heap.h"

namespace offramp_host {

std::atomic<std::atomic<ManagedHeap::Span *> *> ManagedHeap::spans[fan];

ManagedHeap::Span *ManagedHeap::span_at(Address address) {
  const size_t number = address / granule;
  const auto *leaf = number / fan < fan ? spans[number / fan].load(std::memory_order_acquire) : nullptr;
  return leaf ? leaf[number % fan].load(std::memory_order_relaxed) : nullptr;
}

void ManagedHeap::assign(Range range, Span *span) {
  for (size_t number = range.begin / granule; number < range.end / granule; number++) {
    auto &leaf = spans[number / fan];
    if (!leaf) leaf = new std::atomic<Span *>[fan]();
    leaf.load()[number % fan].store(span, std::memory_order_relaxed);
  }
}

// Four sizes for each power of two. A slot is as aligned as its size.
size_t ManagedHeap::slot_for(size_t bytes, size_t align) {
  size_t step = quantum;
  while (8 * step < bytes + guard) step *= 2;
  return round_up(bytes + guard, std::max(step, align));
}

size_t ManagedHeap::room_for(size_t bytes, size_t align) {
  return round_up(bytes + guard + (align > granule ? align : 0), granule);
}

void ManagedHeap::add_gap(Range range) {
  if (const auto next = gaps.find(range.end); next != gaps.end()) range.end = next->second, remove_gap(next->first);
  if (auto before = gaps.lower_bound(range.begin); before != gaps.begin() && (--before)->second == range.begin)
    range.begin = before->first, remove_gap(before->first);
  gaps.emplace(range.begin, range.end);
  gaps_by_size.emplace(range.bytes(), range.begin);
}

void ManagedHeap::remove_gap(Address begin) {
  gaps_by_size.erase({gaps.at(begin) - begin, begin});
  gaps.erase(begin);
}

// What its alignment leaves over keeps a chunk's gaps from joining the next chunk's.
void ManagedHeap::add_chunk(void *memory, size_t bytes) {
  const Address begin = round_up(address_of(memory), granule);
  if (begin + bytes > granule * fan * fan) fail(routine("malloc"), "managed memory lies beyond 48 bits, at %p", memory);
  chunks.push_back({memory, {begin, begin + bytes}});
  assign(chunks.back().range, &unused);
  add_gap(chunks.back().range);
  total += bytes;
}

std::vector<void *> ManagedHeap::drop_idle_chunks() {
  std::vector<void *> idle;
  for (auto chunk = chunks.begin(); chunk != chunks.end();) {
    if (!gaps_by_size.count({chunk->range.bytes(), chunk->range.begin})) {
      ++chunk;
      continue;
    }
    remove_gap(chunk->range.begin);
    assign(chunk->range, nullptr);
    total -= chunk->range.bytes();
    idle.push_back(chunk->memory);
    chunk = chunks.erase(chunk);
  }
  return idle;
}

ManagedHeap::Span *ManagedHeap::take_span(size_t bytes) {
  const auto fit = gaps_by_size.lower_bound({bytes, 0});
  if (fit == gaps_by_size.end()) return nullptr;
  const auto [room, begin] = *fit;
  remove_gap(begin);
  if (room > bytes) add_gap({begin + bytes, begin + room});
  Span *span = new Span;
  span->range = {begin, begin + bytes};
  assign(span->range, span);
  return span;
}

void ManagedHeap::free_span(Span *span) {
  assign(span->range, &unused);
  add_gap(span->range);
  delete span;
}

Address ManagedHeap::take_slot(size_t slot, size_t bytes) {
  std::list<Span *> &slabs = with_room[slot / quantum];
  if (slabs.empty()) {
    Span *fresh = take_span(granule);
    if (!fresh) return 0;
    fresh->slot = slot;
    fresh->sizes.assign(granule / slot, no_object);
    for (size_t index = fresh->sizes.size(); index-- > 0;) fresh->vacant.push_back(index);
    fresh->listed = slabs.insert(slabs.end(), fresh);
  }
  Span &slab = *slabs.front();
  const size_t index = slab.vacant.back();
  slab.vacant.pop_back();
  if (slab.vacant.empty()) slabs.pop_front();
  slab.sizes[index] = bytes;
  return slab.range.begin + index * slot;
}

Address ManagedHeap::take(size_t bytes, size_t align) {
  if (const size_t slot = slot_for(bytes, align); slot <= largest_slot) return take_slot(slot, bytes);
  Span *span = take_span(room_for(bytes, align));
  if (!span) return 0;
  const Address begin = round_up(span->range.begin, align);
  span->object = {begin, begin + bytes};
  return begin;
}

Range ManagedHeap::object_at(Address address) const {
  const Span *span = span_at(address);
  if (!span) return {};
  Range object = span->object;
  if (const size_t index = span->slot ? span->slot_at(address) : 0;
      index < span->sizes.size() && span->sizes[index] != no_object) {
    object.begin = span->range.begin + index * span->slot;
    object.end = object.begin + span->sizes[index];
  }
  return object.begin == address || object.contains(address) ? object : Range{};
}

bool ManagedHeap::resize(Address object, size_t bytes) {
  Span &span = *span_at(object);
  const size_t room = span.slot ? span.slot : span.range.end - object;
  if (bytes + guard > room || (!span.slot && room_for(bytes, 1) < room / 2)) return false;
  if (span.slot)
    span.sizes[span.slot_at(object)] = bytes;
  else
    span.object.end = object + bytes;
  return true;
}

void ManagedHeap::retire(Address object) {
  Span &span = *span_at(object);
  if (span.slot) span.sizes[span.slot_at(object)] = no_object;
  span.object = {};
}

// One empty slab of a size stays, so that an object that comes and goes does not make a slab each time.
void ManagedHeap::give_back(Address object) {
  Span *span = span_at(object);
  if (!span->slot) return free_span(span);
  std::list<Span *> &slabs = with_room[span->slot / quantum];
  if (span->vacant.empty()) span->listed = slabs.insert(slabs.end(), span);
  span->vacant.push_back(span->slot_at(object));
  if (span->vacant.size() < span->sizes.size() || slabs.size() == 1) return;
  slabs.erase(span->listed);
  free_span(span);
}

} // namespace offramp_host
