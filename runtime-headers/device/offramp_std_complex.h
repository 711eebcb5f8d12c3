// `std::complex` in a file with kernels. Host code always has the library's own. nvcc compiles that to nothing on the
// device, so its device pass gets the one below, which has the same layout and mangled name.
#pragma once
#pragma GCC system_header

#include "offramp_complex_math.h"

#include <cmath>
#include <sstream>

#if defined(__HIP__) && !defined(__HIP_DEVICE_COMPILE__)

// Clang's wrapper would replace the C library's complex functions by formulas, on the host too. The path leads past it.
#include <stdexcept>
#define __CLANG_CUDA_WRAPPERS_COMPLEX
#pragma clang force_cuda_host_device begin
#include <ext/../complex>
#pragma clang force_cuda_host_device end

#elif !defined(__NVCC__) || !defined(__CUDA_ARCH__)

#include <complex>

#elif !defined(_GLIBCXX_COMPLEX)
#define _GLIBCXX_COMPLEX 1

namespace std {

template <class T> class complex {
  T re, im;

public:
  using value_type = T;

  OFFRAMP_HD constexpr complex(const T &real = T(), const T &imag = T()) : re(real), im(imag) {}
  OFFRAMP_HD constexpr complex(offramp::Pair<T> parts, nullptr_t) : re(parts.re), im(parts.im) {}
  template <class U, enable_if_t<sizeof(U) <= sizeof(T), int> = 0>
  OFFRAMP_HD constexpr complex(const complex<U> &z) : re(z.real()), im(z.imag()) {}
  template <class U, enable_if_t<(sizeof(U) > sizeof(T)), int> = 0>
  OFFRAMP_HD constexpr explicit complex(const complex<U> &z) : re(z.real()), im(z.imag()) {}

  OFFRAMP_HD constexpr T real() const { return re; }
  OFFRAMP_HD constexpr T imag() const { return im; }
  OFFRAMP_HD constexpr void real(T value) { re = value; }
  OFFRAMP_HD constexpr void imag(T value) { im = value; }
  OFFRAMP_HD constexpr offramp::Pair<T> __parts() const { return {re, im}; }

  OFFRAMP_HD constexpr complex &operator=(const T &x) { return re = x, im = T(), *this; }
  OFFRAMP_HD constexpr complex &operator+=(const T &x) { return re += x, *this; }
  OFFRAMP_HD constexpr complex &operator-=(const T &x) { return re -= x, *this; }
  OFFRAMP_HD constexpr complex &operator*=(T x) { return re *= x, im *= x, *this; }
  OFFRAMP_HD constexpr complex &operator/=(T x) { return re /= x, im /= x, *this; }

  template <class U> OFFRAMP_HD constexpr complex &operator=(const complex<U> &z) { return *this = complex(z); }
  template <class U> OFFRAMP_HD constexpr complex &operator+=(const complex<U> &z) {
    return re += z.real(), im += z.imag(), *this;
  }
  template <class U> OFFRAMP_HD constexpr complex &operator-=(const complex<U> &z) {
    return re -= z.real(), im -= z.imag(), *this;
  }
  template <class U> OFFRAMP_HD constexpr complex &operator*=(const complex<U> &z) {
    return *this = complex(offramp::pair::c_times(__parts(), complex(z).__parts()), nullptr);
  }
  template <class U> OFFRAMP_HD constexpr complex &operator/=(const complex<U> &z) {
    return *this = complex(offramp::pair::c_over(__parts(), complex(z).__parts()), nullptr);
  }
};

#define OFFRAMP_TEMPLATE template <class T> OFFRAMP_HD
#define OFFRAMP_OPERATOR(op, real_first)                                                                               \
  OFFRAMP_TEMPLATE constexpr complex<T> operator op(const complex<T> &a, const complex<T> &b) {                        \
    return complex<T>(a) op## = b;                                                                                     \
  }                                                                                                                    \
  OFFRAMP_TEMPLATE constexpr complex<T> operator op(const complex<T> &a, const T &b) {                                 \
    return complex<T>(a) op## = b;                                                                                     \
  }                                                                                                                    \
  OFFRAMP_TEMPLATE constexpr complex<T> operator op(const T &a, const complex<T> &b) { return real_first; }

OFFRAMP_TEMPLATE constexpr complex<T> operator+(const complex<T> &z) { return z; }
OFFRAMP_TEMPLATE constexpr complex<T> operator-(const complex<T> &z) { return {-z.real(), -z.imag()}; }
OFFRAMP_OPERATOR(+, b + a)
OFFRAMP_OPERATOR(-, -b + a)
OFFRAMP_OPERATOR(*, b *a)
OFFRAMP_OPERATOR(/, complex<T>(a) / b)

OFFRAMP_TEMPLATE constexpr bool operator==(const complex<T> &a, const complex<T> &b) {
  return a.real() == b.real() && a.imag() == b.imag();
}
OFFRAMP_TEMPLATE constexpr bool operator==(const complex<T> &a, const T &b) { return a == complex<T>(b); }
OFFRAMP_TEMPLATE constexpr bool operator==(const T &a, const complex<T> &b) { return complex<T>(a) == b; }
OFFRAMP_TEMPLATE constexpr bool operator!=(const complex<T> &a, const complex<T> &b) { return !(a == b); }
OFFRAMP_TEMPLATE constexpr bool operator!=(const complex<T> &a, const T &b) { return !(a == b); }
OFFRAMP_TEMPLATE constexpr bool operator!=(const T &a, const complex<T> &b) { return !(a == b); }

OFFRAMP_TEMPLATE constexpr T real(const complex<T> &z) { return z.real(); }
OFFRAMP_TEMPLATE constexpr T imag(const complex<T> &z) { return z.imag(); }
OFFRAMP_TEMPLATE constexpr T norm(const complex<T> &z) { return z.real() * z.real() + z.imag() * z.imag(); }
OFFRAMP_TEMPLATE constexpr complex<T> conj(const complex<T> &z) { return {z.real(), -z.imag()}; }
OFFRAMP_TEMPLATE T abs(const complex<T> &z) { return offramp::pair::abs(z.__parts()); }
OFFRAMP_TEMPLATE T fabs(const complex<T> &z) { return abs(z); }
OFFRAMP_TEMPLATE T arg(const complex<T> &z) { return offramp::pair::arg(z.__parts()); }
OFFRAMP_TEMPLATE complex<T> polar(const T &size, const T &angle = T()) {
  return {offramp::pair::polar(size, angle), nullptr};
}
OFFRAMP_TEMPLATE complex<T> proj(const complex<T> &z) {
  return std::isinf(z.real()) || std::isinf(z.imag()) ? complex<T>(INFINITY, ::copysign(T(0), z.imag())) : z;
}

#define OFFRAMP_FUNCTION(name)                                                                                         \
  OFFRAMP_TEMPLATE complex<T> name(const complex<T> &z) { return {offramp::pair::name(z.__parts()), nullptr}; }
OFFRAMP_COMPLEX_FUNCTIONS(OFFRAMP_FUNCTION)
OFFRAMP_TEMPLATE complex<T> log10(const complex<T> &z) { return log(z) / ::log(T(10)); }

// A real number counts as a complex one, and an integer as a double.
template <class T>
using __real_part = enable_if_t<is_arithmetic<T>::value, conditional_t<is_integral<T>::value, double, T>>;
OFFRAMP_TEMPLATE constexpr __real_part<T> real(T x) { return x; }
OFFRAMP_TEMPLATE constexpr __real_part<T> imag(T) { return 0; }
OFFRAMP_TEMPLATE constexpr __real_part<T> norm(T x) { return __real_part<T>(x) * x; }
OFFRAMP_TEMPLATE constexpr complex<__real_part<T>> conj(T x) { return x; }
OFFRAMP_TEMPLATE __real_part<T> arg(T x) { return arg(complex<__real_part<T>>(x)); }

template <class T, class U> using __power = complex<decltype(__real_part<T>() + __real_part<U>())>;
template <class T, class U> OFFRAMP_HD __power<T, U> pow(const complex<T> &z, const complex<U> &power) {
  return {offramp::pair::pow(__power<T, U>(z).__parts(), __power<T, U>(power).__parts()), nullptr};
}
template <class T, class U> OFFRAMP_HD __power<T, U> pow(const complex<T> &z, const U &power) {
  return pow(z, __power<T, U>(power));
}
template <class T, class U> OFFRAMP_HD __power<T, U> pow(const T &x, const complex<U> &power) {
  return pow(__power<T, U>(x), power);
}
OFFRAMP_TEMPLATE complex<T> pow(const complex<T> &z, int power) {
  complex<T> result(1), square = z;
  for (unsigned rest = power < 0 ? 0u - power : power; rest; rest /= 2, square *= square)
    if (rest % 2) result *= square;
  return power < 0 ? T(1) / result : result;
}

#undef OFFRAMP_FUNCTION
#undef OFFRAMP_OPERATOR
#undef OFFRAMP_TEMPLATE

template <class T, class Char, class Traits>
basic_ostream<Char, Traits> &operator<<(basic_ostream<Char, Traits> &out, const complex<T> &z) {
  basic_ostringstream<Char, Traits> text;
  text.copyfmt(out);
  text.width(0);
  text << '(' << z.real() << ',' << z.imag() << ')';
  return out << text.str();
}

// Reads `x`, `(x)` or `(x,y)`.
template <class T, class Char, class Traits>
basic_istream<Char, Traits> &operator>>(basic_istream<Char, Traits> &in, complex<T> &z) {
  T re = T(), im = T();
  Char mark = Char();
  if (in >> mark && mark != in.widen('('))
    in.putback(mark) >> re;
  else if (in >> re >> mark && (mark != in.widen(',') || in >> im >> mark) && mark != in.widen(')'))
    in.setstate(ios_base::failbit);
  if (in) z = complex<T>(re, im);
  return in;
}

inline namespace literals {
inline namespace complex_literals {
// clang-format off
constexpr complex<float> operator""if(long double x) { return {0, float(x)}; }
constexpr complex<float> operator""if(unsigned long long x) { return {0, float(x)}; }
constexpr complex<double> operator""i(long double x) { return {0, double(x)}; }
constexpr complex<double> operator""i(unsigned long long x) { return {0, double(x)}; }
// clang-format on
} // namespace complex_literals
} // namespace literals

} // namespace std

#endif

template <class T> struct offramp::IsComplex<std::complex<T>> : std::true_type {};
