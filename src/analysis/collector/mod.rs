//! Finds the effects of each kind of statement and expression. The matches name every kind, so that a new one does not
//! compile until its effects are decided.

mod call;
mod hidden;
mod summary;

use std::collections::HashSet;
use std::rc::Rc;

use crate::analysis::location::MemberKind;
use crate::analysis::{Access, Analysis, Callee, Directness, Effects, Summary, Use};
use crate::syntax::{
    BinaryOp, ExprId, ExprKind, FunctionId, FunctionKind, Node, StmtId, StmtKind, SymbolId, Type, UnaryOp,
};

fn collect(analysis: &Analysis, node: Node) -> Effects {
    let mut collector = Collector { analysis, accesses: Vec::new(), seen: HashSet::new(), calls: Summary::default() };
    collector.node(node);
    if let Node::Expr(expr) = node
        && analysis.sites.is_some()
        && analysis.program.exprs_in(expr).any(|part| !analysis.program.type_of(part).decayed().is_scalar())
    {
        collector.hidden_calls(node);
    }
    Effects::new(collector.accesses, collector.calls)
}

impl Analysis<'_> {
    pub fn effects(&self, node: impl Into<Node>) -> Effects {
        match node.into() {
            Node::Stmt(stmt) if matches!(self.program[stmt].kind, StmtKind::Block(_)) => {
                (*self.effects_of(stmt)).clone()
            }
            node => collect(self, node),
        }
    }

    /// Kept, since a loop's body is asked about for each of its variables, and a lambda's at each of its calls.
    pub fn effects_of(&self, stmt: StmtId) -> Rc<Effects> {
        if let Some(known) = self.statement_effects.borrow().get(&stmt) {
            return known.clone();
        }
        let effects = Rc::new(collect(self, stmt.into()));
        self.statement_effects.borrow_mut().insert(stmt, effects.clone());
        effects
    }
}

struct Collector<'a> {
    analysis: &'a Analysis<'a>,
    accesses: Vec<Access>,
    seen: HashSet<Access>,
    calls: Summary,
}

/// How something of type `ty` uses what initialises it.
fn binding_use(ty: &Type) -> Use {
    match (ty.is_reference(), ty.is_constant()) {
        (false, _) => Use::Read,
        (true, true) => Use::ConstEscape,
        (true, false) => Use::Escape,
    }
}

