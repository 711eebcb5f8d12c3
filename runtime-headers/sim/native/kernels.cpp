// Kernels that the host's compiler has built. Each is a function, and registers itself when it is first named.
#include "../grid.h"
#include "../queue.h"

#include <map>

namespace offramp_sim {
namespace {

struct NativeKernel final : Kernel {
  void run(const Launch &launch) const override { invoker(entry, launch.arguments); }

  detail::Entry entry;
  detail::Invoker invoker;
};

std::map<const void *, NativeKernel> &kernels() {
  static auto &once = *new std::map<const void *, NativeKernel>;
  return once;
}

} // namespace

const void *detail::register_kernel(Entry entry, Invoker invoker, const Parameter *parameters) {
  const Lock lock;
  const void *handle = reinterpret_cast<const void *>(entry);
  NativeKernel &kernel = kernels()[handle];
  kernel.handle = handle;
  kernel.parameters = parameters;
  kernel.entry = entry;
  kernel.invoker = invoker;
  return handle;
}

Kernel *find_kernel(const void *handle) {
  const auto found = kernels().find(handle);
  return found == kernels().end() ? nullptr : &found->second;
}

} // namespace offramp_sim
