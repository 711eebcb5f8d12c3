//! Closure conversion: the lambdas that device code gets as objects, and their captures.

use std::collections::BTreeSet;

use super::model::{CaptureMode, Closure, LambdaCapture, ObjectCapture, Written};
use super::planner::Planner;
use crate::analysis::{Access, Directness, Effects, lambda_of};
use crate::diagnostic::{Diagnostic, Rule};
use crate::syntax::{Captured, ExprId, ExprKind, FunctionId, FunctionKind, ScopeKind, SymbolId, SymbolKind};

impl Planner<'_> {
    pub(super) fn closures(&mut self) {
        let is_lambda = |id: &FunctionId| self.program[*id].kind == FunctionKind::Lambda;
        let lambdas: Vec<_> = self.reachable.functions.keys().copied().filter(is_lambda).collect();
        self.plan.closures = lambdas.into_iter().filter_map(|lambda| self.closure(lambda)).collect();
    }

    fn closure(&mut self, lambda: FunctionId) -> Option<Closure> {
        let (program, function) = (self.program, &self.program[lambda]);
        let body = function.body?;
        let effects = self.analysis.effects(body);
        let is_member =
            |&expr: &ExprId| matches!(program[expr].kind, ExprKind::Member { .. }) && program.variable(expr).is_some();
        let mut members: Vec<_> = program.exprs_in(body).filter(is_member).collect();
        let object = self.object_capture(lambda, &members, &effects);
        let mut captured = program.captures(lambda);
        if object.is_some() {
            members.clear();
            captured.retain(|captured| !program[captured.symbol].is_field());
        }
        // The others are found by their positions.
        captured.sort_by_key(|captured| program.is_pack(captured.symbol));
        let captures = captured.into_iter().map(|captured| self.lambda_capture(lambda, captured, &effects)).collect();
        let is_constant = |&symbol: &SymbolId| {
            program[symbol].kind == SymbolKind::Local
                && !function.range.contains(program[symbol].token)
                && program.needs_no_capture(symbol)
        };
        let constants =
            program.symbols_in(function.range).filter(is_constant).collect::<BTreeSet<_>>().into_iter().collect();
        let has_signature =
            function.parameters.iter().all(|own| own.default.is_none()) && !self.names_inner_class(lambda);
        Some(Closure {
            constants,
            lambda,
            list: program.capture_list(lambda),
            captures,
            members,
            object,
            has_signature,
        })
    }

    /// Whether it takes or may return a class that has no name at file scope.
    fn names_inner_class(&self, lambda: FunctionId) -> bool {
        let program = self.program;
        let is_inner = |symbol: SymbolId| {
            let ty = program[symbol].ty.element().unwrap_or_else(|| program[symbol].ty.clone()).innermost();
            let home = ty.record().and_then(|record| program[program[record].scope].parent);
            home.is_some_and(|scope| matches!(program[scope].kind, ScopeKind::Block | ScopeKind::Record(_)))
        };
        program.symbols_in(program[lambda].range).any(is_inner)
    }

    fn lambda_capture(&mut self, lambda: FunctionId, captured: Captured, effects: &Effects) -> LambdaCapture {
        let (program, Captured { symbol, token, initializer, .. }) = (self.program, &captured);
        let (symbol, span) = (*symbol, program.token_span(*token));
        let changes = effects.accesses.iter().filter(|access| access.touches(symbol) && access.changes());
        let how = |access: &Access| {
            if access.directness == Directness::Direct { Written::Yes } else { Written::UnlessPointer }
        };
        let written = match lambda_of(program, symbol) {
            Some(inner) if program.has_const_this(inner) => Written::No,
            _ => changes.map(how).max().unwrap_or(Written::No),
        };
        let mode = self.capture_mode(lambda, captured.is_by_reference, written);
        if matches!(mode, CaptureMode::MutableCopy(Written::Yes)) && program[symbol].ty.is_pointer() {
            let message = "a lambda that device code calls cannot change its copy of a pointer";
            self.diagnostics.push(Diagnostic::new(Rule::Unsupported, span, message).help("keep an index instead"));
        }
        LambdaCapture { symbol, mode, initializer: *initializer }
    }

    fn capture_mode(&self, lambda: FunctionId, is_by_reference: bool, written: Written) -> CaptureMode {
        match () {
            () if is_by_reference => CaptureMode::Reference(written),
            () if self.program.has_const_this(lambda) => CaptureMode::Copy,
            () => CaptureMode::MutableCopy(written),
        }
    }

    /// `None` if it names only data members, which are then captured one by one so that pointers among them are translated.
    fn object_capture(&self, lambda: FunctionId, members: &[ExprId], effects: &Effects) -> Option<ObjectCapture> {
        let program = self.program;
        let needs_object = |&id: &FunctionId| program[id].record.is_some() && !program[id].traits.is_static;
        let named =
            |expr: ExprId| if let ExprKind::Name(name) = program[expr].kind { program.references[name] } else { None };
        // Overloads that are declared in the class say whether they are static.
        let is_method = |symbol| program.overloads(symbol).first().is_some_and(needs_object);
        let is_this = |expr: ExprId| matches!(program[expr].kind, ExprKind::This);
        let is_use = |&expr: &ExprId| {
            is_this(expr) || named(expr).is_some_and(|symbol| is_method(symbol) || program[symbol].is_field())
        };
        let uses: Vec<_> = program.exprs_in(program[lambda].body?).filter(is_use).collect();
        let is_whole = |&&expr: &&ExprId| match named(expr) {
            Some(symbol) => is_method(symbol),
            None => !members.iter().any(|&member| program.encloses(member, expr)),
        };
        let whole: Vec<_> = uses.iter().filter(is_whole).collect();
        let may_change = |&&expr: &&ExprId| {
            named(expr).is_none_or(|symbol| program.overloads(symbol).iter().any(|&id| !program[id].traits.is_const))
        };
        let has_mutable = !self.analysis.facts.mutable_names.is_empty() && effects.calls.writes_const;
        let is_written = has_mutable
            || effects.changed().any(|symbol| program[symbol].is_field())
            || (!program[lambda].traits.is_const && effects.calls.writes && whole.iter().any(may_change));
        let mode = self.capture_mode(
            lambda,
            !program.copies_object(lambda),
            if is_written { Written::Yes } else { Written::No },
        );
        (!whole.is_empty()).then_some(ObjectCapture { mode, uses })
    }
}
