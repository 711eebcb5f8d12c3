//! Sequences of statements, branches and scoping constructs.

use super::writer::{Statements, leaves_device};
use crate::diagnostic::{Diagnostic, Rule};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::facts::{Assignment, Label, Subject, resolve_assignment, subscripts_of};
use crate::fortran::read::{Attribute, Branch, Expr, ExprKind, Memory, Node, NodeKind, Program, Role, SymbolId};
use crate::fortran::resolve::{ANY_RANK, Ty, Value};
use crate::fortran::write::action::allocation::allocation;
use crate::fortran::write::action::print::print;
use crate::fortran::write::action::subroutine::subroutine;
use crate::fortran::write::action::{assign, heap, pointer};
use crate::fortran::write::bindings::Binding;
use crate::fortran::write::cxx::{LineKind, Text, comment};
use crate::fortran::write::expression::character::Chars;
use crate::fortran::write::expression::{any_rank, character, class, storage};

impl Statements<'_, '_, '_> {
    /// A statement that is refused does not hide the problems of those after it.
    pub fn statements(&mut self, nodes: &[Node]) -> Result<()> {
        for node in nodes {
            if let Err(problem) = self.statement(node)
                && !self.values.body.problems.contains(&problem)
            {
                self.values.body.problems.push(problem);
            }
        }
        Ok(())
    }

    pub fn statement(&mut self, node: &Node) -> Result<()> {
        if std::mem::replace(&mut self.values.body.at, node.at) != node.at {
            for text in &self.program.statements[node.at].comments {
                self.values.body.line_of(LineKind::Comment, comment(text));
            }
        }
        node.label.into_iter().for_each(|label| self.place_label(Label::Statement(label)));
        let (first, was_in_order) = (self.values.body.code.len(), self.values.nest.is_in_order);
        let had_temporaries = std::mem::take(&mut self.values.body.has_temporaries);
        let outcome = self.scoped(|writer| writer.action(node));

        // Each statement of a `kernels` construct outside its loops may become a kernel, unless braces join them.
        let is_split = self.function.is_kernels()
            && !self.values.nest.user.is_in_loop
            && self.function.usage.labels.is_empty()
            && !self.values.nest.is_in_order;
        if self.values.body.has_temporaries && !is_split {
            self.values.body.code.enclose(first, node.at);
        }
        (self.values.body.has_temporaries, self.values.nest.is_in_order, self.values.body.at) =
            (had_temporaries, was_in_order, node.at);
        self.place_label(Label::After(node.at));
        outcome
    }

    fn action(&mut self, node: &Node) -> Result<()> {
        let (scope, span, values) = (self.values.scope(), self.values.span(), &mut *self.values);
        match &node.kind {
            NodeKind::Continue => {}
            NodeKind::Refused(problem) if is_input_or_output(self.program, node.at, problem) => {
                self.stop_for_host(node.at)
            }
            NodeKind::Refused(problem) => return Err(problem.clone()),
            NodeKind::Assign(target, value) => match resolve_assignment(self.resolver, node.at, target, value)? {
                Assignment::Intrinsic(target, value) => assign::assign(values, &target, &value, None)?,
                Assignment::Defined(call) => subroutine(values, &call)?,
            },
            NodeKind::Memory(action, _) => match action {
                Memory::Point(own, target) => pointer::point(values, own, Some(target))?,
                Memory::Nullify(list) => list.iter().try_for_each(|own| pointer::point(values, &own.value, None))?,
                Memory::Allocate(list) => allocation(values, list, true)?,
                Memory::Deallocate(list) => allocation(values, list, false)?,
            },
            NodeKind::Call(callee) => subroutine(values, &self.resolver.subroutine_call(scope, callee)?)?,
            NodeKind::If(branches) => {
                let tests = self
                    .resolver
                    .live_branches(branches)
                    .map(|branch| (branch.at, Test::Condition(branch.test.as_ref()), &branch.body[..]));
                self.branches(&tests.collect::<Vec<_>>())?;
            }
            NodeKind::Select(selector, cases) => self.select(selector, cases)?,
            NodeKind::Where(branches) => assign::masked(values, branches, None)?,
            NodeKind::Forall(indices, body) => assign::forall(values, indices, body)?,
            NodeKind::Do(..) => self.do_loop(node, None)?,
            NodeKind::Scoped(body) => {
                self.open_scope();
                self.statements(body)?;
                heap::end_block(self.values, scope, body)?;
            }
            NodeKind::Exit(_) | NodeKind::Cycle(_) => match self.function.facts.exits.get(&node.at) {
                None => return Err(leaves_device(span)),
                Some(None) => self.line(if matches!(node.kind, NodeKind::Exit(_)) { "break;" } else { "continue;" }),
                Some(&Some(label)) => self.jump("", label),
            },
            &NodeKind::Goto(label) => self.jump("", Label::Statement(label)),
            NodeKind::ComputedGoto(labels, selector) => {
                self.jump_by(selector, (1..).map(|number| format!("== {number}")), labels)?
            }
            NodeKind::ArithmeticIf(selector, labels) => {
                self.jump_by(selector, ["< 0", "== 0", "> 0"].into_iter().map(Into::into), labels)?
            }
            NodeKind::Return => {
                let result = self.finish_procedure()?;
                self.line(result.map_or("return;".into(), |result| format!("return {result};")));
            }
            NodeKind::Stop(text) => values.stop(text),
            NodeKind::Print(unit, format, items) => {
                let before = std::mem::take(&mut values.body.code);
                let printed = print(values, unit.as_ref(), format, items);
                let own = std::mem::replace(&mut values.body.code, before);
                match printed {
                    Err(problem) if matches!(problem.rule, Rule::HostOnly | Rule::Unsupported) => {
                        self.stop_for_host(node.at)
                    }
                    printed => printed.map(|()| values.body.code.append(own))?,
                }
            }
            NodeKind::Directive(directive, body) => self.construct(directive, body, false)?,
        }
        Ok(())
    }

    /// For input or output that a kernel cannot do. Mostly it reports an error, and is never reached.
    fn stop_for_host(&mut self, at: usize) {
        let statement = &self.program.statements[at];
        let remark = "a kernel cannot do this, and stops if it gets here";
        self.values.body.problems.push(Diagnostic::new(Rule::Remark, statement.span(), remark));
        self.values.stop(&format!("a kernel cannot do this: {}", statement.text()));
    }

    /// Frees the procedure's locals, and gives the value that it returns.
    pub fn finish_procedure(&mut self) -> Result<Option<Text>> {
        let Subject::Procedure(procedure) = self.function.subject else {
            return Err(leaves_device(self.values.span()));
        };
        heap::free_locals(self.values, procedure)?;
        let result = self.program[procedure].result.filter(|&result| self.program[result].dimensions.is_empty());
        result.map(|result| self.values.scalar(&self.resolver.whole(result, self.values.span())?)).transpose()
    }

    fn jump_by(&mut self, selector: &Expr, tests: impl Iterator<Item = String>, labels: &[u32]) -> Result<()> {
        let selector = self.values.stored(&self.values.resolve(selector)?)?.text;
        for (test, label) in tests.zip(labels) {
            self.jump(&format!("if ({selector} {test}) "), Label::Statement(*label));
        }
        Ok(())
    }

    /// A chain of `if`s, since a `switch` would catch `break` and knows no ranges.
    fn select(&mut self, selector: &Expr, cases: &[Branch<Vec<Expr>>]) -> Result<()> {
        let selector = self.values.resolve(selector)?;
        let selector = match selector.ty {
            Ty::Character(_) => Selector::String(character::chars(self.values, &selector, &[])?),
            _ if selector.variable().is_some() => Selector::Number(self.values.scalar(&selector)?),
            _ => Selector::Number(self.values.stored(&selector)?.element(&[])),
        };
        let mut tests: Vec<_> =
            cases.iter().map(|case| (case.at, Test::Case(&selector, &case.test), &case.body[..])).collect();
        tests.sort_by_key(|(_, test, _)| matches!(test, Test::Case(_, [])));
        self.branches(&tests)
    }

    fn test(&mut self, test: &Test) -> Result<Option<Text>> {
        let (selector, values) = match *test {
            Test::Condition(condition) => {
                return condition.map(|condition| self.values.scalar(&self.values.resolve(condition)?)).transpose();
            }
            Test::Case(selector, values) => (selector, values),
        };
        let mut tests = Vec::new();
        for value in values {
            let limits = match &*value.kind {
                ExprKind::Triplet([lower, upper, _]) => vec![(">=", lower.as_ref()), ("<=", upper.as_ref())],
                _ => vec![("==", Some(value))],
            };
            let compare = |(operator, limit): (&str, Option<&Expr>)| {
                limit.map(|limit| match (selector, self.values.resolve(limit)?) {
                    (Selector::Number(number), limit) => Ok(number.binary(operator, &self.values.scalar(&limit)?)),
                    (Selector::String(string), limit) => {
                        Ok(string.compared(operator, &character::chars(self.values, &limit, &[])?))
                    }
                })
            };
            let comparisons = limits.into_iter().filter_map(compare).collect::<Result<Vec<_>>>()?;
            tests.extend(comparisons.into_iter().reduce(|left, right| left.binary("&&", &right)));
        }
        Ok(tests.into_iter().reduce(|left, right| left.binary("||", &right)))
    }

    fn branches(&mut self, branches: &[(usize, Test, &[Node])]) -> Result<()> {
        let mut open = 0;
        for (position, (at, test, body)) in branches.iter().enumerate() {
            self.values.body.at = *at;
            let outside = std::mem::take(&mut self.values.body.code);
            let condition = self.test(test);
            let needed = std::mem::replace(&mut self.values.body.code, outside);
            let continues = position > 0 && needed.len() == 0;
            if position > 0 && !continues {
                self.line("} else {");
            }
            self.values.body.code.append(needed);
            let head = condition?.map_or(String::new(), |condition| format!("if ({condition}) "));
            self.line(format!("{}{head}{{", if continues { "} else " } else { "" }));
            open += usize::from(!continues);
            self.inside(|writer| writer.statements(body))?;
        }
        (0..open).for_each(|_| self.line("}"));
        Ok(())
    }

    /// Binds the names of a `block` or an `associate` construct.
    fn open_scope(&mut self) {
        for id in self.program.construct_names(self.values.scope()) {
            let binding = match self.program[id].role {
                Role::Alias(_) => self.associate(id),
                _ => storage::local(self.values, id).map(Binding::Place),
            };
            self.values.bindings.locals.0.push((id, binding));
        }
    }

    /// The selector's subscripts, or its value if it is no variable, are fixed as the construct starts.
    fn associate(&mut self, id: SymbolId) -> Result<Binding> {
        let selector = self.resolver.selector(id)?;
        if selector.rank == ANY_RANK {
            return any_rank::ranked(self.values, id, &selector).map(Binding::Place);
        }
        if self.program[id].ty.is_some() {
            subscripts_of(&selector).try_for_each(|subscript| self.values.stored(subscript).map(drop))?;
            return class::guarded(self.values, id, &selector).map(Binding::Place);
        }
        if self.resolver.is_polymorphic(&selector) && selector.variable().is_some() {
            return Ok(Binding::Value(selector));
        }
        if !self.values.is_variable(&selector)? {
            return Ok(Binding::Place(self.values.stored(&selector)?));
        }
        let may_move = |part| self.function.is_reassociated(part) && self.program[part].has(Attribute::Pointer);
        if selector.prefixes().filter_map(Value::symbol).any(may_move) {
            return Err(unsupported(selector.span, "an associate name for what a pointer of device code points to"));
        }
        for subscript in
            subscripts_of(&selector).filter(|subscript| !self.values.is_launch_invariant(subscript)).collect::<Vec<_>>()
        {
            self.values.stored(subscript)?;
        }
        Ok(Binding::Value(selector))
    }
}

fn is_input_or_output(program: &Program, at: usize, problem: &Diagnostic) -> bool {
    const KEYWORDS: &str = "backspace close endfile flush inquire open read rewind write";
    let first = program.statements[at].tokens.iter().find(|token| token.span.start == problem.span.start);
    problem.rule == Rule::HostOnly && first.is_some_and(|first| KEYWORDS.split(' ').any(|word| word == &*first.text))
}

enum Test<'a> {
    /// `None` for `else`.
    Condition(Option<&'a Expr>),
    /// No values for `case default`.
    Case(&'a Selector, &'a [Expr]),
}

enum Selector {
    Number(Text),
    String(Chars),
}
