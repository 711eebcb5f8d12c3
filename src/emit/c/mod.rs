//! The C++ side file of a C source: its kernels and launchers, and the declarations and functions that they need.

mod declarations;
mod functions;
mod launcher;

pub use launcher::launch;

use std::collections::HashSet;

use super::code::Code;
use super::dispatch;
use super::emitter::Emitter;
use super::side::SideFile;
use crate::rewrite::{Author, drop_idle_line_directives};
use crate::source::Language;
use crate::syntax::TypeKind;

/// Headers that C++ cannot read, or reads as something else.
const NOT_REPEATED: [&str; 9] =
    ["complex.h", "tgmath.h", "stdatomic.h", "stdnoreturn.h", "threads.h", "mpi.h", "omp.h", "openacc.h", "math.h"];

pub fn side_file(emitter: &Emitter, side: &SideFile) -> String {
    let (program, unit) = (emitter.program, emitter.program.unit);
    let (prototypes, definitions) = functions::write(emitter, side);
    let (foreign, declarations) = declarations::write(emitter, side);
    let mut code = Code::new("");
    let file = program.presumed(0).file.replace(['\n', '\\'], " ");
    code.line(format!("// The kernels of {file}, written by offramp."));
    unit.feature_macros.iter().for_each(|line| code.line(line));
    let name = |header: &str| header.trim_matches(['<', '>', '"']).to_owned();
    let headers: Vec<_> = unit.system_includes.iter().map(|include| include.header.as_str()).collect();
    let includes = |wanted: &str| headers.iter().any(|header| name(header) == wanted);
    if includes("tgmath.h") {
        code.line("#define OFFRAMP_TYPE_GENERIC_MATH");
    }
    code.line("#include <offramp_c.h>");
    if program.type_mentions.values().any(|mention| matches!(*mention.ty.kind, TypeKind::Complex(_)))
        || includes("complex.h")
        || (includes("tgmath.h")
            && unit.code().ids().any(|token| ["creal", "cimag", "conj", "carg"].contains(&program.text(token))))
    {
        code.line("#include <offramp_c_complex.h>");
    }
    if emitter.plan.has_dispatch {
        code.line(format!("#include <{}>", dispatch::HEADER));
    }
    let mut seen = HashSet::new();
    for header in headers.into_iter().filter(|header| !NOT_REPEATED.contains(&&*name(header)) && seen.insert(*header)) {
        code.line(format!("#include {header}"));
    }
    if program.has_word(unit.code(), "_Float16") {
        code.line("#include <offramp_half.h>");
    }
    let macros = side.excerpts.macro_definitions();
    let mut slots = Code::new("");
    for slot in emitter.slots.values() {
        slots.line(format!("static __constant__ void *{slot};"));
        slots.line(format!(
            "extern \"C\" const void *{}() {{ return offramp::own_slot(&{slot}); }}",
            side.exported(slot)
        ));
    }
    let mut text = code.finish();
    let opening = format!("namespace offramp_c {{\nnamespace file_{} {{\n", side.identity);
    let macros = macros.iter().map(|line| format!("{line}\n")).collect();
    for part in [macros, foreign, opening, declarations, slots.finish(), prototypes, definitions, side.kernels.take()] {
        text += &if part.is_empty() { part } else { format!("\n{}\n", part.trim_matches('\n')) };
    }
    text += &format!("\n}} // namespace file_{}\n}} // namespace offramp_c\n", side.identity);
    if emitter.plan.has_dispatch {
        text += &dispatch::on_device(emitter, &format!("offramp_c::file_{}::", side.identity));
    }
    drop_idle_line_directives(&text, Language::Cxx, Author::User)
}
