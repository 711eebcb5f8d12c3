// A `firstprivate` section that only another pointer writes is still each thread's own.
// host: PASS
#include "check.h"

int main(void) {
  int table[4] = {1, 2, 3, 4}, *p = table, sums[64];
#pragma acc parallel loop gang vector firstprivate(p [0:4]) copyout(sums)
  for (int i = 0; i < 64; i++) {
    int *q = p;
    q[0] = i;
    sums[i] = q[0] + q[3];
  }
  for (int i = 0; i < 64; i++) CHECK(sums[i] == i + 4);
  CHECK(table[0] == 1);
  return VERDICT();
}
