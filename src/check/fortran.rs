//! Checks one Fortran file.

use std::path::Path;

use super::judge::{Checked, judge_sketch};
use super::macros::SystemMacros;
use super::suppression::Purpose;
use super::{sketch, templates};
use crate::diagnostic::{self, Cause, Diagnostic, Rule, Severity};
use crate::directive::{self, Construct, Model, Models, Tag};
use crate::fortran::read::{self, Cursor, Statement};
use crate::fortran::{self, Form, Lowered};
use crate::semantics::Memory;
use crate::source::{Language, Span};
use crate::{plan, preprocess, syntax};

/// The longest line of free form that every compiler takes.
const FREE_COLUMNS: usize = 132;

/// Adds what the rules find to `diagnostics`, and removes what the user's comments silence.
pub fn judge_fortran(
    lowered: &Lowered,
    form: Form,
    memory: Memory,
    purpose: Purpose,
    diagnostics: &mut Vec<Diagnostic>,
) {
    judge_sketch(&sketch::fortran::sketch(lowered, memory, purpose), purpose, diagnostics);
    let columns = if let Form::Fixed(columns) = form { columns } else { FREE_COLUMNS };
    let overflows = |(span, text): &(Span, String)| {
        let file = lowered.sources.file(span.file);
        let after = file.text[span.end as usize..].lines().next().unwrap_or_default();
        // In fixed form, what stands past the last column must not move into the statement either.
        let after = if form == Form::Free { after.split('!').next().unwrap_or(after) } else { after };
        let (before, old) = (file.line_before(span.start), lowered.sources.text(*span));
        before.len() + text.len().max(old.len()) + after.trim_end().len() > columns
    };
    diagnostics.iter_mut().filter(|found| found.fix.iter().any(overflows)).for_each(|found| found.fix.clear());
}

/// Fails only if `path` cannot be read as text.
pub fn check_fortran(path: &Path, options: &fortran::Options, limits: &plan::Options) -> std::io::Result<Checked> {
    let mut lowered = fortran::lower(path, options)?;
    let mut diagnostics = std::mem::take(&mut lowered.diagnostics);
    if diagnostic::is_cut_short(&diagnostics) {
        return Ok(Checked::new(lowered.sources, diagnostics, Vec::new(), &[]));
    }
    let own = &lowered.program.statements[..lowered.program.own_statements];
    if own.iter().all(|statement| statement.model.is_none()) || (lowered.cxx.is_none() && diagnostics.is_empty()) {
        let read = directives(own);
        return Ok(Checked::new(lowered.sources, Vec::new(), read, &[]));
    }
    let lacks_header = diagnostics.iter().any(|found| found.cause == Some(Cause::MissingHeader));
    if let Some(text) = &lowered.cxx {
        let host = &SystemMacros { language: Language::Cxx, standard: None };
        let reading = preprocess::Options::without_flags(Language::Cxx, host);
        let mut found = Vec::new();
        let unit = preprocess::preprocess_text(path, Some(text), &reading, &mut found)?;
        let directives = directive::parse(&unit, Models { openmp: true, openacc: true });
        let limits = plan::Options { procedures: lowered.procedures.clone(), ..limits.clone() };
        plan::plan(&syntax::read(&unit, directives), None, &limits, &mut found);
        // What could not be written has left a hole in its procedure's C++.
        let unit_at = |span: Span| {
            let at = own.iter().position(|statement| statement.span().overlaps(span))?;
            Some((lowered.program.unit_of(lowered.program.scope_of[at]), own[at].model.is_some()))
        };
        let errors = diagnostics.iter().filter(|found| found.severity == Severity::Error);
        let with_holes: Vec<_> = errors.filter_map(|found| Some((unit_at(found.span)?.0, false))).collect();
        let is_sure = |found: &Diagnostic| {
            found.severity != Severity::Error || unit_at(found.span).is_none_or(|place| !with_holes.contains(&place))
        };
        diagnostics.extend(found.into_iter().map(|found| lowered.relocate(found, &unit.sources)).filter(is_sure));
    }
    diagnostics.retain(|found| !matches!(found.rule, Rule::Unsupported | Rule::HostOnly));
    diagnostics.retain(|found| !may_be_valid(own, found, lowered.has_open_choice));
    let missing: Vec<_> = own.iter().filter_map(|statement| missing_input(&lowered, statement)).collect();
    for found in diagnostics.iter_mut().filter(|found| found.rule == Rule::Syntax) {
        let is_in_directive =
            own.iter().any(|statement| statement.model.is_some() && statement.span().overlaps(found.span));
        // A compiler is the better judge of plain Fortran.
        let is_sure = (is_in_directive && missing.is_empty() && !lacks_header)
            || found.cause == Some(Cause::UnbalancedConditional);
        if !is_sure {
            (found.rule, found.severity) = (Rule::IncompleteSource, Severity::Note);
        }
    }
    // A macro may stand for a comment or a directive.
    let is_structural =
        |found: &&mut Diagnostic| matches!(found.cause, Some(Cause::WrongStatement | Cause::UnmatchedEnd));
    for found in diagnostics.iter_mut().filter(|_| lacks_header).filter(is_structural) {
        (found.rule, found.severity) = (Rule::IncompleteSource, Severity::Note);
    }
    diagnostics.extend(missing);
    judge_fortran(&lowered, options.form, limits.semantics.memory, Purpose::Lint, &mut diagnostics);
    diagnostics.retain(|found| found.rule != Rule::Unsupported);
    // Macros are written in capitals, as some projects' clauses are too.
    let may_be_macro =
        |found: &Diagnostic| lacks_header && !lowered.sources.text(found.span).contains(char::is_lowercase);
    for found in diagnostics.iter_mut().filter(|found| found.rule == Rule::UnknownClause && may_be_macro(found)) {
        let help = Some("it may be a macro from the header that was not found".into());
        *found = Diagnostic { help, ..Diagnostic::new(Rule::IncompleteSource, found.span, found.message.clone()) };
    }
    lowered.blame_users(&mut diagnostics);
    let (unread, read) = (templates::silence(&lowered, &mut diagnostics), directives(own));
    Ok(Checked::new(lowered.sources, diagnostics, read, &unread))
}

