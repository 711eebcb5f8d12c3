// Every name means what it does under g++, in host code and in kernels, whatever the vendor's headers declare.
// host: PASS
#include <cmath>
#include <complex>
#include <cstdio>
#include <cstdlib>

#define CHECK(test) (void)((test) || (failures++, std::printf("line %d: %s\n", __LINE__, #test)))

namespace mine {
template <class T> T max(T a, T b) { return a * a > b * b ? a : b; }
double erfinv(double x) { return x * 0.875; }
double norm(double x, double y) { return x + y; }
// The C library has this name, in a header that this file does not include.
template <class T> T strlen(T) { return nullptr; }
} // namespace mine
using namespace mine;

double rsqrt(double x) { return 2 * x; }
// It suits a float better than C's function does, but not a double.
template <class T> T cbrt(T x) { return -x; }

struct Length {
  float metres;
};
Length sqrt(Length length) { return {length.metres / 2}; }

template <class T> auto root(T x) { return sqrt(x); }
template <class T, class U> auto power(T x, U y) { return pow(x, y); }

int with_std(float two, double nan) {
  using namespace std;
  int failures = 0;
  const int first = 1, second = 1;
  CHECK(sizeof sqrt(two) == sizeof(float) && abs(-1.25 * two) == 2.5);
  CHECK(isnan(min(nan, 1.0)) && &min(first, second) == &first && &std::min(first, second) == &first);
  return failures;
}

int names(float two, double nan) {
  int failures = with_std(two, nan);
  CHECK(max(-5, int(two)) == -5 && erfinv(two / 4) == 0.4375 && rsqrt(two) == 4 && norm(two, 1) == 3);
  CHECK(!strlen<const char *>("a") && !strlen((const char *)"a"));
  CHECK(cbrt(4 * two) == -8 && cbrt(4.0 * two) == 2);
  CHECK(sqrt(two) == sqrt(2.0) && ::sqrt(two) == sqrt(2.0) && root(two) == sqrt(2.0) && sizeof exp10(two) == 8);
  CHECK(abs(-1.25 * two) == 2 && sizeof pow(two, two) == 8 && sizeof power(two, two) == 8 && sizeof ldexp(two, 1) == 8);
  CHECK(root(Length{two}).metres == 1 && sizeof std::sqrt(two) == 4);
  CHECK(sizeof root(std::complex<float>(two)) == 8 && sizeof power(two, std::complex<float>(two)) == 8);

  const std::complex<double> zero(two - 2), infinite(INFINITY, INFINITY), one(two - 1);
  CHECK(std::isinf((std::complex<double>(1, 1) / zero).real()) && std::isinf((infinite * one).real()));
  CHECK(std::complex<double>(1, 1) / infinite == zero);
  return failures;
}

int main(int argc, char **) {
  int failures = names(2 * argc, NAN);
#pragma omp target map(tofrom : failures)
  failures += names(2 * argc, NAN);

  const std::complex<double> far(INFINITY * argc, 0);
  CHECK(std::exp(far).imag() == 0 && std::isinf(std::sqrt(-far).imag()) && std::sqrt(-far).real() == 0);
  if (!failures) std::puts("PASS");
  return failures;
}
