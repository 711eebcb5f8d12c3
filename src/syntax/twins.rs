//! Leaves OpenMP out of the functions that are written for either model.

use super::Program;
use crate::diagnostic::Diagnostic;
use crate::directive::twins::{self, Placed};
use crate::directive::{Association, Directive};
use crate::preprocess::{Splice, Splices};

/// The pragmas that go, for the next reading.
pub fn settle_twins(program: &Program) -> (Splices, Option<Diagnostic>) {
    let mut before = None;
    let place = |(index, own): (usize, &Directive)| {
        let function = program.sites.get(&index)?.function.filter(|_| own.association() != Association::Declarative)?;
        let placed = Placed {
            model: own.model,
            constructs: own.constructs.clone(),
            is_end: false,
            shares_work: own.association() == Association::Loop,
            procedure: function.0,
            is_adjacent: before.replace(own.token).is_some_and(|token| token + 1 == own.token),
            variables: twins::listed_names(own.words.ids().map(|word| program.text(word))),
            span: program.unit.span(own.words),
        };
        Some((own.token, placed))
    };
    let (tokens, directives): (Vec<_>, Vec<_>) = program.directives.iter().enumerate().filter_map(place).unzip();
    let choice = twins::choose(&directives);
    let dropped = |at: usize| (tokens[at], Splice { is_dropped: true, ..Splice::default() });
    (choice.dropped.into_iter().map(dropped).collect(), choice.diagnostic)
}
