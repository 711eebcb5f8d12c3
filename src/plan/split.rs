//! Cuts a `kernels` construct into kernels: one for each parallel loop, and one for the code between two. The host runs
//! the branches and the sequential loops around them.

use std::collections::BTreeSet;

use super::body::{Entry, LevelClaims};
use super::capture::CaptureRules;
use super::host_control;
use super::mapping::Passing;
use super::model::HostStep;
use crate::analysis::{Access, Analysis, Directness, Launch};
use crate::directive::Construct;
use crate::syntax::{Constness, Program, StmtId, StmtKind, SymbolId};

/// One team gets through so many trips sooner than a launch starts.
const FEW_TRIPS: u64 = 1024;

pub struct Split {
    pub launch: Launch,
    /// One for each `HostStep::Launch`, in the order of the source.
    pub parts: Vec<Part>,
    pub steps: Vec<HostStep>,
    /// What the host's control statements read.
    pub host_reads: Vec<SymbolId>,
    /// The induction variables of the host's loops.
    pub host_counters: Vec<SymbolId>,
    /// The variables that the region declares in one part and needs in another.
    pub scratch: Vec<SymbolId>,
}

/// What becomes one kernel.
pub struct Part {
    pub entry: Entry,
    /// Those of the `host_counters` whose loops are around it.
    pub counters: Vec<SymbolId>,
}

impl Split {
    pub fn empty(rules: &CaptureRules, leading: Vec<StmtId>) -> Self {
        let launch = Launch { body: rules.body, leading, copies: rules.copies.clone() };
        let (parts, steps, host_reads, host_counters, scratch) = Default::default();
        Self { launch, parts, steps, host_reads, host_counters, scratch }
    }
}

pub fn split(rules: &CaptureRules, scope: StmtId, is_global: &dyn Fn(SymbolId) -> bool) -> Split {
    let (program, body) = (rules.analysis.program, rules.body);
    let start = |leading| Split::empty(rules, leading);
    let whole = |entry, leading| Split {
        parts: vec![Part { entry, counters: Vec::new() }],
        steps: vec![HostStep::Launch],
        ..start(leading)
    };
    let construct = || whole(Entry::Construct { directive: rules.index, body }, vec![subject(program, body)]);
    if !rules.directive.has(Construct::AccKernels) {
        return construct();
    }
    let (stmts, may_nest, out) = (statements(program, body), !host_control::changes_a_copy(rules), start(Vec::new()));
    let mut cutter = Cutter { rules, scope, is_global, may_nest, counters: Vec::new(), long_loops: 0, out };
    let is_combined = rules.directive.has(Construct::AccLoop);
    let steps = match () {
        () if loses_pointer(rules) => None,
        () if is_combined => cutter.own_loop().map(|step| vec![step]),
        () => cutter.cut(&stmts),
    };
    match steps {
        Some(steps) => Split { steps, ..cutter.out },
        None if is_combined => construct(),
        None => whole(Entry::Statements { stmts, is_one_loop: false }, Vec::new()),
    }
}

struct Cutter<'a> {
    rules: &'a CaptureRules<'a>,
    /// The body of the enclosing function.
    scope: StmtId,
    is_global: &'a dyn Fn(SymbolId) -> bool,
    /// The host may run control statements.
    may_nest: bool,
    /// Of the host's loops around the statement at hand.
    counters: Vec<SymbolId>,
    /// How many parts so far are parallel loops that can use more than one team.
    long_loops: usize,
    out: Split,
}

