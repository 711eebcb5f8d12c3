//! Wraps the lambdas that reach a kernel, so that they run on both sides and have a type that file scope can name.

use super::tags::declare_tag;
use crate::emit::emitter::Emitter;
use crate::emit::text::Text;
use crate::plan::{CaptureMode, Closure, Written};
use crate::preprocess::TokenRange;
use crate::rewrite::Edits;
use crate::source::quote;
use crate::syntax::ExprKind;

/// What stands for `this` in a closure.
fn own_object(emitter: &Emitter) -> String {
    emitter.local_namer().fresh("self")
}

/// Wraps the lambda as `offramp_closure.h` describes.
pub fn wrap(emitter: &Emitter, closure: &Closure, edits: &mut Edits) {
    let (program, lambda) = (emitter.program, &emitter.program[closure.lambda]);
    let text = Text::before(emitter, lambda.range.start);
    let mut namer = emitter.local_namer();
    let (captures, maker, object) = (namer.fresh("captures"), namer.fresh("Lambda"), namer.fresh("object"));
    let (mut values, mut parameters) = (Vec::new(), Vec::new());
    let by_position = |index: usize, name: &str| format!("offramp::Captured<decltype({captures}), {index}> {name}");
    if let Some(whole) = &closure.object {
        values.push(taken(whole.mode, "*this", "*this"));
        parameters.push(by_position(0, &object));
    }
    for captured in &closure.captures {
        let name = emitter.name(captured.symbol);
        let value = taken(captured.mode, &name, &captured.initializer.map_or(name.clone(), |expr| text.expr(expr)));
        let is_pack = program.is_pack(captured.symbol);
        parameters.push(if is_pack {
            format!("decltype({value}.get())... {name}")
        } else {
            by_position(values.len(), &name)
        });
        values.push(if is_pack { value + "..." } else { value });
    }
    let margin = emitter.margin(lambda.range.start);
    let constants = closure.constants.iter().map(|&symbol| emitter.name(symbol));
    let constants: Vec<_> = constants.map(|name| (namer.fresh(&format!("{name}_value")), name)).collect();
    // Only a function can hold a statement in an expression.
    let (opening, result, closing) =
        if lambda.enclosing.is_some() { ("__extension__({", "", "})") } else { ("[] {", "return ", "}()") };
    let mut head = vec![format!("{opening}\n{margin}  auto {captures} = offramp::captures({});", values.join(", "))];
    head.extend(constants.iter().map(|(value, name)| format!("constexpr auto {value} = {name};")));
    head.push(format!("struct {maker} {{"));
    let parameters = parameters.join(&format!(",\n{margin}        "));
    head.push(format!("  static __host__ __device__ auto with({parameters}) {{"));
    head.extend(constants.iter().map(|(value, name)| format!("    static constexpr auto {name} = {value};")));
    let this = closure.object.as_ref().map(|_| format!(", {} = __builtin_addressof({object})", own_object(emitter)));
    head.push(format!("    return [&{}]", this.unwrap_or_default()));
    edits.replace(closure.list, head.join(&format!("\n{margin}  ")));
    // `constexpr auto name = ...`
    let specifier = lambda.range.start.saturating_sub(4);
    if program.text(specifier) == "constexpr" {
        edits.replace(TokenRange::new(specifier, specifier + 1), "const");
    }
    let name = format!("lambda_line_{}", program.presumed(lambda.range.start).line);
    let tag = declare_tag(emitter, &name, lambda.enclosing, edits);
    let call =
        format!("offramp::closure<{tag}, {maker}{}>({captures})", if closure.has_signature { "" } else { ", false" });
    edits.after(
        lambda.range.end - 1,
        format!(";\n{margin}    }}\n{margin}  }};\n{margin}  {result}{call};\n{margin}{closing}"),
    );
}

fn taken(mode: CaptureMode, name: &str, value: &str) -> String {
    let checked = |how, written| {
        let written = match written {
            Written::No => "no",
            Written::UnlessPointer => "unless_pointer",
            Written::Yes => "yes",
        };
        format!("offramp::{how}<offramp::Written::{written}>({}, {value})", quote(name))
    };
    match mode {
        CaptureMode::Copy => format!("offramp::by_copy({value})"),
        CaptureMode::MutableCopy(written) => checked("by_mutable_copy", written),
        CaptureMode::Reference(written) => checked("by_reference", written),
    }
}

/// The lambda now stands in a static function, where a capture takes the place of each member or of the whole object.
pub fn replace_this(emitter: &Emitter, closure: &Closure, edits: &mut Edits) {
    let (program, this) = (emitter.program, own_object(emitter));
    for range in closure.members.iter().map(|&member| program[member].range) {
        edits.replace(TokenRange::new(range.start, range.end - 1), "");
    }
    let Some(object) = &closure.object else { return };
    for &expr in &object.uses {
        let first = program[expr].range.start;
        let keyword = if program.text(program[expr].range.end - 1).ends_with('>') { "template " } else { "" };
        let text = match program[expr].kind {
            ExprKind::This => this.clone(),
            _ => format!("{this}->{keyword}{}", program.text(first)),
        };
        edits.replace(TokenRange::single(first), text);
    }
    let inner = program[closure.lambda].body.into_iter().flat_map(|body| program.exprs_in(body));
    let lists = inner.filter_map(|expr| {
        if let ExprKind::Lambda(lambda) = program[expr].kind { Some(program.capture_list(lambda)) } else { None }
    });
    for list in lists {
        // A default already takes the pointer, and then the list may not name it.
        let has_default = matches!(program.text(list.start + 1), "=" | "&") && program.text(list.start + 2) == ",";
        for token in
            list.ids().filter(|&token| program.text(token) == "this" && matches!(program.text(token + 1), "," | "]"))
        {
            match program.text(token - 1) {
                "*" => emitter.refuse(list, "a lambda in one that device code calls cannot copy the object again"),
                _ if has_default => edits.replace(TokenRange::single(token), format!("{this} = {this}")),
                _ => edits.replace(TokenRange::single(token), &this),
            }
        }
    }
}
