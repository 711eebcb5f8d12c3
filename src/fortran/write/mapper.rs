//! The host functions that say what OpenMP maps with an object: its allocatable components, or what `declare mapper`
//! lists.

use super::cxx::{Code, plain};
use super::expression::{Expressions, address};
use super::file::{File, MapperKey};
use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::directive::{DataAction, Modifier};
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::facts::{Parameter, Passing, Subject};
use crate::fortran::read::{Attribute, Clause, Directive, RecordId, ScopeId, SymbolId, words};
use crate::fortran::resolve::{Ty, Value};
use crate::source::{Span, quote};

/// The name that the clause's `mapper` modifier gives.
pub fn mapper_name(clause: &Clause) -> Option<String> {
    Some(words(clause.modifier(Modifier::Mapper)?.tokens())).filter(|name| name != "default")
}

fn head(name: &str) -> String {
    format!("static void {name}(offramp_op *Op, void *Element)")
}

/// `None` if the object's own bytes are all that is mapped.
pub fn mapper_for(file: &mut File, scope: ScopeId, ty: Ty, name: Option<&str>, span: Span) -> Result<Option<String>> {
    match (file.resolver.user_definition(scope, name.unwrap_or("default"), ty, true), name) {
        (Some(definition), _) => declared_mapper(file, definition.procedure).map(Some),
        (None, Some(name)) => {
            let message = format!("no mapper called `{name}` is visible for this type");
            Err(Diagnostic::new(Rule::InvalidDirective, span, message).because(Cause::UndeclaredMapper))
        }
        (None, None) => implied_mapper(file, scope, ty, span),
    }
}

/// Whether a component that lies in an object of this type has a default mapper.
fn holds_mapped(file: &File, scope: ScopeId, ty: Ty) -> bool {
    let is_mapped = |&id: &SymbolId| {
        let own = file.resolver.type_of(id).ok().filter(|_| !file.program[id].is_indirect());
        own.is_some_and(|own| {
            file.resolver.user_definition(scope, "default", own, true).is_some() || holds_mapped(file, scope, own)
        })
    };
    let is_finite = || file.resolver.layout(ty, file.program.statements[0].span()).is_ok();
    let record = ty.record().filter(|_| !file.program.user_definitions.is_empty() && is_finite());
    record.is_some_and(|record| file.program[record].components.iter().any(is_mapped))
}

/// Mappers may call one another, so each is declared before it is written.
fn new_mapper(file: &mut File, key: MapperKey, base: &str) -> String {
    let name = file.types.names.fresh(&format!("map_{base}"));
    file.types.text += &format!("{};\n", head(&name));
    file.mappers.insert(key, name.clone());
    name
}

fn implied_mapper(file: &mut File, scope: ScopeId, ty: Ty, span: Span) -> Result<Option<String>> {
    let record = ty.record().filter(|_| file.resolver.owns_memory(ty) || holds_mapped(file, scope, ty));
    let Some(record) = record else { return Ok(None) };
    let key = MapperKey::Implied(
        record,
        file.program.user_definitions_in(scope).iter().map(|definition| definition.procedure).collect(),
    );
    if let Some(known) = file.mappers.get(&key) {
        return Ok(Some(known.clone()));
    }
    let spelt = file.types.spell(ty, span)?;
    let name = new_mapper(file, key.clone(), &spelt);
    let parts = implied_parts(file, scope, record, span).inspect_err(|_| drop(file.mappers.remove(&key)))?;
    let label = quote(&file.program[record].name.text);
    file.types.text += &format!("{} {{\n  {spelt} &it = *({spelt} *)Element;\n", head(&name));
    file.types.text += &format!("  fortran::map_element(Op, OFFRAMP_TOFROM, {label}, &it, sizeof it);\n{parts}}}\n\n");
    Ok(Some(name))
}

fn implied_parts(file: &mut File, scope: ScopeId, record: RecordId, span: Span) -> Result<String> {
    let mut parts = String::new();
    for &id in file.resolver.components(record)?.iter().filter(|&&id| !file.program[id].has(Attribute::Pointer)) {
        let (symbol, own) = (&file.program[id], file.resolver.type_of(id)?);
        let is_owned = symbol.has(Attribute::Allocatable);
        if is_owned && (symbol.is_polymorphic() || matches!(own, Ty::Character(None) | Ty::Opaque)) {
            let what = format!("mapping the allocatable component `{}`, whose size is dynamic,", symbol.name.spelling);
            return Err(unsupported(span, what).help("list the components that the device needs one by one"));
        }
        let mapper = mapper_for(file, scope, own, None, span)?;
        if !is_owned && mapper.is_none() {
            continue;
        }
        let (member, label) = (plain(&symbol.name.text), quote(&symbol.name.text));
        let (function, size) = match is_owned {
            true => ("fortran::map_allocatable", symbol.dimensions.len().to_string()),
            false => ("fortran::map_element", format!("sizeof it.{member}")),
        };
        let (bytes, mapper) = (file.resolver.layout(own, span)?.0, mapper.unwrap_or("nullptr".into()));
        parts += &format!("  {function}(Op, OFFRAMP_TOFROM, {label}, &it.{member}, {size}, {bytes}, {mapper});\n");
    }
    Ok(parts)
}

