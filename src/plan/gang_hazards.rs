//! Finds the gang loops of one `parallel` region that hand data to one another.
//!
//! OpenACC has no barrier between them, so such a program is at fault unless a trip meets only its own namesake in a
//! loop of the same shape. Vendors' compilers often get it right by the luck of one gang, so real programs have them.

use super::body::LevelClaims;
use super::capture::CaptureRules;
use crate::analysis::{Access, Location, Loop, Part};
use crate::directive::{Construct, Tag};
use crate::preprocess::TokenRange;
use crate::syntax::{ExprId, Program, StmtId, StmtKind, SymbolId};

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

/// An access to an element of an array that gangs share.
struct Touch<'a> {
    access: &'a Access,
    location: Location,
    /// `None` if every gang makes it.
    owner: Option<&'a GangLoop>,
    is_atomic: bool,
    /// The words of each subscript, with `#0` and so on for the counters of the nest.
    subscripts: Vec<Vec<String>>,
}

pub fn find(rules: &CaptureRules, claims: &LevelClaims) -> Vec<Hazard> {
    let (program, mut loops) = (rules.analysis.program, Vec::new());
    gather(claims, rules.body, &mut loops);
    let touches: Vec<_> = rules
        .effects
        .accesses
        .iter()
        .filter(|_| !loops.is_empty())
        .filter_map(|access| touch(rules, &loops, access))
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
            let carriers = carriers(rules, write, other).into_iter().map(Some);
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

fn touch<'a>(rules: &CaptureRules, loops: &'a [GangLoop], access: &'a Access) -> Option<Touch<'a>> {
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
    let is_copy = |tag| matches!(tag, Tag::Private | Tag::Firstprivate | Tag::Reduction);
    let words = |index: ExprId| {
        let counter = |token| owner?.nest.iter().position(|own| program.references[token] == Some(own.variable));
        program[index]
            .range
            .ids()
            .map(|token| counter(token).map_or(program.text(token).into(), |at| format!("#{at}")))
            .collect()
    };
    let subscripts: Vec<_> = location
        .parts
        .iter()
        .filter_map(|part| if let Part::Element(index) = *part { Some(index.map_or(Vec::new(), words)) } else { None })
        .collect();
    let is_shared =
        !subscripts.is_empty() && !around().any(|directive| program.lists(directive.items_in(is_copy), root));
    is_shared.then(|| Touch {
        access,
        location,
        owner,
        is_atomic: around().any(|own| own.has(Construct::Atomic)),
        subscripts,
    })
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
        let has_counter = |at: usize| alike(write, other).any(|words| words.contains(&format!("#{at}")));
        own.schedule == theirs.schedule
            && bounds(program, own) == bounds(program, theirs)
            && (0..own.nest.len()).all(has_counter)
    });
    !(are_apart || is_in_step || (write.is_atomic && other.is_atomic))
}

fn alike<'t>(left: &'t Touch, right: &'t Touch) -> impl Iterator<Item = &'t Vec<String>> {
    left.subscripts.iter().zip(&right.subscripts).filter(|(left, right)| left == right).map(|(words, _)| words)
}

/// Whether each is subscripted by its own counters, and the loops differ in shape or the subscripts by a constant.
fn shows_crossing(program: &Program, write: &Touch, other: &Touch) -> bool {
    let counts = |touch: &Touch| touch.subscripts.iter().flatten().any(|word| word.starts_with('#'));
    let is_shifted = |(own, theirs): (&Vec<String>, &Vec<String>)| {
        let is_plain =
            |words: &[String]| words.iter().all(|word| !word.starts_with(|first: char| first.is_alphabetic()));
        own != theirs && is_plain(own) && is_plain(theirs)
    };
    write.owner.zip(other.owner).is_some_and(|(own, theirs)| {
        let differ = bounds(program, own) != bounds(program, theirs);
        let mut moving = write
            .subscripts
            .iter()
            .zip(&other.subscripts)
            .filter(|(own, _)| own.iter().any(|word| word.starts_with('#')));
        counts(write) && counts(other) && (differ || moving.any(is_shifted))
    })
}

/// The sequential loops around both, but for those whose counter keeps their trips apart.
fn carriers(rules: &CaptureRules, write: &Touch, other: &Touch) -> Vec<StmtId> {
    let (analysis, program) = (rules.analysis, rules.analysis.program);
    let holds = |stmt: StmtId, touch: &Touch| program[stmt].range.encloses(extent(program, touch));
    let separates = |stmt: StmtId| {
        analysis.canonical_loop(stmt).is_ok_and(|found| {
            alike(write, other).any(|words| words.iter().any(|word| **word == *program[found.variable].name))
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