/// Without `end` directives, and without OpenMP's if none of them is for the device.
fn directives(statements: &[Statement]) -> Vec<Span> {
    let has_target = statements
        .iter()
        .any(|own| own.model == Some(Model::OpenMp) && own.tokens.iter().any(|word| word.text.contains("target")));
    let counts = |own: &&Statement| {
        own.model.is_some_and(|model| model == Model::OpenAcc || has_target) && !own.tokens[0].text.starts_with("end")
    };
    statements.iter().filter(counts).map(Statement::span).collect()
}

/// Whether the error may be about a valid form that the translator does not read.
fn may_be_valid(statements: &[Statement], found: &Diagnostic, has_open_choice: bool) -> bool {
    let declares = || statements.iter().any(|statement| read::mentions(statement, Construct::Declare));
    let mut directives = statements.iter().filter_map(|statement| read::Directive::of(statement)?.ok());
    let Some(statement) = statements.iter().find(|statement| statement.span().overlaps(found.span)) else {
        return false;
    };
    let words: Vec<&str> = statement.tokens.iter().map(|token| &*token.text).collect();
    let is_update = |at: usize| at > 0 && words[at + 1..].windows(at).any(|part| part == &words[..at]);
    match (statement.model, found.cause) {
        (Some(_), _) if read::is_later(statement) => true,
        // What a `metadirective` opens may be known only when the program runs.
        (Some(_), Some(Cause::UnmatchedEnd)) => has_open_choice,
        (Some(_), Some(Cause::UndeclaredMapper)) => declares(),
        (None, Some(Cause::AtomicForm)) => {
            directives.any(|directive| directive.has_clause(Tag::Compare))
                || words.iter().position(|word| *word == "=").is_some_and(is_update)
        }
        _ => false,
    }
}

/// A `use` or an `include` that led nowhere.
fn missing_input(lowered: &Lowered, statement: &Statement) -> Option<Diagnostic> {
    let mut cursor = Cursor::new(&statement.tokens);
    let keyword = cursor.eat_any("use include").filter(|_| Cursor::new(&statement.tokens).assignment().is_none())?;
    let is_provided = |name: &str| name.contains("omp_lib") || name.contains("openacc");
    let is_absent = |name: &str| lowered.program.modules.get(name).is_some_and(Result::is_err);
    let name = cursor
        .rest
        .iter()
        .find(|token| !is_provided(&token.text) && (keyword == "include" || is_absent(&token.text)))?;
    let (what, help) = match keyword {
        "use" => (format!("the module `{}`", name.spelling), "check its source together with this file"),
        _ => (format!("the file {}", name.spelling), "name its folder with `-I`"),
    };
    let message = format!("{what} was not found, so what it declares is not checked");
    Some(Diagnostic::new(Rule::IncompleteSource, name.span, message).help(help))
}
