// Variables of static storage. Registering one touches no device; each device catches up when a directive next uses it.
#include "op.h"

namespace offramp_host {
namespace {

struct Registration {
  int residence;
  const char *name;
  Range host;
  const void *slot;
  const void *value; // Null if all zero. It is kept for good: a device may be opened at any time.
};

// Whether `bytes` bytes are those of a registration's value.
bool holds(const void *place, const void *value, size_t bytes) {
  if (value) return std::memcmp(place, value, bytes) == 0;
  const char *first = static_cast<const char *>(place);
  return bytes == 0 || (!first[0] && std::memcmp(first, first + 1, bytes - 1) == 0);
}

const void *snapshot(const char *name, Range host) {
  if (holds(pointer_to(host.begin), nullptr, host.bytes())) return nullptr;
  void *copy = std::malloc(host.bytes());
  if (!copy) fail(routine("start"), "cannot keep the initial value of '%s': out of host memory", name);
  return std::memcpy(copy, pointer_to(host.begin), host.bytes());
}

bool gives_value(const Registration &registration) {
  return registration.residence == OFFRAMP_RESIDENT || registration.residence == OFFRAMP_RESIDENT_SOON;
}

struct Registry {
  void add(Registration registration) {
    Lock lock(mutex);
    if (registration.residence == OFFRAMP_RESIDENT) unfinished.erase(registration.host.begin);
    if (registration.residence == OFFRAMP_RESIDENT_SOON) {
      // Its value is taken only if a directive runs before its file's constructors are done.
      registration.residence = OFFRAMP_RESIDENT_HERE;
      unfinished.emplace(registration.host.begin, registration);
    }
    has_unfinished = !unfinished.empty();
    all.push_back(registration);
    count = all.size();
  }

  // Registers the values that static constructors have given to variables since the last directive.
  void sample_unfinished() {
    Lock lock(mutex);
    for (auto &[host, last] : unfinished) {
      if (gives_value(last) && holds(pointer_to(host), last.value, last.host.bytes())) continue;
      last.residence = OFFRAMP_RESIDENT_SOON;
      last.value = snapshot(last.name, last.host);
      all.push_back(last);
    }
    count = all.size();
  }

  std::vector<Registration> since(size_t first) {
    Lock lock(mutex);
    return {all.begin() + first, all.end()};
  }

  const void *file_of(const void *slot) {
    Lock lock(mutex);
    const auto found = files_of_slots.find(slot);
    return found == files_of_slots.end() ? nullptr : found->second;
  }

  // The files whose code a kernel in this one may run.
  std::vector<const void *> reachable_from(const void *file) {
    Lock lock(mutex);
    const bool is_linked = std::find(linked_files.begin(), linked_files.end(), file) != linked_files.end();
    return is_linked ? linked_files : std::vector<const void *>{file};
  }

