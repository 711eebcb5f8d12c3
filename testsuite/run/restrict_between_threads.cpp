// The ways in which C++ spells `restrict`, on memory that another thread writes before a barrier.
#include "check.h"
#include <omp.h>

constexpr int n = 64, rounds = 4;
using Cell = int *__restrict;

// Thread `round` adds what the one before it left.
#define RELAY(cell)                                                                                                    \
  for (int round = 0; round < rounds; round++) {                                                                       \
    const int seen = cell;                                                                                             \
    _Pragma("omp barrier") if (omp_get_thread_num() == round) cell = 2 * seen + 1;                                     \
    _Pragma("omp barrier")                                                                                             \
  }

static void by_reference(int &__restrict cell) { RELAY(cell) }
static void by_alias(Cell cell) { RELAY(*cell) }
template <class T> void by_template(T *__restrict__ cell) { RELAY(*cell) }

static void in_region(Cell named, int *__restrict__ captured) {
#pragma omp target parallel num_threads(n) map(named[0:1], captured[0:1])
  {
    RELAY(*named)
    RELAY(*captured)
  }
}

int main() {
  int cells[5] = {};
#pragma omp target parallel num_threads(n) map(cells)
  {
    by_reference(cells[0]);
    by_alias(cells + 1);
    by_template(cells + 2);
  }
  in_region(cells + 3, cells + 4);
  for (int cell : cells) CHECK(cell == 15);
  return VERDICT();
}
