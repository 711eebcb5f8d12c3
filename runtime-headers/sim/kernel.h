// A kernel, as the runtime API knows it.
#pragma once

#include "settings.h"

#include <offramp_sim_kernel.h>

namespace offramp_sim {

struct Launch;

struct Kernel {
  // Runs one thread to its end.
  virtual void run(const Launch &launch) const = 0;

  const void *handle = nullptr;
  const detail::Parameter *parameters = nullptr; // Ends with an entry of size 0.
  // Only a GPU's compiler tells these.
  unsigned max_threads = max_block_threads;
  size_t static_shared_bytes = 0, local_bytes = 0;

  size_t opted_in_bytes[max_devices] = {};
};

// As with the vendors, a kernel's handle is its address on the host. Null if none is registered there. Needs the lock.
Kernel *find_kernel(const void *handle);

} // namespace offramp_sim
