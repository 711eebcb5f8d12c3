// What stays on a thread's stack must fit it.
double sample(int at) {
  double table[100000]; // error: unsupported
  for (int k = 0; k < 100000; k++) table[k] = k;
  return table[at];
}

double either(int at) {
  if (at) {
    char left[100000];
    return left[at] = 1;
  } else {
    char right[100000];
    return right[at] = 2;
  }
}

void run(double *out) {
#pragma omp target teams distribute parallel for map(out[0:8])
  for (int i = 0; i < 8; i++) {
    struct Inner {
      double values[100000];
    };
    Inner inner; // error: unsupported
    inner.values[i] = sample(i) + either(i);
    out[i] = inner.values[i];
  }
}
