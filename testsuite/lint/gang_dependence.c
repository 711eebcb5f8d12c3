void shift(float *restrict a, float *restrict b, int n) {
#pragma acc parallel copy(a[0:n], b[0:n])
  {
#pragma acc loop gang
    for (int i = 0; i < n; i++) a[i] = i;
#pragma acc loop gang // warning: gang-dependence
    for (int i = 1; i < n; i++) b[i] = a[i - 1];
  }
}

void apart(float *restrict a, float *restrict b, int n) {
#pragma acc parallel copy(a[0:n], b[0:n])
  {
#pragma acc loop gang
    for (int i = 0; i < n; i++) a[i] = i;
#pragma acc loop gang
    for (int i = 1; i < n; i++) b[i] = i;
  }
}
