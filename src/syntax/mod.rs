//! The program as scopes, declarations, statements and expressions, with every name resolved that the user declares.
//!
//! Reading never fails: what cannot be understood becomes an `Unread` node that still lists the names in it.

mod c_family;
mod captures;
mod constant;
mod library;
mod tree;
mod types;
mod typing;
mod walk;

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Index;

pub use captures::Captured;
pub use constant::Constness;
pub use library::is_standard_class;
pub use tree::*;
pub use types::*;
pub use walk::Node;

use crate::directive::Directive;
use crate::preprocess::{TokenId, TokenKind, TokenRange, Unit};
use crate::source::{Presumed, Span};

pub struct Program<'u> {
    pub unit: &'u Unit,
    pub directives: Vec<Directive>,
    /// Where each directive stands, by its index. One that is missing stands in code that could not be read.
    pub sites: BTreeMap<usize, Site>,
    pub exprs: Vec<Expr>,
    pub stmts: Vec<Stmt>,
    pub symbols: Vec<Symbol>,
    pub functions: Vec<Function>,
    pub records: Vec<Record>,
    pub enums: Vec<Enum>,
    pub scopes: Vec<Scope>,
    /// The symbol that each token names or declares.
    pub references: Vec<Option<SymbolId>>,
    /// Every list of specifiers that names an enumeration, a record or a complex type, by its first token.
    pub type_mentions: BTreeMap<TokenId, TypeMention>,
    /// The expression in each `decltype` or `typeof`, by its first token.
    pub type_operands: BTreeMap<TokenId, ExprId>,
    clause_exprs: BTreeMap<TokenRange, ExprId>,
    /// By expression. Empty while the program is read, when a type may yet change.
    types: Vec<OnceCell<Type>>,
}

pub fn read(unit: &Unit, directives: Vec<Directive>) -> Program<'_> {
    let program = c_family::read(unit, directives);
    Program { types: vec![OnceCell::new(); program.exprs.len()], ..program }
}

