// Later passes index the staged elements from the pass's start. They are in shared memory, where a load through the
// read-only path would fault.
// remark: `weights` is staged in shared memory
// remark: `phases` is staged in shared memory
// no-ptx: ld.global.nc.v2.f32
#include "check.h"
#include <complex.h>

enum { n = 1000 };

int main(void) {
  static float weights[n], sums[n];
  static float complex turns[n];
  const float complex *phases = turns;
  float expected = 0;
  for (int j = 0; j < n; j++) weights[j] = j % 5, turns[j] = j % 2 + I;
  for (int j = 100; j < n; j++) expected += j % 2 * (j % 5);
#pragma acc parallel loop copyin(weights, phases[0:n]) copyout(sums)
  for (int i = 0; i < n; i++) {
    float complex sum = i;
    for (unsigned j = 100; j < n; j++) sum += phases[j] * weights[j];
    sums[i] = crealf(sum);
  }
  CHECK(sums[0] == expected && sums[n - 1] == expected + n - 1);
  return VERDICT();
}
