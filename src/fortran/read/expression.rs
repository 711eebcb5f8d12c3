//! Expressions, through tree-sitter-fortran, and the type specifications that they hold and stand in.
//!
//! The grammar sees one placeholder for each name and literal, so no name is taken for a keyword. It gives the nesting;
//! operators are regrouped here, because it joins `a**b**c` from the left and binds signs too tightly.

use std::cell::RefCell;
use std::collections::{HashMap, VecDeque};
use std::rc::Rc;

use tree_sitter::{Node, Parser};

use super::cursor::{Cursor, find, split};
use super::phrase::Phrase;
use super::tree::{Argument, Class, Control, Expr, ExprKind, KindSpec, TypeSpec};
use crate::fortran::error::{Result, unreadable};
use crate::fortran::prescan::{Token, TokenKind, span_of};
use crate::source::Span;

const LONGEST: usize = 50_000;
const DEEPEST: usize = 200;

thread_local! {
    static PARSER: RefCell<Parser> = RefCell::new({
        let mut parser = Parser::new();
        parser.set_language(&tree_sitter_fortran::LANGUAGE.into()).expect("the grammar suits the library");
        parser
    });
}

/// Also reads a triplet or `*`. `whole` is blamed if there are no tokens.
pub fn parse(tokens: &[Token], whole: Span) -> Result<Expr> {
    match tokens {
        [] => Err(unreadable(whole, "statement: an expression is missing")),
        [only] if only.kind != TokenKind::Operator => Ok(leaf(only)),
        [open, inside @ .., _]
            if &*open.text == "[" && leading_type(inside).is_some_and(|(_, length)| length == inside.len()) =>
        {
            Ok(Expr::new(ExprKind::Constructor(leading_type(inside).map(|(ty, _)| ty), Vec::new()), span_of(tokens)))
        }
        _ => through_grammar(tokens).ok_or_else(|| unreadable(span_of(tokens), "expression")),
    }
}

fn leaf(token: &Token) -> Expr {
    let kind = if token.kind == TokenKind::Name { ExprKind::Name } else { ExprKind::Literal };
    Expr::new(kind(token.clone()), token.span)
}

fn through_grammar(tokens: &[Token]) -> Option<Expr> {
    if tokens.len() > LONGEST {
        return None;
    }
    const START: &str = "program p\nx = x(";
    let mut reader = Reader { tokens, starts: Vec::new(), types: HashMap::new() };
    let mut text = START.to_owned();
    let mut skip_to = 0;
    for (at, token) in tokens.iter().enumerate() {
        reader.starts.push(text.len());
        let neighbour = |at: usize| tokens.get(at).map_or("", |token| &token.text);
        let word = match (token.kind, &*token.text) {
            _ if at < skip_to => "",
            (TokenKind::Name, _) => "x",
            (TokenKind::Literal, _) => "1",
            (_, "(") if neighbour(at + 1) == "/" => "",
            (_, ")") if neighbour(at.wrapping_sub(1)) == "/" => "",
            (_, "/") if neighbour(at.wrapping_sub(1)) == "(" => "[",
            (_, "/") if neighbour(at + 1) == ")" => "]",
            (_, "::") => ": :",
            (_, text) => text,
        };
        if word == "["
            && let Some((ty, length)) = leading_type(&tokens[at + 1..])
        {
            reader.types.insert(at, ty);
            skip_to = at + 1 + length;
        }
        text += word;
        text.push(' ');
    }
    let end = text.len() + 1;
    text += ")\nend\n";
    let tree =
        PARSER.with_borrow_mut(|parser| parser.parse(&text, None)).filter(|tree| !tree.root_node().has_error())?;
    let list = tree.root_node().descendant_for_byte_range(START.len() - 1, end)?;
    let [only] = children(list)[..] else { return None };
    reader.expression(only, 0)
}

/// The `type ::` that starts an array constructor, with its number of tokens.
fn leading_type(tokens: &[Token]) -> Option<(TypeSpec, usize)> {
    let end = find(tokens, "::")?;
    let mut cursor = Cursor::new(&tokens[..end]);
    let ty = type_spec(&mut cursor)
        .or_else(|| Some(TypeSpec::Derived { name: cursor.name()?.clone(), is_polymorphic: false }))?;
    cursor.is_done().then_some((ty, end + 1))
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

struct Reader<'a> {
    tokens: &'a [Token],
    /// Where each token stands in the text that the grammar read.
    starts: Vec<usize>,
    /// The types of array constructors, by their opening token.
    types: HashMap<usize, TypeSpec>,
}

enum Item<'a> {
    Operand(Expr),
    Operator(&'a Token),
}

