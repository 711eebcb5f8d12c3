//! Calls, and how actual arguments reach their dummies.

use super::writer::Expressions;
use super::{address, any_rank, character, class, procedure};
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::facts::{Parameter, Passing};
use crate::fortran::resolve::{Callee, Value, ValueKind};
use crate::fortran::write::adapter;
use crate::fortran::write::cxx::{Index, Place, Text, origin};
use crate::fortran::write::parameters::companions;

/// Whether the C++ for an expression may name a variable in it, rather than a value.
fn may_be_variable(value: &Value) -> bool {
    match &*value.kind {
        ValueKind::Literal(_)
        | ValueKind::Text(_)
        | ValueKind::Binary(..)
        | ValueKind::Call(..)
        | ValueKind::Structure(_)
        | ValueKind::Procedure(_) => false,
        _ if value.root().is_some() => true,
        _ => value.children().into_iter().any(may_be_variable),
    }
}

/// Makes the calls with effects that are in `value` now, since its text may be written more than once.
pub fn call_once(writer: &mut Expressions, value: &Value) -> Result<()> {
    match &*value.kind {
        _ if writer.bindings.computed_place(value).is_some() => Ok(()),
        ValueKind::Inlined(..) => writer.stored(value).map(drop),
        ValueKind::Call(..) if value.rank == 0 && writer.resolver.is_impure_call(value) => {
            writer.stored(value).map(drop)
        }
        ValueKind::ImpliedDo(..) => Ok(()),
        _ => value.children().into_iter().try_for_each(|child| call_once(writer, child)),
    }
}

/// `at` is the element for an elemental procedure, and `result` the storage for an array function.
pub fn call(writer: &mut Expressions, call: &Value, at: &[Index], result: Option<&Place>) -> Result<Text> {
    let ValueKind::Call(callee, actuals) = &*call.kind else {
        return Err(invalid(call.span, "this is not a call"));
    };
    let callee = writer.resolver.variant_of(callee, writer.body.at)?;
    let signature = (writer.file.declare_callee)(writer.file, &callee, call, writer.body.at)?;
    if signature.parameters.len() != actuals.len() {
        return Err(invalid(call.span, "this call has another number of arguments than the procedure"));
    }
    let mut arguments: Vec<_> = result.iter().map(|result| result.text.clone()).collect();
    for (parameter, actual) in signature.parameters.iter().zip(actuals) {
        arguments.push(argument(writer, parameter, actual.as_ref(), at)?);
    }
    let hosted =
        signature.hosted.as_ref().ok_or_else(|| unsupported(call.span, "recursion through an internal procedure"))?;
    for (symbol, parameter) in hosted {
        arguments.push(argument(writer, parameter, Some(&writer.resolver.whole(*symbol, call.span)?), &[])?);
    }
    let name = match callee {
        Callee::Held(holder, _) => {
            let ty = adapter::thunk_type(writer.file, &signature, call, writer.body.at)?;
            format!("(({ty}){})", procedure::address(writer, &writer.resolver.whole(holder, call.span)?)?)
        }
        _ => signature.name.clone(),
    };
    Ok(Text::primary(format!("{name}({})", arguments.join(", "))))
}

pub fn argument(
    writer: &mut Expressions,
    parameter: &Parameter,
    actual: Option<&Value>,
    at: &[Index],
) -> Result<String> {
    let Some(actual) = actual else {
        return Ok(format!("nullptr{}", ", 1".repeat(companions(parameter).len())));
    };
    match parameter.passing {
        Passing::Procedure => return procedure::address(writer, actual),
        Passing::AnyRank if actual.ty == parameter.ty => return any_rank::argument(writer, actual),
        _ if parameter.is_polymorphic => return class::argument(writer, parameter, actual, at),
        _ => {}
    }
    let is_element = actual.rank == 0 || !at.is_empty();
    let is_string = is_element
        && actual.ty.is_character()
        && parameter.ty.is_character()
        && matches!(parameter.passing, Passing::String | Passing::Pointer);
    let is_punned = actual.ty != parameter.ty && actual.ty.class().is_some() && parameter.ty.class().is_some();
    if is_punned && parameter.passing == Passing::Pointer && actual.root().is_some() {
        writer.file.puns_types = true;
        let own = argument(writer, &Parameter { ty: actual.ty, ..parameter.clone() }, Some(actual), at)?;
        return Ok(format!("({} *)({own})", writer.spell(parameter.ty, actual.span)?));
    }
    if actual.ty != parameter.ty && !is_string {
        return Err(unsupported(actual.span, "an argument of another type than the procedure takes"));
    }

    if is_string {
        return string_argument(writer, parameter, actual, at);
    }
    let at = if is_element { at.to_vec() } else { origin(actual.rank) };
    let (spelt, is_variable) = (writer.spell(actual.ty, actual.span)?, writer.is_variable(actual)?);
    if !is_element && !is_variable {
        writer.stored(actual)?;
    }
    let text = match parameter.passing {
        Passing::Value => return Ok(writer.element(actual, &at)?.text),
        Passing::Reference if is_element && (is_variable || !parameter.is_written) => {
            // In C++ `(x)` is still `x`, which the procedure may change through another name.
            let element = writer.element(actual, &at)?;
            let is_value = actual.root().is_none() && writer.bindings.computed_place(actual).is_none();
            let is_cast = is_value && may_be_variable(actual);
            return Ok(if is_cast { element.prefixed(&format!("({spelt})")) } else { element }.text);
        }
        Passing::View { has_bounds, .. } => return address::view(writer, actual, &spelt, has_bounds),
        _ if is_element && !is_variable => {
            Text::library("temporary", &[writer.element(actual, &at)?.prefixed(&format!("({spelt})"))]).text
        }
        _ if is_element || !is_variable || writer.is_contiguous(actual)? => {
            format!("({spelt} *)&{}", writer.element(actual, &at)?)
        }
        _ => {
            format!("fortran::packed({}, {}).data", address::view(writer, actual, &spelt, false)?, parameter.is_written)
        }
    };
    if parameter.passing == Passing::Reference {
        return Ok(format!("*{text}"));
    }
    address::or_null(writer, actual, text)
}

/// A dummy of constant length takes the first characters of any string.
fn string_argument(writer: &mut Expressions, parameter: &Parameter, actual: &Value, at: &[Index]) -> Result<String> {
    let (mut chars, has_length) = (character::chars(writer, actual, at)?, parameter.passing == Passing::String);
    if actual.root().is_none() && may_be_variable(actual) {
        chars = character::duplicate(writer, chars);
    }
    let spelt = if has_length { "char".into() } else { writer.spell(parameter.ty, actual.span)? };
    let start = address::or_null(writer, actual, format!("({spelt} *){}", chars.start()))?;
    Ok(if has_length { format!("{start}, {}", chars.length()) } else { start })
}
