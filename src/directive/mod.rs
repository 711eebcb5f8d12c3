//! Directive text to typed directives. Expressions stay token ranges: `syntax` parses them in their scope.
//!
//! `vocabulary` and one table a model serve every language. Fortran's reader asks them too; the rest reads C and C++.

mod clause;
mod context;
mod device_type;
mod item;
mod model;
mod openacc;
mod openmp;
mod operands;
mod reader;
mod restriction;
mod selector;
mod shape;
mod signature;
#[cfg(test)]
mod support;
mod table;
#[cfg(test)]
mod tests;
pub mod twins;
mod vocabulary;

pub use context::{Context, Undecided};
pub use device_type::{Written, clauses_for_gpu};
pub use model::{
    Argument, Clause, ClauseKind, DataModifiers, Directive, Item, ListIterator, Operator, ScheduleKind, Step, Trait,
    TraitKind,
};
pub use signature::{Misfit, Signature, is_later, is_later_modifier, labels_expression, spell_data_clause, table_of};
pub use table::Takes;
pub use vocabulary::{
    Association, AtomicKind, Binding, Category, ClauseHead, Construct, DataAction, DefaultKind, DefaultmapBehaviour,
    Model, Modifier, Outline, Requirement, Tag,
};

use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::preprocess::{Pragma, Unit};
use crate::source::Span;

/// Which models' directives are read. The others are left as they are.
#[derive(Clone, Copy)]
pub struct Models {
    pub openmp: bool,
    pub openacc: bool,
}

/// Every directive of the unit, in order. What a directive may hold depends on where it stands (the host compiler
/// judges host OpenMP), so problems are kept in `Directive::problems` and not yet reported.
pub fn parse(unit: &Unit, models: Models) -> Vec<Directive> {
    let mut grammar = shape::Grammar::new();
    let read = |pragma: &Pragma| {
        let model = match unit.text(pragma.words.ids().next()?) {
            "omp" if models.openmp => Model::OpenMp,
            "acc" if models.openacc => Model::OpenAcc,
            _ => return None,
        };
        Some(reader::read(unit, &mut grammar, pragma, model))
    };
    unit.pragmas.iter().filter_map(read).collect()
}

impl Model {
    pub fn flag(self) -> &'static str {
        if self == Model::OpenAcc { "-fopenacc" } else { "-fopenmp" }
    }

    /// For a file that offloads only through this model, when the flags leave it off.
    pub fn left_off(self, span: Span) -> Diagnostic {
        let (name, flag) = (if self == Model::OpenAcc { "OpenACC" } else { "OpenMP" }, self.flag());
        let message = format!("the flags leave {name} off, so this file runs on the host");
        Diagnostic::new(Rule::IgnoredDirective, span, message).help(format!("add `{flag}`")).because(Cause::ModelOff)
    }
}

/// For a variable that lacks a clause under `default(none)`.
pub fn unlisted(name: &str, span: Span) -> Diagnostic {
    let message = format!("the directive demands a clause for every variable, and `{name}` has none");
    Diagnostic::new(Rule::InvalidDirective, span, message)
}

/// One warning for those of a region that can only be meant as values, each with its first use.
pub fn unlisted_values(mut values: Vec<(&str, Span)>) -> Option<Diagnostic> {
    values.sort_by_key(|(_, span)| span.start);
    let (&(name, span), rest) = values.split_first()?;
    let more = if rest.is_empty() { String::new() } else { format!(" (the first of {} such)", values.len()) };
    let warning = Diagnostic::new(Rule::NonstandardDirective, span, unlisted(name, span).message + &more);
    Some(warning.help(format!("add `firstprivate({})`", Vec::from_iter(values.iter().map(|own| own.0)).join(", "))))
}
