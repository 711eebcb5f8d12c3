//! The vendors' headers and libraries beside translated code, with the examples in `examples/blas`.

use std::process::Command;

use crate::succeeds;
use crate::workspace::{ROOT, Workspace};

const EXAMPLES: [(&str, &str); 2] = [("cc", "axpy.c"), ("fc", "axpy.F90")];

/// What the examples use of hipBLAS, which has no package in Debian 12, PyPI or conda-forge.
const HEADER: &str = r#"#include <hip/hip_runtime_api.h>
typedef hipStream_t *hipblasHandle_t;
#ifdef __cplusplus
extern "C" {
#endif
int hipblasCreate(hipblasHandle_t *), hipblasDestroy(hipblasHandle_t), hipblasSetStream(hipblasHandle_t, hipStream_t);
int hipblasDaxpy(hipblasHandle_t, int, const double *, const double *, int, double *, int);
#ifdef __cplusplus
}
#endif
"#;

const STAND_IN: &str = r#"#include <hip/hip_runtime.h>
#include <hipblas/hipblas.h>
#include <openacc.h>
int hipblasCreate(hipblasHandle_t *handle) { return *handle = new hipStream_t(), 0; }
int hipblasDestroy(hipblasHandle_t handle) { return delete handle, 0; }
int hipblasSetStream(hipblasHandle_t handle, hipStream_t stream) { return *handle = stream, 0; }
int hipblasDaxpy(hipblasHandle_t handle, int n, const double *factor, const double *x, int, double *y, int) {
  const double a = *factor;
#pragma acc parallel loop deviceptr(x, y) async(1)
  for (int i = 0; i < n; i++) y[i] += a * x[i];
  return *handle != acc_get_hip_stream(1);
}
"#;

fn with_cublas(space: &Workspace, line: &str) -> Command {
    let mut command = space.line(line);
    command.env("CUDA_HOME", format!("{ROOT}/.toolchain/cublas/nvidia/cu13"));
    command
}

#[test]
fn the_examples_link_with_cublas() {
    let space = Workspace::new();
    for ((driver, file), flag) in EXAMPLES.into_iter().zip(["-cudalib=cublas", "-cuda -lcublas -lcudart"]) {
        succeeds(&mut with_cublas(
            &space,
            &format!("offramp {driver} --backend cuda -acc '{ROOT}/examples/blas/{file}' {flag}"),
        ));
        let libraries = space.ok("ldd a.out").stdout;
        assert!(libraries.contains("libcublas.so.13 => /") && !libraries.contains("not found"), "{libraries}");
    }
    let source = format!("'{ROOT}/examples/blas/axpy.F90'");
    space.fails(
        &format!("offramp fc -acc {source} -cudalib=cublas"),
        1,
        "the simulator cannot run the vendors' libraries",
    );
    space.ok(&format!("offramp translate --backend cuda -acc {source} -cudalib=cublas -o out"));
    assert!(succeeds(&mut with_cublas(&space, "make -C out -n")).stdout.contains("/libcublas.so.13"));
}

#[test]
fn the_examples_run_with_a_stand_in_for_hipblas() {
    let space = Workspace::with(&[("include/hipblas/hipblas.h", HEADER), ("blas.cpp", STAND_IN)]);
    for backend in ["hip", "sim"] {
        let flags = format!("--backend {backend} --arch gfx90a -acc -Iinclude -DUSE_HIP");
        space.ok(&format!("offramp c++ {flags} -c blas.cpp"));
        for (driver, file) in EXAMPLES {
            space.ok(&format!("offramp {driver} {flags} '{ROOT}/examples/blas/{file}' blas.o"));
            if backend == "sim" {
                assert_eq!(space.ok("./a.out").stdout, "1000000\n", "{file}");
            }
        }
    }
}

#[test]
fn the_runtimes_header_is_found_from_c_and_from_plain_cxx() {
    let program = r#"#include <cuda_runtime.h>
#include <openacc.h>
int idle(void);
int main(void) {
  int a[8];
#pragma acc data copyout(a)
  {
    cudaStream_t stream = (cudaStream_t)acc_get_cuda_stream(1);
#pragma acc host_data use_device(a)
    cudaMemsetAsync(a, 0, sizeof a, stream);
#pragma acc parallel loop async(1)
    for (int i = 0; i < 8; i++) a[i] += i;
    cudaStreamSynchronize(stream);
  }
  return a[7] != 7 || idle();
}
"#;
    let plain =
        "#include <cuda_runtime.h>\nextern \"C\" int idle() { float *p; return cudaMalloc(&p, 4) || cudaFree(p); }\n";
    let space = Workspace::with(&[("a.c", program), ("idle.cpp", plain)]);
    for backend in ["cuda", "cuda-sim", "sim"] {
        space.ok(&format!("offramp cc --backend {backend} -Wall -Wextra -Werror a.c idle.cpp -lcudart"));
        if backend != "cuda" {
            space.ok("./a.out");
        }
    }
}
