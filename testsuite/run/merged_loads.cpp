// A load that chooses between a read-only array and a written one must not take the read-only path.
#include "check.h"

constexpr int n = 64;

int main() {
  double fixed[n], cells[n], seen[n];
  for (int i = 0; i < n; i++) fixed[i] = -i;
#pragma omp target teams num_teams(1) map(to: fixed) map(from: cells, seen)
  {
#pragma omp parallel for
    for (int i = 0; i < n; i++) cells[i] = i;
#pragma omp parallel for
    for (int i = 0; i < n; i++) seen[i] = i % 2 ? fixed[i] : cells[n - 1 - i];
  }
  for (int i = 0; i < n; i++) CHECK(seen[i] == (i % 2 ? -i : n - 1 - i));
  return VERDICT();
}
