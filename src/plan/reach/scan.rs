//! What the statements and expressions of device code name, and what in them only the host can do.

use std::collections::BTreeSet;

use super::faults;
use crate::analysis::{Analysis, Callee, DEVICE_CLASSES, Routine, Undecided};
use crate::diagnostic::{Diagnostic, Rule};
use crate::plan::declarations::Declared;
use crate::preprocess::{TokenId, TokenKind, TokenRange};
use crate::syntax::{ExprId, ExprKind, FunctionId, Node, Number, Program, StmtId, StmtKind, SymbolId, Type, TypeKind};

/// What one piece of device code needs.
#[derive(Default)]
pub struct Needs {
    /// Each with the place of the call. With a call graph, only what that does not have.
    pub calls: Vec<(FunctionId, Option<TokenId>)>,
    pub globals: Vec<SymbolId>,
    /// It names a static member of a class template.
    pub has_members: bool,
    pub faults: Vec<Diagnostic>,
    /// As `Reachable::discarded`.
    pub discarded: Vec<StmtId>,
    /// The parts that the device never runs.
    pub skipped: Vec<TokenRange>,
}

pub struct Scanner<'a> {
    pub analysis: &'a Analysis<'a>,
    pub program: &'a Program<'a>,
    pub declared: &'a Declared,
    pub needs: Needs,
}

