//! Declares the variables that a region captures, and spells their implicit data attributes as clauses.

use super::arguments::Capture;
use super::clause::{copies, items};
use super::cxx::{Code, Style, reference};
use super::expression::{Expressions, storage};
use super::object::{host_object, steps_of};
use crate::directive::{DataAction, Model, unlisted_values};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::facts::{Implicit, Transfer};
use crate::fortran::read::SymbolId;
use crate::fortran::resolve::Value;
use crate::source::quote;

pub fn declare_captures(writer: &mut Expressions, code: &mut Code) -> Result<()> {
    let (captures, mut on_device, mut present) = (writer.launcher.captures.clone(), Vec::new(), Vec::new());
    let values: Vec<_> = captures.iter().map(|capture| capture.value.clone()).collect();
    let (program, mut unlisted) = (writer.program, Vec::new());
    for (position, capture @ Capture { value, name, place, argument, .. }) in captures.iter().enumerate() {
        let Some(root) = value.root() else { continue };
        let transfer = writer.function.transfer(value, root, &values)?;
        unlisted.extend(transfer.is_unlisted.then(|| (&*program[root].name.spelling, value.span)));
        let declaration = match value.rank {
            0 => scalar_declaration(writer, capture, &transfer)?,
            _ => array_declaration(writer, capture, &captures[..position], transfer.is_separate)?,
        };
        code.push(declaration, writer.body.at);
        if let Some(length) = &place.length {
            code.push(format!("const long {length} = arguments.length({argument});"), writer.body.at);
        }
        for (at, dim) in place.dims.iter().enumerate() {
            let bounds = [(&dim.lower, "lower"), (&dim.extent, "extent")];
            for (index, member) in bounds.into_iter().filter(|(index, _)| index.constant().is_none()) {
                code.push_bound(&index.to_string(), &format!("arguments.{member}({argument}, {at})"), writer.body.at);
            }
        }
        if let Some(exists) = place.exists.as_ref().filter(|exists| writer.launcher.tested.contains(*exists)) {
            code.push(format!("const bool {exists} = arguments.exists({argument});"), writer.body.at);
        }
        if let Some(tag) = place.dynamic_type.as_ref().filter(|tag| writer.launcher.tested.contains(*tag)) {
            let asked = writer.launcher.ask_type(host_object(writer.function, &capture.steps), value.rank);
            code.push(format!("const long {tag} = arguments.value({asked});"), writer.body.at);
        }
        transfer.implicit.map(|implicit| implicit_clause(writer, capture, root, implicit)).transpose()?;
        let is_mapped = matches!(transfer.implicit, Some(Implicit::Listed | Implicit::Map { .. }));
        // Room that the launch made for it would pass for the copy that must be there.
        let list = if matches!(transfer.implicit, Some(Implicit::Map { action: DataAction::Present, .. })) {
            &mut present
        } else {
            &mut on_device
        };
        list.extend((is_mapped && value.rank == 0 && place.length.is_none()).then(|| name.clone()));
    }
    writer.body.problems.extend(unlisted_values(unlisted));
    if writer.usage.calls {
        let name = writer.body.fresh("globals");
        writer.launcher.late.push(format!("fortran::Globals {name};"));
        writer.launcher.allocate(&[name]);
    }
    writer.launcher.allocate(&on_device);
    writer.launcher.add_clause(DataAction::Present, &present);
    Ok(())
}

fn label(capture: &Capture) -> String {
    quote(capture.steps.last().map_or("", |step| &step.text))
}

fn scalar_declaration(writer: &mut Expressions, capture: &Capture, transfer: &Transfer) -> Result<String> {
    let Transfer { is_reference, is_written, is_aliased, .. } = *transfer;
    let (name, argument, label) = (&capture.name, capture.argument, label(capture));
    if capture.place.length.is_some() {
        return Ok(format!("char *{name} = arguments.bytes({argument}, {label});"));
    }
    let spelt = writer.spell(capture.value.ty, capture.value.span)?;
    if *name != capture.place.text {
        return Ok(format!("{spelt} *{name} = arguments.elements<{spelt}>({argument}, {label}, 0);"));
    }
    // `kernels` uses the device's copy of a scalar if there is one.
    let function = if writer.function.is_kernels() && !is_reference && !is_written { "current" } else { "scalar" };
    let ty = if is_reference { reference(&spelt, is_aliased) } else { format!("{spelt} ") };
    Ok(format!("{ty}{name} = arguments.{function}<{spelt}>({argument}, {label});"))
}

