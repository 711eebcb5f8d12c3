//! Cuts a `parallel` region into kernels where its gangs must wait for one another. The host runs the branches and the
//! sequential loops that a cut falls in.

use super::body::Entry;
use super::capture::CaptureRules;
use super::gang_hazards::Hazard;
use super::host_control;
use super::mapping::Passing;
use super::model::HostStep;
use super::split::{Part, Split, statements};
use crate::directive::{Construct, Tag};
use crate::preprocess::TokenRange;
use crate::syntax::{StmtId, StmtKind, SymbolId};

/// `None` if something that each gang has for itself would have to outlast a kernel.
pub fn split(rules: &CaptureRules, hazards: &[Hazard], is_global: &dyn Fn(SymbolId) -> bool) -> Option<Split> {
    let program = rules.analysis.program;
    let is_number = |symbol: SymbolId| {
        program[symbol].ty.is_scalar() && rules.passing(symbol) == Passing::Value && !rules.lacks_clause(symbol)
    };
    let mut copies = rules.directive.items_in(|tag| matches!(tag, Tag::Private | Tag::Firstprivate));
    let is_plain = copies
        .all(|item| program.variable(program.clause_expr(item.root)).is_some_and(is_number) && item.steps.is_empty());
    (is_plain && !rules.directive.has_clause(Tag::Reduction)).then_some(())?;
    let mut cutter = Cutter { rules, hazards, is_global, counters: Vec::new(), out: Split::empty(rules, Vec::new()) };
    let stmts =
        if rules.directive.has(Construct::AccLoop) { vec![rules.body] } else { statements(program, rules.body) };
    let steps = cutter.cut(&stmts)?;
    cutter.hands_nothing_on().then_some(Split { steps, ..cutter.out })
}

struct Cutter<'a> {
    rules: &'a CaptureRules<'a>,
    hazards: &'a [Hazard],
    is_global: &'a dyn Fn(SymbolId) -> bool,
    /// Of the host's loops around the statement at hand.
    counters: Vec<SymbolId>,
    out: Split,
}

impl Cutter<'_> {
    fn cut(&mut self, stmts: &[StmtId]) -> Option<Vec<HostStep>> {
        let (program, mut steps, mut phase) = (self.rules.analysis.program, Vec::new(), Vec::<StmtId>::new());
        for &stmt in stmts {
            let range = program[stmt].range;
            let joined =
                TokenRange::new(phase.first().map_or(range.start, |&first| program[first].range.start), range.end);
            program.jumps_out(stmt).is_empty().then_some(())?;
            if self.holds_hazard(joined) {
                steps.extend(self.launch(std::mem::take(&mut phase)));
            }
            if self.holds_hazard(range) {
                steps.push(self.control(program.skip_braces(stmt))?);
            } else {
                phase.push(stmt);
            }
        }
        steps.extend(self.launch(phase));
        Some(steps)
    }

    fn holds_hazard(&self, range: TokenRange) -> bool {
        let program = self.rules.analysis.program;
        self.hazards.iter().any(|Hazard { earlier, later, carrier, .. }| {
            range.encloses(*earlier)
                && range.encloses(*later)
                && carrier.is_none_or(|stmt| range.encloses(program[stmt].range))
        })
    }

    fn launch(&mut self, stmts: Vec<StmtId>) -> Option<HostStep> {
        (!stmts.is_empty()).then(|| {
            self.out.parts.push(Part { entry: Entry::Phase(stmts), counters: self.counters.clone() });
            HostStep::Launch
        })
    }

    fn control(&mut self, stmt: StmtId) -> Option<HostStep> {
        let (program, depth) = (self.rules.analysis.program, self.counters.len());
        let control = host_control::control(self.rules, stmt, self.is_global)?;
        self.out.host_reads.extend(control.reads);
        self.out.host_counters.extend(control.head.counter());
        self.counters.extend(control.head.counter());
        let bodies: Option<_> = control.bodies.iter().map(|&body| self.cut(&statements(program, body))).collect();
        self.counters.truncate(depth);
        Some(HostStep::Control { stmt, head: control.head, bodies: bodies? })
    }

    /// Whether no kernel, and no statement of the host, needs what another leaves in a gang's own variable.
    fn hands_nothing_on(&self) -> bool {
        let (rules, analysis, program) = (self.rules, self.rules.analysis, self.rules.analysis.program);
        let phases = || self.out.parts.iter().map(|part| part.entry.stmts());
        let is_local = |stmts: &[StmtId], variable: SymbolId| {
            let mut users = stmts.iter().filter(|&&stmt| analysis.mentions(stmt, variable));
            users.clone().next().is_some_and(|&first| {
                analysis.temporary(first, variable).is_some_and(|own| own.always_written)
                    && matches!(program[first].kind, StmtKind::Expr(_))
            }) || users.all(|&stmt| {
                analysis.is_private_within(stmt, variable)
                    || analysis.counts_loops_only(stmt, variable)
                    || analysis.temporary(stmt, variable).is_some()
            })
        };
        let is_confined = |stmts: &[StmtId], variable: SymbolId| {
            phases().all(|other| other == stmts || !other.iter().any(|&stmt| analysis.mentions(stmt, variable)))
        };
        let is_read_by_host = |variable| self.out.host_reads.contains(&variable);
        let is_gangs_own = |&variable: &SymbolId| {
            let is_outer = !program.declares(rules.body, variable) && !self.out.host_counters.contains(&variable);
            is_outer && !program[variable].ty.is_array() && rules.passing(variable) != Passing::Mapped
        };
        let mut declared = phases()
            .flat_map(|stmts| stmts.iter().flat_map(|&stmt| program.declared_by(stmt)).map(move |&own| (stmts, own)));
        declared.all(|(stmts, variable)| is_confined(stmts, variable) && !is_read_by_host(variable))
            && rules
                .effects
                .changed()
                .filter(is_gangs_own)
                .all(|own| !is_read_by_host(own) && phases().all(|stmts| is_local(stmts, own)))
    }
}
