//! Designators as the Fortran host spells and passes them.

use super::outline::{Outline, outline};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::Tag;
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::facts::Function;
use crate::fortran::read::{Attribute, Evidence, Expr, ExprKind, Program, RecordId, ScopeId};
use crate::fortran::resolve::{Resolver, Subscript, Ty, Value, ValueKind};
use crate::source::Span;

/// A variable or a part of one, passed where it is.
#[derive(Clone, PartialEq)]
pub struct Object {
    pub text: String,
    /// It exists only if these hold, tested in this order.
    pub guards: Vec<String>,
    /// Its lower bounds are needed.
    pub has_bounds: bool,
    /// It is an allocatable array, whose descriptor gfortran 12 may have left without the distance between elements.
    pub is_allocatable: bool,
    /// Holds the rank of an object that gfortran cannot pass as `type(*)`.
    pub located: Option<usize>,
}

/// A designator up to one of its parts, as the host spells it.
#[derive(Clone)]
pub struct Step {
    pub text: String,
    /// If it can be resolved.
    pub value: Option<Value>,
    /// If it cannot, or only by implicit typing.
    outline: Option<Outline>,
    /// Those that this step adds, if the region may never use them.
    subscripts: Vec<String>,
}

fn host_text(function: &Function, subscript: &Value) -> Option<String> {
    if let Some(constant) = function.resolver.integer(subscript) {
        return Some(if constant < 0 { format!("({constant})") } else { constant.to_string() });
    }
    let text = |part| host_text(function, part);
    match &*subscript.kind {
        &ValueKind::Variable(symbol) => function.visible_name(symbol),
        ValueKind::Paren(inner) => Some(format!("({})", text(inner)?)),
        ValueKind::Binary(operator, left, right) => Some(format!("{} {operator} {}", text(left)?, text(right)?)),
        _ => None,
    }
}

/// For a variable, or a component that is hoisted. `None` if it has no name at the directive.
pub fn steps_of(function: &Function, value: &Value) -> Option<Vec<Step>> {
    let program = function.program;
    let mut steps = value.base().map_or(Some(Vec::new()), |base| steps_of(function, base))?;
    let (before, mut subscripts) = (steps.last().map_or("", |last| &last.text), Vec::new());
    let is_parent = |record: RecordId, own| program[record].is_extended && program[record].components[0] == own;
    let text = match &*value.kind {
        &ValueKind::Variable(symbol) => function.visible_name(symbol)?,
        // The parent of an extended type need not be named, and may be abstract.
        ValueKind::Component(base, own) if base.ty.record().is_some_and(|id| is_parent(id, *own)) => before.to_owned(),
        &ValueKind::Component(_, own) => format!("{before}%{}", program[own].name.text),
        ValueKind::Subscript(..) => {
            subscripts = value.children()[1..].iter().map(|own| host_text(function, own)).collect::<Option<_>>()?;
            format!("{before}({})", subscripts.join(", "))
        }
        _ => return None,
    };
    steps.push(Step { text, value: Some(value.clone()), outline: None, subscripts });
    Some(steps)
}

