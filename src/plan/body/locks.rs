//! Statements that hold one of OpenMP's locks. The lanes of an AMD wave must run them in turn, since one that waited
//! for the lock would keep its holder from going on.

use std::ops::Range;

use crate::syntax::{Program, StmtId, StmtKind};

/// Among the items of a block, those from setting a lock to unsetting it, where a lambda can hold them.
pub fn locked_runs(program: &Program, items: &[StmtId]) -> Vec<Range<usize>> {
    let step = |item: StmtId| match program.first_word(item) {
        "omp_set_lock" | "omp_set_nest_lock" => 1,
        "omp_unset_lock" | "omp_unset_nest_lock" => -1,
        _ => 0,
    };
    let (mut runs, mut held, mut first) = (Vec::new(), 0, 0);
    for (index, &item) in items.iter().enumerate() {
        first = if held == 0 { index } else { first };
        held = (held + step(item)).max(0);
        let (inside, after) = (&items[first..=index], &items[index + 1..]);
        let leaves = |&stmt: &StmtId| {
            let is_jump = |inner: StmtId| matches!(program[inner].kind, StmtKind::Return(_) | StmtKind::Goto(_));
            let is_named_later =
                |symbol| after.iter().any(|&later| program.symbols_in(program[later].range).any(|it| it == symbol));
            !program.jumps_out(stmt).is_empty()
                || program.stmts_in(stmt).any(is_jump)
                || program.declared_by(stmt).iter().copied().any(is_named_later)
        };
        if held == 0 && first < index && !inside.iter().any(leaves) {
            runs.push(first..index + 1);
        }
    }
    runs
}
