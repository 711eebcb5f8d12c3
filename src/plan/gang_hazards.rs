//! Finds the gang loops of one `parallel` region that hand data to one another.
//!
//! OpenACC has no barrier between them, so such a program is at fault unless a trip meets only its own namesake in a
//! loop of the same shape. Vendors' compilers often get it right by the luck of one gang, so real programs have them.

use crate::syntax::{ExprId, ExprKind, Program, StmtId, StmtKind, SymbolId};
use std::collections::BTreeSet;

use super::body::LevelClaims;
use super::capture::CaptureRules;
use crate::analysis::{Access, Location, Loop, Part};
use crate::directive::{Construct, Tag};
use crate::preprocess::TokenRange;

/// One gang may use at `later` what another changes at `earlier`, or change what it uses.
pub struct Hazard {
    pub variable: SymbolId,
    pub earlier: TokenRange,
    pub later: TokenRange,
    /// The sequential loop in whose next trip `later` comes.
    pub carrier: Option<StmtId>,
    /// The subscripts show that a gang reads another's result. Otherwise they only fail to rule that out.
    pub is_evident: bool,
}

/// Who gets a trip, among loops with the same bounds.
#[derive(Clone, Copy, PartialEq)]
enum Schedule {
    Threads,
    Teams,
    /// The plan chooses for this loop alone.
    Own(StmtId),
}

struct GangLoop {
    stmt: StmtId,
    nest: Vec<Loop>,
    schedule: Schedule,
}

/// An access to something that gangs share.
struct Touch<'a> {
    access: &'a Access,
    location: Location,
    /// `None` if every gang makes it.
    owner: Option<&'a GangLoop>,
    is_atomic: bool,
    subscripts: Vec<Terms>,
}

/// Some terms of a subscript. Those of a flattened array, as in `i * n + k`, are taken apart as if it had dimensions.
#[derive(Default)]
struct Terms {
    /// With `#0` and so on for the counters of the nest.
    words: Vec<String>,
    /// It names a variable that the region changes outside its gang loops.
    drifts: bool,
}

impl Terms {
    fn counts(&self) -> bool {
        self.words.iter().any(|word| word.starts_with('#'))
    }
}

pub fn find(rules: &CaptureRules, claims: &LevelClaims) -> Vec<Hazard> {
    let (program, mut loops) = (rules.analysis.program, Vec::new());
    gather(claims, rules.body, &mut loops);
    let is_outside = |access: &&Access| !loops.iter().any(|own| program.encloses(own.stmt, access.expr));
    let drifting: BTreeSet<_> = rules.effects.writes().filter(is_outside).filter_map(Access::touched).collect();
    let touches: Vec<_> = rules
        .effects
        .accesses
        .iter()
        .filter(|_| !loops.is_empty())
        .filter_map(|access| touch(rules, &loops, &drifting, access))
        .collect();
    let mut hazards: Vec<Hazard> = Vec::new();
    for write in touches.iter().filter(|touch| touch.access.changes() && touch.owner.is_some()) {
        for other in touches
            .iter()
            .filter(|other| other.location.base == write.location.base && may_cross(program, write, other))
        {
            let (own, theirs) = (extent(program, write), extent(program, other));
            let (earlier, later) = if own.start <= theirs.start { (own, theirs) } else { (theirs, own) };
            let is_evident = !other.access.changes() && shows_crossing(program, write, other);
            let is_direct = own != theirs && !are_exclusive(program, rules.body, earlier, later);
            // A loop that only adds to a total may do so in any order.
            let is_same_total = own == theirs && write.subscripts.is_empty();
            let carriers = carriers(rules, write, other).into_iter().filter(|_| !is_same_total).map(Some);
            for carrier in is_direct.then_some(None).into_iter().chain(carriers) {
                match hazards
                    .iter_mut()
                    .find(|known| (known.earlier, known.later, known.carrier) == (earlier, later, carrier))
                {
                    Some(known) => known.is_evident |= is_evident,
                    None => hazards.extend(write.access.root.map(|variable| Hazard {
                        variable,
                        earlier,
                        later,
                        carrier,
                        is_evident,
                    })),
                }
            }
        }
    }
    hazards
}

