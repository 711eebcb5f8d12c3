//! What the vendors' compilers, linkers and libraries make of kernels, as far as that shows with no GPU.

use crate::{KERNEL, Workspace, succeeds};

const SHIFTED: &str = r#"void pull(const float *mass, float *force, int n) {
#pragma acc parallel loop present(mass[0:n], force[0:n])
  for (int i = 0; i < n; i++) {
    float sum = 0;
    for (int j = 0; j < n; j++) sum += mass[j] * i;
    force[i] = sum;
  }
}
void count(const int *keys, int *bins, int *few, int first, int n) {
#pragma omp target teams distribute parallel for map(keys[0:n]) reduction(+: bins[first:100], few[first:4])
  for (int i = 0; i < n; i++) bins[keys[i]]++, few[keys[i] / 25]++;
}
"#;

/// An offset in LDS or scratch has 32 bits. One that is negative carries into the aperture when a subscript is added.
#[test]
fn no_amd_address_is_stepped_back_from_the_start_of_an_object() {
    let space = Workspace::with(&[("a.cpp", SHIFTED)]);
    let mut command = space.line("offramp c++ --backend=hip --arch=gfx90a -O3 -c a.cpp -o a.ll");
    succeeds(command.env("HIPCC_COMPILE_FLAGS_APPEND", "--cuda-device-only -S -emit-llvm"));
    let code = space.read("a.ll");
    assert!(code.contains("addrspace(3)") && code.contains("addrspace(5)"), "{code}");
    for function in code.split("\ndefine ") {
        let negations = function.lines().filter(|line| line.contains(" = sub ") && line.contains(" 0, %"));
        for value in negations.filter_map(|line| line.split_whitespace().next()) {
            let steps_back =
                |line: &&str| line.contains("getelementptr") && line.split([' ', ',']).any(|word| word == value);
            assert_eq!(function.lines().find(steps_back), None);
        }
    }
}

/// NVIDIA's driver library, of CUDA 11.0. `STATUS` is how its search for a GPU ends.
const OLD_DRIVER: &str = r#"#include <stdlib.h>
int cuDriverGetVersion(int *version) { return *version = 11000, 0; }
int cuInit(unsigned flags) { return atoi(getenv("STATUS")); }
"#;

const COUNTS_DEVICES: &str = r#"#include <omp.h>
#include <stdio.h>
int main(int count, char **words) {
  int answer = 0;
  if (count > 1) return printf("%d devices\n", omp_get_num_devices()), 0;
#pragma acc serial copyout(answer)
  answer = 42;
  printf("%d\n", answer);
}
"#;

#[test]
fn a_gpu_behind_an_old_driver_stops_the_program() {
    let space = Workspace::with(&[("a.c", COUNTS_DEVICES), ("driver.c", OLD_DRIVER)]);
    space.ok("offramp cc --backend=cuda --arch=sm_90 a.c");
    space.ok("gcc -shared -fPIC driver.c -o libcuda.so.1");
    let with_driver = |rest: &str| format!("env LD_LIBRARY_PATH=. {rest}");
    space.fails(&with_driver("STATUS=0 ./a.out"), 1, "a.c:6: error: there is a GPU, but this program cannot use it");
    space.fails(&with_driver("STATUS=0 ./a.out count"), 1, "update the driver");
    for setting in ["STATUS=100", "STATUS=34", "STATUS=0 OMP_TARGET_OFFLOAD=disabled", "STATUS=0 ACC_DEVICE_TYPE=host"]
    {
        assert_eq!(space.ok(&with_driver(&format!("{setting} ./a.out"))).stdout, "42\n");
        assert_eq!(space.ok(&with_driver(&format!("{setting} ./a.out count"))).stdout, "0 devices\n");
    }
}

const FAILING_HIP: &str = r#"#include <errno.h>
#include <stdlib.h>
int __wrap_hipGetDeviceCount(int *count) { return atoi(getenv("STATUS")); }
int __wrap_access(const char *path, int mode) { return errno = getenv("DENIED") ? EACCES : ENOENT, -1; }
"#;

#[test]
fn an_amd_gpu_that_cannot_be_used_stops_the_program() {
    let space = Workspace::with(&[("a.c", COUNTS_DEVICES), ("hip.c", FAILING_HIP)]);
    space.ok("offramp cc --backend=hip --arch=gfx90a a.c hip.c -Wl,--wrap=hipGetDeviceCount,--wrap=access");
    space.fails("env STATUS=209 ./a.out", 1, "rebuild with this GPU's --arch");
    space.fails("env STATUS=100 DENIED=1 ./a.out", 1, "may not open /dev/kfd");
    for status in [100, 101] {
        let run = space.ok(&format!("env STATUS={status} ./a.out"));
        assert!(run.stdout == "42\n" && run.stderr.contains("running on the host"), "{}", run.transcript);
    }
}

const LAUNCHES_EARLY: &str = r#"#include <stdio.h>
#pragma omp declare target
int twice(int x);
#pragma omp end declare target
int doubled(int x) {
#pragma omp target map(x)
  x = twice(x);
  return x;
}
static const int said = puts("constructor");
int main() {}
"#;

const DEFINES_TWICE: &str = "#pragma omp declare target\nint twice(int x) { return 2 * x; }\n#pragma omp end declare target\n\
    void clear(int *p) {\n#pragma omp target map(p[0:1])\n  p[0] = 0;\n}\n";

