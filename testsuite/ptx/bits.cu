// Logic, shifts and fields of bits. The host's side works one bit at a time.
// ptx: popc.b64
// ptx: brev.b32
// ptx: prmt.b32
// ptx: shf.l.wrap.b32
#include "offramp_test.h"

using u32 = uint32_t;
using u64 = unsigned long long;
using i64 = long long;

template <class T, class Bit> T from_each_bit(Bit bit) {
  u64 bits = 0;
  for (u64 at = 0; at < 8 * sizeof(T); at++) bits |= u64(bit(at) & 1) << at;
  return T(bits);
}
#define BITS(T, bit) from_each_bit<T>([=](u64 at) { return bit; })

// Beyond its width, a number goes on with its sign.
template <class T> bool bit(T value, u64 at) { return at < 8 * sizeof(T) ? value >> at & 1 : value < T(); }

template <class T> int highest(T value) {
  int at = 8 * sizeof(T) - 1;
  while (at >= 0 && bit(value, at) == (value < T())) at--;
  return at;
}

template <class T> bool field_bit(T value, u32 position, u32 length, u64 at) {
  if (at < length) return bit(value, position + at);
  return std::is_signed_v<T> && length && bit(value, position + length - 1);
}

#define ON_TYPE(T, name, reg)                                                                                          \
  SAME(T, T, 3, T((a & b) ^ (~a | c)));                                                                                \
  COMPARE(T, T, u32, u32, 2, 0, PTX("shr." name " %0, %1, %2;" : "=" reg(r) : reg(a), "r"(b)), BITS(T, bit(a, at + b)))
#define ON_WIDE_TYPE(T, name, reg)                                                                                     \
  ON_TYPE(T, name, reg);                                                                                               \
  COMPARE(int, T, T, T, 1, 0, PTX("bfind." name " %0, %1;" : "=r"(r) : reg(a)), highest(a));                           \
  COMPARE(T, T, u32, u32, 3, 0,                                                                                        \
          PTX("bfe." name " %0, %1, %2, %3;"                                                                           \
              : "=" reg(r)                                                                                             \
              : reg(a), "r"(b), "r"(c)),                                                                               \
          BITS(T, field_bit(a, b & 255, c & 255, at)))

ON_TYPE(short, "s16", "h");
ON_TYPE(uint16_t, "u16", "h");
ON_WIDE_TYPE(int, "s32", "r");
ON_WIDE_TYPE(u32, "u32", "r");
ON_WIDE_TYPE(i64, "s64", "l");
ON_WIDE_TYPE(u64, "u64", "l");

COMPARE(u32, u32, u32, u32, 2, 0, PTX("shl.b32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)), b < 32 ? a << b : 0);
COMPARE(u64, u64, u32, u32, 2, 0, PTX("shl.b64 %0, %1, %2;" : "=l"(r) : "l"(a), "r"(b)), b < 64 ? a << b : 0);
COMPARE(u32, u32, u32, u32, 3, 0, __funnelshift_l(a, b, c), (u64(b) << 32 | a) << c % 32 >> 32);
COMPARE(u32, u32, u32, u32, 3, 0, __funnelshift_rc(a, b, c), (u64(b) << 32 | a) >> std::min(c, 32u));
COMPARE(int, u32, u32, u32, 1, 0, __popc(a), __builtin_popcount(a));
COMPARE(int, u64, u64, u64, 1, 0, __popcll(a), __builtin_popcountll(a));
COMPARE(int, u32, u32, u32, 1, 0, __clz(a), 31 - highest(a));
COMPARE(int, u64, u64, u64, 1, 0, __clzll(a), 63 - highest(a));
COMPARE(int, int, int, int, 1, 0, __ffs(a), __builtin_ffs(a));
COMPARE(u32, u32, u32, u32, 1, 0, __brev(a), BITS(u32, bit(a, 31 - at)));
COMPARE(u64, u64, u64, u64, 1, 0, __brevll(a), BITS(u64, bit(a, 63 - at)));
COMPARE(u32, u32, u32, u32, 3, 0, __byte_perm(a, b, c & 0x7777),
        BITS(u32, bit(u64(b) << 32 | a, (c >> at / 8 * 4 & 7) * 8 + at % 8)));
COMPARE(u32, u32, u32, u32, 1, 0, PTX("prmt.b32 %0, %1, 0, 0x8880;" : "=r"(r) : "r"(a)), int8_t(a));
COMPARE(u32, u32, u32, u32, 3, 0,
        PTX("bfi.b32 %0, %1, 0x5a5a5a5a, %2, %3;"
            : "=r"(r)
            : "r"(a), "r"(b), "r"(c)),
        BITS(u32, at - (b & 255) < (c & 255) ? bit(a, at - (b & 255)) : bit(0x5a5a5a5a, at)));
COMPARE(u32, u32, u32, u32, 3, 0,
        PTX("lop3.b32 %0, %1, %2, %3, 0x1a;"
            : "=r"(r)
            : "r"(a), "r"(b), "r"(c)),
        ((a & b) | c) ^ a);
COMPARE(u32, u32, u32, u32, 2, 0,
        PTX("bmsk.clamp.b32 %0, %1, %2;"
            : "=r"(r)
            : "r"(a), "r"(b)),
        BITS(u32, at >= a && at - a < b));
COMPARE(int, int, u32, u32, 2, 0,
        PTX("szext.wrap.s32 %0, %1, %2;"
            : "=r"(r)
            : "r"(a), "r"(b)),
        BITS(int, field_bit(a, 0, b % 32, at)));
COMPARE(u64, u64, u64, u64, 1, 0,
        PTX("{ .reg .b16 w, x, y, z; mov.b64 {w, x, y, z}, %1; mov.b64 %0, {z, y, x, w}; }"
            : "=l"(r)
            : "l"(a)),
        BITS(u64, bit(a, at ^ 48)));

int main() { return run_comparisons(); }
