// GCC's built-in functions that the vendors lack on the device. The standard library's `constexpr` code calls them, as
// in `std::gcd`, `std::rotate` and `==` on a `std::array`, and nvcc then drops that code with no message.
#pragma once

#include "offramp_library.h"

namespace offramp {
namespace detail {
OFFRAMP_HD void *find_byte(const void *from, int value, size_t bytes) {
  for (auto *at = static_cast<const unsigned char *>(from); bytes > 0; bytes--, at++)
    if (*at == static_cast<unsigned char>(value)) return const_cast<unsigned char *>(at);
  return nullptr;
}
} // namespace detail
} // namespace offramp

#if defined(__NVCC__) && defined(__CUDA_ARCH__)
#define OFFRAMP_BUILTIN extern "C" __host__ __device__ inline

OFFRAMP_BUILTIN int __builtin_clzl(unsigned long x) { return __builtin_clzll(x); }
OFFRAMP_BUILTIN int __builtin_ctz(unsigned x) { return __ffs(x) - 1; }
OFFRAMP_BUILTIN int __builtin_ctzl(unsigned long x) { return __ffsll(x) - 1; }
OFFRAMP_BUILTIN int __builtin_ctzll(unsigned long long x) { return __ffsll(x) - 1; }
OFFRAMP_BUILTIN int __builtin_ffsl(long x) { return __ffsll(x); }
OFFRAMP_BUILTIN int __builtin_popcountl(unsigned long x) { return __popcll(x); }
OFFRAMP_BUILTIN int __builtin_parity(unsigned x) { return __popc(x) & 1; }
OFFRAMP_BUILTIN unsigned short __builtin_bswap16(unsigned short x) { return __byte_perm(x, 0, 0x01); }
OFFRAMP_BUILTIN unsigned __builtin_bswap32(unsigned x) { return __byte_perm(x, 0, 0x0123); }
OFFRAMP_BUILTIN unsigned long __builtin_bswap64(unsigned long x) {
  return static_cast<unsigned long>(__byte_perm(x, 0, 0x0123)) << 32 | __byte_perm(x >> 32, 0, 0x0123);
}

OFFRAMP_BUILTIN void *__builtin_memmove(void *to, const void *from, size_t bytes) {
  return offramp::memmove(to, from, bytes);
}
OFFRAMP_BUILTIN int __builtin_memcmp(const void *left, const void *right, size_t bytes) {
  return offramp::memcmp(left, right, bytes);
}
OFFRAMP_BUILTIN size_t __builtin_strlen(const char *text) { return offramp::strlen(text); }
OFFRAMP_BUILTIN int __builtin_strcmp(const char *left, const char *right) { return offramp::strcmp(left, right); }
OFFRAMP_BUILTIN void *__builtin_memchr(const void *from, int value, size_t bytes) {
  return offramp::detail::find_byte(from, value, bytes);
}

#undef OFFRAMP_BUILTIN

#elif defined(__HIP_DEVICE_COMPILE__)
// Clang turns these into calls of a C library that the device does not have.
#define OFFRAMP_ROUTINE(Result, name, ...)                                                                             \
  __device__ Result offramp_libc_##name(__VA_ARGS__) __asm__(#name);                                                   \
  __device__ __attribute__((weak)) Result offramp_libc_##name(__VA_ARGS__)

OFFRAMP_ROUTINE(int, memcmp, const void *a, const void *b, size_t bytes) { return offramp::memcmp(a, b, bytes); }
OFFRAMP_ROUTINE(size_t, strlen, const char *text) { return offramp::strlen(text); }
OFFRAMP_ROUTINE(void *, memchr, const void *from, int value, size_t bytes) {
  return offramp::detail::find_byte(from, value, bytes);
}

#undef OFFRAMP_ROUTINE

// Clang 15 fails on one for AMD, even where a library would use it only for other arguments.
#if __clang_major__ < 18
#define __builtin_alloca(bytes) (OFFRAMP_STOP("this GPU has no `alloca`"), (void)(bytes), (void *)nullptr)
#endif
#endif
