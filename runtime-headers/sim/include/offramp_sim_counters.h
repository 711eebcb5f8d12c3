// What the simulator has counted so far. Queued kernels count once they have run.
#pragma once

namespace offramp_sim {

struct KernelCounts {
  // A request is one load, store or atomic of a warp. It moves each 32-byte sector that any of its lanes touches.
  unsigned long long requests, sectors, bytes_used;
  // Passes through the 32 banks of shared memory, beyond those that a request's size needs.
  unsigned long long bank_conflicts;
  bool is_sample; // The counts above cover only a part of the work.

  unsigned long long atomics;      // On global memory, one for each thread.
  unsigned long long barriers;     // One for each block.
  unsigned long long instructions; // Of PTX, one for each thread. Other kernels have none.

  // Bytes of the managed heap that the kernel would fetch by page faults, and that the host would then fetch back.
  unsigned long long migrated_to_device, migrated_to_host;

  void operator+=(const KernelCounts &other) {
    requests += other.requests, sectors += other.sectors, bytes_used += other.bytes_used;
    bank_conflicts += other.bank_conflicts, is_sample |= other.is_sample;
    atomics += other.atomics, barriers += other.barriers, instructions += other.instructions;
    migrated_to_device += other.migrated_to_device, migrated_to_host += other.migrated_to_host;
  }
};

// Of the kernel with this handle, or of all kernels if it is null.
KernelCounts kernel_counts(const void *kernel);

struct CallCounts {
  unsigned long long launches, bytes_copied;
  unsigned long long allocations; // Of device or pinned memory, and by `new` in host code.
  unsigned long long queries;     // About a device or a kernel.
  unsigned long long waits;       // Calls that hold the host until a stream, an event or a device is done.
  // Calls of the `Async` copies with pageable memory at one end. On a GPU they may hold the host too.
  unsigned long long pageable_copies;
  // Files whose PTX has been loaded, which a use of one of their kernels or variables does. Only nvcc's files count.
  unsigned long long modules_loaded;
};

CallCounts call_counts();

} // namespace offramp_sim
