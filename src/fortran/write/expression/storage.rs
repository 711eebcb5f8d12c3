//! Binds a name when device code first uses it: constants, captures, dummies, globals and local variables.

use super::writer::Expressions;
use super::{initial, overlay, procedure};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::facts::{Parameter, Passing, Subject, symbol_path};
use crate::fortran::read::{Attribute, Class, Evidence, Expr, ExprKind, ScopeId, SymbolId, TypeSpec, Upper};
use crate::fortran::resolve::{ANY_RANK, Value, ValueKind};
use crate::fortran::write::arguments::Capture;
use crate::fortran::write::bindings::Binding;
use crate::fortran::write::cxx::{
    Dim, Index, Place, Precedence, Style, Text, brackets, fixed_dims, literal, nonempty_dims,
};
use crate::fortran::write::globals::{constant_array, module_variable, register_target};
use crate::fortran::write::object::{Object, host_object, steps_of};
use crate::source::Span;

/// The last extent of an assumed-size array, which no valid program asks for.
const UNKNOWN_EXTENT: i64 = i32::MAX as i64;

pub fn introduce(writer: &mut Expressions, id: SymbolId, span: Span) -> Result<Binding> {
    let symbol = &writer.program[id];
    if symbol.has(Attribute::Parameter) {
        return constant(writer, id, span);
    }
    if writer.function.followed_pointer(id, &writer.bindings.locals).is_some() {
        let is_entered =
            matches!(writer.function.subject, Subject::Procedure(own) if writer.program.unit_of(symbol.scope) == own);
        let dims = if is_entered {
            writer.in_prologue(|writer| declared_dims(writer, id, &symbol.name.text, None))?
        } else {
            overlay::host_dims(writer, id, span)?
        };
        return Ok(Binding::Place(Place { dims, ..Place::default() }));
    }
    let Subject::Procedure(procedure) = writer.function.subject else {
        if symbol.holds_procedure() {
            return procedure::of_host(writer, id, span).map(Binding::Place);
        }
        return captured(writer, &writer.resolver.whole(id, span)?);
    };
    let place = match writer.parameters.iter().find(|(dummy, ..)| *dummy == id).cloned() {
        Some((_, name, parameter)) => {
            writer.in_prologue(|writer| dummy(writer, id, name, &parameter, Some(procedure)))?
        }
        None if writer.program.is_global(id) => global(writer, id, span)?,
        None if writer.program.unit_of(symbol.scope) == procedure || writer.program[procedure].result == Some(id) => {
            writer.in_prologue(|writer| local(writer, id))?
        }
        None => {
            let name = writer.body.fresh(&symbol.name.text);
            let parameter = writer.file.analysis.convention.hosted(id, writer.usage.written.contains(&id))?;
            writer.parameters.push((id, name.clone(), parameter.clone()));
            writer.in_prologue(|writer| dummy(writer, id, name, &parameter, None))?
        }
    };
    Ok(Binding::Place(place))
}

/// One that cannot be evaluated here is computed where it is used.
fn constant(writer: &mut Expressions, id: SymbolId, span: Span) -> Result<Binding> {
    let (symbol, ty) = (&writer.program[id], writer.resolver.type_of(id)?);
    let spelt = writer.spell(ty, span)?;
    let Some(constant) = writer.resolver.initial_value(id) else {
        let initializer = symbol.initializer.as_ref().ok_or_else(|| unsupported(span, "the value of this constant"))?;
        let value = writer.resolver.substituted(symbol.scope, initializer, Vec::new())?.converted(ty);
        return Ok(Binding::Value(Value::new(ValueKind::Paren(value.clone()), ty, value.rank, span)));
    };
    let Some(scalar) = constant.scalar() else {
        return constant_array(writer.file, &symbol.name.text, &constant, ty, writer.function.at, span)
            .map(Binding::Place);
    };
    let text = literal(scalar, ty);
    if ty.class() == Some(Class::Complex) {
        return Ok(Binding::Place(Place::scalar(text.text).fixed()));
    }
    let name = writer.body.fresh(&symbol.name.text);
    writer.body.prologue.push(format!("const {spelt} {name} = {text};"), writer.function.at);
    Ok(Binding::Place(Place::scalar(name).fixed()))
}

/// A capture as the body uses it, which is where its type is defined.
pub fn captured(writer: &mut Expressions, value: &Value) -> Result<Binding> {
    if !value.is_variable_length() {
        writer.spell(value.ty, value.span)?;
    }
    Ok(Binding::Place(capture(writer, value)?.place))
}

