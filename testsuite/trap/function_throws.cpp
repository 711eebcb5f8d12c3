// expect: stop at line 4
#include <stdexcept>
int checked(int x) {
  if (x > 0) throw std::out_of_range("x");
  return x;
}
int main(int argc, char **) {
#pragma omp target map(argc)
  argc = checked(argc);
  return argc;
}
