//! From files to statements: cpp, `include`, source forms, continuations and sentinels.

mod condition;
mod cpp;
mod escapes;
mod form;
mod lexer;
mod lines;
mod statement;

pub use condition::holds as condition_holds;
pub use escapes::unescape;
pub use form::statements;
pub use lexer::{Token, TokenKind, spell};
pub use lines::{Line, lines_of, read_lines};
pub use statement::{Statement, span_of};
