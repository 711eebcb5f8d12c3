// The parts of the standard library that the vendors' headers read. A file that renames the vendor's `max` reads these
// first, so that `std::max` keeps its name.
#pragma once
#pragma GCC system_header

#include <cassert>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <limits>
#include <memory>
#include <new>
#include <type_traits>
#include <utility>

#ifdef __HIP__
#include <ext/../algorithm>
#include <thread>
#include <tuple>

// HIP's own `min` and `max` call the standard's, whose names are renamed with them.
namespace std {
template <class T> constexpr const T &offramp_vendor_min(const T &a, const T &b) { return min(a, b); }
template <class T> constexpr const T &offramp_vendor_max(const T &a, const T &b) { return max(a, b); }
} // namespace std
#else
#include <bits/stl_algobase.h>
#endif
