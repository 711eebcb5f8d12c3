//! Refuses the code that nvcc would drop with no message.
//!
//! Kernels may call `constexpr` functions that offramp has not translated: those of system headers, and those that only
//! a library's template calls. If one names a function or variable that only the host has, nvcc deletes that code. Its
//! listing of the device code, which is C, shows the fault: the name is used there, and declared nowhere.

mod listing;

use std::path::{Path, PathBuf};
use std::process::Command;

use super::process;
use super::target::Arch;
use crate::diagnostic::{self, Diagnostic, Rule};
use crate::preprocess::Unit;
use crate::source::{SourceMap, Span};
use listing::{Place, Token};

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
pub fn find(device_file: &Path, archs: &[Arch], sources: &SourceMap) -> Vec<Diagnostic> {
    let kept = users_keep_folder().zip(device_file.file_name()).map_or(device_file.into(), |(to, name)| to.join(name));
    let listing_for = |arch: &Arch| match archs {
        [_] => kept.with_extension("cudafe1.gpu"),
        _ => kept.with_extension(format!("{arch}.cudafe1.gpu").replace("sm_", "compute_")),
    };
    let mut found = Vec::new();
    for bytes in archs.iter().map(listing_for).flat_map(std::fs::read) {
        let text = String::from_utf8_lossy(&bytes);
        let faults = listing::undeclared(&text).into_iter().filter(|(name, _)| !is_introduced(name));
        found.extend(faults.map(|(name, in_source)| refusal(name, in_source, sources)));
    }
    diagnostic::tidy(&mut found);
    found
}

/// Whether nvcc itself brought the name in, as it does `fdivide` for `/`.
fn is_introduced(Token { text, place }: &Token) -> bool {
    let is_spelt_in = |file: Vec<u8>| memchr::memmem::find(&file, text.as_bytes()).is_some();
    !text.starts_with("_Z") && !std::fs::read(place.file.trim_matches('"')).is_ok_and(is_spelt_in)
}

fn refusal(Token { text, place }: Token, in_source: Place, sources: &SourceMap) -> Diagnostic {
    let span = sources.line_called(in_source.file, in_source.line);
    let span = span.unwrap_or(Span { file: Unit::MAIN_FILE, start: 0, end: 0 });
    let answer = process::ask(Command::new("c++filt").args(["--no-params", text]));
    let name = answer.map_or(text.into(), |answer| String::from_utf8_lossy(&answer.stdout).trim().to_owned());
    let (at, help) = if place.is_system {
        (
            format!(" at {}:{}", place.file.trim_matches('"'), place.line),
            "do without that call, or name the library's folder with `-I`, not `-isystem`, so that offramp translates it",
        )
    } else {
        (String::new(), "call this function by name in the region, so that offramp translates it")
    };
    Diagnostic::new(Rule::HostOnly, span, format!("device code reaches `{name}`{at}, and only the host has it"))
        .help(help)
}
