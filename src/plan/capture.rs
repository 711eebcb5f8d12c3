//! How a region takes each variable from the code around it: by its clauses, or else by its model's implicit rules.

use std::collections::{BTreeMap, BTreeSet};

use super::lambdas;
use super::mapping::{DataFlag, Passing, flags_of};
use crate::analysis::{Aliases, Analysis, Base, Effects, Location, is_mutable_lambda};
use crate::directive::{Clause, ClauseKind, Construct, DataAction, Directive, Model, Outline, Tag};
use crate::preprocess::TokenRange;
use crate::semantics::{self, Attribute, VariableKind};
use crate::syntax::{Constness, ExprId, ExprKind, FunctionId, Program, StmtId, SymbolId};

/// In order of precedence, weakest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Listing {
    /// A data construct around the region names it or a part of it, or a lambda refers to it.
    Visible,
    Part,
    /// It is reduced or copied out, which implies a map.
    Result,
    Whole,
    Firstprivate,
    DevicePointer,
    DeviceAddress,
}

/// One compute construct, and how it captures each variable.
pub struct CaptureRules<'a> {
    pub analysis: &'a Analysis<'a>,
    program: &'a Program<'a>,
    pub directive: &'a Directive,
    outline: Outline<'a>,
    /// The constructs around it, innermost first.
    around: Vec<Outline<'a>>,
    listed: BTreeMap<SymbolId, Listing>,
    /// What the lambdas that it names capture by reference, and whether they write it. OpenMP maps those.
    referred: BTreeMap<SymbolId, bool>,

    /// Of the directive.
    pub index: usize,
    pub function: FunctionId,
    pub body: StmtId,
    pub range: TokenRange,
    pub effects: Effects,
    /// What it changes through references from outside.
    references: Vec<Location>,
    /// See `Aliases::copies`.
    pub copies: BTreeSet<SymbolId>,
    /// Variables that the region declares, but that must outlive one of its kernels.
    pub scratch: Vec<SymbolId>,
    /// The induction variables of the loops that the host runs, and those of them that are around the kernel.
    pub host_counters: Vec<SymbolId>,
    pub open_counters: Vec<SymbolId>,
    /// The kernel has one thread.
    pub is_serial: bool,
    /// Its gangs would have to wait for one another, so there is only one.
    pub has_one_team: bool,
    pub asks_for_teams: bool,
    /// For a number of teams, threads, workers or lanes.
    pub asks_for_sizes: bool,
    /// Its clauses may ask for one team of one thread, which runs a loop in order.
    pub may_be_one_thread: bool,
}

