// What the standards forbid, but common compilers accept with one meaning.
void leaves(float *a, int n) {
#pragma omp target data map(a[0:n])
  if (n == 1) return; // warning: nonstandard-directive
}
