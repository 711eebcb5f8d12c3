//! The reads and writes of expressions, and calls.

use std::rc::Rc;

use super::callee::library_use;
use super::reader::Reader;
use crate::analysis::Callee;
use crate::check::sketch::builder::extended;
use crate::check::sketch::{Access, Call, Form, Formula, Guard, Jump, NodeKind, Part, Target, Use, Value, VariableId};
use crate::source::Span;
use crate::syntax::{BinaryOp, ExprId, ExprKind, Node as Syntax, UnaryOp};

/// An lvalue. The kind of its access is yet to be set.
struct Place {
    access: Access,
    /// For a pointer that is a part of a variable, that variable.
    holder: Option<VariableId>,
    span: Span,
}

/// What happens to the storage that a value points to, if it is an address.
#[derive(Clone, Copy)]
pub enum AddressUse {
    Unused,
    Escapes,
    /// It is this argument of the call that is open.
    Passed(usize, Use),
}

/// It goes to unknown code, as none of the numbered arguments.
const ANY_USE: AddressUse = AddressUse::Passed(usize::MAX, Use::Opaque);

impl AddressUse {
    /// For an address that is not the start of the storage.
    fn offset(self) -> Self {
        if let Self::Passed(..) = self { ANY_USE } else { self }
    }
}

