// expect: stop at line 7
#include <array>
int main(int argc, char **) {
  std::array<int, 3> values = {1, 2, 3};
  int found = 0;
#pragma omp target map(from : found)
  found = values.at(argc + 5);
  return found == 0;
}
