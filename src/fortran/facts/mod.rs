//! What the writers need to know about a region or a procedure, worked out before any of it is written.
//!
//! Nothing here produces text. `Analysis` gives the facts of one function as plain data.

mod actions;
mod alias;
mod analysis;
mod bounds;
mod capture;
mod clauses;
mod concurrent;
mod function;
mod host;
mod linkage;
mod liveness;
mod loops;
mod operands;
mod signature;
#[cfg(test)]
mod tests;
mod uses;
mod walk;

pub use alias::{
    conflicts, has_vector_subscript, is_addressable, is_reassociated_by_regions, reads_other, subscripts_of,
    symbol_path,
};
pub use analysis::Analysis;
pub use capture::{Implicit, Transfer};
pub use clauses::{PrivateItem, Privatisation, StartedCopy};
pub use concurrent::{TripCopy, trip_copies};
pub use function::{Counter, Function, Label, Locals, Loop, Sharing, Site, Subject, Usage};
pub use linkage::{
    CallTarget, call_target, exported_procedures, held_procedures, is_exported, link_name, module_of, routine_directive,
};
pub use loops::Nesting;
pub use operands::{
    Assignment, entries, is_null, ordered_clauses, resolve_assignment, result_bounds, shape_operand, without_bounds,
};
pub use signature::{Parameter, Passing, Signature};
pub use uses::shares_work;
