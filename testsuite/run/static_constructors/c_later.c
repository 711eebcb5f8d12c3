#pragma omp declare target
int stride = 7;
static int strided(int x) { return stride * x; }
#pragma omp end declare target

int c_total(int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+: total)
  for (int i = 0; i < n; i++) total += strided(i);
  return total;
}
