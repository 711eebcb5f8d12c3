/* A load that chooses between a read-only array and a written one must not take the read-only path, though the loads of
   a kernel with no such choice still do.
   ptx: ld.global.nc.f32 */
#include "check.h"

enum { N = 200 };

static void by_operator(const long *restrict x, long *restrict y, const int *restrict other) {
#pragma omp target teams distribute parallel for map(to: x[0:N], other[0:N]) map(from: y[0:2 * N])
  for (int i = 0; i < N; i++) {
    y[2 * i] = 3 * i;
    y[2 * i + 1] = i % 2 ? x[i] : y[other[i]];
  }
}

static void by_branch(const long *restrict x, long *y, const int *restrict other) {
#pragma acc parallel loop copyin(x[0:N], other[0:N]) copyout(y[0:2 * N])
  for (int i = 0; i < N; i++) {
    const int at = other[i];
    long value;
    y[2 * i] = 3 * i;
    if (i % 2) value = x[i];
    else value = y[at];
    y[2 * i + 1] = value;
  }
}

#pragma omp declare target
static long choose(int first, const long *from, const long *other) {
  const long *restrict x = from;
  return first ? *x : *other;
}
#pragma omp end declare target

static void by_local(const long *x, long *y, const int *other) {
#pragma omp target teams distribute parallel for map(to: x[0:N], other[0:N]) map(from: y[0:2 * N])
  for (int i = 0; i < N; i++) {
    y[2 * i] = 3 * i;
    y[2 * i + 1] = choose(i % 2, x + i, y + other[i]);
  }
}

static void with_no_choice(const float *restrict step, float *restrict sum, float *restrict square) {
#pragma acc parallel loop copyin(step[0:N]) copy(sum[0:N], square[0:N])
  for (int i = 0; i < N; i++) {
    sum[i] += step[i];
    square[i] += sum[i] * step[i];
  }
}

int main(void) {
  long x[N], y[3][2 * N];
  int other[N];
  float step[N], sum[N], square[N];
  for (int i = 0; i < N; i++) x[i] = -i, other[i] = 2 * i, step[i] = 2, sum[i] = square[i] = 1;
  by_operator(x, y[0], other);
  by_branch(x, y[1], other);
  by_local(x, y[2], other);
  with_no_choice(step, sum, square);
  for (int way = 0; way < 3; way++)
    for (int i = 0; i < N; i++) CHECK(y[way][2 * i + 1] == (i % 2 ? -i : 3 * i));
  CHECK(sum[7] == 3 && square[7] == 7);
  return VERDICT();
}
