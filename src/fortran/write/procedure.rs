//! Device procedures as C++ functions.

use std::rc::Rc;

use super::cxx::Code;
use super::expression::Expressions;
use super::file::File;
use super::statement::Statements;
use super::{adapter, parameters};
use crate::directive::{Model, Tag};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::facts::{
    CallTarget, Label, Parameter, Signature, Subject, call_target, exported_procedures, is_exported, link_name,
    routine_directive,
};
use crate::fortran::read::{Attribute, Blocks, Clause, ScopeId};
use crate::fortran::resolve::{Callee, Resolver, Ty, Value};
use crate::source::SourceMap;

pub fn new_file<'p>(resolver: &'p Resolver<'p>, sources: &'p SourceMap) -> File<'p> {
    File::new(resolver, sources, declare_callee)
}

/// Writes the procedures that other files may call on the device.
pub fn export_procedures(file: &mut File) {
    for procedure in exported_procedures(file.resolver) {
        let outcome = declare(file, procedure, file.program[procedure].statements.start);
        file.diagnostics.extend(outcome.err());
    }
}

fn declare_callee(file: &mut File, callee: &Callee, call: &Value, at: usize) -> Result<Rc<Signature>> {
    let (name, routine) = match (call_target(file.resolver, callee, call.span)?, callee) {
        (CallTarget::Procedure(procedure), _) => return declare(file, procedure, at),
        (CallTarget::External(name, routine), _) => (name, routine),
        (CallTarget::Overriders(overriders), Callee::Bound(dispatch)) => {
            let name = adapter::dispatcher(file, dispatch, &overriders, call, at)?;
            return Ok(Rc::new(Signature { name, ..file.analysis.held(callee, call)? }));
        }
        _ => return file.analysis.held(callee, call).map(Rc::new),
    };
    if let Some(known) = file.signatures.get(&name) {
        return Ok(known.clone());
    }
    let signature = Signature::without_interface(name, call)?;
    let types = signature.parameters.iter().map(|own| parameters::declared(&mut file.types, own, "", call.span));
    let types = types.collect::<Result<Vec<_>>>()?.join(", ");
    let result = if call.ty == Ty::Opaque { "void".into() } else { file.types.spell(call.ty, call.span)? };
    prototype(file, &format!("extern \"C\" {result} {}({types})", signature.name), Some(routine), at);
    Ok(remember(file, signature))
}

fn remember(file: &mut File, signature: Signature) -> Rc<Signature> {
    let signature = Rc::new(signature);
    file.signatures.insert(signature.name.clone(), signature.clone());
    signature
}

fn prototype(file: &mut File, head: &str, routine: Option<usize>, at: usize) {
    if let Some(directive) = routine.and_then(|at| file.program.directive(at)) {
        let is_kept = |clause: &&Clause| directive.model == Model::OpenAcc && clause.head.tag != Tag::DeviceName;
        let clauses: String = directive.clauses.iter().filter(is_kept).map(|clause| clause.verbatim()).collect();
        let place = routine.filter(|&routine| routine < file.program.own_statements).unwrap_or(at);
        file.declarations
            .push(format!("#pragma acc routine{}", if clauses.is_empty() { " seq" } else { &clauses }), place);
    }
    file.declarations.push(format!("{head};"), at);
}

