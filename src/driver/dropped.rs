//! Refuses the code that nvcc would drop with no message. `runtime-headers/tools/dropped.cpp` finds it.

use std::path::{Path, PathBuf};
use std::process::Command;

use super::error::{Context, Result};
use super::process;
use super::target::Arch;
use crate::diagnostic::{self, Diagnostic, Rule};
use crate::preprocess::Unit;
use crate::source::{SourceMap, Span};

/// Where nvcc leaves its intermediate files, if the user's environment asks for them.
pub fn users_keep_folder() -> Option<PathBuf> {
    let flags = ["NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS"].map(|name| std::env::var(name).unwrap_or_default());
    let words = shlex::split(&flags.join(" "))?;
    let words: Vec<&str> = words.iter().flat_map(|word| word.splitn(2, '=')).collect();
    let is = |word: &str, flag: &str| word.starts_with('-') && word.trim_start_matches('-') == flag;
    let named = words.windows(2).rfind(|pair| is(pair[0], "keep-dir")).map(|pair| pair[1]);
    named.or(words.iter().any(|word| is(word, "keep") || is(word, "save-temps")).then_some(".")).map(PathBuf::from)
}

/// nvcc has compiled `device_file`, and has kept its intermediate files beside it or where the user asked.
pub fn find(tool: &Path, device_file: &Path, archs: &[Arch], sources: &SourceMap) -> Result<Vec<Diagnostic>> {
    let kept = users_keep_folder().zip(device_file.file_name()).map_or(device_file.into(), |(to, name)| to.join(name));
    let listing_for = |arch: &Arch| match archs {
        [_] => kept.with_extension("cudafe1.gpu"),
        _ => kept.with_extension(format!("{arch}.cudafe1.gpu").replace("sm_", "compute_")),
    };
    let mut command = Command::new(tool);
    command.args(archs.iter().map(listing_for).filter(|listing| listing.exists()));
    let output = command.output().map_err(|cause| process::not_started(&command, &cause))?;
    if !matches!(output.status.code(), Some(0 | 1)) {
        return Err(String::from_utf8_lossy(&output.stderr).into_owned()).cannot("check nvcc's code for", device_file);
    }
    let mut found = String::from_utf8_lossy(&output.stdout).lines().map(|line| refusal(line, sources)).collect();
    diagnostic::tidy(&mut found);
    Ok(found)
}

/// From `FILE:LINE: error: MESSAGE`.
fn refusal(line: &str, sources: &SourceMap) -> Diagnostic {
    let (place, message) = line.split_once(": error: ").unwrap_or(("", line));
    let span =
        place.rsplit_once(':').and_then(|(file, line)| sources.line_called(&format!("\"{file}\""), line.parse().ok()?));
    let help = if message.contains("` at ") {
        "do without that call, or name the library's folder with `-I`, not `-isystem`, so that offramp translates it"
    } else {
        "call this function by name in the region, so that offramp translates it"
    };
    Diagnostic::new(Rule::HostOnly, span.unwrap_or(Span { file: Unit::MAIN_FILE, start: 0, end: 0 }), message)
        .help(help)
}
