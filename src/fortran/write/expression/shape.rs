//! The extents of array expressions.

use super::dimension::{Along, dim_argument};
use super::rearranged;
use super::reference::Reference;
use super::writer::Expressions;
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::facts::{result_bounds, shape_operand};
use crate::fortran::read::Attribute;
use crate::fortran::resolve::{ANY_RANK, Family, Subscript, Value, ValueKind};
use crate::fortran::write::bindings::Binding;
use crate::fortran::write::cxx::{Index, Place, fixed_dims};

impl Expressions<'_, '_> {
    /// An extent may be negative, which means zero.
    pub fn extents(&mut self, value: &Value) -> Result<Vec<Index>> {
        let resolver = self.resolver;
        if let Some(place) = self.bindings.computed_place(value).or((value.rank == 0).then(Place::default)) {
            return Ok(place.extents());
        }
        let parts = value.prefixes().filter(|part| !matches!(*part.kind, ValueKind::Subscript(..)));
        if let Some(base) = parts.filter_map(Value::base).find(|base| base.rank > 0) {
            return self.extents(base);
        }
        match &*value.kind {
            ValueKind::Variable(symbol) if self.program[*symbol].has(Attribute::Parameter) => {
                Ok(fixed_dims(self.resolver, *symbol)?.into_iter().map(|dim| dim.extent).collect())
            }
            ValueKind::Variable(_) | ValueKind::Component(..) => match self.whole(value, &[])? {
                Binding::Place(place) => Ok(place.extents()),
                Binding::Value(inner) => self.extents(&inner),
            },
            ValueKind::Subscript(array, subscripts) => {
                let mut extents = Vec::new();
                for (subscript, dim) in subscripts.iter().zip(self.dims(array)?) {
                    match subscript {
                        Subscript::Index(index) => extents.extend(self.extents(index)?),
                        Subscript::Triplet([None, None, None]) => extents.push(dim.extent),
                        Subscript::Triplet(parts) => {
                            let [first, last, step] = self.triplet(parts, &dim)?;
                            extents.push(Index::trips(&first, &last, &step));
                        }
                    }
                }
                Ok(extents)
            }
            ValueKind::Constructor(items) => Ok(vec![self.length(items)?]),
            ValueKind::ImpliedDo(items, variable, bounds) => {
                let depends = |item: &Value| item.rank > 0 && item.any(&|part| part.variable() == Some(*variable));
                let inner = self.scoped(|writer| {
                    writer.bindings.bind(*variable, Place::scalar("Unknown"));
                    writer.length(items)
                })?;
                if items.iter().any(depends) && inner.depends_on("Unknown") {
                    return Err(unsupported(value.span, "an implied do loop whose trips differ in length"));
                }
                let [first, last, step] = self.loop_indices(bounds)?;
                Ok(vec![Index::trips(&first, &last, &step).clamped().times(&inner)])
            }
            ValueKind::Call(..) if self.resolver.is_array_function(value) => {
                let extent = |[lower, upper]: &[Value; 2]| {
                    Ok(Index::trips(&self.index(lower, &[])?, &self.index(upper, &[])?, &1.into()))
                };
                result_bounds(resolver, value)?.iter().map(extent).collect()
            }
            ValueKind::Intrinsic(name, Family::Rearranging, arguments) => {
                rearranged::extents(self, Reference { value, name, arguments, at: &[] })
            }
            ValueKind::Intrinsic(name, family, arguments) if *family != Family::Elemental => {
                self.intrinsic_extents(Reference { value, name, arguments, at: &[] })
            }
            _ => self.extents(
                shape_operand(resolver, value)
                    .ok_or_else(|| invalid(value.span, "cannot work out the shape of this"))?,
            ),
        }
    }

    pub fn loop_indices(&mut self, [first, last, step]: &[Value; 3]) -> Result<[Index; 3]> {
        Ok([self.index(first, &[])?, self.index(last, &[])?, self.index(step, &[])?])
    }

    pub fn length(&mut self, items: &[Value]) -> Result<Index> {
        items.iter().try_fold(Index::default(), |length, item| Ok(length.plus(&Index::product(&self.extents(item)?))))
    }

    fn intrinsic_extents(&mut self, call @ Reference { name, arguments, .. }: Reference) -> Result<Vec<Index>> {
        if call.required(0)?.rank == ANY_RANK {
            return Err(unsupported(call.value.span, format_args!("`{name}` of an assumed-rank variable")));
        }
        let rank = Index::from(call.required(0)?.rank as i64);
        if matches!(name, "lbound" | "ubound" | "shape") {
            return Ok(vec![rank]);
        }
        let mut extents = self.extents(call.required(0)?)?;
        match name {
            "matmul" => {
                extents.pop();
                extents.extend(self.extents(call.required(1)?)?.into_iter().skip(1));
            }
            _ => match dim_argument(name, arguments) {
                Some(dim) => extents = Along::new(self, Some(dim), extents.len())?.others(&extents),
                None => extents = vec![rank],
            },
        }
        Ok(extents)
    }

    /// An element of a short list of integers.
    pub fn listed(&mut self, list: &Value, at: i64) -> Result<Index> {
        let constant = self.resolver.fold(list).and_then(|constant| constant.elements.get(at as usize)?.integer());
        match (constant, &*list.kind) {
            (Some(constant), _) => Ok(constant.into()),
            (None, ValueKind::Constructor(items)) if items.iter().all(|item| item.rank == 0) => {
                self.index(&items[at as usize], &[])
            }
            _ => self.index(list, &[at.into()]),
        }
    }
}
