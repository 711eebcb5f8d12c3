//! The types at file scope that name a local kernel or lambda, one for each instance of a template.

use crate::emit::emitter::Emitter;
use crate::rewrite::Edits;
use crate::syntax::{FunctionId, ScopeKind, TemplateParameter, TemplateParameterKind};

/// Declares a type at file scope, and returns how the instance of `function` at hand spells its own.
pub fn declare_tag(emitter: &Emitter, name: &str, function: Option<FunctionId>, edits: &mut Edits) -> String {
    let tag = emitter.fresh(name);
    let arguments = function.map_or(Vec::new(), |function| template_arguments(emitter, function, edits));
    let head = if arguments.is_empty() { "" } else { "template <class...> " };
    edits.prologue(format!("namespace {{ {head}struct {tag}; }}"));
    if arguments.is_empty() { tag } else { format!("{tag}<{}>", arguments.join(", ")) }
}

/// What tells the instances of a function apart, so that each has a kernel of its own.
fn template_arguments(emitter: &Emitter, function: FunctionId, edits: &mut Edits) -> Vec<String> {
    let program = emitter.program;
    let has_local_types = !(emitter.plan.local_classes.is_empty() && emitter.plan.host_lambdas.is_empty());
    let nameable = |ty: String| if has_local_types { format!("offramp::Name<{ty}>") } else { ty };
    let argument = |parameter: &TemplateParameter| {
        let name = &parameter.name;
        let one = match parameter.kind {
            TemplateParameterKind::Type => nameable(name.to_string()),
            TemplateParameterKind::Value => format!("offramp::Constant<decltype({name}), {name}>"),
            TemplateParameterKind::Template => {
                let holder = emitter.fresh(&format!("{name}_template"));
                let head = program.unit.spell(parameter.head);
                edits.prologue(format!("namespace {{ template <{head}> struct {holder}; }}"));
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

/// Lets a tag have the user's local and private types among its arguments.
pub fn name_arguments(emitter: &Emitter, edits: &mut Edits) {
    let program = emitter.program;
    for &(record, function) in &emitter.plan.local_classes {
        let (Some(name), Some(range)) = (&program[record].tag, program[record].definition) else { continue };
        let Some(brace) = range.ids().rev().find(|&token| program.text(token) == "}") else { continue };
        let tag =
            declare_tag(emitter, &format!("{name}_line_{}", program.presumed(range.start).line), Some(function), edits);
        edits.before(brace, format!(" public: using OfframpName = offramp::Types<{name}, {tag}>; "));
    }
    for lambda in emitter.plan.host_lambdas.iter().map(|&id| &program[id]) {
        let name = format!("lambda_line_{}", program.presumed(lambda.range.start).line);
        let tag = declare_tag(emitter, &name, lambda.enclosing, edits);
        edits.before(lambda.range.start, format!("offramp::named<{tag}>("));
        edits.after(lambda.range.end - 1, ")");
    }
    for exposed in &emitter.plan.exposed {
        edits.before(exposed.declaration.start, "public: ");
        edits.after(exposed.declaration.end - 1, format!(" {}:", exposed.access));
    }
}
