// Fortran's array sections and loops in device code.
#pragma once

#include "offramp_view.h"

#include <offramp_fortran_host.h>
#include <stdio.h>
#include <stdlib.h>

namespace fortran {

// Tells the plan that another name may reach the same scalar.
template <class T> using Aliased = T;

// An array whose elements may lie apart, as a device procedure takes it. Its subscripts count from 1.
template <class T, int Rank> struct Section {
  T *data;
  long extents[Rank], strides[Rank]; // Strides are in bytes.

  Section() = default;
  OFFRAMP_HD Section(decltype(nullptr)) : data(), extents(), strides() {}

  template <class... Subscript> OFFRAMP_HD T &operator()(Subscript... subscripts) const {
    char *address = reinterpret_cast<char *>(data);
    int at = 0;
    ((address += (subscripts - 1L) * strides[at++]), ...);
    return *reinterpret_cast<T *>(address);
  }
};

OFFRAMP_HD constexpr long count(long extent) { return extent > 0 ? extent : 0; }
template <class T, int Rank> OFFRAMP_HD long extent(const Section<T, Rank> &array, int at) { return array.extents[at]; }
template <class T, int Rank> OFFRAMP_HD bool exists(const Section<T, Rank> &array) { return array.data; }
OFFRAMP_HD long lbound(long lower, long extent) { return extent > 0 ? lower : 1; }
OFFRAMP_HD long ubound(long lower, long extent) { return extent > 0 ? lower + extent - 1 : 0; }

template <class... Rest> OFFRAMP_HD long pick(long which, long first, Rest... rest) {
  if constexpr (sizeof...(rest) > 0)
    if (which > 0) return pick(which - 1, rest...);
  return first;
}

namespace detail {
template <class T, int Rank> OFFRAMP_HD void describe(Section<T, Rank> &, int) {}
template <class T, int Rank, class... Rest>
OFFRAMP_HD void describe(Section<T, Rank> &array, int at, long extent, const T *next, Rest... rest) {
  array.extents[at] = count(extent);
  array.strides[at] = reinterpret_cast<const char *>(next) - reinterpret_cast<const char *>(array.data);
  describe(array, at + 1, rest...);
}
} // namespace detail

// Each dimension is given as its extent and the address of its second element.
template <class T, class... Dimensions> OFFRAMP_HD auto section(T *first, Dimensions... dimensions) {
  Section<T, sizeof...(dimensions) / 2> array;
  array.data = first;
  detail::describe(array, 0, dimensions...);
  return array;
}

template <class T, int Rank> OFFRAMP_HD long size(const Section<T, Rank> &array) {
  long product = 1;
  for (int at = 0; at < Rank; at++) product *= array.extents[at];
  return product;
}

template <class T, int Rank> OFFRAMP_HD bool is_contiguous(const Section<T, Rank> &array) {
  bool has_gaps = false;
  for (long at = 0, bytes = sizeof(T); at < Rank; bytes *= array.extents[at++])
    has_gaps |= array.extents[at] != 1 && array.strides[at] != bytes;
  return !has_gaps || size(array) == 0;
}

// The same elements with another rank. Each dimension that is added or dropped has one element.
template <int Rank, class T, int Given> OFFRAMP_HD Section<T, Rank> ranked(const Section<T, Given> &given) {
  Section<T, Rank> array;
  array.data = given.data;
  for (int at = 0; at < Rank; at++) array.extents[at] = 1, array.strides[at] = 0;
  for (int at = 0; at < Rank && at < Given; at++)
    array.extents[at] = given.extents[at], array.strides[at] = given.strides[at];
  return array;
}
template <class T, int Rank> OFFRAMP_HD auto any_rank(const Section<T, Rank> &array) { return ranked<max_rank>(array); }
template <class T> OFFRAMP_HD auto any_rank(T *scalar) { return any_rank(section(scalar, 1, scalar)); }

// An element of a pointer array, whose descriptor counts in units of `span` bytes.
template <class T> OFFRAMP_HD T *spanned(T *data, long span, long position) {
  return reinterpret_cast<T *>(reinterpret_cast<char *>(data) + position * (span ? span : long(sizeof(T))));
}

// The elements of a section one after another, for the length of a call. They are copied only if they lie apart.
template <class T, int Rank> class Packed {
public:
  T *data;

  OFFRAMP_HD Packed(const Section<T, Rank> &array, bool copies_back)
      : data(array.data), array(array), copies_back(copies_back) {
    if (is_contiguous(array)) return;
    data = size <= room ? nearby : static_cast<T *>(malloc(size * sizeof(T)));
    if (!data) printf("offramp: the device heap has no room for a copy of an array argument\n"), offramp::abort();
    for (long at = 0; at < size; at++) data[at] = element(at);
  }
  Packed(const Packed &) = delete;

  OFFRAMP_HD ~Packed() {
    if (data == array.data) return;
    for (long at = 0; at < size && copies_back; at++) element(at) = data[at];
    if (data != nearby) free(data);
  }

private:
  static constexpr long room = sizeof(T) < 256 ? 256 / sizeof(T) : 1;
  Section<T, Rank> array;
  bool copies_back;
  long size = fortran::size(array);
  T nearby[room];

  OFFRAMP_HD T &element(long position) const {
    char *address = reinterpret_cast<char *>(array.data);
    for (int at = 0; at < Rank; position /= array.extents[at++])
      address += position % array.extents[at] * array.strides[at];
    return *reinterpret_cast<T *>(address);
  }
};

template <class T, int Rank> OFFRAMP_HD Packed<T, Rank> packed(const Section<T, Rank> &array, bool copies_back) {
  return {array, copies_back};
}

// The address of a value that is given to a procedure.
template <class T> OFFRAMP_HD T *temporary(T &&value) { return &value; }

// What the variable of `do i = first, last, step` is left as.
template <class First, class Last, class Step> OFFRAMP_HD auto final_value(First first, Last last, Step step) {
  return decltype(first + last + step)(first + count((long(last) - first + step) / step) * step);
}

// The extent of an allocatable that is assigned to as a whole.
OFFRAMP_HD long same_extent(long own, long wanted, const char *file, int line) {
  if (count(own) == count(wanted)) return count(own);
  printf("%s:%d: device code cannot allocate an array again: it has the extent %ld, and is assigned %ld\n", file, line,
         own, wanted);
  offramp::abort();
}

} // namespace fortran
