// A barrier does not refresh the read-only cache.
// env: OFFRAMP_SIM_RACES=1
// expect: failure stale read
// expect: stop at lines 6 and 8
__global__ void relay(int *values) {
  values[threadIdx.x] = 1;
  __syncthreads();
  values[2 + threadIdx.x] = __ldg(values + 1 - threadIdx.x);
}

int main() {
  int *values;
  cudaMalloc(&values, 4 * sizeof *values);
  return relay<<<1, 2>>>(values), cudaDeviceSynchronize();
}
