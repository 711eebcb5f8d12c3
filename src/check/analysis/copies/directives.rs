//! What data clauses, updates and waits do to the copies.

use super::finding::{Fault, Mapping, Site};
use super::state::{AsyncWrite, Copies, Newer, Presence};
use super::walker::Walker;
use crate::check::analysis::mapping::{device_uses, implicit_attribute, is_implicitly_firstprivate};
use crate::check::sketch::{
    Directive, Extent, Form, Formula, Item, NodeId, Role, Section, Sketch, VariableId, is_positive,
};
use crate::directive::{Construct, DataAction, Model, Tag};
use crate::semantics::Attribute;

/// All that one directive asks for one variable.
#[derive(Clone, Copy)]
pub struct Request {
    pub variable: VariableId,
    mapping: Mapping,
    copies_in: bool,
    copies_out: bool,
    always: bool,
    /// What it asks for if it asks for no copy.
    pub action: DataAction,
}

impl Request {
    /// The list item, or else the first use that implies the request.
    fn site(&self, sketch: &Sketch) -> Site {
        let (node, is_implied) = (self.mapping.node, self.mapping.item.is_none());
        let first =
            is_implied.then(|| device_uses(sketch, self.variable, node).first().map(|used| used.span)).flatten();
        Site { node, span: first.unwrap_or_else(|| self.mapping.span(sketch)) }
    }
}

