// Arrays that each fit a stack, and together do not fit AMD's.
// remark: the copies of `third` are in global memory
#include "check.h"

int main(void) {
  float first[12000], found[64];
#pragma acc parallel loop private(first) copyout(found)
  for (int i = 0; i < 64; i++) {
    float second[100][120], third[12000] = {[2] = 4}, few[4] = {1, 2, 3, 4};
    for (int k = 0; k < 100; k++) first[120 * k] = second[k][i] = i + k;
    third[i + 3] = 1;
    found[i] = first[120 * i] + second[i][i] + third[i] + few[i % 4];
  }
  CHECK(found[2] == 15 && found[63] == 256);

#pragma acc serial copy(found)
  {
    double alone[100000];
    for (int k = 0; k < 100000; k += 100) alone[k] = k;
    found[0] = alone[100 * (int)found[2]];
  }
  CHECK(found[0] == 1500);
  return VERDICT();
}
