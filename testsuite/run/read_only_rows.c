/* An array of run-time size that a kernel only reads takes the read-only path, beside an array of fixed size.
   ptx: ld.global.nc.f64 */
#include "check.h"

static void add_pairs(int rows, int columns) {
  double sums[64], pairs[rows][columns][2];
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) pairs[i][j][0] = 100 * i + j, pairs[i][j][1] = -1;
#pragma acc parallel loop copyin(pairs) copyout(sums)
  for (int j = 0; j < columns; j++) sums[j] = pairs[1][j][0] + pairs[2][j][1];
  CHECK(sums[columns - 1] == 100 + columns - 2);
}

int main(void) {
  add_pairs(7, 45);
  return VERDICT();
}
