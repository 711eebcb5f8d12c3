// Private copies of sections that do not start at 0, whether the code subscripts them or hands on the pointer.
#include "check.h"

constexpr int n = 1024;

int third(const int *window) { return window[502]; }

struct Tally {
  int bins[n];
};

int main() {
  static int counts[n], few[n], windows[n], found[n];
  static Tally tally;
  int *bins = counts, first = 700;
#pragma omp target teams distribute parallel for reduction(+: bins[first:100], few[first:4])
  for (int i = 0; i < 4000; i++) bins[first + i % 100]++, few[first + i % 4] += 2;
  CHECK(counts[700] == 40 && counts[799] == 40 && few[703] == 2000);

#pragma omp target teams distribute reduction(+: bins[first:4])
  for (int team = 0; team < 8; team++) {
    bins[first] = bins[first] + 1;
#pragma omp parallel for reduction(+: bins[first + 1:2])
    for (int i = 0; i < 100; i++) (bins)[first + 1 + i % 2]++;
  }
  CHECK(counts[700] == 48 && counts[702] == 440 && counts[703] == 40);

#pragma acc parallel loop reduction(+: tally.bins[first:100])
  for (int i = 0; i < 4000; i++) tally.bins[first + i % 100] += 3;
  CHECK(tally.bins[799] == 120);

  int *window = windows;
#pragma acc parallel loop gang vector private(window[500:4]) copyout(found)
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < 4; k++) window[500 + k] = i + k;
    found[i] = third(window);
  }
  CHECK(found[0] == 2 && found[n - 1] == n + 1);

#pragma acc parallel loop gang private(window[500:64]) copyout(found[0:16])
  for (int gang = 0; gang < 16; gang++) {
#pragma acc loop vector
    for (int k = 0; k < 64; k++) window[500 + k] = gang * k;
    found[gang] = third(window);
  }
  CHECK(found[15] == 30);
  return VERDICT();
}
