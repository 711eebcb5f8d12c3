//! The type of a value.

use crate::fortran::read::{Class, RecordId};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ty {
    /// Holds the kind, which is the size of one part in bytes.
    Number(Class, u8),
    /// Holds the length, if it is a constant.
    Character(Option<u64>),
    Record(RecordId),
    /// A subroutine's result, a procedure, or something of any type.
    Opaque,
}

impl Ty {
    pub const INT: Self = Self::Number(Class::Integer, 4);
    pub const LONG: Self = Self::Number(Class::Integer, 8);

    pub fn class(self) -> Option<Class> {
        if let Self::Number(class, _) = self { Some(class) } else { None }
    }

    pub fn kind(self) -> u8 {
        if let Self::Number(_, kind) = self { kind } else { 1 }
    }

    pub fn is_character(self) -> bool {
        matches!(self, Self::Character(_))
    }

    pub fn record(self) -> Option<RecordId> {
        if let Self::Record(record) = self { Some(record) } else { None }
    }

    /// The type of an operation on the two.
    pub fn common(self, other: Self) -> Option<Self> {
        let (Self::Number(left, left_kind), Self::Number(right, right_kind)) = (self, other) else { return None };
        match (left, right) {
            _ if left == right => Some(Self::Number(left, left_kind.max(right_kind))),
            (Class::Logical, _) | (_, Class::Logical) => None,
            (Class::Integer, _) => Some(other),
            (_, Class::Integer) => Some(self),
            _ => Some(Self::Number(Class::Complex, left_kind.max(right_kind))),
        }
    }
}
