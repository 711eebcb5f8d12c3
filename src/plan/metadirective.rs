//! Replaces each `metadirective` by the variant that its context selects.

use super::directives::concerns_device;
use super::model::{HostBranch, HostMetadirective};
use crate::analysis::{Analysis, Undecided};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::{ClauseKind, Construct, Directive, Trait, TraitKind};
use crate::preprocess::TokenRange;
use crate::syntax::{self, ExprId, Program, StmtId, StmtKind};

/// A variant decides what statement its directive takes, and so the context of the next: the program is read again for
/// each level of them. One that stays has a problem that says why.
pub fn choose_variants(mut program: Program) -> Program {
    const MAX_DEPTH: usize = 4;
    let written = program.directives.clone();
    let is_open = |directive: &Directive| directive.has(Construct::Metadirective);
    let mut chosen: Vec<_> = written.iter().map(|directive| directive.variant).collect();
    for _ in 0..if written.iter().any(is_open) { MAX_DEPTH } else { 0 } {
        let analysis = Analysis::new(&program, None);
        let mut directives = written.clone();
        for (index, directive) in written.iter().enumerate().filter(|(_, directive)| is_open(directive)) {
            let Some(site) = program.sites.get(&index).filter(|_| directive.problems.is_empty()) else { continue };
            let is_declared = |function| super::declarations::is_declared_for_device(&program, function);
            directives[index] = choose(&analysis, directive, site.function.is_some_and(is_declared));
        }
        let variants: Vec<_> = directives.iter().map(|directive| directive.variant).collect();
        let is_stable = std::mem::replace(&mut chosen, variants) == chosen;
        program = syntax::read(program.unit, directives);
        if is_stable {
            break;
        }
    }
    program
}

/// Each variant with its selector, which `otherwise` lacks.
fn offers(directive: &Directive) -> impl Iterator<Item = (Option<&[Trait]>, Option<&Directive>)> {
    directive.kinds().filter_map(|kind| match kind {
        ClauseKind::Context { selector, variant } => Some((selector.as_deref(), variant.as_deref())),
        _ => None,
    })
}

fn choose(analysis: &Analysis, directive: &Directive, in_device_function: bool) -> Directive {
    let program = analysis.program;
    let offers = || offers(directive);
    let context = analysis.context_at(directive.token, in_device_function);
    let otherwise = offers().find(|(selector, _)| selector.is_none()).and_then(|(_, variant)| variant);
    let selectable = offers().filter_map(|(selector, variant)| Some((selector?, variant)));
    match context.best(selectable, |range| program.clause_value(range)) {
        Ok(best) => {
            let mut variant = best.unwrap_or(otherwise).cloned().unwrap_or_else(|| directive.as_nothing());
            // The next reading must hold the selectors' expressions too.
            variant.clauses.extend(directive.clauses.iter().cloned());
            variant
        }
        Err(Undecided(condition)) => {
            let mut open = directive.clone();
            if context.is_on_device() || offers().filter_map(|(_, variant)| variant).any(concerns_device) {
                let message = "a condition that is not a constant is not supported where it chooses device code";
                open.problems.push(Diagnostic::new(Rule::Unsupported, program.unit.span(condition), message));
            }
            open
        }
    }
}

/// The variants that the host may take, best first, each with the conditions that are left for the run. The last has none.
fn host_variants<'d>(analysis: &Analysis, directive: &'d Directive) -> Vec<(Vec<ExprId>, Option<&'d Directive>)> {
    let program = analysis.program;
    let context = analysis.context_at(directive.token, false).on_host();
    let value = |range| program.clause_value(range);
    let mut left: Vec<_> = offers(directive).filter_map(|(selector, variant)| Some((selector?, variant))).collect();
    let mut variants = Vec::new();
    while let Ok(Some(best)) = context.best(left.iter().map(|offer| offer.0).zip(0..), |range| value(range).or(Some(1)))
    {
        let (selector, variant) = left.remove(best);
        let open = selector.iter().filter_map(|wanted| match wanted.kind {
            TraitKind::Condition(range) if value(range).is_none() => Some(program.clause_expr(range)),
            _ => None,
        });
        variants.push((open.collect::<Vec<_>>(), variant));
        if variants.last().is_some_and(|(conditions, _)| conditions.is_empty()) {
            return variants;
        }
    }
    variants.push((Vec::new(), offers(directive).find(|(selector, _)| selector.is_none()).and_then(|offer| offer.1)));
    variants
}

