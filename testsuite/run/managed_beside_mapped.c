// Clauses copy nothing that is managed. Stack and static data are mapped as ever, and pointers lead both ways.
// flags: -gpu=mem:managed
#include <stdio.h>
#include <stdlib.h>

enum { n = 20000 };
struct view {
  int *data;
};
static int table[8];
static int failures;

static void clauses(void) {
  int *heap = calloc(n, sizeof *heap), stack[4] = {0};
#pragma acc data copyin(heap[0:n], stack)
  {
    heap[1] = 5;
#pragma acc parallel loop present(heap[0:n], stack)
    for (int i = 0; i < 4; i++) heap[i] += 1 + stack[i], stack[i] = 9;
#pragma acc update self(heap[0:n])
  }
  failures += heap[1] != 6 || stack[0] != 0;
#pragma omp target teams distribute parallel for map(always, from: heap[2:n - 2])
  for (int i = 2; i < n; i++) heap[i] = i;
  failures += heap[n - 1] != n - 1;
  free(heap);
}

static void stack_to_heap(void) {
  struct view view;
#pragma acc enter data create(view)
  view.data = calloc(4, sizeof(int));
#pragma acc enter data copyin(view.data[0:4])
#pragma acc parallel loop present(view)
  for (int i = 0; i < 4; i++) view.data[i] = i;
#pragma acc exit data delete(view.data[0:4], view)
  failures += view.data[3] != 3;
  free(view.data);
}

static void heap_to_static(void) {
  struct view *view = malloc(sizeof *view);
  view->data = table;
#pragma acc data copy(view[0:1], view->data[0:8])
  {
#pragma acc parallel loop async
    for (int i = 0; i < 8; i++) view->data[i] = i;
    failures += view->data != table || table[7] != 0;
#pragma acc wait
  }
  failures += table[7] != 7;
#pragma omp target teams distribute parallel for map(view[0:1], view->data[0:8])
  for (int i = 0; i < 8; i++) view->data[i] *= 2;
  failures += view->data != table || table[7] != 14;
  free(view);
}

// The temporary's place must not be used again while the queue still works on it.
static void smooth(int *out, int value) {
  int *scratch = malloc(n * sizeof *scratch);
#pragma acc data create(scratch[0:n])
  {
#pragma acc parallel loop async(1)
    for (int i = 0; i < n; i++) scratch[i] = value;
#pragma acc parallel loop async(1)
    for (int i = 0; i < 100; i++) out[i] += scratch[n - 1 - i];
  }
  free(scratch);
}

static void queues(void) {
  int *out = calloc(100, sizeof *out);
#pragma acc enter data copyin(out[0:100])
  smooth(out, 1), smooth(out, 2);
  int *fresh = calloc(n, sizeof *fresh);
#pragma acc exit data copyout(out[0:100])
  failures += out[99] != 3 || fresh[0] != 0;
  free(out), free(fresh);
}

static void shift(int *to, const int *from, int count) {
#pragma acc kernels
  for (int i = 0; i < count; i++) to[i] = from[i] + 1;
}

static void overlaps(void) {
  int *a = calloc(301, sizeof *a), *b = calloc(301, sizeof *b);
  shift(a + 1, a, 300), shift(b, a, 301);
  failures += a[300] != 300 || b[300] != 301;
  free(a), free(b);
}

int main(void) {
  clauses(), stack_to_heap(), heap_to_static(), queues(), overlaps();
  puts(failures ? "FAIL" : "PASS");
}
