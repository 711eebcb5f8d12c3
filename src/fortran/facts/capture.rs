//! How a region takes each variable from the host: by value or by reference, and with which implicit data attribute.

use super::alias::{are_related, is_addressable, may_overlap, origin_of};
use super::function::{Function, Site};
use super::operands::is_data_clause;
use crate::directive::{DataAction, Model, Modifier, Tag, unlisted};
use crate::fortran::error::Result;
use crate::fortran::read::{Attribute, Clause, Expr, SymbolId};
use crate::fortran::resolve::Value;
use crate::semantics;
use crate::semantics::VariableKind;

pub struct Transfer {
    /// A scalar is bound to the host's, rather than copied.
    pub is_reference: bool,
    pub is_written: bool,
    /// Another capture may overlap it.
    pub is_aliased: bool,
    /// Nothing else in the region reaches its storage.
    pub is_separate: bool,
    /// `None` if it is a copy, or only copies of it are used, or the C++ directive names it.
    pub implicit: Option<Implicit>,

    /// It lacks a clause that `default(none)` demands, and is passed as a value.
    pub is_unlisted: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Implicit {
    /// It is on the device already.
    DevicePointer,
    Firstprivate,
    /// A clause of the directive maps all of it.
    Listed,
    /// With `is_listed`, a clause of the directive may map a part of it.
    Map {
        action: DataAction,
        is_listed: bool,
    },
}

impl Function<'_> {
    /// `captures` are all that the region has.
    pub fn transfer(&self, value: &Value, root: SymbolId, captures: &[Value]) -> Result<Transfer> {
        let (resolver, facts, origin) = (self.resolver, &self.facts, origin_of(self.resolver, value));
        let others = || captures.iter().filter(|other| *other != value);
        let is_related = |other: &Value| are_related(&origin, &origin_of(resolver, other));
        let overlaps = |other: &Value| may_overlap(resolver, value, other);
        let (is_written, is_aliased) = (facts.writes.iter().any(is_related), others().any(overlaps));
        let is_mapped = value.rank > 0 || value.base().is_some() || value.ty.class().is_none() || self.is_mapped(root);
        let has_only_copies = self.usage.used.contains(&root) && !facts.shared.contains(&root);
        let is_shared = !(has_only_copies || (value.base().is_none() && facts.named.contains(&root)));
        let is_addressable = is_addressable(resolver, value);
        let may_be_pointed_at = self.usage.follows_pointers && is_addressable;
        let is_changed = is_written
            || self.is_reached_by_calls(value, false)
            || (is_addressable && self.usage.calls)
            || (may_be_pointed_at && facts.writes.iter().any(overlaps));
        let site = self.site().filter(|_| is_mapped && is_shared);
        let is_value = self.kind_of(value) == VariableKind::Scalar && !(is_written && self.is_live_out(root));
        let is_unlisted = self.lacks_clause(value, root);
        if is_unlisted && !is_value {
            return Err(unlisted(&self.program[root].name.spelling, value.span));
        }
        Ok(Transfer {
            is_unlisted,
            is_reference: is_mapped
                || (is_written && (self.is_live_out(root) || (self.is_kernels() && others().any(is_related)))),
            is_written,
            is_aliased,
            is_separate: !(is_aliased
                || self.usage.has_raw_addresses
                || may_be_pointed_at
                || self.is_reached_by_calls(value, is_written)),
            implicit: site.map(|site| self.implicit(site, value, root, is_changed)),
        })
    }

    /// Whether a procedure may use the variable by a route of its own, while one of the two changes it.
    fn is_reached_by_calls(&self, value: &Value, is_written: bool) -> bool {
        let (effects, Some(root)) = (&self.usage.effects, origin_of(self.resolver, value).root()) else { return true };
        let in_common = |&other: &SymbolId| {
            self.program[root].common.is_some() && self.program[other].common == self.program[root].common
        };
        let may_point_at = |&other: &SymbolId| {
            self.program[root].has(Attribute::Pointer) && self.program[other].has(Attribute::Target)
        };
        let is_reached = effects.globals.iter().any(|other| {
            *other == root || self.resolver.are_equivalenced(root, *other) || in_common(other) || may_point_at(other)
        }) || (effects.is_unknown
            && (self.program.is_global(root) || is_addressable(self.resolver, value)));
        is_reached && (is_written || effects.is_impure)
    }

    fn kind_of(&self, value: &Value) -> VariableKind {
        match value.root().map(|root| &self.program[root]) {
            Some(root) if root.has(Attribute::Pointer) => VariableKind::FortranPointer,
            Some(root) if root.has(Attribute::Allocatable) => VariableKind::Allocatable,
            _ if value.rank == 0 && value.base().is_none() && value.ty.class().is_some() => VariableKind::Scalar,
            _ => VariableKind::Aggregate,
        }
    }

    fn lacks_clause(&self, value: &Value, root: SymbolId) -> bool {
        let is_demanded = self.requested(self.kind_of(value)) == Some(semantics::Attribute::MustBeListed);
        let Some(site) = self.site().filter(|_| is_demanded) else { return false };
        let around = site.around.iter().filter(|_| site.directive.model == Model::OpenAcc);
        let has_clause =
            around.chain([&site.directive]).any(|directive| self.lists(directive, root, |tag| tag != Tag::If));
        !has_clause && !self.program[root].is_declared() && self.facts.shared.contains(&root)
    }

    fn implicit(&self, site: &Site, value: &Value, root: SymbolId, is_changed: bool) -> Implicit {
        let is_around = |wanted| site.around.iter().any(|around| self.lists(around, root, |tag| tag == wanted));
        if self.program[root].has(Attribute::DevicePointer)
            || is_around(Tag::DevicePointer)
            || is_around(Tag::UseDeviceAddress)
        {
            return Implicit::DevicePointer;
        }
        let is_listed = self.lists(&site.directive, root, is_data_clause);
        if is_listed && value.base().is_none() && value.ty.record().is_none() {
            return Implicit::Listed;
        }
        let demands =
            |clause: &&Clause| clause.head.tag == Tag::Data(DataAction::Present) || clause.head.has(Modifier::Present);
        let is_whole =
            |entry: &Expr| self.resolver.value(self.program.scope_of[self.at], entry).is_ok_and(|own| own == *value);
        if site
            .directive
            .clauses
            .iter()
            .filter(demands)
            .any(|clause| clause.items().unwrap_or_default().iter().any(is_whole))
        {
            return Implicit::Map { action: DataAction::Present, is_listed };
        }
        let (kind, may_be_absent) = (self.kind_of(value), is_around(Tag::Data(DataAction::NoCreate)));
        let is_member = value.base().is_some() && value.rank == 0;
        let is_openacc_scalar = site.directive.model == Model::OpenAcc && value.rank == 0 && value.ty.class().is_some();
        let may_be_required = !is_member && !is_openacc_scalar && self.facts.beyond_bounds.contains(value);
        let action =
            match self.requested(kind).filter(|_| !is_listed && !may_be_absent && !self.program[root].is_declared()) {
                Some(semantics::Attribute::Map(action)) if action != DataAction::Present || may_be_required => action,
                Some(semantics::Attribute::Firstprivate) if kind != VariableKind::FortranPointer => {
                    return Implicit::Firstprivate;
                }
                _ if may_be_absent
                    && value.rank > 0
                    && value.base().is_none()
                    && site.directive.model == Model::OpenAcc =>
                {
                    DataAction::NoCreate
                }
                _ if is_changed => DataAction::ToFrom,
                _ => DataAction::To,
            };
        Implicit::Map { action, is_listed }
    }
}
