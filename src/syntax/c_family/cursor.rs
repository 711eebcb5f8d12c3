//! Moving through the tokens.

use super::reader::Reader;
use crate::preprocess::{TokenId, TokenKind, TokenRange, Unit};
use crate::syntax::{SymbolId, SymbolKind};

pub fn group_ends(unit: &Unit) -> Vec<TokenId> {
    let mut ends: Vec<TokenId> = (1..=unit.tokens.len()).collect();
    let mut open: Vec<TokenId> = Vec::new();
    for (index, token) in unit.tokens.iter().enumerate() {
        let partner = match &*token.text {
            _ if token.kind == TokenKind::End => {
                open.clear();
                continue;
            }
            "(" | "[" | "{" => {
                open.push(index);
                continue;
            }
            ")" => "(",
            "]" => "[",
            "}" => "{",
            _ => continue,
        };
        if let Some(start) = open.pop_if(|start| unit.text(*start) == partner) {
            ends[start] = index + 1;
        }
    }
    ends
}

impl<'u> Reader<'u> {
    pub(super) fn word(&self, token: TokenId) -> &'u str {
        if token < self.end && !matches!(self.kind(token), TokenKind::Pragma(_)) { self.unit().text(token) } else { "" }
    }

    pub(super) fn kind(&self, token: TokenId) -> TokenKind {
        if token < self.end { self.unit().tokens[token].kind } else { TokenKind::End }
    }

    pub(super) fn peek(&self) -> &'u str {
        self.word(self.at)
    }

    pub(super) fn ahead(&self, count: usize) -> &'u str {
        self.word(self.at + count)
    }

    pub(super) fn is_done(&self) -> bool {
        self.at >= self.end
    }

    pub(super) fn eat(&mut self, word: &str) -> bool {
        let found = self.peek() == word;
        self.at += usize::from(found);
        found
    }

    pub(super) fn expect(&mut self, word: &str) -> Option<()> {
        self.eat(word).then_some(())
    }

    pub(super) fn identifier(&mut self) -> Option<TokenId> {
        (self.kind(self.at) == TokenKind::Identifier).then(|| {
            self.at += 1;
            self.at - 1
        })
    }

    /// The token after `token`, or after its partner if it opens a bracket.
    pub(super) fn after_group(&self, token: TokenId) -> TokenId {
        self.group_ends.get(token).map_or(token + 1, |&end| end)
    }

    /// Steps over the bracket `open` and returns what is inside it.
    pub(super) fn group(&mut self, open: &str) -> Option<TokenRange> {
        let (start, end) = (self.at, self.after_group(self.at));
        (self.peek() == open && end > start + 1 && end <= self.end).then(|| {
            self.at = end;
            TokenRange::new(start + 1, end - 1)
        })
    }

    /// The first of `words` between `start` and `end` that is not inside a bracket.
    pub(super) fn find(&self, start: TokenId, end: TokenId, words: &[&str]) -> Option<TokenId> {
        std::iter::successors(Some(start), |&token| Some(self.after_group(token)))
            .take_while(|&token| token < end)
            .find(|&token| words.contains(&self.word(token)))
    }

    /// Reads all of `range`, and leaves the cursor where it was.
    pub(super) fn within<T>(&mut self, range: TokenRange, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let outer = (self.at, self.end);
        (self.at, self.end) = (range.start, range.end);
        let result = read(self).filter(|_| self.is_done());
        if result.is_none() {
            self.furthest = self.furthest.max(self.at);
        }
        (self.at, self.end) = outer;
        result
    }

    /// Puts the cursor back if `read` fails.
    pub(super) fn attempt<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let start = self.at;
        let result = read(self);
        if result.is_none() {
            self.furthest = self.furthest.max(self.at);
            self.at = start;
        }
        result
    }

    /// The token after the `>` that closes the `<` at `open`, if what is between can be template arguments.
    pub(super) fn after_angles(&self, open: TokenId) -> Option<TokenId> {
        if self.word(open) != "<" {
            return None;
        }
        let (mut depth, mut token) = (0_u32, open);
        loop {
            match self.word(token) {
                "<" if token == open || !self.names_value(token - 1) => depth += 1,
                ">" => depth -= 1,
                ">>" => depth = depth.checked_sub(2)?,
                "" | ";" | ")" | "]" | "}" => return None,
                _ => {}
            }
            token = self.after_group(token);
            if depth == 0 {
                return Some(token);
            }
        }
    }

    /// Whether `token` ends an operand, so that a `<` after it compares.
    pub(super) fn names_value(&self, token: TokenId) -> bool {
        let word = self.word(token);
        let is_value = |symbol: SymbolId| {
            let symbol = &self.program[symbol];
            symbol.is_variable() || matches!(symbol.kind, SymbolKind::Enumerator(..) | SymbolKind::TemplateValue)
        };
        self.kind(token) != TokenKind::Identifier
            || (!self.template_names.contains(word)
                && self.word(token.saturating_sub(1)) != "::"
                && self.program.lookup(self.scope, word).is_some_and(is_value))
    }

    /// The token after the attribute at `token`, or `token` if there is none.
    pub(super) fn past_attribute(&self, token: TokenId) -> TokenId {
        match self.word(token) {
            "__attribute__" | "__attribute" | "__declspec" | "alignas" | "_Alignas" | "__align__"
            | "__launch_bounds__"
                if self.word(token + 1) == "(" =>
            {
                self.after_group(token + 1)
            }
            "[" if self.word(token + 1) == "[" => self.after_group(token),
            "__extension__" | "__BEGIN_DECLS" | "__END_DECLS" | "__THROW" => token + 1,
            _ => token,
        }
    }

    pub(super) fn skip_attributes(&mut self) {
        while self.past_attribute(self.at) > self.at {
            self.at = self.past_attribute(self.at);
        }
    }
}
