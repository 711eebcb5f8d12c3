// flags: -gpu=managed
#include <list>
#include <vector>

void change(std::vector<int> &v, std::vector<int> &w, std::list<int> &nodes) {
#pragma acc serial
  v.push_back(1); // error: host-only
#pragma acc serial
  v.pop_back(); // error: host-only
#pragma acc serial
  v = w; // error: host-only
#pragma acc serial
  v[0] = std::vector<int>(3)[1]; // error: host-only
#pragma acc serial
  v[0] = nodes.front(); // error: host-only
#pragma acc parallel loop firstprivate(w) // error: host-only
  for (int i = 0; i < 4; i++) v[i] = w[0] += i;
}