impl<'a> CaptureRules<'a> {
    pub fn new(analysis: &'a Analysis<'a>, index: usize, function: FunctionId, body: StmtId) -> Self {
        let program = analysis.program;
        let directive = &program.directives[index];
        let mut listed = BTreeMap::new();
        let around = analysis.enclosing(index).filter(|_| directive.model == Model::OpenAcc);
        let is_declare = |&other: &usize| other < index && program.directives[other].has(Construct::Declare);
        let declares = analysis.declaratives.iter().copied().filter(is_declare);
        let outer =
            around.chain(declares).flat_map(|outer| &program.directives[outer].clauses).map(|clause| (clause, true));
        let own = directive.clauses.iter().map(|clause| (clause, false));
        for (Clause { head, kind, .. }, is_outer) in own.chain(outer) {
            let is_mapped = matches!(kind, ClauseKind::Data { .. }) || semantics::implies_map(head.tag);
            for item in kind.items() {
                let listing = match kind {
                    ClauseKind::List(Tag::DevicePointer, _) => Listing::DevicePointer,
                    ClauseKind::Data { .. } if is_outer => Listing::Visible,
                    _ if is_outer => continue,
                    ClauseKind::List(Tag::HasDeviceAddress, _) => Listing::DeviceAddress,
                    ClauseKind::List(Tag::Firstprivate, _) if !is_lastprivate(program, directive, item.root) => {
                        Listing::Firstprivate
                    }
                    _ if is_mapped && !item.steps.is_empty() => Listing::Part,
                    ClauseKind::Data { .. } => Listing::Whole,
                    _ if is_mapped => Listing::Result,
                    _ => continue,
                };
                if let Some(symbol) = program.variable(program.clause_expr(item.root)) {
                    let known = listed.entry(symbol).or_insert(listing);
                    *known = listing.max(*known);
                }
            }
        }
        let effects = analysis.effects(body);
        let range = program[body].range;
        let outer: BTreeSet<_> = effects.changed().filter(|&symbol| !program.declares(body, symbol)).collect();
        let locations = outer.into_iter().map(|symbol| analysis.location_of(Some(symbol)));
        let references = locations.filter(|location| matches!(location.base, Base::Reference(_))).collect();
        let referred = lambdas::referred_to(analysis, range);
        let needs_storage = |&(&symbol, &is_written): &(&SymbolId, &bool)| {
            is_written || effects.changes(symbol) || analysis.facts.mappable.contains(&symbol)
        };
        for (&symbol, _) in referred.iter().filter(needs_storage) {
            listed.entry(symbol).or_insert(Listing::Visible);
        }
        let rules = Self {
            analysis,
            references,
            copies: BTreeSet::new(),
            program,
            directive,
            outline: directive.outline(),
            around: analysis.around(index).map(Directive::outline).collect(),
            listed,
            referred,

            index,
            function,
            body,
            range,
            effects,
            scratch: Vec::new(),
            host_counters: Vec::new(),
            open_counters: Vec::new(),
            is_serial: false,
            has_one_team: false,
            asks_for_teams: false,
            asks_for_sizes: false,
            may_be_one_thread: false,
        };
        Self { copies: rules.find_copies(), ..rules }
    }

    pub fn is_firstprivate(&self, symbol: SymbolId) -> bool {
        matches!(self.listed.get(&symbol), Some(Listing::Firstprivate | Listing::DevicePointer))
    }

    /// Whether a clause of the region, or one that it can see, names the variable.
    pub fn is_listed(&self, symbol: SymbolId) -> bool {
        self.listed.contains_key(&symbol)
    }

    /// Whether this is OpenACC, and no clause says where the variable's data is.
    pub fn may_infer_section(&self, symbol: SymbolId) -> bool {
        !self.is_listed(symbol)
            && semantics::implicit_attribute(&self.outline, &self.around, VariableKind::CPointer) == Attribute::Inferred
    }

    pub fn is_openacc(&self) -> bool {
        self.directive.model == Model::OpenAcc
    }

    fn requested(&self, kind: VariableKind) -> Option<Attribute> {
        semantics::requested_attribute(&self.outline, &self.around, kind)
    }

    /// What `defaultmap` or `default` asks for the variable, if no clause lists it.
    fn by_default(&self, symbol: SymbolId) -> Option<Attribute> {
        let ty = &self.program[symbol].ty;
        self.requested(match () {
            () if self.is_listed(symbol) => return None,
            () if ty.is_pointer() => VariableKind::CPointer,
            () if ty.is_scalar() || ty.is_unknown() => VariableKind::Scalar,
            () => VariableKind::Aggregate,
        })
    }

    /// Whether the directive demands a clause for the variable, and has none.
    pub fn lacks_clause(&self, symbol: SymbolId) -> bool {
        let is_own = self.scratch.contains(&symbol) || self.host_counters.contains(&symbol);
        let is_exempt = || is_own || (self.is_openacc() && self.is_only_in_sizeof(symbol));
        self.by_default(symbol) == Some(Attribute::MustBeListed) && !is_exempt()
    }

    fn is_only_in_sizeof(&self, symbol: SymbolId) -> bool {
        let (program, mentions) = (self.program, self.analysis.mentions_in(self.range, symbol));
        let sizes = || program.exprs_in(self.body).filter(|&expr| matches!(program[expr].kind, ExprKind::SizeOf(_)));
        !mentions.is_empty() && mentions.iter().all(|&token| sizes().any(|size| program[size].range.contains(token)))
    }

