// Structured bindings, range-based loops and conversions call functions that the region never names.
#include "check.h"
#include <utility>

constexpr int rank[4] = {3, 1, 2, 0};
int scale = 10;
int scaled(int x) { return x * scale; }

struct ByMember {
  int at;
  template <std::size_t I> constexpr int get() const { return rank[at + I]; }
};
struct ByFunction {
  int at;
};
template <std::size_t I> constexpr int get(const ByFunction &pair) { return scaled(pair.at + I); }

template <> struct std::tuple_size<ByMember> : std::integral_constant<std::size_t, 2> {};
template <> struct std::tuple_size<ByFunction> : std::integral_constant<std::size_t, 2> {};
template <std::size_t I> struct std::tuple_element<I, ByMember> {
  using type = int;
};
template <std::size_t I> struct std::tuple_element<I, ByFunction> {
  using type = int;
};

struct Cursor {
  int at;
  constexpr int operator*() const { return rank[at]; }
  constexpr void operator++() { at++; }
  constexpr bool operator!=(Cursor other) const { return at != other.at; }
};
struct From {
  int first;
};
constexpr Cursor begin(const From &range) { return {rank[range.first]}; }
constexpr Cursor end(const From &) { return {4}; }

struct Divisor {
  int value;
  operator int() const { return value; }
};
struct Derived : Divisor {};

template <class T> int divided(int x, const T &by) {
#pragma omp target map(x)
  x /= by;
  return x;
}

// The vendors' compilers check a call that a constant skips.
int *spare() { return nullptr; }
template <class T> T first_of(T *values) {
  const bool in_place = sizeof(T) == sizeof(int);
  T *chosen = in_place ? values : spare();
  return *chosen;
}

int main() {
  int first = 7;
#pragma omp target map(first)
  first += first_of(&first);
  CHECK(first == 14);
  CHECK(divided(12, Derived{{4}}) == 3);

  int found[3][4];
  scale = 20;
#pragma omp target teams distribute parallel for map(from: found)
  for (int i = 0; i < 3; i++) {
    auto [a, b] = ByMember{i};
    const auto &[c, d] = ByFunction{i};
    const ByMember both[2] = {{i}, {0}};
    found[i][0] = 10 * a + b, found[i][1] = c + d, found[i][2] = found[i][3] = 0;
    for (auto [e, f] : both) found[i][2] += e * f;
    for (int x : From{i}) found[i][3] += x;
  }
  const int expected[3][4] = {{31, 20, 6, 0}, {12, 60, 5, 3}, {20, 100, 3, 2}};
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 4; j++) CHECK(found[i][j] == expected[i][j]);
  return VERDICT();
}
