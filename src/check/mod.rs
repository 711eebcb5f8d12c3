//! The linter. Each language is reduced to a `sketch`, which `analysis` and the `rules` judge.

mod analysis;
mod c_family;
mod fortran;
pub mod guards;
mod judge;
mod macros;
mod rules;
mod sketch;
mod suppression;
mod templates;
#[cfg(test)]
mod testing;

pub use c_family::{check_c_family, judge};
pub use fortran::{check_fortran, judge_fortran};
pub use judge::Checked;
pub use macros::SystemMacros;
pub use rules::page;
pub use suppression::Purpose;
