// A template with a region may also take lambdas that only the host calls.
#include "check.h"
#include <vector>
#include <string>
template <class F> void timed(F f) { f(); }
template <class F, class G> void each(int n, F f, G host) {
  host();
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) f(i);
  host();
}
int main() {
  int a[8], *p = a;
  std::string log;
#pragma omp target data map(from : a) use_device_ptr(p)
  each(
      8, [=](int i) { p[i] = i; }, [&] { log += "x"; });
  timed([&] {
#pragma omp target teams distribute parallel for map(a)
    for (int i = 0; i < 8; i++) a[i] *= 2;
  });
  CHECK(a[7] == 14 && log == "xx");
  return VERDICT();
}
