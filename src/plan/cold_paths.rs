//! Host code in a header's functions that device code reaches only under a condition.
//!
//! Libraries hold such paths for sizes or failures that kernels never meet, and their users cannot take them out. So each
//! stops the kernel if it is reached, in another reading of the file.

use std::collections::{BTreeMap, HashSet};

use crate::analysis::CallSites;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::preprocess::{Splices, TokenId, TokenRange, Unit, Word};
use crate::syntax::{HOST_ONLY, IN_KERNEL, Program, StmtId, StmtKind};

/// `None` unless every error in `diagnostics` lies on such a path. The warning is for the first.
pub fn cut(program: &Program, sites: &CallSites, diagnostics: &[Diagnostic]) -> Option<(Splices, Diagnostic)> {
    let errors: Vec<_> = diagnostics.iter().filter(|found| found.severity == Severity::Error).collect();
    let first = errors.first()?;
    let certain = certain_statements(program, sites);
    let mut cuts = BTreeMap::new();
    for error in &errors {
        let is_at = |&token: &TokenId| program.token_span(token).overlaps(error.span);
        let is_cuttable =
            matches!(error.rule, Rule::HostOnly | Rule::Unsupported) && error.span.file != Unit::MAIN_FILE;
        let bodies =
            sites.reached.functions.iter().filter_map(|&function| program[function].body).filter(|_| is_cuttable);
        let bodies = bodies.filter(|&body| program.span(body).file == error.span.file);
        let (token, body) = bodies.filter_map(|body| Some((program[body].range.ids().find(is_at)?, body))).min()?;
        let range = extent(program, body, token).filter(|range| !certain.contains(&range.start))?;
        cuts.insert(range.start, range);
    }
    let (mut splices, mut end) = (Splices::new(), 0);
    for range in cuts.into_values() {
        if range.start >= end {
            let (span, head) =
                (program.token_span(range.start), format!("{{ if ( {IN_KERNEL} ) {{ {HOST_ONLY} ; }} else {{"));
            splices.entry(range.start).or_default().before.extend(Word::all_of(&head, span));
            splices.entry(range.end - 1).or_default().after.extend(Word::all_of("} }", span));
            end = range.end;
        }
    }
    let message = format!("a kernel stops if it gets here: {}", first.message);
    Some((splices, Diagnostic::new(Rule::NoDeviceVersion, first.span, message)))
}

/// The innermost statement that holds `token`. A declaration takes the rest of its block with it.
fn extent(program: &Program, body: StmtId, token: TokenId) -> Option<TokenRange> {
    let is_head = |outer: StmtId, inner: StmtId| match &program[outer].kind {
        StmtKind::If { head, .. } | StmtKind::Switch { head, .. } => head.contains(&inner),
        StmtKind::Loop { body, .. } | StmtKind::DoWhile { body, .. } | StmtKind::RangeFor { body, .. } => {
            *body != inner
        }
        kind => matches!(kind, StmtKind::Directive(..)),
    };
    let inner = |&outer: &StmtId| {
        let mut parts = program.substatements(outer).into_iter();
        parts.find(|&inner| program[inner].range.contains(token) && !is_head(outer, inner))
    };
    let path: Vec<_> = std::iter::successors(Some(body), inner).collect();
    let &[.., block, stmt] = &path[..] else { return None };
    let declares =
        matches!((&program[stmt].kind, &program[block].kind), (StmtKind::Declaration(_), StmtKind::Block(_)));
    let end = if declares { program[block].range.end - 1 } else { program[stmt].range.end };
    Some(TokenRange { end, ..program[stmt].range })
}

/// The first tokens of the statements that a region is sure to reach, if its loops have trips.
fn certain_statements(program: &Program, sites: &CallSites) -> HashSet<TokenId> {
    let (mut pending, mut seen) = (Vec::from_iter(program.regions().map(|(_, stmt)| stmt)), HashSet::new());
    while let Some(stmt) = pending.pop() {
        if !seen.insert(stmt) {
            continue;
        }
        let calls = sites.calls_at(program, program[stmt].range.start);
        pending.extend(calls.direct.iter().chain(&calls.indirect).filter_map(|&function| program[function].body));
        let may_leave = |stmt| {
            program.stmts_in(stmt).any(|inner| matches!(program[inner].kind, StmtKind::Return(_) | StmtKind::Goto(_)))
        };
        match &program[stmt].kind {
            StmtKind::If { head, .. } | StmtKind::Switch { head, .. } => pending.extend(head),
            StmtKind::Block(items) => {
                pending.extend(items.split_inclusive(|&item| may_leave(item)).next().unwrap_or_default())
            }
            _ => pending.extend(program.substatements(stmt)),
        }
    }
    seen.into_iter().map(|stmt| program[stmt].range.start).collect()
}
