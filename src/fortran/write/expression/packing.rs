//! `pack` and `unpack`. Both need, for each element that a mask selects, the number of those before it.

use super::reference::Reference;
use super::writer::Expressions;
use crate::fortran::error::Result;
use crate::fortran::resolve::{Ty, Value};
use crate::fortran::write::cxx::{Dim, Index, Place, Text};

/// Under `kernels` the elements are cut into runs of about this length, or into this many longer ones.
const RUN_LENGTH: i64 = 32;
const MOST_RUNS: i64 = 16384;

/// Is given an element's position, and the number of selected ones before it.
type Action<'a> = &'a dyn Fn(&mut Expressions, &[Index], &Index) -> Result<()>;

/// The whole result.
pub fn stored(writer: &mut Expressions, call @ Reference { value, name, .. }: Reference) -> Result<Place> {
    call.arguments.iter().flatten().try_for_each(|argument| writer.prepare(argument, None))?;
    let (source, mask, filler) = (call.required(0)?, call.required(1)?, call.argument(2));
    let extents = writer.extents(if name == "pack" { source } else { mask })?;
    let room = match filler {
        _ if name == "unpack" => extents.clone(),
        Some(vector) => writer.extents(vector)?,
        None => vec![Index::product(&extents)],
    };
    let place = writer.temporary(&format!("{name}ed"), value.ty, &room, value.span)?;
    filler.map(|filler| writer.copy_into(&place, filler, None)).transpose()?;
    let count = for_each_selected(writer, mask, &extents, &|writer, at, before| {
        let (to, from) =
            if name == "pack" { (std::slice::from_ref(before), at) } else { (at, std::slice::from_ref(before)) };
        let element = writer.element(source, from)?;
        writer.line(format!("{} = {element};", place.element(to)));
        Ok(())
    })?;
    Ok(if filler.is_some() { place } else { Place { dims: vec![Dim::of(count)], ..place } })
}

/// Gives the number of them. In parallel, each run is counted, the counts are added up, and each run is walked again.
fn for_each_selected(writer: &mut Expressions, mask: &Value, extents: &[Index], action: Action) -> Result<Index> {
    let (total, zero, span) = (Index::product(extents), Text::primary("0"), mask.span);
    if !writer.takes_scratch(&total) {
        let count = writer.named("selected", Ty::LONG, &zero, span)?.text;
        writer.for_each_in_order(extents, |writer, at| step(writer, mask, at, &count, action))?;
        return Ok(Index::count(count, true));
    }
    let wanted = total.over(&RUN_LENGTH.into()).plus(&1.into());
    let runs = [Index::count(
        Text::library("min", &[wanted.text().prefixed("(long)").text, format!("{MOST_RUNS}L")]).text,
        false,
    )];
    let (length, starts) = (total.over(&runs[0]).plus(&1.into()), writer.temporary("starts", Ty::LONG, &runs, span)?);
    let walk = |writer: &mut Expressions, run: &Index, count: &str, action: Action| {
        writer.for_each(std::slice::from_ref(&length), "", |writer, offset| {
            let position = run.times(&length).plus(&offset[0]);
            writer.block(&format!("if ({position} < {total})"), |writer| {
                step(writer, mask, &position.split(extents), count, action)
            })
        })
    };
    writer.for_each(&runs, "", |writer, run| {
        let count = writer.named("in_run", Ty::LONG, &zero, span)?.text;
        walk(writer, &run[0], &count, &|_, _, _| Ok(()))?;
        writer.line(format!("{} = {count};", starts.element(run)));
        Ok(())
    })?;
    let count = writer.named("selected", Ty::LONG, &zero, span)?.text;
    writer.for_each_in_order(&runs, |writer, run| {
        writer.line(format!("{count} += {0}; {0} = {count} - {0};", starts.element(run)));
        Ok(())
    })?;
    writer.for_each(&runs, "", |writer, run| {
        let before = writer.named("before", Ty::LONG, &starts.element(run), span)?.text;
        walk(writer, &run[0], &before, action)
    })?;
    Ok(Index::count(count, true))
}

fn step(writer: &mut Expressions, mask: &Value, at: &[Index], count: &str, action: Action) -> Result<()> {
    writer.under_mask(Some(mask), at, |writer| {
        action(writer, at, &Index::named(count, true))?;
        writer.line(format!("{count}++;"));
        Ok(())
    })
}
