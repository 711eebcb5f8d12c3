//! Storage association: where the members of common blocks and of `equivalence` sets lie.

use super::resolver::Resolver;
use super::value::{Value, ValueKind};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::read::{Attribute, SymbolId};
use std::collections::BTreeMap;

/// Variables that lie in one piece of storage.
pub struct Overlay {
    pub offsets: BTreeMap<SymbolId, u64>,
    pub bytes: u64,
    /// How many `equivalence` sets of its scope come after its last one.
    pub later_sets: Option<usize>,
}

/// Variables, each with the distance from its start to a byte that they share.
type Tie = Vec<(SymbolId, i64)>;

impl Resolver<'_> {
    /// The one that `id` lies in.
    pub fn overlay(&self, id: SymbolId) -> Result<Overlay> {
        let (symbol, scope) = (&self.program[id], &self.program[self.program[id].scope]);
        let block = symbol.common.as_ref().and_then(|block| scope.commons.get(block)).map_or(&[][..], Vec::as_slice);
        let mut starts =
            BTreeMap::from_iter(block.iter().copied().zip(self.offsets(block)?.0.into_iter().map(|at| at as i64)));
        starts.extend(block.is_empty().then_some((id, 0)));
        let (mut sets, mut later_sets) = (Vec::from_iter(scope.equivalences.iter().rev().enumerate()), None);
        let is_placed =
            |starts: &BTreeMap<_, _>, name: &str| scope.names.get(name).is_some_and(|id| starts.contains_key(id));
        while let Some(at) = sets
            .iter()
            .position(|(_, set)| set.iter().filter_map(|item| item.root()).any(|root| is_placed(&starts, &root.text)))
        {
            let (position, set) = sets.remove(at);
            let tie = set.iter().map(|item| self.tied(&self.value(symbol.scope, item)?)).collect::<Result<Tie>>()?;
            let shared = tie.iter().find_map(|(member, distance)| Some(starts.get(member)? + distance)).unwrap_or(0);
            starts.extend(tie.into_iter().map(|(member, distance)| (member, shared - distance)));
            later_sets = Some(later_sets.map_or(position, |known: usize| known.min(position)));
        }
        let first = starts.values().copied().min().unwrap_or(0);
        let mut overlay = Overlay { offsets: BTreeMap::new(), bytes: 0, later_sets };
        for (member, offset) in starts.into_iter().map(|(member, start)| (member, start.abs_diff(first))) {
            let (bytes, alignment) = self.storage(member)?;
            if offset % alignment != 0 {
                return Err(unsupported(
                    self.program[member].name.span,
                    "a variable that `equivalence` leaves unaligned",
                ));
            }
            overlay.offsets.insert(member, offset);
            overlay.bytes = overlay.bytes.max(offset + bytes);
        }
        Ok(overlay)
    }

    /// An entry of a `Tie`.
    fn tied(&self, item: &Value) -> Result<(SymbolId, i64)> {
        let refusal = || unsupported(item.span, "this item of `equivalence`");
        let number = |value: &Value| {
            self.integer(value).and_then(|number| i32::try_from(number).ok()).map(i64::from).ok_or_else(refusal)
        };
        match &*item.kind {
            &ValueKind::Variable(id) => Ok((id, 0)),
            ValueKind::Substring(string, [first, _]) => {
                let (id, distance) = self.tied(string)?;
                Ok((id, distance + first.as_ref().map_or(Ok(1), number)? - 1))
            }
            ValueKind::Subscript(array, _) if item.rank == 0 => {
                let id = array.variable().ok_or_else(refusal)?;
                self.storage(id)?;
                let (mut distance, mut step) = (0i64, self.layout(item.ty, item.span)?.0 as i64);
                for (subscript, (lower, extent)) in
                    item.children()[1..].iter().zip(self.constant_shape(id).ok_or_else(refusal)?)
                {
                    let offset = number(subscript)?.checked_sub(lower).filter(|offset| (0..extent).contains(offset));
                    (distance, step) = (distance + offset.ok_or_else(refusal)? * step, step.saturating_mul(extent));
                }
                Ok((id, distance))
            }
            _ => Err(refusal()),
        }
    }

    /// Whether `equivalence` may give two variables a byte in common.
    pub fn are_equivalenced(&self, left: SymbolId, right: SymbolId) -> bool {
        let are_marked = [left, right].iter().all(|&id| self.program[id].has(Attribute::Equivalenced));
        // The results of a function's entries are in no set, and a common block may be declared otherwise elsewhere.
        let may_hold = |own: Overlay| {
            let range = |id| Some((*own.offsets.get(&id)?, self.storage(id).ok()?.0));
            match (range(left), range(right)) {
                (Some((start, bytes)), Some((other, more))) => start < other + more && other < start + bytes,
                _ => own.later_sets.is_none() || self.program[left].common.is_some(),
            }
        };
        left != right && are_marked && self.overlay(left).map_or(true, may_hold)
    }
}
