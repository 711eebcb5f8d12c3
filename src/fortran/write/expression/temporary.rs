//! The parts of expressions that are computed into temporaries.

use super::dimension::dim_argument;
use super::reference::Reference;
use super::writer::Expressions;
use super::{call, character, packing, reduce};
use crate::fortran::error::Result;
use crate::fortran::facts::subscripts_of;
use crate::fortran::read::SymbolId;
use crate::fortran::resolve::{Family, Ty, Value, ValueKind};
use crate::fortran::write::cxx::{Dim, Index, Place, Style, Text};
use crate::fortran::write::globals::constant_array;
use crate::source::Span;

/// The most elements that a temporary at the top of a `kernels` construct has without memory from the launcher.
const SHORT: i64 = 64;

impl Expressions<'_, '_> {
    /// Whether a temporary of so many elements comes from the launcher, so that several kernels can share it.
    pub fn takes_scratch(&self, count: &Index) -> bool {
        let is_top = self.function.is_kernels() && !self.nest.user.is_in_loop && !self.nest.is_generated;
        is_top && !count.varies && count.constant().is_none_or(|count| count > SHORT)
    }

    /// Storage that lasts for the statement.
    pub fn temporary(&mut self, base: &str, ty: Ty, extents: &[Index], span: Span) -> Result<Place> {
        let (name, element, count) = (self.body.fresh(base), self.spell(ty, span)?, Index::product(extents));
        match count.constant() {
            _ if extents.is_empty() => self.body.declare(format!("{element} {name};")),
            _ if self.takes_scratch(&count) => self.launcher.scratch(&name, &element, &count),
            Some(count) => self.body.declare(format!("{element} {name}[{}];", count.max(1))),
            None => {
                // Where threads cannot share it, one does all of the statement.
                self.nest.is_in_order |= count.varies || self.nest.workshare.is_none();
                self.body.declare(format!("{element} {name}[{}];", count.plus(&1.into())));
            }
        }
        Ok(Place::array(name, extents.iter().map(|extent| Dim::of(extent.clamped())).collect(), Style::Flat))
    }

    /// Computes all of `value` now. Its later uses in the statement read the result.
    pub fn stored(&mut self, value: &Value) -> Result<Place> {
        if let Some(place) = self.bindings.computed_place(value) {
            return Ok(place);
        }
        let place = match (&*value.kind, self.resolver.fold(value).filter(|_| value.rank > 0)) {
            (_, Some(constant)) => constant_array(self.file, "values", &constant, value.ty, self.body.at, value.span)?,
            (ValueKind::Intrinsic(name @ ("maxloc" | "minloc" | "findloc"), _, arguments), _)
                if dim_argument(name, arguments).is_none() =>
            {
                reduce::reduction(self, Reference { value, name, arguments, at: &[] })?;
                return self.stored(value);
            }
            (ValueKind::Intrinsic(name, Family::Reducing, _), _) if value.rank == 0 => match self.scalar(value)? {
                total if reduce::ends_in_accumulator(name) => Place::scalar(total.text),
                total => self.named("total", value.ty, &total, value.span)?,
            },
            (ValueKind::Intrinsic(name @ ("pack" | "unpack"), _, arguments), _) => {
                packing::stored(self, Reference { value, name, arguments, at: &[] })?
            }
            _ if value.is_variable_length() => character::stored_string(self, value)?,
            (ValueKind::Structure(parts), _) => self.structure(value, parts)?,
            _ if value.rank == 0 => {
                let text = self.scalar(value)?;
                self.named("value", value.ty, &text, value.span)?
            }
            _ => self.stored_array(value)?,
        };
        self.bindings.computed.push((value.clone(), place.clone()));
        Ok(place)
    }

    /// A new scalar that starts as `text`.
    pub fn named(&mut self, base: &str, ty: Ty, text: &Text, span: Span) -> Result<Place> {
        let (name, spelt) = (self.body.fresh(base), self.spell(ty, span)?);
        self.body.declare(format!("{spelt} {name} = {text};"));
        Ok(Place::scalar(name))
    }

    fn stored_array(&mut self, value: &Value) -> Result<Place> {
        let is_filled_whole =
            self.resolver.is_array_function(value) || matches!(*value.kind, ValueKind::Constructor(_));
        if !is_filled_whole {
            self.prepare(value, None)?;
        }
        let extents = self.extents(value)?;
        let place = self.temporary("values", value.ty, &extents, value.span)?;
        match &*value.kind {
            ValueKind::Constructor(items) => self.fill(&place, items, Index::default())?,
            _ if is_filled_whole => {
                let call = call::call(self, value, &[], Some(&place))?;
                self.line(format!("{call};"));
            }
            _ => self.copy_into(&place, value, None)?,
        }
        Ok(place)
    }

    /// `value` must have been prepared.
    pub fn copy_into(&mut self, place: &Place, value: &Value, mask: Option<&Value>) -> Result<()> {
        self.for_each(&place.extents(), "", |writer, at| {
            writer.under_mask(mask, at, |writer| {
                let element = writer.element(value, at)?;
                writer.line(format!("{} = {element};", place.element(at)));
                Ok(())
            })
        })
    }

