//! The locality of the variables of a `do concurrent` that no specifier names.
//!
//! The standard lets a trip use one as its own if it assigns it first, and keeps a value that only one trip assigns.
//! Programs also gather totals in them. The loop is declared independent only if each of these is provided for.

use std::collections::BTreeSet;

use super::alias::{are_related, subscripts_of};
use super::function::{Function, Locality};
use crate::directive::Tag;
use crate::fortran::error::{Result, invalid};
use crate::fortran::read::{
    Attribute, Clause, Control, Expr, Head, Indices, Memory, Node, NodeKind, Role, ScopeId, ScopeKind, SymbolId,
};
use crate::fortran::resolve::{Family, Resolver, Value, ValueKind};

/// The most bytes of an array that each trip is given a copy of.
const SMALL: u64 = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Use {
    Read,
    /// An assignment that does not read what it replaces.
    Write,
    /// One that does, with the operator if it is a reduction's.
    Update(Option<&'static str>),
}

/// What a loop's body does to variables, in the order of its statements.
struct Accesses<'a> {
    resolver: &'a Resolver<'a>,
    all: Vec<(Value, Use)>,
    /// The variables of the loops inside it.
    counters: BTreeSet<SymbolId>,
}

/// `None` unless `value` combines `target` in its own type with something else.
fn operator_of(target: &Value, value: &Value) -> Option<&'static str> {
    let (operator, left, right) = match &*value.kind {
        _ if value.ty != target.ty => return None,
        ValueKind::Binary(operator, left, right) => (&**operator, left, right),
        ValueKind::Intrinsic(name, Family::Elemental, operands) => {
            (*name, operands[0].as_ref()?, operands.get(1)?.as_ref()?)
        }
        _ => return None,
    };
    let known = ["+", "*", "max", "min", ".and.", ".or.", "iand", "ior", "ieor", ".eqv.", ".neqv."];
    let family = known.into_iter().find(|own| *own == operator || (*own, operator) == ("+", "-"))?;
    let gathers = |total: &Value, term: &Value| {
        (total == target || operator_of(target, total) == Some(family)) && !term.any(&|part| part == target)
    };
    (gathers(left, right) || (operator != "-" && gathers(right, left))).then_some(family)
}

