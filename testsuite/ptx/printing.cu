// A kernel's printf writes what the host's does.
#include "offramp_test.h"

#include <unistd.h>

BOTH int print(int number, long long large, double real) {
  printf("plain 100%%\n");
  printf("%d %+5i %-5u| %#x %o %c %hd %lld %lu %zu\n", number, number, number, number, number, 'z', number, large,
         (unsigned long)large, sizeof large);
  printf("%f %.2e %10.3G %a %08.1lf\n", real, real, real, real, float(real));
  return printf("%s|%6s|%.2s|%*d\n", "one", "two", "three", 4, number);
}

__global__ void print_on_device(int *count) { *count = print(-7, -(1ll << 40), 1234.5678); }

int main() {
  int ends[2], *count = managed<int>(1);
  const int original = dup(STDOUT_FILENO);
  EXPECT(pipe(ends) == 0 && dup2(ends[1], STDOUT_FILENO) >= 0);
  print_on_device<<<1, 1>>>(count);
  FINISH();
  print(-7, -(1ll << 40), 1234.5678);
  fflush(stdout);
  dup2(original, STDOUT_FILENO);
  char text[1024];
  const ssize_t length = read(ends[0], text, sizeof text);
  EXPECT(length > 200 && length % 2 == 0 && memcmp(text, text + length / 2, length / 2) == 0);
  EXPECT(*count == 5);
  return verdict();
}
