// Loads that spare global memory: elements that a whole team reads alike, and complex numbers in one piece.
#pragma once

#include "offramp_groups.h"
#include "offramp_loops.h"

namespace offramp {

// Cuts an inner loop into passes whose elements the team stages in shared memory. If the loop is short, or some of the
// team's threads have no trip of the outer loop, there is one pass that reads in place and has no barrier.
template <class Index> class Passes {
  static constexpr unsigned longest = 256, fewest_trips = 128, largest_element = 32;
  Index stop;
  bool stages, has_begun = false;

public:
  Index begin, end;

  __device__ Passes(const Range<Index> &range, Count outer_trip, Count outer_trips)
      : stop(range[range.trips]),
        stages(range.trips >= fewest_trips && outer_trip - threadIdx.x + blockDim.x <= outer_trips), begin(range.first),
        end(range.first) {}

  // The barrier lets the last pass finish with the staged elements.
  __device__ bool next(Site site = Site::here()) {
    if (stages && has_begun) sync_team(site);
    if (has_begun && end == stop) return false;
    begin = end, has_begun = true;
    end = stages && std::make_unsigned_t<Index>(Count(stop) - Count(begin)) > longest ? Index(begin + longest) : stop;
    return true;
  }

  // The first of the elements of `array` that this pass reads, once the team is `ready`.
  template <class Tag, class T> __device__ const T *stage(const T *array) const {
    constexpr bool is_fit = sizeof(T) <= largest_element && std::is_trivially_copyable<T>::value;
    if (!stages || !is_fit) return array + begin;
    auto *staged = shared<WordsOf<T>[is_fit ? longest : 1], Tag>();
    for (unsigned k = threadIdx.x; k < unsigned(end - begin); k += blockDim.x)
      staged[k] = bit_cast<WordsOf<T>>(array[begin + k]);
    return reinterpret_cast<const T *>(staged);
  }

  __device__ void ready(Site site = Site::here()) const {
    if (stages) sync_team(site);
  }
};

// An element of a read-only array of complex numbers. Their type is aligned only as its parts are, which would take a
// load for each, but the array almost always is as a whole.
template <class T, class Index> OFFRAMP_D T whole(const T *array, Index index) {
#if defined(OFFRAMP_SIM) || (defined(__CUDA_ARCH__) && !defined(OFFRAMP_HIP))
  if ((sizeof(T) == 8 || sizeof(T) == 16) && reinterpret_cast<size_t>(array) % sizeof(T) == 0) {
#ifdef OFFRAMP_SIM
    typedef unsigned char Pair __attribute__((vector_size(sizeof(T) == 8 ? 8 : 16), may_alias));
    const Pair pair = reinterpret_cast<const Pair *>(array)[index];
#else
    const auto pair =
        __ldg(reinterpret_cast<const std::conditional_t<sizeof(T) == 8, float2, double2> *>(array) + index);
#endif
    return bit_cast<T>(pair);
  }
#endif
  return array[index];
}

} // namespace offramp
