//! Splits a file, namespace or class into its declarations, with tree-sitter.
//!
//! The parser sees one stretch between semicolons at a time, without pragmas and with empty braces, so an error stays
//! where it is. What a tree cannot settle without symbols, such as `(a) * b`, is left to the reader.

use super::outliner::Buffer;
use super::reader::Reader;
use crate::preprocess::{TokenId, TokenKind, TokenRange};

pub struct Item {
    pub range: TokenRange,
    /// The opening brace, if the item defines a function.
    pub body: Option<TokenId>,
}

impl Reader<'_> {
    pub(super) fn outline(&mut self, range: TokenRange, in_class: bool) -> Vec<Item> {
        let mut items: Vec<Item> = Vec::new();
        let mut start = range.start;
        while start < range.end {
            if self.word(start) == "{"
                && let Some(head) = items.iter().rposition(|item| self.is_knr_head(item))
            {
                let range = TokenRange::new(items[head].range.start, self.after_group(start));
                items.truncate(head);
                items.push(Item { range, body: Some(start) });
                start = range.end;
                continue;
            }
            let end = self.find(start, range.end, &[";"]).map_or(range.end, |semicolon| semicolon + 1);
            for (open, is_function) in self.blocks(TokenRange::new(start, end), in_class) {
                let mut close = self.after_group(open);
                if open < start {
                    continue;
                }
                while self.is_cxx() && self.word(close) == "catch" {
                    close = self.after_group(self.after_group(close + 1));
                }
                items.push(Item { range: TokenRange::new(start, close), body: is_function.then_some(open) });
                start = close;
            }
            if start < end {
                items.push(Item { range: TokenRange::new(start, end), body: None });
            }
            start = end;
        }
        items
    }

    /// Whether the item starts a definition in C's old style, as `int f(a, b) int a;` does.
    fn is_knr_head(&self, item: &Item) -> bool {
        let close = self.find(item.range.start, item.range.end, &["("]).map(|open| self.after_group(open));
        let is_declaration = |token| self.kind(token) == TokenKind::Identifier && self.past_attribute(token) == token;
        !self.is_cxx() && item.body.is_none() && close.is_some_and(is_declaration)
    }

    /// The braces in `stretch` that end an item, and whether each is a function's.
    fn blocks(&mut self, stretch: TokenRange, in_class: bool) -> Vec<(TokenId, bool)> {
        if self.find(stretch.start, stretch.end, &["{"]).is_none() {
            return Vec::new();
        }
        let mut buffer = Buffer::default();
        let mut token = stretch.start;
        while token < stretch.end {
            let past = self.past_attribute(token);
            if past > token || matches!(self.unit().tokens[token].kind, TokenKind::Pragma(_)) {
                token = past.max(token + 1);
                continue;
            }
            let text = self.word(token);
            buffer.starts.push((buffer.text.len(), token));
            buffer.text.push_str(if text == "{" { "{}" } else { text });
            buffer.text.push(' ');
            token = if text == "{" { self.after_group(token) } else { token + 1 };
        }
        let guessed = self.guess_blocks(stretch);
        // With its braces emptied, `int f(long) const {};` reads as a variable, so the semicolon is held back.
        let is_last = |&(open, is_function): &(TokenId, bool)| is_function && self.after_group(open) + 1 == stretch.end;
        if guessed.last().is_some_and(is_last) && buffer.text.ends_with("; ") {
            buffer.text.truncate(buffer.text.len() - 2);
        }
        self.outliner.blocks(&buffer, in_class).unwrap_or(guessed)
    }

    /// For text that the grammar rejects, such as `double complex` or a system header's macro before a declaration.
    fn guess_blocks(&self, stretch: TokenRange) -> Vec<(TokenId, bool)> {
        let mut blocks = Vec::new();
        let (mut start, mut from) = (stretch.start, stretch.start);
        while let Some(open) = self.find(from, stretch.end, &["{"]) {
            from = self.after_group(open);
            let has = |word| self.find(start, open, &[word]).is_some();
            let is_namespace = has("namespace") || self.kind(open.saturating_sub(1)) == TokenKind::String;
            let goes_on = matches!(self.word(from), "," | "{" | "(" | "." | "..." | ">" | ">>" | "&&" | "||" | "::")
                || self.word(open.saturating_sub(1)) == "="
                || self.opens_requirements(open);
            let is_function = self.has_parameters(start, open) && !goes_on;
            if is_namespace || is_function {
                blocks.push((open, !is_namespace));
                start = from;
            }
        }
        blocks
    }

    /// Whether the brace follows `requires requires (parameters)`, or a constraint that ends in such an expression.
    fn opens_requirements(&self, open: TokenId) -> bool {
        let mut before = open.saturating_sub(1);
        if self.word(before) == ")" {
            before = (0..before).rev().find(|&token| self.after_group(token) == open).unwrap_or(1).saturating_sub(1);
        }
        self.word(before) == "requires" && matches!(self.word(before.saturating_sub(1)), "requires" | "&&" | "||" | "=")
    }

    /// Whether a parameter list, and no initialiser, stands between `start` and `end`.
    fn has_parameters(&self, start: TokenId, end: TokenId) -> bool {
        let mut token = start;
        while token < end {
            match self.word(token) {
                "operator" | "(" => return true,
                "=" => return false,
                "struct" | "class" | "union" | "enum" if self.names_class(token, end) => return false,
                "decltype" | "requires" | "&&" | "||" if self.word(token + 1) == "(" => {
                    token = self.after_group(token + 1)
                }
                "<" => token = self.after_angles(token).unwrap_or(token + 1),
                _ => token = self.past_attribute(token).max(self.after_group(token)),
            }
        }
        false
    }

    /// Whether the `keyword` starts the head of a class that ends at `open`, and not the type of a result.
    fn names_class(&self, keyword: TokenId, open: TokenId) -> bool {
        self.find(keyword, open, &[":", "("]).is_some_and(|first| self.word(first) == ":")
    }
}
