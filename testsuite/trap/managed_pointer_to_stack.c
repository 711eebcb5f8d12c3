// flags: -gpu=managed
// expect: stop at line 10
// expect: failure which is not mapped to the device
#include <stdlib.h>

int main(void) {
  int local[4], **rows = malloc(sizeof *rows);
  rows[0] = local;
#pragma acc parallel loop
  for (int i = 0; i < 4; i++) rows[0][i] = i;
}
