use std::fs::File;

use crate::{KERNEL, PLAIN, Workspace, succeeds};

#[test]
fn an_unchanged_file_gives_the_host_compilers_object() {
    let space = Workspace::with(&[("src/a.c", PLAIN)]);
    space.ok("offramp cc -O2 -c src/a.c");
    space.ok("gcc -O2 -fopenmp -c src/a.c -o gcc.o");
    space.ok("cmp a.o gcc.o");
}

#[test]
fn a_source_with_kernels_gives_one_object() {
    let space = Workspace::with(&[("a.c", KERNEL)]);
    space.ok("offramp cc -std=c89 -pedantic -Wall -Wstrict-prototypes -flto -O2 -c a.c");
    assert_eq!(space.listing(), ["a.c", "a.o"]);
    space.ok("offramp cc -lgomp a.o");
    assert_eq!(space.ok("./a.out").stdout, "42 on the device\n");
}

#[test]
fn cxx_reads_a_c_file_as_cxx_and_takes_an_old_standard() {
    let space = Workspace::with(&[("a.c", &format!("template <class> struct Only;\n{KERNEL}"))]);
    space.ok("offramp c++ -std=c++11 -pedantic-errors a.c -o program");
    assert_eq!(space.ok("./program").stdout, "42 on the device\n");
}

#[test]
fn odd_file_names_are_only_names() {
    let space = Workspace::with(&[("a dir/$(it's), \"odd\".c", KERNEL)]);
    succeeds(space.line("offramp cc -o 'the program'").arg("a dir/$(it's), \"odd\".c"));
    assert_eq!(space.ok("'./the program'").stdout, "42 on the device\n");
}

#[test]
fn libraries_link_in_the_order_given() {
    let main = "int value(void);\nint main(void) { return value(); }\n";
    let space = Workspace::with(&[("main.c", main), ("three.c", "int value(void) { return 3; }\n")]);
    space.write("four.c", "int value(void) { return 4; }\n");
    space.write("inputs", "-L . -lfour\n'libthree.a'");
    space.ok("offramp cc -c three.c four.c");
    space.ok("ar rcs libthree.a three.o");
    space.ok("ar rcs libfour.a four.o");
    space.ok("offramp cc main.c @inputs");
    space.fails("./a.out", 4, "");
    space.fails("offramp cc -L. -lthree main.c", 1, "value");
}

#[test]
fn both_models_are_defined_unless_one_is_named() {
    let space = Workspace::with(&[("a.c", "_OPENMP _OPENACC\n")]);
    for (flags, text) in [("", "201811 201811"), ("-fopenmp", "201811 _OPENACC"), ("-fopenacc", "_OPENMP 201811")] {
        assert_eq!(space.ok(&format!("offramp cc -E -P a.c {flags}")).stdout.trim(), text);
    }
}

#[test]
fn a_depfile_names_the_original_files() {
    let source = format!("#include \"config.h\"\n{KERNEL}");
    let space = Workspace::with(&[("a.c", &source), ("include/config.h", ""), ("out/kept", "")]);
    space.ok("offramp cc -c a.c -Iinclude -MMD -MP -o out/a.o");
    assert_eq!(
        space.read("out/a.d").split_whitespace().collect::<Vec<_>>(),
        ["out/a.o:", "a.c", "include/config.h", "include/config.h:"]
    );
    space.ok("offramp cc -c a.c -Iinclude -MD -MT goal -MF deps");
    assert!(space.read("deps").starts_with("goal: a.c") && space.read("deps").contains("stdio.h"));
    assert!(!space.read("deps").contains("omp.h"), "the cache may be deleted");
    assert_eq!(space.ok("offramp cc -MM a.c -Iinclude").stdout, "a.o: a.c include/config.h\n");
}

#[test]
fn standard_input_is_a_source() {
    let space = Workspace::with(&[("text", KERNEL)]);
    succeeds(space.line("offramp cc -x c -").stdin(File::open(space.path("text")).unwrap()));
    assert_eq!(space.ok("./a.out").stdout, "42 on the device\n");
}

#[test]
fn a_failure_keeps_the_old_output_and_reports_every_source() {
    let refused = "void f(int x) {\n#pragma omp target nonsense(x)\n  x++;\n}\n";
    let space = Workspace::with(&[("a.c", refused), ("b.c", "int broken = ;\n"), ("a.o", "old"), ("b.o", "old")]);
    space.fails("offramp cc -c a.c b.c", 1, "a.c:2:20");
    space.fails("offramp cc -c a.c b.c", 1, "b.c:1:");
    assert_eq!([space.read("a.o"), space.read("b.o")], ["old", "old"]);
    assert_eq!(space.listing(), ["a.c", "a.o", "b.c", "b.o"]);
}

#[test]
fn a_source_is_never_overwritten() {
    let space = Workspace::with(&[("a.c", "#include \"a.h\"\n"), ("a.h", PLAIN)]);
    for line in ["a.c -o ./a.c", "-c a.c -o a.c", "-E a.c -o a.c", "-c a.c -MD -MF a.c", "-c a.c -o a.h", "a.c -o a.h"]
    {
        space.fails(&format!("offramp cc {line}"), 2, "would overwrite");
    }
    assert_eq!([space.read("a.c"), space.read("a.h")], ["#include \"a.h\"\n", PLAIN]);
}

