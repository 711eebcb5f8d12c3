//! Source files and positions in them.

#[cfg_attr(fuzzing, path = "../../testsuite/fuzz/disk.rs")]
pub mod disk;
mod encoding;

use std::ffi::OsString;
use std::io::{self, Read};
use std::os::unix::ffi::OsStringExt;
use std::path::{Path, PathBuf};
use std::rc::Rc;

pub use encoding::{decode, encode, encoded_length, quote};

use crate::limits::FILE_BYTES;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Language {
    #[default]
    C,
    Cxx,
    /// Only the driver and `fortran` meet it.
    Fortran,
}

/// One inclusion of a file. A header that is read twice has two ids, since each reading may need its own edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FileId(pub u32);

/// A byte range of a file's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Span {
    pub file: FileId,
    pub start: u32,
    pub end: u32,
}

impl Span {
    pub fn overlaps(self, other: Span) -> bool {
        self.file == other.file && self.start < other.end && other.start < self.end
    }

    /// The smallest span that holds both, or `self` if they are in different files.
    pub fn join(self, other: Span) -> Span {
        if self.file != other.file {
            return self;
        }
        Span { file: self.file, start: self.start.min(other.start), end: self.end.max(other.end) }
    }
}

pub struct SourceFile {
    /// The path as the user or the `#include` search spelt it.
    pub path: PathBuf,
    /// Every line ends in `\n`, however the file was saved.
    pub text: Rc<str>,
    line_starts: Vec<u32>,
    renumberings: Vec<Renumbering>,
}

/// A `#line` directive of the user's.
struct Renumbering {
    /// The physical line after the directive.
    from: u32,
    position: Presumed,
}

/// The file of generated lines whose numbers do not matter. No `#line` in emitted text names it.
pub const UNNUMBERED: &str = "\"<generated>\"";

/// What `__FILE__` and `__LINE__` give.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Presumed {
    /// A string literal.
    pub file: Rc<str>,
    pub line: u32,
}

impl SourceFile {
    /// The physical line, from 1, that holds `offset`.
    pub fn line(&self, offset: u32) -> u32 {
        self.line_starts.partition_point(|&start| start <= offset) as u32
    }

    /// The bytes of a physical line, with its line break. `None` past the last line.
    pub fn line_range(&self, line: u32) -> Option<std::ops::Range<usize>> {
        let start = *self.line_starts.get(line.checked_sub(1)? as usize)?;
        Some(start as usize..self.line_starts.get(line as usize).map_or(self.text.len(), |&end| end as usize))
    }

    /// The text between the start of its line and `offset`.
    pub fn line_before(&self, offset: u32) -> &str {
        &self.text[self.line_starts[self.line(offset) as usize - 1] as usize..offset as usize]
    }

    pub fn presumed(&self, offset: u32) -> Presumed {
        let line = self.line(offset);
        let last = &self.renumberings[self.renumberings.partition_point(|entry| entry.from <= line) - 1];
        Presumed { file: last.position.file.clone(), line: last.position.line.saturating_add(line - last.from) }
    }
}

/// The text of a file, with `\n` for each line ending.
pub fn read(path: &Path) -> io::Result<String> {
    let mut bytes = Vec::new();
    disk::open(path)?.take(FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    if bytes.len() > FILE_BYTES {
        return Err(io::Error::other(format!("the file is larger than {} MiB; split it", FILE_BYTES >> 20)));
    }
    let text = decode(&bytes)?;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

/// Absolute, with no symbolic links. A pipe can be read but has no canonical path, so it is only made absolute.
pub fn identity(path: &Path) -> io::Result<PathBuf> {
    path.canonicalize().or_else(|_| std::path::absolute(path))
}

/// The path that a decoded text names.
pub fn text_path(text: &str) -> PathBuf {
    OsString::from_vec(encode(text)).into()
}

/// A path as text that `encode` turns back into the same bytes.
pub fn path_text(path: &Path) -> String {
    decode(path.as_os_str().as_encoded_bytes()).unwrap_or_else(|_| path.to_string_lossy().into_owned())
}

#[derive(Default)]
pub struct SourceMap {
    files: Vec<SourceFile>,
}

impl SourceMap {
    pub fn add(&mut self, path: &Path, text: Rc<str>) -> FileId {
        let breaks = text.match_indices('\n').map(|(at, _)| at as u32 + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        let start = Renumbering { from: 1, position: Presumed { file: quote(&path_text(path)).into(), line: 1 } };
        self.files.push(SourceFile { path: path.to_owned(), text, line_starts, renumberings: vec![start] });
        FileId(self.files.len() as u32 - 1)
    }

    /// Gives the line after `directive` a new position. Calls for one file come in the order of its text.
    pub fn renumber(&mut self, directive: Span, position: Presumed) {
        let file = &mut self.files[directive.file.0 as usize];
        file.renumberings.push(Renumbering { from: file.line(directive.end) + 1, position });
    }

    pub fn file(&self, id: FileId) -> &SourceFile {
        &self.files[id.0 as usize]
    }

    pub fn files(&self) -> impl Iterator<Item = (FileId, &SourceFile)> {
        (0..).map(FileId).zip(&self.files)
    }

    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.files.iter().map(|file| file.path.as_path())
    }

    pub fn text(&self, span: Span) -> &str {
        &self.file(span.file).text[span.start as usize..span.end as usize]
    }
}
