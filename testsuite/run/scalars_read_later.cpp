// A scalar that one trip of a vector loop writes must keep that value for each way that it can be read afterwards.
#include "check.h"

#define ONE_TRIP_SETS(s, value)                                                                                        \
  _Pragma("omp parallel for simd") for (int j = 0; j < n; j++) if (j == 2) s = value

int main() {
  int n = 20, s = 4, seen[5] = {};

#pragma omp target teams distribute lastprivate(s) map(s)
  for (int i = 0; i < 10; i++) {
    s = i;
    ONE_TRIP_SETS(s, 100 + i);
  }
  CHECK(s == 109);

#pragma omp target teams distribute lastprivate(s) map(s)
  for (int i = 0; i < 10; i++) {
#pragma omp parallel for simd
    for (s = 0; s < n + i; s++)
      if (s < 0) seen[0] = 1;
  }
  CHECK(s == 29);

#pragma omp target teams num_teams(1) map(seen)
  {
    int threads = 1;
    ONE_TRIP_SETS(threads, 3);
#pragma omp parallel num_threads(threads)
#pragma omp atomic
    seen[0]++;

    int hidden = 1;
    ONE_TRIP_SETS(hidden, 5);
#pragma omp parallel private(hidden)
    hidden = 0;
    seen[1] = hidden;

    int counter = 1;
    ONE_TRIP_SETS(counter, 6);
#pragma omp parallel for
    for (counter = 0; counter < n; counter++)
      if (counter < 0) seen[0] = 1;
    seen[2] = counter;

    int captured = 1;
    auto read = [&] { return captured; };
    ONE_TRIP_SETS(captured, 7);
    seen[3] = read();

    int overwritten = 1;
    auto overwrite = [&] { overwritten = 0; };
    ONE_TRIP_SETS(overwritten, 8);
    if (n < 0) overwrite();
    seen[4] = overwritten;
  }
  CHECK(seen[0] == 3);
  CHECK(seen[1] == 5);
  CHECK(seen[2] == 6);
  CHECK(seen[3] == 7);
  CHECK(seen[4] == 8);

  int tripled[20];
#pragma acc kernels copyout(tripled)
  {
    int trip = 0;
    auto triple = [&] { return 3 * trip; };
    for (int i = 0; i < 20; i++) {
      trip = i;
      tripled[i] = triple();
    }
  }
  CHECK(tripled[19] == 57);
  return VERDICT();
}
