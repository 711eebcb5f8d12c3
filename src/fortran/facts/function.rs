//! The facts about one launcher or device procedure, as plain data.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::liveness::Liveness;
use super::signature::SideEffects;
use crate::diagnostic::Diagnostic;
use crate::directive::{Construct, Models};
use crate::fortran::error::Result;
use crate::fortran::read::{Attribute, Directive, Program, Role, ScopeId, SymbolId};
use crate::fortran::resolve::{Resolver, Value};

/// A directive in host code.
pub struct Site {
    pub directive: Directive,
    /// The data constructs around it, innermost last.
    pub around: Vec<Directive>,
    /// A host task in this file may depend on the same storage.
    pub follows_host_tasks: bool,
    /// For the directive that a bare `do concurrent` implies, the models whose default device it may mean.
    pub concurrent: Option<Models>,
}

/// What one C++ function is written for.
#[derive(Clone, Copy)]
pub enum Subject<'a> {
    Procedure(ScopeId),
    Directive(&'a Site),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Label {
    /// The user's own.
    Statement(u32),
    /// After the construct that starts at this statement.
    After(usize),
    /// At the end of the body of the loop that starts at this statement.
    Next(usize),
}

/// How a function uses its variables. Loops are known by their first statements. The sets only grow while the analysis
/// iterates, so it reaches a fixed point.
#[derive(Clone, Default, PartialEq)]
pub struct Usage {
    pub written: BTreeSet<SymbolId>,
    /// Named outside the constructs that have their own variable of that name, such as the loops that they count.
    pub used: BTreeSet<SymbolId>,
    /// Named in a clause that makes copies of them.
    pub privatised: BTreeSet<SymbolId>,
    /// Arrays that such a clause needs as one run of elements.
    pub flat: BTreeSet<SymbolId>,
    /// Variables of which the region captures parts that may overlap.
    pub overlapping: BTreeSet<SymbolId>,
    /// Loops whose bounds are not invariant.
    pub variant_bounds: BTreeSet<usize>,
    /// Loops whose variable is in a leftmost subscript, each with that variable.
    pub coalescing: BTreeSet<(usize, SymbolId)>,
    /// Each variable with the innermost parallel loop around a use of it, if there is one.
    pub used_in: BTreeSet<(Option<usize>, SymbolId)>,
    /// The same for the scalars that are passed to a procedure that writes them.
    pub written_by_calls: BTreeSet<(Option<usize>, SymbolId)>,
    /// The pointers and allocatables that it gives other targets.
    pub reassociated: BTreeSet<SymbolId>,
    /// Those of them that it may use before it does.
    pub live_in: BTreeSet<SymbolId>,
    /// Automatic arrays that threads may share, so that no one thread can declare them.
    pub on_heap: BTreeSet<SymbolId>,
    /// Variables that the host names by their device addresses.
    pub on_device: BTreeSet<SymbolId>,
    /// The variables of its host that an internal procedure uses.
    pub hosted: BTreeSet<SymbolId>,
    /// It follows pointers that are in device memory or are its own, which may lead to any target.
    pub follows_pointers: bool,
    /// It takes addresses with `loc`, or follows Cray pointers. Those may lead to any variable.
    pub has_raw_addresses: bool,
    /// Those that are jumped to.
    pub labels: BTreeSet<Label>,
    pub calls: bool,
    pub effects: SideEffects,
}

/// What follows from the `Usage`.
#[derive(Default)]
pub struct Facts {
    /// The variables and components that a region takes from the host.
    pub captures: Vec<Value>,
    /// Those of them that it needs for more than loop bounds that stay as they are.
    pub beyond_bounds: Vec<Value>,
    /// Every designator that may be assigned to, in order.
    pub writes: Vec<Value>,
    /// The variables that are used outside every construct that has its own copy of them.
    pub shared: BTreeSet<SymbolId>,
    /// The scalars and the device pointers that a clause of the C++ directive names.
    pub named: BTreeSet<SymbolId>,
    /// The host's pointers that an OpenMP region reassociates. The standard has it leave the host's as they were.
    pub copied_pointers: Vec<SymbolId>,
    pub loops: HashMap<usize, Result<Loop>>,
    /// Where each `exit` and `cycle` that stays in the function leads. `None` is the innermost loop's own.
    pub exits: HashMap<usize, Option<Label>>,
    /// The first thing that the analysis could not resolve. The facts are then incomplete.
    pub problem: Option<Diagnostic>,
}

/// A `do` loop, or the nest that a `do concurrent` stands for.
#[derive(Default)]
pub struct Loop {
    /// Outermost first.
    pub counters: Vec<Counter>,
    pub locality: Locality,
    /// What to tell the plan about a loop that has no directive.
    pub sharing: Option<Sharing>,
    /// A directive declares its trips independent. Of a collapsed nest, that is the innermost loop.
    pub is_parallel: bool,
    /// It is collapsed with the loop around it, so no statement can stand before it.
    pub is_collapsed: bool,
    /// No further loop is collapsed with it.
    pub ends_nest: bool,
    /// The vector level is free for the loops inside it.
    pub has_free_lanes: bool,
    /// Scalars that each trip copies. The plan would only see their addresses escape to a call, and share them.
    pub copied_scalars: Vec<SymbolId>,
}

