//! Variables that have no storage of their own: members of common blocks and `equivalence` sets, and Cray pointees.

use super::writer::Expressions;
use crate::fortran::error::{Result, unsupported};
use crate::fortran::read::SymbolId;
use crate::fortran::resolve::{Overlay, Value};
use crate::fortran::write::cxx::{Dim, Index, Place, Precedence, Style, fixed_dims, nonempty_dims};
use crate::fortran::write::globals::shared_storage;
use crate::source::Span;

fn place_at(pointer: String, dims: Vec<Dim>) -> Place {
    if dims.is_empty() { Place::scalar(format!("{pointer}[0]")) } else { Place::array(pointer, dims, Style::Flat) }
}

/// Notes whether `equivalence` lays another type over the variable.
pub fn note_puns(writer: &mut Expressions, id: SymbolId) {
    let (resolver, scope) = (writer.resolver, &writer.program[writer.program[id].scope]);
    let puns =
        |&other: &SymbolId| resolver.are_equivalenced(id, other) && resolver.type_of(other) != resolver.type_of(id);
    writer.file.puns_types |= writer.program[id].shares_storage()
        && (writer.program[id].cray_pointer.is_some() || scope.names.values().any(puns));
}

/// `storage` is the address of the overlay's first byte.
fn member(writer: &mut Expressions, id: SymbolId, storage: &str, overlay: &Overlay, span: Span) -> Result<Place> {
    let (name, spelt) =
        (writer.body.fresh(&writer.program[id].name.text), writer.spell(writer.resolver.type_of(id)?, span)?);
    writer.body.declare(format!("{spelt} *{name} = ({spelt} *)({storage} + {});", overlay.offsets[&id]));
    note_puns(writer, id);
    Ok(place_at(name, fixed_dims(writer.resolver, id)?))
}

/// One of a module or a common block, as a device procedure sees it.
pub fn global(writer: &mut Expressions, id: SymbolId, span: Span) -> Result<Place> {
    let (symbol, overlay) = (&writer.program[id], writer.resolver.overlay(id)?);
    if symbol.common.is_some()
        && (symbol.is_indirect() || !overlay.offsets.keys().any(|&own| writer.program[own].is_declared()))
    {
        return Err(unsupported(span, format_args!("`{}` of a common block, in a procedure,", symbol.name.spelling))
            .help("name the block in `!$acc declare create` or `!$omp declare target` here"));
    }
    let storage = shared_storage(writer.file, id, writer.function.at)?;
    writer.in_prologue(|writer| member(writer, id, &storage, &overlay, span))
}

/// One of a device procedure's own.
pub fn local(writer: &mut Expressions, id: SymbolId) -> Result<Place> {
    let (name, overlay) = (&writer.program[id].name, writer.resolver.overlay(id)?);
    if overlay.later_sets.is_none() || overlay.offsets.keys().any(|&own| writer.resolver.is_saved(own)) {
        return Err(unsupported(
            name.span,
            format_args!("`{}`, which shares its storage with a saved variable or a result,", name.spelling),
        ));
    }
    let first = overlay.offsets.keys().next().copied().unwrap_or(id);
    if !writer.bindings.overlays.contains_key(&first) {
        let storage = writer.body.fresh(&format!("{}_storage", name.text));
        writer.body.declare(format!("long {storage}[{}];", overlay.bytes.div_ceil(8).max(1)));
        writer.bindings.overlays.insert(first, storage);
    }
    writer.file.puns_types = true;
    let storage = format!("(char *){}", writer.bindings.overlays[&first]);
    member(writer, id, &storage, &overlay, name.span)
}

/// Those of a pointee in a region, as the host worked them out when its procedure started.
pub fn host_dims(writer: &mut Expressions, id: SymbolId, span: Span) -> Result<Vec<Dim>> {
    if let Some(dims) = nonempty_dims(writer.resolver, id) {
        return Ok(dims);
    }
    let (symbol, name) =
        (&writer.program[id], writer.function.visible_name(id).filter(|_| writer.function.site().is_some()));
    let name = name.ok_or_else(|| unsupported(span, "this pointee, whose bounds are not constants,"))?;
    let dim = |at: usize| {
        let is_open = symbol.is_assumed_size() && at == symbol.dimensions.len();
        let mut ask = |inquiry: &str| writer.host_value(format!("{inquiry}({name}, {at})"));
        let extent = if is_open { i64::from(i32::MAX).into() } else { Index::count(ask("size"), false) };
        Dim { extent, lower: Index::named(ask("lbound"), false) }
    };
    Ok((1..=symbol.dimensions.len()).map(dim).collect())
}

/// A pointee is wherever its pointer leads at the moment.
pub fn pointee(writer: &mut Expressions, value: &Value, pointer: SymbolId, dims: Vec<Dim>) -> Result<Place> {
    let address = writer.scalar(&writer.resolver.whole(pointer, value.span)?)?;
    writer.file.puns_types = true;
    Ok(place_at(format!("(({} *){})", writer.spell(value.ty, value.span)?, address.within(Precedence::Prefix)), dims))
}
