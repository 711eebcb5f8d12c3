//! The tags that say which dynamic type a `class` object has.
//!
//! A tag is the hash that gfortran keeps in the type's vtable. The device's copy of a component holds only the host's
//! address of that vtable, so a negative tag is such an address. A file knows the types that it defines or uses.

use super::cxx::{Code, capitalised};
use super::file::File;
use crate::fortran::error::{Result, unsupported};
use crate::fortran::read::{Program, RecordId, ScopeKind};
use crate::fortran::resolve::Ty;
use crate::source::Span;

/// The name that gfortran hashes, if offramp can tell it.
fn unique_name(program: &Program, record: RecordId) -> Option<String> {
    let scope = &program[program[record].scope];
    let is_submodule =
        scope.kind == ScopeKind::Module && scope.parent.is_some_and(|parent| program[parent].kind == ScopeKind::Module);
    let unit = match &scope.name {
        Some(name) if !is_submodule => &*name.text,
        None if scope.kind == ScopeKind::Main => "MAIN__",
        _ => return None,
    };
    Some(format!("{unit}_{}", capitalised(&program[record].name.text)))
}

/// `None` for a type of a `block` or a submodule.
pub fn tag_of(program: &Program, record: RecordId) -> Option<u32> {
    let step = |hash: u32, byte: u8| hash.wrapping_mul(65599).wrapping_add(byte.into());
    Some(unique_name(program, record)?.bytes().fold(0, step) % 100_000_000)
}

/// The test of whether `tag` stands for one of the types.
pub fn is_among(program: &Program, tag: &str, records: &[RecordId], span: Span) -> Result<String> {
    let test = |&record: &RecordId| {
        let name = &program[record].name.spelling;
        let own = tag_of(program, record).ok_or_else(|| {
            unsupported(span, format_args!("a test for `{name}`, a type of a `block` or a submodule,"))
        })?;
        Ok(format!("{tag} == {own} /* {name} */"))
    };
    Ok(records.iter().map(test).collect::<Result<Vec<_>>>()?.join(" || "))
}

/// The global that holds the tag of a module's type in its negative form.
fn vtable(file: &mut File, record: RecordId, at: usize) -> Option<String> {
    const LONGEST: usize = 48;
    let (program, scope) = (file.program, &file.program[file.program[record].scope]);
    let module = &scope.name.as_ref().filter(|_| scope.kind == ScopeKind::Module)?.text;
    let own = Some(unique_name(program, record)?).filter(|name| name.len() <= LONGEST);
    let symbol = format!("__{module}_MOD___vtab_{}", own.unwrap_or(format!("{:X}", tag_of(program, record)?)));
    if !file.declared.contains_key(&symbol) {
        let name = file.names.fresh(&format!("Vtable_{}", program[record].name.text));
        let address = file.host_address(&symbol, at);
        file.declarations.push(format!("static long {name} = {address};"), at);
        file.declared.insert(symbol.clone(), name);
    }
    Some(file.declared[&symbol].clone())
}

/// The name of a function that gives the positive tag of an object whose declared type is `record`. Its second
/// argument has it stop the kernel for a type that this file does not know.
pub fn recogniser(file: &mut File, record: RecordId, at: usize, span: Span) -> Result<String> {
    let (program, name) = (file.program, format!("{}_TAG", file.types.spell(Ty::Record(record), span)?));
    if file.declared.insert(name.clone(), name.clone()).is_some() {
        return Ok(name);
    }
    let family: Vec<_> = file.resolver.family_of(record).filter(|&own| tag_of(program, own).is_some()).collect();
    let has_class_components =
        program.records.iter().flat_map(|own| &own.components).any(|&id| program[id].is_polymorphic());
    let mut body = Code::default();
    for &own in family.iter().filter(|_| has_class_components) {
        if let Some((vtable, tag)) = vtable(file, own, at).zip(tag_of(program, own)) {
            body.push(format!("if (type == -{vtable}) return {tag};"), at);
        }
    }
    let is_known = if family.is_empty() { "false".into() } else { is_among(program, "type", &family, span)? };
    body.push(format!("if ((type >= 0 && !must_be_known) || {is_known}) return type;"), at);
    let problem = format!(
        "this file does not know the dynamic type of a `class({})` object; `use` the module of that type here, and list the object in no clause that copies it",
        program[record].name.spelling
    );
    file.stop(&problem, at).into_iter().for_each(|line| body.push(line, at));
    let head = format!("static long {name}(long type, bool must_be_known)");
    file.declarations.push(format!("{head};"), at);
    file.define(&[format!("{head} {{")], body, &["}"], at);
    Ok(name)
}
