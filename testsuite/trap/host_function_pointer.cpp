// expect: stop at line 5
int twice(int x) { return 2 * x; }
template <class F> int apply(F f, int x) {
#pragma omp target map(x)
  x = f(x);
  return x;
}
int main() { return apply(twice, 0); }
