// What only the host can do, directly or through a call.
#include <cstdio>
#include <iostream>
#include <vector>

void log_value(double value) { std::fputs(value < 0 ? "-" : "+", stdout); } // error: host-only

int checked(int x) try { // error: host-only
  return x;
} catch (int) {
  return 0;
}

void run(std::vector<double> &cells) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 10; i++) {
    double x = cells[i]; // error: host-only
    std::cout << x;      // error: host-only
    log_value(checked(i));
    long double wide = 0;  // error: unsupported
  }
}

template <class Body> void forall(int n, Body body) {
#pragma omp target teams loop
  for (int i = 0; i < n; i++) body(i);
}

struct Grid {
  void clear(std::vector<int> &flags) {
    forall(8, [&](int i) { flags[i] = 0; });      // error: host-only
  }
};

void initialised(int length) {
#pragma omp target
  { double cells[length] = {1, 2}; } // error: unsupported
}
