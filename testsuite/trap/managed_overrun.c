// flags: -gpu=managed
// expect: stop at line 9
// expect: failure just past the end of an object (20 bytes of managed memory)
#include <stdlib.h>

int main(int count, char **words) {
  int *a = malloc(5 * sizeof *a), *b = malloc(5 * sizeof *b);
#pragma acc parallel loop
  for (int i = 0; i < 5 + count; i++) a[i] = 1;
  free(b);
}
