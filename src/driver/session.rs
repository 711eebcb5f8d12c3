//! What one command shares between its files, and the call into the translator.

use std::cell::{Cell, RefCell};
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::arguments::{Arguments, Source};
use super::cache::Cache;
use super::config::{Config, Configs};
use super::error::{Context, Error, Result};
use super::macros::CachedCompiler;
use super::modules::Modules;
use super::policy::Policy;
use super::runtime::{Progress, Runtime};
use super::target::{Arch, Target, Vendor};
use super::toolkit::Toolkit;
use super::{flags, fortran, machine, options, scan, vendor_names};
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::directive::Models;
use crate::fortran::Summary;
use crate::preprocess::{self, Library, MacroFlag, Pragma, Unit};
use crate::rewrite::Headers;
use crate::source::{Language, SourceMap};
use crate::translate::{self, ModuleFacts, Outcome, Output, Translation};

/// Shows the diagnostics of one source file.
pub type Reporter<'a> = &'a dyn Fn(&SourceMap, &[Diagnostic]);

/// Shorter work than this shows no progress.
const PROGRESS_DELAY: Duration = Duration::from_secs(2);

pub struct Session<'a> {
    pub(super) arguments: Arguments,
    pub(super) target: Target,
    pub(super) cache: Cache,
    pub(super) runtime: Runtime,
    policy: Policy,
    report: Reporter<'a>,
    /// Writes to standard output.
    pub(super) print: fn(&str),
    start: Instant,
    /// The folder of offramp's Fortran modules, if a source is Fortran.
    modules: Option<String>,
    pub(super) config: Arc<Config>,
    shared: Rc<Shared>,
}

/// What the sessions for the sources of one command have in common.
#[derive(Default)]
struct Shared {
    configs: RefCell<Configs>,
    defined: RefCell<Modules>,
    has_slowed_kernels: Cell<bool>,
}

/// A source file that the translator accepted.
pub struct Accepted {
    pub sources: SourceMap,
    /// `None` if the file needs no change.
    pub output: Option<Output>,
}

impl<'a> Session<'a> {
    pub fn new(
        arguments: Arguments,
        target: Target,
        policy: Policy,
        report: Reporter<'a>,
        print: fn(&str),
        progress: Progress,
    ) -> Result<Self> {
        let cache = Cache::open()?;
        let runtime = Runtime::unpack(&cache, progress)?;
        arguments.has_fortran().then(machine::check_gfortran).transpose()?;
        let modules = arguments.has_fortran().then(|| runtime.fortran_modules(&cache)).transpose()?;
        let (start, config, shared) = (Instant::now(), Arc::default(), Rc::default());
        Ok(Self { arguments, target, cache, runtime, policy, report, print, start, modules, config, shared })
    }

    /// With what the source's `offramp.toml` adds.
    pub(super) fn for_source(&self, source: &Source) -> Result<Self> {
        self.show_progress(source);
        let config = self.shared.configs.borrow_mut().of_source(&source.path)?;
        let mut policy = self.policy.over(&config.policy);
        // `check` may pass over what a translation cannot.
        policy.allowed.retain(|rule| rule.may_be_allowed());
        Ok(Self {
            arguments: self.arguments.with_defaults(&config.words)?,
            target: self.target.clone(),
            cache: self.cache.clone(),
            runtime: self.runtime.clone(),
            modules: self.modules.clone(),
            shared: self.shared.clone(),
            policy,
            config,
            ..*self
        })
    }

    /// Whether a flag has cost the kernels so far nvcc's optimiser.
    pub fn has_slowed_kernels(&self) -> bool {
        self.shared.has_slowed_kernels.get()
    }

    fn show_progress(&self, source: &Source) {
        if self.start.elapsed() > PROGRESS_DELAY {
            let done = self.arguments.sources().take_while(|other| !std::ptr::eq(*other, source)).count();
            let total = self.arguments.sources().count();
            (self.runtime.progress)(format_args!("[{}/{total}] {}", done + 1, source.path.display()));
        }
    }

