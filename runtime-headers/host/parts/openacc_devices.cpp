// The routines of openacc.h for devices and queues.
#include "op.h"

#include <sched.h>

using namespace offramp_host;

namespace {

acc_device_t resolved(acc_device_t type) {
  if (type == acc_device_current) type = this_thread().acc_type;
  if (type == acc_device_default) type = environment().acc_type;
  if (type == acc_device_default) return device_count() ? vendor::device_type : acc_device_host;
  return type == acc_device_not_host ? vendor::device_type : type;
}

// Whether `type` is our kind of GPU rather than the host. Without any GPU, the host stands in for every type.
bool means_gpu(const Site &site, acc_device_t type) {
  type = resolved(type);
  if (type == acc_device_host) return false;
  if (type != acc_device_nvidia && type != acc_device_radeon) fail(site, "%d is not a device type", type);
  if (falls_back(site)) return false;
  if (is_other_vendor(type))
    fail(site, "the device type is not available: this program was built for %s GPUs", vendor::company);
  return true;
}

// Asking about another device must not redirect the program's own library calls.
struct KeepsCurrentDevice {
  ~KeepsCurrentDevice() {
    if (const Device *device = opened_device(this_thread().acc_device)) (void)GPU(SetDevice)(device->number);
  }
};

// Null for the host and for a device that does not exist.
Device *described_device(const Site &site, int number, acc_device_t type) {
  if (type == acc_device_current) number = this_thread().acc_device;
  const bool exists = resolved(type) == vendor::device_type && number >= 0 && number < device_count();
  return exists ? &open_device(site, number) : nullptr;
}

void shut_down(const char *name, int number) {
  Device *device = opened_device(number);
  if (!device) return;
  {
    const RoutineOp op(OFFRAMP_OPENMP, name, number);
    offramp_offloads(op);
    Lock lock(device->table.mutex);
    for (auto next = device->table.entries.begin(); next != device->table.entries.end();) {
      const EntryRef entry = next++->second;
      if (entry->structured) fail(op->site, "'%s' is in use by a data construct that has not ended", entry->name);
      if (entry->lifetime != Lifetime::Resident) remove_entry(*op, entry);
    }
  }
  device->pool.reclaim(routine(name));
}

// The host has no queues.
Device *queue_device(const Site &site, int number) {
  if (acc_get_device_type() == acc_device_host) return nullptr;
  return &open_device(site, number);
}

bool is_idle(const char *name, int queue, int number) {
  const Site site = routine(name);
  const offramp_int known = acc_queue(site, queue);
  Device *device = queue_device(site, number);
  Stream *stream = device ? device->existing_queue(known) : nullptr;
  return !stream || stream->poll(site);
}

void wait(const char *name, const int *queue, int async, int number) {
  const RoutineOp op(OFFRAMP_OPENACC, name, number);
  queue ? offramp_wait_queue(op, *queue) : offramp_wait_all(op);
  offramp_async(op, async);
}

int current() { return this_thread().acc_device; }

void *stream_handle(const char *name, acc_device_t type, int queue) {
  if (acc_get_device_type() != type) return nullptr;
  const RoutineOp op(OFFRAMP_OPENACC, name);
  offramp_async(op, queue);
  if (!offramp_offloads(op)) return nullptr;
  // A copy of the program's own could read pageable memory before our callbacks have written it.
  Stream &stream = *op->work.stream;
  if (!stream.has_unseen_work.exchange(true) && Delivery::is_due()) stream.synchronize(op->site);
  return stream.handle;
}

struct DriverName {
  DriverName() {
    int version;
    check(routine("acc_get_property_string"), GPU(DriverGetVersion)(&version), "query the driver");
    std::snprintf(text, sizeof text, "%s %d", vendor::platform, version);
  }
  char text[32];
};

} // namespace

int acc_get_num_devices(acc_device_t dev_type) {
  if (dev_type == acc_device_not_host) return device_count();
  dev_type = resolved(dev_type);
  return dev_type == vendor::device_type ? device_count() : dev_type == acc_device_host;
}

void acc_set_device_type(acc_device_t dev_type) {
  const bool is_gpu = means_gpu(routine(__func__), dev_type);
  // The default stays the default, so that a missing GPU is still reported.
  if (dev_type == acc_device_current) return;
  this_thread().acc_type = is_gpu                           ? vendor::device_type
                           : dev_type == acc_device_default ? environment().acc_type
                                                            : acc_device_host;
}

acc_device_t acc_get_device_type(void) {
  const acc_device_t type = resolved(acc_device_current);
  return type == acc_device_host || device_count() == 0 ? acc_device_host : type;
}

void acc_set_device_num(int dev_num, acc_device_t dev_type) {
  // acc_device_none stands for every type.
  if (dev_type != acc_device_none) acc_set_device_type(dev_type);
  if (dev_type == acc_device_none ? device_count() == 0 : acc_get_device_type() == acc_device_host) return;
  const Site site = routine(__func__);
  this_thread().acc_device = open_device(site, dev_num < 0 ? environment().acc_device : dev_num).number;
  select_device(site, current());
}

