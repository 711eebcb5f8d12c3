//! Decides which files are written again, under which names, and which of their directives change.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use super::edits::{Body, Edits, Piece, atoms, pragma_words};
use super::file::{Change, FileWriter};
use super::numbering::{Author, drop_idle_line_directives};
use super::writer::Writer;
use crate::preprocess::{Control, ControlKind, DependsOn, Included, Portability, TokenId, TokenRange, Unit};
use crate::source::{FileId, path_text};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Headers {
    /// Copy only the headers that change; the others are included by absolute path.
    Edited,
    /// Copy every user header, so that the output stands alone.
    All,
}

pub struct Rewritten {
    pub main: String,
    /// Each with its path relative to the main file.
    pub headers: Vec<(String, String)>,
}

#[derive(Default)]
struct File<'a> {
    changes: Vec<Change<'a>>,
    /// It is edited, kernels depend on it, or another compiler could find directives in it.
    affects_translation: bool,
    is_copied: bool,
    /// The name of its copy.
    name: Option<String>,
}

struct Copies<'a> {
    unit: &'a Unit,
    edits: &'a Edits,
    /// One for each `FileId`.
    files: Vec<File<'a>>,
    /// In lower case, for file systems that ignore it.
    used_names: HashSet<String>,
}

fn index(file: FileId) -> usize {
    file.0 as usize
}

/// The token and, if it is a pragma, its words.
fn with_words(unit: &Unit, token: TokenId) -> impl Iterator<Item = TokenId> {
    pragma_words(unit, token).unwrap_or_default().ids().chain([token])
}

/// How an `#include` names the original from anywhere, if it can.
fn absolute_name(path: &Path) -> Option<String> {
    let text = path_text(&std::path::absolute(path).ok()?);
    (!text.contains(['"', '\n', '\r', '\\'])).then_some(text)
}

/// The whole unit under `edits`, with `#line` leading back to the originals. `device_code` holds the ranges whose
/// macros were read for kernels. Header copies go in `folder`.
pub fn rewrite(unit: &Unit, edits: &Edits, device_code: &[TokenRange], headers: Headers, folder: &str) -> Rewritten {
    // A copy must not hide a system header from its neighbours.
    let used_names = unit.system_includes.iter().map(|it| it.header.trim_matches(['"', '<', '>']).to_lowercase());
    let files = unit.inclusions.iter().map(|it| File { affects_translation: it.skips_directives, ..File::default() });
    let mut copies = Copies { unit, edits, files: files.collect(), used_names: used_names.collect() };
    copies.collect_changes();
    copies.mark_device_files(device_code);
    copies.choose(headers);
    copies.write(folder)
}

