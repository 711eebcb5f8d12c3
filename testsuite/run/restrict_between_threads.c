/* A thread must see what others wrote through a restrict pointer before a barrier or a lock. */
#include "check.h"

enum { WAYS = 7, N = 96, ROUNDS = 4 };
typedef int *restrict Cell;
#define RESTRICT __restrict__

/* In each round every lane adds the cell to its sum, and then one doubles the cell. */
#define SWEEP(cell) \
  for (int round = 0; round < ROUNDS; round++) { \
    const int seen = cell[0]; \
    _Pragma("acc loop vector") for (int i = 0; i < N; i++) sums[i] += seen; \
    cell[0] = sums[N - 1] + 1; \
  }

#pragma acc routine vector
static void by_parameter(int *restrict cell, int *sums) { SWEEP(cell) }

#pragma acc routine vector
static void by_macro(int *const RESTRICT cell, int *sums) { SWEEP(cell) }

#pragma acc routine vector
static void by_typedef(Cell cell, int *sums) { SWEEP(cell) }

#pragma acc routine vector
static void by_array(int cell[restrict], int *sums) { SWEEP(cell) }

static void by_capture(int *restrict cell, int *sums) {
#pragma acc parallel num_gangs(1) copy(cell[0:1], sums[0:N])
  { SWEEP(cell) }
}

static void by_captured_typedef(Cell cell, int *sums) {
#pragma acc parallel num_gangs(1) copy(cell[0:1], sums[0:N])
  { SWEEP(cell) }
}

static void by_local(int *plain, int *sums) {
#pragma acc parallel num_gangs(1) copy(plain[0:1], sums[0:N])
  {
    int *restrict cell = plain;
    SWEEP(cell)
  }
}

static void count(int *restrict total) {
#pragma omp target parallel num_threads(N) map(total[0:1])
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp critical
    total[0]++;
  }
}

int main(void) {
  int cells[WAYS] = {1, 1, 1, 1, 1, 1, 1}, sums[WAYS][N] = {{0}}, total = 0;
#pragma acc parallel num_gangs(1) copy(cells, sums)
  {
    by_parameter(cells + 0, sums[0]);
    by_macro(cells + 1, sums[1]);
    by_typedef(cells + 2, sums[2]);
    by_array(cells + 3, sums[3]);
  }
  by_capture(cells + 4, sums[4]);
  by_captured_typedef(cells + 5, sums[5]);
  by_local(cells + 6, sums[6]);
  for (int way = 0; way < WAYS; way++) CHECK(cells[way] == 16 && sums[way][N / 2] == 15);

  count(&total);
  CHECK(total == N * ROUNDS);
  return VERDICT();
}
