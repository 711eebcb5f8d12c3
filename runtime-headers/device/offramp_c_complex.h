// C's `_Complex` and <complex.h> for kernels that come from C.
#pragma once
#pragma GCC system_header

#include "offramp_complex_math.h"

namespace offramp {

template <class T> struct Complex {
  T re, im;

  Complex() = default;
  template <class U, class = std::enable_if_t<std::is_arithmetic<U>::value>>
  OFFRAMP_HD constexpr Complex(U real) : re(real), im(0) {}
  template <class U> OFFRAMP_HD constexpr Complex(const Complex<U> &z) : re(z.re), im(z.im) {}
  OFFRAMP_HD constexpr Complex(Pair<T> parts) : re(parts.re), im(parts.im) {}

  // As in C, a conversion to a real type drops the imaginary part, and only zero is false.
  template <class U, class = std::enable_if_t<std::is_arithmetic<U>::value>> OFFRAMP_HD constexpr operator U() const {
    return std::is_same<U, bool>::value ? U(re != 0 || im != 0) : U(re);
  }

  OFFRAMP_HD constexpr T real() const { return re; }
  OFFRAMP_HD constexpr T imag() const { return im; }
  OFFRAMP_HD constexpr Pair<T> parts() const { return {re, im}; }
  OFFRAMP_HD constexpr Complex operator+() const { return *this; }
  OFFRAMP_HD constexpr Complex operator-() const { return Pair<T>{-re, -im}; }
  OFFRAMP_HD constexpr Complex operator~() const { return Pair<T>{re, -im}; }
};

template <class T> struct IsComplex<Complex<T>> : std::true_type {};

// The type of an operation on a T and a U, one of them from a complex number.
template <class T, class U>
using Part = std::enable_if_t<std::is_arithmetic<T>::value && std::is_arithmetic<U>::value, decltype(T() + U())>;

#define OFFRAMP_TEMPLATE template <class T, class U, class R = Part<T, U>> OFFRAMP_HD constexpr
#define OFFRAMP_OPERATOR(op, both, real_second, real_first)                                                            \
  OFFRAMP_TEMPLATE Complex<R> operator op(Complex<T> a, Complex<U> b) { return both; }                                 \
  OFFRAMP_TEMPLATE Complex<R> operator op(Complex<T> a, U b) { return real_second; }                                   \
  OFFRAMP_TEMPLATE Complex<R> operator op(T a, Complex<U> b) { return real_first; }                                    \
  template <class T, class U> OFFRAMP_HD Complex<T> &operator op##=(Complex<T> &a, U b) { return a = a op b; }         \
  OFFRAMP_TEMPLATE T &operator op##=(T &a, Complex<U> b) { return a = T(a op b); }
#define OFFRAMP_PAIR(re, im) (Pair<R>{R(re), R(im)})
#define OFFRAMP_BOTH(function) pair::function(Complex<R>(a).parts(), Complex<R>(b).parts())

OFFRAMP_OPERATOR(+, OFFRAMP_PAIR(a.re + b.re, a.im + b.im), OFFRAMP_PAIR(a.re + b, a.im), b + a)
OFFRAMP_OPERATOR(-, OFFRAMP_PAIR(a.re - b.re, a.im - b.im), OFFRAMP_PAIR(a.re - b, a.im), -b + a)
#ifdef OFFRAMP_FROM_C
OFFRAMP_OPERATOR(*, OFFRAMP_BOTH(c_times), OFFRAMP_PAIR(a.re *b, a.im *b), b *a)
OFFRAMP_OPERATOR(/, OFFRAMP_BOTH(c_over), OFFRAMP_PAIR(a.re / b, a.im / b), OFFRAMP_BOTH(c_over))
#else
OFFRAMP_OPERATOR(*, OFFRAMP_BOTH(times), OFFRAMP_PAIR(a.re *b, a.im *b), b *a)
OFFRAMP_OPERATOR(/, OFFRAMP_BOTH(over), OFFRAMP_PAIR(a.re / b, a.im / b), OFFRAMP_BOTH(over))
#endif

OFFRAMP_TEMPLATE bool operator==(Complex<T> a, Complex<U> b) { return a.re == b.re && a.im == b.im; }
OFFRAMP_TEMPLATE bool operator==(Complex<T> a, U b) { return a.re == b && a.im == 0; }
OFFRAMP_TEMPLATE bool operator==(T a, Complex<U> b) { return b == a; }
OFFRAMP_TEMPLATE bool operator!=(Complex<T> a, Complex<U> b) { return !(a == b); }
OFFRAMP_TEMPLATE bool operator!=(Complex<T> a, U b) { return !(a == b); }
OFFRAMP_TEMPLATE bool operator!=(T a, Complex<U> b) { return !(a == b); }

#undef OFFRAMP_BOTH
#undef OFFRAMP_PAIR
#undef OFFRAMP_OPERATOR
#undef OFFRAMP_TEMPLATE

} // namespace offramp

