//! Procedures as values: actual arguments, dummies, and those of the host that a region calls.

use super::writer::Expressions;
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::facts::{held_procedures, module_of};
use crate::fortran::read::{Role, ScopeId, SymbolId};
use crate::fortran::resolve::{Value, ValueKind};
use crate::fortran::write::adapter;
use crate::fortran::write::arguments::HostArgument;
use crate::fortran::write::cxx::Place;
use crate::source::{Span, quote};

/// That of its thunk.
pub fn address(writer: &mut Expressions, value: &Value) -> Result<String> {
    match *value.kind {
        ValueKind::Procedure(procedure) => adapter::thunk(writer.file, procedure, value, writer.body.at),
        _ => writer
            .place_of(value)?
            .map(|place| place.text)
            .ok_or_else(|| invalid(value.span, "a procedure is needed here")),
    }
}

/// A dummy procedure or a procedure pointer of the host. The launcher finds which device procedure it stands for.
pub fn of_host(writer: &mut Expressions, holder: SymbolId, span: Span) -> Result<Place> {
    let (value, at) = (writer.resolver.whole(holder, span)?, writer.function.at);
    let own = writer
        .function
        .visible_name(holder)
        .ok_or_else(|| unsupported(span, "a procedure that has no name where the region starts"))?;
    let (mut addresses, mut thunks) = (String::new(), Vec::new());
    for procedure in held_procedures(writer.resolver, holder) {
        if let Ok(thunk) = adapter::thunk(writer.file, procedure, &value, at)
            && let Some(address) = host_address(writer, procedure)
        {
            addresses += &format!(", {address}");
            thunks.push(thunk);
        }
    }
    if thunks.is_empty() {
        let help = "give each procedure that it may stand for `!$acc routine seq` or `!$omp declare target`, and define or `use` it in this file";
        return Err(unsupported(span, format_args!("a call through `{own}`")).help(help));
    }
    let (name, argument) = (
        writer.body.fresh(&format!("{own}_choice")),
        writer.launcher.append(HostArgument::Value(format!("loc({own})"))),
    );
    writer
        .launcher
        .late
        .push(format!("const int {name} = arguments.procedure({argument}, {}{addresses});", quote(&own)));
    let choices: String = (1..).zip(thunks).map(|(number, thunk)| format!("{name} == {number} ? {thunk} : ")).collect();
    Ok(Place { exists: Some(format!("({name} != 0)")), ..Place::scalar(format!("({choices}nullptr)")) })
}

/// By its name if it has one here, since gfortran exports no symbol for a private or an internal procedure.
fn host_address(writer: &mut Expressions, procedure: ScopeId) -> Option<String> {
    let (program, unit, at) = (writer.program, &writer.program[procedure], writer.function.at);
    let name = &unit.name.as_ref()?.text;
    let is_it = |id: SymbolId| matches!(program[id].role, Role::Procedure(own) if own == procedure);
    let is_open = program.scopes_from(program.scope_of[at]).any(|scope| scope == procedure);
    if !is_open && program.lookup(program.scope_of[at], name).is_some_and(is_it) {
        return Some(format!(
            "arguments.value({})",
            writer.launcher.append(HostArgument::Value(format!("loc({name})")))
        ));
    }
    let symbol = match (&unit.binding, module_of(program, procedure)) {
        _ if program.is_internal(procedure) => return None,
        (Some(binding), _) => binding.clone(),
        (None, Some(module)) => format!("__{}_MOD_{name}", program[module].name.as_ref()?.text),
        (None, None) => program.dialect.external_name(name),
    };
    Some(writer.file.host_address(&symbol, at))
}
