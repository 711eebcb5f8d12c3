// Stand-ins for pointers: to arrays of run-time length, which C has and CUDA lacks, and to a copy of part of an array.
#pragma once

#include "offramp_dialect.h"

namespace offramp {

template <class T, int Rank, class Length = long long> struct View;

// Any pointer or view, as C would convert it.
struct Address {
  void *value;

  __host__ __device__ Address(const volatile void *pointer) : value(const_cast<void *>(pointer)) {}
  template <class T, int Rank, class Length>
  __host__ __device__ Address(const View<T, Rank, Length> &view) : value((void *)view.data) {}
  template <class T> __host__ __device__ operator T *() const { return static_cast<T *>(value); }
};

// `T (*)[n]` is View<T, 1>, and `T (*)[n][m]` is View<T, 2>. Lengths that are `int` multiply in one step.
template <class T, int Rank, class Length> struct View {
  T *data;
  Length extents[Rank];

  View() = default;
  template <class... Extents>
  __host__ __device__ View(Address address, long long first, Extents... rest)
      : data(address), extents{Length(first), Length(rest)...} {}

  template <class Other> __host__ __device__ View(const View<T, Rank, Other> &other) : data(other.data) {
    for (int k = 0; k < Rank; k++) extents[k] = Length(other.extents[k]);
  }

  __host__ __device__ auto operator[](long long index) const { return row((*this + index).data, When<Rank == 1>()); }
  __host__ __device__ auto operator*() const { return (*this)[0]; }
  __host__ __device__ explicit operator bool() const { return data; }
  template <class U> __host__ __device__ explicit operator U *() const { return (U *)data; }

  // How many T a subscript steps over.
  __host__ __device__ long long stride() const {
    long long elements = 1;
    for (long long extent : extents) elements *= extent;
    return elements;
  }

  __host__ __device__ View operator+(long long rows) const { return at(data + rows * stride()); }
  __host__ __device__ View at(Address address) const {
    View moved = *this;
    moved.data = address;
    return moved;
  }

private:
  __host__ __device__ T *row(T *start, std::true_type) const { return start; }
  template <int Inner = Rank - 1> __host__ __device__ auto row(T *start, std::false_type) const {
    View<T, Inner, Length> inner;
    inner.data = start;
    for (int k = 0; k < Inner; k++) inner.extents[k] = extents[k + 1];
    return inner;
  }
};

// An array whose elements from `lower` on are at `first`. The pointer `first - lower` would not serve: an address in
// shared or private memory has 32 bits, and one that has left that memory does not come back with the subscript.
template <class T> struct Shifted {
  T *first;
  long long lower;

  __host__ __device__ T &operator[](long long index) const { return first[index - lower]; }
};

template <class T> OFFRAMP_HD Shifted<T> shifted(T *first, long long lower) { return {first, lower}; }

// An array of which only some elements have a private copy. The `rest` may be such an array too.
template <class T, class Rest> struct PartlyPrivate {
  T *copy;
  long long lower, length;
  Rest &rest;

  __host__ __device__ T &operator[](long long index) const {
    return index >= lower && index - lower < length ? copy[index - lower] : rest[index];
  }
};

template <class T, class Rest>
OFFRAMP_HD PartlyPrivate<T, Rest> partly_private(T *copy, long long lower, long long length, Rest &rest) {
  return {copy, lower, length, rest};
}

template <class T> OFFRAMP_HD T *data_of(T *pointer) { return pointer; }
template <class T, int Rank, class Length> OFFRAMP_HD T *data_of(const View<T, Rank, Length> &view) {
  return view.data;
}

} // namespace offramp
