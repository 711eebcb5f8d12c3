//! The types and shapes of symbols, and how gfortran lays them out.

use super::resolver::Resolver;
use super::ty::Ty;
use super::value::{ANY_RANK, Value};
use crate::diagnostic::{Diagnostic, Rule};
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::prescan::Token;
use crate::fortran::read::{
    Attribute, Class, Dimension, Evidence, KindSpec, Record, RecordId, Role, ScopeId, SymbolId, TypeSpec, Upper,
};
use crate::source::Span;

impl Resolver<'_> {
    pub fn default_type(&self, class: Class) -> Ty {
        let kinds = self.program.kinds;
        Ty::Number(class, if matches!(class, Class::Integer | Class::Logical) { kinds.integer } else { kinds.real })
    }

    pub fn specified(&self, scope: ScopeId, spec: &TypeSpec) -> Result<Ty> {
        Ok(match spec {
            TypeSpec::Intrinsic(class, KindSpec::Default) => self.default_type(*class),
            TypeSpec::Intrinsic(class, KindSpec::Double) => Ty::Number(*class, self.program.kinds.double),
            TypeSpec::Intrinsic(class, KindSpec::Bytes(bytes)) => Ty::Number(*class, *bytes),
            TypeSpec::Intrinsic(class, KindSpec::Given(kind)) => {
                Ty::Number(*class, self.kind_value(&self.value(scope, kind)?)?)
            }
            TypeSpec::Character(None) => Ty::Character(Some(1)),
            TypeSpec::Character(Some(length)) => {
                Ty::Character(self.integer_in(scope, length).map(|length| length.max(0) as u64))
            }
            TypeSpec::Derived { name, .. } => {
                Ty::Record(self.record_named(scope, &name.text).ok_or_else(|| self.undeclared(scope, name))?)
            }
            TypeSpec::Unlimited | TypeSpec::Opaque | TypeSpec::Procedure(_) => Ty::Opaque,
        })
    }

    pub(super) fn kind_value(&self, kind: &Value) -> Result<u8> {
        let number = self.integer(kind).and_then(|kind| u8::try_from(kind).ok()).filter(|kind| (1..=16).contains(kind));
        number.ok_or_else(|| invalid(kind.span, "cannot work out this kind"))
    }

    pub(super) fn record_named(&self, scope: ScopeId, name: &str) -> Option<RecordId> {
        let Role::Type(record) = self.program[self.program.lookup(scope, &format!("type {name}"))?].role else {
            return None;
        };
        Some(record)
    }

    pub fn undeclared(&self, scope: ScopeId, name: &Token) -> Diagnostic {
        let Some(origin) = self.program.unknown_origin(scope, &name.text, Evidence::Possible) else {
            return invalid(name.span, format!("`{}` is not declared", name.spelling));
        };
        Diagnostic::new(
            Rule::Unsupported,
            name.span,
            format!("the device needs `{}`, which may come from {origin}", name.spelling),
        )
        .help("compile the module with `offramp fc`, or copy the value into a variable that is declared here")
    }

    pub fn type_of(&self, id: SymbolId) -> Result<Ty> {
        let symbol = &self.program[id];
        self.nested(symbol.name.span, || match (&symbol.ty, &symbol.role) {
            (_, Role::Unreadable(span)) => {
                Err(invalid(*span, format!("cannot read this declaration of `{}`", symbol.name.spelling)))
            }
            _ if symbol.holds_procedure() => Ok(Ty::Opaque),
            (Some(spec), _) => match (self.specified(symbol.scope, spec)?, &symbol.initializer) {
                (Ty::Character(None), Some(value)) if symbol.has(Attribute::Parameter) => {
                    Ok(self.substituted(symbol.scope, value, Vec::new()).map_or(Ty::Character(None), |value| value.ty))
                }
                (ty, _) => Ok(ty),
            },
            (None, Role::Alias(_)) => Ok(self.selector(id)?.ty),
            (None, _) => match self.program.implicit_type(symbol.scope, &symbol.name.text) {
                Some(spec) => self.specified(symbol.scope, &spec),
                None => Err(self.undeclared(symbol.scope, &symbol.name)),
            },
        })
    }

    pub fn rank_of(&self, id: SymbolId) -> Result<usize> {
        Ok(match &self.program[id] {
            symbol if symbol.has(Attribute::AssumedRank) => ANY_RANK,
            symbol if matches!(symbol.role, Role::Alias(_)) && !symbol.has(Attribute::Ranked) => {
                self.selector(id)?.rank
            }
            symbol => symbol.dimensions.len(),
        })
    }

    /// Whether a local variable keeps its value from one run of its scope to the next.
    pub fn is_saved(&self, id: SymbolId) -> bool {
        let (symbol, program) = (&self.program[id], self.program);
        let unit = &program[program.unit_of(symbol.scope)];
        let by_flag = program.dialect.saves_locals && !unit.is_recursive && !unit.is_pure;
        let is_automatic = || !symbol.is_indirect() && self.constant_shape(id).is_none();
        symbol.has(Attribute::Save)
            || ((program[symbol.scope].saves_all || by_flag)
                && unit.result != Some(id)
                && !symbol.has(Attribute::Dummy)
                && !is_automatic())
    }

    /// What an associate name stands for.
    pub fn selector(&self, id: SymbolId) -> Result<Value> {
        let symbol = &self.program[id];
        match (&symbol.role, self.program[symbol.scope].parent) {
            (Role::Alias(selector), Some(outside)) => self.actual(outside, selector),
            _ => Err(invalid(symbol.name.span, "this is not an associate name")),
        }
    }

    /// The lower bound of a dimension, where the declaration settles it.
    pub fn constant_lower(&self, id: SymbolId, dimension: usize) -> Option<i64> {
        let symbol = Some(&self.program[id]).filter(|symbol| !symbol.is_indirect())?;
        symbol.dimensions.get(dimension)?.lower.as_ref().map_or(Some(1), |lower| self.integer_in(symbol.scope, lower))
    }

    /// The extent of a dimension, where the declaration settles it and it is not 0.
    pub fn constant_extent(&self, id: SymbolId, dimension: usize) -> Option<i64> {
        let symbol = Some(&self.program[id]).filter(|symbol| matches!(symbol.role, Role::Entity))?;
        let Upper::Given(upper) = &symbol.dimensions.get(dimension)?.upper else { return None };
        let extent = self.integer_in(symbol.scope, upper)?.checked_sub(self.constant_lower(id, dimension)?)?;
        extent.checked_add(1).filter(|&extent| extent > 0)
    }

    /// Whether two arrays have explicit shapes that are written alike in one scope, and so are evaluated together.
    pub fn have_one_shape(&self, left: SymbolId, right: SymbolId) -> bool {
        let [left, right] = [left, right].map(|id| &self.program[id]);
        let spell = |dimension: &Dimension| match &dimension.upper {
            Upper::Given(upper) => Some((dimension.lower.as_ref().map(ToString::to_string), upper.to_string())),
            _ => None,
        };
        let [first, second] = [left, right].map(|own| own.dimensions.iter().map(spell).collect::<Option<Vec<_>>>());
        let are_entities = [left, right].iter().all(|own| matches!(own.role, Role::Entity) && !own.is_indirect());
        are_entities && left.scope == right.scope && first.is_some() && first == second
    }

    /// The lower bound and the extent of each dimension, if all are constants.
    pub fn constant_shape(&self, id: SymbolId) -> Option<Vec<(i64, i64)>> {
        let symbol = Some(&self.program[id]).filter(|symbol| matches!(symbol.role, Role::Entity))?;
        let dimension = |(at, dimension): (usize, &Dimension)| {
            let lower = self.constant_lower(id, at)?;
            match &dimension.upper {
                Upper::Given(upper) => {
                    Some((lower, self.integer_in(symbol.scope, upper)?.checked_sub(lower)?.checked_add(1)?.max(0)))
                }
                Upper::Assumed if symbol.has(Attribute::Parameter) => Some((
                    lower,
                    *self.fold(&self.value(symbol.scope, symbol.initializer.as_ref()?).ok()?)?.shape.get(at)?,
                )),
                _ => None,
            }
        };
        symbol.dimensions.iter().enumerate().map(dimension).collect()
    }

    /// The size and the alignment of one element, in bytes.
    pub fn layout(&self, ty: Ty, span: Span) -> Result<(u64, u64)> {
        match ty {
            Ty::Number(class, kind) => {
                let part = if kind == 10 { 16 } else { kind.into() };
                Ok((if class == Class::Complex { 2 * part } else { part }, part))
            }
            Ty::Character(Some(length)) => Ok((length, 1)),
            Ty::Record(record) => self.nested(span, || {
                let (mut size, mut alignment) = (0u64, 1);
                for &component in self.components(record)? {
                    let (own_size, own_alignment) = self.storage(component)?;
                    (size, alignment) = (size.next_multiple_of(own_alignment) + own_size, alignment.max(own_alignment));
                }
                // gfortran keeps the lengths of deferred-length strings at the end.
                let lengths = self.deferred_lengths(record) as u64;
                Ok((size.next_multiple_of(alignment) + 8 * lengths, alignment))
            }),
            _ => Err(unsupported(span, "something whose size is not a constant")),
        }
    }

    pub fn components(&self, record: RecordId) -> Result<&[SymbolId]> {
        match &self.program[record] {
            Record { unreadable_at: Some(span), name, .. } => {
                Err(unsupported(*span, format_args!("this part of the type `{}`", name.spelling)))
            }
            record => Ok(&record.components),
        }
    }

    pub fn deferred_lengths(&self, record: RecordId) -> usize {
        let is_deferred = |&&component: &&SymbolId| matches!(self.type_of(component), Ok(Ty::Character(None)));
        self.program[record].components.iter().filter(is_deferred).count()
    }

    /// The size and the alignment of a variable or component itself, not of what it points to.
    pub fn storage(&self, id: SymbolId) -> Result<(u64, u64)> {
        let symbol = &self.program[id];
        let rank = symbol.dimensions.len() as u64;
        if symbol.is_indirect() {
            let class = match symbol.ty {
                Some(TypeSpec::Unlimited) => 16,
                _ => 8 * u64::from(symbol.is_polymorphic()),
            };
            return Ok((class + if rank == 0 { 8 } else { 40 + 24 * rank }, 8));
        }
        let (size, alignment) = self.layout(self.type_of(id)?, symbol.name.span)?;
        let shape = self
            .constant_shape(id)
            .ok_or_else(|| invalid(symbol.name.span, "cannot work out the shape of this array"))?;
        let size = shape
            .iter()
            .try_fold(size, |size, (_, extent)| size.checked_mul(*extent as u64))
            .filter(|&size| size < 1 << 56);
        Ok((size.ok_or_else(|| invalid(symbol.name.span, "this array is too large"))?, alignment))
    }

    /// Where each of `members` starts when they follow one another, and where the last ends.
    pub fn offsets(&self, members: &[SymbolId]) -> Result<(Vec<u64>, u64)> {
        let (mut offsets, mut end) = (Vec::new(), 0u64);
        for &member in members {
            let (size, alignment) = self.storage(member)?;
            offsets.push(end.next_multiple_of(alignment));
            end = end.next_multiple_of(alignment) + size;
        }
        Ok((offsets, end))
    }

    /// `record` and the types that it extends, nearest first.
    pub fn ancestors(&self, record: RecordId) -> impl Iterator<Item = RecordId> {
        let parent = |&record: &RecordId| {
            let record = Some(&self.program[record]).filter(|record| record.is_extended)?;
            self.type_of(record.components[0]).ok()?.record()
        };
        std::iter::successors(Some(record), parent).take(self.program.records.len())
    }

    /// Whether gfortran refuses to pass it as `type(*)`.
    pub fn has_procedures(&self, ty: Ty) -> bool {
        ty.record().is_some_and(|record| self.ancestors(record).any(|record| self.program[record].has_procedures))
    }

    /// Whether a copy of it must copy allocatable components.
    pub fn owns_memory(&self, ty: Ty) -> bool {
        let owns = |&component: &SymbolId| match &self.program[component] {
            symbol if symbol.is_indirect() => symbol.has(Attribute::Allocatable),
            symbol => self.nested(symbol.name.span, || Ok(self.owns_memory(self.type_of(component)?))).unwrap_or(false),
        };
        ty.record().is_some_and(|record| self.program[record].components.iter().any(owns))
    }

    /// Whether the value is a whole variable with the attribute.
    pub fn variable_has(&self, value: &Value, attribute: Attribute) -> bool {
        value.base().is_none() && self.symbol_has(value, attribute)
    }

    /// Whether it is a whole variable or component with the attribute.
    pub fn symbol_has(&self, value: &Value, attribute: Attribute) -> bool {
        value.symbol().is_some_and(|id| self.program[id].has(attribute))
    }

    /// Whether a new object of the type has components with default values.
    pub fn has_defaults(&self, ty: Ty) -> bool {
        let has_default = |&id: &SymbolId| {
            let symbol = &self.program[id];
            symbol.is_indirect()
                || symbol.has(Attribute::Save)
                || self.type_of(id).is_ok_and(|own| own != ty && self.has_defaults(own))
        };
        ty.record().is_some_and(|record| self.program[record].components.iter().any(has_default))
    }

    /// Whether a procedure gives a dummy, or its array result, those values on entry.
    pub fn starts_with_defaults(&self, procedure: ScopeId, dummy: SymbolId, ty: Ty) -> bool {
        let symbol = &self.program[dummy];
        (self.program[procedure].result == Some(dummy) || symbol.has(Attribute::Out))
            && !symbol.is_assumed_size()
            && self.has_defaults(ty)
    }

    /// Whether a pointer lies in an object of the type.
    pub fn holds_pointer(&self, ty: Ty) -> bool {
        let holds = |&id: &SymbolId| match self.program[id].is_indirect() {
            true => self.program[id].has(Attribute::Pointer),
            false => self.type_of(id).is_ok_and(|own| self.holds_pointer(own)),
        };
        // Only invalid code has a type that holds itself, and so no layout.
        ty.record()
            .map(|record| &self.program[record])
            .is_some_and(|own| self.layout(ty, own.name.span).is_ok() && own.components.iter().any(holds))
    }
}
