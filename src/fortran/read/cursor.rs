//! Steps through the tokens of one statement.

use crate::fortran::prescan::{Token, TokenKind};

#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub rest: &'a [Token],
}

/// The index of the first `wanted` outside all brackets.
pub fn find(tokens: &[Token], wanted: &str) -> Option<usize> {
    let mut depth = 0;
    tokens.iter().position(|token| {
        depth +=
            i32::from(matches!(&*token.text, "(" | "[" | "{")) - i32::from(matches!(&*token.text, ")" | "]" | "}"));
        depth == 0 && &*token.text == wanted
    })
}

/// The parts between the separators that stand outside all brackets. No tokens give no parts.
pub fn split<'a>(mut tokens: &'a [Token], separator: &str) -> Vec<&'a [Token]> {
    let mut parts = Vec::new();
    while let Some(at) = find(tokens, separator) {
        parts.push(&tokens[..at]);
        tokens = &tokens[at + 1..];
    }
    parts.extend((!tokens.is_empty() || !parts.is_empty()).then_some(tokens));
    parts
}

impl<'a> Cursor<'a> {
    pub fn new(tokens: &'a [Token]) -> Self {
        Self { rest: tokens }
    }

    /// After the name of a construct, which it also gives.
    pub fn after_name(tokens: &'a [Token]) -> (Self, Option<&'a Token>) {
        match tokens {
            [name, colon, rest @ ..] if name.kind == TokenKind::Name && &*colon.text == ":" => {
                (Self { rest }, Some(name))
            }
            rest => (Self { rest }, None),
        }
    }

    pub fn is_done(&self) -> bool {
        self.rest.is_empty()
    }

    pub fn peek(&self) -> &'a str {
        self.rest.first().map_or("", |token| &token.text)
    }

    /// Takes a punctuator, or a keyword written without the blanks that are optional in it, such as `enddo`.
    pub fn eat(&mut self, mut word: &str) -> bool {
        let mut rest = self.rest;
        while !word.is_empty() {
            let Some((first, others)) = rest.split_first() else { return false };
            let Some(remainder) = word.strip_prefix(&*first.text) else { return false };
            (word, rest) = (remainder, others);
        }
        self.rest = rest;
        true
    }

    /// Takes the first of the blank-separated `words` that is next.
    pub fn eat_any<'w>(&mut self, words: &'w str) -> Option<&'w str> {
        words.split_whitespace().find(|word| self.eat(word))
    }

    pub fn name(&mut self) -> Option<&'a Token> {
        let (name, rest) = self.rest.split_first().filter(|(name, _)| name.kind == TokenKind::Name)?;
        self.rest = rest;
        Some(name)
    }

    pub fn number(&mut self) -> Option<u32> {
        let number = self.peek().parse().ok()?;
        self.rest = &self.rest[1..];
        Some(number)
    }

    /// What stands between the parentheses that come next.
    pub fn group(&mut self) -> Option<&'a [Token]> {
        let close = find(self.rest, ")").filter(|_| self.peek() == "(")?;
        let inside = &self.rest[1..close];
        self.rest = &self.rest[close + 1..];
        Some(inside)
    }

    /// Takes `if (condition)`, and gives the condition. An array may be called `if` too.
    pub fn condition(&mut self) -> Option<&'a [Token]> {
        (self.assignment().is_none() && self.eat("if")).then(|| self.group()).flatten()
    }

    /// The two sides and the operator, if this is `designator = value` or `designator => value`.
    pub fn assignment(mut self) -> Option<(&'a [Token], &'a str, &'a [Token])> {
        let start = self.rest;
        self.name()?;
        while self.group().is_some() || (self.eat("%") && self.name().is_some()) {}
        let operator = Some(self.peek()).filter(|operator| matches!(*operator, "=" | "=>"))?;
        Some((&start[..start.len() - self.rest.len()], operator, &self.rest[1..]))
    }
}
