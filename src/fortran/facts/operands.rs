//! The resolved operands of statements and calls, which the analysis and the writers must read alike.

use crate::directive::Tag;
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::prescan::Token;
use crate::fortran::read::{
    Argument, Attribute, Clause, Dimension, Directive, Expr, ExprKind, Program, ScopeId, SymbolId, Upper,
};
use crate::fortran::resolve::{Resolver, Value, ValueKind};

pub enum Assignment {
    /// The target and the value.
    Intrinsic(Value, Value),
    /// The call that it stands for.
    Defined(Value),
}

pub fn resolve_assignment(resolver: &Resolver, at: usize, target: &Expr, value: &Expr) -> Result<Assignment> {
    let (scope, span) = (resolver.program.scope_of[at], resolver.program.statements[at].span());
    let (target, value) = (resolver.value(scope, target)?, resolver.value(scope, value)?);
    let operands = [target.clone(), Value::new(ValueKind::Paren(value.clone()), value.ty, value.rank, value.span)];
    if let Some(call) = resolver.defined_operation(scope, "assignment(=)", &operands, span)? {
        return Ok(Assignment::Defined(call));
    }
    if target.root().is_none()
        || (value.rank != 0 && value.rank != target.rank)
        || target.ty.record() != value.ty.record()
        || target.ty.is_character() != value.ty.is_character()
    {
        return Err(invalid(span, "the two sides of this assignment do not suit each other"));
    }
    if resolver.owns_memory(target.ty) || resolver.binds_within(target.ty, "assignment(=)") {
        return Err(unsupported(
            span,
            "assigning an object whose components are allocatable or define their own assignment",
        ));
    }
    Ok(Assignment::Intrinsic(target, value))
}

/// Parts `p(bounds)`, as `allocate` and `=>` have it.
pub fn without_bounds(object: &Expr) -> (&Expr, &[Argument]) {
    if let ExprKind::Apply(base, bounds) = &*object.kind { (base, bounds) } else { (object, &[]) }
}

/// Whether a pointer's target is the intrinsic `null()`.
pub fn is_null(program: &Program, scope: ScopeId, target: &Expr) -> bool {
    let is_array = program.lookup(scope, "null").is_some_and(|id| !program[id].dimensions.is_empty());
    matches!(&*target.kind, ExprKind::Apply(callee, _) if !is_array && callee.name().is_some_and(|name| &*name.text == "null"))
}

/// The operand that gives an elemental operation its shape. One that may be absent is the last resort.
pub fn shape_operand<'v>(resolver: &Resolver, value: &'v Value) -> Option<&'v Value> {
    let arrays = value.children().into_iter().filter(|child| child.rank > 0);
    arrays.min_by_key(|array| resolver.variable_has(array, Attribute::Optional))
}

/// The lower and upper bounds of an array function's result, in terms of the actual arguments.
pub fn result_bounds(resolver: &Resolver, call: &Value) -> Result<Vec<[Value; 2]>> {
    let refusal = || unsupported(call.span, "a function whose result's shape is not known before the call");
    let (ValueKind::Call(_, actuals), Some(procedure)) = (&*call.kind, &call.interface()) else {
        return Err(refusal());
    };
    let unit = &resolver.program[*procedure];
    let substitutes: Vec<_> =
        unit.dummies.iter().zip(actuals).filter_map(|(&dummy, actual)| Some((dummy, actual.clone()?))).collect();
    // An actual argument has bounds of its own, which are not the dummy's.
    let is_relative = |part: &Value| {
        let array = match &*part.kind {
            ValueKind::Intrinsic("lbound" | "ubound", _, arguments) => arguments[0].as_ref(),
            _ => part.base().filter(|base| base.rank > 0),
        };
        array.is_some_and(|array| substitutes.iter().any(|(_, actual)| actual == array))
    };
    let bound = |expr: &Expr| {
        let bound = resolver.substituted(*procedure, expr, substitutes.clone())?;
        if bound.any(&is_relative) { Err(refusal()) } else { Ok(bound) }
    };
    let bounds = |dimension: &Dimension| {
        let Upper::Given(upper) = &dimension.upper else { return Err(refusal()) };
        Ok([dimension.lower.as_ref().map_or(Ok(Value::integer(1, call.span)), bound)?, bound(upper)?])
    };
    resolver.program[unit.result.ok_or_else(refusal)?].dimensions.iter().map(bounds).collect()
}

pub fn is_data_clause(tag: Tag) -> bool {
    matches!(tag, Tag::Data(_) | Tag::InReduction)
}

/// The entries of a list, with the members of a common block in its place.
pub fn entries(program: &Program, scope: ScopeId, clause: &Clause) -> Result<Vec<Expr>> {
    let mut entries = Vec::new();
    for item in clause.items()? {
        let Some(block) = item.name().filter(|name| name.text.starts_with('/')) else {
            entries.push(item);
            continue;
        };
        let members = program.scopes_from(scope).find_map(|scope| program[scope].commons.get(&block.text));
        let members = members.ok_or_else(|| invalid(item.span, "no common block of this name is declared here"))?;
        let name = |&member: &SymbolId| Token { span: item.span, ..program[member].name.clone() };
        entries.extend(members.iter().map(|member| Expr::new(ExprKind::Name(name(member)), item.span)));
    }
    Ok(entries)
}

/// Private copies hide their originals, so their clauses come last.
pub fn ordered_clauses(directive: &Directive) -> Vec<&Clause> {
    let mut clauses: Vec<_> = directive.clauses.iter().collect();
    clauses.sort_by_key(|clause| clause.head.tag == Tag::Private);
    clauses
}
