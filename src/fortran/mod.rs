//! Fortran. The host code stays Fortran; each directive and each device procedure becomes C++, which then takes the
//! same path as a user's C++.

mod blame;
mod cuda;
mod dialect;
mod error;
mod facts;
mod host;
mod module_file;
mod omp_lib;
mod options;
pub mod prescan;
pub mod read;
pub mod resolve;
mod search;
mod summary;
mod twins;
mod write;

use std::collections::{HashMap, HashSet};
use std::path::Path;

pub use blame::ModuleFault;
pub use dialect::{Dialect, Initial, Kinds, Underscores};
pub use options::{Form, Options};
pub use prescan::condition_holds;

pub use summary::{EXTENSION as SUMMARY_EXTENSION, Summary};

use crate::diagnostic::{self, Diagnostic, Rule};
use crate::directive::{Model, Models};
use crate::source::{SourceMap, Span};
use blame::Blame;
use prescan::Statement;

/// A Fortran file in two halves.
pub struct Lowered {
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    /// After cpp and `include`, in the file's own form.
    pub host: String,
    /// gfortran could as well be given the user's file.
    pub is_unchanged: bool,
    /// A `metadirective` has been left out, since its variant could not be chosen.
    pub has_open_choice: bool,
    pub cxx: Option<String>,
    pub puns_types: bool,
    pub summaries: Vec<Summary>,
    pub program: read::Program,
    /// The procedure that each launcher in `cxx` comes from.
    pub procedures: HashMap<String, String>,
    /// The statement that each line of `cxx` comes from.
    origins: Vec<usize>,
    blame: Blame,
    /// For a `!$cuf` line.
    pub cuda_warning: Option<Diagnostic>,
    /// `-stdpar=gpu`
    pub offloads_concurrent: bool,
}

/// Fails only if `path` cannot be read as text.
pub fn lower(path: &Path, options: &Options) -> std::io::Result<Lowered> {
    let (mut sources, mut diagnostics) = (SourceMap::default(), Vec::new());
    let mut lines = prescan::read_lines(path, options, &mut sources, &mut diagnostics)?;
    let mut blame = Blame::default();
    let mut read = |lines: &[prescan::Line]| {
        read_program(prescan::statements(lines, options.form, options.models), options, &mut |module| {
            let search::Found { summary, names } = search::find(module, options);
            let statements = summary.map(|(path, text)| {
                let file = sources.add(&path, text.into());
                blame.summaries.insert(file, module.into());
                prescan::statements(
                    &prescan::lines_of(&sources, file),
                    Form::Free,
                    Models { openmp: true, openacc: true },
                )
            });
            (statements, names)
        })
    };
    let mut program = read(&lines.lines);
    if twins::settle(&program, &mut lines.lines, &mut diagnostics) {
        program = read(&lines.lines);
    }
    program.is_amd = options.is_amd;
    let mut undecided = Vec::new();
    resolve::choose_variants(&mut program, &mut undecided);
    let (respelt, extensions) = resolve::standardise(&mut program);
    let own = program.statements[..program.own_statements].iter_mut();
    let repeats: Vec<_> = own.map(read::drop_repeats).collect();
    let resolver = resolve::Resolver::new(&program);
    let mut file = write::new_file(&resolver, &sources);
    let edits = host::write(&program, &mut file, options, &respelt);
    file.diagnostics.extend(extensions);
    let (cxx, origins) = file.finish().unzip();
    let (origins, procedures) = (origins.unwrap_or_default(), std::mem::take(&mut file.procedures));
    // gfortran reads offramp's `openacc` module only without `-std=`.
    let needs_extensions = program.dialect.standard.is_some() && program.modules.contains_key("openacc");
    let is_unchanged = edits.is_empty() && cxx.is_none() && !lines.has_indented_cpp && !needs_extensions;
    if is_unchanged && options.may_stay && !diagnostic::is_cut_short(&diagnostics) {
        // gfortran has the last word on a file that it gets unchanged.
        diagnostics.clear();
    }
    let puns_types = file.puns_types;
    let has_open_choice = !undecided.is_empty();
    diagnostics.append(&mut undecided);
    diagnostics.append(&mut file.diagnostics);
    // gfortran judges OpenMP's directives for the host.
    let is_ours = |own: &Statement| own.model == Some(Model::OpenAcc) || edits.is_replaced(own);
    diagnostics.extend(program.statements.iter().zip(repeats).filter(|(own, _)| is_ours(own)).flat_map(|(_, own)| own));
    blame.suspects = suspects(&program, &edits, &origins);
    diagnostics.extend(cxx.is_some().then(|| unfollowed_flag(&program)).flatten());
    diagnostics
        .extend((!(is_unchanged && options.may_stay)).then(|| host::later_intrinsics(&program)).into_iter().flatten());
    diagnostics.extend(cxx.is_none().then(|| ignored_model(&lines.lines, options)).flatten());
    let (host, summaries) = (edits.apply(&lines.lines, &sources, options.form), read::summaries(&program));
    Ok(Lowered {
        sources,
        diagnostics,
        host,
        is_unchanged,
        has_open_choice,
        cxx,
        puns_types,
        summaries,
        program,
        procedures,
        origins,
        blame,
        offloads_concurrent: options.offloads_concurrent,
        cuda_warning: cuda::ignored_directive(&lines.lines, options.form),
    })
}

