// All that the host runtime knows about the differences between CUDA, HIP and the simulator.
#pragma once

#ifdef OFFRAMP_HIP
#if !defined(OFFRAMP_SIM) && !defined(__HIP_PLATFORM_AMD__)
#define __HIP_PLATFORM_AMD__
#endif
#include <hip/hip_runtime_api.h>
#define GPU(name) hip##name
#else
#include <cuda_runtime_api.h>
#define GPU(name) cuda##name
#endif

#if defined(OFFRAMP_SIM) || defined(OFFRAMP_CUDA_SIM)
#define OFFRAMP_ON_SIMULATOR
#include <offramp_sim_memory.h>
#endif

#include "../../include/openacc.h"

#include <cerrno>
#include <cstring>
#include <dlfcn.h>
#include <unistd.h>

namespace offramp_host::vendor {

#ifdef OFFRAMP_HIP
constexpr const char *company = "AMD", *platform = "HIP";
constexpr acc_device_t device_type = acc_device_radeon;
constexpr auto out_of_memory = hipErrorOutOfMemory;
constexpr auto warp_size = hipDeviceAttributeWarpSize;
constexpr auto multiprocessors = hipDeviceAttributeMultiprocessorCount;
constexpr auto threads_per_multiprocessor = hipDeviceAttributeMaxThreadsPerMultiProcessor;
constexpr auto shared_bytes = hipDeviceAttributeMaxSharedMemoryPerBlock;
constexpr auto shared_bytes_opted_in = shared_bytes;
constexpr auto concurrent_managed_access = hipDeviceAttributeConcurrentManagedAccess;
constexpr size_t largest_stack = size_t{128} << 10;
using Properties = hipDeviceProp_t;
#else
constexpr const char *company = "NVIDIA", *platform = "CUDA";
constexpr acc_device_t device_type = acc_device_nvidia;
constexpr auto out_of_memory = cudaErrorMemoryAllocation;
constexpr auto warp_size = cudaDevAttrWarpSize;
constexpr auto multiprocessors = cudaDevAttrMultiProcessorCount;
constexpr auto threads_per_multiprocessor = cudaDevAttrMaxThreadsPerMultiProcessor;
constexpr auto shared_bytes = cudaDevAttrMaxSharedMemoryPerBlock;
constexpr auto shared_bytes_opted_in = cudaDevAttrMaxSharedMemoryPerBlockOptin;
constexpr auto concurrent_managed_access = cudaDevAttrConcurrentManagedAccess;
constexpr size_t largest_stack = size_t{512} << 10;
using Properties = cudaDeviceProp;
#endif

// Why a GPU that is there cannot be used, given how counting the devices failed. Null if there is none, or no driver.
inline const char *obstacle(GPU(Error_t) error) {
  const int code = error;
#ifdef OFFRAMP_HIP
  // HIP says one of these whenever it cannot open the kernel's driver.
  constexpr int no_device = 100, invalid_device = 101;
  if (code != no_device && code != invalid_device) return GPU(GetErrorString)(error);
  const bool is_denied = access("/dev/kfd", R_OK | W_OK) != 0 && errno == EACCES;
  return is_denied ? "this user may not open /dev/kfd, which takes membership of its group" : nullptr;
#else
  constexpr int stub_library = 34, insufficient_driver = 35, no_device = 100, system_call_failed = 304, unknown = 999;
  int verdict = code;
  if (code == insufficient_driver) {
    // CUDA says this of a missing driver too, and before it looks for a GPU. So the driver itself is asked.
    void *driver = dlopen("libcuda.so.1", RTLD_LAZY);
    const auto start = driver ? reinterpret_cast<int (*)(unsigned)>(dlsym(driver, "cuInit")) : nullptr;
    verdict = start ? start(0) : no_device;
  }
  if (verdict == no_device || verdict == stub_library) return nullptr;
  // These are also what the driver's library says on a machine that lacks the kernel's module.
  if ((verdict == unknown || verdict == system_call_failed) && access("/dev/nvidiactl", F_OK) != 0) return nullptr;
  return GPU(GetErrorString)(error);
#endif
}

// Whether kernels can use memory from plain `malloc`.
inline GPU(Error_t) reaches_host_memory(int *answer, int device) {
#ifdef OFFRAMP_HIP
  return hipDeviceGetAttribute(answer, hipDeviceAttributePageableMemoryAccess, device);
#else
  return cudaDeviceGetAttribute(answer, cudaDevAttrPageableMemoryAccess, device);
#endif
}

// Whether the address lies in device, managed or pinned memory.
inline bool has_allocated(const void *address) {
#if defined(OFFRAMP_SIM)
  return offramp_sim_has_allocated(address);
#elif defined(OFFRAMP_HIP)
  // Plain host memory is an error before ROCm 6, and has no device pointer since.
  hipPointerAttribute_t attributes{};
  if (hipPointerGetAttributes(&attributes, address) == hipSuccess) return attributes.devicePointer;
  static_cast<void>(hipGetLastError());
  return false;
#else
  cudaPointerAttributes attributes{};
  if (cudaPointerGetAttributes(&attributes, address) == cudaSuccess)
    return attributes.type != cudaMemoryTypeUnregistered;
  static_cast<void>(cudaGetLastError());
  return false;
#endif
}

// Host memory that kernels on every device can write.
inline GPU(Error_t) allocate_pinned(void **pointer, size_t bytes) {
#ifdef OFFRAMP_HIP
  return hipHostMalloc(pointer, bytes, hipHostMallocPortable | hipHostMallocMapped);
#else
  return cudaHostAlloc(pointer, bytes, cudaHostAllocPortable | cudaHostAllocMapped);
#endif
}

// Moves managed memory to a device, or to the host for -1.
inline GPU(Error_t) prefetch(const void *memory, size_t bytes, int device, GPU(Stream_t) stream) {
#if CUDART_VERSION >= 13000
  cudaMemLocation place{};
  place.type = device < 0 ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice;
  place.id = device < 0 ? 0 : device;
  return cudaMemPrefetchAsync(memory, bytes, place, 0, stream);
#else
  return GPU(MemPrefetchAsync)(memory, bytes, device < 0 ? GPU(CpuDeviceId) : device, stream);
#endif
}

// Managed memory ends with the context that allocated it, and CUDA's library lets go of that before shared libraries'
// destructors run. The driver keeps a context for as long as anyone holds it.
inline void keep_context() {
#if !defined(OFFRAMP_HIP) && !defined(OFFRAMP_ON_SIMULATOR)
  void *driver = dlopen("libcuda.so.1", RTLD_LAZY), *context;
  const auto retain =
      reinterpret_cast<int (*)(void **, int)>(driver ? dlsym(driver, "cuDevicePrimaryCtxRetain") : nullptr);
  int device;
  if (retain && cudaGetDevice(&device) == cudaSuccess) retain(&context, device);
#endif
}

// Has a thread of the driver's call `function` after the stream's earlier work, and before its later work.
template <void (*function)(void *)> GPU(Error_t) call_in_stream(GPU(Stream_t) stream, void *data) {
#ifdef OFFRAMP_HIP
  // The library of HIP 5.2 lacks hipLaunchHostFunc.
  const hipStreamCallback_t callback = [](hipStream_t, hipError_t status, void *argument) {
    if (status == hipSuccess) function(argument);
  };
#else
  const cudaHostFn_t callback = function;
#endif
#ifdef OFFRAMP_ON_SIMULATOR
  offramp_sim::run_only_when_awaited(reinterpret_cast<const void *>(callback));
#endif
#ifdef OFFRAMP_HIP
  return hipStreamAddCallback(stream, callback, data, 0);
#else
  return cudaLaunchHostFunc(stream, callback, data);
#endif
}

// Whether the chip's kernels look up an address before a floating-point atomic; see offramp_atomic.h.
inline bool needs_coarse_pages([[maybe_unused]] const Properties &properties) {
#ifdef OFFRAMP_HIP
  return std::strncmp(properties.gcnArchName, "gfx90a", 6) == 0;
#else
  return false;
#endif
}

#if !defined(OFFRAMP_HIP) || defined(OFFRAMP_SIM) || HIP_VERSION >= 50300000
constexpr bool can_size_stack = true;
inline GPU(Error_t) get_stack(size_t *bytes) { return GPU(DeviceGetLimit)(bytes, GPU(LimitStackSize)); }
inline GPU(Error_t) set_stack(size_t bytes) { return GPU(DeviceSetLimit)(GPU(LimitStackSize), bytes); }
#else
// The compiler allots 16 KiB for recursion, and that is final.
constexpr bool can_size_stack = false;
inline hipError_t get_stack(size_t *) { return hipErrorUnsupportedLimit; }
inline hipError_t set_stack(size_t) { return hipErrorUnsupportedLimit; }
#endif

// A size of 0 asks for the usual one. AMD's heap grows as it is used.
inline GPU(Error_t) set_heap([[maybe_unused]] size_t heap_bytes) {
#ifndef OFFRAMP_HIP
  if (heap_bytes) return cudaDeviceSetLimit(cudaLimitMallocHeapSize, heap_bytes);
  // CUDA's own 8 MiB leave a few bytes for each of a large chip's threads. It is too late if the program's own kernels
  // have used the heap, and a size that the program has chosen stands.
  size_t present = 0;
  if (cudaDeviceGetLimit(&present, cudaLimitMallocHeapSize) != cudaSuccess ||
      (present == size_t{8} << 20 && cudaDeviceSetLimit(cudaLimitMallocHeapSize, size_t{256} << 20) != cudaSuccess))
    static_cast<void>(cudaGetLastError());
#endif
  return GPU(Success);
}

// Lets the simulator check accesses against the parts of pooled memory that are in use, and copies against the host's
// memory. Freed objects wait their turn there, so that a stale pointer stays invalid for a while.
#ifdef OFFRAMP_ON_SIMULATOR
using offramp_sim::end_pool;
using offramp_sim::is_calling;
using offramp_sim::reachable_bytes;
using offramp_sim::resize_object;
using offramp_sim::restrict_allocation;
using offramp_sim::start_pool;
constexpr size_t quarantine_bytes = size_t{32} << 20;
#else
inline size_t reachable_bytes(const void *, size_t bytes, bool) { return bytes; }
inline void restrict_allocation(void *, void *, size_t, const char *) {}
inline void start_pool(void *) {}
inline void end_pool(void *) {}
inline void resize_object(void *, size_t, size_t) {}
inline bool is_calling() { return false; }
constexpr size_t quarantine_bytes = 0;
#endif

} // namespace offramp_host::vendor
