// expect: failure outside its private variables
// expect: stop at line 6
__global__ void overrun(int *out, int at) {
  int own[8];
  for (int i = 0; i < 8; i++) own[i] = i * at;
  *out = own[at];
}

int main() { return overrun<<<1, 1>>>(nullptr, 8), cudaDeviceSynchronize(); }
