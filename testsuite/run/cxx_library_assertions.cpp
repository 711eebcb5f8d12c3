// libstdc++ checks preconditions when it is asked to, and from GCC 15 on in every build that is not optimised.
// flags: -std=c++20 -D_GLIBCXX_ASSERTIONS
// host: PASS
#include "check.h"
#include <algorithm>
#include <array>
#include <bit>
#include <iterator>
#include <optional>
#include <span>

template <class Word> constexpr int counts(Word word) {
  return std::countl_zero(word) + 100 * std::countr_zero(word) + 10000 * std::popcount(word);
}

int main() {
  int in[] = {0, 1, 2, 40}, got[4], bits[4][3];
#pragma omp target map(to : in) map(from : got, bits)
  {
    const std::array<int, 3> squares = {1, 4, 9};
    got[0] = squares[in[2]] + std::span<int>(in, 4)[in[1]];
    got[1] = std::clamp(in[3], in[1], in[2]);
    got[2] = *std::optional<int>(in[3]);
    got[3] = *std::next(in, in[2]);
    for (int i = 0; i < 4; i++) {
      bits[i][0] = counts<unsigned char>(in[i]);
      bits[i][1] = counts<unsigned>(-in[i]);
      bits[i][2] = counts<unsigned long>(long(in[i]) << 40);
    }
  }
  CHECK(got[0] == 10 && got[1] == 2 && got[2] == 40 && got[3] == 2);
  for (int i = 0; i < 4; i++) {
    CHECK(bits[i][0] == counts<unsigned char>(in[i]) && bits[i][1] == counts<unsigned>(-in[i]));
    CHECK(bits[i][2] == counts<unsigned long>(long(in[i]) << 40));
  }
  return VERDICT();
}
