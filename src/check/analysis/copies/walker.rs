//! The state of the walk through a procedure, and what host code does to it.

use super::finding::{Fault, Finding, Mapping, Site};
use super::state::{Copies, Newer, Presence, State};
use crate::check::analysis::mapping::overlap;
use crate::check::sketch::{Access, Directive, Form, NodeId, Part, Role, Sketch, Storage, Use, Value, VariableId};

pub struct Walker<'s> {
    pub sketch: &'s Sketch<'s>,
    /// `None` where control cannot arrive.
    pub state: Option<State>,
    /// The states at the `break` and `continue` statements of the innermost loop.
    pub breaks: Option<State>,
    pub continues: Option<State>,
    pub findings: Vec<Finding>,
    /// How many more loops may be walked a second time.
    pub repeats: usize,
}

impl Walker<'_> {
    pub fn copies(&mut self, variable: VariableId) -> Option<&mut Copies> {
        self.state.as_mut()?.get_mut(&variable)
    }

    pub fn all_copies(&mut self) -> impl Iterator<Item = (VariableId, &mut Copies)> {
        self.state.iter_mut().flatten().map(|(&variable, copies)| (variable, copies))
    }

    pub fn variables(&mut self) -> Vec<VariableId> {
        self.all_copies().map(|(variable, _)| variable).collect()
    }

    /// Nothing is known of the variable any more, not even its mappings.
    pub fn reset(&mut self, variable: VariableId) {
        self.copies(variable).into_iter().for_each(|copies| *copies = Copies::new(Presence::Unknown));
    }

    /// Neither copy counts as newer any more.
    pub fn synchronise(&mut self, variable: VariableId) {
        self.copies(variable).into_iter().for_each(|copies| copies.set(Newer::Neither));
    }

    pub fn report(&mut self, fault: Fault, variable: VariableId, at: Site, cause: Option<Site>) {
        let is_about_copies = !matches!(fault, Fault::Unawaited | Fault::NeverEntered | Fault::NeverExited);
        if self.sketch.may_be_shared(variable) && is_about_copies {
            return;
        }
        let Some(copies) = self.copies(variable) else { return };
        let (mapping, is_present) = (copies.mappings.first().copied().or(copies.former), copies.is_present());
        let skipped = copies.skipped;
        self.findings.push(Finding { fault, variable, at, cause, mapping, is_present, skipped });
    }

    pub fn forget(&mut self, concerns: impl Fn(VariableId) -> bool) {
        let sketch = self.sketch;
        self.all_copies().filter(|(variable, _)| concerns(*variable)).for_each(|(_, copies)| copies.forget(sketch));
    }

    pub fn complete_all(&mut self) {
        self.all_copies().for_each(|(_, copies)| copies.pending = None);
    }

    pub fn host_access(&mut self, id: NodeId, access: &Access) {
        let (sketch, variable) = (self.sketch, access.variable);
        let at = Site { node: id, span: sketch[id].span };
        if matches!(access.kind, Use::Opaque | Use::Escape) || (access.kind != Use::Read && access.field.is_empty()) {
            self.forget(|other| sketch.owners(other).skip(1).any(|owner| owner == variable));
        }
        let is_exposed = |(_, around): (NodeId, &Directive)| around.lists_as(variable, |role| role == Role::UseDevice);
        let Some(copies) = self.copies(variable) else { return };
        match (access.part, access.kind) {
            (Part::Handle, Use::Read) => {}
            (Part::Handle, _) if matches!(access.value, Value::Allocation { .. }) && !sketch[variable].is_resident => {
                // A mapper, or Fortran's deep copy, maps a member with its owner.
                let goes_with_owner = sketch.traits.maps_by_other_means || sketch.traits.is_fortran;
                let is_clear = sketch[variable].member.is_none() || !goes_with_owner;
                *copies = Copies::new(if is_clear { Presence::Absent } else { Presence::Unknown });
            }
            (Part::Handle, _) => *copies = Copies::new(Presence::Unknown),
            (_, Use::Free) => {
                self.check_exited(variable, Some(at));
                self.reset(variable);
            }
            (_, Use::Opaque | Use::Escape) => copies.forget(sketch),
            _ if sketch.directives_around(id).any(is_exposed) => copies.forget(sketch),
            (_, kind) => {
                if kind.reads() {
                    self.host_read(variable, at);
                }
                if let Some(copies) = self.copies(variable).filter(|_| kind.writes()) {
                    copies.set(if copies.is_present() { Newer::Host(at) } else { Newer::Neither });
                    copies.pending = None;
                }
            }
        }
    }

    pub fn host_read(&mut self, variable: VariableId, at: Site) {
        let sketch = self.sketch;
        let Some(copies) = self.copies(variable) else { return };
        let is_result = copies.skipped.is_some() || copies.is_output(sketch);
        match (copies.newer, copies.pending) {
            (Newer::Device { write, is_used }, _)
                if (is_result || !is_used) && overlap(sketch, write.node, at.node) =>
            {
                self.report(Fault::HostIsStale, variable, at, Some(write));
            }
            (Newer::Neither, Some(work)) if work.has_copy => {
                self.report(Fault::Unawaited, variable, at, Some(work.site))
            }
            _ => {}
        }
    }

    pub fn leave_procedure(&mut self) {
        let sketch = self.sketch;
        for variable in self.variables() {
            let declared = &sketch[variable];
            if declared.storage == Storage::Local && declared.member.is_none() {
                self.check_exited(variable, None);
            }
            let is_seen_outside = declared.storage == Storage::ByReference
                || (declared.storage == Storage::ByValue && declared.form == Form::Pointer);
            if let Some(copies) = self.copies(variable).filter(|copies| is_seen_outside && copies.is_presumed_absent())
                && let Newer::Device { write, is_used: false } = copies.newer
                && copies.former.and_then(|former| former.item(sketch)).is_some_and(|item| item.role.copies_in())
            {
                self.report(Fault::ResultDropped, variable, write, Some(write));
            }
        }
    }

    /// The variable's storage ends: at `end`, or else with the procedure.
    fn check_exited(&mut self, variable: VariableId, end: Option<Site>) {
        let sketch = self.sketch;
        let is_entry = |mapping: &Mapping| mapping.is_entry(sketch);
        let copies = self.copies(variable).filter(|copies| copies.outside == Presence::Absent);
        if let Some(entry) = copies.and_then(|copies| copies.mappings.iter().copied().find(is_entry)) {
            self.report(Fault::NeverExited, variable, Site { node: entry.node, span: entry.span(sketch) }, end);
        }
    }
}
