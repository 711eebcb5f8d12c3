//! Each trip of a parallel loop writes and then reads a variable that all the threads share.
//!
//! One thread overwrites the value before another has used it. A variable that is declared outside the construct is
//! shared unless a clause says otherwise, and in C and C++ that includes the counter of an inner loop. offramp gives
//! each thread its own copy of such a scalar, but other compilers need not.
//!
//! ```c
//! float t;
//! #pragma omp target teams distribute parallel for
//! for (int i = 0; i < n; i++) { t = a[i]; a[i] = b[i]; b[i] = t; }
//! ```
//!
//! Declare the variable inside the loop, or list it in `private`. `--fix` adds the clause if all such variables are scalars.

use super::Facts;
use crate::check::analysis::races::{Kind, Race};
use crate::check::sketch::{Form, Sketch, Storage};
use crate::diagnostic::{Diagnostic, Rule};
use crate::source::Span;

pub fn check(Facts { sketch, races, .. }: &Facts, out: &mut Vec<Diagnostic>) {
    let mut shared: Vec<_> = races.iter().filter(|race| race.kind == Kind::Scratch).collect();
    shared.sort_by_key(|race| (race.level.directive, race.write));
    let loops = shared.chunk_by(|left, right| left.level.directive == right.level.directive);
    out.extend(loops.filter_map(|races| describe(sketch, races)));
}

/// `races` are those of one loop.
fn describe(sketch: &Sketch, races: &[&Race]) -> Option<Diagnostic> {
    const MOST_NAMED: usize = 3;
    let (first, directive) = (races[0], sketch.directive(races[0].level.directive)?);
    let names: Vec<&str> = races.iter().map(|race| &*sketch[race.variable].name).collect();
    let named = names[..names.len().min(MOST_NAMED)].join("`, `");
    let message = match names.len() {
        1 => format!("all the threads share `{named}`, and each uses it for a value of its own"),
        ..=MOST_NAMED => format!("all the threads share `{named}`, and each uses them for values of its own"),
        count => format!(
            "all the threads share `{named}` and {} more, and each uses them for values of its own",
            count - MOST_NAMED
        ),
    };
    let clause = format!("private({})", names.join(", "));
    let problem = Diagnostic::new(Rule::SharedScratch, sketch[first.write].span, message)
        .label_if(first.other.map(|read| sketch[read].span), "this may read another thread's value")
        .help(format!("add `{clause}` to `{}`", directive.name));
    // A value that is read later may be wanted, however it came about.
    let is_safe = |race: &&Race| {
        let (variable, end) = (&sketch[race.variable], sketch[race.level.directive].end);
        let mut later = sketch.uses_among(race.variable, end..sketch[sketch.procedure_of(race.write)].end);
        let is_listed = sketch.directives_from(race.level.directive).any(|(_, own)| own.lists(race.variable));
        variable.form == Form::Scalar
            && variable.member.is_none()
            && variable.storage == Storage::Local
            && !is_listed
            && later.next().is_none_or(|(_, access)| !access.kind.reads())
    };
    let end = Span { start: directive.span.end, ..directive.span };
    Some(if directive.is_editable && races.iter().all(is_safe) {
        problem.fix(end, format!(" {clause}"))
    } else {
        problem
    })
}
