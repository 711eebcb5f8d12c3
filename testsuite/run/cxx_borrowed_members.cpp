// A template's static member that can change, read in a function.
#include "check.h"
template <class T> struct Table {
  static T w[4];
  static T at(int i) { return w[i]; }
};
template <class T> T Table<T>::w[4] = {1, 2, 3, 4};
template <class T> constexpr T pi = T(3.25);
int coef(int i) {
  static const int c[] = {1, 2, 4, 8};
  return c[i];
}
int main() {
  double a[4];
#pragma omp target teams distribute parallel for map(from : a)
  for (int i = 0; i < 4; i++) a[i] = Table<double>::at(i) + pi<double> + coef(i);
  CHECK(a[3] == 15.25);
  return VERDICT();
}
