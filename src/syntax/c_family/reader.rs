//! The state of the recursive-descent parser.

use std::collections::HashSet;
use std::rc::Rc;

use super::outliner::Outliner;
use crate::preprocess::{TokenId, TokenRange, Unit};
use crate::source::Language;
use crate::syntax::{Expr, ExprId, ExprKind, FunctionId, Program, ScopeId, Stmt, StmtId, StmtKind, Type, TypeMention};

/// Every reading function returns `None` if the tokens are not what it reads, and may leave the cursor anywhere.
pub struct Reader<'u> {
    pub program: Program<'u>,
    pub outliner: Outliner,
    /// The next token, and the one that reading must stop before.
    pub at: TokenId,
    pub end: TokenId,
    /// How far the attempts at the current declaration have got.
    pub furthest: TokenId,
    /// For each opening bracket, the token after its partner.
    pub group_ends: Vec<TokenId>,
    pub scope: ScopeId,
    pub function: Option<FunctionId>,
    pub template_names: HashSet<Rc<str>>,
    pub concepts: HashSet<Rc<str>>,
    /// Bodies of member functions, which are read when their class is complete.
    pub deferred: Vec<DeferredBody>,
    pub open_records: usize,
    pub in_c_linkage: bool,
    pub depth: usize,
}

/// The member initialisers and the braces of a function.
pub struct DeferredBody {
    pub function: FunctionId,
    pub range: TokenRange,
    pub open: TokenId,
}

/// How deep statements and expressions may nest before the rest is left unread.
const MAX_NESTING: usize = 400;

impl<'u> Reader<'u> {
    pub(super) fn unit(&self) -> &'u Unit {
        self.program.unit
    }

    pub(super) fn is_cxx(&self) -> bool {
        self.unit().language == Language::Cxx
    }

    pub(super) fn add_expr(&mut self, start: TokenId, kind: ExprKind) -> ExprId {
        self.program.exprs.push(Expr { kind, range: TokenRange::new(start, self.at) });
        ExprId(self.program.exprs.len() - 1)
    }

    pub(super) fn add_stmt(&mut self, start: TokenId, kind: StmtKind) -> StmtId {
        self.program.stmts.push(Stmt { kind, range: TokenRange::new(start, self.at) });
        StmtId(self.program.stmts.len() - 1)
    }

    pub(super) fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let result = if self.depth < MAX_NESTING { read(self) } else { None };
        self.depth -= 1;
        result
    }

    pub(super) fn mention(&mut self, range: TokenRange, ty: &Type) {
        self.program.type_mentions.insert(range.start, TypeMention { range, ty: ty.clone() });
    }
}
