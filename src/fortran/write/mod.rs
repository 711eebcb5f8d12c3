//! Writes the C++ that stands for a file's directives and device procedures, from the facts about them.
//!
//! Each directive becomes a launcher that holds it in C's spelling, so the plan makes every decision about it. This
//! stage spells out only what is Fortran's own: array syntax, argument passing and how variables reach the launcher.
//!
//! Each layer uses only those before it: `cxx`; `File`; the `Body`, `Bindings` and `Launcher` of one function;
//! `Expressions`; the functions for `action` statements and for `clause`s; `Statements`; launchers and procedures.

mod action;
mod adapter;
mod arguments;
mod bindings;
mod body;
mod capture;
mod clause;
mod cxx;
mod dynamic_type;
mod expression;
mod file;
mod globals;
mod launcher;
mod mapper;
mod object;
mod outline;
mod parameters;
mod procedure;
mod statement;

pub use arguments::{Exposed, HostArgument};
pub use file::File;
pub use globals::{make_resident, requirement};
pub use launcher::{Launch, allocation_tracker, launcher};
pub use object::Object;
pub use procedure::{export_procedures, new_file};
