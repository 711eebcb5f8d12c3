//! A directive breaks a restriction of OpenMP or OpenACC.
//!
//! That covers a clause that is not allowed or is repeated, a name that is not declared or is missing under
//! `default(none)`, constructs nested in a forbidden order, a loop that is not canonical or has too few levels for
//! `collapse`, a branch out of a region, an atomic statement of the wrong form, and an unmatched `end`.
//!
//! ```c
//! #pragma acc loop vector
//! for (int i = 0; i < n; i++)
//! #pragma acc loop gang
//!   for (int j = 0; j < m; j++) a[i][j] = 0;
//! ```
//!
//! The message names the restriction. Here the levels must go from the outside in: `gang`, `worker`, `vector`.

use std::collections::BTreeSet;

use super::Facts;
use crate::check::sketch::{Directive, Form, Item, Jump, NodeId, NodeKind, Role, Sketch, Storage};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::{Construct, DefaultKind, Model, Tag};
use crate::semantics;
use crate::source::Span;

fn fault(span: Span, message: impl Into<String>) -> Diagnostic {
    Diagnostic::new(Rule::InvalidDirective, span, message)
}

pub fn check(&Facts { sketch, .. }: &Facts, out: &mut Vec<Diagnostic>) {
    for (id, directive) in sketch.directives().filter(|(_, directive)| !directive.is_flawed) {
        if directive.has_any(&[Construct::Data, Construct::HostData]) {
            out.extend(branch_out(sketch, id, directive));
        }
        if sketch.is_offloading(id) {
            out.extend(nesting(sketch, id, directive));
            out.extend((0..directive.items.len()).filter_map(|at| list_item(sketch, directive, at)));
            out.extend(counts(directive));
            unlisted(sketch, id, directive, out);
        }
    }
}

fn branch_out(sketch: &Sketch, id: NodeId, directive: &Directive) -> Option<Diagnostic> {
    let leaves = |&jump: &NodeId| match sketch[jump].kind {
        NodeKind::Jump(Jump::Break | Jump::Continue) => !sketch.between(id, jump).any(|outer| sketch.is_loop(outer)),
        _ => false,
    };
    let jump = sketch.inside(id).filter(leaves).find(|&jump| sketch.region_of(jump).is_none())?;
    let problem = fault(sketch[jump].span, format!("control cannot leave a `{}` construct", directive.name));
    Some(problem.label(directive.span, "it starts here"))
}

fn nesting(sketch: &Sketch, id: NodeId, inner: &Directive) -> Option<Diagnostic> {
    use Construct::*;
    let mut around = sketch.directives_around(id).filter(|(_, outer)| outer.model == inner.model).peekable();
    let &(nearest, outer) = around.peek().filter(|(_, outer)| !outer.is_flawed)?;
    let forbidden = |outer: &Directive, why: &str| {
        let message = format!("`{}` cannot stand in `{}`{why}", inner.name, outer.name);
        Some(fault(inner.span, message).label(outer.span, "the enclosing construct"))
    };
    if inner.model == Model::OpenAcc {
        let compute = sketch.region_directive(id).map(|region| region.constructs[0]);
        let may_hold = |outer: &Directive| semantics::may_nest(&outer.outline(), &inner.outline(), compute);
        let (_, finer) = around.find(|(_, outer)| inner.has(AccLoop) && !may_hold(outer))?;
        return forbidden(finer, ": the levels of nested loops must go from `gang` to `worker` to `vector`");
    }
    let (first, last) = (inner.constructs[0], *outer.constructs.last()?);
    let (is_worksharing, is_league) = (matches!(last, For | Sections | Single), matches!(last, Teams | Distribute));
    let is_exclusive = is_worksharing || matches!(last, Critical | Masked | Ordered | Loop | Task);
    let needs_parallel = " with no `parallel` between them";
    match first {
        Teams if outer.constructs != [Target] => forbidden(outer, ""),
        Teams if sketch.children(nearest).count() > 1 => forbidden(outer, " beside other statements"),
        Distribute if last != Teams => forbidden(outer, ": it must stand directly in `teams`"),
        For | Sections | Single | Barrier if is_exclusive => forbidden(outer, needs_parallel),
        For | Sections | Single | Barrier | Masked | Critical if is_league => forbidden(outer, needs_parallel),
        Masked if is_worksharing => forbidden(outer, needs_parallel),
        Parallel | For | Sections | Single | Barrier | Masked | Critical if last == Simd => forbidden(outer, ""),
        _ => None,
    }
}

