//! Device code in a C++ file: kernels in place, and functions that both sides share.

use super::code::Code;
use super::device::Device;
use super::host::Host;
use super::{Emitter, arrays, names};
use crate::plan::{DeviceFunction, Kernel, Region};
use crate::preprocess::{TokenId, TokenRange, Unit};
use crate::rewrite::Edits;
use crate::syntax::{ExprKind, FunctionId, FunctionKind, Node, ScopeKind, TemplateParameter, TemplateParameterKind};

/// The first lines of a file with device code.
pub fn prologue(emitter: &Emitter) -> String {
    let unit = emitter.program.unit;
    let mut flagged: Vec<_> =
        unit.macros.defined_in(Unit::COMMAND_LINE).filter(|name| !name.starts_with('_') && *name != "NDEBUG").collect();
    flagged.sort_unstable();
    flagged.dedup();
    let mut code = Code::new("");
    // The standard library reads its settings once, and the runtime's headers now come first.
    let first_lines = unit.system_includes.iter().take(1).flat_map(|include| include.lines.lines());
    first_lines.filter(|line| line.starts_with("#define _GLIBCXX_")).for_each(|line| code.line(line));
    hide_macros(&flagged, &mut code);
    let mut headers = vec!["offramp_device.h"];
    let is_included = |header: &str| unit.system_includes.iter().any(|include| include.header == header);
    if is_included("<complex>") || is_included("<complex.h>") || emitter.namer.borrow().is_in_use("complex") {
        headers.push("offramp_std_complex.h");
    }
    super::lookup::include(&emitter.plan.lookup, &headers, &mut code);
    restore_macros(&flagged, &mut code);
    for name in names::built_in_collisions(emitter.program) {
        code.line(format!("#undef {name}\n#define {name} offramp_user_{name}"));
    }
    code.into_edit()
}

fn hide_macros(names: &[&str], code: &mut Code) {
    names.iter().for_each(|name| code.line(format!("#pragma push_macro(\"{name}\")\n#undef {name}")));
}

fn restore_macros(names: &[&str], code: &mut Code) {
    names.iter().for_each(|name| code.line(format!("#pragma pop_macro(\"{name}\")")));
}

/// The user's macros at `token` that would change generated code.
fn harmful_macros(emitter: &Emitter, token: TokenId) -> Vec<&'static str> {
    names::vocabulary().filter(|name| emitter.program.unit.macros.at(name, token).is_some()).collect()
}

/// Defines and launches the kernels of a region, where it stands.
pub fn launch(host: &Host, region: &Region, whole: TokenRange, code: &mut Code, edits: &mut Edits) {
    let emitter = host.emitter;
    let harmful = harmful_macros(emitter, whole.start);
    hide_macros(&harmful, code);
    let host = &host.entering(region, whole, code);
    host.launches(region, whole, region.kernels.len() > 1, code, |kernel, code| {
        launch_kernel(host, region, kernel, whole, code, edits)
    });
    restore_macros(&harmful, code);
}

fn launch_kernel(host: &Host, region: &Region, kernel: &Kernel, whole: TokenRange, code: &mut Code, edits: &mut Edits) {
    let emitter = host.emitter;
    let device = Device::new(emitter, &kernel.body, region.function, Some(whole), host.namer.clone());
    let name = device.types.fresh("Kernel");
    let launch = device.kernel(region, kernel, host, &format!("{}    ", code.margin()));
    launch.preamble.iter().for_each(|line| code.line(line));
    code.open(format!("struct {name}"));
    code.open(code.call_text("static __device__ void run", &launch.parameters));
    code.append(&launch.body);
    code.close();
    code.close_with(";");

    let tag = declare_tag(emitter, &kernel.name, region.function, edits);
    let head = format!("offramp::launch<{tag}, {name}, {}>", kernel.most_threads.unwrap_or(0));
    let arguments: Vec<_> = [host.op.clone(), launch.shape].into_iter().chain(launch.arguments).collect();
    code.go_to(emitter.program.presumed(kernel.token));
    code.line(code.call_text(&head, &arguments) + ";");
}