/// Device code comes before the host's, and what could not be written before what could.
fn suspects(program: &read::Program, edits: &host::Edits, origins: &[usize]) -> Vec<usize> {
    let (written, mut all) = (HashSet::<_>::from_iter(origins), Vec::from_iter(0..program.own_statements));
    let is_for_device = |at: usize| {
        edits.is_replaced(&program.statements[at]) || program[program.unit_of(program.scope_of[at])].routine.is_some()
    };
    all.sort_by_cached_key(|&at| (!is_for_device(at), program.is_specification[at], written.contains(&at)));
    all
}

/// The modules that the file defines. Their summaries need none of the modules that they use.
pub fn summarise(path: &Path, options: &Options) -> std::io::Result<Vec<Summary>> {
    let lines = prescan::read_lines(path, options, &mut SourceMap::default(), &mut Vec::new())?;
    let statements = prescan::statements(&lines.lines, options.form, options.models);
    if !statements.iter().any(|statement| statement.tokens[0].text.starts_with("module")) {
        return Ok(Vec::new());
    }
    Ok(read::summaries(&read_program(statements, options, &mut |_| (Err(String::new()), Default::default()))))
}

fn read_program(mut statements: Vec<Statement>, options: &Options, modules: &mut read::Modules) -> read::Program {
    if options.dialect.has_escapes {
        statements.iter_mut().for_each(prescan::unescape);
    }
    let (kinds, dialect) = (options.kinds, options.dialect.clone());
    let mut program = read::Program { kinds, dialect, own_statements: statements.len(), ..read::Program::default() };
    read::read(&mut program, statements, modules);
    program
}

/// For a file that has device code.
fn unfollowed_flag(program: &read::Program) -> Option<Diagnostic> {
    let flag = program.dialect.unfollowed.as_ref()?;
    let is_offloading =
        |statement: &&Statement| statement.model.is_some() || statement.text().to_lowercase().contains("concurrent");
    let first = program.statements.iter().find(is_offloading)?;
    Some(Diagnostic::new(Rule::Unsupported, first.span(), format!("offramp cannot apply `{flag}` to device code")))
}

/// For a file in which the model that is on offloads nothing.
fn ignored_model(lines: &[prescan::Line], options: &Options) -> Option<Diagnostic> {
    let off = Models { openmp: !options.models.openmp, openacc: !options.models.openacc };
    let statements = (off.openmp || off.openacc).then(|| prescan::statements(lines, options.form, off))?;
    statements.iter().find_map(|statement| {
        let offloads = |model: &Model| *model == Model::OpenAcc || read::starts_with_target(&statement.tokens);
        Some(statement.model.filter(offloads)?.left_off(statement.span()))
    })
}

impl Lowered {
    /// Leaves no diagnostic in a summary, and gives the faults of those that were.
    pub fn blame_users(&self, diagnostics: &mut Vec<Diagnostic>) -> Vec<ModuleFault> {
        diagnostic::tidy(diagnostics);
        let faults = self.blame.move_out_of_summaries(&self.program, diagnostics);
        diagnostic::tidy(diagnostics);
        faults
    }

    /// The one error for a file in CUDA Fortran.
    pub fn cuda_refusal(&self) -> Option<Diagnostic> {
        cuda::refusal(&self.program)
    }

    /// Whether offramp's `omp_lib` would clash with the program's own declarations.
    pub fn needs_plain_omp_lib(&self) -> bool {
        omp_lib::declares_addition(&self.program, &self.blame)
    }

    /// Those of other files that it uses, directly or not.
    pub fn used_modules(&self) -> Vec<String> {
        self.program.module_names.keys().map(ToString::to_string).collect()
    }

    /// Points a diagnostic about the C++ at the Fortran that it came from.
    pub fn relocate(&self, diagnostic: Diagnostic, cxx: &SourceMap) -> Diagnostic {
        let labels = diagnostic.labels.into_iter().map(|(span, text)| (self.origin(span, cxx), text)).collect();
        let help = diagnostic.help.filter(|help| !help.contains(['[', ';']));
        Diagnostic { span: self.origin(diagnostic.span, cxx), labels, help, fix: Vec::new(), ..diagnostic }
    }

    /// The statement that the span's line comes from, or the word in it that the span starts with.
    pub fn origin(&self, span: Span, cxx: &SourceMap) -> Span {
        let at = self.origins.get(cxx.file(span.file).line(span.start) as usize - 1).map_or(0, |&at| at);
        let Some(statement) = self.program.statements.get(at) else { return span };
        let word = cxx.text(span).split(|c: char| !c.is_ascii_alphanumeric() && c != '_').next().unwrap_or_default();
        statement.tokens.iter().find(|token| &*token.text == word).map_or(statement.span(), |token| token.span)
    }
}
