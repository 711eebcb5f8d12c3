// Writes that the text does not show keep a loop in order, and are copied back.
// flags: -fopenmp -fopenacc
// host: PASS
// remark: unless the types let its updates be reordered
// remark: `get(&stream)` calls a function that may use memory
#include "check.h"

namespace random_numbers {
struct Stream {
  int n;
};
int get(Stream *stream) { return stream->n++; }
} // namespace random_numbers

struct Matrix {
  unsigned a, b, c, d;
};
Matrix operator*(Matrix x, Matrix y) {
  return {x.a * y.a + x.b * y.c, x.a * y.b + x.b * y.d, x.c * y.a + x.d * y.c, x.c * y.b + x.d * y.d};
}

template <class T> T product(T start, const T *x, int n) {
#pragma acc kernels copyin(x[0:n])
  for (int i = 0; i < n; i++) start = x[i] * start;
  return start;
}

template <class Sum, class Term> Sum sum(const Term *x, int n) {
  Sum s = 0;
#pragma acc kernels copyin(x[0:n])
  for (int i = 0; i < n; i++) s += x[i];
  return s;
}

struct Counter {
  mutable int calls;
  int value() const { return ++calls; }
  int twice() const {
    int result = 0;
#pragma omp target map(from : result)
    result = value() + 1;
    return result;
  }
};

struct Ticket {
  int next;
  operator int() { return next++; }
};

struct Table {
  int values[4];
};
static const Table fixed = {{1, 2, 3, 4}};

// `table` may be in read-only memory, or be what `out` points to.
template <class T> void copy_last(const T &table, const Counter &counter, int *out) {
#pragma omp target map(tofrom : out[0:0])
  out[0] = table.values[3] + counter.value();
}

struct Row {
  double *data;
  int n;
  int size() const { return n; }
  void fill() {
#pragma acc kernels copyout(data[0:n])
    for (int i = 0; i < size(); i++) data[i] = i;
  }
};

template <class F> void call(F f) { f(); }

int main() {
  enum { N = 500 };
  static int a[N];
  random_numbers::Stream stream = {0};
#pragma acc kernels copy(stream)
  for (int i = 0; i < N; i++) a[i] = get(&stream);
  CHECK(stream.n == N && a[N - 1] == N - 1);

  static Matrix factors[N];
  static double halves[N];
  Matrix expected = {1, 0, 0, 1};
  for (unsigned i = 0; i < N; i++) {
    factors[i] = i % 3 ? Matrix{1, i, 0, 1} : Matrix{1, 0, i, 1};
    expected = factors[i] * expected;
    halves[i] = i % 2 ? 1.5 : -0.5;
  }
  const Matrix found = product(Matrix{1, 0, 0, 1}, factors, N);
  CHECK(found.a == expected.a && found.b == expected.b);
  CHECK(sum<double>(halves, N) == N / 2 && sum<int>(halves, N) == 1 && sum<long>(a, N) == N * (N - 1) / 2);

  int total = 0;
  const int &running = total;
#pragma acc data copy(total)
#pragma acc kernels
  for (int i = 0; i < N; i++) total += 2, a[i] = running;
  CHECK(a[N - 1] == 2 * N);

  const Counter counter = {0};
  CHECK(counter.twice() == 2 && counter.calls == 1);

  const Counter listed = {0};
#pragma acc serial copy(listed)
  listed.value();
  CHECK(listed.calls == 1);

  Ticket ticket = {5};
  int drawn = 0;
#pragma omp target map(from : drawn)
  drawn = 1 + ticket;
  CHECK(drawn == 6 && ticket.next == 6);

  Table table = {{0, 0, 0, 40}};
  copy_last(table, counter, table.values);
#pragma omp target data map(from : drawn)
  copy_last(fixed, counter, &drawn);
  CHECK(table.values[0] == 42 && drawn == 7 && counter.calls == 3);

  int ones[8] = {1, 1, 1, 1, 1, 1, 1, 1}, *p = ones;
#pragma omp target map(tofrom : p[0:0])
  p[3] = ones[0] + 4;
  CHECK(ones[3] == 5);

  int &first = ones[0], *middle = ones + 4;
#pragma omp target map(tofrom : first, middle[0:2])
  ones[7] = ++first + ++middle[1] + ones[3];
  CHECK(ones[0] == 2 && ones[5] == 2 && ones[7] == 9);

  int twos[2] = {2, 2};
  auto bump = [&] { twos[1]++; };
#pragma omp target
  call(bump);
  CHECK(twos[1] == 3);

  Row row = {halves, N};
  row.fill();
  CHECK(halves[N - 1] == N - 1);
  return VERDICT();
}
