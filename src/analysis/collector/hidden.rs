//! The effects of the calls that a statement makes and does not show: constructors, destructors, conversions, and the
//! user's functions that a library calls back. Only the call graph tells which those are.

use std::collections::BTreeSet;

use super::{Collector, binding_use};
use crate::analysis::{Access, Analysis, Callee, Directness, Summary, Use};
use crate::preprocess::TokenId;
use crate::syntax::{ExprId, FunctionId, FunctionKind, Node, StmtKind};

impl Collector<'_> {
    /// Those of the statement that `node` is, or is a part of.
    pub(super) fn hidden_calls(&mut self, node: Node) {
        let (analysis, program) = (self.analysis, self.analysis.program);
        let Some(sites) = analysis.sites.filter(|_| !program.range(node).is_empty()) else { return };
        let token = program.range(node).start;
        let calls = sites.calls_at(program, token);
        if calls.is_opaque {
            self.calls |= Summary::unknown();
        }
        if calls.direct.is_empty() && calls.indirect.is_empty() {
            return;
        }
        let own = analysis.own_exprs(node);
        let shown: BTreeSet<_> = own.iter().flat_map(|&expr| analysis.shown_callees(expr)).collect();
        for &function in calls.direct.difference(&shown).chain(&calls.indirect) {
            let summary = analysis.summary(function);
            let is_seen = !summary.beyond_arguments && !summary.writes_const;
            self.calls |= if is_seen { Summary { writes: false, reads: false, ..summary } } else { summary };
            let Some(kind) = analysis.use_of_operands(function) else { continue };
            for &expr in &own {
                let root = program.variable(expr);
                let is_indirect = root.is_some_and(|root| program[root].ty.is_pointer()) && kind == Use::Escape;
                root.into_iter().for_each(|_| self.record(Access { expr, root, directness: Directness::Direct, kind }));
                if is_indirect {
                    self.record_unknown(expr, kind);
                }
            }
        }
    }
}

impl Analysis<'_> {
    /// The expressions of `node` that lie in no statement within it.
    fn own_exprs(&self, node: Node) -> Vec<ExprId> {
        let program = self.program;
        let is_simple = |node: &Node| match *node {
            Node::Expr(_) => true,
            Node::Stmt(stmt) => {
                matches!(program[stmt].kind, StmtKind::Expr(_) | StmtKind::Declaration(_))
                    && program.text(program[stmt].range.end - 1) != ";"
            }
        };
        let (mut own, mut pending) = (Vec::new(), vec![node]);
        while let Some(node) = pending.pop() {
            if let Node::Expr(expr) = node {
                own.push(expr);
            }
            pending.extend(program.children(node).into_iter().filter(is_simple));
        }
        own
    }

    /// The functions whose effects the collector finds at `expr` itself.
    fn shown_callees(&self, expr: ExprId) -> Vec<FunctionId> {
        match self.callee(expr) {
            Some(Callee::User { functions, .. }) => {
                functions.into_iter().filter(|&id| self.program[id].kind != FunctionKind::Constructor).collect()
            }
            Some(Callee::Lambda(lambda)) => vec![lambda],
            _ => Vec::new(),
        }
    }

    /// What the function may do to any of its operands, beyond reading them.
    fn use_of_operands(&self, id: FunctionId) -> Option<Use> {
        let (function, summary) = (&self.program[id], self.summary(id));
        let has_object =
            matches!(function.kind, FunctionKind::Plain | FunctionKind::Conversion) && function.record.is_some();
        let object = has_object.then_some(if function.traits.is_const { Use::ConstEscape } else { Use::Escape });
        let hidden = function.parameters.iter().any(|own| self.may_hide_reference(&own.ty)) && summary.writes_parameter;
        let kinds = function
            .parameters
            .iter()
            .map(|own| binding_use(&own.ty))
            .chain(object)
            .chain(hidden.then_some(Use::Escape));
        let kinds: Vec<_> = kinds.filter(|kind| kind.exposes()).collect();
        match () {
            () if kinds.is_empty() => None,
            () if summary.writes && (kinds.contains(&Use::Escape) || summary.writes_const) => Some(Use::Escape),
            () => summary.beyond_arguments.then_some(Use::ConstEscape),
        }
    }

    /// Of the constructors, or of the destructors, that run at the statement which holds `token`.
    pub(super) fn special_calls_at(&self, token: TokenId, kind: FunctionKind) -> Vec<FunctionId> {
        let Some(calls) = self.sites.map(|sites| sites.calls_at(self.program, token)) else { return Vec::new() };
        calls.direct.iter().chain(&calls.indirect).copied().filter(|&id| self.program[id].kind == kind).collect()
    }
}
