//! Changes to the tokens of an earlier reading. Each counts as a macro call that must be written out.

use std::collections::BTreeMap;

use super::lexer::Lexeme;
use super::reader::Reader;
use super::record::{Expansion, Portability};
use super::token::{TokenId, TokenKind, TokenRange};
use super::unit::Unit;
use crate::source::{FileId, Span};

/// By the number that the token had in the reading before.
pub type Splices = BTreeMap<TokenId, Splice>;

#[derive(Clone, Default)]
pub struct Splice {
    pub before: Vec<Word>,
    pub is_dropped: bool,
    pub after: Vec<Word>,
}

/// A token to put in.
#[derive(Clone)]
pub struct Word {
    lexeme: Lexeme,
    /// Those of a pragma.
    words: Option<Vec<Lexeme>>,
}

impl Word {
    /// A token of `from`, for a reading whose files are those of `to`. It lies at `anchor` if its own is not among them.
    pub fn copy(from: &Unit, token: TokenId, to: &Unit, anchor: Span) -> Self {
        let lexeme = |token: TokenId| {
            let token = &from.tokens[token];
            let identity = &from.inclusion(token.span.file).identity;
            let file = to.inclusions.iter().position(|other| other.identity == *identity);
            let span = file.map_or(anchor, |file| Span { file: FileId(file as u32), ..token.span });
            Lexeme { space_before: token.space_before, ..Self::lexeme(token.kind, &token.text, span) }
        };
        let words = match from.tokens[token].kind {
            TokenKind::Pragma(index) => Some(from.pragmas[index as usize].words.ids().map(lexeme).collect()),
            _ => None,
        };
        Self { lexeme: lexeme(token), words }
    }

    /// Names and punctuators, with spaces between them.
    pub fn all_of(text: &str, span: Span) -> impl Iterator<Item = Self> {
        text.split_whitespace().map(move |word| {
            let is_name = word.starts_with(|first: char| first == '_' || first.is_alphabetic());
            let kind = if is_name { TokenKind::Identifier } else { TokenKind::Punctuator };
            Self { lexeme: Self::lexeme(kind, word, span), words: None }
        })
    }

    pub fn span(&self) -> Span {
        self.lexeme.span
    }

    fn lexeme(kind: TokenKind, text: &str, span: Span) -> Lexeme {
        Lexeme { kind, text: text.into(), span, space_before: true, starts_line: false, painted: true }
    }
}

impl Reader<'_> {
    /// Stores the next token of the code, which has `words` if it is a pragma.
    pub fn store_spliced(&mut self, lexeme: Lexeme, words: Option<Vec<Lexeme>>) {
        let span = lexeme.span;
        self.splice(0, Word { lexeme, words }, span);
    }

    /// `span` is that of the text which gave rise to the word.
    fn splice(&mut self, round: usize, own: Word, span: Span) {
        let Some(splices) = self.options.splices.get(round) else { return self.store_word(own) };
        self.unspliced_tokens[round] += 1;
        let Some(splice) = splices.get(&(self.unspliced_tokens[round] - 1)) else {
            return self.splice(round + 1, own, span);
        };
        let tokens = TokenRange::new(self.unit.tokens.len(), 0);
        self.call.get_or_insert(Expansion { span, tokens, macros: Vec::new(), portability: Portability::Nowhere });
        self.limit_portability(Portability::Nowhere);
        let kept = (!splice.is_dropped).then_some(own);
        let words = splice.before.iter().cloned().chain(kept).chain(splice.after.iter().cloned());
        words.for_each(|word| self.splice(round + 1, word, span));
    }

    fn store_word(&mut self, word: Word) {
        match word.words {
            Some(words) => self.store_pragma(&word.lexeme, words),
            None => {
                let token = self.token(word.lexeme);
                self.unit.tokens.push(token);
            }
        }
    }
}
