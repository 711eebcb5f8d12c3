//! Effects, aliases, liveness and dependence: facts about the user's code that hold whatever its directives ask for.
//!
//! `context` holds the state, and each other file adds one kind of question to it. Only `collector` recurses across
//! files, since the effects of a call are those of the callee's body.

mod access;
mod accumulator;
mod alias;
pub mod atomic;
mod call_sites;
mod calls;
mod classes;
mod collector;
mod constant_tables;
mod context;
mod dependence;
mod forms;
mod functions;
mod guard;
mod implicit_calls;
mod index;
mod launch;
mod library;
mod liveness;
mod location;
mod loops;
mod polynomial;
mod references;
mod scalars;
mod subscripts;
mod symbolic;
mod symbols;
#[cfg(test)]
mod tests;
mod unit_facts;
mod updates;
mod variants;

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use crate::directive::Construct;
use crate::syntax::{FunctionId, FunctionKind, Program};

pub use crate::directive::Undecided;
pub use access::{Access, Directness, Effects, Summary, Use};
pub use alias::Aliases;
pub use call_sites::{CallSites, Reached, placed_uses};
pub use context::{Analysis, Semantics};
pub use dependence::{Aliasing, LoopContext};
pub use forms::{Loop, LoopForm, Operand, Operator, Update, Widening};
pub use functions::Callee;
pub use guard::{Guard, Storage, TypeSource};
pub use launch::{Launch, LaunchValues};
pub use library::{DEVICE_CLASSES, Routine};
pub use location::{Base, Location, Part};
pub use polynomial::{Atom, Polynomial};
pub use symbols::{is_mutable_lambda, is_nameable, is_nameable_outside, lambda_of};

impl<'p> Analysis<'p> {
    /// Without `sites`, a call is known only as far as the declarations tell.
    pub fn new(program: &'p Program<'p>, sites: Option<&'p CallSites>) -> Self {
        let mut functions_by_name: HashMap<_, Vec<_>> = HashMap::new();
        for function in program.function_ids().filter(|&function| program[function].kind != FunctionKind::Lambda) {
            functions_by_name.entry(program[function].name.clone()).or_default().push(function);
        }
        let mut variants: HashMap<_, Vec<_>> = HashMap::new();
        for (index, directive) in program.directives.iter().enumerate() {
            if let Some(base) = variants::base_of(program, directive) {
                variants.entry(base).or_default().push(index);
            }
        }
        let declares = |index: &usize| {
            matches!(program.directives[*index].constructs[0], Construct::Declare | Construct::DeclareReduction)
        };
        Self {
            program,
            facts: unit_facts::UnitFacts::new(program),
            index: index::Index::new(program),
            declaratives: program.sites.keys().copied().filter(declares).collect(),
            variants,
            has_overloads: functions_by_name.keys().any(|name| name.starts_with("operator")),
            functions_by_name,
            sites,
            copied: BTreeSet::new(),
            routines: HashMap::new(),
            declarations: RefCell::default(),
            summaries: RefCell::default(),
            verdicts: RefCell::default(),
            statement_effects: RefCell::default(),
            escapes: RefCell::default(),
            open_defaults: RefCell::default(),
            hiding_names: RefCell::default(),
            semantics: Semantics::default(),
        }
    }

    /// Makes objects of these lambdas, though regions name them. It must come before any question about effects.
    pub fn pass_as_objects(&mut self, copied: BTreeSet<FunctionId>) {
        self.copied = copied;
    }
}
