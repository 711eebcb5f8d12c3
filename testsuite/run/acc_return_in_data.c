// A `return` inside `data` ends the construct first, and a scalar that is only read needs no clause.
// warning: nonstandard-directive
#include "check.h"
#include <openacc.h>

static int fill(int *a, int n, int value) {
#pragma acc data copyout(a[0 : n])
  {
#pragma acc parallel loop default(none)
    for (int i = 0; i < n; i++) a[i] = value;
    if (value < 0) return 1;
  }
  return 0;
}

int main(void) {
  int a[8];
  CHECK(fill(a, 8, -3) == 1 && a[7] == -3 && !acc_is_present(a, sizeof a));
  return VERDICT();
}
