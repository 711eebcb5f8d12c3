//! The symbols of device procedures, where they are defined, and which of them other files may call.

use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::{Model, Tag};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::read::{Program, RecordId, ScopeId, ScopeKind, SymbolId, words};
use crate::fortran::resolve::{Callee, Dispatch, Resolver};
use crate::source::Span;

/// The module of a module procedure, which for one in a submodule is the module that has its interface.
pub fn module_of(program: &Program, procedure: ScopeId) -> Option<ScopeId> {
    let unit = &program[procedure];
    let modules = program.scopes_from(procedure).skip(1).take_while(|&scope| program[scope].kind == ScopeKind::Module);
    if unit.is_separate { modules.last() } else { modules.take(usize::from(unit.kind == ScopeKind::Procedure)).last() }
}

/// The host's own procedure keeps its symbol, so the C++ one has another. A C function has only its own.
pub fn link_name(program: &Program, procedure: ScopeId) -> String {
    let unit = &program[procedure];
    let own = unit.name.as_ref().map_or(String::new(), |name| name.text.replace('$', "_"));
    match (module_of(program, procedure), &unit.binding) {
        (Some(module), _) => {
            format!("{}_MOD_{own}", program[module].name.as_ref().map_or("", |name| &name.text))
        }
        (None, _) if program.is_internal(procedure) => {
            format!("{own}_IN_{}", program.unit_name(unit.parent.unwrap_or(procedure)))
        }
        (None, Some(binding)) if unit.kind == ScopeKind::Interface => binding.clone(),
        (None, _) => format!("{own}_EXTERNAL"),
    }
}

/// The body in this file for a procedure or an interface.
fn definition(program: &Program, procedure: ScopeId) -> Option<ScopeId> {
    let is_body = |&scope: &ScopeId| program[scope].kind == ScopeKind::Procedure && program.is_own(scope);
    let is_same = |&other: &ScopeId| {
        let (own, found) = (&program[procedure], &program[other]);
        link_name(program, other) == link_name(program, procedure)
            || (own.binding.is_some() && own.binding == found.binding)
    };
    Some(procedure).filter(is_body).or_else(|| (0..program.scopes.len()).map(ScopeId).filter(is_body).find(is_same))
}

pub fn routine_directive(program: &Program, procedure: ScopeId) -> Option<usize> {
    let is_same_procedure = |&other: &ScopeId| {
        program[other].routine.is_some() && link_name(program, other) == link_name(program, procedure)
    };
    let twin =
        || (0..program.scopes.len()).map(ScopeId).filter(|_| program[procedure].is_separate).find(is_same_procedure);
    let at = program[procedure].routine.or_else(|| program[twin()?].routine)?;
    let directive = program.directive(at)?;
    let is_host_only = directive.model == Model::OpenMp
        && directive.clause(Tag::DeviceType).is_some_and(|clause| words(clause.tokens()) == "host");
    (!is_host_only).then_some(at)
}

pub fn is_exported(program: &Program, procedure: ScopeId) -> bool {
    routine_directive(program, procedure).is_some() && !program.is_internal(procedure)
}

/// The procedures of this file that other files may call on the device, unless `bind` gives them another.
pub fn exported_procedures(resolver: &Resolver) -> Vec<ScopeId> {
    let program = resolver.program;
    let is_bound_elsewhere = |procedure| {
        resolver
            .variants_for(&Callee::Known(procedure))
            .iter()
            .any(|(_, directive, _)| directive.has_clause(Tag::DeviceName))
    };
    let defined = (0..program.scopes.len()).map(ScopeId).filter(|&scope| program.is_defined(scope));
    defined.filter(|&procedure| is_exported(program, procedure) && !is_bound_elsewhere(procedure)).collect()
}

/// What a call in device code reaches.
pub enum CallTarget {
    /// The body in this file, or else the interface.
    Procedure(ScopeId),
    /// One with no interface: its symbol, and the statement of its `routine` directive.
    External(String, usize),
    /// One whose address is in a variable.
    Held,
    /// The procedures that dynamic types bind, each with those types.
    Overriders(Vec<(ScopeId, Vec<RecordId>)>),
}

/// The body in this file, or else the procedure itself if a directive puts it on the device.
fn on_device(program: &Program, procedure: ScopeId) -> Option<ScopeId> {
    definition(program, procedure).or_else(|| routine_directive(program, procedure).map(|_| procedure))
}

/// Once one has a directive, those that have none are taken to be for the host alone.
fn overriders(resolver: &Resolver, dispatch: &Dispatch) -> Vec<(ScopeId, Vec<RecordId>)> {
    let (program, all) = (resolver.program, resolver.overriders(dispatch));
    let is_marked = |procedure| routine_directive(program, procedure).is_some();
    let has_marks = all.iter().any(|&(procedure, _)| is_marked(procedure));
    let kept = all.into_iter().filter(|&(procedure, _)| !has_marks || is_marked(procedure));
    kept.filter_map(|(procedure, types)| Some((on_device(program, procedure)?, types))).collect()
}

/// The device procedures that a dummy procedure or a procedure pointer of the host may stand for.
pub fn held_procedures(resolver: &Resolver, holder: SymbolId) -> Vec<ScopeId> {
    let (program, interface) = (resolver.program, resolver.interface_of(holder));
    let kind_of = |id: &SymbolId| (resolver.type_of(*id).ok(), resolver.rank_of(*id).ok());
    let characteristics =
        |own: ScopeId| Vec::from_iter(program[own].dummies.iter().chain(&program[own].result).map(kind_of));
    let fits = |&procedure: &ScopeId| {
        program[procedure].kind == ScopeKind::Procedure
            && !program[procedure].is_elemental
            && routine_directive(program, procedure).is_some()
            && interface.is_none_or(|interface| characteristics(interface) == characteristics(procedure))
    };
    (0..program.scopes.len()).map(ScopeId).filter(fits).collect()
}

pub fn call_target(resolver: &Resolver, callee: &Callee, span: Span) -> Result<CallTarget> {
    let program = resolver.program;
    let (name, target) = match callee {
        &Callee::Known(procedure) => {
            let found = on_device(program, procedure);
            (program[procedure].name.as_ref().map_or("", |name| &name.spelling), found.map(CallTarget::Procedure))
        }
        Callee::Held(..) => return Ok(CallTarget::Held),
        Callee::Bound(dispatch) => {
            if resolver.overriders(dispatch).is_empty() {
                let refusal = unsupported(
                    span,
                    format_args!("a call of `{}`, which no type that this file knows binds,", dispatch.name),
                );
                return Err(refusal.help("move the call to a file that defines or uses the extensions"));
            }
            let found = Some(overriders(resolver, dispatch)).filter(|found| !found.is_empty());
            (&*dispatch.name, found.map(CallTarget::Overriders))
        }
        Callee::External(name, routine) => {
            (&**name, routine.map(|at| CallTarget::External(format!("{}_EXTERNAL", name.replace('$', "_")), at)))
        }
    };
    target.ok_or_else(|| {
        let message = format!("`{name}` is defined elsewhere, and is not known to exist on the device");
        let help =
            "give it `!$acc routine` or `!$omp declare target`, both where it is defined and where it is declared";
        Diagnostic::new(Rule::HostOnly, span, message).help(help)
    })
}
