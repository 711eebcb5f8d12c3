//! Typed expressions.

use std::rc::Rc;

use super::constant::Scalar;
use super::ty::Ty;
use crate::fortran::read::{Name, RecordId, ScopeId, SymbolId};
use crate::source::Span;

/// The `rank` of an assumed-rank variable. Only calls, inquiries and `select rank` can name one.
pub const ANY_RANK: usize = 16;

#[derive(Clone)]
pub struct Value {
    pub kind: Rc<ValueKind>,
    pub ty: Ty,
    pub rank: usize,
    pub span: Span,
}

#[derive(PartialEq)]
pub enum ValueKind {
    Literal(Scalar),
    Text(String),
    /// A variable or a named constant.
    Variable(SymbolId),
    Component(Value, SymbolId),
    /// `%re` or `%im`
    Part(Value, &'static str),
    Subscript(Value, Vec<Subscript>),
    /// Holds the first position and the last.
    Substring(Value, [Option<Value>; 2]),
    Paren(Value),
    /// To the value's own type.
    Convert(Value),
    Unary(Name, Value),
    Binary(Name, Value, Value),
    /// The arguments are in the order of the standard.
    Intrinsic(&'static str, Family, Vec<Option<Value>>),
    /// The arguments are in the order of the dummies.
    Call(Callee, Vec<Option<Value>>),
    /// A statement function's value, and the arguments in it that must be evaluated first, and once.
    Inlined(Vec<Value>, Value),
    Constructor(Vec<Value>),
    /// Only in a constructor. Holds the first value, the last and the step.
    ImpliedDo(Vec<Value>, SymbolId, [Value; 3]),
    /// One value for each component. With none, it is a mold that stands only for its type.
    Structure(Vec<Value>),
    /// A procedure as an actual argument.
    Procedure(ScopeId),
    /// An integer that the host works out from this text as it launches a region.
    FromHost(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Elemental,
    /// Depends on the properties of its argument, not on its elements.
    Inquiry,
    /// Combines the elements of an array, or of one of its dimensions.
    Reducing,
    Rearranging,
    /// Gives or compares addresses.
    Address,
    Subroutine,
    /// A routine of OpenMP or OpenACC that device code may call.
    Runtime,
}

#[derive(Clone, PartialEq)]
pub enum Subscript {
    /// A scalar or a vector.
    Index(Value),
    Triplet([Option<Value>; 3]),
}

#[derive(Clone, PartialEq)]
pub enum Callee {
    /// A procedure or an interface body.
    Known(ScopeId),
    /// One with no interface, and the statement of its `routine` directive.
    External(Name, Option<usize>),
    /// A dummy procedure or a procedure pointer, with its interface if it has one.
    Held(SymbolId, Option<ScopeId>),
    /// The procedure that the dynamic type of an argument binds.
    Bound(Dispatch),
}

#[derive(Clone, PartialEq)]
pub struct Dispatch {
    /// The declared type, and its binding with that binding's interface.
    pub record: RecordId,
    pub name: Name,
    pub interface: ScopeId,
    /// The position of the object among the arguments.
    pub passed: usize,
}

impl Callee {
    pub fn interface(&self) -> Option<ScopeId> {
        match *self {
            Self::Known(interface) | Self::Bound(Dispatch { interface, .. }) => Some(interface),
            Self::Held(_, interface) => interface,
            Self::External(..) => None,
        }
    }
}

/// Values that are spelt alike are equal, wherever they stand.
impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.ty == other.ty && self.kind == other.kind
    }
}

impl Value {
    pub fn new(kind: ValueKind, ty: Ty, rank: usize, span: Span) -> Self {
        Self { kind: Rc::new(kind), ty, rank, span }
    }

    pub fn integer(value: i64, span: Span) -> Self {
        Self::new(ValueKind::Literal(Scalar::Integer(value.into())), Ty::INT, 0, span)
    }

    pub fn converted(self, ty: Ty) -> Self {
        let (rank, span) = (self.rank, self.span);
        let converts = ty.class().is_some() || matches!(ty, Ty::Character(Some(_)));
        if self.ty == ty || !converts { self } else { Self::new(ValueKind::Convert(self), ty, rank, span) }
    }

    /// That of the procedure that it calls.
    pub fn interface(&self) -> Option<ScopeId> {
        if let ValueKind::Call(callee, _) = &*self.kind { callee.interface() } else { None }
    }

    pub fn variable(&self) -> Option<SymbolId> {
        if let ValueKind::Variable(symbol) = *self.kind { Some(symbol) } else { None }
    }

    /// The designator that this one is a part of.
    pub fn base(&self) -> Option<&Value> {
        match &*self.kind {
            ValueKind::Component(base, _)
            | ValueKind::Subscript(base, _)
            | ValueKind::Part(base, _)
            | ValueKind::Substring(base, _) => Some(base),
            _ => None,
        }
    }

    /// This designator and those that it is a part of, longest first.
    pub fn prefixes(&self) -> impl Iterator<Item = &Value> {
        std::iter::successors(Some(self), |value| value.base())
    }

    pub fn root(&self) -> Option<SymbolId> {
        self.prefixes().last()?.variable()
    }

    /// The variable or component that it names whole.
    pub fn symbol(&self) -> Option<SymbolId> {
        if let ValueKind::Component(_, symbol) | ValueKind::Variable(symbol) = *self.kind { Some(symbol) } else { None }
    }

    /// Whether it is a whole variable, or a whole component of a scalar.
    pub fn is_whole(&self) -> bool {
        self.symbol().is_some() && self.base().is_none_or(|base| base.rank == 0)
    }

    /// Whether it is one string whose length is not a constant.
    pub fn is_variable_length(&self) -> bool {
        self.ty == Ty::Character(None) && self.rank == 0
    }

    pub fn children(&self) -> Vec<&Value> {
        use ValueKind::*;
        match &*self.kind {
            Literal(_) | Text(_) | Variable(_) | Procedure(_) | FromHost(_) => Vec::new(),
            Component(only, _) | Part(only, _) | Paren(only) | Convert(only) | Unary(_, only) => vec![only],
            Subscript(base, subscripts) => {
                std::iter::once(base).chain(subscripts.iter().flat_map(self::Subscript::values)).collect()
            }
            Substring(base, range) => std::iter::once(base).chain(range.iter().flatten()).collect(),
            Binary(_, left, right) => vec![left, right],
            Intrinsic(_, _, arguments) | Call(_, arguments) => arguments.iter().flatten().collect(),
            Inlined(arguments, body) => arguments.iter().chain([body]).collect(),
            Constructor(items) | Structure(items) => items.iter().collect(),
            ImpliedDo(items, _, bounds) => items.iter().chain(bounds).collect(),
        }
    }

    /// Whether it or any part of it passes `test`.
    pub fn any(&self, test: &impl Fn(&Value) -> bool) -> bool {
        test(self) || self.children().into_iter().any(|child| child.any(test))
    }
}

impl Subscript {
    pub fn values(&self) -> Vec<&Value> {
        match self {
            Self::Index(index) => vec![index],
            Self::Triplet(parts) => parts.iter().flatten().collect(),
        }
    }

    pub fn is_scalar(&self) -> bool {
        matches!(self, Self::Index(index) if index.rank == 0)
    }
}
