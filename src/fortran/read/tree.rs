//! Expressions and executable statements as they are written, with no name resolved.

use std::fmt;
use std::rc::Rc;

use super::directive::{Clause, Directive};
use crate::diagnostic::Diagnostic;
use crate::fortran::prescan::Token;
use crate::source::Span;

#[derive(Clone)]
pub struct Expr {
    pub kind: Rc<ExprKind>,
    pub span: Span,
}

pub enum ExprKind {
    Literal(Token),
    Name(Token),
    /// Subscripts, a call or a structure constructor.
    Apply(Expr, Vec<Argument>),
    Component(Expr, Token),
    Unary(Rc<str>, Expr),
    Binary(Rc<str>, Expr, Expr),
    Paren(Expr),
    Complex(Expr, Expr),
    Constructor(Option<TypeSpec>, Vec<Expr>),
    ImpliedDo(Vec<Expr>, Control),
    /// `lower:upper:stride`
    Triplet([Option<Expr>; 3]),
    Star,
    /// Whether the selector of `select type` or `select rank` takes this branch.
    Guard(Expr, Guard),
}

#[derive(Clone)]
pub enum Guard {
    /// `type is`, or for a polymorphic type `class is`.
    Type(TypeSpec),
    Rank(Expr),
}

#[derive(Clone)]
pub struct Argument {
    pub keyword: Option<Rc<str>>,
    pub value: Expr,
}

/// `variable = first, last, step`
#[derive(Clone)]
pub struct Control {
    pub variable: Expr,
    pub first: Expr,
    pub last: Expr,
    pub step: Option<Expr>,
}

