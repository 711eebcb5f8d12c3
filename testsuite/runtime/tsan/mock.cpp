// The least of CUDA that the host runtime needs. Each stream is a real thread and device memory is host memory, so
// ThreadSanitizer sees a missing wait between streams as a race. No lock is shared between streams: it would hide
// races.
#include <cuda_runtime.h>
#include <offramp_sim_counters.h>

#include <chrono>
#include <condition_variable>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <future>
#include <mutex>
#include <thread>
#include <vector>

using Done = std::shared_future<void>;
using Stream = CUstream_st;
using Event = CUevent_st;

struct CUstream_st {
  explicit CUstream_st(int on) : device(on) {
    std::thread([this] { serve(); }).detach();
  }

  Done push(std::function<void()> work) {
    std::lock_guard<std::mutex> lock(mutex);
    queue.emplace_back(std::move(work));
    last = queue.back().get_future().share();
    changed.notify_one();
    return last;
  }

  Done newest() {
    std::lock_guard<std::mutex> lock(mutex);
    return last;
  }

  [[noreturn]] void serve() {
    for (;;) {
      std::unique_lock<std::mutex> lock(mutex);
      changed.wait(lock, [this] { return !queue.empty(); });
      std::packaged_task<void()> work = std::move(queue.front());
      queue.pop_front();
      lock.unlock();
      work();
    }
  }

  const int device;
  std::mutex mutex;
  std::condition_variable changed;
  std::deque<std::packaged_task<void()>> queue;
  Done last;
};

struct CUevent_st {
  int device;
  Done done;
};

namespace offramp_sim {

// The write makes the reuse of a block that a kernel still needs a race.
size_t reachable_bytes(const void *, size_t bytes, bool) { return bytes; }
void restrict_allocation(void *, void *begin, size_t bytes, const char *) { std::memset(begin, 0xff, bytes); }

void run_only_when_awaited(const void *) {}

// The stress test has no managed memory.
void start_pool(void *) { std::abort(); }
void end_pool(void *) { std::abort(); }
void resize_object(void *, size_t, size_t) { std::abort(); }
bool is_calling() { std::abort(); }

KernelCounts kernel_counts(const void *) { return {}; }

struct MockKernel {
  detail::Entry entry;
  detail::Invoker invoker;
  const detail::Parameter *parameters;
};

const void *detail::register_kernel(Entry entry, Invoker invoker, const Parameter *parameters) {
  thread_local std::deque<MockKernel> *kernels = new std::deque<MockKernel>();
  for (const MockKernel &kernel : *kernels)
    if (kernel.entry == entry) return &kernel;
  return &kernels->emplace_back(MockKernel{entry, invoker, parameters});
}

} // namespace offramp_sim

using namespace offramp_sim;

static thread_local int current_device;

static cudaError_t await(const Done &done) {
  if (done.valid()) done.wait();
  return cudaSuccess;
}

static cudaError_t query(const Done &done) {
  const bool ready = !done.valid() || done.wait_for(std::chrono::seconds(0)) == std::future_status::ready;
  return ready ? cudaSuccess : cudaErrorNotReady;
}

static cudaError_t enqueue(Stream *stream, std::function<void()> work) {
  if (stream->device != current_device) return cudaErrorInvalidResourceHandle;
  stream->push(std::move(work));
  return cudaSuccess;
}

template <class T, class V> static cudaError_t answer(T *place, V value) {
  *place = value;
  return cudaSuccess;
}

cudaError_t cudaGetLastError() { return cudaSuccess; }
cudaError_t cudaPeekAtLastError() { return cudaSuccess; }
cudaError_t cudaDeviceGetLimit(size_t *bytes, cudaLimit) { return *bytes = 0, cudaSuccess; }
cudaError_t cudaDeviceSetLimit(cudaLimit, size_t) { return cudaSuccess; }
const char *cudaGetErrorName(cudaError_t) { return "mock"; }
const char *cudaGetErrorString(cudaError_t) { return "the stream or event is another device's"; }
cudaError_t cudaGetDeviceCount(int *count) { return answer(count, 2); }
cudaError_t cudaSetDevice(int device) { return answer(&current_device, device); }
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *properties, int) { return answer(properties, cudaDeviceProp{}); }
int offramp_sim_has_allocated(const void *) { return 0; }
cudaError_t cudaDeviceGetAttribute(int *value, cudaDeviceAttr attribute, int) {
  return answer(value, attribute == cudaDevAttrPageableMemoryAccess ? 0 : 1024);
}
cudaError_t cudaMalloc(void **pointer, size_t bytes) { return answer(pointer, std::aligned_alloc(256, bytes)); }

