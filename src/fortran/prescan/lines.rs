//! The lines of a source with every inclusion followed and cpp applied.

use std::io;
use std::path::{Path, PathBuf};

use super::cpp::{Cpp, Problem, Step, fatal, unbalanced};
use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::fortran::options::{Form, Options};
use crate::limits::{ERRORS, FORTRAN_LINES, Included, UNIT_BYTES};
use crate::source::{self, FileId, Presumed, SourceMap, Span};

pub struct Line {
    /// The line as the user wrote it.
    pub span: Span,
    /// After macro expansion.
    pub text: String,
    /// An offset into `text` is the start of a character in `span` too.
    pub has_columns: bool,
}

pub struct Lines {
    /// None, if the source could not be read to its end.
    pub lines: Vec<Line>,
    /// gfortran's own preprocessor would overlook a directive that we obeyed.
    pub has_indented_cpp: bool,
}

fn split(file: FileId, text: &str) -> impl Iterator<Item = (Span, &str)> {
    text.split_terminator('\n').scan(0, move |start, line| {
        let span = Span { file, start: *start, end: *start + line.len() as u32 };
        *start = span.end + 1;
        Some((span, line))
    })
}

pub fn lines_of(sources: &SourceMap, file: FileId) -> Vec<Line> {
    split(file, &sources.file(file).text)
        .map(|(span, text)| Line { span, text: text.into(), has_columns: true })
        .collect()
}

/// Fails only if `path` itself cannot be read as text.
pub fn read_lines(
    path: &Path,
    options: &Options,
    sources: &mut SourceMap,
    diagnostics: &mut Vec<Diagnostic>,
) -> io::Result<Lines> {
    let text = source::read(path)?;
    let mut reader = Reader {
        options,
        sources,
        diagnostics,
        cpp: Cpp::new(options),
        lines: Lines { lines: Vec::new(), has_indented_cpp: false },
        open: Vec::new(),
        included: Included::default(),
        lines_read: 0,
        bytes_kept: 0,
        stopped: false,
    };
    reader.file(path, &text, options.cpp);
    if reader.stopped {
        reader.lines.lines = Vec::new();
    }
    Ok(reader.lines)
}

struct Reader<'a> {
    options: &'a Options<'a>,
    sources: &'a mut SourceMap,
    diagnostics: &'a mut Vec<Diagnostic>,
    cpp: Cpp,
    lines: Lines,
    open: Vec<PathBuf>,
    included: Included,
    lines_read: usize,
    bytes_kept: usize,
    /// The source cannot be read to its end, so nothing more is read or reported.
    stopped: bool,
}

