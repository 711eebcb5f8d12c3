//! The state that expressions are written in, and the scopes and loops that they open.

use crate::diagnostic::Severity;
use crate::fortran::error::Result;
use crate::fortran::facts::{Function, Nesting, Parameter, Usage, conflicts};
use crate::fortran::read::{Expr, Program, ScopeId, SymbolId};
use crate::fortran::resolve::{Resolver, Ty, Value};
use crate::fortran::write::arguments::{HostArgument, Launcher};
use crate::fortran::write::bindings::{Bindings, Mark};
use crate::fortran::write::body::Body;
use crate::fortran::write::cxx::{Index, LineKind};
use crate::fortran::write::file::File;
use crate::source::Span;

pub struct Expressions<'a, 'p> {
    pub resolver: &'a Resolver<'a>,
    pub program: &'a Program,
    pub function: &'a Function<'a>,
    pub usage: &'a Usage,
    pub file: &'a mut File<'p>,
    pub body: Body,
    pub bindings: Bindings,
    pub launcher: Launcher,
    /// A procedure's, with their names. Those for the variables of its host are added as it uses them.
    pub parameters: Vec<(SymbolId, String, Parameter)>,
    pub nest: Nest,
}

/// What stands around the expression that is being written.
#[derive(Default)]
pub struct Nest {
    pub user: Nesting,
    /// Inside `workshare`, the directive for each loop of array syntax.
    pub workshare: Option<String>,
    /// It is inside a loop of array syntax.
    pub is_generated: bool,
    /// The statement has storage that threads cannot share, so one thread must do all of it.
    pub is_in_order: bool,
}

/// What is restored at a closing brace.
pub struct Outside(Mark, bool, usize);

impl<'a, 'p> Expressions<'a, 'p> {
    pub fn new(file: &'a mut File<'p>, function: &'a Function<'a>) -> Self {
        let Function { resolver, program, at, .. } = *function;
        let launcher = Launcher { model: function.site().map(|site| site.directive.model), ..Launcher::default() };
        let (body, (bindings, parameters, nest)) = (Body { at, ..Body::default() }, Default::default());
        Self { resolver, program, function, usage: &function.usage, file, body, bindings, launcher, parameters, nest }
    }

    /// Reports the function's problems. Code that was written from incomplete facts is never accepted.
    pub fn finish<T>(mut self, outcome: Result<T>) -> Result<T> {
        let is_refused =
            outcome.is_err() || self.body.problems.iter().any(|problem| problem.severity == Severity::Error);
        self.file.diagnostics.append(&mut self.body.problems);
        self.function.facts.problem.clone().filter(|_| !is_refused).map_or(outcome, Err)
    }

    pub fn scope(&self) -> ScopeId {
        self.program.scope_of[self.body.at]
    }

    pub fn span(&self) -> Span {
        self.program.statements[self.body.at].span()
    }

    pub fn resolve(&self, expr: &Expr) -> Result<Value> {
        self.resolver.value(self.scope(), expr)
    }

    pub fn line(&mut self, text: impl Into<String>) {
        self.body.line(text);
    }

    pub fn spell(&mut self, ty: Ty, span: Span) -> Result<String> {
        self.file.types.spell(ty, span)
    }

    pub fn is_launch_invariant(&self, value: &Value) -> bool {
        self.function.is_launch_invariant(value, &self.bindings.locals)
    }

    /// What has been computed already conflicts with nothing.
    pub fn conflicts(&self, target: &Value, value: &Value, is_aligned: bool) -> bool {
        conflicts(self.resolver, target, value, is_aligned, &|part| self.bindings.computed_place(part).is_some())
    }

    pub fn enter(&self) -> Outside {
        Outside(self.bindings.mark(), self.body.has_temporaries, self.body.at)
    }

    pub fn leave(&mut self, Outside(mark, had_temporaries, at): Outside) {
        self.bindings.forget_since(mark);
        (self.body.has_temporaries, self.body.at) = (had_temporaries, at);
    }

    /// What `write` declares and computes is forgotten after it.
    pub fn scoped<T>(&mut self, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (mark, outcome) = (self.bindings.mark(), write(self));
        self.bindings.forget_since(mark);
        outcome
    }

    /// `head { ... }`
    pub fn block<T>(&mut self, head: &str, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.line(format!("{head} {{").trim_start());
        let outcome = self.inside(write);
        self.line("}");
        outcome
    }

