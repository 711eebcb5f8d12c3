// The runtime API: errors, devices and their properties.
#include "access.h"
#include "api.h"

#include <stdio.h>

namespace offramp_sim {

__thread HostThread host_thread;

namespace {

// Few, so that grids that are sized to fill the chip stay quick, yet have several blocks.
constexpr int multiprocessors = 4;

struct ErrorText {
  cudaError_t error;
  const char *cuda_name, *hip_name, *meaning;
};

#define OFFRAMP_SIM_ERROR(name, meaning)                                                                               \
  { cuda##name, "cuda" #name, "hip" #name, meaning }
constexpr ErrorText error_texts[] = {
    OFFRAMP_SIM_ERROR(Success, "no error"),
    OFFRAMP_SIM_ERROR(ErrorInvalidValue, "invalid argument"),
    OFFRAMP_SIM_ERROR(ErrorMemoryAllocation, "out of memory"),
    OFFRAMP_SIM_ERROR(ErrorInitializationError, "initialization error"),
    OFFRAMP_SIM_ERROR(ErrorInvalidConfiguration, "invalid configuration argument"),
    OFFRAMP_SIM_ERROR(ErrorInvalidPitchValue, "invalid pitch argument"),
    OFFRAMP_SIM_ERROR(ErrorInvalidSymbol, "invalid device symbol"),
    OFFRAMP_SIM_ERROR(ErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
    OFFRAMP_SIM_ERROR(ErrorInsufficientDriver, "the driver is too old for the runtime"),
    OFFRAMP_SIM_ERROR(ErrorInvalidDeviceFunction, "invalid device function"),
    OFFRAMP_SIM_ERROR(ErrorNoDevice, "no device is detected"),
    OFFRAMP_SIM_ERROR(ErrorInvalidDevice, "invalid device ordinal"),
    OFFRAMP_SIM_ERROR(ErrorInvalidResourceHandle, "invalid resource handle"),
    OFFRAMP_SIM_ERROR(ErrorNotReady, "device not ready"),
    OFFRAMP_SIM_ERROR(ErrorLaunchOutOfResources, "too many resources requested for launch"),
    OFFRAMP_SIM_ERROR(ErrorNotPermitted, "operation not permitted"),
};

ErrorText text_of(cudaError_t error) {
  for (const ErrorText &text : error_texts)
    if (text.error == error) return text;
  const char *unknown = "unrecognized error code";
  return {error, unknown, unknown, unknown};
}

cudaDeviceProp properties() {
  const Chip &chip = settings().chip;
  cudaDeviceProp made{};
  snprintf(made.name, sizeof made.name, "offramp simulator (%s)", chip.name);
#ifndef OFFRAMP_CUDA_SIM
  snprintf(made.gcnArchName, sizeof made.gcnArchName, "%s", chip.amd ? chip.name : "");
#endif
  made.totalGlobalMem = settings().memory_bytes;
  made.sharedMemPerBlock = chip.shared_bytes;
  made.sharedMemPerBlockOptin = chip.shared_opt_in_bytes;
  made.warpSize = static_cast<int>(chip.warp_size);
  made.maxThreadsPerBlock = max_block_threads;
  for (int axis = 0; axis < 3; axis++) {
    made.maxThreadsDim[axis] = static_cast<int>(chip.block_limit(axis));
    made.maxGridSize[axis] = static_cast<int>(chip.grid_limit(axis));
  }
  made.major = chip.major;
  made.minor = chip.minor;
  made.multiProcessorCount = multiprocessors;
  made.maxThreadsPerMultiProcessor = static_cast<int>(chip.threads_per_multiprocessor);
  made.managedMemory = 1;
  return made;
}

// Negative for an unknown attribute.
int attribute_of(const cudaDeviceProp &device, cudaDeviceAttr attribute) {
  switch (attribute) {
  case cudaDevAttrMaxThreadsPerBlock: return device.maxThreadsPerBlock;
  case cudaDevAttrMaxBlockDimX:
  case cudaDevAttrMaxBlockDimY:
  case cudaDevAttrMaxBlockDimZ: return device.maxThreadsDim[attribute - cudaDevAttrMaxBlockDimX];
  case cudaDevAttrMaxGridDimX:
  case cudaDevAttrMaxGridDimY:
  case cudaDevAttrMaxGridDimZ: return device.maxGridSize[attribute - cudaDevAttrMaxGridDimX];
  case cudaDevAttrMaxSharedMemoryPerBlock: return static_cast<int>(device.sharedMemPerBlock);
  case cudaDevAttrWarpSize: return device.warpSize;
  case cudaDevAttrMultiProcessorCount: return device.multiProcessorCount;
  case cudaDevAttrMaxThreadsPerMultiProcessor: return device.maxThreadsPerMultiProcessor;
  case cudaDevAttrComputeCapabilityMajor: return device.major;
  case cudaDevAttrComputeCapabilityMinor: return device.minor;
  case cudaDevAttrManagedMemory: return device.managedMemory;
  case cudaDevAttrMaxSharedMemoryPerBlockOptin: return static_cast<int>(device.sharedMemPerBlockOptin);
  case cudaDevAttrConcurrentManagedAccess: return settings().concurrent_managed;
  case cudaDevAttrPageableMemoryAccess: return reach_host_memory();
  default: return -1;
  }
}

template <class T> cudaError_t answer(T *result, const T &value) {
  if (!result) return cudaErrorInvalidValue;
  *result = value;
  return cudaSuccess;
}

} // namespace
} // namespace offramp_sim

using namespace offramp_sim;

cudaError_t cudaPeekAtLastError() { return host_thread.last_error; }

cudaError_t cudaGetLastError() {
  const cudaError_t error = host_thread.last_error;
  host_thread.last_error = cudaSuccess;
  return error;
}

const char *cudaGetErrorName(cudaError_t error) {
  return settings().chip.amd ? text_of(error).hip_name : text_of(error).cuda_name;
}

const char *cudaGetErrorString(cudaError_t error) { return text_of(error).meaning; }

cudaError_t cudaGetDeviceCount(int *count) {
  if (count) *count = 0;
  return query_call([&] { return answer(count, settings().devices); });
}

cudaError_t cudaGetDevice(int *device) {
  return query_call([&] { return answer(device, host_thread.device); });
}

cudaError_t cudaSetDevice(int device) {
  return api_call([&] { return is_device(device) ? answer(&host_thread.device, device) : cudaErrorInvalidDevice; });
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp *result, int device) {
  return query_call([&] { return is_device(device) ? answer(result, properties()) : cudaErrorInvalidDevice; });
}

cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device) {
  return query_call([&] {
    if (!is_device(device)) return cudaErrorInvalidDevice;
    const int found = attribute_of(properties(), attribute);
    return found < 0 ? cudaErrorInvalidValue : answer(value, found);
  });
}

// The releases whose behaviour is imitated: HIP 5.2 and CUDA 13.0.
cudaError_t cudaRuntimeGetVersion(int *version) {
  return remember(answer(version, settings().chip.amd ? 50200000 : 13000));
}

cudaError_t cudaDriverGetVersion(int *version) { return cudaRuntimeGetVersion(version); }

cudaError_t cudaDeviceSynchronize() {
  counters::add(&CallCounts::waits);
  return api_call([] { return finish_device(host_thread.device), cudaSuccess; });
}

OFFRAMP_SIM_ALSO_HIP(PeekAtLastError)
OFFRAMP_SIM_ALSO_HIP(GetLastError)
OFFRAMP_SIM_ALSO_HIP(GetErrorName)
OFFRAMP_SIM_ALSO_HIP(GetErrorString)
OFFRAMP_SIM_ALSO_HIP(GetDeviceCount)
OFFRAMP_SIM_ALSO_HIP(GetDevice)
OFFRAMP_SIM_ALSO_HIP(SetDevice)
OFFRAMP_SIM_ALSO_HIP(GetDeviceProperties)
OFFRAMP_SIM_ALSO_HIP(DeviceGetAttribute)
OFFRAMP_SIM_ALSO_HIP(RuntimeGetVersion)
OFFRAMP_SIM_ALSO_HIP(DriverGetVersion)
OFFRAMP_SIM_ALSO_HIP(DeviceSynchronize)
