// The standard library's atomics, and the built-in functions under them.
// flags: -std=c++20
#include "check.h"
#include <atomic>
#include <climits>

int main() {
  int count = 0, flags = 0;
  long wide = 0, most = 0;
  double sum = 0;
  unsigned bins[4] = {};
  std::atomic<unsigned> tickets{0};
#pragma omp target teams distribute parallel for map(count, flags, wide, most, sum, bins, tickets)
  for (int i = 0; i < 300; i++) {
    std::atomic_ref<int>(count).fetch_add(2, std::memory_order_relaxed);
    std::atomic_ref<int>(flags) |= 1 << i % 8;
    std::atomic_ref<long>(wide) -= 1L << 33;
    std::atomic_ref<double>(sum) += 0.5;
    __atomic_fetch_add(&bins[i % 4], 1, __ATOMIC_RELAXED);
    std::atomic_ref<long> largest(most);
    for (long seen = largest.load(); seen < i && !largest.compare_exchange_weak(seen, i);) {}
    tickets++;
  }
  CHECK(count == 600 && flags == 255 && wide == -300 * (1L << 33) && sum == 150 && most == 299 && tickets == 300);
  CHECK(bins[0] == 75 && bins[1] == 75 && bins[2] == 75 && bins[3] == 75);

  int small = INT_MAX, overflows = 0;
  unsigned long large = ULONG_MAX;
#pragma omp target map(overflows, small, large)
  {
    long product;
    overflows = __builtin_add_overflow(small, 1, &small) + 2 * __builtin_mul_overflow(large, large, &product);
    overflows += 4 * __builtin_mul_overflow(small, 4L, &product) + 8 * __builtin_sub_overflow(0u, 1u, &large);
  }
  CHECK(overflows == 11 && small == INT_MIN && large == ULONG_MAX);
  return VERDICT();
}
