//! The functions through which device code reads a class template's constants that are defined outside the class.
//!
//! Neither vendor lets such a member be on the device. So each definition gets a function with a table of its own.

use crate::emit::emitter::Emitter;
use crate::emit::names;
use crate::preprocess::{TokenId, TokenRange};
use crate::rewrite::Edits;
use crate::syntax::{Program, ScopeKind, SymbolId};

pub fn define(emitter: &Emitter, member: SymbolId, edits: &mut Edits) {
    let (program, name) = (emitter.program, &*emitter.program[member].name);
    let ScopeKind::Record(record) = program[program[member].scope].kind else { return };
    let Some(class) = program[record].definition else { return };
    let Some(declared) = class.ids().find(|&token| program.text(token) == name) else { return };
    let head = |qualifier: &str| {
        format!("__host__ __device__ inline auto {qualifier}{}() -> decltype(({name}))", names::on_device(name))
    };
    let is_outside = program[member].initializer.is_some_and(|value| !class.encloses(program[value].range));
    let body = if is_outside { ";".into() } else { format!(" {{ return OFFRAMP_TABLE({name}); }}") };
    edits.after(end_of_declaration(program, declared), format!(" static {}{body}", head("")));
    let definitions = (class.end..program.unit.code().end).filter(|&token| is_outside && program.text(token) == name);
    for defined in definitions.filter(|&token| program.text(token - 1) == "::") {
        let Some((templates, qualifier)) = head_of(program, defined) else { continue };
        let end = end_of_declaration(program, defined);
        let value = (defined..end).find(|&token| matches!(program.text(token), "=" | "{" | "("));
        let is_own = qualifier.ids().any(|token| Some(program.text(token)) == program[record].tag.as_deref());
        let Some(value) = value.filter(|_| is_own).map(|start| program.unit.spell(TokenRange::new(start, end))) else {
            continue;
        };
        let (templates, head) = (program.unit.spell(templates), head(&program.unit.spell(qualifier)));
        let body = format!(
            "static constexpr decltype({name}) offramp_copy {value}; return OFFRAMP_EITHER(offramp_copy, {name});"
        );
        edits.after(end, format!(" {templates} {head} {{ {body} }}"));
    }
}

fn end_of_declaration(program: &Program, name: TokenId) -> TokenId {
    (name..program.unit.code().end).find(|&token| program.text(token) == ";").unwrap_or(name)
}

/// The `template <...>` and the qualifier of the definition of a constant that is named at `name`, if it is one.
fn head_of(program: &Program, name: TokenId) -> Option<(TokenRange, TokenRange)> {
    let start = (0..name).rev().take_while(|&token| !matches!(program.text(token), ";" | "{" | "}" | "=")).last()?;
    let start = (start..name).find(|&token| program.text(token) == "template")?;
    // The tokens that stand in no angles.
    let mut depth = 0;
    let is_outer = |&token: &TokenId| {
        let before = depth;
        depth += match program.text(token) {
            "<" => 1,
            ">" => -1,
            ">>" => -2,
            _ => 0,
        };
        before == 0 && depth == 0
    };
    let outer: Vec<_> = (start..=name).filter(is_outer).collect();
    let first = *outer.iter().find(|&&token| program.text(token) != "template")?;
    let qualifier = outer.rchunks_exact(2).take_while(|pair| program.text(pair[0]) == "::").count();
    Some((TokenRange::new(start, first), TokenRange::new(*outer.iter().rev().nth(2 * qualifier)?, name)))
}
