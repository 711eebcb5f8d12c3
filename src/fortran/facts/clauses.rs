//! What the clauses around a function's code say about each variable.

use std::collections::BTreeSet;

use super::function::{Function, Locals, Site};
use super::operands::{entries, is_data_clause};
use crate::directive::{Model, Tag};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::read::{
    Attribute, Clause, Cursor, Directive, Expr, Head, Node, NodeKind, Role, ScopeId, SymbolId, Token, TokenKind, split,
};
use crate::fortran::resolve::{Ty, Value, ValueKind};
use crate::semantics;
use crate::semantics::VariableKind;

/// How a clause that makes copies takes one of its items.
#[derive(Clone, Copy, PartialEq)]
pub enum Privatisation {
    /// It names the variable, or the run of its elements.
    Listed,
    /// Only loops use the variable, and each has its own.
    Counter,
    /// It names a new array of constant size, which can be placed in registers or in shared memory.
    NewArray,
    /// It names a new pointer, since the host's target is not needed.
    NewPointer,
    /// It names the pointer itself. The copy shares the target.
    Pointer,
    /// The copy of the pointer could only be like the original.
    SamePointer,
}

/// An item of such a clause.
pub struct PrivateItem {
    pub value: Value,
    pub root: SymbolId,
    pub how: Privatisation,
    /// Uses of the variable in the construct are not uses of the original.
    pub hides_original: bool,
}

/// A private copy that each thread must set up.
pub struct StartedCopy {
    pub value: Value,
    /// It must be given the default values of its type.
    pub has_defaults: bool,
    pub is_copied_in: bool,
}

