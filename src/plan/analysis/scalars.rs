//! Scalars that a loop writes: temporaries, which each thread may have for itself, and accumulators.

use super::{Analysis, Use};
use crate::directive::{Association, ClauseKind, Construct};
use crate::plan::device::{Operand, Operator};
use crate::preprocess::TokenRange;
use crate::syntax::{BinaryOp, ExprId, ExprKind, Node, StmtId, StmtKind, SymbolId};

/// Follows whether a variable has surely been written, and notes any read that may see an older value.
struct Flow<'a> {
    analysis: &'a Analysis<'a>,
    variable: SymbolId,
    /// After this statement the variable counts as unwritten.
    forgets_after: Option<StmtId>,
    is_exposed: bool,
}

impl Flow<'_> {
    fn node(&mut self, node: Node, mut written: bool) -> bool {
        let program = self.analysis.program;
        let holds_loop = self.forgets_after.is_some_and(|stmt| program.range(node).encloses(program[stmt].range));
        if !holds_loop && !self.analysis.mentions(node, self.variable) && !self.has_label(node) {
            return written;
        }
        let stmt = match node {
            Node::Stmt(stmt) => stmt,
            Node::Expr(expr) => {
                return match program[expr].kind {
                    ExprKind::Assign(None, target, value) if program.variable(target) == Some(self.variable) => {
                        self.node(value.into(), written);
                        true
                    }
                    ExprKind::Binary(BinaryOp::And | BinaryOp::Or, first, _) | ExprKind::Conditional(first, ..) => {
                        self.branches(program.children(node), &[first.into()], written)
                    }
                    ExprKind::SizeOf(_) => written,
                    ExprKind::Lambda(_) => self.branches(program.children(node), &[], written),
                    _ => {
                        self.is_exposed |= !written && program.variable(expr) == Some(self.variable);
                        program.children(node).into_iter().fold(written, |written, child| self.node(child, written))
                    }
                };
            }
        };
        if Some(stmt) == self.forgets_after {
            return false;
        }
        match &program[stmt].kind {
            StmtKind::Label => false,
            StmtKind::If { head, then, otherwise } => {
                written = head.iter().fold(written, |written, &part| self.node(part.into(), written));
                self.node((*then).into(), written) & otherwise.map_or(written, |other| self.node(other.into(), written))
            }
            &StmtKind::Loop { head: [start, test, step], body } => {
                written = self.node(start.into(), written) && !holds_loop;
                written = self.node(test.into(), written);
                let after_body = self.node(body.into(), written) && !self.has_jump(body);
                self.node(step.into(), after_body || (written && !holds_loop));
                written && !holds_loop
            }
            &StmtKind::Switch { ref head, body } => {
                written = head.iter().fold(written, |written, &part| self.node(part.into(), written));
                program.substatements(body).into_iter().fold(written, |now, item| {
                    let is_case = matches!(program.text(program[item].range.start), "case" | "default");
                    if is_case { written && now } else { self.node(item.into(), now) }
                });
                written && !holds_loop
            }
            StmtKind::DoWhile { .. } | StmtKind::RangeFor { .. } | StmtKind::Try(_) => {
                written &= !holds_loop;
                self.branches(program.children(node), &[], written);
                written
            }
            StmtKind::Declaration(variables) if variables.contains(&self.variable) => true,
            &StmtKind::Directive(index, body) => {
                self.is_exposed |= !written && self.analysis.clauses_read(index, self.variable);
                let after = body.map_or(written, |body| self.node(body.into(), written));
                after && (written || !self.analysis.discards_writes(stmt, index, self.variable))
            }
            _ => program.children(node).into_iter().fold(written, |written, child| self.node(child, written)),
        }
    }

    /// Only the nodes among `certain` are sure to run.
    fn branches(&mut self, nodes: Vec<Node>, certain: &[Node], mut written: bool) -> bool {
        for node in nodes {
            let after = self.node(node, written);
            written = if certain.contains(&node) { after } else { written && after };
        }
        written
    }

    /// Whether a `goto` may land in `node`.
    fn has_label(&self, node: Node) -> bool {
        let program = self.analysis.program;
        let is_named = |stmt: StmtId| !matches!(program.text(program[stmt].range.start), "case" | "default");
        program.stmts_in(node).any(|stmt| matches!(program[stmt].kind, StmtKind::Label) && is_named(stmt))
    }

    fn has_jump(&self, body: StmtId) -> bool {
        !self.analysis.program.jumps_out(body).is_empty()
    }
}

