// OpenMP's locks, clock and device queries in regions.
#include "check.h"
#include <omp.h>

static void add(omp_nest_lock_t *lock, int *count) {
  omp_set_nest_lock(lock);
  *count += 1;
  omp_unset_nest_lock(lock);
}

int main(void) {
  int count = 0, nested = 0, tests = 0, devices = 0, initial = 0;
  omp_lock_t locks[2];
  omp_nest_lock_t nest;
  double took = -1, tick = 0;
#pragma omp target data map(alloc : locks, nest)
  {
#pragma omp target map(from : tests)
    {
      omp_init_lock(&locks[0]), omp_init_lock(&locks[1]), omp_init_nest_lock(&nest);
      tests = omp_test_lock(&locks[0]);
      tests += 10 * omp_test_lock(&locks[0]) + 100 * omp_test_nest_lock(&nest);
      tests += 1000 * omp_test_nest_lock(&nest);
      omp_unset_lock(&locks[0]), omp_unset_nest_lock(&nest), omp_unset_nest_lock(&nest);
    }
#pragma omp target teams distribute parallel for map(count, nested) num_teams(3) thread_limit(70)
    for (int i = 0; i < 200; i++) {
      omp_set_lock(&locks[1]);
      const int seen = count;
      count = seen + 2;
      omp_unset_lock(&locks[1]);
      omp_set_nest_lock(&nest);
      add(&nest, &nested);
      omp_unset_nest_lock(&nest);
    }
  }
  CHECK(tests == 2101 && count == 400 && nested == 200);

#pragma omp target map(from : took, tick, devices, initial)
  {
    const double start = omp_get_wtime();
    if (start < 0) fprintf(stderr, "the clock runs backwards\n");
    tick = omp_get_wtick(), devices = omp_get_num_devices(), initial = omp_get_initial_device();
    took = omp_get_wtime() - start;
  }
  CHECK(took >= 0 && took < 60 && tick > 0 && devices == omp_get_num_devices() && initial == omp_get_initial_device());
  return VERDICT();
}
