//! The effects of a call on its arguments and on its object.

use super::{Collector, binding_use};
use crate::analysis::{Access, Analysis, Callee, Directness, Routine, Use, library};
use crate::syntax::{ExprId, ExprKind, FunctionId, FunctionKind, Parameter, UnaryOp};

impl Collector<'_> {
    /// `kind` is how the result is used.
    pub(super) fn call(&mut self, call: ExprId, callee: Option<ExprId>, arguments: &[ExprId], kind: Use) {
        let (analysis, program) = (self.analysis, self.analysis.program);
        let target = analysis.callee(call);
        let summary = analysis.summary_of(target.as_ref());
        self.calls |= summary;
        let functions = match target {
            Some(Callee::User { ref functions, .. }) => functions.clone(),
            Some(Callee::Lambda(lambda)) => {
                self.captured_by(lambda, call);
                vec![lambda]
            }
            Some(Callee::System(name, routine)) if routine.is_pure() && !program.unit.is_from_fortran() => {
                return self.library_call(call, callee, program.text(name), arguments, kind);
            }
            Some(Callee::System(..) | Callee::Pointer) | None => Vec::new(),
        };
        let gives_value = |&function: &FunctionId| program[function].result.is_scalar();
        let gives_reference = |&function: &FunctionId| program[function].result.is_reference();
        let is_value = functions.iter().all(gives_value) && !functions.iter().any(gives_reference);
        let kind = if is_value && (kind == Use::ConstEscape || !functions.is_empty()) { Use::Read } else { kind };
        let result = program.type_of(call);
        let is_library = matches!(target, Some(Callee::System(..)) | None);
        let leaks = kind.changes() || !(result.number().is_some() || result.is_void() || is_library);
        let effects = ArgumentEffects {
            may_change: summary.writes || leaks,
            leaks,
            writes_const: summary.writes && summary.writes_const,
            may_bind: summary.writes_parameter || kind.changes(),
            may_keep: kind != Use::Read || summary.writes || summary.beyond_arguments,
            binds_all: functions.is_empty() && analysis.may_take_reference(target.as_ref()),
        };

        for (index, &argument) in arguments.iter().enumerate() {
            let parameters: Vec<_> =
                functions.iter().filter_map(|&function| analysis.parameter(function, index)).collect();
            self.argument(argument, &parameters, effects);
        }
        let omitted = functions.iter().flat_map(|&function| program[function].parameters.iter().skip(arguments.len()));
        for default in omitted.filter_map(|parameter| parameter.default) {
            self.calls |= analysis.default_summary(default);
        }
        if let Some(object) = callee.and_then(|callee| analysis.object_of(callee)) {
            let is_const = !functions.is_empty() && functions.iter().all(|&function| program.has_const_this(function));
            let is_pointer = program.type_of(object).is_pointer();
            self.calls.beyond_arguments |= summary.reads && is_pointer;
            self.expr(object, if is_pointer { Use::Read } else { effects.by_reference(is_const) });
        }
        if kind != Use::Read {
            self.record_unknown(call, kind);
        }
    }

    /// `parameters` are those that the argument may be for.
    fn argument(&mut self, argument: ExprId, parameters: &[&Parameter], effects: ArgumentEffects) {
        let program = self.analysis.program;
        let ty = program.type_of(argument);
        let is_made =
            |parameter: &&&Parameter| !parameter.ty.is_reference() || (!ty.is_unknown() && ty.record().is_none());
        parameters.iter().filter(is_made).for_each(|parameter| self.constructed(&parameter.ty, argument));
        let hides = |parameter: &&Parameter| self.analysis.may_hide_reference(&parameter.ty);
        let is_bound_anyway = effects.binds_all || (effects.may_bind && parameters.iter().any(hides));
        let binds = |kind| parameters.iter().any(|parameter| binding_use(&parameter.ty) == kind);
        let points_to_constant = !parameters.is_empty()
            && parameters.iter().all(|parameter| parameter.ty.element().is_some_and(|element| element.is_constant()));
        let keeps_array = !effects.may_change || (points_to_constant && !effects.leaks && !effects.writes_const);
        match *program.kind_of(argument) {
            ExprKind::Unary(UnaryOp::Address, inner) if !effects.may_change => {
                self.place(inner, inner, Directness::Direct, Use::ConstEscape)
            }
            _ if ty.is_array() && keeps_array => self.place(argument, argument, Directness::Direct, Use::ConstEscape),
            _ if is_bound_anyway || binds(Use::Escape) => self.expr(argument, effects.by_reference(false)),
            _ if binds(Use::ConstEscape) => self.expr(argument, effects.by_reference(true)),
            _ => self.expr(argument, Use::Read),
        }
    }

    /// A routine of the standard library that touches only its arguments, and whose result may lead back to them.
    fn library_call(&mut self, call: ExprId, callee: Option<ExprId>, name: &str, arguments: &[ExprId], kind: Use) {
        let (analysis, program) = (self.analysis, self.analysis.program);
        let passed = match library::result_of(name) {
            library::Returns::Value => Use::Read,
            library::Returns::Reference if kind.changes() => Use::Escape,
            library::Returns::Reference => kind,
            library::Returns::Pointer => Use::Escape,
        };
        for &argument in callee.and_then(|callee| analysis.object_of(callee)).iter().chain(arguments) {
            self.expr(argument, passed);
            let ty = program.type_of(argument);
            if analysis.has_overloads && !ty.decayed().is_scalar() && library::applies_operators(name) {
                self.implicit_calls(analysis.comparisons_of(&ty), &[argument]);
            }
        }
        if kind.changes() && passed == Use::Escape {
            self.record_unknown(call, kind);
        }
    }

    /// What a lambda does to the variables around it counts as done where it is called.
    pub(super) fn captured_by(&mut self, lambda: FunctionId, call: ExprId) {
        let program = self.analysis.program;
        let (range, body) = (program[lambda].range, program[lambda].body);
        let Some(body) = body.filter(|_| !range.encloses(program[call].range)) else { return };
        let is_outer = |access: &Access| access.root.is_some_and(|root| !range.contains(program[root].token));
        self.analysis.effects(body).accesses.into_iter().filter(is_outer).for_each(|access| self.record(access));
    }
}

