//! Proves that nvcc cannot send a load of written memory down the read-only path.
//!
//! It merges the loads of two branches into one, as in `c ? x[i] : y[j]`, and takes that path if either pointer is
//! `__restrict__` and never written through. The load of `y` may then miss a store of the same kernel.

use super::body::{Entry, WalkResult};
use super::capture::CaptureRules;
use super::mapping::Passing;
use super::read_only::ReadOnly;
use crate::analysis::{Access, Analysis, Callee, Use};
use crate::directive::Association;
use crate::syntax::{ExprId, ExprKind, Node, Program, StmtId, StmtKind};

/// Whether the kernel for `entry` may have such a load.
pub fn may_merge_loads(rules: &CaptureRules, walked: &WalkResult, entry: &Entry, read_only: &ReadOnly) -> bool {
    let (analysis, program) = (rules.analysis, rules.analysis.program);
    let (stmts, range) = (entry.stmts(), entry.range(program));
    let is_in_register = |access: &Access| {
        let Some(root) = access.direct_root() else { return false };
        let is_by_value = rules.passing(root) == Passing::Value
            && !walked.shared_captures.contains(&root)
            && !walked.demotions.mapped.contains(&root);
        program[root].is_automatic()
            && !(range.contains(program[root].token) && program[root].ty.is_reference())
            && (is_by_value || !walked.captured.contains(&Some(root)))
    };
    let accesses: Vec<_> = stmts.iter().flat_map(|&stmt| analysis.effects(stmt).accesses).collect();
    let in_memory: Vec<_> = accesses.iter().filter(|access| !is_in_register(access)).collect();
    let is_written_load = |access: &&Access| {
        access.kind != Use::Write && access.root.is_none_or(|root| !read_only.arrays.contains(&root))
    };
    // Nothing is stale before the only store.
    if read_only.stores_last || !(rules.effects.calls.reads || in_memory.iter().any(is_written_load)) {
        return false;
    }
    stmts.iter().flat_map(|&stmt| program.descendants(stmt)).any(|node| match node {
        Node::Stmt(stmt) => statement_joins(program, stmt, &in_memory),
        Node::Expr(expr) => expression_joins(analysis, expr, &in_memory),
    })
}

/// Whether two paths, each with accesses of its own, may meet after it.
fn statement_joins(program: &Program, stmt: StmtId, in_memory: &[&Access]) -> bool {
    match program[stmt].kind {
        StmtKind::Loop { body, .. } => !in_memory.iter().all(|access| program.encloses(body, access.expr)),
        StmtKind::Directive(index, _) => program.directives[index].association() != Association::Loop,
        StmtKind::Empty | StmtKind::Expr(_) | StmtKind::Declaration(_) | StmtKind::Block(_) | StmtKind::Pragma(_) => {
            false
        }
        _ => true,
    }
}

fn expression_joins(analysis: &Analysis, expr: ExprId, in_memory: &[&Access]) -> bool {
    let program = analysis.program;
    match (&program[expr].kind, analysis.callee(expr)) {
        // In C++, a library's function may choose between references, as `std::min` does.
        (ExprKind::Call(_, arguments), Some(Callee::System(_, routine))) if routine.is_pure() => {
            let is_object =
                |&argument: &ExprId| in_memory.iter().any(|access| access.expr == program.skip_parens(argument));
            !program.is_c() && arguments.iter().any(is_object)
        }
        (_, Some(_)) => true,
        (ExprKind::Binary(op, ..), _) => op.is_logical(),
        (kind, _) => matches!(kind, ExprKind::Conditional(..) | ExprKind::Opaque(_) | ExprKind::Unread(_)),
    }
}
