//! Alias analysis: which designators may share storage, and whether an assignment may change a value that it reads.

use crate::fortran::read::{Attribute, Blocks, ExprKind, Memory, Node, NodeKind, Program, ScopeKind, SymbolId};
use crate::fortran::resolve::{Callee, Family, Resolver, Subscript, Value, ValueKind};

/// The variable and the components that lead to a designator, without its subscripts.
pub fn symbol_path(value: &Value) -> Vec<SymbolId> {
    let mut symbols: Vec<_> = value.prefixes().filter_map(Value::symbol).collect();
    symbols.reverse();
    symbols
}

/// Whether one of the two designators may be a part of the other.
pub fn are_related(left: &Value, right: &Value) -> bool {
    symbol_path(left).iter().zip(symbol_path(right)).all(|(left, right)| *left == right)
}

/// Every subscript, bound and stride in a designator.
pub fn subscripts_of(designator: &Value) -> impl Iterator<Item = &Value> {
    let subscripted =
        designator.prefixes().filter(|part| matches!(*part.kind, ValueKind::Subscript(..) | ValueKind::Substring(..)));
    subscripted.flat_map(|part| part.children().split_off(1))
}

pub fn has_vector_subscript(designator: &Value) -> bool {
    let is_vector = |subscript: &Subscript| matches!(subscript, Subscript::Index(index) if index.rank > 0);
    designator.prefixes().any(|part| matches!(&*part.kind, ValueKind::Subscript(_, own) if own.iter().any(is_vector)))
}

/// Whether each element of one designator is the same element of the other, or no element of it at all.
fn are_in_step(left: &Value, right: &Value) -> bool {
    let agree = |(left, right): (&Subscript, &Subscript)| {
        (left.is_scalar() && right.is_scalar()) || (left == right && matches!(left, Subscript::Triplet(_)))
    };
    match (&*left.kind, &*right.kind) {
        (ValueKind::Subscript(left, own), ValueKind::Subscript(right, other)) => {
            own.iter().zip(other).all(agree) && are_in_step(left, right)
        }
        (ValueKind::Subscript(array, own), _) => {
            own.iter().all(|own| *own == Subscript::Triplet([None, None, None])) && are_in_step(array, right)
        }
        (_, ValueKind::Subscript(..)) => are_in_step(right, left),
        _ => {
            left.symbol() == right.symbol()
                && left.base().zip(right.base()).is_none_or(|(left, right)| are_in_step(left, right))
        }
    }
}

/// The variable that an associate name from outside the function comes from.
pub fn origin_of(resolver: &Resolver, value: &Value) -> Value {
    let selector =
        value.root().and_then(|root| resolver.selector(root).ok()).filter(|selector| selector.root().is_some());
    selector.map_or_else(|| value.clone(), |selector| origin_of(resolver, &selector))
}

/// Whether a variable or a component on the way to the designator has one of the attributes.
fn passes_through(resolver: &Resolver, value: &Value, attributes: &[Attribute]) -> bool {
    let symbols = [symbol_path(value), symbol_path(&origin_of(resolver, value))].concat();
    symbols.iter().any(|&id| attributes.iter().any(|&own| resolver.program[id].has(own)))
}

/// A Cray pointer may hold the address of anything.
fn is_pointee(resolver: &Resolver, value: &Value) -> bool {
    origin_of(resolver, value).root().is_some_and(|root| resolver.program[root].cray_pointer.is_some())
}

/// Whether a pointer or `equivalence` can reach the designator.
pub fn is_addressable(resolver: &Resolver, value: &Value) -> bool {
    passes_through(resolver, value, &[Attribute::Pointer, Attribute::Target, Attribute::Equivalenced])
        || is_pointee(resolver, value)
}

