// A reference counts as one however its type is spelt.
// flags: -std=c++17 -fopenmp -fopenacc
// remark: threads cannot share `next`
#include "check.h"
#include <array>
#include <utility>

struct Cells {
  using cell = int &;
};
template <class T> struct Holder { T held; };

template <class T> static void bump(T x) { x += 1; }
template <class V> static void set(typename V::cell x) { x = 1; }
template <class T> static void forwarded(T &&x) {
  T same = x;
  same = 1;
}

// Each array is written by one route only, and no clause names it.
template <class V> static void copied_back() {
  int a[1] = {}, b[1] = {}, c[1] = {}, d[1] = {}, e[1] = {}, f[1] = {}, g[1] = {}, h[1] = {}, i[1] = {}, j[1] = {};
  int k[1] = {}, l[1] = {}, m[1] = {};
#pragma omp target
  {
    bump<int &>(a[0]);
    set<V>(b[0]);
    forwarded(c[0]);
    Holder<int &> holder{d[0]};
    holder.held = 1;
    typename V::cell dependent = e[0];
    decltype(auto) deduced = f[0];
    std::array<int, 1>::reference library = g[0];
    dependent = deduced = library = 1;
    std::pair<int &, int> pair{h[0], 0};
    pair.first = 1;
    std::add_lvalue_reference_t<int> trait = i[0];
    trait = 1;
    (decltype(j[0]))j[0] = 1;
    for (decltype(auto) each : k) each = 1;
    auto first = [&]() -> int & { return l[0]; };
    first() = 1;
    auto [bound, copy] = std::pair<int &, int>(m[0], 1);
    bound = copy;
  }
  for (int *each : {a, b, c, d, e, f, g, h, i, j, k, l, m}) CHECK(*each == 1);
}

struct Handle {
  int *cell;
  Handle(int &x) : cell(&x) {}
  void set() const { *cell = 1; }
};
struct Wrapped {
  Handle handle;
};
static void operator-(Handle first, Handle) { first.set(); }

static void converted() {
  int a[1] = {}, b[1] = {}, c[1] = {}, d[1] = {}, e[1] = {};
#pragma omp target
  {
    Handle handle = a[0];
    handle.set();
    Wrapped wrapped{b[0]};
    wrapped.handle.set();
    handle = c[0];
    handle.set();
    [&]() -> Handle { return d[0]; }().set();
    e[0] - handle;
  }
  for (int *each : {a, b, c, d, e}) CHECK(*each == 1);
}

static void in_order() {
  int sums[65], counts[64];
  for (int &each : sums) each = 1;
#pragma acc kernels
  for (int i = 0; i < 64; i++) {
    decltype(auto) after = sums[i + 1];
    after += sums[i];
  }
  CHECK(sums[64] == 65);
  decltype(sums[0]) third = sums[2];
#pragma acc kernels
  for (int i = 0; i < 64; i++) sums[i] += third;
  CHECK(sums[1] == 5 && sums[3] == 10);
#pragma acc kernels
  {
    auto next = [n = 0]() mutable { return n++; };
    for (int i = 0; i < 64; i++) counts[i] = 1;
    for (int i = 0; i < 64; i++) counts[i] += next();
  }
  CHECK(counts[63] == 64);
}

static void captures(int one) {
  int pair[2] = {0, 5}, &beside = pair[1], scalar = 0, array[1] = {};
  auto read = [own = one, &beside] { return own + beside; };
  auto give = [&, own = one]() -> int & { return own ? scalar : scalar; };
  auto apply = [&, own = one](auto change) { change(array[own - 1]); };
#pragma omp target map(from : pair[0:1])
  {
    pair[0] = read();
    give() = 2;
    apply([](int &x) { x = 3; });
  }
  CHECK(pair[0] == 6 && scalar == 2 && array[0] == 3);
}

int main(int argc, char **) {
  copied_back<Cells>();
  converted();
  in_order();
  captures(argc);
  return VERDICT();
}
