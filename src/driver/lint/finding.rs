//! A diagnostic with its places resolved to lines and columns, so that it outlives its source.

use std::ops::Range;
use std::path::PathBuf;

use super::inputs::display_path;
use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::source::{SourceMap, Span};

pub struct Finding {
    pub rule: Rule,
    pub severity: Severity,
    pub place: Place,
    pub message: String,
    /// Its first line, without blanks.
    pub code: String,
    pub labels: Vec<(Place, String)>,
    pub help: Option<String>,
    pub fix: Vec<Edit>,
    /// What `Request::render` made of it.
    pub rendered: Vec<u8>,
}

/// Lines and columns count from 1, and columns in characters. The end is the first place after the text.
pub struct Place {
    pub file: PathBuf,
    pub start: (usize, usize),
    pub end: (usize, usize),
}

pub struct Edit {
    pub place: Place,
    pub text: String,
    /// In the text as it was read.
    pub(super) bytes: Range<usize>,
    /// The text from the start of the line through the bytes, by which to tell that the file has not changed.
    pub(super) context: String,
}

impl Place {
    fn new(sources: &SourceMap, span: Span) -> Self {
        let file = sources.file(span.file);
        let position = |offset| (file.line(offset) as usize, file.line_before(offset).chars().count() + 1);
        Self { file: display_path(&file.path), start: position(span.start), end: position(span.end) }
    }
}

impl Finding {
    pub(super) fn new(sources: &SourceMap, found: &Diagnostic, rendered: Vec<u8>) -> Self {
        let edit = |(span, text): &(Span, String)| Edit {
            place: Place::new(sources, *span),
            text: text.clone(),
            bytes: span.start as usize..span.end as usize,
            context: format!("{}{}", sources.file(span.file).line_before(span.start), sources.text(*span)),
        };
        let file = sources.file(found.span.file);
        let line = file.line_range(file.line(found.span.start)).map_or("", |range| &file.text[range]);
        Self {
            rule: found.rule,
            severity: found.severity,
            place: Place::new(sources, found.span),
            message: found.message.clone(),
            code: line.split_whitespace().collect(),
            labels: found.labels.iter().map(|(span, text)| (Place::new(sources, *span), text.clone())).collect(),
            help: found.help.clone(),
            fix: found.fix.iter().map(edit).collect(),
            rendered,
        }
    }

    /// Equal for one fault in a header that several files include.
    pub(super) fn key(&self) -> impl Ord + '_ {
        (&self.place.file, self.place.start, self.rule.name(), &self.message)
    }
}
