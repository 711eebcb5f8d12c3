// Conversions and comparisons.
// ptx: cvt.rzi.u64.f64
// ptx: cvt.rp.f32.s64
// ptx: cvt.rmi.f64.f64
// ptx: setp.ltu.f64
// ptx: selp.
#include "offramp_test.h"

using u32 = uint32_t;
using u64 = unsigned long long;
using i64 = long long;

#define FROM(T)                                                                                                        \
  SAME(i64, T, 1, a);                                                                                                  \
  SAME(u32, T, 1, a);                                                                                                  \
  SAME(i64, T, 2, int8_t(a ^ b));                                                                                      \
  SAME(i64, T, 2, short(a ^ b));                                                                                       \
  SAME(float, T, 1, a);                                                                                                \
  SAME(double, T, 1, a);                                                                                               \
  SAME(int, T, 2, (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a >= b) + 32 * (a > b))

FROM(int8_t);
FROM(uint8_t);
FROM(short);
FROM(int);
FROM(u32);
FROM(i64);
FROM(u64);

// A GPU saturates. What it makes of NaN depends on the widths.
template <class To, class From> To saturated(From whole) {
  using Limits = std::numeric_limits<To>;
  if (whole != whole) return sizeof(To) == 8 || sizeof(From) == 8 ? To(u64(1) << (8 * sizeof(To) - 1)) : 0;
  return To(std::clamp<long double>(whole, Limits::min(), Limits::max()));
}

#define TO_INTEGER(To, From, call, whole) COMPARE(To, From, From, From, 1, 0, call(a), saturated<To>(std::whole(a)))
TO_INTEGER(int, float, __float2int_rz, trunc);
TO_INTEGER(int, float, __float2int_rn, nearbyint);
TO_INTEGER(u32, float, __float2uint_ru, ceil);
TO_INTEGER(i64, float, __float2ll_rd, floor);
TO_INTEGER(int, double, __double2int_rd, floor);
TO_INTEGER(u32, double, __double2uint_rn, nearbyint);
TO_INTEGER(i64, double, __double2ll_ru, ceil);
TO_INTEGER(u64, double, __double2ull_rz, trunc);

template <class T> T at_least(long double exact) {
  return T(exact) < exact ? std::nextafter(T(exact), T(INFINITY)) : T(exact);
}
COMPARE(float, i64, i64, i64, 1, 0, __ll2float_ru(a), at_least<float>(a));
COMPARE(double, u64, u64, u64, 1, 0, __ull2double_ru(a), at_least<double>(a));
COMPARE(float, double, double, double, 1, 0, __double2float_rd(a), -at_least<float>(-a));
COMPARE(float, float, float, float, 1, 0, __saturatef(a), a > 0 ? std::fmin(a, 1.0f) : 0);
COMPARE(int, i64, i64, i64, 1, 0,
        PTX("cvt.sat.s32.s64 %0, %1;"
            : "=r"(r)
            : "l"(a)),
        std::clamp<i64>(a, INT32_MIN, INT32_MAX));
COMPARE(u32, int, int, int, 1, 0, PTX("cvt.sat.u8.s32 %0, %1;" : "=r"(r) : "r"(a)), std::clamp(a, 0, 255));
SAME(float, double, 1, a);
SAME(double, float, 1, a);

#define ON_REAL(T)                                                                                                     \
  SAME(T, T, 1, std::floor(a));                                                                                        \
  SAME(T, T, 1, std::ceil(a));                                                                                         \
  SAME(T, T, 1, std::trunc(a));                                                                                        \
  SAME(T, T, 1, std::rint(a));                                                                                         \
  SAME(T, T, 1, std::round(a));                                                                                        \
  SAME(int, T, 1, std::isnan(a) + 2 * std::isinf(a) + 4 * std::isfinite(a));                                           \
  SAME(int, T, 2, (a < b) + 2 * (a <= b) + 4 * (a == b) + 8 * (a != b) + 16 * (a >= b) + 32 * (a > b));                \
  SAME(bool, T, 2, !(a >= b));                                                                                         \
  SAME(bool, T, 2, !(a < b));                                                                                          \
  SAME(bool, T, 3, (!(a > b) && !(b <= c)) || (a < c || a > c))

ON_REAL(float);
ON_REAL(double);

COMPARE(
    int, int, int, int, 3, 0,
    PTX("{ .reg .pred p, q, other; .reg .b32 second; setp.ne.s32 other, %3, 0; setp.lt.or.s32 p|q, %1, %2, !other;"
        "selp.b32 %0, 1, 0, p; selp.b32 second, 2, 0, q; @!other add.s32 second, second, 4; or.b32 %0, %0, second; }"
        : "=r"(r)
        : "r"(a), "r"(b), "r"(c)),
    (a < b || !c) + 2 * (a >= b || !c) + 4 * !c);
COMPARE(float, double, double, double, 2, 0, PTX("set.geu.f32.f64 %0, %1, %2;" : "=f"(r) : "d"(a), "d"(b)), !(a < b));
COMPARE(int, u32, u32, u32, 2, 0, PTX("set.lo.s32.u32 %0, %1, %2;" : "=r"(r) : "r"(a), "r"(b)), -(a < b));
COMPARE(int, int, int, float, 3, 0,
        PTX("slct.s32.f32 %0, %1, %2, %3;"
            : "=r"(r)
            : "r"(a), "r"(b), "f"(c)),
        c >= 0 ? a : b);
COMPARE(int, float, float, float, 1, 0,
        PTX("{ .reg .pred p; testp.subnormal.f32 p, %1; selp.b32 %0, 1, 0, p; }"
            : "=r"(r)
            : "f"(a)),
        std::fpclassify(a) == FP_SUBNORMAL);

int main() { return run_comparisons(); }
