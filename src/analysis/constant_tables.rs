//! How device code gets at constants and at the static members of templates. Of a `constexpr` array it has a copy, which
//! the compiler can fold.

use super::{Analysis, is_nameable, lambda_of};
use crate::preprocess::TokenId;
use crate::syntax::{Constness, ExprId, RecordId, ScopeKind, SymbolId, SymbolKind, Type, TypeKind};

/// Compilers limit the steps of a constant expression, and the copy is made in one.
const MAX_ELEMENTS: i128 = 1024;

impl Analysis<'_> {
    pub fn is_table(&self, id: SymbolId) -> bool {
        let (program, symbol) = (self.program, &self.program[id]);
        let is_candidate = (symbol.is_constexpr || self.is_defined_outside(id))
            && symbol.is_static()
            && !matches!(program[symbol.scope].kind, ScopeKind::Block)
            && !(symbol.ty.is_reference() || symbol.ty.number().is_some_and(|_| !symbol.ty.is_float()))
            && !(symbol.is_constexpr && (symbol.ty.is_scalar() || symbol.ty.is_unknown()))
            && !program.unit.is_from_fortran();
        // A template's member has no other way to the device.
        is_candidate
            && (!is_nameable(program, id)
                || (!self.facts.mappable.contains(&id)
                    && self.elements(&symbol.ty).is_some_and(|count| count <= MAX_ELEMENTS)))
    }

    fn elements(&self, ty: &Type) -> Option<i128> {
        // A `std::array` is copied whole, in one step.
        if let TypeKind::Library(class, Some(element)) = &*ty.kind {
            return self.elements(element).filter(|_| &**class == "array").map(|_| 1);
        }
        if !ty.is_array() {
            return ty.number().map(|_| 1);
        }
        self.program.value(ty.length()?)?.checked_mul(self.elements(&ty.element()?)?)
    }

    /// A constant of a class template, with its value outside the class. No compiler takes it for a constant.
    pub fn is_defined_outside(&self, id: SymbolId) -> bool {
        let (program, symbol) = (self.program, &self.program[id]);
        let ScopeKind::Record(record) = program[symbol.scope].kind else { return false };
        let is_outside =
            |value: ExprId| !program[record].definition.is_some_and(|class| class.encloses(program[value].range));
        symbol.is_static()
            && !symbol.is_constexpr
            && symbol.ty.is_constant()
            && !is_nameable(program, id)
            && symbol.initializer.is_some_and(is_outside)
    }

    /// A constant of a class with no members, such as a library's tag, for which any other object will do.
    pub fn is_empty_constant(&self, id: SymbolId) -> bool {
        let (program, symbol) = (self.program, &self.program[id]);
        let is_empty = |record: RecordId| {
            let record = &program[record];
            let has_table = record.methods.iter().any(|&method| program[method].traits.is_virtual);
            record.definition.is_some() && record.fields.is_empty() && record.bases.is_empty() && !has_table
        };
        let is_outer = symbol.is_static() && !matches!(program[symbol.scope].kind, ScopeKind::Block);
        is_outer
            && self.sites.is_some()
            && !symbol.is_constexpr
            && symbol.ty.is_constant()
            && !symbol.ty.is_reference()
            && symbol.ty.record().is_some_and(is_empty)
    }

    /// Whether the name is a table's. So is any constant whose address device code takes there.
    pub fn names_table(&self, name: TokenId) -> bool {
        let program = self.program;
        let is_constant = |&id: &SymbolId| {
            program[id].is_constexpr
                || self.is_defined_outside(id)
                || (program[id].ty.is_constant() && program.symbol_constness(id) == Constness::Constant)
        };
        match program.references[name] {
            Some(symbol) if self.is_table(symbol) || self.is_empty_constant(symbol) => true,
            Some(symbol) => {
                let variable = &program[symbol];
                let is_outer = variable.is_static() && !matches!(program[variable.scope].kind, ScopeKind::Block);
                let is_object = self.sites.is_some() && variable.is_constexpr && variable.ty.record().is_some();
                let is_left =
                    variable.ty.is_array() || variable.ty.is_reference() || self.facts.mappable.contains(&symbol);
                is_outer && !is_left && is_constant(&symbol) && (is_object || self.is_read_from_memory(name))
            }
            None => {
                program.text(name - 1) == "::"
                    && self.is_read_from_memory(name)
                    && self.statics_named(program.text(name)).all(|id| is_constant(&id))
            }
        }
    }

    /// A static member of a class template has one symbol for all instances, and a kernel names the enclosing one's.
    pub fn may_be_another_instance(&self, symbol: SymbolId, token: TokenId) -> bool {
        let (program, variable) = (self.program, &self.program[symbol]);
        let own_class = match program[variable.scope].kind {
            ScopeKind::Record(record) => program[record].tag.as_deref(),
            _ => return variable.is_template && lambda_of(program, symbol).is_none(),
        };
        let is_own = match program.text(token - 1) {
            "::" => Some(program.text(token - 2)) == own_class && program.text(token - 3) != "::",
            "." | "->" => program.text(token - 2) == "this",
            _ => true,
        };
        !is_nameable(program, symbol) && (!is_own || variable.is_template)
    }

    /// A static member of a class template whose value is not known here, so that device code needs the host's.
    pub fn is_borrowed_member(&self, id: SymbolId) -> bool {
        let (program, symbol) = (self.program, &self.program[id]);
        matches!(
            (&program[symbol.scope].kind, &symbol.kind),
            (ScopeKind::Record(_), SymbolKind::Static { thread_local: false, .. })
        ) && !(symbol.is_constexpr || (symbol.ty.is_constant() && symbol.initializer.is_some()))
            && !(is_nameable(program, id) || symbol.is_template || symbol.is_incomplete_array())
    }

    /// Whether the name may be such a member's.
    pub fn names_member(&self, name: TokenId) -> bool {
        let program = self.program;
        let is_member = match program.references[name] {
            Some(symbol) => self.is_borrowed_member(symbol) && !matches!(program.text(name - 1), "." | "->"),
            None => {
                program.text(name - 1) == "::"
                    && self.statics_named(program.text(name)).any(|id| self.is_borrowed_member(id))
            }
        };
        is_member && self.is_read_from_memory(name)
    }

    pub fn statics_named(&self, name: &str) -> impl Iterator<Item = SymbolId> {
        self.facts.statics.get(name).into_iter().flatten().copied()
    }

    /// Whether device code in the function around `name` takes the address of a variable that is so called.
    pub fn is_read_from_memory(&self, name: TokenId) -> bool {
        let Some(sites) = self.sites else { return false };
        let mut objects = sites.reached.objects.get(&sites.outermost_at(self.program, name)).into_iter().flatten();
        objects.any(|&object| sites.graph[object].is_named(self.program.text(name)))
    }
}
