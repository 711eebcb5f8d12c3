// The host's literals and tables are not on the device.
// expect: failure in host memory
// expect: stop at line 4
__global__ void first_letter(char *out, const char *text) { *out = *text; }

int main() {
  char *out;
  cudaMalloc(&out, 1);
  return first_letter<<<1, 1>>>(out, "host"), cudaDeviceSynchronize();
}
