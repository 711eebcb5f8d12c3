// The operators of reductions and atomics. `apply(x, operand)` is the new value of x; `initial(original)` is what a
// private copy starts as.
#pragma once

#include "offramp_dialect.h"

#include <limits>

namespace offramp {

// Whether T is a real and an imaginary part, so that a sum may add each alone.
template <class T> struct IsComplex : std::false_type {};

namespace detail {

// Adding it changes nothing. In floating point that is -0, since 0 + -0 is 0.
template <class T> OFFRAMP_HD T zero(std::true_type) { return -T(); }
template <class T> OFFRAMP_HD T zero(std::false_type) { return T(); }
template <class T> OFFRAMP_HD T zero() {
  return zero<T>(std::integral_constant<bool, (std::is_floating_point<T>::value || IsComplex<T>::value)>());
}

} // namespace detail

#define OFFRAMP_COMPOUND(op)                                                                                           \
  template <class T, class V> OFFRAMP_HD static T apply(T x, const V &operand) { return x op## = operand, x; }         \
  template <class T, class V> OFFRAMP_HD static T reversed(const T &x, const V &operand) { return T(operand op x); }
#define OFFRAMP_RESULT(result)                                                                                         \
  template <class T, class V> OFFRAMP_HD static T apply(const T &x, const V &operand) { return (void)x, T(result); }
#define OFFRAMP_INITIAL(value)                                                                                         \
  template <class T> OFFRAMP_HD static T initial(const T &) { return T(value); }

template <class T> struct LimitsOf { using Type = std::numeric_limits<T>; };
template <class T> using Limits = typename LimitsOf<T>::Type;

// clang-format off
struct Sum        { OFFRAMP_COMPOUND(+) OFFRAMP_INITIAL(detail::zero<T>()) };
struct Product    { OFFRAMP_COMPOUND(*) OFFRAMP_INITIAL(1) };
struct BitAnd     { OFFRAMP_COMPOUND(&) OFFRAMP_INITIAL(~0ll) };
struct BitOr      { OFFRAMP_COMPOUND(|) OFFRAMP_INITIAL(0) };
struct BitXor     { OFFRAMP_COMPOUND(^) OFFRAMP_INITIAL(0) };
struct Difference { OFFRAMP_COMPOUND(-) };
struct Quotient   { OFFRAMP_COMPOUND(/) };
struct Remainder  { OFFRAMP_COMPOUND(%) };
struct ShiftLeft  { OFFRAMP_COMPOUND(<<) };
struct ShiftRight { OFFRAMP_COMPOUND(>>) };
struct Exchange   { OFFRAMP_RESULT(operand) };
struct AllOf      { OFFRAMP_RESULT(x && operand) OFFRAMP_INITIAL(1) };
struct AnyOf      { OFFRAMP_RESULT(x || operand) OFFRAMP_INITIAL(0) };
struct Minimum    { OFFRAMP_RESULT(operand < x ? T(operand) : x)
                    OFFRAMP_INITIAL(Limits<T>::has_infinity ? Limits<T>::infinity() : (Limits<T>::max)()) };
struct Maximum    { OFFRAMP_RESULT(x < operand ? T(operand) : x)
                    OFFRAMP_INITIAL(Limits<T>::has_infinity ? -Limits<T>::infinity() : Limits<T>::lowest()) };
// As fmin and fmax, for which a NaN is a missing value.
struct MinimumNumber { OFFRAMP_RESULT(operand < x || x != x ? T(operand) : x)
                       OFFRAMP_INITIAL(Limits<T>::has_quiet_NaN ? Limits<T>::quiet_NaN() : (Limits<T>::max)()) };
struct MaximumNumber { OFFRAMP_RESULT(x < operand || x != x ? T(operand) : x)
                       OFFRAMP_INITIAL(Limits<T>::has_quiet_NaN ? Limits<T>::quiet_NaN() : Limits<T>::lowest()) };
// clang-format on

#undef OFFRAMP_COMPOUND
#undef OFFRAMP_RESULT
#undef OFFRAMP_INITIAL

// x = operand op x
template <class Op> struct Reversed {
  template <class T, class V> OFFRAMP_HD static T apply(const T &x, const V &operand) {
    return Op::reversed(x, operand);
  }
};

template <class Op, class T> OFFRAMP_HD Plain<T> initial(T &original) {
  return Op::initial(const_cast<const Plain<T> &>(original));
}

namespace detail {

template <class T> using IsNumber = When<std::is_arithmetic<T>::value || std::is_enum<T>::value>;

template <class Whole, class V, bool = IsComplex<Whole>::value> struct Widened {
  using Wide = std::conditional_t<std::is_pointer<Whole>::value, long long, Whole>;
  using Type = std::conditional_t<std::is_arithmetic<Wide>::value && IsNumber<V>::value, Wide, V>;
};

template <class Whole, class V> struct Widened<Whole, V, true> {
  using Type = std::conditional_t<IsNumber<V>::value, Plain<decltype(any<Whole>().real())>, Whole>;
};

} // namespace detail

// The `a` of `x + a + b`, in the type of the whole, so that `a + b` overflows and rounds no sooner than that.
template <class Whole, class V> OFFRAMP_HD auto widened(V term) {
  return static_cast<typename detail::Widened<Plain<Whole>, V>::Type>(term);
}

} // namespace offramp