impl<'a> Reader<'a> {
    fn index(&self, byte: usize) -> usize {
        self.starts.partition_point(|&start| start <= byte).saturating_sub(1)
    }

    fn token(&self, node: Node) -> &'a Token {
        &self.tokens[self.index(node.start_byte())]
    }

    fn expression(&self, node: Node, depth: usize) -> Option<Expr> {
        let span = self.token(node).span.join(self.tokens[self.index(node.end_byte() - 1)].span);
        let parts = children(node);
        let inner = |node: &Node| self.expression(*node, depth + 1);
        let all = |nodes: &[Node]| nodes.iter().map(inner).collect::<Option<Vec<_>>>();
        let kind = match (node.kind(), &parts[..]) {
            _ if depth > DEEPEST => return None,
            ("identifier" | "number_literal", _) => return Some(leaf(self.token(node))),
            ("assumed_size", _) => ExprKind::Star,
            ("parenthesized_expression", [only]) => ExprKind::Paren(inner(only)?),
            ("complex_literal", [re, im]) => ExprKind::Complex(inner(re)?, inner(im)?),
            ("array_literal", items) => {
                ExprKind::Constructor(self.types.get(&self.index(node.start_byte())).cloned(), all(items)?)
            }
            ("implied_do_loop_expression", [items @ .., control]) => {
                let mut parts = all(&children(*control))?.into_iter();
                let (variable, first, last) = (parts.next()?, parts.next()?, parts.next()?);
                ExprKind::ImpliedDo(all(items)?, Control { variable, first, last, step: parts.next() })
            }
            ("extent_specifier", _) => ExprKind::Triplet(self.triplet(node, depth)?),
            _ => {
                let mut items = self.flatten(node, depth)?;
                return group(&mut items, 0, depth).filter(|_| items.is_empty());
            }
        };
        Some(Expr::new(kind, span))
    }

    fn triplet(&self, node: Node, depth: usize) -> Option<[Option<Expr>; 3]> {
        let (mut parts, mut position) = ([None, None, None], 0);
        for child in node.children(&mut node.walk()) {
            match child.is_named() {
                true => *parts.get_mut(position)? = Some(self.expression(child, depth + 1)?),
                false => position += 1,
            }
        }
        Some(parts)
    }

    /// The operands and operators of `node` in their written order. A subscript or component applies to the operand
    /// just before it.
    fn flatten(&self, node: Node, depth: usize) -> Option<VecDeque<Item<'a>>> {
        let is_chain = |node: &Node| {
            let operations = ["math", "logical", "relational", "concatenation", "unary", "call", "derived_type_member"];
            node.kind().strip_suffix("_expression").is_some_and(|kind| operations.contains(&kind))
        };
        let (mut items, mut pending) = (VecDeque::new(), vec![Some(node).filter(is_chain)?]);
        while let Some(node) = pending.pop() {
            match node.kind() {
                _ if is_chain(&node) => {
                    pending.extend(node.children(&mut node.walk()).collect::<Vec<_>>().iter().rev())
                }
                "%" => {}
                "argument_list" | "type_member" => {
                    let Item::Operand(base) = items.pop_back()? else { return None };
                    items.push_back(Item::Operand(self.suffixed(base, node, depth)?));
                }
                kind if !node.is_named() || kind == "user_defined_operator" => {
                    items.push_back(Item::Operator(self.token(node)))
                }
                _ => items.push_back(Item::Operand(self.expression(node, depth + 1)?)),
            }
        }
        Some(items)
    }

    fn suffixed(&self, base: Expr, suffix: Node, depth: usize) -> Option<Expr> {
        let span = base.span.join(self.tokens[self.index(suffix.end_byte() - 1)].span);
        if suffix.kind() == "type_member" {
            return Some(Expr::new(ExprKind::Component(base, self.token(suffix).clone()), span));
        }
        let argument = |node: Node| {
            let keyword = (node.kind() == "keyword_argument").then(|| self.token(node).text.clone());
            let value = if keyword.is_some() { node.child_by_field_name("value")? } else { node };
            Some(Argument { keyword, value: self.expression(value, depth + 1)? })
        };
        let arguments = children(suffix).into_iter().map(argument).collect::<Option<_>>()?;
        Some(Expr::new(ExprKind::Apply(base, arguments), span))
    }
}

fn precedence(operator: &str) -> u8 {
    match operator {
        ".eqv." | ".neqv." => 2,
        ".or." => 3,
        ".and." => 4,
        ".not." => 5,
        "==" | "/=" | "<" | "<=" | ">" | ">=" => 6,
        "//" => 7,
        "+" | "-" => 8,
        "*" | "/" => 9,
        "**" => 10,
        _ => 1,
    }
}

