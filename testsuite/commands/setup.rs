use std::os::unix::fs::PermissionsExt;

use crate::{KERNEL, Workspace, succeeds, workspace};

fn row<'a>(report: &'a str, subject: &str) -> &'a str {
    report.lines().find(|line| line.get(9..).is_some_and(|rest| rest.starts_with(subject))).unwrap_or_default()
}

#[test]
fn the_doctor_tries_what_it_finds_and_names_what_is_broken() {
    let space = Workspace::new();
    let run = workspace::finish(space.line("offramp doctor").env("OFFRAMP_HIPCC", "absent/hipcc")).unwrap();
    for subject in ["g++", "nvcc", "--backend=sim", "Fortran", "--backend=cuda"] {
        assert!(row(&run.stdout, subject).starts_with("ok"), "{subject}: {}", run.transcript);
    }
    assert!(row(&run.stdout, "hipcc").starts_with("BROKEN") && run.stdout.contains("OFFRAMP_HIPCC names"));
    assert_eq!((run.code, &*run.stderr), (Some(1), ""), "progress is for terminals");
}

#[test]
fn the_doctor_says_how_to_get_a_missing_compiler() {
    let space = Workspace::new();
    let run = workspace::finish(space.command("env").args(["PATH=absent", workspace::OFFRAMP, "doctor"])).unwrap();
    assert!(row(&run.stdout, "g++").starts_with("missing") && run.stdout.contains("apt install g++"), "{}", run.stdout);
    assert_eq!(run.code, Some(1));
}

#[test]
fn bash_completes_a_backend() {
    let space = Workspace::new();
    space.write("script", &space.ok("offramp completions bash").stdout);
    let ask = "source ./script; COMP_WORDS=(offramp run --backend s); COMP_CWORD=3; _offramp offramp s --backend; \
               echo $COMPREPLY";
    assert_eq!(succeeds(space.command("bash").args(["-c", ask])).stdout, "sim\n");
    assert!(space.ok("offramp completions zsh").stdout.contains("_files"));
}

#[test]
fn the_chip_comes_from_the_flags_then_the_gpu_then_the_toolkit() {
    let chip = |has_gpu: bool, flags: &str| {
        let answer = if has_gpu { "echo 8.6" } else { "exit 9" };
        let space = Workspace::with(&[("a.c", KERNEL), ("bin/nvidia-smi", &format!("#!/bin/sh\n{answer}\n"))]);
        std::fs::set_permissions(space.path("bin/nvidia-smi"), PermissionsExt::from_mode(0o755)).unwrap();
        space.ok(&format!("sh -c 'PATH=$PWD/bin:$PATH offramp translate --backend=cuda a.c -o out {flags}'"));
        space.read("out/Makefile").lines().find_map(|line| line.strip_prefix("ARCH = ")).unwrap().to_owned()
    };
    assert_eq!(chip(true, "-gpu=cc80 --arch=sm_90"), "sm_90");
    assert_eq!(chip(true, "-gpu=cc35,cc80,cc90"), "sm_80 sm_90");
    assert_eq!(chip(true, "-ta=tesla:cc35 --arch=sm_80"), "sm_80");
    assert_eq!(chip(true, "-ta=tesla"), "sm_86");
    assert!(["sm_70", "sm_75"].contains(&&*chip(false, "")));
}

#[test]
fn a_chip_that_cannot_be_served_is_refused_by_name() {
    let space = Workspace::with(&[("a.c", KERNEL)]);
    space.fails("offramp cc --backend=cuda -gpu=cc999 -c a.c", 2, "nvcc cannot build for `sm_999`");
    space.fails("offramp cc --backend=cuda --offload-arch=gfx90a -c a.c", 2, "`gfx90a` is a hip chip");
    space.ok("offramp cc -c a.c");
    space.fails("offramp cc -foffload=amdgcn-amdhsa=-march=gfx1100 a.o", 2, "the link asks for `gfx1100`");
    space.ok("offramp cc --arch=sm_90 -gpu=cc35 -c a.c");
    space.ok("offramp cc -gpu=cc35 a.o");
}
