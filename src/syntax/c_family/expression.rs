//! Expressions with operators.

use super::reader::Reader;
use crate::preprocess::{TokenId, TokenKind, TokenRange};
use crate::syntax::{BinaryOp, Designator, Expr, ExprId, ExprKind, UnaryOp};

fn binary_operator(word: &str, is_cxx: bool) -> Option<(BinaryOp, u8)> {
    use BinaryOp::*;
    Some(match word {
        "||" | "or" => (Or, 1),
        "&&" | "and" => (And, 2),
        "|" | "bitor" => (BitOr, 3),
        "^" | "xor" => (BitXor, 4),
        "&" | "bitand" => (BitAnd, 5),
        "==" => (Equal, 6),
        "!=" | "not_eq" => (NotEqual, 6),
        "<" => (Less, 7),
        "<=" => (LessEqual, 7),
        ">" => (Greater, 7),
        ">=" => (GreaterEqual, 7),
        "<=>" if is_cxx => (Other, 8),
        "<<" => (Shl, 9),
        ">>" => (Shr, 9),
        "+" => (Add, 10),
        "-" => (Sub, 10),
        "*" => (Mul, 11),
        "/" => (Div, 11),
        "%" => (Rem, 11),
        ".*" | "->*" => (Other, 12),
        _ => return None,
    })
}

