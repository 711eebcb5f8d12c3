// Lambdas and local classes that reach a region through templates, as portability layers write them.
// host: PASS
// ptx: sqrt.rn.f64
#include "check.h"
#include <cmath>
#include <omp.h>
#include <utility>
#include <vector>

template <class Body> void forall(int n, Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) body(i);
}

template <class Body> void forall_copied(int n, const Body &body) {
#pragma omp target teams distribute parallel for firstprivate(body)
  for (int i = 0; i < n; i++) body(i);
}

template <class Body> void forall_acc(int n, Body &&given) {
  auto body = std::forward<Body>(given);
#pragma acc parallel loop copyin(body)
  for (int i = 0; i < n; i++) body(i);
}

template <class T, class Term> T sum_of(int n, Term term) {
  T sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) sum += term(i);
  return sum;
}

template <class Body> void forall_2d(int rows, int columns, Body body) {
  forall(rows * columns, [=](int k) { body(k / columns, k % columns); });
}

static double cube(double x) { return x * x * x; }
static int offset = 7;

template <class T> struct Field {
  T *cells;
  int size;
  T factor;
  void scale() {
    forall(size, [this](int i) { cells[i] *= this->factor; });
  }
  T total() const {
    return sum_of<T>(size, [&](int i) { return cells[i]; });
  }
};

// An expression template, whose class no caller names.
template <class Left, class Right> struct Added {
  Left left;
  Right right;
  int operator()(int i) const { return left(i) + right(i); }
};
struct Index {
  int operator()(int i) const { return i; }
};
template <class Left> auto operator+(Left left, Index right) { return Added<Left, Index>{left, right}; }

int main() {
  CHECK(sum_of<int>(10, Index() + Index() + Index()) == 135);
  const int n = 300;
  std::vector<double> xs(n, 1.0), ys(n, 2.0);
  double *x = xs.data(), *y = ys.data(), a = 3;
  int bins[4] = {}, weights[4] = {1, 2, 3, 4}, hits = 0;
#pragma omp target data map(tofrom : x[0 : n], y[0 : n])
  {
    forall(n, [=](int i) { x[i] = a * x[i] + i; });
    forall(n, [=](int i) { y[i] += cube(x[i] - i) + offset; });
    forall_copied(n, [x, b = a + 1](int i) { x[i] += b; });
    forall_acc(n, [&](auto i) {
      double root;
      root = std::sqrt(a * 12);
      y[i] += root;
    });

    forall(n, [&, weights](int i) {
#pragma omp atomic
      bins[i % 4] += weights[i % 4];
#pragma omp atomic
      hits++;
    });
    CHECK(hits == n && bins[0] == 75 && bins[3] == 300);

    auto square = [a](double v) { return v * v + a; };
    a = 100;
    CHECK(sum_of<double>(n, [=](int i) { return square(x[i] - i); }) == n * 52.0);
    CHECK(square(2) == 7);
    CHECK(sum_of<int>(n, [](int) { return omp_get_thread_num() < omp_get_num_threads() ? 1 : 0; }) == n);

    forall_2d(30, 10, [=](int row, int column) { x[row * 10 + column] -= row * 10 + column; });

    double *__restrict__ alone = x;
    CHECK(sum_of<double>(n, [=](int i) { return alone[i]; }) == n * 7.0);
    CHECK(sum_of<double>(n, [&](int i) { return alone[i]; }) == n * 7.0);

    Field<double> field{y, n, 0.5};
    field.scale();
    CHECK(field.total() == n * 21.0);

    constexpr auto one = [](int) { return 1; };
    CHECK(sum_of<int>(n, one) == n);

    struct Odd {
      int operator()(int i) const { return i % 2; }
    };
    struct Thirds : Odd {
      int operator()(int i) const { return i % 3 == 0; }
    };
    CHECK(sum_of<int>(n, Odd()) == 150 && sum_of<int>(n, Thirds()) == 100);
  }
  for (int i = 0; i < n; i++) CHECK(x[i] == 7 && y[i] == 21);
  return VERDICT();
}
