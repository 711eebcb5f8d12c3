//! What the host does for each directive, as edits to the user's text.

mod captures;
mod data_clauses;
mod guards;
mod inferred;
mod launches;
mod metadirective;
mod operation;
mod quotation;
mod stand_ins;
mod version;
mod writer;

pub use operation::Launcher;
pub use writer::{HostWriter, inner_lengths};

use std::collections::BTreeSet;

use super::emitter::Emitter;
use crate::directive::{Argument, Construct};
use crate::plan::Operation;
use crate::preprocess::TokenRange;
use crate::rewrite::Edits;
use crate::syntax::{StmtId, StmtKind};

pub fn edit(emitter: &Emitter, launch: Launcher, edits: &mut Edits) {
    let (program, plan) = (emitter.program, emitter.plan);
    for &index in &plan.removed_directives {
        edits.replace(TokenRange::single(program.directives[index].token), emitter.directive_comment(index));
    }
    for &index in &plan.uninstantiated {
        let text = format!("{}\nif (offramp_never_instantiated()) {{}} else", emitter.directive_comment(index));
        edits.replace(TokenRange::single(program.directives[index].token), text);
    }
    for &(index, clause) in &plan.host_requirements {
        let pragma = format!("#pragma omp requires {}", program.unit.spell(clause));
        edits.replace(TokenRange::single(program.directives[index].token), pragma);
    }
    let settled = plan.metadirectives.iter().filter(|chosen| chosen.branches.is_empty());
    settled.for_each(|chosen| metadirective::edit(emitter, chosen, edits));
    (0..plan.mappers.len()).for_each(|mapper| data_clauses::define_mapper(emitter, mapper, edits));
    drop_register(emitter, edits);
    // From the outside in, so that the closing texts nest.
    let mut work: Vec<(StmtId, Option<&Operation>)> =
        plan.operations.iter().map(|operation| (operation.stmt, Some(operation))).collect();
    work.extend(plan.task_waits.iter().map(|&stmt| (stmt, None)));
    work.sort_by_key(|&(stmt, _)| program[stmt].range.start);
    let mut substitutions = Vec::new();
    for (stmt, operation) in work {
        match operation {
            Some(operation) => operation::edit(emitter, operation, launch, &mut substitutions, edits),
            None => wait_for_tasks(emitter, stmt, edits),
        }
    }
}

pub fn branch_to_variants(emitter: &Emitter, edits: &mut Edits) {
    // From the inside out.
    let open = emitter.plan.metadirectives.iter().rev().filter(|chosen| !chosen.branches.is_empty());
    open.for_each(|chosen| metadirective::edit(emitter, chosen, edits));
}

/// Has each `critical` exclude those of its name in files that gcc compiled, whichever compiler reads this one.
pub fn guard_criticals(emitter: &Emitter, edits: &mut Edits) {
    let program = emitter.program;
    let mut names = BTreeSet::new();
    for directive in emitter.plan.host_criticals.iter().map(|&index| &program.directives[index]) {
        let Argument::Name(name) = directive.argument else {
            edits.before(directive.token, "OFFRAMP_UNNAMED_CRITICAL\n");
            continue;
        };
        let name = program.unit.spell(name);
        edits.before(directive.token, format!("OFFRAMP_CRITICAL({name})\n"));
        names.insert(name);
    }
    names.iter().for_each(|name| edits.prologue(format!("OFFRAMP_CRITICAL_NAME({name})")));
}

fn wait_for_tasks(emitter: &Emitter, stmt: StmtId, edits: &mut Edits) {
    let program = emitter.program;
    let range = program[stmt].range;
    let is_group = matches!(program[stmt].kind, StmtKind::Directive(index, _) if program.directives[index].has(Construct::Taskgroup));
    edits.before(range.start, if is_group { "{" } else { "{ offramp_taskwait();" });
    edits.after(range.end - 1, if is_group { " offramp_taskwait(); }" } else { "}" });
}

/// Directives take the addresses of variables, which C forbids for these.
fn drop_register(emitter: &Emitter, edits: &mut Edits) {
    let program = emitter.program;
    let functions: BTreeSet<_> =
        emitter.plan.operations.iter().filter_map(|operation| program.sites[&operation.directive].function).collect();
    let tokens = functions.into_iter().flat_map(|function| program[function].range.ids());
    for token in tokens.filter(|&token| program.text(token) == "register") {
        edits.replace(TokenRange::single(token), "");
    }
}
