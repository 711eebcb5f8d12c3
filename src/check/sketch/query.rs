//! The sketch of a file, and the queries that find nodes in it.

use std::ops::Range;

use super::directive::{Directive, Item};
use super::node::{Access, Call, Counter, Jump, Node, NodeKind, Part, Procedure};
use super::variable::{Extent, Form, NodeId, Storage, Variable, VariableId};
use crate::directive::{Construct, DataAction, DefaultKind, Model, Tag};
use crate::semantics;
use crate::semantics::Memory;
use crate::source::{SourceMap, Span};

pub struct Sketch<'s> {
    pub sources: &'s SourceMap,
    pub traits: Traits,
    pub nodes: Vec<Node>,
    pub procedures: Vec<Procedure>,
    pub(super) variables: Vec<Variable>,
    pub(super) index: Index,
}

/// Sorted lists of nodes, so that a query about a subtree is a binary search.
#[derive(Default)]
pub(super) struct Index {
    /// For each variable, the nodes that access it.
    pub uses: Vec<Vec<NodeId>>,
    /// Those of them that may change its value, and those through which that value escapes.
    pub changes: Vec<Vec<NodeId>>,
    pub escapes: Vec<Vec<NodeId>>,
    /// For each variable, the `enter data`, `exit data` and `declare` directives that name it.
    pub unstructured: Vec<Vec<NodeId>>,
    pub labels: Vec<NodeId>,
    pub jumps: Vec<NodeId>,
    pub directives: Vec<NodeId>,
    /// The directives that may leave data on the device for other procedures.
    pub outliving: Vec<NodeId>,
    /// The calls that may change a global.
    pub opaque_calls: Vec<NodeId>,
}

/// What holds for the whole file.
#[derive(Clone, Copy, Default)]
pub struct Traits {
    pub is_fortran: bool,
    pub memory: Memory,
    /// It declares mappers, or manages device memory by calls, so its clauses do not tell what is on the device.
    pub maps_by_other_means: bool,
}

impl Sketch<'_> {
    /// Whether the host and the device may have one copy of the variable between them.
    pub fn may_be_shared(&self, id: VariableId) -> bool {
        let variable = &self[id];
        // gfortran puts automatic arrays on the heap.
        let is_fixed = |extent: &Extent| extent.count().is_some_and(|count| count.as_constant().is_some());
        let is_on_stack = matches!(variable.storage, Storage::Local | Storage::ByValue)
            && matches!(variable.form, Form::Scalar | Form::Record | Form::Array)
            && variable.member.is_none()
            && (!self.traits.is_fortran || variable.extents.iter().all(is_fixed));
        self.traits.memory == Memory::Unified || (self.traits.memory == Memory::Managed && !is_on_stack)
    }
}

impl std::ops::Index<VariableId> for Sketch<'_> {
    type Output = Variable;
    fn index(&self, id: VariableId) -> &Variable {
        &self.variables[id.0]
    }
}

impl std::ops::Index<NodeId> for Sketch<'_> {
    type Output = Node;
    fn index(&self, id: NodeId) -> &Node {
        &self.nodes[id]
    }
}

