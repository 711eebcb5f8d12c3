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

// Device code cannot call libstdc++'s own instances of `std::string`'s functions.
#ifdef OFFRAMP_OWN_STRINGS
#undef _GLIBCXX_EXTERN_TEMPLATE
#define _GLIBCXX_EXTERN_TEMPLATE -1
#endif

#ifndef OFFRAMP_LIBSTDCXX_CONFIG
#define OFFRAMP_LIBSTDCXX_CONFIG

// The mark in offramp's copies of the other headers.
#if defined(__NVCC__) || defined(__HIP__)
#define OFFRAMP_BOTH_SIDES __attribute__((host)) __attribute__((device))
#else
#define OFFRAMP_BOTH_SIDES
#endif

// Each of libstdc++'s ways to fail stops the kernel. offramp_like_gcc.h has them for nvcc.
#ifdef __HIP__
#define OFFRAMP_STOPS(name, ...)                                                                                       \
  __attribute__((device, noreturn)) inline void __throw_##name(__VA_ARGS__) { __builtin_trap(); }
namespace std {
OFFRAMP_STOPS(bad_alloc)
OFFRAMP_STOPS(bad_array_new_length)
OFFRAMP_STOPS(bad_optional_access)
OFFRAMP_STOPS(bad_variant_access, bool)
OFFRAMP_STOPS(bad_variant_access, const char *)
OFFRAMP_STOPS(domain_error, const char *)
OFFRAMP_STOPS(invalid_argument, const char *)
OFFRAMP_STOPS(length_error, const char *)
OFFRAMP_STOPS(logic_error, const char *)
OFFRAMP_STOPS(out_of_range, const char *)
OFFRAMP_STOPS(overflow_error, const char *)
OFFRAMP_STOPS(runtime_error, const char *)
template <class... _Values> OFFRAMP_STOPS(out_of_range_fmt, const char *, _Values...)
} // namespace std
#undef OFFRAMP_STOPS
#endif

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

#if defined(__NVCC__) && defined(__CUDA_ARCH__)
#include <offramp_gcc_builtins.h>
#endif

// It follows a last member that is `[[no_unique_address]]`. If that is empty, nvcc 12.9 to 13.2 give the class another
// size in their code than its `sizeof`. The argument says whether the class is empty, which it then stays.
#if defined(__NVCC__) && defined(__CUDA_ARCH__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1303
template <bool _Empty, class _Tag> struct __offramp_end { using _Type = _Tag[0]; };
template <class _Tag> struct __offramp_end<true, _Tag> {
  struct _Type {
    char __none[0];
  };
};
#define OFFRAMP_NO_ROOM(...)                                                                                           \
  struct __offramp_tag {};                                                                                             \
  [[no_unique_address]] typename ::__offramp_end<(__VA_ARGS__), __offramp_tag>::_Type __offramp_last;
#else
#define OFFRAMP_NO_ROOM(...)
#endif

#endif
