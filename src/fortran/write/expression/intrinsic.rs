//! The intrinsic functions that need no loop.

use super::reference::Reference;
use super::writer::Expressions;
use super::{address, any_rank, character, class, rearranged, reduce};
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::read::{Attribute, Class};
use crate::fortran::resolve::{ANY_RANK, Family, Ty, Value};
use crate::fortran::write::cxx::{Dim, Index, Text, literal, origin};

pub fn intrinsic(writer: &mut Expressions, family: Family, call: Reference) -> Result<Text> {
    let (Reference { value, name, at, .. }, given) = (call, call.value.children());
    match family {
        Family::Elemental if given[0].ty.is_character() && name != "merge" => character::string_function(writer, call),
        Family::Address => address::address_function(writer, value, name, &given),
        Family::Elemental => elemental(writer, value, name, &given, at),
        Family::Inquiry => inquiry(writer, value, name, &given, at),
        Family::Reducing => reduce::reduction(writer, call),
        Family::Rearranging => rearranged::element(writer, call),
        Family::Runtime => {
            let texts = given.iter().map(|argument| Ok(writer.scalar(argument)?.text)).collect::<Result<Vec<_>>>()?;
            let kind = if texts.is_empty() { "" } else { "(acc_device_t)" };
            let texts: String = texts.iter().map(|text| format!("({text})")).collect();
            Ok(Text::primary(format!("{name}({kind}{texts})")))
        }
        Family::Subroutine => Err(invalid(value.span, format!("`{name}` is a subroutine"))),
    }
}

fn elemental(writer: &mut Expressions, value: &Value, name: &str, arguments: &[&Value], at: &[Index]) -> Result<Text> {
    let is_boz = |argument: &Value| argument.ty == Ty::Number(Class::Integer, 16) && argument.root().is_none();
    let usual = arguments.iter().find(|argument| !is_boz(argument)).map_or(Ty::INT, |argument| argument.ty);
    let mut texts = Vec::new();
    for argument in arguments {
        let ty = match name {
            "cmplx" => Ty::Number(Class::Real, value.ty.kind()),
            _ if is_boz(argument) => usual,
            _ => argument.ty,
        };
        if writer.resolver.variable_has(argument, Attribute::Optional) && matches!(name, "cmplx" | "ishftc") {
            return Err(unsupported(argument.span, format_args!("an optional argument of `{name}`")));
        }
        let is_operator = matches!(name, "merge" | "iand" | "ior" | "ieor" | "not") && !is_boz(argument);
        texts.push(if is_operator { writer.element(argument, at)? } else { writer.converted(argument, ty, at)? });
    }
    let text = match (name, &texts[..]) {
        ("merge", [yes, no, mask]) => return Ok(mask.choose(yes, no)),
        ("iand", [left, right]) => left.binary("&", right),
        ("ior", [left, right]) => left.binary("|", right),
        ("ieor", [left, right]) => left.binary("^", right),
        ("not", [only]) => only.prefixed("~"),
        ("mod", [left, right]) if value.ty.class() == Some(Class::Integer) => left.binary("%", right),
        ("nint", _) => Text::library("anint", &texts),
        ("isnan" | "ieee_is_nan", _) => Text::library("is_nan", &texts),
        ("ieee_is_finite", _) => Text::library("is_finite", &texts),
        ("maskl" | "maskr", [count]) => Text::library(name, &[count.text.clone(), (8 * value.ty.kind()).to_string()]),
        _ => Text::library(name, &texts),
    };
    let is_counted = matches!(name, "maskl" | "maskr" | "popcnt" | "poppar" | "leadz" | "trailz" | "exponent");
    let keeps_type =
        value.ty == usual || matches!(name, "abs" | "aimag" | "cmplx") || value.ty.class() == Some(Class::Logical);
    if keeps_type && !is_counted { writer.narrowed(text, value) } else { writer.cast(&text, value.ty, value.span) }
}

fn inquiry(writer: &mut Expressions, value: &Value, name: &str, arguments: &[&Value], at: &[Index]) -> Result<Text> {
    let refusal = || unsupported(value.span, format_args!("`{name}` with these arguments"));
    let answers: Vec<Index> = match (name, arguments) {
        ("same_type_as" | "extends_type_of", [object, mold]) => {
            return class::type_test(writer, object, mold, name == "extends_type_of");
        }
        (_, [array, ..]) if array.rank == ANY_RANK && name != "present" && writer.resolver.fold(value).is_none() => {
            let answer = any_rank::inquiry(writer, name, arguments)?.ok_or_else(refusal)?;
            return writer.cast(&answer, value.ty, value.span);
        }
        ("is_contiguous", [array]) if writer.is_variable(array)? => {
            let spelt = writer.spell(array.ty, array.span)?;
            return Ok(Text::library(name, &[address::view(writer, array, &spelt, false)?]));
        }
        ("c_sizeof" | "sizeof", [object]) if !writer.resolver.is_polymorphic(object) => {
            let bytes = writer.resolver.layout(object.ty, object.span)?.0 as i64;
            vec![Index::product(&writer.extents(object)?).times(&bytes.into())]
        }
        ("present" | "allocated" | "associated", [only]) => {
            let is_ambiguous = only
                .variable()
                .is_some_and(|id| writer.program[id].has(Attribute::Optional) && writer.program[id].is_indirect());
            let exists = writer
                .place_of(only)?
                .and_then(|place| writer.test_of(place))
                .filter(|_| !is_ambiguous || name != "present");
            return exists.map(Text::primary).ok_or_else(refusal);
        }
        ("associated", [pointer, target]) => return address::points_to(writer, pointer, target),
        ("len", [string]) => vec![character::chars(writer, string, &origin(string.rank))?.length().clone()],
        ("size", [array]) => vec![Index::product(&writer.extents(array)?)],
        ("size" | "shape", [array, ..]) => writer.extents(array)?.iter().map(Index::clamped).collect(),
        ("lbound" | "ubound", [array, ..]) => bounds(writer, array, name)?,
        _ => {
            let constant = writer.resolver.fold(value).and_then(|constant| constant.scalar()).ok_or_else(refusal)?;
            return writer.cast(&literal(constant, value.ty), value.ty, value.span);
        }
    };
    let which = match arguments.get(1) {
        Some(dimension) => writer.index(dimension, &[])?.minus(&1.into()),
        None => at.first().cloned().unwrap_or_default(),
    };
    let answer = match which.constant() {
        Some(which) => {
            answers.get(which as usize).ok_or_else(|| invalid(value.span, "the array has no such dimension"))?.text()
        }
        None => Text::library("pick", &[&[which], &answers[..]].concat()),
    };
    writer.cast(&answer, value.ty, value.span)
}

/// Only a whole array has lower bounds other than 1, and only in a dimension that is not empty.
pub fn bounds(writer: &mut Expressions, array: &Value, name: &str) -> Result<Vec<Index>> {
    let dims = match array.is_whole() {
        true => writer.dims(array)?,
        false => writer.extents(array)?.into_iter().map(Dim::of).collect(),
    };
    let bound = |Dim { lower, extent }: &Dim| match (lower.constant(), name) {
        (Some(1), "lbound") => 1.into(),
        (Some(1), _) => extent.clamped(),
        _ => Index::of(&Text::library(name, &[lower, extent]), lower.varies || extent.varies),
    };
    Ok(dims.iter().map(bound).collect())
}
