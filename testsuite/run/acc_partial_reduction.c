// The elements outside a reduced element or section stay shared.
// host: PASS
#include "check.h"

int main(void) {
  static int cells[1100];
  int *p = cells, k = 2;
  for (int i = 0; i < 1100; i++) cells[i] = 1;
#pragma acc parallel loop reduction(+ : cells[k])
  for (int i = 0; i < 1000; i++) cells[k] += cells[0];
  CHECK(cells[2] == 1001);
#pragma acc parallel loop copy(cells) reduction(+ : cells[4 : 2])
  for (int i = 0; i < 1000; i++) cells[4 + i % 2] += cells[0];
  CHECK(cells[4] == 501 && cells[5] == 501);
#pragma acc parallel loop copy(p[0 : 1100]) reduction(+ : p[0 : k])
  for (int i = 0; i < 1000; i++) p[i % 2] += p[4];
  CHECK(cells[0] == 250501 && cells[1] == 250501);
#pragma acc parallel loop copy(cells) reduction(+ : cells[10 : 40])
  for (int i = 0; i < 1000; i++) cells[10 + i % 40] += 1, cells[100 + i] += 2;
  CHECK(cells[49] == 26 && cells[50] == 1 && cells[1099] == 3);
#pragma acc parallel loop gang copy(cells) reduction(+ : cells[k])
  for (int i = 0; i < 10; i++) {
#pragma acc loop vector reduction(+ : cells[k])
    for (int j = 0; j < 100; j++) cells[k] += cells[100 + j];
  }
  CHECK(cells[2] == 4001);
#pragma acc parallel loop copy(p[0 : 1100]) reduction(+ : p[0 : k])
  for (int i = 0; i < 1000; i++) p[i < 500 ? 1 : 100 + i] += 1;
  CHECK(cells[1] == 251001 && cells[599] == 3 && cells[600] == 4 && cells[1099] == 4);
  return VERDICT();
}
