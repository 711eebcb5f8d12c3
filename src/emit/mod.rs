//! Writes a checked plan as text, which is the same for CUDA and HIP. It decides how things are spelt, and nothing else.
//!
//! C++ stays one file, with each kernel where its region stood. C stays C, and its kernels go in a side file.
//!
//! From the bottom up: `emitter` is the shared context, `text` and `types` spell the user's code, `host` writes the
//! directives, `device` the bodies of kernels, and `c` and `cxx` put those where their language needs them.

mod c;
mod code;
mod cxx;
mod device;
mod dispatch;
mod emitter;
mod globals;
mod host;
mod initializer;
mod lookup;
mod names;
mod paths;
mod side;
mod spelling;
mod text;
mod types;
mod updates;

use crate::diagnostic::Diagnostic;
use crate::plan::{MarkedHeader, OperationKind, Plan};
use crate::preprocess::TokenRange;
use crate::rewrite::Edits;
use crate::source::path_text;
use crate::syntax::Program;
use emitter::Emitter;
pub use lookup::vendor_name;

#[derive(Default)]
pub struct Emitted {
    /// To the user's own text.
    pub edits: Edits,
    /// The tokens that device code was made from.
    pub device_code: Vec<TokenRange>,
    /// The kernels of a C file.
    pub side_file: Option<String>,
    /// The user's own text now needs a GPU's compiler.
    pub holds_kernels: bool,
    pub hidden_names: Vec<String>,
    /// Copies of libstdc++'s, each with the name that includes it.
    pub standard_headers: Vec<(String, String)>,
}

/// `stem` makes the names that a side file exports its own. The result is of no use if `diagnostics` gains an error.
pub fn emit(program: &Program, plan: &Plan, stem: &str, diagnostics: &mut Vec<Diagnostic>) -> Emitted {
    let emitter = &Emitter::new(program, plan, stem);
    let regions = plan.operations.iter().filter(|operation| matches!(operation.kind, OperationKind::Compute(_)));
    let functions = plan.functions.iter().filter_map(|function| function.definition);
    let regions = regions.map(|operation| program[operation.stmt].range);
    let device_code: Vec<_> = regions.chain(functions.map(|id| program[id].range)).collect();
    let has_device_code = !device_code.is_empty();
    let holds_kernels = has_device_code && !emitter.is_c();
    let hidden_names = plan.lookup.hidden.clone();
    let mut edits = Edits::default();
    if holds_kernels {
        cxx::edit(emitter, &mut edits);
        host::guard_criticals(emitter, &mut edits);
    } else if !program.unit.is_from_fortran() {
        edits.prologue("#include <offramp.h>");
    }
    globals::register(emitter, has_device_code, &mut edits);
    if plan.has_dispatch {
        dispatch::register(emitter, &mut edits);
    }
    let launch: host::Launcher = &|host, region, code, edits| match &emitter.side {
        Some(side) => c::launch(side, host, region, code, edits),
        None => cxx::launch(host, region, code, edits),
    };
    host::edit(emitter, launch, &mut edits);
    // These two copy text, with the edits so far.
    if holds_kernels {
        updates::respell_on_host(emitter, &mut edits);
    }
    host::branch_to_variants(emitter, &mut edits);
    let side_file = emitter.side.as_ref().filter(|_| has_device_code).map(|side| c::side_file(emitter, side));
    diagnostics.append(&mut emitter.diagnostics.borrow_mut());
    let copy = |header: &MarkedHeader| (path_text(&header.name), cxx::standard::copy(header));
    let standard_headers = plan.standard_headers.iter().map(copy).collect();
    Emitted { edits, device_code, side_file, holds_kernels, hidden_names, standard_headers }
}
