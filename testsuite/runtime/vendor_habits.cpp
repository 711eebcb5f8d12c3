// env: OFFRAMP_SIM_MEMORY=1M
// env: LIBOMPTARGET_HEAP_SIZE=100000
// flags: -Wl,--wrap=cudaLaunchKernel,--wrap=hipLaunchKernel
// What the vendors' libraries do, and what a program that calls them too relies on.
#include "directives.h"

#ifdef OFFRAMP_HIP
#define GPU(name) hip##name
#define WRAPPED(kind, name) __##kind##_hip##name
#else
#define GPU(name) cuda##name
#define WRAPPED(kind, name) __##kind##_cuda##name
#endif

static bool launch_needs_room;
static int resident = 3;

extern "C" {
decltype(GPU(LaunchKernel)) WRAPPED(real, LaunchKernel);
GPU(Error_t)
WRAPPED(wrap, LaunchKernel)(const void *kernel, dim3 grid, dim3 block, void **values, size_t bytes, GPU(Stream_t) in) {
  size_t available, total;
  GPU(MemGetInfo)(&available, &total);
  if (launch_needs_room && available < total / 2) return GPU(ErrorMemoryAllocation);
  return WRAPPED(real, LaunchKernel)(kernel, grid, block, values, bytes, in);
}
}

static void a_poll_leaves_no_error() {
  Acc().async(1).enter().run([] {});
  CHECK(!acc_async_test(1) && GPU(GetLastError)() == GPU(Success));
  acc_wait(1);
}

static int current_device() {
  int device;
  CHECK(GPU(GetDevice)(&device) == GPU(Success));
  return device;
}

static void library_calls_go_to_the_directives_device() {
  Omp().device(1).enter().run([] {});
  CHECK(current_device() == 1);
  Omp().device(0).translate(&resident);
  CHECK(current_device() == 0);
  acc_get_property(1, acc_device_not_host, acc_property_free_memory);
  CHECK(current_device() == 0);
}

static void the_pool_is_emptied_for_whatever_needs_room() {
  static char first[600000], second[800000], global[500000];
  Omp().map(alloc, first).enter();
  Omp().map(alloc, second).enter();
  launch_needs_room = true;
  Omp().enter().run([] {});
  launch_needs_room = false;
  Omp().map(alloc, second).enter();
  offramp_register_global(OFFRAMP_RESIDENT, "global", global, sizeof global, nullptr);
  CHECK(present(global));
}

static void the_heap_has_the_size_asked_for() {
  void *blocks[2];
  Omp().map(from, blocks).enter().run([](void **out) { out[0] = malloc(90000), out[1] = malloc(90000); }, blocks);
  CHECK(blocks[0] && !blocks[1] == (acc_get_device_type() == acc_device_nvidia));
}

int main() {
  offramp_register_global(OFFRAMP_RESIDENT, "resident", &resident, sizeof resident, nullptr);
  a_poll_leaves_no_error();
  library_calls_go_to_the_directives_device();
  the_pool_is_emptied_for_whatever_needs_room();
  the_heap_has_the_size_asked_for();
  std::puts("PASS");
}
