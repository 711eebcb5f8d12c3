//! Statements to scopes and symbols and, for the code that goes to the device, to trees.
//!
//! Every declaration is read, since any may matter. Executable statements are read only when they are lowered, so
//! host code may hold anything that gfortran accepts.

mod action;
mod bindings;
mod block;
mod construct;
mod cursor;
mod declaration;
mod directive;
mod expression;
mod marks;
mod names;
mod phrase;
mod program;
mod repeated;
mod select;
mod summaries;
mod tree;
mod unit;
mod user_definitions;

pub use super::prescan::{Statement, Token, TokenKind};
pub use block::{Blocks, jump_out};
pub use cursor::{Cursor, split};
pub use declaration::data_objects;
pub use directive::{Clause, Directive, Shape, c_word, is_later, is_misnamed_end, mentions, starts_with_target};
pub use expression::parse;
pub use names::Evidence;
pub use phrase::{phrases, words};
pub use program::{
    Attribute, Binding, Dimension, Name, Pass, Program, Record, RecordId, Role, Scope, ScopeId, ScopeKind, Symbol,
    SymbolId, Upper, UserDefinition, UserDefinitionKind,
};
pub use repeated::drop_repeats;
pub use summaries::summaries;
pub use tree::{
    Argument, Branch, Class, Control, Expr, ExprKind, Guard, Head, Indices, KindSpec, Memory, Node, NodeKind, TypeSpec,
};
pub use unit::{ITERATORS, Modules, read};
