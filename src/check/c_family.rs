//! Checks one C or C++ file, with no compiler and no build.

use std::path::{Path, PathBuf};

use super::judge::{Checked, judge_sketch};
use super::sketch;
use super::suppression::Purpose;
use crate::diagnostic::{Cause, Diagnostic, Rule, Severity};
use crate::directive::{self, Construct, Models};
use crate::preprocess::{self, ControlKind, Included, Unit};
use crate::semantics::Memory;
use crate::source::FileId;
use crate::syntax::{self, Program};
use crate::{diagnostic, plan};

/// The C headers that a compiler brings itself, or that every system has.
const STANDARD_HEADERS: &str = "assert complex ctype errno fenv float inttypes iso646 limits locale math omp openacc \
    setjmp signal stdalign stdarg stdatomic stdbool stddef stdint stdio stdlib string strings tgmath time unistd wchar";

/// Adds what the rules find in C or C++ to `diagnostics`, and removes what the user's comments silence.
pub fn judge(program: &Program, memory: Memory, purpose: Purpose, diagnostics: &mut Vec<Diagnostic>) {
    sketch::c_family::with_sketch(program, memory, |sketch| judge_sketch(sketch, purpose, diagnostics));
}

/// Fails only if `path` cannot be read as text. `system_dirs` are searched only to tell that a header exists.
pub fn check_c_family(
    path: &Path,
    options: &preprocess::Options,
    models: Models,
    limits: &plan::Options,
    system_dirs: &[PathBuf],
) -> std::io::Result<Checked> {
    let mut diagnostics = Vec::new();
    let unit = preprocess::preprocess(path, options, &mut diagnostics)?;
    if diagnostic::is_cut_short(&diagnostics) {
        return Ok(Checked::new(unit.sources, diagnostics, Vec::new(), &[]));
    }
    let directives = directive::parse(&unit, models);
    if !directives.iter().any(plan::concerns_device) {
        // The directives may lie in what a broken conditional or comment hides.
        let text = &unit.sources.file(Unit::MAIN_FILE).text;
        let may_offload = ["pragma acc", "pragma omp target"].iter().any(|words| text.contains(words));
        diagnostics.retain(|_| may_offload);
        diagnostics.iter_mut().for_each(|found| downgrade(&unit, found));
        return Ok(Checked::new(unit.sources, diagnostics, Vec::new(), &[]));
    }
    let is_end = |own: &directive::Directive| own.has(Construct::EndDeclareTarget);
    let read = directives
        .iter()
        .filter(|own| !is_end(own))
        .map(|own| unit.source_span(own.token).join(unit.source_span(own.words.end - 1)))
        .collect();
    let missing = missing_headers(&unit, system_dirs);
    let is_fragment = path.extension().is_some_and(|extension| extension.as_encoded_bytes().starts_with(b"h"));
    let is_whole = missing.is_empty() && diagnostics.is_empty() && !is_fragment;
    let program = plan::choose_variants(syntax::read(&unit, directives));
    let (splices, _) = syntax::settle_twins(&program);
    if !splices.is_empty() && options.splices.is_empty() {
        let options = preprocess::Options { splices: vec![splices], ..options.clone() };
        return check_c_family(path, &options, models, limits, system_dirs);
    }
    plan::plan(&program, None, limits, &mut diagnostics);
    diagnostics.retain(|found| !matches!(found.rule, Rule::Unsupported | Rule::HostOnly));
    diagnostics.retain(|found| !may_stem_from_later_standard(&program, found));
    diagnostics.retain(|found| !may_stem_from_unknown_name(&program, found, is_whole));
    diagnostics.iter_mut().for_each(|found| downgrade(&unit, found));
    let unread = program.directives.iter().filter(|own| program.obstacle_around(own.token).is_some());
    let unread: Vec<_> = unread.map(|own| unit.span(own.words)).collect();
    diagnostics.retain(|found| found.rule != Rule::InvalidDirective || !unread.contains(&found.span));
    diagnostics.extend(missing);
    diagnostics.extend(undeclared_bounds(&program).filter(|_| is_whole));
    judge(&program, limits.semantics.memory, Purpose::Lint, &mut diagnostics);
    diagnostics.retain(|found| is_whole || found.cause != Some(Cause::UndeclaredRoutine));
    diagnostic::tidy(&mut diagnostics);
    drop(program);
    Ok(Checked::new(unit.sources, diagnostics, read, &[]))
}

/// What only the real build can decide is no fault of the code.
fn downgrade(unit: &Unit, found: &mut Diagnostic) {
    let file = unit.sources.file(found.span.file);
    let line = &file.text[found.span.start as usize - file.line_before(found.span.start).len()..];
    let keyword = line.trim_start().strip_prefix('#').unwrap_or_default().trim_start();
    let needs_build = ["error", "if ", "if(", "elif", "include"].iter().any(|word| keyword.starts_with(word));
    let is_unclosed = found.cause == Some(Cause::UnbalancedConditional);
    if found.rule == Rule::Syntax && ((needs_build && !is_unclosed) || found.cause == Some(Cause::UnreadCode)) {
        (found.rule, found.severity) = (Rule::IncompleteSource, Severity::Note);
    }
}