impl Collector<'_> {
    fn record(&mut self, access: Access) {
        if access.changes() && self.analysis.is_mutable_member(access.expr) {
            self.calls.writes_const = true;
        }
        if !self.seen.insert(access.clone()) {
            return;
        }
        let (referent, kind) = (access.touched().and_then(|root| self.analysis.hidden_referent(root)), access.kind);
        self.accesses.push(access);
        referent.into_iter().for_each(|referent| self.part_of(referent, kind));
    }

    /// A use of memory that no variable leads to.
    fn record_unknown(&mut self, expr: ExprId, kind: Use) {
        self.record(Access { expr, root: None, directness: Directness::Indirect, kind });
    }

    fn children(&mut self, node: impl Into<Node>) {
        self.analysis.program.children(node.into()).into_iter().for_each(|child| self.node(child));
    }

    fn node(&mut self, node: Node) {
        let stmt = match node {
            Node::Expr(expr) => return self.expr(expr, Use::Read),
            Node::Stmt(stmt) => stmt,
        };
        self.hidden_calls(node);
        match &self.analysis.program[stmt].kind {
            StmtKind::Declaration(variables) => variables.iter().for_each(|&variable| self.declared(variable)),
            &StmtKind::RangeFor { variable, range, body } => {
                [variable, range].into_iter().for_each(|part| self.hidden_calls(part.into()));
                self.iterated(variable, range, body);
                self.node(body.into());
            }
            &StmtKind::Return(Some(value)) => self.returned(value, stmt),
            StmtKind::Expr(_)
            | StmtKind::Block(_)
            | StmtKind::If { .. }
            | StmtKind::Switch { .. }
            | StmtKind::Loop { .. }
            | StmtKind::DoWhile { .. }
            | StmtKind::Return(None)
            | StmtKind::Try(_)
            | StmtKind::Directive(..)
            | StmtKind::Pragma(_) => self.children(stmt),
            StmtKind::Empty | StmtKind::Label | StmtKind::Goto(_) | StmtKind::Break | StmtKind::Continue => {}
        }
    }

    fn iterated(&mut self, declaration: StmtId, range: StmtId, body: StmtId) {
        let program = self.analysis.program;
        let (StmtKind::Declaration(variables), &StmtKind::Expr(container)) =
            (&program[declaration].kind, &program[range].kind)
        else {
            return self.calls |= Summary::unknown();
        };
        let use_by = |&variable: &SymbolId| match self.analysis.may_hide_reference(&program[variable].ty) {
            true if !program[variable].ty.deduced && self.analysis.effects_of(body).changes(variable) => Use::Escape,
            _ => binding_use(&program[variable].ty),
        };
        let kind = variables.first().map_or(Use::Escape, use_by);
        let holds_elements = self.analysis.holds_elements(&program.type_of(container));
        self.implicit_calls(self.analysis.iteration(container), &[container]);
        self.place(container, container, if holds_elements { Directness::Direct } else { Directness::Either }, kind);
    }

    fn declared(&mut self, symbol: SymbolId) {
        let variable = &self.analysis.program[symbol];
        if let Some(length) = variable.ty.length() {
            self.expr(length, Use::Read);
        }
        if !variable.ty.is_reference() {
            self.calls |= self.analysis.construction_summary(symbol);
        }
        self.implicit_calls(self.analysis.unpacking(variable), variable.initializer.as_slice());
        if let Some(initializer) = variable.initializer {
            self.initialiser(initializer, &variable.ty);
        }
    }

    fn initialiser(&mut self, expr: ExprId, ty: &Type) {
        match &self.analysis.program[expr].kind {
            ExprKind::List(parts) if ty.is_reference() || self.analysis.holds_reference(ty) => {
                parts.iter().for_each(|&part| self.expr(part, Use::Escape))
            }
            _ => self.converted(expr, ty, binding_use(ty)),
        }
    }

    /// `source` is used as `kind`, and initialises a `ty` or a part of one, perhaps through a constructor.
    fn converted(&mut self, source: ExprId, ty: &Type, mut kind: Use) {
        let analysis = self.analysis;
        if ty.innermost().is_scalar() {
            return self.expr(source, kind);
        }
        match &analysis.program[source].kind {
            ExprKind::List(parts) => return parts.iter().for_each(|&part| self.converted(part, ty, kind)),
            &ExprKind::Designated(_, part) => return self.converted(part, ty, kind),
            _ => {}
        }
        for constructor in analysis.binding_constructors(ty, source) {
            let summary = analysis.summary(constructor);
            if summary.writes || summary.beyond_arguments {
                self.calls |= summary;
                let changes = kind.changes() || analysis.changes_operand(constructor, 0);
                kind = if changes { Use::Escape } else { Use::ConstEscape };
            }
        }
        self.expr(source, kind);
    }

    /// A lambda's reference may be to a capture, of which its callers know nothing.
    fn returned(&mut self, value: ExprId, stmt: StmtId) {
        let analysis = self.analysis;
        let Some(function) = analysis.facts.returning.get(&stmt).map(|&function| &analysis.program[function]) else {
            return self.expr(value, Use::Read);
        };
        let kind = match function.kind {
            FunctionKind::Lambda if analysis.may_hide_reference(&function.result) => Use::Escape,
            FunctionKind::Lambda => binding_use(&function.result),
            _ => Use::Read,
        };
        self.converted(value, &function.result, kind);
    }

    /// What an overloaded operator or a conversion does, besides what the built-in one would.
    fn overloads(&mut self, expr: ExprId) {
        let (analysis, program) = (self.analysis, self.analysis.program);
        let ty = program.type_of(expr);
        if !ty.is_unknown() {
            self.implicit_calls(analysis.conversions(&ty), &[expr]);
        }
        let operands = match program[expr].kind {
            ExprKind::Binary(_, left, right) | ExprKind::Assign(_, left, right) => vec![left, right],
            ExprKind::Unary(_, operand) | ExprKind::Step { operand, .. } => vec![operand],
            _ => return,
        };
        if let Some(Callee::User { functions, .. }) = analysis.callee(expr) {
            self.implicit_calls(functions.clone(), &operands);
            // A copy of an operand is made as an argument's is.
            let parameters = functions.iter().flat_map(|&function| &program[function].parameters);
            for ty in parameters.map(|parameter| &parameter.ty).filter(|ty| ty.record().is_some()) {
                let converts = |&&operand: &&ExprId| !analysis.binding_constructors(ty, operand).is_empty();
                operands.iter().filter(converts).for_each(|&operand| self.constructed(ty, operand));
            }
        }
    }

    /// Calls that the text does not show. What they do to their operands is recorded as accesses to those.
    fn implicit_calls(&mut self, functions: Vec<FunctionId>, operands: &[ExprId]) {
        for function in functions {
            let summary = self.analysis.summary(function);
            for (position, &operand) in operands.iter().enumerate() {
                if self.analysis.changes_operand(function, position) {
                    self.place(operand, operand, Directness::Direct, Use::Escape);
                }
            }
            let is_seen = !summary.beyond_arguments && !summary.writes_const;
            self.calls |= if is_seen { Summary { writes: false, reads: false, ..summary } } else { summary };
        }
    }

    /// A conversion to `ty`, or a copy of one.
    fn constructed(&mut self, ty: &Type, source: ExprId) {
        let analysis = self.analysis;
        let members = ty.record().and_then(|_| analysis.special_members(ty));
        let Some(Callee::User { functions, .. }) = members else { return };
        let (constructors, others) =
            functions.into_iter().partition(|&function| analysis.program[function].kind == FunctionKind::Constructor);
        self.implicit_calls(constructors, &[source]);
        self.implicit_calls(others, &[]);
    }

    fn expr(&mut self, expr: ExprId, kind: Use) {
        let (analysis, program) = (self.analysis, self.analysis.program);
        if analysis.has_overloads {
            self.overloads(expr);
        }
        match &program[expr].kind {
            ExprKind::Name(_)
            | ExprKind::Index(..)
            | ExprKind::Member { .. }
            | ExprKind::Unary(UnaryOp::Dereference, _) => {
                let ty = program.type_of(expr);
                // Whoever is given a lambda may call it.
                if let Some(lambda) = program.variable(expr).and_then(|variable| analysis.redeclared_lambda(variable)) {
                    self.calls |= analysis.summary(lambda);
                    self.captured_by(lambda, expr);
                }
                let decays = !kind.changes() && ty.is_array();
                let kind = match (decays, ty.is_constant() || kind == Use::ConstEscape) {
                    (false, _) => kind,
                    (true, true) => Use::ConstEscape,
                    (true, false) => Use::Escape,
                };
                self.place(expr, expr, Directness::Direct, kind);
            }
            &ExprKind::Paren(inner) | &ExprKind::Designated(_, inner) => self.expr(inner, kind),
            &ExprKind::Unary(UnaryOp::Real | UnaryOp::Imaginary, whole) => self.part_of(whole, kind),
            &ExprKind::Unary(UnaryOp::Address, inner) => self.expr(inner, Use::Escape),
            &ExprKind::Unary(UnaryOp::Plus | UnaryOp::Minus | UnaryOp::Not | UnaryOp::Complement, operand) => {
                self.expr(operand, Use::Read)
            }
            ExprKind::Cast(ty, inner) => self.cast(ty, *inner, kind),
            &ExprKind::Step { operand, .. } => self.assigned(operand, Use::Update, kind),
            &ExprKind::Assign(op, target, value) => {
                self.converted(value, &program.type_of(target), Use::Read);
                self.assigned(target, if op.is_some() { Use::Update } else { Use::Write }, kind);
            }
            &ExprKind::Binary(op, left, right) => self.binary(expr, op, [left, right], kind),
            &ExprKind::Conditional(condition, yes, no) => {
                self.expr(condition, Use::Read);
                self.converted(yes, &program.type_of(no), kind);
                self.converted(no, &program.type_of(yes), kind);
            }
            ExprKind::Call(callee, arguments) => self.call(expr, Some(*callee), arguments, kind),
            ExprKind::Construct(ty, arguments) if ty.is_reference() => {
                arguments.iter().for_each(|&argument| self.expr(argument, kind))
            }
            ExprKind::Construct(ty, _) if ty.is_scalar() => self.children(expr),
            ExprKind::Construct(ty, arguments) => {
                self.call(expr, None, arguments, Use::Read);
                let converts = |&&argument: &&ExprId| !analysis.binding_constructors(ty, argument).is_empty();
                let is_aggregate = !analysis.has_method(ty, |method| method.kind == FunctionKind::Constructor);
                let parts = arguments.iter().filter(|_| is_aggregate).filter(converts);
                parts.for_each(|&part| self.converted(part, ty, Use::Read));
                if analysis.holds_reference(ty) {
                    arguments.iter().for_each(|&argument| self.expr(argument, Use::Escape));
                } else if kind.changes() && analysis.may_hide_reference(ty) {
                    arguments.iter().for_each(|&argument| self.part_of(argument, kind));
                }
            }
            ExprKind::CompoundLiteral(ty, list) => self.initialiser(*list, ty),
            ExprKind::List(parts) => parts.iter().for_each(|&part| self.expr(part, kind)),
            ExprKind::Block(_) => self.children(expr),
            &ExprKind::Lambda(lambda) => self.lambda(lambda),
            ExprKind::Heap(..) => {
                self.calls |= analysis.call_summary(expr);
                self.calls.writes = true;
                self.children(expr);
            }
            ExprKind::HostFeature => self.calls |= Summary::unknown(),
            ExprKind::Throw(_) => {
                self.calls |= Summary::unknown();
                self.children(expr);
            }
            ExprKind::Opaque(names) | ExprKind::Unread(names) => {
                self.calls |= Summary::unknown();
                names.iter().for_each(|&name| self.expr(name, Use::Escape));
            }
            ExprKind::This
            | ExprKind::Literal
            | ExprKind::SizeOf(_)
            | ExprKind::SizeOfType(_)
            | ExprKind::Unevaluated => {}
        }
    }

    /// To write a part of an object keeps the rest.
    fn part_of(&mut self, whole: ExprId, kind: Use) {
        self.expr(whole, if kind == Use::Write { Use::Update } else { kind });
    }

    /// In C++ the result of an assignment is its target, which `result` uses in turn.
    fn assigned(&mut self, target: ExprId, kind: Use, result: Use) {
        self.expr(target, kind);
        if result != Use::Read {
            self.expr(target, result);
        }
    }

    fn cast(&mut self, ty: &Type, inner: ExprId, kind: Use) {
        let is_constant = |ty: &Type| ty.element().unwrap_or_else(|| ty.clone()).is_constant();
        let from = self.analysis.program.type_of(inner);
        let may_be_constant = is_constant(&from) || from.is_unknown();
        self.calls.writes_const |= (ty.is_reference() || ty.is_pointer()) && !is_constant(ty) && may_be_constant;
        if ty.is_reference() || (kind.changes() && self.analysis.may_hide_reference(ty)) {
            return self.part_of(inner, kind);
        }
        self.constructed(ty, inner);
        self.expr(inner, Use::Read);
    }

    fn binary(&mut self, expr: ExprId, op: BinaryOp, [left, right]: [ExprId; 2], kind: Use) {
        let program = self.analysis.program;
        match (op, program.text(program[left].range.end)) {
            (BinaryOp::Other, ".*") => self.part_of(left, kind),
            (BinaryOp::Other, "->*") => {
                self.expr(left, Use::Read);
                self.record_unknown(expr, kind);
            }
            _ => self.expr(left, Use::Read),
        }
        self.expr(right, if op == BinaryOp::Comma { kind } else { Use::Read });
        // An overloaded operator may give a reference.
        if kind.changes() && !matches!(op, BinaryOp::Comma | BinaryOp::Other) && !program.type_of(expr).is_scalar() {
            self.calls |= self.analysis.call_summary(expr);
        }
    }

    fn lambda(&mut self, lambda: FunctionId) {
        let program = self.analysis.program;
        for &capture in &program[lambda].member_initializers {
            let is_reference = program[capture].range.start.checked_sub(3).is_some_and(|at| program.text(at) == "&");
            self.expr(capture, if is_reference { Use::Escape } else { Use::Read });
        }
        if let Some(body) = program[lambda].body {
            let effects = self.analysis.effects(body);
            self.calls |= effects.calls;
            effects.accesses.into_iter().for_each(|access| self.record(access));
        }
    }

    /// Records the use of the lvalue `whole`, of which `part` is what remains to be looked at.
    fn place(&mut self, whole: ExprId, part: ExprId, directness: Directness, kind: Use) {
        let (analysis, program) = (self.analysis, self.analysis.program);
        if let Some(variable) = program.variable(part) {
            return self.record(Access { expr: whole, root: Some(variable), directness, kind });
        }
        let base = match program[part].kind {
            ExprKind::Name(_) => return,
            ExprKind::Member { base, .. } if analysis.member_kind(part) == MemberKind::Reference => {
                self.expr(base, Use::Read);
                return self.record_unknown(whole, kind);
            }
            ExprKind::Paren(base) | ExprKind::Member { base, arrow: false, .. } => {
                return self.place(whole, base, directness, kind);
            }
            // `i[a]`
            ExprKind::Index(base, _) if program.type_of(base).number().is_some() => {
                self.children(part);
                return self.record_unknown(whole, kind);
            }
            ExprKind::Index(base, index) => {
                self.expr(index, Use::Read);
                base
            }
            ExprKind::Member { base, .. } | ExprKind::Unary(UnaryOp::Dereference, base) => base,
            _ if directness == Directness::Direct => return self.part_of(part, kind),
            _ => {
                self.record_unknown(whole, kind);
                return self.expr(part, Use::Read);
            }
        };
        let ty = program.type_of(base);
        let is_inline = analysis.holds_elements(&ty);
        if !is_inline {
            self.expr(base, Use::Read);
            let operator = analysis.callee(part);
            self.calls |= analysis.summary_of(operator.as_ref());
            if let Some(Callee::User { functions, .. }) = operator {
                self.implicit_calls(functions, &[base]);
            }
        }
        let through = match directness {
            _ if ty.is_pointer() => Directness::Indirect,
            Directness::Direct if !is_inline => Directness::Either,
            other => other,
        };
        if through == Directness::Direct || ty.is_array() {
            return self.place(whole, base, through, kind);
        }
        self.record(Access { expr: whole, root: analysis.program.root_of(base), directness: through, kind });
    }
}
