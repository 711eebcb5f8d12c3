//! What the rewriting of the host code keeps track of.

use super::text::Edits;
use crate::diagnostic::{Diagnostic, Rule};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::facts::Site;
use crate::fortran::options::Options;
use crate::fortran::prescan::{Token, spell};
use crate::fortran::read::{Directive, Program, Scope};
use crate::fortran::write::{Exposed, File};

/// A data construct whose end has not been read.
pub struct Open {
    pub directive: Directive,
    pub at: usize,
    /// What ends it on the host.
    pub closing: Vec<String>,
    pub exposed: Vec<Exposed>,
}

pub struct Host<'a, 'p> {
    pub program: &'p Program,
    pub file: &'a mut File<'p>,
    pub options: &'a Options<'a>,
    pub edits: Edits,
    pub open: Vec<Open>,
    pub has_dependent_tasks: bool,
}

pub fn misplaced(directive: &Directive, problem: &str) -> Diagnostic {
    let end = if directive.is_end { "end " } else { "" };
    Diagnostic::new(Rule::InvalidDirective, directive.span, format!("`{end}{}` {problem}", directive.name))
}

impl Host<'_, '_> {
    pub fn unit(&self, at: usize) -> &Scope {
        &self.program[self.program.unit_of(self.program.scope_of[at])]
    }

    pub fn site(&self, directive: Directive) -> Site {
        let around = self.open.iter().map(|open| open.directive.clone()).collect();
        Site { directive, around, follows_host_tasks: self.has_dependent_tasks, concurrent: None }
    }

    /// Puts `tokens` in the place of a statement.
    pub fn respell(&mut self, at: usize, tokens: &[Token]) -> Result<()> {
        let statement = &self.program.statements[at];
        self.check_own_lines(at..at + 1)?;
        let label = statement.label.map_or(String::new(), |label| format!("{label} "));
        self.edits.before(statement, vec![label + &spell(tokens)]);
        self.edits.hide(statement);
        Ok(())
    }

    /// Lines are replaced whole.
    pub fn check_own_lines(&self, range: std::ops::Range<usize>) -> Result<()> {
        let statements = &self.program.statements[..self.program.own_statements];
        let shares = |at: usize| {
            statements
                .get(at)
                .zip(at.checked_sub(1))
                .filter(|(own, before)| statements[*before].lines.end > own.lines.start)
        };
        match shares(range.start).or_else(|| shares(range.end)) {
            Some((statement, _)) => Err(unsupported(statement.span(), "a line that is only partly replaced")
                .help("put this statement on a line of its own")),
            None => Ok(()),
        }
    }
}
