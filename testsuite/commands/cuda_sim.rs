//! The simulator on nvcc's objects. `testsuite/ptx` tests the instructions.

use super::{KERNEL, Workspace, fails, succeeds};
use crate::workspace::ROOT;

const CUDA_SIM: &str = "--backend=cuda-sim --arch=sm_90";

/// The PTX that nvcc makes of a program of `run/`, without its directives.
fn instructions(backend: &str, program: &str) -> Vec<String> {
    let space = Workspace::new();
    let mut build = space.line(&format!("offramp cc --backend={backend} --arch=sm_90 -O3 -c -o program.o"));
    succeeds(build.arg(format!("{ROOT}/testsuite/run/{program}")).env("NVCC_APPEND_FLAGS", "--keep"));
    let ptx: String =
        space.listing().iter().filter(|name| name.ends_with(".ptx")).map(|name| space.read(name)).collect();
    let code = ptx.split("\t.file").next().unwrap_or_default();
    let instructions = code.lines().filter(|line| line.ends_with(';') && !line.trim_start().starts_with('.'));
    // Names hold a hash of the file's path.
    instructions.filter_map(|line| line.split("_ZN").next()).map(str::to_owned).collect()
}

#[test]
fn the_device_code_is_that_of_cuda() {
    for program in ["acc_levels.c", "acc_gang_iterates_until_converged.f90"] {
        let real = instructions("cuda", program);
        assert!(real.len() > 50 && real == instructions("cuda-sim", program), "{program}");
    }
}

#[test]
fn the_profile_counts_each_threads_instructions() {
    let source = "#include <stdlib.h>
int main(int count, char **words) {
  int trips = atoi(words[1]);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 512; i++)
    for (volatile int trip = 0; trip < trips; trip++) continue;
}
";
    let space = Workspace::with(&[("count.c", source)]);
    space.ok(&format!("offramp cc {CUDA_SIM} -O2 count.c -o count"));
    let [few, more, most] = [100, 200, 300].map(|trips| {
        succeeds(space.line(&format!("./count {trips}")).env("OFFRAMP_PROFILE", "profile.json"));
        let profile: serde_json::Value = serde_json::from_str(&space.read("profile.json")).unwrap();
        profile["kernels"][0]["instructions"].as_u64().unwrap()
    });
    // A trip loads, adds, stores, loads, compares and branches.
    assert_eq!((more - few, most - more), (6 * 100 * 512, 6 * 100 * 512));
    assert!(succeeds(space.line("./count 1").env("OFFRAMP_PROFILE", "1")).stderr.contains("barriers   instructions"));
}

#[test]
fn directives_call_into_a_handwritten_file_and_a_shared_library() {
    let handwritten = r#"#include <stdio.h>
__global__ void add(int *values) { values[threadIdx.x] += threadIdx.x; }
extern "C" void add_on_device(int *values) { add<<<1, 4>>>(values), cudaDeviceSynchronize(); }
"#;
    let library = "void twice(int *values) {
#pragma acc parallel loop present(values[0:4])
  for (int i = 0; i < 4; i++) values[i] *= 2;
}
";
    let main = r#"#include <stdio.h>
void add_on_device(int *), twice(int *);
int main(void) {
  int values[4] = {1, 1, 1, 1};
#pragma acc data copy(values)
  {
#pragma acc host_data use_device(values)
    add_on_device(values);
    twice(values);
  }
  printf("%d %d\n", values[0], values[3]);
}
"#;
    let space = Workspace::with(&[("add.cu", handwritten), ("twice.c", library), ("main.c", main)]);
    space.ok(&format!("offramp cc {CUDA_SIM} -fPIC -shared twice.c -o libtwice.so"));
    space.ok(&format!("offramp cc {CUDA_SIM} main.c add.cu ./libtwice.so -o program"));
    assert_eq!(space.ok("./program").stdout, "2 8\n");
}

#[test]
fn objects_keep_to_their_backend() {
    let space = Workspace::with(&[("kernel.c", KERNEL)]);
    space.ok(&format!("offramp cc {CUDA_SIM} -c kernel.c"));
    succeeds(space.offramp("cc").args(["kernel.o", "-o", "program"]));
    assert_eq!(space.ok("./program").stdout, "42 on the device\n");
    let mixed = "`kernel.o` was built for cuda-sim sm_90, but this link is for cuda sm_90";
    space.fails("offramp cc --backend=cuda --arch=sm_90 kernel.o", 1, mixed);
    space.fails("offramp cc --backend=cuda-sim --arch=gfx90a kernel.c", 2, "`gfx90a` is a hip chip");
}

