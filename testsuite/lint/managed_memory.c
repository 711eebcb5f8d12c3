// With managed memory, only what is surely on the stack has two copies.
// flags: -gpu=mem:managed
#include <stdlib.h>

float total(void) {
  float *heap = malloc(8 * sizeof *heap), stack[8];
#pragma acc parallel loop create(heap[0:8])
  for (int i = 0; i < 8; i++) heap[i] = i;
#pragma acc parallel loop create(stack)
  for (int i = 0; i < 8; i++) stack[i] = i;
  return heap[1] + stack[1]; // warning: missing-copy-out
}
