// The host works out the sizes of containers, and other bounds that need it.
#include "check.h"
#include <string>
#include <vector>

struct Mesh {
  std::vector<double> cells = std::vector<double>(30, 1.0);
  int count() const { return int(cells.size()); }
  void shift() {
    double *data = cells.data();
#pragma omp target teams distribute parallel for map(data[:cells.size()])
    for (size_t i = 1; i < cells.size() - 1; i++) data[i] += cells.size();
  }
};

template <class Container> double total(const Container &values) {
  const auto *data = values.data();
  double sum = 0;
#pragma acc parallel loop copyin(data[0 : values.size()]) reduction(+ : sum)
  for (size_t i = 0; i < values.size(); i++) sum += data[i];
  return sum;
}

int main() {
  Mesh mesh;
  mesh.shift();
  CHECK(mesh.cells[0] == 1 && mesh.cells[28] == 31 && total(mesh.cells) == 870);

  const std::string name = "abc";
  int trips = 0;
#pragma omp target teams distribute parallel for collapse(2) reduction(+ : trips)
  for (int i = 0; i < mesh.count(); i++)
    for (size_t j = 0; j < name.length(); j++) trips++;
  CHECK(trips == 90);
  return VERDICT();
}
