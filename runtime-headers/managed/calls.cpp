// What `redirect.sh` makes an object call in place of each function that allocates. The real one still runs, so a
// program's own `operator new` keeps its say.
#include "heap.h"

#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <new>

namespace {

// The compiler believes that these functions read no variable of ours, unless it cannot see which is called.
template <class Result, class... Parameters>
Result choosing(Result (*function)(Parameters...), Parameters... arguments) {
  const offramp_host::Choosing choice(offramp_host::HeapChoice::Managed);
  Result (*volatile const unknown)(Parameters...) = function;
  return unknown(arguments...);
}

using Align = std::align_val_t;
using Quietly = const std::nothrow_t &;

} // namespace

extern "C" {

void *offramp_managed_malloc(size_t bytes) { return choosing(malloc, bytes); }
void *offramp_managed_calloc(size_t count, size_t size) { return choosing(calloc, count, size); }
void *offramp_managed_realloc(void *old, size_t bytes) { return choosing(realloc, old, bytes); }

void *offramp_managed_aligned_alloc(size_t align, size_t bytes) { return choosing(aligned_alloc, align, bytes); }
void *offramp_managed_memalign(size_t align, size_t bytes) { return choosing(memalign, align, bytes); }
void *offramp_managed_valloc(size_t bytes) { return choosing(valloc, bytes); }
int offramp_managed_posix_memalign(void **result, size_t align, size_t bytes) {
  return choosing(posix_memalign, result, align, bytes);
}

// A sanitizer's own versions of these do not call `malloc`.
char *offramp_managed_strndup(const char *text, size_t most) {
  const size_t length = strnlen(text, most);
  char *copy = static_cast<char *>(offramp_managed_calloc(length + 1, 1));
  return copy ? static_cast<char *>(std::memcpy(copy, text, length)) : nullptr;
}
char *offramp_managed_strdup(const char *text) { return offramp_managed_strndup(text, std::strlen(text)); }
void *offramp_managed_reallocarray(void *old, size_t count, size_t size) {
  size_t bytes;
  return offramp_managed_realloc(old, __builtin_mul_overflow(count, size, &bytes) ? size_t(-1) : bytes);
}

#define OFFRAMP_MANAGED_NEW(symbol, name)                                                                              \
  void *offramp_managed_##symbol(size_t bytes) { return choosing<void *, size_t>(name, bytes); }                       \
  void *offramp_managed_##symbol##RKSt9nothrow_t(size_t bytes, Quietly tag) {                                          \
    return choosing<void *, size_t, Quietly>(name, bytes, tag);                                                        \
  }                                                                                                                    \
  void *offramp_managed_##symbol##St11align_val_t(size_t bytes, Align align) {                                         \
    return choosing<void *, size_t, Align>(name, bytes, align);                                                        \
  }                                                                                                                    \
  void *offramp_managed_##symbol##St11align_val_tRKSt9nothrow_t(size_t bytes, Align align, Quietly tag) {              \
    return choosing<void *, size_t, Align, Quietly>(name, bytes, align, tag);                                          \
  }

OFFRAMP_MANAGED_NEW(_Znwm, operator new)
OFFRAMP_MANAGED_NEW(_Znam, operator new[])

// A reset would free the whole heap.
int offramp_managed_cudaDeviceReset() { return offramp_heap_spare_device(); }
int offramp_managed_hipDeviceReset() { return offramp_heap_spare_device(); }
}
