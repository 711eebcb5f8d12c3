// When the managed heap grows, and when freed memory may be used again.
#include "managed.h"

#include "../../managed/heap.h"
#include "device.h"

#include <deque>
#include <pthread.h>

__thread offramp_host::HeapChoice offramp_heap_choice __attribute__((tls_model("initial-exec")));
volatile bool offramp_heap_notes_callers;
const void *volatile offramp_heap_last_caller, *offramp_heap_fortran_caller;

namespace offramp_host {
namespace {

constexpr size_t MiB = size_t{1} << 20;

std::atomic<bool> has_managed_heap{false}, may_call_vendor{false};

// Freed objects that keep their places for now.
struct Retired {
  std::deque<Range> objects;
  size_t bytes = 0;

  void push(Range object) { objects.push_back(object), bytes += object.bytes() + sizeof object; }
  Range pop() {
    const Range oldest = objects.front();
    objects.pop_front(), bytes -= oldest.bytes() + sizeof oldest;
    return oldest;
  }
};

struct ManagedPool {
  std::mutex mutex;
  std::mutex growing; // Taken before `mutex`.
  ManagedHeap heap;
  // Asynchronous kernels may still use these: a data construct would have kept their device copies until then.
  Retired in_flight;
  Retired quarantined;
  std::uint64_t landed = 0; // So many have left `in_flight`.

  void quarantine(Range object) {
    vendor::resize_object(pointer_to(object.begin), object.bytes(), 0);
    quarantined.push(object);
    // The simulator keeps the newest, however large it is.
    const size_t least = vendor::quarantine_bytes ? 1 : 0;
    while (quarantined.bytes > vendor::quarantine_bytes && quarantined.objects.size() > least)
      heap.give_back(quarantined.pop().begin);
  }

  std::uint64_t departed() const { return landed + in_flight.objects.size(); }
  void land_until(std::uint64_t count) {
    for (; landed < count; landed++) quarantine(in_flight.pop());
  }
  void land_if_idle() {
    if (!in_flight.objects.empty() && !Stream::any_is_busy()) land_until(departed());
  }

  Range object_from(void *pointer, const char *caller) const {
    const Range object = heap.object_at(address_of(pointer));
    if (object.begin != address_of(pointer))
      fail(routine(caller), "%p is managed memory that was freed already, or is not the start of an object", pointer);
    return object;
  }
};

void *allocate_chunk(size_t bytes) {
  const Site site = routine("malloc");
  void *memory;
  const GPU(Error_t) error = GPU(MallocManaged)(&memory, bytes, GPU(MemAttachGlobal));
  if (error == vendor::out_of_memory) return (void)GPU(GetLastError)(), nullptr;
  check(site, error, "allocate managed memory");
  OFFRAMP_TRACE(site, "allocate managed memory, %zu bytes from the driver", bytes);
  vendor::start_pool(memory);
  return memory;
}

// The pool under its lock. What the pool and the vendor's library allocate meanwhile comes from the host's heap.
class OpenPool {
public:
  ManagedPool *operator->() { return &pool; }

  // The vendor's library may free, and a callback in a stream may need the pool before its stream can finish.
  template <class Call> auto unlocked(Call call) {
    lock.unlock();
    auto result = call();
    lock.lock();
    return result;
  }

  bool grow(size_t bytes) {
    void *const memory = unlocked([&] { return allocate_chunk(bytes + ManagedHeap::granule); });
    if (memory) pool.heap.add_chunk(memory, bytes);
    return memory;
  }

  void wait_for_kernels() {
    pool.land_until(unlocked([count = pool.departed()] { return Stream::finish_all(routine("malloc")), count; }));
  }

