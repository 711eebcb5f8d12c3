//! The whole path for one source file: text in, CUDA or HIP text out.

use std::path::Path;

use crate::check::Purpose;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::directive::{self, Construct, Model, Models};
use crate::emit::{self, Emitted};
use crate::fortran::{self, ModuleFault, Summary};
use crate::preprocess::{self, Unit};
use crate::reading::{ReadAgain, Reading};
use crate::rewrite::{self, Headers};
use crate::source::{Language, SourceMap, Span};
use crate::{check, diagnostic, plan, syntax};

pub use emit::vendor_name;

pub struct Options<'a> {
    pub preprocess: preprocess::Options<'a>,
    pub models: Models,
    pub headers: Headers,
    /// What the names of the output files start with.
    pub stem: String,
    /// Those of the smallest chip asked for.
    pub limits: plan::Options,
    /// Rules whose diagnostics are dropped.
    pub allowed: Vec<Rule>,
}

pub struct Translation {
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    pub outcome: Outcome,
}

/// How a Fortran file stands to modules.
pub struct ModuleFacts {
    /// Of those that it defines.
    pub summaries: Vec<Summary>,
    pub used: Vec<String>,
    /// Those behind its diagnostics that lie in other files' modules.
    pub faults: Vec<ModuleFault>,
    /// It declares a name that offramp adds to `omp_lib`, so it must be compiled with gfortran's own.
    pub needs_plain_omp_lib: bool,
}

pub enum Outcome {
    /// The diagnostics hold an error.
    Refused,
    /// The file needs no change: the host compiler takes it as it is.
    Unchanged,
    Translated(Output),
}

/// The text is the same for CUDA and HIP; `runtime-headers/device` holds the differences.
#[derive(Default)]
pub struct Output {
    pub files: Vec<OutputFile>,
    /// Device code calls into other files or can be called from them.
    pub relocatable: bool,
    /// It reaches one piece of memory as different types, which Fortran allows and C++ does not.
    pub puns_types: bool,
    /// Its kernels reach all of the host's memory.
    pub has_unified_memory: bool,
    /// The user's names that the vendor's headers declare too. The device file reads those under `vendor_name`.
    pub hidden_names: Vec<String>,
    /// The folder among the files whose headers take the place of the standard library's.
    pub system_folder: Option<String>,
    /// Each kernel's name, and the place that it comes from.
    pub kernels: Vec<(String, Span)>,
}

pub struct OutputFile {
    /// Relative to the output folder. Only headers and Fortran have an extension: the driver adds the others.
    pub name: String,
    pub role: Role,
    /// Written through `source::encode`.
    pub text: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// For the host compiler.
    Host(Language),
    /// C++ with kernels, for nvcc, hipcc or the simulator.
    Device,
    Header,
}

/// Fails only if `path` cannot be read as text.
pub fn translate(path: &Path, options: &Options) -> std::io::Result<Translation> {
    let mut lint = |program: &syntax::Program, found: &mut Vec<Diagnostic>| {
        check::judge(program, options.limits.semantics.memory, Purpose::Translation, found);
        tidy_and_has_error(found, options)
    };
    let mut reading = Reading::new(Some(path), &options.preprocess);
    let (unit, output, mut diagnostics) = loop {
        let mut diagnostics = Vec::new();
        let unit = preprocess::preprocess(path, &reading.options, &mut diagnostics)?;
        if let Ok(output) = translate_unit(&unit, options, &options.limits, &mut reading, &mut lint, &mut diagnostics) {
            break (unit, output, diagnostics);
        }
    };
    let is_refused = tidy_and_has_error(&mut diagnostics, options);
    let outcome = if is_refused { Outcome::Refused } else { output.map_or(Outcome::Unchanged, Outcome::Translated) };
    Ok(Translation { sources: unit.sources, diagnostics, outcome })
}