impl Cutter<'_> {
    /// `None` if the statements must stay in one kernel.
    fn cut(&mut self, stmts: &[StmtId]) -> Option<Vec<HostStep>> {
        let (program, reads) = (self.rules.analysis.program, self.out.host_reads.len());
        can_cross(self.rules.analysis, stmts).then_some(())?;
        let (first, mut steps, mut between) = (self.out.parts.len(), Vec::new(), Vec::new());
        for &stmt in stmts {
            let position = self.out.parts.len();
            let step = match program[stmt].kind {
                StmtKind::Break | StmtKind::Continue => Some(HostStep::Jump(stmt)),
                _ if self.claims_alone(stmt).claim(program.skip_braces(stmt)).is_some() => {
                    Some(self.parallel_loop(stmt))
                }
                _ => self.control(stmt),
            };
            match step {
                Some(step) => {
                    steps.extend(self.other_code(position, std::mem::take(&mut between), false));
                    steps.push(step);
                }
                None if program.jumps_out(stmt).is_empty() => between.push(stmt),
                None => return None,
            }
        }
        steps.extend(self.other_code(self.out.parts.len(), between, steps.is_empty()));

        let exposed: BTreeSet<_> = self.rules.effects.exposed().collect();
        let crosses = |&variable: &SymbolId| {
            let ranges = self.out.parts[first..].iter().map(|part| part.entry.range(program));
            let is_named = |range| program.symbols_in(range).any(|symbol| symbol == variable);
            let mut later = ranges.filter(|range| range.start > program[variable].token);
            let is_needed = later.any(|range| exposed.contains(&variable) || is_named(range));
            (is_needed || self.out.host_reads[reads..].contains(&variable))
                && program.symbol_constness(variable) != Constness::Constant
        };
        let scratch: Vec<_> =
            stmts.iter().flat_map(|&stmt| program.declared_by(stmt)).copied().filter(crosses).collect();
        self.out.scratch.extend(scratch);
        Some(steps)
    }

    /// Gives the loop of `kernels loop` to the host, if it is sequential.
    fn own_loop(&mut self) -> Option<HostStep> {
        let CaptureRules { index, directive, body, .. } = *self.rules;
        let is_parallel = self.claims_alone(body).is_parallel(index, body);
        (!is_parallel && host_control::is_plain_loop(directive)).then(|| self.control(body))?
    }

    /// For a statement that is all of its kernel if it is a parallel loop.
    fn claims_alone(&mut self, stmt: StmtId) -> LevelClaims<'_> {
        let analysis = self.rules.analysis;
        self.out.launch.leading.push(subject(analysis.program, stmt));
        LevelClaims { analysis, scope: self.scope, launch: Some(&self.out.launch), automatic: true, may_guard: true }
    }

    fn parallel_loop(&mut self, stmt: StmtId) -> HostStep {
        let (analysis, program) = (self.rules.analysis, self.rules.analysis.program);
        let is_loop = |inner: StmtId| {
            matches!(program[inner].kind, StmtKind::Loop { .. } | StmtKind::DoWhile { .. } | StmtKind::RangeFor { .. })
        };
        let mut loops = program.stmts_in(stmt).filter(|&inner| is_loop(inner));
        let trips = loops.try_fold(1, |trips: u64, inner| {
            trips.checked_mul(analysis.constant_trips(&analysis.canonical_loop(inner).ok()?)?)
        });
        self.long_loops += usize::from(trips.is_none_or(|trips| trips > FEW_TRIPS));
        let entry = Entry::Statements { stmts: vec![stmt], is_one_loop: true };
        self.out.parts.push(Part { entry, counters: self.counters.clone() });
        HostStep::Launch
    }

    /// Makes the statements the part at `position`, unless they do nothing and are not `all` that there is.
    fn other_code(&mut self, position: usize, stmts: Vec<StmtId>, all: bool) -> Option<HostStep> {
        let program = self.rules.analysis.program;
        let only_reserves = |&stmt: &StmtId| {
            let is_bare = |&variable: &SymbolId| {
                program[variable].initializer.is_none() && program[variable].ty.innermost().is_scalar()
            };
            matches!(&program[stmt].kind, StmtKind::Declaration(variables) if variables.iter().all(is_bare))
        };
        if stmts.is_empty() || (!all && stmts.iter().all(only_reserves)) {
            return None;
        }
        let entry = Entry::Statements { stmts, is_one_loop: false };
        self.out.parts.insert(position, Part { entry, counters: self.counters.clone() });
        Some(HostStep::Launch)
    }

    /// Gives a control statement to the host, if that frees a long loop from one team, or if it leaves a host's loop.
    fn control(&mut self, stmt: StmtId) -> Option<HostStep> {
        let program = self.rules.analysis.program;
        let stmt = Some(program.skip_braces(stmt)).filter(|_| self.may_nest)?;
        let control = host_control::control(self.rules, stmt, self.is_global)?;
        let bodies: Vec<_> = control.bodies.iter().map(|&body| statements(program, body)).collect();
        if bodies.iter().any(|stmts| hides_a_name(program, stmts)) {
            return None;
        }
        let counter = control.head.counter();
        let Split { launch, parts, host_reads, host_counters, scratch, .. } = &self.out;
        let [leading, parts, reads, counters, scratch] =
            [launch.leading.len(), parts.len(), host_reads.len(), host_counters.len(), scratch.len()];
        let (long_loops, depth) = (self.long_loops, self.counters.len());
        self.out.host_reads.extend(control.reads);
        self.out.host_counters.extend(counter);
        self.counters.extend(counter);
        let bodies: Option<_> = bodies.iter().map(|stmts| self.cut(stmts)).collect();
        self.counters.truncate(depth);
        if let Some(bodies) = bodies.filter(|_| self.long_loops > long_loops || !program.jumps_out(stmt).is_empty()) {
            return Some(HostStep::Control { stmt, head: control.head, bodies });
        }
        self.long_loops = long_loops;
        self.out.launch.leading.truncate(leading);
        self.out.parts.truncate(parts);
        self.out.host_reads.truncate(reads);
        self.out.host_counters.truncate(counters);
        self.out.scratch.truncate(scratch);
        None
    }
}

