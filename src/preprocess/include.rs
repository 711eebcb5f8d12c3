//! Finds, reads and enters files.

use std::io;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::lexer::{Lexeme, lex, spell};
use super::names;
use super::options::{Library, MacroFlag, Options};
use super::reader::{Contents, Frame, Header, Line, Reader};
use super::record::{ControlKind, Included, Inclusion};
use super::token::TokenKind;
use super::unit::{SystemInclude, Unit};
use crate::limits::TOKENS;
use crate::source::{self, FileId, Language, Span};

fn contents(text: &str, language: Language) -> Contents {
    (text.into(), Rc::new(lex(text, language)))
}

fn command_line(options: &Options) -> String {
    let flags = options.macros.iter().map(|flag| match flag {
        MacroFlag::Define(text) => {
            let text = text.lines().next().unwrap_or_default();
            let (name, value) = text.split_once('=').unwrap_or((text, "1"));
            format!("#define {name} {value}")
        }
        MacroFlag::Undefine(name) => format!("#undef {name}"),
    });
    let includes = options.forced_includes.iter().map(|path| format!("#include \"{}\"", source::path_text(path)));
    // The empty line ends a value that ends in a backslash.
    flags.chain(includes).map(|line| line + "\n\n").collect()
}

/// The `NAME` of a file that is `#ifndef NAME`, `#define NAME`, anything, and the matching `#endif`.
fn include_guard(lexemes: &[Lexeme]) -> Option<Rc<str>> {
    let mut lines = lexemes.chunk_by(|_, next| !next.starts_line);
    let ([hash, ifndef, guard], [_, define, name, value @ ..]) = (lines.next()?, lines.next()?) else { return None };
    let is_flag = value.iter().all(|value| value.is("1"));
    if !(hash.is("#") && ifndef.is("ifndef") && define.is("define") && guard.text == name.text && is_flag) {
        return None;
    }
    let mut depth = 1;
    while depth > 0 {
        let [hash, keyword, ..] = lines.next()? else { continue };
        match (&*hash.text, &*keyword.text) {
            ("#", "if" | "ifdef" | "ifndef") => depth += 1,
            ("#", "endif") => depth -= 1,
            ("#", "else" | "elif" | "elifdef" | "elifndef") if depth == 1 => return None,
            _ => {}
        }
    }
    lines.next().is_none().then(|| guard.text.clone())
}