impl Control {
    pub fn bounds(&self) -> impl Iterator<Item = &Expr> {
        [&self.first, &self.last].into_iter().chain(&self.step)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Class {
    Integer,
    Real,
    Complex,
    Logical,
}

#[derive(Clone)]
pub enum TypeSpec {
    Intrinsic(Class, KindSpec),
    /// Holds the length, if that is not 1.
    Character(Option<Expr>),
    Derived {
        name: Token,
        is_polymorphic: bool,
    },
    /// `class(*)`
    Unlimited,
    /// `type(*)`
    Opaque,
    /// Holds the name of its interface.
    Procedure(Option<Token>),
}

#[derive(Clone)]
pub enum KindSpec {
    Default,
    Double,
    Bytes(u8),
    Given(Expr),
}

impl Expr {
    pub fn new(kind: ExprKind, span: Span) -> Self {
        Self { kind: Rc::new(kind), span }
    }

    pub fn name(&self) -> Option<&Token> {
        if let ExprKind::Name(name) = &*self.kind { Some(name) } else { None }
    }

    pub fn children(&self) -> Vec<&Expr> {
        match &*self.kind {
            ExprKind::Literal(_) | ExprKind::Name(_) | ExprKind::Star => Vec::new(),
            ExprKind::Apply(base, arguments) => {
                [base].into_iter().chain(arguments.iter().map(|own| &own.value)).collect()
            }
            ExprKind::Component(only, _)
            | ExprKind::Unary(_, only)
            | ExprKind::Paren(only)
            | ExprKind::Guard(only, _) => vec![only],
            ExprKind::Binary(_, left, right) | ExprKind::Complex(left, right) => vec![left, right],
            ExprKind::Constructor(ty, items) => {
                let parameter = match ty {
                    Some(TypeSpec::Character(length)) => length.as_ref(),
                    _ => None,
                };
                items.iter().chain(parameter).collect()
            }
            ExprKind::ImpliedDo(items, control) => items.iter().chain(control.bounds()).collect(),
            ExprKind::Triplet(parts) => parts.iter().flatten().collect(),
        }
    }

    /// The variable that a designator starts from.
    pub fn root(&self) -> Option<&Token> {
        match &*self.kind {
            ExprKind::Apply(base, _) | ExprKind::Component(base, _) => base.root(),
            _ => self.name(),
        }
    }
}

/// Fortran text with the same meaning, but for the type of an array constructor.
impl fmt::Display for Expr {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let list = |items: &[Expr]| items.iter().map(Expr::to_string).collect::<Vec<_>>().join(", ");
        let part = |part: &Option<Expr>| part.as_ref().map(Expr::to_string).unwrap_or_default();
        match &*self.kind {
            ExprKind::Literal(token) | ExprKind::Name(token) => write!(f, "{}", token.spelling),
            ExprKind::Apply(base, arguments) => {
                let spell = |argument: &Argument| match &argument.keyword {
                    Some(keyword) => format!("{keyword}={}", argument.value),
                    None => argument.value.to_string(),
                };
                write!(f, "{base}({})", arguments.iter().map(spell).collect::<Vec<_>>().join(", "))
            }
            ExprKind::Component(base, name) => write!(f, "{base}%{}", name.spelling),
            ExprKind::Unary(operator, operand) => write!(f, "{operator}{operand}"),
            ExprKind::Binary(operator, left, right) => write!(f, "{left} {operator} {right}"),
            ExprKind::Paren(inner) => write!(f, "({inner})"),
            ExprKind::Complex(re, im) => write!(f, "({re}, {im})"),
            ExprKind::Constructor(_, items) => write!(f, "[{}]", list(items)),
            ExprKind::ImpliedDo(items, Control { variable, first, last, step }) => {
                let comma = if step.is_some() { ", " } else { "" };
                write!(f, "({}, {variable} = {first}, {last}{comma}{})", list(items), part(step))
            }
            ExprKind::Triplet([lower, upper, None]) => write!(f, "{}:{}", part(lower), part(upper)),
            ExprKind::Triplet([lower, upper, stride]) => write!(f, "{}:{}:{}", part(lower), part(upper), part(stride)),
            ExprKind::Star => write!(f, "*"),
            ExprKind::Guard(selector, _) => write!(f, "{selector}"),
        }
    }
}

/// An executable statement or construct.
pub struct Node {
    /// The index of its first statement.
    pub at: usize,
    pub label: Option<u32>,
    /// A construct's name.
    pub name: Option<Rc<str>>,
    pub kind: NodeKind,
}

pub enum NodeKind {
    Continue,
    /// A statement that only the host can run.
    Refused(Diagnostic),
    Assign(Expr, Expr),
    /// Holds where it stands too, which may be in an `if` statement.
    Memory(Memory, Span),
    Call(Expr),
    /// An `else` has no condition. `select type` and `select rank` are read as this too.
    If(Vec<Branch<Option<Expr>>>),
    /// `case default` has no values.
    Select(Expr, Vec<Branch<Vec<Expr>>>),
    Where(Vec<Branch<Option<Expr>>>),
    Do(Head, Vec<Node>),
    Forall(Indices, Vec<Node>),
    /// `block` and `associate`, whose symbols are in the scope that the statement opens.
    Scoped(Vec<Node>),
    Exit(Option<Rc<str>>),
    Cycle(Option<Rc<str>>),
    Goto(u32),
    ComputedGoto(Vec<u32>, Expr),
    ArithmeticIf(Expr, [u32; 3]),
    Return,
    /// Holds the statement's text.
    Stop(String),
    /// Holds the unit of a `write` and the format, which may each be `*`, and the items.
    Print(Option<Expr>, Expr, Vec<Expr>),
    Directive(Directive, Vec<Node>),
}

/// A statement that changes what a pointer or an allocatable holds.
pub enum Memory {
    /// `pointer => target`
    Point(Expr, Expr),
    Nullify(Vec<Argument>),
    Allocate(Vec<Argument>),
    Deallocate(Vec<Argument>),
}

pub struct Branch<Test> {
    pub at: usize,
    pub test: Test,
    pub body: Vec<Node>,
}

pub enum Head {
    Forever,
    While(Expr),
    Counted(Control),
    Concurrent(Indices),
}

/// The header of `forall` and `do concurrent`.
pub struct Indices {
    pub controls: Vec<Control>,
    pub mask: Option<Expr>,
    /// `local`, `local_init` and `reduce`.
    pub locality: Vec<Clause>,
}

impl Node {
    pub fn bodies(&self) -> Vec<&[Node]> {
        match &self.kind {
            NodeKind::If(branches) | NodeKind::Where(branches) => branches.iter().map(|b| &b.body[..]).collect(),
            NodeKind::Select(_, branches) => branches.iter().map(|branch| &branch.body[..]).collect(),
            NodeKind::Do(_, body)
            | NodeKind::Forall(_, body)
            | NodeKind::Scoped(body)
            | NodeKind::Directive(_, body) => {
                vec![body]
            }
            NodeKind::Continue
            | NodeKind::Refused(_)
            | NodeKind::Assign(..)
            | NodeKind::Memory(..)
            | NodeKind::Call(_)
            | NodeKind::Exit(_)
            | NodeKind::Cycle(_)
            | NodeKind::Goto(_)
            | NodeKind::ComputedGoto(..)
            | NodeKind::ArithmeticIf(..)
            | NodeKind::Return
            | NodeKind::Stop(_)
            | NodeKind::Print(..) => Vec::new(),
        }
    }

    /// Visits this node, then all that it holds.
    pub fn walk<'a>(&'a self, visit: &mut impl FnMut(&'a Node)) {
        visit(self);
        self.bodies().into_iter().flatten().for_each(|node| node.walk(visit));
    }
}
