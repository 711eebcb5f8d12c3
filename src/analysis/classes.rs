//! What a type is made of: its classes, their methods, and the references that it may hide.

use super::Analysis;
use crate::syntax::{
    BinaryOp, ExprId, ExprKind, Function, FunctionId, RecordId, Symbol, SymbolId, SymbolKind, Type, TypeKind, UnaryOp,
};

impl Analysis<'_> {
    /// The class of `ty` and its bases.
    pub fn with_bases(&self, ty: &Type) -> Vec<RecordId> {
        let mut records = Vec::from_iter(ty.record());
        let mut next = 0;
        while let Some(&record) = records.get(next) {
            let bases: Vec<_> = self.program[record].bases.iter().filter_map(Type::record).collect();
            records.extend(bases.into_iter().filter(|base| !records.contains(base)).collect::<Vec<_>>());
            next += 1;
        }
        records
    }

    /// Whether `ty` is a class that itself declares such a method.
    pub fn has_method(&self, ty: &Type, is_wanted: impl Fn(&Function) -> bool) -> bool {
        let program = self.program;
        ty.record().is_some_and(|record| program[record].methods.iter().any(|&method| is_wanted(&program[method])))
    }

    pub(super) fn methods(&self, ty: &Type, name: &str) -> Vec<FunctionId> {
        let methods = self.with_bases(ty).into_iter().flat_map(|record| self.program[record].methods.clone());
        methods.filter(|&method| &*self.program[method].name == name).collect()
    }

    /// The classes of the objects that a `ty` is made of, its own among them.
    pub(super) fn parts(&self, ty: &Type) -> Vec<RecordId> {
        self.decompose(ty).0
    }

    /// The same, and whether some part has a type that only the compiler knows.
    fn decompose(&self, ty: &Type) -> (Vec<RecordId>, bool) {
        let (program, mut records, mut is_open) = (self.program, Vec::new(), false);
        let mut types = vec![ty.innermost()];
        while let Some(ty) = types.pop() {
            is_open |= ty.is_unknown();
            if let TypeKind::Library(_, first) = &*ty.kind {
                let named = ty.written.into_iter().flat_map(|range| program.symbols_in(range));
                let named =
                    named.filter(|&symbol| program[symbol].kind == SymbolKind::Type).map(|symbol| &program[symbol].ty);
                types.extend(
                    first
                        .iter()
                        .chain(named.filter(|named| !matches!(*named.kind, TypeKind::Library(..))))
                        .map(Type::innermost),
                );
            }
            if let Some(record) = ty.record().filter(|record| !records.contains(record)) {
                records.push(record);
                types.extend(program[record].bases.iter().cloned());
                types.extend(program[record].fields.iter().map(|&field| program[field].ty.innermost()));
            }
        }
        (records, is_open)
    }

    /// Whether an object of this type has its elements within itself.
    pub(super) fn holds_elements(&self, ty: &Type) -> bool {
        ty.is_array() || ty.is_library("array")
    }

    /// Whether to make an object of this type may bind a reference.
    pub(super) fn holds_reference(&self, ty: &Type) -> bool {
        let (records, is_open) = self.decompose(ty);
        let mut fields = records.into_iter().flat_map(|record| &self.program[record].fields);
        let binds = |ty: &Type| ty.is_reference() || self.may_hide_reference(ty);
        fields.any(|&field| binds(&self.program[field].ty))
            || (is_open && !self.facts.references.is_empty())
            || (matches!(*ty.kind, TypeKind::Library(..)) && self.may_hide_reference(ty))
    }

    /// Whether a `const` object of this type may change.
    pub fn has_mutable_member(&self, ty: &Type) -> bool {
        let (records, is_open) = self.decompose(ty);
        let mut fields = records.into_iter().flat_map(|record| &self.program[record].fields);
        (is_open && !self.facts.mutable_names.is_empty())
            || fields.any(|&field| self.facts.mutable_names.contains(&self.program[field].name))
    }

    /// Whether a type that is not plainly a reference may be one, or be a library's class that holds one.
    pub(super) fn may_hide_reference(&self, ty: &Type) -> bool {
        let program = self.program;
        let Some(written) = ty.written.filter(|_| !ty.is_reference() && !program.is_c()) else { return false };
        if program.unit.is_from_fortran() || !matches!(*ty.kind, TypeKind::Unknown | TypeKind::Library(..)) {
            return false;
        }
        let mut known = self.hiding_names.borrow_mut();
        *known.entry(written.start).or_insert_with(|| self.facts.hidden_references.is_in(program, ty, 0))
    }

    pub fn may_be_reference_parameter(&self, variable: SymbolId) -> bool {
        self.program[variable].kind == SymbolKind::Parameter && self.may_hide_reference(&self.program[variable].ty)
    }

    /// What a variable is bound to if its type hides a reference.
    pub fn hidden_referent(&self, variable: SymbolId) -> Option<ExprId> {
        let Symbol { ty, initializer, kind, .. } = &self.program[variable];
        let initializer = initializer.filter(|_| *kind == SymbolKind::Local && self.may_hide_reference(ty))?;
        let is_made = matches!(self.program[initializer].kind, ExprKind::Construct(..));
        (is_made || !ty.deduced).then_some(initializer).filter(|&expr| self.may_lead_to_object(expr))
    }

    fn may_lead_to_object(&self, expr: ExprId) -> bool {
        match self.program.kind_of(expr) {
            ExprKind::Literal | ExprKind::SizeOf(_) | ExprKind::SizeOfType(_) | ExprKind::Unevaluated => false,
            ExprKind::Unary(UnaryOp::Plus | UnaryOp::Minus | UnaryOp::Not | UnaryOp::Complement, _) => false,
            ExprKind::Binary(op, ..) => matches!(op, BinaryOp::Comma | BinaryOp::Other),
            ExprKind::Construct(_, parts) | ExprKind::List(parts) => {
                parts.iter().any(|&part| self.may_lead_to_object(part))
            }
            _ => true,
        }
    }
}
