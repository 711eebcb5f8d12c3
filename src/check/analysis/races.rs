//! Finds the variables that the threads of a region write at once.

use std::collections::BTreeSet;

use super::mapping::is_implicitly_firstprivate;
use crate::check::sketch::{
    Access, Counter, Directive, Form, Formula, Guard, NodeId, NodeKind, Part, Role, Sketch, Use, Value, VariableId,
    atoms,
};
use crate::directive::{Construct, Model};
use crate::semantics::{self, Parallelism};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Accumulator,
    /// Each trip writes it and then reads it.
    Scratch,
    /// One trip reads what another writes, this many trips apart if that is known.
    Carried(Option<i128>),
}

pub struct Race {
    pub kind: Kind,
    pub variable: VariableId,
    pub level: Level,
    /// An access, or an inner directive that reduces into the variable.
    pub write: NodeId,
    pub other: Option<NodeId>,
}

/// Code that several threads or teams run at once.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Level {
    /// The directive that deals out the trips, or that starts the threads if there is no loop.
    pub directive: NodeId,
    /// The directive that starts them. They share what is declared outside it.
    pub owner: NodeId,
    pub region: NodeId,
}

pub fn find(sketch: &Sketch) -> Vec<Race> {
    let mut races = Vec::new();
    for (region, _) in sketch.regions() {
        let mut reported = BTreeSet::new();
        for level in (region..sketch[region].end).flat_map(|id| levels(sketch, region, id)) {
            let is_write = |(_, access): &(NodeId, &Access)| access.kind.writes();
            let written: BTreeSet<_> =
                sketch.accesses_in(level.directive).filter(is_write).map(|(_, a)| a.variable).collect();
            for variable in written {
                if !reported.contains(&variable) {
                    races.extend(
                        Candidate { sketch, level, variable }.race().inspect(|_| _ = reported.insert(variable)),
                    );
                }
            }
        }
    }
    races
}

/// The levels of parallelism that the directive at `id` opens.
pub fn levels(sketch: &Sketch, region: NodeId, id: NodeId) -> Vec<Level> {
    use Construct::*;
    let (Some(directive), Some(compute)) = (sketch.directive(id), sketch.directive(region)) else { return Vec::new() };
    let around = || sketch.directives_from(id).take_while(|&(at, _)| at >= region);
    let started_by = |construct: Construct| {
        let is_alone = around().any(|(_, outer)| outer.asks_for_one(construct == Teams));
        around().find(|(_, outer)| outer.has(construct)).map(|(at, _)| at).filter(|_| !is_alone)
    };
    let outline = directive.outline();
    let Parallelism::Asserted(levels) = semantics::parallelism(&outline, Some(compute.constructs[0])) else {
        return Vec::new();
    };
    let may_be_sequential =
        (directive.is_conditional() && !directive.is_compute()) || semantics::restricts_order(&outline);
    let owners = match directive.model {
        _ if may_be_sequential => Vec::new(),
        Model::OpenAcc => {
            let is_alone =
                compute.asks_for_one(true) && ((levels.teams && !levels.threads) || compute.asks_for_one(false));
            vec![Some(id).filter(|_| !is_alone)]
        }
        Model::OpenMp if directive.has(Loop) => vec![started_by(Parallel).or_else(|| started_by(Teams))],
        Model::OpenMp => vec![
            started_by(Parallel).filter(|_| directive.has_any(&[For, Parallel]) && !directive.has(Sections)),
            started_by(Teams).filter(|_| levels.teams),
        ],
    };
    owners.into_iter().flatten().map(|owner| Level { directive: id, owner, region }).collect()
}

/// Whether `outer` may change where the variable points.
fn moves(sketch: &Sketch, variable: VariableId, outer: NodeId) -> bool {
    sketch.uses_in(variable, outer).any(|(_, access)| access.part == Part::Handle && access.kind != Use::Read)
}

/// A variable that one level of parallelism writes.
struct Candidate<'s> {
    sketch: &'s Sketch<'s>,
    level: Level,
    variable: VariableId,
}