impl Accesses<'_> {
    fn value(&self, at: usize, expr: &Expr) -> Option<Value> {
        self.resolver.value(self.resolver.program.scope_of[at], expr).ok()
    }

    fn read<'e>(&mut self, at: usize, exprs: impl IntoIterator<Item = &'e Expr>) -> Option<()> {
        exprs.into_iter().try_for_each(|expr| self.value(at, expr).map(|value| self.evaluate(&value, None)))
    }

    /// `spared` is a designator whose update stands for the reads of it.
    fn evaluate(&mut self, value: &Value, spared: Option<&Value>) {
        match value.root() {
            Some(_) if Some(value) == spared => {}
            Some(_) => self.access(value, Use::Read),
            None => value.children().into_iter().for_each(|child| self.evaluate(child, spared)),
        }
    }

    fn access(&mut self, designator: &Value, kind: Use) {
        subscripts_of(designator).for_each(|subscript| self.evaluate(subscript, None));
        match designator.root().and_then(|root| self.resolver.selector(root).ok()) {
            Some(selector) if selector.root().is_none() => {}
            Some(selector) => self.access(&selector, if kind == Use::Read { kind } else { Use::Write }),
            None => self.all.push((designator.clone(), kind)),
        }
    }

    /// Every procedure here is pure, so it changes only those arguments that it says it may.
    fn call(&mut self, call: &Value) {
        let program = self.resolver.program;
        let is_input = |id: SymbolId| program[id].has(Attribute::In) || program[id].has(Attribute::Value);
        let (dummies, actuals) = match &*call.kind {
            ValueKind::Call(callee, actuals) => {
                (callee.interface().map_or(&[][..], |own| &program[own].dummies), actuals.clone())
            }
            _ => (&[][..], call.children().into_iter().cloned().map(Some).collect()),
        };
        for (position, actual) in actuals.iter().enumerate().filter_map(|(at, actual)| Some((at, actual.as_ref()?))) {
            if actual.root().is_some() && !dummies.get(position).copied().is_some_and(is_input) {
                self.access(actual, Use::Write);
            }
            self.evaluate(actual, None);
        }
    }

    fn assign(&mut self, at: usize, target: &Expr, value: &Expr) -> Option<()> {
        let (target, value) = (self.value(at, target)?, self.value(at, value)?);
        let is_update = value.any(&|part| *part == target);
        self.evaluate(&value, Some(&target));
        self.access(&target, if is_update { Use::Update(operator_of(&target, &value)) } else { Use::Write });
        Some(())
    }

    fn count<'c>(&mut self, at: usize, controls: impl IntoIterator<Item = &'c Control>) -> Option<()> {
        for control in controls {
            self.counters.extend(self.value(at, &control.variable)?.variable());
            self.read(at, control.bounds())?;
        }
        Some(())
    }

    /// `None` if a statement is not understood.
    fn nodes(&mut self, nodes: &[Node]) -> Option<()> {
        nodes.iter().try_for_each(|node| {
            self.node(node)?;
            node.bodies().into_iter().try_for_each(|body| self.nodes(body))
        })
    }

    fn node(&mut self, &Node { at, ref kind, .. }: &Node) -> Option<()> {
        let (program, scope) = (self.resolver.program, self.resolver.program.scope_of[at]);
        match kind {
            NodeKind::Assign(target, value) => self.assign(at, target, value),
            NodeKind::Call(callee) => self.resolver.subroutine_call(scope, callee).ok().map(|call| self.call(&call)),
            NodeKind::If(branches) | NodeKind::Where(branches) => {
                branches.iter().try_for_each(|branch| self.read(branch.at, &branch.test))
            }
            NodeKind::Do(Head::Counted(control), _) => self.count(at, [control]),
            NodeKind::Do(Head::Concurrent(indices), _) | NodeKind::Forall(indices, _) => {
                self.count(at, &indices.controls).and_then(|()| self.read(at, &indices.mask))
            }
            NodeKind::Do(Head::While(value), _)
            | NodeKind::Select(value, _)
            | NodeKind::ComputedGoto(_, value)
            | NodeKind::ArithmeticIf(value, _) => self.read(at, [value]),
            NodeKind::Print(_, _, items) => self.read(at, items),
            NodeKind::Scoped(_) => program[scope].names.values().try_for_each(|&id| match &program[id].role {
                Role::Alias(_) => self.resolver.selector(id).ok().map(|selector| self.evaluate(&selector, None)),
                _ => Some(()),
            }),
            // Only a trip's own can be allocated. What a pointer points to may be changed through it.
            NodeKind::Memory(Memory::Allocate(_) | Memory::Deallocate(_) | Memory::Nullify(_), _) => Some(()),
            NodeKind::Memory(Memory::Point(_, target), _) => self.value(at, target).map(|target| {
                self.access(&target, Use::Write);
                self.access(&target, Use::Read);
            }),
            NodeKind::Continue
            | NodeKind::Do(Head::Forever, _)
            | NodeKind::Exit(_)
            | NodeKind::Cycle(_)
            | NodeKind::Goto(_)
            | NodeKind::Return
            | NodeKind::Stop(_)
            | NodeKind::Directive(..) => Some(()),
            NodeKind::Refused(_) => None,
        }
    }

    fn of(&self, root: SymbolId) -> impl Iterator<Item = &(Value, Use)> {
        self.all.iter().filter(move |(value, _)| value.root() == Some(root))
    }

    fn is_written_first(&self, root: SymbolId) -> bool {
        self.of(root).next().is_some_and(|(_, kind)| *kind == Use::Write)
    }

    fn is_changed(&self, root: SymbolId) -> bool {
        self.of(root).any(|(_, kind)| *kind != Use::Read)
    }

    /// Whether it is `index`, give or take what no trip changes.
    fn follows(&self, subscript: &Value, index: SymbolId, indices: &[SymbolId]) -> bool {
        let varies = |part: &Value| {
            part.variable()
                .is_some_and(|id| indices.contains(&id) || self.counters.contains(&id) || self.is_changed(id))
        };
        match &*subscript.kind {
            ValueKind::Paren(inner) => self.follows(inner, index, indices),
            ValueKind::Binary(operator, left, right) if matches!(&**operator, "+" | "-") => {
                [(left, right), (right, left)]
                    .into_iter()
                    .any(|(own, other)| self.follows(own, index, indices) && !other.any(&varies))
            }
            _ => subscript.variable() == Some(index),
        }
    }

    /// Whether two trips may have an element of an array or a structure in common. A trip that reads an element first
    /// is the only one to assign it, or the program is at fault; but a total in a fixed place is a common fault.
    fn may_overlap_across_trips(&self, root: SymbolId, indices: &[SymbolId]) -> bool {
        let moves = |part: &Value| part.variable().is_some_and(|id| indices.contains(&id) || self.is_changed(id));
        let scalar_subscripts = |designator: &Value| -> Vec<Value> {
            let lists = designator.prefixes().filter_map(|part| match &*part.kind {
                ValueKind::Subscript(_, own) => Some(own),
                _ => None,
            });
            lists.flatten().filter(|own| own.is_scalar()).map(|own| own.values()[0].clone()).collect()
        };
        self.of(root).any(|(target, kind)| match kind {
            Use::Read => false,
            Use::Update(_) => !subscripts_of(target).any(|subscript| {
                subscript.any(&|part| moves(part) || part.variable().is_some_and(|id| self.counters.contains(&id)))
            }),
            Use::Write => {
                let subscripts = scalar_subscripts(target);
                let is_own =
                    indices.iter().all(|&index| subscripts.iter().any(|own| self.follows(own, index, indices)));
                !is_own && self.of(root).any(|(other, kind)| *kind != Use::Write && are_related(target, other))
            }
        })
    }
}

