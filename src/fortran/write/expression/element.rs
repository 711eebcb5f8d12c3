//! One element of an expression.

use super::reference::Reference;
use super::writer::Expressions;
use super::{call, character, intrinsic};
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::read::Class;
use crate::fortran::resolve::{Family, Scalar, Ty, Value, ValueKind};
use crate::fortran::write::cxx::{Index, Precedence, Text, literal};
use crate::source::Span;

impl Expressions<'_, '_> {
    pub fn scalar(&mut self, value: &Value) -> Result<Text> {
        if value.rank > 0 {
            return Err(invalid(value.span, "a scalar is needed here"));
        }
        self.element(value, &[])
    }

    /// `at` counts from zero in each dimension. A scalar ignores it.
    pub fn element(&mut self, value: &Value, at: &[Index]) -> Result<Text> {
        let at = if value.rank == 0 { &[] } else { at };
        if at.len() != value.rank {
            return Err(invalid(value.span, "this has the wrong number of dimensions"));
        }
        if let Some(place) = self.bindings.computed_place(value) {
            return Ok(place.element(at));
        }
        if let Some(text) = self.folded(value) {
            return Ok(text);
        }
        if value.root().is_none() || value.ty.record().is_none() {
            self.spell(value.ty, value.span)?;
        }
        match &*value.kind {
            _ if character::is_derived(value) => character::as_object(self, value, at),
            ValueKind::Binary(operator, left, right) if left.ty.is_character() => {
                let (left, right) = (character::chars(self, left, at)?, character::chars(self, right, at)?);
                Ok(left.compared(operator, &right))
            }
            // With `-fno-range-check` an integer may be too large for its kind. The least one is written so.
            &ValueKind::Literal(scalar @ Scalar::Integer(number)) if number > 1 << (8 * value.ty.kind() - 1) => {
                Ok(literal(scalar.to(value.ty).unwrap_or(scalar), value.ty))
            }
            ValueKind::Literal(scalar) => Ok(literal(*scalar, value.ty)),
            ValueKind::Paren(inner) => Ok(Text::primary(self.element(inner, at)?.within(Precedence::Postfix))),
            ValueKind::Convert(inner) => self.converted(inner, value.ty, at),
            ValueKind::Unary(operator, operand) => {
                let operand = self.element(operand, at)?;
                let text = match &**operator {
                    "+" => return Ok(operand),
                    "-" => operand.prefixed("-"),
                    _ => operand.prefixed("!"),
                };
                self.narrowed(text, value)
            }
            ValueKind::Binary(operator, left, right) => {
                let text = self.binary(operator, left, right, at)?;
                self.narrowed(text, value)
            }
            ValueKind::Intrinsic(name, family, arguments) => {
                intrinsic::intrinsic(self, *family, Reference { value, name, arguments, at })
            }
            ValueKind::Call(..) if self.resolver.is_array_function(value) => Ok(self.stored(value)?.element(at)),
            ValueKind::Call(..) => call::call(self, value, at, None),
            ValueKind::Inlined(arguments, body) => {
                arguments.iter().try_for_each(|argument| self.stored(argument).map(drop))?;
                self.element(body, at)
            }
            ValueKind::Constructor(items) => self.constructed(value, items, at),
            ValueKind::FromHost(text) => Ok(Text::primary(self.host_value(text.clone()))),
            ValueKind::Structure(_) => Ok(self.stored(value)?.element(at)),
            ValueKind::Text(_) | ValueKind::Substring(..) | ValueKind::ImpliedDo(..) | ValueKind::Procedure(_) => {
                Err(unsupported(value.span, "this value"))
            }
            ValueKind::Variable(_) | ValueKind::Component(..) | ValueKind::Part(..) | ValueKind::Subscript(..) => {
                self.designated(value, at)
            }
        }
    }

    /// Conversions of literals and inquiries are written as their results. Named constants keep their names.
    fn folded(&self, value: &Value) -> Option<Text> {
        let applies = match &*value.kind {
            ValueKind::Convert(inner) => !inner.any(&|part| part.variable().is_some()),
            ValueKind::Intrinsic(_, family, _) => *family == Family::Inquiry,
            _ => false,
        };
        let is_plain = value.rank == 0 && (4..=8).contains(&value.ty.kind());
        (applies && is_plain).then(|| Some(literal(self.resolver.fold(value)?.scalar()?, value.ty)))?
    }

