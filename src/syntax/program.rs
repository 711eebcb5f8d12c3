//! The arenas of a program, and the simplest questions about their nodes.

use std::cell::OnceCell;
use std::collections::BTreeMap;
use std::ops::Index;

use super::{
    Enum, EnumId, Expr, ExprId, ExprKind, Function, FunctionId, FunctionKind, Node, Record, RecordId, Scope, ScopeId,
    Site, Stmt, StmtId, StmtKind, Symbol, SymbolId, SymbolKind, Type, TypeMention, UnaryOp, Unreadable,
};
use crate::directive::Directive;
use crate::preprocess::{TokenId, TokenRange, Unit};
use crate::source::{Language, Presumed, Span};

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
    /// The declarations of files, namespaces and classes that could not be read, in order of their ends.
    pub unread: Vec<Unreadable>,
    pub(super) clause_exprs: BTreeMap<TokenRange, ExprId>,
    /// By expression. Empty while the program is read, when a type may yet change.
    pub(super) types: Vec<OnceCell<Type>>,
}

macro_rules! arenas {
    ($($id:ty => $field:ident: $item:ty,)*) => {$(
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

impl Program<'_> {
    pub fn text(&self, token: TokenId) -> &str {
        self.unit.text(token)
    }

    pub fn range(&self, node: impl Into<Node>) -> TokenRange {
        match node.into() {
            Node::Stmt(stmt) => self[stmt].range,
            Node::Expr(expr) => self[expr].range,
        }
    }

    /// Where reading failed in the innermost declaration around `token` that could not be read.
    pub fn obstacle_around(&self, token: TokenId) -> Option<TokenId> {
        self.unread.iter().find(|item| item.range.contains(token)).map(|item| item.obstacle)
    }

    pub fn is_c(&self) -> bool {
        self.unit.language == Language::C
    }

    pub fn function_ids(&self) -> impl Iterator<Item = FunctionId> + use<> {
        (0..self.functions.len()).map(FunctionId)
    }

    pub fn spell(&self, node: impl Into<Node>) -> String {
        self.unit.spell(self.range(node))
    }

    pub fn first_word(&self, node: impl Into<Node>) -> &str {
        self.text(self.range(node).start)
    }

    pub fn has_word(&self, range: TokenRange, word: &str) -> bool {
        range.ids().any(|token| self.text(token) == word)
    }

    /// The partner of the `(` or `[` at `open`, if it stands before `end`.
    pub fn closing(&self, open: TokenId, end: TokenId) -> Option<TokenId> {
        let (opener, closer) = if self.text(open) == "[" { ("[", "]") } else { ("(", ")") };
        let mut depth = 0;
        (open..end).find(|&token| {
            depth += i32::from(self.text(token) == opener) - i32::from(self.text(token) == closer);
            depth == 0
        })
    }

    /// The brace that closes the block around `token`.
    pub fn end_of_block(&self, token: TokenId) -> TokenId {
        let mut depth = 0;
        let closes = |&token: &TokenId| {
            depth += i32::from(self.text(token) == "{") - i32::from(self.text(token) == "}");
            depth < 0
        };
        (self.unit.place(token)..self.unit.code().end).find(closes).unwrap_or(self.unit.code().end)
    }

    pub fn encloses(&self, outer: impl Into<Node>, inner: impl Into<Node>) -> bool {
        self.range(outer).encloses(self.range(inner))
    }

    /// Whether the declaration of `symbol` stands in `node`.
    pub fn declares(&self, node: impl Into<Node>, symbol: SymbolId) -> bool {
        self.range(node).contains(self[symbol].token)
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

    pub fn symbols_in(&self, range: TokenRange) -> impl Iterator<Item = SymbolId> + use<> {
        self.mentions(range).into_iter().map(|(_, symbol)| symbol)
    }

    /// The symbol that has the function among its overloads.
    pub fn symbol_of(&self, function: FunctionId) -> Option<SymbolId> {
        self.references[self[function].name_token]
    }

    /// Empty unless the statement is a declaration.
    pub fn declared_by(&self, stmt: StmtId) -> &[SymbolId] {
        if let StmtKind::Declaration(variables) = &self[stmt].kind { variables } else { &[] }
    }

    /// Empty unless the symbol names functions.
    pub fn overloads(&self, symbol: SymbolId) -> &[FunctionId] {
        if let SymbolKind::Functions(overloads) = &self[symbol].kind { overloads } else { &[] }
    }

    /// The indices of the directives that stand in `range`.
    pub fn directives_in(&self, range: TokenRange) -> std::ops::Range<usize> {
        let first_from = |token| self.directives.partition_point(|directive| directive.token < token);
        first_from(range.start)..first_from(range.end.max(range.start))
    }

    /// Whether two expressions are spelt alike, parentheses aside.
    pub fn same(&self, left: ExprId, right: ExprId) -> bool {
        let (left, right) = (self.skip_parens(left), self.skip_parens(right));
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
    pub fn has_const_this(&self, function: FunctionId) -> bool {
        let function = &self[function];
        match function.body.filter(|_| function.kind == FunctionKind::Lambda) {
            Some(body) => (function.range.start..self[body].range.start).all(|token| self.text(token) != "mutable"),
            None => function.traits.is_const,
        }
    }

    /// `expr` without its parentheses.
    pub fn skip_parens(&self, expr: ExprId) -> ExprId {
        if let ExprKind::Paren(inner) = self[expr].kind { self.skip_parens(inner) } else { expr }
    }

    /// The kind of `expr` inside any parentheses.
    pub fn kind_of(&self, expr: ExprId) -> &ExprKind {
        &self[self.skip_parens(expr)].kind
    }

    /// The variable that `expr` is, if it is no more than that. `this->member` is the member, and so is `object.member`
    /// for a static one.
    pub fn variable(&self, expr: ExprId) -> Option<SymbolId> {
        let symbol = match *self.kind_of(expr) {
            ExprKind::Name(name) => self.references[name],
            ExprKind::Member { base, name, .. } if matches!(self.kind_of(base), ExprKind::This) => {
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
    pub fn skip_braces(&self, stmt: StmtId) -> StmtId {
        match &self[stmt].kind {
            StmtKind::Pragma(Some(inner)) => self.skip_braces(*inner),
            StmtKind::Block(items) => {
                let mut real = items.iter().filter(|&&item| !matches!(self[item].kind, StmtKind::Empty));
                match (real.next(), real.next()) {
                    (Some(&only), None) if !matches!(self[only].kind, StmtKind::Declaration(_)) => {
                        self.skip_braces(only)
                    }
                    _ => stmt,
                }
            }
            _ => stmt,
        }
    }

    /// The variable that the lvalue or pointer `expr` starts from.
    pub fn root_of(&self, expr: ExprId) -> Option<SymbolId> {
        self.variable(expr).or_else(|| match self[expr].kind {
            ExprKind::Paren(base)
            | ExprKind::Index(base, _)
            | ExprKind::Member { base, .. }
            | ExprKind::Unary(UnaryOp::Dereference, base) => self.root_of(base),
            _ => None,
        })
    }

    /// `a[i][j]` as `a` and `[i, j]`.
    pub fn subscripted(&self, expr: ExprId) -> (ExprId, Vec<ExprId>) {
        let ExprKind::Index(base, index) = *self.kind_of(expr) else { return (self.skip_parens(expr), Vec::new()) };
        let (array, mut subscripts) = self.subscripted(base);
        subscripts.push(index);
        (array, subscripts)
    }

    /// The target and the value, without parentheses, if `stmt` is a plain assignment.
    pub fn assignment(&self, stmt: StmtId) -> Option<(ExprId, ExprId)> {
        let ExprKind::Assign(None, target, value) = self[self.expression(stmt)?].kind else { return None };
        Some((target, self.skip_parens(value)))
    }

    /// The expression that the statement is.
    pub fn expression(&self, stmt: StmtId) -> Option<ExprId> {
        let StmtKind::Expr(expr) = self[self.skip_braces(stmt)].kind else { return None };
        Some(self.skip_parens(expr))
    }
}
