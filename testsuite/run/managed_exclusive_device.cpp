// Where the host may touch no managed memory while a kernel runs, it waits for each.
// flags: -gpu=managed
// env: OFFRAMP_SIM_CONCURRENT_MANAGED=0
#include <cstdio>

int main() {
  int *busy = new int[20000](), *other = new int(1);
#pragma acc enter data copyin(busy[0:20000])
#pragma acc parallel loop async
  for (int i = 0; i < 100; i++) busy[i] = i;
  *static_cast<volatile int *>(other) += 1;
#pragma acc wait
  std::puts(busy[99] + *other == 101 ? "PASS" : "FAIL");
}