    /// Writes what stands between braces.
    fn inside<T>(&mut self, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (outside, outcome) = (self.enter(), write(self));
        self.leave(outside);
        outcome
    }

    /// Sends the lines of `write` to the prologue, where nothing that a construct declares is visible.
    pub fn in_prologue<T>(&mut self, write: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        let (code, nest, at) = (std::mem::take(&mut self.body.code), std::mem::take(&mut self.nest), self.body.at);
        let (locals, computed) =
            (std::mem::take(&mut self.bindings.locals), std::mem::take(&mut self.bindings.computed));
        self.body.at = self.function.at;
        let outcome = self.inside(write);
        self.body.prologue.append(std::mem::replace(&mut self.body.code, code));
        (self.bindings.locals, self.nest, self.bindings.computed, self.body.at) = (locals, nest, computed, at);
        outcome
    }

    /// Writes `write` for the elements that `mask` selects.
    pub fn under_mask(
        &mut self,
        mask: Option<&Value>,
        at: &[Index],
        write: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let Some(mask) = mask else { return write(self) };
        let test = self.element(mask, at)?;
        self.block(&format!("if ({test})"), write)
    }

    /// Runs `write` for each position in an array of these extents, the first fastest. The trips are independent, but
    /// for the reduction in `clauses`.
    pub fn for_each(
        &mut self,
        extents: &[Index],
        clauses: &str,
        write: impl FnOnce(&mut Self, &[Index]) -> Result<()>,
    ) -> Result<()> {
        if extents.is_empty() {
            return write(self, &[]);
        }
        let Nest { user, ref workshare, is_generated, is_in_order } = self.nest;
        let trips = Index::product(extents).constant();
        let is_shared =
            !is_generated && !is_in_order && self.function.shares_array_loop(user, workshare.is_some(), trips);
        if is_shared {
            let directive = workshare.as_deref().unwrap_or("#pragma acc loop independent");
            let collapse = if extents.len() > 1 { format!(" collapse({})", extents.len()) } else { String::new() };
            self.body.line_of(LineKind::SharedLoop, format!("{directive}{collapse}{clauses}"));
        }
        let counters: Vec<_> = extents.iter().map(|_| self.position()).collect();
        for (counter, extent) in counters.iter().zip(extents).rev() {
            self.count_to(counter, extent, is_shared, "{");
        }
        self.nest.is_generated = true;
        let outcome = self.inside(|writer| write(writer, &counters));
        self.nest.is_generated = is_generated;
        self.body.names.release_counters(extents.len());
        extents.iter().for_each(|_| self.line("}"));
        outcome
    }

    /// The same for trips that depend on one another.
    pub fn for_each_in_order(
        &mut self,
        extents: &[Index],
        write: impl FnOnce(&mut Self, &[Index]) -> Result<()>,
    ) -> Result<()> {
        let was_generated = std::mem::replace(&mut self.nest.is_generated, true);
        let outcome = self.for_each(extents, "", write);
        self.nest.is_generated = was_generated;
        outcome
    }

    /// A position that counts from zero, made from a new variable that counts from 1 as subscripts do.
    pub fn position(&mut self) -> Index {
        Index::named(self.body.names.counter(), true).minus(&1.into())
    }

    /// `for (...) rest`. Under `kernels` the plan would share out a loop that had no directive.
    pub fn count_to(&mut self, position: &Index, count: &Index, is_shared: bool, rest: &str) {
        if !is_shared && self.function.is_kernels() {
            self.body.line_of(LineKind::Directive, "#pragma acc loop seq");
        }
        let counter = position.plus(&1.into());
        self.line(format!("for (long {counter} = 1; {counter} <= {count}; {counter}++) {rest}"));
    }

    pub fn stop(&mut self, text: &str) {
        self.file.stop(text, self.body.at).into_iter().for_each(|line| self.line(line));
    }

    /// A constant of the launcher that holds what the host finds `text` to be.
    pub fn host_value(&mut self, text: String) -> String {
        let is_name =
            text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_') && text.starts_with(char::is_alphabetic);
        let name =
            self.body.fresh(&if is_name { format!("{}_value", text.to_ascii_lowercase()) } else { "value".into() });
        let argument = self.launcher.append(HostArgument::Value(text));
        self.body.prologue.push(format!("const long {name} = arguments.value({argument});"), self.function.at);
        name
    }
}
