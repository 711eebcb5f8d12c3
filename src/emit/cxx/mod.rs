//! Device code in a C++ file: kernels in place, and functions that both sides share.

mod accessors;
mod closure;
mod functions;
mod launcher;
pub mod standard;
mod tags;

pub use launcher::launch;

use super::code::Code;
use super::emitter::Emitter;
use super::{dispatch, lookup, names};
use crate::preprocess::Unit;
use crate::rewrite::Edits;
use crate::syntax::SymbolId;

/// The edits to a file with device code, apart from those for its directives.
pub fn edit(emitter: &Emitter, edits: &mut Edits) {
    let header = if emitter.program.unit.is_from_fortran() { "offramp_fortran.h" } else { "offramp_device.h" };
    edits.prologue(prologue(emitter, header));
    edits.hoist(&format!("<{header}>"));
    edits.extend(&emitter.renamed);
    emitter.plan.closures.iter().for_each(|own| closure::wrap(emitter, own, edits));
    tags::name_arguments(emitter, edits);
    functions::mark_functions(emitter, edits);
    for overlay in &emitter.plan.overlays {
        let is_empty = |&field: &SymbolId| format!("__is_empty(decltype({}))", emitter.program[field].name);
        let tests =
            overlay.members.as_ref().map_or(vec!["false".into()], |members| members.iter().map(is_empty).collect());
        edits.after(overlay.end, format!(" OFFRAMP_NO_ROOM({})", tests.join(" && ")));
    }
}

/// The first lines of a file with device code.
fn prologue(emitter: &Emitter, header: &str) -> String {
    let unit = emitter.program.unit;
    let mut flagged: Vec<_> =
        unit.macros.defined_in(Unit::COMMAND_LINE).filter(|name| !name.starts_with('_') && *name != "NDEBUG").collect();
    flagged.sort_unstable();
    flagged.dedup();
    let mut code = Code::new("");
    // The standard library reads its settings once, and the runtime's headers now come first.
    let first_lines = unit.system_includes.iter().take(1).flat_map(|include| include.lines.lines());
    first_lines.filter(|line| line.starts_with("#define _GLIBCXX_")).for_each(|line| code.line(line));
    if !emitter.plan.overlays.is_empty() {
        code.line("#define OFFRAMP_HAS_OVERLAYS");
    }
    if emitter.plan.has_host_instances {
        code.line("#include <offramp_host_instances.h>");
    }
    code.hide_macros(&flagged);
    let mut headers = vec![header];
    let is_included = |header: &str| unit.system_includes.iter().any(|include| include.header == header);
    if is_included("<complex>") || is_included("<complex.h>") || emitter.namer.borrow().is_in_use("complex") {
        headers.push("offramp_std_complex.h");
    }
    headers.extend(emitter.namer.borrow().is_in_use("_Float16").then_some("offramp_half.h"));
    headers.extend(emitter.plan.has_dispatch.then_some(dispatch::HEADER));
    lookup::include(&emitter.plan.lookup, &headers, &mut code);
    code.restore_macros(&flagged);
    for name in names::built_in_collisions(emitter.program) {
        code.line(format!("#undef {name}\n#define {name} offramp_user_{name}"));
    }
    code.into_edit()
}