    pub fn cast(&mut self, text: &Text, ty: Ty, span: Span) -> Result<Text> {
        Ok(text.prefixed(&format!("({})", self.spell(ty, span)?)))
    }

    /// C++ computes with short integers as `int`.
    pub fn narrowed(&mut self, text: Text, value: &Value) -> Result<Text> {
        let is_short = value.ty.class() == Some(Class::Integer) && value.ty.kind() < 4;
        if is_short { self.cast(&text, value.ty, value.span) } else { Ok(text) }
    }

    /// The element with exactly the C++ type of `ty`, as a template needs it.
    pub fn converted(&mut self, value: &Value, ty: Ty, at: &[Index]) -> Result<Text> {
        if let ValueKind::Literal(Scalar::Integer(bits)) = *value.kind
            && value.ty.kind() == 16
        {
            let number = Scalar::Integer(bits).to(ty).filter(|_| ty.class() == Some(Class::Integer));
            let number = number.ok_or_else(|| unsupported(value.span, "a BOZ constant for anything but an integer"))?;
            return self.cast(&literal(number, ty), ty, value.span);
        }
        let mut text = self.element(value, at)?;
        let is_exact = ty.kind() >= 4 && ty.class() != Some(Class::Logical);
        if (value.ty == ty && is_exact) || ty.class().is_none() {
            return Ok(text);
        }
        match (value.ty.class(), ty.class()) {
            (Some(Class::Complex), Some(Class::Real | Class::Integer)) => text = Text::library("real", &[text]),
            (Some(Class::Integer), Some(Class::Logical)) => text = text.binary("!=", &Text::primary("0")),
            _ => {}
        }
        self.cast(&text, ty, value.span)
    }

    /// The element for assignment to a variable of type `ty`. It leaves to C++ the conversions that the two languages
    /// share, so that updates keep the form that atomics and reductions are known by.
    pub fn assignable(&mut self, value: &Value, ty: Ty, at: &[Index]) -> Result<Text> {
        let is_boz = value.ty.kind() == 16;
        let classes = (value.ty.class(), ty.class());
        let is_shared = classes == (Some(Class::Integer), Some(Class::Real))
            || (self.bindings.is_atomic && classes == (Some(Class::Real), Some(Class::Integer)));
        if (classes.0 == classes.1 || is_shared) && !is_boz {
            return self.element(value, at);
        }
        self.converted(value, ty, at)
    }

    fn binary(&mut self, operator: &str, left: &Value, right: &Value, at: &[Index]) -> Result<Text> {
        if operator == "**" {
            let common = left.ty.common(right.ty).unwrap_or(left.ty);
            let exponent = if right.ty.class() == Some(Class::Integer) { right.ty } else { common };
            return Ok(Text::library(
                "power",
                &[self.converted(left, common, at)?, self.converted(right, exponent, at)?],
            ));
        }
        let (left, right) = (self.element(left, at)?, self.element(right, at)?);
        Ok(match operator {
            ".and." => left.binary("&&", &right),
            ".or." => left.binary("||", &right),
            ".neqv." => left.binary("^", &right),
            ".eqv." => left.binary("^", &right.prefixed("!")),
            "/=" => left.binary("!=", &right),
            _ => left.binary(operator, &right),
        })
    }

    /// An integer element, as a sum.
    pub fn index(&mut self, value: &Value, at: &[Index]) -> Result<Index> {
        call::call_once(self, value)?;
        let is_open = self.bindings.computed_place(value).is_none();
        if let Some(constant) = self.resolver.integer(value) {
            return Ok(constant.into());
        }
        let is_integer = |value: &Value| value.ty.class() == Some(Class::Integer);
        Ok(match &*value.kind {
            ValueKind::Paren(inner) if is_open => self.index(inner, at)?,
            ValueKind::Binary(operator, left, right)
                if is_open && is_integer(value) && matches!(&**operator, "+" | "-") =>
            {
                let (left, right) = (self.index(left, at)?, self.index(right, at)?);
                if &**operator == "+" { left.plus(&right) } else { left.minus(&right) }
            }
            _ => Index::of(&self.element(value, at)?, !is_open || !self.is_launch_invariant(value)),
        })
    }
}