namespace offramp_c {

#define OFFRAMP_FUNCTION(T, name, suffix)                                                                              \
  OFFRAMP_HD offramp::Complex<T> c##name##suffix(offramp::Complex<T> z) { return offramp::pair::name(z.parts()); }
#define OFFRAMP_BOTH_SIZES(name) OFFRAMP_FUNCTION(double, name, ) OFFRAMP_FUNCTION(float, name, f)
OFFRAMP_COMPLEX_FUNCTIONS(OFFRAMP_BOTH_SIZES)

#define OFFRAMP_OTHERS(T, suffix, MAKE)                                                                                \
  OFFRAMP_HD T creal##suffix(offramp::Complex<T> z) { return z.re; }                                                   \
  OFFRAMP_HD T cimag##suffix(offramp::Complex<T> z) { return z.im; }                                                   \
  OFFRAMP_HD T cabs##suffix(offramp::Complex<T> z) { return offramp::pair::abs(z.parts()); }                           \
  OFFRAMP_HD T carg##suffix(offramp::Complex<T> z) { return offramp::pair::arg(z.parts()); }                           \
  OFFRAMP_HD offramp::Complex<T> conj##suffix(offramp::Complex<T> z) { return ~z; }                                    \
  OFFRAMP_HD offramp::Complex<T> cpow##suffix(offramp::Complex<T> z, offramp::Complex<T> power) {                      \
    return offramp::pair::pow(z.parts(), power.parts());                                                               \
  }                                                                                                                    \
  OFFRAMP_HD constexpr offramp::Complex<T> MAKE(T re, T im) { return offramp::Pair<T>{re, im}; }
OFFRAMP_OTHERS(double, , CMPLX)
OFFRAMP_OTHERS(float, f, CMPLXF)

#ifdef OFFRAMP_TYPE_GENERIC_MATH
#define OFFRAMP_GENERIC(name)                                                                                          \
  using ::name;                                                                                                        \
  template <class T> OFFRAMP_HD offramp::Complex<T> name(offramp::Complex<T> z) {                                      \
    return offramp::pair::name(z.parts());                                                                             \
  }
OFFRAMP_COMPLEX_FUNCTIONS(OFFRAMP_GENERIC)
#undef OFFRAMP_GENERIC
using ::fabs;
template <class T, class U, class = std::enable_if_t<std::is_arithmetic<T>::value && std::is_arithmetic<U>::value>>
OFFRAMP_HD auto pow(T x, U power) {
  return ::pow(x, power);
}
template <class T> OFFRAMP_HD T fabs(offramp::Complex<T> z) { return offramp::pair::abs(z.parts()); }
template <class T, class U> OFFRAMP_HD auto pow(offramp::Complex<T> z, U power) {
  using Result = decltype(z * power);
  return Result(offramp::pair::pow(Result(z).parts(), Result(power).parts()));
}
#endif

#undef OFFRAMP_OTHERS
#undef OFFRAMP_BOTH_SIZES
#undef OFFRAMP_FUNCTION

} // namespace offramp_c