    /// For the host compiler, without `-include`.
    pub(super) fn host_flags(&self, language: Language) -> Vec<String> {
        let own = match &self.modules {
            Some(folder) if language == Language::Fortran => fortran::module_flags(folder),
            _ => [self.runtime.include_flags().into(), self.library_flags()].concat(),
        };
        [own, flags::host(&self.arguments, language)].concat()
    }

    /// Where every file finds the vendor's headers, or the simulator's in their place.
    pub(super) fn library_flags(&self) -> Vec<String> {
        let mut flags = match self.target.backend.toolkit() {
            Some(vendor) => Toolkit::find(vendor).map(|toolkit| toolkit.library_include_flags()).unwrap_or_default(),
            None => vec![self.runtime.simulator_include_flag()],
        };
        flags.extend(self.runtime.string_flag(self.arguments.foreign.memory()));
        flags
    }

    pub(super) fn translate(&self, path: &Path, language: Language, stem: &str, headers: Headers) -> Result<Accepted> {
        let mut host = self.host_compiler(language);
        host.vendor_flags = self.vendor_flags();
        let options = translate::Options {
            preprocess: self.preprocess_options(path, &host),
            models: self.arguments.models(),
            headers,
            stem: stem.to_owned(),
            limits: crate::plan::Options { semantics: self.arguments.semantics(), ..Arch::limits(&self.target.archs) },
            allowed: self.policy.allowed.clone(),
        };
        let translation = translate::translate(path, &options).cannot("read", path)?;
        host.finish()?;
        self.accept(translation)
    }

    /// With `may_stay`, a file that needs no change has no output.
    pub(super) fn translate_fortran(&self, path: &Path, stem: &str, may_stay: bool) -> Result<(Accepted, ModuleFacts)> {
        let arguments = &self.arguments;
        let host = CachedCompiler::new(&self.cache, Language::Fortran, arguments.flags.clone());
        let known = self.shared.defined.borrow();
        let earlier = Vec::from_iter(&known.summaries);
        let mut own = options::for_fortran(arguments, path, &host, &earlier);
        own.include_dirs.splice(..0, self.modules.iter().map(Into::into));
        (own.is_amd, own.may_stay) = (self.target.vendor == Vendor::Hip, may_stay);
        let cxx = CachedCompiler::new(&self.cache, Language::Cxx, Vec::new());
        let mut limits = Arch::limits(&self.target.archs);
        limits.semantics.memory = arguments.foreign.memory();
        let options = translate::Options {
            preprocess: preprocess::Options::without_flags(Language::Cxx, &cxx),
            models: Models { openmp: true, openacc: true },
            headers: Headers::All,
            stem: stem.to_owned(),
            limits,
            allowed: self.policy.allowed.clone(),
        };
        let (mut translation, facts) = translate::translate_fortran(path, &own, &options).cannot("read", path)?;
        host.finish().and(cxx.finish())?;
        drop(known);
        if self.shared.defined.borrow_mut().drop_known_faults(&facts, &mut translation.diagnostics) {
            translation.outcome = Outcome::Refused;
        }
        let accepted = self.accept(translation);
        self.note_modules(&facts.summaries, accepted.is_err());
        Ok((accepted?, facts))
    }

    /// For the sources that follow.
    pub(super) fn note_modules(&self, summaries: &[Summary], has_failed: bool) {
        self.shared.defined.borrow_mut().note(summaries, has_failed);
    }

    /// Puts offramp's `omp_lib` ahead of gfortran's.
    pub(super) fn omp_lib_flag(&self) -> Option<String> {
        self.modules.as_deref().map(fortran::omp_lib_flag)
    }

