//! The recursive walk over constructs, with their private variables around them. It goes through `statement` for a body.

use super::info::{ConstructInfo, Depth, Frame, sections_of};
use super::walker::{Mode, Pending, State, Walker};
use crate::directive::{Association, ClauseKind, Construct, Directive, Tag};
use crate::plan::{Group, Rank, Step, Teams, Within};
use crate::semantics;
use crate::syntax::{ExprId, StmtId, StmtKind};

/// The `num_threads` and the `if` of a parallel region.
type Part = (Option<ExprId>, Option<ExprId>);

impl Walker<'_> {
    /// A statement that is all of the kernel's body.
    pub(super) fn kernel_body(&mut self, stmt: StmtId, out: &mut Vec<Step>) {
        let sole = self.program.skip_braces(stmt);
        let opens = |index: usize| {
            self.program.directives[index].has(Construct::Teams) || self.input.claims.claim(sole).is_some()
        };
        match self.program[sole].kind {
            StmtKind::Directive(index, Some(body)) if opens(index) => {
                self.out.diagnostics.extend(self.program.directives[index].problems.iter().cloned());
                self.construct(Some(index), body, Depth::Top, out);
            }
            StmtKind::Loop { .. } if self.input.claims.claim(sole).is_some() => {
                self.construct(None, sole, Depth::Top, out)
            }
            _ => self.contents(stmt, out),
        }
    }

    pub(super) fn construct(&mut self, index: Option<usize>, body: StmtId, depth: Depth, out: &mut Vec<Step>) {
        let program = self.program;
        let directive = index.map(|index| &program.directives[index]);
        let has = |construct| directive.is_some_and(|directive| directive.has(construct));
        let outer = self.state;
        let opens_teams = has(Construct::Teams) || has(Construct::AccParallel);
        // Nothing under `kernels` is repeated by each team, so only a parallel loop can start them.
        let is_parallel = |index| self.input.claims.is_parallel(index, body);
        let offers_teams = opens_teams || (has(Construct::AccKernels) && index.is_some_and(is_parallel));
        self.state.teams_free |=
            offers_teams && !self.is_serial() && self.input.rules.is_none_or(|rules| !rules.has_one_team);
        if has(Construct::Teams) {
            self.out.shape.teams = self.out.shape.teams.max(Teams::PerTrip);
        }
        let part = directive.and_then(|directive| self.part(directive));
        let parallel = match outer.mode {
            _ if !has(Construct::Parallel) => None,
            Mode::Single(_) if part.is_some() => Some(Group::Part),
            Mode::Single(group) => Some(group),
            Mode::Each(_) => Some(Group::Alone),
        };
        let is_loop = directive.is_none_or(|directive| directive.association() == Association::Loop);
        let partition = if is_loop { self.partition_loop(index, body, parallel, depth) } else { None };
        let inner = match (partition.as_ref().map(|partition| partition.within), parallel) {
            (Some(Within::Threads(_)), _) | (_, Some(Group::Alone)) => Mode::Each(None),
            (Some(Within::Workers), _) => Mode::Single(Group::Lanes),
            (_, Some(group)) => Mode::Each(Some(group)),
            _ => outer.mode,
        };
        let group = match (partition.as_ref().map(|partition| partition.within), outer.mode) {
            (Some(Within::Threads(group)), _) => Some(group),
            (Some(Within::Workers), Mode::Single(group)) => Some(group),
            (_, Mode::Each(group)) if has(Construct::Scope) => group,
            _ => parallel.filter(|&group| group != Group::Alone),
        };
        let spans_teams = opens_teams || partition.as_ref().is_some_and(|partition| partition.over_teams);
        let token = directive.map_or(program[body].range.start, |directive| directive.token);
        let info = ConstructInfo { directive, token, body, depth, group, partition, inner, spans_teams };
        out.extend(index.filter(|_| depth != Depth::Root).map(Step::Quote));
        self.walk_scope(&info, parallel, part, out);
        self.state = outer;
    }

    /// The number of threads and the condition of a parallel region that may not fill the team.
    fn part(&mut self, directive: &Directive) -> Option<Part> {
        let governs = |only| semantics::condition_governs(only, &directive.constructs, Construct::Parallel);
        let (mut threads, mut condition) = (None, None);
        for kind in directive.kinds() {
            match *kind {
                ClauseKind::Value(Tag::NumThreads, count) if !self.input.uniform_threads => threads = Some(count),
                ClauseKind::If { only, condition: test } if governs(only) => condition = Some(test),
                _ => {}
            }
        }
        let [threads, condition] = [threads, condition].map(|range| range.map(|range| self.program.clause_expr(range)));
        let applies = directive.has(Construct::Parallel) && matches!(self.state.mode, Mode::Single(_));
        (applies && (threads.is_some() || condition.is_some())).then_some((threads, condition))
    }

    fn walk_scope(&mut self, info: &ConstructInfo, parallel: Option<Group>, part: Option<Part>, out: &mut Vec<Step>) {
        let outer = self.state;
        let leaves_single = matches!(outer.mode, Mode::Single(_)) && info.inner != outer.mode;
        if leaves_single {
            self.out.shares_threads = true;
            self.synchronise(out);
        }
        if let (Some((threads, condition)), Mode::Single(group)) = (part, outer.mode) {
            threads.into_iter().chain(condition).for_each(|expr| _ = self.uniform_value(group, expr, true, out));
        }
        if parallel.is_some() && info.partition.is_none() {
            self.out.shape.thread_trips = None;
        }
        let teams_free = self.state.teams_free && info.partition.as_ref().is_none_or(|partition| !partition.over_teams);
        let repeated_by = if info.group.is_some() { None } else { outer.repeated_by };
        let inner = State { mode: info.inner, parallel: parallel.unwrap_or(outer.parallel), teams_free, repeated_by };
        let accumulations = self.accumulations.clone();
        let mut frame = Frame::default();
        let mut steps = Vec::new();
        let outer_variables = self.out.body.variables.len();
        self.scoped(|walker| {
            walker.quote_bounds(info, out);
            walker.privatise(info, &mut frame);
            if (parallel.is_some() || leaves_single) && walker.analysis.needs_context(info.body) {
                steps.push(Step::Context(parallel.unwrap_or(Group::Alone)));
            }
            walker.in_state(inner, |walker| walker.construct_body(info, &mut frame, leaves_single, &mut steps));
        });
        self.accumulations = accumulations;
        if let Some((threads, condition)) = part {
            steps = vec![Step::Part { threads, condition, steps }];
        }
        steps = frame.after_originals(steps);
        let is_bare = matches!(steps[..], [Step::Code(_) | Step::Control { .. } | Step::Part { .. }]);
        let variables = &self.out.body.variables;
        let hides = |step: &Step| {
            let Step::Declare(id) = step else { return false };
            variables[..outer_variables].iter().any(|outer| outer.path.symbol == variables[id.0].path.symbol)
        };
        if (info.depth == Depth::Inner && !is_bare) || steps.iter().any(hides) {
            out.push(Step::Scope(steps))
        } else {
            out.append(&mut steps)
        }
        if !frame.totals.is_empty() {
            out.push(Step::FinishTotals(frame.totals));
        }
        if leaves_single {
            self.pending = Pending { all_wrote: true, ..Pending::default() };
        } else if let (Mode::Each(Some(_)), Some(group), None) = (outer.mode, info.group, parallel) {
            self.closing_barrier(info.directive, group, out);
        }
    }

    /// The private variables, the body, and what hands their values back.
    fn construct_body(&mut self, info: &ConstructInfo, frame: &mut Frame, leaves_single: bool, out: &mut Vec<Step>) {
        let shares_setup = frame.is_set_up_together;
        if shares_setup && !leaves_single {
            self.synchronise(out);
        }
        out.append(&mut frame.declarations);
        match (shares_setup, info.group) {
            (true, Some(group)) => out.push(Step::Barrier(group)),
            (true, None) => self.pending.all_wrote = true,
            (false, _) => {}
        }
        match (&info.partition, info.directive) {
            (Some(partition), _) => {
                self.synchronise(out);
                let mut shared = self.open_loop(info, partition, frame);
                self.contents(partition.body(), &mut shared.steps);
                out.push(self.close_loop(info, partition, shared));
            }
            (_, None) => self.control(info.body, out),
            _ if info.depth != Depth::Inner && info.group.is_none() && frame.results.is_empty() => {
                self.kernel_body(info.body, out)
            }
            (_, Some(directive)) if info.has(Construct::Masked) && info.has(Construct::Parallel) => {
                out.push(self.masked(directive, |walker, steps| walker.contents(info.body, steps)))
            }
            _ if info.has(Construct::Sections) => self.sections(info.body, out),
            _ => self.contents(info.body, out),
        }
        if !frame.results.is_empty() {
            self.synchronise(out);
            self.pending.all_wrote |= !leaves_single;
        }
        out.append(&mut frame.results);
    }

    /// The steps of `walk`, for the one thread that the clauses of a `masked` choose.
    pub(super) fn masked(&mut self, directive: &Directive, walk: impl FnOnce(&mut Self, &mut Vec<Step>)) -> Step {
        let group = self.binding_group();
        let filter = self.program.clause_values(directive, Tag::Filter).next();
        filter.into_iter().for_each(|rank| self.quote(rank));
        let mut steps = Vec::new();
        self.alone(|walker| walk(walker, &mut steps));
        Step::Only(group, filter.map_or(Rank::Leader, Rank::Given), steps)
    }

    /// A construct whose body not all threads run at once.
    pub(super) fn restricted(&mut self, index: usize, body: StmtId, group: Group, out: &mut Vec<Step>) {
        let program = self.program;
        let directive = &program.directives[index];
        let construct = directive.constructs[0];
        let shares = construct == Construct::Sections;
        let info = ConstructInfo {
            directive: Some(directive),
            token: directive.token,
            body,
            depth: Depth::Inner,
            group: Some(group).filter(|_| shares),
            partition: None,
            inner: Mode::Each(None),
            spans_teams: false,
        };
        let mut frame = Frame::default();
        let mut steps = Vec::new();
        self.scoped(|walker| {
            walker.privatise(&info, &mut frame);
            steps.append(&mut frame.declarations);
            if shares {
                walker.sections(body, &mut steps);
            } else {
                walker.alone(|walker| walker.contents(body, &mut steps));
            }
        });
        steps.append(&mut frame.results);
        steps = frame.after_originals(steps);
        out.push(Step::Quote(index));
        out.push(match construct {
            Construct::Sections => Step::Scope(steps),
            Construct::Critical => Step::Critical { lock: Some(self.lock_for(directive)), steps },
            _ => self.masked(directive, |_, masked| masked.append(&mut steps)),
        });
        let broadcast = self.paths(info.listed(Tag::Copyprivate));
        out.extend(broadcast.into_iter().map(|path| Step::Broadcast(group, path)));
        if matches!(construct, Construct::Single | Construct::Sections) {
            self.closing_barrier(Some(directive), group, out);
        }
    }

    /// Deals the sections of `body` out to the threads in turn.
    fn sections(&mut self, body: StmtId, out: &mut Vec<Step>) {
        let program = self.program;
        let group = self.binding_group();
        for (turn, stmts) in sections_of(program, body).into_iter().enumerate() {
            let mut steps = Vec::new();
            self.alone(|walker| walker.statements(&stmts, &mut steps));
            out.push(Step::Only(group, Rank::Turn(turn), steps));
        }
    }
}
