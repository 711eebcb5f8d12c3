//! `offramp check`: runs the linter, prints its findings and chooses the exit status.

use std::io::{IsTerminal, Write};
use std::process::ExitCode;

use codespan_reporting::term::termcolor::Buffer;

use super::formats::Format;
use super::options::{self, CheckOptions};
use super::report;
use crate::diagnostic::{Diagnostic, Severity};
use crate::driver::lint::{self, Fate, Outcome, Request};
use crate::driver::{Error, Result};
use crate::source::SourceMap;

const CANNOT_CHECK: u8 = 2;

pub fn run(options: &CheckOptions, words: Vec<String>) -> Result<ExitCode> {
    let is_dumb = options::variable("TERM").is_some_and(|terminal| terminal == "dumb");
    let has_colour = std::io::stdout().is_terminal() && options::variable("NO_COLOR").is_none() && !is_dumb;
    let render = |sources: &SourceMap, diagnostic: &Diagnostic| {
        let mut buffer = if has_colour { Buffer::ansi() } else { Buffer::no_color() };
        if options.format == Format::Human {
            report::render(&mut buffer, sources, diagnostic);
        }
        buffer.into_inner()
    };
    let request = Request {
        words,
        build_dir: options.build_dir.clone(),
        config: options.config.clone(),
        archs: options::archs(&options.arch)?,
        policy: options.rules.policy()?,
        remarks: options.rules.remarks,
        fixes: options.fix,
        baseline: options.baseline.clone(),
        updates_baseline: options.update_baseline,
        render: &render,
    };
    // Status 1 means that the code has errors, so no other failure may give it.
    let outcome =
        lint::run(&request).map_err(|error| if let Error::Failed(why) = error { Error::Usage(why) } else { error })?;
    let mut out = std::io::stdout().lock();
    let written = out.write_all(&options.format.write(&outcome)).and_then(|()| out.flush());
    if let Some(cause) = written.err().filter(|cause| cause.kind() != std::io::ErrorKind::BrokenPipe) {
        return Err(Error::Usage(format!("cannot write the report: {cause}")));
    }
    outcome.failures.iter().for_each(|why| report::line(format_args!("error: {why}")));
    if options.format == Format::Human {
        report::line(format_args!("{}", summary(&outcome)));
    }
    let has_errors = outcome.findings.iter().any(|finding| finding.severity == Severity::Error);
    Ok(ExitCode::from(if outcome.failures.is_empty() { u8::from(has_errors) } else { CANNOT_CHECK }))
}

fn summary(outcome: &Outcome) -> String {
    let counted = |count: usize, noun: &str| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
    let totals = [Severity::Error, Severity::Warning, Severity::Note].map(|severity| {
        counted(outcome.findings.iter().filter(|finding| finding.severity == severity).count(), severity.name())
    });
    let mut text = format!("{} in {}", totals.join(", "), counted(outcome.files, "file"));
    if outcome.fixed > 0 {
        text += &format!("; fixed {}", outcome.fixed);
    }
    if outcome.excused > 0 {
        text += &format!("; {} more in the baseline", outcome.excused);
    }
    let fixable = outcome.findings.iter().filter(|finding| !finding.fix.is_empty()).count();
    if fixable > 0 {
        text += &format!("; `--fix` mends {fixable}");
    }
    let count = |fate| outcome.directives.count(fate);
    text += &format!("; checked {}", counted(count(Fate::Checked), "directive"));
    let reasons = [
        (Fate::Unread, "in code that could not be read"),
        (Fate::Unselected, "under a conditional that stayed off"),
        (Fate::ModelOff, "of a model that the flags leave off"),
    ];
    let left: Vec<_> = reasons
        .into_iter()
        .filter(|&(fate, _)| count(fate) > 0)
        .map(|(fate, why)| format!("{} {why}", count(fate)))
        .collect();
    if left.is_empty() { text } else { format!("{text}, but not {}", left.join(", nor ")) }
}
