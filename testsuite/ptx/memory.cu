// Loads and stores in each state space, variables with their initialisers, and the calls that reach them.
// ptx: ld.global.nc.v4.
// ptx: ld.const.
// ptx: st.local.
// ptx: isspacep.shared
#include "offramp_test.h"

struct __attribute__((packed)) Packed {
  char tag;
  int *pointer;
};

__device__ int table[4] = {1, -2, 3};
__device__ int *second = &table[1];
__device__ Packed packed = {7, &table[2]};
__device__ const char *word = "ptx";
__constant__ double scales[3] = {0.5, -1.25};
__managed__ int tally = 10;

struct Large {
  signed char small;
  alignas(32) short values[40];
};

__device__ __noinline__ int space_of(const int *pointer) {
  return *pointer * 10 + __isGlobal(pointer) + 2 * __isShared(pointer) + 4 * __isLocal(pointer);
}

__global__ void read_everything(long long *out, const int4 *__restrict__ vectors, const __grid_constant__ Large large,
                                int one) {
  extern __shared__ int dynamic[];
  __shared__ int fixed[2];
  int own[8];
  for (int i = 0; i < 8; i++) own[i] = i * one;
  dynamic[one] = 4, fixed[one] = 5;
  const int4 vector = vectors[one];
  const long long found[] = {*second,
                             *packed.pointer + packed.tag,
                             table[3 * one],
                             word[one],
                             (long long)(scales[one] * 4 + scales[2 * one]),
                             vector.x - vector.y * vector.z + vector.w,
                             large.small + large.values[39 * one],
                             space_of(table),
                             space_of(dynamic + one),
                             space_of(fixed + one),
                             space_of(own + 6 * one)};
  memcpy(out, found, sizeof found);
  tally++, table[0] = 9;
}

__global__ void __launch_bounds__(64) with_limits(int *out) {
  __shared__ int room[10000];
  room[threadIdx.x] = 1;
  __syncthreads();
  *out = room[*out];
}

int main() {
  long long *out = managed<long long>(11);
  int4 *vectors = managed<int4>(2);
  vectors[1] = {1, 2, 3, 4};
  Large large{-3, {}};
  large.values[39] = -300;
  const double last = 100;
  EXPECT(cudaMemcpyToSymbol(scales, &last, sizeof last, 2 * sizeof last) == cudaSuccess);
  read_everything<<<1, 1, 2 * sizeof(int)>>>(out, vectors, large, 1);
  FINISH();
  EXPECT(std::vector<long long>(out, out + 11) == std::vector<long long>{-2, 10, 0, 't', 95, -1, -303, 11, 42, 52, 64});
  EXPECT(tally == 11);

  // Each device has its own variables.
  int first = 0;
  size_t bytes = 0;
  EXPECT(cudaMemcpyFromSymbol(&first, table, sizeof first) == cudaSuccess && first == 9);
  EXPECT(cudaSetDevice(1) == cudaSuccess && cudaMemcpyFromSymbol(&first, table, sizeof first) == cudaSuccess &&
         first == 1);
  EXPECT(cudaGetSymbolSize(&bytes, table) == cudaSuccess && bytes == sizeof table);
  EXPECT(cudaMemcpyToSymbol(table, &first, sizeof first, sizeof table) == cudaErrorInvalidValue);
  EXPECT(cudaMemcpyToSymbol(first, &first, sizeof first) == cudaErrorInvalidSymbol && cudaGetLastError());

  cudaFuncAttributes attributes;
  EXPECT(cudaFuncGetAttributes(&attributes, with_limits) == cudaSuccess);
  EXPECT(attributes.maxThreadsPerBlock == 64 && attributes.sharedSizeBytes == 40000);
  with_limits<<<1, 65>>>(nullptr);
  EXPECT(cudaGetLastError() != cudaSuccess);
  with_limits<<<1, 64, 10000>>>(nullptr);
  EXPECT(cudaGetLastError() != cudaSuccess);
  return verdict();
}
