// The C library's allocator, for the whole process. Any code may free or resize managed memory, but only the calls that
// `calls.cpp` makes get any: the vendors' libraries must keep their own state on the host.
#include "heap.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <dlfcn.h>
#include <malloc.h>
#include <unistd.h>

extern "C" {
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t);
void *__libc_memalign(size_t, size_t);
void __libc_free(void *);
void _gfortran_string_trim(size_t *, char **, size_t, const char *) __attribute__((weak));
}

namespace offramp_host {
namespace {

// The allocator that ours hides, which may be a sanitizer's or a preloaded one. A static program has only glibc's.
struct Hidden {
  void *(*malloc)(size_t) = __libc_malloc;
  void *(*calloc)(size_t, size_t) = __libc_calloc;
  void *(*realloc)(void *, size_t) = __libc_realloc;
  void *(*memalign)(size_t, size_t) = __libc_memalign;
  void (*free)(void *) = __libc_free;
  size_t (*usable_size)(void *) = nullptr;
};

template <class Function> void look_up(Function *&function, const char *name) {
  if (void *found = dlsym(RTLD_NEXT, name)) function = reinterpret_cast<Function *>(found);
}

// Starting a thread allocates, so the first call has no rival. `dlsym` may allocate too.
const Hidden &hidden() {
  static Hidden next;
  static bool is_known;
  if (is_known) return next;
  is_known = true;
  Hidden found;
  look_up(found.malloc, "malloc"), look_up(found.calloc, "calloc"), look_up(found.realloc, "realloc");
  look_up(found.memalign, "memalign"), look_up(found.free, "free"), look_up(found.usable_size, "malloc_usable_size");
  return next = found;
}

bool wants_managed() { return offramp_heap_choice == HeapChoice::Managed && offramp_heap_is_open(); }

void *managed(size_t bytes, size_t align = alignof(max_align_t)) {
  void *memory = offramp_heap_allocate(bytes, align);
  if (!memory) errno = ENOMEM;
  return memory;
}

// An object that grows gets room to spare, or one that grows by small steps would be copied at most of them.
void *managed_for_growth(size_t bytes) {
  void *roomy = bytes < SIZE_MAX / 2 ? offramp_heap_allocate(bytes + bytes / 4, alignof(max_align_t)) : nullptr;
  if (!roomy) return managed(bytes);
  offramp_heap_resize(roomy, bytes);
  return roomy;
}

// The caller that the process's `malloc` has seen, if that is ours.
template <class Allocate> const void *caller_of(Allocate allocate) {
  offramp_heap_last_caller = nullptr;
  offramp_heap_notes_callers = true;
  void *volatile memory = allocate();
  offramp_heap_notes_callers = false;
  free(memory);
  return offramp_heap_last_caller;
}

// For `a = matmul(b, c)`, libgfortran allocates the memory that `a` keeps. One place in it allocates all such results,
// `trim`'s among them, and its buffers for input and output come from others.
__attribute__((constructor(160))) void start() {
  const bool is_in_front = caller_of([] {
    void *(*volatile first)(size_t) = malloc;
    if (void *found = dlsym(RTLD_DEFAULT, "malloc")) first = reinterpret_cast<void *(*)(size_t)>(found);
    return first(1);
  });
  if (_gfortran_string_trim && is_in_front)
    offramp_heap_fortran_caller = caller_of([] {
      size_t length;
      char *trimmed;
      _gfortran_string_trim(&length, &trimmed, 1, "a");
      return trimmed;
    });
  offramp_heap_start(is_in_front);
}

} // namespace
} // namespace offramp_host

using namespace offramp_host;

extern "C" {

void *malloc(size_t bytes) noexcept {
  const void *caller = __builtin_return_address(0);
  if (offramp_heap_notes_callers) offramp_heap_last_caller = caller;
  const Choosing choice(caller == offramp_heap_fortran_caller ? HeapChoice::Managed : offramp_heap_choice);
  return wants_managed() ? managed(bytes) : hidden().malloc(bytes);
}

void *calloc(size_t count, size_t size) noexcept {
  size_t bytes;
  if (!wants_managed() || __builtin_mul_overflow(count, size, &bytes)) return hidden().calloc(count, size);
  void *memory = managed(bytes);
  return memory ? std::memset(memory, 0, bytes) : nullptr;
}

void *memalign(size_t align, size_t bytes) noexcept {
  if (!wants_managed() || align > SIZE_MAX / 2) return hidden().memalign(align, bytes);
  size_t power = alignof(max_align_t);
  while (power < align) power *= 2;
  return managed(bytes, power);
}

void *aligned_alloc(size_t align, size_t bytes) noexcept { return memalign(align, bytes); }

void *valloc(size_t bytes) noexcept { return memalign(getpagesize(), bytes); }

int posix_memalign(void **result, size_t align, size_t bytes) noexcept {
  if (align < sizeof(void *) || align & (align - 1)) return EINVAL;
  void *memory = memalign(align, bytes);
  if (memory) *result = memory;
  return memory ? 0 : ENOMEM;
}

void free(void *pointer) noexcept { offramp_heap_owns(pointer) ? offramp_heap_free(pointer) : hidden().free(pointer); }

size_t malloc_usable_size(void *pointer) noexcept {
  if (offramp_heap_owns(pointer)) return offramp_heap_size(pointer);
  return hidden().usable_size ? hidden().usable_size(pointer) : 0;
}

// Managed memory stays managed, whoever resizes it.
void *realloc(void *pointer, size_t bytes) noexcept {
  const bool is_managed = offramp_heap_owns(pointer);
  if (!is_managed && (!wants_managed() || (pointer && !hidden().usable_size))) return hidden().realloc(pointer, bytes);
  if (!pointer) return managed(bytes);
  if (!bytes) return free(pointer), nullptr;
  if (is_managed && offramp_heap_resize(pointer, bytes)) return pointer;
  const size_t before = malloc_usable_size(pointer);
  const Choosing choice(HeapChoice::Managed);
  void *moved = !wants_managed() ? hidden().malloc(bytes) : bytes > before ? managed_for_growth(bytes) : managed(bytes);
  if (!moved) return nullptr;
  std::memcpy(moved, pointer, std::min(before, bytes));
  free(pointer);
  return moved;
}
}
