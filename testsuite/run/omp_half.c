// `_Float16` is stored in 16 bits and computed with as a float.
#include "check.h"
#include <math.h>

typedef _Float16 half;

static half clamped(half x) { return x > 0 ? x : 0; }

int main(void) {
  half x[100], most = -1000, sum = 0, shift = 60;
  float third;
  for (int i = 0; i < 100; i++) x[i] = i;
#pragma omp target teams distribute parallel for map(x) reduction(max : most) reduction(+ : sum)
  for (int i = 0; i < 100; i++) {
    x[i] = x[i] * (half)0.5f - shift;
    most = x[i] > most ? x[i] : most;
    sum += clamped(x[i] + 12) + sqrtf(clamped(-4));
  }
#pragma omp target map(from : third)
  {
    half rounded = 1.0 / 3;
    rounded++;
    third = rounded;
  }
  CHECK(x[7] == -56.5 && most == -10.5 && sum == 3 && third == 1.3330078125f && sizeof x == 200);
  return VERDICT();
}
