//! The state that planning one file builds up.

use super::{Options, Path, Plan, reach};
use crate::analysis::Analysis;
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::Item;
use crate::source::Span;
use crate::syntax::Program;

pub struct Planner<'p> {
    pub program: &'p Program<'p>,
    pub analysis: &'p Analysis<'p>,
    pub survey: Option<&'p reach::Survey>,
    pub options: &'p Options,
    pub reachable: reach::Reachable,
    pub plan: Plan,
    pub diagnostics: &'p mut Vec<Diagnostic>,
}

impl Planner<'_> {
    pub(super) fn report(&mut self, rule: Rule, span: Span, message: impl Into<String>) {
        self.diagnostics.push(Diagnostic::new(rule, span, message));
    }

    pub(super) fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.report(Rule::Unsupported, span, message);
    }

    pub(super) fn storage(&mut self, item: &Item) -> Option<Path> {
        Path::of_storage(self.program, item).map_err(|problem| self.diagnostics.push(problem)).ok()
    }

    pub(super) fn is_device_function(&self, index: usize) -> bool {
        let own = self.program.sites.get(&index).and_then(|site| site.function);
        let mut around = std::iter::successors(own, |&inner| self.program[inner].enclosing);
        around.any(|function| self.reachable.functions.contains_key(&function))
    }
}
