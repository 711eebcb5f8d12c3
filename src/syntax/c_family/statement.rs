//! Statements.

use super::reader::Reader;
use crate::directive::Association;
use crate::preprocess::{TokenKind, TokenRange};
use crate::syntax::{ExprKind, Stmt, StmtId, StmtKind, Type};

impl Reader<'_> {
    pub(super) fn block(&mut self) -> Option<StmtId> {
        let start = self.at;
        let inside = self.group("{")?;
        let items = self.in_block(|reader| {
            reader.within(inside, |reader| {
                Some(std::iter::from_fn(|| (!reader.is_done()).then(|| reader.statement())).collect())
            })
        })?;
        Some(self.add_stmt(start, StmtKind::Block(items)))
    }

    /// Always moves on: what is no statement is left unread up to the next semicolon or block.
    fn statement(&mut self) -> StmtId {
        let start = self.at;
        self.attempt(|reader| reader.nested(Self::try_statement)).unwrap_or_else(|| {
            let mut rest = (start + 1..self.end).take_while(|&token| self.word(token - 1) != ";");
            let limit = rest.find(|&token| matches!(self.kind(token), TokenKind::Pragma(_))).unwrap_or(self.end);
            let end = self.find(start, limit, &[";", "{"]).map_or(limit, |stop| self.after_group(stop)).min(self.end);
            let expr = self.unread(TokenRange::new(start, end));
            self.at = end;
            self.add_stmt(start, StmtKind::Expr(expr))
        })
    }

    /// The body of a control statement. Labels and standalone directives join the statement after them.
    fn substatement(&mut self) -> Option<StmtId> {
        let start = (!self.is_done()).then_some(self.at)?;
        let first = self.in_block(Self::statement);
        if !matches!(self.program[first].kind, StmtKind::Label) {
            return Some(first);
        }
        let rest = self.nested(Self::substatement)?;
        Some(self.add_stmt(start, StmtKind::Block(vec![first, rest])))
    }

    fn try_statement(&mut self) -> Option<StmtId> {
        let start = self.at;
        if matches!(self.kind(start), TokenKind::Pragma(_)) {
            return self.pragma();
        }
        self.skip_attributes();
        let kind = match self.peek() {
            "{" => return self.block(),
            "if" | "switch" | "while" | "for" | "do" => self.in_block(Self::control)?,
            "try" if self.is_cxx() && self.eat("try") => self.handled_block()?,
            "asm" | "__asm__" | "__asm" => self.assembly()?,
            "break" | "continue" | "goto" | "return" | ";" => self.jump()?,
            "case" => {
                self.at += 1;
                self.conditional()?;
                self.at = self.find(self.at, self.end, &[":"])? + 1;
                StmtKind::Label
            }
            _ if self.kind(self.at) == TokenKind::Identifier && self.ahead(1) == ":" => {
                self.at += 2;
                StmtKind::Label
            }
            _ => self.simple_statement()?,
        };
        Some(self.add_stmt(start, kind))
    }

    /// A declaration or an expression, with its semicolon.
    fn simple_statement(&mut self) -> Option<StmtKind> {
        if self.starts_declaration()
            && let Some(variables) = self.attempt(|reader| reader.declaration(None, false))
        {
            return Some(StmtKind::Declaration(variables));
        }
        let expr = self.expression()?;
        self.expect(";").map(|()| StmtKind::Expr(expr))
    }

    fn starts_declaration(&mut self) -> bool {
        let is_keyword =
            matches!(self.peek(), "_Static_assert" | "static_assert") || (self.is_cxx() && self.peek() == "using");
        if is_keyword || self.starts_with_specifier() {
            return true;
        }
        let start = self.at;
        let is_operator = matches!(self.peek(), "sizeof" | "__real__" | "__real" | "__imag__" | "__imag")
            || (self.is_cxx() && matches!(self.peek(), "delete" | "new" | "throw" | "this" | "not"));
        let found = self.name().filter(|_| !is_operator).is_some_and(|name| {
            if name.symbol.is_some() || self.known_type(&name).is_some() {
                return self.known_type(&name).is_some();
            }
            let is_pointer = matches!(self.peek(), "*" | "&" | "&&");
            self.pointers(Type::unknown());
            let is_array_pointer =
                self.peek() == "(" && self.ahead(1) == "*" && self.word(self.after_group(self.at)) == "[";
            let ends_declarator = matches!(self.ahead(1), "=" | ";" | "," | "[" | ":" | "{" | "(");
            is_array_pointer || (self.kind(self.at) == TokenKind::Identifier && (!is_pointer || ends_declarator))
        });
        self.at = start;
        found
    }

    fn jump(&mut self) -> Option<StmtKind> {
        let keyword = self.peek();
        self.at += 1;
        let kind = match keyword {
            ";" => return Some(StmtKind::Empty),
            "break" => StmtKind::Break,
            "continue" => StmtKind::Continue,
            "goto" => StmtKind::Goto(self.identifier()?),
            _ => {
                let value = TokenRange::new(self.at, self.find(self.at, self.end, &[";"])?);
                self.at = value.end;
                let list = if self.word(value.start) == "{" { self.within(value, Self::initializer) } else { None };
                StmtKind::Return(list.or_else(|| (!value.is_empty()).then(|| self.expression_in(value))))
            }
        };
        self.expect(";").map(|()| kind)
    }

    fn control(&mut self) -> Option<StmtKind> {
        let keyword = self.peek();
        self.at += 1;
        if keyword == "do" {
            let body = self.substatement()?;
            self.expect("while")?;
            let condition = self.group("(").map(|inside| self.head_part(inside))?;
            return self.expect(";").map(|()| StmtKind::DoWhile { body, condition });
        }
        self.eat("constexpr");
        let inside = self.group("(")?;
        let head = self.head(inside);
        let range =
            (keyword == "for" && head.len() == 1).then(|| self.find(inside.start, inside.end, &[":"])).flatten();
        if let Some(colon) = range {
            let range = self.head_part(TokenRange::new(colon + 1, inside.end));
            let variable = self.head_part(TokenRange::new(inside.start, colon));
            self.deduce_element(variable, range);
            return Some(StmtKind::RangeFor { variable, range, body: self.substatement()? });
        }
        let head: Vec<_> = head.into_iter().map(|part| self.head_part(part)).collect();
        let body = self.substatement()?;
        Some(match keyword {
            "if" => {
                let otherwise = if self.eat("else") { Some(self.substatement()?) } else { None };
                StmtKind::If { head, then: body, otherwise }
            }
            "switch" => StmtKind::Switch { head, body },
            "for" => StmtKind::Loop { head: head.try_into().ok()?, body },
            _ => {
                let [before, after] = [inside.start, inside.end].map(|at| self.head_part(TokenRange::new(at, at)));
                StmtKind::Loop { head: [before, *head.first()?, after], body }
            }
        })
    }

    /// The parts of `inside` between its semicolons.
    fn head(&self, inside: TokenRange) -> Vec<TokenRange> {
        let mut parts = Vec::new();
        let mut start = inside.start;
        while let Some(semicolon) = self.find(start, inside.end, &[";"]) {
            parts.push(TokenRange::new(start, semicolon));
            start = semicolon + 1;
        }
        parts.push(TokenRange::new(start, inside.end));
        parts
    }

    /// A declaration or an expression without a semicolon.
    fn head_part(&mut self, range: TokenRange) -> StmtId {
        let declared = self.within(range, |reader| {
            let specifiers = reader.starts_declaration().then(|| reader.specifiers())??;
            let mut variables = reader.init_declarator(&specifiers, None)?;
            while reader.eat(",") {
                variables.extend(reader.init_declarator(&specifiers, None)?);
            }
            Some(variables)
        });
        let kind = match declared {
            Some(variables) => StmtKind::Declaration(variables),
            None if range.is_empty() => StmtKind::Empty,
            None => StmtKind::Expr(self.expression_in(range)),
        };
        self.program.stmts.push(Stmt { kind, range });
        StmtId(self.program.stmts.len() - 1)
    }

    /// Gives the `auto` variable of a range-based loop its type.
    fn deduce_element(&mut self, variable: StmtId, range: StmtId) {
        let &[variable] = self.program.declared_by(variable) else { return };
        let StmtKind::Expr(range) = self.program[range].kind else { return };
        let element = self.program.type_of(range).element();
        let declared = &mut self.program.symbols[variable.0].ty;
        if declared.is_unknown() && declared.object().written.is_none() {
            let element = element.unwrap_or_else(Type::unknown).qualified(declared.object().qualifiers);
            *declared =
                Type { deduced: true, ..if declared.is_reference() { element.reference_to() } else { element } };
        }
    }

    /// `asm` qualifier* `(` text (`:` (constraint `(` operand `)`),*)* `)` `;`
    fn assembly(&mut self) -> Option<StmtKind> {
        let start = self.at;
        self.at = self.find(start, self.end, &["("])?;
        let inside = self.group("(")?;
        let (mut operands, mut from) = (Vec::new(), inside.start);
        while let Some(open) = self.find(from, inside.end, &["("]) {
            from = self.after_group(open);
            operands.push(self.expression_in(TokenRange::new(open + 1, from - 1)));
        }
        let expr = self.add_expr(start, ExprKind::Opaque(operands));
        self.expect(";").map(|()| StmtKind::Expr(expr))
    }

    /// block (`catch` `(` parameter `)` block)*
    pub(super) fn handled_block(&mut self) -> Option<StmtKind> {
        let mut blocks = vec![self.block()?];
        while self.eat("catch") {
            let inside = self.group("(")?;
            blocks.push(self.in_block(|reader| {
                reader.within(inside, Self::parameters);
                reader.block()
            })?);
        }
        Some(StmtKind::Try(blocks))
    }

    fn pragma(&mut self) -> Option<StmtId> {
        let start = self.at;
        self.at += 1;
        let Some(index) = self.place_directive(start) else {
            let applies =
                matches!(self.peek(), "for" | "while" | "do") || matches!(self.kind(self.at), TokenKind::Pragma(_));
            let body = applies.then(|| self.statement());
            return Some(self.add_stmt(start, StmtKind::Pragma(body)));
        };
        let has_body = matches!(self.program.directives[index].association(), Association::Block | Association::Loop);
        let body = if has_body { self.substatement() } else { None };
        let stmt = self.add_stmt(start, StmtKind::Directive(index, body));
        self.program.sites.get_mut(&index)?.stmt = Some(stmt);
        Some(stmt)
    }
}
