//! What builds that were written for other compilers bring with them: flags, host compilers and `offramp.toml`.

use std::os::unix::fs::PermissionsExt;

use crate::workspace::Workspace;
use crate::{KERNEL, LARGE_TILES, fails, succeeds};

#[test]
fn the_flags_of_nvc_and_clang_build_a_program() {
    let nvc = "-mp=gpu -cuda -Mcuda=cc80 -cudalib=cublas,cufft:callback -acclibs -gopt --c++17 --gnu_extensions \
        --diag_suppress=177 --diag_suppress 550 -fast -Mflushz -Mnouniform -Mbounds -Ktrap=fp -c++libs -R/usr/lib";
    let clang = "-fopenmp -fcolor-diagnostics -ferror-limit=3 -gline-tables-only -ffp-model=fast -flto=thin -Weverything \
        -Qunused-arguments -mllvm -inline-threshold=100 -stdlib=libstdc++ -fno-vectorize -Xarch_host -O2";
    let space = Workspace::with(&[("a.cpp", KERNEL)]);
    for flags in [nvc, clang] {
        assert_eq!(space.ok(&format!("offramp c++ {flags} a.cpp")).stderr, "", "{flags}");
        assert_eq!(space.ok("./a.out").stdout, "42 on the device\n");
    }
    space.ok(&format!("offramp c++ --backend cuda {nvc} a.cpp"));
    space.ok(&format!("offramp c++ --backend hip {clang} a.cpp"));
}

#[test]
fn nvfortrans_flags_keep_their_meaning() {
    let program = "call count; call count\nopen (1, file='n', access='stream')\nwrite (1) 1\nprint '(i0)', len('\\n')\nend\n\
        subroutine count\ninteger :: n\nn = n + 1\nprint '(i0)', n\nend\n";
    let space = Workspace::with(&[("a.f90", program)]);
    space.ok("offramp fc -acc -Msave -Mnobackslash -byteswapio -Mnomain -module . a.f90");
    assert_eq!(space.ok("./a.out").stdout, "1\n2\n1\n");
    assert_eq!(space.read("n"), "\0\0\0\x01");
}

/// Compilers with a suffix, which log their use, and plain ones that fail.
fn with_second_gcc(files: &[(&str, &str)]) -> Workspace {
    let space = Workspace::with(files);
    for name in ["gcc", "g++", "gfortran"] {
        let (real, log) = (which::which(name).unwrap(), space.path("log"));
        let script = format!("#!/bin/sh\necho {name} \"$@\" >>{}\nexec {} \"$@\"\n", log.display(), real.display());
        for (file, text) in [(format!("other/{name}-99"), &*script), (format!("broken/{name}"), "#!/bin/sh\nexit 1\n")]
        {
            space.write(&file, text);
            std::fs::set_permissions(space.path(file), PermissionsExt::from_mode(0o755)).unwrap();
        }
    }
    space
}

#[test]
fn naming_one_host_compiler_chooses_all_three() {
    let space = with_second_gcc(&[("a.c", KERNEL), ("b.f90", "subroutine b\nend\n")]);
    let with_broken = "sh -c 'PATH=$PWD/broken:$PATH exec \"$@\"' sh env OFFRAMP_GXX=other/g++-99";
    space.ok(&format!("{with_broken} offramp cc --backend cuda --arch sm_90 -c a.c b.f90"));
    let log = space.read("log");
    assert!(["gcc ", "g++ ", "gfortran "].iter().all(|name| log.lines().any(|line| line.starts_with(name))), "{log}");
    space.ok("offramp translate --backend cuda --arch sm_90 --gcc-toolchain=other/gcc-99 a.c -o out");
    space.ok(&format!("{with_broken} make -C out build/a.c.o build/a.kernels.cu.o"));
}

#[test]
fn a_host_compiler_must_be_gccs() {
    let space = Workspace::with(&[("a.c", KERNEL)]);
    for (name, why) in [("g++-0", "not a program"), ("true", "not one of GCC's"), ("offramp-cxx", "not one of GCC's")] {
        fails(space.line("offramp cc -c a.c").env("OFFRAMP_GXX", name), 2, why);
    }
}

#[test]
fn each_source_is_compiled_with_its_own_configuration() {
    let space = Workspace::with(&[
        (
            "offramp.toml",
            "defines = ['N=1', 'M=2']\ninclude-dirs = ['inc']\narch = ['gfx90a', 'sm_80']\nallow = ['unsupported']",
        ),
        ("inc/part.h", "int part(void);\n"),
        (
            "main.c",
            "#include <stdio.h>\n#include \"part.h\"\nint main(void) { printf(\"%d %d %d\\n\", N, M, part()); }\n",
        ),
        ("lib/offramp.toml", "flags = ['-DN=7']"),
        ("lib/part.c", "int part(void) { return N; }\n"),
        ("kernel.c", KERNEL),
    ]);
    assert_eq!(space.ok("offramp run -w -DM=3 main.c lib/part.c").stdout, "1 3 7\n");
    space.ok("offramp translate --backend cuda main.c lib/part.c -o out");
    assert!(["ARCH = sm_80", "-DN=1", "-DN=7"].iter().all(|text| space.read("out/Makefile").contains(text)));
    space.ok("offramp cc -MD -c kernel.c");
    assert!(space.ok("readelf -p .comment kernel.o").stdout.contains("sim gfx90a"));
    assert!(space.read("kernel.d").contains("/offramp.toml\n"));
    space.write("offramp.toml", "colour = 1");
    space.fails("offramp cc -c main.c", 1, "offramp.toml");
}

#[test]
fn warnings_follow_the_configuration_and_w() {
    let space = Workspace::with(&[("a.c", LARGE_TILES)]);
    let compile = |flags: &str| space.line(&format!("offramp cc --arch gfx90a -fsyntax-only a.c {flags}"));
    assert!(succeeds(&mut compile("")).stderr.contains("shared-memory-limit"));
    assert_eq!(succeeds(&mut compile("-w")).stderr, "");
    space.write("offramp.toml", "deny = ['warnings']");
    fails(&mut compile(""), 1, "error[shared-memory-limit]");
    assert_eq!(succeeds(&mut compile("--allow shared-memory-limit")).stderr, "");
    for quiet in ["allow = ['shared-memory-limit']", "deny = ['warnings']\nexclude = ['a.c']"] {
        space.write("offramp.toml", quiet);
        assert_eq!(succeeds(&mut compile("")).stderr, "", "{quiet}");
    }
}
