//! What a piece of code reads and writes.

use super::{Analysis, Callee, Summary};
use crate::syntax::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    /// Read and written.
    Update,
    /// Its address goes where anything may happen to it.
    Escape,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Directness {
    /// The variable itself, or a part of it.
    Direct,
    /// What it points to.
    Indirect,
    /// The type is not known well enough to say.
    Either,
}

#[derive(Clone)]
pub struct Access {
    pub expr: ExprId,
    /// The variable that the access starts from.
    pub root: Option<SymbolId>,
    pub directness: Directness,
    pub kind: Use,
}

impl Access {
    pub fn changes(&self) -> bool {
        self.kind != Use::Read
    }

    /// Whether it may touch the variable's own storage.
    pub fn touches(&self, symbol: SymbolId) -> bool {
        self.root == Some(symbol) && self.directness != Directness::Indirect
    }
}

#[derive(Default)]
pub struct Effects {
    pub accesses: Vec<Access>,
    /// Of everything that it calls.
    pub calls: Summary,
}

impl Effects {
    pub fn changes(&self, symbol: SymbolId) -> bool {
        self.accesses.iter().any(|access| access.touches(symbol) && access.changes())
    }
}

impl Analysis<'_> {
    pub fn effects(&self, node: impl Into<Node>) -> Effects {
        let mut collector = Collector { analysis: self, effects: Effects::default() };
        collector.node(node.into());
        collector.effects
    }
}

struct Collector<'a> {
    analysis: &'a Analysis<'a>,
    effects: Effects,
}

/// How something of type `ty` uses what initialises it.
fn binding_use(ty: &Type) -> Use {
    if ty.is_reference() && !ty.is_constant() { Use::Escape } else { Use::Read }
}

