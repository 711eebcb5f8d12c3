// Under `kernels`, an inner loop's last value of a scalar must get through the outer loop's own copy of it.
// remark: `sum` is reduced within a team
#include "check.h"

int main(void) {
  int cells[8][40], last = -1, j = -1;

#pragma acc kernels copyout(cells)
  for (int i = 0; i < 8; i++) {
    last = i;
    for (int k = 0; k < 40; k++) cells[i][k] = last = 100 * i + k;
  }
  CHECK(last == 739);

#pragma acc kernels copy(cells, j)
  for (int i = 0; i < 8; i++) {
    cells[i][39] = 0;
    for (j = 0; j < 30 + i; j++) cells[i][j] = i;
  }
  CHECK(j == 37);

  // The inner value is overwritten, so each inner trip can have the scalar to itself.
#pragma acc kernels copy(cells)
  for (int i = 0; i < 8; i++) {
#pragma acc loop independent
    for (int k = 0; k < 40; k++)
      if (k % 2) {
        last = i + k;
        cells[i][k] = 2 * last;
      }
    last = -i;
  }
  CHECK(last == -7);
  CHECK(cells[5][33] == 76);

  // So it can after an earlier loop has reduced into it.
#pragma acc kernels copy(cells)
  for (int i = 0; i < 8; i++) {
    int sum = 0;
    for (int k = 0; k < 40; k++) sum += k;
    cells[i][0] = sum;
    for (int k = 1; k < 40; k++)
      if (k % 2) {
        sum = i * k;
        cells[i][k] = sum + 1;
      }
  }
  CHECK(cells[5][0] == 780);
  CHECK(cells[5][33] == 166);
  return VERDICT();
}
