//! Fortran that fypp has yet to expand. Nothing is sure about a procedure in which it acts.

use std::ops::Range;

use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::fortran::Lowered;
use crate::source::{FileId, Span};

fn is_marked(line: &str) -> bool {
    let line = line.trim_start();
    ["#:", "$:", "@:"].iter().any(|start| line.starts_with(start))
        || (!line.starts_with("! ") && ["${", "#{", "@{"].iter().any(|mark| line.contains(mark)))
}

/// Replaces what was found in each such procedure by one note for the file. Returns the procedures.
pub fn silence(lowered: &Lowered, diagnostics: &mut Vec<Diagnostic>) -> Vec<Span> {
    let (program, file) = (&lowered.program, FileId(0));
    let text = &lowered.sources.file(file).text;
    let lines =
        text.split_inclusive('\n').scan(0, |start, line| Some((std::mem::replace(start, *start + line.len()), line)));
    let marks: Vec<Range<usize>> =
        lines.filter(|(_, line)| is_marked(line)).map(|(at, line)| at..at + line.trim_end().len()).collect();
    let Some(first) = marks.first().map(|mark| Span { file, start: mark.start as u32, end: mark.end as u32 }) else {
        return Vec::new();
    };
    // From its first statement to `contains` or `end`, or else the statement alone.
    let extent = |at: usize| {
        let unit = &program[program.unit_of(program.scope_of[at])];
        let ends =
            [unit.statements.start, at, unit.body.end].map(|at| program.statements[..program.own_statements].get(at));
        ends.into_iter().flatten().map(|own| own.span()).filter(|span| span.file == file).reduce(Span::join)
    };
    let is_touched =
        |span: &Span| marks.iter().any(|mark| mark.start < span.end as usize && (span.start as usize) < mark.end);
    let mut touched: Vec<Span> = (0..program.own_statements).filter_map(extent).collect();
    touched.dedup();
    touched.retain(is_touched);
    let is_template_line = |found: &Diagnostic| found.span.file == file && is_touched(&found.span);
    diagnostics.retain(|found| {
        !is_template_line(found) && !found.places().any(|place| touched.iter().any(|span| span.overlaps(place)))
    });
    // A macro may stand for the head of a procedure, or for an `end`.
    diagnostics
        .iter_mut()
        .filter(|found| found.severity == Severity::Error && found.rule != Rule::UnknownClause)
        .for_each(|found| found.severity = Severity::Note);
    let message = "this is a template for fypp, so the procedures that it changes are not checked";
    diagnostics.push(Diagnostic::new(Rule::IncompleteSource, first, message).help("check the file that fypp writes"));
    touched
}
