//! C++ functions that kernels call: marks them for the device, and rewrites their bodies in place.

use std::collections::BTreeSet;

use super::{accessors, closure};
use crate::emit::code::Code;
use crate::emit::device::{DeviceWriter, arrays};
use crate::emit::emitter::Emitter;
use crate::emit::names;
use crate::emit::types::Types;
use crate::plan::DeviceFunction;
use crate::preprocess::TokenRange;
use crate::rewrite::Edits;
use crate::syntax::{FunctionId, Node, Parameter};

pub fn mark_functions(emitter: &Emitter, edits: &mut Edits) {
    let (program, plan) = (emitter.program, emitter.plan);
    let mut aliased = BTreeSet::new();
    for function in plan.functions.iter().filter(|function| emitter.has_device_alias(function)) {
        declare_device_alias(emitter, function, edits);
        aliased.extend(function.declarations.iter().filter(|_| function.definition.is_none()));
    }
    for declaration in plan.marked.difference(&aliased).map(|&id| &program[id]) {
        // What is defaulted in its class follows its callers.
        let is_inferred = declaration.traits.is_generated
            && !declaration.traits.is_virtual
            && declaration.name_start == declaration.name_token;
        if !(declaration.traits.is_marked || is_inferred) {
            edits.before(declaration.range.start, "__host__ __device__ ");
        }
    }
    for function in &plan.functions {
        function.definition.into_iter().for_each(|definition| edit_definition(emitter, function, definition, edits));
    }
    for braces in plan.stubs.iter().filter_map(|&id| program[id].body).map(|body| program[body].range) {
        edits.after(braces.start, "\n#if OFFRAMP_HOST_PASS\n");
        edits.before(braces.end - 1, "#else\nOFFRAMP_STOP(\"only the host has this function\");\n#endif");
    }
    accessors::write(emitter, edits);
}

fn declare_device_alias(emitter: &Emitter, function: &DeviceFunction, edits: &mut Edits) {
    let (program, id) = (emitter.program, function.definition.unwrap_or(function.declarations[0]));
    let (declared, alias) = (&program[id], names::on_device(&program[id].name));
    if function.definition.is_none() {
        let end = (declared.range.end - 1..program.unit.code().end).find(|&token| program.text(token) == ";");
        let declaration = format!(" extern \"C\" {{ __device__ decltype({}) {alias}; }}", declared.name);
        return edits.after(end.unwrap_or(declared.range.end), declaration);
    }
    let device = DeviceWriter::new(Types::for_function(emitter), &function.body, id);
    let name = |parameter: &Parameter| match parameter.symbol.map(|symbol| &program[symbol].name) {
        Some(name) if *name != declared.name => name.to_string(),
        _ => device.types.fresh("argument"),
    };
    let arguments: Vec<_> = declared.parameters.iter().map(name).collect();
    let parameter =
        |(parameter, name): (&Parameter, &String)| device.types.in_place(&parameter.ty, &device.text).declare(name);
    let parameters: Vec<_> = declared.parameters.iter().zip(&arguments).map(parameter).collect();
    let head =
        device.types.in_place(&declared.result, &device.text).declare(&format!("{alias}({})", parameters.join(", ")));
    let call = format!("{}({})", declared.name, arguments.join(", "));
    let mut code = Code::new("");
    if program.unit.is_from_fortran() {
        code.unnumbered();
    }
    code.open(format!("extern \"C\" __device__ {head}"));
    code.line(format!("return {call};"));
    code.close();
    edits.after(declared.range.end - 1, format!("\n{}", code.into_edit()));
}

fn edit_definition(emitter: &Emitter, function: &DeviceFunction, id: FunctionId, edits: &mut Edits) {
    let (program, definition) = (emitter.program, &emitter.program[id]);
    let Some(body) = definition.body else { return };
    let braces = program[body].range;
    let mut device = DeviceWriter::new(Types::for_function(emitter), &function.body, id);
    let closure = emitter.plan.closures.iter().find(|closure| closure.lambda == id);
    closure.into_iter().for_each(|closure| closure::replace_this(emitter, closure, &mut device.text.edits));
    if let Some(closure) = closure.filter(|_| function.is_restructured) {
        closure::replace_this(emitter, closure, edits);
    }
    let initializers =
        definition.member_initializers.iter().filter(|_| closure.is_none()).map(|&expr| Node::Expr(expr));
    device.apply_rewrites(&device.with_clauses(body).into_iter().chain(initializers).collect::<Vec<_>>());
    let mut views = definition.parameters.iter().zip(arrays::parameter_views(&device, id));
    if let Some((parameter, _)) = views.find(|(_, view)| view.is_some()) {
        emitter.refuse(parameter.range, "in C++, a device function cannot take an array of run-time length");
    }
    if !function.is_restructured {
        return edits.extend(&device.text.edits.within(definition.range));
    }
    edits.extend(&device.text.edits.within(TokenRange { end: braces.start, ..definition.range }));
    let mut code = Code::new(&format!("{}  ", emitter.margin(definition.range.start)));
    let conflicting = emitter.conflicting_macros(braces.start);
    code.line("#if OFFRAMP_DEVICE_PASS");
    code.hide_macros(&conflicting);
    code.open("OFFRAMP_ON_THE_DEVICE");
    code.append(&device.function_steps(code.margin()));
    code.close();
    code.restore_macros(&conflicting);
    code.line("#endif\n#if OFFRAMP_HOST_PASS\nOFFRAMP_ON_THE_HOST {");
    edits.after(braces.start, code.into_edit());
    edits.indent(TokenRange::new(braces.start, braces.end - 1), 2);
    edits.before(braces.end - 1, "  }\n#endif");
}
