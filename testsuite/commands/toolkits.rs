//! Compilers as clusters install them, and versions that differ from the ones at hand.

use std::os::unix::fs::PermissionsExt;
use std::process::Command;

use crate::{KERNEL, Workspace, succeeds, workspace};

impl Workspace {
    fn write_script(&self, name: &str, body: &str) {
        self.write(name, &format!("#!/bin/sh\n{body}\n"));
        std::fs::set_permissions(self.path(name), PermissionsExt::from_mode(0o755)).unwrap();
    }

    /// A command that takes `bin/NAME` for each compiler, and has no variable that names a toolkit.
    fn with_wrappers(&self, line: &str) -> Command {
        let hidden = "OFFRAMP_NVCC OFFRAMP_HIPCC NVCC HIPCC CUDA_HOME CUDA_PATH ROCM_PATH HIP_PATH";
        self.line(&format!("sh -c 'unset {hidden}; PATH=$PWD/bin:$PATH; {line}'"))
    }

    /// The path of the real compiler, as the other tests find it.
    fn real(&self, name: &str) -> String {
        let variable = format!("OFFRAMP_{}", name.to_uppercase());
        self.ok(&format!("sh -c 'command -v \"${{{variable}:-{name}}}\"'")).stdout.trim().to_owned()
    }
}

#[test]
fn a_wrapper_of_nvcc_is_asked_for_its_toolkit() {
    let space = Workspace::with(&[("a.c", KERNEL)]);
    space.write_script("bin/nvcc", &format!("exec '{}' \"$@\"", space.real("nvcc")));
    succeeds(&mut space.with_wrappers("offramp cc --backend=cuda a.c"));
    space.ok("offramp translate --backend=cuda a.c -o out");
    let recipes = succeeds(&mut space.with_wrappers("make -n -C out")).stdout;
    assert!(recipes.contains("/libcudart_static.a") || space.real("nvcc").starts_with("/usr/bin"), "{recipes}");
}

#[test]
fn a_wrapper_of_hipcc_is_asked_for_its_toolkit() {
    let header = "#error the wrapped toolkit\n";
    let space = Workspace::with(&[("a.c", KERNEL), ("rocm/include/hip/hip_runtime_api.h", header)]);
    space.ok("offramp cc --backend=hip -c a.c");
    space.ok("offramp translate --backend=hip a.c -o out");
    let answer = format!("Found HIP installation: {}, version 6.4.0", space.path("rocm").display());
    space.write_script("bin/hipcc", &format!("echo '{answer}' >&2"));
    crate::fails(&mut space.with_wrappers("offramp cc a.o --backend=hip"), 1, "the wrapped toolkit");
    crate::fails(&mut space.with_wrappers("make -C out runtime"), 2, "the wrapped toolkit");
}

const CALLS_ACROSS: [(&str, &str); 3] = [
    ("twice.h", "#pragma omp declare target\nint twice(int);\n#pragma omp end declare target\n"),
    ("twice.c", "#include \"twice.h\"\nint twice(int x) { return 2 * x; }\n"),
    ("main.c", "#include \"twice.h\"\nint main(void) {\n  int x = 0;\n#pragma omp target\n  x = twice(x);\n}\n"),
];

/// Put before HIP's library, it shows which kernels a program registers.
const REGISTRY: &str = r#"#include <stdio.h>
void **__hipRegisterFatBinary(void *code) { return code; }
void __hipRegisterFunction(void **code, void *stub, char *name) { printf("kernel %s\n", name); }
void __hipRegisterVar(void) {}
void __hipUnregisterFatBinary(void) {}
"#;

#[test]
fn hipcc_registers_kernels_that_its_new_offload_driver_compiled() {
    let space = Workspace::with(&CALLS_ACROSS);
    // An old hipcc adds shared libraries to every link, which a partial one cannot take.
    ["lib/libgcc_s.a", "lib/libamdhip64.a"].iter().for_each(|name| space.write(name, "!<arch>\n"));
    let (real, stand_ins) = (space.real("hipcc"), space.path("lib").display().to_string());
    let flags = format!("--offload-new-driver -Wno-unused-command-line-argument -L{stand_ins}");
    space.write_script("bin/hipcc", &format!("exec '{real}' {flags} \"$@\""));
    space.write("registry.c", REGISTRY);
    space.ok("gcc -shared -fPIC registry.c -o registry.so");
    succeeds(&mut space.with_wrappers("offramp cc --backend=hip -c main.c twice.c"));
    space.ok("ar rcs libtwice.a twice.o");
    succeeds(&mut space.with_wrappers("offramp cc --backend=hip main.o libtwice.a"));
    space.ok("offramp translate --backend=hip main.c twice.c -o out");
    succeeds(&mut space.with_wrappers("make -j2 -C out"));
    for program in ["./a.out", "out/program"] {
        let run = space.ok(&format!("env LD_PRELOAD=./registry.so OMP_TARGET_OFFLOAD=disabled {program}"));
        assert!(run.stdout.contains("main_line_4"), "{}", run.transcript);
    }
}

#[test]
fn an_old_gfortran_is_refused_by_its_version() {
    let space = Workspace::with(&[("a.f90", "!$acc serial\n!$acc end serial\nend\n")]);
    space.write_script("bin/gfortran", "echo 11.4.0");
    crate::fails(&mut space.with_wrappers("offramp fc -c a.f90"), 1, "gfortran 11 is too old");
    space.ok("offramp translate --backend=hip a.f90 -o out");
    crate::fails(&mut space.with_wrappers("make -C out"), 2, "gfortran 11.4.0 is too old");
}

#[test]
fn a_bare_machine_is_given_one_libomp() {
    let space = Workspace::new();
    // apt-get fails once it has shown its list, so that nothing after it is installed.
    space.write_script("bin/apt-get", "test $1 = update || { echo \"$@\" >&2; exit 7; }");
    space.write_script("bin/sudo", "exec \"$@\"");
    space.write_script("bin/gcc", "echo absent");
    let mut install =
        space.with_wrappers(&format!("\"{}/testsuite/scripts/install-tools\" test bench", workspace::ROOT));
    let run = workspace::finish(&mut install).unwrap();
    let has = |package: &str| run.stderr.split_whitespace().any(|word| word == package);
    assert!(!(has("libomp5") && has("libomp-19-dev")), "{}", run.transcript);
    assert!(has("libopenmpi-dev"), "{}", run.transcript);
}
