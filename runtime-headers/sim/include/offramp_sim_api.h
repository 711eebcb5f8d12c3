// The runtime API that CUDA and HIP share. The including header defines OFFRAMP_SIM_API to add the vendor's prefix.
// C and C++.
#pragma once

#include <stddef.h>

#ifdef __cplusplus
#include "offramp_sim_memory.h"
#define OFFRAMP_SIM_OR(value) = value
#define OFFRAMP_SIM_C extern "C"
#define OFFRAMP_SIM_CONSTANT(Type, name, value) constexpr Type name = value;
#else
#define OFFRAMP_SIM_OR(value)
#define OFFRAMP_SIM_C extern
#define OFFRAMP_SIM_CONSTANT(Type, name, value) enum { name = value };
#endif

#define __host__
#define __device__
#define __global__
#define __constant__
#define __launch_bounds__(...)
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
// Empty, as in HIP, because the standard library writes __attribute__((__noinline__)).
#define __noinline__

typedef struct dim3 {
  unsigned x, y, z;
#ifdef __cplusplus
  constexpr dim3(unsigned width = 1, unsigned height = 1, unsigned depth = 1) : x(width), y(height), z(depth) {}
#endif
} dim3;

struct CUstream_st;
struct CUevent_st;

struct offramp_sim_properties {
  char name[256];
  char gcnArchName[256];
  size_t totalGlobalMem, sharedMemPerBlock, sharedMemPerBlockOptin;
  int warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3];
  int major, minor, multiProcessorCount, maxThreadsPerMultiProcessor, managedMemory;
};

#pragma push_macro("API")
#undef API
#define API OFFRAMP_SIM_API

// Both vendors give these the same numbers.
typedef enum API(Error_t) {
  API(Success) = 0,
  API(ErrorInvalidValue) = 1,
  API(ErrorMemoryAllocation) = 2,
  API(ErrorInitializationError) = 3,
  API(ErrorInvalidConfiguration) = 9,
  API(ErrorInvalidPitchValue) = 12,
  API(ErrorInvalidSymbol) = 13,
  API(ErrorInvalidMemcpyDirection) = 21,
  API(ErrorInsufficientDriver) = 35,
  API(ErrorInvalidDeviceFunction) = 98,
  API(ErrorNoDevice) = 100,
  API(ErrorInvalidDevice) = 101,
  API(ErrorInvalidResourceHandle) = 400,
  API(ErrorNotReady) = 600,
  API(ErrorLaunchOutOfResources) = 701,
  API(ErrorNotPermitted) = 800,
} API(Error_t);

typedef enum API(MemcpyKind) {
  API(MemcpyHostToHost),
  API(MemcpyHostToDevice),
  API(MemcpyDeviceToHost),
  API(MemcpyDeviceToDevice),
  API(MemcpyDefault),
} API(MemcpyKind);

typedef enum API(FuncAttribute) {
  API(FuncAttributeMaxDynamicSharedMemorySize) = 8,
  API(FuncAttributePreferredSharedMemoryCarveout) = 9,
} API(FuncAttribute);

typedef struct API(FuncAttributes) {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, maxDynamicSharedSizeBytes, ptxVersion, binaryVersion;
} API(FuncAttributes);

typedef struct CUstream_st *API(Stream_t);
typedef struct CUevent_st *API(Event_t);
typedef void (*API(HostFn_t))(void *data);
typedef void (*API(StreamCallback_t))(API(Stream_t) stream, API(Error_t) status, void *data);

OFFRAMP_SIM_CONSTANT(unsigned, API(StreamDefault), 0)
OFFRAMP_SIM_CONSTANT(unsigned, API(StreamNonBlocking), 1)
OFFRAMP_SIM_CONSTANT(unsigned, API(EventDefault), 0)
OFFRAMP_SIM_CONSTANT(unsigned, API(EventBlockingSync), 1)
OFFRAMP_SIM_CONSTANT(unsigned, API(EventDisableTiming), 2)
OFFRAMP_SIM_CONSTANT(unsigned, API(MemAttachGlobal), 1)
OFFRAMP_SIM_CONSTANT(int, API(CpuDeviceId), -1)

