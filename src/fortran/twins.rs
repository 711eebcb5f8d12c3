//! Leaves OpenMP out of the procedures that are written for either model.

use super::prescan::Line;
use super::read::{Program, Shape};
use crate::diagnostic::Diagnostic;
use crate::directive::Construct;
use crate::directive::twins::{self, Placed};

/// Blanks the lines that go. True if there are any, and then they must be read again.
pub fn settle(program: &Program, lines: &mut [Line], diagnostics: &mut Vec<Diagnostic>) -> bool {
    let place = |at: usize| {
        let own = program.directive(at).filter(|own| !own.is_specification())?;
        let placed = Placed {
            model: own.model,
            is_end: own.is_end,
            shares_work: own.shape() == Shape::Loop || own.has(Construct::Workshare),
            procedure: program.unit_of(program.scope_of[at]).0,
            is_adjacent: at > 0 && program.directive(at - 1).is_some_and(|before| !before.is_specification()),
            variables: twins::listed_names(program.statements[at].tokens.iter().map(|token| &*token.text)),
            span: own.span,
            constructs: own.constructs,
        };
        Some((at, placed))
    };
    let own = &program.statements[..program.own_statements];
    let mut models = own.iter().filter_map(|statement| statement.model);
    if models.next().is_none_or(|first| models.all(|model| model == first)) {
        return false;
    }
    let (statements, directives): (Vec<_>, Vec<_>) = (0..own.len()).filter_map(place).unzip();
    let choice = twins::choose(&directives);
    diagnostics.extend(choice.diagnostic);
    for &dropped in &choice.dropped {
        lines[own[statements[dropped]].lines.clone()].iter_mut().for_each(|line| line.text.clear());
    }
    !choice.dropped.is_empty()
}