/// `earlier` are the captures that have been declared.
fn array_declaration(
    writer: &mut Expressions,
    capture: &Capture,
    earlier: &[Capture],
    is_separate: bool,
) -> Result<String> {
    let (Capture { value, place, argument, .. }, label) = (capture, label(capture));
    let (spelt, name, rank) = (writer.spell(value.ty, value.span)?, &place.text, value.rank);
    let Style::Captured { is_contiguous } = place.style else {
        let restrict = if is_separate { "__restrict__ " } else { "" };
        return Ok(format!("{spelt} *{restrict}{name} = arguments.elements<{spelt}>({argument}, {label}, {rank});"));
    };
    let constants = (0..rank - 1).map_while(|at| writer.resolver.constant_extent(value.symbol()?, at));
    let constants: String = constants.take_while(|_| is_contiguous).map(|extent| format!(", {extent}")).collect();
    let (aliased, class) = (if is_separate { "" } else { "Aliased" }, if is_contiguous { "Array" } else { "Strided" });
    let ty = format!("fortran::{aliased}{class}<{spelt}, {rank}{constants}>");

    let mut array = format!("arguments.array({argument}, {label})");
    let lowers: Option<Vec<_>> = place.dims.iter().map(|dim| dim.lower.constant()).collect();
    if let Some(lowers) = lowers.filter(|lowers| lowers.iter().any(|&lower| lower != 1)) {
        array += &format!(".from({})", lowers.iter().map(i64::to_string).collect::<Vec<_>>().join(", "));
    }
    let is_alike = |other: &&Capture| {
        let symbols = value.symbol().zip(other.value.symbol());
        other.place.style == place.style
            && symbols.is_some_and(|(own, other)| writer.resolver.have_one_shape(own, other))
    };
    if let Some(model) = earlier.iter().find(is_alike).filter(|_| is_contiguous && rank > 1) {
        array += &format!(".like({})", model.name);
    }
    Ok(format!("{ty} {name} = {array};"))
}

fn implicit_clause(writer: &mut Expressions, capture: &Capture, root: SymbolId, implicit: Implicit) -> Result<()> {
    let value = &capture.value;
    match implicit {
        Implicit::Listed => {}
        Implicit::DevicePointer => {
            let name = storage::capture(writer, &writer.resolver.whole(root, value.span)?)?.name;
            let is_openmp = writer.function.site().is_some_and(|site| site.directive.model == Model::OpenMp);
            writer.launcher.clauses += &format!(" {}({name})", if is_openmp { "is_device_ptr" } else { "deviceptr" });
        }
        Implicit::Firstprivate if writer.resolver.owns_memory(value.ty) => {
            return Err(unsupported(value.span, "a copy of an object with allocatable components"));
        }
        Implicit::Firstprivate => {
            let name = copies::run_of(writer, value)?;
            writer.launcher.clauses += &format!(" firstprivate({name})");
        }
        Implicit::Map { action, is_listed } => {
            let is_listed = is_listed || map_by_mapper(writer, value)?;
            let mut item = items::item(writer, &capture.steps, capture.argument, Some(value), None)?;
            // The clause that puts a scalar on the device names all of it, and an implicit item would give way to that.
            item += if value.rank > 0 { ".implicit()" } else { "" };
            item += if is_listed { ".unless_listed()" } else { "" };
            let name = items::declare_item(writer, &capture.name, &item);
            writer.launcher.add_clause(action, &[name]);
        }
    }
    Ok(())
}

/// If a component is a part of an object with a default mapper, maps that object as OpenMP would.
fn map_by_mapper(writer: &mut Expressions, component: &Value) -> Result<bool> {
    let is_openmp = writer.function.site().is_some_and(|site| site.directive.model == Model::OpenMp);
    let has_mapper = |part: &&Value| {
        part.rank == 0 && writer.resolver.user_definition(writer.scope(), "default", part.ty, true).is_some()
    };
    let owner = component.prefixes().skip(1).filter(has_mapper).last().filter(|_| is_openmp);
    let Some((owner, steps)) = owner.and_then(|owner| Some((owner, steps_of(writer.function, owner)?))) else {
        return Ok(false);
    };
    let argument = writer.launcher.pass(host_object(writer.function, &steps));
    let item = items::item(writer, &steps, argument, Some(owner), None)?;
    if !writer.launcher.items.contains(&item) {
        let name = items::declare_item(writer, "owner", &item);
        writer.launcher.add_clause(DataAction::ToFrom, &[name]);
    }
    Ok(true)
}
