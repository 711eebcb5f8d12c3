// The simulator's stand-in for CUDA's header of this name: what CUDA spells differently from HIP.
#pragma once

#define OFFRAMP_SIM_API(name) cuda##name
#include "offramp_sim_api.h"

#define CUDART_CB

typedef enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock = 1,
  cudaDevAttrMaxBlockDimX = 2,
  cudaDevAttrMaxBlockDimY = 3,
  cudaDevAttrMaxBlockDimZ = 4,
  cudaDevAttrMaxGridDimX = 5,
  cudaDevAttrMaxGridDimY = 6,
  cudaDevAttrMaxGridDimZ = 7,
  cudaDevAttrMaxSharedMemoryPerBlock = 8,
  cudaDevAttrWarpSize = 10,
  cudaDevAttrMultiProcessorCount = 16,
  cudaDevAttrMaxThreadsPerMultiProcessor = 39,
  cudaDevAttrComputeCapabilityMajor = 75,
  cudaDevAttrComputeCapabilityMinor = 76,
  cudaDevAttrManagedMemory = 83,
  cudaDevAttrPageableMemoryAccess = 88,
  cudaDevAttrConcurrentManagedAccess = 89,
  cudaDevAttrMaxSharedMemoryPerBlockOptin = 97,
} cudaDeviceAttr;

typedef enum cudaLimit { cudaLimitStackSize = 0, cudaLimitMallocHeapSize = 2 } cudaLimit;

typedef struct offramp_sim_properties cudaDeviceProp;

OFFRAMP_SIM_CONSTANT(unsigned, cudaHostAllocDefault, 0)
OFFRAMP_SIM_CONSTANT(unsigned, cudaHostAllocPortable, 1)
OFFRAMP_SIM_CONSTANT(unsigned, cudaHostAllocMapped, 2)

OFFRAMP_SIM_C cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int device);
OFFRAMP_SIM_C cudaError_t cudaDeviceGetLimit(size_t *bytes, cudaLimit limit);
OFFRAMP_SIM_C cudaError_t cudaDeviceSetLimit(cudaLimit limit, size_t bytes);
OFFRAMP_SIM_C cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned flags);
OFFRAMP_SIM_C cudaError_t cudaFreeHost(void *pointer);
