// What the runtime API's functions share. Each is written once, under CUDA's name, and has HIP's as an alias.
#pragma once

#include "counters.h"
#include "queue.h"
#include "settings.h"

#include <cuda_runtime_api.h>

// CUDA 12's header gives some functions a versioned name by a macro, which must be expanded first.
#define OFFRAMP_SIM_SYMBOL(function) #function
#define OFFRAMP_SIM_ALIAS(hip, cuda) extern "C" decltype(cuda) hip __attribute__((alias(OFFRAMP_SIM_SYMBOL(cuda))));
#define OFFRAMP_SIM_ALSO_HIP(name) OFFRAMP_SIM_ALIAS(hip##name, cuda##name)

namespace offramp_sim {

struct HostThread {
  int device;
  cudaError_t last_error;
};

extern __thread HostThread host_thread;

inline cudaError_t remember(cudaError_t error) {
  if (error != cudaSuccess && (error != cudaErrorNotReady || settings().chip.amd)) host_thread.last_error = error;
  return error;
}

// Runs the body of an API function under the lock.
template <class Body> cudaError_t api_call(Body body) {
  if (in_callback()) return remember(cudaErrorNotPermitted);
  const Lock lock;
  return remember(settings().devices ? body() : cudaErrorNoDevice);
}

// The same for one that asks about a device or a kernel.
template <class Body> cudaError_t query_call(Body body) {
  counters::add(&CallCounts::queries);
  return api_call(body);
}

// Null unless the stream is open.
Stream *stream_of(cudaStream_t handle);

// The same for one that takes a stream.
template <class Body> cudaError_t stream_call(cudaStream_t handle, Body body) {
  return api_call([&] {
    Stream *stream = stream_of(handle);
    return stream ? body(*stream) : cudaErrorInvalidResourceHandle;
  });
}

inline bool is_device(int device) { return device >= 0 && device < settings().devices; }

} // namespace offramp_sim
