// Where each block of managed memory would reside, and the bytes that would move when it is touched.
//
// Most host code is not instrumented, so the system's page tables tell what was touched: a chunk is a shared mapping,
// which keeps its contents when its pages are dropped from them.
#include "managed.h"
#include "settings.h"

#include <algorithm>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>
#include <vector>

namespace offramp_sim::migration {
namespace {

// What NVIDIA's driver moves at a fault, and what Linux maps at one.
constexpr size_t block_bytes = size_t{64} << 10;
constexpr int nowhere = -2;

struct Block {
  int place = nowhere;
  KernelCounts *last_kernel = nullptr;
};

struct Chunk {
  uintptr_t begin, end;
  std::vector<Block> blocks;
};

struct State {
  const int page_map = settings().profiled ? open("/proc/self/pagemap", O_RDONLY | O_CLOEXEC) : -1;
  std::vector<Chunk> chunks;
  std::vector<uint64_t> pages;
};

State &state() {
  static auto &once = *new State;
  return once;
}

void *at(uintptr_t address) { return reinterpret_cast<void *>(address); }

void map_afresh(uintptr_t begin, uintptr_t end, int sharing) {
  const int flags = sharing | MAP_ANONYMOUS | MAP_FIXED | MAP_NORESERVE;
  if (mmap(at(begin), end - begin, PROT_READ | PROT_WRITE, flags, -1, 0) == MAP_FAILED)
    stop("cannot map managed memory");
}

template <class Touched> void for_each_touched(Touched touched) {
  constexpr uint64_t present = uint64_t{1} << 63;
  const size_t page = static_cast<size_t>(getpagesize()), per_block = block_bytes / page;
  std::vector<uint64_t> &pages = state().pages;
  for (Chunk &chunk : state().chunks) {
    pages.assign(chunk.blocks.size() * per_block, 0);
    const off_t offset = static_cast<off_t>(chunk.begin / page * sizeof present);
    if (pread(state().page_map, pages.data(), pages.size() * sizeof present, offset) < 0) continue;
    for (size_t index = 0; index < pages.size(); index++) {
      if (!(pages[index] & present)) continue;
      touched(chunk.blocks[index / per_block]);
      index |= per_block - 1;
    }
    madvise(at(chunk.begin), chunk.end - chunk.begin, MADV_DONTNEED);
  }
}

} // namespace

// A child of `fork` would write to its parent's memory. On a GPU it has none of it.
void watch(const Allocation &chunk) {
  if (state().page_map < 0) return;
  const uintptr_t begin = round_up(chunk.base, block_bytes),
                  end = (chunk.base + chunk.bytes) / block_bytes * block_bytes;
  map_afresh(begin, end, MAP_SHARED);
  madvise(at(begin), end - begin, MADV_DONTFORK);
  state().chunks.push_back({begin, end, std::vector<Block>((end - begin) / block_bytes)});
}

void unwatch(const Allocation &chunk) {
  settle_host();
  auto &chunks = state().chunks;
  const auto found =
      std::find_if(chunks.begin(), chunks.end(), [&](const Chunk &own) { return arena.at(own.begin) == &chunk; });
  if (found == chunks.end()) return;
  map_afresh(found->begin, found->end, MAP_PRIVATE);
  chunks.erase(found);
}

// A large object starts a block and has its last one to itself.
void disregard(uintptr_t begin, size_t bytes) {
  if (state().page_map >= 0 && begin % block_bytes == 0 && bytes > block_bytes / 4)
    madvise(at(begin), round_up(bytes, block_bytes), MADV_DONTNEED);
}

void settle_host() {
  for_each_touched([](Block &block) {
    if (block.place >= 0 && block.last_kernel) block.last_kernel->migrated_to_host += block_bytes;
    block.place = host;
  });
}

void settle_kernel(int device, KernelCounts &kernel) {
  for_each_touched([&](Block &block) {
    if (block.place != device && block.place != nowhere) kernel.migrated_to_device += block_bytes;
    block = {device, &kernel};
  });
}

void prefetch(uintptr_t begin, size_t bytes, int place) {
  settle_host();
  for (Chunk &chunk : state().chunks)
    for (uintptr_t next = std::max(begin / block_bytes * block_bytes, chunk.begin);
         next < std::min(begin + bytes, chunk.end); next += block_bytes)
      chunk.blocks[(next - chunk.begin) / block_bytes].place = place;
}

} // namespace offramp_sim::migration