/// A whole variable, or a component that the host can find.
pub fn capture(writer: &mut Expressions, value: &Value) -> Result<Capture> {
    if let Some(known) = writer.launcher.captures.iter().find(|known| known.value == *value) {
        return Ok(known.clone());
    }
    let hidden = || unsupported(value.span, "a variable that has no name where the region starts");
    let (steps, id) = (steps_of(writer.function, value).ok_or_else(hidden)?, value.symbol().ok_or_else(hidden)?);
    let symbol = &writer.program[id];
    if value.rank == ANY_RANK {
        return Err(
            unsupported(value.span, "an assumed-rank variable in a region").help("put `select rank` around the region")
        );
    }
    overlay::note_puns(writer, value.root().unwrap_or(id));
    let is_string = value.is_variable_length();
    let names: Vec<&str> = symbol_path(value).into_iter().map(|part| &*writer.program[part].name.text).collect();
    let name = writer.body.fresh(&names.join("_"));
    let fixed = nonempty_dims(writer.resolver, id).filter(|dims| dims.len() == value.rank);
    let dim = |at: usize| {
        let lower = writer.resolver.constant_lower(id, at).map(Index::from);
        let extent = Index::count(format!("{name}_N{}", at + 1), false);
        Dim { lower: lower.unwrap_or_else(|| Index::named(format!("{name}_L{}", at + 1), false)), extent }
    };
    let dims = fixed.unwrap_or_else(|| (0..value.rank).map(dim).collect());
    let is_shaped = symbol.dimensions.first().is_some_and(|first| !matches!(first.upper, Upper::Deferred));
    let is_contiguous = is_shaped || symbol.has(Attribute::Allocatable) || symbol.has(Attribute::Contiguous);
    let style = match () {
        () if writer.usage.flat.contains(&id) => Style::Flat,
        () if value.rank == 0 => Style::Nested,
        () => Style::Captured { is_contiguous: is_contiguous && !writer.resolver.is_class(id) },
    };
    let exists = (symbol.has(Attribute::Optional) || symbol.is_indirect()).then(|| format!("{name}_EXISTS"));
    let has_bounds = dims.iter().any(|dim| dim.lower.constant().is_none());
    let object = Object { has_bounds, ..host_object(writer.function, &steps) };
    let length = is_string.then(|| Index::count(format!("{name}_LEN"), false));
    let is_addressed = value.rank == 0 && !is_string && writer.usage.on_device.contains(&id);
    let text = if is_addressed { format!("{name}[0]") } else { name.clone() };
    let dynamic_type = writer.resolver.is_class(id).then(|| format!("{name}_TYPE"));
    let (place, argument) =
        (Place { exists, length, dynamic_type, ..Place::array(text, dims, style) }, writer.launcher.pass(object));
    let capture = Capture { value: value.clone(), name, place, steps, argument };
    writer.launcher.captures.push(capture.clone());
    Ok(capture)
}

/// A bound or an extent, kept as it is on entry.
fn kept(writer: &mut Expressions, name: String, value: Index, is_extent: bool) -> Index {
    if value.constant().is_some() {
        return if is_extent { value.clamped() } else { value };
    }
    writer.body.declare_bound(&name, &if is_extent { value.clamped() } else { value }.to_string());
    if is_extent { Index::count(name, true) } else { Index::named(name, true) }
}

/// The dimensions that the declaration gives. `view` knows those that it leaves open.
fn declared_dims(writer: &mut Expressions, id: SymbolId, name: &str, view: Option<bool>) -> Result<Vec<Dim>> {
    let (symbol, mut dims) = (&writer.program[id], Vec::new());
    for at in 0..writer.resolver.rank_of(id)? {
        let given = symbol.dimensions.get(at).filter(|_| view != Some(true));
        let mut bound = |expr: &Expr| writer.index(&writer.resolver.value(symbol.scope, expr)?, &[]);
        let lower = given.and_then(|given| given.lower.as_ref()).map_or(Ok(1.into()), &mut bound)?;
        let extent = match given.map(|given| &given.upper) {
            Some(Upper::Given(upper)) => Index::trips(&lower, &bound(upper)?, &1.into()),
            Some(Upper::Assumed) => UNKNOWN_EXTENT.into(),
            _ => Index::count(format!("fortran::extent({name}, {at})"), true),
        };
        let lower_name = format!("{name}_L{}", at + 1);
        let lower =
            if view == Some(true) { Index::named(lower_name, true) } else { kept(writer, lower_name, lower, false) };
        dims.push(Dim { lower, extent: kept(writer, format!("{name}_N{}", at + 1), extent, true) });
    }
    Ok(dims)
}

