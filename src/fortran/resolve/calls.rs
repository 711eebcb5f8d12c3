//! Which procedure a reference means, and which actual argument goes with which dummy.

use super::expression::elemental_rank;
use super::resolver::Resolver;
use super::ty::Ty;
use super::value::{ANY_RANK, Callee, Value, ValueKind};
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::prescan::Token;
use crate::fortran::read::{
    Argument, Attribute, Evidence, Expr, ExprKind, Name, RecordId, Role, ScopeId, ScopeKind, SymbolId, TypeSpec, Upper,
};
use crate::source::Span;

pub(super) type Actual = (Option<Name>, Value);

/// Puts `actuals` in the order of `dummies`.
pub(super) fn arrange(dummies: &[&str], actuals: &[Actual]) -> Option<Vec<Option<Value>>> {
    let mut arranged = vec![None; dummies.len()];
    for (position, (keyword, value)) in actuals.iter().enumerate() {
        let named = |keyword: &Name| dummies.iter().position(|dummy| *dummy == &**keyword);
        *arranged.get_mut(keyword.as_ref().map_or(Some(position), named)?)? = Some(value.clone());
    }
    Some(arranged)
}

impl Resolver<'_> {
    /// What follows `call`.
    pub fn subroutine_call(&self, scope: ScopeId, expr: &Expr) -> Result<Value> {
        match &*expr.kind {
            ExprKind::Apply(callee, arguments) => self.call(scope, callee, arguments, expr.span, false),
            _ => self.call(scope, expr, &[], expr.span, false),
        }
    }

    pub(super) fn call(
        &self,
        scope: ScopeId,
        callee: &Expr,
        arguments: &[Argument],
        span: Span,
        is_function: bool,
    ) -> Result<Value> {
        if let Some(name) =
            callee.name().filter(|_| arguments.iter().any(|a| matches!(*a.value.kind, ExprKind::Triplet(_))))
        {
            let is_known = self.program.lookup(scope, &name.text).is_some();
            return Err(if is_known {
                invalid(span, "this is no array or string")
            } else {
                self.undeclared(scope, name)
            });
        }
        let actual = |argument: &Argument| Ok((argument.keyword.clone(), self.actual(scope, &argument.value)?));
        let actuals = arguments.iter().map(actual).collect::<Result<Vec<_>>>()?;
        match &*callee.kind {
            ExprKind::Name(name) => self.call_by_name(scope, name, &actuals, span, is_function),
            ExprKind::Component(object, name) => {
                let call = self.bound_call(&self.value(scope, object)?, &name.text, &actuals, span)?;
                call.ok_or_else(|| unsupported(span, format_args!("this call of `{}`", name.spelling)))
            }
            _ => Err(invalid(span, "this is not a procedure")),
        }
    }

    fn call_by_name(
        &self,
        scope: ScopeId,
        name: &Token,
        actuals: &[Actual],
        span: Span,
        is_function: bool,
    ) -> Result<Value> {
        let program = self.program;
        let symbol = program.lookup(scope, &name.text);
        let has_body = symbol.is_some_and(|symbol| match program[symbol].role {
            Role::Procedure(procedure) => program[procedure].kind == ScopeKind::Procedure,
            ref role => matches!(role, Role::StatementFunction(..)),
        });
        if let Some(id) = symbol.filter(|&id| program[id].holds_procedure()) {
            let Some(interface) = self.interface_of(id) else {
                return self.external_call(scope, name, actuals, span, is_function);
            };
            let call = self.call_as(Callee::Held(id, Some(interface)), interface, actuals, span)?;
            return call.ok_or_else(|| invalid(span, format!("these arguments do not suit `{}`", name.spelling)));
        }
        if !has_body && let Some(query) = self.runtime_query(&name.text, actuals, span) {
            return Ok(query);
        }
        if let Some(call) = self.generic_call(scope, &name.text, actuals, span)? {
            return Ok(call);
        }
        if let Some(record) = self.record_named(scope, &name.text) {
            return self.structure(record, actuals, span);
        }
        let mismatch = || invalid(span, format!("these arguments do not suit `{}`", name.spelling));
        match symbol.map(|symbol| (symbol, &program[symbol].role)) {
            Some((_, &Role::Procedure(procedure))) => {
                return self.specific_call(procedure, actuals, span)?.ok_or_else(mismatch);
            }
            Some((id, Role::StatementFunction(dummies, body))) => {
                return self.inlined(id, dummies, body, actuals, span);
            }
            Some((id, _)) if program[id].has(Attribute::Dummy) => {
                let refusal = unsupported(span, format_args!("a call through `{}`", name.spelling));
                return Err(refusal.help("declare it `external`, or give it an interface"));
            }
            Some((_, Role::Unreadable(_))) => {
                return Err(unsupported(span, format_args!("this call of `{}`", name.spelling)));
            }
            _ => {}
        }
        let is_external = symbol.is_some_and(|symbol| program[symbol].has(Attribute::External));
        let is_declared = |symbol: SymbolId| {
            matches!(program[symbol].role, Role::Entity) && !program[symbol].has(Attribute::Implicit)
        };
        if !symbol.is_some_and(is_declared) && program.unknown_origin(scope, &name.text, Evidence::Defined).is_some() {
            return Err(self.undeclared(scope, name));
        }
        // A module may have renamed it.
        let own_name = symbol.map_or(&name.text, |symbol| &program[symbol].name.text);
        if !is_external && let Some(value) = self.intrinsic(own_name, actuals, span) {
            return value;
        }
        if symbol.is_some_and(|symbol| matches!(program[symbol].role, Role::Generic(_))) {
            return Err(mismatch());
        }
        if let Some(&procedure) = program.externals.get(&name.text) {
            return self.specific_call(procedure, actuals, span)?.ok_or_else(mismatch);
        }
        self.external_call(scope, name, actuals, span, is_function)
    }

    /// A statement function's expression, with the arguments in the places of its dummies.
    fn inlined(
        &self,
        function: SymbolId,
        dummies: &[Name],
        body: &Expr,
        actuals: &[Actual],
        span: Span,
    ) -> Result<Value> {
        let (scope, mut substitutes) = (self.program[function].scope, Vec::new());
        for (dummy, (_, actual)) in dummies.iter().zip(actuals) {
            let Some(dummy) = self.program.lookup(scope, dummy) else { continue };
            let actual = actual.clone().converted(self.type_of(dummy)?);
            substitutes.push((dummy, Value::new(ValueKind::Paren(actual.clone()), actual.ty, 0, actual.span)));
        }
        let value = self.substituted(scope, body, substitutes.clone())?.converted(self.type_of(function)?);
        let (ty, arguments): (_, Vec<_>) = (value.ty, substitutes.into_iter().map(|(_, argument)| argument).collect());
        let has_effects = arguments.iter().chain([&value]).any(|own| own.any(&|part| self.is_impure_call(part)));
        let value = Value::new(ValueKind::Paren(value), ty, 0, span);
        Ok(if has_effects { Value::new(ValueKind::Inlined(arguments, value), ty, 0, span) } else { value })
    }

    pub fn is_impure_call(&self, value: &Value) -> bool {
        matches!(*value.kind, ValueKind::Call(..)) && value.interface().is_none_or(|own| !self.program[own].is_pure)
    }

    pub fn is_array_function(&self, value: &Value) -> bool {
        value.rank > 0 && value.interface().is_some_and(|own| !self.program[own].is_elemental)
    }

    /// That of a dummy procedure or a procedure pointer.
    pub fn interface_of(&self, id: SymbolId) -> Option<ScopeId> {
        let symbol = &self.program[id];
        let Some(TypeSpec::Procedure(Some(name))) = &symbol.ty else { return symbol.interface };
        self.procedure_named(symbol.scope, &name.text)
            .or_else(|| self.program[self.program.lookup(symbol.scope, &name.text)?].interface)
    }

    /// An actual argument may be a procedure, or have any rank.
    pub(super) fn actual(&self, scope: ScopeId, expr: &Expr) -> Result<Value> {
        let Some(id) = expr.name().and_then(|name| self.program.lookup(scope, &name.text)) else {
            return self.value(scope, expr);
        };
        let symbol = &self.program[id];
        let procedure = match symbol.role {
            Role::Procedure(procedure) => Some(procedure),
            _ if symbol.has(Attribute::External) && !symbol.holds_procedure() => {
                self.program.externals.get(&symbol.name.text).copied()
            }
            _ => None,
        };
        match procedure {
            Some(procedure) => Ok(Value::new(ValueKind::Procedure(procedure), Ty::Opaque, 0, expr.span)),
            None if self.rank_of(id) == Ok(ANY_RANK) => {
                Ok(Value::new(ValueKind::Variable(id), self.type_of(id)?, ANY_RANK, expr.span))
            }
            None => self.value(scope, expr),
        }
    }

    fn external_call(
        &self,
        scope: ScopeId,
        name: &Token,
        actuals: &[Actual],
        span: Span,
        is_function: bool,
    ) -> Result<Value> {
        let symbol = self.program.lookup(scope, &name.text);
        let spec = symbol
            .and_then(|symbol| self.program[symbol].ty.clone())
            .or_else(|| self.program.implicit_type(scope, &name.text));
        let is_foreign =
            symbol.is_none() && self.program.unknown_origin(scope, &name.text, Evidence::Possible).is_some();
        let ty = match spec {
            _ if is_foreign => return Err(self.undeclared(scope, name)),
            _ if !is_function => Ty::Opaque,
            Some(TypeSpec::Procedure(_)) | None => {
                return Err(unsupported(span, format_args!("the function `{}`", name.spelling)));
            }
            Some(spec) => self.specified(scope, &spec)?,
        };
        let callee = match symbol {
            Some(id) if self.program[id].holds_procedure() => Callee::Held(id, None),
            _ => Callee::External(name.text.clone(), symbol.and_then(|symbol| self.program[symbol].routine)),
        };
        Ok(Value::new(
            ValueKind::Call(callee, actuals.iter().map(|(_, value)| Some(value.clone())).collect()),
            ty,
            0,
            span,
        ))
    }

    pub(super) fn procedure_named(&self, scope: ScopeId, name: &str) -> Option<ScopeId> {
        let procedure = |name: &str| match self.program[self.program.lookup(scope, name)?].role {
            Role::Procedure(procedure) => Some(procedure),
            _ => None,
        };
        procedure(name).or_else(|| procedure(&format!("specific {name}")))
    }

    fn generic_call(&self, scope: ScopeId, name: &str, actuals: &[Actual], span: Span) -> Result<Option<Value>> {
        let (mut candidates, mut unknown) = (Vec::new(), None);
        for symbol in self.program.lookup_all(scope, name) {
            let Role::Generic(specifics) = &self.program[symbol].role else { break };
            for specific in specifics {
                let found = self.procedure_named(self.program[symbol].scope, specific);
                candidates.extend(found);
                unknown = unknown.or(found.is_none().then_some(specific));
            }
        }
        candidates.sort_by_key(|&candidate| self.program[candidate].is_elemental);
        for candidate in candidates {
            if self.has_ranks_of(candidate, actuals)
                && let Some(call) = self.specific_call(candidate, actuals, span)?
            {
                return Ok(Some(call));
            }
        }
        // Otherwise an intrinsic of the name would be called.
        match unknown.filter(|_| !name.contains('(')) {
            Some(specific) => Err(unsupported(span, format_args!("a call that may be one of `{specific}`"))),
            None => Ok(None),
        }
    }

    fn arranged(&self, procedure: ScopeId, actuals: &[Actual]) -> Option<Vec<Option<Value>>> {
        let names: Vec<&str> =
            self.program[procedure].dummies.iter().map(|&dummy| &*self.program[dummy].name.text).collect();
        arrange(&names, actuals)
    }

    pub(super) fn has_ranks_of(&self, procedure: ScopeId, actuals: &[Actual]) -> bool {
        let fits = |(&dummy, actual): (&SymbolId, &Option<Value>)| {
            actual
                .as_ref()
                .is_none_or(|actual| self.rank_of(dummy).is_ok_and(|rank| [actual.rank, ANY_RANK].contains(&rank)))
        };
        let all_fit = |arranged: Vec<_>| self.program[procedure].dummies.iter().zip(&arranged).all(fits);
        self.program[procedure].is_elemental || self.arranged(procedure, actuals).is_some_and(all_fit)
    }

    /// `None` if the arguments do not suit the procedure.
    fn specific_call(&self, procedure: ScopeId, actuals: &[Actual], span: Span) -> Result<Option<Value>> {
        self.call_as(Callee::Known(procedure), procedure, actuals, span)
    }

    /// The same for a callee that has the interface of `procedure`.
    pub(super) fn call_as(
        &self,
        callee: Callee,
        procedure: ScopeId,
        actuals: &[Actual],
        span: Span,
    ) -> Result<Option<Value>> {
        let scope = &self.program[procedure];
        let Some(arguments) = self.arranged(procedure, actuals) else { return Ok(None) };
        for (&dummy, argument) in scope.dummies.iter().zip(&arguments) {
            let Some(actual) = argument else {
                if self.program[dummy].has(Attribute::Optional) {
                    continue;
                }
                return Ok(None);
            };
            let ty = self.type_of(dummy)?;
            if self.program[dummy].is_polymorphic() && self.extends(actual.ty, ty) {
                continue;
            }
            let is_sequence =
                self.program[dummy].dimensions.first().is_some_and(|first| !matches!(first.upper, Upper::Deferred));
            let is_external =
                matches!(callee, Callee::Known(_)) && self.program.externals.values().any(|&own| own == procedure);
            if is_sequence && is_external && actual.ty.class().is_some() && ty.class().is_some() {
                continue;
            }
            if self.program[dummy].holds_procedure() && actual.ty != Ty::Opaque {
                return Ok(None);
            }
            if actual.ty != ty && !matches!((actual.ty, ty), (Ty::Character(_), Ty::Character(_)) | (_, Ty::Opaque)) {
                return Ok(None);
            }
        }
        let ty = scope.result.map_or(Ok(Ty::Opaque), |result| self.type_of(result))?;
        let rank = match scope.is_elemental {
            true => elemental_rank(arguments.iter().flatten(), span)?,
            false => scope.result.map_or(0, |result| self.program[result].dimensions.len()),
        };
        Ok(Some(Value::new(ValueKind::Call(callee, arguments), ty, rank, span)))
    }

    /// A defined operator or assignment, from an interface or a binding.
    pub fn defined_operation(
        &self,
        scope: ScopeId,
        name: &str,
        operands: &[Value],
        span: Span,
    ) -> Result<Option<Value>> {
        let actuals: Vec<Actual> = operands.iter().map(|operand| (None, operand.clone())).collect();
        if let Some(call) = self.generic_call(scope, name, &actuals, span)? {
            return Ok(Some(call));
        }
        for (position, operand) in operands.iter().enumerate() {
            let others: Vec<Actual> = [&actuals[..position], &actuals[position + 1..]].concat();
            let keeps_order = |call: &Value| {
                call.children().get(position).is_some_and(|own| own.prefixes().any(|part| part == operand))
            };
            if let Some(call) = self.bound_call(operand, name, &others, span)?.filter(keeps_order) {
                return Ok(Some(call));
            }
        }
        Ok(None)
    }

    fn structure(&self, record: RecordId, actuals: &[Actual], span: Span) -> Result<Value> {
        let components = self.components(record)?;
        let names: Vec<&str> = components.iter().map(|&component| &*self.program[component].name.text).collect();
        let refusal =
            || unsupported(span, "a constructor of a type with a parent or with allocatable or pointer components");
        if self.program[record].is_extended || components.iter().any(|&component| self.program[component].is_indirect())
        {
            return Err(refusal());
        }
        let mismatch = || invalid(span, "these values do not suit the type's components");
        let complete = |(&id, given): (&SymbolId, Option<Value>)| {
            let default =
                || self.value(self.program[id].scope, self.program[id].initializer.as_ref().ok_or_else(mismatch)?);
            Ok(given.map_or_else(default, Ok)?.converted(self.type_of(id)?))
        };
        let values = components
            .iter()
            .zip(arrange(&names, actuals).ok_or_else(mismatch)?)
            .map(complete)
            .collect::<Result<_>>()?;
        Ok(Value::new(ValueKind::Structure(values), Ty::Record(record), 0, span))
    }
}