/// The outermost loops in `stmt` that are shared among gangs.
fn gather(claims: &LevelClaims, stmt: StmtId, loops: &mut Vec<GangLoop>) {
    let (analysis, program) = (claims.analysis, claims.analysis.program);
    let (StmtKind::Directive(index, Some(body)), Some(claim)) = (&program[stmt].kind, claims.claim(stmt)) else {
        return program.substatements(stmt).into_iter().for_each(|inner| gather(claims, inner, loops));
    };
    let depth =
        program.clause_values(&program.directives[*index], Tag::Collapse).find_map(|count| program.value(count));
    let all =
        std::iter::successors(analysis.canonical_loop(*body).ok(), |outer| analysis.canonical_loop(outer.body).ok());
    let (nest, inner): (Vec<_>, _) =
        (all.take(depth.unwrap_or(1).clamp(1, 16) as usize).collect(), claims.within(*body));
    if inner.iter().any(|inner| inner.teams) {
        return gather(claims, *body, loops);
    }
    let schedule = match () {
        () if nest.len() > 1 => Schedule::Own(stmt),
        () if claim.threads || (claim.is_free() && inner.is_empty()) => Schedule::Threads,
        () if !claim.workers && !inner.is_empty() && inner.iter().all(|inner| !inner.is_free()) => Schedule::Teams,
        () => Schedule::Own(stmt),
    };
    loops.extend((!nest.is_empty() && (claim.teams || claim.is_free())).then_some(GangLoop { stmt, nest, schedule }));
}

fn touch<'a>(
    rules: &CaptureRules,
    loops: &'a [GangLoop],
    drifting: &BTreeSet<SymbolId>,
    access: &'a Access,
) -> Option<Touch<'a>> {
    let (analysis, program) = (rules.analysis, rules.analysis.program);
    let (root, location) =
        (access.root.filter(|&root| !program.declares(rules.body, root))?, analysis.location(access));
    let owner = loops.iter().find(|own| program.encloses(own.stmt, access.expr));
    let around = || {
        let inner = program
            .directives_in(rules.range)
            .filter(|&index| program.directive_stmt(index).is_some_and(|stmt| program.encloses(stmt, access.expr)));
        inner.chain([rules.index]).map(|index| &program.directives[index])
    };
    let is_copy = |tag| matches!(tag, Tag::Private | Tag::Firstprivate);
    let elements =
        location.parts.iter().filter_map(|part| if let Part::Element(index) = *part { Some(index) } else { None });
    let subscripts: Vec<_> = elements.flat_map(|index| terms(program, index, owner, drifting)).collect();
    let reduces = |own: &GangLoop| matches!(program[own.stmt].kind, StmtKind::Directive(index, _) if program.lists(program.directives[index].listed(Tag::Reduction), root));
    let is_total = loops.iter().any(reduces) && !program.lists(rules.directive.listed(Tag::Reduction), root);
    let is_reduced = || around().any(|directive| program.lists(directive.listed(Tag::Reduction), root));
    let is_shared = (is_total || !(subscripts.is_empty() || is_reduced()))
        && !around().any(|directive| program.lists(directive.items_in(is_copy), root));
    is_shared.then(|| Touch {
        access,
        location,
        owner,
        is_atomic: around().any(|own| own.has(Construct::Atomic)),
        subscripts,
    })
}

/// The products with a counter, the other products, and the rest.
fn terms(
    program: &Program,
    index: Option<ExprId>,
    owner: Option<&GangLoop>,
    drifting: &BTreeSet<SymbolId>,
) -> [Terms; 3] {
    let counter = |token| owner?.nest.iter().position(|own| program.references[token] == Some(own.variable));
    let (mut sorted, mut pending) = (<[Terms; 3]>::default(), Vec::from_iter(index.map(|index| (index, false))));
    while let Some((term, is_negative)) = pending.pop() {
        let tokens = || program[term].range.ids();
        let operator = if let ExprKind::Binary(_, left, right) = *program.kind_of(term) {
            Some((program.text(program[left].range.end), left, right))
        } else {
            None
        };
        let own = match operator {
            Some((sign @ ("+" | "-"), left, right)) => {
                pending.extend([(right, is_negative != (sign == "-")), (left, is_negative)]);
                continue;
            }
            Some(("*", ..)) => &mut sorted[usize::from(!tokens().any(|token| counter(token).is_some()))],
            _ => &mut sorted[2],
        };
        own.words.push(if is_negative { "-" } else { "+" }.into());
        own.words
            .extend(tokens().map(|token| counter(token).map_or(program.text(token).into(), |at| format!("#{at}"))));
        own.drifts |= tokens().any(|token| {
            counter(token).is_none() && program.references[token].is_some_and(|own| drifting.contains(&own))
        });
    }
    sorted
}

