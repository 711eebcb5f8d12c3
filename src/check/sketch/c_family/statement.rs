//! Functions, statements and declarations.

use super::expression::AddressUse;
use super::reader::{Reader, form_of};
use crate::analysis::{LoopForm, Operator};
use crate::check::sketch::{Access, Counter, Extent, Form, Formula, Jump, NodeKind, Part, Use};
use crate::source::Span;
use crate::syntax::{BinaryOp, ExprId, ExprKind, FunctionId, FunctionKind, StmtId, StmtKind, SymbolId};

impl Reader<'_> {
    pub fn function(&mut self, id: FunctionId) {
        let function = &self.program[id];
        let parameters = function.parameters.iter().map(|parameter| Some(self.variable(parameter.symbol?))).collect();
        let is_declared = self.analysis.declarations(id).iter().any(|own| self.declared.functions.contains(own));
        let may_be_routine = is_declared
            || function.traits.is_marked
            || function.traits.is_inline
            || function.kind != FunctionKind::Plain
            || function.record.is_some()
            || self.program.takes_types(id);
        self.out.open_procedure(
            self.program.token_span(function.name_token),
            parameters,
            &*function.name == "main",
            may_be_routine,
        );
        function.member_initializers.iter().for_each(|&initializer| self.member_initializer(id, initializer));
        function.body.into_iter().for_each(|body| self.statement(body));
        self.out.close();
    }

    fn statements(&mut self, stmts: &[StmtId]) {
        stmts.iter().for_each(|&stmt| self.statement(stmt));
    }

    pub fn statement(&mut self, stmt: StmtId) {
        let (program, span) = (self.program, self.program.span(stmt));
        let is_simple = matches!(program[stmt].kind, StmtKind::Expr(_) | StmtKind::If { .. });
        if is_simple && self.accumulation(stmt) {
            return;
        }
        match &program[stmt].kind {
            StmtKind::Empty => {}
            StmtKind::Expr(expr) => self.evaluate(*expr),
            StmtKind::Declaration(variables) => variables.iter().for_each(|&variable| self.declaration(variable)),
            StmtKind::Block(_) | StmtKind::Pragma(_) => self.statements(&program.substatements(stmt)),
            StmtKind::If { head, then, otherwise } => {
                self.statements(head);
                let test = head.last().and_then(|&test| self.program.expression(test));
                let otherwise = otherwise.as_slice();
                // Directives are judged even where they never run.
                let is_plain = program.directives_in(program[stmt].range).is_empty();
                if let Some(value) = test.and_then(|test| program.value(test)).filter(|_| is_plain) {
                    return self.statements(if value != 0 { std::slice::from_ref(then) } else { otherwise });
                }
                self.choice(span, test, |reader| reader.statement(*then), |reader| reader.statements(otherwise));
            }
            StmtKind::Switch { head, body } => {
                self.statements(head);
                let outer = std::mem::replace(&mut self.is_in_switch, true);
                self.choice(span, None, |reader| reader.statement(*body), |_| {});
                self.is_in_switch = outer;
                self.out.add(NodeKind::Label, span);
            }
            &StmtKind::Loop { head: [start, test, step], body } => self.for_loop(stmt, [start, test, body, step]),
            &StmtKind::DoWhile { body, condition } => self.repeat(span, None, &[body, condition]),
            &StmtKind::RangeFor { variable, range, body } => {
                self.program.expression(range).into_iter().for_each(|container| self.escape(container.into()));
                self.repeat(span, None, &[variable, body]);
            }
            StmtKind::Try(blocks) => {
                self.statements(&blocks[..1]);
                self.choice(span, None, |reader| reader.handlers(&blocks[1..]), |_| {});
            }
            StmtKind::Label => drop(self.out.add(NodeKind::Label, span)),
            StmtKind::Goto(_) => self.out.jump(Jump::Other, span),
            StmtKind::Break => self.out.jump(if self.is_in_switch { Jump::Other } else { Jump::Break }, span),
            StmtKind::Continue => self.out.jump(Jump::Continue, span),
            StmtKind::Return(value) => {
                value.iter().for_each(|&value| self.read(value));
                self.out.jump(Jump::Return, span);
            }
            &StmtKind::Directive(index, body) => {
                let directive = self.directive(index);
                self.out.open(NodeKind::Directive(Box::new(directive)), span);
                self.statements(body.as_slice());
                self.out.close();
            }
        }
    }

    fn handlers(&mut self, blocks: &[StmtId]) {
        for &block in blocks {
            self.out.add(NodeKind::Label, self.program.span(block));
            self.statement(block);
        }
    }

    fn for_loop(&mut self, stmt: StmtId, [start, test, body, step]: [StmtId; 4]) {
        let span = self.program.span(stmt);
        let canonical = self.analysis.canonical_loop(stmt).ok();
        let counted = canonical.filter(|found| form_of(&self.program[found.variable].ty) != Form::Pointer);
        let Some((symbol, LoopForm::Counted { first, test: compare, bound, step, descends })) =
            counted.map(|found| (found.variable, found.form))
        else {
            self.statement(start);
            return self.repeat(span, None, &[test, body, step]);
        };
        let bounds = self.out.sketch.nodes.len();
        [first, bound].into_iter().chain(step).for_each(|expr| self.read(expr));
        self.out.note_bounds(bounds);
        let step =
            step.map_or(Some(1), |step| self.program.value(step)).map(|step| if descends { -step } else { step });
        let (rises, slack) = match compare {
            BinaryOp::Less => (true, -1),
            BinaryOp::LessEqual => (true, 0),
            BinaryOp::Greater => (false, 1),
            BinaryOp::GreaterEqual => (false, 0),
            _ => (!descends, if descends { 1 } else { -1 }),
        };
        let (from, to) =
            (self.formula(first), self.formula(bound).map(|bound| bound.plus(slack, &Formula::constant(1))));
        let extent = if rises { Extent { first: from, last: to } } else { Extent { first: to, last: from } };
        let variable = self.variable(symbol);
        if self.program.declares(stmt, symbol) {
            self.out.variable_mut(variable).declared_at = Some(self.out.sketch.nodes.len() + 1);
        }
        self.repeat(self.program.span(start), Some(Counter { variable, extent, step }), &[body]);
    }

    fn repeat(&mut self, span: Span, counter: Option<Counter>, stmts: &[StmtId]) {
        let outer = std::mem::replace(&mut self.is_in_switch, false);
        self.out.open_loop(counter, span, span);
        self.statements(stmts);
        self.out.close();
        self.is_in_switch = outer;
    }

    /// Reads a statement that a reduction could stand for, and says whether it is one.
    fn accumulation(&mut self, stmt: StmtId) -> bool {
        let Some(update) = self.analysis.update_statement(stmt) else { return false };
        let operands = match (self.analysis.guarded_assignment(stmt), self.program.expression(stmt)) {
            (Some(([_, _, value], _)), _) => vec![value],
            (_, Some(expr)) => match self.program[expr].kind {
                ExprKind::Assign(_, _, value) => vec![value],
                _ => Vec::new(),
            },
            _ => return false,
        };
        let operator = update.reduction().and_then(|operator| {
            Some(match operator {
                Operator::Binary(BinaryOp::Add) => "+",
                Operator::Binary(BinaryOp::Mul) => "*",
                Operator::Binary(BinaryOp::BitAnd) => "&",
                Operator::Binary(BinaryOp::BitOr) => "|",
                Operator::Binary(BinaryOp::BitXor) => "^",
                Operator::Binary(BinaryOp::And) => "&&",
                Operator::Binary(BinaryOp::Or) => "||",
                Operator::Minimum => "min",
                Operator::Maximum => "max",
                _ => return None,
            })
        });
        self.update(update.target, &operands, operator);
        true
    }

    fn declaration(&mut self, symbol: SymbolId) {
        let (program, declared) = (self.program, &self.program[symbol]);
        declared.ty.length().into_iter().for_each(|length| self.evaluate(length));
        let variable = self.variable(symbol);
        if declared.is_static() {
            return;
        }
        self.out.declare(variable);
        let Some(initializer) = declared.initializer else { return };
        if declared.ty.is_reference() {
            self.bind(initializer, AddressUse::Escapes);
        } else {
            self.read(initializer);
        }
        let span = program.token_span(declared.token);
        let part = if declared.ty.is_pointer() { Part::Handle } else { Part::Data };
        let value = self.stored(initializer, &declared.ty);
        self.out.access(Access { value, ..Access::new(variable, part, Use::Write) }, span);
        let (Some(record), ExprKind::List(parts)) = (declared.ty.record(), &program[initializer].kind) else { return };
        for (&field, &part) in program[record].fields.iter().zip(parts).filter(|&(&f, _)| program[f].ty.is_pointer()) {
            let holder = Access { field: program[field].name.clone(), ..Access::new(variable, Part::Data, Use::Write) };
            let member = self.out.member(&holder, Form::Pointer, span);
            let dot = format!("{}.{}", declared.name, holder.field);
            self.out.variable_mut(member).name = dot.into();
            let value = self.stored(part, &program[field].ty);
            self.out.access(Access { value, ..Access::new(member, Part::Handle, Use::Write) }, span);
        }
    }

    /// `member(value)` before the body of a constructor.
    fn member_initializer(&mut self, function: FunctionId, initializer: ExprId) {
        let program = self.program;
        let Some(value) =
            program.exprs_in(initializer).find(|&e| matches!(program[e].kind, ExprKind::Heap(Some(_), _)))
        else {
            return self.escape(initializer.into());
        };
        let name = program.first_word(initializer);
        if let Some(field) = program[function].record.and_then(|record| program.member(record, name)) {
            let access = Access::new(self.variable(field), Part::Handle, Use::Write);
            let value = self.stored(value, &program[field].ty);
            self.out.access(Access { value, ..access }, program.span(initializer));
        }
    }
}
