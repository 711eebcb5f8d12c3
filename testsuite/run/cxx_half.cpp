// `_Float16` in a template, and on both sides.
#include "check.h"
#include <vector>

template <class T> void scale(T *x, int n, T factor) {
#pragma omp target teams distribute parallel for map(x[:n])
  for (int i = 0; i < n; i++) x[i] = x[i] * factor + T(1);
}

int main() {
  std::vector<_Float16> x(50, 3);
  scale<_Float16>(x.data(), 50, 0.5);
  CHECK(x[49] == 2.5 && static_cast<double>(x[0] + x[1]) == 5);
  return VERDICT();
}
