//! Initial values, from declarations and from `data` statements.

use super::resolver::Resolver;
use super::value::{Subscript, Value, ValueKind};
use crate::fortran::read::{Expr, ExprKind, ScopeId, SymbolId, Token, data_objects, parse, split};

/// No variable's `data` is followed beyond so many elements.
const MOST_ELEMENTS: usize = 1 << 20;

/// A variable, and the position of one of its elements.
type Element = (SymbolId, usize);

impl Resolver<'_> {
    /// With the variable's type. For an array it is a scalar, or has the elements in order.
    pub fn initializer(&self, id: SymbolId) -> Option<Value> {
        let (symbol, ty) = (&self.program[id], self.type_of(id).ok()?);
        if let Some(given) = &symbol.initializer {
            return Some(self.substituted(symbol.scope, given, Vec::new()).ok()?.converted(ty));
        }
        let mut elements = vec![None; self.size_of(id)?];
        for [objects, values] in &self.program[symbol.scope].data {
            if data_objects(objects).iter().any(|root| root.text == symbol.name.text) {
                let (mut targets, values) = (Vec::new(), self.data_values(symbol.scope, values)?);
                for object in split(objects, ",").into_iter().filter(|object| !object.is_empty()) {
                    self.expand(symbol.scope, &parse(object, symbol.name.span).ok()?, &[], &mut targets)?;
                }
                for ((_, position), value) in targets.into_iter().zip(values).filter(|((own, _), _)| *own == id) {
                    *elements.get_mut(position)? = Some(value.converted(ty));
                }
            }
        }
        // An element that is given no value is undefined, so any will do.
        let any = elements.iter().flatten().next()?.clone();
        let items = elements.into_iter().map(|element| element.unwrap_or_else(|| any.clone())).collect();
        Some(if symbol.dimensions.is_empty() {
            any
        } else {
            Value::new(ValueKind::Constructor(items), ty, 1, symbol.name.span)
        })
    }

    fn size_of(&self, id: SymbolId) -> Option<usize> {
        let size = self
            .constant_shape(id)?
            .iter()
            .try_fold(1usize, |size, &(_, extent)| size.checked_mul(extent.try_into().ok()?));
        size.filter(|&size| size <= MOST_ELEMENTS)
    }

    /// ((count `*`)? value),+
    fn data_values(&self, scope: ScopeId, list: &[Token]) -> Option<Vec<Value>> {
        let resolve = |tokens: &[Token]| self.value(scope, &parse(tokens, tokens.first()?.span).ok()?).ok();
        let mut values = Vec::new();
        for entry in split(list, ",") {
            let (count, value) = match split(entry, "*")[..] {
                [count, value] => (usize::try_from(self.integer(&resolve(count)?)?).ok()?, value),
                _ => (1, entry),
            };
            (values.len().saturating_add(count) <= MOST_ELEMENTS).then_some(())?;
            values.extend(std::iter::repeat_n(resolve(value)?, count));
        }
        Some(values)
    }

    /// Adds the elements that an object stands for. `counters` are those of the implied loops around it.
    fn expand(
        &self,
        scope: ScopeId,
        object: &Expr,
        counters: &[(SymbolId, i64)],
        out: &mut Vec<Element>,
    ) -> Option<()> {
        let number = |value: &Value| self.folded(value, counters)?.scalar()?.integer();
        let range = |first: i64, last: i64, step: i64| {
            let trips = last
                .checked_sub(first)?
                .checked_add(step)?
                .checked_div(step)
                .filter(|&trips| trips <= MOST_ELEMENTS as i64)?;
            Some((0..trips).map(move |trip| first + trip * step))
        };
        if let ExprKind::ImpliedDo(items, control) = &*object.kind {
            let (variable, [first, last, step]) = self.control(scope, control).ok()?;
            return range(number(&first)?, number(&last)?, number(&step)?)?.try_for_each(|count| {
                items
                    .iter()
                    .try_for_each(|item| self.expand(scope, item, &[counters, &[(variable, count)]].concat(), out))
            });
        }
        let value = self.value(scope, object).ok()?;
        let (id, positions) = match &*value.kind {
            &ValueKind::Variable(id) => (id, (0..self.size_of(id)? as i64).collect()),
            ValueKind::Subscript(array, subscripts) => {
                let (id, mut positions) = (array.variable().filter(|&id| self.size_of(id).is_some())?, vec![0]);
                for (subscript, (lower, extent)) in subscripts.iter().zip(self.constant_shape(id)?).rev() {
                    let given = |part: &Option<Value>, usual| part.as_ref().map_or(Some(usual), number);
                    let own: Vec<_> = match subscript {
                        Subscript::Index(index) => vec![number(index)?],
                        Subscript::Triplet([first, last, step]) => {
                            range(given(first, lower)?, given(last, lower + extent - 1)?, given(step, 1)?)?.collect()
                        }
                    };
                    own.iter().all(|at| (lower..lower + extent).contains(at)).then_some(())?;
                    positions = positions
                        .iter()
                        .flat_map(|outer| own.iter().map(move |at| outer * extent + at - lower))
                        .collect();
                }
                (id, positions)
            }
            _ => return None,
        };
        out.extend(positions.into_iter().map(|position: i64| (id, position as usize)));
        (out.len() <= MOST_ELEMENTS).then_some(())
    }
}
