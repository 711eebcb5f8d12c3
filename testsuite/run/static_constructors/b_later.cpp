static int eleven() {
  volatile int value = 11;
  return value;
}

#pragma omp declare target
int factor = 3, calls = 0;
int early = eleven();
int scaled(int x) { return factor * x; }
#pragma omp end declare target

int cxx_total(int n) {
  int total = 0;
#pragma omp target teams distribute parallel for reduction(+: total)
  for (int i = 0; i < n; i++) total += scaled(i);
#pragma omp target
  calls++;
  return total;
}

static int read_early() {
  int value;
#pragma omp target map(from: value)
  value = early, calls++;
  return value;
}

// It gets its value after one directive has run, and before the next. `late` gets its own after the last.
static const int seen = read_early();

#pragma omp declare target
int late = eleven() + 2;
#pragma omp end declare target

int later_seen() { return seen; }

int later_calls() {
  int value;
#pragma omp target map(from: value)
  value = calls + late;
  return value;
}
