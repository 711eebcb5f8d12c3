// Shuffles, votes and barriers, and the registers that tell a thread where it is.
// env: OFFRAMP_SIM_RACES=1 OFFRAMP_SIM_SEED=5
// ptx: shfl.sync.bfly.b32
// ptx: bar.red.popc
// ptx: redux.sync.min.s32
// ptx: match.any.sync
#include "offramp_test.h"

constexpr unsigned every = ~0u;

template <class Function> __global__ void in_each_thread(long long *results, Function function) {
  const int thread = threadIdx.x + blockDim.x * (threadIdx.y + blockDim.y * threadIdx.z);
  results[thread] = function(thread, thread % 32);
}

// Both expressions know the thread's number in a block of 64, and its lane.
#define IN_BLOCK(device, host) IN_BLOCK_NAMED(NUMBERED(Case, __COUNTER__), device, host)
#define IN_BLOCK_NAMED(Name, device, host)                                                                             \
  struct Name {                                                                                                        \
    __device__ long long operator()([[maybe_unused]] int thread, [[maybe_unused]] int lane) const {                    \
      [[maybe_unused]] unsigned r;                                                                                     \
      return device;                                                                                                   \
    }                                                                                                                  \
    static void run() {                                                                                                \
      long long *results = managed<long long>(64);                                                                     \
      in_each_thread<<<1, dim3(8, 4, 2)>>>(results, Name());                                                           \
      FINISH();                                                                                                        \
      for (int thread = 0, lane = 0; thread < 64; lane = ++thread % 32)                                                \
        if (results[thread] != (long long)(host)) failures++, printf("%s is wrong in thread %d\n", #device, thread);   \
    }                                                                                                                  \
    static inline const bool is_listed = (comparisons.push_back(run), true);                                           \
  }

IN_BLOCK(__shfl_sync(every, thread, 35), thread - lane + 3);
IN_BLOCK(__shfl_sync(every, thread, lane + 1, 8), thread / 8 * 8 + (thread + 1) % 8);
IN_BLOCK(__shfl_up_sync(every, thread, 3), lane < 3 ? thread : thread - 3);
IN_BLOCK(__shfl_up_sync(every, thread, 3, 16), lane % 16 < 3 ? thread : thread - 3);
IN_BLOCK(__shfl_down_sync(every, -thread * 0x100000001, 5), -(lane < 27 ? thread + 5 : thread) * 0x100000001);
IN_BLOCK(__shfl_down_sync(every, thread, 1, 4), lane % 4 == 3 ? thread : thread + 1);
IN_BLOCK(__shfl_xor_sync(every, thread, 9), thread ^ 9);
IN_BLOCK(__shfl_xor_sync(every, thread, 8, 8), lane & 8 ? thread ^ 8 : thread);
IN_BLOCK(lane < 4 ? __shfl_sync(0xf, thread, 2) : -1, lane < 4 ? thread - lane + 2 : -1);
IN_BLOCK(PTX("{ .reg .pred p; shfl.sync.down.b32 %0|p, %1, 30, 31, -1; @!p mov.b32 %0, 99; }"
             : "=r"(r)
             : "r"(thread)),
         lane < 2 ? thread + 30 : 99);

IN_BLOCK(__ballot_sync(every, thread % 3 == 0), thread < 32 ? 0x49249249 : 0x92492492);
IN_BLOCK(__all_sync(every, thread != 40), thread < 32);
IN_BLOCK(__any_sync(every, thread == 40), thread >= 32);
IN_BLOCK(__uni_sync(every, thread >= 40), thread < 32);
IN_BLOCK(__match_any_sync(every, lane / 4), 0xfu << lane / 4 * 4);
IN_BLOCK(([=] {
           int same = 0;
           return __match_all_sync(every, thread / 40, &same) + 2ll * same;
         }()),
         thread < 32 ? every + 2ll : 0);
IN_BLOCK(__reduce_add_sync(every, thread), thread < 32 ? 496 : 1520);
IN_BLOCK(__reduce_min_sync(every, 5 - thread), thread < 32 ? -26 : -58);
IN_BLOCK(__reduce_max_sync(every, unsigned(5 - lane)), every);
IN_BLOCK(__reduce_xor_sync(every, unsigned(lane == 3)), 1);

IN_BLOCK(__syncthreads_count(thread % 4), 48);
IN_BLOCK(__syncthreads_and(thread != 63) + 2 * __syncthreads_and(thread < 64), 2);
IN_BLOCK(__syncthreads_or(thread == 63) + 2 * __syncthreads_or(thread > 63), 1);

__device__ int neighbour(int thread, bool in_warp) {
  __shared__ int values[64];
  values[thread] = thread;
  in_warp ? __syncwarp() : __syncthreads();
  return values[thread ^ (in_warp ? 1 : 32)];
}
IN_BLOCK(neighbour(thread, true), thread ^ 1);
IN_BLOCK(neighbour(thread, false), thread ^ 32);

IN_BLOCK(threadIdx.y * 100 + threadIdx.z * 10 + blockDim.y + warpSize, thread / 8 % 4 * 100 + thread / 32 * 10 + 36);
IN_BLOCK(PTX("mov.u32 %0, %%laneid;" : "=r"(r)), lane);
IN_BLOCK(PTX("mov.u32 %0, %%lanemask_lt;" : "=r"(r)), (1u << lane) - 1);
IN_BLOCK(PTX("mov.u32 %0, %%lanemask_gt;" : "=r"(r)), unsigned(~1ull << lane));

__global__ void number_blocks(int *numbers) {
  numbers[blockIdx.x + gridDim.x * (blockIdx.y + gridDim.y * blockIdx.z)] =
      100 * blockIdx.z + 10 * blockIdx.y + blockIdx.x;
}

int main() {
  int *numbers = managed<int>(24);
  number_blocks<<<dim3(2, 3, 4), 1>>>(numbers);
  FINISH();
  for (int block = 0; block < 24; block++) EXPECT(numbers[block] == block / 6 * 100 + block / 2 % 3 * 10 + block % 2);
  return run_comparisons();
}
