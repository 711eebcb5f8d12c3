// The runtime API: variables of the device, which the host names by its stand-ins for them.
#include "../api.h"
#include "registry.h"

using namespace offramp_sim;

namespace {

// The address of `bytes` at `offset` in the variable.
cudaError_t find_part(char *&part, const void *symbol, size_t offset, size_t bytes) {
  return api_call([&] {
    ptx::Variable *variable = ptx::find_variable(symbol);
    if (!variable) return cudaErrorInvalidSymbol;
    if (offset > variable->bytes || bytes > variable->bytes - offset) return cudaErrorInvalidValue;
    part = reinterpret_cast<char *>(variable->address_on(host_thread.device) + offset);
    return cudaSuccess;
  });
}

} // namespace

cudaError_t cudaGetSymbolAddress(void **address, const void *symbol) {
  return address ? find_part(*reinterpret_cast<char **>(address), symbol, 0, 0) : remember(cudaErrorInvalidValue);
}

cudaError_t cudaGetSymbolSize(size_t *bytes, const void *symbol) {
  return api_call([&] {
    const ptx::Variable *variable = ptx::find_variable(symbol);
    return !variable ? cudaErrorInvalidSymbol : bytes ? (*bytes = variable->bytes, cudaSuccess) : cudaErrorInvalidValue;
  });
}

cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  char *to;
  if (const cudaError_t error = find_part(to, symbol, offset, bytes)) return error;
  return cudaMemcpy(to, from, bytes, kind);
}

cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t stream) {
  char *to;
  if (const cudaError_t error = find_part(to, symbol, offset, bytes)) return error;
  return cudaMemcpyAsync(to, from, bytes, kind, stream);
}

cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  char *from;
  if (const cudaError_t error = find_part(from, symbol, offset, bytes)) return error;
  return cudaMemcpy(to, from, bytes, kind);
}

cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t bytes, size_t offset, cudaMemcpyKind kind,
                                      cudaStream_t stream) {
  char *from;
  if (const cudaError_t error = find_part(from, symbol, offset, bytes)) return error;
  return cudaMemcpyAsync(to, from, bytes, kind, stream);
}
