void halve(float *a, int n) {
#pragma acc data copy(a[0:n])
  {
#pragma acc loop // warning: ignored-directive
    for (int i = 0; i < n; i++) a[i] /= 2;
  }
}

#pragma acc routine vector
void halve_row(float *a, int n) {
#pragma acc loop vector
  for (int i = 0; i < n; i++) a[i] /= 2;
}
