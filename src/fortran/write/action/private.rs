//! What private copies need beyond their bytes: default values, and storage for their allocatable components.
//!
//! Each such component is a private array beside its object, unless device code allocates it. Then it is on the heap.

use super::heap;
use crate::fortran::error::{Result, unsupported};
use crate::fortran::facts::StartedCopy;
use crate::fortran::resolve::Value;
use crate::fortran::write::cxx::{Dim, Place};
use crate::fortran::write::expression::{Expressions, initial, storage};

fn is_on_heap(writer: &Expressions, part: &Value) -> bool {
    part.symbol().is_some_and(|id| writer.function.is_reassociated(id))
}

/// The host's components, as the captures that the clause must name beside `object`.
pub fn companions(writer: &mut Expressions, object: &Value) -> Result<Vec<Place>> {
    let mut parts = writer.function.owned_parts(object)?;
    let is_the_hosts =
        writer.function.site().is_some() && object.variable().is_some_and(|id| !writer.bindings.is_inner(id));
    if !parts.is_empty() && !is_the_hosts {
        return Err(unsupported(
            object.span,
            "a copy of an object with allocatable components, other than one of the host's,",
        ));
    }
    parts.retain(|part| !is_on_heap(writer, part));
    parts.iter().map(|part| Ok(storage::capture(writer, part)?.place)).collect()
}

pub fn start(writer: &mut Expressions, copies: &[StartedCopy]) -> Result<()> {
    for copy in copies {
        if let Some(id) = copy.value.variable().filter(|&id| writer.function.is_own_associate_name(id)) {
            let (dims, extents) = (writer.dims(&copy.value)?, writer.extents(&copy.value)?);
            let place = writer.temporary(&writer.program[id].name.text, copy.value.ty, &extents, copy.value.span)?;
            writer.bindings.bind(id, Place { dims, ..place });
        }
        if let Some(place) = writer.place_of(&copy.value)?.filter(|_| copy.has_defaults) {
            initial::initialise(writer, &place, copy.value.ty)?;
        }
        for part in writer.function.owned_parts(&copy.value)? {
            let (host, own) = (storage::capture(writer, &part)?.place, writer.place_of(&part)?.unwrap_or_default());
            let exists = writer.test_of(host.clone()).unwrap_or_default();
            if !is_on_heap(writer, &part) {
                let first = format!("{exists} ? {}{} : nullptr", if part.rank == 0 { "&" } else { "" }, host.text);
                heap::aim(writer, &part, &own, first, &host.dims)?;
                continue;
            }
            if copy.is_copied_in {
                return Err(unsupported(part.span, "a `firstprivate` object whose components are allocated again"));
            }
            writer.line(own.pointed_to("{}"));
            acquire_if(writer, &exists, &part, &own, &host.dims)?;
        }
    }
    Ok(())
}

fn acquire_if(writer: &mut Expressions, test: &str, part: &Value, place: &Place, dims: &[Dim]) -> Result<()> {
    writer.block(&format!("if ({test})"), |writer| {
        heap::acquire(writer, part, place, dims)?;
        heap::stop_if(writer, &format!("!{}", place.data()), heap::NO_ROOM)
    })
}

pub fn end(writer: &mut Expressions, copies: &[StartedCopy]) -> Result<()> {
    for copy in copies {
        for part in writer.function.owned_parts(&copy.value)? {
            if let Some(place) = writer.place_of(&part)?.filter(|_| is_on_heap(writer, &part)) {
                writer.line(format!("free({});", place.data()));
            }
        }
    }
    Ok(())
}
