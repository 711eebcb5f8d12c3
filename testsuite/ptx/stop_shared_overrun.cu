// The report follows both a call and an inlined function back to the kernel.
// expect: failure just past the end of a buffer (128 bytes of shared memory)
// expect: stop at lines 5 and 6
// expect: stop at line 10
__device__ __forceinline__ void put(int *cells, int at) { cells[at] = at; }
__device__ __noinline__ void fill(int *cells) { put(cells, threadIdx.x); }

__global__ void overrun(int *out) {
  __shared__ int cells[32];
  fill(cells);
  __syncthreads();
  *out = cells[0];
}

int main() { return overrun<<<1, 33>>>(nullptr), cudaDeviceSynchronize(); }
