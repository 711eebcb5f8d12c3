// Parameter packs of lambdas and of pointers, and lambdas in a tuple.
#include "check.h"
#include <tuple>
template <class... F> void fused(int n, F... f) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) (f(i), ...);
}
template <class T, size_t... I> void tup(int n, T t, std::index_sequence<I...>) {
#pragma acc parallel loop
  for (int i = 0; i < n; i++) (std::get<I>(t)(i), ...);
}
template <class... P> double dot(int n, const P *...p) {
  double s = 0;
#pragma acc parallel loop reduction(+ : s)
  for (int i = 0; i < n; i++) s += (p[i] * ...) + sizeof...(p);
  return s;
}
int main() {
  double a[8], b[8], *p = a, *q = b;
#pragma acc data copyout(a, b)
  {
    fused(
        8, [=](int i) { p[i] = i; }, [=](int i) { q[i] = 2; });
    CHECK(dot(8, p, q) == 72);
#pragma acc host_data use_device(p, q)
    tup(8, std::make_tuple([=](int i) { p[i] += 1; }, [=](int i) { q[i] += p[i]; }), std::index_sequence<0, 1>());
  }
  CHECK(a[7] == 8 && b[7] == 10);
  return VERDICT();
}
