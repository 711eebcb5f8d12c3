//! Declarators: the pointers, name, dimensions and parameters that follow the specifiers.

use super::names::Name;
use super::reader::Reader;
use crate::preprocess::{TokenId, TokenKind, TokenRange};
use crate::syntax::{ExprId, Parameter, ScopeId, ScopeKind, SymbolKind, Type, TypeKind};

pub struct Declarator {
    pub name: Option<Name>,
    pub ty: Type,
    /// Set if the name is that of a function.
    pub signature: Option<Signature>,
}

#[derive(Default)]
pub struct Signature {
    pub scope: ScopeId,
    pub parameters: Vec<Parameter>,
    pub variadic: bool,
    pub is_const: bool,
    pub is_virtual: bool,
}

enum Suffix {
    Array(Option<ExprId>),
    Function(Signature, Option<Type>, TokenRange),
}

impl Reader<'_> {
    /// pointer* (name | `(` declarator `)`)? suffix*
    pub(super) fn declarator(&mut self, base: Type) -> Option<Declarator> {
        let mut ty = self.pointers(base);
        self.eat("...");
        let is_grouped = self.peek() == "(" && (matches!(self.ahead(1), "*" | "&" | "&&" | "^") || self.groups_name());
        let inner = if is_grouped { Some(self.group("(")?) } else { None };
        let has_name = inner.is_none() && (self.starts_name() || self.peek() == "~") && !self.at_trailer();
        let name = if has_name { Some(self.declared_name()?) } else { None };
        let mut suffixes = Vec::new();
        if name.is_some() && self.peek() == "[" {
            self.skip_attributes();
        }
        while let Some(suffix) = self.attempt(|reader| reader.suffix(name.as_ref())) {
            suffixes.push(suffix);
        }
        self.skip_attributes();
        let mut signature = None;
        for suffix in suffixes.into_iter().rev() {
            (ty, signature) = match suffix {
                Suffix::Array(length) => (TypeKind::Array(ty, length).into(), None),
                Suffix::Function(found, result, list) => {
                    (TypeKind::Function(result.unwrap_or(ty), list).into(), Some(found))
                }
            };
        }
        let Some(inner) = inner else { return Some(Declarator { name, ty, signature }) };
        let mut found = self.within(inner, |reader| reader.nested(|reader| reader.declarator(ty)))?;
        if found.signature.is_none() && found.ty.is_function() {
            found.signature = signature;
        }
        Some(found)
    }

    /// `(name)(parameters)`, which hides a function from a macro, and `(Class::*name)`.
    fn groups_name(&self) -> bool {
        let is_called = self.word(self.after_group(self.at)) == "(";
        self.member_pointer_at(self.at + 1).is_some()
            || (is_called && (self.ahead(2) == ")" || self.ahead(1) == "operator"))
    }

    /// The `*` of a `Class::*` that starts at `token`.
    fn member_pointer_at(&self, mut token: TokenId) -> Option<TokenId> {
        while self.is_cxx() && self.kind(token) == TokenKind::Identifier {
            let next = self.after_angles(token + 1).unwrap_or(token + 1);
            token = (self.word(next) == "::").then_some(next + 1)?;
            if self.word(token) == "*" {
                return Some(token);
            }
        }
        None
    }

    fn at_trailer(&self) -> bool {
        matches!(self.peek(), "asm" | "__asm__" | "__asm") || self.past_attribute(self.at) > self.at
    }

    /// A name that is being declared refers to nothing yet.
    fn declared_name(&mut self) -> Option<Name> {
        let name = self.name()?;
        if !name.is_qualified {
            self.program.references[name.last] = None;
        }
        Some(name)
    }

    pub(super) fn pointers(&mut self, mut ty: Type) -> Type {
        loop {
            self.skip_attributes();
            ty = match self.peek() {
                "*" => ty.pointer_to(),
                "&" | "&&" if self.is_cxx() => ty.object().clone().reference_to(),
                _ => match self.member_pointer_at(self.at) {
                    Some(star) => {
                        self.at = star;
                        Type::unknown()
                    }
                    None => return ty,
                },
            };
            self.at += 1;
            while self.qualifier(&mut ty.qualifiers) {}
        }
    }

    fn suffix(&mut self, name: Option<&Name>) -> Option<Suffix> {
        if self.peek() == "[" && self.ahead(1) != "[" {
            let mut inside = self.group("[")?;
            while matches!(self.word(inside.start), "static" | "const" | "restrict" | "__restrict" | "__restrict__") {
                inside.start += 1;
            }
            let is_open = inside.is_empty() || (inside.end == inside.start + 1 && self.word(inside.start) == "*");
            return Some(Suffix::Array((!is_open).then(|| self.expression_in(inside))));
        }
        let inside = self.group("(")?;
        let scope = self.new_scope(ScopeKind::Block);
        if let Some(owner) = name.and_then(|name| name.owner) {
            let is_searched = |&scope: &ScopeId| !self.program.is_template_scope(scope) && scope.0 != 0;
            self.program.scopes[scope.0].uses = self.program.scopes_from(owner).filter(is_searched).collect();
        }
        self.in_scope(scope, |reader| {
            let mut signature = reader.within(inside, Self::parameters)?;
            let result = reader.function_trailers(&mut signature)?;
            Some(Suffix::Function(signature, result, inside))
        })
    }

    /// Reads what may follow a parameter list, and returns the trailing result type.
    pub(super) fn function_trailers(&mut self, signature: &mut Signature) -> Option<Option<Type>> {
        let mut result = None;
        while self.is_cxx() {
            self.skip_attributes();
            match self.peek() {
                "const" => signature.is_const = true,
                "override" | "final" => signature.is_virtual = true,
                "volatile" | "&" | "&&" | "mutable" | "constexpr" => {}
                "noexcept" | "throw" if self.ahead(1) == "(" => self.at = self.after_group(self.at + 1) - 1,
                "noexcept" => {}
                "requires" => {
                    self.at += 1;
                    self.skip_constraint()?;
                    continue;
                }
                "->" => {
                    self.at += 1;
                    let base = self.specifiers()?.ty?;
                    result = Some(self.pointers(base));
                    continue;
                }
                _ => break,
            }
            self.at += 1;
        }
        Some(result)
    }

    pub(super) fn parameters(&mut self) -> Option<Signature> {
        let mut signature = Signature { scope: self.scope, ..Signature::default() };
        if self.peek() == "void" && self.at + 1 == self.end {
            self.at += 1;
        }
        while !self.is_done() {
            let start = self.at;
            if !self.eat("...") {
                signature.parameters.push(self.parameter()?);
            }
            signature.variadic |= self.find(start, self.at, &["..."]).is_some();
            if !self.is_done() && self.peek() != "..." {
                self.expect(",")?;
            }
        }
        Some(signature)
    }

    fn parameter(&mut self) -> Option<Parameter> {
        let start = self.at;
        let base = self.specifiers()?.ty?;
        let declarator_start = self.at;
        let Declarator { name, mut ty, .. } = self.declarator(base)?;
        let range = TokenRange::new(start, self.at);
        if matches!(*ty.kind, TypeKind::Array(..)) {
            ty = ty.decayed();
            ty.qualifiers.restrict = range.ids().any(|token| self.word(token).contains("restrict"));
        } else if ty.is_function() {
            ty = ty.pointer_to();
        }
        let symbol = name.map(|name| self.declare(self.scope, name.last, SymbolKind::Parameter, ty.clone()));
        if let Some(symbol) = symbol {
            self.program.symbols[symbol.0].declarator = TokenRange::new(declarator_start, self.at);
        }
        let default = if self.eat("=") { Some(self.initializer()?) } else { None };
        Some(Parameter { symbol, ty, range, default })
    }
}
