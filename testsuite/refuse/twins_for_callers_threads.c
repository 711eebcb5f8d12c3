// Without its `omp for`, each of the caller's threads would run the whole loop.
void scale(float *a, int n) {
#pragma omp for // error: unsupported
#pragma acc parallel loop copy(a[0:n])
  for (int i = 0; i < n; i++) a[i] *= 2;
}