  std::mutex mutex;
  std::vector<Registration> all;
  std::vector<const void *> linked_files;
  std::map<const void *, const void *> files_of_slots;
  std::map<Address, Registration> unfinished;
  std::atomic<bool> has_unfinished{false};
  std::atomic<size_t> count{0};
  std::atomic<const Site *> unified{nullptr};
};

Range extent_of(Address host, const Global &global) { return {host, host + std::max<size_t>(global.bytes, 1)}; }

void refresh(Op &op, Address host, Global &global) {
  const Table &table = op.device->table;
  EntryRef entry = table.first_overlapping(extent_of(host, global));
  if (!entry && !global.bytes) entry = table.match(host);
  const Address value = memory_is_unified() ? host : entry ? host + entry->allocation->offset : global.slot_value;
  global.slot_value = value;
  op.work.after(global.settled);
  global.settled = op.work.mark();
  for (Slot &slot : global.slots)
    if (slot.value != value && (!slot.file || table.open_files.count(slot.file)))
      op.work.write_slot(global.name, slot.symbol, {slot.value = value});
}

void plan_opening(Op &op, const void *file) {
  constexpr const char *name = "the lock table";
  constexpr size_t bytes = OFFRAMP_LOCKS * sizeof(unsigned);
  Device &device = *op.device;
  if (!device.locks) {
    device.locks = device.pool.allocate(op.site, name, bytes).used.begin;
    if (!device.locks) fail_allocation(op.site, device.number, name, bytes);
    op.work.add({Move::Zero, name, device.locks, 0, bytes});
  }
  static_assert(sizeof(offramp_device_state) == 3 * sizeof(Address));
  op.work.write_slot(
      name, file,
      {device.locks, device.pool.coarse_pages.table, Address(device.number) | Address(device_count()) << 32});
  Lock lock(device.table.mutex);
  device.table.open_files.insert(file);
  const auto is_in_file = [&](const Slot &slot) { return slot.file == file; };
  for (auto &[host, global] : device.table.globals)
    if (std::any_of(global.slots.begin(), global.slots.end(), is_in_file)) refresh(op, host, global);
}

// Kernels on any stream may follow, so the work is waited for.
template <class Plan> void set_up(const Site &site, Device &device, Plan plan) {
  Op op;
  op.site = site;
  op.device = &device;
  op.work.start(site, device, this_thread().own_stream(site, device), false);
  plan(op);
  op.work.finish();
}

bool has_slot(const Global &global, const void *symbol) {
  return std::any_of(global.slots.begin(), global.slots.end(), [&](const Slot &slot) { return slot.symbol == symbol; });
}

void declare(Table &table, const Registration &registration) {
  Global &global = table.globals[registration.host.begin];
  global.name = registration.name;
  global.bytes = std::max(global.bytes, registration.host.bytes());
  global.resident |= gives_value(registration) || registration.residence == OFFRAMP_RESIDENT_HERE;
  global.borrowed |= registration.residence == OFFRAMP_BORROWED;
  if (registration.slot && !has_slot(global, registration.slot))
    global.slots.push_back({registration.slot, immortal<Registry>().file_of(registration.slot)});
}

// Until the file that defines a variable has registered it, the host's present value has to do.
void make_resident(Op &op, const Registration &registration, Global &global) {
  const Range host = extent_of(registration.host.begin, global);
  EntryRef entry = find_whole(op, global.name, host);
  const bool is_new = !entry;
  if (is_new) entry = add_entry(op, global.name, host, mirror(op, global.name, host, host.begin));
  entry->lifetime = Lifetime::Resident;
  const Address device = host.begin + entry->allocation->offset;
  if (gives_value(registration) && !global.initialised) {
    global.initialised = registration.residence == OFFRAMP_RESIDENT;
    global.provisional_copy = device, global.provisional_value = registration.value;
    touch(op, entry->allocation);
    op.work.add({registration.value ? Move::ToDevice : Move::Zero, global.name, device, address_of(registration.value),
                 registration.host.bytes()});
  } else if (is_new) {
    op.work.add({Move::ToDevice, global.name, device, host.begin, host.bytes()});
  }
}

// What a static constructor's directives have left in the device's copy of a variable is not replaced by the host's.
void keep_if_changed(const Site &site, Device &device, const Registration &registration) {
  std::unique_lock<std::mutex> lock(device.table.mutex);
  const auto found = device.table.globals.find(registration.host.begin);
  if (found == device.table.globals.end() || found->second.initialised || !found->second.provisional_copy) return;
  Global &global = found->second;
  lock.unlock();
  std::vector<char> present(registration.host.bytes());
  check(site, GPU(DeviceSynchronize)(), "wait for the device");
  check(site, GPU(Memcpy)(present.data(), pointer_to(global.provisional_copy), present.size(), GPU(MemcpyDeviceToHost)),
        "read", registration.name);
  global.initialised = !holds(present.data(), global.provisional_value, present.size());
}

void plan_installation(Op &op, const std::vector<Registration> &registrations) {
  Table &table = op.device->table;
  Lock lock(table.mutex);
  for (const Registration &registration : registrations) declare(table, registration);
  for (bool defining : {true, false}) {
    for (const Registration &registration : registrations) {
      if (gives_value(registration) != defining) continue;
      Global &global = table.globals.at(registration.host.begin);
      if (global.resident && global.bytes && !memory_is_unified()) make_resident(op, registration, global);
      refresh(op, registration.host.begin, global);
    }
  }
}

} // namespace

void install_globals(const Site &site, Device &device) {
  Registry &registry = immortal<Registry>();
  if (const Site *requirement = registry.unified; requirement && !device.reaches_host_memory(*requirement))
    fail(*requirement, "the program requires unified shared memory, which device %d (%s) does not have", device.number,
         device.properties.name);
  if (registry.has_unfinished) registry.sample_unfinished();
  if (device.installed_globals == registry.count) return;
  Lock lock(device.installing);
  const std::vector<Registration> registrations = registry.since(device.installed_globals);
  select_device(site, device.number);
  for (const Registration &registration : registrations)
    if (gives_value(registration)) keep_if_changed(site, device, registration);
  set_up(site, device, [&](Op &op) { plan_installation(op, registrations); });
  device.installed_globals += registrations.size();
}

void open_file(const Site &site, Device &device, const void *state) {
  Lock lock(device.installing);
  if (device.table.open_files.count(state)) return;
  set_up(site, device, [&](Op &op) {
    for (const void *file : immortal<Registry>().reachable_from(state))
      if (!device.table.open_files.count(file)) plan_opening(op, file);
  });
}

void refresh_slots(Op &op, Range host) {
  auto &globals = op.device->table.globals;
  auto found = globals.upper_bound(host.begin);
  if (found != globals.begin()) --found;
  for (; found != globals.end() && found->first < host.end; ++found)
    if (extent_of(found->first, found->second).overlaps(host)) refresh(op, found->first, found->second);
}

bool is_global(const Table &table, Address address) {
  auto next = table.globals.upper_bound(address);
  return next != table.globals.begin() && extent_of(std::prev(next)->first, std::prev(next)->second).contains(address);
}

bool memory_is_unified() { return immortal<Registry>().unified != nullptr; }

} // namespace offramp_host

