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
mod outliner;
mod primary;
mod reader;
mod record;
mod specifiers;
mod statement;
mod template;

use std::cell::OnceCell;
use std::collections::{BTreeMap, HashSet};

use crate::directive::Directive;
use crate::preprocess::Unit;
use crate::syntax::{Program, Scope, ScopeId, ScopeKind};
use outliner::Outliner;
use reader::Reader;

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
        unread: Vec::new(),
        clause_exprs: BTreeMap::new(),
        types: Vec::new(),
    };
    let mut reader = Reader {
        program,
        outliner: Outliner::new(unit.language),
        at: 0,
        furthest: 0,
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
    Program { types: vec![OnceCell::new(); reader.program.exprs.len()], ..reader.program }
}
