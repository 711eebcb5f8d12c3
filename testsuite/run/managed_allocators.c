// Each of the C library's allocators gives managed memory, and the library itself frees and resizes it.
// flags: -gpu=managed
// host: PASS
#define _GNU_SOURCE
#include <malloc.h>
#include <openacc.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct node {
  char *text;
  struct node *next;
};

static struct node *list;
static int failures;

static void add(void *memory, size_t align) {
  struct node *node = malloc(sizeof *node);
  failures += (uintptr_t)memory % align != 0;
  *node = (struct node){strcpy(memory, "a"), list};
  list = node;
}

int main(void) {
  void *aligned, *huge_aligned;
  failures += posix_memalign(&aligned, 4096, 10) + posix_memalign(&huge_aligned, 1 << 20, 10);
  add(aligned, 4096), add(huge_aligned, 1 << 20);
  add(aligned_alloc(256, 256), 256), add(memalign(64, 3), 64), add(valloc(5), 4096);
  add(strdup("b"), 1), add(strndup("bcd", 2), 1), add(reallocarray(NULL, 3, 5), 16);

  char *zeros = calloc(100000, 1), *grown = NULL, *foreign;
  for (int i = 0; i < 100000; i++) failures += zeros[i];
  for (int size = 1; size <= 200000; size++) grown = realloc(grown, size), grown[size - 1] = (char)size;
  for (int size = 1; size <= 200000; size++) failures += grown[size - 1] != (char)size;
  failures += asprintf(&foreign, "%d", 12345) != 5;
  foreign = realloc(foreign, 50);
  failures += strcmp(foreign, "12345") != 0;
  add(zeros, 16), add(realloc(grown, 2), 16), add(foreign, 16);

  size_t room = 2;
  char *line = malloc(room), text[] = "a line that does not fit\n";
  FILE *file = fmemopen(text, sizeof text, "r");
  failures += getline(&line, &room, file) != (ssize_t)strlen(text) || malloc_usable_size(line) < room;
  fclose(file);
  add(line, 16);

  struct node *first = list;
#pragma acc serial
  for (struct node *node = first; node; node = node->next) node->text[0]++;

  failures += !acc_is_present(line, 2) || acc_deviceptr(line) != line || acc_hostptr(line) != line;
  volatile size_t most = SIZE_MAX;
  failures += malloc(most) || calloc(most, 2) || realloc(first->text, most);
  for (struct node *next; list; list = next) {
    next = list->next;
    failures += list->text[0] != 'b';
    free(list->text), free(list);
  }
  puts(failures ? "FAIL" : "PASS");
}
