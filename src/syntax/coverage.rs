//! How much of the standard library's code the reader understands.

use std::collections::HashSet;
use std::process::Command;

use super::testing::with_cxx;
use super::{ExprKind, FunctionKind, Program};
use crate::preprocess::TokenRange;

/// The text of each function that is not read whole, from where it fails, and the number of all that have a body.
fn failures(program: &Program) -> (Vec<String>, usize) {
    let bodies = program.functions.iter().filter(|function| function.kind != FunctionKind::Lambda);
    let bodies: Vec<_> = bodies.filter_map(|function| Some((function, function.body?))).collect();
    let unread = |&(function, body): &(&super::Function, _)| {
        let initializers = function.member_initializers.iter().flat_map(|&expr| program.exprs_in(expr));
        let mut exprs = initializers.chain(program.exprs_in(body));
        exprs.find(|&expr| matches!(program[expr].kind, ExprKind::Unread(_))).map(|expr| program[expr].range)
    };
    let partly: Vec<_> = bodies.iter().filter_map(unread).collect();
    // A body that the outline has missed lies in a declaration that could not be read.
    let known: HashSet<_> = bodies.iter().map(|&(_, body)| program[body].range.start).collect();
    let opens_body = |&token: &usize| {
        program.text(token) == "{"
            && matches!(program.text(token - 1), ")" | "const" | "noexcept")
            && !known.contains(&token)
    };
    let missed = program.unread.iter().flat_map(|item| item.range.ids().filter(opens_body).map(|_| item.range));
    let missed: Vec<_> = missed.collect();
    let spell = |range: &TokenRange| program.unit.spell(TokenRange::new(range.start, range.end.min(range.start + 70)));
    (partly.iter().chain(&missed).map(spell).collect(), bodies.len() + missed.len())
}

#[test]
fn all_but_a_thousandth_of_the_standard_library_is_read() {
    let flags = ["-std=c++20", "-E", "-P", "-include", "bits/stdc++.h", "-x", "c++", "/dev/null"];
    let text = String::from_utf8(Command::new("g++").args(flags).output().unwrap().stdout).unwrap();
    let (failed, all) = with_cxx(&text, failures);
    assert!(all > 10_000 && failed.len() * 1000 <= all, "{} of {all}:\n{}", failed.len(), failed.join("\n"));
}
