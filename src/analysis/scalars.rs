//! Scalars that a loop writes, and which of them each thread may have for itself.

use std::collections::BTreeSet;

use super::{Access, Analysis, Use, atomic};
use crate::directive::{ClauseKind, Construct, Directive};
use crate::syntax::{ExprId, ExprKind, StmtId, SymbolId, UnaryOp};

/// How a trip of a loop treats a variable that it writes.
pub struct Temporary {
    /// Every trip writes it, so that the last trip has its final value.
    pub always_written: bool,
}

impl Analysis<'_> {
    /// The variables from outside `body` that it changes, and that no data-sharing clause of `directive` names.
    pub fn unlisted_changes(&self, directive: &Directive, body: StmtId) -> BTreeSet<SymbolId> {
        let program = self.program;
        let sharing =
            || directive.kinds().filter(|kind| !matches!(kind, ClauseKind::Data { .. } | ClauseKind::Depend { .. }));
        let is_unlisted = |&symbol: &SymbolId| {
            let is_outer = !program.declares(body, symbol) && !program[symbol].is_field();
            is_outer
                && !program[symbol].ty.is_constant()
                && !program.lists(sharing().flat_map(ClauseKind::items), symbol)
        };
        self.effects(body).changed().filter(is_unlisted).collect()
    }

    /// Says so if each trip writes `variable` before it reads it.
    pub fn temporary(&self, body: StmtId, variable: SymbolId) -> Option<Temporary> {
        // A lambda from outside the loop would go on using the original.
        let escapes = |access: &Access| access.kind == Use::Escape || !self.program.encloses(body, access.expr);
        if self.is_synchronised(body, variable) || self.effects_of(body).touching(variable).any(escapes) {
            return None;
        }
        self.is_defined_before_use(body, variable).map(|always_written| Temporary { always_written })
    }

    /// Whether an atomic or critical construct in `body` writes `variable`, other than to capture a value in it.
    pub fn is_synchronised(&self, body: StmtId, variable: SymbolId) -> bool {
        let program = self.program;
        self.constructs_in(body).filter(|&(_, stmt, _)| self.mentions(stmt, variable)).any(|(index, _, inner)| {
            match program.directives[index].constructs[0] {
                Construct::Critical => self.effects(inner).changes(variable),
                Construct::Atomic => atomic::read(self, index, inner)
                    .is_ok_and(|atomic| self.program.root_of(atomic.action.target()) == Some(variable)),
                _ => false,
            }
        })
    }

    /// Whether `body` names `variable` only inside constructs that have their own copy of it.
    pub fn is_private_within(&self, body: StmtId, variable: SymbolId) -> bool {
        let constructs = self.constructs_in(body).map(|(_, stmt, _)| stmt);
        let copying = constructs.filter(|&stmt| self.mentions(stmt, variable) && self.has_own_copy(stmt, variable));
        self.is_named_only_in(body, variable, copying.collect())
    }

    /// Whether `body` copies a pointer, so that another name may change its elements. A call says what it does to them.
    pub fn copies_pointer(&self, body: StmtId, pointer: SymbolId) -> bool {
        let program = self.program;
        let operands = |expr: ExprId| match &program[expr].kind {
            &ExprKind::Index(base, _)
            | &ExprKind::Unary(UnaryOp::Dereference, base)
            | &ExprKind::Member { base, .. } => vec![base],
            ExprKind::Call(_, arguments) => arguments.clone(),
            &ExprKind::Paren(inner) => vec![inner],
            _ => Vec::new(),
        };
        let known: BTreeSet<_> = program.exprs_in(body).flat_map(operands).collect();
        program[pointer].ty.is_pointer()
            && program.exprs_in(body).any(|expr| program.variable(expr) == Some(pointer) && !known.contains(&expr))
    }

    /// Whether `body` uses `variable` only as the counter of loops.
    pub fn counts_loops_only(&self, body: StmtId, variable: SymbolId) -> bool {
        let program = self.program;
        let loops = program.stmts_in(body).filter_map(|stmt| self.canonical_loop(stmt).ok());
        let counted = loops.filter(|found| found.variable == variable).map(|found| found.stmt);
        self.is_named_only_in(body, variable, counted.collect())
    }

    /// The words of directives do not count.
    fn is_named_only_in(&self, body: StmtId, variable: SymbolId, parts: Vec<StmtId>) -> bool {
        let program = self.program;
        let is_covered = |token| parts.iter().any(|&part| program[part].range.contains(token));
        let mut uses = self.mentions_in(program[body].range, variable).iter();
        uses.all(|&token| program.references[token] != Some(variable) || is_covered(token))
    }
}
