//! Evaluates constant expressions. What it cannot evaluate is computed on the device instead.

use super::constant::{Constant, Scalar};
use super::resolver::Resolver;
use super::ty::Ty;
use super::value::{ANY_RANK, Family, Subscript, Value, ValueKind};
use crate::fortran::read::{Attribute, Branch, Class, Expr, ScopeId, SymbolId};

const MOST_ELEMENTS: i64 = 1 << 20;

/// Each real kind with its decimal precision and range, its binary digits and its largest exponent.
const REALS: [(u8, i64, i64, i64, i64); 4] =
    [(4, 6, 37, 24, 128), (8, 15, 307, 53, 1024), (10, 18, 4931, 64, 16384), (16, 33, 4931, 113, 16384)];
/// Each integer kind with its decimal range.
const INTEGERS: [(u8, i64); 5] = [(1, 2), (2, 4), (4, 9), (8, 18), (16, 38)];

/// The values of the variables of implied do loops.
type Counters = [(SymbolId, i64)];

impl Resolver<'_> {
    pub fn integer(&self, value: &Value) -> Option<i64> {
        self.fold(value)?.scalar()?.integer()
    }

    pub fn integer_in(&self, scope: ScopeId, expr: &Expr) -> Option<i64> {
        self.integer(&self.value(scope, expr).ok()?)
    }

    pub fn fold(&self, value: &Value) -> Option<Constant> {
        self.folded(value, &[])
    }

    /// A variable's or constant's initial value, with its type and shape.
    pub fn initial_value(&self, id: SymbolId) -> Option<Constant> {
        if let Some(known) = self.constants.borrow().get(&id) {
            return known.clone();
        }
        self.constants.borrow_mut().insert(id, None);
        let given = self.fold(&self.initializer(id)?)?;
        let shape: Vec<i64> = self.constant_shape(id)?.into_iter().map(|(_, extent)| extent).collect();
        let count = shape
            .iter()
            .try_fold(1i64, |count, extent| count.checked_mul(*extent))
            .filter(|&count| count <= MOST_ELEMENTS)? as usize;
        let elements = given.scalar().map_or(given.elements, |scalar| vec![scalar; count].into());
        let constant = (elements.len() == count).then_some(Constant { shape, elements });
        self.constants.borrow_mut().insert(id, constant.clone());
        constant
    }

    /// The branches of an `if` that no constant condition rules out.
    pub fn live_branches<'b>(
        &self,
        branches: &'b [Branch<Option<Expr>>],
    ) -> impl Iterator<Item = &'b Branch<Option<Expr>>> + use<'b> {
        let truth = |branch: &Branch<Option<Expr>>| {
            let test = self.value(self.program.scope_of[branch.at], branch.test.as_ref()?).ok()?;
            let operands = match &*test.kind {
                ValueKind::Binary(operator, left, right) if &**operator == ".and." => vec![left, right],
                _ => Vec::new(),
            };
            let known = |value: &Value| {
                if let Scalar::Logical(truth) = self.fold(value)?.scalar()? { Some(truth) } else { None }
            };
            known(&test).or_else(|| operands.into_iter().filter_map(known).find(|truth| !truth))
        };
        let count =
            branches.iter().position(|branch| truth(branch) == Some(true)).map_or(branches.len(), |last| last + 1);
        branches[..count].iter().filter(|branch| truth(branch) != Some(false)).collect::<Vec<_>>().into_iter()
    }

    pub(super) fn folded(&self, value: &Value, counters: &Counters) -> Option<Constant> {
        let fold = |value: &Value| self.folded(value, counters);
        let ty = value.ty;
        match &*value.kind {
            ValueKind::Literal(scalar) => Some((*scalar).into()),
            ValueKind::Variable(symbol) => match counters.iter().rev().find(|(counter, _)| counter == symbol) {
                Some(&(_, count)) => Some(Scalar::Integer(count.into()).into()),
                None => self.program[*symbol].has(Attribute::Parameter).then(|| self.initial_value(*symbol))?,
            },
            ValueKind::Paren(inner) => fold(inner),
            ValueKind::Convert(inner) => Constant::zip(&[fold(inner)?], |operands| operands[0].to(ty)),
            ValueKind::Unary(operator, operand) => {
                Constant::zip(&[fold(operand)?], |own| Scalar::unary(operator, own[0])?.to(ty))
            }
            ValueKind::Binary(operator, left, right) => {
                let common = left.ty.common(right.ty)?;
                let right_type =
                    if &**operator == "**" && right.ty.class() == Some(Class::Integer) { right.ty } else { common };
                Constant::zip(&[fold(left)?, fold(right)?], |own| {
                    Scalar::binary(operator, own[0].to(common)?, own[1].to(right_type)?)?.to(ty)
                })
            }
            ValueKind::Subscript(base, subscripts) => self.element(base, subscripts, counters),
            ValueKind::Intrinsic(name, Family::Inquiry, arguments) => {
                self.inquiry(name, arguments)?.to(ty).map(Into::into)
            }
            ValueKind::Intrinsic("reshape", _, arguments) if arguments[2..].iter().any(Option::is_some) => None,
            ValueKind::Intrinsic(_, Family::Address, _) | ValueKind::Intrinsic("pack" | "unpack" | "transfer", ..) => {
                None
            }
            ValueKind::Intrinsic(name, _, arguments) => {
                folded_intrinsic(name, &arguments.iter().flatten().map(fold).collect::<Option<Vec<_>>>()?, ty)
            }
            ValueKind::Constructor(items) => self.joined(items, counters).map(Constant::vector),
            ValueKind::ImpliedDo(items, variable, bounds) => {
                let [first, last, step] = bounds.each_ref().map(|bound| fold(bound)?.scalar()?.integer());
                let mut elements = Vec::new();
                for trip in 0..Some(last?.checked_sub(first?)?.checked_add(step?)?.checked_div(step?)?)
                    .filter(|&trips| trips <= MOST_ELEMENTS)?
                {
                    elements.extend(self.joined(items, &[counters, &[(*variable, first? + trip * step?)]].concat())?);
                    (elements.len() as i64 <= MOST_ELEMENTS).then_some(())?;
                }
                Some(Constant::vector(elements))
            }
            _ => None,
        }
    }

    fn joined(&self, items: &[Value], counters: &Counters) -> Option<Vec<Scalar>> {
        let parts = items.iter().map(|item| Some(self.folded(item, counters)?.elements)).collect::<Option<Vec<_>>>()?;
        Some(parts.concat())
    }

    fn element(&self, base: &Value, subscripts: &[Subscript], counters: &Counters) -> Option<Constant> {
        let array = self.folded(base, counters)?;
        let mut offset = 0;
        for (subscript, (lower, extent)) in subscripts.iter().zip(self.constant_shape(base.variable()?)?).rev() {
            let Subscript::Index(index) = subscript else { return None };
            let index = self.folded(index, counters)?.scalar()?.integer()?.checked_sub(lower)?;
            offset = offset * extent + Some(index).filter(|index| (0..extent).contains(index))?;
        }
        Some((*array.elements.get(offset as usize)?).into())
    }

    fn inquiry(&self, name: &str, arguments: &[Option<Value>]) -> Option<Scalar> {
        let given = |at: usize| arguments.get(at)?.as_ref();
        let number = |at: usize| given(at).map_or(Some(0), |value| self.integer(value));
        let integer = match name {
            "selected_int_kind" => INTEGERS
                .iter()
                .find(|own| Some(own.1) >= number(0))
                .filter(|_| number(0).is_some())
                .map(|own| own.0.into())?,
            "selected_real_kind" => {
                let (precision, range) = (number(0)?, number(1)?);
                REALS.iter().find(|own| own.1 >= precision && own.2 >= range).map_or(-1, |own| own.0.into())
            }
            "size" | "lbound" | "ubound" => {
                let whole = given(0)
                    .filter(|array| array.rank != ANY_RANK && array.base().is_none_or(|base| base.rank == 0))?;
                let shape = self.constant_shape(whole.symbol()?)?;
                let Some(dimension) = given(1) else {
                    return (name == "size")
                        .then(|| Scalar::Integer(shape.iter().fold(1, |size, own| size.saturating_mul(own.1.into()))));
                };
                let &(lower, extent) = shape.get(usize::try_from(self.integer(dimension)? - 1).ok()?)?;
                let lower = if extent == 0 { 1 } else { lower };
                [("size", extent), ("lbound", lower), ("ubound", lower + extent - 1)]
                    .iter()
                    .find(|own| own.0 == name)?
                    .1
            }
            "len" => {
                if let Ty::Character(length) = given(0)?.ty {
                    length?.try_into().ok()?
                } else {
                    return None;
                }
            }
            "rank" => Some(given(0)?.rank).filter(|&rank| rank != ANY_RANK)? as i64,
            "storage_size" | "c_sizeof" | "sizeof" if self.is_polymorphic(given(0)?) => return None,
            "storage_size" => 8 * self.layout(given(0)?.ty, given(0)?.span).ok()?.0 as i64,
            "c_sizeof" | "sizeof" => {
                let count = if given(0)?.rank == 0 { 1 } else { self.inquiry("size", &arguments[..1])?.integer()? };
                count.checked_mul(self.layout(given(0)?.ty, given(0)?.span).ok()?.0 as i64)?
            }
            _ => return property(name, given(0)?.ty),
        };
        Some(Scalar::Integer(integer.into()))
    }
}

