//! The clauses that give threads their own copies of variables.

use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::Tag;
use crate::fortran::error::{Result, unsupported};
use crate::fortran::facts::{PrivateItem, Privatisation, entries};
use crate::fortran::read::{Clause, UserDefinitionKind, split, words};
use crate::fortran::resolve::{Callee, Value, ValueKind};
use crate::fortran::write::action::private;
use crate::fortran::write::cxx::{Index, Place, Style, origin};
use crate::fortran::write::expression::Expressions;

/// The operators of reductions, each with C's. `x .eqv. y` is `x ^ !y`, so its updates too can be gathered from zero
/// with `^`.
const OPERATORS: &str = "+ +; - +; * *; max max; min min; .and. &&; .or. ||; .eqv. ^; .neqv. ^; ieor ^; iand &; ior |";

pub fn c_operator(name: &str) -> Option<&'static str> {
    OPERATORS.split("; ").find_map(|pair| pair.strip_prefix(name)?.strip_prefix(' '))
}

/// `tail` follows the list.
pub fn copying_clause(writer: &mut Expressions, clause: &Clause, is_root: bool, tail: &str) -> Result<String> {
    let mut head: Vec<_> = split(clause.modifiers_and_list().0, ",").into_iter().map(words).collect();
    let operator = head.pop_if(|_| clause.head.tag == Tag::Reduction);
    // A user's operator has a name for each type.
    let mut lists: Vec<(Option<String>, Vec<String>)> = Vec::new();
    for entry in entries(writer.program, writer.scope(), clause)? {
        let item = writer.function.private_item(clause, writer.resolve(&entry)?, is_root, &writer.bindings.locals)?;
        if writer.bindings.alias(item.root).is_some() && clause.head.tag != Tag::Private {
            return Err(unsupported(entry.span, format_args!("an associate name in `{}`", clause.name)));
        }
        if !matches!(clause.head.tag, Tag::Private | Tag::Firstprivate) && writer.resolver.owns_memory(item.value.ty) {
            return Err(unsupported(
                entry.span,
                format_args!("an object with allocatable components in `{}`", clause.name),
            ));
        }
        let own = operator.as_ref().map(|operator| reduction_operator(writer, operator, &item.value)).transpose()?;
        let name = private_name(writer, item)?;
        match lists.last_mut().filter(|(last, _)| *last == own) {
            Some((_, names)) => names.extend(name),
            None => lists.push((own, name.into_iter().collect())),
        }
    }
    let spell = |(operator, names): &(Option<String>, Vec<String>)| {
        let head = head.iter().chain(operator).cloned().collect::<Vec<_>>().join(", ");
        format!(" {}({head}{}{}{tail})", clause.name, if head.is_empty() { "" } else { ": " }, names.join(", "))
    };
    Ok(lists.iter().filter(|(_, names)| !names.is_empty()).map(spell).collect())
}

/// `None` if the variable needs no clause.
fn private_name(
    writer: &mut Expressions,
    PrivateItem { value, root, how, hides_original }: PrivateItem,
) -> Result<Option<String>> {
    let is_pointer = matches!(how, Privatisation::NewPointer | Privatisation::Pointer | Privatisation::SamePointer);
    let parts =
        if is_pointer || how == Privatisation::Counter { Vec::new() } else { private::companions(writer, &value)? };
    let run = |part: &Place| {
        if part.dims.is_empty() {
            format!(", {}", part.text)
        } else {
            format!(", {}[0:{}]", part.text, Index::product(&part.extents()))
        }
    };
    writer.bindings.private.extend(hides_original.then_some(root));
    Ok(match how {
        Privatisation::Counter | Privatisation::SamePointer => None,
        Privatisation::Listed => Some(run_of(writer, &value)? + &parts.iter().map(run).collect::<String>()),
        Privatisation::Pointer => writer.place_of(&value)?.and_then(|place| place.handle),
        Privatisation::NewArray | Privatisation::NewPointer => {
            let name = writer.body.fresh(&writer.program[root].name.text);
            let place = writer.stored_as(root, name.clone(), value.span)?;
            let declaration = writer.file.types.declaration(root, &name)?;
            writer.body.prologue.push(declaration + ";", writer.function.at);
            writer.bindings.bind(root, place);
            Some(name)
        }
    })
}

