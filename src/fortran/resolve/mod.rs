//! What expressions mean: every name resolved, every operation typed, constants evaluated and types laid out.
//!
//! A type may need a constant, which may need a call or another type, so the methods of `Resolver` call one another.

mod bound;
mod calls;
mod constant;
mod data;
mod expression;
mod extensions;
mod folding;
mod intrinsics;
mod overlay;
mod resolver;
mod ty;
mod types;
mod value;
mod variants;

pub use constant::{Constant, Scalar};

pub use extensions::standardise;
pub use overlay::Overlay;
pub use resolver::Resolver;
pub use ty::Ty;
pub use value::{ANY_RANK, Callee, Dispatch, Family, Subscript, Value, ValueKind};
pub use variants::choose_variants;
