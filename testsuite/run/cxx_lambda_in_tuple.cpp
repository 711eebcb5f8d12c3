// A lambda that reaches its region through a container of the standard library takes the device's addresses.
#include "check.h"
#include <tuple>

template <class Body> void once(Body body) {
#pragma omp target
  body();
}

void clear(int *cell) {
  auto bodies = std::make_tuple([cell] { *cell = 0; });
  once(std::get<0>(bodies));
}

int main() {
  int cells[2] = {5, 5};
#pragma omp target data map(cells)
  clear(cells);
  CHECK(cells[0] == 0 && cells[1] == 5);
  return VERDICT();
}