fn words_of(variant: Option<&Directive>) -> TokenRange {
    variant.filter(|variant| !variant.has(Construct::Advice)).and_then(|variant| variant.variant).unwrap_or_default()
}

/// The words of the host's variant, for a `metadirective` in device code that chooses another there.
pub fn differing_on_host(analysis: &Analysis, index: usize) -> Option<TokenRange> {
    use Construct::*;
    let directive = &analysis.program.directives[index];
    directive.variant?;
    let [(_, variant)] = host_variants(analysis, directive)[..] else { return None };
    // These have no meaning to the host compiler outside `target`, and the device's variant does their work as well.
    let is_for_teams =
        variant.is_some_and(|variant| [Target, Teams, Distribute, Loop].iter().any(|&it| variant.has(it)));
    Some(words_of(variant)).filter(|&words| !is_for_teams && words != words_of(Some(directive)))
}

pub fn any_differs_on_host(analysis: &Analysis, code: TokenRange) -> bool {
    analysis.program.directives_in(code).any(|index| differing_on_host(analysis, index).is_some())
}

/// What the host compiler gets, if the directive is or was a `metadirective` and gives it any.
pub fn on_host(analysis: &Analysis, index: usize) -> Result<Option<HostMetadirective>, Diagnostic> {
    let directive = &analysis.program.directives[index];
    if !directive.has(Construct::Metadirective) {
        let own = directive.variant.filter(|_| !directive.has(Construct::Advice) || directive.transforms_loops());
        let choice = |otherwise| HostMetadirective { directive: index, branches: Vec::new(), otherwise };
        return Ok(differing_on_host(analysis, index).or(own).map(choice));
    }
    if !directive.problems.is_empty() || !analysis.program.sites.contains_key(&index) {
        return Ok(None);
    }
    let mut variants = host_variants(analysis, directive);
    let otherwise = words_of(variants.pop().and_then(|(_, variant)| variant));
    let statement = copyable_statement(analysis.program, index)?;
    let branch = |(conditions, variant)| HostBranch { conditions, variant: words_of(variant), statement };
    Ok(Some(HostMetadirective { directive: index, branches: variants.into_iter().map(branch).collect(), otherwise }))
}

/// The statement after a directive, if each variant can have a copy of it.
fn copyable_statement(program: &Program, index: usize) -> Result<StmtId, Diagnostic> {
    let directive = &program.directives[index];
    let body = program.sites[&index].function.and_then(|function| program[function].body);
    let own = program.sites[&index].stmt;
    let next = body.into_iter().flat_map(|body| program.stmts_in(body)).find_map(|stmt| match &program[stmt].kind {
        StmtKind::Block(items) => items.windows(2).find(|pair| Some(pair[0]) == own).map(|pair| pair[1]),
        _ => None,
    });
    let is_copyable = |&stmt: &StmtId| {
        let range = program[stmt].range;
        let is_once = |token| matches!(program.text(token), "static" | "thread_local" | "goto");
        !matches!(program[stmt].kind, StmtKind::Declaration(_) | StmtKind::Label)
            && !range.ids().any(is_once)
            && !program.directives_in(range).any(|inner| concerns_device(&program.directives[inner]))
    };
    next.filter(|_| !directive.is_delimited()).filter(is_copyable).ok_or_else(|| {
        let message = "a condition that is not a constant is not supported for what follows this directive";
        Diagnostic::new(Rule::Unsupported, program.unit.span(directive.words), message)
            .help("write an `if` with a directive in each branch")
    })
}
