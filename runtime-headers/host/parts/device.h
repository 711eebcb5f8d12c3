// The devices, and which of them and of their streams a host thread uses.
#pragma once

#include "pinned.h"
#include "table.h"

namespace offramp_host {

struct Kernel {
  offramp_limits limits;
  size_t dynamic_shared_allowed; // Without a further opt-in.
  // On one multiprocessor, by threads and dynamic shared memory.
  std::map<std::pair<unsigned, size_t>, int> resident_teams;
};

struct Device {
  Device(const Site &site, int device_number);

  // OpenACC's queues belong to the device. `queue` is no special value but acc_async_noval.
  Stream &queue(const Site &site, offramp_int queue);
  Stream *existing_queue(offramp_int queue);
  // In `room`, whose memory is reused.
  std::vector<Stream *> all_queues(std::vector<Stream *> room = {});

  Stream &take_stream(const Site &site);
  void give_back(Stream &stream);

  // Memory that the program owns. Null if memory is short; false if `pointer` did not come from here.
  void *allocate(const Site &site, size_t bytes);
  bool free(void *pointer);

  // Whether kernels can use memory from plain `malloc`.
  bool reaches_host_memory(const Site &site) const;

  const int number;
  offramp_limits limits;
  size_t default_shared_bytes;
  // Whether the host may touch managed memory while a kernel runs. Only then can it be prefetched.
  bool shares_managed_memory;
  vendor::Properties properties;
  Pool pool;
  PinnedPool pinned;
  Table table;

  std::mutex kernels_mutex;
  std::map<const void *, Kernel> kernels;

  std::mutex installing;
  std::atomic<size_t> installed_globals{0};
  Address locks = 0;

private:
  std::mutex mutex;
  std::map<offramp_int, Stream *> queues;
  std::vector<Stream *> idle_streams;
  std::map<Address, Block> owned;
};

int device_count();
// Fails unless `number` is a device's.
Device &open_device(const Site &site, int number);
// Null if nothing has used the device.
Device *opened_device(int number);
// Whether there is no device. Then it says so once, or stops the program if OMP_TARGET_OFFLOAD asks for that or a GPU
// is there but cannot be used.
bool falls_back(const Site &site);

// What the sibling tasks so far have done to one address.
struct Dependence {
  MarkRef writer;
  std::vector<MarkRef> readers;
};

struct HostThread {
  HostThread();
  ~HostThread();

  Stream &own_stream(const Site &site, Device &device);
  // The streams for deferred OpenMP work take turns.
  Stream &task_stream(const Site &site, Device &device);
  void taskwait(const Site &site);

  std::vector<MarkRef> tasks;
  std::map<Address, Dependence> dependences;

  int omp_device, acc_device;
  acc_device_t acc_type;
  int default_queue = 0;

private:
  static constexpr size_t task_streams = 4;

  Stream &stream_at(const Site &site, Device &device, size_t index);

  std::vector<Stream *> streams;
  size_t tasks_started = 0;
};

HostThread &this_thread();

int omp_default_device();
void set_omp_default_device(int number);
// The device that OpenACC directives use on this thread, or -1 for the host.
int acc_current_device(const Site &site);
inline bool is_other_vendor(acc_device_t type) {
  return (type == acc_device_nvidia || type == acc_device_radeon) && type != vendor::device_type;
}
// Resolves the special values. The result is acc_async_sync, acc_async_noval or a queue's number.
offramp_int acc_queue(const Site &site, offramp_int queue);

// The host OpenMP library's routine of a name that we define too, or null.
void *host_library_routine(const char *name);
bool in_host_parallel_region();

} // namespace offramp_host
