//! The state that statements are written in: braces, labels and jumps.

use std::collections::{BTreeSet, HashMap};

use crate::diagnostic::{Diagnostic, Rule};
use crate::fortran::error::Result;
use crate::fortran::facts::{Function, Label, StartedCopy};
use crate::fortran::read::{Program, SymbolId};
use crate::fortran::resolve::Resolver;
use crate::fortran::write::cxx::Code;
use crate::fortran::write::expression::Expressions;
use crate::source::Span;

pub struct Statements<'w, 'a, 'p> {
    pub(super) resolver: &'a Resolver<'a>,
    pub(super) program: &'a Program,
    pub(super) function: &'a Function<'a>,
    pub values: &'w mut Expressions<'a, 'p>,
    /// How many are open.
    pub(super) braces: usize,
    /// The names of the variables that loops declare for themselves.
    pub(super) counters: HashMap<SymbolId, String>,
    /// The private copies that have yet to be set up.
    pub(super) unstarted: Vec<StartedCopy>,
    /// The launcher's own directive, after the code before it. It is held back, since the captures add clauses to it.
    pub root: (Code, String),
    jumps: Vec<(Label, Span)>,
    pub placed: BTreeSet<Label>,
}

fn label_name(label: Label) -> String {
    match label {
        Label::Statement(number) => format!("label_{number}"),
        Label::After(at) => format!("after_{at}"),
        Label::Next(at) => format!("next_{at}"),
    }
}

pub fn leaves_device(span: Span) -> Diagnostic {
    Diagnostic::new(Rule::InvalidDirective, span, "control cannot leave device code")
}

impl<'w, 'a, 'p> Statements<'w, 'a, 'p> {
    pub fn new(values: &'w mut Expressions<'a, 'p>) -> Self {
        let Expressions { resolver, program, function, .. } = *values;
        let (counters, unstarted, root, jumps, placed) = Default::default();
        Self { resolver, program, function, values, braces: 0, counters, unstarted, root, jumps, placed }
    }

    pub fn line(&mut self, text: impl Into<String>) {
        self.values.body.line(text);
    }

    /// What `write` declares and computes is forgotten after it.
    pub fn scoped(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let (mark, outcome) = (self.values.bindings.mark(), write(self));
        self.values.bindings.forget_since(mark);
        outcome
    }

    /// Writes what stands between braces.
    pub fn inside(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.braces += 1;
        let (outside, outcome) = (self.values.enter(), write(self));
        self.values.leave(outside);
        self.braces -= 1;
        outcome
    }

    /// `head { ... }`
    pub fn block(&mut self, head: &str, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        self.line(format!("{head} {{").trim_start());
        let outcome = self.inside(write);
        self.line("}");
        outcome
    }

    /// If anything jumps to it.
    pub fn place_label(&mut self, label: Label) {
        if self.function.usage.labels.contains(&label) {
            self.line(format!("{}:;", label_name(label)));
            self.placed.insert(label);
        }
    }

    /// `head` is a test, or nothing.
    pub fn jump(&mut self, head: &str, label: Label) {
        self.jumps.push((label, self.values.span()));
        self.line(format!("{head}goto {};", label_name(label)));
    }

    /// All the statements of a region or a procedure have been written.
    pub fn check_jumps(&self) -> Result<()> {
        let lost = self.jumps.iter().find(|(label, _)| !self.placed.contains(label));
        lost.map_or(Ok(()), |(_, span)| Err(leaves_device(*span)))
    }
}
