//! Declarations in every scope: namespaces, aliases and variables.

use super::declarator::Declarator;
use super::names::Name;
use super::reader::Reader;
use super::specifiers::Specifiers;
use crate::preprocess::{TokenId, TokenKind, TokenRange};
use crate::syntax::{ExprId, ExprKind, ScopeKind, SymbolId, SymbolKind, Type, TypeKind, Unreadable};

impl Reader<'_> {
    /// The declarations of a file, a namespace or a class.
    pub(super) fn items(&mut self, range: TokenRange) {
        let outer = (self.at, self.end);
        self.end = range.end;
        for item in self.outline(range, self.current_record().is_some() && self.is_cxx()) {
            self.furthest = item.range.start;
            if self.within(item.range, |reader| reader.nested(|reader| reader.item(item.body))).is_none() {
                let obstacle = self.furthest.clamp(item.range.start, item.range.end - 1);
                self.program.unread.push(Unreadable { range: item.range, obstacle });
            }
        }
        (self.at, self.end) = outer;
    }

    pub(super) fn item(&mut self, body: Option<TokenId>) -> Option<()> {
        loop {
            self.skip_attributes();
            if matches!(self.kind(self.at), TokenKind::Pragma(_)) {
                self.place_directive(self.at);
                self.at += 1;
            } else if self.is_done() || self.eat(";") {
                return Some(());
            } else if self.is_cxx() && self.is_instantiation() {
                self.resolve_names_in(TokenRange::new(self.at + 2, self.end));
                self.at = self.end;
            } else if self.is_cxx() && self.ahead(1) == ":" && self.kind(self.at) == TokenKind::Identifier {
                self.at += 2;
            } else if self.peek() == "extern" && self.kind(self.at + 1) == TokenKind::String {
                return self.linkage(body);
            } else if self.is_cxx() && self.peek() != "using" && [self.peek(), self.ahead(1)].contains(&"namespace") {
                return self.namespace();
            } else if self.is_cxx() && self.peek() == "template" {
                return self.template(body);
            } else {
                return self.declaration(body, false).map(drop);
            }
        }
    }

    /// `extern`? `template` declaration, which declares nothing new.
    fn is_instantiation(&self) -> bool {
        let keyword = self.at + usize::from(self.peek() == "extern");
        self.word(keyword) == "template" && self.word(keyword + 1) != "<"
    }

    /// `extern` string (declaration | `{` items `}`)
    fn linkage(&mut self, body: Option<TokenId>) -> Option<()> {
        let is_c = self.ahead(1) == "\"C\"";
        let outer = std::mem::replace(&mut self.in_c_linkage, is_c);
        self.at += 2;
        let read = match self.peek() {
            "{" => self.group("{").map(|inside| self.items(inside)),
            "template" => self.template(body),
            _ => self.declaration(body, true).map(drop),
        };
        self.in_c_linkage = outer;
        read
    }

    fn namespace(&mut self) -> Option<()> {
        let mut is_inline = self.eat("inline");
        self.expect("namespace")?;
        self.skip_attributes();
        if self.ahead(1) == "=" {
            let alias = self.identifier()?;
            self.at += 1;
            let kind = self.name()?.symbol.map(|target| self.program[target].kind.clone())?;
            self.declare(self.scope, alias, kind, Type::unknown());
            return Some(());
        }
        let (mut outer, mut scope) = (self.scope, self.scope);
        while let Some(token) = self.identifier() {
            if self.word(token) == "inline" {
                (outer, is_inline) = (scope, true);
                continue;
            }
            let known = self.program[scope].names.get(self.word(token)).map(|&symbol| &self.program[symbol].kind);
            scope = if let Some(&SymbolKind::Namespace(inner)) = known {
                inner
            } else {
                let kind = ScopeKind::Namespace(Some(self.word(token).into()));
                let inner = self.in_scope(scope, |reader| reader.new_scope(kind));
                self.declare(scope, token, SymbolKind::Namespace(inner), Type::unknown());
                inner
            };
            self.eat("::");
            self.skip_attributes();
        }
        if is_inline && !self.program[outer].uses.contains(&scope) {
            self.program.scopes[outer.0].uses.push(scope);
        }
        let is_anonymous = scope == outer;
        if is_anonymous {
            scope = self.new_scope(ScopeKind::Namespace(None));
            self.program.scopes[outer.0].uses.push(scope);
        }
        let inside = self.group("{")?;
        self.in_scope(scope, |reader| reader.items(inside));
        Some(())
    }

    fn using(&mut self) -> Option<()> {
        let scope = self.declaring_scope();
        if self.eat("namespace") {
            let named = self.name()?.symbol.map(|symbol| self.program[symbol].kind.clone());
            if let Some(SymbolKind::Namespace(used)) = named {
                self.program.scopes[scope.0].uses.push(used);
            }
        } else if self.ahead(1) == "=" {
            let alias = self.identifier()?;
            self.at += 1;
            let ty = self.type_name();
            self.note_template(alias);
            self.declare(scope, alias, SymbolKind::Type, ty.unwrap_or_else(Type::unknown));
        } else if let Some(Name { symbol: Some(symbol), text, .. }) = self.name() {
            self.program.scopes[scope.0].names.entry(text).or_insert(symbol);
        }
        self.at = self.find(self.at, self.end, &[";"])? + 1;
        Some(())
    }

    /// A declaration with its semicolon, or a function with the body at `body`. Returns the variables.
    pub(super) fn declaration(&mut self, body: Option<TokenId>, is_extern: bool) -> Option<Vec<SymbolId>> {
        if self.is_cxx() && self.eat("using") {
            return self.using().map(|()| Vec::new());
        }
        if matches!(self.peek(), "static_assert" | "_Static_assert") {
            self.at += 1;
            self.group("(").map(|inside| self.resolve_names_in(inside))?;
            return self.expect(";").map(|()| Vec::new());
        }
        let mut specifiers = self.specifiers()?;
        specifiers.is_extern |= is_extern;
        specifiers.traits.has_c_linkage = self.in_c_linkage && self.current_record().is_none();
        let mut variables = Vec::new();
        if self.eat(";") {
            self.adopt_anonymous_members(&specifiers);
            return Some(variables);
        }
        loop {
            variables.extend(self.init_declarator(&specifiers, body)?);
            if (body.is_some() && self.is_done()) || self.eat(";") {
                return Some(variables);
            }
            self.expect(",")?;
        }
    }

    /// Declares one name, and returns it if it is a variable.
    pub(super) fn init_declarator(&mut self, specifiers: &Specifiers, body: Option<TokenId>) -> Option<Vec<SymbolId>> {
        let start = self.at;
        let base = specifiers.ty.clone().unwrap_or_else(|| TypeKind::Void.into());
        if specifiers.is_auto && self.peek().starts_with(['[', '&']) && self.find(start, start + 2, &["["]).is_some() {
            return self.structured_binding();
        }
        let Declarator { name, mut ty, signature } = self.declarator(base)?;
        if matches!(self.peek(), "asm" | "__asm__" | "__asm") {
            self.at = self.after_group(self.at + 1);
        }
        let Some(name) = name else { return self.bit_field_width().map(|_| Vec::new()) };
        if specifiers.is_typedef {
            self.declare(self.declaring_scope(), name.last, SymbolKind::Type, ty);
            return Some(Vec::new());
        }
        if signature.is_some() {
            self.function(specifiers, Declarator { name: Some(name), ty, signature }, body)?;
            return Some(Vec::new());
        }
        specifiers.ty.as_ref()?;
        ty.qualifiers.constant |= specifiers.is_constexpr;
        let symbol = self.variable(specifiers, &name, ty.clone());
        let initializer = match self.peek() {
            _ if self.eat("=") => Some(self.initializer()?),
            "{" if self.is_cxx() => Some(self.initializer()?),
            "(" if self.is_cxx() => {
                let open = self.at;
                let arguments = self.arguments("(")?;
                Some(self.add_expr(open, ExprKind::Construct(ty.clone(), arguments)))
            }
            _ => None,
        };
        self.skip_attributes();
        self.complete(symbol, specifiers, TokenRange::new(start, self.at), initializer);
        Some(vec![symbol])
    }

    fn bit_field_width(&mut self) -> Option<ExprId> {
        (self.current_record().is_some() && self.eat(":")).then(|| self.conditional())?
    }

    fn variable(&mut self, specifiers: &Specifiers, name: &Name, ty: Type) -> SymbolId {
        let scope = self.declaring_scope();
        let is_global = matches!(self.program[scope].kind, ScopeKind::Namespace(_));
        let earlier = match name.symbol {
            Some(symbol) if name.is_qualified || specifiers.is_extern => Some(symbol),
            _ => self.program[scope].names.get(&name.text).copied().filter(|_| is_global),
        };
        if let Some(earlier) = earlier.filter(|&symbol| self.program[symbol].is_static()) {
            self.program.references[name.last] = Some(earlier);
            if matches!(*ty.kind, TypeKind::Array(_, Some(_))) {
                self.program.symbols[earlier.0].ty = ty;
            }
            return earlier;
        }
        self.note_template(name.last);
        let record = self.current_record();
        let kind = if is_global || specifiers.traits.is_static || specifiers.is_extern || specifiers.thread_local {
            SymbolKind::Static { defined: false, thread_local: specifiers.thread_local }
        } else if record.is_some() {
            SymbolKind::Field { width: self.bit_field_width() }
        } else {
            SymbolKind::Local
        };
        let symbol = self.declare(scope, name.last, kind, ty);
        self.program.symbols[symbol.0].is_template = self.program.is_template_scope(self.scope);
        if let Some(record) = record.filter(|_| self.program[symbol].is_field()) {
            self.program.records[record.0].fields.push(symbol);
        }
        symbol
    }

    /// Records the initialiser, and what it tells about the type.
    fn complete(&mut self, id: SymbolId, specifiers: &Specifiers, declarator: TokenRange, initializer: Option<ExprId>) {
        let only_declares = specifiers.is_extern || self.current_record().is_some();
        let deduced_from = initializer.filter(|_| specifiers.is_auto);
        let deduced = deduced_from.map(|initializer| self.deduce(&self.program[id].ty, initializer));
        let symbol = &mut self.program.symbols[id.0];
        if let SymbolKind::Static { defined, .. } = &mut symbol.kind {
            *defined |= initializer.is_some() || !only_declares;
        }
        if initializer.is_some() || symbol.initializer.is_none() {
            (symbol.declarator, symbol.initializer) = (declarator, initializer);
        }
        symbol.is_constexpr |= specifiers.is_constexpr;
        if let Some(ty) = deduced {
            symbol.ty = ty;
        }
    }

    /// The type of an `auto` variable. It is never spelt, since it may be only roughly right.
    fn deduce(&self, declared: &Type, initializer: ExprId) -> Type {
        let value = self.program.type_of(initializer);
        let found = match &*declared.kind {
            TypeKind::Unknown => value.decayed().qualified(declared.qualifiers),
            TypeKind::Reference(inner) if inner.is_unknown() => value.qualified(inner.qualifiers).reference_to(),
            TypeKind::Pointer(_) if value.decayed().is_pointer() => value.decayed(),
            _ => declared.clone(),
        };
        Type { deduced: true, ..found }
    }

    /// `&`? `[` names `]` initialiser?
    fn structured_binding(&mut self) -> Option<Vec<SymbolId>> {
        let start = self.at;
        let ty = Type { deduced: true, ..self.pointers(Type::unknown()) };
        let names: Vec<_> = self.group("[")?.ids().filter(|&token| self.word(token) != ",").collect();
        let initializer = if self.eat("=") { Some(self.initializer()?) } else { None };
        let symbols: Vec<_> =
            names.iter().map(|&name| self.declare(self.scope, name, SymbolKind::Local, ty.clone())).collect();
        let first = &mut self.program.symbols[symbols.first()?.0];
        (first.declarator, first.initializer) = (TokenRange::new(start, self.at), initializer);
        Some(symbols)
    }
}
