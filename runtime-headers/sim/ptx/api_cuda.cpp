// The runtime API: what CUDA written by hand commonly calls, beyond the part that HIP shares. The link names any other.
#include "../api.h"
#include "../memory.h"

using namespace offramp_sim;

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *attributes, const void *pointer) {
  return api_call([&] {
    if (!attributes) return cudaErrorInvalidValue;
    const Allocation *allocation = arena.find(address_of(pointer));
    *attributes = {};
    attributes->type = !allocation || !allocation->allocated ? cudaMemoryTypeUnregistered
                       : allocation->space == Space::Pinned  ? cudaMemoryTypeHost
                       : allocation->space == Space::Managed ? cudaMemoryTypeManaged
                                                             : cudaMemoryTypeDevice;
    const bool is_known = attributes->type != cudaMemoryTypeUnregistered;
    attributes->device = is_known ? allocation->device : cudaInvalidDeviceId;
    attributes->devicePointer = is_known ? const_cast<void *>(pointer) : nullptr;
    attributes->hostPointer = attributes->type == cudaMemoryTypeDevice ? nullptr : const_cast<void *>(pointer);
    return cudaSuccess;
  });
}

cudaError_t cudaHostGetDevicePointer(void **device, void *host, unsigned) {
  return api_call([&] {
    const Allocation *allocation = arena.find(address_of(host));
    return device && allocation && allocation->host_may_touch() ? (*device = host, cudaSuccess) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaMallocPitch(void **pointer, size_t *pitch, size_t width, size_t height) {
  constexpr size_t row_align = 512;
  if (!pitch) return remember(cudaErrorInvalidValue);
  *pitch = round_up(width, row_align);
  return cudaMalloc(pointer, *pitch * height);
}

cudaError_t cudaMemset2D(void *to, size_t pitch, int value, size_t width, size_t height) {
  for (size_t row = 0; row < height; row++)
    if (const cudaError_t error = cudaMemset(static_cast<char *>(to) + row * pitch, value, width)) return error;
  return cudaSuccess;
}

// Allocating early and freeing late both keep a stream's order.
cudaError_t cudaMallocAsync(void **pointer, size_t bytes, cudaStream_t) { return cudaMalloc(pointer, bytes); }
cudaError_t cudaFreeAsync(void *pointer, cudaStream_t) { return cudaFree(pointer); }

// Programs call it before they end. Their memory stays valid here.
cudaError_t cudaDeviceReset() { return cudaDeviceSynchronize(); }

// ---- Hints, which change no result ----

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int) {
  return cudaStreamCreateWithFlags(stream, flags);
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, const void *kernel, int threads,
                                                                   size_t shared_bytes, unsigned) {
  return cudaOccupancyMaxActiveBlocksPerMultiprocessor(blocks, kernel, threads, shared_bytes);
}

cudaError_t cudaSetDeviceFlags(unsigned) { return cudaSuccess; }
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache) { return cudaSuccess; }
cudaError_t cudaFuncSetCacheConfig(const void *, cudaFuncCache) { return cudaSuccess; }

#if CUDART_VERSION >= 13000
cudaError_t cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, cudaMemLocation) { return cudaSuccess; }
#else
cudaError_t cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, int) { return cudaSuccess; }
#endif
