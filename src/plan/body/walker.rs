//! The state of a walk, and the questions about variables that every part of it asks.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::levels::LevelClaims;
use crate::analysis::{Analysis, Guard, Loop, Update, lambda_of};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::{Directive, Item};
use crate::plan::capture::CaptureRules;
use crate::plan::device::Shape;
use crate::plan::{Addressing, Body, Group, Owner, Passing, Path, Residence, Rewrite, Variable, VariableId, WindowId};
use crate::preprocess::{TokenId, TokenRange};
use crate::semantics;
use crate::source::Span;
use crate::syntax::{ExprId, FunctionId, Program, StmtId, SymbolId};

/// What is fixed for one walk.
pub struct WalkInput<'a> {
    /// The function that the code stands in.
    pub function: FunctionId,
    /// Variables that are declared outside these tokens come from the host.
    pub range: TokenRange,
    /// `None` in a device function.
    pub rules: Option<&'a CaptureRules<'a>>,
    /// Variables of static storage that device code reaches through their slots.
    pub globals: &'a BTreeMap<SymbolId, Residence>,
    /// The statements that the device never runs.
    pub discarded: &'a BTreeSet<StmtId>,
    pub claims: LevelClaims<'a>,
    /// Every parallel region has the whole team.
    pub uniform_threads: bool,
    pub read_only: Vec<SymbolId>,
    pub stack_limit: u64,
}

/// A variable, and the declaration or directive that made this copy of it.
pub type Key = (SymbolId, TokenId);

/// The variables that cannot stay in their cheapest place. The set only grows from walk to walk, so the walks end.
#[derive(Clone, Default, PartialEq)]
pub struct Demotions {
    pub in_memory: BTreeSet<Key>,
    /// The large variables must leave the stack.
    pub spills: bool,
    /// Scalars that must be mapped, since teams reduce into them.
    pub mapped: BTreeSet<SymbolId>,
}

/// Whose copy of a variable a name means.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Home {
    /// The kernel takes it by value.
    Argument,
    /// Each thread of the owner keeps an equal copy in its registers.
    Group(Owner),
    /// There is one copy, which threads may share.
    Memory,
}

impl Home {
    /// Whose threads each have a copy, unless it has been moved to memory.
    pub fn owner(self) -> Option<Owner> {
        match self {
            Self::Argument => Some(Owner::Team),
            Self::Group(owner) => Some(owner),
            Self::Memory => None,
        }
    }
}

#[derive(Clone, Copy)]
pub struct Binding {
    pub key: Key,
    pub home: Home,
    /// The body at whose end this copy is handed back to its original.
    pub read_after: Option<StmtId>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// The group's threads stand in for one.
    Single(Group),
    /// Each thread is on its own. Work-sharing constructs bind to the group, if there is one.
    Each(Option<Group>),
}

#[derive(Clone, Copy)]
pub struct State {
    pub mode: Mode,
    /// The group that the thread queries describe.
    pub parallel: Group,
    /// No enclosing loop is shared among the teams yet, and there may be several.
    pub teams_free: bool,
    /// Every thread of this owner runs the statement, each on its own copies.
    pub repeated_by: Option<Owner>,
}

/// What has touched memory since the last barrier.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Pending {
    pub leader: bool,
    pub all_read: bool,
    pub all_wrote: bool,
}

/// The result of a walk.
#[derive(Default)]
pub struct WalkResult {
    pub body: Body,
    pub shape: Shape,
    pub shares_threads: bool,
    /// What it takes from outside; `None` is `this`.
    pub captured: BTreeSet<Option<SymbolId>>,
    /// Captures that only the bounds of its outermost loop name.
    pub only_in_bounds: BTreeSet<Option<SymbolId>>,
    /// Captures that threads write and share.
    pub shared_captures: BTreeSet<SymbolId>,
    pub redeclared: BTreeSet<SymbolId>,
    /// Sections that a reduction over all teams needs on the device.
    pub reduced: Vec<Path>,
    /// What must hold for the body to be right.
    pub guards: Vec<Guard>,
    pub demotions: Demotions,
    pub diagnostics: Vec<Diagnostic>,
}