impl Collector<'_> {
    fn node(&mut self, node: Node) {
        let program = self.analysis.program;
        match node {
            Node::Expr(expr) => self.expr(expr, Use::Read),
            Node::Stmt(stmt) => match &program[stmt].kind {
                StmtKind::Declaration(variables) => variables.iter().for_each(|&variable| self.declared(variable)),
                StmtKind::RangeFor { variable, range, body } => {
                    let is_reference = |v: &SymbolId| binding_use(&program[*v].ty) == Use::Escape;
                    let writes =
                        matches!(&program[*variable].kind, StmtKind::Declaration(v) if v.iter().any(is_reference));
                    if let StmtKind::Expr(container) = program[*range].kind {
                        self.implied(self.analysis.iteration(container));
                        self.place(
                            container,
                            container,
                            Directness::Direct,
                            if writes { Use::Escape } else { Use::Read },
                        );
                    }
                    self.node((*body).into());
                }
                _ => program.children(node).into_iter().for_each(|child| self.node(child)),
            },
        }
    }

    fn declared(&mut self, variable: SymbolId) {
        let variable = &self.analysis.program[variable];
        if let Some(length) = variable.ty.length() {
            self.expr(length, Use::Read);
        }
        if !variable.ty.is_reference() {
            self.effects.calls |= self.analysis.summary_of_making(&variable.ty);
        }
        self.implied(self.analysis.unpacking(variable));
        if let Some(initializer) = variable.initializer {
            self.expr(initializer, binding_use(&variable.ty));
        }
    }

    /// What an overloaded operator or a conversion does, besides what the built-in one would.
    fn overloads(&mut self, expr: ExprId) {
        let (analysis, program) = (self.analysis, self.analysis.program);
        let ty = program.type_of(expr);
        let mut called = if ty.is_unknown() { Vec::new() } else { analysis.conversions(&ty) };
        let operands = match program[expr].kind {
            ExprKind::Binary(_, left, right) => Some(vec![left, right]),
            ExprKind::Unary(_, operand) => Some(vec![operand]),
            ExprKind::Assign(..) | ExprKind::Step { .. } => Some(Vec::new()),
            _ => None,
        };
        if let Some(operands) = operands
            && let Some(Callee::User { functions, .. }) = analysis.callee(expr)
        {
            for (position, &operand) in operands.iter().enumerate() {
                if functions.iter().any(|&function| analysis.changes_operand(function, position)) {
                    self.expr(operand, Use::Escape);
                }
            }
            called.extend(functions);
        }
        self.implied(called);
    }

    /// Calls that the text does not show. What they do to their operands is recorded with those.
    fn implied(&mut self, functions: Vec<FunctionId>) {
        for summary in functions.into_iter().map(|function| self.analysis.summary(function)) {
            let is_seen = !summary.goes_further;
            self.effects.calls |= if is_seen { Summary { writes: false, reads: false, ..summary } } else { summary };
        }
    }

    /// A conversion to `ty`, or a copy of one.
    fn made(&mut self, ty: &Type) {
        if let Some(Callee::User { functions, .. }) =
            ty.object().record().and_then(|_| self.analysis.special_members(ty))
        {
            self.implied(functions);
        }
    }

    fn expr(&mut self, expr: ExprId, kind: Use) {
        let program = self.analysis.program;
        if self.analysis.has_overloads {
            self.overloads(expr);
        }
        match &program[expr].kind {
            ExprKind::Name(_)
            | ExprKind::Index(..)
            | ExprKind::Member { .. }
            | ExprKind::Unary(UnaryOp::Dereference, _) => {
                let ty = program.type_of(expr);
                let decays = kind == Use::Read && ty.is_array() && !ty.is_constant();
                self.place(expr, expr, Directness::Direct, if decays { Use::Escape } else { kind });
            }
            ExprKind::Paren(inner) | ExprKind::Unary(UnaryOp::Real | UnaryOp::Imaginary, inner) => {
                self.expr(*inner, kind)
            }
            ExprKind::Cast(ty, inner) if ty.is_reference() => self.expr(*inner, kind),
            ExprKind::Cast(ty, inner) => {
                self.made(ty);
                self.expr(*inner, Use::Read);
            }
            ExprKind::Unary(UnaryOp::Address, inner) => self.expr(*inner, Use::Escape),
            ExprKind::Step { operand, .. } => self.expr(*operand, Use::Update),
            ExprKind::Assign(op, target, value) => {
                self.expr(*value, Use::Read);
                self.expr(*target, if op.is_some() { Use::Update } else { Use::Write });
            }
            ExprKind::Conditional(condition, yes, no) => {
                self.expr(*condition, Use::Read);
                [yes, no].into_iter().for_each(|&branch| self.expr(branch, kind));
            }
            ExprKind::Call(callee, arguments) => self.call(expr, Some(*callee), arguments, kind),
            ExprKind::Construct(ty, arguments) if !ty.is_scalar() => self.call(expr, None, arguments, kind),
            ExprKind::SizeOf(_) => {}
            ExprKind::Unread(names) => {
                self.effects.calls |= Summary::UNKNOWN;
                names.iter().for_each(|&name| self.expr(name, Use::Escape));
            }
            other => {
                self.effects.calls.writes |= matches!(other, ExprKind::Heap(..));
                program.children(expr.into()).into_iter().for_each(|child| self.node(child));
            }
        }
    }

    /// Records the use of the lvalue `whole`, of which `part` is what remains to be looked at.
    fn place(&mut self, whole: ExprId, part: ExprId, directness: Directness, kind: Use) {
        let program = self.analysis.program;
        let mut record = |root| self.effects.accesses.push(Access { expr: whole, root, directness, kind });
        if let Some(variable) = program.variable(part) {
            return record(Some(variable));
        }
        let base = match program[part].kind {
            ExprKind::Name(_) => return,
            ExprKind::Paren(base) | ExprKind::Member { base, arrow: false, .. } => {
                return self.place(whole, base, directness, kind);
            }
            ExprKind::Index(base, index) => {
                self.expr(index, Use::Read);
                base
            }
            ExprKind::Member { base, .. } | ExprKind::Unary(UnaryOp::Dereference, base) => base,
            ExprKind::Call(..) | ExprKind::Conditional(..) | ExprKind::Cast(..) if directness == Directness::Direct => {
                return self.expr(part, kind);
            }
            _ => {
                self.effects.accesses.push(Access { expr: whole, root: None, directness: Directness::Indirect, kind });
                return self.expr(part, Use::Read);
            }
        };
        let ty = program.type_of(base);
        let is_inline = ty.is_array() || matches!(&*ty.kind, TypeKind::Library(class, _) if &**class == "array");
        if !is_inline {
            self.expr(base, Use::Read);
            self.effects.calls |= self.analysis.summary_of(self.analysis.callee(part).as_ref());
        }
        let through = match directness {
            _ if ty.is_pointer() => Directness::Indirect,
            Directness::Direct if !is_inline => Directness::Either,
            other => other,
        };
        self.located(whole, base, through, kind);
    }

    /// Like `place`, but a pointer that is followed has been read already.
    fn located(&mut self, whole: ExprId, base: ExprId, directness: Directness, kind: Use) {
        if directness == Directness::Direct || self.analysis.program.type_of(base).is_array() {
            return self.place(whole, base, directness, kind);
        }
        let root = self.analysis.root_of(base);
        self.effects.accesses.push(Access { expr: whole, root, directness, kind });
    }

    fn call(&mut self, call: ExprId, callee: Option<ExprId>, arguments: &[ExprId], kind: Use) {
        let (analysis, program) = (self.analysis, self.analysis.program);
        let target = analysis.callee(call);
        let summary = analysis.summary_of(target.as_ref());
        self.effects.calls |= summary;
        let result = program.type_of(call);
        let is_library = matches!(target, Some(Callee::System(..)) | None);
        let leaks = kind != Use::Read || !(result.number().is_some() || result.is_void() || is_library);
        let functions = match &target {
            Some(Callee::User { functions, .. }) => functions.clone(),
            &Some(Callee::Lambda(lambda)) => vec![lambda],
            _ => Vec::new(),
        };
        if let Some(Callee::Lambda(lambda)) = target {
            self.captured_by(lambda, call);
        }
        let may_change = summary.writes || leaks;
        for (index, &argument) in arguments.iter().enumerate() {
            let ty = program.type_of(argument);
            let parameters = || functions.iter().filter_map(|&function| program[function].parameters.get(index));
            let is_made =
                |parameter: &&Parameter| !parameter.ty.is_reference() || (!ty.is_unknown() && ty.record().is_none());
            parameters().filter(is_made).for_each(|parameter| self.made(&parameter.ty));
            let is_bound = parameters().any(|parameter| binding_use(&parameter.ty) == Use::Escape)
                || (functions.is_empty() && analysis.may_take_reference(target.as_ref()));
            let is_constant =
                !functions.is_empty() && parameters().all(|p| p.ty.element().is_some_and(|e| e.is_constant()));
            match program[program.bare(argument)].kind {
                ExprKind::Unary(UnaryOp::Address, inner) if !may_change => {
                    self.place(inner, inner, Directness::Direct, Use::Read)
                }
                _ if ty.is_array() && (!may_change || (is_constant && !leaks)) => {
                    self.place(argument, argument, Directness::Direct, Use::Read);
                }
                _ => self.expr(argument, if is_bound && may_change { Use::Escape } else { Use::Read }),
            }
        }
        let object = callee.and_then(|callee| match program[program.bare(callee)].kind {
            ExprKind::Member { base, .. } if program.variable(callee).is_none() => Some(base),
            ExprKind::Name(_) if program.variable(callee).is_none() => None,
            _ => Some(callee),
        });
        if let Some(object) = object {
            let is_const =
                !functions.is_empty() && functions.iter().all(|&function| program.keeps_its_object(function));
            let changes = may_change && !is_const && !program.type_of(object).is_pointer();
            self.effects.calls.goes_further |= summary.reads && program.type_of(object).is_pointer();
            self.expr(object, if changes { Use::Escape } else { Use::Read });
        }
        if kind != Use::Read {
            self.effects.accesses.push(Access { expr: call, root: None, directness: Directness::Indirect, kind });
        }
    }

    /// What a lambda does to the variables around it counts as done where it is called.
    fn captured_by(&mut self, lambda: FunctionId, call: ExprId) {
        let program = self.analysis.program;
        let (range, body) = (program[lambda].range, program[lambda].body);
        let Some(body) = body.filter(|_| !range.encloses(program[call].range)) else { return };
        let is_outer = |access: &Access| access.root.is_some_and(|root| !range.contains(program[root].token));
        self.effects.accesses.extend(self.analysis.effects(body).accesses.into_iter().filter(is_outer));
    }
}

