//! Walks the constructs of a function, and decides about each of its loops.

use super::clauses::StartedCopy;
use super::concurrent::{TripCopy, trip_copies, unspecified_locality};
use super::function::{Counter, Function, Label, Locality, Loop, Sharing, Subject};
use super::uses::Uses;
use super::{actions, bounds};
use crate::directive::{Construct, Model, Tag};
use crate::fortran::error::Result;
use crate::fortran::read::{
    Attribute, Branch, Control, Directive, Expr, Head, Indices, Name, Node, NodeKind, Shape, SymbolId,
};
use crate::fortran::resolve::Value;
use crate::semantics;

pub struct Walk<'a> {
    function: &'a Function<'a>,
    pub uses: Uses<'a>,
    /// The user's loops around the statement, innermost last.
    loops: Vec<usize>,
    /// The constructs around it that have names.
    named: Vec<(Name, usize)>,
    /// Nothing but directives stands between the launcher's own and the statement.
    is_combined: bool,
    has_free_lanes: bool,
    /// How many loops of a collapsed nest are still to come.
    collapsing: usize,
    /// The induction variables of that nest keep their last values.
    keeps_counters: bool,
    /// A construct that is open has its own copy of the variable of every loop.
    has_private_counters: bool,
    /// The private copies that have yet to be set up.
    unstarted: Vec<StartedCopy>,
    /// A statement has been visited that may do more than count.
    has_acted: bool,
    /// How many branches are open.
    branches: usize,
}

impl<'a> Walk<'a> {
    pub fn new(uses: Uses<'a>) -> Self {
        Self {
            function: uses.function,
            is_combined: uses.function.site().is_some(),
            uses,
            loops: Vec::new(),
            named: Vec::new(),
            has_free_lanes: false,
            collapsing: 0,
            keeps_counters: false,
            has_private_counters: false,
            unstarted: Vec::new(),
            has_acted: false,
            branches: 0,
        }
    }

    /// Visits code that may not run, so that what it assigns is not sure to be assigned after it.
    fn nested(&mut self, visit: impl FnOnce(&mut Self)) {
        let (assigned, was_combined) = (self.uses.assigned.len(), std::mem::take(&mut self.is_combined));
        visit(self);
        self.uses.assigned.truncate(assigned);
        self.is_combined = was_combined;
    }

    pub fn statements(&mut self, nodes: &[Node]) {
        nodes.iter().for_each(|node| self.statement(node, None, false));
    }

    /// `directive` is the one on a loop.
    fn statement(&mut self, node: &Node, directive: Option<&Directive>, is_masked: bool) {
        let (named, locals) = (self.named.len(), self.uses.locals.0.len());
        self.named.extend(node.name.clone().map(|name| (name, node.at)));
        self.uses.at = node.at;
        let is_branching = matches!(node.kind, NodeKind::If(_) | NodeKind::Select(..));
        self.branches += usize::from(is_branching);
        self.has_acted |= !matches!(node.kind, NodeKind::Do(..) | NodeKind::Directive(..));
        let uses = &mut self.uses;
        match &node.kind {
            NodeKind::Continue | NodeKind::Refused(_) | NodeKind::Return | NodeKind::Stop(_) => {}
            NodeKind::Assign(target, value) => actions::assignment(uses, target, value, is_masked),
            NodeKind::Memory(action, _) => actions::memory(uses, action),
            NodeKind::Call(callee) => actions::subroutine(uses, callee),
            NodeKind::Print(_, _, items) => {
                uses.usage.effects.prints = true;
                // What cannot be printed stops the kernel instead, and the writer reports any other fault.
                let problem = uses.facts.problem.clone();
                uses.read_all(items);
                uses.facts.problem = problem;
            }
            NodeKind::If(branches) => self.branches(self.uses.function.resolver.live_branches(branches), false),
            NodeKind::Where(branches) => self.branches(branches, true),
            NodeKind::Select(selector, cases) => {
                uses.read_all([selector]);
                cases.iter().for_each(|case| self.nested(|walk| walk.statements(&case.body)));
            }
            NodeKind::Forall(indices, body) => {
                uses.read_all(indices.controls.iter().flat_map(Control::bounds));
                for control in &indices.controls {
                    uses.resolve(&control.variable).iter().filter_map(Value::variable).for_each(|id| uses.declare(id));
                }
                uses.read_all(&indices.mask);
                self.statements(body);
            }
            NodeKind::Do(head, body) => {
                let facts = self.do_loop(head, directive, body);
                self.uses.facts.loops.insert(node.at, facts);
            }
            NodeKind::Scoped(body) => {
                actions::open_scope(uses);
                self.statements(body);
            }
            NodeKind::Exit(name) => self.leave(name.as_ref(), Label::After, false),
            NodeKind::Cycle(name) => self.leave(name.as_ref(), Label::Next, self.function.allocates_components()),
            NodeKind::Goto(label) => self.jump(None, &[*label]),
            NodeKind::ComputedGoto(labels, selector) => self.jump(Some(selector), labels),
            NodeKind::ArithmeticIf(selector, labels) => self.jump(Some(selector), labels),
            NodeKind::Directive(directive, body) => self.construct(directive, body, false),
        }
        self.branches -= usize::from(is_branching);
        self.named.truncate(named);
        self.uses.locals.0.truncate(locals);
    }