/// A scalar, a C++ array, or `pointer[first:count]`.
pub fn run_of(writer: &mut Expressions, value: &Value) -> Result<String> {
    if value.rank == 0 {
        return Ok(writer.scalar(value)?.text);
    }
    let array = if value.symbol().is_some() { value } else { value.base().unwrap_or(value) };
    let refusal = || unsupported(value.span, "a copy of an array that may not be contiguous");
    let place = writer.place_of(array)?.ok_or_else(refusal)?;
    if value.variable().is_some_and(|id| writer.program[id].is_assumed_size()) {
        let message = "a copy of an assumed-size array needs bounds";
        return Err(Diagnostic::new(Rule::ReductionNeedsBounds, value.span, message));
    }
    match place.style {
        Style::Nested if value.symbol().is_some() => Ok(place.text),
        Style::Nested | Style::Flat
            if writer.is_contiguous(value)? && (place.style == Style::Flat || place.dims.len() == 1) =>
        {
            let first = match &*value.kind {
                ValueKind::Subscript(_, subscripts) => writer.offsets(array, subscripts, &origin(value.rank))?,
                _ => origin(value.rank),
            };
            let (first, count) = (Index::linear(&first, &place.extents()), Index::product(&writer.extents(value)?));
            Ok(format!("{}[{first}:{count}]", place.text))
        }
        _ => Err(refusal()),
    }
}

/// The variables themselves, for a clause that makes no copies.
pub fn variables_in(writer: &mut Expressions, clause: &Clause) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for entry in entries(writer.program, writer.scope(), clause)? {
        let value = writer.resolve(&entry)?;
        let place = writer.place_of(&value)?.filter(|_| value.variable().is_some());
        let is_declared_here =
            writer.function.site().is_none() || value.variable().is_some_and(|id| writer.bindings.is_inner(id));
        let is_object = |place: &Place| value.rank == 0 || (place.style == Style::Nested && is_declared_here);
        let name = place.and_then(|place| place.handle.clone().or_else(|| is_object(&place).then_some(place.text)));
        names.push(name.ok_or_else(|| {
            unsupported(entry.span, format_args!("an array whose size is not a constant in `{}`", clause.name))
        })?);
    }
    Ok(names)
}

/// C's name for the operator, after the `declare reduction` that it may need.
fn reduction_operator(writer: &mut Expressions, name: &str, value: &Value) -> Result<String> {
    let Some(definition) = writer.resolver.user_definition(writer.scope(), name, value.ty, false) else {
        return c_operator(name).filter(|_| value.ty.class().is_some()).map(Into::into).ok_or_else(|| {
            let message = format!("no `declare reduction` of `{name}` is visible for this type");
            Diagnostic::new(Rule::InvalidDirective, value.span, message)
        });
    };
    let (at, spelt) = (writer.program[definition.procedure].body.start, writer.spell(value.ty, value.span)?);
    let mut function = |procedure| {
        let signature = (writer.file.declare_callee)(writer.file, &Callee::Known(procedure), value, at)?;
        let is_closed = signature.hosted.as_ref().is_some_and(Vec::is_empty);
        let refusal = || unsupported(writer.program.statements[at].span(), "a reduction that uses local variables");
        is_closed.then(|| signature.name.clone()).ok_or_else(refusal)
    };
    let combiner = function(definition.procedure)?;
    let start = match definition.kind {
        UserDefinitionKind::Reduction { initializer, starts_as_zero: false } => {
            let dummies: Vec<_> =
                writer.program[initializer].dummies.iter().map(|&id| &*writer.program[id].name.text).collect();
            format!(" initializer({}({}))", function(initializer)?, dummies.join(", "))
        }
        _ => String::new(),
    };
    let name = format!("{combiner}_REDUCTION");
    if writer.file.declared.insert(name.clone(), name.clone()).is_none() {
        let pragma = format!("#pragma omp declare reduction({name}: {spelt}: {combiner}(omp_out, omp_in)){start}");
        writer.file.declarations.push(pragma, at);
    }
    Ok(name)
}
