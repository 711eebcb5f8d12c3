//! The directives that put functions and variables on the device for the whole run.

use std::collections::{BTreeMap, BTreeSet};

use super::mapping::Residence;
use crate::analysis::{Analysis, is_nameable, lambda_of};
use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::directive::{Argument, ClauseKind, Construct, Directive, Tag};
use crate::preprocess::{TokenId, TokenRange};
use crate::semantics;
use crate::syntax::{Constness, ExprKind, FunctionId, FunctionKind, Program, ScopeId, SymbolId, SymbolKind};

#[derive(Default)]
pub struct Declared {
    pub functions: BTreeSet<FunctionId>,
    /// Those that device code may call through a pointer from the host.
    pub indirect: BTreeSet<FunctionId>,
    pub globals: BTreeMap<SymbolId, Residence>,
}

pub fn read(analysis: &mut Analysis, diagnostics: &mut Vec<Diagnostic>) -> Declared {
    let program = analysis.program;
    let mut declared = Declared::default();
    let mut open: Vec<&Directive> = Vec::new();
    for (index, directive) in program.directives.iter().enumerate() {
        let is_host_only = |directive: &Directive| {
            directive.kinds().any(|kind| matches!(kind, ClauseKind::DeviceType(types) if types == &["host"]))
        };
        let fault = |message| Diagnostic::new(Rule::InvalidDirective, program.unit.span(directive.words), message);
        match directive.constructs[0] {
            Construct::BeginDeclareTarget => open.push(directive),
            Construct::EndDeclareTarget => match open.pop() {
                Some(begin) if is_host_only(begin) => {}
                Some(begin) => declared.add_range(program, begin, TokenRange::new(begin.token, directive.token)),
                None => diagnostics.push(fault("no `declare target` is open here").because(Cause::UnmatchedEnd)),
            },
            _ if !program.sites.contains_key(&index) || is_host_only(directive) => {}
            Construct::DeclareTarget | Construct::Declare => declared.add_listed(program, directive, diagnostics),
            Construct::Routine => {
                let mut functions = routine_functions(program, directive, program.sites[&index].function);
                if functions.is_empty() && !matches!(directive.argument, Argument::Name(_)) {
                    diagnostics.push(fault("a function must follow this directive").because(Cause::UndeclaredRoutine));
                }
                let names_lambda = matches!(directive.argument, Argument::Name(name) if program.variable(program.clause_expr(name)).is_some());
                let is_declared = names_lambda || !functions.is_empty();
                functions.retain(|&function| program[function].kind != FunctionKind::Lambda);
                let bind = directive.clauses.iter().find(|clause| matches!(clause.kind, ClauseKind::DeviceName(_)));
                if let Some(bind) = bind.filter(|_| !is_declared) {
                    let message = "`bind` is supported only for a function that is declared in your own files";
                    diagnostics.push(Diagnostic::new(Rule::Unsupported, program.unit.span(bind.range), message));
                }
                let level = semantics::routine_level(&directive.outline());
                analysis.routines.extend(functions.iter().filter_map(|&function| Some((function, level?))));
                declared.functions.extend(functions);
            }
            _ => {}
        }
    }
    let unclosed = |begin: &&Directive| {
        Diagnostic::new(Rule::InvalidDirective, program.unit.span(begin.words), "this has no `end declare target`")
            .because(Cause::UnmatchedEnd)
    };
    diagnostics.extend(open.iter().map(unclosed));
    declared
}

fn overloads(program: &Program, name: TokenRange) -> Vec<FunctionId> {
    let ExprKind::Name(token) = program[program.clause_expr(name)].kind else { return Vec::new() };
    let symbol = program.references[token].or_else(|| program.lookup(ScopeId(0), program.text(token)));
    symbol.map_or(Vec::new(), |symbol| program.overloads(symbol).to_vec())
}

