// Lambdas, `decltype`, `const` and names mean in a kernel what they mean where they were written.
// host: PASS
#include "check.h"
#include <algorithm>
#include <cstring>
#include <type_traits>
#include <vector>

static int kind(const int &) { return 1; }
static int kind(int &) { return 2; }
static int kind(int &&) { return 3; }
static int run(int x) { return 2 * x; }

struct Pair {
  int first, second;
  int kind() const { return 1; }
  int kind() { return 2; }
};

constexpr int limit = 4;
int global = 3;

static int copy_of_global() {
  decltype(global) own = global;
  return ++own;
}

static auto adder(int *table, int step) {
  return [=](int i) { return table[i] + step; };
}

template <class F> int apply(F &&function, int x) { return function(x); }

template <class Body> void forall(int n, Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) body(i);
}

static void captures_by_copy(int one) {
  int k = one, *alias = &k, r[6] = {}, table[2] = {1, 2}, calls = 0, other[2] = {7, 8}, *p = table;
  const int &view = k;
  Pair pair = {1, 2};
  auto scalar = [=](int i) { return i + k; };
  auto whole = [table, pair, view] { return table[1] + pair.second + view; };
  auto introduced = [n = ++calls, m{k + 1}] { return 10 * n + m; };
  auto nested = [&](int i) { return run(scalar(i)); };
  auto through = [p](int i) { return p[i]; };
  auto made = adder(table, 5);
  *alias = 100, table[1] = 50, pair.second = 9, p = other;
#pragma omp target map(to : table, other)
  {
    r[0] = scalar(1), r[1] = whole(), r[2] = introduced(), r[3] = nested(2);
    r[4] = through(1) + p[1], r[5] = made(1);
  }
  CHECK(r[0] == 2 && r[1] == 5 && r[2] == 12 && r[3] == 6 && r[4] == 58 && r[5] == 55 && calls == 1);

  int steady = one, seen = 0;
  auto hidden = [=](int i) { return i + steady; };
  for (int steady = 50; steady == 50; steady++) {
#pragma omp target map(from : seen)
    seen = hidden(1) + steady;
  }
  CHECK(seen == 52);

  auto next = [count = 0]() mutable { return count++; };
  next();
#pragma omp target teams num_teams(1) map(from : seen)
  seen = next();
  CHECK(seen == 1 && next() == 2);

  const int most = 4;
  const double scale = 2.5;
  auto bounded = [=](int i) {
    decltype(k) own = k;
    return std::min(most, i) * scale + ++own;
  };
  k = 0;
#pragma omp target map(from : seen)
  seen = run(bounded(7));
  CHECK(seen == 222);
}

static void captures_by_reference(int one) {
  int total = 0, hits = 0, step = one, r = 0;
  auto add = [&](int i) { return total += i; };
#pragma omp target map(from : r)
  add(5), r = total;
#pragma omp target
  apply(add, 2);
  CHECK(total == 7 && r == 5);

  std::vector<int> cells(10);
  auto data = cells.data();
#pragma omp target data map(data[0 : 10])
  forall(10, [&](int i) { data[i] = i; });
  CHECK(cells[9] == 9);

  auto count = [&hits, step] {
#pragma omp atomic
    hits += step;
  };
  step = 1000;
#pragma acc parallel loop
  for (int i = 0; i < 300; i++) count();
  CHECK(hits == 300);
}

template <class T> void types(T &constant, int one) {
  int x = 1, &same = x, r[8] = {}, row[3] = {};
  const int n = one;
  const Pair pair = {one, 2};
  decltype(x) like = 4;
#pragma omp target map(tofrom : x, row) firstprivate(pair)
  {
    decltype(x) y = x;
    decltype(auto) z = x;
    decltype(row) fresh = {};
    y += 10, z += 10, like += 10, fresh[0] = 1;
    r[0] = y + z + like + fresh[0];
    r[1] = std::is_same<decltype(same), int &>::value + std::is_same<decltype(n), const int>::value;
    r[2] = kind(n) * 1000 + kind(constant) * 100 + kind(limit) * 10 + pair.kind();
    r[3] = copy_of_global() + copy_of_global();
  }
  CHECK(x == 1 && row[0] == 0 && r[0] == 37 && r[1] == 2 && r[2] == 1111 && r[3] == 8);

#pragma omp target teams num_teams(1)
  {
    int shared = 1;
    const Pair fixed = {one, 2}, *volatile kept = &fixed;
#pragma omp parallel num_threads(4)
#pragma omp single
    {
      decltype(shared) own = shared++;
      own += 10;
      r[4] = own * 100 + shared * 10 + fixed.kind() * kept->first;
    }
  }
  CHECK(r[4] == 1121);
}

static void namesakes() {
  typedef double Real;
  const int n = 4, cells = n * n, more{cells + 1};
  const double half = n / 8.0;
  Real quarter = 0.25;
  double r = 0;
  {
    typedef int Real;
    const Real n = 10;
#pragma omp target map(from : r)
    {
      int line[more] = {};
      r = cells + n + half + quarter + sizeof line;
    }
  }
  CHECK(r == 94.75);
}

static void function_names() {
  char name[64] = "", pretty[64] = "", inner[64] = "";
#pragma omp target
  {
    const auto copy = [](char *to, const char *from) {
      while ((*to++ = *from++)) continue;
    };
    copy(name, __func__), copy(pretty, __PRETTY_FUNCTION__);
    [&] { copy(inner, __func__); }();
  }
  CHECK(!std::strcmp(name, __func__) && !std::strcmp(pretty, __PRETTY_FUNCTION__) && !std::strcmp(inner, "operator()"));
}

namespace summing {
static int combine(int left, int right) { return left + right; }
#pragma omp declare reduction(join : Pair : omp_out.first = combine(omp_out.first, omp_in.first))
} // namespace summing

namespace greatest {
static int combine(int left, int right) { return left < right ? right : left; }
#pragma omp declare reduction(join : Pair : omp_out.first = combine(omp_out.first, omp_in.first))

static void reductions() {
  Pair sum = {}, most = {};
#pragma omp target teams distribute parallel for reduction(summing::join : sum) reduction(join : most)
  for (int i = 0; i < 100; i++) sum.first += i, most.first = combine(most.first, i);
  CHECK(sum.first == 4950 && most.first == 99);
}
} // namespace greatest

int main(int one, char **) {
  const int constant = one;
  captures_by_copy(one);
  captures_by_reference(one);
  types(constant, one);
  namesakes();
  function_names();
  greatest::reductions();
  return VERDICT();
}
