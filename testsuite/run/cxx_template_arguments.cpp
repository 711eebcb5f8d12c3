// Hidden, local and non-type arguments of the templates around a region.
#include "check.h"
namespace lib {
namespace {
struct Hidden {
  int k;
  int operator()(int i) const { return k * i; }
};
} // namespace
template <int N, class F, template <class> class W> void go(int *a, W<F> w) {
#pragma omp target teams distribute parallel for map(from : a[:N])
  for (int i = 0; i < N; i++) a[i] = w.f(i);
}
template <class F> struct Wrap { F f; };
} // namespace lib
template <auto Fn> void call(int *a) {
#pragma omp target teams distribute parallel for map(a[:4])
  for (int i = 0; i < 4; i++) a[i] = Fn(a[i]);
}
int inc(int x) { return x + 1; }
struct P {
  int x, y;
};
template <int P::*M> int sum(P *p) {
  int s = 0;
#pragma omp target teams distribute parallel for map(to : p[:2]) reduction(+ : s)
  for (int i = 0; i < 2; i++) s += p[i].*M;
  return s;
}
int main() {
  int a[4];
  lib::go<4>(a, lib::Wrap<lib::Hidden>{{3}});
  call<inc>(a);
  CHECK(a[3] == 10);
  struct Local {
    int operator()(int i) const { return -i; }
  };
  lib::go<4>(a, lib::Wrap<Local>{});
  CHECK(a[3] == -3);
  P p[] = {{1, 2}, {3, 4}};
  CHECK(sum<&P::y>(p) == 6);
  return VERDICT();
}