#ifdef __cplusplus
extern "C" {
#endif

API(Error_t) API(GetLastError)(void);
API(Error_t) API(PeekAtLastError)(void);
const char *API(GetErrorName)(API(Error_t) error);
const char *API(GetErrorString)(API(Error_t) error);

API(Error_t) API(GetDeviceCount)(int *count);
API(Error_t) API(GetDevice)(int *device);
API(Error_t) API(SetDevice)(int device);
API(Error_t) API(GetDeviceProperties)(struct offramp_sim_properties *properties, int device);
API(Error_t) API(DriverGetVersion)(int *version);
API(Error_t) API(RuntimeGetVersion)(int *version);
API(Error_t) API(DeviceSynchronize)(void);

API(Error_t) API(Malloc)(void **pointer, size_t bytes);
API(Error_t) API(MallocHost)(void **pointer, size_t bytes);
API(Error_t) API(MallocManaged)(void **pointer, size_t bytes, unsigned flags OFFRAMP_SIM_OR(API(MemAttachGlobal)));
API(Error_t)
API(MemPrefetchAsync)(const void *memory, size_t bytes, int device, API(Stream_t) stream OFFRAMP_SIM_OR(nullptr));
API(Error_t) API(Free)(void *pointer);
API(Error_t) API(MemGetInfo)(size_t *available, size_t *total);

API(Error_t) API(Memcpy)(void *to, const void *from, size_t bytes, API(MemcpyKind) kind);
API(Error_t)
API(MemcpyAsync)
(void *to, const void *from, size_t bytes, API(MemcpyKind) kind, API(Stream_t) stream OFFRAMP_SIM_OR(nullptr));
API(Error_t)
API(Memcpy2D)
(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, API(MemcpyKind) kind);
API(Error_t)
API(Memcpy2DAsync)
(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width, size_t height, API(MemcpyKind) kind,
 API(Stream_t) stream OFFRAMP_SIM_OR(nullptr));
API(Error_t) API(MemcpyPeer)(void *to, int to_device, const void *from, int from_device, size_t bytes);
API(Error_t)
API(MemcpyPeerAsync)
(void *to, int to_device, const void *from, int from_device, size_t bytes,
 API(Stream_t) stream OFFRAMP_SIM_OR(nullptr));
API(Error_t)
API(MemcpyToSymbol)
(const void *symbol, const void *from, size_t bytes, size_t offset OFFRAMP_SIM_OR(0),
 API(MemcpyKind) kind OFFRAMP_SIM_OR(API(MemcpyHostToDevice)));
API(Error_t)
API(MemcpyToSymbolAsync)
(const void *symbol, const void *from, size_t bytes, size_t offset, API(MemcpyKind) kind,
 API(Stream_t) stream OFFRAMP_SIM_OR(nullptr));
API(Error_t) API(GetSymbolAddress)(void **address, const void *symbol);
API(Error_t) API(Memset)(void *to, int value, size_t bytes);
API(Error_t) API(MemsetAsync)(void *to, int value, size_t bytes, API(Stream_t) stream OFFRAMP_SIM_OR(nullptr));

API(Error_t) API(StreamCreate)(API(Stream_t) * stream);
API(Error_t) API(StreamCreateWithFlags)(API(Stream_t) * stream, unsigned flags);
API(Error_t) API(StreamDestroy)(API(Stream_t) stream);
API(Error_t) API(StreamSynchronize)(API(Stream_t) stream);
API(Error_t) API(StreamQuery)(API(Stream_t) stream);
API(Error_t) API(StreamWaitEvent)(API(Stream_t) stream, API(Event_t) event, unsigned flags OFFRAMP_SIM_OR(0));
API(Error_t) API(StreamAddCallback)(API(Stream_t) stream, API(StreamCallback_t) callback, void *data, unsigned flags);
API(Error_t) API(LaunchHostFunc)(API(Stream_t) stream, API(HostFn_t) function, void *data);

API(Error_t) API(EventCreate)(API(Event_t) * event);
API(Error_t) API(EventCreateWithFlags)(API(Event_t) * event, unsigned flags);
API(Error_t) API(EventDestroy)(API(Event_t) event);
API(Error_t) API(EventRecord)(API(Event_t) event, API(Stream_t) stream OFFRAMP_SIM_OR(nullptr));
API(Error_t) API(EventSynchronize)(API(Event_t) event);
API(Error_t) API(EventQuery)(API(Event_t) event);
API(Error_t) API(EventElapsedTime)(float *milliseconds, API(Event_t) start, API(Event_t) end);

// `kernel` is the result of offramp_sim::kernel_handle.
API(Error_t)
API(LaunchKernel)
(const void *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes OFFRAMP_SIM_OR(0),
 API(Stream_t) stream OFFRAMP_SIM_OR(nullptr));
/* Whether the address lies in memory that the simulator gave out. */
int offramp_sim_has_allocated(const void *address);

API(Error_t) API(FuncGetAttributes)(API(FuncAttributes) * attributes, const void *kernel);
API(Error_t) API(FuncSetAttribute)(const void *kernel, API(FuncAttribute) attribute, int value);
API(Error_t)
API(OccupancyMaxActiveBlocksPerMultiprocessor)(int *blocks, const void *kernel, int block_size, size_t shared_bytes);

#ifdef __cplusplus
}
#endif

#pragma pop_macro("API")
