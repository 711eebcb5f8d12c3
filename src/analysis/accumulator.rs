//! Scalars that a loop only combines values into, and whether the order of those updates matters.
//!
//! Floating-point sums and products count as free to reorder, as in every reduction.

use super::{Access, Analysis, Callee, Guard, Operand, Operator, TypeSource, Update, library};
use crate::preprocess::TokenRange;
use crate::syntax::{
    BinaryOp, ExprId, ExprKind, Number, NumberClass, StmtId, StmtKind, SymbolId, Type, TypeKind, UnaryOp,
};

pub struct Accumulator {
    pub operator: Operator,
    pub updates: Vec<(StmtId, Update)>,
    /// The guards under which its types let the updates be reordered, or why they do not.
    pub reordering: Result<Vec<Guard>, &'static str>,
    /// An update such as `m = m > x ? m : x` takes a NaN, and the next one forgets all that came before.
    pub takes_nan: bool,
}

/// What a value is made from.
enum Leaf {
    Number(Number),
    Complex,
    /// Only the compiler knows its type.
    Dependent(TypeSource),
    Opaque,
}

/// How a minimum or a maximum treats a NaN.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Nan {
    /// The variable keeps its value.
    Ignored,
    /// The variable takes the candidate.
    Taken,
    /// As in `fmax`, the other value wins.
    Missing,
}

const CONVERTS: &str = "each update converts its result to the variable's type";
const IS_NO_NUMBER: &str = "its operator may not commute";

