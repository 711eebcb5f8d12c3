//! Facts about the whole translation unit, gathered once so that no region has to search the others.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::references::HiddenReferences;
use super::symbols::is_mutable_lambda;
use crate::directive::{Argument, ClauseKind, Construct, Directive, Item, Requirement, Tag};
use crate::preprocess::{TokenId, TokenRange};
use crate::syntax::{FunctionId, FunctionKind, Program, ScopeId, ScopeKind, StmtId, StmtKind, SymbolId, SymbolKind};

pub struct UnitFacts {
    /// The variables that may get onto the device: a data clause names them, they follow an `&`, or another file may
    /// do either.
    pub mappable: HashSet<SymbolId>,
    /// Those that an `allocate` directive puts in memory that belongs to the team.
    pub team_allocated: HashSet<SymbolId>,
    /// `requires atomic_default_mem_order`
    pub orders_atomics: bool,
    pub has_dependent_host_tasks: bool,
    pub declares_variants: bool,
    /// Each `begin declare variant`, and its `end`.
    pub variant_marks: Vec<TokenId>,
    /// The members of unions, and the bit-fields.
    pub overlaid: BTreeSet<SymbolId>,
    /// The members that are references.
    pub references: BTreeSet<SymbolId>,
    pub hidden_references: HiddenReferences,
    /// The variables that can change and whose types cannot be spelt, so that they cannot move to a team's memory.
    pub unshareable: Vec<SymbolId>,
    pub mutable_names: HashSet<Rc<str>>,
    /// The variables of static storage outside functions, by name.
    pub statics: HashMap<Rc<str>, Vec<SymbolId>>,
    pub has_virtual: bool,
    /// An attribute exempts some type from the aliasing rules.
    pub has_may_alias: bool,
    /// A `using` makes names of `std` visible.
    pub uses_std: bool,
    pub lambdas: Vec<TokenRange>,
    /// By the scopes of their parameters.
    pub functions: HashMap<ScopeId, FunctionId>,
    /// By `return` statement.
    pub returning: HashMap<StmtId, FunctionId>,
    /// For each directive, the last one before it whose statement has not ended.
    pub last_open: Vec<Option<usize>>,
}

