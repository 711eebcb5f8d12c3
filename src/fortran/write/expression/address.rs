//! Addresses and views of variables, and the intrinsics that ask about them.

use super::writer::Expressions;
use crate::fortran::error::{Result, invalid};
use crate::fortran::facts::is_addressable;
use crate::fortran::resolve::Value;
use crate::fortran::write::cxx::{Precedence, Text, origin, plain};

/// `address`, or null if the variable does not exist.
pub fn or_null(writer: &mut Expressions, variable: &Value, address: String) -> Result<String> {
    Ok(writer.existence(variable)?.map(|exists| format!("{exists} ? {address} : nullptr")).unwrap_or(address))
}

/// The view learns each stride from the address of the next element.
pub fn view(writer: &mut Expressions, actual: &Value, spelt: &str, has_bounds: bool) -> Result<String> {
    let first = format!("({spelt} *)&{}", writer.element(actual, &origin(actual.rank))?);
    let mut parts = vec![first];
    for (dimension, extent) in writer.extents(actual)?.iter().enumerate() {
        let mut next = origin(actual.rank);
        next[dimension] = 1.into();
        parts.push(format!("{extent}, &{}", writer.element(actual, &next)?));
    }
    let mut text = or_null(writer, actual, Text::library("section", &parts).text)?;
    if has_bounds {
        writer.dims(actual)?.iter().for_each(|dim| text += &format!(", {}", dim.lower));
    }
    Ok(text)
}

/// A target that must not be changed has one too.
pub fn has_address(writer: &mut Expressions, value: &Value) -> Result<bool> {
    Ok(writer.is_variable(value)?
        || (value.rank == 0 && value.root().is_some() && is_addressable(writer.resolver, value)))
}

/// That of the first element, or null for what does not exist.
pub fn address_of(writer: &mut Expressions, value: &Value, spelt: &str) -> Result<String> {
    let address = format!("({spelt} *)&{}", writer.element(value, &origin(value.rank))?);
    Ok(writer.existence(value)?.map_or(address.clone(), |exists| format!("({exists} ? {address} : nullptr)")))
}

/// `associated(pointer, target)`
pub fn points_to(writer: &mut Expressions, pointer: &Value, target: &Value) -> Result<Text> {
    if pointer.rank != target.rank || !has_address(writer, target)? {
        return Err(invalid(target.span, "this cannot be the pointer's target"));
    }
    let spelt = writer.spell(pointer.ty, pointer.span)?;
    let mut operand = |value: &Value| match value.rank {
        0 => address_of(writer, value, &spelt),
        _ => view(writer, value, &spelt, false),
    };
    Ok(Text::library("associated", &[operand(pointer)?, operand(target)?]))
}

pub fn address_in(writer: &mut Expressions, holder: &Value) -> Result<Text> {
    let components = holder.ty.record().map_or(&[][..], |record| &writer.program[record].components);
    let [address] = components[..] else { return Err(invalid(holder.span, "a `type(c_ptr)` is needed here")) };
    writer.spell(holder.ty, holder.span)?;
    let name = plain(&writer.program[address].name.text);
    Ok(Text::primary(format!("{}.{name}", writer.scalar(holder)?.within(Precedence::Postfix))))
}

/// `loc`, `c_loc` and `c_associated`
pub fn address_function(writer: &mut Expressions, value: &Value, name: &str, arguments: &[&Value]) -> Result<Text> {
    if name == "c_associated" {
        let first = address_in(writer, arguments[0])?;
        let is_set = first.binary("!=", &Text::primary("0"));
        let Some(second) = arguments.get(1) else { return Ok(is_set) };
        return Ok(is_set.binary("&&", &first.binary("==", &address_in(writer, second)?)));
    }
    if !has_address(writer, arguments[0])? {
        return Err(invalid(arguments[0].span, "a variable is needed here"));
    }
    if name == "loc" {
        return Ok(Text::primary(address_of(writer, arguments[0], "char")?).prefixed("(long)"));
    }
    let (address, place) =
        (address_of(writer, arguments[0], "char")?, writer.temporary("address", value.ty, &[], value.span)?);
    writer.line(format!("{}.address = (long){address};", place.text));
    Ok(place.element(&[]))
}
