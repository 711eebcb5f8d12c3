//! Code that asks whether it runs on the device, and so the statements that only the host runs.

use super::{BinaryOp, ExprId, ExprKind, Program, StmtId, StmtKind, SymbolId, UnaryOp};
use crate::preprocess::{TokenId, TokenRange};

/// A macro of `offramp.h` that is 0. Device code has 1 in its place.
pub const IN_KERNEL: &str = "OFFRAMP_IN_KERNEL";
/// Another, for a statement that stops a kernel.
pub const HOST_ONLY: &str = "OFFRAMP_HOST_ONLY";

impl Program<'_> {
    pub fn is_if_constexpr(&self, stmt: StmtId) -> bool {
        matches!(self[stmt].kind, StmtKind::If { .. }) && self.text(self[stmt].range.start + 1) == "constexpr"
    }

    /// What `IN_KERNEL`, or a call of `acc_on_device` with a constant, gives in device code, where it is a constant too.
    pub fn device_constant(&self, call: ExprId) -> Option<bool> {
        if matches!(self[call].kind, ExprKind::Name(name) if self.text(name) == IN_KERNEL) {
            return Some(true);
        }
        let (name, &[argument]) = self.system_call(call)? else { return None };
        let ExprKind::Name(kind) = *self.kind_of(argument) else { return None };
        let is_amd = self.unit.is_for_amd;
        match (name, self.text(kind)) {
            ("acc_on_device", "acc_device_host" | "acc_device_none") => Some(false),
            ("acc_on_device", "acc_device_not_host" | "acc_device_default") => Some(true),
            ("acc_on_device", "acc_device_nvidia") => Some(!is_amd),
            ("acc_on_device", "acc_device_radeon") => Some(is_amd),
            _ => None,
        }
    }

    /// Whether `name` is the stream of `fprintf(stdout, ...)` or `fflush(stderr)`. The device has one for both.
    pub fn is_standard_stream(&self, name: TokenId) -> bool {
        matches!(self.text(name), "stdout" | "stderr")
            && self.text(name - 1) == "("
            && matches!((self.text(name - 2), self.text(name + 1)), ("fprintf", ",") | ("fflush", ")"))
    }

    /// The start of such a call, and what takes its place in device code.
    pub fn printing(&self, call: ExprId) -> Option<(TokenRange, &'static str)> {
        let ExprKind::Call(callee, _) = self[call].kind else { return None };
        let stream = Some(self[callee].range.end + 1).filter(|&name| self.is_standard_stream(name))?;
        let text = if self.text(stream + 1) == "," { "printf(" } else { "int(0)" };
        Some((TokenRange::new(self[call].range.start, stream + 2), text))
    }

    /// The variable of a call `variable.name(...)`, and the name, if that is virtual and the variable is no reference.
    pub fn exact_object(&self, callee: ExprId) -> Option<(SymbolId, TokenId)> {
        let ExprKind::Member { base, arrow: false, name } = *self.kind_of(callee) else { return None };
        let object = self.variable(base).filter(|&id| !self[id].ty.is_reference() && !self[id].is_field())?;
        let member = self.member(self[object].ty.record()?, self.text(name))?;
        let is_virtual =
            self.text(name - 1) == "." && self.overloads(member).iter().any(|&id| self[id].traits.is_virtual);
        is_virtual.then_some((object, name))
    }

    fn system_call(&self, call: ExprId) -> Option<(&str, &[ExprId])> {
        let ExprKind::Call(callee, arguments) = &self[call].kind else { return None };
        let ExprKind::Name(name) = self[*callee].kind else { return None };
        (self.references[name].is_none() && self[*callee].range.ids().len() <= 2)
            .then(|| (self.text(name), &arguments[..]))
    }

    /// The truth of a condition in device code, if the side alone decides it.
    fn truth_on_device(&self, test: ExprId) -> Option<bool> {
        let test = self.skip_parens(test);
        match self[test].kind {
            ExprKind::Unary(UnaryOp::Not, operand) => self.truth_on_device(operand).map(|truth| !truth),
            ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                let (sides, deciding) = ([left, right].map(|side| self.truth_on_device(side)), op == BinaryOp::Or);
                if sides.contains(&Some(deciding)) { Some(deciding) } else { sides[0].and(sides[1]) }
            }
            _ if self.system_call(test) == Some(("omp_is_initial_device", &[])) => Some(false),
            _ => self.device_constant(test),
        }
    }

    /// The same for the condition of an `if`.
    pub fn test_on_device(&self, stmt: StmtId) -> Option<bool> {
        let StmtKind::If { head, .. } = &self[stmt].kind else { return None };
        self.truth_on_device(self.expression(*head.last()?)?)
    }

    /// The statements directly in `stmt` that the device never runs: a branch, or what follows an early `return`.
    pub fn host_only_parts(&self, stmt: StmtId) -> Vec<StmtId> {
        let parts = match &self[stmt].kind {
            &StmtKind::If { then, otherwise, .. } => match self.test_on_device(stmt) {
                Some(truth) => Vec::from_iter(if truth { otherwise } else { Some(then) }),
                None => return Vec::new(),
            },
            StmtKind::Block(items) => {
                items.iter().copied().skip_while(|&item| !self.returns_on_device(item)).skip(1).collect()
            }
            _ => return Vec::new(),
        };
        let has_label = |&part: &StmtId| {
            self.stmts_in(part)
                .any(|inner| matches!(self[inner].kind, StmtKind::Label) && !self.is_case_in(inner, part))
        };
        if parts.iter().any(has_label) { Vec::new() } else { parts }
    }

    /// The handlers of a `try`, which the device never runs since a `throw` stops it. `None` for a function's own.
    pub fn handlers(&self, stmt: StmtId) -> Option<TokenRange> {
        let StmtKind::Try(parts) = &self[stmt].kind else { return None };
        let is_statement = matches!(self.text(self[stmt].range.start - 1), ";" | "{" | "}" | ":" | "else")
            && self.first_word(stmt) == "try";
        Some(TokenRange { start: self[*parts.first()?].range.end, ..self[stmt].range }).filter(|_| is_statement)
    }

    fn is_case_in(&self, label: StmtId, stmt: StmtId) -> bool {
        let holds =
            |switch: StmtId| matches!(self[switch].kind, StmtKind::Switch { .. }) && self.encloses(switch, label);
        matches!(self.first_word(label), "case" | "default") && self.stmts_in(stmt).any(holds)
    }

    fn returns_on_device(&self, stmt: StmtId) -> bool {
        let StmtKind::If { then, otherwise, .. } = self[stmt].kind else { return false };
        let taken = self.test_on_device(stmt).and_then(|truth| if truth { Some(then) } else { otherwise });
        let last = taken.and_then(|taken| match &self[taken].kind {
            StmtKind::Block(items) => items.last().copied(),
            _ => Some(taken),
        });
        last.is_some_and(|last| matches!(self[self.skip_braces(last)].kind, StmtKind::Return(_)))
    }
}