/// `procedure` is `None` for a variable that it takes from its host.
fn dummy(
    writer: &mut Expressions,
    id: SymbolId,
    name: String,
    parameter: &Parameter,
    procedure: Option<ScopeId>,
) -> Result<Place> {
    let (symbol, is_hosted) = (&writer.program[id], procedure.is_none());
    let may_lack = symbol.has(Attribute::Optional) || symbol.is_indirect();
    let exists = may_lack.then(|| format!("({name} != nullptr)"));
    let dynamic_type = parameter.is_polymorphic.then(|| format!("{name}_TYPE"));
    let place = match parameter.passing {
        Passing::Procedure => Place { exists, ..Place::scalar(name) },
        Passing::AnyRank => {
            Place { exists: may_lack.then(|| format!("fortran::exists({name})")), ..Place::scalar(name) }
        }
        Passing::Value => Place { is_fixed: !symbol.has(Attribute::Value) || is_hosted, ..Place::scalar(name) },
        Passing::Reference => Place { is_fixed: symbol.has(Attribute::In), ..Place::scalar(name) },
        Passing::String => {
            let declared = match &symbol.ty {
                Some(TypeSpec::Character(Some(length))) if !is_hosted => Some(length),
                _ => None,
            };
            let length = match declared.filter(|length| !matches!(*length.kind, ExprKind::Star | ExprKind::Triplet(_)))
            {
                Some(length) => {
                    let length = writer.index(&writer.resolver.value(symbol.scope, length)?, &[])?;
                    kept(writer, format!("{name}_N"), length, true)
                }
                None => Index::count(format!("{name}_LEN"), true),
            };
            Place { exists, length: Some(length), ..Place::scalar(name) }
        }
        Passing::Pointer if symbol.has(Attribute::Value) && !is_hosted => {
            let spelt = writer.spell(parameter.ty, symbol.name.span)?;
            let given = Text::primary(format!("{name} ? {name}[0] : ({spelt})0"));
            Place { exists, ..writer.named(&format!("{name}_value"), parameter.ty, &given, symbol.name.span)? }
        }
        Passing::Pointer => match declared_dims(writer, id, &name, None)? {
            dims if dims.is_empty() => Place { exists, ..Place::scalar(format!("{name}[0]")) },
            dims => Place { exists, ..Place::array(name, dims, Style::Flat) },
        },
        Passing::View { has_bounds, .. } => {
            let dims = declared_dims(writer, id, &name, Some(has_bounds))?;
            let exists = may_lack.then(|| format!("fortran::exists({name})"));
            Place { exists, ..Place::array(name, dims, Style::Section) }
        }
    };
    let place = Place { dynamic_type, ..place };
    if procedure.is_some_and(|procedure| writer.resolver.starts_with_defaults(procedure, id, parameter.ty)) {
        if symbol.is_indirect() || parameter.passing == Passing::AnyRank || writer.resolver.owns_memory(parameter.ty) {
            return Err(unsupported(symbol.name.span, "an `intent(out)` argument that would be deallocated"));
        }
        let head = place.exists.as_ref().map_or(String::new(), |exists| format!("if ({exists})"));
        writer.block(&head, |writer| initial::initialise(writer, &place, parameter.ty))?;
    }
    Ok(place)
}

/// A global as a device procedure sees it.
fn global(writer: &mut Expressions, id: SymbolId, span: Span) -> Result<Place> {
    let (symbol, at) = (&writer.program[id], writer.function.at);
    if symbol.common.is_some() || symbol.has(Attribute::Equivalenced) {
        return overlay::global(writer, id, span);
    }
    let name = module_variable(writer.file, id, at, span)?;
    if symbol.is_indirect() {
        let function = if symbol.is_declared() { "register_attached" } else { "register_mapped" };
        register_target(writer.file, function, id, &name, at)?;
    }
    writer.stored_as(id, name, span)
}

