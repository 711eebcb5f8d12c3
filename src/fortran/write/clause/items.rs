//! The `fortran::Item`s that stand for the entries of a launcher's data clauses.
//!
//! The host passes each entry where it is, so an entry needs no type that offramp knows.

use crate::directive::Model;
use crate::fortran::error::{Result, unsupported};
use crate::fortran::read::{Attribute, Expr, ExprKind, Role, Symbol};
use crate::fortran::resolve::{Ty, Value, ValueKind};
use crate::fortran::write::dynamic_type::tag_of;
use crate::fortran::write::expression::Expressions;
use crate::fortran::write::mapper::mapper_for;
use crate::fortran::write::object::{Object, Step, host_object, written_steps};
use crate::source::quote;

/// The `fortran::Item` for a whole variable or component that is passed as `argument`.
pub fn item(
    writer: &mut Expressions,
    steps: &[Step],
    argument: usize,
    value: Option<&Value>,
    mapper: Option<&str>,
) -> Result<String> {
    let mut text = format!("arguments.item({argument}, {})", quote(&steps[steps.len() - 1].text));
    let root = writer.program.lookup(writer.scope(), &steps[0].text.to_ascii_lowercase()).filter(|_| steps.len() == 1);
    if root.is_some_and(|root| writer.program[root].is_assumed_size()) {
        text += ".assumed_size()";
    }
    let Some(value) = value else {
        return mapper.map_or(Ok(text), |_| Err(unsupported(writer.span(), "a mapper for a type that is not known")));
    };
    let is_complete = |symbol: &Symbol| {
        let is_borrowed = symbol.has(Attribute::Dummy)
            || symbol.has(Attribute::Pointer)
            || symbol.common.is_some()
            || symbol.shares_storage();
        matches!(symbol.role, Role::Entity)
            && (symbol.has(Attribute::Allocatable) || (value.base().is_none() && !is_borrowed))
    };
    if value.rank > 0
        && value.symbol().is_some_and(|id| is_complete(&writer.program[id]))
        && writer.function.site().is_some_and(|site| site.directive.constructs[0].maps_data())
    {
        text += ".complete()";
    }
    if let &ValueKind::Component(ref base, own) = &*value.kind
        && writer.program[own].is_indirect()
        && let Some(Ok(members)) = base.ty.record().map(|record| writer.resolver.components(record))
        && let (Ok((offsets, _)), Some(position)) =
            (writer.resolver.offsets(members), members.iter().position(|&member| member == own))
    {
        let holder = writer
            .launcher
            .pass(Object { located: Some(0), ..host_object(writer.function, &steps[..steps.len() - 1]) });
        text += &format!(".component_of(arguments[{holder}], {})", offsets[position]);
    }
    if writer.function.site().is_some_and(|site| site.directive.model == Model::OpenMp) {
        text += &mapper_call(writer, steps, value, mapper)?;
    }
    Ok(text)
}

/// What tells the item of its mapper. That of a `class` object is its dynamic type's, if this file knows the type.
fn mapper_call(writer: &mut Expressions, steps: &[Step], value: &Value, name: Option<&str>) -> Result<String> {
    let (scope, resolver) = (writer.scope(), writer.resolver);
    let declared = mapper_for(writer.file, scope, value.ty, name, value.span)?;
    let is_implied = name.is_none() && resolver.user_definition(scope, "default", value.ty, true).is_none();
    let Some(record) = value.ty.record().filter(|_| is_implied && resolver.is_polymorphic(value)) else {
        return Ok(declared.map_or(String::new(), |mapper| format!(".with_mapper({mapper})")));
    };
    let (mut choices, mut tag) = (String::new(), None);
    for own in resolver.family_of(record).filter(|&own| own != record) {
        if let Some((wanted, Ok(Some(mapper)))) = tag_of(writer.program, own)
            .map(|tag| (tag, mapper_for(writer.file, scope, Ty::Record(own), None, value.span)))
        {
            let asked =
                *tag.get_or_insert_with(|| writer.launcher.ask_type(host_object(writer.function, steps), value.rank));
            choices += &format!("arguments.value({asked}) == {wanted} ? {mapper} : ");
        }
    }
    Ok(match (declared, tag) {
        (None, None) => String::new(),
        (declared, _) => format!(".with_mapper({choices}{}).extended()", declared.unwrap_or("nullptr".into())),
    })
}

pub fn declare_item(writer: &mut Expressions, base: &str, item: &str) -> String {
    let name = writer.body.fresh(&format!("{base}_item"));
    writer.launcher.items.insert(item.into());
    writer.launcher.late.push(format!("fortran::Item {name} = {item};"));
    name
}

/// The `fortran::Item` for an entry as it is written.
pub fn entry_item(writer: &mut Expressions, entry: &Expr, is_update: bool, mapper: Option<&str>) -> Result<String> {
    let steps = written_steps(writer.resolver, writer.scope(), entry)?;
    let root = steps[steps.len() - 1].value.as_ref().and_then(Value::root);
    if root.is_some_and(|root| writer.program[root].has(Attribute::Parameter)) {
        return Ok("fortran::Item()".into());
    }
    let whole = &steps[..steps.len() - usize::from(matches!(*entry.kind, ExprKind::Apply(..)))];
    let argument = writer.launcher.pass(host_object(writer.function, whole));
    let mut item = item(writer, whole, argument, whole[whole.len() - 1].value.as_ref(), mapper)?;
    if whole.len() < steps.len() {
        item += &format!(".part(arguments[{}])", writer.launcher.pass(host_object(writer.function, &steps)));
    }
    Ok(item + if is_update { ".for_update()" } else { "" })
}
