//! The recursive walk over statements. It goes through `construct` for a directive with a body.

use super::info::Depth;
use super::locks::locked_runs;
use super::walker::{Mode, Pending, Walker};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::{Association, Construct};
use crate::plan::{Group, Step};
use crate::syntax::{StmtId, StmtKind};

impl Walker<'_> {
    pub(super) fn statements(&mut self, stmts: &[StmtId], out: &mut Vec<Step>) {
        let runs = if matches!(self.state.mode, Mode::Each(_)) { locked_runs(self.program, stmts) } else { Vec::new() };
        let mut done = 0;
        for run in runs {
            let mut steps = Vec::new();
            self.one_by_one(&stmts[done..run.start], out);
            done = run.end;
            self.one_by_one(&stmts[run], &mut steps);
            out.push(Step::Critical { lock: None, steps });
        }
        self.one_by_one(&stmts[done..], out);
    }

    fn one_by_one(&mut self, stmts: &[StmtId], out: &mut Vec<Step>) {
        for &stmt in stmts {
            out.push(Step::Comments(self.program[stmt].range.start));
            self.statement(stmt, out);
        }
    }

    fn statement(&mut self, stmt: StmtId, out: &mut Vec<Step>) {
        if self.input.discarded.contains(&stmt) {
            self.quote(stmt);
            return out.push(Step::Code(stmt));
        }
        if let Some((subject, arrays)) = self.open_passes(stmt) {
            let mut steps = Vec::new();
            self.contents(subject.body, &mut steps);
            return out.push(Step::Passes { subject, arrays, steps });
        }
        match self.state.mode {
            Mode::Single(group) => self.sequential(group, stmt, out),
            Mode::Each(_) if self.needs_steps(stmt) => self.structure(stmt, out),
            Mode::Each(_) if matches!(self.program[stmt].kind, StmtKind::Empty) => {}
            Mode::Each(_) => {
                self.quote(stmt);
                out.push(Step::Code(stmt));
            }
        }
    }

    /// The steps for the body of a construct or a control statement, without its braces.
    pub(super) fn contents(&mut self, stmt: StmtId, out: &mut Vec<Step>) {
        self.scoped(|walker| match &walker.program[stmt].kind {
            _ if walker.input.discarded.contains(&stmt) => walker.statement(stmt, out),
            StmtKind::Block(items) if matches!(walker.state.mode, Mode::Single(_)) || walker.needs_steps(stmt) => {
                walker.statements(items, out);
            }
            _ => walker.statement(stmt, out),
        });
    }

    /// Whether `stmt` holds something that quoting cannot express.
    fn needs_steps(&self, stmt: StmtId) -> bool {
        let program = self.program;
        let needs = match &program[stmt].kind {
            _ if self.input.discarded.contains(&stmt) => return false,
            &StmtKind::Directive(index, _) => return !program.directives[index].has(Construct::Atomic),
            StmtKind::Declaration(variables) => variables.iter().any(|&variable| self.must_move(variable)),
            _ => self.passes.iter().any(|(inner, _)| inner.stmt == stmt),
        };
        needs || program.substatements(stmt).into_iter().any(|inner| self.needs_steps(inner))
    }

    fn sequential(&mut self, group: Group, stmt: StmtId, out: &mut Vec<Step>) {
        let program = self.program;
        match &program[stmt].kind {
            StmtKind::Empty => return,
            StmtKind::Declaration(variables) => return self.declaration(stmt, variables, out),
            StmtKind::Label | StmtKind::Break | StmtKind::Continue | StmtKind::Goto(_) => {
                self.synchronise(out);
                return out.push(Step::Code(stmt));
            }
            &StmtKind::Return(value) => return self.returned(group, stmt, value, out),
            &StmtKind::Expr(expr) if self.collective_call(expr, true, out) => return out.push(Step::Code(stmt)),
            StmtKind::Expr(_) => {}
            _ if program.is_construct(stmt, Construct::Cache) => return self.structure(stmt, out),
            _ if self.input.claims.has_parallelism(stmt) || self.has_jumps(stmt) => return self.structure(stmt, out),
            _ => {}
        }
        let mut steps = Vec::new();
        if self.is_repeatable(stmt) {
            self.before_reading(stmt, out);
            return self.as_one_thread(Some(self.owner()), |walker| walker.statement(stmt, out));
        }
        if self.analysis.needs_context(stmt) {
            steps.push(Step::Context(Group::Alone));
        }
        self.as_one_thread(None, |walker| walker.statement(stmt, &mut steps));
        self.by_leader(group, steps, out);
    }

    /// A statement with steps inside it.
    fn structure(&mut self, stmt: StmtId, out: &mut Vec<Step>) {
        let program = self.program;
        let is_shared_out = || matches!(self.state.mode, Mode::Single(_)) && self.input.claims.claim(stmt).is_some();
        match &program[stmt].kind {
            &StmtKind::Directive(index, body) => self.directive(index, body, out),
            StmtKind::Declaration(variables) => self.declaration(stmt, variables, out),
            StmtKind::Block(_) => {
                let mut steps = Vec::new();
                self.contents(stmt, &mut steps);
                out.push(Step::Scope(steps));
            }
            &StmtKind::Pragma(Some(body)) => self.statement(body, out),
            StmtKind::Loop { .. } if is_shared_out() => self.construct(None, stmt, Depth::Inner, out),
            _ => self.scoped(|walker| walker.control(stmt, out)),
        }
    }

    pub(super) fn directive(&mut self, index: usize, body: Option<StmtId>, out: &mut Vec<Step>) {
        use Construct::*;
        let program = self.program;
        let directive = &program.directives[index];
        self.out.diagnostics.extend(directive.problems.iter().cloned());
        let group = self.binding_group();
        let span = program.unit.span(directive.words);
        let is_supported = |construct: &Construct| {
            matches!(construct, Teams | Distribute | Parallel | For | Simd | Loop | Sections | AccLoop)
                || matches!(construct, Masked | Scope | Task | Taskloop | Taskgroup | Ordered | Advice | Tile)
        };
        match (&directive.constructs[..], body) {
            ([Unknown], _) if !directive.problems.is_empty() => {}
            ([Cache], _) => self.cache(index, out),
            ([Barrier], _) => out.extend([Step::Quote(index), Step::Barrier(group)]),
            ([Flush], _) => out.extend([Step::Quote(index), Step::Flush]),
            ([DeclareReduction | Taskwait | Taskyield | Scan | Allocate | Advice | Ordered], None) => {
                out.push(Step::Quote(index))
            }
            ([Masked, _, ..], Some(body)) if matches!(self.state.mode, Mode::Each(_)) => {
                let walk = |walker: &mut Self, steps: &mut _| walker.construct(Some(index), body, Depth::Inner, steps);
                out.push(self.masked(directive, walk));
            }
            ([Sections], Some(body)) => self.restricted(index, body, group, out),
            ([Single | Masked | Critical], Some(body)) if matches!(self.state.mode, Mode::Each(_)) => {
                self.restricted(index, body, group, out)
            }
            (constructs, Some(body)) if constructs.iter().all(is_supported) => {
                self.construct(Some(index), body, Depth::Inner, out)
            }
            (_, None) if matches!(directive.association(), Association::Block | Association::Loop) => {
                self.report(Diagnostic::new(Rule::InvalidDirective, span, "a statement must follow this directive"));
            }
            _ => self.refuse(span, format!("`{}` is not supported here in device code", directive.name())),
        }
    }

    pub(super) fn control(&mut self, stmt: StmtId, out: &mut Vec<Step>) {
        let program = self.program;
        let opening = |head: &[StmtId]| head.iter().rev().nth(1).copied();
        // The parts of the head, each with whether its value is used.
        let (start, head, bodies) = match program[stmt].kind {
            StmtKind::If { ref head, then, otherwise } => {
                (opening(head), vec![(head[head.len() - 1], true)], [then].into_iter().chain(otherwise).collect())
            }
            StmtKind::Switch { ref head, body } => (opening(head), vec![(head[head.len() - 1], true)], vec![body]),
            StmtKind::Loop { head: [start, test, step], body } => {
                (Some(start), vec![(test, true), (step, false)], vec![body])
            }
            StmtKind::DoWhile { body, condition } => (None, vec![(condition, true)], vec![body]),
            StmtKind::RangeFor { variable, range, body } => (None, vec![(range, true), (variable, false)], vec![body]),
            _ => {
                let span = program.token_span(program[stmt].range.start);
                return self.refuse(span, "this statement cannot hold a directive in device code");
            }
        };
        let mut steps = Vec::new();
        let hoists_start = start.is_some_and(|start| self.control_start(start, &mut steps));
        let repeats = !matches!(program[stmt].kind, StmtKind::If { .. });
        if repeats {
            self.synchronise(&mut steps);
        }
        head.iter().for_each(|&(part, has_value)| self.control_part(part, has_value, &mut steps));
        let entry = self.pending;
        let mut exit = if bodies.len() == 2 { Pending::default() } else { entry };
        let mut walk = |&body: &StmtId| {
            let mut inner = Vec::new();
            self.pending = entry;
            self.contents(body, &mut inner);
            if repeats {
                self.synchronise(&mut inner);
            }
            exit = exit.or(self.pending);
            inner
        };
        let bodies = bodies.iter().map(&mut walk).collect();
        self.pending = exit;
        steps.push(Step::Control { stmt, hoists_start, bodies });
        if hoists_start { out.push(Step::Scope(steps)) } else { out.append(&mut steps) }
    }

    /// The statement that opens a head. Returns whether it has been put before the head instead.
    fn control_start(&mut self, start: StmtId, out: &mut Vec<Step>) -> bool {
        self.statement(start, out);
        let stays = out.pop_if(|step| matches!(*step, Step::Code(last) if last == start)).is_some();
        !stays && !matches!(self.program[start].kind, StmtKind::Empty)
    }

    fn control_part(&mut self, part: StmtId, has_value: bool, out: &mut Vec<Step>) {
        match (self.state.mode, &self.program[part].kind) {
            (Mode::Each(_), _) => self.quote(part),
            (Mode::Single(group), &StmtKind::Expr(expr)) => drop(self.uniform_value(group, expr, has_value, out)),
            (Mode::Single(_), StmtKind::Declaration(_)) if self.control_start(part, out) => {
                let message =
                    "a variable that is declared in this head cannot be shared by the team; declare it before";
                self.refuse(self.program.span(part), message);
            }
            _ => {}
        }
    }
}
