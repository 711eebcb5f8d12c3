//! Procedures, and the constructs that steer control in them.

use super::reader::Reader;
use crate::check::sketch::{Counter, Extent, Guard, Jump, NodeKind, Use};
use crate::fortran::read::{self, Blocks, Branch, Control, Expr, Head, ScopeId, ScopeKind, Statement};
use crate::source::Span;

/// The labels that the statements may jump to. Those that only end a loop or name a format are not among them.
fn jump_targets(statements: &[Statement]) -> Vec<u32> {
    let jumps = |statement: &&Statement| {
        let tokens = &statement.tokens;
        let is_arithmetic = &*tokens[0].text == "if" && tokens.len() > 4 && &*tokens[tokens.len() - 2].text == ",";
        is_arithmetic
            || tokens.iter().any(|token| token.text.starts_with("go") || matches!(&*token.text, "err" | "eor" | "end"))
    };
    let words = statements.iter().filter(jumps).flat_map(|statement| statement.tokens.iter());
    words.filter_map(|token| token.text.trim_start_matches(char::is_alphabetic).parse().ok()).collect()
}

impl Reader<'_> {
    fn span(&self, at: usize) -> Span {
        self.program.statements[at].span()
    }

    pub fn unit(&mut self, id: ScopeId) {
        let unit = &self.program[id];
        let parameters = unit.dummies.iter().map(|&dummy| Some(self.variable(dummy))).collect();
        let is_routine = self.program.scopes_from(id).any(|own| self.program[own].routine.is_some());
        self.out.open_procedure(self.span(unit.statements.start), parameters, unit.kind == ScopeKind::Main, is_routine);
        // A unit that never ends has no body.
        let end = unit.body.end.min(self.program.own_statements);
        let body = unit.body.start.min(end)..end;
        self.targets = jump_targets(&self.program.statements[body.clone()]);
        match Blocks::new(self.program, body.clone()).all() {
            Ok(nodes) => self.nodes(&nodes),
            Err(_) => self.recover(body),
        }
        self.out.close();
    }

    /// Reads the parts of a body that cannot be read whole, and assumes nothing about how they connect.
    fn recover(&mut self, mut body: std::ops::Range<usize>) {
        while !body.is_empty() {
            let (at, statement) = (body.start, &self.program.statements[body.start]);
            let written = read::Directive::of(statement).and_then(Result::ok);
            let mut blocks = Blocks::new(self.program, body.clone());
            self.scope = self.program.scope_of[at];
            self.out.add(NodeKind::Label, self.span(at));
            body.start += 1;
            match (written, blocks.node()) {
                (Some(written), _) if written.is_end => {}
                (_, Ok(node)) => {
                    self.node(&node);
                    body.start = blocks.at;
                }
                (Some(written), Err(_)) => {
                    let mut directive = self.directive(&written, at);
                    directive.is_flawed = true;
                    self.out.add(NodeKind::Directive(Box::new(directive)), written.span);
                    // What a broken region holds is not host code.
                    body.start = if written.is_compute() { blocks.at.max(body.start) } else { body.start };
                }
                (None, Err(_)) => self.mention_all(&statement.tokens, Use::Escape),
            }
        }
    }

    fn nodes(&mut self, nodes: &[read::Node]) {
        nodes.iter().for_each(|node| self.node(node));
    }

    fn node(&mut self, node: &read::Node) {
        use read::NodeKind::*;
        let span = self.span(node.at);
        self.scope = self.program.scope_of[node.at];
        if node.label.is_some_and(|label| self.targets.contains(&label)) {
            self.out.add(NodeKind::Label, span);
        }
        match &node.kind {
            Continue => {}
            Assign(target, value) => self.assignment(target, value),
            Call(call) => self.subroutine(call),
            If(branches) if self.min_or_max(branches) => {}
            If(branches) => self.branches(&self.live(branches)),
            Where(branches) => self.branches(&Vec::from_iter(branches)),
            Select(selector, cases) => {
                self.read(selector);
                self.out.open_choice(Guard::One, span);
                for case in cases {
                    self.nodes(&case.body);
                    self.out.next_arm(Guard::One, span);
                }
                self.out.close_choice();
            }
            Do(Head::Counted(control), body) => self.counted(std::slice::from_ref(control), span, body),
            Do(Head::Concurrent(indices), body) if self.offloads_concurrent(node.at) => {
                // Like `kernels`, it promises nothing that the rules on races could hold it to.
                let mut last = node.at;
                node.walk(&mut |inner| last = last.max(inner.at));
                self.out.open_implied_region("do concurrent", span, span.join(self.span(last)));
                self.concurrent(indices, node.at, body);
                self.out.close();
            }
            Do(Head::Concurrent(indices), body) if self.has_stdpar.is_none() && !self.out.is_in_region() => {
                let mut last = node.at;
                node.walk(&mut |inner| last = last.max(inner.at));
                let is_array = |reader: &Self, token: &&read::Token| {
                    reader.symbol(token).is_some_and(|symbol| !reader.program[symbol].dimensions.is_empty())
                };
                let tokens = self.program.statements[node.at..=last].iter().flat_map(|own| own.tokens.iter());
                let arrays: Vec<_> = tokens.filter(|token| is_array(self, token)).cloned().collect();
                // Either side's copy may be meant.
                self.mention_all(&arrays, Use::Opaque);
                self.concurrent(indices, node.at, body);
                self.mention_all(&arrays, Use::Opaque);
            }
            Do(Head::Concurrent(indices), body) | Forall(indices, body) => self.concurrent(indices, node.at, body),
            Do(head, body) => {
                self.out.open(NodeKind::Loop(None), span);
                if let Head::While(test) = head {
                    self.read(test);
                }
                self.nodes(body);
                self.out.close();
            }
            Scoped(body) => {
                self.blocks.insert(self.scope, self.out.sketch.nodes.len());
                self.scope = self.program[self.scope].parent.unwrap_or(self.scope);
                self.mention_all(&self.program.statements[node.at].tokens[1..], Use::Escape);
                self.nodes(body);
            }
            Exit(None) => self.out.jump(Jump::Break, span),
            Cycle(None) => self.out.jump(Jump::Continue, span),
            Exit(_) | Cycle(_) | Goto(_) | ArithmeticIf(..) | ComputedGoto(..) => self.out.jump(Jump::Other, span),
            Return => self.out.jump(Jump::Return, span),
            Stop(_) => self.out.jump(Jump::Stop, span),
            Print(unit, _, items) => {
                items.iter().for_each(|item| self.read(item));
                // The unit may be a string that is written to.
                unit.iter()
                    .filter_map(Expr::root)
                    .for_each(|name| self.mention_all(std::slice::from_ref(name), Use::Opaque));
            }
            Memory(_, span) => self.host_statement(node.at, *span),
            Refused(problem) => self.host_statement(node.at, problem.span),
            Directive(written, body) => {
                let directive = self.directive(written, node.at);
                let mut last = node.at;
                node.walk(&mut |inner| last = last.max(inner.at));
                self.out.open(NodeKind::Directive(Box::new(directive)), span.join(self.span(last)));
                self.nodes(body);
                self.out.close();
            }
        }
        // A named `exit` or `cycle` may lead here.
        let leaves = |inner: &read::Node| matches!(&inner.kind, Exit(name) | Cycle(name) if *name == node.name);
        let mut is_left = false;
        node.name.iter().for_each(|_| node.walk(&mut |inner| is_left |= leaves(inner)));
        if is_left || matches!(node.kind, ComputedGoto(..)) {
            self.out.add(NodeKind::Label, span);
        }
    }

    /// Without those that a constant rules out. Directives are judged even where they never run.
    fn live<'b>(&self, branches: &'b [Branch<Option<Expr>>]) -> Vec<&'b Branch<Option<Expr>>> {
        let live: Vec<_> = self.resolver.live_branches(branches).map(|branch| branch.at).collect();
        let has_directive = |branch: &Branch<_>| {
            let mut found = false;
            branch
                .body
                .iter()
                .for_each(|node| node.walk(&mut |inner| found |= matches!(inner.kind, read::NodeKind::Directive(..))));
            found
        };
        branches.iter().filter(|branch| live.contains(&branch.at) || has_directive(branch)).collect()
    }

    fn branches(&mut self, branches: &[&Branch<Option<Expr>>]) {
        let Some((first, rest)) = branches.split_first() else { return };
        self.scope = self.program.scope_of[first.at];
        let Some(test) = &first.test else { return self.nodes(&first.body) };
        self.read(test);
        let (span, [yes, no]) = (self.span(first.at), [true, false].map(|when| self.guard(test, when)));
        self.out.open_choice(yes, span);
        self.nodes(&first.body);
        self.out.next_arm(no, span);
        self.branches(rest);
        self.out.close_choice();
    }

    /// Outermost first.
    fn counted(&mut self, controls: &[Control], span: Span, body: &[read::Node]) {
        let Some((control, inner)) = controls.split_first() else { return self.nodes(body) };
        self.read_bounds([&control.first, &control.last].into_iter().chain(&control.step));
        let step = control.step.as_ref().map_or(Some(1), |step| self.formula(step)?.as_constant());
        let (from, to) = (self.formula(&control.first), self.formula(&control.last));
        let (first, last) = if step.is_some_and(|step| step < 0) { (to, from) } else { (from, to) };
        let extent = Extent { first, last };
        let counter = self.named_variable(&control.variable).map(|variable| Counter { variable, extent, step });
        self.out.open_loop(counter, span, control.variable.span);
        self.counted(inner, span, body);
        self.out.close();
    }

    fn offloads_concurrent(&self, at: usize) -> bool {
        let unit = &self.program[self.program.unit_of(self.program.scope_of[at])];
        self.has_stdpar == Some(true) && unit.routine.is_none() && !unit.is_pure && !self.out.is_in_region()
    }

    fn concurrent(&mut self, indices: &read::Indices, at: usize, body: &[read::Node]) {
        let span = self.span(at);
        // Its locality clauses make copies, as a directive's do.
        indices.locality.iter().for_each(|clause| self.mention_all(clause.tokens(), Use::Escape));
        if indices.mask.is_none() {
            return self.counted(&indices.controls, span, body);
        }
        self.out.open_choice(Guard::One, span);
        self.counted(&indices.controls, span, body);
        self.out.next_arm(Guard::One, span);
        self.out.close_choice();
    }
}
