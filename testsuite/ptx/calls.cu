// Calls of every kind, branches through a table, and the heap.
// ptx: .callprototype
// ptx: alloca.u64
#include "offramp_test.h"

#include <alloca.h>

struct Wide {
  char tag;
  double values[5];
};

__noinline__ BOTH Wide rotated(Wide wide, signed char by) {
  wide.values[by & 3] += wide.tag, wide.tag = by;
  return wide;
}
SAME(double, short, 2, rotated(rotated({char(a), {1, 2, 3, 4, 5}}, b), a).values[a & 3]);

__noinline__ BOTH unsigned fibonacci(unsigned n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
SAME(unsigned, unsigned, 1, fibonacci(a % 12));

struct Shape {
  BOTH virtual ~Shape() {}
  BOTH virtual long area(int size) const { return size; }
};
struct Square : Shape {
  BOTH long area(int size) const override { return long(size) * size; }
};

__noinline__ BOTH Shape *make(bool square) { return square ? new Square : new Shape; }
BOTH long area_of(bool square, int size) {
  Shape *shape = make(square);
  const long area = shape->area(size);
  return delete shape, area;
}
SAME(long, int, 2, area_of(a & 1, b));

__noinline__ BOTH float twice(float value) { return 2 * value; }
__noinline__ BOTH float halved(float value) { return value / 2; }
__noinline__ BOTH float apply(float (*function)(float), float value) { return function(value); }
SAME(float, float, 2, apply(a < b ? twice : halved, a));

__noinline__ BOTH unsigned on_stack(unsigned count) {
  volatile unsigned *values = static_cast<unsigned *>(alloca(count * sizeof(unsigned)));
  for (unsigned i = 0; i < count; i++) values[i] = i * i;
  return values[count / 2];
}
SAME(unsigned, unsigned, 1, on_stack(a % 9 + 1));

COMPARE(int, unsigned, unsigned, unsigned, 1, 0,
        PTX("{ table: .branchtargets first, second, done; mov.b32 %0, 0; brx.idx %1, table;"
            "first: add.s32 %0, %0, 1; second: add.s32 %0, %0, 10; done: }"
            : "=&r"(r)
            : "r"(a % 3)),
        a % 3 == 0   ? 11
        : a % 3 == 1 ? 10
                     : 0);

__device__ __noinline__ void leave_if(bool leaves) {
  if (leaves) asm volatile("exit;");
}

__global__ void survivors(int *out) {
  leave_if(threadIdx.x % 2);
  out[threadIdx.x] = 1;
}

__global__ void ask_heap(void **out, size_t bytes) { free(*out = malloc(bytes)); }

int main() {
  int *out = managed<int>(2);
  void **blocks = managed<void *>(2);
  survivors<<<1, 2>>>(out);
  ask_heap<<<1, 1>>>(blocks, 1 << 20);
  ask_heap<<<1, 1>>>(blocks + 1, 1 << 30);
  FINISH();
  EXPECT(out[0] == 1 && out[1] == 0 && blocks[0] && !blocks[1]);
  return run_comparisons();
}