/// What an inquiry says of a type.
fn property(name: &str, ty: Ty) -> Option<Scalar> {
    let (kind, bits) = (ty.kind(), 8 * i64::from(ty.kind()));
    let real = REALS.iter().find(|own| own.0 == kind && ty.class() != Some(Class::Integer));
    let either =
        |single: f32, double: f64| (kind <= 8).then_some(Scalar::Real(if kind == 4 { single.into() } else { double }));
    let integer = match (name, real) {
        ("kind", _) => kind.into(),
        ("radix", _) => 2,
        ("huge", Some(_)) => return either(f32::MAX, f64::MAX),
        ("tiny", Some(_)) => return either(f32::MIN_POSITIVE, f64::MIN_POSITIVE),
        ("epsilon", Some(_)) => return either(f32::EPSILON, f64::EPSILON),
        ("precision", Some(real)) => real.1,
        ("range", Some(real)) => real.2,
        ("digits", Some(real)) => real.3,
        ("maxexponent", Some(real)) => real.4,
        ("minexponent", Some(real)) => 3 - real.4,
        ("huge", None) => return Some(Scalar::Integer(i128::MAX.checked_shr(u32::try_from(128 - bits).ok()?)?)),
        ("range", None) => INTEGERS.iter().find(|own| own.0 == kind)?.1,
        ("digits", None) => bits - 1,
        ("bit_size", None) => bits,
        _ => return None,
    };
    Some(Scalar::Integer(integer.into()))
}

