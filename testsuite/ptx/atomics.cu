// Each atomic operation against its definition, then many threads at once, with locks and flags.
// env: OFFRAMP_SIM_RACES=1 OFFRAMP_SIM_SEED=3
// ptx: atom.shared.
// ptx: ld.acquire.gpu
// ptx: membar.gl
#include "offramp_test.h"

#include <cuda/atomic>

using u32 = uint32_t;
using u64 = unsigned long long;
using i64 = long long;

// What an update leaves in a word that held `first`, or 42 if it does not return that.
template <class T, class Update> __device__ T updated(T first, bool in_shared, Update update) {
  static __device__ T global[64];
  __shared__ T shared[64];
  T *word = in_shared ? &shared[threadIdx.x] : &global[threadIdx.x];
  *word = first;
  const T old = update(word);
  return old == first || first != first ? *word : T(42);
}

#define ATOMIC(T, arity, call, result)                                                                                 \
  COMPARE(T, T, T, T, arity, 0, updated(a, threadIdx.x % 2, [=](T *p) { return call; }), result)
#define INTEGER(T)                                                                                                     \
  ATOMIC(T, 2, atomicAdd(p, b), u64(a) + b);                                                                           \
  ATOMIC(T, 2, atomicAnd(p, b), (a & b));                                                                              \
  ATOMIC(T, 2, atomicOr(p, b), a | b);                                                                                 \
  ATOMIC(T, 2, atomicXor(p, b), a ^ b);                                                                                \
  ATOMIC(T, 2, atomicMin(p, b), std::min(a, b));                                                                       \
  ATOMIC(T, 2, atomicMax(p, b), std::max(a, b));                                                                       \
  ATOMIC(T, 2, atomicExch(p, b), b);                                                                                   \
  ATOMIC(T, 2, atomicCAS(p, b, T(5)), a == b ? 5 : a)

INTEGER(int);
INTEGER(u32);
INTEGER(u64);
ATOMIC(i64, 2, atomicMin(p, b), std::min(a, b));
ATOMIC(unsigned short, 2, atomicCAS(p, b, 5), a == b ? 5 : a);
ATOMIC(u32, 2, atomicInc(p, b), a >= b ? 0 : a + 1);
ATOMIC(u32, 2, atomicDec(p, b), a == 0 || a > b ? b : a - 1);
ATOMIC(double, 2, atomicAdd(p, b), a + b);

float flush(float value) { return std::fpclassify(value) == FP_SUBNORMAL ? std::copysign(0.0f, value) : value; }
COMPARE(float, float, float, float, 2, 0, updated(a, true, [=](float *p) { return atomicAdd(p, b); }), a + b);
COMPARE(float, float, float, float, 2, 0, updated(a, false, [=](float *p) { return atomicAdd(p, b); }),
        flush(flush(a) + flush(b)));

struct Shared {
  int counted, reduced, lock, guarded, message, flag, received;
};

__global__ void contend(Shared *all) {
  __shared__ int in_block;
  if (threadIdx.x == 0) in_block = 0;
  __syncthreads();
  atomicAdd(&in_block, 1);
  __syncthreads();
  if (threadIdx.x == 0) atomicAdd(&all->counted, in_block);
  asm volatile("red.add.s32 [%0], 2;" ::"l"(&all->reduced) : "memory");

  while (atomicCAS(&all->lock, 0, 1)) __nanosleep(10);
  __threadfence();
  all->guarded++;
  __threadfence();
  atomicExch(&all->lock, 0);

  cuda::atomic_ref<int, cuda::thread_scope_device> flag(all->flag);
  if (blockIdx.x == 0 && threadIdx.x == 40) all->message = 7, flag.store(1, cuda::memory_order_release);
  if (blockIdx.x != 0 || threadIdx.x != 0) return;
  while (!flag.load(cuda::memory_order_acquire)) continue;
  all->received = all->message;
}

int main() {
  Shared *all = managed<Shared>(1);
  contend<<<3, 70>>>(all);
  FINISH();
  EXPECT(all->counted == 210 && all->reduced == 420 && all->guarded == 210 && all->received == 7);
  return run_comparisons();
}