fn list_item(sketch: &Sketch, directive: &Directive, at: usize) -> Option<Diagnostic> {
    let item = &directive.items[at];
    let (variable, name) = (&sketch[item.variable], sketch.text(item.base));
    let is_whole = |item: &Item| item.sections.is_empty() && item.field.is_empty();
    let is_sharing = |role: Role| role.makes_copy() || role == Role::Shared;
    let clashes = |earlier: &&Item| match (earlier.role, item.role) {
        (Role::Firstprivate, Role::Lastprivate) | (Role::Lastprivate, Role::Firstprivate) => false,
        (Role::Data { .. }, other) | (other, Role::Data { .. }) => {
            matches!(other, Role::Private | Role::Firstprivate) && directive.constructs == [Construct::Target]
        }
        (first, second) => {
            is_sharing(first) && is_sharing(second) && (directive.model == Model::OpenMp || first == second)
        }
    };
    let earlier = directive.items[..at].iter().filter(|other| other.variable == item.variable && is_whole(other));
    if let Some(earlier) = earlier.into_iter().find(clashes).filter(|_| is_whole(item)) {
        let problem = fault(item.span, format!("`{name}` is in two clauses that say how it is shared"));
        return Some(problem.label(earlier.span, "the other clause"));
    }
    match item.role {
        Role::Reduction(Some(operator @ ("&" | "|" | "^"))) if variable.is_real && item.field.is_empty() => {
            Some(fault(item.span, format!("a `{operator}` reduction needs an integer, and `{name}` is floating-point")))
        }
        Role::Reduction(_) | Role::Lastprivate if variable.is_constant && variable.form == Form::Scalar => {
            Some(fault(item.span, format!("`{name}` is a constant, so this clause cannot assign to it")))
        }
        _ => None,
    }
}

fn counts(directive: &Directive) -> impl Iterator<Item = Diagnostic> {
    directive.counts.iter().filter_map(|count| {
        let value = count.value.as_ref()?.as_constant().filter(|&value| value < 1)?;
        let what = if count.of_teams { "teams" } else { "threads" };
        Some(fault(count.span, format!("the number of {what} must be positive, and this is {value}")))
    })
}

/// OpenMP's `default(none)`. OpenACC's is about data clauses, which the plan judges.
fn unlisted(sketch: &Sketch, id: NodeId, directive: &Directive, out: &mut Vec<Diagnostic>) {
    let is_strict = directive.model == Model::OpenMp && directive.has_clause(Tag::Default(Some(DefaultKind::None)));
    if !is_strict || sketch.is_flawed(id) {
        return;
    }
    let is_counter = |variable| sketch.inside(id).any(|at| sketch.is_loop_over(at, variable));
    let mut seen = BTreeSet::new();
    for (at, access) in sketch.accesses_in(id) {
        let variable = &sketch[access.variable];
        let is_listed = directive.lists(access.variable);
        let is_exempt = variable.is_constant
            || variable.is_associate_name
            || variable.member.is_some()
            || &*variable.name == "this";
        let is_own = sketch.is_declared_in(access.variable, id) || sketch.is_private(id, at);
        let is_static_local =
            variable.storage == Storage::Global && sketch[id].span.join(variable.span) == sketch[id].span;
        let is_private_counter = || sketch.privatises_counters(directive) && is_counter(access.variable);
        if !(is_listed || is_exempt || is_own || is_static_local || is_private_counter())
            && seen.insert(access.variable)
        {
            let message = format!("`default(none)` demands a clause for `{}`", variable.name);
            out.push(fault(sketch[at].span, message).help("list it in `shared`, `private` or `firstprivate`"));
        }
    }
}