    /// Under `kernels` a scalar is copied in and out. One that is only read, and is never mapped, may as well be a value.
    fn is_copied_scalar(&self, symbol: SymbolId) -> bool {
        let aliases = Aliases { copies: &BTreeSet::new(), ..self.aliases() };
        let own = self.analysis.location_of(Some(symbol));
        let has_alias = || self.references.iter().any(|reference| aliases.may_overlap(reference, &own));
        let is_bound =
            || self.analysis.hidden_referent(symbol).is_some() || self.analysis.may_be_reference_parameter(symbol);
        semantics::usual_attribute(&self.outline, VariableKind::Scalar) != Attribute::Firstprivate
            && (self.effects.changes(symbol)
                || self.analysis.facts.mappable.contains(&symbol)
                || is_bound()
                || has_alias())
    }

    /// Whether a pointer's value may pass from one kernel of the region to another, or out of it.
    fn is_live_out_pointer(&self, symbol: SymbolId) -> bool {
        let (program, ty) = (self.program, &self.program[symbol].ty);
        let scope = program[self.function].body;
        let is_read_later = |scope| self.analysis.is_live_out(scope, self.body, symbol);
        let is_one_loop = self.analysis.canonical_loop(self.body).is_ok();
        self.effects.changes(symbol)
            && !program.is_view(ty)
            && !program.is_variably_modified(ty)
            && !program.unit.is_from_fortran()
            && (!is_one_loop || scope.is_none_or(is_read_later))
    }

    pub fn passing(&self, symbol: SymbolId) -> Passing {
        let ty = &self.program[symbol].ty;
        let listing = self.listed.get(&symbol).copied();
        let decays =
            ty.is_array() && (self.program.has_variable_size(ty) || self.program[symbol].is_incomplete_array());
        let default = self.by_default(symbol);
        let is_mapped =
            matches!(listing, Some(Listing::Whole | Listing::Result)) || matches!(default, Some(Attribute::Map(_)));
        match listing {
            _ if self.scratch.contains(&symbol) => Passing::Scratch,
            _ if self.host_counters.contains(&symbol) => Passing::Value,
            _ if self.program.is_pack(symbol) => Passing::ByType,
            Some(Listing::DevicePointer) if ty.is_array() && !decays => Passing::InPlace,
            Some(Listing::DevicePointer) => Passing::Value,
            Some(Listing::DeviceAddress) if ty.is_pointer() || decays => Passing::Value,
            Some(Listing::DeviceAddress) => Passing::InPlace,
            _ if listing == Some(Listing::Firstprivate) || default == Some(Attribute::Firstprivate) => {
                if ty.is_scalar() || ty.is_unknown() { Passing::Value } else { Passing::Copied }
            }
            _ if decays => Passing::Pointer,
            _ if ty.is_pointer() && is_mapped && (!self.is_openacc() || self.effects.changes(symbol)) => {
                Passing::Mapped
            }
            _ if ty.is_pointer() && self.directive.has(Construct::AccKernels) && self.is_live_out_pointer(symbol) => {
                Passing::LiveOutPointer
            }
            _ if ty.is_pointer() => Passing::Pointer,
            Some(Listing::Part | Listing::Visible) if ty.is_unknown() => Passing::BaseByType,
            None if is_mutable_lambda(self.program, symbol) => Passing::BaseByType,
            _ if is_mapped || listing.is_some() || !(ty.is_scalar() || ty.is_unknown()) => Passing::Mapped,
            _ if ty.is_unknown() && self.is_copied_scalar(symbol) => Passing::BaseByType,
            _ if ty.is_unknown() => Passing::ByType,
            _ if self.is_copied_scalar(symbol) => Passing::Mapped,
            _ => Passing::Value,
        }
    }

    /// Whether the host can work out `expr` just before the launch, from variables that `accepts` takes and that the
    /// region leaves alone.
    pub fn is_host_value(&self, expr: ExprId, accepts: impl Fn(SymbolId) -> bool) -> bool {
        let program = self.program;
        let Effects { accesses, calls, .. } = self.analysis.effects(expr);
        let is_invariant = |symbol| {
            program.symbol_constness(symbol) == Constness::Constant
                || (accepts(symbol) && (self.open_counters.contains(&symbol) || !self.effects.changes(symbol)))
        };
        let is_inner = |symbol| program.declares(self.body, symbol) && !self.open_counters.contains(&symbol);
        let names_inner = program.symbols_in(program[expr].range).any(is_inner);
        !(calls.writes || calls.reads || calls.asks_for_team || calls.asks_for_thread || names_inner)
            && accesses.iter().all(|access| access.direct_root().is_some_and(is_invariant))
    }