impl Reader<'_> {
    pub fn open_main(&mut self, path: &Path, text: Option<&str>) -> io::Result<()> {
        if let Some(text) = text {
            self.cached_files.insert(source::identity(path)?, contents(text, self.options.language));
        }
        self.open(path, 0)?;
        let flags = contents(&command_line(self.options), self.options.language);
        self.enter(Path::new("<command line>"), PathBuf::new(), flags, 0);
        Ok(())
    }

    fn open(&mut self, path: &Path, next_directory: usize) -> io::Result<Included> {
        let identity = source::identity(path)?;
        let (text, lexed) = match self.headers.get(&identity) {
            Some(&Header { first, ref guard, once }) => {
                if once || guard.as_ref().is_some_and(|guard| self.unit.macros.current(guard).is_some()) {
                    return Ok(Included::Repeat { first, once });
                }
                (self.unit.sources.file(first).text.clone(), self.unit.inclusion(first).lexed.clone())
            }
            None => {
                let (text, lexed) = match self.cached_files.remove(&identity) {
                    Some(known) => known,
                    None => contents(&source::read(path)?, self.options.language),
                };
                let first = FileId(self.unit.inclusions.len() as u32);
                let header = Header { first, guard: include_guard(&lexed.lexemes), once: false };
                self.headers.insert(identity.clone(), header);
                (text, lexed)
            }
        };
        Ok(Included::File(self.enter(path, identity, (text, lexed), next_directory)))
    }

    fn enter(&mut self, path: &Path, identity: PathBuf, (text, lexed): Contents, next_directory: usize) -> FileId {
        let file = self.unit.sources.add(path, text);
        if let Some(excess) = lexed.lexemes.get((TOKENS - 1).saturating_sub(self.source_tokens)) {
            self.stop(Span { file, ..excess.span }, format!("the source reaches {TOKENS} tokens here; split it"));
        }
        self.source_tokens += lexed.lexemes.len();
        if let Some((start, what)) = lexed.unterminated {
            self.error(Span { file, start, end: start + 1 }, format!("this {what} never ends"));
        }
        let is_in = |library: &Library| path.starts_with(library.folder.join(&library.prefix));
        let is_library = file != Unit::MAIN_FILE && self.options.libraries.iter().any(is_in);
        self.unit.inclusions.push(Inclusion { identity, is_library, lexed: lexed.clone(), ..Inclusion::default() });
        self.frames.push(Frame { file, lexed, next: 0, conditionals: Vec::new(), next_directory });
        file
    }

    pub fn leave_file(&mut self) {
        for conditional in self.frames.pop().into_iter().flat_map(|frame| frame.conditionals) {
            self.unbalanced(conditional.span, "this conditional has no `#endif`");
        }
    }

    pub fn current_header(&mut self) -> Option<&mut Header> {
        let file = self.frame().file;
        self.headers.get_mut(&self.unit.inclusion(file).identity)
    }

    /// Whether the line just read is the `#ifndef` of the file's guard, which no system header is asked about.
    pub fn opens_include_guard(&mut self) -> bool {
        self.frame().next == 3 && self.current_header().is_some_and(|header| header.guard.is_some())
    }

    pub fn include(&mut self, line: &Line) -> ControlKind {
        let Some(header) = self.header_name(line.rest) else {
            self.error(line.span, format!("`#{}` needs \"FILE\" or <FILE>", line.name.text));
            return ControlKind::Other;
        };
        let next = line.name.is("include_next");
        let Some((path, next_directory)) = self.find_header(&header, next) else {
            self.include_system_header(&header, line.span);
            return ControlKind::Include { target: Included::System(header), next };
        };
        if self.call.is_some() {
            self.error(line.span, "`#include` cannot stand among a macro's arguments");
            return ControlKind::Other;
        }
        let opened = self.open(&path, next_directory).map_err(|cause| format!("cannot read {header}: {cause}"));
        let charged = opened.and_then(|target| {
            if let Included::File(file) = target {
                self.included.charge(self.frames.len() - 1, self.unit.sources.file(file).text.len())?;
            }
            Ok(ControlKind::Include { target, next })
        });
        charged.unwrap_or_else(|message| {
            self.stop(line.span, message);
            ControlKind::Other
        })
    }

    fn include_system_header(&mut self, header: &str, span: Span) {
        let known = self.host.prelude.len();
        let changes = self.host.note_include(header, &self.unit.macros);
        let (before, lines) = (self.unit.tokens.len(), self.host.prelude[known..].to_owned());
        self.unit.system_includes.push(SystemInclude { header: header.to_owned(), span, before, lines });
        for (name, id) in changes {
            if names::is_feature_macro(&name) {
                self.unit.feature_macros.push(format!("#undef {name}"));
                self.unit.feature_macros.extend(id.map(|id| self.unit.macros.get(id).definition()));
            }
        }
    }

    /// The name with its `<>` or `""`.
    pub fn header_name(&mut self, operand: &[Lexeme]) -> Option<String> {
        let expanded = operand.first()?.is_name().then(|| self.expand_all(operand));
        let operand = expanded.as_deref().unwrap_or(operand);
        let first = operand.first()?;
        let name = if first.is("<") {
            let parts = &operand[1..operand.iter().position(|lexeme| lexeme.is(">"))?];
            let words: Vec<_> = parts.chunk_by(|_, next| !next.space_before).map(spell).collect();
            format!("<{}>", words.iter().map(|word| word.replace(' ', "")).collect::<Vec<_>>().join(" "))
        } else if first.kind == TokenKind::String && first.text.starts_with('"') && first.text.ends_with('"') {
            first.text.to_string()
        } else {
            return None;
        };
        (name.len() > 2).then_some(name)
    }

    /// The path of a user header, and where an `#include_next` in it starts to search.
    pub fn find_header(&mut self, header: &str, next: bool) -> Option<(PathBuf, usize)> {
        let name = source::text_path(&header[1..header.len() - 1]);
        let quoted = header.starts_with('"');
        let &mut Frame { file, next_directory, .. } = self.frame();
        let next = next && file != Unit::MAIN_FILE;
        let beside = self.unit.sources.file(file).path.parent().filter(|_| quoted && !next || name.is_absolute());
        let first = match (next, quoted) {
            (true, _) => next_directory,
            (false, true) => 0,
            (false, false) => self.first_angled,
        };
        let searched = self.search_path.iter().enumerate().skip(first).map(|(index, folder)| (&**folder, index + 1));
        let folders = beside.map(|folder| (folder, 0)).into_iter().chain(searched);
        let libraries = self.options.libraries.iter().filter(|library| !next && name.starts_with(&library.prefix));
        let folders = folders.chain(libraries.map(|library| (&*library.folder, self.search_path.len())));
        folders.map(|(folder, next)| (folder.join(&name), next)).find(|(path, _)| source::disk::is_file(path))
    }
}
