// A C function may have a body for each side, and a pointer from the host may lead to either's.
#include "check.h"

static int side(void) {
#if defined(__NVPTX__) || defined(__AMDGCN__)
  return 2;
#else
  return 1;
#endif
}

static int twice(int x) { return side() * x; }
int negate(int x) { return -x; }
#pragma omp declare target to(twice, negate) indirect

struct Step {
  int (*apply)(int);
};

static int apply(const struct Step *step, int x) { return (*step->apply)(x); }

int main(void) {
  int (*op)(int) = twice, got[3][8];
  struct Step steps[] = {{negate}, {twice}};
#pragma omp target teams distribute parallel for map(from : got) map(to : steps)
  for (int i = 0; i < 8; i++) {
    int (*own)(int) = i % 2 ? negate : twice;
    got[0][i] = op(i);
    got[1][i] = apply(&steps[i % 2], i);
    got[2][i] = own(i);
  }
  CHECK(got[0][7] == 14 && got[1][6] == -6 && got[1][7] == 14 && got[2][7] == -7 && op(7) == 7);
  return VERDICT();
}
