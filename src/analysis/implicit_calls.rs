//! The members of a known class that may run where the text shows no call. With a call graph, `collector/hidden` has
//! the ones that do.

use super::{Analysis, Callee};
use crate::syntax::{ExprId, ExprKind, FunctionId, FunctionKind, RecordId, Symbol, Type};

impl Analysis<'_> {
    fn members(&self, records: Vec<RecordId>) -> impl Iterator<Item = FunctionId> {
        let records = records.into_iter().filter(|_| self.sites.is_none());
        records.flat_map(|record| &self.program[record].methods).copied()
    }

    /// The conversion functions that any use of a `ty` may call.
    pub(super) fn conversions(&self, ty: &Type) -> Vec<FunctionId> {
        self.members(self.with_bases(ty))
            .filter(|&method| self.program[method].kind == FunctionKind::Conversion)
            .collect()
    }

    /// The `begin` and `end` that a range-based loop may call.
    pub(super) fn iteration(&self, container: ExprId) -> Vec<FunctionId> {
        self.protocol(&self.program.type_of(container), &["begin", "end"])
    }

    /// The `get` that a structured binding may call, if `variable` is its first name.
    pub(super) fn unpacking(&self, variable: &Symbol) -> Vec<FunctionId> {
        let is_binding = variable.ty.deduced && self.program.text(variable.token - 1) == "[";
        let whole = variable.initializer.filter(|_| is_binding);
        whole.map_or(Vec::new(), |whole| self.protocol(&self.program.type_of(whole), &["get"]))
    }

    /// What `std::min` and its kin may call on objects of type `ty`.
    pub(super) fn comparisons_of(&self, ty: &Type) -> Vec<FunctionId> {
        self.protocol(ty, &["operator<", "operator<=>"])
    }

    /// The members of these names, and the free functions that take a `ty`.
    fn protocol(&self, ty: &Type, names: &[&str]) -> Vec<FunctionId> {
        let found = names.iter().filter(|_| self.sites.is_none());
        found
            .flat_map(|name| self.methods(ty, name).into_iter().chain(self.associated(name, std::slice::from_ref(ty))))
            .collect()
    }

    /// The constructors that may take `source` by reference, when it initialises a `ty` or a part of one.
    pub(super) fn binding_constructors(&self, ty: &Type, source: ExprId) -> Vec<FunctionId> {
        let (program, given) = (self.program, self.program.type_of(source));
        let is_lvalue = self.program.root_of(source).is_some();
        let binds = |&method: &FunctionId| {
            let [first, others @ ..] = &program[method].parameters[..] else { return false };
            let moves = first.ty.record().is_some() && program.has_word(first.range, "&&");
            program[method].kind == FunctionKind::Constructor
                && (first.ty.is_reference() || self.may_hide_reference(&first.ty))
                && (first.ty.may_equal(&given) || (first.ty.record().is_some() && given.record().is_some()))
                && others.iter().all(|other| other.default.is_some())
                && !(moves && is_lvalue)
        };
        self.members(self.parts(ty)).filter(binds).collect()
    }

    /// What making, copying, converting or destroying an object of type `ty` may call.
    pub fn special_members(&self, ty: &Type) -> Option<Callee> {
        let is_special = |&method: &FunctionId| {
            self.program[method].kind != FunctionKind::Plain || &*self.program[method].name == "operator="
        };
        let functions: Vec<_> = self.members(self.parts(ty)).filter(is_special).collect();
        (!functions.is_empty()).then_some(Callee::User { functions, sure: false })
    }

    /// What `expr`, which makes an object of type `ty`, calls.
    pub(super) fn constructors(&self, expr: ExprId, ty: &Type) -> Option<Callee> {
        let Some(sites) = self.sites.filter(|_| !ty.is_scalar()) else { return self.special_members(ty) };
        let (program, token) = (self.program, self.program[expr].range.start);
        let calls = sites.calls_at(program, token);
        let is_own = |&id: &FunctionId| program[id].kind == FunctionKind::Constructor;
        let functions: Vec<_> = calls.direct.iter().copied().filter(is_own).collect();
        match &program[expr].kind {
            ExprKind::Construct(..) if calls.is_opaque && ty.record().is_none() => Some(Callee::Pointer),
            _ => (!functions.is_empty()).then_some(Callee::User { functions, sure: false }),
        }
    }
}