impl Reader<'_> {
    fn report(&mut self, span: Span, Problem(mut rule, mut message, cause): Problem) {
        if self.diagnostics.len() == ERRORS {
            (rule, message) = (Rule::UnreadableSource, format!("reading stops here, after {ERRORS} errors"));
        }
        if !self.stopped {
            self.stopped = rule == Rule::UnreadableSource;
            self.diagnostics.push(Diagnostic { cause, ..Diagnostic::new(rule, span, message) });
        }
    }

    fn file(&mut self, path: &Path, text: &str, with_cpp: bool) {
        let mut lines = split(self.sources.add(path, text.into()), text);
        let conditions = self.cpp.depth();
        self.open.push(path.to_owned());
        while let Some((span, written)) = lines.next().filter(|_| !self.stopped) {
            let whole = with_cpp.then(|| self.cpp.whole_line(written, lines.by_ref().map(|(_, text)| text)));
            let outcome = whole.unwrap_or_else(|| Ok(written.into())).and_then(|text| self.line(span, text, with_cpp));
            if let Err(problem) = outcome.and_then(|()| self.count_line()) {
                self.report(span, problem);
            }
        }
        self.open.pop();
        if let Some(span) = self.cpp.close_to(conditions) {
            self.report(span, unbalanced("this conditional has no `#endif`"));
        }
    }

    fn count_line(&mut self) -> Result<(), Problem> {
        self.lines_read += 1;
        let excess = match () {
            () if self.lines_read > FORTRAN_LINES => format!("{FORTRAN_LINES} lines"),
            () if self.bytes_kept > UNIT_BYTES => format!("{} MiB", UNIT_BYTES >> 20),
            () => return Ok(()),
        };
        Err(fatal(format!("with its includes and macros, the source has more than {excess}")))
    }

    fn line(&mut self, span: Span, mut text: String, with_cpp: bool) -> Result<(), Problem> {
        if with_cpp {
            self.cpp.move_to(&self.sources.file(span.file).presumed(span.start));
        }
        let indent = text.len() - text.trim_start().len();
        let is_mark = matches!(self.options.form, Form::Fixed(_)) && text.starts_with("     #");
        if text[indent..].starts_with('#') && !is_mark {
            if !with_cpp {
                self.marker(span, &text);
                return Ok(());
            }
            self.lines.has_indented_cpp |= indent > 0;
            return self.directive(&text[indent + 1..], span);
        }
        if with_cpp {
            if !self.cpp.is_active() {
                return Ok(());
            }
            text = self.cpp.expand_line(&text)?;
        }
        match included_name(&text, self.options.models.openmp).and_then(|name| self.find(name, false)) {
            Some(path) => self.include(&path, false),
            None => {
                let written = self.sources.text(span);
                self.bytes_kept += text.len();
                self.lines.lines.push(Line { span, has_columns: written.is_ascii() || written == text, text });
                Ok(())
            }
        }
    }

    /// `# 12 "file"`, in a file that has been through a preprocessor already.
    fn marker(&mut self, span: Span, text: &str) -> Option<()> {
        let (number, rest) = text.trim_start_matches(['#', ' ']).split_once(' ')?;
        let position =
            Presumed { file: rest[..=rest.rfind('"').filter(|&end| end > 0)?].into(), line: number.parse().ok()? };
        self.sources.renumber(span, position);
        Some(())
    }

    fn directive(&mut self, text: &str, span: Span) -> Result<(), Problem> {
        let Step::Include(name) = self.cpp.directive(text, span)? else { return Ok(()) };
        let path = self
            .find(&name, true)
            .ok_or_else(|| Problem(Rule::Syntax, format!("cannot find `{name}`"), Some(Cause::MissingHeader)))?;
        self.include(&path, true)
    }

    /// Only cpp starts beside the file that includes it.
    fn find(&self, name: &str, is_cpp: bool) -> Option<PathBuf> {
        let [innermost, main] = [self.open.last(), self.open.first()].map(|path| path.and_then(|path| path.parent()));
        let named = self.options.include_dirs.iter().map(PathBuf::as_path);
        let folders = innermost.filter(|_| is_cpp).into_iter().chain(main).chain(named).chain(innermost);
        folders.map(|folder| folder.join(source::text_path(name))).find(|path| source::disk::is_file(path))
    }

    fn include(&mut self, path: &Path, with_cpp: bool) -> Result<(), Problem> {
        let text = source::read(path).map_err(|cause| fatal(format!("cannot read `{}`: {cause}", path.display())))?;
        self.included.charge(self.open.len(), text.len()).map_err(fatal)?;
        self.file(path, &text, with_cpp);
        Ok(())
    }
}

/// include 'name'
fn included_name(line: &str, openmp: bool) -> Option<&str> {
    let conditional =
        line.trim_start().strip_prefix("!$ ").or_else(|| line.strip_prefix(['c', 'C', '*'])?.strip_prefix("$ "));
    let text = conditional.filter(|_| openmp).unwrap_or(line).trim_start();
    let rest = text.get(7..).filter(|_| text[..7].eq_ignore_ascii_case("include"))?.trim_start();
    let quote = rest.chars().next().filter(|quote| matches!(quote, '"' | '\''))?;
    Some(rest[1..].split_once(quote)?.0)
}
