#include <tuple>

template <class Body> void once(Body body) {
#pragma omp target
  body();
}

void clear(int *cell) {
  auto bodies = std::make_tuple([cell] { *cell = 0; });
  once(std::get<0>(bodies));
}
