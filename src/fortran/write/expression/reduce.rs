//! The reducing intrinsics, each as a loop with a reduction.

use super::dimension::{Along, dim_argument};
use super::reference::Reference;
use super::writer::Expressions;
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::read::{Attribute, Class};
use crate::fortran::resolve::{Scalar, Ty, Value};
use crate::fortran::write::cxx::{Index, Text};

/// The elements that go into one element of the result.
struct Run<'v> {
    array: &'v Value,
    mask: Option<&'v Value>,
    extents: Vec<Index>,
    /// The dimension that is reduced, and the position in the others.
    along: Option<(Along, &'v [Index])>,
}

impl Run<'_> {
    fn position(&self, counters: &[Index]) -> Vec<Index> {
        self.along.as_ref().map_or(counters.to_vec(), |(along, others)| along.joined(&counters[0], others))
    }
}

/// Whether the result of an intrinsic is the variable that its loop accumulates in, and needs no other.
pub fn ends_in_accumulator(name: &str) -> bool {
    name != "norm2" && !name.ends_with("loc")
}

pub fn reduction(writer: &mut Expressions, call: Reference) -> Result<Text> {
    let Reference { value, name, arguments, at } = call;
    let array = call.argument(0).filter(|array| array.rank > 0);
    let array = array.ok_or_else(|| invalid(value.span, format!("`{name}` needs an array")))?;
    let optional =
        arguments[1..].iter().flatten().find(|other| writer.resolver.variable_has(other, Attribute::Optional));
    if let Some(mask) = optional.filter(|own| own.ty.class() == Some(Class::Logical)) {
        return Err(unsupported(mask.span, "an optional argument as a mask"));
    }
    arguments.iter().flatten().try_for_each(|argument| writer.prepare(argument, None))?;
    if let ("dot_product" | "matmul", Some(right)) = (name, call.argument(1)) {
        return inner_product(writer, call, array, right);
    }
    let along = dim_argument(name, arguments).map(|dim| Along::new(writer, Some(dim), array.rank)).transpose()?;
    let mut extents = writer.extents(array)?;
    if let Some(along) = &along {
        extents = vec![along.own(&extents)];
    }
    let mask = call.argument(if name == "findloc" { 3 } else { 2 });
    let run = Run { array, mask, extents, along: along.map(|along| (along, at)) };
    if name.ends_with("loc") {
        return location(writer, call, &run);
    }
    let (start, operator) = match name {
        "norm2" => return norm(writer, value, &run),
        "sum" | "count" => ("0", "+"),
        "product" => ("1", "*"),
        "iall" => ("-1", "&"),
        "iany" => ("0", "|"),
        "iparity" | "parity" => ("0", "^"),
        "any" => ("0", "||"),
        "all" => ("1", "&&"),
        _ => {
            let is_filled = Index::product(&run.extents).text().binary(">", &Text::primary("0"));
            return extreme(writer, &run, &name[..3], if mask.is_some() { "false" } else { &is_filled.text });
        }
    };
    accumulate(writer, name, value.ty, start, operator, &run, |writer, position, _| writer.element(array, position))
}

/// The squares of single precision fit in double. Those of double are scaled by the largest.
fn norm(writer: &mut Expressions, value: &Value, run: &Run) -> Result<Text> {
    const DOUBLE: Ty = Ty::Number(Class::Real, 8);
    let magnitude = |writer: &mut Expressions, position: &[Index], _: &[Index]| {
        Ok(Text::library("abs", &[writer.element(run.array, position)?]))
    };
    let largest =
        (value.ty == DOUBLE).then(|| accumulate(writer, "largest", DOUBLE, "0", "max", run, magnitude)).transpose()?;
    let unit = largest.map(|largest| Text::library("norm_scale", &[largest]));
    let total = accumulate(writer, "norm2", DOUBLE, "0", "+", run, |writer, position, _| {
        let element = writer.converted(run.array, DOUBLE, position)?;
        let scaled = unit.as_ref().map_or(element.clone(), |unit| element.binary("/", unit));
        Ok(Text::library("power", &[scaled.text, "2".into()]))
    })?;
    let root = Text::library("sqrt", &[total]);
    unit.map_or_else(|| writer.cast(&root, value.ty, value.span), |unit| Ok(unit.binary("*", &root)))
}