impl UnitFacts {
    pub fn new(program: &Program) -> Self {
        let having = |construct| program.directives.iter().filter(move |directive| directive.has(construct));
        let clauses = || program.directives.iter().flat_map(Directive::kinds);
        let variable = |item: &Item| program.references[item.root.start];
        let listed = clauses().filter(|kind| matches!(kind, ClauseKind::Data { .. })).flat_map(ClauseKind::items);
        let addressed = (1..program.unit.code().end).filter(|&token| program.text(token - 1) == "&");
        let addressed = addressed.filter_map(|token| program.references[token]);
        let is_team = |kind: &ClauseKind| {
            let ClauseKind::Allocator(name) = kind else { return false };
            matches!(program.text(name.start), "omp_pteam_mem_alloc" | "omp_cgroup_mem_alloc")
        };
        let allocated = program.directives.iter().flat_map(|directive| match &directive.argument {
            Argument::Items(items) if directive.kinds().any(is_team) => &items[..],
            _ => &[],
        });
        let is_linked = |&symbol: &SymbolId| {
            let declaration = (0..program[symbol].token).rev().map(|token| program.text(token));
            let is_member = matches!(program[program[symbol].scope].kind, ScopeKind::Record(_));
            program[symbol].is_static()
                && !program[symbol].ty.is_constant()
                && (is_member
                    || declaration.take_while(|&word| !matches!(word, ";" | "{" | "}")).all(|word| word != "static"))
        };
        let linked = (0..program.symbols.len()).map(SymbolId).filter(is_linked);
        let fields = || program.records.iter().flat_map(|record| record.fields.iter().copied());
        let unions = program.records.iter().filter(|record| program.text(record.keyword) == "union");
        let unions: Vec<_> = unions.filter_map(|record| record.definition).collect();
        let is_overlaid = |&field: &SymbolId| {
            matches!(program[field].kind, SymbolKind::Field { width: Some(_) })
                || unions.iter().any(|union| union.contains(program[field].token))
        };
        let is_mutable = |&field: &SymbolId| {
            let words = (0..program[field].token).rev().map(|token| program.text(token));
            words.take_while(|&word| !matches!(word, ";" | "{")).any(|word| word == "mutable")
        };
        let tokens = || program.unit.code().ids();
        let follows_using = |token: TokenId| token > 0 && matches!(program.text(token - 1), "using" | "namespace");

        let lambdas = || program.function_ids().filter(|&function| program[function].kind == FunctionKind::Lambda);
        let is_unshareable = |&symbol: &SymbolId| {
            let is_placeholder = |written| program.has_word(written, "auto");
            program[symbol].kind == SymbolKind::Local
                && (is_mutable_lambda(program, symbol) || program[symbol].ty.written.is_some_and(is_placeholder))
        };
        let mut statics: HashMap<_, Vec<_>> = HashMap::new();
        for id in (0..program.symbols.len()).map(SymbolId) {
            if program[id].is_static() && !matches!(program[program[id].scope].kind, ScopeKind::Block) {
                statics.entry(program[id].name.clone()).or_default().push(id);
            }
        }
        Self {
            statics,
            has_virtual: program.functions.iter().any(|function| function.traits.is_virtual),
            overlaid: fields().filter(is_overlaid).collect(),
            references: fields().filter(|&field| program[field].ty.is_reference()).collect(),
            hidden_references: HiddenReferences::new(program),
            unshareable: (0..program.symbols.len()).map(SymbolId).filter(is_unshareable).collect(),
            mutable_names: fields().filter(is_mutable).map(|field| program[field].name.clone()).collect(),
            lambdas: lambdas().map(|lambda| program[lambda].range).collect(),
            has_may_alias: tokens().any(|token| matches!(program.text(token), "may_alias" | "__may_alias__")),
            uses_std: tokens().any(|token| program.text(token) == "std" && follows_using(token)),
            functions: program.function_ids().map(|function| (program[function].scope, function)).collect(),
            mappable: listed.filter_map(variable).chain(addressed).chain(linked).collect(),
            team_allocated: allocated.filter_map(variable).collect(),
            orders_atomics: clauses()
                .any(|kind| matches!(kind, ClauseKind::Plain(Tag::Requires(Requirement::AtomicOrder)))),
            has_dependent_host_tasks: having(Construct::Task).any(|task| task.has_clause(Tag::Depend)),
            declares_variants: having(Construct::DeclareVariant).next().is_some(),
            variant_marks: having(Construct::VariantBlock).map(|mark| mark.token).collect(),
            returning: returning(program),
            last_open: last_open(program),
        }
    }
}

fn returning(program: &Program) -> HashMap<StmtId, FunctionId> {
    let mut functions: Vec<_> = program.function_ids().collect();
    // An inner function comes later, and takes its own statements over.
    functions.sort_by_key(|&function| program[function].range.start);
    let returns = |function: FunctionId| {
        let stmts = program[function].body.into_iter().flat_map(|body| program.stmts_in(body));
        stmts.filter(|&stmt| matches!(program[stmt].kind, StmtKind::Return(_))).map(move |stmt| (stmt, function))
    };
    functions.into_iter().flat_map(returns).collect()
}

fn last_open(program: &Program) -> Vec<Option<usize>> {
    let mut open: Vec<(usize, TokenId)> = Vec::new();
    let visit = |(index, directive): (usize, &Directive)| {
        while open.pop_if(|(_, end)| *end <= directive.token).is_some() {}
        let last = open.last().map(|&(outer, _)| outer);
        open.extend(program.sites.get(&index).and_then(|site| Some((index, program[site.stmt?].range.end))));
        last
    };
    program.directives.iter().enumerate().map(visit).collect()
}
