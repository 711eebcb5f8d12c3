//! The object that all analyses share: tables of the program, and the answers found so far.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::access::{Effects, Escapes, Summary};
use super::call_sites::CallSites;
use super::guard::Verdict;
use super::index::{Index, within};
use super::symbols::lambda_of;
use super::unit_facts::UnitFacts;
use crate::directive::{Argument, ClauseKind, Directive, Operator};
use crate::preprocess::{TokenId, TokenRange};
use crate::semantics::{Memory, RoutineLevel};
use crate::syntax::{ExprId, FunctionId, FunctionKind, Node, Program, StmtId, SymbolId};

/// How the compiler's flags depart from the language's rules.
#[derive(Clone, Copy, Default)]
pub struct Semantics {
    /// `-fno-strict-aliasing`
    pub puns_types: bool,
    /// `-fwrapv`
    pub wraps_signed: bool,
    /// `-ffinite-math-only`
    pub has_no_nan: bool,
    /// `-gpu=mem:`
    pub memory: Memory,
}

pub struct Analysis<'p> {
    pub program: &'p Program<'p>,
    pub semantics: Semantics,
    pub facts: UnitFacts,
    pub(super) index: Index,
    pub(super) functions_by_name: HashMap<Rc<str>, Vec<FunctionId>>,
    pub sites: Option<&'p CallSites>,
    /// The program overloads an operator, or has a conversion.
    pub has_overloads: bool,
    /// The lambdas that regions name, and take as objects because their text would not make the same again.
    pub(super) copied: BTreeSet<FunctionId>,
    /// The level that an OpenACC `routine` gives a function above `seq`.
    pub routines: HashMap<FunctionId, RoutineLevel>,
    /// The directives that offer variants of a function, by its name.
    pub(super) variants: HashMap<&'p str, Vec<usize>>,
    /// The directives that declare data or a reduction, in order, which every region must look through.
    pub declaratives: Vec<usize>,
    pub(super) declarations: RefCell<HashMap<FunctionId, Vec<FunctionId>>>,
    pub(super) summaries: RefCell<HashMap<FunctionId, Summary>>,
    /// By the loop, and by whether it is all of its kernel.
    pub(super) verdicts: RefCell<HashMap<(StmtId, bool), Verdict>>,
    pub(super) statement_effects: RefCell<HashMap<StmtId, Rc<Effects>>>,
    pub(super) escapes: RefCell<HashMap<FunctionId, Rc<Escapes>>>,
    /// The default values that are being summarised.
    pub(super) open_defaults: RefCell<HashSet<ExprId>>,
    /// Whether the type whose name starts at a token may hide a reference.
    pub(super) hiding_names: RefCell<HashMap<TokenId, bool>>,
}

impl Analysis<'_> {
    pub fn mentions_in(&self, range: TokenRange, symbol: SymbolId) -> &[TokenId] {
        self.index.mentions.get(&symbol).map_or(&[], |tokens| within(tokens, range))
    }

    pub fn mentions(&self, node: impl Into<Node>, symbol: SymbolId) -> bool {
        !self.mentions_in(self.program.range(node), symbol).is_empty()
    }

    pub(super) fn labels_in(&self, range: TokenRange) -> &[TokenId] {
        within(&self.index.labels, range)
    }

    /// Whether control may leave the statement other than at its end.
    pub(super) fn has_jump(&self, stmt: StmtId) -> bool {
        !within(&self.index.jumps, self.program[stmt].range).is_empty() && !self.program.jumps_out(stmt).is_empty()
    }

    /// The items of a block that hold any of the tokens, in order.
    pub(super) fn items_holding(&self, items: &[StmtId], tokens: impl Iterator<Item = TokenId>) -> Vec<StmtId> {
        let mut places: Vec<_> =
            tokens.map(|token| items.partition_point(|&item| self.program[item].range.end <= token)).collect();
        places.sort_unstable();
        places.dedup();
        places.into_iter().filter_map(|place| items.get(place).copied()).collect()
    }

    /// The directives in `body`, each with its own statement and the one that it governs.
    pub(super) fn constructs_in(&self, body: StmtId) -> impl Iterator<Item = (usize, StmtId, StmtId)> {
        let program = self.program;
        let construct = move |index| Some((index, program.directive_stmt(index)?, program.directive_body(index)?));
        program.directives_in(program[body].range).filter_map(construct)
    }

    /// The directives whose statements hold this one, innermost first.
    pub fn enclosing(&self, index: usize) -> impl Iterator<Item = usize> {
        let program = self.program;
        let token = program.directives[index].token;
        let mut function = program.sites.get(&index).and_then(|site| site.function);
        while let Some(lambda) = function.filter(|&function| program[function].kind == FunctionKind::Lambda) {
            function = program[lambda].enclosing;
        }
        let start = function.map_or(token, |function| program[function].range.start);

        let open = std::iter::successors(self.facts.last_open[index], |&outer| self.facts.last_open[outer]);
        open.filter(move |&outer| (start..token).contains(&program.directives[outer].token))
            .filter(move |&outer| program.directive_holds(outer, token))
    }

    /// The same as `enclosing`, as directives.
    pub fn around(&self, index: usize) -> impl Iterator<Item = &Directive> {
        self.enclosing(index).map(|outer| &self.program.directives[outer])
    }

    /// The `declare reduction` directives that a region's clauses may use.
    pub fn declared_reductions(&self, region: StmtId) -> impl Iterator<Item = usize> {
        let program = self.program;
        let kinds = program.directives_in(program[region].range).flat_map(|inner| program.directives[inner].kinds());
        let reduced = kinds.filter_map(|kind| {
            if let ClauseKind::Reduction { operator, .. } = kind { Some((operator, kind.items())) } else { None }
        });
        let wanted: Vec<_> =
            reduced.flat_map(|(operator, items)| items.iter().map(move |item| (operator, item))).collect();
        self.declaratives.iter().copied().filter(move |other| {
            let site = &program.sites[other];
            let Argument::Reduction { operator: own, .. } = &program.directives[*other].argument else { return false };
            let is_visible =
                site.function.is_none_or(|function| program[function].range.encloses(program[region].range));
            is_visible
                && wanted.iter().any(|&(operator, item)| {
                    let ty = program.type_of(program.clause_expr(item.root));
                    let ty = ty.element().unwrap_or(ty).innermost();
                    let is_named = matches!(operator, Operator::Named(_));
                    (is_named || (operator == own && !ty.is_scalar()))
                        && site.types.iter().any(|declared| declared.may_equal(&ty))
                })
        })
    }

    /// The lambda that a variable holds, if a kernel that names it declares it again.
    pub fn redeclared_lambda(&self, symbol: SymbolId) -> Option<FunctionId> {
        lambda_of(self.program, symbol).filter(|lambda| !self.copied.contains(lambda))
    }
}
