//! What a lambda takes from the function around it.

use super::{Constness, ExprId, FunctionId, FunctionKind, Program, SymbolId, SymbolKind};
use crate::preprocess::{TokenId, TokenRange};

pub struct Captured {
    /// A variable, a member of the function's object, or a name that the capture list introduces.
    pub symbol: SymbolId,
    /// Where the lambda first names it.
    pub token: TokenId,
    pub is_by_reference: bool,
    /// For a name that the capture list introduces.
    pub initializer: Option<ExprId>,
}

impl Program<'_> {
    /// With its brackets.
    pub fn capture_list(&self, lambda: FunctionId) -> TokenRange {
        let TokenRange { start, end } = self[lambda].range;
        TokenRange::new(start, self.closing(start, end).map_or(end, |last| last + 1))
    }

    /// Whether the symbol is a name that a lambda's capture list introduces, which lasts from one call to the next.
    pub fn is_init_capture(&self, lambda: FunctionId, symbol: SymbolId) -> bool {
        self[lambda].kind == FunctionKind::Lambda
            && self.capture_list(lambda).contains(self[symbol].token)
            && self[symbol].scope == self[lambda].scope
    }

    pub fn captures(&self, lambda: FunctionId) -> Vec<Captured> {
        let (function, list) = (&self[lambda], self.capture_list(lambda));
        let mut captures: Vec<Captured> = Vec::new();
        for (token, symbol) in self.mentions(function.range) {
            let variable = &self[symbol];
            let is_init_capture = self.is_init_capture(lambda, symbol);
            let is_outer = !function.range.contains(variable.token)
                && match variable.kind {
                    SymbolKind::Local | SymbolKind::Parameter => true,
                    SymbolKind::Field { .. } => self.text(token - 1) != "::",
                    _ => false,
                };
            // A constant needs no capture, and the variables in an initialiser are the caller's business.
            let is_needed = !list.contains(token) && !self.needs_no_capture(symbol);
            if !(is_init_capture || (is_outer && is_needed)) || captures.iter().any(|known| known.symbol == symbol) {
                continue;
            }
            let mut initializers = function.member_initializers.iter().copied().filter(|_| is_init_capture);
            let initializer = initializers.find(|&expr| self[expr].range.start > variable.token);
            captures.push(Captured {
                symbol,
                token,
                is_by_reference: self.is_by_reference(lambda, symbol),
                initializer,
            });
        }
        captures
    }

    /// Whether the variable's value is a constant expression. That of a `const double` is not.
    pub fn needs_no_capture(&self, symbol: SymbolId) -> bool {
        let (variable, ty) = (&self[symbol], &self[symbol].ty);
        self.symbol_constness(symbol) == Constness::Constant
            && (variable.is_constexpr || (ty.number().is_some() && !ty.is_float()))
    }

    /// Whether its list has `*this`.
    pub fn copies_object(&self, lambda: FunctionId) -> bool {
        let is_entry = |token: TokenId| self.text(token - 1) == "*" && matches!(self.text(token - 2), "[" | ",");
        self.capture_list(lambda).ids().any(|token| self.text(token) == "this" && is_entry(token))
    }

    fn is_by_reference(&self, lambda: FunctionId, symbol: SymbolId) -> bool {
        let list = self.capture_list(lambda);
        let after = |token: TokenId, words: &[&str]| words.contains(&self.text(token - 1));
        let starts_entry = |token| after(token, &["[", ","]) || (after(token, &["&"]) && after(token - 1, &["[", ","]));
        if self[symbol].is_field() {
            return !self.copies_object(lambda);
        }
        let mut depth = 0;
        let mut entries = list.ids().filter(|&token| {
            depth += i32::from(matches!(self.text(token), "[" | "(" | "{"));
            depth -= i32::from(matches!(self.text(token), "]" | ")" | "}"));
            depth == 1
        });
        match entries.find(|&token| self.text(token) == &*self[symbol].name && starts_entry(token)) {
            Some(entry) => after(entry, &["&"]),
            None => self.text(list.start + 1) == "&",
        }
    }
}
