// PTX's types, and their values in a register of 64 bits.
#pragma once

#include <fenv.h>
#include <math.h>
#include <optional>
#include <stdint.h>
#include <string_view>
#include <type_traits>

namespace offramp_sim::ptx {

struct Type {
  enum class Kind { Predicate, Bits, Unsigned, Signed, Float, BrainFloat } kind;
  unsigned width;

  size_t bytes() const { return width / 8; }
  bool is_real() const { return kind == Kind::Float || kind == Kind::BrainFloat; }
  bool is_integer() const { return !is_real() && kind != Kind::Predicate; }
};

inline std::optional<Type> type_named(std::string_view name) {
  using Kind = Type::Kind;
  static constexpr struct {
    std::string_view name;
    Type type;
  } types[] = {
      {".pred", {Kind::Predicate, 1}}, {".b8", {Kind::Bits, 8}},          {".b16", {Kind::Bits, 16}},
      {".b32", {Kind::Bits, 32}},      {".b64", {Kind::Bits, 64}},        {".u8", {Kind::Unsigned, 8}},
      {".u16", {Kind::Unsigned, 16}},  {".u32", {Kind::Unsigned, 32}},    {".u64", {Kind::Unsigned, 64}},
      {".s8", {Kind::Signed, 8}},      {".s16", {Kind::Signed, 16}},      {".s32", {Kind::Signed, 32}},
      {".s64", {Kind::Signed, 64}},    {".f16", {Kind::Float, 16}},       {".f32", {Kind::Float, 32}},
      {".f64", {Kind::Float, 64}},     {".bf16", {Kind::BrainFloat, 16}},
  };
  for (const auto &each : types)
    if (each.name == name) return each.type;
  return std::nullopt;
}

// A floating-point number of 16 bits. Arithmetic on it is done in double, and rounded once, in the present direction.
template <int Fraction> struct Narrow {
  static constexpr int bias = (1 << (14 - Fraction)) - 1;
  static constexpr uint16_t sign = 0x8000, infinity = (2 * bias + 1) << Fraction, not_a_number = 0x7fff;

  Narrow() = default;
  explicit Narrow(double value) : bits(isnan(value) ? not_a_number : (signbit(value) ? sign : 0) | magnitude(value)) {}

  operator double() const {
    const int field = (bits & ~sign) >> Fraction, fraction = bits & ((1 << Fraction) - 1);
    const double size = (bits & infinity) == infinity ? (fraction ? NAN : INFINITY)
                        : field                       ? ldexp(fraction + (1 << Fraction), field - bias - Fraction)
                                                      : ldexp(fraction, 1 - bias - Fraction);
    return bits & sign ? -size : size;
  }

  static uint16_t magnitude(double value) {
    if (value == 0 || isinf(value)) return value == 0 ? 0 : infinity;
    const int exponent = ilogb(value) > 1 - bias ? ilogb(value) : 1 - bias;
    const double steps = fabs(nearbyint(ldexp(value, Fraction - exponent)));
    const double encoded = steps + ldexp(exponent + bias - 1, Fraction);
    if (encoded < infinity) return static_cast<uint16_t>(encoded);
    const bool rounds_away = fegetround() == FE_TONEAREST || fegetround() == (value > 0 ? FE_UPWARD : FE_DOWNWARD);
    return rounds_away ? infinity : infinity - 1;
  }

  uint16_t bits;
};

using Half = Narrow<10>;
using BrainFloat = Narrow<7>;

template <class T> constexpr bool is_real = !std::is_integral_v<T>;
template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 8, uint64_t, std::conditional_t<sizeof(T) == 4, uint32_t, uint16_t>>;

// Whatever lies above a value in its register is ignored.
template <class T> T from_bits(uint64_t bits) {
  if constexpr (std::is_same_v<T, bool>) {
    return bits & 1;
  } else if constexpr (is_real<T>) {
    const auto low = static_cast<BitsOf<T>>(bits);
    T value;
    __builtin_memcpy(static_cast<void *>(&value), &low, sizeof value);
    return value;
  } else {
    return static_cast<T>(bits);
  }
}

// An integer is extended as its type says, since a load or a conversion may fill a wider register.
template <class T> uint64_t to_bits(T value) {
  if constexpr (is_real<T>) {
    BitsOf<T> bits;
    __builtin_memcpy(&bits, &value, sizeof bits);
    return bits;
  } else {
    return static_cast<uint64_t>(value);
  }
}

// The bits of a computed value. Single precision has only one NaN to give.
template <class T> uint64_t result_bits(T value) {
  if constexpr (std::is_same_v<T, float>)
    if (value != value) return 0x7fffffff;
  return to_bits(value);
}

template <class T> T flushed(T value) {
  if constexpr (is_real<T>) {
    constexpr uint64_t sign = uint64_t{1} << (8 * sizeof(T) - 1);
    if (!(to_bits(value) & to_bits(T(INFINITY)))) return from_bits<T>(to_bits(value) & sign);
  }
  return value;
}

template <class T> T saturated(T value) {
  if constexpr (is_real<T>) return value > 1 ? T(1) : value > 0 ? value : T(0);
  return value;
}

// Calls `visit` with a value of the integer type. What it returns is returned, or an empty one for any other type.
template <class Visit> auto with_integer(Type type, Visit visit) -> decltype(visit(0)) {
  const bool is_signed = type.kind == Type::Kind::Signed;
  if (!type.is_integer()) return {};
  if (type.width == 16) return is_signed ? visit(int16_t{}) : visit(uint16_t{});
  if (type.width == 32) return is_signed ? visit(int32_t{}) : visit(uint32_t{});
  if (type.width == 64) return is_signed ? visit(int64_t{}) : visit(uint64_t{});
  return {};
}

// The same with bytes, which only loads, stores and conversions take.
template <class Visit> auto with_any_integer(Type type, Visit visit) -> decltype(visit(0)) {
  if (type.width != 8) return with_integer(type, visit);
  return type.kind == Type::Kind::Signed ? visit(int8_t{}) : visit(uint8_t{});
}

template <class Visit> auto with_real(Type type, Visit visit) -> decltype(visit(0.0)) {
  if (type.kind == Type::Kind::BrainFloat) return visit(BrainFloat{});
  if (type.kind != Type::Kind::Float) return {};
  return type.width == 16 ? visit(Half{}) : type.width == 32 ? visit(0.0f) : visit(0.0);
}

// The integer type that holds the same bits.
inline Type storage_of(Type type) { return type.is_real() ? Type{Type::Kind::Bits, type.width} : type; }

} // namespace offramp_sim::ptx
