// What the C library's stand-ins in this folder ask of the runtime's managed heap.
#pragma once

#include <stddef.h>

namespace offramp_host {

// Where the calling thread's allocations go. `Busy` is `Plain` for as long as the heap itself is at work.
enum class HeapChoice : unsigned char { Plain, Managed, Busy };

} // namespace offramp_host

extern "C" {

// Any other model of thread storage may call `malloc`.
extern __thread offramp_host::HeapChoice offramp_heap_choice __attribute__((tls_model("initial-exec")));

// Who called `malloc` last, while it notes that, and who calls it for the results of Fortran's intrinsics. They are
// here because a program and each of its libraries may have a `malloc`, of which only the first is called.
extern volatile bool offramp_heap_notes_callers;
extern const void *volatile offramp_heap_last_caller, *offramp_heap_fortran_caller;

// Called before static constructors. `is_in_front` says whether the process's `malloc` is ours.
void offramp_heap_start(bool is_in_front);
// False where the host's own heap must serve: with no GPU, and once the vendor's library may have shut down.
bool offramp_heap_is_open();
bool offramp_heap_owns(const void *pointer);

// Null if memory is short.
void *offramp_heap_allocate(size_t bytes, size_t align);
// These stop the program unless an object starts at `pointer`.
size_t offramp_heap_size(void *pointer);
bool offramp_heap_resize(void *pointer, size_t bytes);
void offramp_heap_free(void *pointer);

// Waits for the device's work, and returns the vendor's status.
int offramp_heap_spare_device();
}

namespace offramp_host {

// Makes a choice for as long as it lasts, unless the heap is busy.
class Choosing {
public:
  explicit Choosing(HeapChoice choice) : before(offramp_heap_choice) {
    if (before != HeapChoice::Busy) offramp_heap_choice = choice;
  }
  Choosing(const Choosing &) = delete;
  ~Choosing() { offramp_heap_choice = before; }

private:
  const HeapChoice before;
};

} // namespace offramp_host
