//! Classes whose last member is `[[no_unique_address]]`, which some versions of nvcc need help to lay out.

use crate::preprocess::TokenId;
use crate::syntax::{Program, Record, SymbolId};

pub struct Overlay {
    /// The semicolon of the last member.
    pub end: TokenId,
    /// All of them, if all have the attribute, so that the class may be empty.
    pub members: Option<Vec<SymbolId>>,
}

pub fn find(program: &Program) -> Vec<Overlay> {
    let has_attribute = |&field: &SymbolId| {
        let before = (0..program[field].token).rev().map(|token| program.text(token));
        before
            .take_while(|word| !matches!(*word, ";" | "{" | "}"))
            .any(|word| word.trim_matches('_') == "no_unique_address")
    };
    let overlay = |record: &Record| {
        let last = *record.fields.last().filter(|last| has_attribute(last))?;
        let end = (program[last].token..program.unit.code().end).find(|&token| program.text(token) == ";")?;
        Some(Overlay { end, members: record.fields.iter().all(has_attribute).then(|| record.fields.clone()) })
    };
    program.records.iter().filter(|_| !program.is_c()).filter_map(overlay).collect()
}
