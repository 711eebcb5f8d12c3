//! The specifiers that start a declaration or a type.

use super::names::Name;
use super::reader::Reader;
use crate::preprocess::{TokenId, TokenKind, TokenRange};
use crate::syntax::{
    ExprKind, FunctionTraits, Number, Qualifiers, ScopeId, ScopeKind, SymbolKind, Type, TypeKind, library,
};

#[derive(Clone, Default)]
pub struct Specifiers {
    pub start: TokenId,
    /// `None` before a constructor, a destructor or a conversion.
    pub ty: Option<Type>,
    pub is_auto: bool,
    pub is_typedef: bool,
    pub is_extern: bool,
    pub is_friend: bool,
    pub is_constexpr: bool,
    pub thread_local: bool,
    pub traits: FunctionTraits,
}

impl Reader<'_> {
    pub(super) fn qualifier(&mut self, qualifiers: &mut Qualifiers) -> bool {
        match self.peek() {
            "const" | "__const" | "__const__" => qualifiers.constant = true,
            "volatile" | "__volatile__" => qualifiers.volatile = true,
            "__restrict" | "__restrict__" => qualifiers.restrict = true,
            "restrict" if !self.is_cxx() => qualifiers.restrict = true,
            _ => return false,
        }
        self.at += 1;
        true
    }

    fn storage_word(&mut self, found: &mut Specifiers) -> bool {
        match (self.peek(), self.is_cxx()) {
            ("typedef", _) => found.is_typedef = true,
            ("extern", _) => found.is_extern = true,
            ("static", _) => found.traits.is_static = true,
            ("inline" | "__inline" | "__inline__" | "__forceinline__", _) => found.traits.is_inline = true,
            ("thread_local" | "_Thread_local" | "__thread", _) => found.thread_local = true,
            ("__host__" | "__device__" | "__global__", _) => found.traits.is_marked = true,
            ("virtual", true) => found.traits.is_virtual = true,
            ("friend", true) => found.is_friend = true,
            ("constexpr" | "consteval", true) => found.is_constexpr = true,
            ("explicit", true) if self.ahead(1) == "(" => self.at = self.after_group(self.at + 1) - 1,
            ("register" | "_Noreturn", _) | ("auto", false) | ("mutable" | "explicit" | "constinit", true) => {}
            _ => return false,
        }
        self.at += 1;
        true
    }

    /// Whether `token` is a keyword of a number type. In C, `complex` is one beside `float` or `double`.
    fn is_number_word(&self, token: TokenId) -> bool {
        let is_float = |token| matches!(self.word(token), "float" | "double" | "long");
        match self.word(token) {
            "complex" if !self.is_cxx() && self.program.lookup(self.scope, "complex").is_none() => {
                is_float(token + 1) || is_float(token.saturating_sub(1))
            }
            "bool" => self.program.lookup(self.scope, "bool").is_none() && self.word(token + 1) != ";",
            "void" | "char" | "short" | "int" | "long" | "float" | "double" | "signed" | "unsigned" => true,
            "_Bool" | "__int128" | "_Float16" | "_Complex" | "__complex__" | "__signed__" => true,
            _ => false,
        }
    }

    /// Whether a keyword that only a declaration or a type can start with is next.
    pub(super) fn starts_with_specifier(&mut self) -> bool {
        let start = self.at;
        let found = self.qualifier(&mut Qualifiers::default())
            || self.storage_word(&mut Specifiers::default())
            || self.is_number_word(start)
            || self.is_type_keyword();
        self.at = start;
        found
    }

    fn is_type_keyword(&self) -> bool {
        match self.peek() {
            "struct" | "union" | "enum" | "__typeof__" | "__typeof" | "__auto_type" | "_Atomic" => true,
            "typeof" => self.program.lookup(self.scope, "typeof").is_none(),
            "class" | "typename" | "decltype" | "__decltype" | "auto" => self.is_cxx(),
            _ => false,
        }
    }

    pub(super) fn specifiers(&mut self) -> Option<Specifiers> {
        self.skip_attributes();
        let mut found = Specifiers { start: self.at, ..Specifiers::default() };
        let mut qualifiers = Qualifiers::default();
        let mut number_words = Vec::new();
        loop {
            self.skip_attributes();
            if self.qualifier(&mut qualifiers) || self.storage_word(&mut found) {
                continue;
            }
            if self.is_number_word(self.at) {
                number_words.push(self.at);
                self.at += 1;
            } else if self.is_cxx() && found.ty.as_ref().is_some_and(Type::is_unknown) && self.eat("auto") {
                // The name before it was a concept's.
                (found.is_auto, found.ty) = (true, Some(Type::unknown()));
            } else if found.ty.is_some() || !number_words.is_empty() {
                break;
            } else if self.is_type_keyword() {
                found.is_auto = matches!(self.peek(), "auto" | "__auto_type");
                found.ty = Some(self.keyword_type()?);
            } else if self.starts_name() && !self.starts_special_member() {
                let name = self.name()?;
                found.ty = Some(self.named_type(&name)?);
            } else {
                break;
            }
        }
        if let (Some(&first), Some(&last)) = (number_words.first(), number_words.last()) {
            let ty = number_type(&number_words.iter().map(|&token| self.word(token)).collect::<Vec<_>>());
            if matches!(*ty.kind, TypeKind::Complex(_)) {
                self.mention(TokenRange::new(first, last + 1), &ty);
            }
            found.ty = Some(ty);
        }
        found.ty = found.ty.map(|ty| ty.qualified(qualifiers));
        Some(found)
    }

    /// Whether the name ahead is that of a constructor, a destructor or a conversion.
    fn starts_special_member(&mut self) -> bool {
        let start = self.at;
        let name = self.name().filter(|_| self.is_cxx() && self.peek() == "(" && self.ahead(1) != "*");
        self.at = start;
        name.is_some_and(|name| {
            let owner = if name.is_qualified { name.owner } else { Some(self.declaring_scope()) };
            let is_class = |scope: ScopeId| match self.program[scope].kind {
                ScopeKind::Record(record) => self.program[record].tag.as_ref() == Some(&name.text),
                _ => false,
            };
            name.text.starts_with('~') || self.word(name.last) == "operator" || owner.is_some_and(is_class)
        })
    }

    fn keyword_type(&mut self) -> Option<Type> {
        let start = self.at;
        match self.peek() {
            "struct" | "union" | "class" => return self.record(),
            "enum" => return self.enumeration(),
            _ => self.at += 1,
        }
        let ty = match self.word(start) {
            "auto" | "__auto_type" => return Some(Type::unknown()),
            "typename" if self.peek() == "decltype" => self.keyword_type()?,
            "typename" => self.name().map(|_| Type::unknown())?,
            "_Atomic" => self.group("(").map_or_else(|| self.type_name(), |_| Some(Type::unknown()))?,
            _ => {
                let inside = self.group("(")?;
                let named = self.within(inside, |reader| reader.unambiguous_type());
                let ty = named.unwrap_or_else(|| self.declared_type(inside));
                if self.is_cxx() && self.eat("::") { self.name().map(|_| Type::unknown())? } else { ty }
            }
        };
        Some(Type { written: Some(TokenRange::new(start, self.at)), ..ty })
    }

    /// The type of `decltype(inside)`. Only a plain name shows whether it is a reference.
    fn declared_type(&mut self, inside: TokenRange) -> Type {
        let expr = self.expression_in(inside);
        self.program.type_operands.insert(inside.start, expr);
        match self.program[expr].kind {
            ExprKind::Name(name) => {
                self.program.references[name].map_or_else(Type::unknown, |s| self.program[s].ty.clone())
            }
            _ if self.is_cxx() => Type::unknown(),
            _ => self.program.type_of(expr),
        }
    }

    /// The type that `name` is known to name.
    pub(super) fn known_type(&mut self, name: &Name) -> Option<Type> {
        let ty = match name.symbol {
            Some(symbol) if self.program[symbol].kind == SymbolKind::Type => self.program[symbol].ty.clone(),
            Some(_) => return None,
            None if self.program.unit.is_from_fortran() && self.word(name.range.start) == "fortran" => {
                self.fortran_type(name)?
            }
            None if name.is_qualified && !matches!(self.word(name.range.start), "std" | "::") => return None,
            None => library::system_type(&name.text).or_else(|| {
                let comma = |all: TokenRange| self.find(all.start, all.end, &[","]);
                let first = |all: TokenRange| TokenRange::new(all.start, comma(all).unwrap_or(all.end));
                let argument = name.arguments.map(first).and_then(|first| self.within(first, Self::type_name));
                let is_class =
                    library::is_standard_class(&name.text) && (name.is_qualified || name.arguments.is_some());
                is_class.then(|| TypeKind::Library(name.text.clone(), argument).into())
            })?,
        };
        Some(Type { written: Some(name.range), ..ty })
    }

    /// A complex number, an aliased scalar, or a view of an array, which counts as a pointer to arrays of unknown length.
    fn fortran_type(&mut self, name: &Name) -> Option<Type> {
        let all = match (&*name.text, name.arguments) {
            ("complex4", _) => return Some(TypeKind::Complex(Number::FLOAT).into()),
            ("complex8", _) => return Some(TypeKind::Complex(Number::DOUBLE).into()),
            ("Aliased", Some(all)) => {
                let aliased = Qualifiers { aliased: true, ..Qualifiers::default() };
                return Some(self.within(all, Self::type_name)?.qualified(aliased));
            }
            ("Array" | "Strided" | "AliasedArray" | "AliasedStrided" | "Section", Some(all)) => all,
            _ => return None,
        };
        let comma = self.find(all.start, all.end, &[","])?;
        let element = self.within(TokenRange::new(all.start, comma), Self::type_name)?;
        let rows =
            (1..self.word(comma + 1).parse().ok()?).fold(element, |row, _: u8| TypeKind::Array(row, None).into());
        let mut view = rows.pointer_to();
        view.qualifiers.restrict = matches!(&*name.text, "Array" | "Strided");
        Some(view)
    }

    fn named_type(&mut self, name: &Name) -> Option<Type> {
        let unknown = || name.symbol.is_none().then(|| Type { written: Some(name.range), ..Type::unknown() });
        self.known_type(name).or_else(unknown)
    }

    /// specifiers abstract-declarator
    pub(super) fn type_name(&mut self) -> Option<Type> {
        let base = self.specifiers()?.ty?;
        let declarator = self.declarator(base)?;
        declarator.name.is_none().then_some(declarator.ty)
    }

    /// The type that fills `range`, read or not.
    pub(super) fn type_in(&mut self, range: TokenRange) -> Type {
        self.within(range, Self::type_name).unwrap_or_else(Type::unknown)
    }

    /// A type that cannot be an expression.
    pub(super) fn unambiguous_type(&mut self) -> Option<Type> {
        let start = self.at;
        let is_sure = self.starts_with_specifier()
            || self.name().is_some_and(|name| {
                let ends_in_pointer = matches!(self.word(self.end - 1), "*" | "&" | "const");
                let is_array_pointer = self.peek() == "(" && self.ahead(1) == "*" && self.ahead(2) == ")";
                self.known_type(&name).is_some() || (name.symbol.is_none() && (ends_in_pointer || is_array_pointer))
            });
        self.at = start;
        let ty = if is_sure && self.kind(start) != TokenKind::Number { self.type_name()? } else { return None };
        (!ty.is_function()).then_some(ty)
    }
}

fn number_type(words: &[&str]) -> Type {
    let has = |word| words.contains(&word);
    let longs = words.iter().filter(|&&word| word == "long").count();
    let is_complex = has("_Complex") || has("__complex__") || has("complex");
    let signed = !has("unsigned");
    let number = match () {
        () if has("void") => return TypeKind::Void.into(),
        () if has("bool") || has("_Bool") => Number::BOOL,
        () if has("_Float16") => Number::HALF,
        () if has("float") => Number::FLOAT,
        () if has("double") && longs > 0 => Number::LONG_DOUBLE,
        () if has("double") || is_complex => Number::DOUBLE,
        () if words == ["char"] => Number::CHAR,
        () if has("char") => Number::integer(1, signed),
        () if has("short") => Number::integer(2, signed),
        () if has("__int128") => Number::integer(16, signed),
        () if longs > 1 => {
            Number { name: if signed { "long long" } else { "unsigned long long" }, ..Number::integer(8, signed) }
        }
        () => Number::integer(if longs > 0 { 8 } else { 4 }, signed),
    };
    if is_complex { TypeKind::Complex(number).into() } else { number.into() }
}