pub fn statements(program: &Program, body: StmtId) -> Vec<StmtId> {
    let sole = program.skip_braces(body);
    let stmts = if let StmtKind::Block(items) = &program[sole].kind { items.clone() } else { vec![sole] };
    stmts.into_iter().filter(|&stmt| !matches!(program[stmt].kind, StmtKind::Empty)).collect()
}

/// The statement, or the one that its directive applies to.
fn subject(program: &Program, stmt: StmtId) -> StmtId {
    match program[program.skip_braces(stmt)].kind {
        StmtKind::Directive(_, Some(inner)) => program.skip_braces(inner),
        _ => program.skip_braces(stmt),
    }
}

/// Whether all that one of the statements hands to another can wait in device memory.
fn can_cross(analysis: &Analysis, stmts: &[StmtId]) -> bool {
    let program = analysis.program;
    let is_plain = |&variable: &SymbolId| {
        let ty = &program[variable].ty;
        let has_effects = analysis.construction_summary(variable).writes;
        !(ty.deduced
            || ty.is_reference()
            || analysis.hidden_referent(variable).is_some()
            || program.is_variably_modified(ty)
            || program[variable].is_static()
            || has_effects)
    };
    stmts.iter().all(|&stmt| match &program[stmt].kind {
        StmtKind::Label => false,
        StmtKind::Declaration(variables) => !variables.is_empty() && variables.iter().all(is_plain),
        _ => true,
    })
}

/// Whether the statements use one name for a variable of theirs and for one from outside. A kernel could not take both.
fn hides_a_name(program: &Program, stmts: &[StmtId]) -> bool {
    stmts.iter().flat_map(|&stmt| program.declared_by(stmt)).any(|&own| {
        let is_outer = |other: SymbolId| program[other].token < program[stmts[0]].range.start;
        let mut symbols = stmts.iter().flat_map(|&stmt| program.symbols_in(program[stmt].range));
        symbols.any(|other| program[other].name == program[own].name && is_outer(other))
    })
}

/// Whether the region moves and follows a pointer of which each kernel would get its own copy.
fn loses_pointer(rules: &CaptureRules) -> bool {
    let program = rules.analysis.program;
    rules.effects.accesses.iter().any(|access| {
        let is_outer = |&root: &SymbolId| !program.declares(rules.body, root) && !program[root].is_field();
        let Some(root) = access.root.filter(is_outer) else { return false };
        let is_assigned = |own: &Access| own.changes() && program.variable(own.expr).is_some();
        access.directness != Directness::Direct
            && matches!(rules.passing(root), Passing::Value | Passing::Pointer | Passing::BaseByType)
            && rules.effects.changes(root)
            && rules.effects.touching(root).any(is_assigned)
    })
}
