//! The definitions and uses in clauses, and in the statements that hold no others.

use super::alias::{has_vector_subscript, subscripts_of};
use super::clauses::{PrivateItem, Privatisation};
use super::operands::{
    Assignment, entries, is_data_clause, is_null, ordered_clauses, resolve_assignment, without_bounds,
};
use super::uses::Uses;
use crate::directive::{Construct, Modifier, Tag, Takes};
use crate::fortran::error::Result;
use crate::fortran::prescan::{Token, span_of};
use crate::fortran::read::{Argument, Attribute, Clause, Directive, Expr, Memory, SymbolId, parse, split, words};
use crate::fortran::resolve::{Ty, Value, ValueKind};

/// `is_masked` is for the statements of `where`, which cannot allocate.
pub fn assignment(uses: &mut Uses, target: &Expr, value: &Expr, is_masked: bool) {
    let function = uses.function;
    match uses.checked(resolve_assignment(function.resolver, uses.at, target, value)) {
        Some(Assignment::Intrinsic(target, value)) => {
            // Only an allocatable that device code declares can take the value's shape there.
            let is_new = |id: SymbolId| {
                function.site().is_none() || function.program[function.program[id].scope].statements.start > function.at
            };
            if function.resolver.variable_has(&target, Attribute::Allocatable)
                && value.rank == target.rank
                && !is_masked
            {
                let own = target.variable().filter(|&id| function.declares(id, &uses.locals) && is_new(id));
                uses.usage.reassociated.extend(own);
            }
            uses.write(&target);
            uses.read(&value);
            uses.read(&target);
        }
        Some(Assignment::Defined(call)) => uses.read(&call),
        None => {}
    }
}

pub fn subroutine(uses: &mut Uses, callee: &Expr) {
    let Some(call) = uses.checked(uses.function.resolver.subroutine_call(uses.scope(), callee)) else { return };
    match (&*call.kind, &call.children()[..]) {
        (ValueKind::Intrinsic("c_f_pointer", ..), [address, pointer, shape @ ..]) => {
            shape.iter().chain([address]).for_each(|argument| uses.read(argument));
            return uses.reassociate(pointer);
        }
        (ValueKind::Intrinsic("mvbits", ..), [.., target, _]) => uses.write(target),
        _ => {}
    }
    uses.read(&call);
}

pub fn memory(uses: &mut Uses, action: &Memory) {
    match action {
        Memory::Point(pointer, target) if is_null(uses.function.program, uses.scope(), target) => {
            reassociate(uses, pointer);
        }
        Memory::Point(pointer, target) => {
            let Some(target) = uses.resolve(target) else { return };
            uses.read(&target);
            // What is written through a pointer is written to its target.
            let is_written =
                |pointer: &Value| pointer.variable().is_none_or(|id| uses.function.usage.written.contains(&id));
            if uses.function.resolver.value(uses.scope(), without_bounds(pointer).0).is_ok_and(|own| is_written(&own)) {
                uses.write(&target);
            }
            reassociate(uses, pointer);
        }
        Memory::Nullify(list) | Memory::Allocate(list) | Memory::Deallocate(list) => {
            let has = |keyword| list.iter().any(|own| own.keyword.as_deref() == Some(keyword));
            for object in list.iter().filter(|own| own.keyword.is_none()) {
                let is_new = matches!(action, Memory::Allocate(_)) && !has("source");
                reassociate(uses, &object.value).filter(|_| is_new).into_iter().for_each(|ty| uses.initialise(ty));
            }
            for Argument { keyword, value } in list {
                match keyword.as_deref() {
                    Some("source") => uses.read_all([value]),
                    Some("stat" | "errmsg") if has("stat") => {
                        uses.resolve(value).iter().for_each(|variable| uses.write(variable));
                        uses.read_all([value]);
                    }
                    _ => {}
                }
            }
        }
    }
}

/// `object` may have bounds. Gives its type.
fn reassociate(uses: &mut Uses, object: &Expr) -> Option<Ty> {
    let (object, bounds) = without_bounds(object);
    uses.read_all(bounds.iter().map(|bound| &bound.value));
    let value = uses.resolve(object)?;
    uses.reassociate(&value);
    Some(value.ty)
}

/// Declares the names of a `block` or an `associate` construct.
pub fn open_scope(uses: &mut Uses) {
    let function = uses.function;
    for id in function.program.construct_names(uses.scope()) {
        let selector = match function.resolver.selector(id) {
            Ok(selector) => selector,
            Err(_) => {
                uses.create(id);
                uses.declare(id);
                continue;
            }
        };
        let Some(root) = selector.root().filter(|_| !has_vector_subscript(&selector)) else {
            uses.read(&selector);
            uses.declare(id);
            continue;
        };
        if selector.base().is_none() || !function.is_hoistable(root, &uses.locals) {
            uses.mention(root);
        }
        for subscript in subscripts_of(&selector) {
            if !function.is_launch_invariant(subscript, &uses.locals) {
                uses.read(subscript);
            }
        }
        uses.locals.0.push((id, Some(selector)));
    }
}

