// Recursion must fit the stack that the program has asked for.
// expect: failure overflows its stack of 4096 bytes
__device__ __noinline__ unsigned descend(unsigned depth) { return depth ? descend(depth - 1) * depth + 1 : 0; }

__global__ void start(unsigned *out, unsigned depth) { *out = descend(depth); }

int main() {
  cudaDeviceSetLimit(cudaLimitStackSize, 4096);
  return start<<<1, 1>>>(nullptr, 600), cudaDeviceSynchronize();
}
