//! Kernels in shared libraries and plug-ins, which must all see one present table.

use crate::{KERNEL, Workspace, succeeds};

const MAPS: &str = "void put(int *x) {\n#pragma acc enter data copyin(x[0:1])\n}\n";
const DOUBLES: &str = r#"#include <openacc.h>
extern "C" int twice(int *x) {
  int result = 0;
#pragma acc serial present(x[0:1]) copyout(result)
  result = 2 * x[0];
  return acc_is_present(x, sizeof *x) ? result : -1;
}
"#;

/// The host's copy changes after it is mapped, so 42 can only come from the device's.
const LINKS: &str = r#"#include <stdio.h>
int relay(int *x);
int main(void) {
  int x = 21;
#pragma acc data copyin(x)
  {
    x = 0;
    printf("%d\n", relay(&x));
  }
}
"#;

const LOADS: &str = r#"#include <dlfcn.h>
#include <stdio.h>
int main(void) {
  int x = 21;
#ifdef _OPENACC
#pragma acc enter data copyin(x)
#else
  void *first = dlopen("./libput.so", RTLD_NOW | RTLD_LOCAL);
  ((void (*)(int *))dlsym(first, "put"))(&x);
  dlclose(first);
#endif
  x = 0;
  printf("%d\n", ((int (*)(int *))dlsym(dlopen("./libtwice.so", RTLD_NOW | RTLD_LOCAL), "twice"))(&x));
}
"#;

fn with_libraries(target: &str) -> Workspace {
    let space = Workspace::with(&[("put.c", MAPS), ("twice.cpp", DOUBLES), ("links.c", LINKS), ("loads.c", LOADS)]);
    space.write("relay.c", "int twice(int *);\nint relay(int *x) { return twice(x); }\n");
    space.write("exports", "{ global: put; twice; local: *; };\n");
    let shared = format!("offramp-cc {target} -shared -fPIC");
    space.ok(&format!("{shared} put.c -Wl,--version-script=exports -o libput.so"));
    space.ok(&format!("{shared} twice.cpp -Wl,--version-script=exports,-Bsymbolic,-z,defs -o libtwice.so"));
    space.ok(&format!("{shared} relay.c -L. -ltwice -Wl,-rpath,$ORIGIN -o librelay.so"));
    space
}

#[test]
fn libraries_and_plugins_share_one_present_table() {
    let space = with_libraries("");
    // libgomp defines `acc_is_present` too, and in the last program it is loaded first.
    for build in ["offramp-cc links.c ./librelay.so", "offramp-cc loads.c", "gcc loads.c -Wl,--no-as-needed -lgomp"] {
        space.ok(build);
        let run = succeeds(space.line("./a.out").env("OFFRAMP_PROFILE", "1"));
        assert_eq!((&*run.stdout, run.stderr.matches("offramp profile").count()), ("42\n", 1), "{build}");
    }
}

#[test]
fn a_second_runtime_is_refused_with_the_remedy() {
    let space = with_libraries("");
    // The program is linked against a library with no kernels, which is replaced afterwards.
    space.write("plain.c", "int relay(int *x) { return *x; }\n");
    space.ok("gcc -shared -fPIC plain.c -o libplain.so");
    space.ok("offramp-cc links.c ./libplain.so -o alone");
    space.ok("offramp-cc links.c ./libplain.so -shared-libofframp -o sharing");
    space.ok("cp librelay.so libplain.so");
    space.fails("./alone", 1, "-shared-libofframp");
    assert_eq!(space.ok("./sharing").stdout, "42\n");
}

/// A kernel is known only to the copy of the vendor's library that it was registered with.
#[test]
fn all_parts_share_the_vendors_library() {
    for (target, library) in [("--backend=cuda --arch=sm_90", "libcudart.so"), ("--backend=hip", "libamdhip64.so")] {
        let space = with_libraries(target);
        space.ok(&format!("offramp-cc {target} links.c ./librelay.so"));
        assert!(space.ok("readelf -d libtwice.so").stdout.contains(library));
        assert!(!space.ok("nm --defined-only a.out").stdout.contains("offramp_begin"));
        assert_eq!(succeeds(space.line("./a.out").env("OMP_TARGET_OFFLOAD", "disabled")).stdout, "0\n");
    }
}

#[test]
fn a_link_takes_its_target_from_the_objects_and_refuses_a_mix() {
    let space = Workspace::with(&[("a.c", KERNEL)]);
    space.ok("offramp-cc --arch=gfx90a -c a.c");
    space.ok("ar rcs liba.a a.o");
    assert_eq!(succeeds(space.line("offramp-cc -L. -la").env_remove("OFFRAMP_BACKEND")).stderr, "");
    assert_eq!(space.ok("./a.out").stdout, "42 on the device\n");
    space.fails("offramp-cc --arch=sm_90 a.o", 1, "`a.o` was built for sim gfx90a");
}

#[test]
fn a_file_that_gcc_compiled_waits_for_deferred_regions() {
    let start = r#"void start(int *a, int value) {
#pragma omp target map(from : a[0:1]) nowait depend(out : a[0])
  a[0] = value;
}
"#;
    let plain = r#"#include <stdio.h>
void start(int *a, int value);
int main(void) {
  static int a[1];
  start(a, 1);
#pragma omp taskwait
  printf("%d", a[0]);
#pragma omp taskgroup
  start(a, 2);
  printf("%d", a[0]);
  start(a, 3);
#pragma omp task depend(in : a[0])
  printf("%d", a[0]);
  start(a, 4);
#pragma omp barrier
  printf("%d", a[0]);
}
"#;
    let space = Workspace::with(&[("start.c", start), ("plain.c", plain)]);
    space.ok("gcc -fopenmp -c plain.c");
    space.ok("offramp-cc -fPIC -c start.c");
    space.ok("offramp-cc start.o plain.o -o whole");
    space.ok("offramp-cc -shared start.o -o libstart.so");
    space.ok("gcc -fopenmp plain.o ./libstart.so -o shared");
    space.ok("gcc -fopenmp -shared -fPIC plain.c -Dmain=waits -o libplain.so");
    space.write("main.c", "int waits(void);\nint main(void) { waits(); }\n");
    space.ok("offramp-cc main.c start.o ./libplain.so -o calling");
    for program in ["./whole", "./shared", "./calling"] {
        assert_eq!(space.ok(program).stdout, "1234", "{program}");
    }
}
