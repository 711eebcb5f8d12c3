// What keeps the user's C++ at the meaning that g++ gives it, now that the vendor's compiler reads it.
#pragma once
#pragma GCC system_header

#include "offramp_dialect.h"

// ---- Calls of the C library, which the vendors' headers overload ----

namespace offramp {

namespace detail {
template <class... T> struct AreNumbers : std::true_type {};
template <class T, class... Rest>
struct AreNumbers<T, Rest...> : When<std::is_arithmetic<Plain<T>>::value && AreNumbers<Rest...>::value> {};
} // namespace detail

// An argument as C's function takes it. If it or one of the `Others` has a class, the call is not C's, and it stays.
template <class To, class... Others, class T, std::enable_if_t<detail::AreNumbers<T, Others...>::value, int> = 0>
OFFRAMP_HD constexpr To as(T number) {
  return To(number);
}
template <class To, class... Others, class T, std::enable_if_t<!detail::AreNumbers<T, Others...>::value, int> = 0>
OFFRAMP_HD constexpr T &&as(T &&object) {
  return static_cast<T &&>(object);
}

} // namespace offramp

// ---- Critical sections of host code. Clang's take other locks than gcc's, so they take gcc's as well. ----

#if defined(__HIP__) && !defined(__HIP_DEVICE_COMPILE__)

extern "C" {
void GOMP_critical_start();
void GOMP_critical_end();
void GOMP_critical_name_start(void **lock);
void GOMP_critical_name_end(void **lock);
}

namespace offramp {

class CriticalGuard {
  void **const lock;

public:
  // Null for a section with no name.
  CriticalGuard(void **named) : lock(named) { lock ? GOMP_critical_name_start(lock) : GOMP_critical_start(); }
  CriticalGuard(const CriticalGuard &) = delete;
  ~CriticalGuard() { lock ? GOMP_critical_name_end(lock) : GOMP_critical_end(); }
  explicit operator bool() const { return false; }
};

} // namespace offramp

#define OFFRAMP_CRITICAL_NAME(name)                                                                                    \
  __attribute__((weak, visibility("default"))) void *offramp_critical_##name __asm__(".gomp_critical_user_" #name);
#define OFFRAMP_CRITICAL_WITH(lock)                                                                                    \
  if (const offramp::CriticalGuard offramp_guard{lock}) {                                                              \
  } else
#define OFFRAMP_CRITICAL(name) OFFRAMP_CRITICAL_WITH(&offramp_critical_##name)
#define OFFRAMP_UNNAMED_CRITICAL OFFRAMP_CRITICAL_WITH(nullptr)

#else
#define OFFRAMP_CRITICAL_NAME(name)
#define OFFRAMP_CRITICAL(name)
#define OFFRAMP_UNNAMED_CRITICAL
#endif

// ---- Failures in a library's `constexpr` code ----
// nvcc drops a call of what only the host has, and the test that leads to it. These give the device what a `throw`
// calls first, and libstdc++'s ways to fail, by their linker names. Each stops the kernel.

#if defined(__NVCC__) && defined(__CUDA_ARCH__)
#define OFFRAMP_STOPS(Result, name, ...)                                                                               \
  extern "C" __host__ __device__ __attribute__((used, noreturn, always_inline)) inline Result name(__VA_ARGS__) {      \
    __trap();                                                                                                          \
  }

OFFRAMP_STOPS(void *, __throw_setup, const void *, size_t, unsigned)
OFFRAMP_STOPS(void *, __throw_setup_dtor, const void *, size_t, unsigned, void (*)(void *))
OFFRAMP_STOPS(void, _ZSt9terminatev)
OFFRAMP_STOPS(void, _ZSt21__glibcxx_assert_failv)
OFFRAMP_STOPS(void, _ZSt21__glibcxx_assert_failPKciS0_S0_, const char *, int, const char *, const char *)
OFFRAMP_STOPS(void, _ZSt17__throw_bad_allocv)
OFFRAMP_STOPS(void, _ZSt28__throw_bad_array_new_lengthv)
OFFRAMP_STOPS(void, _ZSt27__throw_bad_optional_accessv)
OFFRAMP_STOPS(void, _ZSt26__throw_bad_variant_accessb, bool)
OFFRAMP_STOPS(void, _ZSt26__throw_bad_variant_accessPKc, const char *)
OFFRAMP_STOPS(void, _ZSt20__throw_domain_errorPKc, const char *)
OFFRAMP_STOPS(void, _ZSt24__throw_invalid_argumentPKc, const char *)
OFFRAMP_STOPS(void, _ZSt20__throw_length_errorPKc, const char *)
OFFRAMP_STOPS(void, _ZSt19__throw_logic_errorPKc, const char *)
OFFRAMP_STOPS(void, _ZSt20__throw_out_of_rangePKc, const char *)
OFFRAMP_STOPS(void, _ZSt24__throw_out_of_range_fmtPKcz, const char *, ...)
OFFRAMP_STOPS(void, _ZSt22__throw_overflow_errorPKc, const char *)
OFFRAMP_STOPS(void, _ZSt21__throw_runtime_errorPKc, const char *)
#undef OFFRAMP_STOPS

extern "C" __host__ __device__ inline void abort() noexcept { __trap(); }
#endif
