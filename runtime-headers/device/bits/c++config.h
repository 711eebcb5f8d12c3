// What libstdc++'s `constexpr` code needs on the device before any of it is read. The vendors' compilers read some of
// it ahead of the file itself, so this stands in front of the header that all of it includes first.
#pragma GCC system_header

#ifdef __HIP__
// A recent Clang's own version of this header calls an `abort` that HIP 5 lacks on the device.
#pragma push_macro("__builtin_abort")
#define __builtin_abort __builtin_trap
#include_next <bits/c++config.h>
#pragma pop_macro("__builtin_abort")
#else
#include_next <bits/c++config.h>
#endif

#ifndef OFFRAMP_LIBSTDCXX_CONFIG
#define OFFRAMP_LIBSTDCXX_CONFIG

// GCC 15 checks preconditions unless it optimises. A recent Clang has these itself.
#if defined(__HIP__) && !defined(__CLANG_CUDA_WRAPPERS_BITS_CPP_CONFIG)
namespace std {
__attribute__((device, noreturn)) inline void __glibcxx_assert_fail() noexcept { __builtin_trap(); }
__attribute__((device, noreturn)) inline void __glibcxx_assert_fail(const char *, int, const char *,
                                                                    const char *) noexcept {
  __builtin_trap();
}
} // namespace std
#endif

// nvcc drops calls of GCC 14's type-generic bit counts. The user's macros are in force here, so the names are reserved.
#if defined(__NVCC__) && defined(__CUDA_ARCH__) && __GNUC__ >= 14
template <class _Word> constexpr int __offramp_popcount(_Word __word) {
  return __builtin_popcountll(__word) + (sizeof(_Word) > 8 ? __builtin_popcountll((unsigned __int128)__word >> 64) : 0);
}

template <class _Word> constexpr int __offramp_ctz(_Word __word, int __if_zero = 0) {
  return __word ? __offramp_popcount(_Word(~__word & (__word - 1))) : __if_zero;
}

template <class _Word> constexpr int __offramp_clz(_Word __word, int __if_zero = 0) {
  const unsigned long long __high = (unsigned __int128)__word >> 64;
  if (__high) return __builtin_clzll(__high);
  return __word ? __builtin_clzll(__word) + 8 * int(sizeof(_Word)) - 64 : __if_zero;
}

#define __builtin_popcountg(...) ::__offramp_popcount(__VA_ARGS__)
#define __builtin_ctzg(...) ::__offramp_ctz(__VA_ARGS__)
#define __builtin_clzg(...) ::__offramp_clz(__VA_ARGS__)
#endif

#endif
