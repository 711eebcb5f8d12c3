//! These build with the real compilers, and run the host version of each region.

use std::process::Command;

use crate::workspace::{OFFRAMP, ROOT};
use crate::{KERNEL, Workspace, succeeds};

const CALLER: &str = r#"#include <omp.h>
#include <stdio.h>
#include "twice.h"
int main(void) {
  int x = 21, threads = 0;
#pragma omp target map(tofrom: x)
  x = twice(x);
#pragma omp parallel num_threads(3) reduction(+: threads)
  threads += omp_get_thread_num();
  printf("%d %d %d\n", x, threads, describe());
  return 0;
}
"#;

const HEADER: &str = r#"#ifdef __cplusplus
extern "C" {
#endif
#pragma omp declare target
int twice(int x);
#pragma omp end declare target
int describe(void);
#ifdef __cplusplus
}
#endif
"#;

const CALLEE: &str = r#"#include <omp.h>
#include <stdio.h>
#include "twice.h"
struct float4 { int factor; };
int twice(int x) { return TIMES(x, float4{2}.factor); }
int describe() {
  int threads = 0;
#pragma omp parallel num_threads(4) reduction(+: threads)
  threads += omp_get_thread_num();
  puts(TEXT);
  return threads;
}
"#;

/// Defines `twice` again, so a link that takes it from the archive fails.
const UNUSED: &str = "#include \"twice.h\"\nint twice(int x) { return -x; }\n";
const MACROS: [&str; 3] = ["-DTIMES(a,b)=a*b", r#"-DTEXT="$HOME, `id` 'x' \"y\" \\ #""#, "-Iinclude, $x"];
const PRINTED: &str = "$HOME, `id` 'x' \"y\" \\ #\n42 3 6\n";

fn sources() -> Workspace {
    Workspace::with(&[
        ("main.c", CALLER),
        ("include, $x/twice.h", HEADER),
        ("$(call).cpp", CALLEE),
        ("unused.c", UNUSED),
    ])
}

fn without_gpu(command: &mut Command) -> &mut Command {
    command.envs([("CUDA_VISIBLE_DEVICES", "-1"), ("HIP_VISIBLE_DEVICES", "-1")])
}

fn links_through_an_archive(target: &str) {
    let space = sources();
    succeeds(space.line(&format!("offramp cc {target} -O2 -g -Wall -c '$(call).cpp' unused.c")).args(MACROS));
    space.ok("ar rcs libtwice.a '$(call).o' unused.o");
    succeeds(space.line(&format!("offramp cc {target} main.c -L. -ltwice")).args(MACROS));
    assert_eq!(succeeds(without_gpu(&mut space.line("./a.out"))).stdout, PRINTED);
}

fn builds_a_folder_without_the_sources(target: &str) {
    let space = sources();
    succeeds(space.line(&format!("offramp translate {target} main.c '$(call).cpp' -o out")).args(MACROS));
    space.ok("rm -r main.c '$(call).cpp' 'include, $x'");
    space.ok("mv out 'moved out'");
    space.ok("make -j2 -C 'moved out'");
    assert_eq!(succeeds(without_gpu(&mut space.line("'moved out/program'"))).stdout, PRINTED);
}

#[test]
fn nvcc_links_device_code_through_an_archive() {
    links_through_an_archive("--backend=cuda --arch=sm_80,sm_90");
}

#[test]
fn hipcc_links_device_code_through_an_archive() {
    links_through_an_archive("--backend=hip --arch=gfx908,gfx90a");
}

#[test]
fn a_cuda_folder_builds_alone() {
    builds_a_folder_without_the_sources("--backend=cuda --arch=sm_90");
}

#[test]
fn a_hip_folder_builds_alone() {
    builds_a_folder_without_the_sources("--backend=hip --arch=gfx90a");
}

#[test]
fn the_gpu_kit_builds_its_programs_and_fails_them_without_a_gpu() {
    let space = Workspace::with(&[("answer.c", &KERNEL.replace("\"%d on the %s\\n\"", "\"PASS\\n\""))]);
    succeeds(space.command(format!("{ROOT}/testsuite/scripts/make-gpu-kit")).args([OFFRAMP, "kit", "answer.c"]));
    let run = crate::workspace::finish(without_gpu(&mut space.line("kit/run --backend cuda --arch sm_90"))).unwrap();
    assert!(run.code == Some(1) && run.stdout.contains("FAIL (exit"), "{}", run.transcript);
    assert!(space.ok("kit/run --backend cuda --arch sm_90 --build-only").stdout.contains("2 passed, 0 failed"));
}

#[test]
fn objects_repeat_and_are_relocatable_only_if_they_must_be() {
    let space = Workspace::with(&[("a.c", KERNEL)]);
    for (target, marker) in [("--backend=cuda --arch=sm_90", "__nv_relfatbin"), ("--backend=hip", "OFFLOAD_BUNDLE__")] {
        space.ok(&format!("offramp-cc {target} -g -c a.c -o first.o"));
        space.ok(&format!("offramp-cc {target} -g -c a.c"));
        space.ok("cmp a.o first.o");
        assert!(!space.ok("readelf -SW a.o").stdout.contains(marker));
    }
}

#[test]
fn nvcc_reports_at_the_users_line() {
    let source = "void f(int *p) {\n#pragma omp target map(p[0:1])\n  {\n    p[0] = 1;\n    p[0] = p / 2;\n  }\n}\n";
    let space = Workspace::with(&[("a.cpp", source)]);
    space.fails("offramp-cxx --backend=cuda -c a.cpp", 1, "a.cpp(5): error");
}

const LIBRARY: &str = r#"#include <stdexcept>
double slow(double);
extern "C" double legacy(double);
constexpr double table[3] = {1, 2, 3};
template <class T> constexpr T calls(T x) { return x < 0 ? slow(x) + legacy(x) : x; }
template <class T> constexpr T reads(T x) { return table[int(x)]; }
template <class T> constexpr T deep(T x) { return reads(x); }
template <class T> constexpr bool overflows(T x) { return __builtin_mul_overflow(x, x, &x); }
template <class T> constexpr T sound(T x) {
  if (x < 0) throw std::domain_error("slow(\"");
  for (const T *at = &x; at != &x + 1; at++) x += __builtin_fabs(*at) + __builtin_popcount(int(x));
  return x;
}
"#;

#[test]
fn a_system_header_is_judged_like_the_users_own() {
    let source = "#include <library.h>\nvoid f(double *p) {\n#pragma omp target map(p[0:3])\n  \
        p[0] = calls(p[0]) + deep(p[1]) + overflows(int(p[2]));\n}\n";
    let space = Workspace::with(&[("lib/library.h", LIBRARY), ("a.cpp", source)]);
    let messages = ["-I", "-isystem"]
        .map(|search| space.ok(&format!("offramp-cxx --backend=cuda --arch=sm_90 {search} lib -c a.cpp")).stderr);
    assert!(messages[0].contains("device code calls `slow`") && messages[0] == messages[1], "{messages:?}");
}

#[test]
fn every_name_that_the_toolkits_declare_is_listed() {
    succeeds(&mut Workspace::new().command(format!("{ROOT}/testsuite/scripts/vendor-names")));
}

#[test]
fn a_critical_section_under_hipcc_excludes_those_under_gcc() {
    let sections = r#"#include <unistd.h>
#define ADD(n) { int seen = n; usleep(500); n = seen + 1; }
void NAME(volatile int *counts) {
#pragma omp critical(counter)
  ADD(counts[0])
#pragma omp critical
  ADD(counts[1])
}
"#;
    let main = r#"#include <stdio.h>
extern "C" void plain(volatile int *);
int main() {
  volatile int counts[2];
#pragma omp target map(from : counts)
  counts[0] = counts[1] = 0;
#pragma omp parallel for num_threads(4) schedule(static, 1)
  for (int i = 0; i < 60; i++) (i % 2 ? plain : own)(counts);
  printf("%d %d\n", counts[0], counts[1]);
}
"#;
    let (plain, own) = (sections.replace("NAME", "plain"), sections.replace("NAME", "own") + main);
    let space = Workspace::with(&[("plain.c", &plain), ("main.cpp", &own)]);
    space.ok("offramp-cc --backend=hip -c plain.c");
    space.ok("offramp-cxx --backend=hip main.cpp plain.o");
    assert_eq!(space.ok("env OMP_TARGET_OFFLOAD=disabled ./a.out").stdout, "60 60\n");
}

#[test]
fn a_system_header_may_throw_pass_tags_and_serve_the_host() {
    let source = r#"#include <array>
#include <library.h>
#include <optional>
double f(double *p) {
#pragma omp target map(p[0:3])
  p[0] = sound(p[0]) + std::optional(p[1]).value() + (std::array{p[1], p[2]} < std::array{p[2], p[0]});
  return calls(p[0]) + deep(p[1]);
}
"#;
    let space = Workspace::with(&[("lib/library.h", LIBRARY), ("a.cpp", source)]);
    space.ok("offramp-cxx --backend=cuda --arch=sm_90 -std=c++20 -D_GLIBCXX_ASSERTIONS -isystem lib -c a.cpp");
}

#[test]
fn host_code_in_an_operator_that_a_library_calls_is_refused() {
    let source = r#"#include <algorithm>
#include <cstdlib>
template <class T> struct Die {
  T face;
  constexpr bool operator<(const Die &other) const { return face + rand() < other.face; }
};
void f(int *p) {
#pragma omp target map(p[0:2])
  p[0] = std::min(Die<int>{p[0]}, Die<int>{p[1]}).face;
}
"#;
    let space = Workspace::with(&[("a.cpp", source)]);
    space.fails("offramp-cxx --backend=cuda --arch=sm_90 -c a.cpp", 1, "a.cpp:5:68");
}
