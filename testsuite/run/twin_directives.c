// Code for either model, with both on: a function with twins is built with OpenACC alone, and the counts still balance.
// warning: ignored-directive
#include <openacc.h>
#include <stdio.h>

enum { N = 100 };

static void send(float *a) {
#pragma acc enter data copyin(a[0:N])
#pragma omp target enter data map(to: a[0:N])
}

static float scale_and_fetch(float *a) {
  float sum = 0;
#pragma omp target teams distribute parallel for
#pragma acc parallel loop present(a[0:N]) async(1)
  for (int i = 0; i < N; i++) a[i] *= 2;
#pragma acc wait
#pragma acc parallel loop present(a[0:N]) reduction(+: sum)
#pragma omp parallel for reduction(+: sum)
  for (int i = 0; i < N; i++) sum += a[i];
#pragma acc exit data copyout(a[0:N])
#pragma omp target exit data map(from: a[0:N])
  return sum;
}

static int count_threads(void) {
  int count = 0;
#pragma omp parallel num_threads(3) reduction(+: count)
  count++;
  return count;
}

int main(void) {
  float a[N];
  for (int i = 0; i < N; i++) a[i] = i;
  send(a);
  float sum = scale_and_fetch(a);
  puts(sum == 9900 && a[7] == 14 && !acc_is_present(a, sizeof a) && count_threads() == 3 ? "PASS" : "FAIL");
}