    fn branches<'b>(&mut self, branches: impl IntoIterator<Item = &'b Branch<Option<Expr>>>, is_masked: bool) {
        for Branch { at, test, body } in branches {
            self.uses.at = *at;
            self.uses.read_all(test);
            self.nested(|walk| body.iter().for_each(|node| walk.statement(node, None, is_masked)));
        }
    }

    fn jump(&mut self, selector: Option<&Expr>, labels: &[u32]) {
        self.uses.read_all(selector);
        self.uses.usage.labels.extend(labels.iter().map(|&label| Label::Statement(label)));
    }

    /// `exit` or `cycle`. `needs_label` says that code follows the label.
    fn leave(&mut self, name: Option<&Name>, label: fn(usize) -> Label, needs_label: bool) {
        let innermost = self.loops.last().copied();
        let named = |name| self.named.iter().rev().find(|(own, _)| own == name).map(|(_, at)| *at);
        let Some(target) = name.map_or(innermost, named) else { return };
        let label = (needs_label || Some(target) != innermost).then(|| label(target));
        self.uses.usage.labels.extend(label);
        self.uses.facts.exits.insert(self.uses.at, label);
    }

    /// `is_root` says that it is the launcher's own.
    pub fn construct(&mut self, directive: &Directive, body: &[Node], is_root: bool) {
        let (private, had_private_counters) = (self.uses.private.len(), self.has_private_counters);
        self.has_private_counters |= semantics::privatises_counters(&directive.constructs);
        let directive = &self.function.with_default_spelt_out(self.uses.at, directive, body);
        if !directive.is_advice() {
            actions::directive(&mut self.uses, directive, is_root);
            self.unstarted.extend(self.function.started_copies(self.uses.scope(), directive));
        }
        match (directive.shape(), body) {
            (Shape::Loop, [only]) => self.statement(only, Some(directive), false),
            _ if directive.is_advice() => self.statements(body),
            (shape, _) => self.nested(|walk| {
                if is_root
                    && shape == Shape::Block
                    && directive.model == Model::OpenMp
                    && !directive.has(Construct::Sections)
                {
                    walk.copy_pointers();
                }
                walk.start_copies();
                walk.statements(body);
            }),
        }
        self.uses.private.truncate(private);
        self.has_private_counters = had_private_counters;
    }

    /// In a loop that happens on each trip.
    fn start_copies(&mut self) {
        for StartedCopy { value: copy, .. } in std::mem::take(&mut self.unstarted) {
            if let Some(id) = copy.variable().filter(|&id| self.function.is_own_associate_name(id)) {
                self.uses.read(&copy);
                self.uses.declare(id);
            }
            self.uses.write(&copy);
            self.uses.read(&copy);
            self.uses.initialise(copy.ty);
        }
    }

    fn copy_pointers(&mut self) {
        for &id in &self.function.usage.reassociated {
            let symbol = &self.function.program[id];
            let is_copied = symbol.has(Attribute::Pointer) && !symbol.is_declared() && !symbol.is_polymorphic();
            if is_copied && self.function.visible_name(id).is_some() && !self.uses.locals.contains(id) {
                self.function.usage.live_in.get(&id).into_iter().for_each(|&id| self.uses.mention(id));
                self.uses.usage.follows_pointers = true;
                self.uses.facts.copied_pointers.push(id);
                self.uses.declare(id);
            }
        }
    }

    fn do_loop(&mut self, head: &Head, directive: Option<&Directive>, body: &[Node]) -> Result<Loop> {
        let mut facts = Loop { has_free_lanes: self.has_free_lanes, ..Loop::default() };
        match head {
            Head::Counted(control) => return self.counted(std::slice::from_ref(control), None, directive, body),
            Head::Concurrent(indices) => return self.counted(&indices.controls, Some(indices), directive, body),
            Head::While(condition) => self.uses.read_all([condition]),
            Head::Forever => {}
        }
        self.loop_body(&mut facts, body);
        Ok(facts)
    }

    fn counted(
        &mut self,
        controls: &[Control],
        concurrent: Option<&Indices>,
        directive: Option<&Directive>,
        body: &[Node],
    ) -> Result<Loop> {
        let (function, at, is_collapsed) = (self.function, self.uses.at, self.collapsing > 0);
        let is_first = !self.has_acted && (is_collapsed || self.loops.len() == self.uses.parallel.len());
        let place = bounds::Place {
            is_first,
            is_once: self.loops.is_empty() || is_collapsed,
            is_conditional: self.branches > 0,
        };
        let mut controls =
            controls.iter().map(|own| bounds::control(&self.uses, own, place)).collect::<Result<Vec<_>>>()?;
        controls.reverse();
        controls.sort_by_key(|(variable, _)| function.usage.coalescing.contains(&(at, *variable)));
        controls.iter().flat_map(|(_, bounds)| bounds).for_each(|bound| bounds::read(&mut self.uses, bound));
        let mut facts = Loop { has_free_lanes: self.has_free_lanes, is_collapsed, ..Loop::default() };
        let is_implied = self.is_combined && function.site().is_some_and(|site| site.concurrent.is_some());
        if let Some(indices) = concurrent.filter(|_| is_implied || (directive.is_none() && function.shares_loops())) {
            facts.locality = unspecified_locality(function, at, indices, body)?;
        }
        self.reductions(concurrent, &facts.locality, directive.is_some());
        self.choose_sharing(&mut facts, &controls, concurrent.is_some(), directive);

        let (first_write, calls) = (self.uses.facts.writes.len(), self.uses.calls);
        for (variable, bounds) in controls {
            let is_local = self.count(variable, concurrent.is_some(), directive.is_some())?;
            facts.counters.push(Counter { variable, bounds, is_local });
        }
        concurrent.into_iter().for_each(|indices| self.copy_for_trip(indices, &facts.locality));
        self.loop_body(&mut facts, body);

        // With a step of unknown sign, the test needs the first value too.
        let tested = facts.counters.iter().map(|own| &own.bounds);
        let mut tested =
            tested.flat_map(|bounds| &bounds[usize::from(function.resolver.integer(&bounds[2]).is_some())..]);
        let promises = directive.is_some_and(|own| self.is_combined || !own.has_clause(Tag::Seq));
        let (writes, has_calls) = (&self.uses.facts.writes[first_write..], self.uses.calls > calls);
        if !is_collapsed && tested.any(|bound| function.may_change(bound, writes, has_calls, promises)) {
            self.uses.usage.variant_bounds.insert(at);
        }
        Ok(facts)
    }

    /// The variables that the directive for a `do concurrent` names.
    fn reductions(&mut self, concurrent: Option<&Indices>, locality: &Locality, is_directed: bool) {
        for clause in concurrent.iter().flat_map(|own| &own.locality).filter(|own| own.head.tag == Tag::Reduction) {
            let outcome = actions::clause(&mut self.uses, clause, false);
            self.uses.checked(outcome);
        }
        for (_, total) in &locality.totals {
            self.uses.usage.privatised.extend(total.variable());
            self.uses.read(total);
        }
        for value in locality.kept.iter().filter(|_| is_directed) {
            self.uses.facts.named.extend(value.variable());
            self.uses.read(value);
        }
    }

    fn choose_sharing(
        &mut self,
        facts: &mut Loop,
        controls: &[(SymbolId, [Value; 3])],
        is_concurrent: bool,
        directive: Option<&Directive>,
    ) {
        let function = self.function;
        if let Some(directive) = directive {
            let mut directives = function.site().map(|site| &site.directive).into_iter().chain([directive]);
            self.keeps_counters =
                self.loops.is_empty() && directives.any(|own| semantics::is_counter_lastprivate(&own.constructs));
            if !directive.has_clause(Tag::Seq) {
                facts.has_free_lanes = controls.len() == 1 && semantics::leaves_lanes(&directive.outline());
            }
            if semantics::asserts_independence(&directive.outline(), function.root_construct()) {
                self.collapsing = function.depth_of(self.uses.scope(), directive);
            }
        } else if is_concurrent && function.shares_loops() {
            facts.sharing = Some(if facts.locality.needs_proof { Sharing::Auto } else { Sharing::Independent });
            (self.collapsing, facts.has_free_lanes) = (1, false);
        } else if self.has_free_lanes
            && controls.iter().any(|(id, bounds)| function.suits_lanes(self.uses.at, *id, bounds))
        {
            (facts.sharing, facts.has_free_lanes) = (Some(Sharing::Auto), false);
        }
    }

    /// Starts an induction variable, and says whether it is the loop's own.
    fn count(&mut self, variable: SymbolId, is_concurrent: bool, is_directed: bool) -> Result<bool> {
        let function = self.function;
        let counter = function.resolver.whole(variable, function.program.statements[self.uses.at].span())?;
        let is_needed = || {
            function.usage.used.contains(&variable)
                || self.uses.locals.contains(variable)
                || self.is_live_out(variable, is_directed)
        };
        let is_local = is_concurrent || !is_needed();
        if is_local {
            self.uses.facts.writes.push(counter);
        } else {
            self.uses.write(&counter);
            self.uses.mention(variable);
        }
        self.uses.declare(variable);
        Ok(is_local)
    }

    /// Whether code outside this function may read the value that a loop leaves in its variable.
    fn is_live_out(&self, variable: SymbolId, is_directed: bool) -> bool {
        let (function, program) = (self.function, self.function.program);
        let is_lastprivate = self.keeps_counters && (is_directed || self.collapsing > 0);
        match function.subject {
            Subject::Procedure(procedure) => {
                let symbol = &program[variable];
                let is_local = program.unit_of(symbol.scope) == procedure
                    && symbol.common.is_none()
                    && program[procedure].result != Some(variable);
                (!is_directed || is_lastprivate) && (!is_local || symbol.has(Attribute::Dummy))
            }
            Subject::Directive(_) if function.is_kernels() => {
                !is_directed && self.loops.is_empty() && function.is_live_out(variable)
            }
            Subject::Directive(_) => {
                let is_original =
                    self.loops.is_empty() || (self.uses.parallel.is_empty() && !self.has_private_counters);
                (is_lastprivate || (!is_directed && is_original)) && function.is_mapped(variable)
            }
        }
    }

    /// What each trip of a `do concurrent` does before its body.
    fn copy_for_trip(&mut self, indices: &Indices, locality: &Locality) {
        let (resolver, uses) = (self.function.resolver, &mut self.uses);
        let copies = uses.checked(trip_copies(resolver, uses.scope(), indices, locality));
        for TripCopy { value, variable, is_copied_in } in copies.unwrap_or_default() {
            if is_copied_in || (value.rank > 0 && resolver.constant_shape(variable).is_none()) {
                uses.mention(variable);
            }
            if !is_copied_in {
                uses.initialise(value.ty);
            }
            uses.declare(variable);
        }
        uses.read_all(&indices.mask);
    }

    fn loop_body(&mut self, facts: &mut Loop, body: &[Node]) {
        let (at, counters) = (self.uses.at, self.uses.counters.len());
        let had_free_lanes = std::mem::replace(&mut self.has_free_lanes, facts.has_free_lanes);
        facts.is_parallel = self.collapsing == 1;
        facts.ends_nest = self.collapsing <= 1;
        self.collapsing = self.collapsing.saturating_sub(1);
        self.loops.push(at);
        self.uses.counters.extend(facts.counters.iter().map(|counter| (at, counter.variable)));
        if facts.is_parallel {
            facts.copied_scalars = self.copied_scalars(at);
            self.uses.parallel.push(at);
        }
        if facts.ends_nest {
            self.start_copies();
        }
        for &id in &facts.copied_scalars {
            self.uses.mention(id);
            self.uses.declare(id);
        }
        self.nested(|walk| walk.statements(body));
        self.uses.parallel.pop_if(|_| facts.is_parallel);
        self.uses.counters.truncate(counters);
        self.loops.pop();
        self.has_free_lanes = had_free_lanes;
    }

    /// The scalars that calls in a parallel loop write, if no value can leave the loop in them.
    fn copied_scalars(&self, at: usize) -> Vec<SymbolId> {
        let (function, usage) = (self.function, &self.function.usage);
        let stays_inside = |&id: &SymbolId| {
            let mut around = self.uses.parallel.iter().copied().map(Some).chain([None]);
            let is_used_around = around.any(|at| usage.used_in.contains(&(at, id)));
            let is_listed = usage.privatised.contains(&id) || function.is_mapped(id) || self.uses.locals.contains(id);
            !(function.site().is_none()
                || is_used_around
                || is_listed
                || (function.is_kernels() && function.is_live_out(id)))
        };
        usage.written_by_calls.iter().filter(|own| own.0 == Some(at)).map(|own| own.1).filter(stays_inside).collect()
    }
}
