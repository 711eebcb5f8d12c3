// help: write `a[0:n], b[0:n]`
#include <stdlib.h>

float *ramp(int n, int last) {
  float *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b);
#pragma acc enter data create(a[n], b[n]) // warning: element-for-section
#pragma acc parallel loop
  for (int i = 0; i < n; i++) a[i] = b[i] = i;
#pragma acc update self(a[last])
#pragma acc exit data delete(b[0:n])
  return a;
}
