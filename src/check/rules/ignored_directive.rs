//! A directive has no effect, so its code runs on the host or under another directive.
//!
//! | Cause | Remedy |
//! |---|---|
//! | The file offloads only through a model that the flags leave off. As in gcc, naming one leaves the other unread. | Add its flag, or name neither. |
//! | Both models are on, and a loop has a directive of each. Its procedure is built with OpenACC alone. | Name one model. |
//! | An `acc loop` stands in no compute construct, and its procedure has no `routine`. | Write `parallel loop`, or add the `routine`. |
//!
//! ```c
//! #pragma acc data copy(a[0:n])
//! #pragma acc loop
//! for (int i = 0; i < n; i++) a[i] /= 2;
//! ```
//!
//! Here the host halves its own copy, which the end of the construct then overwrites.

use std::collections::BTreeSet;

use super::Facts;
use crate::check::sketch::{NodeId, Sketch, Target};
use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::directive::{Construct, Model, Tag};

pub fn check(&Facts { sketch, .. }: &Facts, out: &mut Vec<Diagnostic>) {
    let on_device = device_procedures(sketch);
    for (id, directive) in sketch.directives() {
        let procedure = sketch.procedure_of(id);
        let is_orphan = directive.constructs == [Construct::AccLoop]
            && !directive.has_clause(Tag::Seq)
            && !on_device.contains(&procedure)
            && sketch.directives_around(id).all(|(_, outer)| !outer.is_compute() && !outer.has(Construct::AccLoop));
        // A region that could not be read has no extent.
        if !is_orphan || sketch.directives_in(procedure).any(|(_, other)| other.is_flawed) {
            continue;
        }
        let message = "this loop stands in no compute construct or `routine`, so it runs on the host";
        let problem = Diagnostic::new(Rule::IgnoredDirective, directive.span, message).help("write `parallel loop`");
        let is_for_host =
            |(_, other): (_, &crate::check::sketch::Directive)| other.model == Model::OpenAcc && other.is_structured();
        let is_sure =
            sketch.traits.is_fortran || sketch.is_main(procedure) || sketch.directives_in(procedure).any(is_for_host);
        out.push(if is_sure { problem } else { problem.because(Cause::UndeclaredRoutine) });
    }
}

/// Those that are declared for the device, or that device code calls.
fn device_procedures(sketch: &Sketch) -> BTreeSet<NodeId> {
    let mut found: BTreeSet<_> =
        sketch.procedures.iter().filter(|own| own.may_be_routine).map(|own| own.node).collect();
    let regions = sketch.directives().filter(|(_, directive)| directive.is_compute()).map(|(id, _)| id);
    let mut pending: Vec<_> = regions.chain(found.iter().copied()).collect();
    while let Some(code) = pending.pop() {
        for call in sketch.inside(code).filter_map(|at| sketch.call(at)) {
            let Target::Defined(callee) = call.target else { continue };
            pending.extend(Some(sketch.procedures[callee].node).filter(|&node| found.insert(node)));
        }
    }
    found
}