    pub fn is_known_outside(&self, expr: ExprId) -> bool {
        self.is_host_value(expr, |symbol| matches!(self.passing(symbol), Passing::Value | Passing::ByType))
    }

    /// How to map a variable that the kernel takes as `passing`, unless its clauses do.
    pub fn implicit(&self, symbol: SymbolId, passing: Passing) -> Option<Vec<DataFlag>> {
        let ty = &self.program[symbol].ty;
        let listing = self.listed.get(&symbol).copied();
        let needs_storage = match passing {
            Passing::Mapped | Passing::ByType | Passing::SharedByType | Passing::BaseByType => true,
            Passing::Pointer => ty.is_array() && !self.program[symbol].is_incomplete_array(),
            _ => false,
        };
        let is_covered = listing == Some(Listing::Whole) || (listing == Some(Listing::Part) && ty.is_array());
        if !needs_storage || is_covered {
            return None;
        }
        if let Some(Attribute::Map(action)) = self.by_default(symbol) {
            return Some(flags_of(action));
        }
        let is_aggregate = !ty.is_scalar() && listing.is_none();
        Some(match listing {
            Some(Listing::Result) => self.usual_flags(true, is_aggregate),
            _ if self.referred.get(&symbol) == Some(&true) => self.usual_flags(true, is_aggregate),
            _ => self.implicit_flags(Some(symbol), ty.is_constant(), is_aggregate),
        })
    }

    pub fn usual_flags(&self, is_changed: bool, is_aggregate: bool) -> Vec<DataFlag> {
        let must_be_present = is_aggregate
            && self.is_openacc()
            && self.requested(VariableKind::Aggregate) == Some(Attribute::Map(DataAction::Present));
        flags_of(match () {
            () if must_be_present => DataAction::Present,
            () if is_changed => DataAction::ToFrom,
            () => DataAction::To,
        })
    }

    /// Whether the region may write the variable, or for `None` the object at `this`, by any route.
    pub fn may_change(&self, symbol: Option<SymbolId>) -> bool {
        self.aliases().may_change(&self.effects, &self.analysis.location_of(symbol))
    }

    /// How to map what no clause names. Something `const` may be in read-only memory, unless it has changed.
    pub fn implicit_flags(&self, symbol: Option<SymbolId>, is_const: bool, is_aggregate: bool) -> Vec<DataFlag> {
        let mut flags = self.usual_flags(self.may_change(symbol), is_aggregate);
        flags.extend((is_const && flags.contains(&DataFlag::From)).then_some(DataFlag::IfChanged));
        flags
    }

    pub fn aliases(&self) -> Aliases<'_> {
        Aliases { analysis: self.analysis, range: self.range, copies: &self.copies }
    }

    /// The variables that kernels take by value, and never take the address of.
    fn find_copies(&self) -> BTreeSet<SymbolId> {
        let exposed: BTreeSet<_> = self.effects.exposed().collect();
        let is_copy = |&symbol: &SymbolId| {
            let is_value = match self.passing(symbol) {
                Passing::Value | Passing::LiveOutPointer => true,
                Passing::Pointer => self.program[symbol].ty.is_pointer(),
                _ => false,
            };
            let variable = &self.program[symbol];
            // A global that is on the device is used in place.
            let may_be_resident =
                variable.is_static() && self.analysis.facts.mappable.contains(&symbol) && !variable.ty.is_pointer();
            is_value && !exposed.contains(&symbol) && !variable.is_field() && !may_be_resident
        };
        let roots: BTreeSet<_> = self.effects.accesses.iter().filter_map(|access| access.root).collect();
        roots.into_iter().filter(is_copy).collect()
    }
}

fn is_lastprivate(program: &Program, directive: &Directive, name: TokenRange) -> bool {
    let mut items = directive.listed(Tag::Lastprivate);
    items.any(|item| program.references[item.root.start] == program.references[name.start])
}
