//! The preprocessor's result: the tokens of a translation unit, and the record of how they were made.

use super::macros::Macros;
use super::record::{Expansion, Inclusion};
use super::token::{self, Token, TokenId, TokenRange};
use crate::source::{FileId, Language, SourceMap, Span};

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
#[derive(Default)]
pub struct Unit {
    pub language: Language,
    /// Which vendor's device its conditions and selectors see.
    pub is_for_amd: bool,
    pub sources: SourceMap,
    /// The code, one `End` token, then the words of every pragma.
    pub tokens: Vec<Token>,
    pub pragmas: Vec<Pragma>,
    pub system_includes: Vec<SystemInclude>,
    /// The `#undef` and `#define` lines, such as for `_GNU_SOURCE`, that must precede a repeat of `system_includes`.
    pub feature_macros: Vec<String>,
    pub expansions: Vec<Expansion>,
    pub macros: Macros,
    /// One for each `FileId`.
    pub inclusions: Vec<Inclusion>,
    pub(super) end: TokenId,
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

    /// The text that gave the token: its macro call, or itself.
    pub fn source_span(&self, token: TokenId) -> Span {
        self.expansion(token).map_or(self.tokens[token].span, |call| call.span)
    }

    /// The token of the code at which `token` stands: itself, or the pragma that it is a word of.
    pub fn place(&self, token: TokenId) -> TokenId {
        if token <= self.end {
            return token;
        }
        self.pragmas[self.pragmas.partition_point(|pragma| pragma.words.end <= token)].token
    }
}