impl Scanner<'_> {
    pub(super) fn fault(&mut self, rule: Rule, token: TokenId, message: impl Into<String>) {
        self.needs.faults.push(Diagnostic::new(rule, self.program.token_span(token), message));
    }

    pub(super) fn check_type(&mut self, ty: &Type, token: TokenId) {
        let (span, memory) = (self.program.token_span(token), self.analysis.semantics.memory);
        let fault = match &*ty.innermost().kind {
            TypeKind::Number(Number::LONG_DOUBLE) | TypeKind::Complex(Number::LONG_DOUBLE) => {
                Diagnostic::new(Rule::Unsupported, span, "GPUs have no `long double`")
            }
            TypeKind::Complex(_) if !self.program.is_c() && !self.program.unit.is_from_fortran() => {
                Diagnostic::new(Rule::Unsupported, span, "`_Complex` is not supported in C++ device code")
                    .help("use `std::complex`")
            }
            TypeKind::Library(class, _) if !DEVICE_CLASSES.contains(&&**class) && !memory.reaches(class) => {
                faults::container(self.program, class, memory, token)
            }
            _ => return,
        };
        if !self.needs.faults.iter().any(|known| known.message == fault.message) {
            self.needs.faults.push(fault);
        }
    }

    pub(super) fn scan(&mut self, root: Node) {
        let program = self.program;
        let (mut pending, mut callees) = (vec![root], BTreeSet::new());
        while let Some(node) = pending.pop() {
            let mut children = program.children(node);
            match node {
                Node::Stmt(stmt) => {
                    let skipped = self.statement(stmt);
                    children.retain(|&child| !skipped.iter().any(|&part| child == part.into()));
                    self.needs.skipped.extend(skipped.into_iter().map(|part| program[part].range));
                }
                Node::Expr(expr) if matches!(program[expr].kind, ExprKind::Throw(_)) => {
                    children.clear();
                    self.needs.skipped.push(program[expr].range);
                }
                Node::Expr(expr) => self.expression(expr, &mut callees),
            }
            pending.extend(children.into_iter().rev());
        }
    }

    /// Returns the statements in it that the device never runs.
    fn statement(&mut self, stmt: StmtId) -> Vec<StmtId> {
        let program = self.program;
        for &variable in program.declared_by(stmt) {
            self.check_type(&program[variable].ty, program[variable].token);
        }
        match program[stmt].kind {
            StmtKind::Try(ref parts)
                if program.handlers(stmt).is_some() && program.directives_in(program[stmt].range).is_empty() =>
            {
                return parts[1..].to_vec();
            }
            StmtKind::Try(_) => {
                self.fault(Rule::HostOnly, program[stmt].range.start, "device code cannot catch exceptions")
            }
            StmtKind::If { then, otherwise, .. }
                if program.is_if_constexpr(stmt) && program.test_on_device(stmt).is_none() =>
            {
                let is_kept = |branch: StmtId| {
                    self.analysis
                        .sites
                        .is_none_or(|sites| sites.reached.branches.contains(&program[branch].range.start))
                };
                let discarded: Vec<_> =
                    [then].into_iter().chain(otherwise).filter(|&branch| !is_kept(branch)).collect();
                // nvcc compiles for the device the host's instances too.
                let faulty: Vec<_> = discarded.iter().copied().filter(|&branch| self.needs_the_host(branch)).collect();
                self.needs.discarded.extend(faulty);
                return discarded;
            }
            _ => {}
        }
        let parts = program.host_only_parts(stmt);
        self.needs.discarded.extend(&parts);
        parts
    }

    fn needs_the_host(&self, stmt: StmtId) -> bool {
        let mut alone = Scanner { needs: Needs::default(), ..*self };
        alone.scan(stmt.into());
        alone.statics_in(self.program[stmt].range, self.program[stmt].range);
        !(alone.needs.faults.is_empty() && alone.needs.globals.is_empty() && alone.needs.discarded.is_empty())
    }

    fn expression(&mut self, expr: ExprId, callees: &mut BTreeSet<ExprId>) {
        let (program, token) = (self.program, self.program[expr].range.start);
        if !matches!(program[expr].kind, ExprKind::Literal) {
            self.check_type(&program.type_of(expr), token);
        }
        if self.analysis.sites.is_none() {
            self.note_callee(self.analysis.callee(expr), token);
        }
        match &program[expr].kind {
            ExprKind::HostFeature => {
                self.fault(Rule::HostOnly, token, format!("device code cannot use `{}`", program.text(token)))
            }
            ExprKind::Call(callee, _) => {
                callees.insert(program.skip_parens(*callee));
                self.check_variant(*callee);
            }
            &ExprKind::Name(name) if !callees.contains(&expr) => self.named(name),
            _ => {}
        }
    }

    fn check_variant(&mut self, callee: ExprId) {
        let program = self.program;
        let ExprKind::Name(name) = *program.kind_of(callee) else { return };
        let (span, message) = match self.analysis.variant_for(name) {
            Err(Undecided(range)) => {
                (program.unit.span(range), "offramp cannot tell from this which variant device code calls")
            }
            Ok(Some(variant)) => match self.analysis.lambda_named(variant) {
                Some((_, lambda)) if program[lambda].range.contains(name) => return,
                Some((_, lambda)) => {
                    return program[lambda].body.into_iter().for_each(|body| self.scan(body.into()));
                }
                None if self.analysis.functions_named(variant).is_empty() => {
                    (program.token_span(variant), "no function of this name is declared")
                }
                None => return,
            },
            Ok(_) => return,
        };
        let fault = Diagnostic::new(Rule::Unsupported, span, message);
        self.needs.faults.push(fault.label(program.token_span(name), "the call"));
    }

    /// A name that is not called where it stands.
    fn named(&mut self, name: TokenId) {
        let (analysis, program) = (self.analysis, self.program);
        self.needs.has_members |= analysis.names_member(name);
        match program.references[name] {
            // The call graph has those that this file defines.
            Some(symbol) => {
                let is_missing = |&&id: &&FunctionId| {
                    analysis.sites.is_none()
                        || (analysis.definition(id).is_none() && analysis.is_read_from_memory(name))
                };
                self.needs.calls.extend(
                    program.overloads(symbol).iter().filter(is_missing).map(|&function| (function, Some(name))),
                );
            }
            None if program.is_standard_stream(name) => {}
            None if matches!(program.text(name), "cout" | "cerr" | "clog" | "cin" | "stdout" | "stderr" | "errno") => {
                let message = format!("`{}` exists only on the host", program.text(name));
                let fault = Diagnostic::new(Rule::HostOnly, program.token_span(name), message);
                self.needs.faults.push(fault.help("device code can call `printf`"));
            }
            None => {}
        }
    }

    fn note_callee(&mut self, callee: Option<Callee>, token: TokenId) {
        let program = self.program;
        match callee {
            Some(Callee::User { functions, .. }) => {
                self.needs.calls.extend(functions.into_iter().map(|function| (function, Some(token))))
            }
            Some(Callee::System(name, Routine::HostOnly))
                if program.unit.tokens[name].kind == TokenKind::Identifier =>
            {
                self.fault(Rule::HostOnly, name, format!("`{}` can run only on the host", program.text(name)));
            }
            Some(Callee::System(name, Routine::Unknown))
                if program.is_c() && program.text(name).contains(char::is_lowercase) =>
            {
                let message = format!(
                    "`{}` is neither declared in your own files nor known to exist on the device",
                    program.text(name)
                );
                self.fault(Rule::HostOnly, name, message);
            }
            _ => {}
        }
    }
}
