// Static constructors launch kernels, their own file's and those of files that the link puts later, and use variables
// that live on the device.
#include "../check.h"

#pragma omp declare target
extern "C" int stride;
int scaled(int x);
#pragma omp end declare target
extern "C" int c_total(int n);
extern "C" int fortran_total(int n);
int cxx_total(int n);
int later_calls();
int later_seen();

static int own_total(int n) {
  int total = 0;
#pragma omp target teams distribute parallel for map(total)
  for (int i = 0; i < n; i++) {
#pragma omp critical
    total += scaled(i) + stride;
  }
  return total;
}

static const int own = own_total(10), in_c = c_total(10), in_cxx = cxx_total(10), in_fortran = fortran_total(10);

int main() {
  CHECK(own == 45 * 3 + 10 * 7 && in_c == 45 * 7 && in_cxx == 45 * 3 && in_fortran == 55 * 5);
  CHECK(later_seen() == 11 && later_calls() == 2 + 13);
  return VERDICT();
}
