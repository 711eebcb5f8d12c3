//! Types as far as the user's own declarations tell them. The downstream compiler supplies the rest.

use std::rc::Rc;

use super::ids::{EnumId, ExprId, RecordId};
use crate::preprocess::TokenRange;

#[derive(Clone)]
pub struct Type {
    pub kind: Rc<TypeKind>,
    pub qualifiers: Qualifiers,
    /// The name that the user wrote for it, unless that is made of keywords.
    pub written: Option<TokenRange>,
    /// It stands for `auto`, and is too rough to be spelt.
    pub deduced: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub constant: bool,
    pub volatile: bool,
    pub restrict: bool,
    /// A scalar of Fortran that another name may reach too.
    pub aliased: bool,
}

pub enum TypeKind {
    Void,
    Number(Number),
    /// C's `_Complex`.
    Complex(Number),
    Enum(EnumId),
    Record(RecordId),
    Pointer(Type),
    Reference(Type),
    Array(Type, Option<ExprId>),
    /// Holds the result.
    /// With its parameter list.
    Function(Type, TokenRange),
    /// A class of a system header, by its unqualified name, with its first template argument.
    Library(Rc<str>, Option<Type>),
    /// Deduced, dependent, or from a system header.
    Unknown,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub name: &'static str,
    pub bytes: u64,
    pub class: NumberClass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum NumberClass {
    Bool,
    Signed,
    Unsigned,
    Float,
}

impl Number {
    pub const BOOL: Self = Self::new("bool", 1, NumberClass::Bool);
    pub const CHAR: Self = Self::new("char", 1, NumberClass::Signed);
    pub const INT: Self = Self::integer(4, true);
    pub const SIZE: Self = Self::integer(8, false);
    pub const HALF: Self = Self::new("_Float16", 2, NumberClass::Float);
    pub const FLOAT: Self = Self::new("float", 4, NumberClass::Float);
    pub const DOUBLE: Self = Self::new("double", 8, NumberClass::Float);
    pub const LONG_DOUBLE: Self = Self::new("long double", 16, NumberClass::Float);

    pub const fn new(name: &'static str, bytes: u64, class: NumberClass) -> Self {
        Self { name, bytes, class }
    }

    pub const fn integer(bytes: u64, signed: bool) -> Self {
        let (signed_name, unsigned_name) = match bytes {
            1 => ("signed char", "unsigned char"),
            2 => ("short", "unsigned short"),
            4 => ("int", "unsigned"),
            8 => ("long", "unsigned long"),
            _ => ("__int128", "unsigned __int128"),
        };
        let (name, class) =
            if signed { (signed_name, NumberClass::Signed) } else { (unsigned_name, NumberClass::Unsigned) };
        Self::new(name, bytes, class)
    }

    /// The type of an arithmetic operation on the two.
    pub fn common(self, other: Self) -> Self {
        let rank = |number: &Self| (number.class == NumberClass::Float, number.bytes, number.class);
        [Self::INT, self, other].into_iter().max_by_key(rank).unwrap_or(self)
    }
}

impl From<TypeKind> for Type {
    fn from(kind: TypeKind) -> Self {
        Self { kind: Rc::new(kind), qualifiers: Qualifiers::default(), written: None, deduced: false }
    }
}

impl From<Number> for Type {
    fn from(number: Number) -> Self {
        TypeKind::Number(number).into()
    }
}

impl Type {
    pub fn unknown() -> Self {
        TypeKind::Unknown.into()
    }

    pub fn pointer_to(self) -> Self {
        TypeKind::Pointer(self).into()
    }

    pub fn reference_to(self) -> Self {
        TypeKind::Reference(self).into()
    }

    pub fn qualified(mut self, more: Qualifiers) -> Self {
        self.qualifiers.constant |= more.constant;
        self.qualifiers.volatile |= more.volatile;
        self.qualifiers.restrict |= more.restrict;
        self.qualifiers.aliased |= more.aliased;
        self
    }

    /// The type of the object, without a reference to it.
    pub fn object(&self) -> &Type {
        if let TypeKind::Reference(inner) = &*self.kind { inner } else { self }
    }

    /// What a subscript gives.
    pub fn element(&self) -> Option<Type> {
        let object = self.object();
        match &*object.kind {
            TypeKind::Pointer(inner) => Some(inner.clone()),
            TypeKind::Array(inner, _) => Some(inner.clone().qualified(object.qualifiers)),
            _ => None,
        }
    }

    /// The length that an array is declared with.
    pub fn length(&self) -> Option<ExprId> {
        if let TypeKind::Array(_, length) = *self.object().kind { length } else { None }
    }

    /// The type without any array dimensions.
    pub fn innermost(&self) -> Type {
        match self.element() {
            Some(element) if self.is_array() => element.innermost(),
            _ => self.object().clone(),
        }
    }

    /// The type of the value that an expression of this type gives.
    pub fn decayed(&self) -> Type {
        match self.element() {
            Some(element) if self.is_array() => element.pointer_to(),
            _ => Type { qualifiers: Qualifiers::default(), ..self.object().clone() },
        }
    }

    pub fn is_reference(&self) -> bool {
        matches!(*self.kind, TypeKind::Reference(_))
    }

    pub fn is_pointer(&self) -> bool {
        matches!(*self.object().kind, TypeKind::Pointer(_))
    }

    pub fn is_array(&self) -> bool {
        matches!(*self.object().kind, TypeKind::Array(..))
    }

    pub fn is_unknown(&self) -> bool {
        matches!(*self.object().kind, TypeKind::Unknown)
    }

    pub fn is_function(&self) -> bool {
        matches!(*self.kind, TypeKind::Function(..))
    }

    /// Whether it is `std::name`.
    pub fn is_library(&self, name: &str) -> bool {
        matches!(&*self.object().kind, TypeKind::Library(class, _) if &**class == name)
    }

    pub fn is_void(&self) -> bool {
        matches!(*self.kind, TypeKind::Void)
    }

    pub fn is_constant(&self) -> bool {
        self.innermost().qualifiers.constant
    }

    /// A number, an enumeration or a pointer.
    pub fn is_scalar(&self) -> bool {
        self.number().is_some() || matches!(*self.object().kind, TypeKind::Complex(_) | TypeKind::Pointer(_))
    }

    pub fn number(&self) -> Option<Number> {
        match *self.object().kind {
            TypeKind::Number(number) => Some(number),
            TypeKind::Enum(_) => Some(Number::INT),
            _ => None,
        }
    }

    pub fn is_float(&self) -> bool {
        self.number().is_some_and(|number| number.class == NumberClass::Float)
    }

    pub fn record(&self) -> Option<RecordId> {
        if let TypeKind::Record(record) = *self.object().kind { Some(record) } else { None }
    }

    /// Whether the two may be one type, qualifiers and array lengths aside.
    pub fn may_equal(&self, other: &Type) -> bool {
        use TypeKind::*;
        match (&*self.object().kind, &*other.object().kind) {
            (Unknown, _) | (_, Unknown) | (Void, Void) | (Function(..), Function(..)) => true,
            (Number(left), Number(right)) | (Complex(left), Complex(right)) => left == right,
            (Enum(left), Enum(right)) => left == right,
            (Record(left), Record(right)) => left == right,
            (Pointer(left), Pointer(right)) | (Array(left, _), Array(right, _)) => left.may_equal(right),
            (Library(left, first), Library(right, second)) => {
                left == right && first.as_ref().zip(second.as_ref()).is_none_or(|(a, b)| a.may_equal(b))
            }
            _ => false,
        }
    }
}