#[test]
fn compressed_ptx_is_named() {
    let space = Workspace::with(&[("own.cu", "__global__ void idle() {}\nint main() { idle<<<1, 1>>>(); }\n")]);
    succeeds(space.command("sh").args(["-c", r#""${NVCC:-nvcc}" -arch=sm_90 -Xfatbin=-compress-all -c own.cu"#]));
    space.ok(&format!("offramp c++ {CUDA_SIM} own.o -o program"));
    fails(&mut space.line("./program"), 1, "no readable PTX for `_Z4idlev` on sm_90");
}

#[test]
fn a_librarys_failure_stops_the_kernel() {
    let library = r#"#include <cstdlib>
#include <stdexcept>
template <class T> constexpr T checked(T way) {
  if (way == 2) throw std::domain_error("two");
  if (way == 3) std::abort();
  return way;
}
"#;
    let source = r#"#include <array>
#include <library.h>
#include <optional>
int main(int way, char **) {
  std::array<int, 1> one{};
  const std::optional<int> some = way == 4 ? std::nullopt : std::optional(1);
#pragma omp target map(way, one, some)
  way = checked(way) + some.value() + one[way == 5];
  return way != 2;
}
"#;
    let space = Workspace::with(&[("lib/library.h", library), ("a.cpp", source)]);
    for backend in ["sim", "cuda-sim"] {
        space.ok(&format!("offramp-cxx --backend={backend} -O2 -D_GLIBCXX_ASSERTIONS -isystem lib a.cpp"));
        space.ok("./a.out");
        (1..5).for_each(|count| space.fails(&format!("./a.out{}", " x".repeat(count)), 1, "a.cpp:8"));
    }
}

#[test]
fn a_librarys_calls_keep_their_overloads_or_are_refused() {
    let library = r#"#include <cmath>
#include <cstdlib>
template <class T> T max(T a, T b) { return a + b; }
template <class T> T sinpi(T) { return 7; }
inline int combined(int a, int b) { return max(a, b) + sinpi(0.5); }
inline double clamped(float x) { return fmax(x, 0) + sqrt(4); }
template <class T> double size(T x) { return abs(x); }
"#;
    let source = r#"#include <cstdio>
#include <library.h>
int main() {
  int one = 0;
#pragma omp target map(one)
  one = 1;
  std::printf("%d %g %g", combined(one, 2), clamped(1), size(VALUE));
}
"#;
    let space = Workspace::with(&[("lib/library.h", library), ("a.cpp", source)]);
    let prints = |flags: &str| {
        space.ok(&format!("offramp-cxx {flags} a.cpp"));
        space.ok("./a.out").stdout
    };
    for backend in ["sim", "cuda-sim", "hip --arch=gfx90a"] {
        assert_eq!(prints(&format!("--backend={backend} -isystem lib -DVALUE=-2")), "10 3 2");
    }
    let real = "--backend=sim -DVALUE=-2.5";
    space.fails(&format!("offramp-cxx {real} -isystem lib a.cpp"), 1, "the call of `abs` at lib/library.h:7");
    assert_eq!(prints(&format!("{real} -I lib")), "10 3 2");
    assert_eq!(prints(&format!("{real} -isystem lib -include stdlib.h")), "10 3 2.5");
}

#[test]
fn signed_integers_wrap_when_a_flag_says_so() {
    let source = r#"int main(int count, char **words) {
  int largest = 2147483646 + count, grows = 1;
#pragma omp target teams distribute parallel for reduction(&& : grows)
  for (int i = 0; i < 4; i++) grows = grows && largest + 1 > largest;
  return grows;
}
"#;
    let space = Workspace::with(&[("a.c", source)]);
    assert!(space.ok("offramp-cc --backend=cuda-sim -O2 -fwrapv a.c").stderr.contains("kernels are slow"));
    space.ok("./a.out");
}

#[test]
fn a_virtual_call_on_an_object_from_the_host_stops_with_its_line() {
    let source = "struct Law { virtual int at() const { return 1; } };\nint use(Law &law) {\n  int got;\n\
        #pragma omp target map(from: got) map(to: law)\n  got = law.at();\n  return got;\n}\n\
        int main() { Law law; return use(law) - 1; }\n";
    let space = Workspace::with(&[("a.cpp", source)]);
    space.fails("offramp run --backend=cuda-sim a.cpp", 1, "a.cpp:5: error: assertion `this calls a virtual function");
}
