//! Name lookup.

use std::collections::BTreeSet;

use super::{
    FunctionId, Program, RecordId, ScopeId, ScopeKind, SymbolId, SymbolKind, TemplateParameter, TemplateParameterKind,
};
use crate::preprocess::{TokenId, TokenKind, TokenRange};

impl Program<'_> {
    /// The member `name` of `record` or of its bases.
    pub fn member(&self, record: RecordId, name: &str) -> Option<SymbolId> {
        self.lookup_in(self[record].scope, name)
    }

    /// Looks in `scope` and what it uses, but not in the scopes around it.
    pub(super) fn lookup_in(&self, scope: ScopeId, name: &str) -> Option<SymbolId> {
        if let found @ Some(_) = self[scope].names.get(name) {
            return found.copied();
        }
        // The specialisations of a template may derive from it, so the scopes form cycles.
        let (mut pending, mut seen) = (Vec::from_iter(self[scope].uses.iter().rev()), BTreeSet::new());
        while let Some(&used) = pending.pop() {
            match self[used].names.get(name) {
                Some(&found) => return Some(found),
                None if seen.insert(used) => pending.extend(self[used].uses.iter().rev()),
                None => {}
            }
        }
        None
    }

    /// `scope` and those around it, innermost first.
    pub fn scopes_from(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    pub fn is_template_scope(&self, scope: ScopeId) -> bool {
        matches!(self[scope].kind, ScopeKind::Template(_))
    }

    /// Whether no other file can name what `scope` declares: it lies in a template or in an unnamed namespace.
    pub fn is_file_local(&self, scope: ScopeId) -> bool {
        let is_unnamed = |scope: ScopeId| scope != ScopeId(0) && matches!(self[scope].kind, ScopeKind::Namespace(None));
        self.scopes_from(scope).any(|scope| self.is_template_scope(scope) || is_unnamed(scope))
    }

    /// Whether the function has an instance for each of several types.
    pub fn takes_types(&self, function: FunctionId) -> bool {
        let takes_type = |parameter: &TemplateParameter| parameter.kind != TemplateParameterKind::Value;
        let is_generic =
            |scope: ScopeId| matches!(&self[scope].kind, ScopeKind::Template(list) if list.iter().any(takes_type));
        let mut around = std::iter::successors(Some(function), |&inner| self[inner].enclosing);
        self.scopes_from(self[function].scope).any(is_generic)
            || around.any(|function| self[function].parameters.iter().any(|own| self.has_word(own.range, "auto")))
    }

    /// The namespaces and classes around a scope, as in `a::b::`.
    pub fn qualifier(&self, scope: ScopeId) -> String {
        let name = |scope: ScopeId| match &self[scope].kind {
            ScopeKind::Namespace(name) => name.clone(),
            &ScopeKind::Record(record) => self[record].tag.clone(),
            _ => None,
        };
        self.scopes_from(scope).filter_map(name).fold(String::new(), |inner, outer| format!("{outer}::{inner}"))
    }

    pub fn lookup(&self, scope: ScopeId, name: &str) -> Option<SymbolId> {
        self.scopes_from(scope).find_map(|scope| self.lookup_in(scope, name))
    }

    /// The namespace or class that a qualifier such as `a::b` or `::a` names in `scope`.
    pub fn scope_named(&self, scope: ScopeId, qualifier: &str) -> Option<ScopeId> {
        let inside = |symbol: SymbolId| match self[symbol].kind {
            SymbolKind::Namespace(scope) => Some(scope),
            _ => Some(self[self[symbol].ty.record()?].scope),
        };
        let mut names = qualifier.split("::");
        let first = match names.next()? {
            "" => ScopeId(0),
            name => inside(self.lookup(scope, name)?)?,
        };
        names.try_fold(first, |outer, name| inside(self.lookup_in(outer, name)?))
    }

    /// Whether the names in `range` would mean the same if it were written where the directive stands.
    pub fn resolves_the_same_at(&self, range: TokenRange, directive: usize) -> bool {
        let (Some(site), place) = (self.sites.get(&directive), self.directives[directive].token) else { return false };
        let is_declared = |&symbol: &SymbolId| {
            self[symbol].token < place || matches!(self[self[symbol].scope].kind, ScopeKind::Record(_))
        };
        let is_looked_up = |&token: &TokenId| {
            self.unit.tokens[token].kind == TokenKind::Identifier
                && (token == range.start || !matches!(self.text(token - 1), "." | "->" | "::"))
                && self.references[token].is_none_or(|symbol| !range.contains(self[symbol].token))
        };
        range.ids().filter(is_looked_up).all(|token| {
            let found = |scope| self.lookup_in(scope, self.text(token)).filter(is_declared);
            self.scopes_from(site.scope).find_map(found) == self.references[token]
        })
    }
}
