//! The functions through which device code reads the static members of class templates, which neither vendor lets be on
//! the device. A constant's has a table of its own. Any other member is borrowed, and each of its instances has a slot.

use crate::emit::code::Code;
use crate::emit::emitter::Emitter;
use crate::emit::names;
use crate::preprocess::{TokenId, TokenRange};
use crate::rewrite::Edits;
use crate::source::quote;
use crate::syntax::{Program, ScopeKind, SymbolId};

pub fn write(emitter: &Emitter, edits: &mut Edits) {
    let (program, plan) = (emitter.program, emitter.plan);
    plan.tables.iter().for_each(|&member| define(emitter, member, edits));
    if plan.members.is_empty() {
        return;
    }
    let (mut find, mut add) = (Code::new(""), Code::new(""));
    find.open("template <class Class> __device__ void *offramp_members::find(int member)");
    add.open("void offramp_members::add()");
    for (class, member) in &plan.members {
        let (slot, name) = (emitter.fresh("member_slot"), format!("{class}::{}", program[*member].name));
        edits.prologue(format!("OFFRAMP_SLOT({slot})"));
        find.line(format!("if (member == {} && std::is_same<Class, {class}>::value) return {slot};", member.0));
        let label = quote(&name);
        add.line(format!("offramp_register_global(OFFRAMP_BORROWED, {label}, OFFRAMP_ADDRESS(({name})), sizeof {name}, offramp::own_slot(&{slot}));"));
    }
    find.line("return nullptr;");
    find.close();
    add.close();
    add.line("OFFRAMP_EARLY static void offramp_register_members() { offramp_members::add(); }");
    edits.prologue("OFFRAMP_MEMBERS");
    edits.epilogue(find.into_edit());
    edits.epilogue(add.into_edit());
}

fn define(emitter: &Emitter, member: SymbolId, edits: &mut Edits) {
    let (program, name) = (emitter.program, &*emitter.program[member].name);
    let ScopeKind::Record(record) = program[program[member].scope].kind else { return };
    let Some(class) = program[record].definition else { return };
    let Some(declared) = class.ids().find(|&token| program.text(token) == name) else { return };
    let head = |qualifier: &str| {
        format!("__host__ __device__ inline auto {qualifier}{}() -> decltype(({name}))", names::on_device(name))
    };
    let is_outside = program[member].initializer.is_some_and(|value| !class.encloses(program[value].range));
    let is_borrowed = emitter.plan.members.iter().any(|&(_, other)| other == member);
    let is_outside = is_outside && !is_borrowed;
    let body = match program[record].tag.as_deref() {
        _ if is_outside => ";".into(),
        Some(class) if is_borrowed => {
            format!(" {{ return OFFRAMP_GLOBAL(offramp_members::find<{class}>({}), {name}); }}", member.0)
        }
        _ => format!(" {{ return OFFRAMP_TABLE({name}); }}"),
    };
    let friend = if emitter.plan.members.is_empty() { "" } else { " friend struct ::offramp_members;" };
    edits.after(end_of_declaration(program, declared), format!("{friend} static {}{body}", head("")));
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
