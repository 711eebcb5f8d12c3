//! `class` objects: their dynamic types, and how they stand for objects of other types in their family.

use super::call;
use super::writer::Expressions;
use crate::fortran::error::{Result, unsupported};
use crate::fortran::facts::{Parameter, Passing};
use crate::fortran::read::SymbolId;
use crate::fortran::resolve::{Ty, Value};
use crate::fortran::write::bindings::Binding;
use crate::fortran::write::cxx::{Index, Place, Precedence, Text, origin, plain};
use crate::fortran::write::dynamic_type::{is_among, recogniser, tag_of};

/// The tag of the dynamic type.
fn tag(writer: &mut Expressions, value: &Value) -> Result<String> {
    let refusal = || unsupported(value.span, "the dynamic type of this object");
    let record = value.ty.record().ok_or_else(refusal)?;
    let Some(whole) =
        value.prefixes().find(|part| part.symbol().is_some()).filter(|_| writer.resolver.is_polymorphic(value))
    else {
        return Ok(tag_of(writer.program, record).unwrap_or(0).to_string());
    };
    match writer.whole(whole, &origin(whole.base().map_or(0, |base| base.rank)))? {
        Binding::Value(inner) => tag(writer, &inner),
        Binding::Place(place) => {
            writer.launcher.tested.extend(place.dynamic_type.clone());
            let tag = place.dynamic_type.ok_or_else(refusal)?;
            // A private copy has room for the declared type alone, so any other must count as unknown.
            let is_copy = whole.variable().is_some_and(|id| writer.usage.privatised.contains(&id));
            Ok(if is_copy {
                format!("({tag} == {} ? {tag} : -1)", tag_of(writer.program, record).unwrap_or(0))
            } else {
                tag
            })
        }
    }
}

/// The positive tag.
fn recognised(writer: &mut Expressions, value: &Value, must_be_known: bool) -> Result<String> {
    let (tag, record) = (tag(writer, value)?, value.ty.record().unwrap_or_default());
    Ok(format!("{}({tag}, {must_be_known})", recogniser(writer.file, record, writer.body.at, value.span)?))
}

/// `same_type_as`, or with `extends` `extends_type_of`.
pub fn type_test(writer: &mut Expressions, object: &Value, mold: &Value, extends: bool) -> Result<Text> {
    if writer.resolver.is_polymorphic(mold) && !extends {
        let [left, right] = [recognised(writer, object, true)?, recognised(writer, mold, true)?].map(Text::primary);
        return Ok(left.binary("==", &right));
    }
    let record = mold.ty.record().filter(|_| !writer.resolver.is_polymorphic(mold));
    let record = record.ok_or_else(|| unsupported(mold.span, "a test for this type"))?;
    let records = if extends { writer.resolver.family_of(record).collect() } else { vec![record] };
    let tag = recognised(writer, object, extends)?;
    Ok(Text::new(is_among(writer.program, &tag, &records, mold.span)?, Precedence::Or))
}

/// For a `class` dummy: the part that has the dummy's declared type, then the tag.
pub fn argument(writer: &mut Expressions, parameter: &Parameter, actual: &Value, at: &[Index]) -> Result<String> {
    if !writer.resolver.extends(actual.ty, parameter.ty) || matches!(parameter.passing, Passing::View { .. }) {
        return Err(unsupported(actual.span, "this argument for a `class` dummy"));
    }
    let own = Parameter { ty: actual.ty, is_polymorphic: false, ..parameter.clone() };
    let mut text = call::argument(writer, &own, Some(actual), at)?;
    if actual.ty != parameter.ty {
        writer.spell(actual.ty, actual.span)?;
        let ancestors = writer.resolver.ancestors(actual.ty.record().unwrap_or_default());
        let parents =
            ancestors.take_while(|&own| Ty::Record(own) != parameter.ty).map(|own| writer.program[own].components[0]);
        let path: String = parents.map(|parent| format!(".{}", plain(&writer.program[parent].name.text))).collect();
        text = match parameter.passing {
            Passing::Pointer => format!("({} *)({text})", writer.spell(parameter.ty, actual.span)?),
            _ => format!("({text}){path}"),
        };
    }
    Ok(format!("{text}, {}", tag(writer, actual)?))
}

/// What the associate name of a `type is` or a `class is` branch stands for.
pub fn guarded(writer: &mut Expressions, name: SymbolId, selector: &Value) -> Result<Place> {
    if selector.rank > 0 {
        return Err(unsupported(selector.span, "`select type` of an array"));
    }
    let (spelt, object) = (writer.spell(writer.resolver.type_of(name)?, selector.span)?, writer.scalar(selector)?);
    let (dynamic_type, is_fixed) = (Some(tag(writer, selector)?), !writer.is_variable(selector)?);
    Ok(Place { dynamic_type, is_fixed, ..Place::scalar(format!("(*({spelt} *)&{object})")) })
}
