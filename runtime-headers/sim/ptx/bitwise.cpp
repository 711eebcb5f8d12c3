// Logic, shifts and fields of bits.
#include "statement.h"

#include <algorithm>

namespace offramp_sim::ptx {
namespace {

template <class T> constexpr unsigned width = 8 * sizeof(T);
template <class T> uint64_t unsigned_bits(T value) { return static_cast<std::make_unsigned_t<T>>(value); }
uint64_t low_mask(unsigned bits) { return bits >= 64 ? ~uint64_t{0} : (uint64_t{1} << bits) - 1; }

uint64_t both(uint64_t a, uint64_t b) { return a & b; }
uint64_t either(uint64_t a, uint64_t b) { return a | b; }
uint64_t differing(uint64_t a, uint64_t b) { return a ^ b; }
uint64_t inverted(uint64_t a) { return ~a; }
template <class T> bool is_zero(T a) { return a == 0; }

// Bit n of `table` is the result where a, b and c spell n.
uint32_t look_up(uint32_t a, uint32_t b, uint32_t c, uint8_t table) {
  uint32_t result = 0;
  for (unsigned row = 0; row < 8; row++)
    if (table >> row & 1) result |= (row & 4 ? a : ~a) & (row & 2 ? b : ~b) & (row & 1 ? c : ~c);
  return result;
}

// A shift by the width or more loses every bit.
uint64_t shift_left(uint64_t a, uint32_t count) { return count < 64 ? a << count : 0; }
template <class T> T shift_right(T a, uint32_t count) {
  return static_cast<T>(count < width<T> ? a >> count : std::is_signed_v<T> ? a >> (width<T> - 1) : 0);
}

template <bool Left, bool Wraps> uint64_t funnel_shift(uint32_t low, uint32_t high, uint32_t count) {
  const uint64_t joined = uint64_t{high} << 32 | low;
  count = Wraps ? count % 32 : std::min(count, 32u);
  return Left ? joined << count >> 32 : joined >> count;
}

template <class T> int count_ones(T a) { return __builtin_popcountll(unsigned_bits(a)); }
template <class T> unsigned leading_zeros(T a) {
  return a ? static_cast<unsigned>(__builtin_clzll(unsigned_bits(a))) - (64 - width<T>) : width<T>;
}

// The highest bit that differs from the sign, or how far it is from the top.
template <class T, bool AsShift> uint32_t find_bit(T a) {
  if (a < T{}) a = static_cast<T>(~a);
  return !a ? ~0u : AsShift ? leading_zeros(a) : width<T> - 1 - leading_zeros(a);
}

template <class T> uint64_t reversed(T a) {
  uint64_t result = 0;
  for (unsigned bit = 0; bit < width<T>; bit++) result = result << 1 | (unsigned_bits(a) >> bit & 1);
  return result;
}

template <class T> uint64_t extract_field(T a, uint8_t position, uint8_t length) {
  if (!length) return 0;
  const uint64_t field = to_bits(shift_right(a, position)), mask = low_mask(length);
  const bool is_negative = std::is_signed_v<T> && field >> std::min(length - 1, 63) & 1;
  return is_negative ? field | ~mask : field & mask;
}

uint64_t insert_field(uint64_t field, uint64_t into, uint8_t position, uint8_t length) {
  const uint64_t mask = shift_left(low_mask(length), position);
  return (into & ~mask) | (shift_left(field, position) & mask);
}

template <bool Wraps> uint64_t make_mask(uint32_t position, uint32_t length) {
  return Wraps ? low_mask(length % 32) << position % 32 : shift_left(low_mask(length), position);
}

template <class T, bool Wraps> uint64_t extend_field(T a, uint32_t length) {
  return extract_field(a, 0, static_cast<uint8_t>(Wraps ? length % 32 : std::min(length, 32u)));
}

// Each digit of `choice` picks one of the eight bytes, or with its top bit that byte's sign.
uint32_t permute(uint32_t low, uint32_t high, uint32_t choice) {
  const uint64_t joined = uint64_t{high} << 32 | low;
  uint32_t result = 0;
  for (unsigned place = 0; place < 4; place++, choice >>= 4) {
    const uint32_t byte = joined >> (choice & 7) * 8 & 0xff;
    result |= (choice & 8 ? (byte >> 7) * 0xff : byte) << place * 8;
  }
  return result;
}

template <bool Wraps> Choice choose_clamped(Statement &statement, bool is_signed) {
  if (statement.opcode == "bmsk") return pure<make_mask<Wraps>>;
  if (statement.opcode == "szext")
    return is_signed ? pure<extend_field<int32_t, Wraps>> : pure<extend_field<uint32_t, Wraps>>;
  if (statement.opcode != "shf") return {};
  const int side = statement.take_one_of({".r", ".l"});
  return side < 0 ? Choice{} : side ? pure<funnel_shift<true, Wraps>> : pure<funnel_shift<false, Wraps>>;
}

template <class T> Choice choose_for(Statement &statement) {
  const Token opcode = statement.opcode;
  if (opcode == "shl") return pure<shift_left>;
  if (opcode == "shr") return pure<shift_right<T>>;
  if (opcode == "cnot") return pure<is_zero<T>>;
  if (opcode == "popc") return pure<count_ones<T>>;
  if (opcode == "clz") return pure<leading_zeros<T>>;
  if (opcode == "brev") return pure<reversed<T>>;
  if (opcode == "bfind") return statement.take(".shiftamt") ? pure<find_bit<T, true>> : pure<find_bit<T, false>>;
  if (opcode == "bfe") return pure<extract_field<T>>;
  if (opcode == "bfi") return pure<insert_field>;
  if (opcode == "lop3") return pure<look_up>;
  if (opcode == "prmt") return pure<permute>;
  if (statement.take(".wrap")) return choose_clamped<true>(statement, std::is_signed_v<T>);
  return statement.take(".clamp") ? choose_clamped<false>(statement, std::is_signed_v<T>) : Choice{};
}

} // namespace

Choice choose_bitwise(Statement &statement) {
  const std::optional<Type> type = statement.take_type();
  if (!type) return {};
  if (statement.opcode == "and") return pure<both>;
  if (statement.opcode == "or") return pure<either>;
  if (statement.opcode == "xor") return pure<differing>;
  if (statement.opcode == "not") return pure<inverted>;
  return with_integer(*type, [&](auto zero) { return choose_for<decltype(zero)>(statement); });
}

} // namespace offramp_sim::ptx