impl Reader<'_> {
    /// The expression that fills `range`, read or not.
    pub(super) fn expression_in(&mut self, range: TokenRange) -> ExprId {
        self.within(range, Self::expression).unwrap_or_else(|| self.unread(range))
    }

    /// Steps over the bracket `open` and returns the expression in it.
    pub(super) fn expression_within(&mut self, open: &str) -> Option<ExprId> {
        self.group(open).map(|inside| self.expression_in(inside))
    }

    pub(super) fn unread(&mut self, range: TokenRange) -> ExprId {
        let names = self.resolve_names_in(range);
        self.program.exprs.push(Expr { kind: ExprKind::Unread(names), range });
        ExprId(self.program.exprs.len() - 1)
    }

    pub(super) fn expression(&mut self) -> Option<ExprId> {
        let start = self.at;
        let mut left = self.assignment()?;
        while self.eat(",") {
            let right = self.assignment()?;
            left = self.add_expr(start, ExprKind::Binary(BinaryOp::Comma, left, right));
        }
        Some(left)
    }

    pub(super) fn assignment(&mut self) -> Option<ExprId> {
        self.nested(|reader| {
            let start = reader.at;
            let left = reader.conditional()?;
            let op = match reader.peek().strip_suffix('=') {
                Some("") => None,
                Some(word) => Some(binary_operator(word, false)?.0),
                None => return Some(left),
            };
            reader.at += 1;
            let right = reader.initializer()?;
            Some(reader.add_expr(start, ExprKind::Assign(op, left, right)))
        })
    }

    pub(super) fn conditional(&mut self) -> Option<ExprId> {
        let start = self.at;
        let condition = self.binary(1)?;
        if !self.eat("?") {
            return Some(condition);
        }
        let yes = self.expression()?;
        self.expect(":")?;
        let no = self.assignment()?;
        Some(self.add_expr(start, ExprKind::Conditional(condition, yes, no)))
    }

    fn binary(&mut self, lowest: u8) -> Option<ExprId> {
        let start = self.at;
        let mut left = self.unary()?;
        while let Some((op, level)) = binary_operator(self.peek(), self.is_cxx()).filter(|found| found.1 >= lowest) {
            self.at += 1;
            let right = self.binary(level + 1)?;
            left = self.add_expr(start, ExprKind::Binary(op, left, right));
        }
        Some(left)
    }

    pub(super) fn unary(&mut self) -> Option<ExprId> {
        self.eat("__extension__");
        let start = self.at;
        let op = match self.peek() {
            "+" => UnaryOp::Plus,
            "-" => UnaryOp::Minus,
            "!" => UnaryOp::Not,
            "not" if self.program.lookup(self.scope, "not").is_none() => UnaryOp::Not,
            "~" => UnaryOp::Complement,
            "*" => UnaryOp::Dereference,
            "&" => UnaryOp::Address,
            "__real__" | "__real" => UnaryOp::Real,
            "__imag__" | "__imag" => UnaryOp::Imaginary,
            word @ ("++" | "--") => {
                self.at += 1;
                let operand = self.nested(Self::unary)?;
                return Some(self.add_expr(start, step(word, false, operand)));
            }
            _ => return self.attempt(Self::cast).or_else(|| self.postfix()),
        };
        self.at += 1;
        let operand = self.nested(Self::unary)?;
        // `&Class::field` is a pointer to a member, and uses no object.
        if let ExprKind::Name(name) = self.program[operand].kind
            && (self.word(start), self.word(name - 1)) == ("&", "::")
        {
            self.program.references[name] =
                self.program.references[name].filter(|&named| !self.program[named].is_field());
        }
        Some(self.add_expr(start, ExprKind::Unary(op, operand)))
    }

    /// `(` type `)` unary
    fn cast(&mut self) -> Option<ExprId> {
        let start = self.at;
        let inside = self.group("(")?;
        let operand_follows = !matches!(self.kind(self.at), TokenKind::Punctuator | TokenKind::End)
            && binary_operator(self.peek(), true).is_none();
        let is_lone_name = inside.end == inside.start + 1 && self.kind(inside.start) == TokenKind::Identifier;
        let must_be_type =
            operand_follows || self.peek() == "{" || (is_lone_name && self.word(inside.start).ends_with("_t"));
        let ty = self.within(inside, if must_be_type { Self::type_name } else { Self::unambiguous_type })?;
        if self.peek() == "{" {
            let list = self.initializer()?;
            let literal = self.add_expr(start, ExprKind::CompoundLiteral(ty, list));
            return self.postfix_operators(start, literal);
        }
        let operand = self.nested(Self::unary)?;
        Some(self.add_expr(start, ExprKind::Cast(ty, operand)))
    }

    fn postfix(&mut self) -> Option<ExprId> {
        let start = self.at;
        let operand = self.primary()?;
        self.postfix_operators(start, operand)
    }

    fn postfix_operators(&mut self, start: TokenId, mut operand: ExprId) -> Option<ExprId> {
        loop {
            let kind = match self.peek() {
                "[" => ExprKind::Index(operand, self.expression_within("[")?),
                "(" if self.names_fortran_array(operand) => self.fortran_element(start, operand)?,
                "(" => ExprKind::Call(operand, self.arguments("(")?),
                "." | "->" => self.member(operand)?,
                word @ ("++" | "--") if self.eat(word) => step(word, true, operand),
                _ => return Some(operand),
            };
            operand = self.add_expr(start, kind);
        }
    }

    fn names_fortran_array(&self, expr: ExprId) -> bool {
        let program = &self.program;
        program.unit.is_from_fortran()
            && program.variable(expr).is_some_and(|array| program.is_view(&program[array].ty))
    }

    /// Reads `a(i, j)` as `a[j][i]`. A row has no text of its own, so it has the element's.
    fn fortran_element(&mut self, start: TokenId, array: ExprId) -> Option<ExprKind> {
        let subscripts = self.arguments("(")?;
        let (&first, rest) = subscripts.split_first()?;
        let row =
            rest.iter().rev().fold(array, |rows, &subscript| self.add_expr(start, ExprKind::Index(rows, subscript)));
        Some(ExprKind::Index(row, first))
    }

    fn member(&mut self, base: ExprId) -> Option<ExprKind> {
        let arrow = self.peek() == "->";
        self.at += 1;
        let is_template = self.is_cxx() && self.eat("template");
        let after_name = self.after_angles(self.at + 1).unwrap_or(self.at + 1);
        if self.is_cxx() && (matches!(self.peek(), "operator" | "~" | "::") || self.word(after_name) == "::") {
            let name = self.name()?.last;
            self.program.references[name] = None;
            return Some(ExprKind::Member { base, arrow, name });
        }
        let name = self.identifier()?;
        if self.after_angles(self.at).is_some_and(|end| self.word(end) == "(") {
            let is_known = is_template || self.template_names.contains(self.word(name));
            let is_field = self.program.member_type(&self.program.type_of(base), name).is_some_and(|ty| ty.is_scalar());
            if !is_field {
                self.template_arguments(self.word(name), None, is_known, false);
            }
        }
        if matches!(self.program.kind_of(base), ExprKind::This) {
            self.resolve_own_member(name);
        } else if self.is_cxx() && self.program.variable(base).is_some() {
            let member = self.program.member_of(base, arrow, name);
            self.program.references[name] = member.filter(|&member| self.program[member].is_static());
        }
        Some(ExprKind::Member { base, arrow, name })
    }

    /// The comma-separated list inside the bracket `open`.
    pub(super) fn arguments(&mut self, open: &str) -> Option<Vec<ExprId>> {
        let inside = self.group(open)?;
        let list = self.within(inside, |reader| {
            let mut arguments = Vec::new();
            while !reader.is_done() {
                arguments.push(reader.list_entry()?);
                reader.eat("...");
                if !reader.is_done() {
                    reader.expect(",")?;
                }
            }
            Some(arguments)
        });
        Some(list.unwrap_or_else(|| vec![self.unread(inside)]))
    }

    /// (designator+ `=`)? initialiser
    fn list_entry(&mut self) -> Option<ExprId> {
        let start = self.at;
        let mut designators = Vec::new();
        loop {
            if self.eat(".") {
                designators.push(Designator::Field(self.identifier()?));
            } else if self.peek() == "[" && matches!(self.word(self.after_group(self.at)), "=" | "." | "[") {
                designators.push(Designator::Element(self.expression_within("[")?));
            } else {
                break;
            }
        }
        if designators.is_empty() {
            return self.initializer();
        }
        self.eat("=");
        let value = self.initializer()?;
        Some(self.add_expr(start, ExprKind::Designated(designators, value)))
    }

    pub(super) fn initializer(&mut self) -> Option<ExprId> {
        let start = self.at;
        if self.peek() != "{" {
            return self.assignment();
        }
        let entries = self.nested(|reader| reader.arguments("{"))?;
        Some(self.add_expr(start, ExprKind::List(entries)))
    }
}

fn step(word: &str, postfix: bool, operand: ExprId) -> ExprKind {
    ExprKind::Step { op: if word == "++" { BinaryOp::Add } else { BinaryOp::Sub }, postfix, operand }
}
