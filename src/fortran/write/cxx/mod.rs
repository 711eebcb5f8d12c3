//! The pieces of C++: lines, expressions, subscripts, places and types. They know nothing of the code that they are for.

mod code;
mod index;
mod layout;
mod place;
mod types;

pub use code::{Code, LineKind, Namer, Precedence, Text, capitalised, plain};
pub use index::Index;
pub use layout::{Layout, comment, quotation};
pub use place::{Dim, Place, Style, fixed_dims, nonempty_dims, origin};
pub use types::{Types, brackets, literal, reference};