impl Walker<'_> {
    pub fn wait(&mut self, directive: &Directive) {
        let sketch = self.sketch;
        if directive.has_any(&[Construct::Taskwait, Construct::Barrier, Construct::Task])
            || directive.has_clause(Tag::Depend)
        {
            return self.complete_all();
        }
        let Some(queues) = &directive.waits else { return };
        for (_, copies) in self.all_copies() {
            let own = copies.pending.and_then(|work| number(sketch.directive(work.site.node)?.queue.as_ref()?));
            let is_other = |queue| own.is_some() && number(queue).is_some_and(|queue| Some(queue) != own);
            copies.pending = copies.pending.filter(|_| !queues.is_empty() && queues.iter().all(is_other));
        }
    }

    /// What the clauses ask for, and then what a region needs besides.
    pub fn requests(&mut self, id: NodeId, directive: &Directive) -> Vec<Request> {
        let sketch = self.sketch;
        let (mut requests, mut unclear): (Vec<Request>, _) = (Vec::new(), Vec::new());
        for (index, item) in directive.items.iter().enumerate() {
            let Role::Data { action, always } = item.role else { continue };
            let (variable, mapping) = (item.variable, Mapping { node: id, item: Some(index) });
            let (copies_in, copies_out) = (item.role.copies_in(), item.role.copies_out());
            let is_same =
                |other: &Item| other.sections.iter().map(|s| &s.extent).eq(item.sections.iter().map(|s| &s.extent));
            match requests.iter_mut().find(|request| request.variable == variable) {
                _ if matches!(action, DataAction::Attach | DataAction::Detach) => {}
                _ if sketch.is_bare_pointer(item) && directive.model == Model::OpenMp => {}
                _ if sketch.is_bare_pointer(item) && action != DataAction::Present => unclear.push(variable),
                _ if action == DataAction::NoCreate => unclear.push(variable),
                Some(request) if request.mapping.item(sketch).is_some_and(is_same) => {
                    request.copies_in |= copies_in;
                    request.copies_out |= copies_out;
                    request.always |= always;
                }
                Some(_) => unclear.push(variable),
                None => requests.push(Request { variable, mapping, copies_in, copies_out, always, action }),
            }
        }
        for variable in self.variables().into_iter().filter(|_| directive.is_compute()) {
            let is_listed = unclear.contains(&variable) || requests.iter().any(|request| request.variable == variable);
            if is_listed
                || is_implicitly_firstprivate(sketch, variable, id)
                || device_uses(sketch, variable, id).is_empty()
            {
                continue;
            }
            let is_reduced = directive.lists_as(variable, Role::is_reduction);
            let must_be_present = matches!(
                implicit_attribute(sketch, variable, id, directive),
                Attribute::LookedUp | Attribute::Map(DataAction::Present)
            );
            let (mapping, copies_in) = (Mapping { node: id, item: None }, is_reduced || !must_be_present);
            let action = if copies_in { DataAction::ToFrom } else { DataAction::Present };
            let has_defaultmap = directive.clauses.iter().any(|clause| matches!(clause.tag, Tag::Defaultmap(_)));
            let is_only_bound = sketch.data_uses(variable, id).all(|(_, access)| access.is_bound);
            if must_be_present && is_only_bound && self.copies(variable).is_some_and(|copies| copies.is_absent()) {
                continue;
            }
            if has_defaultmap && !self.copies(variable).is_some_and(|copies| copies.is_present()) {
                unclear.push(variable);
            } else {
                requests.push(Request { variable, mapping, copies_in, copies_out: copies_in, always: false, action });
            }
        }
        let elsewhere = requests.iter().filter(|request| self.is_elsewhere(directive, request));
        unclear.extend(elsewhere.map(|request| request.variable));
        requests.retain(|request| !unclear.contains(&request.variable));
        unclear.into_iter().for_each(|variable| self.reset(variable));
        requests
    }

    /// Whether the request may be for another device, or another part of the variable, than what is present.
    fn is_elsewhere(&mut self, directive: &Directive, request: &Request) -> bool {
        let sketch = self.sketch;
        let Some(copies) = self.copies(request.variable) else { return false };
        let Some(first) = copies.mappings.first().copied() else {
            return directive.device.is_some() && copies.is_present();
        };
        let Some(entry) = sketch.directive(first.node) else { return false };
        let device = |directive: &Directive, at| sketch.expanded(directive.device.as_ref()?.as_ref()?, at);
        let (here, there) = (device(directive, request.mapping.node), device(entry, first.node));
        if directive.device.is_some() != entry.device.is_some()
            || here != there
            || (directive.device.is_some() && here.is_none())
        {
            let is_number = |device: &Option<Formula>| device.as_ref().is_some_and(|d| d.as_constant().is_some());
            let is_decidable = (is_number(&here) || directive.device.is_none()) && is_number(&there);
            if is_decidable && request.action == DataAction::Present && copies.outside != Presence::Unknown {
                self.report(Fault::OtherDevice, request.variable, request.site(sketch), None);
            }
            return true;
        }
        let Some((outer, inner)) = first.item(sketch).zip(request.mapping.item(sketch)) else { return false };
        let is_within = |(outer, inner): (&Section, &Section)| match (&outer.extent, &inner.extent.first) {
            (Extent { first, .. }, inner) if first.is_some() && first == inner => true,
            (Extent { first: Some(first), last: Some(last) }, Some(inner)) => {
                !is_positive(&first.plus(-1, inner)) && is_positive(&last.plus(-1, inner))
            }
            _ => outer.is_open && outer.texts[0].is_none(),
        };
        !directive.has(Construct::Update) && !outer.sections.iter().zip(&inner.sections).all(is_within)
    }

    pub fn enter(&mut self, directive: &Directive, request: &Request) {
        let sketch = self.sketch;
        let Some(copies) = self.copies(request.variable).filter(|_| request.action != DataAction::Present) else {
            return;
        };
        // On its own, `alloc` is also a way to say that a caller has mapped the data.
        let moves_array = |item: &Item| item.role.transfers() && sketch[item.variable].form != Form::Scalar;
        let starts_mapping = request.copies_out || directive.items.iter().any(moves_array);
        match copies.newer {
            _ if request.copies_in && request.always => copies.set(Newer::Neither),
            Newer::Host(_) | Newer::Unset if copies.is_present() && request.copies_in => {
                copies.skipped = Some(request.mapping).filter(|mapping| mapping.item.is_some()).or(copies.skipped);
            }
            _ if copies.is_present() => {}
            Newer::Device { is_used: false, .. } if request.copies_in && copies.outside != Presence::Unknown => {}
            _ if request.copies_in => copies.set(Newer::Neither),
            _ if copies.is_absent() || (copies.is_presumed_absent() && starts_mapping) => copies.set(Newer::Unset),
            _ => (copies.outside, copies.newer) = (Presence::Unknown, Newer::Neither),
        }
        if directive.has(Construct::Declare) {
            copies.outside = Presence::Unknown;
        }
        copies.mappings.push(request.mapping);
    }

    /// Whether data that the directive only looks up can be taken to be on the device.
    pub fn is_found(&mut self, directive: &Directive, request: &Request) -> bool {
        let Some(copies) = self.copies(request.variable) else { return false };
        if copies.is_absent() {
            self.report_absent(request);
            return false;
        }
        // OpenMP leaves a pointer that it does not find as it is, and the device may be able to follow that.
        let may_be_shared = directive.model == Model::OpenMp && !copies.is_present() && !copies.is_presumed_absent();
        if may_be_shared {
            copies.set(Newer::Neither);
        }
        !may_be_shared
    }

    fn report_absent(&mut self, request: &Request) {
        self.report(Fault::NotPresent, request.variable, request.site(self.sketch), None);
        self.forget(|variable| variable == request.variable);
    }

    pub fn exit(&mut self, directive: &Directive, request: &Request) {
        let sketch = self.sketch;
        let Some(copies) = self.copies(request.variable).filter(|_| request.action != DataAction::Present) else {
            return;
        };
        let is_entry = |mapping: &Mapping| mapping.is_entry(sketch);
        let first = copies.mappings.first().copied();
        if !directive.has(Construct::ExitData) {
            copies.mappings.retain(|&mapping| mapping != request.mapping);
        } else if copies.is_absent() {
            return self.report(Fault::NeverEntered, request.variable, request.site(sketch), None);
        } else if !copies.mappings.iter().all(is_entry) || copies.mappings.is_empty() {
            return *copies = Copies::new(Presence::Unknown);
        } else if request.action == DataAction::Delete || directive.has_clause(Tag::Finalize) {
            copies.mappings.clear();
        } else {
            copies.mappings.pop();
        }
        copies.former = first;
        match copies.newer {
            _ if request.copies_out && (request.always || !copies.is_present()) => self.copy_out(directive, request),
            Newer::Device { .. } if request.copies_out && request.mapping.item.is_some() => {
                copies.skipped = Some(request.mapping);
            }
            Newer::Host(_) | Newer::Unset if !copies.is_present() => copies.set(Newer::Neither),
            _ => {}
        }
    }

    pub fn update(&mut self, directive: &Directive, request: &Request) {
        let Some(copies) = self.copies(request.variable) else { return };
        if copies.is_absent() && !directive.has_clause(Tag::IfPresent) {
            self.report_absent(request);
        } else if request.copies_out {
            self.copy_out(directive, request);
        } else {
            copies.set(Newer::Neither);
        }
    }

    fn copy_out(&mut self, directive: &Directive, request: &Request) {
        let at = request.site(self.sketch);
        self.check_awaited(directive, request.variable, at);
        let Some(copies) = self.copies(request.variable) else { return };
        let has_changes = matches!(copies.newer, Newer::Device { .. }) || !directive.is_compute();
        copies.set(Newer::Neither);
        let site = Site { span: directive.span, ..at };
        copies.pending = (is_asynchronous(directive) && has_changes && starts_at_first(directive, request.variable))
            .then_some(AsyncWrite { site, has_copy: true });
    }

    /// The directive uses the device's copy at `at`.
    pub fn check_awaited(&mut self, directive: &Directive, variable: VariableId, at: Site) {
        let sketch = self.sketch;
        let Some(work) = self.copies(variable).and_then(|copies| copies.pending) else { return };
        let queue = |directive: &Directive| number(directive.queue.as_ref()?);
        let queues = sketch.directive(work.site.node).and_then(queue).zip(queue(directive));
        let is_unordered = directive.queue.is_none() || queues.is_some_and(|(first, second)| first != second);
        let is_own = (work.has_copy && sketch.region_of(work.site.node).is_none())
            || work.site.node == at.node
            || sketch.holds(work.site.node, at.node);
        let is_whole = |node| sketch.directive(node).is_none_or(|other| starts_at_first(other, variable));
        if is_unordered && !is_own && is_whole(work.site.node) && is_whole(sketch.region_of(at.node).unwrap_or(at.node))
        {
            self.report(Fault::Unawaited, variable, at, Some(work.site));
        }
    }
}

/// The number of a queue. That of the default queue can be set to any.
fn number(queue: &Option<Formula>) -> Option<i128> {
    queue.as_ref()?.as_constant().filter(|&number| number >= 0)
}

/// Whether the directive's sections start with the array, unlike the chunks of a pipeline.
fn starts_at_first(directive: &Directive, variable: VariableId) -> bool {
    let is_first = |section: &Section| {
        let first = section.extent.first.as_ref().and_then(Formula::as_constant);
        section.texts[0].is_none() || first.is_some_and(|first| first <= 1)
    };
    directive.items_of(variable).flat_map(|item| &item.sections).all(is_first)
}

pub fn is_asynchronous(directive: &Directive) -> bool {
    directive.has_clause(Tag::Nowait) || matches!(directive.queue, Some(Some(_)))
}