/// What a call may do with its arguments.
#[derive(Clone, Copy)]
struct ArgumentEffects {
    may_change: bool,
    /// The result may lead to them.
    leaks: bool,
    writes_const: bool,
    /// It may change one through a parameter that hides a reference.
    may_bind: bool,
    /// It may look at their addresses.
    may_keep: bool,
    /// Its parameters are unknown, so any may be a reference.
    binds_all: bool,
}

impl ArgumentEffects {
    fn by_reference(self, is_const: bool) -> Use {
        match () {
            () if self.writes_const || (self.may_change && !is_const) => Use::Escape,
            () if self.may_keep => Use::ConstEscape,
            () => Use::Read,
        }
    }
}

impl Analysis<'_> {
    /// The parameter that takes argument number `index`, which may be a pack.
    fn parameter(&self, function: FunctionId, index: usize) -> Option<&Parameter> {
        let parameters = &self.program[function].parameters;
        let is_pack = |last: &&Parameter| self.program.has_word(last.range, "...");
        parameters.get(index).or(parameters.last().filter(is_pack))
    }

    /// The object, functor or pointer that a call goes through.
    pub(in crate::analysis) fn object_of(&self, callee: ExprId) -> Option<ExprId> {
        match *self.program.kind_of(callee) {
            _ if self.program.variable(callee).is_some() => Some(callee),
            ExprKind::Member { base, .. } => Some(base),
            ExprKind::Name(_) => None,
            _ => Some(callee),
        }
    }

    pub(super) fn changes_operand(&self, function: FunctionId, position: usize) -> bool {
        let (summary, declared) = (self.summary(function), &self.program[function]);
        let has_object = declared.record.is_some() && declared.kind != FunctionKind::Constructor;
        let kind = match position.checked_sub(usize::from(has_object)) {
            None if declared.traits.is_const => Use::ConstEscape,
            None => Use::Escape,
            Some(index) => declared.parameters.get(index).map_or(Use::Read, |own| binding_use(&own.ty)),
        };
        summary.writes && (kind == Use::Escape || (kind == Use::ConstEscape && summary.writes_const))
    }

    fn may_take_reference(&self, callee: Option<&Callee>) -> bool {
        use Routine::{Impure, Pure, Supplied};
        let is_by_value =
            matches!(callee, None | Some(Callee::System(_, Pure | Impure | Supplied { is_pure: true, .. })));
        !is_by_value && !self.program.is_c()
    }
}
