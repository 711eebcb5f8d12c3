//! Everything that offramp says goes to standard error from here. If that is closed, the exit status still tells.

use std::fmt::Arguments;
use std::io::{IsTerminal, Write};
use std::ops::Range;

use codespan_reporting::diagnostic::{self as codespan, Label};
use codespan_reporting::files::{self, Files};
use codespan_reporting::term::termcolor::{Buffer, BufferWriter, ColorChoice};
use codespan_reporting::term::{self, Config, DisplayStyle};

use crate::diagnostic::{Diagnostic, Rule, Severity};
use crate::source::{FileId, SourceMap, Span};

pub fn line(text: Arguments) {
    let _ = std::io::stderr().write_all(format!("offramp: {text}\n").as_bytes());
}

/// Logs and build systems get no progress.
pub fn progress(text: Arguments) {
    if std::io::stderr().is_terminal() {
        line(text);
    }
}

/// A line that the user asked for, on standard output.
pub fn answer(text: Arguments) {
    let _ = writeln!(std::io::stdout(), "{text}");
}

/// A part of a command's output, on standard output.
pub fn text(text: &str) {
    let _ = std::io::stdout().write_all(text.as_bytes());
}

/// One write for each file, so that the reports of parallel builds do not mix.
pub fn diagnostics(sources: &SourceMap, diagnostics: &[Diagnostic], remarks: bool) {
    let colour = if std::io::stderr().is_terminal() { ColorChoice::Auto } else { ColorChoice::Never };
    let writer = BufferWriter::stderr(colour);
    let mut buffer = writer.buffer();
    for diagnostic in diagnostics.iter().filter(|diagnostic| remarks || diagnostic.severity != Severity::Note) {
        render(&mut buffer, sources, diagnostic);
    }
    let _ = writer.print(&buffer);
}

/// A generated file may be one line of many megabytes.
fn is_too_wide(sources: &SourceMap, span: Span) -> bool {
    let file = sources.file(span.file);
    file.line_range(file.line(span.start)).is_some_and(|line| line.len() > 2000)
}

/// The sources as codespan reads them. It counts lines from 0.
struct CodespanFiles<'a>(&'a SourceMap);

impl<'a> Files<'a> for CodespanFiles<'a> {
    type FileId = FileId;
    type Name = String;
    type Source = &'a str;

    fn name(&'a self, file: FileId) -> Result<String, files::Error> {
        Ok(printable(&self.0.file(file).path.to_string_lossy()))
    }

    fn source(&'a self, file: FileId) -> Result<&'a str, files::Error> {
        Ok(&self.0.file(file).text)
    }

    fn line_index(&'a self, file: FileId, offset: usize) -> Result<usize, files::Error> {
        Ok(self.0.file(file).line(offset as u32) as usize - 1)
    }

    fn line_range(&'a self, file: FileId, index: usize) -> Result<Range<usize>, files::Error> {
        self.0.file(file).line_range(index as u32 + 1).ok_or(files::Error::FileMissing)
    }
}

pub fn render(buffer: &mut Buffer, sources: &SourceMap, diagnostic: &Diagnostic) {
    // Two readings of one header are drawn as one file.
    let mut known: Vec<FileId> = Vec::new();
    let mut place = |span: Span| {
        known.push(span.file);
        let first = known.iter().find(|&&file| sources.file(file).path == sources.file(span.file).path);
        (*first.unwrap_or(&span.file), span.start as usize..span.end as usize)
    };
    let (file, range) = place(diagnostic.span);
    let mut labels = vec![Label::primary(file, range)];
    for (span, text) in &diagnostic.labels {
        let (file, range) = place(*span);
        labels.push(Label::secondary(file, range).with_message(text));
    }
    let severity = match diagnostic.severity {
        Severity::Note => codespan::Severity::Note,
        Severity::Warning => codespan::Severity::Warning,
        Severity::Error => codespan::Severity::Error,
    };
    let report = codespan::Diagnostic::new(severity)
        .with_code(diagnostic.rule.name())
        .with_message(&diagnostic.message)
        .with_labels(labels)
        .with_notes(diagnostic.help.iter().map(|help| format!("help: {help}")).collect());
    // A region has many remarks, so each takes one line.
    let is_remark = diagnostic.rule == Rule::Remark && diagnostic.severity == Severity::Note;
    let is_short = is_remark || is_too_wide(sources, diagnostic.span);
    let display_style = if is_short { DisplayStyle::Short } else { DisplayStyle::Rich };
    let config = Config { display_style, ..Config::default() };
    // The heading is written first, so the message survives a span that cannot be drawn.
    let _ = term::emit_to_write_style(buffer, &config, &CodespanFiles(sources), &report);
}

pub fn printable(name: &str) -> String {
    name.chars().map(|c| if c.is_control() { c.escape_default().to_string() } else { c.to_string() }).collect()
}

#[cfg(test)]
mod tests {
    use codespan_reporting::term::termcolor::Buffer;

    use super::render;
    use crate::diagnostic::{Diagnostic, Rule};
    use crate::source::{SourceMap, Span};

    #[test]
    fn a_report_shows_the_rule_the_place_and_the_help() {
        let mut sources = SourceMap::default();
        let file = sources.add("a\nb.c".as_ref(), "int *p;\n#pragma acc loop reduction(+:p)\n".into());
        let diagnostic = Diagnostic::new(Rule::ReductionNeedsBounds, Span { file, start: 37, end: 38 }, "no bounds")
            .label(Span { file, start: 5, end: 6 }, "declared here")
            .help("write `p[0:n]`");
        let mut buffer = Buffer::no_color();
        render(&mut buffer, &sources, &diagnostic);
        let text = String::from_utf8(buffer.into_inner()).unwrap();
        for part in ["error[reduction-needs-bounds]: no bounds", r"a\nb.c:2:30", "declared here", "help: write"] {
            assert!(text.contains(part), "{part} is not in {text}");
        }
    }
}
