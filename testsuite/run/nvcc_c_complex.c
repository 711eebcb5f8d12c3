/* nvcc compiles `_Complex` arithmetic to an empty kernel, and says nothing.
   ptx: fma.rn.f32
   ptx: st.global */
#include "check.h"
#include <complex.h>

int main(void) {
  float complex z[4] = {1 + 2 * I, 3 + 4 * I, 5, 7};
#pragma acc parallel loop
  for (int i = 0; i < 4; i++) z[i] = z[i] * conjf(z[i]) + cimagf(z[i]) * I;
  CHECK(z[1] == 25 + 4 * I);
#pragma acc serial
  __imag__ z[2] = 3;
  CHECK(z[2] != 0 && cimagf(z[2]) == 3);
  return VERDICT();
}
