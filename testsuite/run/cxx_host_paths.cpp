// Paths that only the host takes, and the static members of a template.
#include "check.h"
#include <openacc.h>
#include <iostream>
#include <cassert>
#include <stdexcept>
template <class T> struct Counter {
  static T made;
  static constexpr T step = 2;
  static inline const T big = 100;
};
template <class T> T Counter<T>::made = 5;
inline int safe(int x) {
  try {
    if (x < 0) throw std::invalid_argument("neg " + std::to_string(x));
    return x;
  } catch (const std::exception &e) {
    std::cerr << e.what();
    return 0;
  }
}
#pragma acc routine seq
int where() {
  if (acc_on_device(acc_device_host)) {
    std::cout << "";
    return 1;
  }
  return 2;
}
int main() {
  int a[4];
#pragma acc parallel loop copyout(a)
  for (int i = 0; i < 4; i++) a[i] = safe(i) + where() + Counter<int>::step + Counter<int>::big + Counter<int>::made;
  CHECK(a[3] == 112 && safe(1) == 1 && where() == 1);
  return VERDICT();
}
