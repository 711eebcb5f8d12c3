// The simulator's stand-in for HIP's header of this name: what HIP spells differently from CUDA.
#pragma once

#define OFFRAMP_SIM_API(name) hip##name
#include "../offramp_sim_api.h"

#define HIP_SYMBOL(name) (&(name))

typedef enum hipDeviceAttribute_t {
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
  hipDeviceAttributeConcurrentManagedAccess = 89,
  hipDeviceAttributeSharedMemPerBlockOptin = 97,
} hipDeviceAttribute_t;

typedef enum hipLimit_t { hipLimitStackSize = 0 } hipLimit_t;

typedef struct offramp_sim_properties hipDeviceProp_t;

OFFRAMP_SIM_CONSTANT(hipError_t, hipErrorOutOfMemory, hipErrorMemoryAllocation)
OFFRAMP_SIM_CONSTANT(hipError_t, hipErrorInvalidHandle, hipErrorInvalidResourceHandle)
OFFRAMP_SIM_CONSTANT(unsigned, hipHostMallocDefault, 0)
OFFRAMP_SIM_CONSTANT(unsigned, hipHostMallocPortable, 1)
OFFRAMP_SIM_CONSTANT(unsigned, hipHostMallocMapped, 2)

OFFRAMP_SIM_C hipError_t hipDeviceGetAttribute(int *value, hipDeviceAttribute_t attribute, int device);
OFFRAMP_SIM_C hipError_t hipDeviceGetLimit(size_t *bytes, hipLimit_t limit);
OFFRAMP_SIM_C hipError_t hipDeviceSetLimit(hipLimit_t limit, size_t bytes);
OFFRAMP_SIM_C hipError_t hipHostMalloc(void **pointer, size_t bytes,
                                       unsigned flags OFFRAMP_SIM_OR(hipHostMallocDefault));
OFFRAMP_SIM_C hipError_t hipHostFree(void *pointer);
