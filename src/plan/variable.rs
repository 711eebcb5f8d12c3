//! The variables of device code that the plan gives a place to.

use super::path::{Bounds, Path, PathStep};
use crate::analysis::Operator;
use crate::preprocess::TokenId;
use crate::syntax::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct VariableId(pub usize);

/// A private copy, or one of the user's own variables that cannot stay where it is declared.
pub struct Variable {
    /// For a copy, the original. A section is its last step.
    pub path: Path,
    pub addressing: Addressing,
    /// Of the variable, or of one element of the section.
    pub ty: Type,
    pub section: Option<Bounds>,
    pub shift: Shift,
    pub owner: Owner,
    pub place: Place,
    /// No temporary of its size belongs on the stack.
    pub is_large: bool,
    /// Its type may hide a reference, which cannot move.
    pub may_be_reference: bool,
    pub start: Start,
    pub operator: Option<Operator>,
    /// No clause asks for its reduction, so its kernel is launched only if it is a number.
    pub is_inferred: bool,
    /// A reduction over all teams, whose original is a parameter of the kernel.
    pub is_grid_reduction: bool,
    /// A `Step::Original` names what it is a copy of.
    pub has_original: bool,
}

impl Variable {
    /// One that each thread has for itself, of the whole of what `path` leads to.
    pub fn new(path: Path, ty: Type, owner: Owner, start: Start) -> Self {
        Self {
            path,
            addressing: Addressing::Name,
            ty,
            section: None,
            shift: Shift::None,
            owner,
            place: Place::Own(1),
            is_large: false,
            may_be_reference: false,
            start,
            operator: None,
            is_inferred: false,
            is_grid_reduction: false,
            has_original: false,
        }
    }

    pub fn last_member(&self) -> Option<TokenId> {
        self.base_steps().iter().rev().find_map(|(step, _)| step.member())
    }

    /// The steps that lead to what the copy stands in for.
    pub fn base_steps(&self) -> &[(PathStep, Type)] {
        &self.path.steps[..self.path.steps.len() - usize::from(self.section.is_some())]
    }
}

/// What makes up for the lower bound of a section.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shift {
    /// It is 0, or there is no section.
    None,
    /// Each subscript has it taken off.
    Subscripts,
    /// The same, and a subscript outside the section leads to the original.
    PartlyPrivate,
    /// The code needs a pointer to element 0, so the copy is in global memory.
    Pointer,
}

/// How device code names a variable.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Addressing {
    Name,
    Member,
    Global,
    /// The path's base is another private copy.
    Copy(VariableId),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Owner {
    Team,
    Worker,
    Thread,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// Each thread has one, even if the owner is a group. A section has this many elements.
    Own(u64),
    /// In the team's or the worker's storage.
    Shared,
    /// A team's section of this many elements, in static shared memory.
    SharedSection(u64),
    /// In one struct with the team's other variables that are too large for static shared memory, or of unknown size.
    Pooled,
    /// Shared if the function's callers are a team.
    Callers,
    /// Sized at launch. An optional one is done without if shared memory has no room.
    Slices { optional: bool },
    /// Sized by the thread that declares it.
    Heap,
    /// A parameter of the kernel refers to it.
    Parameter,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Start {
    Undefined,
    /// As the user's declaration says.
    Declared,
    CopyOfOriginal,
    /// The host passes the value, apart from the variable itself.
    CopyFromHost,
    Identity,
}
