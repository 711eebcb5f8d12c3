//! The functions through which a call reaches a procedure that it does not know: a thunk for a procedure that is an
//! argument, and a dispatcher for a binding. Both take their arguments as the interface alone says.

use super::cxx::{Code, Namer};
use super::dynamic_type;
use super::file::File;
use super::parameters::{declared, forwarded};
use crate::directive::{Model, Tag};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::facts::{Parameter, Passing, Signature, routine_directive, shares_work};
use crate::fortran::read::{RecordId, ScopeId};
use crate::fortran::resolve::{Callee, Dispatch, Ty, Value};
use crate::source::Span;

/// A function that hands its parameters on.
struct Adapter {
    result: String,
    /// An array result is the first.
    parameters: Vec<(String, Parameter)>,
    list: String,
}

impl Adapter {
    fn new(file: &mut File, interface: ScopeId, span: Span) -> Result<Self> {
        let (program, unit, mut names) = (file.program, &file.program[interface], Namer::default());
        let array_result = unit.result.filter(|&result| !program[result].dimensions.is_empty());
        let first = array_result.map(|id| file.resolver.type_of(id).map(Parameter::by_address)).transpose()?;
        let dummies = array_result.iter().chain(&unit.dummies).map(|&id| names.fresh(&program[id].name.text));
        let parameters: Vec<_> =
            dummies.zip(first.into_iter().chain(file.analysis.convention.uniform(interface)?.parameters)).collect();
        let list = parameters
            .iter()
            .map(|(name, own)| declared(&mut file.types, own, name, span))
            .collect::<Result<Vec<_>>>()?;
        let result = match unit.result.filter(|_| array_result.is_none()) {
            Some(result) => file.types.spell(file.resolver.type_of(result)?, span)?,
            None => "void".into(),
        };
        Ok(Self { result, parameters, list: list.join(", ") })
    }

    /// `spell` gives the argument for the parameter with a position and a name.
    fn call(&self, callee: &str, spell: impl Fn(usize, &str) -> String) -> String {
        let arguments =
            self.parameters.iter().enumerate().map(|(at, (name, own))| forwarded(own, name, spell(at, name)));
        format!("return {callee}({});", arguments.collect::<Vec<_>>().join(", "))
    }

    fn head(&self, name: &str) -> String {
        format!("static {} {name}({})", self.result, self.list)
    }
}

/// The address of the procedure's thunk. `user` is the value that needs it.
pub fn thunk(file: &mut File, procedure: ScopeId, user: &Value, at: usize) -> Result<String> {
    let (program, signature) = (file.program, (file.declare_callee)(file, &Callee::Known(procedure), user, at)?);
    if signature.hosted.as_ref().is_none_or(|hosted| !hosted.is_empty()) {
        return Err(unsupported(user.span, "an internal procedure that uses variables of its host, as an argument,"));
    }
    let directive = routine_directive(program, procedure).and_then(|at| program.directive(at));
    let has_level = directive.is_some_and(|own| {
        own.model == Model::OpenAcc
            && [Tag::Gang, Tag::Worker, Tag::Vector].into_iter().any(|level| own.has_clause(level))
    });
    if has_level || (program.is_defined(procedure) && shares_work(program, procedure)) {
        return Err(unsupported(user.span, "a procedure that shares out loops, as an argument,"));
    }
    let name = format!("{}_THUNK", signature.name);
    if !file.declared.contains_key(&name) {
        let (adapter, mut body) = (Adapter::new(file, procedure, user.span)?, Code::default());
        body.push(adapter.call(&signature.name, |_, name| name.into()), at);
        file.declarations.push(adapter.head(&name) + ";", at);
        file.define(&[adapter.head(&name) + " {"], body, &["}"], at);
        file.declared.insert(name.clone(), name.clone());
    }
    Ok(format!("({}){name}", file.types.procedure()))
}

/// The name of the type that a thunk has for this call.
pub fn thunk_type(file: &mut File, signature: &Signature, call: &Value, at: usize) -> Result<String> {
    let (result, list) = match call.interface() {
        Some(interface) => Adapter::new(file, interface, call.span).map(|own| (own.result, own.list))?,
        None => {
            let list = signature.parameters.iter().map(|own| declared(&mut file.types, own, "", call.span));
            let list = list.collect::<Result<Vec<_>>>()?.join(", ");
            (if call.ty == Ty::Opaque { "void".into() } else { file.types.spell(call.ty, call.span)? }, list)
        }
    };
    let key = format!("{result} ({list})");
    if !file.declared.contains_key(&key) {
        let name = file.names.fresh("Interface");
        file.declarations.push(format!("typedef {result} (*{name})({list});"), at);
        file.declared.insert(key.clone(), name);
    }
    Ok(file.declared[&key].clone())
}

/// The name of the function that calls whichever of `overriders` the dynamic type binds.
pub fn dispatcher(
    file: &mut File,
    dispatch: &Dispatch,
    overriders: &[(ScopeId, Vec<RecordId>)],
    call: &Value,
    at: usize,
) -> Result<String> {
    let (program, span) = (file.program, call.span);
    let name = format!(
        "{}_{}_DISPATCH",
        file.types.spell(Ty::Record(dispatch.record), span)?,
        dispatch.name.replace('$', "_S")
    );
    // An overrider may call the binding again.
    if file.declared.insert(name.clone(), name.clone()).is_some() {
        return Ok(name);
    }
    let (adapter, mut body) = (Adapter::new(file, dispatch.interface, span)?, Code::default());
    let passed = dispatch.passed + adapter.parameters.len() - program[dispatch.interface].dummies.len();
    let (object, parameter) = &adapter.parameters[passed];
    file.declarations.push(adapter.head(&name) + ";", at);
    body.push(
        format!(
            "const long Type = {}({object}_TYPE, true);",
            dynamic_type::recogniser(file, dispatch.record, at, span)?
        ),
        at,
    );
    for (procedure, records) in overriders {
        let callee = (file.declare_callee)(file, &Callee::Known(*procedure), call, at)?;
        let own = callee.parameters.get(dispatch.passed).map_or(parameter.ty, |own| own.ty);
        let own = file.types.spell(own, span)?;
        let cast = if parameter.passing == Passing::Pointer {
            format!("({own} *){object}")
        } else {
            format!("*({own} *)&{object}")
        };
        let call =
            adapter.call(&callee.name, |position, name| if position == passed { cast.clone() } else { name.into() });
        body.push(format!("if ({}) {call}", dynamic_type::is_among(program, "Type", records, span)?), at);
    }
    file.stop(&format!("the dynamic type binds `{}` to a procedure that is not on the device", dispatch.name), at)
        .into_iter()
        .for_each(|line| body.push(line, at));
    file.define(&[adapter.head(&name) + " {"], body, &["}"], at);
    Ok(name)
}
