//! What is known of a designator whose type has no summary: enough for the host to pass it.

use crate::fortran::module_file::{Declarations, Entity, Names};
use crate::fortran::read::{Attribute, Expr, ExprKind, Program, RecordId, Role, ScopeId, SymbolId, TypeSpec};
use crate::fortran::resolve::Resolver;

#[derive(Clone, Copy)]
enum Derived<'p> {
    Read(RecordId),
    /// Holds its number in the `.mod` file.
    Foreign(&'p Declarations, &'p str),
    Unknown,
}

#[derive(Clone, Copy)]
struct Part<'p> {
    outline: Outline,
    derived: Option<Derived<'p>>,
}

#[derive(Clone, Copy, Default)]
pub struct Outline {
    pub rank: usize,
    /// It may have bound procedures or a dynamic type, so it cannot be passed as `type(*)`.
    pub is_derived: bool,
    pub is_optional: bool,
    pub is_allocatable: bool,
    pub is_pointer: bool,
}

pub fn outline(resolver: &Resolver, scope: ScopeId, designator: &Expr) -> Option<Outline> {
    part(resolver, scope, designator).map(|part| part.outline)
}

fn part<'p>(resolver: &Resolver<'p>, scope: ScopeId, designator: &Expr) -> Option<Part<'p>> {
    let program = resolver.program;
    // Implicit typing takes a name from a module without a summary for a new variable.
    let is_declared = |&id: &SymbolId| !program[id].has(Attribute::Implicit);
    match &*designator.kind {
        ExprKind::Name(name) => match program.lookup(scope, &name.text).filter(is_declared) {
            Some(id) => declared(resolver, id),
            None => {
                exporters(program, scope, &name.text).find_map(|(file, own)| Some(foreign(file, file.variable(own)?)))
            }
        },
        ExprKind::Apply(array, subscripts) => {
            let Part { outline, derived } = part(resolver, scope, array)?;
            let rank = subscripts.iter().filter(|own| matches!(*own.value.kind, ExprKind::Triplet(_))).count();
            Some(Part { outline: Outline { rank, is_derived: derived.is_some(), ..Outline::default() }, derived })
                .filter(|_| outline.rank > 0)
        }
        ExprKind::Component(base, name) => {
            let base = part(resolver, scope, base).filter(|base| base.outline.rank == 0)?;
            component(resolver, base.derived?, &name.text)
        }
        _ => None,
    }
}

fn component<'p>(resolver: &Resolver<'p>, mut derived: Derived<'p>, name: &str) -> Option<Part<'p>> {
    let program = resolver.program;
    // A faulty type may extend itself.
    for _ in 0..=program.records.len() {
        let record = match derived {
            Derived::Read(record) => &program[record],
            Derived::Foreign(file, number) => return Some(foreign(file, file.component(number, name)?)),
            Derived::Unknown => return None,
        };
        if let Some(&own) = record.components.iter().find(|&&own| &*program[own].name.text == name) {
            return declared(resolver, own);
        }
        derived = declared(resolver, *record.components.first().filter(|_| record.is_extended)?)?.derived?;
    }
    None
}

fn declared<'p>(resolver: &Resolver<'p>, id: SymbolId) -> Option<Part<'p>> {
    let (program, symbol) = (resolver.program, &resolver.program[id]);
    matches!(symbol.role, Role::Entity).then_some(())?;
    let derived = match &symbol.ty {
        Some(TypeSpec::Derived { name, .. }) => Some(type_named(program, symbol.scope, &name.text)),
        _ => None,
    };
    let outline = Outline {
        rank: symbol.dimensions.len(),
        // Without its shape, it can only be passed with a descriptor.
        is_derived: derived.is_some() && !symbol.is_assumed_size(),
        is_optional: symbol.has(Attribute::Optional),
        is_allocatable: symbol.has(Attribute::Allocatable),
        is_pointer: symbol.has(Attribute::Pointer),
    };
    Some(Part { outline, derived })
}

fn foreign<'p>(file: &'p Declarations, entity: &'p Entity) -> Part<'p> {
    let &Entity { rank, is_allocatable, is_pointer, .. } = entity;
    let derived = entity.derived.as_deref().map(|number| Derived::Foreign(file, number));
    let outline = Outline { rank, is_derived: derived.is_some(), is_optional: false, is_allocatable, is_pointer };
    Part { outline, derived }
}

fn type_named<'p>(program: &'p Program, scope: ScopeId, name: &str) -> Derived<'p> {
    if let Some(&Role::Type(record)) = program.lookup(scope, &format!("type {name}")).map(|id| &program[id].role) {
        return Derived::Read(record);
    }
    let found =
        exporters(program, scope, name).find_map(|(file, own)| Some(Derived::Foreign(file, file.derived(own)?)));
    found.unwrap_or(Derived::Unknown)
}

/// The `.mod` files that `name` may come from, nearest first, each with its own name for it.
fn exporters<'p: 'n, 'n>(
    program: &'p Program,
    scope: ScopeId,
    name: &'n str,
) -> impl Iterator<Item = (&'p Declarations, &'n str)> {
    let (mut found, mut seen) = (Vec::new(), Vec::new());
    let mut pending: Vec<_> = program.scopes_from(scope).map(|scope| (scope, name)).collect();
    pending.reverse();
    while let Some((scope, name)) = pending.pop() {
        if seen.contains(&(scope, name)) {
            continue;
        }
        seen.push((scope, name));
        for used in &program[scope].uses {
            let Some(own) = program.name_in_module(scope, used, name) else { continue };
            match (program.module_names.get(&used.module).and_then(Names::known), program.modules.get(&used.module)) {
                (Some(file), _) => found.push((file, own)),
                (_, Some(&Ok(module))) if program.exports(module, own) => pending.push((module, own)),
                _ => {}
            }
        }
    }
    found.into_iter()
}
