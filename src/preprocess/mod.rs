//! A token-level preprocessor: follows user headers, expands user macros and leaves system headers alone.

mod arithmetic;
mod attribute;
mod condition;
mod control;
mod expand;
mod host;
mod include;
mod lexer;
mod macros;
mod names;
mod pragma;
mod reader;
mod record;
mod substitute;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod token;

use std::path::{Path, PathBuf};

pub use macros::{Macro, MacroId, Macros};
pub use record::{Control, ControlKind, Expansion, Included, Inclusion, Pin, Portability};
pub use token::{Token, TokenId, TokenKind, TokenRange, would_join};

use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Language, SourceMap, Span};

/// What only the host compiler knows. Asking is slow, so the preprocessor asks only when it must.
pub trait HostCompiler {
    /// The `#define` lines of `cc -dM -E` for a file that holds `prelude`, or `None` if that does not preprocess.
    fn macros(&self, prelude: &str) -> Option<String>;

    /// The errors in a file that holds `text`, one a line.
    fn errors(&self, _text: &str) -> Option<String> {
        None
    }
}

pub enum MacroFlag {
    /// The text after `-D`.
    Define(String),
    Undefine(String),
}

pub struct Options<'a> {
    pub language: Language,
    /// `-D` and `-U` in order, `_OPENMP` and `_OPENACC` among them.
    pub macros: Vec<MacroFlag>,
    /// `-iquote`
    pub quote_dirs: Vec<PathBuf>,
    /// `-I`. A header that is found in none of these is a system header.
    pub include_dirs: Vec<PathBuf>,
    /// `-include`. The rewritten main file includes them itself.
    pub forced_includes: Vec<PathBuf>,
    pub host: &'a dyn HostCompiler,
}

pub struct Pragma {
    /// The token that stands for the pragma in the code.
    pub token: TokenId,
    /// What follows `#pragma`. In `omp` and `acc` pragmas the user's macros are expanded.
    pub words: TokenRange,
}

/// An `#include` that was not followed.
pub struct SystemInclude {
    /// With its `<>` or `""`.
    pub header: String,
    pub span: Span,
    /// The token that follows it.
    pub before: TokenId,
    /// The directives that read it again as it was read here, after those of the earlier ones.
    pub lines: String,
}

/// A preprocessed translation unit.
pub struct Unit {
    pub language: Language,
    pub sources: SourceMap,
    /// The code, one `End` token, then the words of every pragma.
    pub tokens: Vec<Token>,
    pub pragmas: Vec<Pragma>,
    pub system_includes: Vec<SystemInclude>,
    /// The `#undef` and `#define` lines, such as for `_GNU_SOURCE`, that must precede a repeat of `system_includes`.
    pub feature_macros: Vec<String>,
    /// Every file that was read, once each, the main file first.
    pub files: Vec<PathBuf>,
    pub expansions: Vec<Expansion>,
    pub macros: Macros,
    /// One for each `FileId`.
    pub inclusions: Vec<Inclusion>,
    end: TokenId,
}

impl Unit {
    pub const MAIN_FILE: FileId = FileId(0);
    /// The `-D`, `-U` and `-include` flags, as directives.
    pub const COMMAND_LINE: FileId = FileId(1);

    /// Every token of the code, without `End`.
    pub fn code(&self) -> TokenRange {
        TokenRange::new(0, self.end)
    }

    pub fn text(&self, token: TokenId) -> &str {
        &self.tokens[token].text
    }

    /// Where a diagnostic about `range` points.
    pub fn span(&self, range: TokenRange) -> Span {
        let first = self.tokens[range.start.min(self.tokens.len() - 1)].span;
        if range.is_empty() { first } else { first.join(self.tokens[range.end - 1].span) }
    }

    /// The tokens on one line, with macros expanded.
    pub fn spell(&self, range: TokenRange) -> String {
        token::spell(range.ids().map(|id| (self.text(id), self.tokens[id].space_before)))
    }

    /// Whether offramp wrote it for a Fortran file, so that the namespace `fortran` is that of offramp_fortran.h.
    pub fn is_from_fortran(&self) -> bool {
        self.system_includes.first().is_some_and(|include| include.header == "<offramp_fortran.h>")
    }

    /// Whether the user defines a macro of this name anywhere in the unit.
    pub fn defines_macro(&self, name: &str) -> bool {
        self.macros.ever_defined(name)
    }

    pub fn inclusion(&self, file: FileId) -> &Inclusion {
        &self.inclusions[file.0 as usize]
    }

    pub fn expansion(&self, token: TokenId) -> Option<&Expansion> {
        self.tokens[token].expansion.map(|index| &self.expansions[index as usize])
    }

    /// The token of the code at which `token` stands: itself, or the pragma that it is a word of.
    pub fn place(&self, token: TokenId) -> TokenId {
        if token <= self.end {
            return token;
        }
        self.pragmas[self.pragmas.partition_point(|pragma| pragma.words.end <= token)].token
    }
}

/// Fails only if `path` itself cannot be read as text.
pub fn preprocess(path: &Path, options: &Options, diagnostics: &mut Vec<Diagnostic>) -> std::io::Result<Unit> {
    preprocess_text(path, None, options, diagnostics)
}

/// With `text`, `path` only names it.
pub fn preprocess_text(
    path: &Path,
    text: Option<&str>,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> std::io::Result<Unit> {
    let mut reader = reader::Reader::new(options, host::Host::new(options.host, options.language));
    loop {
        reader.open_main(path, text)?;
        let (unit, host, found) = reader.finish();
        let Some(host) = host.retry() else {
            diagnostics.extend(found);
            return Ok(unit);
        };
        reader = reader::Reader::new(options, host);
        reader.reuse_files(&unit);
    }
}