fn extent(program: &Program, touch: &Touch) -> TokenRange {
    touch.owner.map_or(program[touch.access.expr].range, |own| program[own.stmt].range)
}

fn bounds(program: &Program, own: &GangLoop) -> Vec<String> {
    own.nest.iter().flat_map(|found| found.form.expressions()).map(|expr| program.spell(expr)).collect()
}

/// Whether the two may meet in different gangs.
fn may_cross(program: &Program, write: &Touch, other: &Touch) -> bool {
    let mut parts = write.location.parts.iter().zip(&other.location.parts);
    let are_apart = parts.any(|pair| match pair {
        (Part::Member { name, is_overlaid: false }, Part::Member { name: other, .. }) => name != other,
        (&Part::Element(Some(left)), &Part::Element(Some(right))) => {
            program.value(left).zip(program.value(right)).is_some_and(|(left, right)| left != right)
        }
        _ => false,
    });
    let is_in_step = write.owner.zip(other.owner).is_some_and(|(own, theirs)| {
        let has_counter =
            |at: usize| alike(write, other).any(|own| !own.drifts && own.words.contains(&format!("#{at}")));
        own.schedule == theirs.schedule
            && bounds(program, own) == bounds(program, theirs)
            && (0..own.nest.len()).all(has_counter)
    });
    !(are_apart || is_in_step || (write.is_atomic && other.is_atomic))
}

fn alike<'t>(left: &'t Touch, right: &'t Touch) -> impl Iterator<Item = &'t Terms> {
    left.subscripts
        .iter()
        .zip(&right.subscripts)
        .filter(|(left, right)| left.words == right.words)
        .map(|(terms, _)| terms)
}

/// Whether `read` is of a total, or is made by every gang, or has its own counters in a loop of another shape or at a
/// distance from those of `write`.
fn shows_crossing(program: &Program, write: &Touch, read: &Touch) -> bool {
    let counts = |touch: &Touch| touch.subscripts.iter().any(Terms::counts);
    let (Some(own), Some(theirs)) = (write.owner, read.owner) else {
        return (counts(write) || write.subscripts.is_empty())
            && extent(program, write).start < extent(program, read).start;
    };
    let is_shifted = |(own, theirs): (&Terms, &Terms)| {
        let is_plain = |terms: &Terms| terms.words.iter().all(|word| !word.starts_with(char::is_alphabetic));
        own.counts() && if own.words == theirs.words { own.drifts } else { is_plain(own) && is_plain(theirs) }
    };
    let differ = bounds(program, own) != bounds(program, theirs)
        || write.subscripts.iter().zip(&read.subscripts).any(is_shifted);
    (write.subscripts.is_empty() && own.stmt != theirs.stmt) || (counts(write) && counts(read) && differ)
}

/// The sequential loops around both, but for those whose counter keeps their trips apart.
fn carriers(rules: &CaptureRules, write: &Touch, other: &Touch) -> Vec<StmtId> {
    let (analysis, program) = (rules.analysis, rules.analysis.program);
    let holds = |stmt: StmtId, touch: &Touch| program[stmt].range.encloses(extent(program, touch));
    let separates = |stmt: StmtId| {
        analysis.canonical_loop(stmt).is_ok_and(|found| {
            alike(write, other)
                .any(|own| !own.counts() && own.words.iter().any(|word| **word == *program[found.variable].name))
        })
    };
    let loops = program
        .stmts_in(rules.body)
        .filter(|&stmt| matches!(program[stmt].kind, StmtKind::Loop { .. } | StmtKind::DoWhile { .. }));
    loops.filter(|&stmt| holds(stmt, write) && holds(stmt, other) && !separates(stmt)).collect()
}

/// Whether they lie in the two branches of one `if`.
fn are_exclusive(program: &Program, body: StmtId, earlier: TokenRange, later: TokenRange) -> bool {
    program.stmts_in(body).any(|stmt| {
        matches!(program[stmt].kind, StmtKind::If { then, otherwise: Some(otherwise), .. }
            if program[then].range.encloses(earlier) && program[otherwise].range.encloses(later))
    })
}
