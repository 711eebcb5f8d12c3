// Code that differs between the host and the device: through the device's macros, and through `begin declare variant`.
#include "check.h"
#include <iostream>
#include <stdexcept>

#if defined(__NVPTX__) || defined(__AMDGCN__)
#define SIDE 2
#else
#define SIDE 1
#endif

inline int by_branch(int x) {
#if defined(__NVPTX__) || defined(__AMDGPU__)
  const int step = 20;
#else
  const int step = 10;
  if (x < 0) std::cerr << "negative\n";
#endif
  return x + step;
}

#if SIDE == 2
template <class T> T by_definition(T value) { return value * 2; }
#else
template <class T> T by_definition(T x) { return x < 0 ? throw std::domain_error("x") : x; }
#endif

inline int varied(int x) { return std::cout.good() ? x : 0; }
inline int varied(double) { return -1; }
template <class T> T doubled(T) { return 0; }

#pragma omp begin declare variant match(device = {kind(gpu)})
inline int varied(int number) { return 100 * number; }
template <class T> T doubled(T) { return 7; }
inline int place() { return 2; }
#pragma omp end declare variant

#pragma omp begin declare variant match(device = {kind(host)})
inline int place() { return 1; }
#pragma omp end declare variant

#pragma omp begin declare variant match(device = {kind(fpga)})
inline int place() { return not_declared_anywhere; }
#pragma omp end declare variant

template <class F> void each(int n, F f) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) f(i);
}

int main() {
  int got[8][4], *last = got[7];
#pragma omp target teams distribute parallel for map(from : got)
  for (int i = 0; i < 4; i++) got[0][i] = SIDE * i;
  CHECK(got[0][3] == 6 && SIDE == 1);

#pragma omp target teams distribute parallel for map(from : got)
  for (int i = 0; i < 4; i++) {
    const int side = SIDE;
    got[1][i] = by_branch(i) + side;
    got[2][i] = by_definition(i);
    got[3][i] = varied(i) + varied(0.5);
    got[4][i] = place() + doubled(i);
  }
  CHECK(got[1][3] == 25 && got[2][3] == 6 && got[3][3] == 299 && got[4][3] == 9);
  CHECK(by_branch(3) == 13 && by_definition(3) == 3 && varied(3) == 3 && place() == 1 && doubled(1) == 0);

#pragma omp target data map(from : last[:4]) use_device_ptr(last)
  each(4, [=](int i) { last[i] = SIDE + i; });
  CHECK(got[7][3] == 5);
  return VERDICT();
}
