//! What one region or function needs on the device, with its clauses, parameters and static variables.

use super::scan::{Needs, Scanner};
use crate::analysis::{is_nameable, lambda_of};
use crate::diagnostic::Rule;
use crate::plan::directives::is_for_host;
use crate::plan::lambdas;
use crate::preprocess::{TokenId, TokenRange};
use crate::syntax::{Constness, FunctionId, FunctionKind, Node, ScopeKind, StmtId, SymbolId, SymbolKind};

impl Scanner<'_> {
    pub(super) fn of_region(mut self, stmt: StmtId) -> Needs {
        let program = self.program;
        self.scan(stmt.into());
        self.scan_reductions(stmt);
        let lambdas = lambdas::named_in(program, program[stmt].range).into_keys();
        let redeclared: Vec<_> =
            lambdas.filter_map(|variable| program[self.analysis.redeclared_lambda(variable)?].body).collect();
        redeclared.iter().for_each(|&body| self.scan(body.into()));
        for (token, symbol) in [stmt].iter().chain(&redeclared).flat_map(|&code| program.mentions(program[code].range))
        {
            let is_own = program[symbol].token == token || self.analysis.may_be_another_instance(symbol, token);
            if is_own && self.is_used(symbol, token) {
                self.check_static(symbol, token);
            }
        }
        self.needs
    }

    fn scan_reductions(&mut self, region: StmtId) {
        let program = self.program;
        for index in self.analysis.declared_reductions(region) {
            let initializer = program.reduction_initializer(index).map(|range| program.clause_expr(range));
            initializer.into_iter().chain(self.analysis.combiner(index)).for_each(|expr| self.scan(expr.into()));
        }
    }

    pub(super) fn of_function(mut self, id: FunctionId) -> Needs {
        let (program, function) = (self.program, &self.program[id]);
        let parameters = self.analysis.declarations(id).into_iter().flat_map(|other| &program[other].parameters);
        let constructed = function.record.filter(|_| function.kind == FunctionKind::Constructor);
        let fields = constructed.into_iter().flat_map(|record| &program[record].fields);
        let own = function.member_initializers.iter().copied().filter(|_| function.kind != FunctionKind::Lambda);
        let defaults = parameters.filter_map(|parameter| parameter.default);
        let exprs = own.chain(defaults).chain(fields.filter_map(|&field| program[field].initializer));
        exprs.map(Node::Expr).chain(function.body.map(Node::Stmt)).for_each(|node| self.scan(node));
        let types = function.parameters.iter().map(|parameter| &parameter.ty).chain([&function.result]);
        for ty in types.filter(|ty| !ty.is_reference()) {
            self.check_type(ty, function.name_token);
        }
        self.statics_in(function.range, function.range);
        if self.analysis.declares_routine(id) {
            self.fault(Rule::HostOnly, function.name_token, format!("`{}` can run only on the host", function.name));
        }
        if function.variadic && !program.takes_types(id) && !program.is_file_local(function.scope) {
            let message = "device code cannot call a function with a variable number of arguments";
            self.fault(Rule::Unsupported, function.name_token, message);
        }
        let inner = program.directives[program.directives_in(function.range)].iter();
        if let Some(inner) = inner.filter(|inner| !self.is_skipped(inner.token)).find(|inner| is_for_host(inner)) {
            let message = "a function that device code calls cannot hold a device construct";
            self.fault(Rule::Unsupported, inner.token, message);
        }
        if let Some(variant) = self.variant_of(id) {
            let message = "`begin declare variant` is not supported for a function that device code calls";
            self.fault(Rule::Unsupported, variant, message);
        }
        self.needs
    }

    /// Notes the variables of static storage that `range` names. Those that `own` declares are its own.
    pub(super) fn statics_in(&mut self, range: TokenRange, own: TokenRange) {
        let program = self.program;
        for (token, symbol) in program.mentions(range) {
            if program[symbol].is_static() && self.is_used(symbol, token) {
                self.check_static(symbol, token);
                let is_constant = program.symbol_constness(symbol) == Constness::Constant;
                self.needs.globals.extend((!own.contains(program[symbol].token) && !is_constant).then_some(symbol));
            }
        }
    }

    fn is_skipped(&self, token: TokenId) -> bool {
        self.needs.skipped.iter().any(|range| range.contains(self.program.unit.place(token)))
    }

    /// Whether the device needs the variable itself here. It folds a constant as g++ does, and has a copy of a table.
    fn is_used(&self, symbol: SymbolId, token: TokenId) -> bool {
        let (analysis, variable) = (self.analysis, &self.program[symbol]);
        let may_fold = (variable.is_constexpr && !variable.ty.is_array())
            || (variable.ty.is_constant() && !is_nameable(self.program, symbol));
        let is_folded = analysis.sites.is_some() && may_fold && !analysis.is_read_from_memory(token);
        !is_folded && !self.is_skipped(token) && !analysis.names_table(token) && !analysis.names_member(token)
    }

    /// The `begin declare variant` whose block holds a function of this name.
    fn variant_of(&self, function: FunctionId) -> Option<TokenId> {
        let program = self.program;
        let mut blocks = self.analysis.facts.variant_marks.chunks_exact(2).map(|marks| marks[0]..marks[1]);
        let namesakes = || program.functions.iter().filter(|other| other.name == program[function].name);
        Some(blocks.find(|block| namesakes().any(|other| block.contains(&other.name_token)))?.start)
    }

    fn check_static(&mut self, symbol: SymbolId, token: TokenId) {
        let (program, variable) = (self.program, &self.program[symbol]);
        let SymbolKind::Static { thread_local, .. } = variable.kind else { return };
        let is_in_function = matches!(program[variable.scope].kind, ScopeKind::Block);
        let is_constant =
            program.symbol_constness(symbol) == Constness::Constant || (is_in_function && variable.ty.is_constant());
        let reason = match () {
            () if thread_local => "it is thread-local",
            () if lambda_of(program, symbol).is_some() => "only a region itself can call a lambda of static storage",
            () if self.analysis.facts.team_allocated.contains(&symbol) => {
                "only a local variable can be in a team's memory"
            }
            () if is_constant || self.declared.globals.contains_key(&symbol) => {
                return;
            }
            () if !is_nameable(program, symbol) => "it is a static variable of a function or a template",
            () if variable.is_incomplete_array() => {
                "its size is not known in this file, and it is not declared for the device"
            }
            () => return self.check_type(&variable.ty, token),
        };
        self.fault(Rule::Unsupported, token, format!("device code cannot use `{}`: {reason}", variable.name));
    }
}
