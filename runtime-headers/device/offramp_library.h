// Library routines as device code calls them. In a function that both sides share, the host gets the real one.
#pragma once

#include "offramp_atomic.h"
#include "offramp_groups.h"

#include <cfloat>
#include <cmath>
#include <omp.h>
#include <openacc.h>
#include <string.h>

// <assert.h> leaves it out under NDEBUG.
#ifndef __CUDA_ARCH__
extern "C" void __assert_fail(const char *, const char *, unsigned, const char *) noexcept __attribute__((noreturn));
#endif

namespace offramp {

#define OFFRAMP_QUERY(name, answer)                                                                                    \
  OFFRAMP_HD int name() { return OFFRAMP_EITHER(int(answer), ::name()); }
OFFRAMP_QUERY(omp_is_initial_device, 0)
OFFRAMP_QUERY(omp_get_team_num, blockIdx.x)
OFFRAMP_QUERY(omp_get_num_teams, gridDim.x)
OFFRAMP_QUERY(omp_get_thread_limit, blockDim.x)
OFFRAMP_QUERY(omp_get_max_threads, blockDim.x)
OFFRAMP_QUERY(omp_get_num_procs, blockDim.x)
OFFRAMP_QUERY(omp_get_dynamic, 0)
OFFRAMP_QUERY(omp_get_max_teams, 0)
OFFRAMP_QUERY(omp_get_teams_thread_limit, 0)
OFFRAMP_QUERY(omp_get_device_num, detail::device_state.number)
OFFRAMP_QUERY(omp_get_default_device, detail::device_state.number)
OFFRAMP_QUERY(omp_get_num_devices, detail::device_state.count)
OFFRAMP_QUERY(omp_get_initial_device, detail::device_state.count)
OFFRAMP_QUERY(omp_get_nested, 0)
OFFRAMP_QUERY(omp_get_max_active_levels, 1)
OFFRAMP_QUERY(omp_get_supported_active_levels, 1)
OFFRAMP_QUERY(omp_get_cancellation, 0)
OFFRAMP_QUERY(omp_get_thread_num, Context::parallel().rank())
OFFRAMP_QUERY(omp_get_num_threads, Context::parallel().size())
OFFRAMP_QUERY(omp_in_parallel, Context::parallel().size() > 1)
#undef OFFRAMP_QUERY

OFFRAMP_HD double omp_get_wtick() { return OFFRAMP_EITHER(clock_period, ::omp_get_wtick()); }
OFFRAMP_HD double omp_get_wtime() { return OFFRAMP_EITHER(clock_ticks() * clock_period, ::omp_get_wtime()); }

OFFRAMP_HD int acc_on_device(int type) {
#ifdef OFFRAMP_HIP
  constexpr int vendor = acc_device_radeon;
#else
  constexpr int vendor = acc_device_nvidia;
#endif
  const bool is_gpu = type == vendor || type == acc_device_not_host || type == acc_device_default;
  return on_device() ? is_gpu : type == acc_device_host || type == acc_device_none;
}

// The memory of `ompx_dyn_cgroup_mem` comes first in the block's dynamic shared memory.
OFFRAMP_HD void *llvm_omp_target_dynamic_shared_alloc() {
  return OFFRAMP_EITHER(static_cast<void *>(dynamic_shared()), ::llvm_omp_target_dynamic_shared_alloc());
}

// A constant's value, for where nvcc would take the address of the host's variable.
template <class T> OFFRAMP_HD constexpr T value_of(T constant) { return constant; }

// ---- What the vendors' device libraries lack ----

template <class T> OFFRAMP_HD void swap(T &left, T &right) {
  T kept = static_cast<T &&>(left);
  left = static_cast<T &&>(right);
  right = static_cast<T &&>(kept);
}

[[noreturn]] OFFRAMP_HD void abort() {
  OFFRAMP_EITHER(trap(), ::abort());
  __builtin_unreachable();
}

// A failed assertion is the one way for a kernel to stop with a message that is sure to be shown.
#define OFFRAMP_STOP(message) offramp::stop(message, __FILE__, __LINE__)
[[noreturn]] OFFRAMP_HD void stop(const char *message, const char *file, int line) {
  __assert_fail(message, file, line, "offramp");
  __builtin_unreachable();
}

// Stops the kernel if OFFRAMP_NO_ROOM has not been enough for a class, or for one that a pointer leads to.
#if defined(OFFRAMP_HAS_OVERLAYS) && defined(__NVCC__) && defined(__CUDA_ARCH__)
template <class T, class Object = std::remove_pointer_t<Plain<T>>, size_t Size = sizeof(Object), class = int Object::*>
OFFRAMP_D int check_layout(int) {
  const Object *const first = reinterpret_cast<const Object *>(detail::device_state.locks);
  if (reinterpret_cast<const char *>(first + 1) != reinterpret_cast<const char *>(first) + Size)
    OFFRAMP_STOP("this nvcc misplaces the members of a class with [[no_unique_address]]: use 13.3 or later");
  return 0;
}
#endif
template <class T> OFFRAMP_HD int check_layout(long) { return 0; }

// In place of a statement that only the host runs.
[[noreturn]] OFFRAMP_HD void never() { abort(); }

template <class X, class Y, class Z> OFFRAMP_HD auto hypot(X x, Y y, Z z) {
  using Real = decltype(std::hypot(std::hypot(x, y), z));
  return Real(::hypot(::hypot(double(x), double(y)), double(z)));
}

OFFRAMP_HD int memcmp(const void *left, const void *right, size_t bytes) {
  const unsigned char *a = static_cast<const unsigned char *>(left), *b = static_cast<const unsigned char *>(right);
  for (size_t k = 0; k < bytes; k++)
    if (a[k] != b[k]) return a[k] - b[k];
  return 0;
}

OFFRAMP_HD void *memmove(void *to, const void *from, size_t bytes) {
  for (size_t k = 0; k < bytes; k++) {
    const size_t at = to < from ? k : bytes - 1 - k;
    static_cast<char *>(to)[at] = static_cast<const char *>(from)[at];
  }
  return to;
}

OFFRAMP_HD size_t strlen(const char *text) {
  size_t length = 0;
  while (text[length]) length++;
  return length;
}

OFFRAMP_HD int strcmp(const char *left, const char *right) {
  while (*left && *left == *right) left++, right++;
  return static_cast<unsigned char>(*left) - static_cast<unsigned char>(*right);
}

// ---- nvcc drops the library's versions of these from device code, with no message. ----

template <class T> OFFRAMP_HD constexpr int fpclassify(T x) {
  const double size = x < 0 ? -double(x) : double(x);
  if (x != x) return FP_NAN;
  if (size > DBL_MAX) return FP_INFINITE;
  if (size == 0) return FP_ZERO;
  return size < (std::is_same<T, float>::value ? FLT_MIN : DBL_MIN) ? FP_SUBNORMAL : FP_NORMAL;
}
template <class T> OFFRAMP_HD constexpr bool isnormal(T x) { return fpclassify(x) == FP_NORMAL; }
OFFRAMP_HD constexpr bool isgreater(double x, double y) { return x > y; }
OFFRAMP_HD constexpr bool isgreaterequal(double x, double y) { return x >= y; }
OFFRAMP_HD constexpr bool isless(double x, double y) { return x < y; }
OFFRAMP_HD constexpr bool islessequal(double x, double y) { return x <= y; }
OFFRAMP_HD constexpr bool islessgreater(double x, double y) { return x < y || x > y; }
OFFRAMP_HD constexpr bool isunordered(double x, double y) { return x != x || y != y; }

} // namespace offramp
