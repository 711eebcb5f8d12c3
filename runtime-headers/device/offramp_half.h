// `_Float16` for nvcc, which has none in device code. As under GCC, it is stored in 16 bits and computed with as a
// float.
#pragma once
#pragma GCC system_header

#include "offramp_operators.h"

#ifdef __NVCC__
namespace offramp {

struct Half {
  // The host passes this in the registers that its own type takes.
#ifdef __CUDA_ARCH__
  unsigned short bits;
  OFFRAMP_HD Half(float value) { asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value)); }
  OFFRAMP_HD Half(double value) { asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(value)); }
  OFFRAMP_HD operator float() const {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
  }
#else
  _Float16 bits;
  OFFRAMP_HD Half(float value) : bits(value) {}
  OFFRAMP_HD Half(double value) : bits(value) {}
  OFFRAMP_HD operator float() const { return bits; }
#endif

  Half() = default;
  template <class T, std::enable_if_t<std::is_integral<T>::value || std::is_enum<T>::value, int> = 0>
  OFFRAMP_HD Half(T value) : Half(double(value)) {}

#define OFFRAMP_COMPOUND(op)                                                                                           \
  template <class T> OFFRAMP_HD Half &operator op##=(const T &operand) { return *this = float(*this) op + operand; }
  OFFRAMP_COMPOUND(+)
  OFFRAMP_COMPOUND(-)
  OFFRAMP_COMPOUND(*)
  OFFRAMP_COMPOUND(/)
#undef OFFRAMP_COMPOUND

  OFFRAMP_HD Half &operator++() { return *this += 1; }
  OFFRAMP_HD Half &operator--() { return *this -= 1; }
  OFFRAMP_HD Half operator++(int) {
    const Half before = *this;
    return ++*this, before;
  }
  OFFRAMP_HD Half operator--(int) {
    const Half before = *this;
    return --*this, before;
  }
};

} // namespace offramp

#define _Float16 offramp::Half
#endif

namespace offramp {
// The standard library knows no limits of it.
template <> struct LimitsOf<_Float16> { using Type = std::numeric_limits<float>; };
} // namespace offramp
