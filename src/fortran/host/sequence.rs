//! Lets an element of an array in `use_device` start a dummy array, as in `call dgemm(..., a(1, k), ...)`.
//!
//! A pointer stands for the array, and gfortran refuses that of a pointer's element. It allows it of an associate
//! name's. Such a name cannot be in every place where a pointer can, so only a construct that needs one gets it.

use std::ops::Range;

use super::state::Host;
use crate::fortran::prescan::Statement;
use crate::fortran::read::{Attribute, Cursor, split};
use crate::fortran::write::Exposed;

impl Host<'_, '_> {
    /// `body` lies between the construct's two directives.
    pub(super) fn allow_sequences(&mut self, exposed: &[Exposed], body: Range<usize>) {
        let (program, statements) = (self.program, &self.program.statements);
        let on_host = || statements[body.clone()].iter().filter(|statement| !self.edits.is_replaced(statement));
        let is_needed = |own: &&Exposed| {
            let component = own.component.as_ref().and_then(|designator| designator.rsplit('%').next());
            let name = component.unwrap_or(&own.name).trim().to_ascii_lowercase();
            let whole = program.lookup(program.scope_of[body.start - 1], &own.name);
            let is_in_clause = |statement: &Statement| {
                statement.model.is_some() && statement.tokens.iter().any(|token| *token.text == own.name)
            };
            own.rank > 0
                && !whole.is_some_and(|id| program[id].has(Attribute::Pointer))
                && on_host().any(|statement| passes_element(statement, &name))
                && !on_host().any(is_in_clause)
        };
        let names: Vec<_> = exposed.iter().filter(is_needed).map(|own| format!("{0} => {0}", own.name)).collect();
        if !names.is_empty() {
            self.edits.before(&statements[body.start - 1], vec![format!("associate ({})", names.join(", "))]);
            self.edits.first(&statements[body.end], &statements[body.end], vec!["end associate".into()]);
        }
    }
}

/// Whether an element of an array of this name may be all of an actual argument.
fn passes_element(Statement { tokens, .. }: &Statement, name: &str) -> bool {
    (0..tokens.len()).filter(|&at| *tokens[at].text == *name).any(|at| {
        let mut cursor = Cursor::new(&tokens[at + 1..]);
        cursor.group().is_some_and(|subscripts| split(subscripts, ":").len() == 1) && matches!(cursor.peek(), "," | ")")
    })
}
