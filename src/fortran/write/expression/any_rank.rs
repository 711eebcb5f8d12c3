//! Assumed-rank dummies. Each is a view of the greatest rank, whose further dimensions have one element.

use super::address;
use super::writer::Expressions;
use crate::fortran::error::{Result, unsupported};
use crate::fortran::read::SymbolId;
use crate::fortran::resolve::{ANY_RANK, Value};
use crate::fortran::write::cxx::{Dim, Index, Place, Style, Text};

fn name_of(writer: &mut Expressions, dummy: &Value) -> Result<String> {
    writer.place_of(dummy)?.map(|place| place.text).ok_or_else(|| unsupported(dummy.span, "this assumed-rank variable"))
}

/// The view, then the rank.
pub fn argument(writer: &mut Expressions, actual: &Value) -> Result<String> {
    if actual.rank == ANY_RANK {
        return name_of(writer, actual).map(|name| format!("{name}, {name}_RANK"));
    }
    if !writer.is_variable(actual)? {
        writer.stored(actual)?;
    }
    let spelt = writer.spell(actual.ty, actual.span)?;
    let view = if actual.rank == 0 {
        address::address_of(writer, actual, &spelt)?
    } else {
        address::view(writer, actual, &spelt, false)?
    };
    Ok(format!("{}, {}", Text::library("any_rank", &[view]), actual.rank))
}

/// `None` for an inquiry that has no answer here.
pub fn inquiry(writer: &mut Expressions, name: &str, arguments: &[&Value]) -> Result<Option<Text>> {
    let own = name_of(writer, arguments[0])?;
    Ok(match (name, arguments) {
        ("rank", _) => Some(Text::primary(format!("{own}_RANK"))),
        ("size", [_]) => Some(Text::library("size", &[own])),
        ("size" | "ubound", [_, dimension]) => {
            Some(Text::library("extent", &[own, writer.index(dimension, &[])?.minus(&1.into()).to_string()]))
        }
        ("lbound", [_, _]) => Some(Text::primary("1")),
        _ => None,
    })
}

/// What the associate name of a `rank` case stands for.
pub fn ranked(writer: &mut Expressions, id: SymbolId, selector: &Value) -> Result<Place> {
    let (own, rank) = (name_of(writer, selector)?, writer.resolver.rank_of(id)?);
    if rank == ANY_RANK {
        return Ok(Place::scalar(own));
    }
    let (name, spelt) = (writer.body.fresh(&writer.program[id].name.text), writer.spell(selector.ty, selector.span)?);
    writer.body.declare(format!("fortran::Section<{spelt}, {0}> {name} = fortran::ranked<{0}>({own});", rank.max(1)));
    let dims = (0..rank).map(|at| Dim::of(Index::count(format!("fortran::extent({name}, {at})"), true))).collect();
    Ok(if rank == 0 { Place::scalar(format!("{name}(1)")) } else { Place::array(name, dims, Style::Section) })
}
