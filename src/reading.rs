//! How a file is preprocessed. What its device code turns out to need may change that, and it is then read again.

use std::path::{Path, PathBuf};

use crate::diagnostic::Diagnostic;
use crate::directive::{self, Models};
use crate::preprocess::{self, Library, Unit};
use crate::{plan, sides, syntax};

pub struct Reading<'a> {
    pub options: preprocess::Options<'a>,
    /// `None` for text that offramp wrote.
    path: Option<&'a Path>,
    /// About the splices, for the readings that follow.
    pub warning: Option<Diagnostic>,
    pub about_twins: Option<Diagnostic>,
}

pub struct ReadAgain;

impl<'a> Reading<'a> {
    pub fn new(path: Option<&'a Path>, options: &preprocess::Options<'a>) -> Self {
        Self { options: options.clone(), path, warning: None, about_twins: None }
    }

    pub fn merge_sides(&mut self, program: &syntax::Program, models: Models) -> Result<(), ReadAgain> {
        let Some(path) = self.path.filter(|_| self.options.splices.is_empty()) else { return Ok(()) };
        let options = preprocess::Options { device_macros: sides::tested_macros(program.unit), ..self.options.clone() };
        let mut problems = Vec::new();
        let read = (!options.device_macros.is_empty()).then(|| preprocess::preprocess(path, &options, &mut problems));
        let differs =
            |other: &Unit| !other.tokens.iter().map(|it| &it.text).eq(program.unit.tokens.iter().map(|it| &it.text));
        let unit = read.and_then(Result::ok).filter(|unit| problems.is_empty() && differs(unit));
        let device = unit.as_ref().map(|unit| syntax::read(unit, directive::parse(unit, models)));
        let (splices, warning) = sides::merge(program, device.as_ref());
        self.warning = warning;
        self.splice(splices)
    }

    pub fn settle_twins(&mut self, program: &syntax::Program) -> Result<(), ReadAgain> {
        let (splices, diagnostic) = syntax::settle_twins(program);
        self.about_twins = diagnostic.filter(|_| self.path.is_some()).or(self.about_twins.take());
        self.splice(splices)
    }

    pub fn splice(&mut self, splices: preprocess::Splices) -> Result<(), ReadAgain> {
        /// A cut leaves an error behind only if the error is not where it seems to be.
        const MOST_ROUNDS: usize = 8;
        if splices.is_empty() || self.path.is_none() || self.options.splices.len() == MOST_ROUNDS {
            return Ok(());
        }
        self.options.splices.push(splices);
        Err(ReadAgain)
    }

    /// What is likely to be learnt from the survey, which takes as long as a compile.
    pub fn foresee(&mut self, program: &syntax::Program) -> Result<(), ReadAgain> {
        let holds_header = |folder: &&PathBuf| {
            let mut names =
                program.unit.system_includes.iter().map(|include| include.header.trim_matches(['<', '>', '"']));
            !preprocess::is_system_folder(folder) && names.any(|name| folder.join(name).is_file())
        };
        let whole = |folder: &PathBuf| Library { folder: folder.clone(), prefix: PathBuf::new() };
        let libraries = self.options.system_dirs.iter().filter(holds_header).map(whole).collect();
        self.learn(libraries, plan::may_reach_intrinsics(program))
    }

    /// Device code lies in the `libraries`.
    pub fn learn(&mut self, mut libraries: Vec<Library>, reaches_intrinsics: bool) -> Result<(), ReadAgain> {
        /// Libraries that use the host's vector instructions have plain code for where these are not defined. Those of
        /// wider units stay, since they choose how data is aligned, which all files must agree on.
        const VECTOR_MACROS: [&str; 4] = ["__SSE__", "__SSE2__", "__ARM_NEON", "__ARM_NEON__"];
        libraries.retain(|library| !self.options.libraries.contains(library));
        let hides = self.options.hidden_macros.is_empty() && reaches_intrinsics;
        if hides {
            self.options.hidden_macros = VECTOR_MACROS.into();
        }
        let is_changed = hides || !libraries.is_empty();
        self.options.libraries.extend(libraries);
        if is_changed {
            self.options.splices.clear();
            return Err(ReadAgain);
        }
        Ok(())
    }
}