    fn structure(&mut self, value: &Value, parts: &[Value]) -> Result<Place> {
        let place = self.temporary("value", value.ty, &[], value.span)?;
        let components = value.ty.record().map_or(&[][..], |record| &self.program[record].components);
        for (&component, part) in components.iter().zip(parts) {
            let member = self.member(&place.element(&[]), component, part.span)?;
            self.prepare(part, None)?;
            self.copy_into(&member, part, None)?;
        }
        Ok(place)
    }

    fn fill(&mut self, place: &Place, items: &[Value], mut next: Index) -> Result<()> {
        for item in items {
            let length = Index::product(&self.extents(item)?);
            if let ValueKind::ImpliedDo(inner, variable, bounds) = &*item.kind {
                let [first, last, step] = self.loop_indices(bounds)?;
                self.for_each(&[Index::trips(&first, &last, &step)], "", |writer, trip| {
                    writer.bind_counter(*variable, &first.plus(&step.times(&trip[0])))?;
                    let start = next.plus(&writer.length(inner)?.times(&trip[0]));
                    writer.fill(place, inner, start)
                })?;
            } else {
                self.prepare(item, None)?;
                let extents = self.extents(item)?;
                self.for_each(&extents, "", |writer, at| {
                    let element = writer.element(item, at)?;
                    writer.line(format!("{} = {element};", place.element(&[next.plus(&Index::linear(at, &extents))])));
                    Ok(())
                })?;
            }
            next = next.plus(&length);
        }
        Ok(())
    }

    /// Declares the variable of an implied do loop or a `forall`, until the scope ends.
    pub fn bind_counter(&mut self, variable: SymbolId, value: &Index) -> Result<()> {
        let symbol = &self.program[variable];
        let place = self.named(&symbol.name.text, self.resolver.type_of(variable)?, &value.text(), symbol.name.span)?;
        self.bindings.bind(variable, place.fixed());
        Ok(())
    }

    /// An element of an array constructor. A single implied do loop needs no temporary.
    pub fn constructed(&mut self, value: &Value, items: &[Value], at: &[Index]) -> Result<Text> {
        let Some((item, variable, bounds)) = sole_loop(items) else { return Ok(self.stored(value)?.element(at)) };
        let [first, _, step] = self.loop_indices(bounds)?;
        self.scoped(|writer| {
            writer.bind_counter(variable, &first.plus(&step.times(&at[0])))?;
            writer.element(item, &[])
        })
    }

    /// Computes the parts of an array expression that must not be computed again for each element. `target` is what
    /// the statement assigns to.
    pub fn prepare(&mut self, value: &Value, target: Option<&Value>) -> Result<()> {
        let is_costly = |part: &Value| {
            matches!(
                *part.kind,
                ValueKind::Call(..)
                    | ValueKind::Structure(_)
                    | ValueKind::Intrinsic(_, Family::Reducing, _)
                    | ValueKind::Intrinsic("pack", ..)
            )
        };
        let is_whole = match &*value.kind {
            _ if self.bindings.computed_place(value).is_some() => return Ok(()),
            ValueKind::Intrinsic(_, Family::Inquiry, _) => return Ok(()),
            _ if value.rank == 0 => {
                value.any(&is_costly) || target.is_some_and(|target| self.conflicts(target, value, false))
            }
            ValueKind::Constructor(items) if sole_loop(items).is_some() => return Ok(()),
            ValueKind::Constructor(_) | ValueKind::Intrinsic("pack" | "unpack", ..) => true,
            ValueKind::Intrinsic("transfer", ..) => return self.stored(value.children()[0]).map(drop),
            ValueKind::Intrinsic("reshape", _, arguments) if arguments[2].is_some() => {
                arguments.iter().step_by(2).flatten().try_for_each(|part| self.stored(part).map(drop))?;
                false
            }
            ValueKind::Intrinsic(name, Family::Reducing, arguments) => {
                name.ends_with("loc") && dim_argument(name, arguments).is_none()
            }
            _ => self.resolver.is_array_function(value),
        };
        match value.root() {
            _ if is_whole => self.stored(value).map(drop),
            Some(_) => self.prepare_subscripts(value, target),
            None if value.rank == 0 => Ok(()),
            None => value.children().into_iter().try_for_each(|child| self.prepare(child, target)),
        }
    }

    pub fn prepare_subscripts(&mut self, designator: &Value, target: Option<&Value>) -> Result<()> {
        subscripts_of(designator).try_for_each(|subscript| self.prepare(subscript, target))
    }
}

fn sole_loop(items: &[Value]) -> Option<(&Value, SymbolId, &[Value; 3])> {
    let [only] = items else { return None };
    let ValueKind::ImpliedDo(inner, variable, bounds) = &*only.kind else { return None };
    matches!(&inner[..], [item] if item.rank == 0).then(|| (&inner[0], *variable, bounds))
}
