//! From an expression as written to a typed value.

use super::constant::Scalar;
use super::resolver::Resolver;
use super::ty::Ty;
use super::value::{ANY_RANK, Family, Subscript, Value, ValueKind};
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::prescan::Token;
use crate::fortran::read::{
    Argument, Attribute, Class, Control, Expr, ExprKind, Guard, Name, Role, ScopeId, SymbolId, TypeSpec,
};
use crate::source::Span;

impl Resolver<'_> {
    pub fn value(&self, scope: ScopeId, expr: &Expr) -> Result<Value> {
        self.nested(expr.span, || self.resolve(scope, expr))
    }

    fn resolve(&self, scope: ScopeId, expr: &Expr) -> Result<Value> {
        let span = expr.span;
        match &*expr.kind {
            ExprKind::Literal(token) => self.literal(scope, token),
            ExprKind::Name(name) => self.named(scope, name),
            ExprKind::Apply(base, arguments) => self.applied(scope, base, arguments, span),
            ExprKind::Component(base, name) => self.component(self.value(scope, base)?, name, span),
            ExprKind::Unary(operator, operand) => {
                self.operation(scope, operator, vec![self.value(scope, operand)?], span)
            }
            ExprKind::Binary(operator, left, right) => {
                self.operation(scope, operator, vec![self.value(scope, left)?, self.value(scope, right)?], span)
            }
            ExprKind::Paren(inner) => {
                let inner = self.value(scope, inner)?;
                Ok(Value::new(ValueKind::Paren(inner.clone()), inner.ty, inner.rank, span))
            }
            ExprKind::Complex(re, im) => {
                let (re, im) = (self.value(scope, re)?, self.value(scope, im)?);
                let real = re.ty.common(im.ty).filter(|ty| ty.class() == Some(Class::Real));
                let ty = Ty::Number(Class::Complex, real.unwrap_or(self.default_type(Class::Real)).kind());
                Ok(Value::new(ValueKind::Intrinsic("cmplx", Family::Elemental, vec![Some(re), Some(im)]), ty, 0, span))
            }
            ExprKind::Constructor(spec, items) => {
                let ty = spec.as_ref().map(|spec| self.specified(scope, spec)).transpose()?;
                let items = self.constructor_items(scope, items, ty)?;
                let ty = ty
                    .or(items.first().map(|first| first.ty))
                    .ok_or_else(|| invalid(span, "this constructor has no type"))?;
                Ok(Value::new(ValueKind::Constructor(items), ty, 1, span))
            }
            ExprKind::Guard(selector, guard) => self.guard(scope, self.actual(scope, selector)?, guard, span),
            ExprKind::ImpliedDo(..) => Err(unsupported(span, "an implied do loop outside an array constructor")),
            ExprKind::Triplet(_) | ExprKind::Star => Err(invalid(span, "a value is needed here")),
        }
    }

    fn guard(&self, scope: ScopeId, selector: Value, guard: &Guard, span: Span) -> Result<Value> {
        let kind = match guard {
            Guard::Rank(rank) if matches!(*rank.kind, ExprKind::Star) => return Err(unsupported(span, "`rank (*)`")),
            Guard::Rank(rank) => {
                let own =
                    Value::new(ValueKind::Intrinsic("rank", Family::Inquiry, vec![Some(selector)]), Ty::INT, 0, span);
                ValueKind::Binary("==".into(), own, self.value(scope, rank)?)
            }
            Guard::Type(spec) => {
                let mold = Value::new(ValueKind::Structure(Vec::new()), self.specified(scope, spec)?, 0, span);
                let is_class = matches!(spec, TypeSpec::Derived { is_polymorphic: true, .. });
                let name = if is_class { "extends_type_of" } else { "same_type_as" };
                ValueKind::Intrinsic(name, Family::Inquiry, vec![Some(selector), Some(mold)])
            }
        };
        Ok(Value::new(kind, self.default_type(Class::Logical), 0, span))
    }

    fn literal(&self, scope: ScopeId, token: &Token) -> Result<Value> {
        let (text, span) = (&*token.text, token.span);
        let broken = || invalid(span, "cannot read this constant");
        if let Some(quote) = text.chars().next().filter(|first| matches!(first, '"' | '\'')) {
            let inside = text[1..].strip_suffix(quote).ok_or_else(broken)?;
            let text = inside.replace(&format!("{quote}{quote}"), &quote.to_string());
            return Ok(Value::new(ValueKind::Text(text.clone()), Ty::Character(Some(text.len() as u64)), 0, span));
        }
        if let Some(radix) = [("b", 2), ("o", 8), ("z", 16)].iter().find(|(letter, _)| text.starts_with(letter)) {
            let bits = u64::from_str_radix(text[1..].trim_matches(['"', '\'']), radix.1).map_err(|_| broken())?;
            return Ok(Value::new(
                ValueKind::Literal(Scalar::Integer(bits.into())),
                Ty::Number(Class::Integer, 16),
                0,
                span,
            ));
        }
        let (digits, suffix) = text.split_once('_').map_or((text, None), |(digits, suffix)| (digits, Some(suffix)));
        let class = match digits {
            ".true." | ".false." => Class::Logical,
            _ if digits.contains(['.', 'e', 'd', 'q']) => Class::Real,
            _ => Class::Integer,
        };
        let kind = match suffix {
            Some(suffix) => match suffix.parse() {
                Ok(kind) => kind,
                Err(_) => self.kind_value(
                    &self.named(scope, &Token { text: suffix.into(), spelling: suffix.into(), ..token.clone() })?,
                )?,
            },
            None if class == Class::Real && digits.contains('d') => self.program.kinds.double,
            None if digits.contains('q') => 16,
            None => self.default_type(class).kind(),
        };
        let decimal = digits.replace(['d', 'q'], "e");
        let scalar = match class {
            Class::Logical => Some(Scalar::Logical(digits == ".true.")),
            Class::Integer => digits.parse().ok().map(Scalar::Integer),
            _ if kind == 4 => decimal.parse::<f32>().ok().map(|value| Scalar::Real(value.into())),
            _ => decimal.parse().ok().map(Scalar::Real),
        };
        Ok(Value::new(ValueKind::Literal(scalar.ok_or_else(broken)?), Ty::Number(class, kind), 0, span))
    }

    fn named(&self, scope: ScopeId, name: &Token) -> Result<Value> {
        let symbol = self.program.lookup(scope, &name.text).ok_or_else(|| self.undeclared(scope, name))?;
        if let Some((_, value)) = self.substitutes.borrow().iter().rev().find(|(dummy, _)| *dummy == symbol) {
            return Ok(value.clone());
        }
        let whole = self.whole(symbol, name.span)?;
        if whole.rank == ANY_RANK {
            return Err(unsupported(name.span, "this use of an assumed-rank variable"));
        }
        Ok(whole)
    }

    pub fn whole(&self, symbol: SymbolId, span: Span) -> Result<Value> {
        let found = &self.program[symbol];
        if (found.has(Attribute::External) && !found.holds_procedure())
            || !matches!(found.role, Role::Entity | Role::Alias(_) | Role::Unreadable(_))
        {
            return Err(unsupported(span, format_args!("the procedure `{}` as a value", found.name.spelling)));
        }
        Ok(Value::new(ValueKind::Variable(symbol), self.type_of(symbol)?, self.rank_of(symbol)?, span))
    }

    /// Resolves while `substitutes` stand for dummies.
    pub fn substituted(&self, scope: ScopeId, expr: &Expr, substitutes: Vec<(SymbolId, Value)>) -> Result<Value> {
        let outer = self.substitutes.replace(substitutes);
        let value = self.value(scope, expr);
        self.substitutes.replace(outer);
        value
    }

    pub(super) fn component(&self, base: Value, name: &Token, span: Span) -> Result<Value> {
        if let (Some(Class::Complex), Some(part)) =
            (base.ty.class(), ["re", "im"].into_iter().find(|part| **part == *name.text))
        {
            let (ty, rank) = (Ty::Number(Class::Real, base.ty.kind()), base.rank);
            return Ok(Value::new(ValueKind::Part(base, part), ty, rank, span));
        }
        let missing = || invalid(name.span, format!("there is no component `{}` here", name.spelling));
        let record = base.ty.record().ok_or_else(missing)?;
        let components = self.components(record)?;
        match components.iter().find(|&&component| self.program[component].name.text == name.text) {
            Some(&component) => self.member(base, component, span),
            None if self.program[record].is_extended => {
                self.component(self.member(base, components[0], span)?, name, span)
            }
            None => Err(missing()),
        }
    }

    pub fn member(&self, base: Value, component: SymbolId, span: Span) -> Result<Value> {
        let rank = base.rank.max(self.program[component].dimensions.len());
        Ok(Value::new(ValueKind::Component(base, component), self.type_of(component)?, rank, span))
    }

    fn applied(&self, scope: ScopeId, base: &Expr, arguments: &[Argument], span: Span) -> Result<Value> {
        let array = match &*base.kind {
            ExprKind::Name(name) => {
                let is_array = |&symbol: &SymbolId| match self.program[symbol].role {
                    Role::Entity => {
                        let is_range = matches!(arguments, [only] if matches!(*only.value.kind, ExprKind::Triplet(_)));
                        !self.program[symbol].dimensions.is_empty()
                            || (is_range && self.type_of(symbol).is_ok_and(Ty::is_character))
                    }
                    Role::Alias(_) | Role::Unreadable(_) => true,
                    _ => false,
                };
                if !self.program.lookup(scope, &name.text).is_some_and(|symbol| is_array(&symbol)) {
                    return self.call(scope, base, arguments, span, true);
                }
                self.named(scope, name)?
            }
            ExprKind::Component(object, name) if self.is_bound(self.value(scope, object)?.ty, &name.text) => {
                return self.call(scope, base, arguments, span, true);
            }
            _ => self.value(scope, base)?,
        };
        let outer_rank = array.base().filter(|_| array.symbol().is_some()).map_or(0, |base| base.rank);
        let own_rank = if array.base().is_some() {
            array.symbol().map_or(0, |own| self.program[own].dimensions.len())
        } else {
            array.rank
        };
        if own_rank != arguments.len() {
            return match (array.ty, arguments) {
                (Ty::Character(_), [range]) if own_rank == 0 => self.substring(scope, array, &range.value, span),
                (Ty::Opaque, _) => Err(unsupported(span, "a call through a pointer")),
                _ => Err(invalid(span, format!("this needs {own_rank} subscripts"))),
            };
        }
        let subscripts =
            arguments.iter().map(|argument| self.subscript(scope, &argument.value)).collect::<Result<Vec<_>>>()?;
        let (ty, rank) = (array.ty, outer_rank + subscripts.iter().filter(|subscript| !subscript.is_scalar()).count());
        if outer_rank > 0 && rank > outer_rank {
            return Err(invalid(span, "only one part of a designator may be an array"));
        }
        Ok(Value::new(ValueKind::Subscript(array, subscripts), ty, rank, span))
    }

    fn substring(&self, scope: ScopeId, string: Value, range: &Expr, span: Span) -> Result<Value> {
        let Subscript::Triplet([first, last, None]) = self.subscript(scope, range)? else {
            return Err(invalid(range.span, "a substring needs `first:last`"));
        };
        let whole = if let Ty::Character(Some(length)) = string.ty { i64::try_from(length).ok() } else { None };
        let constant = |given: &Option<Value>, usual| given.as_ref().map_or(usual, |given| self.integer(given));
        let length = constant(&first, Some(1)).zip(constant(&last, whole));
        let length = length.map(|(first, last)| last.saturating_sub(first).saturating_add(1).max(0) as u64);
        let rank = string.rank;
        Ok(Value::new(ValueKind::Substring(string, [first, last]), Ty::Character(length), rank, span))
    }

    fn subscript(&self, scope: ScopeId, expr: &Expr) -> Result<Subscript> {
        let integer = |expr: &Expr, rank| match self.value(scope, expr)? {
            value if value.rank > rank => Err(invalid(expr.span, "this subscript has too many dimensions")),
            value if value.ty.class() == Some(Class::Integer) => Ok(value),
            value => Ok(value.converted(Ty::LONG)),
        };
        let ExprKind::Triplet(parts) = &*expr.kind else { return Ok(Subscript::Index(integer(expr, 1)?)) };
        let [lower, upper, stride] =
            parts.each_ref().map(|part| part.as_ref().map(|part| integer(part, 0)).transpose());
        Ok(Subscript::Triplet([lower?, upper?, stride?]))
    }

    fn operation(&self, scope: ScopeId, operator: &Name, operands: Vec<Value>, span: Span) -> Result<Value> {
        let numbers: Option<Vec<_>> = operands.iter().map(|operand| self.class_number(operand)).collect();
        let operands = numbers.filter(|_| matches!(&**operator, "==" | "/=")).unwrap_or(operands);
        let (first, last) = (&operands[0], &operands[operands.len() - 1]);
        let common = first.ty.common(last.ty);
        let is_logical = common.and_then(Ty::class) == Some(Class::Logical);
        let ty = match &**operator {
            "+" | "-" | "*" | "/" | "**" => common.filter(|_| !is_logical),
            "==" | "/=" | "<" | "<=" | ">" | ">=" => {
                let are_strings = first.ty.is_character() && last.ty.is_character();
                (are_strings || (common.is_some() && !is_logical)).then(|| self.default_type(Class::Logical))
            }
            "//" => match (first.ty, last.ty) {
                (Ty::Character(left), Ty::Character(right)) => {
                    Some(Ty::Character(left.zip(right).and_then(|(left, right)| left.checked_add(right))))
                }
                _ => None,
            },
            ".not." | ".and." | ".or." | ".eqv." | ".neqv." => common.filter(|_| is_logical),
            _ => None,
        };
        let Some(ty) = ty else {
            let defined = self.defined_operation(scope, &format!("operator({operator})"), &operands, span)?;
            return defined
                .ok_or_else(|| unsupported(span, format_args!("the operator `{operator}` on these operands")));
        };
        let rank = elemental_rank(&operands, span)?;
        let kind = match &operands[..] {
            [only] => ValueKind::Unary(operator.clone(), only.clone()),
            _ => ValueKind::Binary(operator.clone(), first.clone(), last.clone()),
        };
        Ok(Value::new(kind, ty, rank, span))
    }

    fn constructor_items(&self, scope: ScopeId, items: &[Expr], ty: Option<Ty>) -> Result<Vec<Value>> {
        let item = |item: &Expr| {
            let ExprKind::ImpliedDo(inner, control) = &*item.kind else {
                let value = self.value(scope, item)?;
                return Ok(value.clone().converted(ty.unwrap_or(value.ty)));
            };
            let (inner, (variable, bounds)) =
                (self.constructor_items(scope, inner, ty)?, self.control(scope, control)?);
            let ty = inner[0].ty;
            Ok(Value::new(ValueKind::ImpliedDo(inner, variable, bounds), ty, 1, item.span))
        };
        items.iter().map(item).collect()
    }

    /// A loop's variable, with its first value, its last and its step.
    pub fn control(&self, scope: ScopeId, control: &Control) -> Result<(SymbolId, [Value; 3])> {
        self.control_with(scope, control, &|bound| self.value(scope, bound))
    }

    /// The same, with the caller's way to resolve a bound.
    pub fn control_with(
        &self,
        scope: ScopeId,
        control: &Control,
        resolve: &dyn Fn(&Expr) -> Result<Value>,
    ) -> Result<(SymbolId, [Value; 3])> {
        let variable = self.value(scope, &control.variable)?;
        let symbol = variable.variable().filter(|_| variable.rank == 0 && variable.ty.class() == Some(Class::Integer));
        let symbol = symbol.ok_or_else(|| unsupported(variable.span, "a loop whose variable is not an integer"))?;
        let bound = |expr| {
            resolve(expr).map(|value| {
                if value.ty.class() == Some(Class::Integer) { value } else { value.converted(variable.ty) }
            })
        };
        let step = control.step.as_ref().map_or(Ok(Value::integer(1, variable.span)), bound)?;
        Ok((symbol, [bound(&control.first)?, bound(&control.last)?, step]))
    }
}

/// The rank of an operation on each element of `operands`.
pub(super) fn elemental_rank<'a>(operands: impl IntoIterator<Item = &'a Value>, span: Span) -> Result<usize> {
    operands.into_iter().try_fold(0, |rank, operand| match (rank, operand.rank) {
        (0, rank) | (rank, 0) => Ok(rank),
        (left, right) if left == right => Ok(left),
        _ => Err(invalid(span, "these arrays differ in rank")),
    })
}