/// For the loop that starts at the statement `at`.
pub fn unspecified_locality(function: &Function, at: usize, header: &Indices, body: &[Node]) -> Result<Locality> {
    let Function { resolver, program, liveness, .. } = function;
    let mut accesses = Accesses { resolver, all: Vec::new(), counters: BTreeSet::new() };
    let needs_proof = accesses.read(at, &header.mask).and_then(|()| accesses.nodes(body)).is_none();
    let mut locality = Locality { needs_proof, ..Locality::default() };
    let root_of = |expr: &Expr| accesses.value(at, expr)?.root();
    let indices: Vec<_> = header.controls.iter().filter_map(|control| root_of(&control.variable)).collect();
    let specifiers = |root| {
        let names =
            move |clause: &&Clause| clause.items().unwrap_or_default().iter().any(|item| root_of(item) == Some(root));
        header.locality.iter().filter(names).map(|clause| clause.head.tag)
    };
    let changed: BTreeSet<_> =
        accesses.all.iter().filter(|(_, kind)| *kind != Use::Read).filter_map(|(value, _)| value.root()).collect();
    for root in changed {
        let (symbol, whole) = (&program[root], resolver.whole(root, program.statements[at].span())?);
        let is_of_trip =
            program[symbol.scope].kind == ScopeKind::Construct && program[symbol.scope].statements.start > at;
        let is_number = whole.rank == 0 && whole.ty.class().is_some() && !symbol.is_indirect();
        let is_live_out = || liveness.is_live_after(at, root);
        match () {
            () if is_number && specifiers(root).any(|tag| tag == Tag::Shared) => locality.kept.push(whole),
            () if is_of_trip || specifiers(root).next().is_some() => {}
            () if is_number => match reduction_of(&accesses, root, &whole) {
                Some(operator) => locality.totals.push((operator, whole)),
                None => {
                    let is_read = accesses.of(root).any(|(_, kind)| *kind != Use::Write);
                    let is_passed = function.usage.written_by_calls.iter().any(|(_, id)| *id == root);
                    locality.needs_proof |=
                        is_read && (is_live_out() || (!is_passed && liveness.is_live_into(body, root)));
                    locality.kept.extend(is_live_out().then_some(whole));
                }
            },
            () if !accesses.may_overlap_across_trips(root, &indices) => {}
            () if is_small(resolver, root) && accesses.is_written_first(root) && !is_live_out() => {
                locality.copied.push(whole)
            }
            () => locality.needs_proof = true,
        }
    }
    Ok(locality)
}

/// The operator, if every access to the scalar is an update with the same one.
fn reduction_of(accesses: &Accesses, root: SymbolId, whole: &Value) -> Option<&'static str> {
    let Use::Update(operator) = accesses.of(root).next()?.1 else { return None };
    operator.filter(|_| accesses.of(root).all(|(value, kind)| value == whole && *kind == Use::Update(operator)))
}

fn is_small(resolver: &Resolver, id: SymbolId) -> bool {
    let is_plain =
        !resolver.program[id].is_indirect() && resolver.type_of(id).is_ok_and(|ty| !resolver.owns_memory(ty));
    is_plain && resolver.storage(id).is_ok_and(|(bytes, _)| bytes <= SMALL)
}

/// A variable of which each trip has its own.
pub struct TripCopy {
    pub value: Value,
    pub variable: SymbolId,
    /// It starts as the original is.
    pub is_copied_in: bool,
}

/// Those that `local` and `local_init` name, then those that no specifier does.
pub fn trip_copies(
    resolver: &Resolver,
    scope: ScopeId,
    header: &Indices,
    locality: &Locality,
) -> Result<Vec<TripCopy>> {
    let copy = |value: Value, is_copied_in| {
        let variable = value.variable().ok_or_else(|| invalid(value.span, "a variable is needed here"))?;
        Ok(TripCopy { value, variable, is_copied_in })
    };
    let mut copies = Vec::new();
    for clause in header.locality.iter().filter(|clause| matches!(clause.head.tag, Tag::Private | Tag::Firstprivate)) {
        for item in clause.items()? {
            copies.push(copy(resolver.value(scope, &item)?, clause.head.tag == Tag::Firstprivate));
        }
    }
    copies.into_iter().chain(locality.copied.iter().map(|value| copy(value.clone(), true))).collect()
}