int acc_get_device_num(acc_device_t dev_type) {
  dev_type = resolved(dev_type);
  if (dev_type == acc_device_host) return 0;
  return dev_type == vendor::device_type && device_count() ? current() : -1;
}

size_t acc_get_property(int dev_num, acc_device_t dev_type, acc_device_property_t property) {
  const Site site = routine(__func__);
  const KeepsCurrentDevice keeps;
  Device *device = described_device(site, dev_num, dev_type);
  if (property == acc_property_shared_memory_support) return !device && resolved(dev_type) == acc_device_host;
  if (device && property == acc_property_memory) return device->limits.memory_bytes;
  if (!device || property != acc_property_free_memory) return 0;
  size_t available, total;
  select_device(site, device->number);
  check(site, GPU(MemGetInfo)(&available, &total), "query the free memory");
  return available + device->pool.unused_bytes(site);
}

const char *acc_get_property_string(int dev_num, acc_device_t dev_type, acc_device_property_t property) {
  const KeepsCurrentDevice keeps;
  const Device *device = described_device(routine(__func__), dev_num, dev_type);
  if (!device) return resolved(dev_type) == acc_device_host && property == acc_property_name ? "host" : nullptr;
  if (property == acc_property_name) return device->properties.name;
  if (property == acc_property_vendor) return vendor::company;
  return property == acc_property_driver ? immortal<DriverName>().text : nullptr;
}

void acc_init(acc_device_t dev_type) { acc_init_device(current(), dev_type); }

void acc_init_device(int dev_num, acc_device_t dev_type) {
  const Site site = routine("acc_init");
  if (means_gpu(site, dev_type)) install_globals(site, open_device(site, dev_num));
}

void acc_shutdown(acc_device_t dev_type) {
  for (int number = 0; resolved(dev_type) == vendor::device_type && number < device_count(); number++)
    shut_down(__func__, number);
}

void acc_shutdown_device(int dev_num, acc_device_t dev_type) {
  if (resolved(dev_type) == vendor::device_type) shut_down(__func__, dev_num);
}

// For C and Fortran.
extern "C" int acc_on_device(acc_device_t dev_type) { return acc_on_device(int(dev_type)); }

int acc_async_test(int wait_arg) { return is_idle(__func__, wait_arg, current()); }
int acc_async_test_device(int wait_arg, int dev_num) { return is_idle(__func__, wait_arg, dev_num); }
int acc_async_test_all(void) { return acc_async_test_all_device(current()); }

int acc_async_test_all_device(int dev_num) {
  const Site site = routine("acc_async_test_all");
  bool all_idle = true;
  if (Device *device = queue_device(site, dev_num))
    for (Stream *queue : device->all_queues()) all_idle &= queue->poll(site);
  return all_idle;
}

void acc_wait(int wait_arg) { wait(__func__, &wait_arg, acc_async_sync, current()); }
void acc_wait_device(int wait_arg, int dev_num) { wait(__func__, &wait_arg, acc_async_sync, dev_num); }
void acc_wait_async(int wait_arg, int async_arg) { wait(__func__, &wait_arg, async_arg, current()); }
void acc_wait_device_async(int wait_arg, int async_arg, int dev_num) { wait(__func__, &wait_arg, async_arg, dev_num); }
void acc_wait_all(void) { wait(__func__, nullptr, acc_async_sync, current()); }
void acc_wait_all_device(int dev_num) { wait(__func__, nullptr, acc_async_sync, dev_num); }
void acc_wait_all_async(int async_arg) { wait(__func__, nullptr, async_arg, current()); }
void acc_wait_all_device_async(int async_arg, int dev_num) { wait(__func__, nullptr, async_arg, dev_num); }
void acc_async_wait(int wait_arg) { acc_wait(wait_arg); }
void acc_async_wait_all(void) { acc_wait_all(); }

int acc_wait_any(int count, int wait_arg[]) { return acc_wait_any_device(count, wait_arg, current()); }

int acc_wait_any_device(int count, int wait_arg[], int dev_num) {
  for (;; sched_yield()) {
    bool has_queue = false;
    for (int index = 0; index < count; index++) {
      if (wait_arg[index] == acc_async_sync) continue;
      if (is_idle("acc_wait_any", wait_arg[index], dev_num)) return index;
      has_queue = true;
    }
    if (!has_queue) return -1;
  }
}

int acc_get_default_async(void) { return this_thread().default_queue; }

void acc_set_default_async(int async_arg) {
  this_thread().default_queue = static_cast<int>(acc_queue(routine(__func__), async_arg));
}

void *acc_get_cuda_stream(int async_arg) { return stream_handle(__func__, acc_device_nvidia, async_arg); }
void *acc_get_hip_stream(int async_arg) { return stream_handle(__func__, acc_device_radeon, async_arg); }