pub struct Walker<'a> {
    pub input: &'a WalkInput<'a>,
    pub analysis: &'a Analysis<'a>,
    pub program: &'a Program<'a>,
    pub state: State,
    pub pending: Pending,
    pub bindings: Vec<Binding>,
    /// Private copies of members and elements, innermost last.
    pub substitutes: Vec<VariableId>,
    /// Statements that update a reduction's memory in place.
    pub accumulations: HashMap<StmtId, Update>,
    pub windows: Vec<WindowId>,
    /// The directives that have been turned into windows.
    pub staged: Vec<usize>,
    /// Inner loops that are yet to be run in passes, each with the arrays that it stages.
    pub passes: Vec<(Loop, Vec<SymbolId>)>,
    /// The keys of the copies that gangs have only because no clause names the variable.
    pub implied_copies: Vec<Key>,
    /// What the earlier walks found. `out` has these and what this walk adds.
    pub demoted: Demotions,
    pub out: WalkResult,
}

impl Walker<'_> {
    pub(super) fn scoped<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        let (bindings, substitutes, windows) = (self.bindings.len(), self.substitutes.len(), self.windows.len());
        let result = walk(self);
        self.bindings.truncate(bindings);
        self.substitutes.truncate(substitutes);
        self.windows.truncate(windows);
        result
    }

    pub(super) fn in_state<T>(&mut self, state: State, walk: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.state, state);
        let result = self.scoped(walk);
        self.state = outer;
        result
    }

    /// Walks as one thread does: as each of the owner's, or as the leader.
    pub(super) fn as_one_thread<T>(&mut self, repeated_by: Option<Owner>, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.in_state(State { mode: Mode::Each(None), repeated_by, teams_free: false, ..self.state }, walk)
    }

    /// Whom a variable that is declared here belongs to.
    pub(super) fn owner(&self) -> Owner {
        owner_in(self.state.mode)
    }

    /// The group that a work-sharing construct here binds to.
    pub(super) fn binding_group(&self) -> Group {
        if let Mode::Each(Some(group)) = self.state.mode { group } else { Group::Alone }
    }

    /// Walks code that one thread of the group runs alone.
    pub(super) fn alone<T>(&mut self, walk: impl FnOnce(&mut Self) -> T) -> T {
        self.in_state(State { mode: Mode::Each(None), ..self.state }, walk)
    }

    pub(super) fn bind(&mut self, key: Key, home: Home) {
        self.bindings.push(Binding { key, home, read_after: None });
    }

    pub(super) fn is_bound(&self, symbol: SymbolId) -> bool {
        self.bindings.iter().any(|binding| binding.key.0 == symbol)
    }

    pub(super) fn binding(&self, symbol: SymbolId) -> Binding {
        let bound = self.bindings.iter().rev().find(|binding| binding.key.0 == symbol).copied();
        bound.unwrap_or_else(|| {
            let variable = &self.program[symbol];
            let passing = self.passing(symbol);
            let is_value =
                matches!(passing, Some(Passing::Value | Passing::Pointer | Passing::ByType)) && !variable.ty.is_array();
            let is_local =
                passing.is_none() && self.is_inside(symbol) && !variable.ty.is_reference() && !variable.is_static();
            let home = match () {
                () if is_local || (is_value && self.is_serial()) => Home::Group(Owner::Thread),
                () if is_value => Home::Argument,
                () => Home::Memory,
            };
            Binding { key: (symbol, self.input.range.start), home, read_after: None }
        })
    }

    pub(super) fn is_serial(&self) -> bool {
        self.input.rules.is_some_and(|rules| rules.is_serial)
    }

    pub(super) fn is_firstprivate(&self, symbol: SymbolId) -> bool {
        self.input.rules.is_some_and(|rules| rules.is_firstprivate(symbol))
    }

    pub(super) fn is_inside(&self, symbol: SymbolId) -> bool {
        let is_scratch = self.input.rules.is_some_and(|rules| rules.scratch.contains(&symbol));
        let token = self.program[symbol].token;
        let holds = |&variable: &SymbolId| {
            lambda_of(self.program, variable).is_some_and(|lambda| self.program[lambda].range.contains(token))
        };
        (self.input.range.contains(token) && !is_scratch) || self.out.redeclared.iter().any(holds)
    }

    /// Whether the name means a variable from outside the code, and not a copy of one.
    pub(super) fn is_outer(&self, symbol: SymbolId) -> bool {
        !self.is_bound(symbol) && !self.is_inside(symbol)
    }

    /// How the kernel takes `symbol`, if it does.
    pub(super) fn passing(&self, symbol: SymbolId) -> Option<Passing> {
        let rules =
            self.input.rules.filter(|_| !self.is_inside(symbol) && self.addressing(symbol) == Addressing::Name)?;
        Some(if self.demoted.mapped.contains(&symbol) { Passing::Mapped } else { rules.passing(symbol) })
    }

    pub(super) fn addressing(&self, symbol: SymbolId) -> Addressing {
        match &self.program[symbol] {
            _ if !self.is_outer(symbol) || self.is_firstprivate(symbol) => Addressing::Name,
            variable if variable.is_field() && self.input.rules.is_some() => Addressing::Member,
            _ if self.input.globals.contains_key(&symbol) => Addressing::Global,
            _ => Addressing::Name,
        }
    }

    /// Whether the threads that share the variable see one copy of it.
    pub(super) fn is_in_memory(&self, binding: Binding) -> bool {
        binding.home == Home::Memory || self.demoted.in_memory.contains(&binding.key)
    }

    pub(super) fn move_to_memory(&mut self, binding: Binding) {
        if lambda_of(self.program, binding.key.0).is_some_and(|lambda| self.program.has_const_this(lambda)) {
            return;
        }
        if binding.home == Home::Argument {
            self.out.shared_captures.insert(binding.key.0);
        }
        if !matches!(binding.home, Home::Memory | Home::Group(Owner::Thread)) {
            self.out.demotions.in_memory.insert(binding.key);
        }
    }

    /// Moves to memory the variable that the lvalue `target` is part of.
    pub(super) fn share_target(&mut self, target: ExprId) {
        if let Some(root) = self.program.root_of(target).filter(|&root| !self.program[root].ty.is_pointer()) {
            self.move_to_memory(self.binding(root));
        }
    }

    /// Whether a clause of the directive gives its construct a copy of the variable.
    pub(super) fn is_listed_copy(&self, directive: Option<&Directive>, symbol: SymbolId) -> bool {
        directive.is_some_and(|directive| self.program.lists(directive.items_in(semantics::makes_copies), symbol))
    }

    /// Whether the host can work out `expr` just before the launch, and get what the device would.
    pub(super) fn is_known_to_host(&self, expr: ExprId) -> bool {
        self.is_host_value(expr, |symbol| matches!(self.passing(symbol), Some(Passing::Value | Passing::ByType)))
    }

    /// Whether the host can safely work out `expr`, though perhaps from stale values.
    pub(super) fn host_can_estimate(&self, expr: ExprId) -> bool {
        self.is_host_value(expr, |symbol| {
            !matches!(self.passing(symbol), Some(Passing::Scratch | Passing::LiveOutPointer))
        })
    }

    pub(super) fn is_host_value(&self, expr: ExprId, accepts: impl Fn(SymbolId) -> bool) -> bool {
        self.input.rules.is_some_and(|rules| rules.is_host_value(expr, accepts))
    }

    pub(super) fn paths<'i>(&mut self, items: impl IntoIterator<Item = &'i Item>) -> Vec<Path> {
        let paths = items.into_iter().map(|item| Path::read(self.program, item));
        paths.filter_map(|path| path.map_err(|problem| self.out.diagnostics.push(problem)).ok()).collect()
    }

    pub(super) fn add_variable(&mut self, variable: Variable) -> VariableId {
        self.out.body.variables.push(variable);
        VariableId(self.out.body.variables.len() - 1)
    }

    pub(super) fn variable(&self, id: VariableId) -> &Variable {
        &self.out.body.variables[id.0]
    }

    pub(super) fn rewrite(&mut self, range: TokenRange, rewrite: Rewrite) {
        self.out.body.rewrites.push((range, rewrite));
    }

    pub(super) fn report(&mut self, diagnostic: Diagnostic) {
        self.out.diagnostics.push(diagnostic);
    }

    pub(super) fn refuse(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(Rule::Unsupported, span, message));
    }

    pub(super) fn remark(&mut self, token: TokenId, message: impl Into<String>) {
        self.report(Diagnostic::new(Rule::Remark, self.program.token_span(token), message));
    }
}

pub fn owner_in(mode: Mode) -> Owner {
    match mode {
        Mode::Single(Group::Lanes) => Owner::Worker,
        Mode::Single(_) => Owner::Team,
        Mode::Each(_) => Owner::Thread,
    }
}