/// Declares a type at file scope, and returns how the instance of `function` at hand spells its own.
pub fn declare_tag(emitter: &Emitter, name: &str, function: FunctionId, edits: &mut Edits) -> String {
    let (tag, arguments) = (emitter.fresh(name), template_arguments(emitter, function, edits));
    let head = if arguments.is_empty() { "" } else { "template <class...> " };
    edits.prologue(format!("namespace {{ {head}struct {tag}; }}"));
    if arguments.is_empty() { tag } else { format!("{tag}<{}>", arguments.join(", ")) }
}

/// What tells the instances of a function apart, so that each has a kernel of its own.
fn template_arguments(emitter: &Emitter, function: FunctionId, edits: &mut Edits) -> Vec<String> {
    let program = emitter.program;
    let has_local_types = !(emitter.plan.closures.is_empty() && emitter.plan.local_classes.is_empty());
    let nameable = |ty: String| if has_local_types { format!("offramp::Name<{ty}>") } else { ty };
    let argument = |parameter: &TemplateParameter| {
        let name = &parameter.name;
        let one = match parameter.kind {
            TemplateParameterKind::Type => nameable(name.to_string()),
            TemplateParameterKind::Value => format!("offramp::Constant<decltype({name}), {name}>"),
            TemplateParameterKind::Template => {
                let holder = emitter.fresh(&format!("{name}_template"));
                edits.prologue(format!(
                    "namespace {{ template <{}> struct {holder}; }}",
                    program.unit.spell(parameter.head)
                ));
                format!("{holder}<{name}>")
            }
        };
        if parameter.pack { format!("offramp::Types<{one}...>") } else { one }
    };
    let lists = program.scopes_from(program[function].scope).filter_map(|scope| match &program[scope].kind {
        ScopeKind::Template(parameters) => Some(parameters),
        _ => None,
    });
    let functions = std::iter::successors(Some(function), |&function| program[function].enclosing);
    let generic = functions.flat_map(|function| &program[function].parameters).filter_map(|parameter| {
        let has = |word| parameter.range.ids().any(|token| program.text(token) == word);
        let name = &program[parameter.symbol.filter(|_| has("auto"))?].name;
        let ty = nameable(format!("decltype({name})"));
        Some(if has("...") { format!("offramp::Types<{ty}...>") } else { ty })
    });
    lists.flatten().map(argument).chain(generic).collect()
}

pub fn mark_functions(emitter: &Emitter, edits: &mut Edits) {
    let program = emitter.program;
    for function in &emitter.plan.functions {
        if has_c_twin(emitter, function) {
            declare_twin(emitter, function, edits);
            if function.definition.is_none() {
                continue;
            }
        }
        for declaration in function.declarations.iter().map(|&declaration| &program[declaration]) {
            if !(declaration.traits.is_marked
                || declaration.traits.is_generated
                || declaration.kind == FunctionKind::Lambda)
            {
                edits.before(declaration.range.start, "__host__ __device__ ");
            }
        }
        function.definition.into_iter().for_each(|definition| edit_definition(emitter, function, definition, edits));
    }
}

/// A C file's device functions have names of their own, so one that C can call or define has such a name here too.
fn has_c_twin(emitter: &Emitter, function: &DeviceFunction) -> bool {
    let traits = || function.declarations.iter().map(|&declaration| emitter.program[declaration].traits);
    function.is_external && traits().any(|traits| traits.has_c_linkage) && !traits().any(|traits| traits.is_marked)
}

