//! The rules of OpenMP 5.2 and OpenACC 3.3, for the planner, the Fortran front end and the linter alike.
//!
//! Each is a function of `directive`'s vocabulary. Nothing here knows a token, a syntax tree or any output.

mod attributes;
mod combined;
mod levels;
mod memory;
#[cfg(test)]
mod tests;

pub use attributes::{
    Attribute, VariableKind, copies_by_default, implicit_attribute, is_counter_lastprivate, is_task_without_default,
    makes_copies, privatises_counters, requested_attribute, sets_sharing, usual_attribute,
};
pub use combined::{condition_governs, implies_map};
pub use levels::{
    Levels, Parallelism, RoutineLevel, asserts_independence, leaves_lanes, may_nest, parallelism, restricts_order,
    routine_level, shares_loops,
};
pub use memory::Memory;
