//! What the host can work out before it launches a region.
//!
//! A component that the host can find is hoisted: it becomes a variable of its own, so that kernels read no
//! descriptors and the plan sees plain arrays.

use super::alias::{is_reassociated_by_regions, symbol_path};
use super::function::{Function, Locals};
use crate::fortran::read::{Attribute, SymbolId};
use crate::fortran::resolve::{Family, Subscript, Value, ValueKind};

impl Function<'_> {
    /// The name that a variable has at the directive.
    pub fn visible_name(&self, symbol: SymbolId) -> Option<String> {
        let scope = self.program.scope_of[self.at];
        let uses = self.program.scopes.iter().flat_map(|scope| &scope.uses);
        let renames = uses.flat_map(|used| &used.names).map(|(local, _)| local);
        let mut names = std::iter::once(&self.program[symbol].name.text).chain(renames);
        names.find(|name| self.program.lookup(scope, name) == Some(symbol)).map(ToString::to_string)
    }

    /// Whether the launcher has the host's variable, and no construct has a copy of it.
    fn is_host_variable<T>(&self, symbol: SymbolId, locals: &Locals<T>) -> bool {
        self.site().is_some() && !locals.contains(symbol) && !self.usage.privatised.contains(&symbol)
    }

    /// Whether the parts of a variable may be found by the host.
    pub fn is_hoistable<T>(&self, root: SymbolId, locals: &Locals<T>) -> bool {
        self.is_host_variable(root, locals)
            && !self.usage.on_device.contains(&root)
            && !self.program[root].has(Attribute::Parameter)
            && self.followed_pointer(root, locals).is_none()
    }

    /// A scalar that lies in an object stays there if the region may reach it by another route.
    pub fn hoists<T>(&self, component: &Value, locals: &Locals<T>) -> bool {
        let (Some(root), Some(own)) = (component.root(), component.symbol()) else { return false };
        let is_inline_scalar = component.rank == 0 && !self.program[own].is_indirect();
        self.is_hoistable(root, locals)
            && component.is_whole()
            && !symbol_path(component)[1..].iter().any(|&part| is_reassociated_by_regions(self.program, part))
            && !(is_inline_scalar && self.usage.overlapping.contains(&root))
            && self.host_finds(component, locals)
    }

    fn host_finds<T>(&self, designator: &Value, locals: &Locals<T>) -> bool {
        designator.prefixes().all(|part| match &*part.kind {
            &ValueKind::Variable(symbol) => self.visible_name(symbol).is_some(),
            ValueKind::Component(..) => true,
            ValueKind::Subscript(_, subscripts) => subscripts
                .iter()
                .all(|own| matches!(own, Subscript::Index(index) if self.host_evaluates(index, locals))),
            _ => false,
        })
    }

    fn host_evaluates<T>(&self, subscript: &Value, locals: &Locals<T>) -> bool {
        match &*subscript.kind {
            _ if self.resolver.integer(subscript).is_some() => true,
            &ValueKind::Variable(symbol) => {
                self.is_launch_invariant(subscript, locals) && self.visible_name(symbol).is_some()
            }
            ValueKind::Paren(_) | ValueKind::Binary(..) => {
                subscript.children().into_iter().all(|own| self.host_evaluates(own, locals))
            }
            _ => false,
        }
    }

    /// Whether the host knows a value when it launches the region, and the region leaves it so.
    pub fn is_launch_invariant<T>(&self, value: &Value, locals: &Locals<T>) -> bool {
        let is_invariant = |part: &Value| self.is_launch_invariant(part, locals);
        match &*value.kind {
            _ if value.rank > 0 => false,
            ValueKind::Literal(_) | ValueKind::FromHost(_) => true,
            &ValueKind::Variable(id) if self.program[id].has(Attribute::Parameter) => true,
            &ValueKind::Variable(id) => {
                self.is_host_variable(id, locals)
                    && !self.program[id].has(Attribute::Optional)
                    && !self.usage.written.contains(&id)
                    && !self.is_mapped(id)
            }
            ValueKind::Intrinsic("size" | "lbound" | "ubound", _, arguments) => {
                let is_captured =
                    |array: &Value| array.variable().is_some_and(|id| self.site().is_some() && !locals.contains(id));
                arguments.iter().flatten().all(|own| (is_captured(own) && own.rank > 0) || is_invariant(own))
            }
            ValueKind::Paren(_)
            | ValueKind::Convert(_)
            | ValueKind::Unary(..)
            | ValueKind::Binary(..)
            | ValueKind::Intrinsic(_, Family::Elemental, _) => value.children().into_iter().all(is_invariant),
            _ => false,
        }
    }
}
