//! Reads C and C++. tree-sitter finds the declarations of each scope; their insides are read from the tokens against
//! the symbol table, because only that tells a cast from a product or a declaration from a call.

mod clauses;
mod cursor;
mod declaration;
mod declarator;
mod expression;
mod function;
mod names;
mod outline;
mod primary;
mod record;
mod specifiers;
mod statement;

use std::collections::HashSet;
use std::rc::Rc;

use super::*;
use crate::source::Language;

/// Every reading function returns `None` if the tokens are not what it reads, and may leave the cursor anywhere.
struct Reader<'u> {
    program: Program<'u>,
    outliner: outline::Outliner,
    /// The next token, and the one that reading must stop before.
    at: TokenId,
    end: TokenId,
    /// For each opening bracket, the token after its partner.
    group_ends: Vec<TokenId>,
    scope: ScopeId,
    function: Option<FunctionId>,
    template_names: HashSet<Rc<str>>,
    concepts: HashSet<Rc<str>>,
    /// Bodies of member functions, which are read when their class is complete.
    deferred: Vec<function::Body>,
    open_records: usize,
    in_c_linkage: bool,
    depth: usize,
}

/// How deep statements and expressions may nest before the rest is left unread.
const DEEPEST_NESTING: usize = 400;

pub fn read(unit: &Unit, directives: Vec<Directive>) -> Program<'_> {
    let program = Program {
        unit,
        directives,
        sites: BTreeMap::new(),
        exprs: Vec::new(),
        stmts: Vec::new(),
        symbols: Vec::new(),
        functions: Vec::new(),
        records: Vec::new(),
        enums: Vec::new(),
        scopes: vec![Scope { kind: ScopeKind::Namespace(None), ..Scope::default() }],
        references: vec![None; unit.tokens.len()],
        type_mentions: BTreeMap::new(),
        type_operands: BTreeMap::new(),
        clause_exprs: BTreeMap::new(),
        types: Vec::new(),
    };
    let mut reader = Reader {
        program,
        outliner: outline::Outliner::new(unit.language),
        at: 0,
        end: unit.code().end,
        group_ends: cursor::group_ends(unit),
        scope: ScopeId(0),
        function: None,
        template_names: HashSet::new(),
        concepts: HashSet::new(),
        deferred: Vec::new(),
        open_records: 0,
        in_c_linkage: false,
        depth: 0,
    };
    reader.items(unit.code());
    reader.program
}

impl<'u> Reader<'u> {
    fn unit(&self) -> &'u Unit {
        self.program.unit
    }

    fn is_cxx(&self) -> bool {
        self.unit().language == Language::Cxx
    }

    fn add_expr(&mut self, start: TokenId, kind: ExprKind) -> ExprId {
        self.program.exprs.push(Expr { kind, range: TokenRange::new(start, self.at) });
        ExprId(self.program.exprs.len() - 1)
    }

    fn add_stmt(&mut self, start: TokenId, kind: StmtKind) -> StmtId {
        self.program.stmts.push(Stmt { kind, range: TokenRange::new(start, self.at) });
        StmtId(self.program.stmts.len() - 1)
    }

    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.depth += 1;
        let result = if self.depth < DEEPEST_NESTING { read(self) } else { None };
        self.depth -= 1;
        result
    }
}
