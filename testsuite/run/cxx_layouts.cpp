// Both sides lay out members that take no room alike, and an object that a team shares is made where it stays.
// flags: -std=c++20
#include "check.h"
#include <span>

struct Nothing {};
template <class First, class Second> struct Pair {
  [[no_unique_address]] First first;
  [[no_unique_address]] Second second;
};
struct Holder {
  Pair<Nothing, std::true_type> tags;
  Pair<long, Nothing> pair;
  std::span<int, 4> view;
  int last;
};

struct Ramp {
  int values[16], *end = values + 16;
  explicit Ramp(int step) {
#pragma omp parallel for
    for (int k = 0; k < 16; k++) values[k] = step * k;
  }
};
int last_of(int step) {
  Ramp ramp(step);
  ramp.values[15]++;
  return ramp.end[-1];
}

int main() {
  int four[4], got[3];
  // Clang 15 crashes on braces for a member that takes no room.
  Pair<Nothing, std::true_type> tags;
  Pair<long, Nothing> one, three;
  one.first = 1, three.first = 3;
  const Holder holders[] = {{tags, one, four, 2}, {tags, three, four, 4}};
#pragma omp target teams distribute map(to : holders) map(from : got)
  for (int i = 0; i < 3; i++) got[i] = i < 2 ? holders[i].pair.first * 100 + holders[i].view.size() * 10 + holders[i].last : 0;
  CHECK(got[0] == 142 && got[1] == 344);
#pragma omp target teams distribute map(from : got)
  for (int i = 0; i < 3; i++) got[i] = last_of(i);
  CHECK(got[2] == 31);
  return VERDICT();
}
