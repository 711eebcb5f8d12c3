//! Tells a cache such as ccache of what an object depends on, beyond the command line and the preprocessed text.
//!
//! In its direct mode, ccache answers from the sources alone and runs no compiler, so it cannot see OFFRAMP_BACKEND
//! change. It gives that mode up for a file whose headers it cannot read, and then compares the preprocessed text.

use std::path::Path;
use std::process::Command;

use super::session::Session;
use super::toolkit::Toolkit;
use super::{cache, host_compilers, process, scan};
use crate::source::Language;

/// They add flags to the vendors' compilers.
const VENDOR_VARIABLES: [&str; 4] =
    ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "NVCC_CCBIN", "HIPCC_COMPILE_FLAGS_APPEND"];

/// A line marker for the end of preprocessed text. It names a file that does not exist.
pub fn marker(session: &Session, source: &Path) -> String {
    let Session { arguments, target, config, .. } = session;
    let toolkit = target.backend.toolkit().and_then(|vendor| Toolkit::find(vendor).ok()?.stamp());
    let own = std::env::current_exe().ok().and_then(|path| cache::stamp(&path));
    let tools = (own, toolkit, [Language::C, Language::Cxx].map(host_compilers::stamp));
    // gcc's text lacks the macros in OpenACC's directives, and the device's branches.
    let scan = scan::scan(source, arguments);
    let read = |path| std::fs::read(path).ok();
    let texts = scan.may_offload.then(|| (&arguments.macros, scan.files.iter().map(read).collect::<Vec<_>>()));
    let settings = (target.is_default, &config.text, VENDOR_VARIABLES.map(std::env::var_os));
    let place = target.to_string().replace([' ', ','], "-");
    format!("# 1 \"/dev/null/offramp-{place}-{}\"\n", cache::digest((tools, texts, settings)))
}

/// In its depend mode, ccache never preprocesses, and goes by the depfile. It keeps nothing if that names a device.
pub fn prerequisite() -> Option<&'static Path> {
    // ccache sets this for the compiler that it runs.
    std::env::var_os("CCACHE_DISABLE")?;
    let mode = process::ask(Command::new("ccache").args(["--get-config", "depend_mode"]));
    mode.is_none_or(|mode| mode.stdout.starts_with(b"true")).then_some(Path::new("/dev/null"))
}
