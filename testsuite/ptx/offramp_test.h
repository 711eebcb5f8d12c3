// Runs a function on the device and on the host, on every combination of edge values. Reports skip this file.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstring>
#include <limits>
#include <type_traits>
#include <vector>

#define BOTH __host__ __device__

inline int failures;

#define EXPECT(...) ((__VA_ARGS__) ? 0 : (failures++, printf("wrong: %s\n", #__VA_ARGS__)))
#define FINISH() EXPECT(cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess)

inline int verdict() { return puts(failures ? "FAIL" : "PASS"), failures != 0; }

template <class T> T *managed(size_t count) {
  T *memory = nullptr;
  EXPECT(cudaMallocManaged(&memory, count * sizeof(T)) == cudaSuccess);
  return static_cast<T *>(memset(static_cast<void *>(memory), 0, count * sizeof(T)));
}

template <class T> std::vector<T> edges() {
  using Limits = std::numeric_limits<T>;
  std::vector<T> values;
  if constexpr (std::is_integral_v<T>) {
    for (unsigned long long bits :
         {0ull, 1ull, 2ull, 7ull, 16ull, 31ull, 32ull, 33ull, 63ull, 64ull, 255ull, 0x800000ull, 0x1000001ull,
          0x80000000ull, 0x9e3779b97f4a7c15ull, 0x20000000000001ull})
      values.insert(values.end(), {T(bits), T(-bits)});
    values.insert(values.end(), {Limits::min(), Limits::max(), T(Limits::max() / 2 + 1)});
  } else {
    for (T size : {T(0),          Limits::denorm_min(),
                   Limits::min(), T(1e-7),
                   T(0.1),        T(0.5),
                   T(1),          1 + Limits::epsilon(),
                   T(1.5),        T(2.5),
                   T(3),          T(255.5),
                   T(65519),      T(65520),
                   T(0x1p31),     T(0x1p32),
                   T(0x1p63),     T(0x1p64),
                   Limits::max(), Limits::infinity()})
      values.insert(values.end(), {size, -size});
    values.push_back(Limits::quiet_NaN());
  }
  return values;
}

// The `index`-th combination takes its arguments from these.
template <class T> struct Column {
  const T *values;
  size_t count;
  BOTH T take(size_t &index) const {
    const T value = values[index % count];
    return index /= count, value;
  }
};

template <class T> Column<T> column() {
  static const std::vector<T> values = edges<T>();
  static const T *const shared = std::copy(values.begin(), values.end(), managed<T>(values.size())) - values.size();
  return {shared, values.size()};
}

template <class A, class B, class C> struct Arguments {
  A a;
  B b;
  C c;
};

template <class A, class B, class C> struct Table {
  Column<A> a;
  Column<B> b;
  Column<C> c;
  BOTH size_t rows() const { return a.count * b.count * c.count; }
  BOTH Arguments<A, B, C> operator[](size_t index) const { return {a.take(index), b.take(index), c.take(index)}; }
};

template <class R, class Inputs, class Function> __global__ void evaluate(R *results, Inputs table, Function function) {
  for (size_t row = threadIdx.x; row < table.rows(); row += blockDim.x) {
    const auto in = table[row];
    results[row] = function(in.a, in.b, in.c);
  }
}

// All NaNs are alike, and the two zeros differ.
template <class T> bool is_close(T found, T wanted, int last_places) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(found) || std::isnan(wanted)) return std::isnan(found) && std::isnan(wanted);
    for (; last_places > 0; last_places--) wanted = std::nextafter(wanted, found);
  }
  return memcmp(&found, &wanted, sizeof found) == 0;
}

template <class A, class B, class C, class Device, class Host>
void compare(const char *name, int arity, int last_places, Device device, Host host) {
  Table<A, B, C> table{column<A>(), column<B>(), column<C>()};
  if (arity < 3) table.c.count = 1;
  if (arity < 2) table.b.count = 1;
  using R = decltype(host(A(), B(), C()));
  R *results = managed<R>(table.rows());
  evaluate<<<1, 64>>>(results, table, device);
  FINISH();
  for (size_t row = 0; row < table.rows(); row++) {
    const auto in = table[row];
    const R wanted = host(in.a, in.b, in.c);
    if (is_close(results[row], wanted, last_places)) continue;
    printf("%s(%.21Lg, %.21Lg, %.21Lg) is %.21Lg on the device and %.21Lg on the host\n", name, (long double)in.a,
           (long double)in.b, (long double)in.c, (long double)results[row], (long double)wanted);
    failures++;
    break;
  }
  cudaFree(results);
}

// These go at file scope, and `run_comparisons` runs them. An expression names its arguments a, b and c.
#define COMPARE_NAMED(Name, R, A, B, C, arity, last_places, device, host)                                              \
  struct Name {                                                                                                        \
    __device__ R operator()([[maybe_unused]] A a, [[maybe_unused]] B b, [[maybe_unused]] C c) const {                  \
      [[maybe_unused]] R r;                                                                                            \
      return device;                                                                                                   \
    }                                                                                                                  \
    static void run() {                                                                                                \
      compare<A, B, C>(#device, arity, last_places, Name(), [](A a, B b, C c) -> R { return host; });                  \
    }                                                                                                                  \
    static inline const bool is_listed = (comparisons.push_back(run), true);                                           \
  }
#define PASTE(a, b) a##b
#define NUMBERED(name, number) PASTE(name, number)
#define COMPARE(...) COMPARE_NAMED(NUMBERED(Comparison, __COUNTER__), __VA_ARGS__)

// One expression for both sides.
#define SAME(R, T, arity, both) COMPARE(R, T, T, T, arity, 0, both, both)
// An instruction, whose result is `r`, as an expression.
#define PTX(...) ([&] { asm(__VA_ARGS__); }(), r)

inline std::vector<void (*)()> comparisons;

inline int run_comparisons() {
  EXPECT(!comparisons.empty());
  for (const auto run : comparisons) run();
  return verdict();
}