  void return_idle_chunks() {
    for (void *memory : pool.heap.drop_idle_chunks())
      check(routine("malloc"), unlocked([&] { return vendor::end_pool(memory), GPU(Free)(memory); }), "free memory");
  }

private:
  const Choosing busy{HeapChoice::Busy};
  ManagedPool &pool = immortal<ManagedPool>();
  std::unique_lock<std::mutex> lock{pool.mutex};
};

// The pool doubles up to a point, so that it takes few calls of the driver and wastes little.
Address take_after_growing(OpenPool &pool, size_t bytes, size_t align) {
  const auto turn = pool.unlocked([&mutex = pool->growing] { return std::unique_lock<std::mutex>(mutex); });
  if (pool->in_flight.bytes >= std::max(64 * MiB, pool->heap.total_bytes() / 2)) pool.wait_for_kernels();
  if (const Address object = pool->heap.take(bytes, align)) return object;
  const size_t least = ManagedHeap::room_for(bytes, align),
               usual = std::clamp(pool->heap.total_bytes(), 2 * MiB, 128 * MiB);
  pool.return_idle_chunks();
  if (pool.grow(std::max(least, usual))) return pool->heap.take(bytes, align);
  pool.wait_for_kernels();
  if (const Address object = pool->heap.take(bytes, align)) return object;
  pool.return_idle_chunks();
  return pool.grow(least) ? pool->heap.take(bytes, align) : 0;
}

void close_heap() { may_call_vendor = false; }

void lock_for_fork() { immortal<ManagedPool>().mutex.lock(); }
void unlock_after_fork() { immortal<ManagedPool>().mutex.unlock(); }

} // namespace

bool heap_is_managed() { return has_managed_heap; }

Range managed_object(Address address) {
  return ManagedHeap::owns(address) ? OpenPool()->heap.object_at(address) : Range{};
}

} // namespace offramp_host

using namespace offramp_host;

// The vendor's library starts here, ahead of the program's static objects, so that it ends after their destructors.
void offramp_heap_start(bool is_in_front) {
  if (has_managed_heap || device_count() == 0) return;
  const Site site = routine("start");
  if (!is_in_front)
    fail(site, "a library was built for managed memory, but the program has another `malloc`\n  help: link the "
               "program with -gpu=mem:managed, name the library in LD_PRELOAD, or build it with -gpu=mem:separate");
  // The first allocation opens the current device.
  const int first = std::max(environment().acc_device, environment().omp_device);
  if (first < device_count()) select_device(site, first);
  if (!OpenPool().grow(2 * MiB)) fail(site, "the device has no room for managed memory");
  vendor::keep_context();
  std::atexit(close_heap);
  pthread_atfork(lock_for_fork, unlock_after_fork, [] { close_heap(), unlock_after_fork(); });
  has_managed_heap = may_call_vendor = true;
}

bool offramp_heap_is_open() { return may_call_vendor && !vendor::is_calling(); }

bool offramp_heap_owns(const void *pointer) { return ManagedHeap::owns(address_of(pointer)); }

void *offramp_heap_allocate(size_t bytes, size_t align) {
  if (bytes > PTRDIFF_MAX / 2 || align > PTRDIFF_MAX / 2) return nullptr;
  OpenPool pool;
  pool->land_if_idle();
  Address object = pool->heap.take(bytes, align);
  if (!object) object = take_after_growing(pool, bytes, align);
  if (object) vendor::resize_object(pointer_to(object), 0, bytes);
  return pointer_to(object);
}

size_t offramp_heap_size(void *pointer) { return OpenPool()->object_from(pointer, "realloc").bytes(); }

bool offramp_heap_resize(void *pointer, size_t bytes) {
  OpenPool pool;
  const Range object = pool->object_from(pointer, "realloc");
  if (bytes > PTRDIFF_MAX / 2 || !pool->heap.resize(object.begin, bytes)) return false;
  vendor::resize_object(pointer, object.bytes(), bytes);
  return true;
}

void offramp_heap_free(void *pointer) {
  OpenPool pool;
  const Range object = pool->object_from(pointer, "free");
  pool->heap.retire(object.begin);
  pool->in_flight.push(object);
  pool->land_if_idle();
}

int offramp_heap_spare_device() { return GPU(DeviceSynchronize)(); }
