//! The intrinsics whose results hold the elements, or the bytes, of an argument in another order.

use super::dimension::{Along, picked};
use super::reference::Reference;
use super::writer::Expressions;
use crate::fortran::error::Result;
use crate::fortran::resolve::Value;
use crate::fortran::write::cxx::{Index, Precedence, Text, origin};

pub fn extents(writer: &mut Expressions, call @ Reference { value, name, .. }: Reference) -> Result<Vec<Index>> {
    let source = call.required(0)?;
    Ok(match name {
        "transpose" => writer.extents(source)?.into_iter().rev().collect(),
        "spread" => {
            let (copies, others) = (writer.index(call.required(2)?, &[])?, writer.extents(source)?);
            Along::new(writer, call.argument(1), value.rank)?.joined(&copies, &others)
        }
        "reshape" => (0..value.rank as i64).map(|at| writer.listed(call.required(1)?, at)).collect::<Result<_>>()?,
        "pack" => writer.stored(value)?.extents(),
        "unpack" => writer.extents(call.required(1)?)?,
        "transfer" => vec![match call.argument(2) {
            Some(size) => writer.index(size, &[])?,
            None => {
                let each = Index::from(writer.resolver.layout(value.ty, value.span)?.0.max(1) as i64);
                bytes_of(writer, source)?.plus(&each).minus(&1.into()).over(&each)
            }
        }],
        _ => writer.extents(source)?,
    })
}

pub fn element(writer: &mut Expressions, call @ Reference { value, name, at, .. }: Reference) -> Result<Text> {
    let from = match name {
        "transpose" => at.iter().rev().cloned().collect(),
        "spread" => Along::new(writer, call.argument(1), value.rank)?.others(at),
        "reshape" => return reshaped(writer, call),
        "pack" | "unpack" => return Ok(writer.stored(value)?.element(at)),
        "transfer" => return transferred(writer, call),
        _ => return shifted(writer, call),
    };
    writer.element(call.required(0)?, &from)
}

fn reshaped(writer: &mut Expressions, call @ Reference { value, at, .. }: Reference) -> Result<Text> {
    let (source, mut at, mut extents) = (call.required(0)?, at.to_vec(), writer.extents(value)?);
    if let Some(order) = call.argument(3) {
        let order = (0..value.rank as i64)
            .map(|at| Ok(writer.listed(order, at)?.minus(&1.into())))
            .collect::<Result<Vec<_>>>()?;
        [at, extents] = [at, extents].map(|list| order.iter().map(|which| picked(which, &list)).collect());
    }
    let (position, own) = (Index::linear(&at, &extents), writer.extents(source)?);
    let Some(pad) = call.argument(2) else { return writer.element(source, &position.split(&own)) };
    // Only the element that is chosen may be computed.
    let (source, pad, size) = (writer.stored(source)?, writer.stored(pad)?, Index::product(&own));
    let further = position.minus(&size).operation("%", &Index::product(&pad.extents()));
    let is_inside = position.text().binary("<", &size.text());
    Ok(is_inside.choose(&source.element(&position.split(&own)), &pad.element(&further.split(&pad.extents()))))
}

fn bytes_of(writer: &mut Expressions, source: &Value) -> Result<Index> {
    let each = writer.resolver.layout(source.ty, source.span)?.0 as i64;
    Ok(Index::product(&writer.extents(source)?).times(&each.into()))
}

fn transferred(writer: &mut Expressions, call @ Reference { value, at, .. }: Reference) -> Result<Text> {
    let (source, function) = (call.required(0)?, format!("transfer<{}>", writer.spell(value.ty, value.span)?));
    let bytes = bytes_of(writer, source)?;
    if value.rank + source.rank == 0 && bytes == (writer.resolver.layout(value.ty, value.span)?.0 as i64).into() {
        return Ok(Text::library(&function, &[writer.converted(source, source.ty, &[])?]));
    }
    let first = writer.stored(source)?.element(&origin(source.rank));
    let position = at.first().cloned().unwrap_or_default();
    Ok(Text::library(
        &function,
        &[format!("&{}", first.within(Precedence::Prefix)), bytes.to_string(), position.to_string()],
    ))
}

/// `cshift` and `eoshift`
fn shifted(writer: &mut Expressions, call @ Reference { value, name, at, .. }: Reference) -> Result<Text> {
    let source = call.required(0)?;
    let along = Along::new(writer, call.argument(call.arguments.len() - 1), source.rank)?;
    let (extent, others) = (along.own(&writer.extents(source)?), along.others(at));
    let moved = along.own(at).plus(&writer.index(call.required(1)?, &others)?);
    // An element that is shifted out is not read, but the statements that compute it do run.
    let wrapped =
        Index::of(&Text::library("modulo", &[&moved, &extent].map(|own| own.text().prefixed("(long)"))), true);
    let element = writer.element(source, &along.joined(&wrapped, &others))?;
    if name == "cshift" {
        return Ok(element);
    }
    let boundary = match call.argument(2) {
        Some(boundary) => writer.element(boundary, &others)?,
        None if value.ty.is_character() => {
            Text::library(&format!("repeated<{}>", writer.spell(value.ty, value.span)?), &["' '"])
        }
        None => writer.cast(&Text::primary("0"), value.ty, value.span)?,
    };
    Ok(moved.text().binary("==", &wrapped.text()).choose(&element, &boundary))
}
