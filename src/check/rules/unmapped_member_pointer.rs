//! A region follows a pointer that is a member of a structure, and nothing maps what it points to.
//!
//! Mapping a structure copies its pointers as they are, so on the device they still hold host addresses. The same
//! goes for Fortran's pointer components, and under OpenACC for allocatable ones.
//!
//! ```c
//! #pragma omp target teams distribute parallel for map(tofrom: s)
//! for (int i = 0; i < s.len; i++) s.data[i] *= 2;
//! ```
//!
//! Map the elements too: `map(tofrom: s, s.data[0:s.len])`. The rule is silent in a file that maps a member of that
//! name elsewhere, declares a mapper, allocates device memory by calls, or has managed or unified memory.

use std::collections::BTreeSet;

use super::Facts;
use crate::check::analysis::mapping::clause;
use crate::check::sketch::{
    Access, Directive, Form, Item, NodeId, Part, Role, Sketch, Storage, Target, Use, Value, VariableId,
};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::{DataAction, Model};
use crate::semantics::Memory;

pub fn check(&Facts { sketch, .. }: &Facts, out: &mut Vec<Diagnostic>) {
    let exposes = |item: &Item| item.role == Role::UseDevice;
    let is_unclear = sketch.directives().any(|(_, found)| found.is_flawed || found.items.iter().any(exposes));
    if sketch.traits.memory != Memory::Separate || sketch.traits.maps_by_other_means || is_unclear {
        return;
    }
    let mut reported = BTreeSet::new();
    for (id, region) in sketch.regions() {
        let mut judged = BTreeSet::new();
        for (at, access) in sketch.accesses_in(id) {
            let variable = &sketch[access.variable];
            let is_followed = access.part == Part::Data && access.kind.is_direct();
            let is_shallow = variable.form == Form::Pointer
                || (variable.form == Form::Allocatable && region.model == Model::OpenAcc);
            let is_member = variable.member.as_ref().is_some_and(|member| !member.path.is_empty());
            let is_new = !sketch.owners(access.variable).any(|owner| reported.contains(&owner));
            let is_candidate = is_followed && is_shallow && is_member && is_new && judged.insert(access.variable);
            if !is_candidate || !is_unmapped(sketch, id, access.variable) {
                continue;
            }
            reported.insert(access.variable);
            let message = format!("the region follows `{}`, and nothing maps what it points to", variable.name);
            let section = format!("{}{}", variable.name, if sketch.traits.is_fortran { "" } else { "[0:length]" });
            let help = format!("map the elements too, as in {}", clause(region.model, DataAction::ToFrom, &section));
            let problem = Diagnostic::new(Rule::UnmappedMemberPointer, sketch[at].span, message);
            out.push(problem.label(region.span, "in this region").help(help));
        }
    }
}

fn last_name<'s>(sketch: &'s Sketch, variable: VariableId) -> Option<&'s str> {
    sketch[variable].member.as_ref()?.path.rsplit('.').next()
}

fn is_unmapped(sketch: &Sketch, region: NodeId, pointer: VariableId) -> bool {
    let procedure = sketch.procedure_of(region);
    let Some(root) = sketch.owners(pointer).last() else { return false };
    let is_namesake = |other: VariableId| last_name(sketch, other) == last_name(sketch, pointer);
    let is_alias = |variable: VariableId| {
        let is_assigned = sketch.uses(variable).any(|(_, access)| matches!(access.value, Value::Alias(_)));
        let is_global_pointer = sketch[variable].form == Form::Pointer && sketch[variable].storage == Storage::Global;
        is_assigned || is_global_pointer || sketch[variable].form == Form::Unknown || &*sketch[variable].name == "this"
    };
    let may_be_it = |id: NodeId, other: VariableId| {
        let other_root = sketch.owners(other).last().unwrap_or(other);
        is_namesake(other)
            && (other_root == root || !sketch.holds(procedure, id) || is_alias(root) || is_alias(other_root))
    };
    let maps_it = |(id, directive): (NodeId, &Directive)| {
        let is_deep = |item: &Item| !sketch.is_bare_pointer(item) || !item.role.copies_in();
        directive.items.iter().any(|item| may_be_it(id, item.variable) && is_deep(item))
    };
    let accesses = || (0..sketch.nodes.len()).filter_map(|id| Some((id, sketch.access(id)?)));
    let namesakes = || accesses().filter(|(_, access)| is_namesake(access.variable));
    let is_unclear = |(id, access): (NodeId, &Access)| match (access.part, access.kind, &access.value) {
        (Part::Handle, Use::Read, _) | (Part::Handle, _, Value::Literal) => false,
        (Part::Handle, _, Value::Allocation { .. }) => sketch.region_of(id).is_some(),
        (Part::Handle, _, &Value::Alias(Some(source))) => !is_host_memory(sketch, source, id),
        (Part::Handle, ..) => true,
        (Part::Data, kind, _) => {
            matches!(kind, Use::Escape | Use::Opaque) && sketch.region_of(id).is_none() && !is_for_library(sketch, id)
        }
    };
    // Another file may map the members of a structure that is passed to it.
    let is_passed_out = |(id, access): (NodeId, &Access)| {
        let target = sketch.call_of(id).map(|call| call.target);
        id < region && access.kind == Use::Opaque && matches!(target, Some(Target::External { .. } | Target::Unknown))
    };
    let is_local_object = sketch[root].storage == Storage::Local && sketch[root].form != Form::Pointer;
    let is_filled_here = |(_, access): (NodeId, &Access)| matches!(access.value, Value::Allocation { .. });
    let lists_owner = |is_wanted: fn(Role) -> bool| {
        let mut owners = sketch.owners(pointer).skip(1);
        owners.any(|owner| sketch.directives_in(procedure).any(|(_, directive)| directive.lists_as(owner, is_wanted)))
    };
    let is_copied_here = lists_owner(|role| role.copies_in() || role == Role::Firstprivate);
    let is_on_device = lists_owner(|role| matches!(role, Role::DevicePointer | Role::Private));
    (is_copied_here || namesakes().any(is_filled_here) || (is_local_object && sketch.traits.is_fortran))
        && !is_on_device
        && !sketch.is_declared_in(root, region)
        && !sketch[root].is_resident
        && !sketch.directives().any(maps_it)
        && !namesakes().any(is_unclear)
        && !sketch.uses_in(root, procedure).any(is_passed_out)
}

fn is_for_library(sketch: &Sketch, argument: NodeId) -> bool {
    sketch.call_of(argument).is_some_and(|call| matches!(call.target, Target::Library { .. }))
}

/// Whether the variable is memory of this procedure that no directive names.
fn is_host_memory(sketch: &Sketch, variable: VariableId, at: NodeId) -> bool {
    let is_own = match sketch[variable].form {
        Form::Pointer => matches!(sketch.definition(variable, at), Some((_, Value::Allocation { .. }))),
        _ => sketch[variable].storage == Storage::Local,
    };
    is_own && sketch.directives().all(|(_, directive)| !directive.lists(variable))
}