/// `options` are for the C++ that stands for its directives.
pub fn translate_fortran(
    path: &Path,
    own: &fortran::Options,
    options: &Options,
) -> std::io::Result<(Translation, ModuleFacts)> {
    let mut lowered = fortran::lower(path, own)?;
    let mut diagnostics = std::mem::take(&mut lowered.diagnostics);
    diagnostics.extend(lowered.cuda_warning.take());
    let (mut output, cuda_refusal) = (Output::default(), lowered.cuda_refusal());
    diagnostics.extend(cuda_refusal.clone());
    let is_sound = !tidy_and_has_error(&mut diagnostics, options);
    let judge = |diagnostics: &mut Vec<Diagnostic>| {
        check::judge_fortran(&lowered, own.form, options.limits.semantics.memory, Purpose::Translation, diagnostics);
    };
    if let Some(text) = lowered.cxx.as_deref().filter(|_| is_sound) {
        let mut found = Vec::new();
        let unit = preprocess::preprocess_text(path, Some(text), &options.preprocess, &mut found)?;
        let mut lint = |_: &syntax::Program, planned: &mut Vec<Diagnostic>| {
            diagnostics.extend(planned.drain(..).map(|diagnostic| lowered.relocate(diagnostic, &unit.sources)));
            judge(&mut diagnostics);
            tidy_and_has_error(&mut diagnostics, options)
        };
        let mut limits = plan::Options { procedures: lowered.procedures.clone(), ..options.limits.clone() };
        limits.semantics.puns_types |= lowered.puns_types;
        let mut reading = Reading::new(None, &options.preprocess);
        output = translate_unit(&unit, options, &limits, &mut reading, &mut lint, &mut found)
            .ok()
            .flatten()
            .unwrap_or(output);
        diagnostics.extend(found.into_iter().map(|diagnostic| lowered.relocate(diagnostic, &unit.sources)));
        output.puns_types = lowered.puns_types;
        output.kernels.iter_mut().for_each(|(_, span)| *span = lowered.origin(*span, &unit.sources));
        for file in &mut output.files {
            (file.name, file.role) = (format!("{}.kernels", options.stem), Role::Device);
        }
    } else if !is_sound {
        judge(&mut diagnostics);
    }
    // Whatever else is wrong with such a file follows from its language.
    diagnostics = cuda_refusal.map_or(diagnostics, |refusal| vec![refusal]);
    let (faults, used) = (lowered.blame_users(&mut diagnostics), lowered.used_modules());
    let needs_plain_omp_lib = lowered.needs_plain_omp_lib();
    let name = format!("{}.{}", options.stem, if own.form == fortran::Form::Free { "f90" } else { "f" });
    output.files.insert(0, OutputFile { name, role: Role::Host(Language::Fortran), text: lowered.host });
    let outcome = match () {
        () if tidy_and_has_error(&mut diagnostics, options) => Outcome::Refused,
        () if lowered.is_unchanged && own.may_stay => Outcome::Unchanged,
        () => Outcome::Translated(output),
    };
    let facts = ModuleFacts { summaries: lowered.summaries, used, faults, needs_plain_omp_lib };
    Ok((Translation { sources: lowered.sources, diagnostics, outcome }, facts))
}

/// Drops what is allowed or repeated, puts the rest in order, and says whether it holds an error.
fn tidy_and_has_error(diagnostics: &mut Vec<Diagnostic>, options: &Options) -> bool {
    diagnostics.retain(|found| !options.allowed.contains(&found.rule));
    diagnostic::tidy(diagnostics);
    diagnostics.iter().any(|found| found.severity == Severity::Error)
}