impl Reader<'_> {
    pub fn read(&mut self, expr: ExprId) {
        self.value_of(expr, AddressUse::Escapes);
    }

    /// Reads an expression whose value is at most tested.
    pub fn evaluate(&mut self, expr: ExprId) {
        self.value_of(expr, AddressUse::Unused);
    }

    fn value_of(&mut self, expr: ExprId, usage: AddressUse) {
        let (program, span) = (self.program, self.program.span(expr));
        if self.updated.is_some_and(|target| program.same(target, expr)) {
            return;
        }
        match &program[expr].kind {
            ExprKind::Name(_) | ExprKind::This | ExprKind::Member { .. } => self.load(expr, usage),
            ExprKind::Index(..) | ExprKind::Unary(UnaryOp::Dereference, _) => self.load(expr, usage),
            ExprKind::Unary(UnaryOp::Address, inner) => self.bind(*inner, usage),
            ExprKind::Cast(ty, inner) if ty.is_reference() => self.bind(*inner, AddressUse::Escapes),
            ExprKind::Paren(inner) | ExprKind::Cast(_, inner) => self.value_of(*inner, usage),
            ExprKind::Unary(_, inner) => self.evaluate(*inner),
            &ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), left, right) => {
                self.evaluate(left);
                let test = Some(left).filter(|_| op == BinaryOp::And);
                self.choice(span, test, |reader| reader.evaluate(right), |_| {});
            }
            &ExprKind::Binary(BinaryOp::Shr, left, right) if program.type_of(left).number().is_none() => {
                self.evaluate(left);
                self.bind(right, ANY_USE);
            }
            &ExprKind::Binary(op, left, right) => {
                let moves = matches!(op, BinaryOp::Add | BinaryOp::Sub | BinaryOp::Comma | BinaryOp::Other);
                for side in [left, right] {
                    self.value_of(side, if moves { usage.offset() } else { AddressUse::Unused });
                }
            }
            &ExprKind::Conditional(test, yes, no) => {
                self.evaluate(test);
                let arm = |value| move |reader: &mut Self| reader.value_of(value, usage.offset());
                self.choice(span, Some(test), arm(yes), arm(no));
            }
            &ExprKind::Assign(None, target, value) if self.analysis.update(expr).is_none() => {
                self.read(value);
                let stored = self.stored(value, &program.type_of(target));
                self.store(target, Use::Write, stored);
                if program.type_of(target).is_pointer() && !matches!(usage, AddressUse::Unused) {
                    self.load(target, usage);
                }
            }
            &ExprKind::Assign(_, target, value) => self.update(target, &[value], None),
            &ExprKind::Step { operand, .. } => self.update(operand, &[], None),
            ExprKind::Call(callee, arguments) => self.call(expr, *callee, arguments),
            ExprKind::Heap(None, parts) => self.delete(span, parts),
            ExprKind::Construct(ty, parts) if ty.record().is_some() => {
                parts.iter().for_each(|&part| self.bind(part, AddressUse::Escapes));
            }
            ExprKind::Lambda(_) | ExprKind::Opaque(_) | ExprKind::Unread(_) => self.escape(expr.into()),
            ExprKind::Throw(_) => self.out.jump(Jump::Stop, span),
            ExprKind::Block(stmt) => (self.nested_statement)(self, *stmt),
            ExprKind::SizeOf(_) => {}
            _ => {
                for child in program.children(expr.into()) {
                    if let Syntax::Expr(child) = child {
                        self.read(child);
                    }
                }
            }
        }
    }

    pub fn update(&mut self, target: ExprId, operands: &[ExprId], operator: Option<&'static str>) {
        let outer = self.updated.replace(target);
        operands.iter().for_each(|&operand| self.evaluate(operand));
        self.updated = outer;
        self.store(target, Use::Update(operator), Value::Unknown);
        if self.program.type_of(target).is_pointer() {
            self.load(target, AddressUse::Escapes);
        }
    }

    fn store(&mut self, target: ExprId, kind: Use, value: Value) {
        if let Some(mut place) = self.place(target) {
            place.access.value = value;
            self.record(place, kind);
        }
    }

    /// Gives up on every variable that the node names.
    pub fn escape(&mut self, node: Syntax) {
        let program = self.program;
        let range = program.range(node);
        for (token, symbol) in program.mentions(range) {
            if program[symbol].is_variable() && !range.contains(program[symbol].token) {
                let variable = self.variable(symbol);
                self.out.access_whole(variable, Use::Escape, program.token_span(token));
            }
        }
    }

    fn load(&mut self, expr: ExprId, usage: AddressUse) {
        let Some(place) = self.place(expr) else { return };
        let ty = self.program.type_of(expr);
        if ty.is_array() {
            return self.use_address(place, usage);
        }
        let (access, span) = (place.access.clone(), place.span);
        self.record(place, Use::Read);
        if access.part == Part::Handle {
            self.use_address(Place { access: Access { part: Part::Data, ..access }, holder: None, span }, usage);
        } else if self.out.sketch[access.variable].form == Form::Unknown && access.field.is_empty() {
            // It may be a pointer.
            self.use_address(Place { access, holder: None, span }, usage.offset());
        }
    }

    /// Takes the address of `expr`, or binds a reference to it.
    pub fn bind(&mut self, expr: ExprId, usage: AddressUse) {
        let Some(place) = self.place(expr) else { return };
        if place.access.part == Part::Handle {
            self.out.access(Access { part: Part::Data, kind: Use::Escape, ..place.access.clone() }, place.span);
            return self.use_address(place, usage.offset());
        }
        self.use_address(place, usage);
    }

    fn use_address(&mut self, mut place: Place, usage: AddressUse) {
        let is_inner = |subscript: &Option<Formula>| *subscript != Some(Formula::default());
        let usage = if place.access.subscripts.iter().any(is_inner) { usage.offset() } else { usage };
        place.access.subscripts.clear();
        match usage {
            AddressUse::Unused => {}
            AddressUse::Escapes => self.record(place, Use::Escape),
            AddressUse::Passed(index, kind) => {
                place.access.argument = Some(index);
                self.record(place, kind);
            }
        }
    }

    fn record(&mut self, place: Place, kind: Use) {
        if let Some(holder) = place.holder {
            self.out.access(Access::new(holder, Part::Handle, Use::Read), place.span);
        }
        self.out.access(Access { kind, ..place.access }, place.span);
    }

    /// Reads what it takes to find the lvalue. If that is no part of a variable, reads all of it.
    fn place(&mut self, expr: ExprId) -> Option<Place> {
        let (program, span) = (self.program, self.program.span(expr));
        let whole = |variable, is_pointer| {
            let part = if is_pointer { Part::Handle } else { Part::Data };
            Some(Place { access: Access::new(variable, part, Use::Read), holder: None, span })
        };
        if let Some(symbol) = program.variable(expr) {
            return whole(self.variable(symbol), program[symbol].ty.is_pointer());
        }
        let mut access = match program[expr].kind {
            ExprKind::Name(_) => return None,
            ExprKind::This => return whole(self.this(), true),
            ExprKind::Paren(inner) => return self.place(inner),
            ExprKind::Unary(UnaryOp::Dereference, base) => self.first_element(base)?,
            ExprKind::Index(base, index) => {
                let outer = self.updated.take();
                self.evaluate(index);
                self.updated = outer;
                let mut access = self.elements(base)?;
                access.modulus = self.modulus(index).filter(|_| access.subscripts.is_empty());
                access.subscripts.push(self.formula(index));
                access
            }
            ExprKind::Member { base, arrow, name } => {
                let access = if arrow { self.first_element(base)? } else { self.place(base)?.access };
                Access { field: extended(&access.field, program.text(name)), ..access }
            }
            ExprKind::Conditional(..) | ExprKind::Unary(UnaryOp::Real | UnaryOp::Imaginary, _) => {
                self.escape(expr.into());
                return None;
            }
            _ => {
                self.read(expr);
                return None;
            }
        };
        if !program.type_of(expr).is_pointer() {
            return Some(Place { access, holder: None, span });
        }
        let holder = access.clone();
        (access.variable, access.part) = (self.out.member(&holder, Form::Pointer, span), Part::Handle);
        access.field = Rc::default();
        if !self.out.sketch[access.variable].is_per_element() {
            access.subscripts.clear();
        }
        Some(Place { access, holder: Some(holder.variable), span })
    }

    fn first_element(&mut self, base: ExprId) -> Option<Access> {
        let mut access = self.elements(base)?;
        access.subscripts.push(Some(Formula::default()));
        Some(access)
    }

    /// What a subscript of `base` selects from.
    fn elements(&mut self, base: ExprId) -> Option<Access> {
        let (place, ty) = (self.place(base)?, self.program.type_of(base));
        let access = Access { part: Part::Data, ..place.access.clone() };
        match place.access.part {
            Part::Handle => self.record(place, Use::Read),
            Part::Data if ty.is_array() => {}
            Part::Data => {
                self.use_address(place, ANY_USE);
                return None;
            }
        }
        Some(access)
    }

    pub fn choice(
        &mut self,
        span: Span,
        test: Option<ExprId>,
        yes: impl FnOnce(&mut Self),
        no: impl FnOnce(&mut Self),
    ) {
        let [first, second] = [true, false].map(|when| test.map_or(Guard::One, |test| self.guard(test, when)));
        self.out.open_choice(first, span);
        yes(self);
        self.out.next_arm(second, span);
        no(self);
        self.out.close_choice();
    }

    fn call(&mut self, expr: ExprId, callee: ExprId, arguments: &[ExprId]) {
        let (program, span) = (self.program, self.program.span(expr));
        let name: Rc<str> = match *program.kind_of(callee) {
            ExprKind::Name(name) | ExprKind::Member { name, .. } => program.text(name).into(),
            _ => Rc::default(),
        };
        let found = self.analysis.callee(expr);
        let target = self.target(&name, found.as_ref());
        let values = arguments.iter().map(|&argument| self.formula(argument)).collect();
        self.out.open(NodeKind::Call(Call { name: name.clone(), target, arguments: values }), span);
        match *program.kind_of(callee) {
            ExprKind::Member { base, arrow: true, .. } => self.value_of(base, ANY_USE),
            ExprKind::Member { base, .. } if matches!(&*name, "data" | "begin") => self.bind(base, AddressUse::Escapes),
            ExprKind::Member { base, .. } => self.bind(base, ANY_USE),
            _ => self.bind(callee, ANY_USE),
        }
        // The result may be the address that went in.
        let returns_address = program.type_of(expr).is_pointer() && matches!(found, Some(Callee::User { .. }));
        for (index, &argument) in arguments.iter().enumerate() {
            let kind = if matches!(target, Target::Library { .. }) { library_use(&name, index) } else { Use::Opaque };
            let usage = if returns_address { AddressUse::Escapes } else { AddressUse::Passed(index, kind) };
            if self.takes_reference(found.as_ref(), index) {
                self.bind(argument, usage);
            } else {
                self.value_of(argument, usage);
            }
        }
        self.out.close();
        if matches!(&*name, "exit" | "_exit" | "abort") {
            self.out.jump(Jump::Stop, span);
        }
    }

    fn delete(&mut self, span: Span, parts: &[ExprId]) {
        let call =
            Call { name: "delete".into(), target: Target::Library { is_on_device: true }, arguments: Vec::new() };
        self.out.open(NodeKind::Call(call), span);
        parts.iter().for_each(|&part| self.value_of(part, AddressUse::Passed(0, Use::Free)));
        self.out.close();
    }
}
