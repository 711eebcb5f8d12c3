//! Finds what a name means, through `use` and host association and implicit typing.

use std::ops::Range;

use super::cursor::{Cursor, find, split};
use super::expression::type_spec;
use super::program::{Attribute, Program, Role, ScopeId, ScopeKind, Symbol, SymbolId, Use};
use super::tree::{Class, KindSpec, TypeSpec};
use crate::fortran::module_file::Names;
use crate::fortran::prescan::{Token, TokenKind};

/// How sure it must be that a name comes from a module that we cannot read.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Evidence {
    /// A `use` statement names it.
    Listed,
    /// That, or the module's `.mod` file defines it.
    Defined,
    Possible,
}

impl Program {
    /// `scope` and those around it, innermost first.
    pub fn scopes_from(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    /// The procedure, program or module that `scope` is or is a construct of.
    pub fn unit_of(&self, scope: ScopeId) -> ScopeId {
        self.scopes_from(scope).find(|&scope| self[scope].kind != ScopeKind::Construct).unwrap_or(scope)
    }

    /// The names of `scope` and of the units around it, outermost first.
    pub fn unit_name(&self, scope: ScopeId) -> String {
        let named = self.scopes_from(scope).filter_map(|scope| self[scope].name.as_ref());
        let mut names: Vec<_> = named.map(|name| name.text.replace('$', "_")).collect();
        names.reverse();
        if names.is_empty() { "program".into() } else { names.join("_") }
    }

    pub fn lookup(&self, scope: ScopeId, name: &str) -> Option<SymbolId> {
        let (owner, symbol) =
            self.scopes_from(scope).find_map(|scope| Some((scope, *self.meanings_in(scope, name).first()?)))?;
        let hides = |inner| {
            self.unknown_in(inner, name.trim_start_matches("type "), Evidence::Defined, &mut Vec::new()).is_some()
        };
        (!self.scopes_from(scope).take_while(|&inner| inner != owner).any(hides)).then_some(symbol)
    }

    /// Every meaning, nearest first. A generic name may be extended in many places.
    pub fn lookup_all(&self, scope: ScopeId, name: &str) -> Vec<SymbolId> {
        self.scopes_from(scope).flat_map(|scope| self.meanings_in(scope, name)).collect()
    }

    fn meanings_in(&self, scope: ScopeId, name: &str) -> Vec<SymbolId> {
        let mut found = Vec::new();
        self.collect(scope, name, &mut found, &mut Vec::new());
        found
    }

    fn collect(&self, scope: ScopeId, key: &str, found: &mut Vec<SymbolId>, seen: &mut Vec<(ScopeId, String)>) {
        if seen.iter().any(|(other, name)| *other == scope && name == key) {
            return;
        }
        seen.push((scope, key.to_owned()));
        found.extend(self[scope].names.get(key));
        let (prefix, name) = key.split_at(if key.starts_with("type ") { 5 } else { 0 });
        for used in &self[scope].uses {
            let Some(&Ok(module)) = self.modules.get(&used.module) else { continue };
            if let Some(own) = self.name_in_module(scope, used, name).filter(|own| self.exports(module, own)) {
                self.collect(module, &format!("{prefix}{own}"), found, seen);
            }
        }
    }

    /// The module's own name for what `name` would be, if it came through this `use` statement of `scope`.
    pub fn name_in_module<'a>(&self, scope: ScopeId, used: &'a Use, name: &'a str) -> Option<&'a str> {
        let listed = used.names.iter().find(|(local, _)| &**local == name).map(|(_, own)| &**own);
        let mut renames =
            self[scope].uses.iter().filter(|other| other.module == used.module).flat_map(|other| &other.names);
        let is_hidden = used.is_only || renames.any(|(local, own)| &**own == name && local != own);
        listed.or((!is_hidden).then_some(name))
    }

    pub fn exports(&self, module: ScopeId, name: &str) -> bool {
        self[module].is_public.get(name).copied().unwrap_or(!self[module].is_private_by_default)
    }

    /// Why `name` may have a meaning that we cannot know.
    pub fn unknown_origin(&self, scope: ScopeId, name: &str, evidence: Evidence) -> Option<String> {
        self.scopes_from(scope).find_map(|scope| self.unknown_in(scope, name, evidence, &mut Vec::new()))
    }

    fn unknown_in(&self, scope: ScopeId, name: &str, evidence: Evidence, seen: &mut Vec<ScopeId>) -> Option<String> {
        if seen.contains(&scope) {
            return None;
        }
        seen.push(scope);
        let included = self[scope].missing_include.as_ref().filter(|_| evidence == Evidence::Possible);
        included.map(|file| format!("the file {file}, which was not found")).or_else(|| {
            self[scope].uses.iter().find_map(|used| self.unknown_through(scope, used, name, evidence, seen))
        })
    }

    fn unknown_through(
        &self,
        scope: ScopeId,
        used: &Use,
        name: &str,
        evidence: Evidence,
        seen: &mut Vec<ScopeId>,
    ) -> Option<String> {
        let own = self.name_in_module(scope, used, name)?;
        let evidence = if used.names.iter().any(|(local, _)| &**local == name) { Evidence::Possible } else { evidence };
        let is_defined = || match self.module_names.get(&used.module)? {
            Names::File(file) => Some(file.declarations().is_none_or(|names| names.contains(own))),
            Names::Unknown => None,
        };
        let is_there = || evidence != Evidence::Listed && is_defined().unwrap_or(evidence == Evidence::Possible);
        match self.modules.get(&used.module)? {
            Err(reason) => is_there().then(|| format!("the module `{}`, {reason}", used.module)),
            &Ok(module) if !self.exports(module, own) => None,
            &Ok(module) => self.unknown_in(module, own, evidence, seen).or_else(|| {
                let is_lacking = |key: &str| self.meanings_in(module, key).is_empty();
                (is_lacking(own) && is_lacking(&format!("type {own}")) && is_there() && is_defined().is_some())
                    .then(|| format!("a module that `{}` uses, which was not found", used.module))
            }),
        }
    }

    pub fn implicit_type(&self, scope: ScopeId, name: &str) -> Option<TypeSpec> {
        let letter = name.chars().next()?;
        for scope in self.scopes_from(scope) {
            match self[scope].implicit.get(&letter) {
                Some(ty) => return ty.clone(),
                None if self[scope].kind == ScopeKind::Interface => break,
                None => {}
            }
        }
        let class = if ('i'..='n').contains(&letter) { Class::Integer } else { Class::Real };
        Some(TypeSpec::Intrinsic(class, KindSpec::Default))
    }

    /// A symbol that no scope lists yet.
    pub(super) fn add_symbol(&mut self, scope: ScopeId, name: &Token, role: Role) -> SymbolId {
        let (dimensions, attributes) = (Vec::new(), Vec::new());
        let name = name.clone();
        self.symbols.push(Symbol {
            name,
            scope,
            role,
            ty: None,
            dimensions,
            attributes,
            initializer: None,
            binding: None,
            common: None,
            routine: None,
            interface: None,
            cray_pointer: None,
        });
        SymbolId(self.symbols.len() - 1)
    }

    /// The scope's own symbol of this name, which is made if need be.
    pub(super) fn declare(&mut self, scope: ScopeId, name: &Token) -> SymbolId {
        if let Some(&known) = self[scope].names.get(&name.text) {
            return known;
        }
        let symbol = self.add_symbol(scope, name, Role::Entity);
        self[scope].names.insert(name.text.clone(), symbol);
        symbol
    }

    /// Declares the variables that only their use declares. Hosts come first, since their variables are shared.
    pub(super) fn declare_implied(&mut self, statements: Range<usize>) {
        for at in statements {
            let (tokens, scope) = (self.statements[at].tokens.clone(), self.scope_of[at]);
            self.declare_typed_indices(&tokens, scope);
            let unit = self.unit_of(scope);
            let is_code = self.statements[at].model.is_none()
                && (!self.is_specification[at] || Cursor::new(&tokens).assignment().is_some());
            if !is_code || !matches!(self[unit].kind, ScopeKind::Main | ScopeKind::Procedure) {
                continue;
            }
            let text = |at: usize| tokens.get(at).map_or("", |token| &token.text);
            for (at, token) in tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Name) {
                let is_variable = text(at + 1) != "(" && !matches!(text(at.wrapping_sub(1)), "%" | "call");
                if is_variable
                    && self.implicit_type(unit, &token.text).is_some()
                    && self.lookup(scope, &token.text).is_none()
                    && self.unknown_origin(scope, &token.text, Evidence::Listed).is_none()
                {
                    let symbol = self.declare(unit, token);
                    self[symbol].attributes.push(Attribute::Implicit);
                }
            }
        }
    }

    /// The indices of `do concurrent (integer :: i = ...)`, where no variable has their name.
    fn declare_typed_indices(&mut self, tokens: &[Token], scope: ScopeId) -> Option<()> {
        let keyword = tokens.iter().position(|token| matches!(&*token.text, "concurrent" | "forall"))?;
        let header = Cursor::new(&tokens[keyword + 1..]).group()?;
        let ty = type_spec(&mut Cursor::new(header))?;
        for part in split(&header[find(header, "::")? + 1..], ",") {
            if let Some(([name], _, _)) = Cursor::new(part).assignment()
                && self.lookup(scope, &name.text).is_none()
            {
                let symbol = self.declare(scope, name);
                self[symbol].ty = Some(ty.clone());
            }
        }
        Some(())
    }
}
