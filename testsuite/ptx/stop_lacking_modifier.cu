// A modifier that the executor does not know is not passed over.
// expect: failure `max.relu.s32`
__global__ void clip(int *value) { asm("max.relu.s32 %0, %0, -1;" : "+r"(*value)); }

int main() {
  int *value;
  cudaMallocManaged(&value, sizeof *value);
  return clip<<<1, 1>>>(value), cudaDeviceSynchronize();
}