/// For an entry of a clause, which needs no type that offramp knows.
pub fn written_steps(resolver: &Resolver, scope: ScopeId, expr: &Expr) -> Result<Vec<Step>> {
    let program = resolver.program;
    let mut steps = match &*expr.kind {
        ExprKind::Apply(base, _) | ExprKind::Component(base, _) => written_steps(resolver, scope, base)?,
        ExprKind::Name(name) => {
            let is_known =
                program.lookup(scope, &name.text).is_some() || program.implicit_type(scope, &name.text).is_some();
            if !is_known && program.unknown_origin(scope, &name.text, Evidence::Possible).is_none() {
                return Err(invalid(name.span, format!("`{}` is not declared", name.spelling)));
            }
            Vec::new()
        }
        _ => return Err(Diagnostic::new(Rule::InvalidDirective, expr.span, "a variable is needed here")),
    };
    let value = resolver.value(scope, expr).ok();
    let is_scattered = |value: &Value| match &*value.kind {
        ValueKind::Subscript(_, own) => {
            own.iter().any(|subscript| matches!(subscript, Subscript::Index(index) if index.rank > 0))
        }
        ValueKind::Component(base, _) | ValueKind::Part(base, _) => base.rank > 0,
        _ => value.root().is_none(),
    };
    if value.as_ref().is_some_and(is_scattered) {
        return Err(unsupported(expr.span, "a list item with a vector subscript, a call or a component of an array"));
    }
    let is_guess = |value: &Value| value.root().is_some_and(|root| program[root].has(Attribute::Implicit));
    let outline = value.as_ref().is_none_or(is_guess).then(|| outline(resolver, scope, expr)).flatten();
    steps.push(Step { text: expr.to_string(), value, outline, subscripts: Vec::new() });
    Ok(steps)
}

pub fn exposes(tag: Tag) -> bool {
    matches!(tag, Tag::UseDevicePointer | Tag::UseDeviceAddress)
}

pub fn host_object(function: &Function, steps: &[Step]) -> Object {
    const TESTS: [(Attribute, &str); 3] =
        [(Attribute::Optional, "present"), (Attribute::Allocatable, "allocated"), (Attribute::Pointer, "associated")];
    let (resolver, program, mut guards) = (function.resolver, function.program, Vec::new());
    let is_replaced =
        |id| function.site().is_some_and(|site| site.around.iter().any(|own| function.lists(own, id, exposes)));
    let symbol_of = |step: &Step| step.value.as_ref().and_then(Value::symbol);
    for (position, step) in steps.iter().enumerate() {
        if let Some(id) = symbol_of(step).filter(|&id| !is_replaced(id)) {
            let tests = TESTS.iter().filter(|(attribute, _)| program[id].has(*attribute));
            guards.extend(tests.map(|(_, test)| format!("{test}({})", step.text)));
        }
        if let Some(own) = step.outline {
            let tests = [own.is_optional, own.is_allocatable, own.is_pointer].into_iter().zip(TESTS);
            guards.extend(tests.filter(|(holds, _)| *holds).map(|(_, (_, test))| format!("{test}({})", step.text)));
        }
        let is_unbounded = || symbol_of(&steps[position - 1]).is_some_and(|id| program[id].is_assumed_size());
        for (at, subscript) in (1..).zip(&step.subscripts).filter(|_| !is_unbounded()) {
            let array = &steps[position - 1].text;
            guards.push(format!("lbound({array}, {at}) <= {subscript} .and. {subscript} <= ubound({array}, {at})"));
        }
    }
    let Step { text, value, outline, .. } = &steps[steps.len() - 1];
    let needs_address = |value: &&Value| {
        resolver.has_procedures(value.ty)
            || value.prefixes().find_map(Value::symbol).is_some_and(|id| program[id].is_polymorphic())
            || value.base().is_some_and(|base| resolver.has_procedures(base.ty) && value.ty.record().is_some())
    };
    let is_allocatable = value.iter().any(|own| own.rank > 0 && resolver.symbol_has(own, Attribute::Allocatable));
    let located = value.as_ref().filter(needs_address).map(|value| value.rank);
    let located = located.or(outline.filter(|own| own.is_derived).map(|own| own.rank));
    Object { text: text.clone(), guards, has_bounds: false, is_allocatable, located }
}

/// The type as the host spells it.
pub fn host_type(program: &Program, ty: Ty, span: Span) -> Result<String> {
    match ty {
        Ty::Number(class, kind) => Ok(format!("{class:?}({kind})").to_ascii_lowercase()),
        Ty::Character(Some(length)) => Ok(format!("character({length})")),
        Ty::Record(record) => Ok(format!("type({})", program[record].name.text)),
        _ => Err(unsupported(span, "this directive for a variable of this type")),
    }
}
