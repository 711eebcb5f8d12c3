//! Decides everything: what moves where, which loop takes which level, how each reduction is done, where each variable
//! lives. OpenMP and OpenACC meet here. Nothing in this layer writes C++.

mod body;
mod capture;
mod closure;
pub mod cold_paths;
mod data;
pub mod declarations;
mod device;
mod directives;
mod functions;
mod gang_hazards;
mod host_control;
mod host_updates;
pub mod host_values;
mod host_version;
mod implicit;
mod inferred;
mod lambdas;
pub mod lookup;
mod mapping;
mod merged_loads;
mod metadirective;
mod model;
mod namesakes;
mod operation;
mod options;
mod outline;
mod overlays;
mod path;
mod phases;
mod planner;
mod reach;
mod read_only;
mod region;
mod remarks;
mod requests;
mod restrict;
mod split;
mod standard;
mod storage;
mod tags;
#[cfg(test)]
mod tests;
mod variable;
mod views;

use crate::analysis::{Analysis, Semantics};
use crate::diagnostic::Diagnostic;
use crate::semantics::Memory;
use crate::syntax::Program;
use directives::in_unread_code;
use planner::Planner;

pub use crate::analysis::atomic::{Atomic, AtomicAction, AtomicCapture, CaptureTime};
pub use crate::analysis::{Loop, LoopForm, Operand, Operator, Update, Widening};
pub use device::{
    Axis, Body, Combine, Grid, Group, Kernel, Query, Rank, Rewrite, SameShape, SharedLoop, Step, Stride, Teams, Tiling,
    Traversal, Window, WindowId, Within,
};
pub use directives::concerns_device;
pub use host_control::Head;
pub use mapping::{Capture, DataFlag, DataItem, InferredSection, Passing, Residence, SubscriptRange};
pub use metadirective::choose_variants;
pub use model::{
    CaptureMode, Closure, Deferral, DeviceFunction, HostDirective, HostMetadirective, HostStep, Operation,
    OperationKind, Plan, Region, Setup, SetupAction, Shadow, Size, Timing, UseDevice, Written,
};
pub use options::Options;
pub use outline::{Outline, Placement};
pub use path::{Bounds, Length, Path, PathStep};
pub use reach::{Survey, may_reach_intrinsics, needs_survey, survey};
pub use standard::MarkedHeader;
pub use variable::{Addressing, Owner, Place, Shift, Start, Variable, VariableId};

/// The plan may be emitted only if `diagnostics` gains no error.
pub fn plan(program: &Program, survey: Option<&Survey>, options: &Options, diagnostics: &mut Vec<Diagnostic>) -> Plan {
    let mut inner = program.regions().flat_map(|(_, stmt)| program.directives_in(program[stmt].range));
    if let Some(unread) = inner.find(|index| !program.sites.contains_key(index)) {
        diagnostics.push(in_unread_code(program, unread));
        return Plan::default();
    }
    let memory = options.semantics.memory.of_file(&program.directives);
    let analyse = || {
        let mut analysis = Analysis::new(program, survey.map(|survey| &survey.sites));
        analysis.semantics = Semantics { memory, ..options.semantics };
        analysis
    };
    let mut analysis = analyse();
    analysis.pass_as_objects(lambdas::copied(program, analyse, diagnostics));
    let declared = declarations::read(&mut analysis, diagnostics);
    let reachable = reach::explore(&analysis, &declared, survey, diagnostics);
    let mut planner =
        Planner { program, analysis: &analysis, survey, options, reachable, plan: Plan::default(), diagnostics };
    planner.device_functions();
    planner.closures();
    planner.name_template_arguments();
    planner.note_host_instances();
    for index in 0..program.directives.len() {
        planner.host_directive(index);
    }
    if memory == Memory::Unified {
        planner.plan.unified_memory =
            planner.plan.unified_memory.or(program.directives.iter().position(concerns_device));
    }
    planner.list_members();
    planner.host_updates();
    planner.plan.overlays = overlays::find(program);
    // Only a kernel in place checks its arguments' layouts.
    if planner.plan.overlays.is_empty() {
        outline::place_kernels(program, &mut planner.plan);
    }
    planner.plan
}
