#include "device.h"

#include "per_thread.h"
#include "profile.h"

#include <dlfcn.h>

extern "C" int omp_get_level() noexcept __attribute__((weak));

namespace offramp_host {
namespace {

void finish_at_exit() {
  const Site site = routine("exit");
  for (int number = 0; number < device_count(); number++)
    if (Device *device = opened_device(number)) device->pool.finish_work(site);
  profile::finish_timings();
}

struct Machine {
  Machine() {
    if (!is_first_copy())
      fail(routine("start"), "a shared library would start a second runtime, with a present table of its own; link the "
                             "program with -shared-libofframp, and build all its parts for one backend");
    if (environment().offload == Offload::Disabled) return;
    error = GPU(GetDeviceCount)(&count);
    if (error != GPU(Success)) {
      count = 0;
      absence = GPU(GetErrorString)(error);
      obstacle = vendor::obstacle(error);
      (void)GPU(GetLastError)();
    }
    devices = new std::atomic<Device *>[count]();
  }

  void stop_if_obstructed(const Site &site) const {
    if (!obstacle) return;
    fail(site,
         "there is a GPU, but this program cannot use it: %s (%s)\n  help: %s\n"
         "  help: OMP_TARGET_OFFLOAD=disabled runs the program on the host",
         obstacle, GPU(GetErrorName)(error), remedy_for(error));
  }