/// The host evaluates the expressions on the launcher's own directive, which `is_root` says that this is.
pub fn directive(uses: &mut Uses, directive: &Directive, is_root: bool) {
    if directive.has(Construct::Cache) || (directive.has(Construct::Allocate) && directive.argument.is_some()) {
        listed_variables(uses, &directive.own_clause());
    }
    if directive.has(Construct::Wait) && !is_root {
        directive.argument.iter().for_each(|queues| operands(uses, queues));
    }
    for clause in ordered_clauses(directive).into_iter().filter(|clause| clause.argument.is_some()) {
        let outcome = self::clause(uses, clause, is_root);
        uses.checked(outcome);
    }
}

pub fn clause(uses: &mut Uses, clause: &Clause, is_root: bool) -> Result<()> {
    let (function, scope, tag) = (uses.function, uses.scope(), clause.head.tag);
    match tag {
        Tag::DevicePointer | Tag::HasDeviceAddress if is_root => {
            for value in function.device_variables(clause)? {
                uses.facts.named.extend(value.root());
                if tag == Tag::DevicePointer && function.is_c_address(&value) {
                    uses.usage.privatised.extend(value.root());
                    uses.read(&value);
                } else {
                    uses.usage.on_device.extend(value.root());
                    uses.capture(&value);
                }
            }
        }
        _ if is_root && is_data_clause(tag) && clause.modifier(Modifier::Iterator).is_none() => {
            for entry in entries(function.program, scope, clause)? {
                if let Some(value) =
                    function.resolver.value(scope, &entry).ok().filter(|own| function.is_named_scalar(own))
                {
                    uses.facts.named.extend(value.root());
                    uses.read(&value);
                }
            }
        }
        Tag::Private | Tag::Firstprivate | Tag::Lastprivate | Tag::Reduction => private_items(uses, clause, is_root)?,
        Tag::Linear => {
            let parts = split(clause.tokens(), ":");
            parts.iter().skip(1).filter(|_| !is_root).for_each(|step| operands(uses, step));
            private_items(uses, &clause.with_list(parts.first().copied().unwrap_or_default()), is_root)?;
        }
        Tag::Copyprivate => listed_variables(uses, clause),
        Tag::Shared | Tag::TaskReduction | Tag::InReduction => {
            function.written_scalars(scope, clause)?.iter().for_each(|value| uses.read(value));
        }
        _ if is_root => {}
        Tag::Schedule | Tag::DistSchedule => {
            split(clause.modifiers_and_list().1, ",").iter().skip(1).for_each(|chunk| operands(uses, chunk))
        }
        _ if clause.takes == Takes::Expressions => operands(uses, clause.tokens()),
        _ => {}
    }
    Ok(())
}

/// Expressions between commas and colons. What does not resolve is a keyword.
fn operands(uses: &mut Uses, tokens: &[Token]) {
    for part in split(tokens, ",").into_iter().flat_map(|operand| split(operand, ":")) {
        let value = parse(part, span_of(tokens)).and_then(|expr| uses.function.resolver.value(uses.scope(), &expr));
        value.iter().for_each(|value| uses.read(value));
    }
}

/// A list that names storage and accesses none of it.
fn listed_variables(uses: &mut Uses, clause: &Clause) {
    for entry in entries(uses.function.program, uses.scope(), clause).unwrap_or_default() {
        uses.resolve(&entry).iter().for_each(|value| match &*value.kind {
            ValueKind::Subscript(..) => value.children().into_iter().for_each(|part| uses.read(part)),
            _ => uses.read(value),
        });
    }
}

fn private_items(uses: &mut Uses, clause: &Clause, is_root: bool) -> Result<()> {
    let (function, scope) = (uses.function, uses.scope());
    for entry in entries(function.program, scope, clause)? {
        let PrivateItem { value, root, how, hides_original } =
            function.private_item(clause, function.resolver.value(scope, &entry)?, is_root, &uses.locals)?;
        uses.private.extend(hides_original.then_some(root));
        if matches!(how, Privatisation::Listed | Privatisation::Counter | Privatisation::NewArray) {
            uses.usage.privatised.extend(value.variable());
        }
        if clause.head.tag == Tag::Reduction {
            uses.usage.calls |=
                function.resolver.user_definition(scope, &reduction_name(clause), value.ty, false).is_some();
        }
        if !matches!(clause.head.tag, Tag::Private | Tag::Firstprivate) {
            uses.write(&value);
        }
        match how {
            Privatisation::Listed => {
                uses.usage.flat.extend(value.prefixes().filter(|own| own.rank > 0).filter_map(Value::symbol));
                uses.read(&value);
                for part in function.owned_parts(&value)?.iter().filter(|_| function.site().is_some()) {
                    uses.usage.flat.extend(part.symbol().filter(|_| part.rank > 0));
                    uses.capture(part);
                }
            }
            Privatisation::Pointer => uses.read(&value),
            Privatisation::NewArray | Privatisation::NewPointer => {
                uses.usage.follows_pointers |= how == Privatisation::NewPointer;
                uses.declare(root);
            }
            Privatisation::Counter | Privatisation::SamePointer => {}
        }
    }
    Ok(())
}

/// The operator or the identifier in a `reduction` clause.
fn reduction_name(clause: &Clause) -> String {
    split(clause.modifiers_and_list().0, ",").pop().map(words).unwrap_or_default()
}
