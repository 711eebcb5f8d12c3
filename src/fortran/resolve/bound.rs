//! Bound procedures, and the dynamic types that choose among them.

use super::calls::Actual;
use super::resolver::Resolver;
use super::ty::Ty;
use super::value::{Callee, Dispatch, Value};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::read::{Binding, Pass, RecordId, Role, ScopeId, SymbolId};
use crate::source::Span;

impl Resolver<'_> {
    fn bindings(&self, ty: Ty, name: &str) -> Vec<(ScopeId, &Binding)> {
        let records =
            ty.record().into_iter().flat_map(|record| self.ancestors(record)).map(|record| &self.program[record]);
        let all = records.flat_map(|record| record.bindings.iter().map(|binding| (record.scope, binding)));
        all.filter(|(_, binding)| &*binding.name == name).collect()
    }

    pub fn is_bound(&self, ty: Ty, name: &str) -> bool {
        !self.bindings(ty, name).is_empty()
    }

    /// Whether the type, or that of a part of it, has a binding of this name.
    pub fn binds_within(&self, ty: Ty, name: &str) -> bool {
        let binds = |&id: &SymbolId| {
            let inner = || self.nested(self.program[id].name.span, || Ok(self.binds_within(self.type_of(id)?, name)));
            !self.program[id].is_indirect() && inner().unwrap_or(false)
        };
        self.is_bound(ty, name) || ty.record().is_some_and(|record| self.program[record].components.iter().any(binds))
    }

    pub(super) fn bound_call(
        &self,
        object: &Value,
        name: &str,
        actuals: &[Actual],
        span: Span,
    ) -> Result<Option<Value>> {
        let named = self.bindings(object.ty, name);
        let generic = named.iter().filter(|(_, binding)| binding.is_generic).flat_map(|(_, binding)| &binding.targets);
        let mut specifics: Vec<_> =
            generic.filter_map(|target| self.bindings(object.ty, target).first().copied()).collect();
        let is_generic = !specifics.is_empty();
        specifics.extend(named.first().filter(|_| !is_generic));
        for (scope, binding) in specifics {
            let named = binding.interface.as_ref().or(binding.targets.first());
            let Some(procedure) = named.and_then(|name| self.procedure_named(scope, name)) else { continue };
            let mut actuals = actuals.to_vec();
            let dummies = &self.program[procedure].dummies;
            let position = match &binding.pass {
                Pass::First => Some(0),
                Pass::Named(name) => dummies.iter().position(|&dummy| self.program[dummy].name.text == *name),
                Pass::No => None,
            };
            if let Some((position, &dummy)) = position.and_then(|position| Some((position, dummies.get(position)?))) {
                actuals
                    .insert(position.min(actuals.len()), (Some(self.program[dummy].name.text.clone()), object.clone()));
            }
            let callee =
                match (object.ty.record().filter(|_| !binding.is_final && self.is_polymorphic(object)), position) {
                    (None, _) => Callee::Known(procedure),
                    (Some(record), Some(passed)) => {
                        Callee::Bound(Dispatch { record, name: binding.name.clone(), interface: procedure, passed })
                    }
                    (Some(_), None) => {
                        let refusal = unsupported(span, "a `nopass` binding of a `class` object");
                        return Err(refusal.help("declare the binding `non_overridable`, or let it pass the object"));
                    }
                };
            if (!is_generic || self.has_ranks_of(procedure, &actuals))
                && let Some(call) = self.call_as(callee, procedure, &actuals, span)?
            {
                return Ok(Some(call));
            }
        }
        Ok(None)
    }

    /// Whether `ty` is `ancestor`, or a type that extends it.
    pub fn extends(&self, ty: Ty, ancestor: Ty) -> bool {
        ty.record().is_some_and(|record| self.ancestors(record).any(|own| Ty::Record(own) == ancestor))
    }

    /// `record` and its extensions, in this file and the modules that it uses.
    pub fn family_of(&self, record: RecordId) -> impl Iterator<Item = RecordId> {
        (0..self.program.records.len())
            .map(RecordId)
            .filter(move |&own| self.extends(Ty::Record(own), Ty::Record(record)))
    }

    /// The procedures that a call may reach, each with the types that bind it.
    pub fn overriders(&self, dispatch: &Dispatch) -> Vec<(ScopeId, Vec<RecordId>)> {
        let mut found: Vec<(ScopeId, Vec<RecordId>)> = Vec::new();
        for record in self.family_of(dispatch.record) {
            let nearest = self.bindings(Ty::Record(record), &dispatch.name).first().copied();
            let given = nearest.filter(|(_, binding)| binding.interface.is_none());
            let Some(procedure) =
                given.and_then(|(scope, binding)| self.procedure_named(scope, binding.targets.first()?))
            else {
                continue;
            };
            match found.iter_mut().find(|known| known.0 == procedure) {
                Some(known) => known.1.push(record),
                None => found.push((procedure, vec![record])),
            }
        }
        found
    }

    /// Whether the dynamic type of a value may extend its declared type.
    pub fn is_polymorphic(&self, value: &Value) -> bool {
        value.prefixes().find_map(Value::symbol).is_some_and(|id| self.is_class(id))
    }

    /// The same for a variable or a component.
    pub fn is_class(&self, id: SymbolId) -> bool {
        match &self.program[id] {
            symbol if symbol.ty.is_none() && matches!(symbol.role, Role::Alias(_)) => {
                self.selector(id).is_ok_and(|selector| self.is_polymorphic(&selector))
            }
            symbol => symbol.is_polymorphic(),
        }
    }
}
