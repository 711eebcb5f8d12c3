//! Scopes, and names with their qualifiers and template arguments.

use std::rc::Rc;

use super::reader::Reader;
use crate::preprocess::{TokenId, TokenKind, TokenRange};
use crate::syntax::{
    ExprId, ExprKind, RecordId, Scope, ScopeId, ScopeKind, Symbol, SymbolId, SymbolKind, Type, TypeKind,
};

pub struct Name {
    pub range: TokenRange,
    /// The last identifier, or the `operator` or `~`.
    pub last: TokenId,
    pub text: Rc<str>,
    pub symbol: Option<SymbolId>,
    /// The scope that a qualified name names, if it is the user's.
    pub owner: Option<ScopeId>,
    pub is_qualified: bool,
    /// What stands between the last `<` and its `>`.
    pub arguments: Option<TokenRange>,
}

impl Reader<'_> {
    pub(super) fn new_scope(&mut self, kind: ScopeKind) -> ScopeId {
        self.program.scopes.push(Scope { parent: Some(self.scope), kind, ..Scope::default() });
        ScopeId(self.program.scopes.len() - 1)
    }

    pub(super) fn in_scope<T>(&mut self, scope: ScopeId, read: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.scope, scope);
        let result = read(self);
        self.scope = outer;
        result
    }

    pub(super) fn in_block<T>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.new_scope(ScopeKind::Block);
        self.in_scope(scope, read)
    }

    /// The scope that a declaration here adds its name to.
    pub(super) fn declaring_scope(&self) -> ScopeId {
        self.program.scopes_from(self.scope).find(|&scope| !self.program.is_template_scope(scope)).unwrap_or(self.scope)
    }

    pub(super) fn current_record(&self) -> Option<RecordId> {
        if let ScopeKind::Record(record) = self.program[self.declaring_scope()].kind { Some(record) } else { None }
    }

    /// Makes a symbol that no lookup finds yet.
    pub(super) fn add_symbol(&mut self, scope: ScopeId, token: TokenId, kind: SymbolKind, ty: Type) -> SymbolId {
        let id = SymbolId(self.program.symbols.len());
        let name = self.unit().tokens[token].text.clone();
        let declarator = TokenRange::single(token);
        self.program.symbols.push(Symbol {
            name,
            kind,
            ty,
            scope,
            token,
            declarator,
            initializer: None,
            is_constexpr: false,
            is_template: false,
        });
        self.program.references[token] = Some(id);
        id
    }

    pub(super) fn declare(&mut self, scope: ScopeId, token: TokenId, kind: SymbolKind, ty: Type) -> SymbolId {
        let id = self.add_symbol(scope, token, kind, ty);
        let name = self.program[id].name.clone();
        self.program.scopes[scope.0].names.insert(name, id);
        id
    }

    /// Resolves the `name` of `this->name`.
    pub(super) fn resolve_own_member(&mut self, name: TokenId) {
        let record = self.function.and_then(|function| self.program[function].record);
        self.program.references[name] = record.and_then(|record| self.program.member(record, self.unit().text(name)));
    }

    pub(super) fn starts_name(&self) -> bool {
        self.kind(self.at) == TokenKind::Identifier || (self.peek() == "::" && self.is_cxx())
    }

    pub(super) fn name(&mut self) -> Option<Name> {
        let start = self.at;
        let mut is_qualified = self.is_cxx() && self.eat("::");
        let mut owner = is_qualified.then_some(ScopeId(0));
        let mut is_in_enum = false;
        loop {
            let is_template = self.is_cxx() && self.eat("template");
            let last = self.at;
            let text = self.unqualified()?;
            let mut symbol = match owner {
                Some(owner) => self
                    .program
                    .lookup_in(owner, &text)
                    .filter(|&found| !is_in_enum || matches!(self.program[found].kind, SymbolKind::Enumerator(..))),
                None if is_qualified => None,
                None => self.program.lookup(self.scope, &text),
            };
            let arguments = self.template_arguments(&text, symbol, is_template, is_qualified);
            let goes_on = self.is_cxx() && self.peek() == "::" && self.ahead(1) != "*";
            if goes_on && symbol.is_some_and(|symbol| self.program[symbol].is_variable()) {
                symbol = None;
            }
            self.program.references[last] = symbol;
            if !goes_on {
                let range = TokenRange::new(start, self.at);
                return Some(Name { range, last, text, symbol, owner, is_qualified, arguments });
            }
            self.at += 1;
            is_qualified = true;
            is_in_enum = symbol.is_some_and(|symbol| matches!(*self.program[symbol].ty.kind, TypeKind::Enum(_)));
            owner =
                symbol.map(|symbol| &self.program[symbol]).and_then(|symbol| match (&symbol.kind, &*symbol.ty.kind) {
                    (&SymbolKind::Namespace(scope), _) => Some(scope),
                    (_, &TypeKind::Record(record)) => Some(self.program[record].scope),
                    (_, TypeKind::Enum(_)) => Some(symbol.scope),
                    _ => None,
                });
        }
    }

    /// identifier | `~` identifier | `operator` (symbol | type)
    fn unqualified(&mut self) -> Option<Rc<str>> {
        if self.is_cxx() && self.eat("~") {
            let class = self.identifier()?;
            return Some(format!("~{}", self.word(class)).into());
        }
        if !(self.is_cxx() && self.eat("operator")) {
            let token = self.identifier()?;
            return Some(self.unit().tokens[token].text.clone());
        }
        let start = self.at;
        self.at = self.find(self.after_group(start), self.end, &["(", ";"]).unwrap_or(self.end);
        let is_attribute = |&token: &TokenId| self.word(token) == "[" && self.word(token + 1) == "[";
        self.at = (start + 1..self.at).find(is_attribute).unwrap_or(self.at);
        let is_word = self.kind(start) == TokenKind::Identifier;
        let is_conversion = is_word && !matches!(self.word(start), "new" | "delete");
        let symbol: String = (start..self.at).map(|token| self.word(token)).collect();
        Some(if is_conversion { "operator".into() } else { format!("operator{symbol}").into() })
    }

    /// Steps over `<...>` after a name, unless the `<` compares.
    pub(super) fn template_arguments(
        &mut self,
        name: &str,
        symbol: Option<SymbolId>,
        is_template: bool,
        is_qualified: bool,
    ) -> Option<TokenRange> {
        let end = self.after_angles(self.at).filter(|_| self.is_cxx())?;
        let inside = TokenRange::new(self.at + 1, end - 1);
        let is_local = |symbol: SymbolId| {
            let symbol = &self.program[symbol];
            (symbol.is_variable() && !symbol.is_static()) || symbol.kind == SymbolKind::TemplateValue
        };
        let is_standard = is_qualified && self.at > 2 && self.word(self.at - 3) == "std";
        // Outside a function, a name that starts a declaration is not compared with anything.
        let starts_declarator = self.function.is_none() && self.kind(end) == TokenKind::Identifier;
        let is_sure = is_template
            || (self.template_names.contains(name) && symbol.is_some_and(|s| !is_local(s)))
            || (symbol.is_none() && (is_standard || starts_declarator || self.concepts.contains(name)));
        let is_plausible = || {
            let logical =
                self.find(inside.start, inside.end.saturating_sub(1), &["&&", "||", "?", "=", "=="]).is_some();
            let next = self.word(end);
            let may_follow = matches!(next, "(" | "::" | "{" | ")" | "," | ";" | "*" | "&" | "&&" | "[" | "..." | "")
                || matches!(next, "||" | "?" | ":" | "==" | "!=" | "]" | "}")
                || self.kind(end) == TokenKind::Identifier;
            symbol.is_none() && may_follow && (!logical || (is_qualified && next == "::"))
        };
        (is_sure || is_plausible()).then(|| {
            self.resolve_names_in(inside);
            self.at = end;
            inside
        })
    }

    /// Resolves the names in tokens that are not read as a tree, and returns them as expressions.
    pub(super) fn resolve_names_in(&mut self, range: TokenRange) -> Vec<ExprId> {
        let outer = (self.at, self.end);
        (self.at, self.end) = (range.start, range.end);
        let mut names = Vec::new();
        while !self.is_done() {
            let start = self.at;
            let is_member = start > range.start && matches!(self.word(start - 1), "." | "->" | "::");
            let name = if self.starts_name() && !is_member { self.nested(Self::name) } else { None };
            match name {
                Some(name) if &*name.text == "this" && self.is_cxx() => {
                    names.push(self.add_expr(start, ExprKind::This))
                }
                Some(name) => names.push(self.add_expr(start, ExprKind::Name(name.last))),
                None => self.at = start + 1,
            }
        }
        (self.at, self.end) = outer;
        names
    }

    pub(super) fn note_template(&mut self, token: TokenId) {
        if self.program.is_template_scope(self.scope) {
            self.template_names.insert(self.word(token).into());
        }
    }
}
