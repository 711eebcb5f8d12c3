//! C++ whose device code lies in headers.

use crate::workspace::Workspace;

const MAIN: &str = "#include \"library.h\"\n#include <cstdio>\nint main(int argc, char **) {\n  int got;\n\
    #pragma omp target map(from: got)\n  got = answer(argc);\n  printf(\"%d\\n\", got);\n}\n";

#[test]
fn a_kernel_runs_its_own_copy_of_an_inline_function() {
    let header = "inline int answer(int) {\n#ifdef __NVPTX__\n  return 2;\n#else\n  return 1;\n#endif\n}\n";
    let other = "#include \"library.h\"\nint other() { return answer(0); }\n";
    let space = Workspace::with(&[("library.h", header), ("main.cpp", MAIN), ("other.cpp", other)]);
    assert_eq!(space.ok("offramp run --backend=sim -O0 other.cpp main.cpp").stdout, "2\n");
}

#[test]
fn a_headers_host_path_stops_the_kernel_only_if_it_is_taken() {
    let header = "#include <iostream>\ntemplate <class T> T answer(T x) {\n  if (x == 1) return 7;\n  std::cin >> x;\n  return x;\n}\n";
    let space = Workspace::with(&[("library.h", header), ("main.cpp", MAIN)]);
    let built = space.ok("offramp c++ --backend=sim main.cpp");
    assert!(built.stderr.contains("a kernel stops if it gets here"), "{}", built.transcript);
    assert_eq!(space.ok("./a.out").stdout, "7\n");
    space.fails("./a.out more", 1, "library.h:4: error");
}

#[test]
fn a_headers_host_path_that_is_always_taken_is_refused() {
    let header = "#include <iostream>\ntemplate <class T> T answer(T x) {\n  std::cin >> x;\n  return x;\n}\n";
    let space = Workspace::with(&[("library.h", header), ("main.cpp", MAIN)]);
    space.fails("offramp c++ --backend=sim main.cpp", 1, "library.h:3:8");
}

#[test]
fn device_macros_that_change_a_constant_stay_undefined() {
    let header = "#ifdef __NVPTX__\nconst int width = 32;\n#else\nconst int width = 1;\n#endif\n\
        inline int answer(int) {\n#ifdef __NVPTX__\n  return -width;\n#else\n  return width;\n#endif\n}\n";
    let space = Workspace::with(&[("library.h", header), ("main.cpp", MAIN)]);
    let ran = space.ok("offramp run --backend=sim main.cpp");
    assert!(ran.stdout == "1\n" && ran.stderr.contains("takes the host's branches"), "{}", ran.transcript);
}

#[test]
fn a_selector_sees_the_vendor_that_is_built_for() {
    let header = "inline int answer(int) { return 0; }\n#pragma omp begin declare variant match(device = {arch(amdgcn)})\n\
        inline int answer(int) { return 64; }\n#pragma omp end declare variant\n";
    let space = Workspace::with(&[("library.h", header), ("main.cpp", MAIN)]);
    assert_eq!(space.ok("offramp run --backend=sim --arch=gfx90a main.cpp").stdout, "64\n");
    assert_eq!(space.ok("offramp run --backend=sim --arch=sm_90 main.cpp").stdout, "0\n");
}