const LISTENS_TO_HIP: &str = r#"#include <stdio.h>
void __wrap___hipRegisterFunction(void) { puts("kernel"); }
void __wrap___hipRegisterVar(void) { puts("variable"); }
"#;

#[test]
fn hip_hears_of_each_kernel_once_and_before_any_static_constructor() {
    let space = Workspace::with(&[("a.cpp", LAUNCHES_EARLY), ("b.cpp", DEFINES_TWICE), ("hip.c", LISTENS_TO_HIP)]);
    space.write("whole.cpp", &LAUNCHES_EARLY.replace("int twice(int x);", "static int twice(int x) { return x; }"));
    for (sources, files) in [("a.cpp b.cpp", 2), ("whole.cpp", 1)] {
        let wraps = "-Wl,--wrap=__hipRegisterFunction,--wrap=__hipRegisterVar";
        space.ok(&format!("offramp cc --backend=hip --arch=gfx90a {sources} hip.c {wraps}"));
        assert_eq!(space.ok("./a.out").stdout, "kernel\nvariable\n".repeat(files) + "constructor\n");
    }
}

const WIDE_TEAMS: &str = r#"#include <omp.h>
#include <stdio.h>
#pragma omp declare target
double blend(const double *v, int rounds);
#pragma omp end declare target
int main(int count, char **words) {
  static double v[4096];
  int threads = 1024 / count, last = 0;
#pragma omp target teams distribute parallel for thread_limit(1024)
  for (int i = 0; i < 2048; i++) v[2048 + i] = blend(v, 1) + 1;
  printf("%g\n", v[4095]);
#pragma omp target parallel num_threads(THREADS) reduction(max: last)
  last = omp_get_thread_num() + blend(v, 1);
  printf("%d\n", last);
}
"#;

/// The driver's answer for a kernel whose routine takes 128 registers.
const HALF_THE_THREADS: &str = r#"#include <cuda_runtime.h>
extern "C" decltype(cudaFuncGetAttributes) __real_cudaFuncGetAttributes;
extern "C" cudaError_t __wrap_cudaFuncGetAttributes(cudaFuncAttributes *attributes, const void *kernel) {
  const cudaError_t error = __real_cudaFuncGetAttributes(attributes, kernel);
  return attributes->maxThreadsPerBlock = 512, error;
}
"#;

fn with_large_routine() -> Workspace {
    let routine = include_str!("../run/wide_team_calls_other_file/blend.c");
    Workspace::with(&[("a.c", WIDE_TEAMS), ("blend.c", routine), ("driver.cu", HALF_THE_THREADS)])
}

#[test]
fn a_team_shrinks_to_fit_a_routine_only_where_the_program_cannot_tell() {
    let space = with_large_routine();
    space.ok("offramp cc --arch=sm_90 -DTHREADS=threads a.c blend.c driver.cu -Wl,--wrap=cudaFuncGetAttributes");
    assert_eq!(space.ok("./a.out half").stdout, "1\n511\n");
    space.fails("./a.out", 1, "a.c:12: error: a team of 1024 threads is asked for");
}

#[test]
fn a_wide_team_links_with_a_large_routine_that_was_compiled_apart() {
    let space = with_large_routine();
    let build = "offramp cc --backend=cuda --arch=sm_90 -O2";
    space.ok(&format!("{build} -c blend.c"));
    space.ok(&format!("{build} -DTHREADS=threads a.c blend.o"));
    space.ok(&format!("{build} -DTHREADS=1024 -c a.c"));
    space.fails(&format!("{build} a.o blend.o"), 1, "NVCC_APPEND_FLAGS=-maxrregcount=64");
    succeeds(space.line(&format!("{build} a.o blend.c")).env("NVCC_APPEND_FLAGS", "-maxrregcount=64"));
}

const SAYS_STACK: &str = r#"#include <stdio.h>
int __wrap_hipDeviceSetLimit(int limit, size_t bytes) { return printf("%zu\n", bytes), 0; }
"#;

#[test]
fn an_amd_stack_has_the_size_asked_for_or_room_for_recursion() {
    let recursive = include_str!("../run/deep_recursion.c");
    let check = include_str!("../run/check.h");
    let space = Workspace::with(&[("a.c", KERNEL), ("b.c", recursive), ("check.h", check), ("hip.c", SAYS_STACK)]);
    for name in ["a", "b"] {
        space.ok(&format!("offramp cc --arch=gfx90a {name}.c hip.c -Wl,--wrap=hipDeviceSetLimit -o {name}"));
    }
    assert_eq!(space.ok("./a").stdout, "42 on the device\n");
    assert_eq!(space.ok("env LIBOMPTARGET_STACK_SIZE=5000 ./b").stdout, "5000\nPASS\n");
    assert_eq!(space.ok("./b").stdout, "16384\nPASS\n");
}

#[test]
fn a_variable_whose_size_only_nvcc_knows_is_refused_at_the_launch() {
    let source = "#include <array>\nint main(int count, char **) {\n#pragma omp target map(count)\n  {\n    \
        std::array<int, 200000> large{};\n    large[count] = 1;\n    count = large[count + 1];\n  }\n}\n";
    let space = Workspace::with(&[("a.cpp", source)]);
    space.fails("offramp run --backend=cuda-sim --arch=sm_90 a.cpp", 1, "a.cpp:3: error: the variables of each thread");
}
