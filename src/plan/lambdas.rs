//! The lambdas that a region names. A lambda is an object, and device code gets a copy of it. Only where its text
//! provably makes an equal one does the kernel declare it again, which lets the analyses see through its calls.

use std::cell::LazyCell;
use std::collections::{BTreeMap, BTreeSet};

use crate::analysis::{Access, Analysis, Use, is_mutable_lambda, lambda_of};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::Tag;
use crate::preprocess::TokenRange;
use crate::syntax::{Captured, FunctionId, FunctionKind, Program, SymbolId};

/// The lambdas from outside `range` that it names, and those that they name in turn, by their variables.
pub fn named_in(program: &Program, range: TokenRange) -> BTreeMap<SymbolId, FunctionId> {
    let (mut named, mut pending) = (BTreeMap::new(), vec![range]);
    while let Some(range) = pending.pop() {
        for (_, symbol) in program.mentions(range) {
            let outer = lambda_of(program, symbol).filter(|_| !range.contains(program[symbol].token));
            let new = outer.filter(|&lambda| named.insert(symbol, lambda).is_none());
            pending.extend(new.map(|lambda| program[lambda].range));
        }
    }
    named
}

/// The variables other than pointers that those lambdas capture by reference, and whether one of them changes each.
pub fn referred_to(analysis: &Analysis, range: TokenRange) -> BTreeMap<SymbolId, bool> {
    let (program, mut referred) = (analysis.program, BTreeMap::new());
    for lambda in named_in(program, range).into_values() {
        let effects = program[lambda].body.map(|body| analysis.effects(body)).unwrap_or_default();
        for Captured { symbol, is_by_reference, .. } in program.captures(lambda) {
            if is_by_reference && !program[symbol].is_field() && !program[symbol].ty.is_pointer() {
                *referred.entry(symbol).or_default() |= effects.changes(symbol);
            }
        }
    }
    referred
}

/// Those that some compute construct cannot declare again. The answer changes the analysis, so this makes its own.
pub fn copied<'p>(
    program: &'p Program<'p>,

    analyse: impl FnOnce() -> Analysis<'p>,
    diagnostics: &mut Vec<Diagnostic>,
) -> BTreeSet<FunctionId> {
    let analysis = LazyCell::new(analyse);
    let (mut copied, mut changes) = (BTreeSet::new(), BTreeMap::new());
    for (index, stmt) in program.regions() {
        for (variable, lambda) in named_in(program, program[stmt].range) {
            let outermost = std::iter::successors(Some(lambda), |&inner| program[inner].enclosing).last();
            let changes = changes.entry(outermost).or_insert_with(|| {
                let body = outermost.and_then(|function| program[function].body);
                body.map_or(Vec::new(), |body| analysis.effects(body).writes().cloned().collect())
            });
            if (Redeclaration { analysis: &analysis, directive: index, variable, lambda, changes }).is_exact() {
                continue;
            }
            if program[variable].is_static() {
                let name = &program[variable].name;
                let message =
                    format!("the lambda `{name}` is static, and its text would mean something else in this region");
                let problem =
                    Diagnostic::new(Rule::Unsupported, program.unit.span(program.directives[index].words), message);
                diagnostics.push(problem.help("make it a local variable, or a function"));
            } else {
                copied.insert(lambda);
            }
        }
    }
    copied
}

/// The declaration of `variable`, written again at the start of a kernel.
struct Redeclaration<'a> {
    analysis: &'a Analysis<'a>,
    directive: usize,
    variable: SymbolId,
    lambda: FunctionId,
    /// All in the function around the lambda.
    changes: &'a [Access],
}

impl Redeclaration<'_> {
    fn is_exact(&self) -> bool {
        let (program, range) = (self.analysis.program, self.analysis.program[self.lambda].range);
        let is_own_static = |&(_, symbol): &(_, SymbolId)| {
            program[symbol].is_static() && range.contains(program[symbol].token) && !program[symbol].ty.is_constant()
        };
        program.resolves_the_same_at(range, self.directive)
            && !program.mentions(range).iter().any(is_own_static)
            && program.captures(self.lambda).iter().all(|captured| self.captures_the_same(captured))
    }

    fn captures_the_same(&self, captured: &Captured) -> bool {
        let (program, symbol) = (self.analysis.program, captured.symbol);
        // In another lambda, the name may stand for that one's copy.
        let is_near = program.sites[&self.directive].function == program[self.lambda].enclosing;
        if !is_near || program[self.variable].is_static() || captured.initializer.is_some() {
            return false;
        }
        if captured.is_by_reference {
            let copies = program.directives[self.directive].listed(Tag::Firstprivate);
            return !program.lists(copies, symbol) || self.is_invariant(symbol);
        }
        let is_plain_copy = !self.analysis.construction_summary(symbol).writes && !self.copies_by_code();
        program.has_const_this(self.lambda) && is_plain_copy && self.is_invariant(symbol)
    }

    /// Whether a constructor with effects runs where the lambda is made.
    fn copies_by_code(&self) -> bool {
        let (program, token) = (self.analysis.program, self.analysis.program[self.variable].token);
        let calls = self
            .analysis
            .sites
            .into_iter()
            .flat_map(|sites| [token, program[self.lambda].name_token].map(|at| sites.calls_at(program, at)));
        calls.into_iter().any(|calls| {
            calls.is_opaque || calls.direct.iter().chain(&calls.indirect).any(|&id| self.analysis.summary(id).writes)
        })
    }

    /// Whether the variable keeps the value that it has when the lambda is made.
    fn is_invariant(&self, symbol: SymbolId) -> bool {
        let (program, ty) = (self.analysis.program, &self.analysis.program[symbol].ty);
        let is_indirect = program[symbol].is_field() || ty.is_reference();
        !(is_indirect || ty.qualifiers.volatile || is_mutable_lambda(program, symbol))
            && self.changes.iter().filter(|change| change.touches(symbol)).all(|change| self.is_finished(change))
    }

    /// No path leads from an earlier write to the region without making the lambda anew. But an address outlasts the
    /// expression that takes it, and another lambda's body may run at any time.
    fn is_finished(&self, change: &Access) -> bool {
        let program = self.analysis.program;
        let (place, lambda) = (program[change.expr].range, program[self.lambda].range);
        let mut others = program.functions.iter().filter(|other| other.kind == FunctionKind::Lambda);
        change.kind != Use::Escape && place.end <= lambda.start && !others.any(|other| other.range.encloses(place))
    }
}
