//! The user's code where its text is emitted whole: what it captures, and which parts must be rewritten.

use super::locks::locked_runs;
use super::walker::{Home, Walker};
use crate::analysis::{Callee, Directness, Routine, Use, atomic};
use crate::directive::{ClauseKind, Construct, Tag};
use crate::plan::{Addressing, Group, Query, Rewrite, VariableId, WindowId};
use crate::preprocess::{TokenId, TokenRange};
use crate::syntax::{
    Constness, ExprId, ExprKind, FunctionId, HOST_ONLY, Node, Number, ScopeKind, StmtId, StmtKind, SymbolId,
    SymbolKind, TypeKind, UnaryOp,
};

/// Functions of a complex number that need both its parts.
const WHOLE_USES: [&str; 9] = ["abs", "arg", "cabs", "cabsf", "conj", "conjf", "exp", "norm", "sqrt"];

impl Walker<'_> {
    /// Records the captures, rewrites and demotions that emitting the text of `node` here needs.
    pub(super) fn quote(&mut self, node: impl Into<Node>) {
        let node = node.into();
        let mut replaced = Vec::new();
        self.rewrite_within(node, false, &mut replaced);
        let range = self.program.range(node);
        let is_kept = |token: &TokenId| !replaced.iter().any(|range| range.contains(*token));
        self.capture_names(range.ids().filter(is_kept), node);
        for access in self.analysis.effects(node).writes() {
            let Some(root) = access.touched() else { continue };
            let binding = self.binding(root);
            let is_untyped = binding.home == Home::Argument && self.program[root].ty.is_unknown();
            let is_repeated =
                binding.home.owner() == self.state.repeated_by && access.kind != Use::Escape && !is_untyped;
            let may_be_pointer = is_untyped && access.directness == Directness::Either;
            if !is_repeated && !may_be_pointer {
                self.move_to_memory(binding);
            }
        }
    }

    /// Captures the outside variables that `tokens` name, in types as well as in expressions.
    fn capture_names(&mut self, tokens: impl Iterator<Item = TokenId>, node: Node) {
        let program = self.program;
        for token in tokens {
            let variable = program.references[token].filter(|&symbol| program[symbol].is_variable());
            let Some(symbol) = variable else { continue };
            let is_value = || {
                program.exprs_in(node).any(|expr| matches!(program[expr].kind, ExprKind::Name(name) if name == token))
            };
            if program.symbol_constness(symbol) != Constness::Unsure || is_value() || self.is_shadowed(symbol) {
                self.capture(symbol);
            } else if !self.is_inside(symbol) {
                self.out.redeclared.insert(symbol);
            }
        }
    }

    /// Whether the initialiser of a constant from before the region would mean something else in the kernel.
    fn is_shadowed(&self, symbol: SymbolId) -> bool {
        let (program, variable) = (self.program, &self.program[symbol]);
        self.input.rules.zip(variable.initializer).is_some_and(|(rules, initializer)| {
            !rules.range.contains(variable.token)
                && !program.resolves_the_same_at(program[initializer].range, rules.index)
        })
    }

    /// Has the kernel declare a constant or a lambda for itself, if it needs to and can. Says whether it can name it.
    fn redeclare(&mut self, symbol: SymbolId) -> bool {
        let (program, variable) = (self.program, &self.program[symbol]);
        let is_constant = program.symbol_constness(symbol) == Constness::Constant;
        if is_constant && variable.is_static() && !program[self.input.function].range.contains(variable.token) {
            return true;
        }
        let is_lambda = self.analysis.redeclared_lambda(symbol).is_some();
        let Some(initializer) = variable.initializer.filter(|_| is_constant || is_lambda) else { return false };
        if is_constant && self.is_shadowed(symbol) {
            let is_number = matches!(*variable.ty.kind, TypeKind::Number(_));
            let value = program.value(initializer).filter(|&value| is_number && i64::try_from(value).is_ok());
            let Some(value) = value else { return false };
            self.out.redeclared.insert(symbol);
            self.rewrite(program[initializer].range, Rewrite::Constant(value));
        } else if self.out.redeclared.insert(symbol) {
            let outer = std::mem::take(&mut self.bindings);
            self.quote(initializer);
            self.bindings = outer;
        }
        true
    }

    pub(super) fn capture(&mut self, symbol: SymbolId) {
        if self.input.rules.is_none() || !self.is_outer(symbol) || self.redeclare(symbol) {
            return;
        }
        let program = self.program;
        let is_in_union = program[symbol].kind == SymbolKind::Local
            && matches!(program[program[symbol].scope].kind, ScopeKind::Record(_));
        let overlaps = |&other: &SymbolId| other != symbol && program[other].scope == program[symbol].scope;
        if is_in_union && !self.out.captured.contains(&Some(symbol)) && self.out.captured.iter().flatten().any(overlaps)
        {
            let message = "a region can use only one member of a union with no name";
            self.refuse(program.token_span(program[symbol].token), message);
        }
        self.out.only_in_bounds.remove(&Some(symbol));
        match self.addressing(symbol) {
            Addressing::Name => self.out.captured.insert(Some(symbol)),
            Addressing::Member => self.out.captured.insert(None),
            Addressing::Global | Addressing::Copy(_) => false,
        };
    }

    /// `replaced` receives the ranges that no longer name what they did.
    fn rewrite_within(&mut self, node: Node, mut in_lambda: bool, replaced: &mut Vec<TokenRange>) {
        let program = self.program;
        match node {
            Node::Stmt(stmt) if self.input.discarded.contains(&stmt) => {
                replaced.push(program[stmt].range);
                return self.rewrite(program[stmt].range, Rewrite::Discarded);
            }
            Node::Stmt(stmt) if matches!(program[stmt].kind, StmtKind::Try(_)) => {
                replaced.extend(program.handlers(stmt));
                let dropped = program.handlers(stmt).into_iter().chain([TokenRange::single(program[stmt].range.start)]);
                dropped.for_each(|range| self.rewrite(range, Rewrite::OnDevice("")));
                return self.rewrite_within(program.substatements(stmt)[0].into(), in_lambda, replaced);
            }
            Node::Stmt(stmt) => self.rewrite_statement(stmt),
            Node::Expr(expr) if program[expr].range.ids().len() == 1 && program.first_word(expr) == HOST_ONLY => {
                return self
                    .rewrite(program[expr].range, Rewrite::OnDevice("OFFRAMP_STOP(\"only the host can run this\")"));
            }
            Node::Expr(expr) if matches!(program[expr].kind, ExprKind::Throw(_)) => {
                replaced.push(program[expr].range);
                return self.rewrite(program[expr].range, Rewrite::Stop);
            }
            Node::Expr(expr) => {
                if let Some(value) = program.device_constant(expr) {
                    return self.rewrite(program[expr].range, Rewrite::OnDevice(if value { "1" } else { "0" }));
                }
                if let Some(copy) = self.substitute(expr) {
                    replaced.push(program[expr].range);
                    return self.rewrite(program[expr].range, Rewrite::Private(copy));
                }
                if let ExprKind::Name(name) = program[expr].kind
                    && self.rewrite_static(expr, name)
                {
                    return replaced.push(program[expr].range);
                }
                if let Some(variable) = program.variable(expr).filter(|_| program.skip_parens(expr) == expr) {
                    return self.rewrite_variable(expr, variable);
                }
                self.rewrite_expression(expr, in_lambda);
                in_lambda |= matches!(program[expr].kind, ExprKind::Lambda(_));
            }
        }
        program.children(node).into_iter().for_each(|child| self.rewrite_within(child, in_lambda, replaced));
    }

    /// Says whether the name is that of a table or of a template's member, which the code then does not capture.
    fn rewrite_static(&mut self, expr: ExprId, name: TokenId) -> bool {
        let (analysis, program, own) = (self.analysis, self.program, self.program.references[name]);
        let is_captured = |symbol| self.input.rules.is_some() && !analysis.may_be_another_instance(symbol, name);
        let is_member = analysis.names_member(name) && !own.is_some_and(is_captured);
        // A clause may have given the code a copy of its own.
        if !(is_member || analysis.names_table(name)) || own.is_some_and(|symbol| self.is_bound(symbol)) {
            return false;
        }
        let named = own.map_or_else(|| analysis.statics_named(program.text(name)).collect(), |symbol| vec![symbol]);
        if is_member || named.iter().any(|&symbol| analysis.is_defined_outside(symbol)) {
            // A specialisation of the class has a member of its own.
            self.out.body.tables.extend(analysis.statics_named(program.text(name)));
            self.rewrite(TokenRange::single(name), Rewrite::Accessor);
        } else {
            let is_empty = named.iter().any(|&symbol| analysis.is_empty_constant(symbol));
            self.rewrite(program[expr].range, if is_empty { Rewrite::Empty } else { Rewrite::Table });
        }
        true
    }

    fn substitute(&self, expr: ExprId) -> Option<VariableId> {
        self.substitutes.iter().rev().copied().find(|&id| {
            let variable = self.variable(id);
            variable.path.is_spelt_by(self.program, variable.base_steps().len(), expr)
        })
    }

    fn rewrite_statement(&mut self, stmt: StmtId) {
        let program = self.program;
        if let Some(update) = self.accumulations.get(&stmt).cloned() {
            return self.rewrite(program[stmt].range, Rewrite::Accumulate(update));
        }
        if let StmtKind::Block(items) = &program[stmt].kind {
            for run in locked_runs(program, items) {
                let range =
                    TokenRange::new(program[items[run.start]].range.start, program[items[run.end - 1]].range.end);
                self.rewrite(range, Rewrite::Locked);
            }
        }
        let copies = program.declared_by(stmt).iter().filter(|&&variable| !program[variable].ty.is_reference());
        copies.filter_map(|&variable| program[variable].initializer).for_each(|value| self.load_whole(value));
        let StmtKind::Directive(index, body) = program[stmt].kind else { return };
        let directive = &program.directives[index];
        self.out.diagnostics.extend(directive.problems.iter().cloned());
        let only_advises =
            matches!(directive.constructs[..], [Construct::AccLoop | Construct::Simd | Construct::Advice]);
        let makes_copies =
            |kind: &ClauseKind| matches!(kind, ClauseKind::List(Tag::Private, _) | ClauseKind::Linear { .. });
        if only_advises && !directive.kinds().any(makes_copies) {
            return self.rewrite(TokenRange::single(directive.token), Rewrite::Remove);
        }
        let Some(body) = body.filter(|_| directive.has(Construct::Atomic)) else {
            let message = "in a lambda or a statement expression, only `atomic` and loops with no private variables are supported";
            return self.refuse(program.unit.span(directive.words), message);
        };
        match atomic::read(self.analysis, index, body) {
            Ok(atomic) => {
                self.share_target(atomic.action.target());
                self.rewrite(program[stmt].range, Rewrite::Atomic(atomic));
            }
            Err(problem) => self.report(problem),
        }
    }

    fn rewrite_variable(&mut self, expr: ExprId, variable: SymbolId) {
        let program = self.program;
        let range = program[expr].range;
        let is_constant = program.symbol_constness(variable) == Constness::Constant;
        let is_qualified = range.end > range.start + 1;
        match self.addressing(variable) {
            _ if is_constant => {}
            Addressing::Member => self.rewrite(range, Rewrite::Member),
            Addressing::Global => self.rewrite(range, Rewrite::Global(variable)),
            _ if is_qualified && (self.is_bound(variable) || self.passing(variable).is_some()) => {
                self.rewrite(TokenRange::new(range.start, range.end - 1), Rewrite::Remove);
            }
            _ => {}
        }
    }

    fn rewrite_expression(&mut self, expr: ExprId, in_lambda: bool) {
        let program = self.program;
        let in_kernel = self.input.rules.is_some();
        match &program[expr].kind {
            &ExprKind::Binary(_, left, right) if !matches!(self.analysis.callee(expr), Some(Callee::User { .. })) => {
                [left, right].into_iter().for_each(|operand| self.load_whole(operand))
            }
            &ExprKind::Assign(_, _, value) => self.load_whole(value),
            ExprKind::Call(callee, arguments) if WHOLE_USES.contains(&program.text(program[*callee].range.end - 1)) => {
                arguments.iter().for_each(|&argument| self.load_whole(argument))
            }
            _ => {}
        }
        match &program[expr].kind {
            ExprKind::This if in_kernel && !self.is_in_local_class(expr) => {
                self.out.captured.insert(None);
                self.rewrite(program[expr].range, Rewrite::This);
            }
            ExprKind::Call(callee, arguments) => {
                if !self.guard_dispatch(expr, *callee) {
                    self.rewrite_call(expr, *callee, in_lambda);
                }
                self.pass_constants_by_value(arguments);
            }
            ExprKind::Construct(_, arguments) => self.pass_constants_by_value(arguments),
            &ExprKind::Conditional(test, yes, no) => {
                let throws = |operand| matches!(program.kind_of(operand), ExprKind::Throw(_));
                if throws(yes) != throws(no) {
                    let (wanted, value) = if throws(no) { (true, yes) } else { (false, no) };
                    self.rewrite(program[expr].range, Rewrite::StopUnless { test, wanted, value });
                }
                let is_half = |operand| program.type_of(operand).number() == Some(Number::HALF);
                if is_half(yes) != is_half(no) {
                    self.rewrite(program[if is_half(yes) { yes } else { no }].range, Rewrite::AsFloat);
                }
                self.pass_constants_by_value(&[yes, no])
            }
            &ExprKind::Binary(_, left, right) | &ExprKind::Assign(_, left, right)
                if !program.type_of(expr).is_scalar() =>
            {
                self.pass_constants_by_value(&[left, right]);
            }
            &ExprKind::Unary(UnaryOp::Address, operand) if self.is_outside_constant(operand) => {
                let message = "the address of a constant from outside the function is not supported in device code";
                self.refuse(program.span(expr), message);
            }
            ExprKind::Index(..) => self.rewrite_cached(expr),
            _ => {}
        }
    }

    fn is_in_local_class(&self, expr: ExprId) -> bool {
        let holds =
            |range: TokenRange| self.input.range.encloses(range) && range.contains(self.program[expr].range.start);
        self.program.records.iter().any(|record| record.definition.is_some_and(holds))
    }

    /// One that is no table, and so has no address on the device.
    fn is_outside_constant(&self, expr: ExprId) -> bool {
        let program = self.program;
        let is_table = matches!(*program.kind_of(expr), ExprKind::Name(name) if self.analysis.names_table(name));
        program.variable(expr).filter(|_| !is_table).is_some_and(|variable| {
            let is_local = program[self.input.function].range.contains(program[variable].token);
            program[variable].is_static() && !is_local && program.symbol_constness(variable) == Constness::Constant
        })
    }

    fn pass_constants_by_value(&mut self, operands: &[ExprId]) {
        let program = self.program;
        for &operand in operands.iter().filter(|_| !program.is_c()) {
            if self.is_outside_constant(operand) {
                self.rewrite(program[operand].range, Rewrite::ValueOf);
            }
        }
    }

    fn rewrite_call(&mut self, call: ExprId, callee: ExprId, in_lambda: bool) {
        let program = self.program;
        let ExprKind::Name(name) = program[callee].kind else { return };
        let range = program[callee].range;
        let group = self.state.parallel;
        let asks_context = in_lambda || group == Group::Parallel;
        if let Ok(Some(variant)) = self.analysis.variant_for(name) {
            if let Some((variable, _)) = self.analysis.lambda_named(variant) {
                self.capture(variable);
                return self.rewrite(range, Rewrite::Lambda(variable));
            }
            let function = self.analysis.functions_named(variant).first().copied();
            return function.into_iter().for_each(|function| self.rewrite(range, Rewrite::Variant(function)));
        }
        if let Some((start, text)) = program.printing(call) {
            return self.rewrite(start, Rewrite::OnDevice(text));
        }
        if matches!(&program[call].kind, ExprKind::Call(_, arguments) if arguments.len() == 3)
            && program.spell(callee) == "std::hypot"
        {
            return self.rewrite(range, Rewrite::Library("hypot"));
        }
        match self.analysis.callee(call) {
            Some(Callee::System(_, Routine::Supplied { name, .. } | Routine::TeamQuery(name))) => {
                self.rewrite(range, Rewrite::Library(name))
            }
            Some(Callee::System(_, routine)) if routine.asks_for_thread() => {
                let (library, query) = match routine {
                    Routine::ThreadNumber => ("omp_get_thread_num", Query::Rank(group)),
                    Routine::ThreadCount => ("omp_get_num_threads", Query::Size(group)),
                    _ => ("omp_in_parallel", Query::IsActive(group)),
                };
                if asks_context {
                    self.rewrite(range, Rewrite::Library(library))
                } else {
                    self.rewrite(program[call].range, Rewrite::Query(query))
                }
            }
            _ if self.is_call_on_this(name) => {
                self.out.captured.insert(None);
                self.rewrite(range, Rewrite::Member);
            }
            _ => {}
        }
    }

    /// Whether a kernel calls, by `name` alone, a method of the object that its function is a member of.
    fn is_call_on_this(&self, name: TokenId) -> bool {
        let (program, named) = (self.program, self.program.references[name]);
        let Some(class) = program[self.input.function].record.filter(|_| self.input.rules.is_some()) else {
            return false;
        };
        let overloads = named.map_or(&[][..], |symbol| program.overloads(symbol));
        let is_in_class = |&&function: &&FunctionId| program[function].name_start == program[function].name_token;
        let mut methods = overloads.iter().filter(is_in_class);
        program.member(class, program.text(name)) == named
            && methods.any(|&function| !program[function].traits.is_static)
    }

    fn rewrite_cached(&mut self, expr: ExprId) {
        let (base, subscripts) = self.program.subscripted(expr);
        let covers = |id: &WindowId| {
            let window = &self.out.body.windows[id.0];
            self.program.variable(base) == Some(window.array) && subscripts.len() == window.dimensions.len()
        };
        if let Some(window) = self.windows.iter().rev().copied().find(covers) {
            self.rewrite(self.program[expr].range, Rewrite::Cached(window, subscripts));
        }
    }

    /// Loads an operand in one piece if it is a complex element of a read-only array.
    fn load_whole(&mut self, operand: ExprId) {
        let program = self.program;
        let ExprKind::Index(base, index) = program[operand].kind else { return };
        let ty = program.type_of(operand);
        let is_complex = ty.is_library("complex") || matches!(*ty.kind, TypeKind::Complex(_));
        let is_eligible = |array: SymbolId| {
            program[array].ty.is_pointer() && self.input.read_only.contains(&array) && !self.is_bound(array)
        };
        let stages_it = |(range, rewrite): &(TokenRange, Rewrite)| {
            *range == program[operand].range && matches!(rewrite, Rewrite::Staged(_))
        };
        let is_staged = || !self.windows.is_empty() || self.out.body.rewrites.iter().any(stages_it);
        if is_complex && program.variable(base).is_some_and(is_eligible) && !is_staged() {
            self.rewrite(program[operand].range, Rewrite::Whole(base, index));
        }
    }
}
