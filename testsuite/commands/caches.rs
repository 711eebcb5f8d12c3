//! The compilers under ccache.

use crate::succeeds;
use crate::workspace::Workspace;

/// Only a directive reads `N`, and gcc does not expand it there.
const SOURCE: &str =
    "void fill(int *a) {\n#pragma acc parallel loop copyout(a[0:N])\n  for (int i = 0; i < 4; i++) a[i] = i;\n}\n";

/// Compiles with these `NAME=VALUE` words, and returns the object.
fn object(space: &Workspace, settings: &str, flags: &str) -> Vec<u8> {
    let mut command = space.line(&format!("env {settings} ccache offramp-cc -MD -c a.c {flags}"));
    for (name, _) in std::env::vars().filter(|(name, _)| name.starts_with("CCACHE_")) {
        command.env_remove(name);
    }
    // ccache distrusts files that are as new as these.
    command
        .env("CCACHE_DIR", space.path("cache"))
        .env("CCACHE_SLOPPINESS", "include_file_mtime,include_file_ctime,time_macros");
    succeeds(&mut command);
    std::fs::read(space.path("a.o")).unwrap()
}

fn is_for(object: &[u8], target: &str) -> bool {
    String::from_utf8_lossy(object).contains(&format!("offramp target: {target}"))
}

#[test]
fn no_mode_yields_an_object_for_another_target() {
    for mode in ["", "CCACHE_DEPEND=1", "CCACHE_NODIRECT=1"] {
        let space = Workspace::with(&[("a.c", SOURCE)]);
        for (settings, target) in [
            ("", "sim sm_90"),
            ("OFFRAMP_ARCH=gfx90a", "sim gfx90a"),
            ("OFFRAMP_BACKEND=cuda OFFRAMP_ARCH=sm_90", "cuda sm_90"),
            ("", "sim sm_90"),
        ] {
            assert!(is_for(&object(&space, &format!("{mode} {settings}"), "-DN=4"), target), "{mode} {settings}");
        }
        space.write("offramp.toml", "arch = ['sm_80']");
        assert!(is_for(&object(&space, mode, "-DN=4"), "sim sm_80"), "{mode}");
    }
}

#[test]
fn it_still_hits_and_sees_the_macros_of_directives() {
    let space = Workspace::with(&[("a.c", SOURCE)]);
    let [first, other, again] = ["-DN=4", "-DN=5", "-DN=4"].map(|flag| object(&space, "", flag));
    assert!(first != other && first == again);
    let counts = succeeds(space.line("ccache --print-stats").env("CCACHE_DIR", space.path("cache"))).stdout;
    assert!(counts.contains("preprocessed_cache_hit\t1"), "{counts}");
    assert!(!space.read("a.d").contains("/dev/null"));
}
