// The standard library's inline functions in a region.
#include "check.h"
#include <algorithm>
#include <numeric>
#include <array>
#include <tuple>
#include <optional>
#include <variant>
#include <functional>
#include <complex>
int main() {
  int r[8];
#pragma omp target map(from : r)
  {
    int v[6] = {5, 3, 9, 1, 7, 2};
    std::sort(v, v + 6, [](int a, int b) { return a > b; });
    r[0] = v[0] * 10 + v[5];
    r[1] = std::accumulate(v, v + 6, 0);
    std::array<double, 3> a{1, 2, 3};
    r[2] = std::inner_product(a.begin(), a.end(), a.begin(), 0.0);
    auto [x, y] = std::make_tuple(1, 2.5);
    r[3] = x + y * 2;
    std::optional<int> o;
    o = 4;
    r[4] = o.value_or(0);
    std::variant<int, float> w = 2.f;
    r[5] = std::visit([](auto z) { return int(z * 2); }, w);
    r[6] = std::apply([](int p, int q) { return p * q; }, std::make_pair(3, 4));
    r[7] = *std::lower_bound(v, v + 6, 5, std::greater<>()) + std::invoke(std::plus<>(), 1, 2);
  }
  CHECK(r[0] == 91 && r[1] == 27 && r[2] == 14 && r[3] == 6 && r[4] == 4 && r[5] == 4 && r[6] == 12 && r[7] == 8);
  return VERDICT();
}