impl Function<'_> {
    /// Whether a scalar is used where the device keeps it, rather than as a copy.
    pub fn is_mapped(&self, symbol: SymbolId) -> bool {
        let (Some(site), found) = (self.site(), &self.program[symbol]) else { return false };
        let is_openacc = |directive: &Directive| directive.model == Model::OpenAcc;
        let around = site.around.iter().filter(|around| is_openacc(around) && is_openacc(&site.directive));
        let may_change = found.has(Attribute::Target) || (self.usage.calls && self.program.is_global(symbol));
        found.is_declared()
            || found.is_indirect()
            || self.is_overlaid(symbol)
            || found.cray_pointer.is_some()
            || self.usage.on_device.contains(&symbol)
            || self.resolver.type_of(symbol).is_ok_and(Ty::is_character)
            || around.chain([&site.directive]).any(|directive| self.lists(directive, symbol, is_data_clause))
            || matches!(self.requested(VariableKind::Scalar), Some(semantics::Attribute::Map(_)))
            || (found.has(Attribute::Target) && self.maps_target_scalar(site, symbol))
            || (self.is_kernels()
                && (may_change || site.directive.has_clause(Tag::If) || site.directive.has_clause(Tag::RunOnHost))
                && self.resolver.rank_of(symbol) == Ok(0)
                && !self.usage.written.contains(&symbol))
    }

    /// OpenMP maps a scalar with the `target` attribute, where it would copy any other.
    fn maps_target_scalar(&self, Site { directive, .. }: &Site, symbol: SymbolId) -> bool {
        let attribute = semantics::implicit_attribute(&directive.outline(), &[], VariableKind::TargetScalar);
        directive.model == Model::OpenMp
            && matches!(attribute, semantics::Attribute::Map(_))
            && !self.lists(directive, symbol, semantics::makes_copies)
    }

    /// Whether one of the directive's clauses of this sort names the variable or a part of it.
    pub fn lists(&self, directive: &Directive, symbol: SymbolId, is_sort: impl Fn(Tag) -> bool) -> bool {
        let scope = self.program.scope_of[self.at];
        let clauses = directive.clauses.iter().filter(|clause| is_sort(clause.head.tag));
        let entries = clauses.flat_map(|clause| entries(self.program, scope, clause).unwrap_or_default());
        entries.filter_map(|entry| self.program.lookup(scope, &entry.root()?.text)).any(|root| root == symbol)
    }

    /// What `defaultmap` or OpenACC's `default` asks for.
    pub fn requested(&self, kind: VariableKind) -> Option<semantics::Attribute> {
        let site = self.site()?;
        let around: Vec<_> = site.around.iter().rev().map(Directive::outline).collect();
        semantics::requested_attribute(&site.directive.outline(), &around, kind)
    }

    /// Whether a data clause of the launcher names the scalar itself, rather than an item for it. A pointer that the
    /// region changes is not the variable that is mapped.
    pub fn is_named_scalar(&self, value: &Value) -> bool {
        let is_plain = |id: SymbolId| {
            !self.program[id].has(Attribute::Parameter)
                && !self.is_reassociated(id)
                && !self.usage.on_device.contains(&id)
        };
        value.rank == 0
            && value.ty.class().is_some()
            && value.variable().is_some_and(|id| self.usage.used.contains(&id) && is_plain(id))
    }

    /// The items of `shared`, or of a reduction over tasks, that the C++ clause needs.
    pub fn written_scalars(&self, scope: ScopeId, clause: &Clause) -> Result<Vec<Value>> {
        let is_kept =
            |value: &Value| value.rank == 0 && value.variable().is_some_and(|id| self.usage.written.contains(&id));
        Ok(clause.items()?.iter().filter_map(|item| self.resolver.value(scope, item).ok()).filter(is_kept).collect())
    }

    /// The variables that the region uses of those in `deviceptr`, `is_device_ptr` or `has_device_addr`.
    pub fn device_variables(&self, clause: &Clause) -> Result<Vec<Value>> {
        let scope = self.program.scope_of[self.at];
        let used = |entry: &Expr| {
            let root = self.program.lookup(scope, &entry.root()?.text)?;
            self.usage.used.contains(&root).then(|| self.resolver.whole(root, entry.span))
        };
        entries(self.program, scope, clause)?.iter().filter_map(used).collect()
    }

    pub fn is_c_address(&self, value: &Value) -> bool {
        value.rank == 0 && value.ty.record().is_some_and(|record| &*self.program[record].name.text == "c_ptr")
    }

    /// `is_root` says that the clause is on the launcher's own directive.
    pub fn private_item<T>(
        &self,
        clause: &Clause,
        mut value: Value,
        is_root: bool,
        locals: &Locals<T>,
    ) -> Result<PrivateItem> {
        let (name, tag, span) = (&clause.name, clause.head.tag, value.span);
        // A copy of the whole array serves for one of a section.
        if let (ValueKind::Subscript(array, _), Tag::Private | Tag::Firstprivate) = (&*value.kind, tag) {
            value = array.clone();
        }
        let root = value.root().filter(|_| tag == Tag::Reduction || value.variable().is_some());
        let root = root.ok_or_else(|| unsupported(span, format_args!("a part of a variable in `{name}`")))?;
        let (is_outer, is_pointer) = (!locals.contains(root), self.program[root].has(Attribute::Pointer));
        let is_host_variable = self.site().is_some() && is_outer;
        let how = match tag {
            Tag::Reduction => Privatisation::Listed,
            Tag::Private if self.followed_pointer(root, locals).is_some() || self.is_own_associate_name(root) => {
                Privatisation::Counter
            }
            Tag::Private if is_pointer && is_host_variable => Privatisation::NewPointer,
            Tag::Private | Tag::Firstprivate if is_pointer && self.is_reassociated(root) && !is_root => {
                Privatisation::Pointer
            }
            Tag::Private | Tag::Firstprivate if is_pointer => Privatisation::SamePointer,
            _ if is_pointer => return Err(unsupported(value.span, format_args!("a pointer in `{name}`"))),
            Tag::Private if is_host_variable && value.rank > 0 && self.resolver.constant_shape(root).is_some() => {
                Privatisation::NewArray
            }
            Tag::Private
                if is_outer
                    && value.rank == 0
                    && !self.usage.used.contains(&root)
                    && !self.resolver.owns_memory(value.ty) =>
            {
                Privatisation::Counter
            }
            _ => Privatisation::Listed,
        };
        let hides_original = matches!(how, Privatisation::Listed | Privatisation::Counter)
            && (tag == Tag::Private || (tag == Tag::Firstprivate && is_root));
        Ok(PrivateItem { value, root, how, hides_original })
    }

    /// The private copies of a directive that need more than their bytes.
    pub fn started_copies(&self, scope: ScopeId, directive: &Directive) -> Vec<StartedCopy> {
        let mut copies = Vec::new();
        for clause in directive.clauses.iter().filter(|own| matches!(own.head.tag, Tag::Private | Tag::Firstprivate)) {
            let is_copied_in = clause.head.tag == Tag::Firstprivate;
            let values = entries(self.program, scope, clause)
                .unwrap_or_default()
                .into_iter()
                .filter_map(|entry| self.resolver.value(scope, &entry).ok());
            for value in
                values.filter(|value| value.variable().is_some_and(|id| !self.program[id].has(Attribute::Pointer)))
            {
                let has_defaults =
                    directive.model == Model::OpenMp && !is_copied_in && self.resolver.has_defaults(value.ty);
                let is_associate_name =
                    !is_copied_in && value.variable().is_some_and(|id| self.is_own_associate_name(id));
                if has_defaults || is_associate_name || self.resolver.owns_memory(value.ty) {
                    copies.push(StartedCopy { value, has_defaults, is_copied_in });
                }
            }
        }
        copies
    }

    /// Whether device code gives the name its selector.
    pub fn is_own_associate_name(&self, id: SymbolId) -> bool {
        matches!(self.program[id].role, Role::Alias(_))
            && self.program[self.program[id].scope].statements.start > self.at
    }

    /// Leaves out of `private` the associate names for arrays of which each trip uses only its own elements. Such a copy
    /// would give the loop nothing but a whole array for each thread.
    fn spare_associate_names(&self, directive: &mut Directive, body: &[Node]) {
        let [node @ Node { kind: NodeKind::Do(Head::Counted(control), _), .. }] = body else { return };
        let (scope, mut last) = (self.program.scope_of[node.at], node.at);
        node.walk(&mut |inner| last = last.max(inner.at));
        let is_counter = |subscript: &[Token]| matches!((subscript, control.variable.name()), ([only], Some(counter)) if only.text == counter.text);
        let is_spared = |item: &[Token]| {
            let [name] = item else { return false };
            let is_own_element = |rest: &[Token]| {
                rest[0].text != name.text
                    || Cursor::new(&rest[1..])
                        .group()
                        .is_some_and(|inside| split(inside, ",").into_iter().any(is_counter))
            };
            let mut statements = self.program.statements[node.at..=last].iter().filter(|own| own.model.is_none());
            self.program.lookup(scope, &name.text).is_some_and(|id| self.is_own_associate_name(id))
                && statements.all(|own| (0..own.tokens.len()).all(|at| is_own_element(&own.tokens[at..])))
        };
        for clause in directive.clauses.iter_mut().filter(|clause| clause.head.tag == Tag::Private) {
            let Some(comma) =
                clause.tokens().first().map(|first| Token { kind: TokenKind::Operator, ..first.with_name(",") })
            else {
                continue;
            };
            let kept: Vec<_> = split(clause.tokens(), ",").into_iter().filter(|item| !is_spared(item)).collect();
            *clause = clause.with_list(&kept.join(&comma));
        }
    }

    /// The allocatable components of an object, of which a copy of it needs copies too.
    pub fn owned_parts(&self, object: &Value) -> Result<Vec<Value>> {
        let Some(record) = object.ty.record().filter(|_| self.resolver.owns_memory(object.ty)) else {
            return Ok(Vec::new());
        };
        if object.rank > 0
            || self.resolver.is_polymorphic(object)
            || self.resolver.symbol_has(object, Attribute::Allocatable) && object.base().is_some()
        {
            return Err(unsupported(
                object.span,
                "a copy of allocatable components that lie in an array, a `class` object or another allocatable component",
            ));
        }
        let mut parts = Vec::new();
        for &id in self.resolver.components(record)?.iter().filter(|&&id| !self.program[id].has(Attribute::Pointer)) {
            let part = self.resolver.member(object.clone(), id, object.span)?;
            if self.program[id].is_polymorphic() {
                return Err(unsupported(object.span, "a copy of an object with an allocatable `class` component"));
            }
            parts.extend(self.owned_parts(&part)?);
            parts.extend(self.program[id].has(Attribute::Allocatable).then_some(part));
        }
        Ok(parts)
    }

    /// Replaces `default(private)` and `default(firstprivate)` by lists. In the C++ they would miss the elements of
    /// arrays, and catch their bounds. It also drops the copies that are of no use.
    pub fn with_default_spelt_out(&self, first: usize, directive: &Directive, body: &[Node]) -> Directive {
        let mut directive = directive.clone();
        self.spare_associate_names(&mut directive, body);
        let Some(tag) = semantics::copies_by_default(&directive.outline()) else { return directive };
        let is_default = |clause: &Clause| matches!(clause.head.tag, Tag::Default(_));
        let Some(position) = directive.clauses.iter().position(is_default) else { return directive };
        let default = directive.clauses.remove(position);
        let (scope, mut last, mut seen) = (self.program.scope_of[first], first, BTreeSet::new());
        for node in body {
            node.walk(&mut |node| {
                last = last.max(node.at);
                if let NodeKind::Do(Head::Counted(control), _) = &node.kind {
                    seen.extend(control.variable.name().and_then(|name| self.program.lookup(scope, &name.text)));
                }
            });
        }
        for at in first + 1..=last {
            let tokens = &self.program.statements[at].tokens;
            for (_, token) in tokens.iter().enumerate().filter(|&(at, _)| at == 0 || &*tokens[at - 1].text != "%") {
                let found = self.program.lookup(self.program.scope_of[at], &token.text);
                let Some(id) = found.filter(|_| found == self.program.lookup(scope, &token.text)) else {
                    continue;
                };
                let symbol = &self.program[id];
                let is_variable = matches!(symbol.role, Role::Entity)
                    && !symbol.has(Attribute::Parameter)
                    && self.usage.used.contains(&id);
                let is_listed = self.lists(&directive, id, semantics::sets_sharing);
                if is_variable && !symbol.is_assumed_size() && !is_listed && seen.insert(id) {
                    let list = std::slice::from_ref(token);
                    directive.clauses.push(Clause::implied(directive.model, tag, list, default.span));
                }
            }
        }
        directive
    }
}