fn missing_headers(unit: &Unit, system_dirs: &[PathBuf]) -> Vec<Diagnostic> {
    let usual =
        ["/usr/include", "/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include/aarch64-linux-gnu"];
    let exists = |name: &str| {
        let is_standard = match name.strip_suffix(".h") {
            Some(stem) => STANDARD_HEADERS.split_whitespace().any(|known| known == stem) || stem.ends_with("intrin"),
            None => !name.contains(['.', '/']),
        };
        let mut folders = system_dirs.iter().map(PathBuf::as_path).chain(usual.map(Path::new));
        is_standard || name.starts_with("bits/") || folders.any(|folder| folder.join(name).is_file())
    };
    let controls = (0..unit.inclusions.len()).flat_map(|file| &unit.inclusion(FileId(file as u32)).controls);
    let missing = controls.filter_map(|control| match &control.kind {
        ControlKind::Include { target: Included::System(header), .. } if !exists(&header[1..header.len() - 1]) => {
            let message = format!("{header} was not found, so what it declares is not checked");
            Some(Diagnostic::new(Rule::IncompleteSource, control.span, message).help("name its folder with `-I`"))
        }
        _ => None,
    });
    missing.collect()
}

/// Whether the code itself names something that has no known declaration, which a compiler must then have seen.
fn is_used_unresolved(program: &Program, name: &str) -> bool {
    let is_member = |token: usize| token > 0 && matches!(program.text(token - 1), "." | "->");
    program
        .unit
        .code()
        .ids()
        .any(|token| program.text(token) == name && program.references[token].is_none() && !is_member(token))
}

/// Whether an error may come from a form of OpenMP 6.0 that the reader does not know.
fn may_stem_from_later_standard(program: &Program, found: &Diagnostic) -> bool {
    let is_unread = |directive: &directive::Directive| directive.is_unread_declaration(program.unit);
    let modifier = program.unit.sources.text(found.span).split_once(':').map(|(word, _)| word.trim());
    match found.rule {
        _ if found.cause == Some(Cause::UnmatchedEnd) => program.directives.iter().any(is_unread),
        Rule::Syntax => modifier.is_some_and(directive::is_later_modifier),
        _ => false,
    }
}

/// Whether an error may come from a declaration or a macro that was not seen.
fn may_stem_from_unknown_name(program: &Program, found: &Diagnostic, is_whole: bool) -> bool {
    let text = program.unit.sources.text(found.span);
    let is_unread = |expr: &syntax::Expr| {
        matches!(expr.kind, syntax::ExprKind::Unread(_)) && program.unit.span(expr.range).overlaps(found.span)
    };
    match found.rule {
        _ if found.cause == Some(Cause::UndeclaredVariable) => {
            !is_whole || is_used_unresolved(program, text.rsplit(':').next().unwrap_or(text))
        }
        _ if matches!(
            found.cause,
            Some(Cause::UndeclaredMapper | Cause::UndeclaredReduction | Cause::UndeclaredRoutine)
        ) =>
        {
            !is_whole
        }
        Rule::UnknownClause => !is_whole && !text.contains(char::is_lowercase),
        Rule::InvalidDirective => {
            let is_in_directive = program.directives.iter().any(|d| program.unit.span(d.words).overlaps(found.span));
            let is_loop = text.starts_with("while") || text.starts_with("do") || text.starts_with("for");
            let is_macro_like = text.starts_with(char::is_uppercase) && !is_whole;
            !is_in_directive && !is_loop && (is_macro_like || program.exprs.iter().any(is_unread))
        }
        _ => false,
    }
}

/// Names in the bounds of sections that nothing declares. A system header may define those in capitals.
fn undeclared_bounds<'p>(program: &'p Program) -> impl Iterator<Item = Diagnostic> + 'p {
    let placed = program
        .sites
        .iter()
        .filter(|(_, site)| site.function.is_some())
        .map(|(&index, _)| &program.directives[index])
        .filter(|d| plan::concerns_device(d));
    let steps =
        placed.flat_map(|directive| directive.kinds()).flat_map(|kind| kind.items()).flat_map(|item| &item.steps);
    let bounds = steps.flat_map(|step| match step {
        directive::Step::Section(section) => [section.lower, section.length],
        _ => [None; 2],
    });
    bounds.flatten().flat_map(|bound| program.exprs_in(program.clause_expr(bound))).filter_map(|expr| {
        let syntax::ExprKind::Name(token) = program[expr].kind else { return None };
        let name = program.text(token);
        let is_plain = program[expr].range.start == token
            && !matches!(program.text((token + 1).min(program.unit.tokens.len() - 1)), "(" | "<");
        let is_unknown = is_plain && program.references[token].is_none() && !name.contains(char::is_uppercase);
        let message = || format!("`{name}` is not declared here");
        (is_unknown && !name.starts_with('_') && !name.ends_with("_t") && !is_used_unresolved(program, name))
            .then(|| Diagnostic::new(Rule::InvalidDirective, program.token_span(token), message()))
    })
}