pub fn may_overlap(resolver: &Resolver, left: &Value, right: &Value) -> bool {
    let is_target = |value| passes_through(resolver, value, &[Attribute::Pointer, Attribute::Target]);
    let may_be_alias = |value| passes_through(resolver, value, &[Attribute::Pointer, Attribute::Dummy]);
    let [first, second] = [left, right].map(|value| origin_of(resolver, value));
    are_related(&first, &second)
        || (is_target(left) && is_target(right) && (may_be_alias(left) || may_be_alias(right)))
        || first.root().zip(second.root()).is_some_and(|(first, second)| resolver.are_equivalenced(first, second))
        || is_pointee(resolver, left)
        || is_pointee(resolver, right)
}

/// Whether assigning to an element of `target` may change what `value` gives for a later one. `is_aligned` says that
/// each element of the value goes with the same element of the target. A part that `is_stored` cannot change.
pub fn conflicts(
    resolver: &Resolver,
    target: &Value,
    value: &Value,
    is_aligned: bool,
    is_stored: &impl Fn(&Value) -> bool,
) -> bool {
    let any = |parts: Vec<&Value>, is_aligned| {
        parts.into_iter().any(|part| conflicts(resolver, target, part, is_aligned, is_stored))
    };
    match &*value.kind {
        _ if is_stored(value) => false,
        _ if value.root().is_some() => {
            let is_safe = is_aligned && value.rank > 0 && are_in_step(target, value);
            (may_overlap(resolver, target, value) && !is_safe) || any(subscripts_of(value).collect(), false)
        }
        ValueKind::Intrinsic(_, Family::Inquiry, _) => false,
        ValueKind::Call(callee, _) => {
            let program = resolver.program;
            let is_internal = match *callee {
                Callee::Known(procedure) => program.is_internal(procedure),
                Callee::Held(..) => true,
                Callee::External(..) | Callee::Bound(_) => false,
            };
            origin_of(resolver, target).root().is_some_and(|root| is_internal || program.is_global(root))
                || is_addressable(resolver, target)
                || any(value.children(), is_aligned && !resolver.is_array_function(value))
        }
        ValueKind::Intrinsic(_, Family::Elemental, _)
        | ValueKind::Paren(_)
        | ValueKind::Convert(_)
        | ValueKind::Unary(..)
        | ValueKind::Binary(..) => any(value.children(), is_aligned),
        _ => any(value.children(), false),
    }
}

/// For `forall`: whether `value` may read any of the target's array but the element that is assigned.
pub fn reads_other(resolver: &Resolver, target: &Value, value: &Value, is_stored: &impl Fn(&Value) -> bool) -> bool {
    let is_opaque = matches!(*value.kind, ValueKind::Call(..) | ValueKind::Intrinsic(_, Family::Inquiry, _));
    match () {
        () if value == target && target.rank == 0 => false,
        () if is_opaque || value.root().is_some() => conflicts(resolver, target, value, false, is_stored),
        () => value.children().into_iter().any(|child| reads_other(resolver, target, child, is_stored)),
    }
}

/// Whether a region may change this pointer component of a mapped object. No kernel may then take the host's word
/// for its target, so it must be a type that no other file can use.
pub fn is_reassociated_by_regions(program: &Program, component: SymbolId) -> bool {
    let symbol = &program[component];
    let unit = &program[program.unit_of(symbol.scope)];
    let assigns = |node: &Node| match &node.kind {
        NodeKind::Memory(Memory::Point(pointer, _), _) => {
            matches!(&*pointer.kind, ExprKind::Component(_, name) if name.text == symbol.name.text)
        }
        _ => false,
    };
    let is_region_that_assigns = |at: usize| {
        let is_region = program.directive(at).is_some_and(|own| own.is_compute());
        let mut found = false;
        if is_region && let Ok(region) = Blocks::new(program, at..unit.statements.end).node() {
            region.walk(&mut |node| found |= assigns(node));
        }
        found
    };
    let is_candidate = symbol.has(Attribute::Pointer) && symbol.dimensions.is_empty() && unit.kind != ScopeKind::Module;
    is_candidate && unit.statements.clone().any(is_region_that_assigns)
}