/// An induction variable.
pub struct Counter {
    pub variable: SymbolId,
    /// The first value, the last and the step.
    pub bounds: [Value; 3],
    /// Nothing outside the loop needs it, so the loop declares it.
    pub is_local: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Sharing {
    Independent,
    /// The plan must prove the trips independent, or keep them in order.
    Auto,
}

/// For the variables of a `do concurrent` that no locality specifier names.
#[derive(Default)]
pub struct Locality {
    /// Each with the operator of its reduction.
    pub totals: Vec<(&'static str, Value)>,
    /// Arrays and structures of which each trip needs a copy.
    pub copied: Vec<Value>,
    /// Scalars whose values outlast the loop.
    pub kept: Vec<Value>,
    /// The plan must prove the trips independent, or keep them in order.
    pub needs_proof: bool,
}

/// The variables that the open constructs declare, innermost last.
pub struct Locals<T>(pub Vec<(SymbolId, T)>);

impl<T> Locals<T> {
    pub fn get(&self, symbol: SymbolId) -> Option<&T> {
        self.0.iter().rev().find(|(own, _)| *own == symbol).map(|(_, bound)| bound)
    }

    pub fn contains(&self, symbol: SymbolId) -> bool {
        self.get(symbol).is_some()
    }
}

impl<T> Default for Locals<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

/// A function with its facts. Its methods only read them.
#[derive(Clone)]
pub struct Function<'a> {
    pub resolver: &'a Resolver<'a>,
    pub program: &'a Program,
    pub liveness: Rc<Liveness<'a>>,
    pub subject: Subject<'a>,
    /// The directive, or the procedure's first statement.
    pub at: usize,
    pub usage: Rc<Usage>,
    pub facts: Rc<Facts>,
}

impl<'a> Function<'a> {
    pub fn site(&self) -> Option<&'a Site> {
        if let Subject::Directive(site) = self.subject { Some(site) } else { None }
    }

    /// The first leaf of the launcher's directive.
    pub fn root_construct(&self) -> Option<Construct> {
        self.site().map(|site| site.directive.constructs[0])
    }

    pub fn is_kernels(&self) -> bool {
        self.root_construct() == Some(Construct::AccKernels)
    }

    /// Whether anything may read what the region leaves in the variable.
    pub fn is_live_out(&self, variable: SymbolId) -> bool {
        self.liveness.is_live_after(self.at, variable)
    }

    /// Whether the facts allow for a use of the variable. Those of a mapper, which has no statements, are empty.
    pub fn may_use(&self, id: SymbolId) -> bool {
        let is_implied = matches!(self.subject, Subject::Procedure(own) if self.program[own].is_implied);
        self.usage.used.contains(&id)
            || self.program[id].has(Attribute::Parameter)
            || is_implied
            || self.facts.problem.is_some()
    }

    /// Whether it uses another variable that `equivalence` lays over this one.
    pub fn is_overlaid(&self, id: SymbolId) -> bool {
        self.usage
            .used
            .iter()
            .chain(&self.usage.effects.globals)
            .any(|&other| self.resolver.are_equivalenced(id, other))
    }

    /// The Cray pointer of a pointee, if device code finds the pointee through it. Otherwise the host or a caller does.
    pub fn followed_pointer<T>(&self, pointee: SymbolId, locals: &Locals<T>) -> Option<SymbolId> {
        let is_own = matches!(self.subject, Subject::Procedure(own) if self.program.unit_of(self.program[pointee].scope) == own || self.program.is_global(pointee));
        self.program[pointee].cray_pointer.filter(|pointer| {
            is_own
                || self.usage.written.contains(pointer)
                || self.usage.privatised.contains(pointer)
                || locals.contains(*pointer)
        })
    }

    /// Whether it allocates components of private copies, which each trip must then free.
    pub fn allocates_components(&self) -> bool {
        let is_component = |id: &SymbolId| self.program.records.iter().any(|record| record.components.contains(id));
        self.usage.reassociated.iter().any(|id| self.program[*id].has(Attribute::Allocatable) && is_component(id))
    }

    pub fn is_reassociated(&self, symbol: SymbolId) -> bool {
        self.usage.reassociated.contains(&symbol)
    }

    /// Whether the variable was declared by this function, or by a construct that is open.
    pub fn declares<T>(&self, id: SymbolId, locals: &Locals<T>) -> bool {
        let symbol = &self.program[id];
        let is_local = match self.subject {
            Subject::Procedure(procedure) => {
                self.program.unit_of(symbol.scope) == procedure && !symbol.has(Attribute::Dummy)
            }
            Subject::Directive(_) => locals.contains(id),
        };
        is_local && matches!(symbol.role, Role::Entity)
    }
}
