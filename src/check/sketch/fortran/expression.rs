//! The reads and writes of expressions, and calls.

use std::rc::Rc;

use super::reader::Reader;
use crate::check::sketch::builder::extended;
use crate::check::sketch::{Access, Call, Counter, Extent, Form, NodeKind, Part, Target, Use, Value};
use crate::fortran::read::{self, Argument, Attribute, Expr, ExprKind, ScopeId, ScopeKind, SymbolId, Token, TokenKind};
use crate::fortran::resolve::{Callee, Family, ValueKind};

/// Intrinsics that no compiler has on the device.
const NEVER_ON_DEVICE: &str = "random_number random_seed system_clock cpu_time date_and_time get_command_argument \
    get_environment_variable execute_command_line";
/// What intrinsic subroutines and the models' routines start with.
const LIBRARY_STEMS: [&str; 6] = ["omp_", "acc_", "mpi_", "ieee_", "c_", "move_alloc"];

impl Reader<'_> {
    /// Finds the storage of a designator, and with `reads` records what that takes. The access's kind is yet to be set.
    pub fn place(&mut self, expr: &Expr, reads: bool) -> Option<Access> {
        match &*expr.kind {
            ExprKind::Name(_) => Some(Access::new(self.named_variable(expr)?, Part::Data, Use::Read)),
            ExprKind::Apply(base, arguments) => {
                let outer = self.updated.take();
                arguments.iter().filter(|_| reads).for_each(|argument| self.read(&argument.value));
                self.updated = outer;
                let mut access = self.place(base, reads)?;
                let is_whole =
                    |argument: &Argument| matches!(&*argument.value.kind, ExprKind::Triplet([None, None, None]));
                if !arguments.iter().all(is_whole) {
                    access.modulus = self.modulus(arguments).filter(|_| access.subscripts.is_empty());
                    access.subscripts.extend(arguments.iter().rev().map(|argument| self.formula(&argument.value)));
                }
                Some(access)
            }
            ExprKind::Component(base, name) => {
                let mut access = self.place(base, reads)?;
                access.field = extended(&access.field, &name.text);
                let component = self.resolver.value(self.scope, expr).ok().and_then(|value| value.symbol());
                match component.map(|component| self.form_of(component)) {
                    Some(form @ (Form::Pointer | Form::Allocatable)) => {
                        reads
                            .then(|| self.out.access(Access::new(access.variable, Part::Handle, Use::Read), base.span));
                        let member = self.out.member(&access, form, expr.span);
                        let subscripts =
                            if self.out.sketch[member].is_per_element() { access.subscripts } else { Vec::new() };
                        Some(Access { subscripts, ..Access::new(member, Part::Data, Use::Read) })
                    }
                    Some(_) => Some(access),
                    None => {
                        reads.then(|| self.out.access(Access { kind: Use::Opaque, ..access }, expr.span));
                        None
                    }
                }
            }
            _ => None,
        }
    }

    pub fn record(&mut self, expr: &Expr, change: impl FnOnce(Access) -> Access) {
        if let Some(access) = self.place(expr, true).filter(|access| !self.out.sketch[access.variable].is_constant) {
            self.out.access(change(access), expr.span);
        }
    }

    /// Records one use of every variable that the tokens name.
    pub fn mention_all(&mut self, tokens: &[Token], kind: Use) {
        for token in tokens.iter().filter(|token| token.kind == TokenKind::Name) {
            let Some(variable) = self.symbol(token).map(|symbol| self.variable(symbol)) else { continue };
            self.out.access_whole(variable, kind, token.span);
        }
    }

    pub fn read(&mut self, expr: &Expr) {
        match &*expr.kind {
            ExprKind::Literal(_) | ExprKind::Star => {}
            _ if self.is_designator(expr) => {
                if self.updated.as_ref().is_none_or(|target| *target != spelling(expr)) {
                    self.record(expr, |access| access);
                }
            }
            ExprKind::Name(_) => {}
            ExprKind::Guard(selector, _) => {
                self.mention_all(selector.root().map(std::slice::from_ref).unwrap_or_default(), Use::Escape)
            }
            ExprKind::Apply(callee, arguments) => self.call(expr, callee, arguments, true),
            ExprKind::Component(only, _) | ExprKind::Unary(_, only) | ExprKind::Paren(only) => self.read(only),
            ExprKind::Binary(_, left, right) | ExprKind::Complex(left, right) => {
                self.read(left);
                self.read(right);
            }
            ExprKind::Constructor(_, items) => items.iter().for_each(|item| self.read(item)),
            ExprKind::Triplet(parts) => self.read_bounds(parts.iter().flatten()),
            ExprKind::ImpliedDo(items, control) => {
                let variable = self.named_variable(&control.variable);
                let extent = Extent { first: self.formula(&control.first), last: self.formula(&control.last) };
                let step = control.step.is_none().then_some(1);
                self.out.open(NodeKind::Loop(variable.map(|variable| Counter { variable, extent, step })), expr.span);
                self.record(&control.variable, |access| Access { kind: Use::Write, ..access });
                items.iter().for_each(|item| self.read(item));
                self.out.close();
            }
        }
    }

    pub fn read_bounds<'e>(&mut self, bounds: impl Iterator<Item = &'e Expr>) {
        let first = self.out.sketch.nodes.len();
        bounds.for_each(|bound| self.read(bound));
        self.out.note_bounds(first);
    }

    pub fn subroutine(&mut self, call: &Expr) {
        match &*call.kind {
            ExprKind::Apply(callee, arguments) => self.call(call, callee, arguments, false),
            _ => self.call(call, call, &[], false),
        }
    }

    fn call(&mut self, call: &Expr, callee: &Expr, arguments: &[Argument], is_function: bool) {
        let name = callee.name().map(|name| name.text.clone()).unwrap_or_default();
        let resolved = if is_function {
            self.resolver.value(self.scope, call)
        } else {
            self.resolver.subroutine_call(self.scope, call)
        };
        let resolved = resolved.ok().map(|value| value.kind);
        let is_own = self
            .program
            .lookup(self.scope, &name)
            .is_some_and(|id| !matches!(self.program[id].role, read::Role::Entity));
        let is_host_only = !is_own && NEVER_ON_DEVICE.split_whitespace().any(|host| *host == *name);
        let (target, known) = match resolved.as_deref() {
            Some(ValueKind::Intrinsic(_, Family::Inquiry, _)) => return,
            _ if is_host_only => (Target::Library { is_on_device: false }, None),
            _ if LIBRARY_STEMS.iter().any(|stem| name.starts_with(stem)) => {
                (Target::Library { is_on_device: true }, None)
            }
            Some(ValueKind::Intrinsic(_, Family::Subroutine | Family::Address, _)) => {
                (Target::Library { is_on_device: true }, None)
            }
            Some(ValueKind::Call(callee, _)) if !self.resolver.variants_for(callee).is_empty() => {
                (Target::Unknown, None)
            }
            Some(&ValueKind::Call(Callee::Known(unit), _)) => (self.target(unit), Some(unit)),
            Some(ValueKind::Call(Callee::External(_, routine), _)) => {
                (Target::External { is_on_device: routine.is_some() }, None)
            }
            Some(ValueKind::Call(..)) => (Target::Unknown, None),
            Some(_) => return arguments.iter().for_each(|argument| self.read(&argument.value)),
            None => (Target::Unknown, None),
        };
        let values = arguments.iter().map(|argument| self.formula(&argument.value)).collect();
        self.out.open(NodeKind::Call(Call { name: name.clone(), target, arguments: values }), call.span);
        if let (ExprKind::Component(object, _), true) = (&*callee.kind, self.is_designator(callee)) {
            self.record(object, |access| Access { kind: Use::Opaque, subscripts: Vec::new(), ..access });
        }
        for (position, argument) in arguments.iter().enumerate() {
            let dummies = known.filter(|_| callee.name().is_some()).map_or(&[][..], |unit| &self.program[unit].dummies);
            let by_keyword =
                |keyword: &Rc<str>| dummies.iter().position(|&dummy| self.program[dummy].name.text == *keyword);
            let position = argument.keyword.as_ref().map_or(Some(position), by_keyword);
            let dummy = position.and_then(|position| dummies.get(position).copied());
            self.argument(&name, &argument.value, position, dummy);
        }
        self.out.close();
        if let ("c_f_pointer", [address, pointer, ..]) = (&*name, arguments) {
            self.association(&pointer.value, Some(&address.value));
        }
    }

    fn target(&mut self, unit: ScopeId) -> Target {
        let scope = &self.program[unit];
        if scope.kind == ScopeKind::Procedure && self.program.is_own(unit) {
            return Target::Defined(self.procedures.add(unit));
        }
        let is_named =
            |&symbol: &SymbolId| self.program[symbol].routine.is_some() || self.program[symbol].is_declared();
        let by_name = scope.name.as_ref().and_then(|name| self.program.lookup(self.scope, &name.text)).filter(is_named);
        let is_defined_here = scope.name.as_ref().is_some_and(|name| self.program.externals.contains_key(&name.text));
        Target::External { is_on_device: scope.routine.is_some() || by_name.is_some() || is_defined_here }
    }

    fn argument(&mut self, callee: &str, actual: &Expr, position: Option<usize>, dummy: Option<SymbolId>) {
        if !self.is_designator(actual) {
            return self.read(actual);
        }
        let dummy = dummy.map(|dummy| &self.program[dummy]);
        let is_input = dummy.is_some_and(|d| {
            d.dimensions.is_empty()
                && d.ty.as_ref().is_some_and(|ty| matches!(ty, read::TypeSpec::Intrinsic(..)))
                && (d.has(Attribute::In) || d.has(Attribute::Value))
        });
        let Some(mut access) = self.place(actual, true).filter(|access| !self.out.sketch[access.variable].is_constant)
        else {
            return;
        };
        let form = self.out.sketch[access.variable].form;
        let is_setting = form == Form::Scalar
            && ["omp_set_", "omp_target_", "acc_set_", "acc_wait"].iter().any(|stem| callee.starts_with(stem));
        if is_input || is_setting {
            return self.out.access(access, actual.span);
        }
        if callee == "move_alloc" || dummy.is_some_and(|dummy| dummy.is_indirect()) {
            self.out.access(Access::new(access.variable, Part::Handle, Use::Opaque), actual.span);
        }
        access.argument = position.filter(|_| access.subscripts.is_empty());
        access.subscripts.clear();
        access.kind = match callee {
            "loc" | "c_loc" | "c_f_pointer" | "move_alloc" => Use::Escape,
            "random_number" if access.argument.is_some() => Use::Write,
            _ => Use::Opaque,
        };
        self.out.access(access, actual.span);
    }

    /// `pointer => target`, or `nullify`.
    pub fn association(&mut self, pointer: &Expr, target: Option<&Expr>) {
        let target = target.filter(|target| self.is_designator(target));
        target.into_iter().for_each(|target| self.record(target, |access| Access { kind: Use::Escape, ..access }));
        let value = Value::Alias(target.and_then(|target| self.named_variable(target)));
        self.record(pointer, |access| Access { part: Part::Handle, kind: Use::Write, value, ..access });
    }
}

/// Equal for expressions that are written alike.
pub fn spelling(expr: &Expr) -> String {
    expr.to_string().to_ascii_lowercase()
}