cudaError_t cudaHostAlloc(void **pointer, size_t bytes, unsigned) { return cudaMalloc(pointer, bytes); }

cudaError_t cudaFree(void *pointer) {
  std::free(pointer);
  return cudaSuccess;
}

cudaError_t cudaMallocManaged(void **, size_t, unsigned) { std::abort(); }
cudaError_t cudaMemPrefetchAsync(const void *, size_t, int, Stream *) { std::abort(); }

// Only directives in static constructors lead to these two, and the stress test has none.
cudaError_t cudaDeviceSynchronize() { std::abort(); }
cudaError_t cudaMemcpy(void *, const void *, size_t, cudaMemcpyKind) { std::abort(); }

cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t bytes, cudaMemcpyKind, Stream *stream) {
  return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
}

cudaError_t cudaMemcpy2DAsync(void *to, size_t to_pitch, const void *from, size_t from_pitch, size_t width,
                              size_t height, cudaMemcpyKind, Stream *stream) {
  return enqueue(stream, [=] {
    for (size_t row = 0; row < height; row++)
      std::memcpy(static_cast<char *>(to) + row * to_pitch, static_cast<const char *>(from) + row * from_pitch, width);
  });
}

cudaError_t cudaMemcpyPeerAsync(void *to, int, const void *from, int, size_t bytes, Stream *stream) {
  return cudaMemcpyAsync(to, from, bytes, cudaMemcpyDeviceToDevice, stream);
}

// A slot is an array with one pointer for each device.
cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t bytes, size_t, cudaMemcpyKind kind,
                                    Stream *stream) {
  return cudaMemcpyAsync(static_cast<void **>(const_cast<void *>(symbol)) + stream->device, from, bytes, kind, stream);
}

cudaError_t cudaMemsetAsync(void *to, int value, size_t bytes, Stream *stream) {
  return enqueue(stream, [=] { std::memset(to, value, bytes); });
}

cudaError_t cudaLaunchHostFunc(Stream *stream, cudaHostFn_t function, void *data) {
  return enqueue(stream, [=] { function(data); });
}

cudaError_t cudaStreamCreateWithFlags(Stream **stream, unsigned) { return answer(stream, new Stream(current_device)); }
cudaError_t cudaStreamSynchronize(Stream *stream) { return await(stream->newest()); }
cudaError_t cudaStreamQuery(Stream *stream) { return query(stream->newest()); }

cudaError_t cudaStreamWaitEvent(Stream *stream, Event *event, unsigned) {
  return enqueue(stream, [done = event->done] { await(done); });
}

cudaError_t cudaEventCreateWithFlags(Event **event, unsigned) { return answer(event, new Event{current_device, {}}); }
cudaError_t cudaEventSynchronize(Event *event) { return await(event->done); }
cudaError_t cudaEventQuery(Event *event) { return query(event->done); }
cudaError_t cudaEventElapsedTime(float *milliseconds, Event *, Event *) { return answer(milliseconds, 1.0f); }

cudaError_t cudaEventRecord(Event *event, Stream *stream) {
  return event->device == stream->device ? answer(&event->done, stream->newest()) : cudaErrorInvalidResourceHandle;
}

cudaError_t cudaEventDestroy(Event *event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *) {
  return answer(attributes, cudaFuncAttributes{0, 0, 0, 1024, 0, 0, 0, 0});
}

cudaError_t cudaFuncSetAttribute(const void *, cudaFuncAttribute, int) { return cudaSuccess; }
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, const void *, int, size_t) {
  return answer(blocks, 1);
}

cudaError_t cudaDriverGetVersion(int *version) { return answer(version, 1); }

cudaError_t cudaMemGetInfo(size_t *available, size_t *total) {
  *available = *total = size_t{1} << 30;
  return cudaSuccess;
}

cudaError_t cudaLaunchKernel(const void *handle, dim3, dim3, void **arguments, size_t, Stream *stream) {
  const MockKernel kernel = *static_cast<const MockKernel *>(handle);
  std::vector<std::vector<char>> copies;
  for (size_t index = 0; kernel.parameters[index].size; index++) {
    const char *bytes = static_cast<const char *>(arguments[index]);
    copies.emplace_back(bytes, bytes + kernel.parameters[index].size);
  }
  return enqueue(stream, [kernel, copies]() mutable {
    std::vector<void *> pointers;
    for (std::vector<char> &copy : copies) pointers.push_back(copy.data());
    kernel.invoker(kernel.entry, pointers.data());
  });
}