impl Analysis<'_> {
    /// Says so if `body` does nothing with `variable` but reduce into it.
    pub fn accumulator(&self, body: StmtId, variable: SymbolId) -> Option<Accumulator> {
        let program = self.program;
        let (ty, effects) = (program[variable].ty.object(), self.effects_of(body));
        let is_elsewhere = |access: &Access| !program.encloses(body, access.expr);
        if ty.is_pointer()
            || ty.is_library("atomic")
            || ty.is_library("atomic_ref")
            || self.is_synchronised(body, variable)
            || effects.touching(variable).any(is_elsewhere)
        {
            return None;
        }
        let parts = match &program[body].kind {
            StmtKind::Block(items) => {
                self.items_holding(items, self.mentions_in(program[body].range, variable).iter().copied())
            }
            _ => vec![body],
        };
        let is_variable = |expr| program.variable(expr) == Some(variable);
        let parts = parts.into_iter().filter(|&part| program.exprs_in(part).any(is_variable));
        let found: Vec<_> =
            parts.map(|part| self.reduction_updates(part, is_variable, is_variable)).collect::<Option<_>>()?;
        let operator = found.first()?.0;
        found.iter().all(|(other, _)| *other == operator).then_some(())?;
        let updates: Vec<_> = found.into_iter().flat_map(|(_, updates)| updates).collect();
        let minds_nan =
            !self.semantics.has_no_nan && !program.unit.is_from_fortran() && (ty.is_float() || ty.is_unknown());
        let nans: Vec<_> = updates.iter().filter_map(|(stmt, update)| self.nan_rule(*stmt, update)).collect();
        let is_missing = minds_nan && !nans.is_empty() && nans.iter().all(|&nan| nan == Nan::Missing);
        let takes_nan = minds_nan && !is_missing && nans.iter().any(|&nan| nan != Nan::Ignored);
        let reordering = self.reordering(program[body].range, operator, &updates);
        let operator = match operator {
            Operator::Minimum if is_missing => Operator::MinimumNumber,
            Operator::Maximum if is_missing => Operator::MaximumNumber,
            other => other,
        };
        Some(Accumulator { operator, updates, reordering, takes_nan })
    }

    /// The name of the library's function, if the update is `x = min(x, y)` or the like.
    fn min_or_max_call(&self, stmt: StmtId) -> Option<(&str, &[ExprId])> {
        let program = self.program;
        let ExprKind::Call(callee, arguments) = &program[program.assignment(stmt)?.1].kind else { return None };
        Some((program.text(program[program.skip_parens(*callee)].range.end - 1), arguments))
    }

    fn nan_rule(&self, stmt: StmtId, update: &Update) -> Option<Nan> {
        let program = self.program;
        matches!(update.operator, Operator::Minimum | Operator::Maximum).then_some(())?;
        if let Some((name, arguments)) = self.min_or_max_call(stmt) {
            return Some(match () {
                () if name.starts_with('f') => Nan::Missing,
                () if program.same(arguments[0], update.target) => Nan::Ignored,
                () => Nan::Taken,
            });
        }
        let value = program.assignment(stmt).map(|(_, value)| &program[value].kind);
        let keeps_if_true =
            matches!(value, Some(&ExprKind::Conditional(_, yes, _)) if program.same(yes, update.target));
        Some(if keeps_if_true { Nan::Taken } else { Nan::Ignored })
    }

    /// For updates of one target, or of the elements of one array, in the code at `range`.
    pub(super) fn reordering(
        &self,
        range: TokenRange,
        operator: Operator,
        updates: &[(StmtId, Update)],
    ) -> Result<Vec<Guard>, &'static str> {
        let program = self.program;
        // Fortran's conversions are written out, and an update with one is not recognised.
        if program.unit.is_from_fortran() {
            return Ok(Vec::new());
        }
        let target = updates[0].1.target;
        let ty = program.type_of(target);
        let is_bit_field = self.effects(target).accesses.iter().any(|access| self.location(access).is_overlaid());
        if ty.qualifiers.volatile || is_bit_field || matches!(*ty.kind, TypeKind::Enum(_)) {
            return Err(CONVERTS);
        }
        let (mut leaves, mut may_overload) = (Vec::new(), false);
        for (stmt, update) in updates {
            self.operand_leaves(range, *stmt, update, &mut leaves);
            let is_own_operator = |expr: ExprId| {
                let is_operator =
                    matches!(program[expr].kind, ExprKind::Binary(..) | ExprKind::Assign(..) | ExprKind::Step { .. });
                let takes_target = || program.exprs_in(expr).any(|part| program.same(part, target));
                is_operator && matches!(self.callee(expr), Some(Callee::User { .. })) && takes_target()
            };
            may_overload |= program.exprs_in(*stmt).any(is_own_operator);
            let narrows = |(name, _): (&str, _)| match ty.number() {
                Some(number) if name.starts_with('f') && name.ends_with('f') => number != Number::FLOAT,
                Some(number) => name.starts_with('f') && number.bytes > 4 && !ty.is_float(),
                None => false,
            };
            if self.min_or_max_call(*stmt).is_some_and(narrows) {
                return Err(CONVERTS);
            }
        }
        let mut own = Vec::new();
        self.leaves(range, target, &mut own);
        let is_arithmetic = matches!(operator, Operator::Binary(BinaryOp::Add | BinaryOp::Mul));
        let is_logical = matches!(operator, Operator::Binary(BinaryOp::And | BinaryOp::Or));
        let target = match own.pop() {
            Some(Leaf::Number(number)) if !may_overload && (is_logical || number.class == NumberClass::Float) => {
                return Ok(Vec::new());
            }
            Some(Leaf::Complex) if !may_overload && is_arithmetic => return Ok(Vec::new()),
            Some(Leaf::Number(number)) => {
                let fits = |leaf: &Leaf| match *leaf {
                    Leaf::Number(operand) => is_exact(operator, number, operand),
                    Leaf::Dependent(_) => true,
                    Leaf::Complex | Leaf::Opaque => false,
                };
                if !leaves.iter().all(fits) {
                    return Err(CONVERTS);
                }
                if leaves.iter().all(|leaf| matches!(leaf, Leaf::Number(_))) {
                    return Ok(Vec::new());
                }
                TypeSource::Known(number.name)
            }
            Some(Leaf::Dependent(source)) => source,
            Some(Leaf::Complex | Leaf::Opaque) | None => return Err(IS_NO_NUMBER),
        };
        let mut operands = Vec::new();
        for leaf in leaves {
            let source = match leaf {
                Leaf::Number(number) => TypeSource::Known(number.name),
                Leaf::Dependent(source) => source,
                Leaf::Opaque if may_overload => TypeSource::Known("void"),
                // It suits a floating-point target, as anything does, and no integer.
                Leaf::Complex | Leaf::Opaque => TypeSource::Known("double"),
            };
            operands.extend(Some(source).filter(|source| !operands.contains(source)));
        }
        Ok(vec![Guard::Reassociates { operator, target, operands }])
    }

    fn operand_leaves(&self, range: TokenRange, stmt: StmtId, update: &Update, leaves: &mut Vec<Leaf>) {
        let program = self.program;
        match update.operand {
            Operand::One => leaves.push(Leaf::Number(Number::INT)),
            Operand::Expr(operand) => self.leaves(range, operand, leaves),
            Operand::Tail(tail) => {
                let mut end = tail.start;
                for term in program.exprs_in(stmt).filter(|&expr| tail.encloses(program[expr].range)) {
                    if program[term].range.start >= end {
                        end = program[term].range.end;
                        self.leaves(range, term, leaves);
                    }
                }
            }
        }
    }

    /// The type of `expr` is one that arithmetic on its leaves gives.
    fn leaves(&self, range: TokenRange, expr: ExprId, leaves: &mut Vec<Leaf>) {
        let (program, ty) = (self.program, self.program.type_of(expr));
        let is_inside = |symbol: SymbolId| range.contains(program[symbol].token);
        let can_be_spelt =
            |ty: &Type| !ty.deduced && ty.written.is_some_and(|name| !program.symbols_in(name).any(is_inside));
        let (array, _) = program.subscripted(expr);
        let (int, boolean) = (Some(Leaf::Number(Number::INT)), Some(Leaf::Number(Number::BOOL)));
        let is_built_in = || self.callee(expr).is_none();
        let (own, parts) = match (program.variable(array), &program[expr].kind) {
            _ if ty.number().is_some() => (ty.number().map(Leaf::Number), Vec::new()),
            _ if matches!(*ty.kind, TypeKind::Complex(_)) || ty.is_library("complex") => {
                (Some(Leaf::Complex), Vec::new())
            }
            _ if !ty.is_unknown() => (Some(Leaf::Opaque), Vec::new()),
            (Some(local), _) if is_inside(local) && !can_be_spelt(&program[local].ty) => {
                let value = program[local].initializer.filter(|_| program[local].ty.deduced && array == expr);
                let value = value.filter(|&value| !self.mentions(value, local));
                (value.is_none().then_some(Leaf::Opaque), Vec::from_iter(value))
            }
            (Some(variable), _) => (Some(Leaf::Dependent(TypeSource::Variable(variable))), Vec::new()),
            (_, &ExprKind::Paren(inner)) => (None, vec![inner]),
            (_, &ExprKind::Conditional(_, yes, no)) => (None, vec![yes, no]),
            (_, &ExprKind::Unary(UnaryOp::Plus | UnaryOp::Minus | UnaryOp::Complement, operand)) => {
                (int, vec![operand])
            }
            (_, &ExprKind::Binary(op, left, right)) if op.is_arithmetic() => (int, vec![left, right]),
            (_, ExprKind::Binary(op, ..)) if (op.is_comparison() || op.is_logical()) && is_built_in() => {
                (boolean, Vec::new())
            }
            (_, ExprKind::Unary(UnaryOp::Not, _)) if is_built_in() => (boolean, Vec::new()),
            (_, ExprKind::Literal) if !program.first_word(expr).contains(['.', '_', 'i', 'j']) => {
                let is_unsigned = program.first_word(expr).contains(['u', 'U']);
                (Some(Leaf::Number(Number::integer(8, !is_unsigned))), Vec::new())
            }
            (_, ExprKind::Cast(ty, _) | ExprKind::Construct(ty, _)) if can_be_spelt(ty) => {
                (Some(Leaf::Dependent(TypeSource::Cast(expr))), Vec::new())
            }
            (_, ExprKind::Call(_, arguments)) => match self.callee(expr) {
                Some(Callee::System(name, routine)) if routine.is_pure() => {
                    match library::number_of(program.text(name)) {
                        None if library::keeps_type(program.text(name)) && !arguments.is_empty() => {
                            (int, arguments.clone())
                        }
                        number => (Some(number.map_or(Leaf::Opaque, Leaf::Number)), Vec::new()),
                    }
                }
                _ => (Some(Leaf::Opaque), Vec::new()),
            },
            _ => (Some(Leaf::Opaque), Vec::new()),
        };
        leaves.extend(own);
        parts.into_iter().for_each(|part| self.leaves(range, part, leaves));
    }
}

/// `offramp::reorders` decides the same for types that only the compiler knows.
fn is_exact(operator: Operator, target: Number, operand: Number) -> bool {
    use NumberClass::*;
    let is_min_or_max = matches!(operator, Operator::Minimum | Operator::Maximum);
    match (target.class, operand.class) {
        (Float, _) => true,
        (_, Float) => false,
        (Bool, _) => {
            matches!(operator, Operator::Binary(BinaryOp::BitAnd | BinaryOp::BitOr))
                || (operand.class == Bool && operator != Operator::Binary(BinaryOp::Add))
        }
        (_, Bool) => true,
        // The other operators commute modulo any power of two.
        _ if !is_min_or_max => true,
        (own, other) if own == other => operand.bytes <= target.bytes,
        (Signed, _) => operand.bytes < target.bytes,
        (Unsigned, _) => operand.bytes <= target.bytes && target.bytes >= 4,
    }
}