/// The functions that `routine` names or stands before, or else the one whose body it opens.
fn routine_functions(program: &Program, directive: &Directive, enclosing: Option<FunctionId>) -> Vec<FunctionId> {
    if let Argument::Name(name) = directive.argument {
        return overloads(program, name);
    }
    let ends_declaration = |token: TokenId| matches!(program.text(token), ";" | "{");
    let end =
        (directive.token..program.unit.code().end).find(|&token| ends_declaration(token)).unwrap_or(directive.token);
    let follows = |&id: &FunctionId| TokenRange::new(directive.token, end).contains(program[id].name_token);
    program.function_ids().find(follows).or(enclosing).into_iter().collect()
}

impl Declared {
    pub fn is_indirect(&self, analysis: &Analysis, function: FunctionId) -> bool {
        !self.indirect.is_empty() && analysis.declarations(function).iter().any(|own| self.indirect.contains(own))
    }

    fn add_functions(&mut self, directive: &Directive, functions: Vec<FunctionId>) {
        self.indirect.extend(functions.iter().filter(|_| directive.has_clause(Tag::Indirect)));
        self.functions.extend(functions);
    }

    fn add_range(&mut self, program: &Program, begin: &Directive, range: TokenRange) {
        let is_inside =
            |&id: &FunctionId| range.contains(program[id].name_token) && program[id].kind != FunctionKind::Lambda;
        self.add_functions(begin, program.function_ids().filter(is_inside).collect());
        for token in range.ids() {
            let Some(symbol) = program.references[token] else { continue };
            let is_in_function = || program.functions.iter().any(|function| function.range.contains(token));
            let is_declared = program[symbol].token == token || program[symbol].declarator.contains(token);
            if program[symbol].is_static() && is_declared && !is_in_function() {
                self.add_global(program, symbol, Residence::Resident);
            }
        }
    }

    fn add_listed(&mut self, program: &Program, directive: &Directive, diagnostics: &mut Vec<Diagnostic>) {
        for kind in directive.kinds() {
            for item in kind.items() {
                let functions = overloads(program, item.root);
                match program.variable(program.clause_expr(item.root)) {
                    Some(symbol) if program[symbol].is_static() && is_nameable(program, symbol) => {
                        let is_linked = matches!(kind, ClauseKind::List(Tag::Link, _));
                        let residence = if is_linked { Residence::Linked } else { Residence::Resident };
                        self.add_global(program, symbol, residence);
                    }
                    Some(_) if directive.has(Construct::DeclareTarget) => {
                        let message = "`declare target` is supported only for variables that are declared outside functions and templates";
                        diagnostics.push(Diagnostic::new(Rule::Unsupported, program.unit.span(item.range), message));
                    }
                    _ => self.add_functions(directive, functions),
                }
            }
        }
    }

    fn add_global(&mut self, program: &Program, symbol: SymbolId, residence: Residence) {
        if lambda_of(program, symbol).is_some() {
            return;
        }
        let is_defined = matches!(program[symbol].kind, SymbolKind::Static { defined: true, .. });
        if program.symbol_constness(symbol) != Constness::Constant && is_nameable(program, symbol) {
            let is_elsewhere = residence == Residence::Resident && !is_defined;
            self.globals.insert(symbol, if is_elsewhere { Residence::ResidentElsewhere } else { residence });
        }
    }
}

/// Whether a function stands in a `declare target` block, or is listed in such a directive.
pub fn is_declared_for_device(program: &Program, function: FunctionId) -> bool {
    let before = &program.directives[program.directives_in(TokenRange::new(0, program[function].name_token))];
    let count = |construct| before.iter().filter(|directive| directive.has(construct)).count();
    let mut listed = program.directives.iter().flat_map(|directive| directive.listed(Tag::Enter));
    count(Construct::BeginDeclareTarget) > count(Construct::EndDeclareTarget)
        || listed.any(|item| *program.text(item.root.end - 1) == *program[function].name)
}