/// `term` is given the position in the array and the loops' counters.
fn accumulate(
    writer: &mut Expressions,
    name: &str,
    ty: Ty,
    start: &str,
    operator: &str,
    run: &Run,
    term: impl Fn(&mut Expressions, &[Index], &[Index]) -> Result<Text>,
) -> Result<Text> {
    let (total, spelt) = (Text::primary(writer.body.fresh(name)), writer.spell(ty, run.array.span)?);
    writer.body.declare(format!("{spelt} {total} = {start};"));
    writer.for_each(&run.extents, &format!(" reduction({operator}: {total})"), |writer, counters| {
        let position = run.position(counters);
        writer.under_mask(run.mask, &position, |writer| {
            let term = term(writer, &position, counters)?;
            let next = match operator {
                "max" | "min" => Text::library(operator, &[&total, &term]),
                _ => total.binary(operator, &term),
            };
            writer.line(format!("{total} = {next};"));
            Ok(())
        })
    })?;
    Ok(total)
}

/// With `is_filled`, it starts from an infinity; the result for no elements is finite.
fn extreme(writer: &mut Expressions, run: &Run, operator: &str, is_filled: &str) -> Result<Text> {
    let (array, ty) = (run.array, run.array.ty);
    let limit = if operator == "max" { "least" } else { "greatest" };
    let start = format!("fortran::{limit}<{}>({is_filled})", writer.spell(ty, array.span)?);
    accumulate(writer, &format!("{operator}val"), ty, &start, operator, run, |writer, position, _| {
        writer.converted(array, ty, position)
    })
}

/// Finds the value, then the first or the last position that holds it. Each is a plain reduction.
fn location(writer: &mut Expressions, Reference { value, name, arguments, at }: Reference, run: &Run) -> Result<Text> {
    if run.along.is_none() && writer.bindings.computed_place(value).is_none() && !at.is_empty() {
        return Ok(writer.stored(value)?.element(at));
    }
    let back = arguments.last().and_then(Option::as_ref);
    let is_back = match back.map(|back| writer.resolver.fold(back).and_then(|constant| constant.scalar())) {
        None => false,
        Some(Some(Scalar::Logical(is_back))) => is_back,
        Some(_) => return Err(unsupported(value.span, "a `back` argument that is not a constant")),
    };
    let wanted = match (name, &arguments[1]) {
        ("findloc", Some(wanted)) => writer.scalar(wanted)?,
        _ => extreme(writer, run, &name[..3], "true")?,
    };
    let (none, operator) = if is_back { ("-1L".into(), "max") } else { (format!("{}L", i64::MAX), "min") };
    let found = accumulate(writer, "position", Ty::LONG, &none, operator, run, |writer, position, counters| {
        let is_wanted = writer.element(run.array, position)?.binary("==", &wanted);
        Ok(is_wanted.choose(&Index::linear(counters, &run.extents).text(), &Text::primary(&none)))
    })?;
    let exists = found.binary("!=", &Text::primary(&none));
    let offsets = Index::of(&found, true).split(&run.extents);
    let subscripts: Vec<_> =
        offsets.iter().map(|offset| exists.choose(&offset.plus(&1.into()).text(), &Text::primary("0"))).collect();
    if run.along.is_some() {
        return writer.cast(&subscripts[0], value.ty, value.span);
    }
    let place = writer.temporary(name, value.ty, &[(subscripts.len() as i64).into()], value.span)?;
    for (position, subscript) in subscripts.iter().enumerate() {
        writer.line(format!("{} = {subscript};", place.element(&[(position as i64).into()])));
    }
    writer.bindings.computed.push((value.clone(), place));
    Ok(found)
}

fn inner_product(writer: &mut Expressions, call: Reference, left: &Value, right: &Value) -> Result<Text> {
    let Reference { value, name, at, .. } = call;
    let extents = writer.extents(right)?.into_iter().take(1).collect();
    let (row, column) = at.split_at((left.rank - 1).min(at.len()));
    let (add, multiply) = if value.ty.class() == Some(Class::Logical) { ("||", "&&") } else { ("+", "*") };
    let run = Run { array: left, mask: None, extents, along: None };
    accumulate(writer, name, value.ty, "0", add, &run, |writer, inner, _| {
        let mut factor = writer.element(left, &[row, inner].concat())?;
        if name == "dot_product" && value.ty.class() == Some(Class::Complex) {
            factor = Text::library("conjg", &[factor]);
        }
        Ok(factor.binary(multiply, &writer.element(right, &[inner, column].concat())?))
    })
}
