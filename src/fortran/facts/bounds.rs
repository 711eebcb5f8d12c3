//! The bounds of the loops in a region. What the region cannot change need not be on the device.

use super::linkage::{call_target, routine_directive};
use super::uses::Uses;
use crate::fortran::error::Result;
use crate::fortran::read::{Attribute, Control, Expr, Role, SymbolId};
use crate::fortran::resolve::{Callee, Ty, Value, ValueKind};

/// Where a loop stands in its region.
#[derive(Clone, Copy)]
pub struct Place {
    /// Nothing that the region does comes before its bounds.
    pub is_first: bool,
    /// Its bounds are worked out once.
    pub is_once: bool,
    pub is_conditional: bool,
}

/// A loop's variable and its bounds. The host works out a bound that calls a function which only it has.
pub fn control(uses: &Uses, control: &Control, place: Place) -> Result<(SymbolId, [Value; 3])> {
    let (resolver, scope) = (uses.function.resolver, uses.scope());
    resolver.control_with(scope, control, &|bound| {
        let value = resolver.value(scope, bound)?;
        let is_for_host = value.any(&|part| is_host_call(uses, part)) && host_may_evaluate(uses, bound, &value, place);
        Ok(if is_for_host {
            Value::new(ValueKind::FromHost(bound.to_string()), Ty::LONG, 0, bound.span)
        } else {
            value
        })
    })
}

fn is_host_call(uses: &Uses, value: &Value) -> bool {
    let (resolver, ValueKind::Call(callee, _)) = (uses.function.resolver, &*value.kind) else { return false };
    match callee {
        Callee::Bound(dispatch) => {
            resolver.overriders(dispatch).iter().all(|&(own, _)| routine_directive(resolver.program, own).is_none())
        }
        _ => {
            resolver.variant_of(callee, uses.at).is_ok_and(|callee| call_target(resolver, &callee, value.span).is_err())
        }
    }
}

fn host_may_evaluate(uses: &Uses, bound: &Expr, value: &Value, place: Place) -> bool {
    let (function, program, usage) = (uses.function, uses.function.program, &uses.function.usage);
    let is_the_hosts = |id: SymbolId| {
        let is_number =
            program[id].dimensions.is_empty() && function.resolver.type_of(id).is_ok_and(|ty| ty.class().is_some());
        let is_variable = matches!(program[id].role, Role::Entity) && !program[id].has(Attribute::Parameter);
        let is_changed = usage.written.contains(&id) && (is_number || !place.is_first);
        let is_on_device = is_number && is_variable && function.is_mapped(id);
        !(is_changed || is_on_device || uses.locals.contains(id) || usage.privatised.contains(&id))
    };
    // The function may read any global.
    let is_undisturbed =
        place.is_first || !(usage.effects.is_impure || usage.written.iter().any(|&id| program.is_global(id)));
    function.site().is_some()
        && value.ty.class() == Ty::LONG.class()
        && !place.is_conditional
        && is_undisturbed
        && (place.is_once || !value.any(&|part| function.resolver.is_impure_call(part)))
        && !value.any(&|part| part.variable().is_some_and(|id| !is_the_hosts(id)))
        && means_the_same(uses, bound)
}

/// Whether its names mean at the directive what they do in the loop.
fn means_the_same(uses: &Uses, expr: &Expr) -> bool {
    let (program, outside) = (uses.function.program, uses.function.program.scope_of[uses.function.at]);
    expr.name().is_none_or(|name| program.lookup(uses.scope(), &name.text) == program.lookup(outside, &name.text))
        && expr.children().into_iter().all(|part| means_the_same(uses, part))
}

/// For the bound of a loop or of a section.
pub fn read(uses: &mut Uses, bound: &Value) {
    let varies = |part: &Value| {
        part.variable().is_some_and(|id| uses.locals.contains(id) || uses.function.usage.written.contains(&id))
    };
    let is_fixed = !bound.any(&varies);
    let outer = std::mem::replace(&mut uses.is_in_fixed_bound, is_fixed);
    uses.read(bound);
    uses.is_in_fixed_bound = outer;
}
