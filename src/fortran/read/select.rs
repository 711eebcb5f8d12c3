//! `select type` and `select rank`, as chains of tests whose branches each open a scope.

use super::cursor::{Cursor, split};
use super::expression::{parse, type_spec};
use super::program::{Program, Role};
use super::tree::{Branch, Expr, ExprKind, Guard, Node, NodeKind, TypeSpec};
use crate::fortran::error::{Result, unreadable};
use crate::fortran::prescan::Token;

pub const GUARDS: &str = "typeis classis classdefault rankdefault rank";

/// One branch as it is written.
pub struct Case<'a> {
    pub at: usize,
    /// One of `GUARDS`, and what stands in its parentheses.
    pub keyword: &'a str,
    pub inside: &'a [Token],
    pub body: Vec<Node>,
}

/// `None` for a default.
pub fn guarded_type(keyword: &str, inside: &[Token]) -> Option<TypeSpec> {
    let derived = |name: &Token| TypeSpec::Derived { name: name.clone(), is_polymorphic: keyword == "classis" };
    type_spec(&mut Cursor::new(inside)).or(inside.first().map(derived))
}

/// `header` is in the parentheses of the statement `at`.
pub fn chain(program: &Program, at: usize, header: &[Token], mut cases: Vec<Case>) -> Result<NodeKind> {
    let span = program.statements[at].span();
    let selector = parse(split(header, "=>").pop().unwrap_or_default(), span)?;
    // The nearest ancestor wins, and a type is defined after those that it extends.
    cases.sort_by_key(|case| {
        let named = |name: &Token| program.lookup(program.scope_of[at], &format!("type {}", name.text));
        let role = case.inside.first().and_then(named).map(|symbol| &program[symbol].role);
        let record = if let Some(&Role::Type(record)) = role { Some(record) } else { None };
        (case.keyword.ends_with("default"), case.keyword == "classis", std::cmp::Reverse(record))
    });
    let branch = |Case { at: own, keyword, inside, body }: Case| {
        let guard = match keyword {
            "classdefault" | "rankdefault" => None,
            "rank" => Some(Guard::Rank(parse(inside, span)?)),
            _ => Some(Guard::Type(guarded_type(keyword, inside).ok_or_else(|| unreadable(span, "statement"))?)),
        };
        let test =
            guard.map(|guard| Expr::new(ExprKind::Guard(selector.clone(), guard), program.statements[own].span()));
        Ok(Branch { at, test, body: vec![Node { at: own, label: None, name: None, kind: NodeKind::Scoped(body) }] })
    };
    Ok(NodeKind::If(cases.into_iter().map(branch).collect::<Result<_>>()?))
}
