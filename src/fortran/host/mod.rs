//! The Fortran that gfortran compiles: the user's lines, with a call of a launcher for each directive.

mod attach;
mod calls;
mod declare;
mod directives;
mod exposure;
mod sequence;
mod standard;
mod state;
mod text;

pub use standard::later_intrinsics;
pub use text::Edits;

use crate::diagnostic::Cause;
use crate::directive::{Construct, Tag};
use crate::fortran::options::Options;
use crate::fortran::read::Program;
use crate::fortran::write::{File, export_procedures};
use state::{Host, Open, misplaced};

/// Writes the file's launchers into `file`. The tokens of the `respelt` statements are no longer those of their lines.
pub fn write<'p>(program: &'p Program, file: &mut File<'p>, options: &Options, respelt: &[usize]) -> Edits {
    let directives = || (0..program.own_statements).filter_map(|at| program.directive(at));
    let has_dependent_tasks =
        directives().any(|directive| directive.has(Construct::Task) && directive.has_clause(Tag::Depend));
    let mut host = Host { program, file, options, edits: Edits::default(), open: Vec::new(), has_dependent_tasks };
    let mut at = 0;
    while at < program.own_statements {
        let mut next = at + 1;
        if let Err(problem) = host.statement(at, &mut next) {
            host.file.diagnostics.push(problem);
        }
        at = next;
    }
    for &at in respelt {
        if !host.edits.is_hidden(&program.statements[at])
            && let Err(problem) = host.respell(at, &program.statements[at].tokens)
        {
            host.file.diagnostics.push(problem);
        }
    }
    let unclosed =
        |open: &Open| misplaced(&open.directive, "has no matching `end` directive").because(Cause::UnmatchedEnd);
    host.file.diagnostics.extend(host.open.iter().map(unclosed));
    export_procedures(host.file);
    host.edits
}