impl Sketch<'_> {
    pub fn text(&self, span: Span) -> &str {
        self.sources.text(span)
    }

    pub fn access(&self, id: NodeId) -> Option<&Access> {
        if let NodeKind::Access(access) = &self[id].kind { Some(access) } else { None }
    }

    pub fn call(&self, id: NodeId) -> Option<&Call> {
        if let NodeKind::Call(call) = &self[id].kind { Some(call) } else { None }
    }

    pub fn directive(&self, id: NodeId) -> Option<&Directive> {
        if let NodeKind::Directive(directive) = &self[id].kind { Some(directive) } else { None }
    }

    pub fn counter(&self, id: NodeId) -> Option<&Counter> {
        if let NodeKind::Loop(counter) = &self[id].kind { counter.as_ref() } else { None }
    }

    /// The call that makes the access `id`, if that is an argument.
    pub fn call_of(&self, id: NodeId) -> Option<&Call> {
        self.call(self[id].parent?)
    }

    pub fn is_loop_over(&self, id: NodeId, variable: VariableId) -> bool {
        self.counter(id).is_some_and(|counter| counter.variable == variable)
    }

    /// The first node in a counted loop is the write of its counter.
    pub fn is_counter_write(&self, id: NodeId) -> bool {
        self[id].parent.is_some_and(|parent| parent + 1 == id && self.counter(parent).is_some())
    }

    pub fn outermost_loop(&self, id: NodeId) -> Option<NodeId> {
        self.ancestors(id).filter(|&outer| self.is_loop(outer)).last()
    }

    pub fn is_main(&self, id: NodeId) -> bool {
        matches!(self[id].kind, NodeKind::Procedure(procedure) if self.procedures[procedure].is_main)
    }

    pub fn is_loop(&self, id: NodeId) -> bool {
        matches!(self[id].kind, NodeKind::Loop(_))
    }

    pub fn inside(&self, id: NodeId) -> Range<NodeId> {
        id + 1..self[id].end
    }

    pub fn holds(&self, outer: NodeId, inner: NodeId) -> bool {
        self.inside(outer).contains(&inner)
    }

    /// Whether `later` stands in the block of the earlier node `first`, which then has run unless a jump skipped it.
    pub fn dominates(&self, first: NodeId, later: NodeId) -> bool {
        self[first].parent.is_some_and(|block| self.holds(block, later))
    }

    pub fn children(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        let end = self[id].end;
        let within = move |child: NodeId| (child < end).then_some(child);
        std::iter::successors(within(id + 1), move |&child| within(self[child].end))
    }

    /// Innermost first.
    pub fn ancestors(&self, id: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self[id].parent, |&outer| self[outer].parent)
    }

    /// The nodes that hold `inner` and stand in `outer`, innermost first.
    pub fn between(&self, outer: NodeId, inner: NodeId) -> impl Iterator<Item = NodeId> {
        self.ancestors(inner).take_while(move |&ancestor| ancestor > outer)
    }

    /// The node of the procedure that `id` stands in.
    pub fn procedure_of(&self, id: NodeId) -> NodeId {
        self.ancestors(id).last().unwrap_or(id)
    }

    pub fn directives(&self) -> impl Iterator<Item = (NodeId, &Directive)> {
        self.directives_among(0..self.nodes.len())
    }

    pub fn directives_in(&self, outer: NodeId) -> impl Iterator<Item = (NodeId, &Directive)> {
        self.directives_among(self.inside(outer))
    }

    /// The same, after `outer` itself if that is a directive.
    pub fn directives_at(&self, outer: NodeId) -> impl Iterator<Item = (NodeId, &Directive)> {
        self.directives_among(outer..self[outer].end)
    }

    fn directives_among(&self, nodes: Range<NodeId>) -> impl Iterator<Item = (NodeId, &Directive)> {
        among(&self.index.directives, nodes).iter().filter_map(|&id| Some((id, self.directive(id)?)))
    }

    /// The `enter data`, `exit data` and `declare` directives among `nodes` that name the variable.
    pub fn unstructured(
        &self,
        variable: VariableId,
        nodes: Range<NodeId>,
    ) -> impl DoubleEndedIterator<Item = (NodeId, &Directive)> {
        among(&self.index.unstructured[variable.0], nodes).iter().filter_map(|&id| Some((id, self.directive(id)?)))
    }

    /// Innermost first.
    pub fn directives_around(&self, id: NodeId) -> impl Iterator<Item = (NodeId, &Directive)> {
        self.ancestors(id).filter_map(|outer| Some((outer, self.directive(outer)?)))
    }

    /// The same, after `id` itself if that is a directive.
    pub fn directives_from(&self, id: NodeId) -> impl Iterator<Item = (NodeId, &Directive)> {
        self.directive(id).map(|own| (id, own)).into_iter().chain(self.directives_around(id))
    }

    /// Whether the directive is OpenACC's or stands in device code. Other OpenMP is for the host compiler to judge.
    pub fn is_offloading(&self, id: NodeId) -> bool {
        self.directive(id).is_some_and(|own| own.model == Model::OpenAcc) || self.region_of(id).is_some()
    }

    /// The compute constructs whose directives were all understood.
    pub fn regions(&self) -> impl Iterator<Item = (NodeId, &Directive)> {
        self.directives().filter(|&(id, directive)| directive.is_compute() && !self.is_flawed(id))
    }

    /// Whether the directive, or one in it, could not be read.
    pub fn is_flawed(&self, id: NodeId) -> bool {
        self.directives_at(id).any(|(_, directive)| directive.is_flawed)
    }

    /// The compute construct that `id` is or stands in.
    pub fn region_of(&self, id: NodeId) -> Option<NodeId> {
        self.directives_from(id).find(|(_, directive)| directive.is_compute()).map(|(at, _)| at)
    }

    pub fn region_directive(&self, id: NodeId) -> Option<&Directive> {
        self.directive(self.region_of(id)?)
    }

    pub fn accesses_in(&self, outer: NodeId) -> impl Iterator<Item = (NodeId, &Access)> {
        self.inside(outer).filter_map(|id| Some((id, self.access(id)?)))
    }

    pub fn uses(&self, variable: VariableId) -> impl Iterator<Item = (NodeId, &Access)> {
        self.uses_among(variable, 0..self.nodes.len())
    }

    pub fn uses_in(&self, variable: VariableId, outer: NodeId) -> impl Iterator<Item = (NodeId, &Access)> {
        self.uses_among(variable, self.inside(outer))
    }

    pub fn uses_among(
        &self,
        variable: VariableId,
        nodes: Range<NodeId>,
    ) -> impl DoubleEndedIterator<Item = (NodeId, &Access)> {
        among(&self.index.uses[variable.0], nodes).iter().filter_map(|&id| Some((id, self.access(id)?)))
    }

    /// The accesses in `outer` to the variable's data.
    pub fn data_uses(&self, variable: VariableId, outer: NodeId) -> impl Iterator<Item = (NodeId, &Access)> {
        self.uses_in(variable, outer).filter(|(_, access)| access.part == Part::Data)
    }

    /// Whether `outer` calls anything but the language's own routines.
    pub fn calls_user_code(&self, outer: NodeId) -> bool {
        !among(&self.index.opaque_calls, self.inside(outer)).is_empty()
    }

    pub fn jumps(&self, nodes: Range<NodeId>) -> impl Iterator<Item = NodeId> {
        among(&self.index.jumps, nodes).iter().copied()
    }

    /// Whether the file suggests that data is on the device when the procedure at `own` starts.
    pub fn may_inherit_data(&self, own: NodeId) -> bool {
        let looks_up = |item: &Item| item.role.action() == Some(DataAction::Present);
        let expects = |(_, found): (NodeId, &Directive)| {
            found.has_clause(Tag::Default(Some(DefaultKind::Present))) || found.items.iter().any(looks_up)
        };
        let maps = |(_, found): (NodeId, &Directive)| found.has_any(&[Construct::Data, Construct::EnterData]);
        let may_be_mapped =
            self.traits.maps_by_other_means || self.index.outliving.iter().any(|&id| !self.holds(own, id));
        let only_expects = || !self.directives_in(own).any(maps) && self.directives_in(own).any(expects);
        // The old names mean the same as the new ones, but their author has a caller's mapping in mind.
        let says_so = |(_, found): (NodeId, &Directive)| {
            ["present_or_", "pcopy", "pcreate"]
                .iter()
                .any(|name| self.text(found.span).to_ascii_lowercase().contains(name))
        };
        !self.is_main(own) && (may_be_mapped || only_expects() || self.directives_in(own).any(says_so))
    }

    /// Whether some run of `outer` may skip `inner`. Loops are taken to make at least one trip.
    pub fn is_conditional(&self, outer: NodeId, inner: NodeId) -> bool {
        let skips = |jump: NodeId| match self[jump].kind {
            NodeKind::Jump(Jump::Break | Jump::Continue) => {
                self.ancestors(jump).find(|&at| self.is_loop(at)).is_some_and(|left| self.holds(left, inner))
            }
            NodeKind::Jump(_) => true,
            _ => false,
        };
        self.between(outer, inner).any(|at| matches!(self[at].kind, NodeKind::Arm(_)))
            || self.jumps(outer..inner).any(skips)
    }

    /// The variable, then those that it is a part of.
    pub fn owners(&self, variable: VariableId) -> impl Iterator<Item = VariableId> {
        std::iter::successors(Some(variable), |&part| self[part].member.as_ref().map(|member| member.owner))
    }

    pub fn is_declared_in(&self, variable: VariableId, outer: NodeId) -> bool {
        self[variable].declared_at.is_some_and(|at| self.holds(outer, at))
    }

    /// Whether a clause without a section means the pointer, and not what it points to.
    pub fn is_bare_pointer(&self, item: &Item) -> bool {
        self[item.variable].form == Form::Pointer && item.sections.is_empty() && !self.traits.is_fortran
    }

    /// The loops that a directive applies to, outermost first.
    pub fn nest(&self, id: NodeId) -> Vec<NodeId> {
        let descend = |outer: &mut NodeId, _| {
            *outer = self.children(*outer).find(|&child| self.is_loop(child))?;
            Some(*outer)
        };
        (0..self.directive(id).map_or(0, |directive| directive.depth)).scan(id, descend).collect()
    }

    /// Whether a construct between the two, or `outer` itself, has its own copy of what `inner` accesses.
    pub fn is_private(&self, outer: NodeId, inner: NodeId) -> bool {
        let Some(access) = self.access(inner) else { return false };
        let is_copy =
            |item: &Item| item.role.makes_copy() && (access.part == Part::Handle || !self.is_bare_pointer(item));
        let counts = |id| self.nest(id).iter().any(|&at| self.is_loop_over(at, access.variable));
        self.directives_around(inner).take_while(|&(id, _)| id >= outer).any(|(id, directive)| {
            directive.items_of(access.variable).any(is_copy)
                || (self[access.variable].form == Form::Allocatable
                    && self
                        .owners(access.variable)
                        .skip(1)
                        .any(|owner| directive.items_of(owner).any(|item| item.role.makes_copy())))
                || semantics::copies_by_default(&directive.outline()).is_some()
                || counts(id)
        })
    }

    /// Whether the directive has its own copy of the variable of every loop in it, as some have in Fortran.
    pub fn privatises_counters(&self, directive: &Directive) -> bool {
        self.traits.is_fortran && semantics::privatises_counters(&directive.constructs)
    }
}

/// The part of a sorted list that lies in `nodes`.
pub(super) fn among(sorted: &[NodeId], nodes: Range<NodeId>) -> &[NodeId] {
    let rest = &sorted[sorted.partition_point(|&id| id < nodes.start)..];
    &rest[..rest.partition_point(|&id| id < nodes.end)]
}
