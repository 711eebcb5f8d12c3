//! Traversal of statements and expressions.

use super::{ExprId, ExprKind, Node, Program, StmtId, StmtKind};

impl Program<'_> {
    /// The statements directly in `stmt`, in source order.
    pub fn substatements(&self, stmt: StmtId) -> Vec<StmtId> {
        match &self[stmt].kind {
            StmtKind::Block(items) | StmtKind::Try(items) => items.clone(),
            StmtKind::If { head, then, otherwise } => head.iter().chain([then]).chain(otherwise).copied().collect(),
            StmtKind::Switch { head, body } => head.iter().chain([body]).copied().collect(),
            StmtKind::Loop { head, body } => head.iter().chain([body]).copied().collect(),
            StmtKind::DoWhile { body, condition } => vec![*body, *condition],
            StmtKind::RangeFor { variable, range, body } => vec![*variable, *range, *body],
            StmtKind::Directive(_, body) | StmtKind::Pragma(body) => body.iter().copied().collect(),
            _ => Vec::new(),
        }
    }

    pub fn children(&self, node: Node) -> Vec<Node> {
        let exprs = |exprs: &[ExprId]| exprs.iter().map(|&expr| Node::Expr(expr)).collect();
        let expr = match node {
            Node::Expr(expr) => expr,
            Node::Stmt(stmt) => {
                return match &self[stmt].kind {
                    StmtKind::Expr(expr) | StmtKind::Return(Some(expr)) => exprs(&[*expr]),
                    StmtKind::Declaration(variables) => {
                        variables.iter().filter_map(|&variable| self[variable].initializer).map(Node::Expr).collect()
                    }
                    _ => self.substatements(stmt).into_iter().map(Node::Stmt).collect(),
                };
            }
        };
        match &self[expr].kind {
            ExprKind::Paren(operand)
            | ExprKind::Unary(_, operand)
            | ExprKind::Step { operand, .. }
            | ExprKind::Member { base: operand, .. }
            | ExprKind::Cast(_, operand)
            | ExprKind::CompoundLiteral(_, operand)
            | ExprKind::Designated(_, operand)
            | ExprKind::Throw(Some(operand))
            | ExprKind::SizeOf(operand) => exprs(&[*operand]),
            ExprKind::Binary(_, left, right) | ExprKind::Assign(_, left, right) | ExprKind::Index(left, right) => {
                exprs(&[*left, *right])
            }
            ExprKind::Conditional(condition, yes, no) => exprs(&[*condition, *yes, *no]),
            ExprKind::Call(callee, arguments) => [callee].into_iter().chain(arguments).map(|&e| e.into()).collect(),
            ExprKind::Construct(_, parts)
            | ExprKind::List(parts)
            | ExprKind::Heap(_, parts)
            | ExprKind::Opaque(parts)
            | ExprKind::Unread(parts) => exprs(parts),
            ExprKind::Lambda(function) => {
                let function = &self[*function];
                let captures = function.member_initializers.iter().map(|&expr| Node::Expr(expr));
                captures.chain(function.body.map(Node::Stmt)).collect()
            }
            ExprKind::Block(stmt) => vec![Node::Stmt(*stmt)],
            _ => Vec::new(),
        }
    }

    /// `node` and everything in it, parents first.
    pub fn descendants(&self, node: impl Into<Node>) -> impl Iterator<Item = Node> {
        let mut pending = vec![node.into()];
        std::iter::from_fn(move || {
            let node = pending.pop()?;
            pending.extend(self.children(node).into_iter().rev());
            Some(node)
        })
    }

    pub fn exprs_in(&self, node: impl Into<Node>) -> impl Iterator<Item = ExprId> {
        self.descendants(node).filter_map(|node| if let Node::Expr(expr) = node { Some(expr) } else { None })
    }

    pub fn stmts_in(&self, node: impl Into<Node>) -> impl Iterator<Item = StmtId> {
        self.descendants(node).filter_map(|node| if let Node::Stmt(stmt) = node { Some(stmt) } else { None })
    }

    /// The jumps in `stmt` whose target lies outside it.
    pub fn jumps_out(&self, stmt: StmtId) -> Vec<StmtId> {
        let inner = self.substatements(stmt).into_iter().flat_map(|inner| self.jumps_out(inner));
        let is_break = |jump: StmtId| matches!(self[jump].kind, StmtKind::Break);
        let is_continue = |jump: StmtId| matches!(self[jump].kind, StmtKind::Continue);
        match &self[stmt].kind {
            StmtKind::Break | StmtKind::Continue | StmtKind::Return(_) | StmtKind::Goto(_) => vec![stmt],
            StmtKind::Loop { .. } | StmtKind::DoWhile { .. } | StmtKind::RangeFor { .. } => {
                inner.filter(|&jump| !is_break(jump) && !is_continue(jump) && !self.lands_in(jump, stmt)).collect()
            }
            StmtKind::Switch { .. } => inner.filter(|&jump| !is_break(jump) && !self.lands_in(jump, stmt)).collect(),
            _ => inner.filter(|&jump| !self.lands_in(jump, stmt)).collect(),
        }
    }

    /// Whether a trip of the loop with this body may end the whole loop.
    pub fn exits_loop(&self, body: StmtId) -> bool {
        self.jumps_out(body).iter().any(|&jump| !matches!(self[jump].kind, StmtKind::Continue))
    }

    fn lands_in(&self, jump: StmtId, stmt: StmtId) -> bool {
        let StmtKind::Goto(label) = self[jump].kind else { return false };
        self.stmts_in(stmt)
            .any(|inner| matches!(self[inner].kind, StmtKind::Label) && self.first_word(inner) == self.text(label))
    }
}
