//! The statements that hold no others. They keep no state, so they are functions over `Expressions`.

pub(super) mod allocation;
pub(super) mod assign;
mod format;
pub(super) mod heap;
pub(super) mod pointer;
pub(super) mod print;
pub(super) mod private;
pub(super) mod subroutine;
