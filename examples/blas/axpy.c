/* cuBLAS or hipBLAS, between two kernels in one OpenACC queue.
 *
 *   offramp-cc --backend cuda -acc axpy.c -cudalib=cublas
 *   offramp-cc --backend hip -acc -DUSE_HIP axpy.c -lhipblas
 */
#include <openacc.h>
#include <stdio.h>

#ifdef USE_HIP
#include <hipblas/hipblas.h>
#define BLAS(name) hipblas##name
#define QUEUE_STREAM(queue) ((hipStream_t)acc_get_hip_stream(queue))
#else
#include <cublas_v2.h>
#define BLAS(name) cublas##name
#define QUEUE_STREAM(queue) ((cudaStream_t)acc_get_cuda_stream(queue))
#endif

enum { n = 1000, queue = 1 };

int main(void) {
  static double x[n], y[n];
  const double factor = 2;
  double total = 0;
  BLAS(Handle_t) handle;
  if (BLAS(Create)(&handle) || BLAS(SetStream)(handle, QUEUE_STREAM(queue))) {
    fputs("cannot start the library\n", stderr);
    return 1;
  }

  int status;
#pragma acc data create(x, y) copy(total)
  {
#pragma acc parallel loop async(queue)
    for (int i = 0; i < n; i++) x[i] = i, y[i] = 1;

    /* The call joins the queue, so nothing waits before or after it. */
#pragma acc host_data use_device(x, y)
    status = BLAS(Daxpy)(handle, n, &factor, x, 1, y, 1);

#pragma acc parallel loop reduction(+ : total) async(queue)
    for (int i = 0; i < n; i++) total += y[i];
#pragma acc wait(queue)
  }
  BLAS(Destroy)(handle);
  printf("%.0f\n", total);
  return status || total != n * n;
}
