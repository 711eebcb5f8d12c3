//! Hands one file, with its flags, to the checker of its language.

use std::collections::HashMap;
use std::io::Result;
use std::path::Path;

use super::inputs::Job;
use crate::check::{self, Checked, SystemMacros};
use crate::driver::arguments::Search;
use crate::driver::{Arch, Arguments, files, options};
use crate::fortran::{self, Summary};
use crate::source::Language;

const FORTRAN_MACROS: SystemMacros = SystemMacros { language: Language::Fortran, standard: None };

/// The Fortran modules of all the files, by name, each with the file that defines it.
#[derive(Default)]
pub struct Modules<'j>(HashMap<String, Vec<(&'j Path, Summary)>>);

impl<'j> Modules<'j> {
    pub fn add(&mut self, job: &'j Job, summaries: Vec<Summary>) {
        for summary in summaries {
            self.0.entry(summary.module.clone()).or_default().push((&job.identity, summary));
        }
    }

    /// Of several with one name, the nearest to the file, unless two that differ are equally near.
    fn seen_from(&self, job: &Job) -> Vec<&Summary> {
        let folder = files::parent(&job.identity);
        let nearness = |path: &Path| folder.iter().zip(files::parent(path)).take_while(|(a, b)| a == b).count();
        let nearest = self.0.values().filter_map(|namesakes| {
            let (path, best) = namesakes.iter().max_by_key(|(path, _)| nearness(path))?;
            let is_rival =
                |(other, summary): &(&Path, Summary)| summary.text != best.text && nearness(other) == nearness(path);
            (namesakes.len() == 1 || !namesakes.iter().any(is_rival)).then_some(best)
        });
        nearest.collect()
    }
}

/// The job's arguments, with what a Fortran text shows of the flags that its build has.
pub fn as_written(job: &Job, text: &str) -> Arguments {
    let has_cpp = text.lines().any(|line| {
        line.trim_start().strip_prefix('#').is_some_and(|rest| rest.trim_start().starts_with(char::is_alphabetic))
    });
    // In fixed form only a comment or a label starts in the first five columns.
    let is_free = |line: &str| {
        let start = line.bytes().take(5).find(|byte| !matches!(byte, b' ' | b'0'..=b'9'));
        !line.starts_with(['c', 'C', 'd', 'D', '*']) && start.is_some_and(|byte| byte.is_ascii_alphabetic())
    };
    let is_free = files::extension(&job.path).eq_ignore_ascii_case("fpp") && text.lines().any(is_free);
    let flags = [has_cpp.then(|| "-cpp".into()), is_free.then(|| "-ffree-form".into())];
    let flags: Vec<_> = flags.into_iter().flatten().filter(|_| job.language == Language::Fortran).collect();
    job.arguments.with_defaults(&flags).unwrap_or_else(|_| Arguments::clone(&job.arguments))
}

/// The modules that the file defines.
pub fn summarise(job: &Job, arguments: &Arguments) -> Result<Vec<Summary>> {
    fortran::summarise(&job.path, &options::for_fortran(arguments, &job.path, &FORTRAN_MACROS, &[]))
}

pub fn check(job: &Job, arguments: &Arguments, archs: &[Arch], modules: &Modules) -> Result<Checked> {
    let (language, mut limits) = (job.language, Arch::limits(archs));
    limits.semantics.memory = arguments.foreign.memory();
    if language == Language::Fortran {
        let summaries = modules.seen_from(job);
        return check::check_fortran(
            &job.path,
            &options::for_fortran(arguments, &job.path, &FORTRAN_MACROS, &summaries),
            &limits,
        );
    }
    let host = SystemMacros { language, standard: arguments.standard(language).map(str::to_owned) };
    let options = options::for_preprocessor(arguments, language, &host);
    let system_dirs = [Search::System, Search::After, Search::Include].map(|search| arguments.dirs(search)).concat();
    check::check_c_family(&job.path, &options, arguments.models(), &limits, &system_dirs)
}
