//! Variables and their parts.

use super::writer::Expressions;
use super::{overlay, storage};
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::facts::{has_vector_subscript, symbol_path};
use crate::fortran::read::{Attribute, SymbolId};
use crate::fortran::resolve::{Subscript, Value, ValueKind};
use crate::fortran::write::bindings::Binding;
use crate::fortran::write::cxx::{Dim, Index, Place, Precedence, Style, Text, fixed_dims, origin, plain};
use crate::source::Span;

impl Expressions<'_, '_> {
    /// A name is bound when it is first used.
    pub fn lookup(&mut self, symbol: SymbolId, span: Span) -> Result<Binding> {
        if let Some(known) = self.bindings.get(symbol) {
            return known.clone();
        }
        debug_assert!(self.function.may_use(symbol), "the analysis missed `{}`", self.program[symbol].name.text);
        self.bindings.outer.insert(symbol, Err(invalid(span, "this is defined by itself")));
        let binding = storage::introduce(self, symbol, span);
        self.bindings.outer.insert(symbol, binding.clone());
        binding
    }

    /// A whole variable or component. `outer` picks the element of the array that a component is taken from.
    pub fn whole(&mut self, value: &Value, outer: &[Index]) -> Result<Binding> {
        match *value.kind {
            ValueKind::Variable(symbol) => {
                match (self.lookup(symbol, value.span)?, self.function.followed_pointer(symbol, &self.bindings.locals))
                {
                    (Binding::Place(place), Some(pointer)) => {
                        overlay::pointee(self, value, pointer, place.dims).map(Binding::Place)
                    }
                    (binding, _) => Ok(binding),
                }
            }
            ValueKind::Component(..) if self.function.hoists(value, &self.bindings.locals) => {
                storage::captured(self, value)
            }
            ValueKind::Component(ref base, component) => {
                self.spell(base.ty, base.span)?;
                let object = self.element(base, outer)?;
                let is_fixed = !self.program[component].is_indirect() && !self.is_variable(base)?;
                Ok(Binding::Place(Place { is_fixed, ..self.member(&object, component, value.span)? }))
            }
            _ => Ok(Binding::Value(value.clone())),
        }
    }

    pub fn member(&mut self, object: &Text, component: SymbolId, span: Span) -> Result<Place> {
        let name = plain(&self.program[component].name.text);
        let dynamic_type = self.program[component].is_polymorphic().then(|| format!("-(long){object}.Vtable_{name}"));
        Ok(Place { dynamic_type, ..self.stored_as(component, format!("{object}.{name}"), span)? })
    }

    /// A component or a global, which `text` names as `Types::declaration` declares it.
    pub fn stored_as(&mut self, id: SymbolId, text: String, span: Span) -> Result<Place> {
        let symbol = &self.program[id];
        self.spell(self.resolver.type_of(id)?, span)?;
        if !symbol.is_indirect() {
            return Ok(Place::array(text, fixed_dims(self.resolver, id)?, Style::Nested));
        }
        let handle = Some(text.clone());
        if symbol.dimensions.is_empty() {
            let exists = Some(format!("({text} != nullptr)"));
            return Ok(Place { handle, exists, ..Place::scalar(format!("{text}[0]")) });
        }
        if symbol.is_polymorphic() {
            return Err(unsupported(span, "an array of `class` objects"));
        }
        let dim = |at: usize| {
            let [lower, upper] =
                ["lower", "upper"].map(|bound| Index::named(format!("{text}.dim[{at}].{bound}"), true));
            Dim { extent: Index::trips(&lower, &upper, &1.into()), lower }
        };
        let (dims, exists) =
            ((0..symbol.dimensions.len()).map(dim).collect(), Some(format!("({text}.data != nullptr)")));
        let style = Style::Described { is_pointer: symbol.has(Attribute::Pointer) };
        Ok(Place { exists, handle, ..Place::array(text, dims, style) })
    }

    /// The place of a whole variable or component, if it has one of its own.
    pub fn place_of(&mut self, value: &Value) -> Result<Option<Place>> {
        if value.symbol().is_none() {
            return Ok(self.bindings.computed_place(value));
        }
        match self.whole(value, &origin(value.base().map_or(0, |base| base.rank)))? {
            Binding::Place(place) => Ok(Some(place)),
            Binding::Value(inner) => self.place_of(&inner),
        }
    }

    /// The test of whether a variable or a component is allocated, associated or present, if that can be false.
    pub fn existence(&mut self, value: &Value) -> Result<Option<String>> {
        let place = if value.is_whole() { self.place_of(value)? } else { None };
        Ok(place.and_then(|place| self.test_of(place)))
    }

    pub fn test_of(&mut self, place: Place) -> Option<String> {
        self.launcher.tested.extend(place.exists.clone());
        place.exists
    }

