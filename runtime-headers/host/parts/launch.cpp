// Kernels, their sizes and the memory that they borrow.
#include "op.h"
#include "profile.h"

#include "../../include/omp.h"

namespace offramp_host {
namespace {

Device &kernel_device(Op &op) {
  if (!offramp_offloads(&op)) fail(op.site, "the region runs on the host, so it has no kernel");
  return *op.device;
}

// The driver allocates too: a kernel's code when it is first named, and its stacks at its launch.
template <class Call> GPU(Error_t) with_room(const Site &site, Device &device, Call call) {
  const GPU(Error_t) error = call();
  if (error != vendor::out_of_memory) return error;
  (void)GPU(GetLastError)();
  device.pool.reclaim(site);
  return call();
}

std::atomic<bool> expects_recursion{false};

// The vendors' 1 KiB hold a few calls. Every thread that can run at once has a stack, so a deeper one costs memory.
// A size that the user or the program has chosen stands.
void deepen_stack(const offramp_limits &limits) {
  constexpr size_t usual = 1024, deep = 16 * 1024;
  const size_t threads = size_t(limits.multiprocessors) * limits.threads_per_multiprocessor;
  const size_t affordable = std::clamp<size_t>(limits.memory_bytes / 16 / threads / usual * usual, usual, deep);
  size_t present = 0;
  if (environment().stack_bytes) return;
  if (vendor::get_stack(&present) != GPU(Success) ||
      (present == usual && vendor::set_stack(affordable) != GPU(Success)))
    (void)GPU(GetLastError)();
}

// Needs the device's kernels_mutex.
Kernel &kernel_of(Op &op, const void *handle) {
  Device &device = *op.device;
  auto [found, is_new] = device.kernels.try_emplace(handle);
  Kernel &kernel = found->second;
  if (!is_new) return kernel;
  GPU(FuncAttributes) attributes;
  select_device(op.site, device.number);
  const auto load = [&] { return GPU(FuncGetAttributes)(&attributes, handle); };
  check(op.site, with_room(op.site, device, load), "load the kernel", op.site.name);
  // Only the compiler knows the size of a template's or a library's type.
  if (attributes.localSizeBytes > vendor::largest_stack)
    fail(op.site,
         "the variables of each thread of '%s' take %zu bytes, and a stack holds %zu\n"
         "  help: make the large ones plain arrays that are private to the region, which go in global memory",
         op.site.name, attributes.localSizeBytes, vendor::largest_stack);
  if (expects_recursion) deepen_stack(device.limits);
  kernel.limits = device.limits;
  kernel.limits.threads_per_block = attributes.maxThreadsPerBlock;
  kernel.limits.static_shared_bytes = attributes.sharedSizeBytes;
  kernel.dynamic_shared_allowed =
      device.default_shared_bytes - std::min<size_t>(device.default_shared_bytes, attributes.sharedSizeBytes);
  return kernel;
}

// Needs the device's kernels_mutex.
void prepare(Op &op, const Site &site, const void *handle, std::uint64_t threads, size_t dynamic_bytes) {
  Kernel &kernel = kernel_of(op, handle);
  const offramp_limits &limits = kernel.limits;
  if (threads > static_cast<std::uint64_t>(limits.threads_per_block))
    fail(site, "'%s' asks for %llu threads in a team, but can have at most %d on device %d", site.name,
         static_cast<unsigned long long>(threads), limits.threads_per_block, limits.device);
  if (dynamic_bytes <= kernel.dynamic_shared_allowed) return;
  const size_t room = limits.shared_bytes - std::min(limits.shared_bytes, limits.static_shared_bytes);
  if (dynamic_bytes > room)
    fail(site, "'%s' asks for %zu bytes of dynamic and %zu of static shared memory, but the limit on device %d is %zu",
         site.name, dynamic_bytes, limits.static_shared_bytes, limits.device, limits.shared_bytes);
  check(site, GPU(FuncSetAttribute)(handle, GPU(FuncAttributeMaxDynamicSharedMemorySize), static_cast<int>(room)),
        "opt in to more shared memory for", site.name);
  kernel.dynamic_shared_allowed = room;
}

Block allocate_or_fail(Op &op, const char *name, size_t bytes) {
  Block block = op.device->pool.allocate(op.site, name, bytes);
  if (!block) fail_allocation(op.site, op.device->number, name, bytes);
  return block;
}

Block borrow(Op &op, const char *name, size_t bytes) {
  const size_t size = std::max<size_t>(bytes, 1);
  const Block block = op.work.deferred ? op.device->pool.reuse(*op.work.stream, size) : Block{};
  return block ? block : allocate_or_fail(op, name, size);
}

} // namespace
} // namespace offramp_host

using namespace offramp_host;

void offramp_expect_recursion() { expects_recursion = true; }

