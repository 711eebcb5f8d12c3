// An instruction that the executor lacks stops the program, but only if a thread reaches it.
// expect: failure the PTX `pmevent`, which the simulator cannot execute
// expect: stop at line 6
__global__ void signal(bool first) {
  if (first) asm volatile("brkpt;");
  asm volatile("pmevent 1;");
}

int main() { return signal<<<1, 1>>>(false), cudaDeviceSynchronize(); }
