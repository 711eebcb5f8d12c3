// Variables that no GPU's stack could hold.
// remark: the copies of `work` are in global memory
// warning: shared-memory-limit
// registers: 64
#include "check.h"

constexpr int n = 100000, trips = 40;

struct Record {
  int tag;
  double values[n];
};

static double work[n], seeded[n];

int main() {
  double found[trips];
  seeded[n - 1] = 5;
#pragma omp target teams distribute parallel for private(work) firstprivate(seeded) map(from: found)
  for (int i = 0; i < trips; i++) {
    for (int k = 0; k < n; k += 997) work[k] = i + k;
    seeded[i] = i;
    found[i] = work[997 * i] + seeded[n - 1] + seeded[i];
  }
  CHECK(found[0] == 5 && found[39] == 39 * 999 + 5);

  // So many copies would not fit in memory, and nothing shows that fewer gangs run.
#pragma acc parallel loop gang vector num_gangs(60000) copyout(found)
  for (int i = 0; i < 4; i++) {
    double zeroed[n] = {}, counted[n] = {1, 2};
    Record record = {};
    record.values[i * 1000] = counted[i];
    zeroed[i + 1] = 7;
    found[i] = zeroed[i] + zeroed[2 * i] + record.values[i * 1000] + record.tag;
  }
  CHECK(found[0] == 1 && found[1] == 9 && found[2] == 0);

#pragma omp target teams distribute private(work) map(from: found)
  for (int team = 0; team < 4; team++) {
    double own[n] = {0};
    for (int k = 0; k < n; k += 997) work[k] = team, own[k] += k;
    double sum = 0;
#pragma omp parallel for reduction(+: sum)
    for (int k = 0; k < n; k += 997) sum += work[k] + own[k];
    found[team] = sum;
  }
  CHECK(found[3] == 101 * 3 + 997 * 5050);
  return VERDICT();
}