/// Declares a variable of a procedure or a `block`.
pub fn local(writer: &mut Expressions, id: SymbolId) -> Result<Place> {
    let (symbol, ty) = (&writer.program[id], writer.resolver.type_of(id)?);
    let (span, spelling) = (symbol.name.span, &symbol.name.spelling);

    if symbol.cray_pointer.is_some() {
        return Ok(Place { dims: declared_dims(writer, id, &symbol.name.text, None)?, ..Place::default() });
    }
    let is_saved = writer.function.liveness.persists(id);
    if is_saved
        && let Some(constant) = writer
            .resolver
            .initial_value(id)
            .filter(|_| !writer.usage.written.contains(&id) && !writer.function.is_overlaid(id))
    {
        return match constant.scalar() {
            Some(scalar) => Ok(Place::scalar(literal(scalar, ty).within(Precedence::Postfix)).fixed()),
            None => Ok(Place {
                dims: fixed_dims(writer.resolver, id)?,
                ..constant_array(writer.file, &symbol.name.text, &constant, ty, writer.body.at, span)?
            }),
        };
    }
    if is_saved
        && !writer.usage.written.contains(&id)
        && !writer.function.is_overlaid(id)
        && !symbol.is_indirect()
        && let Some(value) = writer.resolver.initializer(id)
    {
        return table(writer, id, &value);
    }
    let problem = match () {
        () if is_saved => "is saved",
        () if symbol.has(Attribute::Implicit)
            && writer.program.unknown_origin(symbol.scope, &symbol.name.text, Evidence::Defined).is_some() =>
        {
            return Err(writer.resolver.undeclared(symbol.scope, &symbol.name));
        }
        () if symbol.is_polymorphic() => "is polymorphic",
        () if symbol.holds_procedure() => "is a procedure pointer",
        () if symbol.has(Attribute::Equivalenced) => return overlay::local(writer, id),
        () if symbol.has(Attribute::Pointer) => "",
        () if writer.resolver.owns_memory(ty) || writer.resolver.binds_within(ty, "final procedure") => {
            "has allocatable components or a final procedure"
        }
        () => "",
    };
    if !problem.is_empty() {
        return Err(unsupported(span, format_args!("the local variable `{spelling}`, which {problem},")));
    }
    let (name, spelt) = (writer.body.fresh(&symbol.name.text), writer.spell(ty, span)?);
    if symbol.is_indirect() {
        let declaration = writer.file.types.declaration(id, &name)?;
        writer
            .body
            .declare(format!("{declaration} = {};", if symbol.dimensions.is_empty() { "nullptr" } else { "{}" }));
        return writer.stored_as(id, name, span);
    }
    let place = match nonempty_dims(writer.resolver, id) {
        Some(dims) => {
            writer.body.declare(format!("{spelt} {name}{};", brackets(&dims)));
            Place::array(name, dims, Style::Nested)
        }
        None => {
            let place = Place::array(&name, declared_dims(writer, id, &name, None)?, Style::Flat);
            let count = Index::product(&place.extents()).plus(&1.into());
            if writer.usage.on_heap.contains(&id) {
                automatic_array(writer, id, &spelt, &name, &count);
            } else {
                writer.body.declare(format!("{spelt} {name}[{count}];"));
            }
            place
        }
    };
    initial::apply_init_flags(writer, &place, ty, span)?;
    initial::initialise(writer, &place, ty)?;
    Ok(place)
}

/// A saved variable that is only read, and whose value is no array of numbers. Each call makes it afresh.
fn table(writer: &mut Expressions, id: SymbolId, value: &Value) -> Result<Place> {
    let (name, dims) = (&writer.program[id].name, fixed_dims(writer.resolver, id)?);
    let count = Index::product(&dims.iter().map(|dim| dim.extent.clone()).collect::<Vec<_>>());
    let extents =
        if value.rank > 1 { writer.extents(value)? } else { Vec::from_iter((!dims.is_empty()).then_some(count)) };
    let place = writer.temporary(&name.text, writer.resolver.type_of(id)?, &extents, name.span)?;
    writer.prepare(value, None)?;
    writer.copy_into(&place, value, None)?;
    Ok(Place { dims, ..place })
}

fn automatic_array(writer: &mut Expressions, id: SymbolId, element: &str, name: &str, count: &Index) {
    let bytes = format!("sizeof({element}) * {}", count.text().within(Precedence::Prefix));
    writer.body.declare(format!("{element} *{name} = ({element} *)malloc({bytes});"));
    writer.line(format!("if (!{name}) {{"));
    writer.stop(&format!("the device's heap has no room for `{}`", writer.program[id].name.spelling));
    writer.line("}");
}
