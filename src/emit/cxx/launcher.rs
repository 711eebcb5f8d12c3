//! A region of C++: each kernel before its function or as a local struct, and its launch.

use super::tags::declare_tag;
use crate::emit::code::Code;
use crate::emit::device::{DeviceWriter, global};
use crate::emit::host::HostWriter;
use crate::plan::{Kernel, Outline, Placement, Region};
use crate::rewrite::Edits;

/// Defines and launches the kernels of a region, where it stands.
pub fn launch(host: &HostWriter, region: &Region, code: &mut Code, edits: &mut Edits) {
    let conflicting = host.emitter.conflicting_macros(host.range.start);
    code.hide_macros(&conflicting);
    let host = &host.enter_region(region, code);
    let needs_scope = region.kernels.len() > 1 && !region.kernels.iter().all(Kernel::is_global_function);
    host.launches(region, needs_scope, code, &mut |kernel, code| match &kernel.placement {
        Placement::FileScope(outline) => outlined(host, region, kernel, outline, code, edits),
        _ => in_place(host, region, kernel, code, edits),
    });
    code.restore_macros(&conflicting);
}

fn outlined(host: &HostWriter, region: &Region, kernel: &Kernel, at: &Outline, code: &mut Code, edits: &mut Edits) {
    let emitter = host.emitter;
    let conflicting = emitter.conflicting_macros(at.before);
    let mut definition = Code::new(&emitter.margin(at.before));
    definition.hide_macros(&conflicting);
    if at.may_have_c_linkage {
        definition.line("extern \"C++\" {");
    }
    global::write(host, region, kernel, &emitter.fresh(&kernel.name), &mut definition, code);
    if at.may_have_c_linkage {
        definition.line("}");
    }
    definition.restore_macros(&conflicting);
    match emitter.program.unit.is_from_fortran() {
        // The comments on a launcher are those of its directive.
        true => edits.before(at.before, definition.finish() + "\n"),
        false => edits.above(at.before, definition.finish()),
    }
}

fn in_place(host: &HostWriter, region: &Region, kernel: &Kernel, code: &mut Code, edits: &mut Edits) {
    let emitter = host.emitter;
    let device = DeviceWriter::new(host.types(), &kernel.body, region.function);
    let name = device.types.fresh("Kernel");
    let launch = device.kernel(region, kernel, host, &format!("{}    ", code.margin()));
    launch.preamble.iter().for_each(|line| code.line(line));
    code.open(format!("struct {name}"));
    code.open(code.call_text("static __device__ void run", &launch.parameters));
    code.append(&launch.body);
    code.close();
    code.close_with(";");

    let tag = declare_tag(emitter, &kernel.name, Some(region.function), edits);
    let head = format!("offramp::launch<{tag}, {name}, {}>", kernel.max_threads.unwrap_or(0));
    let arguments: Vec<_> = [host.op.clone(), launch.shape].into_iter().chain(launch.arguments).collect();
    code.go_to(emitter.program.presumed(kernel.token));
    code.line(code.call_text(&head, &arguments) + ";");
}
