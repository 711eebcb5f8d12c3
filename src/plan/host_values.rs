//! Values in a region that only the host can work out, such as the `v.size()` in a loop's bound.
//!
//! Each becomes a constant in front of its region, for another reading of the file.

use std::collections::{BTreeMap, HashSet};

use super::reach::Survey;
use crate::analysis::DEVICE_CLASSES;
use crate::directive::{Association, Tag};
use crate::preprocess::{Splices, Word};
use crate::syntax::{ExprId, ExprKind, Program, StmtId, StmtKind, TypeKind};

/// With no survey, the sizes of what is plainly a container. With one, the calls in a nest's bounds that need the host.
pub fn hoist(program: &Program, survey: Option<&Survey>) -> Splices {
    let (mut splices, mut words) = (Splices::new(), None);
    for (index, region) in program.regions().filter(|_| !program.is_c()) {
        let wants_clauses = program
            .directives_in(program[region].range)
            .any(|inner| program.has_word(program.directives[inner].words, "none"));
        let is_outer =
            |&call: &ExprId| !program.symbols_in(program[call].range).any(|symbol| program.declares(region, symbol));
        let found = survey.map_or_else(|| sizes(program, region), |survey| calls_in_bounds(program, survey, index));
        let mut names = BTreeMap::new();
        let start = program.directives[index].token;
        for call in found.into_iter().filter(is_outer).filter(|_| !wants_clauses) {
            let (range, span) = (program[call].range, program.span(call));
            let name = names.entry(program.spell(call)).or_insert_with(|| {
                let taken = words
                    .get_or_insert_with(|| program.unit.tokens.iter().map(|token| token.text.to_string()).collect());
                let name = fresh(program, call, taken);
                let ty = if survey.is_some() { "auto" } else { "unsigned long" };
                let head = format!("const {ty} {name} =");
                let value = range.ids().map(|token| Word::copy(program.unit, token, program.unit, span));
                let splice = splices.entry(start).or_default();
                splice.before.extend(Word::all_of(&head, span).chain(value).chain(Word::all_of(";", span)));
                name
            });
            range.ids().for_each(|token| splices.entry(token).or_default().is_dropped = true);
            splices.entry(range.start).or_default().before.extend(Word::all_of(name, span));
        }
        if !names.is_empty() {
            let brace = |text| Word::all_of(text, program.token_span(start));
            splices.entry(start).or_default().before.splice(0..0, brace("{"));
            splices.entry(program[region].range.end - 1).or_default().after.extend(brace("}"));
        }
    }
    splices
}

/// Device code cannot resize a container.
fn sizes(program: &Program, region: StmtId) -> Vec<ExprId> {
    let is_path = |expr: ExprId| match program[expr].kind {
        ExprKind::Member { base, arrow, .. } => !arrow || matches!(program[base].kind, ExprKind::This),
        ref kind => matches!(kind, ExprKind::Name(_) | ExprKind::This),
    };
    let is_size = |&call: &ExprId| {
        let ExprKind::Call(callee, _) = program[call].kind else { return false };
        let ExprKind::Member { base, arrow: false, name } = program[callee].kind else { return false };
        matches!(&*program.type_of(base).object().kind, TypeKind::Library(class, _) if !DEVICE_CLASSES.contains(&&**class))
            && matches!(program.text(name), "size" | "length")
            && program.exprs_in(base).all(is_path)
    };
    program.exprs_in(region).filter(is_size).collect()
}

/// Those of the loops that the directive shares out, which are worked out before any trip.
fn calls_in_bounds(program: &Program, survey: &Survey, index: usize) -> Vec<ExprId> {
    let inner = |stmt: StmtId| match program[program.skip_braces(stmt)].kind {
        StmtKind::Directive(_, body) => body,
        StmtKind::Loop { body, .. } => Some(body),
        _ => None,
    };
    let (mut found, mut depth) = (Vec::new(), 0);
    for stmt in std::iter::successors(program.directive_stmt(index), |&stmt| inner(stmt)) {
        match program[program.skip_braces(stmt)].kind {
            StmtKind::Directive(index, _) if program.directives[index].association() == Association::Loop => {
                let mut counts = program.clause_values(&program.directives[index], Tag::Collapse);
                depth = counts.find_map(|count| program.value(count)).unwrap_or(1);
            }
            StmtKind::Directive(..) => {}
            StmtKind::Loop { head, .. } if depth > 0 => {
                depth -= 1;
                let parts = head.into_iter().filter(|&part| survey.needs_the_host(program, program[part].range.start));
                let is_call = |&expr: &ExprId| matches!(program[expr].kind, ExprKind::Call(..));
                for call in parts.flat_map(|part| program.exprs_in(part)).filter(is_call) {
                    found.extend((!found.iter().any(|&outer| program.encloses(outer, call))).then_some(call));
                }
                if depth == 0 {
                    break;
                }
            }
            _ => break,
        }
    }
    found
}

fn fresh(program: &Program, call: ExprId, taken: &mut HashSet<String>) -> String {
    let names = program[call].range.ids().map(|token| program.text(token));
    let stem: Vec<_> =
        names.filter(|word| word.starts_with(char::is_alphabetic) && !matches!(*word, "this" | "std")).collect();
    let stem = if stem.is_empty() { "bound".into() } else { stem.join("_") };
    let mut candidates = std::iter::once(stem.clone()).chain((2..).map(|number| format!("{stem}_{number}")));
    candidates.find(|name| taken.insert(name.clone())).unwrap_or_default()
}
