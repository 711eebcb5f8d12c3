// Numbers as gfortran's edit descriptors write them. `printf` has neither their layouts nor their asterisks.
#pragma once

#include "offramp_fortran_intrinsics.h"

// A kernel that may print should not pay for it in registers.
#define OFFRAMP_EDITOR __host__ __device__ inline __attribute__((noinline))

namespace fortran {

template <int Room> struct Field { char text[Room + 1]; };

namespace detail {

// A finite number with all of its decimal digits.
class Decimal {
public:
  OFFRAMP_HD explicit Decimal(double magnitude) {
    const unsigned long word = offramp::bit_cast<unsigned long>(magnitude), biased = word >> 52 & 0x7ff;
    unsigned long mantissa = (word & ((1ul << 52) - 1)) | (unsigned long)(biased != 0) << 52;
    int twos = mantissa ? int(biased ? biased : 1) - 1075 : 0;
    for (; twos < 0 && mantissa % 2 == 0; twos++) mantissa /= 2;
    for (; mantissa; mantissa /= base) limbs[count++] = mantissa % base;
    for (; twos > 0; twos--) multiply(2);
    for (; twos < 0; twos++, places++) multiply(5);
  }

  OFFRAMP_HD bool is_zero() const { return count == 0; }

  // The digit that counts tens to this power.
  OFFRAMP_HD int digit(int power) const {
    const int at = power + places;
    return at < 0 || at / 9 >= count ? 0 : limbs[at / 9] / ten_to(at % 9) % 10;
  }

  // The power of ten that it is just below. Zero counts as one digit.
  OFFRAMP_HD int exponent() const {
    if (is_zero()) return 1;
    int power = 9 * count - places;
    while (digit(power - 1) == 0) power--;
    return power;
  }

  // To the nearest multiple of ten to this power, and from a tie to the even one.
  OFFRAMP_HD void round(int power) {
    const int at = power + places;
    if (at <= 0) return;
    bool breaks_tie = digit(power) % 2;
    for (int lower = -places; lower < power - 1; lower++) breaks_tie |= digit(lower) != 0;
    const bool goes_up = digit(power - 1) > 5 || (digit(power - 1) == 5 && breaks_tie);
    for (int limb = 0; limb < count && limb <= at / 9; limb++)
      limbs[limb] -= limb < at / 9 ? limbs[limb] : limbs[limb] % ten_to(at % 9);
    for (unsigned limb = at / 9, carry = goes_up ? ten_to(at % 9) : 0; carry; limb++) {
      if (int(limb) == count) limbs[count++] = 0;
      limbs[limb] += carry;
      carry = limbs[limb] / base, limbs[limb] %= base;
    }
    while (count > 0 && limbs[count - 1] == 0) count--;
  }

private:
  static constexpr unsigned base = 1000000000;
  unsigned limbs[87]; // Least first. A double has up to 767 digits.
  int count = 0, places = 0;

  OFFRAMP_HD static unsigned ten_to(int power) {
    unsigned result = 1;
    while (power-- > 0) result *= 10;
    return result;
  }

  OFFRAMP_HD void multiply(unsigned factor) {
    unsigned long carry = 0;
    for (int limb = 0; limb < count; limb++, carry /= base) limbs[limb] = (carry += 1ul * limbs[limb] * factor) % base;
    if (carry) limbs[count++] = carry;
  }
};

// Writes a field from left to right. A width of zero is as wide as the text.
struct Pen {
  char *next;

  OFFRAMP_HD void put(char character, int times = 1) {
    while (times-- > 0) *next++ = character;
    *next = 0;
  }
  OFFRAMP_HD void put(const char *text) {
    while (*text) put(*text++);
  }

  // False if a text of this length does not fit, and the field is asterisks.
  OFFRAMP_HD bool start(int width, int length) {
    const bool fits = width == 0 || length <= width;
    put(fits ? ' ' : '*', fits ? width - length : width);
    return fits;
  }

  OFFRAMP_HD static int length_of(unsigned long number) {
    int length = 0;
    for (; number; number /= 10) length++;
    return length;
  }

  OFFRAMP_HD void whole(unsigned long number, int length) {
    put('0', length);
    for (char *at = next; number; number /= 10) *--at = char('0' + number % 10);
  }

  // `before` digits from the one below ten to the power `top`, the point, and `after` more.
  OFFRAMP_HD void digits(const Decimal &number, int top, int before, int after) {
    while (before-- > 0) put(char('0' + number.digit(--top)));
    put('.');
    while (after-- > 0) put(char('0' + number.digit(--top)));
  }

