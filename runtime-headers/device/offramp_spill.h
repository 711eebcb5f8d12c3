// A kernel's parameters have little room. Arguments that exceed it travel in device memory.
#pragma once

#include "offramp_dialect.h"

#include <utility>

namespace offramp {
namespace detail {

#if defined(OFFRAMP_HIP)
// The runtime's hidden parameters count too.
constexpr size_t parameter_room = 4096 - 256;
#elif defined(__NVCC__) && __CUDACC_VER_MAJOR__ * 100 + __CUDACC_VER_MINOR__ < 1201
constexpr size_t parameter_room = 4096;
#else
constexpr size_t parameter_room = 32764;
#endif

template <class... T> constexpr bool exceed_parameter_room() {
  const size_t sizes[] = {sizeof(T)..., 0}, alignments[] = {alignof(T)..., 1};
  size_t end = 0;
  for (size_t at = 0; at <= sizeof...(T); at++)
    end = (end + alignments[at] - 1) / alignments[at] * alignments[at] + sizes[at];
  return end > parameter_room;
}

template <size_t Position, class T> struct Field { T value; };

// A tuple with no recursion, whose depth the compilers limit.
template <class Positions, class... T> struct Fields;
template <size_t... Position, class... T>
struct Fields<std::index_sequence<Position...>, T...> : Field<Position, T>... {
  explicit Fields(const T &...values) : Field<Position, T>{values}... {}
};

} // namespace detail
} // namespace offramp
