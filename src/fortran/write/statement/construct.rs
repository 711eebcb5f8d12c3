//! Directives in device code, and the compute construct itself.

use super::loops::LoopDirective;
use super::workshare::is_workshare;
use super::writer::Statements;
use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::directive::{Construct, Model};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::facts::{Assignment, resolve_assignment};
use crate::fortran::read::{Branch, Directive, Expr, Node, NodeKind, Shape};
use crate::fortran::write::action::{assign, pointer, private};
use crate::fortran::write::clause::spell_directive;
use crate::fortran::write::cxx::LineKind;

impl Statements<'_, '_, '_> {
    pub fn pragma(&mut self, text: String, at: usize, is_root: bool) {
        match is_root {
            true => self.root = (std::mem::take(&mut self.values.body.code), text),
            false => self.values.body.code.push_of(LineKind::Directive, text, at),
        }
    }

    /// Its private copies are in force from now on.
    pub fn spelt(&mut self, directive: &Directive, is_root: bool) -> Result<String> {
        self.unstarted.extend(self.function.started_copies(self.values.scope(), directive));
        spell_directive(self.values, directive, is_root)
    }

    /// `is_root` says that it is the launcher's own.
    pub fn construct(&mut self, directive: &Directive, body: &[Node], is_root: bool) -> Result<()> {
        // All that device code can name is on the device already.
        if directive.model == Model::OpenAcc && directive.constructs == [Construct::Data] && !is_root {
            return self.block("", |writer| writer.statements(body));
        }
        let is_misplaced =
            if is_root { directive.has(Construct::Workshare) } else { directive.constructs[0].is_device_directive() };
        if is_misplaced || directive.has(Construct::Unknown) || directive.has(Construct::Workdistribute) {
            let text = self.program.statements[self.values.body.at].text();
            let name = text.split('(').next().unwrap_or_default().trim();
            return Err(unsupported(directive.span, format_args!("`{name}`")));
        }
        let private = self.values.bindings.private.len();
        let directive = self.function.with_default_spelt_out(self.values.body.at, directive, body);
        let outcome = self.scoped(|writer| writer.directed(&directive, body, is_root));
        self.values.bindings.private.truncate(private);
        let left = std::mem::take(&mut self.unstarted).pop();
        outcome.and(left.map_or(Ok(()), |copy| {
            Err(unsupported(copy.value.span, "a private copy with default values or allocatable components here"))
        }))
    }

    fn directed(&mut self, directive: &Directive, body: &[Node], is_root: bool) -> Result<()> {
        if is_workshare(directive, body) {
            return self.workshare(directive, body);
        }
        if directive.is_advice() {
            return self.statements(body);
        }
        let (at, pragma) = (self.values.body.at, self.spelt(directive, is_root)?);
        match (directive.shape(), body) {
            (Shape::Loop, [Node { at: inner, kind: NodeKind::Directive(transformation, body), .. }]) => {
                self.pragma(pragma, at, is_root);
                self.values.body.at = *inner;
                self.construct(transformation, body, false)
            }
            (Shape::Loop, [only]) => self.do_loop(only, Some(LoopDirective { directive, pragma, at, is_root })),
            (Shape::Atomic, _) => self.atomic(pragma, body),
            (Shape::Block, _) => {
                self.pragma(pragma, at, is_root);
                self.block("", |writer| {
                    if directive.has(Construct::Sections) {
                        return writer.sections(body);
                    }
                    if is_root {
                        pointer::copy_pointers(writer.values)?;
                    }
                    let copies = std::mem::take(&mut writer.unstarted);
                    private::start(writer.values, &copies)?;
                    writer.statements(body)?;
                    private::end(writer.values, &copies)
                })
            }
            _ => {
                self.pragma(pragma, at, is_root);
                Ok(())
            }
        }
    }

    fn sections(&mut self, body: &[Node]) -> Result<()> {
        let is_separator =
            |node: &Node| matches!(&node.kind, NodeKind::Directive(directive, _) if directive.has(Construct::Section));
        for section in body.split(is_separator).filter(|section| !section.is_empty()) {
            self.values.body.at = section[0].at;
            self.pragma("#pragma omp section".into(), section[0].at - 1, false);
            self.block("", |writer| writer.statements(section))?;
        }
        Ok(())
    }

    /// Whatever its statements need is computed before the directive.
    fn atomic(&mut self, pragma: String, body: &[Node]) -> Result<()> {
        let at = self.values.body.at;
        self.values.bindings.is_atomic = true;
        let statements = self.atomic_statements(body);
        self.values.bindings.is_atomic = false;
        let statements = statements?;
        self.pragma(pragma, at, false);
        let first = self.values.body.code.len();
        statements.into_iter().for_each(|(text, at)| self.values.body.code.push(text, at));
        if body.len() > 1 {
            self.values.body.code.enclose(first, at);
        }
        Ok(())
    }

    /// Each on one line, with the statement that it comes from.
    fn atomic_statements(&mut self, nodes: &[Node]) -> Result<Vec<(String, usize)>> {
        let fault = |span| {
            Diagnostic::new(Rule::InvalidDirective, span, "`atomic` needs assignments to scalars")
                .because(Cause::AtomicForm)
        };
        let mut statements = Vec::new();
        for node in nodes {
            self.values.body.at = node.at;
            let text = match &node.kind {
                NodeKind::Assign(target, value) => match resolve_assignment(self.resolver, node.at, target, value)? {
                    Assignment::Intrinsic(target, value) if target.rank == 0 && !target.ty.is_character() => {
                        assign::assignment(self.values, &target, &value, &[])?
                    }
                    _ => return Err(fault(self.values.span())),
                },
                NodeKind::If(branches) => self.atomic_comparison(branches)?,
                _ => return Err(fault(self.values.span())),
            };
            statements.push((text, node.at));
        }
        if statements.is_empty() { Err(fault(self.values.span())) } else { Ok(statements) }
    }

    fn atomic_comparison(&mut self, branches: &[Branch<Option<Expr>>]) -> Result<String> {
        let mut texts = Vec::new();
        for branch in branches {
            let test = branch.test.as_ref().map(|test| self.values.scalar(&self.values.resolve(test)?)).transpose()?;
            let body: String = self.atomic_statements(&branch.body)?.into_iter().map(|(text, _)| text + " ").collect();
            texts.push(format!("{}{{ {body}}}", test.map_or(String::new(), |test| format!("if ({test}) "))));
        }
        Ok(texts.join(" else "))
    }
}