fn folded_intrinsic(name: &str, arguments: &[Constant], ty: Ty) -> Option<Constant> {
    let combined = |operator: &str| {
        let (first, rest) = arguments[0].elements.split_first()?;
        rest.iter().try_fold(*first, |total, next| Scalar::binary(operator, total, *next)?.to(ty)).map(Into::into)
    };
    match (name, arguments) {
        ("reshape", [source, shape]) => {
            let shape = shape.elements.iter().map(|extent| extent.integer()).collect::<Option<Vec<_>>>()?;
            let count = shape.iter().try_fold(1usize, |count, &extent| count.checked_mul(extent.try_into().ok()?))?;
            Some(Constant { shape, elements: source.elements.get(..count)?.into() })
        }
        ("sum", [_]) => combined("+"),
        ("product", [_]) => combined("*"),
        ("maxval" | "minval", [_]) => combined(&name[..3]),
        _ => Constant::zip(arguments, |own| match (name, own) {
            ("merge", &[yes, no, Scalar::Logical(mask)]) => Some(if mask { yes } else { no }),
            ("cmplx", &[re, im]) => match (re.to(ty)?, im.to(ty)?) {
                (Scalar::Complex(re, _), Scalar::Complex(im, _)) => Some(Scalar::Complex(re, im)),
                _ => None,
            },
            (_, &[only]) => Scalar::unary(name, only)?.to(ty),
            (_, &[left, right]) => Scalar::binary(name, left, right)?.to(ty),
            _ => None,
        }),
    }
}
