// A `constexpr` array of the host's, as a constant in device code.
#pragma once

#include "offramp_dialect.h"

// Clang gives device code a copy by itself.
#if OFFRAMP_DEVICE_PASS && defined(__NVCC__)
#define OFFRAMP_TABLE(...) (offramp::table<decltype(&__VA_ARGS__), &__VA_ARGS__>())
#else
#define OFFRAMP_TABLE(...) (__VA_ARGS__)
#endif

// The file defines these at its end, where it can name the instances of its templates that have slots.
#define OFFRAMP_MEMBERS                                                                                                \
  namespace {                                                                                                          \
  struct offramp_members {                                                                                             \
    template <class Class> static __device__ void *find(int member);                                                   \
    static void add();                                                                                                 \
  };                                                                                                                   \
  }

// A constant of a class with no members, which nothing reads.
#define OFFRAMP_EMPTY(...) OFFRAMP_EITHER(offramp::empty<decltype(__VA_ARGS__)>(), (__VA_ARGS__))

namespace offramp {
template <class T> OFFRAMP_HD T &empty() {
  static_assert(std::is_empty<T>::value, "offramp: device code cannot use a variable of a template");
  alignas(T) static constexpr char room = 0;
  return *(T *)&room;
}
} // namespace offramp

#ifdef __NVCC__
namespace offramp {
namespace detail {

template <class T> struct TableCopy {
  T value;
  constexpr explicit TableCopy(const T &original) : value(original) {}
};

template <class T, size_t Length> struct TableCopy<T[Length]> {
  T value[Length] = {};
  constexpr explicit TableCopy(const T (&original)[Length]) { copy(value, original); }

private:
  template <class E> static constexpr void copy(E &to, const E &from) { to = from; }
  template <class E, size_t N> static constexpr void copy(E (&to)[N], const E (&from)[N]) {
    for (size_t k = 0; k < N; k++) copy(to[k], from[k]);
  }
};

template <class P, P Original>
__device__ constexpr TableCopy<std::remove_cv_t<std::remove_pointer_t<P>>> table_copy{*Original};

} // namespace detail

template <class P, P Original> OFFRAMP_HD constexpr std::remove_pointer_t<P> &table() {
  return detail::table_copy<P, Original>.value;
}

} // namespace offramp
#endif
