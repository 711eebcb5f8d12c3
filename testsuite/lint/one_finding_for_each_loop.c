// help: add `private(x, y)`
// help: add `firstprivate(n, scale)`
void rotate(float *a, float *b, int n) {
  float x, y;
#pragma omp target teams distribute parallel for map(a[0:n], b[0:n])
  for (int i = 0; i < n; i++) {
    x = a[i]; // warning: shared-scratch
    y = b[i];
    a[i] = -y;
    b[i] = x;
  }
}

void stretch(float *a, int n, float scale) {
#pragma acc parallel loop default(none) copy(a[0:n])
  for (int i = 0; i < n; i++) // warning: nonstandard-directive
    a[i] *= scale;
}