/// How a trip of a loop treats a variable that it writes.
pub struct Temporary {
    /// Every trip writes it, so that the last trip has its final value.
    pub always_written: bool,
}

impl Analysis<'_> {
    /// The variables from outside `body` that it changes, and that no data-sharing clause of `directive` names.
    pub fn unlisted_changes(
        &self,
        directive: &crate::directive::Directive,
        body: StmtId,
    ) -> std::collections::BTreeSet<SymbolId> {
        let program = self.program;
        let items = directive
            .kinds()
            .filter(|kind| !matches!(kind, ClauseKind::Data { .. } | ClauseKind::Depend { .. }))
            .flat_map(ClauseKind::items);
        let listed: Vec<_> = items.filter_map(|item| program.references[item.root.start]).collect();
        let changes = self
            .effects(body)
            .accesses
            .into_iter()
            .filter(|access| access.changes() && access.directness != super::Directness::Indirect);
        let is_outer =
            |&symbol: &SymbolId| !program[body].range.contains(program[symbol].token) && !program[symbol].is_field();
        changes
            .filter_map(|access| access.root)
            .filter(|symbol| is_outer(symbol) && !listed.contains(symbol) && !program[*symbol].ty.is_constant())
            .collect()
    }

    /// Says so if each trip writes `variable` before it reads it.
    pub fn temporary(&self, body: StmtId, variable: SymbolId) -> Option<Temporary> {
        // A lambda from outside the loop would go on using the original.
        let escapes = |access: &super::Access| {
            let is_elsewhere = !self.program[body].range.encloses(self.program[access.expr].range);
            access.touches(variable) && (access.kind == Use::Escape || is_elsewhere)
        };
        if self.is_synchronised(body, variable) || self.effects(body).accesses.iter().any(escapes) {
            return None;
        }
        let mut flow = Flow { analysis: self, variable, forgets_after: None, is_exposed: false };
        let is_straight = !flow.has_jump(body);
        let always_written = flow.node(body.into(), false) && is_straight;
        (!flow.is_exposed).then_some(Temporary { always_written })
    }

    /// Whether anything in `scope` may read the value that the loop `stmt` leaves in `variable`.
    pub fn is_live_after(&self, scope: StmtId, stmt: StmtId, variable: SymbolId) -> bool {
        let mut flow = Flow { analysis: self, variable, forgets_after: Some(stmt), is_exposed: false };
        flow.node(scope.into(), true);
        let program = self.program;
        let is_capturing = |expr: ExprId| {
            matches!(program[expr].kind, ExprKind::Lambda(_))
                && !program[expr].range.encloses(program[stmt].range)
                && !program[stmt].range.encloses(program[expr].range)
                && self.mentions(expr, variable)
        };
        flow.is_exposed
            || self.is_handed_out(stmt, variable)
            || program.exprs_in(scope).any(is_capturing)
            || self.effects(scope).accesses.iter().any(|a| a.touches(variable) && a.kind == Use::Escape)
    }

    /// Whether `variable` may still hold, when `body` ends, the value that the loop `stmt` in it leaves.
    pub fn lasts_to_end(&self, body: StmtId, stmt: StmtId, variable: SymbolId) -> bool {
        let mut flow = Flow { analysis: self, variable, forgets_after: Some(stmt), is_exposed: false };
        !flow.node(body.into(), true) || flow.has_jump(body)
    }

    /// Whether a construct around `stmt` reads `variable` as it ends.
    fn is_handed_out(&self, stmt: StmtId, variable: SymbolId) -> bool {
        use ClauseKind::*;
        let (program, start) = (self.program, self.program[stmt].range.start);
        let Some(nearest) = program.directives_in(TokenRange::new(0, start)).last() else { return false };
        let holds = |index: &usize| {
            program.sites.get(index).and_then(|site| site.stmt).is_some_and(|body| program[body].range.contains(start))
        };
        let around = std::iter::once(nearest).chain(self.enclosing(nearest)).filter(holds);
        let mut kinds = around.flat_map(|index| program.directives[index].kinds());
        kinds.any(|kind| {
            matches!(kind, Lastprivate(_) | Linear { .. } | Reduction { .. } | Copyprivate(_))
                && self.lists(kind, variable)
        })
    }

    fn lists(&self, kind: &ClauseKind, variable: SymbolId) -> bool {
        kind.items().iter().any(|item| self.program.references[item.root.start] == Some(variable))
    }

    /// Whether a directive's clauses need the value of `variable`.
    fn clauses_read(&self, index: usize, variable: SymbolId) -> bool {
        use ClauseKind::*;
        self.program.directives[index].clauses.iter().any(|clause| {
            !matches!(clause.kind, Private(_) | Lastprivate(_) | Shared(_) | Copyprivate(_))
                && clause.range.ids().any(|token| self.program.references[token] == Some(variable))
        })
    }

    /// Whether what the construct `stmt` writes to `variable` may be gone when it ends.
    fn discards_writes(&self, stmt: StmtId, index: usize, variable: SymbolId) -> bool {
        let directive = &self.program.directives[index];
        let has = |is: fn(&ClauseKind) -> bool| directive.kinds().any(|kind| is(kind) && self.lists(kind, variable));
        let keeps_counter =
            [Construct::Simd, Construct::Loop, Construct::AccLoop].into_iter().any(|kind| directive.has(kind));
        let is_copy = has(|kind| matches!(kind, ClauseKind::Private(_) | ClauseKind::Firstprivate(_)))
            || directive.has(Construct::Task)
            || (self.has_own_copy(stmt, variable) && !keeps_counter);
        is_copy && !has(|kind| matches!(kind, ClauseKind::Lastprivate(_) | ClauseKind::Copyprivate(_)))
    }

    /// Whether `stmt` is a construct whose body works on a private copy of `variable`.
    fn has_own_copy(&self, stmt: StmtId, variable: SymbolId) -> bool {
        let StmtKind::Directive(index, Some(inner)) = self.program[stmt].kind else { return false };
        let directive = &self.program.directives[index];
        let is_counter = directive.association() == Association::Loop
            && self.canonical_loop(inner).is_ok_and(|found| found.variable == variable);
        is_counter || directive.kinds().any(|kind| matches!(kind, ClauseKind::Private(_)) && self.lists(kind, variable))
    }

    /// Whether an atomic or critical construct in `body` writes `variable`, other than to capture a value in it.
    pub fn is_synchronised(&self, body: StmtId, variable: SymbolId) -> bool {
        let program = self.program;
        program.stmts_in(body).any(|stmt| {
            let StmtKind::Directive(index, Some(inner)) = program[stmt].kind else { return false };
            match program.directives[index].constructs[0] {
                Construct::Critical => self.effects(inner).changes(variable),
                Construct::Atomic => crate::plan::atomic::read(self, index, inner)
                    .is_ok_and(|atomic| self.root_of(atomic.action.target()) == Some(variable)),
                _ => false,
            }
        })
    }

    /// Whether `body` names `variable` only inside constructs that have their own copy of it.
    pub fn is_private_within(&self, body: StmtId, variable: SymbolId) -> bool {
        let program = self.program;
        let has_copy = |stmt| self.has_own_copy(stmt, variable);
        let covers: Vec<_> =
            program.stmts_in(body).filter(|&stmt| has_copy(stmt)).map(|stmt| program[stmt].range).collect();
        let mut uses = program[body].range.ids().filter(|&token| program.references[token] == Some(variable));
        uses.all(|token| covers.iter().any(|range| range.contains(token)))
    }

    /// Whether `body` uses `variable` only as the counter of loops.
    pub fn counts_loops_only(&self, body: StmtId, variable: SymbolId) -> bool {
        let program = self.program;
        let loops = program
            .stmts_in(body)
            .filter_map(|stmt| self.canonical_loop(stmt).ok())
            .filter(|found| found.variable == variable);
        let covers: Vec<_> = loops.map(|found| program[found.stmt].range).collect();
        let mut uses = program[body].range.ids().filter(|&token| program.references[token] == Some(variable));
        uses.all(|token| covers.iter().any(|range| range.contains(token)))
    }

    /// The operator, if `body` does nothing with `variable` but reduce into it.
    pub fn accumulator(&self, body: StmtId, variable: SymbolId) -> Option<Operator> {
        let program = self.program;
        let is_variable = |expr| program.variable(expr) == Some(variable);
        let (operator, updates) = self.reduction_updates(body, is_variable, is_variable)?;
        // `count += 0.5` truncates at each step, so its order matters.
        let may_round = |operand: Operand| match operand {
            Operand::Expr(operand) => program.type_of(operand).is_float(),
            Operand::One | Operand::Tail(_) => false,
        };
        let truncates = !program[variable].ty.is_float() && updates.iter().any(|(_, update)| may_round(update.operand));
        let is_number = !program[variable].ty.is_pointer() && program[variable].ty.record().is_none();
        (is_number && !truncates && !self.is_synchronised(body, variable)).then_some(operator)
    }
}