fn declare_twin(emitter: &Emitter, function: &DeviceFunction, edits: &mut Edits) {
    let (program, id) = (emitter.program, function.definition.unwrap_or(function.declarations[0]));
    let (declared, twin) = (&program[id], names::on_device(&program[id].name));
    if function.definition.is_none() {
        let end = (declared.range.end - 1..program.unit.code().end).find(|&token| program.text(token) == ";");
        return edits.after(
            end.unwrap_or(declared.range.end),
            format!(" extern \"C\" {{ __device__ decltype({}) {twin}; }}", declared.name),
        );
    }
    let device = Device::new(emitter, &function.body, id, None, emitter.local_namer());
    let arguments: Vec<_> = declared.parameters.iter().map(|_| device.types.fresh("argument")).collect();
    let parameter = |(parameter, name): (&crate::syntax::Parameter, &String)| {
        device.types.here(&parameter.ty, &device.text).declare(name)
    };
    let parameters: Vec<_> = declared.parameters.iter().zip(&arguments).map(parameter).collect();
    let head = device.types.here(&declared.result, &device.text).declare(&format!("{twin}({})", parameters.join(", ")));
    edits.after(
        declared.range.end - 1,
        format!("\nextern \"C\" __device__ {head} {{ return {}({}); }}", declared.name, arguments.join(", ")),
    );
}

/// The text that replaces `node`, if it names a function that another file defines with C's linkage.
pub fn adapt(device: &Device, node: Node) -> Option<String> {
    let (emitter, program) = (device.emitter, device.program);
    let Node::Expr(expr) = node else { return None };
    let ExprKind::Name(name) = program[expr].kind else { return None };
    let symbol = program.references[name].filter(|&symbol| !program[symbol].is_variable())?;
    let is_named = |function: &&DeviceFunction| {
        function.declarations.iter().any(|&id| program.references[program[id].name_token] == Some(symbol))
    };
    emitter
        .plan
        .functions
        .iter()
        .find(is_named)
        .filter(|function| function.definition.is_none() && has_c_twin(emitter, function))?;
    let twin = names::on_device(program.text(name));
    Some(if device.is_kernel { twin } else { format!("OFFRAMP_EITHER({twin}, {})", device.text.expr(expr)) })
}

fn edit_definition(emitter: &Emitter, function: &DeviceFunction, id: FunctionId, edits: &mut Edits) {
    let (program, definition) = (emitter.program, &emitter.program[id]);
    let Some(body) = definition.body else { return };
    let braces = program[body].range;
    let mut device = Device::new(emitter, &function.body, id, None, emitter.local_namer());
    let closure = emitter.plan.closures.iter().find(|closure| closure.lambda == id);
    closure.into_iter().for_each(|closure| super::closure::drop_this(emitter, closure, &mut device.text.edits));
    let initializers =
        definition.member_initializers.iter().filter(|_| closure.is_none()).map(|&expr| Node::Expr(expr));
    device.make_changes(&device.with_clauses(body).into_iter().chain(initializers).collect::<Vec<_>>());
    if let Some((parameter, _)) =
        definition.parameters.iter().zip(arrays::parameter_views(&device, id)).find(|(_, view)| view.is_some())
    {
        emitter.refuse(parameter.range, "in C++, a device function cannot take an array of run-time length");
    }
    if !function.is_restructured {
        return edits.extend(&device.text.edits.within(definition.range));
    }
    edits.extend(&device.text.edits.within(TokenRange { end: braces.start, ..definition.range }));
    let mut code = Code::new(&format!("{}  ", emitter.margin(definition.range.start)));
    let harmful = harmful_macros(emitter, braces.start);
    code.line("#if OFFRAMP_DEVICE_PASS");
    hide_macros(&harmful, &mut code);
    code.open("OFFRAMP_ON_THE_DEVICE");
    code.append(&device.function_steps(code.margin()));
    code.close();
    restore_macros(&harmful, &mut code);
    code.line("#endif\n#if OFFRAMP_HOST_PASS\nOFFRAMP_ON_THE_HOST {");
    edits.after(braces.start, code.into_edit());
    edits.before(braces.end - 1, "}\n#endif");
}
