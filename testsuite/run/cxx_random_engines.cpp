// The engines and distributions of <random> give the host's numbers.
#include "check.h"
#include <random>
int main() {
  double d[4], h[4];
  auto f = [](int i) {
    std::mt19937 g(i);
    std::uniform_real_distribution<double> u(0, 1);
    std::normal_distribution<double> n;
    std::uniform_int_distribution<int> k(0, 9);
    double a = u(g);
    double b = n(g);
    return a + b + k(g);
  };
#pragma omp target teams distribute parallel for map(from : d)
  for (int i = 0; i < 4; i++) d[i] = f(i);
  for (int i = 0; i < 4; i++) CHECK(std::abs(d[i] - f(i)) < 1e-12);
  return VERDICT();
}
