//! Data crosses to the device and back on every trip of a host loop that never touches it.
//!
//! The transfers usually take longer than the kernel.
//!
//! ```c
//! for (int step = 0; step < steps; step++) {
//! #pragma omp target teams distribute parallel for map(tofrom: u[0:n])
//!   for (int i = 0; i < n; i++) u[i] *= 0.5f;
//! }
//! ```
//!
//! Put a data construct around the loop. The inner clauses can stay: they then copy nothing.

use std::collections::BTreeSet;

use super::Facts;
use crate::check::analysis::mapping::first_mapping;
use crate::check::sketch::{Form, Item, Storage};
use crate::diagnostic::{Diagnostic, Rule};

pub fn check(&Facts { sketch, .. }: &Facts, out: &mut Vec<Diagnostic>) {
    let mut reported = BTreeSet::new();
    for (id, directive) in sketch.directives().filter(|(_, found)| found.is_structured()) {
        let Some(host_loop) = sketch.ancestors(id).find(|&outer| sketch.is_loop(outer)) else { continue };
        let is_needless = |item: &&Item| {
            let variable = &sketch[item.variable];
            item.role.transfers()
                && !sketch.may_be_shared(item.variable)
                && !matches!(variable.form, Form::Scalar | Form::Record | Form::Unknown)
                && (variable.storage == Storage::Local || !sketch.may_inherit_data(sketch.procedure_of(id)))
                && first_mapping(sketch, item.variable, id).is_some_and(|(mapper, _)| mapper == id)
                && sketch.is_invariant(item.variable, host_loop)
                && item.bounds_use_only(|atom| sketch.is_invariant(atom, host_loop))
                && sketch.uses_in(item.variable, host_loop).all(|(at, _)| sketch.region_of(at).is_some())
        };
        let items: Vec<_> = directive.items.iter().filter(is_needless).collect();
        if let Some(first) = items.first().filter(|_| reported.insert(host_loop)) {
            let names: Vec<_> = items.iter().map(|item| format!("`{}`", sketch.text(item.base))).collect();
            let message = format!("every trip of a host loop transfers {} again", names.join(", "));
            let problem = Diagnostic::new(Rule::TransferInLoop, first.span, message);
            out.push(problem.help("map the data once, with a data construct around the loop"));
        }
    }
}