    /// The bounds that subscripts of `array` are written against.
    pub fn dims(&mut self, array: &Value) -> Result<Vec<Dim>> {
        let named = array.variable().filter(|&symbol| self.program[symbol].has(Attribute::Parameter));
        if let Some(constant) = named {
            return fixed_dims(self.resolver, constant);
        }
        if let Some(place) = self.place_of(array)? {
            return Ok(place.dims);
        }
        Ok(self.extents(array)?.into_iter().map(Dim::of).collect())
    }

    /// The first value, the last and the step of a triplet.
    pub fn triplet(&mut self, parts: &[Option<Value>; 3], dim: &Dim) -> Result<[Index; 3]> {
        let mut given = |at: usize, usual: Index| parts[at].as_ref().map_or(Ok(usual), |part| self.index(part, &[]));
        let upper = dim.lower.plus(&dim.extent).minus(&1.into());
        Ok([given(0, dim.lower.clone())?, given(1, upper)?, given(2, 1.into())?])
    }

    /// The element of a variable or of a part of one.
    pub fn designated(&mut self, value: &Value, at: &[Index]) -> Result<Text> {
        let (array, subscripts) = match &*value.kind {
            ValueKind::Part(base, part) => {
                return Ok(Text::primary(format!("{}.{part}", self.element(base, at)?.within(Precedence::Postfix))));
            }
            ValueKind::Subscript(array, subscripts) => (array, Some(subscripts)),
            _ => (value, None),
        };
        let (outer, own) = at.split_at(array.base().map_or(0, |base| base.rank).min(at.len()));
        let offsets = match subscripts {
            Some(subscripts) => self.offsets(array, subscripts, own)?,
            None => own.to_vec(),
        };
        match self.whole(array, outer)? {
            Binding::Place(place) => Ok(place.element(&offsets)),
            Binding::Value(inner) => self.element(&inner, &offsets),
        }
    }

    pub fn offsets(&mut self, array: &Value, subscripts: &[Subscript], at: &[Index]) -> Result<Vec<Index>> {
        let (mut offsets, mut at) = (Vec::new(), at.iter().cloned());

        for (subscript, dim) in subscripts.iter().zip(self.dims(array)?) {
            let position = match subscript {
                Subscript::Index(index) if index.rank == 0 => {
                    // The text of a designator may be repeated, and a call in it must not be.
                    if index.any(&|part| matches!(*part.kind, ValueKind::Call(..))) && array.base().is_some() {
                        self.stored(index)?;
                    }
                    self.index(index, &[])?
                }
                Subscript::Index(vector) => self.index(vector, &[at.next().unwrap_or_default()])?,
                Subscript::Triplet(parts) => {
                    let [first, _, step] = self.triplet(parts, &dim)?;
                    first.plus(&step.times(&at.next().unwrap_or_default()))
                }
            };
            offsets.push(position.minus(&dim.lower));
        }
        Ok(offsets)
    }

    /// Whether `value` is memory that a procedure may be given to change.
    pub fn is_variable(&mut self, value: &Value) -> Result<bool> {
        let Some(root) = value.root().filter(|_| !has_vector_subscript(value)) else { return Ok(false) };
        if self.function.is_hoistable(root, &self.bindings.locals) && value.base().is_some() {
            return Ok(true);
        }
        let through_pointer = symbol_path(value)[1..].iter().any(|&part| self.program[part].has(Attribute::Pointer));
        match self.lookup(root, value.span)? {
            Binding::Place(place) => Ok(!place.is_fixed || through_pointer || !place.dims.is_empty()),
            Binding::Value(inner) => self.is_variable(&inner),
        }
    }

    /// Whether the elements of a variable are known to follow one another.
    pub fn is_contiguous(&mut self, value: &Value) -> Result<bool> {
        if value.rank == 0
            || value.prefixes().any(|part| part.symbol().is_some() && part.base().is_some_and(|base| base.rank > 0))
        {
            return Ok(value.rank == 0);
        }
        let ValueKind::Subscript(array, subscripts) = &*value.kind else {
            return match value.variable().and_then(|symbol| self.bindings.alias(symbol)) {
                Some(inner) => self.is_contiguous(&inner),
                None => Ok(self.place_of(value)?.is_some_and(|place| place.is_contiguous())),
            };
        };
        let partial = subscripts.iter().position(|subscript| *subscript != Subscript::Triplet([None, None, None]));
        let rest = &subscripts[partial.unwrap_or(subscripts.len())..];
        let skipped = usize::from(matches!(rest.first(), Some(Subscript::Triplet([_, _, None]))));
        Ok(rest[skipped..].iter().all(Subscript::is_scalar) && self.is_contiguous(array)?)
    }
}