  int count = 0;
  GPU(Error_t) error = GPU(Success);
  const char *obstacle = nullptr;
  const char *absence = "none was found";
  std::atomic<Device *> *devices = nullptr;
  std::mutex opening;
  bool finishes_at_exit = false;
  std::atomic<bool> reported_absence{false};
};

// Tasks and the threads of a parallel region inherit the default device, so the host's OpenMP library keeps it for us.
// The bias tells our values from its own, and keeps it from clamping them.
struct InheritedDevice {
  static constexpr int bias = 1 << 20;
  int (*get)() = reinterpret_cast<int (*)()>(host_library_routine("omp_get_default_device"));
  void (*set)(int) = reinterpret_cast<void (*)(int)>(host_library_routine("omp_set_default_device"));
  std::atomic<bool> in_use{false};
};

} // namespace

Device::Device(const Site &site, int device_number) : number(device_number), limits(), pool(device_number) {
  constexpr const char *action = "query the device";
  auto attribute = [&](auto which) {
    int value;
    check(site, GPU(DeviceGetAttribute)(&value, which, number), action);
    return value;
  };
  select_device(site, number);
  check(site, vendor::set_heap(environment().heap_bytes), "set the heap's size");
  if (environment().stack_bytes && vendor::can_size_stack)
    check(site, vendor::set_stack(environment().stack_bytes), "set the stack's size");
  else if (environment().stack_bytes)
    say(site, "warning: LIBOMPTARGET_STACK_SIZE has no effect before ROCm 5.3, and recursion has 16 KiB of stack");
  check(site, GPU(GetDeviceProperties)(&properties, number), action);
  default_shared_bytes = attribute(vendor::shared_bytes);
  shares_managed_memory = attribute(vendor::concurrent_managed_access);
  limits.device = number;
  limits.warp_size = attribute(vendor::warp_size);
  limits.multiprocessors = attribute(vendor::multiprocessors);
  limits.threads_per_multiprocessor = attribute(vendor::threads_per_multiprocessor);
  limits.shared_bytes = std::max<size_t>(default_shared_bytes, attribute(vendor::shared_bytes_opted_in));
  limits.memory_bytes = properties.totalGlobalMem;
  if (vendor::needs_coarse_pages(properties)) pool.coarse_pages.start(site);
  OFFRAMP_TRACE(site, "open device %d, %s", number, properties.name);
}

Stream &Device::queue(const Site &site, offramp_int queue) {
  Lock lock(mutex);
  Stream *&stream = queues[queue];
  if (!stream) stream = new Stream(site, number);
  return *stream;
}

Stream *Device::existing_queue(offramp_int queue) {
  Lock lock(mutex);
  auto found = queues.find(queue);
  return found == queues.end() ? nullptr : found->second;
}

std::vector<Stream *> Device::all_queues(std::vector<Stream *> room) {
  Lock lock(mutex);
  room.clear();
  for (const auto &queue : queues) room.push_back(queue.second);
  return room;
}

Stream &Device::take_stream(const Site &site) {
  Lock lock(mutex);
  if (idle_streams.empty()) return *new Stream(site, number);
  Stream *stream = idle_streams.back();
  idle_streams.pop_back();
  return *stream;
}

void Device::give_back(Stream &stream) {
  Lock lock(mutex);
  idle_streams.push_back(&stream);
}

void *Device::allocate(const Site &site, size_t bytes) {
  Block block = pool.allocate(site, site.name, bytes);
  if (!block) return nullptr;
  Lock lock(mutex);
  owned.emplace(block.used.begin, block);
  return pointer_to(block.used.begin);
}

bool Device::free(void *pointer) {
  Lock lock(mutex);
  auto found = owned.find(address_of(pointer));
  if (found == owned.end()) return false;
  pool.retire(found->second);
  owned.erase(found);
  return true;
}

// A program that is told of no devices goes on to use the host, and says nothing.
int device_count() {
  const Machine &machine = immortal<Machine>();
  if (machine.obstacle && this_thread().acc_type != acc_device_host) machine.stop_if_obstructed(routine("start"));
  return machine.count;
}

Device *opened_device(int number) {
  Machine &machine = immortal<Machine>();
  return number >= 0 && number < machine.count ? machine.devices[number].load() : nullptr;
}

Device &open_device(const Site &site, int number) {
  if (Device *device = opened_device(number)) return *device;
  Machine &machine = immortal<Machine>();
  if (number < 0 || number >= machine.count)
    fail(site,
         "there is no device %d: the number of devices is %d\n  help: devices count from 0; check the `device` clause, "
         "OMP_DEFAULT_DEVICE and ACC_DEVICE_NUM",
         number, machine.count);
  Lock lock(machine.opening);
  if (!machine.devices[number]) machine.devices[number] = new Device(site, number);
  // Registered after the vendor's own handlers, so that it runs before them.
  if (!machine.finishes_at_exit) std::atexit(finish_at_exit);
  machine.finishes_at_exit = true;
  return *machine.devices[number];
}

bool falls_back(const Site &site) {
  Machine &machine = immortal<Machine>();
  if (machine.count > 0) return false;
  if (environment().offload == Offload::Disabled) return true;
  machine.stop_if_obstructed(site);
  if (environment().offload == Offload::Mandatory)
    fail(site, "OMP_TARGET_OFFLOAD is mandatory, but there is no GPU (%s)", machine.absence);
  if (!machine.reported_absence.exchange(true))
    std::fprintf(stderr, "offramp: no GPU (%s): running on the host\n", machine.absence);
  return true;
}

HostThread::HostThread()
    : omp_device(environment().omp_device), acc_device(environment().acc_device), acc_type(environment().acc_type) {}

HostThread::~HostThread() {
  taskwait(routine("thread exit"));
  for (Stream *stream : streams)
    if (stream) opened_device(stream->device)->give_back(*stream);
}

Stream &HostThread::stream_at(const Site &site, Device &device, size_t index) {
  if (streams.empty()) streams.resize(device_count() * (1 + task_streams));
  Stream *&stream = streams[device.number * (1 + task_streams) + index];
  if (!stream) stream = &device.take_stream(site);
  return *stream;
}

Stream &HostThread::own_stream(const Site &site, Device &device) { return stream_at(site, device, 0); }

Stream &HostThread::task_stream(const Site &site, Device &device) {
  return stream_at(site, device, 1 + tasks_started++ % task_streams);
}

void HostThread::taskwait(const Site &site) {
  for (const MarkRef &task : tasks) task->wait(site);
  tasks.clear();
  dependences.clear();
}

HostThread &this_thread() { return PerThread<HostThread>::get(); }

int omp_default_device() {
  InheritedDevice &inherited = immortal<InheritedDevice>();
  if (!inherited.in_use) return this_thread().omp_device;
  int stored = inherited.get();
  return stored > InheritedDevice::bias / 2 ? stored - InheritedDevice::bias : environment().omp_device;
}

void set_omp_default_device(int number) {
  InheritedDevice &inherited = immortal<InheritedDevice>();
  this_thread().omp_device = number;
  if (!inherited.get || !inherited.set) return;
  inherited.set(std::clamp(number, -InheritedDevice::bias / 4, InheritedDevice::bias) + InheritedDevice::bias);
  inherited.in_use = true;
}

int acc_current_device(const Site &site) {
  const HostThread &thread = this_thread();
  if (thread.acc_type == acc_device_host) return -1;
  if (falls_back(site)) return -1;
  if (is_other_vendor(thread.acc_type))
    fail(site, "the device type is not available: this program was built for %s GPUs", vendor::company);
  return thread.acc_device;
}

bool Device::reaches_host_memory(const Site &site) const {
  int reaches;
  check(site, vendor::reaches_host_memory(&reaches, number), "query the device");
  return reaches;
}

offramp_int acc_queue(const Site &site, offramp_int queue) {
  if (queue == acc_async_noval) return this_thread().default_queue;
  if (queue == acc_async_default) return 0;
  if (queue < 0 && queue != acc_async_sync) fail(site, "%lld is not a queue", static_cast<long long>(queue));
  return queue;
}

// RTLD_NEXT would not do: it may find another copy of this runtime in a shared library.
void *host_library_routine(const char *name) {
  Dl_info found;
  void *landmark = dlsym(RTLD_DEFAULT, "omp_get_level");
  if (!landmark || !dladdr(landmark, &found)) return nullptr;
  void *library = dlopen(found.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
  return library ? dlsym(library, name) : nullptr;
}

bool in_host_parallel_region() { return omp_get_level && omp_get_level() > 0; }

} // namespace offramp_host
