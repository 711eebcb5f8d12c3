// The program has its own types under the names of the vendors' vectors, which nvcc's built-in loads refer to.
// host: PASS
#include "check.h"
#include <complex>

#define OWN(element) struct element##2 { int x; }; struct element##4 { int x; };
OWN(char) OWN(uchar) OWN(short) OWN(ushort) OWN(int) OWN(uint) OWN(long) OWN(ulong) OWN(longlong) OWN(ulonglong)
OWN(float) OWN(double)

// Complex numbers are loaded as the vendor's pairs.
template <class Real> bool doubles(float2 factor) {
  std::complex<Real> in[64], out[64];
  for (int i = 0; i < 64; i++) in[i] = {Real(i), Real(-i)};
#pragma omp target teams distribute parallel for map(to : in) map(from : out)
  for (int i = 0; i < 64; i++) out[i] = in[i] * Real(factor.x);
  return out[63] == std::complex<Real>(126, -126);
}

int main() {
  CHECK(doubles<float>({2}) && doubles<double>({2}));
  return VERDICT();
}