/// Takes the operations that bind at least as tightly as `least`.
fn group(items: &mut VecDeque<Item>, least: u8, depth: usize) -> Option<Expr> {
    let mut left = match items.pop_front().filter(|_| depth <= DEEPEST)? {
        Item::Operand(operand) => operand,
        Item::Operator(operator) => {
            let own = if precedence(&operator.text) == 1 { u8::MAX } else { precedence(&operator.text) + 1 };
            let operand = group(items, own.max(least), depth + 1)?;
            let span = operator.span.join(operand.span);
            Expr::new(ExprKind::Unary(operator.text.clone(), operand), span)
        }
    };
    while let Some(&Item::Operator(operator)) = items.front()
        && precedence(&operator.text) >= least
    {
        items.pop_front();
        let right = group(items, precedence(&operator.text) + u8::from(&*operator.text != "**"), depth + 1)?;
        let span = left.span.join(right.span);
        left = Expr::new(ExprKind::Binary(operator.text.clone(), left, right), span);
    }
    Some(left)
}

impl Phrase {
    /// The list's entries. A common block is a name that keeps its slashes.
    pub fn items(&self) -> Result<Vec<Expr>> {
        let item = |tokens: &[Token]| match tokens {
            [slash, name, _] if &*slash.text == "/" => {
                let text: Rc<str> = format!("/{}/", name.text).into();
                Ok(Expr::new(ExprKind::Name(Token { text: text.clone(), spelling: text, ..name.clone() }), name.span))
            }
            _ => parse(tokens, self.span),
        };
        split(self.modifiers_and_list().1, ",").into_iter().map(item).collect()
    }
}

/// Leaves `cursor` alone if no type is next.
pub fn type_spec(cursor: &mut Cursor) -> Option<TypeSpec> {
    let mut ahead = *cursor;
    let keywords = "integer real complex logical doubleprecision doublecomplex byte character type class procedure";
    let ty = match ahead.eat_any(keywords)? {
        "integer" => TypeSpec::Intrinsic(Class::Integer, kind_spec(&mut ahead, 1)?),
        "real" => TypeSpec::Intrinsic(Class::Real, kind_spec(&mut ahead, 1)?),
        "complex" => TypeSpec::Intrinsic(Class::Complex, kind_spec(&mut ahead, 2)?),
        "logical" => TypeSpec::Intrinsic(Class::Logical, kind_spec(&mut ahead, 1)?),
        "doubleprecision" => TypeSpec::Intrinsic(Class::Real, KindSpec::Double),
        "doublecomplex" => TypeSpec::Intrinsic(Class::Complex, KindSpec::Double),
        "byte" => TypeSpec::Intrinsic(Class::Integer, KindSpec::Bytes(1)),
        "character" => character_spec(&mut ahead)?,
        "procedure" => TypeSpec::Procedure(ahead.group()?.first().cloned()),
        keyword => match ahead.group()? {
            [name]
                if name.kind == TokenKind::Name
                    && !matches!(&*name.text, "integer" | "real" | "complex" | "logical") =>
            {
                TypeSpec::Derived { name: name.clone(), is_polymorphic: keyword == "class" }
            }
            [_] if keyword == "class" => TypeSpec::Unlimited,
            inside => type_spec(&mut Cursor::new(inside)).unwrap_or(TypeSpec::Opaque),
        },
    };
    *cursor = ahead;
    Some(ty)
}

fn kind_spec(cursor: &mut Cursor, parts: u32) -> Option<KindSpec> {
    if cursor.eat("*") {
        return Some(KindSpec::Bytes(u8::try_from(cursor.number()? / parts).ok()?));
    }
    let Some(mut inside) = cursor.group().map(Cursor::new) else { return Some(KindSpec::Default) };
    inside.eat("kind=");
    Some(KindSpec::Given(expression(inside.rest)?))
}

pub fn character_spec(cursor: &mut Cursor) -> Option<TypeSpec> {
    if cursor.eat("*") && cursor.peek() != "(" {
        let (length, rest) = cursor.rest.split_at_checked(1)?;
        cursor.rest = rest;
        return Some(TypeSpec::Character(expression(length)));
    }
    let mut parts = split(cursor.group().unwrap_or_default(), ",").into_iter().map(Cursor::new);
    let Some(mut length) = parts.find(|part| !{ *part }.eat("kind=")) else { return Some(TypeSpec::Character(None)) };
    length.eat("len=");
    Some(TypeSpec::Character(Some(expression(length.rest)?)))
}

pub fn expression(tokens: &[Token]) -> Option<Expr> {
    parse(tokens, tokens.first()?.span).ok()
}
