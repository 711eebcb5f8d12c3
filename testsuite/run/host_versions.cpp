// A region's host version has the copies, the threads and the variants that it has under gcc.
// host: PASS
#include "check.h"
#include <omp.h>
#include <cstdlib>

namespace grid {
int n = 8;
}
namespace mesh {
int n = 2;
}

struct Counter {
  int count = 1;
  int next() {
    int seen = 0;
#pragma omp target map(from : seen) firstprivate(count)
    this->count++, seen = count;
    return seen;
  }
};

void advance(int &value) { value++; }

template <class T> T assigned(T variable, T value) {
#pragma omp target
  variable = value;
  return variable;
}

void copies() {
  int result = 0, step = 1, a[8], tmp = 5;
#pragma omp target map(from : result) firstprivate(grid::n, mesh::n)
  {
    grid::n += 1, mesh::n += 1;
    int *alias = &step;
    advance(step), *alias += 1;
    result = 100 * grid::n + 10 * mesh::n + step;
  }
  CHECK(result == 933 && grid::n == 8 && mesh::n == 2 && step == 1);
  Counter counter;
  CHECK(counter.next() == 2 && counter.count == 1);
  CHECK(assigned(1, 2) == 1 && assigned(std::div_t{1, 1}, std::div_t{2, 2}).rem == 2);

#pragma omp target map(from : a) private(tmp)
#pragma omp teams distribute private(tmp)
  for (int i = 0; i < 8; i++) {
    tmp = i;
    a[i] = tmp;
    int tmp = 2;
    a[i] *= tmp;
  }
  CHECK(a[7] == 14 && tmp == 5);
#pragma omp target teams distribute parallel for map(from : a)
  {
    for (int i = 0; i < 8; i++) a[i] = i;
  }
  CHECK(a[7] == 7);
}

int threads_for(int size) {
  int threads = 0;
#pragma omp metadirective when(user = {condition(size > 1)} : parallel num_threads(2) reduction(+ : threads)) \
    when(user = {condition(score(9) : size > 9)} : parallel num_threads(3) reduction(+ : threads))
  {
#pragma omp critical(counting)
    threads += 1;
  }
  return threads;
}

int in_a_region() { return 1; }
#pragma omp declare variant(in_a_region) match(construct = {target})
int place() { return 0; }

void threads() {
  CHECK(threads_for(1) == 1 && threads_for(2) == 2 && threads_for(10) == 3);
  int numbers = 0;
#pragma omp parallel num_threads(3) reduction(+ : numbers)
  {
    int own = -1;
#pragma omp target map(from : own)
    own = omp_get_thread_num() + omp_get_num_threads();
#pragma omp critical
    numbers += own;
  }
  CHECK(numbers == 3);

  if (!omp_get_num_devices()) {
    volatile long total = 0;
#pragma omp parallel num_threads(4)
#pragma omp target map(tofrom : total)
    for (int i = 0; i < 200000; i++) {
#pragma omp atomic
      total += 1;
    }
    CHECK(total == 800000);
  }

  int threads = 0, on_host = 0;
#pragma omp target map(tofrom : threads, on_host)
  {
    on_host = omp_is_initial_device();
    threads += 10 * place();
#pragma omp metadirective when(device = {kind(host)} : parallel num_threads(2) reduction(+ : threads))
    threads += 1;
  }
  CHECK(threads == 11 + on_host && !place());
}

int main() {
  copies();
  threads();
  return VERDICT();
}