impl Copies<'_> {
    fn ids(&self) -> impl DoubleEndedIterator<Item = FileId> + use<> {
        (0..self.files.len() as u32).map(FileId)
    }

    fn collect_changes(&mut self) {
        let (unit, edits) = (self.unit, self.edits);
        let mut ends = vec![0; self.files.len()];
        for atom in atoms(unit, &edits.pieces(unit.code())) {
            let first = atom[0].token;
            let span = unit.source_span(first);
            let previous_end = std::mem::replace(&mut ends[index(span.file)], span.end);
            let mut calls = with_words(unit, first).filter_map(|token| unit.expansion(token));
            let is_portable = calls.all(|call| call.portability != Portability::Nowhere);
            let is_intact = edits.leave_intact(unit, atom);
            let has_insertions = atom.iter().any(|it| !it.before.is_empty() || !it.after.is_empty());
            let is_edited = !is_intact || has_insertions || edits.above.contains_key(&first);
            let file = &mut self.files[index(span.file)];
            file.affects_translation |= is_edited;
            if is_edited || !is_portable {
                let keeps_text = is_intact && is_portable;
                file.changes.push(Change { span, previous_end, pieces: atom.to_vec(), keeps_text });
            }
        }
        let empty = unit.expansions.iter().filter(|call| call.tokens.is_empty() && call.tokens.end <= unit.code().end);
        for call in empty.filter(|call| call.portability == Portability::Nowhere) {
            let change = Change { span: call.span, previous_end: 0, pieces: Vec::new(), keeps_text: false };
            self.files[index(call.span.file)].changes.push(change);
        }
        self.files.iter_mut().for_each(|file| file.changes.sort_by_key(|change| change.span));
    }

    fn mark_device_files(&mut self, device_code: &[TokenRange]) {
        let unit = self.unit;
        for token in device_code.iter().flat_map(|range| range.ids()).flat_map(|token| with_words(unit, token)) {
            self.files[index(unit.tokens[token].span.file)].affects_translation = true;
            for &id in unit.expansion(token).iter().flat_map(|call| &call.macros) {
                self.files[index(unit.macros.get(id).file)].affects_translation = true;
            }
        }
    }

    fn choose(&mut self, headers: Headers) {
        for id in self.ids() {
            let file = &mut self.files[index(id)];
            let must_change = |control: &Control| match control.kind {
                ControlKind::Branch { depends_on, .. } => {
                    depends_on == DependsOn::Toolkit || depends_on != DependsOn::Nothing && file.affects_translation
                }
                ControlKind::ToolchainMacro => true,
                _ => false,
            };
            file.is_copied = headers == Headers::All
                || !file.changes.is_empty()
                || self.unit.inclusion(id).controls.iter().any(must_change)
                || absolute_name(&self.unit.sources.file(id).path).is_none();
        }
        while self.copy_includers() {}
    }

    /// Marks the files that would otherwise read the original of a copy, and says whether there were any.
    fn copy_includers(&mut self) -> bool {
        let mut found = false;
        for id in self.ids().rev() {
            let reads_copy = |control: &Control| match control.kind {
                ControlKind::Include { target: Included::File(file), .. }
                | ControlKind::Include { target: Included::Repeat { first: file, once: true }, .. } => {
                    self.files[index(file)].is_copied
                }
                _ => false,
            };
            if !self.files[index(id)].is_copied && self.unit.inclusion(id).controls.iter().any(reads_copy) {
                (self.files[index(id)].is_copied, found) = (true, true);
            }
        }
        found
    }

    fn new_name(&mut self, id: FileId) -> String {
        let original = self.unit.sources.file(id).path.file_name().unwrap_or_default().to_string_lossy();
        let plain = original.replace(|it: char| !it.is_ascii_alphanumeric() && !matches!(it, '.' | '-' | '+'), "_");
        let (stem, extension) = plain.split_at(plain.rfind('.').unwrap_or(plain.len()));
        let mut names = std::iter::once(plain.clone()).chain((2..).map(|number| format!("{stem}-{number}{extension}")));
        names.find(|name| self.used_names.insert(name.to_lowercase())).unwrap_or_default()
    }

    fn write(mut self, folder: &str) -> Rewritten {
        let folder = if folder.is_empty() { String::new() } else { format!("{}/", folder.trim_end_matches('/')) };
        let is_header = |id: &FileId| ![Unit::MAIN_FILE, Unit::COMMAND_LINE].contains(id);
        let copied: Vec<_> = self.ids().filter(is_header).filter(|&id| self.files[index(id)].is_copied).collect();
        // A repeated include may name a first reading from anywhere, so those are named before any text is written.
        let mut seen = HashSet::new();
        for &id in copied.iter().filter(|&&id| seen.insert(&self.unit.inclusion(id).identity)) {
            self.files[index(id)].name = Some(self.new_name(id));
        }
        let mut headers = Vec::new();
        let mut names_by_text: HashMap<String, String> = HashMap::new();
        for &id in copied.iter().rev() {
            let mut writer = Writer::for_file(self.unit);
            if self.unit.inclusion(id).is_library {
                writer.insert("#pragma GCC system_header");
            }
            self.write_file(&mut writer, id, "");
            let text = self.finish(writer, id);
            let name = self.files[index(id)].name.take();
            let duplicate = names_by_text.get(&text).filter(|_| name.is_none()).cloned();
            self.files[index(id)].name = duplicate.or_else(|| {
                let name = name.unwrap_or_else(|| self.new_name(id));
                headers.push((format!("{folder}{name}"), text.clone()));
                names_by_text.insert(text, name.clone());
                Some(name)
            });
        }
        headers.reverse();
        Rewritten { main: self.write_main(&folder), headers }
    }

    fn write_main(&self, folder: &str) -> String {
        let mut writer = Writer::for_file(self.unit);
        writer.insert_lines(&self.edits.prologue);
        for control in &self.unit.inclusion(Unit::COMMAND_LINE).controls {
            if let ControlKind::Include { target, .. } = &control.kind {
                writer.insert(&self.include_line(target, folder));
            }
        }
        self.write_file(&mut writer, Unit::MAIN_FILE, folder);
        for Piece { before, body, after, .. } in self.edits.pieces(TokenRange::single(self.unit.code().end)) {
            writer.insert_lines(before);
            if let Body::Replaced(text) = body {
                writer.insert(text);
            }
            writer.insert_lines(after);
        }
        writer.insert_lines(&self.edits.epilogue);
        self.finish(writer, Unit::MAIN_FILE)
    }

    fn finish(&self, writer: Writer, file: FileId) -> String {
        let unit = self.unit;
        let is_line_directive = |line: &str| {
            let name = line.trim_start().strip_prefix('#').map(str::trim_start);
            name.is_some_and(|name| name.starts_with("line"))
        };
        // To drop a `#line` that the compiler skips would move the lines after it.
        let skips_one = |control: &Control| {
            matches!(control.kind, ControlKind::Skipped)
                && unit.sources.text(control.span).lines().any(is_line_directive)
        };
        if self.files[index(file)].changes.is_empty() || unit.inclusion(file).controls.iter().any(skips_one) {
            return writer.finish();
        }
        let author = if unit.is_from_fortran() { Author::Offramp } else { Author::User };
        drop_idle_line_directives(&writer.finish(), unit.language, author)
    }

    fn write_file(&self, writer: &mut Writer, file: FileId, folder: &str) {
        let patch = |control: &Control| self.patch(control, folder);
        writer.indented = self.edits.indented_spans(self.unit, file);
        FileWriter { unit: self.unit, edits: self.edits, file, patch: &patch }
            .write(writer, &self.files[index(file)].changes);
    }

    fn patch(&self, control: &Control, folder: &str) -> Option<String> {
        let text = self.unit.sources.text(control.span);
        let affects_translation = self.files[index(control.span.file)].affects_translation;
        match control.kind {
            ControlKind::Branch { depends_on: DependsOn::Nothing, .. } | ControlKind::Skipped | ControlKind::Other => {
                None
            }
            ControlKind::Branch { depends_on: DependsOn::Compiler, .. } if !affects_translation => None,
            ControlKind::Branch { opens, taken, .. } => {
                Some(format!("#{} {} {}", if opens { "if" } else { "elif" }, u8::from(taken), as_comment(text)))
            }
            ControlKind::ToolchainMacro => Some(as_comment(text)),
            ControlKind::Include { target: Included::System(ref header), next: false } => {
                self.edits.hoisted.contains(header).then(String::new)
            }
            ControlKind::Include { target: Included::File(file), .. }
                if self.needs_search(file) && text.contains('<') =>
            {
                None
            }
            ControlKind::Include { ref target, .. } => Some(self.include_line(target, folder)),
        }
    }

    /// An `#include_next` works, and a system header is one, only if it was found by searching.
    fn needs_search(&self, file: FileId) -> bool {
        let inclusion = self.unit.inclusion(file);
        let is_next = |control: &Control| matches!(control.kind, ControlKind::Include { next: true, .. });
        !self.files[index(file)].is_copied && (inclusion.is_library || inclusion.controls.iter().any(is_next))
    }

    fn include_line(&self, target: &Included, folder: &str) -> String {
        let file = match *target {
            Included::System(ref header) => return format!("#include {header}"),
            Included::Repeat { first: Unit::MAIN_FILE, .. } => return String::new(),
            Included::File(file) | Included::Repeat { first: file, .. } => file,
        };
        let copy = self.files[index(file)].name.as_ref().map(|name| format!("{folder}{name}"));
        let name = copy.or_else(|| absolute_name(&self.unit.sources.file(file).path));
        name.map_or(String::new(), |name| format!("#include \"{name}\""))
    }
}

/// A directive as a comment on one line, without its own comments.
fn as_comment(directive: &str) -> String {
    let end = ["/*", "//", "*/"].iter().filter_map(|mark| directive.find(mark)).min().unwrap_or(directive.len());
    let words: Vec<_> =
        directive[..end].lines().flat_map(|line| line.trim_end_matches('\\').split_whitespace()).collect();
    format!("/* was: {} */", words.join(" "))
}
