// The simulator's stand-in for HIP's header of this name: what HIP spells differently from CUDA.
#pragma once

#define OFFRAMP_SIM_API(name) hip##name
#include "../offramp_sim_api.h"

#define HIP_SYMBOL(name) (&(name))

enum hipDeviceAttribute_t {
  hipDeviceAttributeMaxThreadsPerBlock = 1,
  hipDeviceAttributeMaxBlockDimX = 2,
  hipDeviceAttributeMaxBlockDimY = 3,
  hipDeviceAttributeMaxBlockDimZ = 4,
  hipDeviceAttributeMaxGridDimX = 5,
  hipDeviceAttributeMaxGridDimY = 6,
  hipDeviceAttributeMaxGridDimZ = 7,
  hipDeviceAttributeMaxSharedMemoryPerBlock = 8,
  hipDeviceAttributeWarpSize = 10,
  hipDeviceAttributeMultiprocessorCount = 16,
  hipDeviceAttributeMaxThreadsPerMultiProcessor = 39,
  hipDeviceAttributeComputeCapabilityMajor = 75,
  hipDeviceAttributeComputeCapabilityMinor = 76,
  hipDeviceAttributeManagedMemory = 83,
  hipDeviceAttributePageableMemoryAccess = 88,
  hipDeviceAttributeSharedMemPerBlockOptin = 97,
};

enum hipLimit_t { hipLimitStackSize = 0 };

using hipDeviceProp_t = offramp_sim::DeviceProperties;

constexpr hipError_t hipErrorOutOfMemory = hipErrorMemoryAllocation;
constexpr hipError_t hipErrorInvalidHandle = hipErrorInvalidResourceHandle;
constexpr unsigned hipHostMallocDefault = 0, hipHostMallocPortable = 1, hipHostMallocMapped = 2;

extern "C" {
hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device);
hipError_t hipDeviceGetLimit(size_t *bytes, hipLimit_t limit);
hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t bytes);
hipError_t hipHostMalloc(void **pointer, size_t bytes, unsigned flags = hipHostMallocDefault);
hipError_t hipHostFree(void *pointer);
}