void offramp_ask(offramp_op *op, int clause, offramp_int value) {
  struct Clause {
    offramp_int offramp_request::*field;
    const char *openmp, *openacc;
  };
  static constexpr Clause clauses[] = {
      {&offramp_request::teams, "num_teams", "num_gangs"},
      {&offramp_request::thread_limit, "thread_limit", "thread_limit"},
      {&offramp_request::threads, "num_threads", "num_threads"},
      {&offramp_request::workers, "num_workers", "num_workers"},
      {&offramp_request::lanes, "simdlen", "vector_length"},
      {&offramp_request::dynamic_shared_bytes, "ompx_dyn_cgroup_mem", "ompx_dyn_cgroup_mem"},
  };
  const Clause &asked = clauses[clause];
  const bool is_shared = clause == OFFRAMP_DYNAMIC_SHARED;
  // Programs divide a size that may be small to get these counts, and other OpenACC compilers let the result be 0.
  if (value == 0 && op->model == OFFRAMP_OPENACC) value = 1;
  if (value < (is_shared ? 0 : 1))
    fail(op->site, "%s is %lld, but must %s", op->model == OFFRAMP_OPENMP ? asked.openmp : asked.openacc,
         static_cast<long long>(value), is_shared ? "not be negative" : "be positive");
  op->request.*asked.field = std::max(op->request.*asked.field, value);
  op->asked_dynamic_shared |= is_shared;
}

offramp_request offramp_requested(offramp_op *op) {
  offramp_request request = op->request;
  if (op->model != OFFRAMP_OPENMP) return request;
  if (!request.teams) request.teams = omp_get_max_teams();
  if (!request.thread_limit) request.thread_limit = omp_get_teams_thread_limit();
  if (!op->asked_dynamic_shared) request.dynamic_shared_bytes = environment().dynamic_shared_bytes;
  return request;
}

offramp_limits offramp_limits_of(offramp_op *op, const void *kernel) {
  Lock lock(kernel_device(*op).kernels_mutex);
  return kernel_of(*op, kernel).limits;
}

unsigned offramp_resident_teams(offramp_op *op, const void *kernel, unsigned threads,
                                offramp_size dynamic_shared_bytes) {
  Device &device = kernel_device(*op);
  Lock lock(device.kernels_mutex);
  int &each = kernel_of(*op, kernel).resident_teams[{threads, dynamic_shared_bytes}];
  if (!each) {
    select_device(op->site, device.number);
    prepare(*op, op->site, kernel, threads, dynamic_shared_bytes);
    check(op->site, GPU(OccupancyMaxActiveBlocksPerMultiprocessor)(&each, kernel, threads, dynamic_shared_bytes),
          "size the grid of", op->site.name);
    each = std::max(each, 1);
  }
  return each * device.limits.multiprocessors;
}

void *offramp_launch_scratch(offramp_op *op, const char *name, offramp_size bytes) {
  op->work.limit_spent_scratch();
  op->work.launch_scratch.push_back(borrow(*op, name, bytes));
  return pointer_to(op->work.launch_scratch.back().used.begin);
}

void *offramp_scratch(offramp_op *op, const char *name, offramp_address host, offramp_size bytes) {
  if (!offramp_offloads(op)) return pointer_to(address_of(host));
  Work &work = op->work;
  const Block block = borrow(*op, name, bytes);
  work.scratch.push_back(block);
  if (host && bytes)
    work.add({Move::ToDevice, name, block.used.begin, work.stage(name, address_of(host), bytes), bytes});
  return pointer_to(block.used.begin);
}

unsigned *offramp_ticket(offramp_op *op) {
  constexpr const char *name = "a stream's counter";
  kernel_device(*op);
  Stream &stream = *op->work.stream;
  unsigned *ticket = stream.ticket;
  if (ticket) return ticket;
  const Block block = allocate_or_fail(*op, name, sizeof *ticket);
  op->work.add({Move::Zero, name, block.used.begin, 0, sizeof *ticket});
  op->work.flush();
  // Two threads may share a queue. The loser's counter is scratch.
  if (!stream.ticket.compare_exchange_strong(ticket, static_cast<unsigned *>(pointer_to(block.used.begin))))
    op->work.scratch.push_back(block);
  return stream.ticket;
}

void offramp_launch(offramp_op *op, const char *name, int line, const void *kernel, offramp_dimensions grid,
                    offramp_dimensions block, offramp_size dynamic_shared_bytes, void **arguments) {
  if (!name) name = op->site.name, line = op->site.line;
  const Site site{op->site.file, line, name};
  Device &device = kernel_device(*op);
  const unsigned teams = grid.x * grid.y * grid.z, threads = block.x * block.y * block.z;
  select_device(site, device.number);
  {
    Lock lock(device.kernels_mutex);
    prepare(*op, site, kernel, threads, dynamic_shared_bytes);
  }
  op->work.flush();
  OFFRAMP_TRACE(site, "launch '%s', %u teams of %u x %u threads, %zu bytes of dynamic shared memory, device %d", name,
                teams, block.x, block.y * block.z, dynamic_shared_bytes, device.number);
  Stream &stream = *op->work.stream;
  auto launch = [&] {
    return GPU(LaunchKernel)(kernel, dim3(grid.x, grid.y, grid.z), dim3(block.x, block.y, block.z), arguments,
                             dynamic_shared_bytes, stream.handle);
  };
  const ManagedLaunch managed(*op);
  const GPU(Event_t) start = profile::start_timing(site, stream);
  check(site, with_room(site, device, launch), "launch", name);
  if (start) profile::count_launch(op->site, site, kernel, stream, start, teams, threads);
  op->work.busy = op->launched = true;
  op->work.spent = op->work.launch_scratch.size();
}
