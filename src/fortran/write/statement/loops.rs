//! The user's loops.

use super::writer::Statements;
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::Tag;
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::facts::{Counter, Label, Loop, Sharing, StartedCopy, TripCopy, trip_copies};
use crate::fortran::read::{Directive, Head, Indices, Node, NodeKind, SymbolId};
use crate::fortran::resolve::{Value, ValueKind};
use crate::fortran::write::action::private;
use crate::fortran::write::clause::copies;
use crate::fortran::write::cxx::{LineKind, Place, Precedence, Text, fixed_dims};
use crate::fortran::write::expression::initial;

/// The directive on a loop.
pub struct LoopDirective<'d> {
    pub directive: &'d Directive,
    pub pragma: String,
    pub at: usize,
    /// It is the launcher's own.
    pub is_root: bool,
}

impl Statements<'_, '_, '_> {
    pub fn do_loop(&mut self, node: &Node, directed: Option<LoopDirective>) -> Result<()> {
        let (NodeKind::Do(head, body), Some(facts)) = (&node.kind, self.function.facts.loops.get(&node.at)) else {
            return Err(invalid(self.values.span(), "a loop is needed here"));
        };
        let facts = facts.as_ref().map_err(Diagnostic::clone)?;
        self.values.body.at = node.at;
        match (head, directed) {
            (Head::Counted(_), directed) => self.counted(facts, None, directed, body),
            (Head::Concurrent(indices), directed) => self.counted(facts, Some(indices), directed, body),
            (_, Some(LoopDirective { directive, .. })) => {
                let message = "this directive needs a loop that counts its trips";
                Err(Diagnostic::new(Rule::InvalidDirective, directive.span, message))
            }
            (Head::Forever, None) => self.block("for (;;)", |writer| writer.loop_body(facts, body)),
            (Head::While(condition), None) => self.block("for (;;)", |writer| {
                let condition = writer.values.scalar(&writer.values.resolve(condition)?)?;
                writer.line(format!("if ({}) break;", condition.prefixed("!")));
                writer.loop_body(facts, body)
            }),
        }
    }

    fn loop_body(&mut self, facts: &Loop, body: &[Node]) -> Result<()> {
        let (at, was_in_loop) = (self.values.body.at, std::mem::replace(&mut self.values.nest.user.is_in_loop, true));
        let copies = if facts.ends_nest { std::mem::take(&mut self.unstarted) } else { Vec::new() };
        let outcome = self.start_trip(facts, &copies).and_then(|()| self.statements(body));
        (self.values.body.at, self.values.nest.user.is_in_loop) = (at, was_in_loop);
        self.place_label(Label::Next(at));
        outcome.and_then(|()| private::end(self.values, &copies))
    }

    /// Each trip starts its private copies afresh, as if it had a thread of its own.
    fn start_trip(&mut self, facts: &Loop, copies: &[StartedCopy]) -> Result<()> {
        private::start(self.values, copies)?;
        for &id in &facts.copied_scalars {
            let value = self.resolver.whole(id, self.values.span())?;
            let initial = self.values.scalar(&value)?;
            let place = self.values.named(&self.program[id].name.text, value.ty, &initial, value.span)?;
            self.values.bindings.bind(id, place);
        }
        Ok(())
    }

    /// A `do` loop, or the nest that a `do concurrent` stands for.
    fn counted(
        &mut self,
        facts: &Loop,
        concurrent: Option<&Indices>,
        directed: Option<LoopDirective>,
        body: &[Node],
    ) -> Result<()> {
        let first_line = self.values.body.code.len();
        let is_tight = self.braces == 0 || facts.is_collapsed;
        let heads =
            facts.counters.iter().map(|own| self.bounds_of(&own.bounds, is_tight)).collect::<Result<Vec<_>>>()?;
        if self.values.body.code.len() > first_line && is_tight {
            let what = "a combined or collapsed loop whose bounds need statements of their own";
            return Err(unsupported(self.values.span(), what).help("compute the bounds before the construct"));
        }
        self.loop_pragma(facts, concurrent, directed)?;
        let had_free_lanes = std::mem::replace(&mut self.values.nest.user.has_free_lanes, facts.has_free_lanes);
        let outcome = self.scoped(|writer| {
            for (counter, bounds) in facts.counters.iter().zip(&heads) {
                let head = writer.loop_head(counter, bounds)?;
                writer.line(format!("{head} {{"));
            }
            writer.inside(|writer| {
                let Some(indices) = concurrent else { return writer.loop_body(facts, body) };
                for copy in trip_copies(writer.resolver, writer.values.scope(), indices, &facts.locality)? {
                    writer.copy_for_trip(&copy)?;
                }
                let Some(mask) = &indices.mask else { return writer.loop_body(facts, body) };
                let test = writer.values.element(&writer.values.resolve(mask)?, &[])?;
                writer.block(&format!("if ({test})"), |writer| writer.loop_body(facts, body))
            })
        });
        facts.counters.iter().for_each(|_| self.line("}"));
        self.values.nest.user.has_free_lanes = had_free_lanes;
        outcome
    }

    /// Fortran evaluates the bounds once, and C++ before each trip.
    fn bounds_of(&mut self, bounds: &[Value; 3], is_tight: bool) -> Result<[Text; 3]> {
        if self.function.usage.variant_bounds.contains(&self.values.body.at) {
            for bound in bounds.iter().filter(|bound| self.resolver.fold(bound).is_none()) {
                self.values.stored(bound)?;
            }
        }
        Ok([self.bound(&bounds[0], is_tight)?, self.bound(&bounds[1], is_tight)?, self.bound(&bounds[2], is_tight)?])
    }

    /// Nothing can stand before a combined or a collapsed loop, so there the bound holds its own statements.
    fn bound(&mut self, bound: &Value, is_tight: bool) -> Result<Text> {
        let (first_line, computed) = (self.values.body.code.len(), self.values.bindings.computed.len());
        if let ValueKind::FromHost(text) = &*bound.kind {
            let remark =
                format!("the host works out `{text}` from its own data, since the function is not on the device");
            self.values.body.problems.push(Diagnostic::new(Rule::Remark, bound.span, remark));
        }
        let text = self.values.scalar(bound)?;
        let is_misplaced = is_tight && self.values.body.code.len() > first_line;
        let Some(statements) = is_misplaced.then(|| self.values.body.code.take_as_line(first_line)).flatten() else {
            return Ok(text);
        };
        self.values.bindings.computed.truncate(computed);
        Ok(Text::primary(format!("({{ {statements} {text}; }})")))
    }

    fn loop_pragma(
        &mut self,
        facts: &Loop,
        concurrent: Option<&Indices>,
        directed: Option<LoopDirective>,
    ) -> Result<()> {
        let (depth, locality) = (facts.counters.len(), &facts.locality);
        let mut clauses = if depth > 1 { format!(" collapse({depth})") } else { String::new() };
        for clause in concurrent.iter().flat_map(|own| &own.locality).filter(|own| own.head.tag == Tag::Reduction) {
            clauses += &copies::copying_clause(self.values, clause, false, "")?;
        }
        for (operator, total) in &locality.totals {
            let operator = copies::c_operator(operator).unwrap_or(operator);
            clauses += &format!(" reduction({operator}: {})", self.values.scalar(total)?);
        }
        let Some(LoopDirective { directive, mut pragma, at, is_root }) = directed else {
            if let Some(sharing) = facts.sharing {
                let claim = if sharing == Sharing::Auto { "auto" } else { "independent" };
                self.values.body.line_of(LineKind::Directive, format!("#pragma acc loop {claim}{clauses}"));
            }
            return Ok(());
        };
        for value in &locality.kept {
            clauses += &format!(" copy({})", self.values.scalar(value)?);
        }
        if depth > 1 && (directive.has_clause(Tag::Collapse) || directive.has_clause(Tag::Tile)) {
            return Err(unsupported(directive.span, "`collapse` or `tile` on a `do concurrent` with several indices"));
        }
        pragma += if locality.needs_proof { " auto" } else { "" };
        pragma += if directive.has_clause(Tag::Seq) { "" } else { &clauses };
        self.pragma(pragma, at, is_root);
        Ok(())
    }

    /// `for (...)`
    fn loop_head(&mut self, counter: &Counter, [first, last, stride]: &[Text; 3]) -> Result<String> {
        let (Counter { variable, bounds: [.., step], is_local }, span) = (counter, self.values.span());
        let whole = self.resolver.whole(*variable, span)?;
        let (name, declarator) = if *is_local {
            let name = self.counter_name(*variable);
            (name.clone(), format!("{} {name}", self.values.spell(whole.ty, self.program[*variable].name.span)?))
        } else {
            let name = self.values.scalar(&whole)?.text;
            (name.clone(), name)
        };
        self.values.bindings.bind(*variable, Place::scalar(&name).fixed());
        let last = last.within(Precedence::Sum);
        let (test, next) = match self.resolver.integer(step) {
            Some(0) => return Err(invalid(span, "the step of a loop cannot be zero")),
            Some(1) => (format!("<= {last}"), "++".into()),
            Some(-1) => (format!(">= {last}"), "--".into()),
            Some(size @ ..0) => (format!(">= {last}"), format!(" -= {}", size.unsigned_abs())),
            Some(_) => (format!("<= {last}"), format!(" += {stride}")),
            None => (
                format!("!= {}", Text::library("final_value", &[&first.text, &last, &stride.text])),
                format!(" += {stride}"),
            ),
        };
        Ok(format!("for ({declarator} = {first}; {name} {test}; {name}{next})"))
    }

    /// Loops that do not nest can all use the variable's own name.
    fn counter_name(&mut self, variable: SymbolId) -> String {
        let name = &self.program[variable].name.text;
        if self.values.bindings.is_inner(variable) || self.function.usage.used.contains(&variable) {
            return self.values.body.fresh(name);
        }
        self.counters.entry(variable).or_insert_with(|| self.values.body.fresh(name)).clone()
    }

    fn copy_for_trip(&mut self, &TripCopy { ref value, variable: symbol, is_copied_in }: &TripCopy) -> Result<()> {
        let dims = if value.rank > 0 {
            fixed_dims(self.resolver, symbol).or_else(|_| self.values.dims(value))?
        } else {
            Vec::new()
        };
        let extents: Vec<_> = dims.iter().map(|dim| dim.extent.clone()).collect();
        let place =
            Place { dims, ..self.values.temporary(&self.program[symbol].name.text, value.ty, &extents, value.span)? };
        if is_copied_in {
            self.values.copy_into(&place, value, None)
        } else {
            initial::initialise(self.values, &place, value.ty)
        }?;
        self.values.bindings.bind(symbol, place);
        Ok(())
    }
}
