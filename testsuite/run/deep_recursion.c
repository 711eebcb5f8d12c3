// These calls need more than the 1 KiB of stack that the vendors give a thread.
#include "check.h"

static int descend(const int *above, int depth) {
  int level[64];
  for (int k = 0; k < 64; k++) level[k] = above[(k + depth) % 64] + 1;
  return depth == 0 ? level[above[0] % 64] : descend(level, depth - 1) + level[depth];
}

int main(void) {
  int zeros[64] = {0}, found[32];
#pragma omp target teams distribute parallel for map(from: found)
  for (int i = 0; i < 32; i++) found[i] = descend(zeros, i % 16);
  CHECK(found[0] == 1 && found[15] == 136);
  return VERDICT();
}
