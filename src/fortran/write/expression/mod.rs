//! The writer of expressions. What cannot be one C++ expression is computed by statements that come before it.
//!
//! Expressions nest in one another, so the files of this folder call one another. None knows of statements or clauses.

pub(super) mod address;
pub(super) mod any_rank;
pub(super) mod call;
pub(super) mod character;
pub(super) mod class;
mod designator;
mod dimension;
mod element;
pub(super) mod initial;
pub(super) mod intrinsic;
mod overlay;
mod packing;
mod procedure;
mod rearranged;
mod reduce;
mod reference;
mod shape;
pub(super) mod storage;
mod temporary;
mod writer;

pub use writer::Expressions;
