//! Translates OpenMP `target` and OpenACC directives into CUDA or HIP.
//!
//! The supported interface is the `offramp` command; `docs/architecture.md` maps the modules.

#![cfg_attr(fuzzing, allow(unused))]

mod analysis;
mod callgraph;
mod check;
mod cli;
mod diagnostic;
mod directive;
mod driver;
mod emit;
mod fortran;
#[cfg(fuzzing)]
#[path = "../testsuite/fuzz/entries.rs"]
pub mod fuzzing;
mod limits;
mod plan;
mod preprocess;
mod reading;
mod rewrite;
mod semantics;
mod sides;
mod source;
mod syntax;
mod translate;

#[cfg(not(fuzzing))]
pub use cli::{main, main_as};

/// For each thread that reads source.
const STACK_BYTES: usize = 256 << 20;
