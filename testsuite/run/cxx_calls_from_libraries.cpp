// The user's functions that only a library's template, a policy class or a rewritten operator leads to.
// flags: -std=c++20
#include "check.h"
#include <algorithm>
#include <array>
#include <compare>
#include <functional>
#include <limits>
#include <tuple>

constexpr int order[4] = {3, 1, 2, 0};
constexpr std::array<int, 4> squares{0, 1, 4, 9};
constexpr int square(int x) { return squares[x]; }
static_assert(square(2) == 4);
int negated(int x) { return -x; }

struct Reversed {
  int value;
  bool operator<(const Reversed &other) const { return negated(value) < negated(other.value); }
};

struct Counted {
  int value;
  friend void swap(Counted &left, Counted &right) { left.value += 10, right.value += 20; }
};

struct Ordered {
  int value;
  auto operator<=>(const Ordered &other) const { return negated(value) <=> negated(other.value); }
};

struct Parity {
  int value;
  bool operator==(const Parity &other) const { return negated(value) % 2 == negated(other.value) % 2; }
};
struct Parities {
  Parity first, second;
  bool operator==(const Parities &) const = default;
};

struct Card {
  int suit;
};
template <> struct std::less<Card> {
  constexpr bool operator()(Card left, Card right) const { return order[left.suit] < order[right.suit]; }
};
template <> struct std::numeric_limits<Card> {
  static Card max() { return {negated(-3)}; }
};

struct Ranked {
  int value;
  constexpr Ranked(int index) : value(order[index]) {}
};

struct Tripled {
  int value;
  Tripled(int x) : value(3 * x) {}
};
int value_of(const Tripled &tripled) { return tripled.value; }

int operator""_dozen(unsigned long long count) { return 12 * count; }

template <class T> struct Increment {
  static T apply(T x) { return x + 1; }
};
template <class T, class Policy = Increment<T>> struct Stepper {
  T step(T x) { return Policy::apply(x); }
};

struct Halve {
  static int round(int x) { return x / 2; }
};
template <class R> struct Policies {
  typedef R Rounding;
};
template <class P> struct Rounder {
  typedef typename P::Rounding Rounding;
  int rounded(int x) { return Rounding::round(x); }
};
typedef Rounder<Policies<Halve>> Halver;

int main() {
  int p[4] = {0, 1, 2, 3}, found[13] = {};
#pragma omp target map(p, found)
  {
    Reversed reversed[3] = {{p[1]}, {p[0]}, {p[2]}};
    found[0] = std::max_element(reversed, reversed + 3) - reversed;
    Counted counted[2] = {{p[0]}, {p[1]}};
    std::reverse(counted, counted + 2);
    found[1] = counted[1].value;
    found[2] = Ordered{p[2]} < Ordered{p[1]};
    found[3] = Parities{{p[0]}, {p[1]}} != Parities{{p[2]}, {p[2]}};
    found[4] = std::less<Card>{}(Card{p[1]}, Card{p[0]});
    found[5] = std::numeric_limits<Card>::max().suit;
    const std::pair<int, Ranked> pair(p[1], p[2]);
    found[6] = pair.second.value;
    found[7] = value_of(p[2]);
    found[8] = 2_dozen;
    found[9] = Stepper<int>().step(p[3]);
    Halver halver;
    found[10] = halver.rounded(p[3] + 7);
    found[11] = Card{p[3]}.*(&Card::suit);
    found[12] = square(p[3]);
  }
  const int expected[13] = {1, 21, 1, 1, 1, 3, 2, 6, 24, 4, 5, 3, 9};
  for (int i = 0; i < 13; i++) CHECK(found[i] == expected[i]);
  return VERDICT();
}
