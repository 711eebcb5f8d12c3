//! The program as scopes, declarations, statements and expressions, with every name resolved that the user declares.
//!
//! Reading never fails: what cannot be understood becomes an `Unread` node that still lists the names in it.

mod c_family;
mod captures;
mod constant;
#[cfg(test)]
mod coverage;
mod ids;
mod library;
mod program;
mod scopes;
mod sides;
mod sites;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod tree;
mod twins;
mod types;
mod typing;
mod views;
mod walk;

pub use c_family::read;
pub use captures::Captured;
pub use constant::Constness;
pub use ids::{EnumId, ExprId, FunctionId, RecordId, ScopeId, StmtId, SymbolId};
pub use library::is_standard_class;
pub use program::Program;
pub use sides::{HOST_ONLY, IN_KERNEL};
pub use tree::{
    BinaryOp, Designator, Enum, Expr, ExprKind, Function, FunctionKind, FunctionTraits, Node, Parameter, Record, Scope,
    ScopeKind, Site, Stmt, StmtKind, Symbol, SymbolKind, TemplateParameter, TemplateParameterKind, TypeMention,
    UnaryOp, Unreadable,
};
pub use twins::settle_twins;
pub use types::{Number, NumberClass, Qualifiers, Type, TypeKind};
pub use views::FortranArray;
