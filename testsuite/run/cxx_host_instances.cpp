// Templates with instances for the device and others that only the host can run.
#include "check.h"
#include <vector>
#include <complex>
#include <type_traits>
#include <iostream>
template <class T> T mag(T x) {
  if constexpr (std::is_arithmetic_v<T>)
    return x < 0 ? -x : x;
  else {
    std::cout << "";
    return T(x.size());
  }
}
template <class T> T twice(const T &x) {
  T y = x;
  y += x;
  return y;
}
template <class T> struct Acc {
  T v{};
  Acc &operator+=(const Acc &o) {
    v += o.v;
    return *this;
  }
};
#pragma omp declare reduction(+ : Acc <double> : omp_out += omp_in)
int main() {
  double a[4];
  Acc<double> s;
#pragma omp target teams distribute parallel for map(from : a) reduction(+ : s)
  for (int i = 0; i < 4; i++) {
    a[i] = twice(mag(-1.0 * i));
    s += Acc<double>{a[i]};
  }
  CHECK(a[3] == 6 && s.v == 12 && twice(std::string("a")) == "aa" && mag(std::vector<int>(3)).size() == 3);
  return VERDICT();
}
