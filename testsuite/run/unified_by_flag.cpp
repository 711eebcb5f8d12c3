// The flag means `requires unified_shared_memory`, under which a launch reads the values that earlier kernels left.
// flags: -gpu=mem:unified
#include <cstdio>
#include <map>

int main() {
  std::map<int, int> squares{{1, 1}, {2, 4}, {3, 9}};
  int cells[8] = {}, *cursor = cells, n = 0;
#pragma acc parallel loop
  for (int i = 1; i <= 3; i++) cells[i] = squares.at(i);
#pragma acc kernels
  {
    n = cells[2];
    cursor += 4;
    for (int i = 0; i < n; i++) cursor[i] = 7;
  }
  std::puts(cells[3] == 9 && cells[7] == 7 && cursor == cells + 4 ? "PASS" : "FAIL");
}
