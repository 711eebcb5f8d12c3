//! `offramp check` over many files: which they are, their flags, and the work in parallel.

mod baseline;
mod builds;
mod database;
mod finding;
mod fix;
mod inputs;
mod languages;
mod tally;

use std::collections::HashSet;
use std::panic::AssertUnwindSafe;
use std::path::PathBuf;

use super::error::{Context, Error, Result};
use super::{Arch, Policy, parallel};
use crate::check::Checked;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::source::{Language, SourceMap};
use baseline::Baseline;
pub use finding::{Finding, Place};
use inputs::Job;
use languages::Modules;
pub use tally::{Fate, Tally};

/// One fix can uncover the next.
const MOST_FIX_ROUNDS: usize = 4;

pub struct Request<'a> {
    /// Paths and compiler flags, as the user gave them.
    pub words: Vec<String>,
    pub build_dir: Option<PathBuf>,
    pub config: Option<PathBuf>,
    pub archs: Vec<Arch>,
    pub policy: Policy,
    pub remarks: bool,
    pub fixes: bool,
    pub baseline: Option<PathBuf>,
    pub updates_baseline: bool,
    /// Draws a diagnostic while its source is at hand.
    pub render: &'a (dyn Fn(&SourceMap, &Diagnostic) -> Vec<u8> + Sync),
}

#[derive(Default)]
pub struct Outcome {
    /// In order of file and line, each once.
    pub findings: Vec<Finding>,
    /// Why some files could not be checked or fixed.
    pub failures: Vec<String>,
    pub files: usize,
    pub fixed: usize,
    /// How many findings the baseline holds, which are not among the others.
    pub excused: usize,
    pub directives: Tally,
    /// The identities of the files, headers too.
    read: HashSet<PathBuf>,
}

/// What one file gave.
struct FileResult {
    findings: Vec<Finding>,
    /// The headers that it includes.
    read: Vec<PathBuf>,
    directives: Tally,
}

pub fn run(request: &Request) -> Result<Outcome> {
    let jobs = inputs::jobs(&request.words, request.build_dir.as_deref(), request.config.as_deref())?;
    let baseline = request.baseline.as_ref().map(|path| Baseline::read(path, request.updates_baseline)).transpose()?;
    let mut outcome = check_all(request, &jobs);
    for _ in 0..if request.fixes { MOST_FIX_ROUNDS } else { 0 } {
        let (fixed, failures) = fix::apply(&outcome.findings);
        if fixed > 0 {
            outcome = Outcome { fixed: outcome.fixed + fixed, ..check_all(request, &jobs) };
        }
        if fixed == 0 || !failures.is_empty() {
            outcome.failures.extend(failures);
            break;
        }
    }
    if let Some(mut baseline) = baseline {
        // A file that could not be checked would lose its entries.
        if request.updates_baseline && outcome.failures.is_empty() {
            baseline.update(&outcome.findings, outcome.read.iter().chain(jobs.iter().map(|job| &job.identity)))?;
        }
        outcome.excused = baseline.excuse(&mut outcome.findings);
    }
    Ok(outcome)
}

/// A header is checked by itself only if no source includes it, or selects all its directives.
fn check_all(request: &Request, jobs: &[Job]) -> Outcome {
    let mut outcome = Outcome { files: jobs.len(), ..Outcome::default() };
    let mut modules = Modules::default();
    let fortran: Vec<&Job> = jobs.iter().filter(|job| job.language == Language::Fortran).collect();
    if fortran.len() > 1 {
        let summaries = in_parallel(&fortran, |job| {
            builds::for_summary(job).and_then(|own| languages::summarise(job, &own)).cannot("read", &job.path)
        });
        fortran.iter().zip(summaries).for_each(|(job, found)| modules.add(job, found.unwrap_or_default()));
    }
    for is_header in [false, true] {
        let is_done =
            |job: &Job| outcome.read.contains(&job.identity) && !outcome.directives.has_unselected(&job.identity);
        let is_due = |job: &&Job| job.is_header == is_header && !(is_header && is_done(job));
        let due: Vec<&Job> = jobs.iter().filter(is_due).collect();
        for result in in_parallel(&due, |job| check_one(request, job, &modules)) {
            match result {
                Ok(done) => {
                    outcome.findings.extend(done.findings);
                    outcome.read.extend(done.read);
                    outcome.directives.merge(done.directives);
                }
                Err(Error::Failed(why) | Error::Usage(why)) => outcome.failures.push(why),
                Err(Error::Reported) => {}
            }
        }
    }
    outcome.findings.sort_by(|left, right| left.key().cmp(&right.key()));
    outcome.findings.dedup_by(|left, right| left.key() == right.key());
    outcome
}

/// A crash on one file does not cost the results of the others.
fn in_parallel<T: Send>(jobs: &[&Job], work: impl Fn(&Job) -> Result<T> + Sync) -> Vec<Result<T>> {
    parallel::map(jobs, |job| {
        let crashed = |_| Err("offramp met a fault of its own, which is worth reporting").cannot("check", &job.path);
        std::panic::catch_unwind(AssertUnwindSafe(|| work(job))).unwrap_or_else(crashed)
    })
}

fn check_one(request: &Request, job: &Job, modules: &Modules) -> Result<FileResult> {
    let archs = if request.archs.is_empty() { &job.config.archs } else { &request.archs };
    let (readings, mut directives) = builds::check(job, archs, modules).cannot("read", &job.path)?;
    directives.retain(|file| !job.config.excludes(file));
    let (policy, mut result) =
        (request.policy.over(&job.config.policy), FileResult { findings: Vec::new(), read: Vec::new(), directives });
    for Checked { sources, diagnostics, .. } in readings {
        let judged = diagnostics.into_iter().filter_map(|found| {
            let severity = severity(request, &policy, &found)?;
            (!job.config.excludes_file(&sources.file(found.span.file).path)).then_some(Diagnostic { severity, ..found })
        });
        result.findings.extend(judged.map(|found| Finding::new(&sources, &found, (request.render)(&sources, &found))));
        result.read.extend(sources.paths().skip(1).filter_map(|path| path.canonicalize().ok()));
    }
    Ok(result)
}

/// `None` if the diagnostic is silenced.
fn severity(request: &Request, policy: &Policy, found: &Diagnostic) -> Option<Severity> {
    match found.rule {
        rule if policy.allowed.contains(&rule) => None,
        rule if policy.denies(rule) => Some(Severity::Error),
        _ => (found.rule != Rule::Remark || request.remarks).then_some(found.severity),
    }
}
