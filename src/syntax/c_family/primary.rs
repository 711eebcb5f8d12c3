//! Expressions that start with a name, a keyword, a literal or a bracket.

use super::reader::Reader;
use crate::preprocess::{TokenId, TokenKind, TokenRange};
use crate::syntax::{ExprId, ExprKind, Type, TypeKind};

impl Reader<'_> {
    pub(super) fn primary(&mut self) -> Option<ExprId> {
        let start = self.at;
        let kind = match (self.kind(start), self.peek()) {
            (TokenKind::Number | TokenKind::Char, _) => {
                self.at += 1;
                ExprKind::Literal
            }
            (TokenKind::String, _) => {
                while self.kind(self.at) == TokenKind::String || self.peek().starts_with("PRI") {
                    self.at += 1;
                }
                ExprKind::Literal
            }
            (_, "(") if self.ahead(1) == "{" => {
                let inside = self.group("(")?;
                ExprKind::Block(self.within(inside, Self::block)?)
            }
            (_, "(") if self.is_fold() => self.fold()?,
            (_, "(") => ExprKind::Paren(self.expression_within("(")?),
            (_, "[") if self.is_cxx() => self.lambda()?,
            _ => self.attempt(Self::keyword_expression).or_else(|| self.named())?,
        };
        Some(self.add_expr(start, kind))
    }

    fn is_fold(&self) -> bool {
        self.is_cxx() && self.ellipsis_of_fold(self.at + 1, self.after_group(self.at)).is_some()
    }

    fn ellipsis_of_fold(&self, start: TokenId, end: TokenId) -> Option<TokenId> {
        let found = self.find(start, end, &["..."])?;
        let is_operator = self.kind(found - 1) == TokenKind::Punctuator && !matches!(self.word(found - 1), ")" | "]");
        let is_operator = (is_operator || matches!(self.word(found - 1), "and" | "or")) && self.word(found + 1) != ">";
        let closes_arguments = self.word(found - 1).starts_with('>') && self.word(found + 1) != ")";
        if is_operator && !closes_arguments { Some(found) } else { self.ellipsis_of_fold(found + 1, end) }
    }

    /// `(` (operand op)? `...` (op operand)? `)`
    fn fold(&mut self) -> Option<ExprKind> {
        let inside = self.group("(")?;
        let ellipsis = self.ellipsis_of_fold(inside.start, inside.end)?;
        let sides = [TokenRange::new(inside.start, ellipsis - 1), TokenRange::new(ellipsis + 2, inside.end)];
        let operands = sides.into_iter().filter(|side| !side.is_empty());
        Some(ExprKind::Opaque(operands.map(|side| self.expression_in(side)).collect()))
    }

    fn keyword_expression(&mut self) -> Option<ExprKind> {
        if self.peek() == "::" && matches!(self.ahead(1), "new" | "delete") {
            self.at += 1;
        }
        let word = self.peek();
        self.at += 1;
        Some(match (word, self.is_cxx()) {
            ("true" | "false" | "nullptr" | "NULL", _) if self.program.lookup(self.scope, word).is_none() => {
                ExprKind::Literal
            }
            ("this", true) => ExprKind::This,
            ("sizeof", _) if !self.eat("...") => self.size_of()?,
            (
                "sizeof" | "_Alignof" | "alignof" | "__alignof__" | "__alignof" | "offsetof" | "__builtin_offsetof",
                _,
            )
            | ("noexcept", true) => {
                self.group("(").map(|inside| self.resolve_names_in(inside))?;
                ExprKind::Unevaluated
            }
            ("__builtin_bit_cast", true) => {
                let inside = self.group("(")?;
                let comma = self.find(inside.start, inside.end, &[","])?;
                let ty = self.type_in(TokenRange::new(inside.start, comma));
                ExprKind::Cast(ty, self.expression_in(TokenRange::new(comma + 1, inside.end)))
            }
            ("requires", true) => {
                self.group("(");
                self.group("{").map(|_| ExprKind::Unevaluated)?
            }
            (_, true) if is_built_in_trait(word) => self.group("(").map(|_| ExprKind::Unevaluated)?,
            ("static_cast" | "reinterpret_cast" | "const_cast" | "dynamic_cast", true) => {
                let end = self.after_angles(self.at)?;
                let inside = TokenRange::new(self.at + 1, if self.word(end - 1) == ">>" { end } else { end - 1 });
                self.resolve_names_in(inside);
                let ty = self.type_in(inside);
                self.at = end;
                let operand = self.expression_within("(")?;
                if word == "dynamic_cast" { ExprKind::HostFeature } else { ExprKind::Cast(ty, operand) }
            }
            ("typeid", true) => self.group("(").map(|_| ExprKind::HostFeature)?,
            ("throw", true) => ExprKind::Throw(self.attempt(Self::assignment)),
            ("new", true) => self.allocation()?,
            ("delete", true) => {
                self.group("[");
                ExprKind::Heap(None, vec![self.unary()?])
            }
            _ => return None,
        })
    }

    fn size_of(&mut self) -> Option<ExprKind> {
        let named =
            self.attempt(|reader| reader.group("(").and_then(|inside| reader.within(inside, Self::unambiguous_type)));
        named.map(ExprKind::SizeOfType).or_else(|| self.nested(Self::unary).map(ExprKind::SizeOf))
    }

    /// (`(` placement `)`)? type (`[` length `]`)* initialiser?
    fn allocation(&mut self) -> Option<ExprKind> {
        let mut parts = if self.peek() == "(" { self.arguments("(")? } else { Vec::new() };
        let base = self.specifiers()?.ty?;
        let mut ty = self.pointers(base);
        while let Some(length) = self.expression_within("[") {
            parts.push(length);
            ty = TypeKind::Array(ty, None).into();
        }
        if let open @ ("(" | "{") = self.peek() {
            parts.extend(self.arguments(open)?);
        }
        Some(ExprKind::Heap(Some(ty), parts))
    }

    /// A name, or a type with the arguments of a temporary.
    fn named(&mut self) -> Option<ExprKind> {
        let ty = if self.is_cxx() && self.starts_with_specifier() {
            let ty = self.specifiers()?.ty?;
            // `decltype(x)::value`
            if ty.is_unknown() && !matches!(self.peek(), "(" | "{") {
                return Some(ExprKind::Unevaluated).filter(|_| self.word(self.at - 1) != "auto");
            }
            ty
        } else {
            let name = self.name()?;
            match self.known_type(&name) {
                Some(ty) => ty,
                None if self.is_cxx() && name.symbol.is_none() && self.peek() == "{" => Type::unknown(),
                None => return Some(ExprKind::Name(name.last)),
            }
        };
        let arguments = self.arguments(if self.peek() == "{" { "{" } else { "(" })?;
        Some(ExprKind::Construct(ty, arguments))
    }
}

/// These take types, and give a constant.
fn is_built_in_trait(word: &str) -> bool {
    const TRAITS: &str = "same same_as base_of class enum union pod empty abstract final aggregate polymorphic trivial \
        trivially_copyable standard_layout literal_type constructible assignable convertible trivially_assignable \
        trivially_constructible nothrow_constructible nothrow_assignable";
    word.strip_prefix("__is_").is_some_and(|rest| TRAITS.split_whitespace().any(|known| known == rest))
}
