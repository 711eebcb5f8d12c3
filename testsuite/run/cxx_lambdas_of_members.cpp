// Lambdas that capture `this`, a copy of the object, or another lambda.
#include "check.h"
#include <functional>
template <class F> void each(int n, const F &f) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) f(i);
}
class Solver {
  double *u;
  int n;
  double dt = 0.5;
  static constexpr int K = 3;
  enum { A = 2 };
  double flux(int i) const { return u[i] * dt; }

public:
  Solver(double *u, int n) : u(u), n(n) {}
  void step() {
    each(n, [this](int i) { u[i] = flux(i) + K * A; });
  }
  void step2() {
    each(n, [*this](int i) { u[i] += dt; });
  }
  auto maker(double k) {
    return [k, p = u](auto i) { p[i] *= k; };
  }
};
int main() {
  double a[8] = {1, 2, 3, 4, 5, 6, 7, 8}, *p = a;
#pragma omp target data map(a) use_device_ptr(p)
  {
    Solver s(p, 8);
    s.step();
    s.step2();
    auto m = s.maker(2);
    each(8, m);
    each(8, [m](int i) {
      auto g = [&](int j) { m(j); };
      g(i);
    });
  }
  CHECK(a[7] == 42);
  return VERDICT();
}
