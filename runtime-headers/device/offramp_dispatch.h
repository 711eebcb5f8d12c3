// Calls through pointers and virtual tables, which hold the host's addresses if they were made there.
#pragma once
#pragma GCC system_header

#include "offramp_arguments.h"
#include "offramp_file.h"
#include "offramp_library.h"

#define OFFRAMP_CALLEE(...) offramp::callee(__VA_ARGS__, __FILE__, __LINE__)

// The device's copy of the file's OFFRAMP_HOST_CODE.
OFFRAMP_SLOT(offramp_host_code_slot)

// The file defines this at its end: the device's address of each function in that table, and then null.
static __device__ void *offramp_indirect_function(int index);

namespace offramp {
namespace detail {

static __device__ inline const char *const *host_code() {
  return static_cast<const char *const *>(offramp_host_code_slot);
}

// A program that is loaded at a low address may lie where the device's code does, and then nothing is known.
static __device__ inline bool is_in_host_image(const void *address) {
#ifdef OFFRAMP_SIM
  return Count(address) & host_function_mark;
#else
  return Count(host_code()[0]) >> 32 && address >= host_code()[0] && address < host_code()[1];
#endif
}

static __device__ inline void *device_function(void *function, const char *file, int line) {
  for (int index = 0; host_code()[2 + index]; index++)
    if (Count(host_code()[2 + index]) == (Count(function) & ~host_function_mark))
      return offramp_indirect_function(index);
  if (is_in_host_image(function))
    stop("this calls a function of the host's that no `declare target indirect` names", file, line);
  return function;
}

static __device__ inline void check_table(const volatile void *object, const char *file, int line) {
  if (is_in_host_image(*static_cast<void *const *>(const_cast<const void *>(object))))
    stop("this calls a virtual function of an object that was made on the host", file, line);
}

template <class T> using Target = std::remove_pointer_t<std::decay_t<T>>;
template <class T> using IsOpen = When<std::is_polymorphic<Target<T>>::value && !std::is_final<Target<T>>::value>;
template <class T> static OFFRAMP_HD T *address(T *pointer, int) { return pointer; }
template <class T> static OFFRAMP_HD T *address(T &object, long) { return __builtin_addressof(object); }

} // namespace detail

template <class T, std::enable_if_t<std::is_function<detail::Target<T>>::value, int> = 0>
static OFFRAMP_HD detail::Target<T> *callee(T &&function, const char *file, int line) {
  using Pointer = detail::Target<T> *;
  return (void)file, (void)line,
         OFFRAMP_EITHER(Pointer(detail::device_function((void *)Pointer(function), file, line)), Pointer(function));
}

template <class T, std::enable_if_t<detail::IsOpen<T>::value, long> = 0>
static OFFRAMP_HD T &&callee(T &&object, const char *file, int line) {
  (void)file, (void)line, OFFRAMP_EITHER(detail::check_table(detail::address(object, 0), file, line), void());
  return static_cast<T &&>(object);
}

template <class T, std::enable_if_t<!std::is_function<detail::Target<T>>::value && !detail::IsOpen<T>::value, char> = 0>
static OFFRAMP_HD constexpr T &&callee(T &&other, const char *, int) {
  return static_cast<T &&>(other);
}

} // namespace offramp