impl Program<'_> {
    /// The expression that a clause holds at `range`.
    pub fn clause_expr(&self, range: TokenRange) -> ExprId {
        self.clause_exprs[&range]
    }

    /// All the expressions in the clauses of a directive.
    pub fn clause_exprs_of(&self, directive: usize) -> impl Iterator<Item = ExprId> {
        let words = self.directives[directive].words;
        self.clause_exprs.range(TokenRange::single(words.start)..TokenRange::new(words.end, 0)).map(|(_, &expr)| expr)
    }

    pub fn text(&self, token: TokenId) -> &str {
        self.unit.text(token)
    }

    pub fn span(&self, node: impl Into<Node>) -> Span {
        self.unit.span(self.range(node))
    }

    pub fn token_span(&self, token: TokenId) -> Span {
        self.unit.tokens[token].span
    }

    /// The file and line that a compiler reports for `token`.
    pub fn presumed(&self, token: TokenId) -> Presumed {
        let span = self.token_span(token);
        self.unit.sources.file(span.file).presumed(span.start)
    }

    /// The symbols that the tokens of `range` name, those in its directives included.
    pub fn mentions(&self, range: TokenRange) -> Vec<(TokenId, SymbolId)> {
        let words = self.directives_in(range).map(|index| self.directives[index].words);
        let tokens = std::iter::once(range).chain(words).flat_map(TokenRange::ids);
        tokens.filter_map(|token| Some((token, self.references[token]?))).collect()
    }

    /// The indices of the directives that stand in `range`.
    pub fn directives_in(&self, range: TokenRange) -> std::ops::Range<usize> {
        let first_from = |token| self.directives.partition_point(|directive| directive.token < token);
        first_from(range.start)..first_from(range.end.max(range.start))
    }

    /// Whether two expressions are spelt alike, parentheses aside.
    pub fn same(&self, left: ExprId, right: ExprId) -> bool {
        let (left, right) = (self.bare(left), self.bare(right));
        if let (Some(left), Some(right)) = (self.variable(left), self.variable(right)) {
            return left == right;
        }
        let words = |expr: ExprId| self[expr].range.ids().map(|token| self.text(token));
        words(left).eq(words(right))
    }

    pub fn is_pack(&self, symbol: SymbolId) -> bool {
        self[symbol].kind == SymbolKind::Parameter && self.text(self[symbol].token - 1) == "..."
    }

    /// Whether it is a `const` member function, or a lambda that is not `mutable`.
    pub fn keeps_its_object(&self, function: FunctionId) -> bool {
        let function = &self[function];
        match function.body.filter(|_| function.kind == FunctionKind::Lambda) {
            Some(body) => (function.range.start..self[body].range.start).all(|token| self.text(token) != "mutable"),
            None => function.traits.is_const,
        }
    }

    /// `expr` without its parentheses.
    pub fn bare(&self, expr: ExprId) -> ExprId {
        match self[expr].kind {
            ExprKind::Paren(inner) => self.bare(inner),
            _ => expr,
        }
    }

    /// The variable that `expr` is, if it is no more than that. `this->member` is the member, and so is `object.member`
    /// for a static one.
    pub fn variable(&self, expr: ExprId) -> Option<SymbolId> {
        let symbol = match self[self.bare(expr)].kind {
            ExprKind::Name(name) => self.references[name],
            ExprKind::Member { base, name, .. } if matches!(self[self.bare(base)].kind, ExprKind::This) => {
                self.references[name]
            }
            ExprKind::Member { base, name, .. } if self.variable(base).is_some() => {
                self.references[name].filter(|&member| self[member].is_static())
            }
            _ => None,
        };
        symbol.filter(|&symbol| self[symbol].is_variable())
    }

    /// `stmt` without foreign pragmas, or braces around a single statement.
    pub fn sole(&self, stmt: StmtId) -> StmtId {
        match &self[stmt].kind {
            StmtKind::Pragma(Some(inner)) => self.sole(*inner),
            StmtKind::Block(items) => {
                let mut real = items.iter().filter(|&&item| !matches!(self[item].kind, StmtKind::Empty));
                match (real.next(), real.next()) {
                    (Some(&only), None) if !matches!(self[only].kind, StmtKind::Declaration(_)) => self.sole(only),
                    _ => stmt,
                }
            }
            _ => stmt,
        }
    }

    /// The member `name` of `record` or of its bases.
    pub fn member(&self, record: RecordId, name: &str) -> Option<SymbolId> {
        self.lookup_in(self[record].scope, name, 0)
    }

    /// Looks in `scope` and what it uses, but not in the scopes around it.
    fn lookup_in(&self, scope: ScopeId, name: &str, depth: u32) -> Option<SymbolId> {
        const DEEPEST_USE: u32 = 8;
        let scope = &self[scope];
        let used = || scope.uses.iter().find_map(|&used| self.lookup_in(used, name, depth + 1));
        scope.names.get(name).copied().or_else(|| if depth < DEEPEST_USE { used() } else { None })
    }

    /// `scope` and those around it, innermost first.
    pub fn scopes_from(&self, scope: ScopeId) -> impl Iterator<Item = ScopeId> {
        std::iter::successors(Some(scope), |&scope| self[scope].parent)
    }

    pub fn lookup(&self, scope: ScopeId, name: &str) -> Option<SymbolId> {
        self.scopes_from(scope).find_map(|scope| self.lookup_in(scope, name, 0))
    }

    /// The namespace or class that a qualifier such as `a::b` or `::a` names in `scope`.
    pub fn scope_named(&self, scope: ScopeId, qualifier: &str) -> Option<ScopeId> {
        let inside = |symbol: SymbolId| match self[symbol].kind {
            SymbolKind::Namespace(scope) => Some(scope),
            _ => Some(self[self[symbol].ty.record()?].scope),
        };
        let mut names = qualifier.split("::");
        let first = match names.next()? {
            "" => ScopeId(0),
            name => inside(self.lookup(scope, name)?)?,
        };
        names.try_fold(first, |outer, name| inside(self.lookup_in(outer, name, 0)?))
    }

    /// Whether the names in `range` would mean the same if it were written where the directive stands.
    pub fn resolves_alike(&self, range: TokenRange, directive: usize) -> bool {
        let (Some(site), place) = (self.sites.get(&directive), self.directives[directive].token) else { return false };
        let is_declared = |&symbol: &SymbolId| {
            self[symbol].token < place || matches!(self[self[symbol].scope].kind, ScopeKind::Record(_))
        };
        let is_looked_up = |&token: &TokenId| {
            self.unit.tokens[token].kind == TokenKind::Identifier
                && (token == range.start || !matches!(self.text(token - 1), "." | "->" | "::"))
                && self.references[token].is_none_or(|symbol| !range.contains(self[symbol].token))
        };
        range.ids().filter(is_looked_up).all(|token| {
            let found = |scope| self.lookup_in(scope, self.text(token), 0).filter(is_declared);
            self.scopes_from(site.scope).find_map(found) == self.references[token]
        })
    }
}

macro_rules! arenas {
    ($($id:ident => $field:ident: $item:ty,)*) => {$(
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub struct $id(pub usize);

        impl Index<$id> for Program<'_> {
            type Output = $item;
            fn index(&self, id: $id) -> &$item {
                &self.$field[id.0]
            }
        }
    )*};
}

arenas! {
    ExprId => exprs: Expr,
    StmtId => stmts: Stmt,
    SymbolId => symbols: Symbol,
    FunctionId => functions: Function,
    RecordId => records: Record,
    EnumId => enums: Enum,
    ScopeId => scopes: Scope,
}
