// The runtime API: kernels and their launches.
#include "api.h"
#include "managed.h"
#include "scheduler.h"

#include <algorithm>
#include <string.h>
#include <vector>

namespace offramp_sim {
namespace {

size_t dynamic_limit(const Kernel &kernel) {
  const size_t opted = kernel.opted_in_bytes[host_thread.device];
  return opted && !settings().chip.amd ? opted : settings().chip.shared_bytes - kernel.static_shared_bytes;
}

template <class Body> cudaError_t with_kernel(const void *handle, Body body) {
  Kernel *kernel = find_kernel(handle);
  return kernel ? body(*kernel) : cudaErrorInvalidDeviceFunction;
}

bool fits_chip(dim3 grid, dim3 block) {
  const Chip &chip = settings().chip;
  const unsigned blocks[] = {grid.x, grid.y, grid.z}, threads[] = {block.x, block.y, block.z};
  for (int axis = 0; axis < 3; axis++) {
    if (!blocks[axis] || blocks[axis] > chip.grid_limit(axis)) return false;
    if (!threads[axis] || threads[axis] > chip.block_limit(axis)) return false;
    // AMD's hardware is told a grid's size in threads, in 32 bits.
    if (chip.amd && uint64_t{blocks[axis]} * threads[axis] > UINT32_MAX) return false;
  }
  return block.x * block.y * block.z <= max_block_threads;
}

size_t argument_bytes(const Kernel &kernel) {
  size_t bytes = 0;
  for (const detail::Parameter *each = kernel.parameters; each->size; each++)
    bytes = round_up(bytes, each->align) + each->size;
  return bytes;
}

class KernelTask final : public Task {
public:
  KernelTask(const Kernel &kernel, const Launch &asked) : launch(asked) {
    size_t align = 1;
    for (const detail::Parameter *each = kernel.parameters; each->size; each++) align = std::max(align, each->align);
    storage.resize(argument_bytes(kernel) + align);
    const uintptr_t first = round_up(address_of(storage.data()), align);
    uintptr_t at = first;
    for (const detail::Parameter *each = kernel.parameters; each->size; at += each++->size) {
      at = round_up(at, each->align);
      pointers.push_back(memcpy(reinterpret_cast<void *>(at), asked.arguments[each - kernel.parameters], each->size));
    }
    launch.arguments = pointers.data();
    launch.argument_bytes = {first, at};
  }

  void run() override { run_grid(launch), unfinished_kernels--; }

private:
  Launch launch;
  std::vector<char> storage;
  std::vector<void *> pointers;
};

cudaError_t launch_on(Stream &stream, const Kernel &kernel, dim3 grid, dim3 block, void **arguments,
                      size_t shared_bytes) {
  const Chip &chip = settings().chip;
  if (stream.device != host_thread.device) return cudaErrorInvalidResourceHandle;
  if (!fits_chip(grid, block)) return cudaErrorInvalidConfiguration;
  if (shared_bytes > dynamic_limit(kernel) || block.x * block.y * block.z > kernel.max_threads)
    return cudaErrorInvalidValue;
  if (argument_bytes(kernel) > chip.argument_bytes || (kernel.parameters->size && !arguments))
    return cudaErrorInvalidValue;
  const size_t shared_limit = kernel.opted_in_bytes[stream.device] ? chip.shared_opt_in_bytes : chip.shared_bytes;
  const Index blocks{grid.x, grid.y, grid.z}, threads{block.x, block.y, block.z};
  const Launch launch{&kernel, arguments, {}, blocks, threads, shared_bytes, shared_limit, stream.device};
  counters::add(&CallCounts::launches);
  unfinished_kernels++;
  submit(stream, new KernelTask(kernel, launch));
  return cudaSuccess;
}

cudaError_t set_attribute(Kernel &kernel, cudaFuncAttribute attribute, int value) {
  if (attribute == cudaFuncAttributePreferredSharedMemoryCarveout)
    return value >= -1 && value <= 100 ? cudaSuccess : cudaErrorInvalidValue;
  if (attribute != cudaFuncAttributeMaxDynamicSharedMemorySize || value < 0 ||
      static_cast<size_t>(value) + kernel.static_shared_bytes > settings().chip.shared_opt_in_bytes)
    return cudaErrorInvalidValue;
  kernel.opted_in_bytes[host_thread.device] = static_cast<size_t>(value);
  return cudaSuccess;
}

int resident_blocks(unsigned threads, size_t shared_bytes) {
  constexpr size_t most = 16;
  const Chip &chip = settings().chip;
  if (threads > max_block_threads) return 0;
  size_t blocks = chip.threads_per_multiprocessor / round_up(threads, chip.warp_size);
  if (shared_bytes && chip.shared_opt_in_bytes / shared_bytes < blocks)
    blocks = chip.shared_opt_in_bytes / shared_bytes;
  return static_cast<int>(blocks < most ? blocks : most);
}

} // namespace

} // namespace offramp_sim

using namespace offramp_sim;

cudaError_t cudaLaunchKernel(const void *handle, dim3 grid, dim3 block, void **arguments, size_t shared_bytes,
                             cudaStream_t stream) {
  return stream_call(stream, [&](Stream &on) {
    return with_kernel(handle,
                       [&](Kernel &kernel) { return launch_on(on, kernel, grid, block, arguments, shared_bytes); });
  });
}

// Only a GPU's assembler knows the registers, which read as 0.
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *handle) {
  return query_call([&] {
    if (!attributes) return cudaErrorInvalidValue;
    return with_kernel(handle, [&](Kernel &kernel) {
      *attributes = {};
      attributes->sharedSizeBytes = kernel.static_shared_bytes;
      attributes->ptxVersion = attributes->binaryVersion = 10 * settings().chip.major + settings().chip.minor;
      attributes->localSizeBytes = kernel.local_bytes;
      attributes->maxThreadsPerBlock = static_cast<int>(kernel.max_threads);
      attributes->maxDynamicSharedSizeBytes = static_cast<int>(dynamic_limit(kernel));
      return cudaSuccess;
    });
  });
}

cudaError_t cudaFuncSetAttribute(const void *handle, cudaFuncAttribute attribute, int value) {
  return api_call(
      [&] { return with_kernel(handle, [&](Kernel &kernel) { return set_attribute(kernel, attribute, value); }); });
}

cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *handle, int threads,
                                                          size_t shared_bytes) {
  return query_call([&] {
    if (!blocks || threads < 1) return cudaErrorInvalidValue;
    return with_kernel(handle, [&](Kernel &kernel) {
      *blocks = resident_blocks(static_cast<unsigned>(threads), shared_bytes + kernel.static_shared_bytes);
      return cudaSuccess;
    });
  });
}

OFFRAMP_SIM_ALSO_HIP(LaunchKernel)
OFFRAMP_SIM_ALSO_HIP(FuncGetAttributes)
OFFRAMP_SIM_ALSO_HIP(FuncSetAttribute)
OFFRAMP_SIM_ALSO_HIP(OccupancyMaxActiveBlocksPerMultiprocessor)