impl Candidate<'_> {
    fn race(&self) -> Option<Race> {
        let (sketch, Level { directive, owner, .. }) = (self.sketch, self.level);
        let declared = &sketch[self.variable];
        if sketch.is_declared_in(self.variable, owner) || declared.form == Form::Unknown {
            return None;
        }
        let own = if moves(sketch, self.variable, directive) { Part::Handle } else { Part::Data };
        let all = || sketch.uses_in(self.variable, directive).filter(|(_, access)| access.part == own);
        let escapes = all().any(|(_, access)| !access.kind.is_direct());
        if own == Part::Data && declared.form == Form::Pointer && !self.has_uniform_target() || escapes {
            return None;
        }
        let uses: Vec<_> = all().filter(|&(id, _)| !sketch.is_private(owner, id)).collect();
        if uses.iter().any(|&(id, _)| self.is_synchronised(id)) || (declared.member.is_some() && own == Part::Handle) {
            return None;
        }
        self.inner_reduction().or_else(|| self.collision(&uses)).or_else(|| self.dependence(&uses))
    }

    /// Whether all the threads follow the same pointer.
    fn has_uniform_target(&self) -> bool {
        !self.sketch.owners(self.variable).any(|owner| moves(self.sketch, owner, self.level.region))
    }

    fn is_synchronised(&self, id: NodeId) -> bool {
        use Construct::*;
        let mut around = self.sketch.directives_around(id).take_while(|&(outer, _)| outer > self.level.owner);
        let calls =
            self.sketch.inside(self.level.owner).take_while(|&at| at < id).filter_map(|at| self.sketch.call(at));
        let held = calls.map(|call| match &*call.name {
            "omp_set_lock" | "omp_set_nest_lock" | "omp_test_lock" | "omp_test_nest_lock" => 1,
            "omp_unset_lock" | "omp_unset_nest_lock" => -1,
            _ => 0,
        });
        around.any(|(_, outer)| outer.has_any(&[Atomic, Critical, Ordered])) || held.sum::<i32>() > 0
    }

    fn race_of(&self, kind: Kind, write: NodeId, other: Option<NodeId>) -> Option<Race> {
        Some(Race { kind, variable: self.variable, level: self.level, write, other })
    }

    /// The loops of the level that may make several trips.
    fn counters(&self) -> Vec<(NodeId, &Counter)> {
        let sketch = self.sketch;
        let repeats = |&at: &NodeId| sketch.trip_count(at).is_none_or(|trips| trips > 1);
        let loops = sketch.nest(self.level.directive).into_iter().filter(repeats);
        loops.filter_map(|at| Some((at, sketch.counter(at)?))).collect()
    }

    /// Whether more than one trip or thread can be expected to arrive at `id`.
    fn is_reached_by_many(&self, id: NodeId) -> bool {
        let sketch = self.sketch;
        let has_loop = sketch.directive(self.level.directive).is_some_and(|directive| directive.depth > 0);
        let narrows = |at: NodeId| match &sketch[at].kind {
            NodeKind::Arm(guard) => *guard == Guard::One || !has_loop,
            NodeKind::Loop(_) => !has_loop && !self.has_fixed_bounds(at),
            NodeKind::Directive(inner) => {
                let restricts =
                    inner.has_any(&[Construct::Single, Construct::Masked, Construct::Sections, Construct::Task]);
                restricts || (!has_loop && inner.depth > 0)
            }
            _ => false,
        };
        let is_skipped = |jump: NodeId| sketch[jump].parent.is_some_and(narrows);
        (!has_loop || !self.counters().is_empty())
            && !sketch.between(self.level.directive, id).any(narrows)
            && !sketch.jumps(self.level.directive..id).any(is_skipped)
    }

    fn has_fixed_bounds(&self, at: NodeId) -> bool {
        let is_fixed = |bound: &Option<Formula>| {
            let bound = bound.as_ref().and_then(|bound| self.sketch.expanded(bound, at));
            bound.is_some_and(|bound| atoms(&bound).all(|atom| self.is_uniform(atom)))
        };
        self.sketch.counter(at).is_some_and(|counter| is_fixed(&counter.extent.first) && is_fixed(&counter.extent.last))
    }

    /// Whether the variable has one value, the same in every thread, while the level runs.
    fn is_uniform(&self, atom: VariableId) -> bool {
        let (sketch, Level { directive, owner, .. }) = (self.sketch, self.level);
        let counts_outside = |at: NodeId| {
            sketch.is_loop_over(at, atom)
                && sketch[at].parent.is_none_or(|parent| sketch.directive(parent).is_none_or(|d| d.depth == 0))
        };
        sketch.is_invariant(atom, owner)
            || (sketch.is_invariant(atom, directive)
                && sketch.between(owner, directive).any(|at| counts_outside(at) && self.has_fixed_bounds(at)))
    }

    /// The access's subscripts, if they hold only uniform values and the counters of plain loops.
    fn analysable_subscripts(&self, id: NodeId) -> Option<Vec<Formula>> {
        let sketch = self.sketch;
        let counts = |atom: VariableId| {
            let mut loops = sketch.between(self.level.directive, id);
            loops.any(|at| {
                sketch.is_loop_over(at, atom)
                    && (self.has_fixed_bounds(at) || self.counters().iter().any(|&(own, _)| own == at))
            })
        };
        let subscripts: Vec<_> = sketch.subscripts(id).into_iter().collect::<Option<_>>()?;
        let is_known = subscripts.iter().flat_map(atoms).all(|atom| self.is_uniform(atom) || counts(atom));
        is_known.then_some(subscripts)
    }

    /// Whether different trips reach the same storage at `id`.
    fn collides(&self, id: NodeId, access: &Access) -> bool {
        let sketch = self.sketch;
        let counters = self.counters();
        if access.argument.is_some() && sketch[self.variable].form != Form::Scalar {
            return false;
        }
        if let (Some(modulus), &[(at, _)]) = (access.modulus, &counters[..]) {
            let trips = sketch.trip_count(at);
            return access.subscripts.len() == 1 && trips.map_or(modulus <= 1024, |trips| trips > modulus);
        }
        self.analysable_subscripts(id).is_some_and(|subscripts| {
            let is_absent = |&(_, counter): &(NodeId, &Counter)| {
                !subscripts.iter().flat_map(atoms).any(|atom| atom == counter.variable)
            };
            counters.is_empty() || counters.iter().filter(|&&(at, _)| sketch.holds(at, id)).any(is_absent)
        })
    }

    /// An inner construct reduces into a variable that the teams share.
    fn inner_reduction(&self) -> Option<Race> {
        let (sketch, Level { directive, owner, .. }) = (self.sketch, self.level);
        let has_copy = |found: &Directive| found.lists_as(self.variable, Role::makes_copy);
        let (id, inner) = sketch.directives_at(directive).find(|(_, found)| has_copy(found))?;
        let item = inner.items_of(self.variable).find(|item| item.role.is_reduction() && item.sections.is_empty())?;
        let over_teams = match sketch.directive(owner)? {
            outer if outer.model == Model::OpenAcc => {
                id != directive
                    && !is_implicitly_firstprivate(sketch, item.variable, self.level.region)
                    && self.is_mapped()
            }
            outer => {
                outer.has(Construct::Teams)
                    && id != owner
                    && inner.has(Construct::Parallel)
                    && sketch.directive(directive)?.has(Construct::Distribute)
            }
        };
        let is_shared = !sketch.directives_around(id).any(|(at, outer)| at >= self.level.region && has_copy(outer));
        let is_only_use = sketch.uses_in(self.variable, owner).all(|(at, _)| sketch.is_private(owner, at));
        (over_teams && is_shared && is_only_use && self.is_reached_by_many(id))
            .then(|| self.race_of(Kind::Accumulator, id, None))?
    }

    /// Whether a data clause names the variable, so that the gangs of an OpenACC region share it.
    fn is_mapped(&self) -> bool {
        self.sketch.directives_from(self.level.region).any(|(_, outer)| outer.lists_as(self.variable, Role::maps))
    }

    fn collision(&self, uses: &[(NodeId, &Access)]) -> Option<Race> {
        let (sketch, declared) = (self.sketch, &self.sketch[self.variable]);
        let &(write, access) =
            uses.iter().find(|&&(id, a)| a.kind.writes() && self.is_reached_by_many(id) && self.collides(id, a))?;
        let is_same = |&&(id, other): &&(NodeId, &Access)| other.field == access.field && self.collides(id, other);
        let same: Vec<_> = uses.iter().filter(is_same).collect();
        let read = same.iter().find(|(id, other)| other.kind.reads() && *id != write).map(|&&(id, _)| id);
        let is_set_first = same.first().is_some_and(|(_, first)| first.kind == Use::Write);
        let is_openacc = sketch.directive(self.level.region)?.model == Model::OpenAcc;
        let is_counter = sketch.is_counter_write(write);
        let is_plain_scalar = access.subscripts.is_empty() && matches!(declared.form, Form::Scalar | Form::Pointer);
        if is_set_first {
            // OpenACC compilers give each thread its own scalar, and Fortran does so for the variable of a loop.
            let is_privatised = (is_openacc && is_plain_scalar && (is_counter || !self.is_mapped()))
                || (is_counter && sketch.directives_around(write).any(|(_, outer)| sketch.privatises_counters(outer)));
            let is_outer_copy = is_openacc && sketch.is_private(self.level.region, write);
            let varies = same.iter().any(|&&(id, other)| other.kind.writes() && !self.stores_uniform_value(id, other));
            let has_loop = !self.counters().is_empty();
            return (!is_privatised && !is_outer_copy && varies && (has_loop || is_plain_scalar))
                .then(|| self.race_of(Kind::Scratch, write, Some(read?)))?;
        }
        let only_updates = same.iter().all(|(_, other)| matches!(other.kind, Use::Update(_)));
        // A compiler finds the reduction of an inner loop by itself, and the result is no worse for the clause.
        let is_inner_sum = is_openacc && is_plain_scalar && sketch.is_private(self.level.region, write);
        match access.kind {
            Use::Update(_) if only_updates => (!is_inner_sum).then(|| self.race_of(Kind::Accumulator, write, None))?,
            _ if self.counters().is_empty() || !is_plain_scalar || self.stores_uniform_value(write, access) => None,
            Use::Update(_) if sketch.is_conditional(self.level.directive, write) => {
                self.race_of(Kind::Accumulator, write, None)
            }
            _ if sketch.is_conditional(self.level.directive, write) => None,
            _ => self.race_of(Kind::Carried(None), write, Some(read?)),
        }
    }

    /// Whether every thread stores the same value.
    fn stores_uniform_value(&self, id: NodeId, access: &Access) -> bool {
        match &access.value {
            Value::Literal => true,
            Value::Integer(value) => {
                self.sketch.expanded(value, id).is_some_and(|v| atoms(&v).all(|atom| self.is_uniform(atom)))
            }
            _ => false,
        }
    }

    fn dependence(&self, uses: &[(NodeId, &Access)]) -> Option<Race> {
        /// Generated code may hold thousands of accesses, and each write is compared with all.
        const MOST_WRITES: usize = 32;
        let (sketch, directive, counters) = (self.sketch, self.level.directive, self.counters());
        let sure = uses.iter().filter(|&&(id, access)| !access.subscripts.is_empty() && self.is_reached_by_many(id));
        let sure: Vec<_> =
            sure.filter_map(|&(id, access)| Some((id, access, self.analysable_subscripts(id)?))).collect();
        let is_certain = |id: NodeId, distance: i128| {
            let is_wide = |at: NodeId| !matches!(sketch[at].kind, NodeKind::Arm(guard) if guard != Guard::Range);
            let mut arms = sketch.jumps(directive..id).chain([id]).flat_map(|at| sketch.between(directive, at));
            !sketch.is_conditional(directive, id) || (distance == 1 && arms.all(is_wide))
        };
        for (write, access, written) in sure.iter().filter(|(_, access, _)| access.kind.writes()).take(MOST_WRITES) {
            let alike =
                sure.iter().filter(|(_, other, touched)| other.field == access.field && touched.len() == written.len());
            for (other, _, touched) in alike.filter(|(_, _, touched)| touched != written) {
                let distance =
                    counters.iter().find_map(|&(at, counter)| self.distance(at, counter, [written, touched], *write));
                if distance.is_some_and(|apart| is_certain(*write, apart) && is_certain(*other, apart)) {
                    return self.race_of(Kind::Carried(distance), *write, Some(*other));
                }
            }
        }
        None
    }

    /// How many trips of the loop lie between two accesses to one element.
    fn distance(&self, at: NodeId, counter: &Counter, [first, second]: [&[Formula]; 2], write: NodeId) -> Option<i128> {
        /// Further apart than this, the loop may well be too short for the two to meet.
        const NEAR: i128 = 8;
        let sketch = self.sketch;
        let mut distance = None;
        for (left, right) in first.iter().zip(second) {
            let (gap, stride) = (left.plus(-1, right), left.factor(&counter.variable));
            let Some((term, unit)) = stride.terms().next() else {
                let walks = |at: NodeId| {
                    sketch.counter(at).is_some_and(|inner| {
                        inner.step.is_some_and(|s| s.abs() == 1)
                            && left.factor(&inner.variable).as_constant() == Some(1)
                    })
                };
                let is_neighbour = gap.as_constant().is_some_and(|gap| gap.abs() == 1)
                    && sketch.between(self.level.directive, write).any(walks);
                if gap != Formula::default() && !is_neighbour {
                    return None;
                }
                continue;
            };
            let apart = gap.terms().find(|&(atoms, _)| atoms == term).map_or(0, |(_, value)| value) / unit;
            if gap.plus(-apart, &stride) != Formula::default()
                || distance.replace(apart).is_some_and(|other| other != apart)
            {
                return None;
            }
        }
        let (apart, step) = (distance?.abs(), counter.step?.abs());
        let limit = sketch.trip_count(at).map_or(NEAR, |values| values - 1);
        (apart != 0 && apart.checked_rem(step)? == 0 && apart <= limit).then_some(apart / step)
    }
}