using namespace offramp_host;

void offramp_register_global(int residence, const char *name, offramp_address host, offramp_size bytes,
                             const void *slot) {
  const Range range{address_of(host), address_of(host) + bytes};
  if (!host) return;
  immortal<Registry>().add(
      {residence, name, range, slot, residence == OFFRAMP_RESIDENT ? snapshot(name, range) : nullptr});
}

void offramp_register_linked_file(const void *file) {
  Registry &registry = immortal<Registry>();
  Lock lock(registry.mutex);
  registry.linked_files.push_back(file);
}

void offramp_place_slot(const void *file, const void *slot) {
  Registry &registry = immortal<Registry>();
  Lock lock(registry.mutex);
  registry.files_of_slots[slot] = file;
}

void offramp_require_unified_memory(const char *file, int line) {
  const Site *none = nullptr, *site = new Site{file, line, "requires"};
  if (!immortal<Registry>().unified.compare_exchange_strong(none, site)) delete site;
}

void offramp_borrow_globals(offramp_op *op, const void *slot) {
  if (!complete_items(*op)) return;
  Lock lock(op->device->table.mutex);
  for (const auto &[host, global] : op->device->table.globals) {
    if (!global.borrowed || global.resident) continue;
    if (slot && !has_slot(global, slot)) continue;
    Piece piece;
    piece.flags = OFFRAMP_TOFROM | OFFRAMP_IMPLICIT;
    piece.name = global.name;
    piece.host = {host, host + global.bytes};
    piece.base = host;
    op->pieces.push_back(piece);
  }
}
