// Floating-point arithmetic in each direction of rounding, and the math library that nvcc builds from it.
// ptx: fma.rm.f32
// ptx: div.rz.f64
// ptx: sqrt.rn.f64
// ptx: ex2.approx
#include "offramp_test.h"

#include <cfenv>
#include <cuda_bf16.h>
#include <cuda_fp16.h>

template <class T, class Compute> T towards(int direction, T a, T b, T c, Compute compute) {
  fesetround(direction);
  const volatile T first = a, second = b, third = c, result = compute(first, second, third);
  fesetround(FE_TONEAREST);
  return result;
}

#define ROUNDED(T, direction, arity, device, host)                                                                     \
  COMPARE(T, T, T, T, arity, 0, device, towards(direction, a, b, c, [](T a, T b, T c) { return host; }))
#define IN_DIRECTION(suffix, direction)                                                                                \
  ROUNDED(float, direction, 2, __fadd_##suffix(a, b), a + b);                                                          \
  ROUNDED(float, direction, 2, __fmul_##suffix(a, b), (a * b));                                                        \
  ROUNDED(float, direction, 3, __fmaf_##suffix(a, b, c), std::fma(a, b, c));                                           \
  ROUNDED(float, direction, 1, __frcp_##suffix(a), 1 / a);                                                             \
  ROUNDED(double, direction, 2, __dsub_##suffix(a, b), a - b);                                                         \
  ROUNDED(double, direction, 2, __ddiv_##suffix(a, b), a / b);                                                         \
  ROUNDED(double, direction, 3, __fma_##suffix(a, b, c), std::fma(a, b, c));                                           \
  ROUNDED(double, direction, 1, __dsqrt_##suffix(a), std::sqrt(a))

IN_DIRECTION(rn, FE_TONEAREST);
IN_DIRECTION(rz, FE_TOWARDZERO);
IN_DIRECTION(rd, FE_DOWNWARD);
IN_DIRECTION(ru, FE_UPWARD);

// The last number is the error that CUDA's guide allows, with one more place for the host's.
#define NEAR(T, arity, call, last_places) COMPARE(T, T, T, T, arity, last_places, call, call)
#define LIBRARY(T)                                                                                                     \
  SAME(T, T, 1, -a);                                                                                                   \
  SAME(T, T, 1, std::fabs(a));                                                                                         \
  SAME(T, T, 2, std::copysign(a, b));                                                                                  \
  SAME(T, T, 2, std::fmod(a, b));                                                                                      \
  COMPARE(T, T, T, T, 2, 0, std::fmin(a, b), a == b && std::signbit(b) ? b : a == b ? a : std::fmin(a, b));            \
  COMPARE(T, T, T, T, 2, 0, std::fmax(a, b), a == b && std::signbit(a) ? b : a == b ? a : std::fmax(a, b));            \
  NEAR(T, 1, std::exp(a), 3);                                                                                          \
  NEAR(T, 1, std::log(a), 2);                                                                                          \
  NEAR(T, 1, std::sin(a), 3);                                                                                          \
  NEAR(T, 1, std::tanh(a), 3);                                                                                         \
  NEAR(T, 1, std::cbrt(a), 2);                                                                                         \
  NEAR(T, 1, std::erf(a), 3);                                                                                          \
  NEAR(T, 2, std::atan2(a, b), 4);                                                                                     \
  NEAR(T, 2, std::pow(a, b), 5)

LIBRARY(float);
LIBRARY(double);

float flush(float value) { return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0f, value) : value; }
COMPARE(float, float, float, float, 2, 0,
        PTX("mul.ftz.f32 %0, %1, %2;"
            : "=f"(r)
            : "f"(a), "f"(b)),
        flush(flush(a) * flush(b)));
COMPARE(float, float, float, float, 1, 0,
        PTX("add.sat.f32 %0, %1, 0.25;"
            : "=f"(r)
            : "f"(a)),
        a + 0.25f > 0 ? std::fmin(a + 0.25f, 1.0f) : 0);
COMPARE(float, float, float, float, 2, 0,
        PTX("max.NaN.f32 %0, %1, 1.0;"
            : "=f"(r)
            : "f"(a)),
        a != a ? a : std::fmax(a, 1.0f));
COMPARE(unsigned, float, float, float, 1, 0, __float_as_uint(__fmul_rn(__fsub_rn(a, a), INFINITY)), 0x7fffffff);

// CUDA's headers do these in software on the host.
BOTH float half_of(float value) { return __half2float(__float2half(value)); }
COMPARE(float, float, float, float, 2, 0, __half2float(__hadd(__float2half(a), __float2half(b))),
        half_of(half_of(a) + half_of(b)));
COMPARE(float, float, float, float, 2, 0, __half2float(__hmul(__float2half(a), __float2half(b))),
        half_of(half_of(a) * half_of(b)));
SAME(float, float, 1, __half2float(__float2half_rz(a)));
SAME(float, float, 1, __half2float(__float2half_ru(a)));
SAME(float, float, 1, __bfloat162float(__float2bfloat16(a)));

__global__ void divide(double *value) { *value /= 3; }

int main() {
  // The host's direction is not the device's, and the device raises none of its flags.
  double *third = managed<double>(1);
  *third = 1;
  fesetround(FE_UPWARD);
  feclearexcept(FE_ALL_EXCEPT);
  divide<<<1, 1>>>(third);
  FINISH();
  EXPECT(fegetround() == FE_UPWARD && !fetestexcept(FE_ALL_EXCEPT));
  fesetround(FE_TONEAREST);
  EXPECT(*third == 0x1.5555555555555p-2);
  return run_comparisons();
}
