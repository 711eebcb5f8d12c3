#include "table.h"

namespace offramp_host {

Allocation::~Allocation() {
  if (!pool) return;
  if (quiet)
    pool->release(block);
  else
    pool->retire(block);
}

Table::Table() {
  managed->host = {0, UINTPTR_MAX};
  managed->name = "managed memory";
  managed->lifetime = Lifetime::Associated;
  managed->allocation = std::make_shared<Allocation>(managed->host, 0, nullptr, Block{});
  managed->allocation->is_managed = true;
}

void Table::insert(const EntryRef &entry) {
  entries.emplace(entry->host.begin, entry);
  if (entry->spacing) spaced.emplace(entry->host.begin, entry);
}

void Table::remove(const EntryRef &entry) {
  entry->removed = true;
  for (Address base : entry->bases) bases.erase({base, entry->host.begin});
  for (Address pointer : entry->links) end_lasting_link(pointer, *entry);
  auto &attachments = entry->allocation->attachments;
  attachments.erase(attachments.lower_bound(entry->host.begin), attachments.lower_bound(entry->host.end));
  spaced.erase(entry->host.begin);
  entries.erase(entry->host.begin);
}

bool Table::add_base(const EntryRef &entry, Address base) {
  const bool is_new = bases.insert({base, entry->host.begin}).second;
  if (is_new) entry->bases.push_back(base);
  return is_new;
}

EntryRef Table::containing(Address address) const { return first_overlapping(Range{address, address + 1}); }

EntryRef Table::first_overlapping(Footprint wanted) const {
  const EntryRef entry = first_mapped(wanted);
  return !entry && ManagedHeap::owns(wanted.span.begin) ? managed : entry;
}

// Of the entries that start earlier, only the last can reach it, unless they have gaps.
EntryRef Table::first_mapped(Footprint wanted) const {
  for (auto next = spaced.begin(); next != spaced.end() && next->first <= wanted.span.begin; ++next)
    if (next->second->footprint().meets(wanted)) return next->second;
  auto next = entries.upper_bound(wanted.span.begin);
  if (next != entries.begin()) --next;
  for (; next != entries.end() && next->first < wanted.span.end; ++next)
    if (next->second->footprint().meets(wanted)) return next->second;
  return nullptr;
}

EntryRef Table::match(Address pointer) const {
  if (!pointer) return nullptr;
  if (EntryRef entry = containing(pointer)) return entry;
  auto base = bases.lower_bound({pointer, 0});
  if (base != bases.end() && base->first == pointer) return entries.at(base->second);
  // The rest is guesswork, and a container of mapped pointers may well start where an unrelated entry ends.
  if (has_holders(pointer)) return nullptr;
  if (EntryRef entry = containing(pointer - 1)) return entry;
  auto next = entries.upper_bound(pointer);
  if (next == entries.end()) return nullptr;
  for (Address earlier : next->second->bases)
    if (earlier < pointer) return next->second;
  return nullptr;
}

AllocationRef Table::allocation_around(Address base, Range range) const {
  auto part = bases.lower_bound({base, 0});
  EntryRef entry = part != bases.end() && part->first == base ? entries.at(part->second) : containing(base);
  return entry && entry != managed && entry->allocation->host.contains(range) ? entry->allocation : nullptr;
}

std::pair<const Entry *, const Entry *> Table::scattered_members(Address container) const {
  const Entry *first = nullptr;
  for (auto part = bases.lower_bound({container, 0}); part != bases.end() && part->first == container; ++part) {
    const Entry *entry = entries.at(part->second).get();
    if (entry->container != container) continue;
    if (!first) first = entry;
    if (entry->allocation->offset != first->allocation->offset) return {first, entry};
  }
  return {};
}

bool Table::has_holders(Address container) const {
  auto first = holders.lower_bound({container, 0});
  return first != holders.end() && first->first == container;
}

void Table::drop_link_if_unused(Address pointer) {
  auto link = links.find(pointer);
  if (link->second.open || link->second.lasting) return;
  holders.erase({link->second.container, pointer});
  links.erase(link);
}

void Table::end_lasting_link(Address pointer, const Entry &entry) {
  auto link = links.find(pointer);
  if (link == links.end() || link->second.lasting != &entry) return;
  link->second.lasting = nullptr;
  drop_link_if_unused(pointer);
}

void Table::note_departure(Range range, const MarkRef &mark) {
  if (departures.size() >= sweep_departures_at) {
    for (auto old = departures.begin(); old != departures.end();)
      old = old->second.mark->known_done() ? departures.erase(old) : std::next(old);
    sweep_departures_at = 2 * departures.size() + 64;
  }
  for (auto old = departures.upper_bound(range.begin); old != departures.end() && old->second.begin < range.end;) {
    if (old->second.begin < range.begin) departures.emplace(range.begin, old->second);
    old->second.begin = range.end;
    if (old->first > range.end) break;
    old = departures.erase(old);
  }
  departures.emplace(range.end, Departure{range.begin, mark});
}

void Table::departures_in(Range range, std::vector<MarkRef> &marks) const {
  for (auto old = departures.upper_bound(range.begin); old != departures.end() && old->second.begin < range.end; ++old)
    if (!old->second.mark->known_done()) marks.push_back(old->second.mark);
}

} // namespace offramp_host
