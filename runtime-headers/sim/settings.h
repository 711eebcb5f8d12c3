// The chip that the simulator imitates, and what the environment asks of it.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace offramp_sim {

// Whether kernels are nvcc's PTX, which `ptx/` executes, or the host compiler's code, which `native/` calls.
#ifdef OFFRAMP_CUDA_SIM
constexpr bool executes_ptx = true;
#else
constexpr bool executes_ptx = false;
#endif

constexpr int max_devices = 16;
constexpr unsigned max_block_threads = 1024;

// As in "sm_90".
extern const char chip_name[];

struct Chip {
  const char *name;
  bool amd;
  int major, minor;
  unsigned warp_size, threads_per_multiprocessor;
  size_t shared_bytes;        // What a block gets without asking.
  size_t shared_opt_in_bytes; // What it can get at most.
  size_t argument_bytes;

  unsigned block_limit(int axis) const { return axis == 2 && !amd ? 64 : max_block_threads; }
  unsigned grid_limit(int axis) const { return axis == 0 || amd ? INT32_MAX : 65535; }
};

// How many of the kernels' accesses are counted.
enum class Counting { None, Sample, All };

struct Settings {
  Chip chip;
  int devices;
  size_t memory_bytes;
  bool races, seeded, unified, concurrent_managed, profiled;
  uint64_t seed;
  Counting counting;
};

const Settings &settings();

// The seeded sequence. The caller holds the simulator's lock.
uint64_t random_below(uint64_t limit);

} // namespace offramp_sim
