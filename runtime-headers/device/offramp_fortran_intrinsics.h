// Fortran's elemental intrinsics. Their arguments have been converted to the types that the standard asks for.
#pragma once

#include "offramp_c_complex.h"
#include "offramp_operators.h"

#include <math.h>

namespace fortran {

template <class T> using Complex = offramp::Complex<T>;
using complex4 = Complex<float>;
using complex8 = Complex<double>;

template <class T> using Limits = std::numeric_limits<T>;
template <class T> using Unsigned = std::make_unsigned_t<T>;
template <class T> constexpr int bits = 8 * sizeof(T);
template <class T> constexpr bool is_real = std::is_floating_point<T>::value;

// ---- Mathematics ----

#define OFFRAMP_REAL_AS(name, c_name)                                                                                  \
  OFFRAMP_HD float name(float x) { return ::c_name##f(x); }                                                            \
  OFFRAMP_HD double name(double x) { return ::c_name(x); }
#define OFFRAMP_REAL(name) OFFRAMP_REAL_AS(name, name)
#define OFFRAMP_EITHER_TYPE(name)                                                                                      \
  OFFRAMP_REAL(name)                                                                                                   \
  template <class T> OFFRAMP_HD Complex<T> name(Complex<T> z) { return offramp::pair::name(z.parts()); }
#define OFFRAMP_TWO_REALS(name, c_name)                                                                                \
  OFFRAMP_HD float name(float x, float y) { return ::c_name##f(x, y); }                                                \
  OFFRAMP_HD double name(double x, double y) { return ::c_name(x, y); }

OFFRAMP_COMPLEX_FUNCTIONS(OFFRAMP_EITHER_TYPE)
OFFRAMP_REAL(log10)
OFFRAMP_REAL(erf)
OFFRAMP_REAL(erfc)
OFFRAMP_REAL(floor)
OFFRAMP_REAL_AS(ceiling, ceil)
OFFRAMP_REAL_AS(aint, trunc)
OFFRAMP_REAL_AS(anint, round)
OFFRAMP_REAL_AS(ieee_rint, rint)
OFFRAMP_REAL_AS(ieee_logb, logb)
OFFRAMP_REAL_AS(abs, fabs)
OFFRAMP_REAL_AS(gamma, tgamma)
OFFRAMP_REAL_AS(log_gamma, lgamma)
OFFRAMP_REAL_AS(bessel_j0, j0)
OFFRAMP_REAL_AS(bessel_j1, j1)
OFFRAMP_REAL_AS(bessel_y0, y0)
OFFRAMP_REAL_AS(bessel_y1, y1)
OFFRAMP_TWO_REALS(atan2, atan2)
OFFRAMP_TWO_REALS(hypot, hypot)
OFFRAMP_TWO_REALS(mod, fmod)
OFFRAMP_TWO_REALS(ieee_rem, remainder)
OFFRAMP_TWO_REALS(sign, copysign)
OFFRAMP_TWO_REALS(power, pow)
OFFRAMP_TWO_REALS(next_after, nextafter)

#undef OFFRAMP_TWO_REALS
#undef OFFRAMP_EITHER_TYPE
#undef OFFRAMP_REAL
#undef OFFRAMP_REAL_AS

template <class T> OFFRAMP_HD constexpr Complex<T> cmplx(T re, T im) { return offramp::Pair<T>{re, im}; }
template <class T> OFFRAMP_HD T real(Complex<T> z) { return z.re; }
template <class T> OFFRAMP_HD T aimag(Complex<T> z) { return z.im; }
template <class T> OFFRAMP_HD Complex<T> conjg(Complex<T> z) { return ~z; }
template <class T> OFFRAMP_HD T abs(Complex<T> z) { return offramp::pair::abs(z.parts()); }

template <class T> OFFRAMP_HD T abs(T x) { return x < 0 ? -x : x; }
template <class T> OFFRAMP_HD T sign(T a, T b) { return b < 0 ? -abs(a) : abs(a); }
template <class T> OFFRAMP_HD T dim(T x, T y) { return x > y ? x - y : 0; }
template <class T> OFFRAMP_HD bool is_nan(T x) { return x != x; }
template <class T> OFFRAMP_HD bool is_finite(T x) { return abs(x) <= (Limits<T>::max)(); }
template <class T> OFFRAMP_HD bool ieee_is_normal(T x) {
  return x == 0 || (is_finite(x) && abs(x) >= (Limits<T>::min)());
}
template <class T> OFFRAMP_HD bool ieee_is_negative(T x) { return !is_nan(x) && ::copysign(1.0, double(x)) < 0; }
template <class X, class Y> OFFRAMP_HD bool ieee_unordered(X x, Y y) { return is_nan(x) || is_nan(y); }
template <class X, class Y> OFFRAMP_HD X ieee_copy_sign(X x, Y y) { return X(::copysign(double(x), double(y))); }

// The classes are numbered as in gfortran, from the negative infinity at 3 to the positive one at 10, and these are its
// values.
template <class T> OFFRAMP_HD T ieee_value(T, int kind) {
  if (kind < 3) return kind == 1 ? Limits<T>::signaling_NaN() : Limits<T>::quiet_NaN();
  const int size = kind < 7 ? 6 - kind : kind - 7;
  const T value = size == 0 ? 0 : size == 1 ? (Limits<T>::min)() / 2 : size == 2 ? 42 : Limits<T>::infinity();
  return kind < 7 ? -value : value;
}

template <class T> OFFRAMP_HD bool ieee_signbit(T x) { return ::copysign(1.0, double(x)) < 0; }
template <class T> OFFRAMP_HD int ieee_class(T x) {
  using Word = std::conditional_t<sizeof x == 4, unsigned, unsigned long>;
  if (is_nan(x)) return offramp::bit_cast<Word>(x) >> (Limits<T>::digits - 2) & 1 ? 2 : 1;
  const int size = x == 0 ? 0 : !is_finite(x) ? 3 : ieee_is_normal(x) ? 2 : 1;
  return ieee_signbit(x) ? 6 - size : 7 + size;
}
template <class X, class Y> OFFRAMP_HD X ieee_next_after(X x, Y y) {
  return x == y ? x : is_nan(y) ? X(y) : next_after(x, x < y ? Limits<X>::infinity() : -Limits<X>::infinity());
}
OFFRAMP_HD float not_a_number() { return Limits<float>::quiet_NaN(); }

// What `norm2` divides its elements by, so that their squares neither overflow nor vanish.
OFFRAMP_HD double norm_scale(double largest) { return largest > 0 && is_finite(largest) ? largest : 1; }

// A NaN gives way to a number.
template <class T> OFFRAMP_HD T(max)(T a, T b) { return a < b || a != a ? b : a; }
template <class T> OFFRAMP_HD T(min)(T a, T b) { return b < a || a != a ? b : a; }

// What `maxval` and `minval` start from. For an array with no elements they give a finite number.
template <class T> OFFRAMP_HD T least(bool is_filled) {
  return is_real<T> && is_filled ? -Limits<T>::infinity() : Limits<T>::lowest();
}
template <class T> OFFRAMP_HD T greatest(bool is_filled) {
  return is_real<T> && is_filled ? Limits<T>::infinity() : (Limits<T>::max)();
}

template <class T> OFFRAMP_HD T modulo(T a, T p) {
  T rest;
  if constexpr (is_real<T>)
    rest = mod(a, p);
  else
    rest = a % p;
  return rest != 0 && (rest < 0) != (p < 0) ? rest + p : rest;
}

// By repeated squaring, which a constant exponent reduces to the products that one would write.
template <class T, class N, class = std::enable_if_t<std::is_integral<N>::value>> OFFRAMP_HD T power(T x, N n) {
  if (n == 2) return x * x;
  if (n == 3) return x * x * x;
  if constexpr (std::is_integral<T>::value)
    if (n < 0) return x == 1 || x == -1 ? (n % 2 ? x : 1) : 0;
  T result = 1;
  for (unsigned long rest = n < 0 ? 0ul - n : n; rest; rest /= 2) {
    if (rest % 2) result = result * x;
    if (rest > 1) x = x * x;
  }
  return n < 0 ? T(T(1) / result) : result;
}

template <class T> OFFRAMP_HD Complex<T> power(Complex<T> z, Complex<T> w) {
  return offramp::pair::pow(z.parts(), w.parts());
}

// Beyond 25, `exp` would overflow, and the series has converged.
template <class T> OFFRAMP_HD T erfc_scaled(T argument) {
  const double x = argument, step = -0.5 / (x * x);
  if (x < 25) return T(exp(x * x) * erfc(x));
  double sum = 1;
  for (int odd = 15; odd > 0; odd -= 2) sum = 1 + odd * step * sum;
  return T(sum / (x * 1.7724538509055160273));
}

// ---- The model of a real number ----

template <class T> OFFRAMP_HD T scale(T x, long by) { return T(::ldexp(double(x), int(max(min(by, 9999L), -9999L)))); }
template <class T> OFFRAMP_HD T ieee_scalb(T x, long by) { return scale(x, by); }
template <class T> OFFRAMP_HD int exponent(T x) { return x == 0 ? 0 : ::ilogb(double(x)) + 1; }
template <class T> OFFRAMP_HD T fraction(T x) { return scale(x, -exponent(x)); }
template <class T> OFFRAMP_HD T set_exponent(T x, long to) { return scale(fraction(x), to); }
template <class T> OFFRAMP_HD T rrspacing(T x) { return scale(abs(fraction(x)), Limits<T>::digits); }
template <class T> OFFRAMP_HD T spacing(T x) {
  return max(x == 0 ? T(0) : scale(T(1), exponent(x) - Limits<T>::digits), (Limits<T>::min)());
}
template <class T, class S> OFFRAMP_HD T nearest(T x, S towards) {
  return next_after(x, towards < 0 ? -Limits<T>::infinity() : Limits<T>::infinity());
}

// ---- Bits. A shift by all of them is allowed, unlike in C++. ----

template <class T> OFFRAMP_HD T shiftl(T i, int by) { return by >= bits<T> ? 0 : T(Unsigned<T>(i) << by); }
template <class T> OFFRAMP_HD T shiftr(T i, int by) { return by >= bits<T> ? 0 : T(Unsigned<T>(i) >> by); }
template <class T> OFFRAMP_HD T shifta(T i, int by) { return T(i >> min(by, bits<T> - 1)); }
template <class T> OFFRAMP_HD T ishft(T i, int by) { return by < 0 ? shiftr(i, -by) : shiftl(i, by); }
template <class T> OFFRAMP_HD T dshiftl(T i, T j, int by) { return shiftl(i, by) | shiftr(j, bits<T> - by); }
template <class T> OFFRAMP_HD T dshiftr(T i, T j, int by) { return dshiftl(i, j, bits<T> - by); }
template <class T> OFFRAMP_HD T merge_bits(T i, T j, T mask) { return (i & mask) | (j & ~mask); }
template <class T> OFFRAMP_HD T ibset(T i, int at) { return i | shiftl(T(1), at); }
template <class T> OFFRAMP_HD T ibclr(T i, int at) { return i & ~shiftl(T(1), at); }
template <class T> OFFRAMP_HD bool btest(T i, int at) { return shiftr(i, at) & 1; }

OFFRAMP_HD long maskr(int count, int = 0) { return ~shiftl(-1L, count); }
OFFRAMP_HD long maskl(int count, int size) { return shiftl(maskr(count), size - count); }
template <class T> OFFRAMP_HD T ibits(T i, int at, int length) { return shiftr(i, at) & T(maskr(length)); }

template <class T> OFFRAMP_HD T ishftc(T i, int by, int size = bits<T>) {
  const T field = ibits(i, 0, size);
  const int left = by < 0 ? by + size : by;
  return merge_bits(T(shiftl(field, left) | shiftr(field, size - left)), i, T(maskr(size)));
}

template <class T> OFFRAMP_HD T mvbits(T from, int from_at, int length, T to, int to_at) {
  return merge_bits(shiftl(ibits(from, from_at, length), to_at), to, shiftl(T(maskr(length)), to_at));
}

template <class T> OFFRAMP_HD int popcnt(T i) {
  unsigned long word = Unsigned<T>(i);
  word -= word >> 1 & 0x5555555555555555;
  word = (word & 0x3333333333333333) + (word >> 2 & 0x3333333333333333);
  return ((word + (word >> 4)) & 0x0f0f0f0f0f0f0f0f) * 0x0101010101010101 >> 56;
}
template <class T> OFFRAMP_HD int poppar(T i) { return popcnt(i) & 1; }
template <class T> OFFRAMP_HD int trailz(T i) { return popcnt(T(~i & (Unsigned<T>(i) - 1))); }
template <class T> OFFRAMP_HD int leadz(T i) {
  for (int by = 1; by < bits<T>; by *= 2) i |= shiftr(i, by);
  return bits<T> - popcnt(i);
}

template <class T, class U> OFFRAMP_HD bool blt(T i, U j) { return 0ul + Unsigned<T>(i) < 0ul + Unsigned<U>(j); }
template <class T, class U> OFFRAMP_HD bool bgt(T i, U j) { return blt(j, i); }
template <class T, class U> OFFRAMP_HD bool ble(T i, U j) { return !blt(j, i); }
template <class T, class U> OFFRAMP_HD bool bge(T i, U j) { return !blt(i, j); }

template <class To, class From> OFFRAMP_HD To transfer(From source) { return offramp::bit_cast<To>(source); }
// The element at `position` of those that the bytes make. Any that they do not fill are zero.
template <class To> OFFRAMP_HD To transfer(const void *source, long bytes, long position) {
  struct {
    char own[sizeof(To)];
  } part;
  for (long at = 0, from = position * long(sizeof(To)); at < long(sizeof(To)); at++, from++)
    part.own[at] = from < bytes ? static_cast<const char *>(source)[from] : 0;
  return offramp::bit_cast<To>(part);
}

} // namespace fortran
