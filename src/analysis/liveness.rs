//! Whether the value that code leaves in a variable may be read afterwards.

use super::{Analysis, Callee};
use crate::directive::{Association, ClauseKind, Construct, Tag};
use crate::preprocess::{TokenId, TokenRange};
use crate::semantics;
use crate::syntax::{BinaryOp, ExprId, ExprKind, Node, StmtId, StmtKind, Symbol, SymbolId, SymbolKind};

/// Follows whether a variable has surely been written, and notes any read that may see an older value.
struct Flow<'a> {
    analysis: &'a Analysis<'a>,
    variable: SymbolId,
    /// After this statement the variable counts as unwritten.
    killed_after: Option<StmtId>,
    is_upward_exposed: bool,
}

impl Flow<'_> {
    fn node(&mut self, node: Node, mut written: bool) -> bool {
        let program = self.analysis.program;
        let holds_loop = self.killed_after.is_some_and(|stmt| program.range(node).encloses(program[stmt].range));
        let has_label = || !self.analysis.labels_in(program.range(node)).is_empty();
        if !holds_loop && !self.analysis.mentions(node, self.variable) && !has_label() {
            return written;
        }
        let stmt = match node {
            Node::Stmt(stmt) => stmt,
            Node::Expr(expr) => return self.expr(expr, written),
        };
        if Some(stmt) == self.killed_after {
            return false;
        }
        match &program[stmt].kind {
            StmtKind::Label => false,
            StmtKind::Block(items) => {
                let (analysis, range) = (self.analysis, program[stmt].range);
                let places =
                    analysis.mentions_in(range, self.variable).iter().chain(analysis.labels_in(range)).copied();
                let own_loop = self.killed_after.filter(|_| holds_loop).map(|stmt| program[stmt].range.start);
                self.in_turn(analysis.items_holding(items, places.chain(own_loop)), written)
            }
            StmtKind::If { head, then, otherwise } => {
                written = self.in_turn(head.iter().copied(), written);
                self.node((*then).into(), written) & otherwise.map_or(written, |other| self.node(other.into(), written))
            }
            &StmtKind::Loop { head: [start, test, step], body } => {
                written = self.node(start.into(), written) && !holds_loop;
                written = self.node(test.into(), written);
                let after_body = self.node(body.into(), written) && !self.analysis.has_jump(body);
                self.node(step.into(), after_body || (written && !holds_loop));
                written && !holds_loop
            }
            &StmtKind::Switch { ref head, body } => {
                written = self.in_turn(head.iter().copied(), written);
                program.substatements(body).into_iter().fold(written, |now, item| {
                    let is_case = matches!(program.first_word(item), "case" | "default");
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
                self.is_upward_exposed |= !written && self.analysis.clauses_read(index, self.variable);
                let after = body.map_or(written, |body| self.node(body.into(), written));
                after && (written || !self.analysis.discards_writes(stmt, index, self.variable))
            }
            StmtKind::Declaration(variables) => {
                // The length of an array is no child of its declaration.
                let has_length = |&declared: &SymbolId| {
                    let Symbol { initializer, declarator, .. } = program[declared];
                    let before = initializer.map_or(declarator.end, |value| program[value].range.start);
                    (program[declared].token..before).any(|token| program.references[token] == Some(self.variable))
                };
                self.is_upward_exposed |= !written && variables.iter().any(has_length);
                self.in_turn(program.children(node), written)
            }
            StmtKind::Empty
            | StmtKind::Expr(_)
            | StmtKind::Goto(_)
            | StmtKind::Break
            | StmtKind::Continue
            | StmtKind::Return(_)
            | StmtKind::Pragma(_) => self.in_turn(program.children(node), written),
        }
    }

    fn expr(&mut self, expr: ExprId, written: bool) -> bool {
        let (analysis, program) = (self.analysis, self.analysis.program);
        let children = program.children(expr.into());
        self.is_upward_exposed |= !written && program.variable(expr) == Some(self.variable);
        match program[expr].kind {
            // An assignment operator of the user's may read the old value.
            ExprKind::Assign(None, target, value)
                if program.variable(target) == Some(self.variable)
                    && !matches!(analysis.callee(expr), Some(Callee::User { .. })) =>
            {
                self.node(value.into(), written);
                true
            }
            ExprKind::Binary(BinaryOp::And | BinaryOp::Or, first, _) | ExprKind::Conditional(first, ..) => {
                self.branches(children, &[first.into()], written)
            }
            ExprKind::Lambda(_) | ExprKind::Opaque(_) | ExprKind::Unread(_) => self.branches(children, &[], written),
            ExprKind::HostFeature | ExprKind::Throw(_) => {
                self.is_upward_exposed |= !written;
                written
            }
            ExprKind::SizeOf(_) | ExprKind::SizeOfType(_) | ExprKind::Unevaluated => written,
            ExprKind::Name(_)
            | ExprKind::This
            | ExprKind::Literal
            | ExprKind::Paren(_)
            | ExprKind::Unary(..)
            | ExprKind::Binary(..)
            | ExprKind::Assign(..)
            | ExprKind::Step { .. }
            | ExprKind::Call(..)
            | ExprKind::Index(..)
            | ExprKind::Member { .. }
            | ExprKind::Cast(..)
            | ExprKind::Construct(..)
            | ExprKind::CompoundLiteral(..)
            | ExprKind::List(_)
            | ExprKind::Designated(..)
            | ExprKind::Heap(..)
            | ExprKind::Block(_) => self.in_turn(children, written),
        }
    }

    fn in_turn(&mut self, nodes: impl IntoIterator<Item = impl Into<Node>>, written: bool) -> bool {
        nodes.into_iter().fold(written, |written, node| self.node(node.into(), written))
    }

    /// Only the nodes among `certain` are sure to run.
    fn branches(&mut self, nodes: Vec<Node>, certain: &[Node], mut written: bool) -> bool {
        for node in nodes {
            let after = self.node(node, written);
            written = if certain.contains(&node) { after } else { written && after };
        }
        written
    }
}

impl Analysis<'_> {
    /// `None` if `body` may read a value of `variable` that it did not write. Otherwise, whether it always writes one.
    pub(super) fn is_defined_before_use(&self, body: StmtId, variable: SymbolId) -> Option<bool> {
        let mut flow = Flow { analysis: self, variable, killed_after: None, is_upward_exposed: false };
        let always_written = flow.node(body.into(), false) && !self.has_jump(body);
        (!flow.is_upward_exposed).then_some(always_written)
    }

    /// Whether code outside `scope` may read `variable`.
    pub fn outlives(&self, variable: SymbolId, scope: StmtId) -> bool {
        let program = self.program;
        let is_plain = program[variable].is_automatic() && !program[variable].ty.is_reference();
        let is_listed = |index: usize| {
            let mut data = program.directives[index].kinds().filter(|kind| matches!(kind, ClauseKind::Data { .. }));
            data.any(|kind| self.program.lists(kind.items(), variable))
        };
        let is_parameter = program[variable].kind == SymbolKind::Parameter;
        let is_inside = is_parameter || program.declares(scope, variable);
        !is_plain || !is_inside || program.directives_in(program[scope].range).any(is_listed)
    }

    /// Whether anything, in `scope` or outside it, may read the value that `stmt` leaves in `variable`.
    pub fn is_live_out(&self, scope: StmtId, stmt: StmtId, variable: SymbolId) -> bool {
        self.outlives(variable, scope) || self.is_live_after(scope, stmt, variable)
    }

    /// Whether anything in `scope` may read the value that the loop `stmt` leaves in `variable`.
    pub fn is_live_after(&self, scope: StmtId, stmt: StmtId, variable: SymbolId) -> bool {
        let mut flow = Flow { analysis: self, variable, killed_after: Some(stmt), is_upward_exposed: false };
        flow.node(scope.into(), true);
        let program = self.program;
        let is_apart =
            |lambda: TokenRange| !lambda.encloses(program[stmt].range) && !program[stmt].range.encloses(lambda);
        let others =
            || self.facts.lambdas.iter().filter(|&&lambda| program[scope].range.encloses(lambda) && is_apart(lambda));
        let is_captured = |&token: &TokenId| others().any(|lambda| lambda.contains(token));
        flow.is_upward_exposed
            || self.is_copied_out(stmt, variable)
            || self.mentions_in(program[scope].range, variable).iter().any(is_captured)
            || self.effects_of(scope).touching(variable).any(|access| access.kind.exposes())
    }

    /// Whether `variable` may still hold, when `body` ends, the value that the loop `stmt` in it leaves.
    pub fn reaches_end(&self, body: StmtId, stmt: StmtId, variable: SymbolId) -> bool {
        let mut flow = Flow { analysis: self, variable, killed_after: Some(stmt), is_upward_exposed: false };
        !flow.node(body.into(), true) || self.has_jump(body)
    }

    /// Whether a construct around `stmt` reads `variable` as it ends.
    fn is_copied_out(&self, stmt: StmtId, variable: SymbolId) -> bool {
        use ClauseKind::*;
        let (program, start) = (self.program, self.program[stmt].range.start);
        let Some(nearest) = program.directives_in(TokenRange::new(0, start)).last() else { return false };
        let candidates = std::iter::once(nearest).chain(self.enclosing(nearest));
        let around = candidates.filter(|&index| program.directive_holds(index, start));
        let mut kinds = around.flat_map(|index| program.directives[index].kinds());
        kinds.any(|kind| {
            matches!(kind, List(Tag::Lastprivate, _) | Linear { .. } | Reduction { .. } | List(Tag::Copyprivate, _))
                && self.program.lists(kind.items(), variable)
        })
    }

    /// Whether `stmt` is a construct whose body works on a private copy of `variable`.
    pub(super) fn has_own_copy(&self, stmt: StmtId, variable: SymbolId) -> bool {
        let StmtKind::Directive(index, Some(inner)) = self.program[stmt].kind else { return false };
        let directive = &self.program.directives[index];
        let is_counter = directive.association() == Association::Loop
            && self.canonical_loop(inner).is_ok_and(|found| found.variable == variable);
        is_counter || self.program.lists(directive.listed(Tag::Private), variable)
    }

    /// Whether a directive's clauses need the value of `variable`.
    fn clauses_read(&self, index: usize, variable: SymbolId) -> bool {
        use ClauseKind::*;
        self.program.directives[index].clauses.iter().any(|clause| {
            !matches!(clause.kind, List(Tag::Private | Tag::Lastprivate, _) | List(Tag::Shared | Tag::Copyprivate, _))
                && clause.range.ids().any(|token| self.program.references[token] == Some(variable))
        })
    }

    /// Whether what the construct `stmt` writes to `variable` may be gone when it ends.
    fn discards_writes(&self, stmt: StmtId, index: usize, variable: SymbolId) -> bool {
        let directive = &self.program.directives[index];
        let has = |is: fn(&ClauseKind) -> bool| {
            directive.kinds().any(|kind| is(kind) && self.program.lists(kind.items(), variable))
        };
        let keeps_counter =
            semantics::is_counter_lastprivate(&directive.constructs) || directive.has(Construct::AccLoop);
        let is_copy = has(|kind| matches!(kind, ClauseKind::List(Tag::Private | Tag::Firstprivate, _)))
            || directive.has(Construct::Task)
            || (self.has_own_copy(stmt, variable) && !keeps_counter);
        is_copy && !has(|kind| matches!(kind, ClauseKind::List(Tag::Lastprivate | Tag::Copyprivate, _)))
    }
}