#[test]
fn what_cannot_be_compiled_is_named() {
    let space = Workspace::with(&[("a.c", KERNEL), ("a.cu", KERNEL), ("binary.c", "\0")]);
    for (line, message) in [
        ("-c absent.c", "cannot read `absent.c`"),
        ("-c binary.c", "NUL"),
        ("-c a.cu", "a.cu:5:"),
        ("-S a.c", "holds device code"),
        ("-c a.c -o absent/a.o", "cannot write `absent/a.o`"),
    ] {
        space.fails(&format!("offramp cc {line}"), 1, message);
    }
}

#[test]
fn a_changed_system_header_is_read_again() {
    let source = "#include <mode.h>\nvoid f(int x) {\n#if MODE == 22\n#pragma omp target nonsense\n#endif\n  x++;\n}\n";
    let space = Workspace::with(&[("a.c", source), ("system/mode.h", "#define MODE 1\n")]);
    space.ok("offramp cc -isystem system -c a.c");
    space.write("system/mode.h", "#define MODE 22\n");
    space.fails("offramp cc -isystem system -c a.c", 1, "error[unknown-clause]");
}

#[test]
fn queries_go_to_the_host_compiler() {
    let space = Workspace::new();
    assert_eq!(space.ok("offramp c++ -dumpmachine").stdout, space.ok("g++ -dumpmachine").stdout);
}

#[test]
fn probes_get_a_compilers_answers() {
    let space = Workspace::with(&[("a.c", PLAIN)]);
    let version = space.ok("offramp-cc --version a.c").stdout;
    assert!(version.starts_with(&space.ok("gcc --version").stdout) && version.contains("offramp"));
    assert!(space.ok("offramp-cc -Wl,--version").stdout.contains("GNU"));
    assert!(space.ok("offramp-cxx -dM -E -").stdout.contains("#define __cplusplus"));
    assert_eq!(space.listing(), ["a.c"]);
}

#[test]
fn other_vendors_flags_offload_unless_they_name_the_host() {
    let space = Workspace::with(&[("a.c", KERNEL), ("flags", "--backend=sim -mp=gpu -gpu=cc80 -Minline")]);
    for (flags, place) in [
        ("@flags", "device"),
        ("-fopenmp=libomp -fopenmp-targets=amdgcn-amd-amdhsa -Xopenmp-target -march=gfx90a -lomptarget", "device"),
        ("-fopenmp -foffload=disable", "host"),
    ] {
        assert_eq!(space.ok(&format!("offramp-cc {flags} a.c")).stderr, "");
        assert_eq!(space.ok("./a.out").stdout, format!("42 on the {place}\n"));
    }
}

#[test]
fn a_model_that_the_flags_leave_off_is_not_dropped_quietly() {
    let space = Workspace::with(&[("a.c", KERNEL)]);
    space.fails("offramp-cc -fopenacc --deny warnings -c a.c", 1, "add `-fopenmp`");
    space.write("b.f90", "!$acc serial\nx = 1\n!$acc end serial\nend\n");
    space.fails("offramp-fc -fopenmp --deny warnings -c b.f90", 1, "add `-fopenacc`");
}

#[test]
fn a_region_in_a_system_folder_is_translated() {
    let space = Workspace::with(&[("a.c", "#include <outer.h>\n"), ("system/inner.h", KERNEL)]);
    space.write("system/outer.h", "#include \"inner.h\"\n");
    space.ok("offramp-cc -isystem system a.c");
    assert_eq!(space.ok("./a.out").stdout, "42 on the device\n");
}

#[test]
fn a_plain_file_costs_one_run_of_the_host_compiler() {
    let source = "#include <limits.h>\n#if INT_MAX > 1\nvoid f(void) {\n#pragma omp parallel\n;}\n#endif\n";
    let gcc = "#!/bin/sh\necho >>runs\nPATH=${PATH#*:} exec gcc \"$@\"\n";
    let space = Workspace::with(&[("a.c", source), ("bin/gcc", gcc)]);
    space.ok("sh -c 'chmod +x bin/gcc; PATH=$PWD/bin:$PATH offramp-cc -MD -c a.c'");
    assert_eq!(space.read("runs"), "\n");
    assert!(space.read("a.d").starts_with("a.o: a.c"));
}

#[test]
fn simultaneous_builds_of_one_source_give_the_same_bytes() {
    let space = Workspace::with(&[("a.c", KERNEL)]);
    space.write("Makefile", ".PHONY: all\nall: 1.o 2.o 3.o\n%.o:\n\tofframp-cc -g -c a.c -o $@\n");
    space.ok("make -j3");
    space.ok("sh -c 'cmp 1.o 2.o && cmp 1.o 3.o'");
}

#[test]
fn coverage_counts_the_host_code_of_a_translated_file() {
    let space = Workspace::with(&[("a.c", KERNEL), ("out/kept", "")]);
    space.ok("offramp-cc --coverage -c a.c -o out/a.o");
    space.ok("offramp-cc --coverage out/a.o");
    assert_eq!(space.ok("./a.out").stdout, "42 on the device\n");
    assert_eq!(space.ok("ls out").stdout, "a.gcda\na.gcno\na.o\nkept\n");
}
