// expect: failure assertion `threadIdx.x < 3` fails in thread 3
// expect: stop at line 5
#include <assert.h>

__global__ void insist() { assert(threadIdx.x < 3); }

int main() { return insist<<<1, 4>>>(), cudaDeviceSynchronize(); }
