//! Running other programs.

use std::io;
use std::os::unix::process::ExitStatusExt;
use std::process::{Command, ExitStatus, Output, Stdio};

use super::cleanup::status_of;
use super::error::{Error, MAKE_ROOM, Result};

/// The tool writes to the user's terminal, and is trusted to explain its own failure.
pub fn run(command: &mut Command) -> Result<()> {
    let status = status_of(command).map_err(|cause| not_started(command, &cause))?;
    match status.code() {
        Some(0) => Ok(()),
        Some(_) => Err(Error::Reported),
        None => Err(crashed(command, status)),
    }
}

pub fn not_started(command: &Command, cause: &io::Error) -> Error {
    let name = command.get_program().display();
    Error::Failed(format!("cannot run `{name}`: {cause}; install it or put it on PATH, as `offramp doctor` describes"))
}

pub fn crashed(command: &Command, status: ExitStatus) -> Error {
    let remedy = match status.signal() {
        Some(libc::SIGXFSZ) => MAKE_ROOM,
        Some(libc::SIGKILL) => "; it may have run out of memory, so try fewer jobs at once",
        _ => "; check it with `offramp doctor`, or try another version of it",
    };
    Error::Failed(format!("`{}` was stopped by {status}{remedy}", command.get_program().display()))
}

/// What the tool printed, if it ran and succeeded.
pub fn ask(command: &mut Command) -> Option<Output> {
    command.stdin(Stdio::null()).output().ok().filter(|output| output.status.success())
}

/// `word` as a POSIX shell reads it.
pub fn shell_word(word: &str) -> String {
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_=+,./:@%".contains(c);
    if !word.is_empty() && word.chars().all(is_plain) {
        return word.to_owned();
    }
    format!("'{}'", word.replace('\'', r"'\''"))
}
