// The type that gcc gives, in C, to a bit-field of 33 to 63 bits: an integer of that precision.
#pragma once
#pragma GCC system_header

#include "offramp_device.h"

namespace offramp {
// Only a search by argument finds the operators here, so one of their operands is `Bits`.
namespace bit_fields {

template <int precision, bool is_signed> struct Bits {
  using Word = std::conditional_t<is_signed, long, unsigned long>;
  Word word;
  template <class T>
  OFFRAMP_HD explicit Bits(T value) : word(Word((unsigned long)value << (64 - precision)) >> (64 - precision)) {}
  OFFRAMP_HD operator Word() const { return word; }
  OFFRAMP_HD Bits operator+() const { return *this; }
  OFFRAMP_HD Bits operator-() const { return Bits(-word); }
  OFFRAMP_HD Bits operator~() const { return Bits(~word); }
  template <class T> OFFRAMP_HD Bits operator<<(T count) const { return Bits(word << count); }
  template <class T> OFFRAMP_HD Bits operator>>(T count) const { return Bits(word >> count); }
};

// Any other width leaves the promoted value as it is.
template <int width, class T> OFFRAMP_HD auto bits(T value) {
  return std::conditional_t<(width > 32 && width < 64), Bits<width, std::is_signed<T>::value>, T>(value);
}

template <class T> OFFRAMP_HD T plain(T value) { return value; }
template <int precision, bool is_signed> OFFRAMP_HD auto plain(Bits<precision, is_signed> value) { return value.word; }

// The usual arithmetic conversions are to the operand of higher rank.
template <class T, class = void> struct Rank {};
template <class T> struct Rank<T, std::enable_if_t<std::is_arithmetic<T>::value || std::is_enum<T>::value>> {
  static constexpr int value = std::is_floating_point<T>::value ? 1000 : 2 * 8 * sizeof(T);
};
template <int precision, bool is_signed> struct Rank<Bits<precision, is_signed>> {
  static constexpr int value = 2 * precision + !is_signed;
};
template <class A, class B> using Higher = std::conditional_t<(Rank<A>::value > Rank<B>::value), A, B>;

#define OFFRAMP_OPERATOR(op, Result)                                                                                   \
  template <class A, class B, class Common = Higher<A, B>> OFFRAMP_HD Result operator op(A a, B b) {                   \
    return Result(plain(Common(plain(a))) op plain(Common(plain(b))));                                                 \
  }
// clang-format off
OFFRAMP_OPERATOR(+, Common) OFFRAMP_OPERATOR(-, Common) OFFRAMP_OPERATOR(*, Common) OFFRAMP_OPERATOR(/, Common)
OFFRAMP_OPERATOR(%, Common) OFFRAMP_OPERATOR(&, Common) OFFRAMP_OPERATOR(|, Common) OFFRAMP_OPERATOR(^, Common)
OFFRAMP_OPERATOR(<, bool) OFFRAMP_OPERATOR(<=, bool) OFFRAMP_OPERATOR(>, bool) OFFRAMP_OPERATOR(>=, bool)
OFFRAMP_OPERATOR(==, bool) OFFRAMP_OPERATOR(!=, bool)
// clang-format on
#undef OFFRAMP_OPERATOR

} // namespace bit_fields

using bit_fields::bits;
using bit_fields::plain;

} // namespace offramp
