// Gang loops of one `parallel` region that need one another's results.
// warning: gang-dependence
// remark: work on `a` here, so the region is cut into kernels
// remark: so it has one gang
#include "check.h"

enum { ROWS = 5, N = 3000 };
static int a[N], b[ROWS][N], c[N];

int main(void) {
  int t;
#pragma acc parallel copyout(a, b, c) private(t)
  {
#pragma acc loop gang vector
    for (int i = 0; i < N; i++) t = 2 * i, a[i] = t;
#pragma acc loop gang vector collapse(2)
    for (int j = 0; j < ROWS; j++)
      for (int i = 0; i < N; i++) b[j][i] = a[N - 1 - i] + j;
#pragma acc loop gang vector
    for (int i = 0; i < N; i++) {
      t = b[0][i];
      c[i] = t + b[ROWS - 1][i];
    }
  }
  for (int i = 0; i < N; i++) CHECK(c[i] == 4 * (N - 1 - i) + ROWS - 1);

    // The host runs the sequential loop.
#pragma acc parallel copy(b)
#pragma acc loop seq
  for (int j = 1; j < ROWS; j++) {
#pragma acc loop gang vector
    for (int i = 0; i < N - 1; i++) b[j][i] = b[j - 1][i + 1];
  }
  for (int i = 0; i < N - ROWS; i++) CHECK(b[ROWS - 1][i] == b[0][i + ROWS - 1]);

  // Each gang's `shift` would not outlast a kernel.
  int shift = 1;
#pragma acc parallel copy(a, c)
  {
    shift += 2;
#pragma acc loop gang vector
    for (int i = 0; i < N; i++) a[i] = i + shift;
#pragma acc loop gang vector
    for (int i = 0; i < N - 1; i++) c[i] = a[i + 1] + shift;
  }
  for (int i = 0; i < N - 1; i++) CHECK(c[i] == i + 7);

  // A total, an element that every gang reads, and an offset that changes.
  int total = 0, k = 0;
#pragma acc parallel copy(total, a, c)
  {
#pragma acc loop gang vector reduction(+ : total)
    for (int i = 0; i < N; i++) a[i] = i, total += 1;
    t = a[N - 1];
#pragma acc loop gang vector
    for (int i = 0; i < N; i++) c[i] = total + t;
  }
  for (int i = 0; i < N; i++) CHECK(c[i] == 2 * N - 1);
#pragma acc parallel copy(a, c)
  {
#pragma acc loop gang vector
    for (int i = 0; i < N - 1; i++) a[i + k] = -i;
    k++;
#pragma acc loop gang vector
    for (int i = 0; i < N - 1; i++) c[i] = a[i + k];
  }
  for (int i = 0; i < N - 2; i++) CHECK(c[i] == -i - 1);
  return VERDICT();
}
