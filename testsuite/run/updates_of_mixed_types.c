/* Atomics and array reductions work in the type that the statement does, and convert the result.
   host: PASS */
#include "check.h"
#include <complex.h>
#include <math.h>

/* Not the library's, and no maximum. */
static int max(int left, int right) { return left + right; }

static void atomics(double big, double odd) {
  float scaled = 0x1p-100f, sum = -16777216.0f, difference = 16777216.0f, count = 0;
  int truncated = 1000;
#pragma acc parallel loop copy(scaled, sum, difference, count, truncated)
  for (int i = 0; i < 100; i++) {
#pragma acc atomic
    count += 1.0;
#pragma acc atomic
    truncated += -0.5;
    if (i) continue;
#pragma acc atomic
    scaled *= big;
#pragma acc atomic
    sum += odd;
#pragma acc atomic
    difference = difference - odd;
  }
  CHECK(scaled == 0x1p50f && sum == 1 && difference == -1 && count == 100 && truncated == 900);
}

static void sections(unsigned large, int minus_one, double odd) {
  long sums[32] = {0}, products[32], bits[32] = {0};
  float singles[32] = {0};
  float complex turns[32] = {0};
  unsigned most[32] = {0};
  int own[32] = {0};
  for (int i = 0; i < 32; i++) products[i] = 1;
#pragma acc parallel loop reduction(+ : sums, singles, turns) reduction(* : products) reduction(| : bits) reduction(max : most)
  for (int i = 0; i < 32; i++) {
    sums[i] = sums[i] + large + large;
    sums[i] = sums[i] - large - 1u;
    products[i] = products[i] * large * 2u;
    bits[i] = bits[i] | large | minus_one;
    singles[i] += 1 - odd;
    singles[i] += odd;
    turns[i] += (1 - odd) * I;
    turns[i] += odd * I;
    most[i] = fmax(most[i], minus_one);
  }
  CHECK(sums[5] == 2999999999 && products[5] == 6000000000 && bits[5] == -1);
  CHECK(singles[5] == 1 && turns[5] == I && most[5] == 0);

#pragma acc parallel loop reduction(max : own)
  for (int i = 0; i < 32; i++) {
    own[i] = own[i] > 1 ? own[i] : 1;
    own[i] = max(own[i], 5);
  }
  CHECK(own[5] == 6);
}

int main(void) {
  atomics(0x1p150, 16777217.0);
  sections(3000000000u, -1, 16777217.0);
  return VERDICT();
}