/// `lint` runs the rules once the plan is made, and says whether they refuse the file.
fn translate_unit(
    unit: &Unit,
    options: &Options,
    limits: &plan::Options,
    reading: &mut Reading,
    lint: &mut dyn FnMut(&syntax::Program, &mut Vec<Diagnostic>) -> bool,
    diagnostics: &mut Vec<Diagnostic>,
) -> Result<Option<Output>, ReadAgain> {
    if diagnostic::is_cut_short(diagnostics) {
        return Ok(None);
    }
    let directives = directive::parse(unit, options.models);
    if !directives.iter().any(plan::concerns_device) {
        if options.headers == Headers::Edited {
            // The host compiler has the last word on a file that it gets unchanged.
            diagnostics.clear();
        }
        diagnostics.extend(ignored_model(unit, options.models));
        return Ok((options.headers != Headers::Edited).then(|| output(unit, Emitted::default(), false, options)));
    }
    let program = plan::choose_variants(syntax::read(unit, directives));
    reading.merge_sides(&program, options.models)?;
    reading.settle_twins(&program)?;
    diagnostics.extend(reading.warning.iter().chain(&reading.about_twins).cloned());
    reading.splice(plan::host_values::hoist(&program, None))?;
    let is_needed = plan::needs_survey(&program);
    if is_needed {
        reading.foresee(&program)?;
    }
    let memory = limits.semantics.memory.of_file(&program.directives);
    let survey = match if is_needed { plan::survey(&program, memory, options.preprocess.host) } else { Ok(None) } {
        Ok(survey) => survey,
        Err(errors) => {
            diagnostics.extend(errors);
            return Ok(None);
        }
    };
    if let Some(survey) = &survey {
        reading.learn(Vec::from_iter(survey.unread_libraries()), survey.reaches_intrinsics())?;
        reading.splice(plan::host_values::hoist(&program, Some(survey)))?;
    }
    let mut plan = plan::plan(&program, survey.as_ref(), limits, diagnostics);
    if let Some((splices, warning)) =
        survey.as_ref().and_then(|survey| plan::cold_paths::cut(&program, &survey.sites, diagnostics))
    {
        reading.warning.get_or_insert(warning);
        reading.splice(splices)?;
    }
    if lint(&program, diagnostics) {
        return Ok(None);
    }
    if unit.language == Language::Cxx && plan.has_device_code() {
        plan.lookup = plan::lookup::resolve(&program, survey.as_ref(), options.preprocess.host, diagnostics);
    }
    let emitted = emit::emit(&program, &plan, &options.stem, diagnostics);
    let kernels = plan.kernels().map(|kernel| (kernel.name.clone(), program.token_span(kernel.token))).collect();
    let has_unified_memory = plan.unified_memory.is_some();
    Ok(Some(Output { kernels, has_unified_memory, ..output(unit, emitted, plan.relocatable, options) }))
}

/// For a file in which the model that is on offloads nothing.
fn ignored_model(unit: &Unit, models: Models) -> Option<Diagnostic> {
    let ignored = directive::parse(unit, Models { openmp: !models.openmp, openacc: !models.openacc });
    let first = ignored.iter().find(|found| found.model == Model::OpenAcc || found.has(Construct::Target))?;
    Some(first.model.left_off(unit.span(first.words)))
}

fn output(unit: &Unit, emitted: Emitted, relocatable: bool, options: &Options) -> Output {
    let stem = &options.stem;
    let rewritten =
        rewrite::rewrite(unit, &emitted.edits, &emitted.device_code, options.headers, &format!("{stem}.headers"));
    let role = if emitted.holds_kernels { Role::Device } else { Role::Host(unit.language) };
    let mut files = vec![OutputFile { name: stem.clone(), role, text: rewritten.main }];
    let name = format!("{stem}.kernels");
    files.extend(emitted.side_file.map(|text| OutputFile { name, role: Role::Device, text }));
    files.extend(rewritten.headers.into_iter().map(|(name, text)| OutputFile { name, role: Role::Header, text }));
    let system_folder = (!emitted.standard_headers.is_empty()).then(|| format!("{stem}.system"));
    let copy = |(name, text)| OutputFile { name: format!("{stem}.system/{name}"), role: Role::Header, text };
    files.extend(emitted.standard_headers.into_iter().map(copy));
    Output { files, relocatable, hidden_names: emitted.hidden_names, system_folder, ..Output::default() }
}
