//! Runs the rules on a sketch, and merges what they find with the diagnostics of the other stages.

use std::collections::HashSet;

use super::rules;
use super::sketch::Sketch;
use super::suppression::{self, Purpose};
use crate::diagnostic::{Cause, Diagnostic, Rule, Severity};
use crate::source::{SourceMap, Span};

pub struct Checked {
    pub sources: SourceMap,
    pub diagnostics: Vec<Diagnostic>,
    /// Where each directive for the device starts that was selected, and whether it could be judged.
    pub directives: Vec<(Span, bool)>,
}

impl Checked {
    /// `unread` holds the code that was not judged, beside what the diagnostics call so.
    pub(super) fn new(
        sources: SourceMap,
        diagnostics: Vec<Diagnostic>,
        directives: Vec<Span>,
        unread: &[Span],
    ) -> Self {
        let notes = diagnostics.iter().filter(|found| found.rule == Rule::IncompleteSource).map(|found| &found.span);
        let unread: Vec<_> = notes.chain(unread).collect();
        let judged = |span: Span| (span, !unread.iter().any(|other| other.overlaps(span)));
        Self { directives: directives.into_iter().map(judged).collect(), sources, diagnostics }
    }
}

/// Adds what the rules find to `diagnostics`, and removes what the user's comments silence.
pub fn judge_sketch(sketch: &Sketch, purpose: Purpose, diagnostics: &mut Vec<Diagnostic>) {
    let mut found = rules::run(sketch);
    // It is right in one compiler's build, and has its warning.
    found.retain(|own| purpose == Purpose::Translation || own.cause != Some(Cause::ElementForSection));
    // The plan refuses some of the same faults, in fewer words.
    let is_duplicate = |planned: &Diagnostic| {
        let is_rule = |own: &Diagnostic| {
            own.rule == planned.rule && (own.rule != Rule::InvalidDirective || own.span == planned.span)
        };
        found.iter().any(|own| is_rule(own) && directive_at(sketch, own.span) == directive_at(sketch, planned.span))
    };
    diagnostics.retain(|planned| !is_duplicate(planned));
    diagnostics.extend(found);
    keep_one_for_each_fault(sketch, diagnostics);
    suppression::apply(sketch, purpose, diagnostics);
}

fn directive_at(sketch: &Sketch, span: Span) -> Option<usize> {
    sketch.directives().find(|(_, directive)| directive.span.overlaps(span)).map(|(id, _)| id)
}

/// A region with an error draws no warnings, and one with a warning no advice. One access draws one warning.
fn keep_one_for_each_fault(sketch: &Sketch, diagnostics: &mut Vec<Diagnostic>) {
    let regions: Vec<Span> =
        sketch.directives().filter(|(_, d)| d.is_compute()).map(|(id, _)| sketch[id].span).collect();
    let is_final =
        |found: &&Diagnostic| !matches!(found.rule, Rule::Unsupported | Rule::HostOnly | Rule::SharedMemoryLimit);
    let covered_by_worse = |severity: Severity| -> Vec<Span> {
        let faults = diagnostics.iter().filter(is_final).filter(|found| found.severity > severity);
        let widened = |fault: Span| regions.iter().copied().find(|region| region.overlaps(fault)).unwrap_or(fault);
        let labels = faults.clone().filter(|_| severity == Severity::Note).flat_map(|fault| &fault.labels);
        faults.map(|fault| widened(fault.span)).chain(labels.map(|label| label.0)).collect()
    };
    let [by_errors, by_warnings] = [Severity::Warning, Severity::Note].map(covered_by_worse);
    let refused: Vec<Span> =
        diagnostics.iter().filter(|found| found.rule == Rule::HostOnly).map(|found| found.span).collect();
    let mut warned = HashSet::new();
    diagnostics.retain(|found| {
        let touches = |spans: &[Span]| found.places().any(|place| spans.iter().any(|span| span.overlaps(place)));
        match (found.severity, found.rule) {
            (Severity::Error, _) | (_, Rule::Remark | Rule::IncompleteSource) => true,
            (_, Rule::NoDeviceVersion) if touches(&refused) => false,
            (Severity::Warning, _) if touches(&by_errors) => false,
            (Severity::Warning, _) => !found.places().any(|place| warned.contains(&place)) && warned.insert(found.span),
            (Severity::Note, _) => !touches(&by_warnings),
        }
    });
}
