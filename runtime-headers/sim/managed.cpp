#include "managed.h"

#include "api.h"
#include "mode.h"

#include <algorithm>
#include <offramp_sim_memory.h>
#include <string.h>
#include <sys/mman.h>

namespace offramp_sim {

size_t unfinished_kernels;

namespace {

constexpr size_t cell = Allocation::cell_bytes;

size_t cells_of(size_t bytes) { return round_up(bytes, cell) / cell; }

Allocation &chunk_from(void *memory) {
  Allocation *chunk = allocation_from(memory);
  if (!chunk || chunk->space != Space::Managed) stop("%p is not the start of managed memory", memory);
  return *chunk;
}

cudaError_t queue_prefetch(const void *memory, size_t bytes, int place, cudaStream_t handle) {
  return stream_call(handle, [&](Stream &stream) {
    if (place != migration::host && !is_device(place)) return cudaErrorInvalidDevice;
    if (!settings().concurrent_managed) return cudaErrorInvalidDevice;
    submit(stream, make_task([=] { migration::prefetch(address_of(memory), bytes, place); }));
    return cudaSuccess;
  });
}

} // namespace

bool Allocation::cells_hold(uintptr_t address, size_t size) const {
  if (!size) return true;
  const size_t first = (address - base) / cell, last = (address + size - 1 - base) / cell;
  for (size_t index = first; index < last; index++)
    if (cells[index] != cell) return false;
  return cells[last] > static_cast<int>((address + size - 1) % cell);
}

Text describe_in_pool(const Allocation &chunk, uintptr_t address, size_t bytes) {
  const int8_t *cells = chunk.cells;
  size_t index = (address - chunk.base) / cell;
  if (cells[index] == Allocation::freed) return text("in managed memory that has been freed");
  if (!cells[index] && index && cells[index - 1] > 0) index--;
  if (!cells[index]) return text("in managed memory, outside any object");
  size_t first = index, last = index;
  while (first && cells[first - 1] > 0) first--;
  while (cells[last + 1] > 0) last++;
  const uintptr_t begin = chunk.base + first * cell, end = chunk.base + last * cell + cells[last];
  return describe_against(text("an object (%zu bytes of managed memory)", size_t{end - begin}), begin, end, address,
                          bytes);
}

void start_pool(void *memory) {
  const Lock lock;
  Allocation &chunk = chunk_from(memory);
  chunk.cells = static_cast<int8_t *>(reserve(cells_of(chunk.bytes) + 1));
  if (!chunk.cells) stop("cannot reserve address space for managed memory; see `ulimit -v`");
  migration::watch(chunk);
}

void end_pool(void *memory) {
  const Lock lock;
  Allocation &chunk = chunk_from(memory);
  migration::unwatch(chunk);
  munmap(chunk.cells, cells_of(chunk.bytes) + 1);
  chunk.cells = nullptr;
}

// No two objects share a cell, so it needs no lock, and a thread need not wait for another's kernel.
void resize_object(void *object, size_t before, size_t bytes) {
  const uintptr_t begin = address_of(object);
  const Allocation &chunk = *arena.at(begin);
  int8_t *cells = chunk.cells + (begin - chunk.base) / cell;
  const size_t kept = std::min(before, bytes) / cell;
  if (bytes < before) memset(cells + kept, Allocation::freed, cells_of(before) - kept);
  if (!bytes) return;
  memset(cells + kept, cell, bytes / cell - kept);
  cells[cells_of(bytes)] = 0;
  cells[bytes / cell] = static_cast<int8_t>(bytes % cell);
  if (bytes <= before) return;
  poison(begin + before, bytes - before);
  migration::disregard(begin + before, bytes - before);
}

bool is_calling() { return mode.simulator; }

} // namespace offramp_sim

using namespace offramp_sim;

#if CUDART_VERSION >= 13000
cudaError_t cudaMemPrefetchAsync(const void *memory, size_t bytes, cudaMemLocation to, unsigned, cudaStream_t stream) {
  return queue_prefetch(memory, bytes, to.type == cudaMemLocationTypeDevice ? to.id : migration::host, stream);
}
#else
cudaError_t cudaMemPrefetchAsync(const void *memory, size_t bytes, int device, cudaStream_t stream) {
  return queue_prefetch(memory, bytes, device, stream);
}
OFFRAMP_SIM_ALSO_HIP(MemPrefetchAsync)
#endif