/// Writes its prototype, and its body if this file has that. `at` is the statement that needs it.
fn declare(file: &mut File, procedure: ScopeId, at: usize) -> Result<Rc<Signature>> {
    let (program, name) = (file.program, link_name(file.program, procedure));
    if let Some(known) = file.signatures.get(&name) {
        return Ok(known.clone());
    }
    let (declared, is_defined) = (file.analysis.convention.declared(procedure)?, program.is_defined(procedure));
    let (function, mut signature) = if is_defined {
        let function = file.analysis.procedure(procedure)?;
        let signature = file.analysis.refined(declared.clone(), procedure, &function.usage)?;
        (function, signature)
    } else {
        (file.analysis.empty(Subject::Procedure(procedure), at), declared.clone())
    };
    // For recursive calls.
    remember(file, declared);
    let mut writer = Expressions::new(file, &function);
    let written = write_procedure(&mut writer, procedure, &mut signature);
    let (head, body) = writer.finish(written).inspect_err(|_| drop(file.signatures.remove(&name)))?;
    let linkage = if is_defined && !is_exported(program, procedure) { "static" } else { "extern \"C\"" };
    prototype(file, &format!("{linkage} {head}"), routine_directive(program, procedure), function.at);
    if is_defined {
        file.define(&[format!("{linkage} {head} {{")], body, &["}"], function.at);
    }
    Ok(remember(file, signature))
}

/// Gives the function's head and its body. The variables of its host are passed in the order that it first uses them.
fn write_procedure(writer: &mut Expressions, procedure: ScopeId, signature: &mut Signature) -> Result<(String, Code)> {
    let (program, unit) = (writer.program, &writer.program[procedure]);
    let array_result = unit.result.filter(|&result| !program[result].dimensions.is_empty());
    let result = array_result.map(|id| writer.resolver.type_of(id).map(Parameter::by_address)).transpose()?;
    for (&dummy, parameter) in array_result.iter().chain(&unit.dummies).zip(result.iter().chain(&signature.parameters))
    {
        writer.parameters.push((dummy, writer.body.fresh(&program[dummy].name.text), parameter.clone()));
    }
    let dummies = writer.parameters.len();
    if program.is_defined(procedure) {
        procedure_body(writer, procedure)?;
    }
    signature.hosted = Some(writer.parameters[dummies..].iter().map(|(id, _, own)| (*id, own.clone())).collect());
    let types = &mut writer.file.types;
    let list =
        writer.parameters.iter().map(|(id, name, own)| parameters::declared(types, own, name, program[*id].name.span));
    let list = list.collect::<Result<Vec<_>>>()?.join(", ");
    let result = match unit.result.filter(|_| array_result.is_none()) {
        Some(result) => types.spell(writer.resolver.type_of(result)?, program[result].name.span)?,
        None => "void".into(),
    };
    Ok((format!("{result} {}({list})", signature.name), writer.body.take()))
}

fn procedure_body(writer: &mut Expressions, procedure: ScopeId) -> Result<()> {
    let unit = &writer.program[procedure];
    if let Some(result) = unit.result.map(|result| &writer.program[result]).filter(|result| result.is_indirect()) {
        return Err(unsupported(result.name.span, "a function whose result is allocatable or a pointer"));
    }
    // Such a dummy starts with its type's default values, whether or not the body names it.
    for &dummy in unit.dummies.iter().filter(|&&dummy| writer.program[dummy].has(Attribute::Out)) {
        if writer.resolver.binds_within(writer.resolver.type_of(dummy)?, "final procedure") {
            return Err(unsupported(
                writer.program[dummy].name.span,
                "an `intent(out)` argument that would be finalised",
            ));
        }
        if writer.resolver.type_of(dummy)?.record().is_some() {
            writer.lookup(dummy, writer.span())?;
        }
    }
    let nodes = Blocks::new(writer.program, unit.body.clone()).all()?;
    let (program, last) = (writer.program, unit.statements.end.saturating_sub(1).max(unit.statements.start));
    let mut statements = Statements::new(writer);
    statements.inside(|statements| statements.statements(&nodes))?;
    statements.values.body.at = last;
    for label in
        [unit.body.end, last].into_iter().filter_map(|at| program.statements.get(at)?.label).map(Label::Statement)
    {
        if !statements.placed.contains(&label) {
            statements.place_label(label);
        }
    }
    if let Some(result) = statements.finish_procedure()? {
        statements.line(format!("return {result};"));
    }
    statements.check_jumps()
}