impl Analysis<'_> {
    /// The variable that the lvalue or pointer `expr` starts from.
    pub fn root_of(&self, expr: ExprId) -> Option<SymbolId> {
        self.program.variable(expr).or_else(|| match self.program[expr].kind {
            ExprKind::Paren(base)
            | ExprKind::Index(base, _)
            | ExprKind::Member { base, .. }
            | ExprKind::Unary(UnaryOp::Dereference, base) => self.root_of(base),
            _ => None,
        })
    }

    fn changes_operand(&self, operator: FunctionId, position: usize) -> bool {
        let function = &self.program[operator];
        let is_bound = match position.checked_sub(usize::from(function.record.is_some())) {
            None => !function.traits.is_const,
            Some(index) => function.parameters.get(index).is_some_and(|own| binding_use(&own.ty) == Use::Escape),
        };
        is_bound && self.summary(operator).writes
    }

    fn may_take_reference(&self, callee: Option<&Callee>) -> bool {
        use super::Routine;
        let is_by_value = matches!(
            callee,
            None | Some(Callee::System(_, Routine::Pure | Routine::Impure | Routine::Supplied { is_pure: true, .. }))
        );
        !is_by_value && self.program.unit.language != crate::source::Language::C
    }

    /// `a[i][j]` as `a` and `[i, j]`.
    pub fn subscripted(&self, expr: ExprId) -> (ExprId, Vec<ExprId>) {
        let ExprKind::Index(base, index) = self.program[self.program.bare(expr)].kind else {
            return (self.program.bare(expr), Vec::new());
        };
        let (array, mut subscripts) = self.subscripted(base);
        subscripts.push(index);
        (array, subscripts)
    }
}