  OFFRAMP_HD bool fixed(Decimal &number, bool is_negative, int width, int decimals, bool keeps_zero) {
    number.round(-decimals);
    int before = number.is_zero() ? 0 : (max)(number.exponent(), 0);
    if (before == 0 && (decimals == 0 || (width ? width > is_negative + 1 + decimals : keeps_zero))) before = 1;
    if (!start(width, is_negative + before + 1 + decimals)) return false;
    put('-', is_negative);
    digits(number, before, before, decimals);
    return true;
  }

  // `scale` digits stand before the point. With no `exponent_digits`, a third takes the letter's place.
  OFFRAMP_HD void scientific(Decimal &number, bool is_negative, char letter, int width, int decimals,
                             int exponent_digits, int scale) {
    number.round(number.exponent() - scale - decimals);
    const int top = number.exponent(), power = number.is_zero() ? 0 : top - scale, needed = length_of(abs(power));
    const int shown = exponent_digits ? exponent_digits : (max)(needed, width ? 2 : 1);
    const bool has_letter = exponent_digits || shown < 3 || width == 0;
    const int length = is_negative + scale + 1 + decimals + has_letter + 1 + shown;
    const bool has_zero = scale == 0 && (width == 0 || length < width);
    if (needed > shown) return put('*', (max)(width, 1));
    if (!start(width, length + has_zero)) return;
    put('-', is_negative), put('0', has_zero);
    digits(number, top, scale, decimals);
    put(letter, has_letter), put(power < 0 ? '-' : '+');
    whole(abs(power), shown);
  }

  OFFRAMP_HD void special(double value, int width) {
    const bool is_long = width >= 8 + (value < 0);
    if (is_nan(value)) return start(width, 3) ? put("NaN") : void();
    if (!start(width, (value < 0) + (is_long ? 8 : 3))) return;
    put('-', value < 0);
    put(is_long ? "Infinity" : "Inf");
  }
};

OFFRAMP_EDITOR void write_integer(char *text, long value, int width, int least) {
  const unsigned long magnitude = value < 0 ? 0ul - value : value;
  const int length = (max)(Pen::length_of(magnitude), least);
  Pen pen{text};
  if (!pen.start(width || length ? width : 1, length + (value < 0))) return;
  pen.put('-', value < 0);
  pen.whole(magnitude, length);
}

// `letter` is F, E, D or G, or `*` for the G of a list, whose exponent form has one digit less. Gives the field's end.
OFFRAMP_EDITOR char *write_real(char *text, double value, char letter, int width, int decimals, int exponent_digits,
                                int scale) {
  Pen pen{text};
  if (!is_finite(value)) return pen.special(value, width), pen.next;
  const bool is_negative = offramp::bit_cast<long>(value) < 0;
  Decimal number(abs(value));
  if (letter == 'F') return pen.fixed(number, is_negative, width, decimals, false), pen.next;
  if (letter == 'G' || letter == '*') {
    number.round(number.exponent() - decimals);
    const int before = number.exponent(), blanks = width ? 2 + (exponent_digits ? exponent_digits : 2) : 0;
    if (0 <= before && before <= decimals) {
      if (width && width <= blanks) return pen.put('*', width), pen.next;
      pen.put(pen.fixed(number, is_negative, width - blanks, decimals - before, true) ? ' ' : '*', blanks);
      return pen.next;
    }
    number = Decimal(abs(value));
  }
  pen.scientific(number, is_negative, letter == 'D' ? 'D' : 'E', width, decimals - (letter == '*'), exponent_digits,
                 scale);
  return pen.next;
}

OFFRAMP_EDITOR void write_complex(char *text, double re, double im, int width, int decimals, int exponent_digits) {
  char parts[64];
  Pen inner{parts};
  for (int part = 0; part < 2; part++) {
    inner.put(part ? ',' : '(');
    inner.next = write_real(inner.next, part ? im : re, 'G', 0, decimals, exponent_digits, 1);
  }
  inner.put(')');
  Pen pen{text};
  if (pen.start(width, int(inner.next - parts))) pen.put(parts);
}

} // namespace detail

template <int Room> OFFRAMP_HD Field<Room> integer_field(long value, int width, int least) {
  Field<Room> field;
  detail::write_integer(field.text, value, width, least);
  return field;
}

template <int Room>
OFFRAMP_HD Field<Room> real_field(double value, char letter, int width, int decimals, int exponent_digits, int scale) {
  Field<Room> field;
  detail::write_real(field.text, value, letter, width, decimals, exponent_digits, scale);
  return field;
}

// As a list has it.
template <int Width, class T>
OFFRAMP_HD Field<Width> complex_field(Complex<T> value, int decimals, int exponent_digits) {
  Field<Width> field;
  detail::write_complex(field.text, value.re, value.im, Width, decimals, exponent_digits);
  return field;
}

} // namespace fortran

#undef OFFRAMP_EDITOR
