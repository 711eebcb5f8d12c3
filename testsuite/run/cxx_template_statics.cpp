// Constants of class templates that are defined outside their class, named in regions and in functions.
#include "check.h"

namespace basis {
template <class T, int N = 3> struct Rule {
  static const T weights[N];
  static const T scale;
  static T at(int i) { return weights[i] * scale; }
};
template <class T> struct Rule<T, 1> { static constexpr T weights[1] = {9}; };

template <class T, int N> const T Rule<T, N>::weights[N] = {1, 2, T(N)};
template <class T, int N> const T Rule<T, N>::scale = 0.5;
} // namespace basis
template <> const float basis::Rule<float>::weights[3] = {10, 20, 30};

template <class R> double last(int i) { return R::weights[i]; }

int main() {
  double got[3][3];
#pragma omp target teams distribute parallel for map(from : got)
  for (int i = 0; i < 3; i++) {
    got[0][i] = basis::Rule<double>::weights[i];
    got[1][i] = basis::Rule<double, 4>::at(i) + basis::Rule<float>::at(i);
    got[2][i] = last<basis::Rule<double, 1>>(i / 3) + last<basis::Rule<float>>(i);
  }
  CHECK(got[0][2] == 3 && got[1][2] == 17 && got[2][1] == 29 && basis::Rule<double>::at(1) == 1);
  return VERDICT();
}
