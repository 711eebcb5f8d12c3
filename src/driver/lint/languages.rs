//! Hands one file, with its flags, to the checker of its language.

use std::collections::HashMap;
use std::io::Result;
use std::path::Path;

use super::inputs::Job;
use crate::check::{self, Checked, SystemMacros};
use crate::driver::arguments::Search;
use crate::driver::{Arch, files, options};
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

/// The modules that the file defines.
pub fn summarise(job: &Job) -> Vec<Summary> {
    fortran::summarise(&job.path, &fortran_options(job, &[])).unwrap_or_default()
}

pub fn check(job: &Job, archs: &[Arch], modules: &Modules) -> Result<Checked> {
    let (arguments, language, mut limits) = (&job.arguments, job.language, Arch::limits(archs));
    limits.semantics.memory = arguments.foreign.memory();
    if language == Language::Fortran {
        return check::check_fortran(&job.path, &fortran_options(job, &modules.seen_from(job)), &limits);
    }
    let host = SystemMacros { language, standard: arguments.standard(language).map(str::to_owned) };
    let options = options::for_preprocessor(arguments, language, &host);
    let system_dirs = [Search::System, Search::After, Search::Include].map(|search| arguments.dirs(search)).concat();
    check::check_c_family(&job.path, &options, arguments.models(), &limits, &system_dirs)
}

fn fortran_options<'a>(job: &Job, summaries: &'a [&'a Summary]) -> fortran::Options<'a> {
    options::for_fortran(&job.arguments, &job.path, &FORTRAN_MACROS, summaries)
}
