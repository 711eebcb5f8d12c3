void nesting(float *a, int n) {
#pragma omp target map(a[0:n])
#pragma omp distribute // error: invalid-directive
  for (int i = 0; i < n; i++) a[i] = 0;
#pragma omp target teams distribute parallel for map(a[0:n])
  for (int i = 0; i < n; i++) {
#pragma omp barrier // error: invalid-directive
    a[i] = 0;
  }
#pragma omp target map(a[0:n])
  {
    a[0] = 1;
#pragma omp teams // error: invalid-directive
    a[1] = 1;
  }
#pragma acc parallel loop vector copy(a[0:n * n])
  for (int i = 0; i < n; i++)
#pragma acc loop gang // error: invalid-directive
    for (int j = 0; j < n; j++) a[i * n + j] = 0;
}

void loops(float *a, int n) {
#pragma omp target teams loop map(a[0:n])
  for (int i = 1; i < n; i *= 2) a[i] = 0; // error: invalid-directive
#pragma acc parallel loop collapse(2) copy(a[0:n])
  for (int i = 0; i < n; i++) a[i] = 0; // error: invalid-directive
#pragma acc parallel loop copy(a[0:n])
  for (int i = 0; i < n; i++)
    if (a[i] < 0) break; // error: invalid-directive
#pragma acc parallel loop copy(a[0:n])
  for (int i = 0; i < n; i++) {
#pragma acc atomic
    a[0] = a[1] + a[2]; // error: invalid-directive
  }
}

void clauses(float *a, int n) {
  float t = 0;
#pragma omp target teams num_teams(2) num_teams(3) // error: invalid-directive
  ;
#pragma omp target teams num_teams(0) // error: invalid-directive
  ;
#pragma omp target update to(a[0:n]) collapse(2) // error: invalid-directive
#pragma omp target update to(b[0:n]) // error: invalid-directive
#pragma omp target update to(a[0:length]) // error: invalid-directive
#pragma omp target teams loop private(t) reduction(+: t) // error: invalid-directive
  for (int i = 0; i < n; i++) t += 1;
#pragma omp target teams loop reduction(^: t) // error: invalid-directive
  for (int i = 0; i < n; i++) t += 1;
#pragma omp target teams distribute parallel for default(none) shared(a, n) map(a[0:n])
  for (int i = 0; i < n; i++) a[i] = t; // error: invalid-directive
}

#pragma omp end declare target // error: invalid-directive
