// Making, finding and removing the entries of the present table on behalf of an op.
#include "op.h"

#include <string>

namespace offramp_host {
namespace {

__attribute__((format(printf, 1, 2))) std::string formatted(const char *format, ...) {
  char text[1024];
  va_list arguments;
  va_start(arguments, format);
  std::vsnprintf(text, sizeof text, format, arguments);
  va_end(arguments);
  return text;
}

std::string describe(const Entry &entry) {
  const Site &site = entry.site;
  return formatted("'%s' (%zu bytes at %p), mapped by ", entry.name, entry.host.bytes(), pointer_to(entry.host.begin)) +
         (site.file ? formatted("%s:%d", site.file, site.line) : site.name);
}

// Empty unless several entries of one allocation cover `host`.
std::vector<Range> covering_parts(const Table &table, Range host) {
  const EntryRef first = table.containing(host.begin);
  std::vector<Range> parts;
  if (!first || first->host.contains(host)) return parts;
  for (Address next = host.begin; next < host.end; next = parts.back().end) {
    const EntryRef entry = table.containing(next);
    if (!entry || entry->spacing || entry->allocation != first->allocation) return {};
    parts.push_back({next, std::min(entry->host.end, host.end)});
  }
  return parts;
}

} // namespace

bool split_at_entries(Op &op) {
  const size_t listed = op.pieces.size();
  for (size_t index = 0; index < listed; index++) {
    const Piece &whole = op.pieces[index];
    if (whole.role != Role::Data || whole.rows > 1 || whole.spacing || whole.host.empty()) continue;
    const std::vector<Range> parts = covering_parts(op.device->table, whole.host);
    for (size_t part = parts.size(); part-- > 0;) {
      op.pieces[index].host = parts[part];
      if (part > 0) op.pieces.push_back(op.pieces[index]), op.pieces.back().pointer = 0;
    }
  }
  return op.pieces.size() > listed;
}

void touch(Op &op, const AllocationRef &allocation) {
  op.work.after(allocation->ready);
  // Only a repeat in a row is dropped: searching would make long lists quadratic, and a repeat does no harm.
  if (op.touched.empty() || op.touched.back() != allocation) op.touched.push_back(allocation);
}

void after_uses(Op &op, const Allocation &allocation) {
  for (const MarkRef &use : allocation.uses) op.work.after(use);
}

AllocationRef try_mirror(Op &op, const char *name, Range host, Address base) {
  // The base lands on the pool's alignment, but keeps its low bits: a byte pointer may lead to aligned data.
  const size_t padding = (host.begin - base + base % alignof(max_align_t)) % Pool::alignment;
  Block block = op.device->pool.try_allocate(op.site, name, host.bytes(), padding);
  return block ? std::make_shared<Allocation>(host, block.used.begin, &op.device->pool, block) : nullptr;
}

AllocationRef mirror(Op &op, const char *name, Range host, Address base) {
  if (AllocationRef allocation = try_mirror(op, name, host, base)) return allocation;
  op.device->pool.reclaim(op.site);
  if (AllocationRef allocation = try_mirror(op, name, host, base)) return allocation;
  fail_allocation(op.site, op.device->number, name, host.bytes());
}

EntryRef add_entry(Op &op, const char *name, Range host, const AllocationRef &allocation, SpacingRef spacing) {
  Table &table = op.device->table;
  EntryRef entry = std::make_shared<Entry>();
  entry->host = host;
  entry->spacing = std::move(spacing);
  entry->name = name;
  entry->site = op.site;
  entry->allocation = allocation;
  table.insert(entry);
  table.departures_in(host, op.work.waits);
  touch(op, allocation);
  after_uses(op, *allocation);
  allocation->ready = op.work.mark();
  OFFRAMP_TRACE(op.site, "map '%s', %zu bytes at %p, to %p on device %d", name, host.bytes(), pointer_to(host.begin),
                pointer_to(host.begin + allocation->offset), op.device->number);
  refresh_slots(op, host);
  return entry;
}

void remove_entry(Op &op, const EntryRef &entry) {
  OFFRAMP_TRACE(op.site, "unmap '%s' from device %d", entry->name, op.device->number);
  touch(op, entry->allocation);
  after_uses(op, *entry->allocation);
  op.device->table.remove(entry);
  refresh_slots(op, entry->host);
}

EntryRef find_whole(Op &op, const char *name, Footprint wanted) {
  EntryRef entry = op.device->table.first_overlapping(wanted);
  if (!entry || entry->footprint().contains(wanted)) return entry;
  fail(op.site,
       "'%s' (%zu bytes at %p) is only partly present: it overlaps %s\n  help: map all of it in the first directive, "
       "or unmap that part first",
       name, wanted.span.bytes(), pointer_to(wanted.span.begin), describe(*entry).c_str());
}

void fail_absent(const Op &op, const char *name, Range host) {
  constexpr int shown_on_each_side = 2;
  const auto &entries = op.device->table.entries;
  auto first = entries.lower_bound(host.begin), last = first;
  for (int step = 0; step < shown_on_each_side; step++) {
    if (first != entries.begin()) --first;
    if (last != entries.end()) ++last;
  }
  std::string nearest = entries.empty()
                            ? "\n  nothing is mapped on this device"
                            : formatted("\n  the nearest of the present table's %zu entries:", entries.size());
  for (; first != last; ++first) {
    const Range other = first->second->host;
    const bool is_before = other.end <= host.begin;
    nearest += "\n    " + describe(*first->second);
    nearest += other.overlaps(host)
                   ? ", overlapping it"
                   : formatted(", %zu bytes %s it", is_before ? host.begin - other.end : other.begin - host.end,
                               is_before ? "before" : "after");
  }
  const std::string size = host.empty() ? "" : formatted("%zu bytes ", host.bytes());
  fail(op.site, "'%s' (%sat %p) is not present on device %d%s", name, size.c_str(), pointer_to(host.begin),
       op.device->number, nearest.c_str());
}

bool associate(Op &op, Range host, Address device) {
  {
    Lock lock(op.device->table.mutex);
    if (EntryRef old = op.device->table.first_mapped(host))
      return old->lifetime == Lifetime::Associated && old->host.begin == host.begin && old->host.contains(host) &&
             host.begin + old->allocation->offset == device;
    auto allocation = std::make_shared<Allocation>(host, device, nullptr, Block{});
    add_entry(op, op.site.name, host, allocation)->lifetime = Lifetime::Associated;
  }
  op.work.settle();
  return true;
}

bool disassociate(Op &op, Address host) {
  {
    Lock lock(op.device->table.mutex);
    EntryRef entry = op.device->table.containing(host);
    if (!entry || entry->host.begin != host || entry->lifetime != Lifetime::Associated || entry->structured)
      return false;
    remove_entry(op, entry);
  }
  op.work.settle();
  return true;
}

// A caller may go on to use the address, so a copy-in by another thread's synchronous directive is waited for.
void *present_address(Op &op, Range host) {
  if (!complete_items(op)) return pointer_to(host.begin);
  Lock lock(op.device->table.mutex);
  EntryRef entry = op.device->table.containing(host.begin);
  if (!entry || !entry->footprint().contains(host)) return nullptr;
  const MarkRef &ready = entry->allocation->ready;
  if (ready && (ready->is_synchronous || !ready->is_issued())) op.work.after(ready);
  return pointer_to(host.begin + entry->allocation->offset);
}

} // namespace offramp_host