fn declared_mapper(file: &mut File, procedure: ScopeId) -> Result<String> {
    if let Some(known) = file.mappers.get(&MapperKey::Declared(procedure)) {
        return Ok(known.clone());
    }
    let (variable, at) = (file.program[procedure].dummies[0], file.program[procedure].body.start);
    let spelt = file.types.spell(file.resolver.type_of(variable)?, file.program[variable].name.span)?;
    let name = new_mapper(file, MapperKey::Declared(procedure), &spelt);
    let function = file.analysis.empty(Subject::Procedure(procedure), at);
    let mut writer = Expressions::new(file, &function);
    let body = mapper_body(&mut writer, variable, &spelt);
    let body = writer.finish(body).inspect_err(|_| drop(file.mappers.remove(&MapperKey::Declared(procedure))))?;
    file.define_on_host(&[format!("{} {{", head(&name))], body.unnumbered(), at);
    Ok(name)
}

fn mapper_body(writer: &mut Expressions, variable: SymbolId, spelt: &str) -> Result<Code> {
    let (name, ty) = (writer.body.fresh(&writer.program[variable].name.text), writer.resolver.type_of(variable)?);
    writer.body.prologue.push(format!("{spelt} &{name} = *({spelt} *)Element;"), writer.body.at);
    let parameter = Parameter { passing: Passing::Reference, is_written: false, ..Parameter::by_address(ty) };
    writer.parameters.push((variable, name, parameter));
    let directive = Directive::of(&writer.program.statements[writer.body.at]).transpose()?;
    let directive = directive.ok_or_else(|| invalid(writer.span(), "a directive is needed here"))?;
    for clause in &directive.clauses {
        let flags = map_flags(&directive, clause)?;
        for entry in clause.items()? {
            let value = writer.resolve(&entry)?;
            if value.root() != Some(variable) {
                return Err(unsupported(entry.span, "this item of a mapper")
                    .help("list the variable, its components or sections of them"));
            }
            mapper_item(writer, &value, &flags, &quote(&entry.to_string()), mapper_name(clause).as_deref())?;
        }
    }
    if let Some((symbol, ..)) = writer.parameters.get(1) {
        let name = &writer.program[*symbol].name.spelling;
        return Err(unsupported(writer.span(), format_args!("a mapper that uses the local variable `{name}`")));
    }
    Ok(writer.body.take())
}

fn mapper_item(writer: &mut Expressions, value: &Value, flags: &str, label: &str, name: Option<&str>) -> Result<()> {
    let whole = if value.symbol().is_some() { value } else { value.base().unwrap_or(value) };
    let place = writer.place_of(whole)?.filter(|_| whole.base().is_none_or(|base| base.rank == 0));
    let place = place.ok_or_else(|| unsupported(value.span, "a component of an array in a mapper"))?;
    let mapper = match value.base() {
        None => implied_mapper(writer.file, writer.scope(), value.ty, value.span)?,
        Some(_) => mapper_for(writer.file, writer.scope(), value.ty, name, value.span)?,
    };
    let (spelt, mapper) = (writer.spell(value.ty, value.span)?, mapper.unwrap_or("nullptr".into()));
    let mut tests = Vec::new();
    for part in value.prefixes() {
        tests.extend(writer.existence(part)?);
    }
    tests.reverse();
    let call = match &place.handle {
        Some(handle) if value.symbol().is_some() => {
            let is_pointer = writer.resolver.symbol_has(value, Attribute::Pointer);
            let function = if is_pointer { "map_target" } else { "map_allocatable" };
            format!("fortran::{function}(Op, {flags}, {label}, &{handle}, {}, sizeof({spelt}), {mapper})", value.rank)
        }
        handle => {
            let part = match value.rank {
                0 => format!("fortran::section(&{0}, 1, &{0} + 1)", writer.scalar(value)?),
                _ => address::view(writer, value, &spelt, false)?,
            };
            let descriptor = handle.as_ref().map_or("nullptr".into(), |handle| format!("&{handle}"));
            format!("fortran::map_part(Op, {flags}, {label}, {part}, {descriptor}, {}, {mapper})", whole.rank)
        }
    };
    writer.line(if tests.is_empty() { format!("{call};") } else { format!("if ({}) {call};", tests.join(" && ")) });
    Ok(())
}

fn map_flags(directive: &Directive, clause: &Clause) -> Result<String> {
    let refusal = |span| Diagnostic::new(Rule::InvalidDirective, span, "`declare mapper` cannot have this");
    let (mut kind, mut others) = ("OFFRAMP_TOFROM".to_owned(), String::new());
    for modifier in clause.modifiers() {
        let flag = format!("OFFRAMP_{}", modifier.name.to_ascii_uppercase());
        match Modifier::named(&modifier.name) {
            Some(Modifier::MapType(action)) if !matches!(action, DataAction::Release | DataAction::Delete) => {
                kind = flag
            }
            Some(Modifier::Always | Modifier::Present) => others += &format!(" | {flag}"),
            Some(Modifier::Close | Modifier::Mapper) => {}
            Some(Modifier::Iterator) => return Err(unsupported(modifier.span, "`iterator` in a mapper")),
            _ => return Err(refusal(modifier.span)),
        }
    }
    if directive.takes(clause) { Ok(kind + &others) } else { Err(refusal(clause.span)) }
}
