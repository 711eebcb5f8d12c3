//! The pointers and allocatables that device code may change, and their memory on the device's heap.
//!
//! The host finds targets for kernels, so device code may not change a pointer that the host could be asked about.

use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::facts::is_reassociated_by_regions;
use crate::fortran::read::{Attribute, Node, Role, ScopeId, SymbolId, jump_out};
use crate::fortran::resolve::Value;
use crate::fortran::write::cxx::{Dim, Index, Place, Precedence};
use crate::fortran::write::expression::{Expressions, intrinsic};

pub const NO_ROOM: &str = "the device's heap has no room";

/// The place of a pointer or an allocatable that device code may change. It has a handle.
pub fn reassociable(writer: &mut Expressions, value: &Value) -> Result<Option<Place>> {
    let (Some(root), Some(id)) = (value.root(), value.symbol().filter(|&id| writer.program[id].is_indirect())) else {
        return Ok(None);
    };
    let is_inline = value.prefixes().skip(1).filter_map(Value::symbol).all(|id| !writer.program[id].is_indirect());
    let is_mapped = value.base().is_some() && is_reassociated_by_regions(writer.program, id);
    let is_copy = writer.function.site().is_some()
        && writer.bindings.private.contains(&root)
        && matches!(writer.program[root].role, Role::Entity);
    let is_own = is_copy || writer.function.declares(root, &writer.bindings.locals);
    Ok(writer.place_of(value)?.filter(|place| place.handle.is_some() && (is_mapped || (is_inline && is_own))))
}

/// The place of a pointer that is about to get another target.
pub fn reassociate(writer: &mut Expressions, pointer: &Value) -> Result<Place> {
    let id = pointer.symbol().filter(|&id| writer.program[id].has(Attribute::Pointer));
    if writer.program[id.ok_or_else(|| invalid(pointer.span, "a pointer is needed here"))?].is_polymorphic() {
        return Err(unsupported(pointer.span, "an assignment to a `class` pointer"));
    }
    let refusal = unsupported(pointer.span, "changing a pointer that outlasts the device code");
    reassociable(writer, pointer)?
        .ok_or_else(|| refusal.help("list it in `private`, or make it local to a `block` or a procedure"))
}

/// The C++ type of the descriptor of an array.
pub fn descriptor_type(writer: &mut Expressions, array: &Value) -> Result<String> {
    let element = writer.spell(array.ty, array.span)?;
    Ok(writer.file.types.descriptor(&element, array.rank))
}

pub fn dims_like(writer: &mut Expressions, value: &Value) -> Result<Vec<Dim>> {
    let lowers = if value.rank == 0 { Vec::new() } else { intrinsic::bounds(writer, value, "lbound")? };
    Ok(lowers.into_iter().zip(writer.extents(value)?).map(|(lower, extent)| Dim { lower, extent }).collect())
}

/// The caller must test whether there was room.
pub fn acquire(writer: &mut Expressions, value: &Value, place: &Place, dims: &[Dim]) -> Result<()> {
    let spelt = writer.spell(value.ty, value.span)?;
    let count = Index::product(&dims.iter().map(|dim| dim.extent.clone()).collect::<Vec<_>>());
    // An empty array is allocated too, so it needs an address.
    let first = format!("({spelt} *)malloc(sizeof({spelt}) * {} + 1)", count.text().within(Precedence::Prefix));
    aim(writer, value, place, first, dims)
}

/// Gives an allocatable the contiguous elements at the address that `text` spells.
pub fn aim(writer: &mut Expressions, value: &Value, place: &Place, mut text: String, dims: &[Dim]) -> Result<()> {
    if value.rank > 0 {
        for Dim { lower, extent } in dims {
            text += &format!(", {lower}, {}", lower.plus(extent).minus(&1.into()));
        }
        text = format!("fortran::contiguous<{}>({text})", descriptor_type(writer, value)?);
    }
    writer.line(place.pointed_to(&text));
    Ok(())
}

pub fn stop_if(writer: &mut Expressions, test: &str, reason: &str) -> Result<()> {
    writer.block(&format!("if ({test})"), |writer| {
        writer.stop(&format!("{}: {reason}", writer.program.statements[writer.body.at].text()));
        Ok(())
    })
}

/// The variables of the scope that may hold memory of the heap when it ends.
fn heap_owners(writer: &Expressions, scope: ScopeId) -> Vec<SymbolId> {
    let allocatables = writer.usage.reassociated.iter().filter(|&&id| writer.program[id].has(Attribute::Allocatable));
    let all = allocatables.chain(&writer.usage.on_heap).copied();
    all.filter(|&id| writer.program[id].scope == scope).collect()
}

pub fn free_locals(writer: &mut Expressions, scope: ScopeId) -> Result<()> {
    for id in heap_owners(writer, scope) {
        let value = writer.resolver.whole(id, writer.span())?;
        let pointer = match writer.usage.on_heap.contains(&id) {
            true => writer.place_of(&value)?.map(|place| place.text),
            false => reassociable(writer, &value)?.map(|place| place.data()),
        };
        pointer.into_iter().for_each(|pointer| writer.line(format!("free({pointer});")));
    }
    Ok(())
}

pub fn end_block(writer: &mut Expressions, scope: ScopeId, body: &[Node]) -> Result<()> {
    let statements = &writer.program.statements[writer.program[scope].statements.clone()];
    match jump_out(body, statements).filter(|_| !heap_owners(writer, scope).is_empty()) {
        Some(jump) => Err(unsupported(
            writer.program.statements[jump].span(),
            "a jump out of a `block` that has allocatable or automatic arrays",
        )),
        None => free_locals(writer, scope),
    }
}
