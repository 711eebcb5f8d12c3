//! The declarations that must be marked for the device along with the functions that it calls.
//!
//! The vendors take where a function runs as part of its signature. So all its declarations must agree, and so must a
//! template and its specialisations, and a virtual function and those that override it.

use std::collections::BTreeSet;

use crate::analysis::Analysis;
use crate::syntax::{FunctionId, FunctionKind, Program, RecordId, ScopeKind, TypeKind};

/// With `called` among them.
pub fn to_be_marked(analysis: &Analysis, called: impl Iterator<Item = FunctionId>) -> BTreeSet<FunctionId> {
    let program = analysis.program;
    let mut pending: Vec<_> = called.filter(|&id| program[id].kind != FunctionKind::Lambda).collect();
    let mut marked: BTreeSet<_> = pending.iter().copied().collect();
    while let Some(id) = pending.pop() {
        let mut related = analysis.declarations(id);
        if analysis.sites.is_some() {
            related.extend(specialised(analysis, id).chain(overriders(analysis, id)));
        }
        pending.extend(related.into_iter().filter(|&other| marked.insert(other)));
    }
    marked
}

/// Whether it follows `template <>`.
pub fn is_specialisation(program: &Program, id: FunctionId) -> bool {
    let around = program[program[id].scope].parent.map(|scope| &program[scope].kind);
    matches!(around, Some(ScopeKind::Template(parameters)) if parameters.is_empty())
        && (0..program[id].range.start)
            .rev()
            .find(|&token| program.text(token) == "template")
            .is_some_and(|keyword| program.text(keyword + 2) == ">")
}

fn specialised(analysis: &Analysis, id: FunctionId) -> impl Iterator<Item = FunctionId> {
    let (program, function) = (analysis.program, &analysis.program[id]);
    let is_template =
        |id: FunctionId| program.scopes_from(program[id].scope).any(|scope| program.is_template_scope(scope));
    let is_own = is_specialisation(program, id);
    analysis.functions_by_name(&function.name).filter(move |&other| {
        (program[other].parameters.len() == function.parameters.len() || program[other].variadic || function.variadic)
            && analysis.have_same_home(function, &program[other])
            && if is_own { is_template(other) } else { is_template(id) && is_specialisation(program, other) }
    })
}

fn overriders(analysis: &Analysis, id: FunctionId) -> Vec<FunctionId> {
    let (program, function) = (analysis.program, &analysis.program[id]);
    let Some(record) =
        function.record.filter(|_| function.kind != FunctionKind::Constructor && analysis.facts.has_virtual)
    else {
        return Vec::new();
    };
    let lineage = analysis.with_bases(&TypeKind::Record(record).into());
    let matches = |other: FunctionId| match function.kind {
        FunctionKind::Destructor => program[other].kind == FunctionKind::Destructor,
        _ => program[other].name == function.name && program[other].parameters.len() == function.parameters.len(),
    };
    let is_root = |&base: &RecordId| {
        program[base].methods.iter().any(|&method| matches(method) && program[method].traits.is_virtual)
    };
    let roots: Vec<_> = lineage.into_iter().filter(is_root).collect();
    let derives = |other: FunctionId| {
        let bases = program[other].record.map(|record| analysis.with_bases(&TypeKind::Record(record).into()));
        bases.is_some_and(|bases| bases.iter().any(|base| roots.contains(base)))
    };
    program
        .function_ids()
        .filter(|&other| {
            !roots.is_empty() && program[other].kind != FunctionKind::Lambda && matches(other) && derives(other)
        })
        .collect()
}