    fn accept(&self, translation: Translation) -> Result<Accepted> {
        self.diagnose(&translation.sources, translation.diagnostics)?;
        let output = match translation.outcome {
            Outcome::Refused => return Err(Error::Reported),
            Outcome::Unchanged => None,
            Outcome::Translated(mut output) => {
                let is_slowed =
                    self.target.backend.toolkit() == Some(Vendor::Cuda) && self.arguments.semantics().wraps_signed;
                if is_slowed && !output.kernels.is_empty() && !self.arguments.is_quiet() {
                    self.shared.has_slowed_kernels.set(true);
                }
                output.files.extend(vendor_names::header(&output, &self.target));
                Some(output)
            }
        };
        Ok(Accepted { sources: translation.sources, output })
    }

    /// CUDA and HIP sources are not translated, so a region in one would stay on the host.
    pub(super) fn refuse_regions(&self, path: &Path) -> Result<()> {
        let host = self.host_compiler(Language::Cxx);
        let mut options = self.preprocess_options(path, &host);
        options.macros.extend(self.target.vendor.spellings().source_macros.map(|name| MacroFlag::Define(name.into())));
        // The file's own compiler judges everything else.
        let unit = preprocess::preprocess(path, &options, &mut Vec::new()).cannot("read", path)?;
        host.finish()?;
        let refusal = |pragma: &Pragma| {
            let message = "a CUDA or HIP source cannot hold this directive";
            Diagnostic::new(Rule::Unsupported, unit.span(pragma.words), message)
                .help("move the directive to a C or C++ file")
        };
        let offloading = unit.pragmas.iter().filter(|pragma| offloads(&unit, pragma));
        self.diagnose(&unit.sources, offloading.map(refusal).collect())
    }

    /// Without `-D` and `-U`: the preprocessor puts the definitions that are in force into each question.
    fn host_compiler(&self, language: Language) -> CachedCompiler<'_> {
        let macros = flags::macros(&self.arguments);
        let flags = self.host_flags(language).into_iter().filter(|flag| !macros.contains(flag)).collect();
        CachedCompiler::new(&self.cache, language, flags)
    }

    /// With these, the simulator's headers stand in for the vendor's, and the toolkit has the rest.
    fn vendor_flags(&self) -> Vec<String> {
        let vendor = self.target.vendor;
        let toolkit = self.target.backend.toolkit().and_then(|vendor| Toolkit::find(vendor).ok()?.include_flags().ok());
        let own = [vendor.spellings().define, "-DOFFRAMP_SIM", "-include", "offramp_vendor.h"].map(str::to_owned);
        [self.runtime.device_include_flags(true), toolkit.unwrap_or_default(), own.into()].concat()
    }

    fn preprocess_options<'h>(&self, path: &Path, host: &'h CachedCompiler) -> preprocess::Options<'h> {
        let mut options = options::for_preprocessor(&self.arguments, host.language, host);
        let whole = |folder| Library { folder, prefix: PathBuf::new() };
        options.libraries = scan::scan(path, &self.arguments).offloading_dirs.into_iter().map(whole).collect();
        options.is_for_amd = self.target.vendor == Vendor::Hip;
        options
    }

    /// Shows the diagnostics, and fails if one is an error or is denied.
    pub(super) fn diagnose(&self, sources: &SourceMap, mut diagnostics: Vec<Diagnostic>) -> Result<()> {
        let is_excluded = |found: &Diagnostic| self.config.excludes_file(&sources.file(found.span.file).path);
        diagnostics.retain(|found| found.severity == Severity::Error || !is_excluded(found));
        for diagnostic in diagnostics.iter_mut().filter(|diagnostic| self.policy.denies(diagnostic.rule)) {
            diagnostic.severity = Severity::Error;
        }
        diagnostics.retain(|found| found.severity != Severity::Warning || !self.arguments.is_quiet());
        (self.report)(sources, &diagnostics);
        if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            return Err(Error::Reported);
        }
        Ok(())
    }
}

fn offloads(unit: &Unit, pragma: &Pragma) -> bool {
    let text = unit.spell(pragma.words);
    let words: Vec<&str> = text.split([' ', '(']).take(4).collect();
    matches!(words[..], ["acc", ..]) || (matches!(words[..], ["omp", ..]) && words.contains(&"target"))
}
