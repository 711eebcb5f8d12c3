//! The state of reading Fortran: variables, and the integer expressions that their bounds are made of.

use std::collections::HashMap;

use crate::check::sketch::builder::{Builder, Worklist, extended};
use crate::check::sketch::{Access, Extent, Form, Formula, NodeId, Part, Storage, Use, Variable, VariableId};
use crate::fortran::read::{
    self, Attribute, Class, Expr, ExprKind, Program, ScopeId, ScopeKind, SymbolId, Token, Upper,
};
use crate::fortran::resolve::{Resolver, Ty};

pub struct Reader<'p> {
    pub program: &'p Program,
    pub resolver: Resolver<'p>,
    pub out: Builder<'p>,
    pub variables: HashMap<SymbolId, VariableId>,
    pub procedures: Worklist<ScopeId>,
    /// Where each `block` starts.
    pub blocks: HashMap<ScopeId, NodeId>,
    /// That of the statement being read.
    pub scope: ScopeId,
    /// The text of the target of the update that is being read, which its other side mentions again.
    pub updated: Option<String>,
    /// `-stdpar=gpu`
    /// `None` if the flags of the real build may say otherwise.
    pub has_stdpar: Option<bool>,
    /// The labels that something jumps to.
    pub targets: Vec<u32>,
}

impl Reader<'_> {
    pub fn symbol(&self, name: &Token) -> Option<SymbolId> {
        let is_variable = |&id: &SymbolId| {
            let symbol = &self.program[id];
            matches!(symbol.role, read::Role::Entity | read::Role::Alias(_)) && !symbol.has(Attribute::External)
        };
        self.program.lookup(self.scope, &name.text).filter(is_variable)
    }

    pub fn named_variable(&mut self, expr: &Expr) -> Option<VariableId> {
        self.symbol(expr.name()?).map(|symbol| self.variable(symbol))
    }

    /// Whether `expr` is a variable or a part of one, and no call.
    pub fn is_designator(&self, expr: &Expr) -> bool {
        match &*expr.kind {
            ExprKind::Name(name) => self.symbol(name).is_some(),
            ExprKind::Component(base, _) => self.is_designator(base),
            ExprKind::Apply(base, _) => match base.name() {
                Some(name) => self.symbol(name).is_some_and(|id| {
                    let symbol = &self.program[id];
                    !symbol.dimensions.is_empty() || matches!(symbol.role, read::Role::Alias(_))
                }),
                None => self.is_designator(base) && self.resolver.value(self.scope, base).is_ok(),
            },
            _ => false,
        }
    }

    pub fn form_of(&self, id: SymbolId) -> Form {
        let symbol = &self.program[id];
        let is_opaque =
            symbol.shares_storage() || symbol.has(Attribute::DevicePointer) || symbol.has(Attribute::AssumedRank);
        match self.resolver.type_of(id) {
            _ if is_opaque || !matches!(symbol.role, read::Role::Entity) => Form::Unknown,
            _ if symbol.has(Attribute::Pointer) => Form::Pointer,
            _ if symbol.has(Attribute::Allocatable) => Form::Allocatable,
            _ if symbol.is_assumed_size() => Form::OpenArray,
            Ok(Ty::Character(_)) => Form::Unknown,
            _ if !symbol.dimensions.is_empty() => Form::Array,
            Ok(Ty::Record(_)) => Form::Record,
            _ if matches!(symbol.ty, Some(read::TypeSpec::Derived { .. })) => Form::Unknown,
            _ => Form::Scalar,
        }
    }

    fn storage_of(&self, id: SymbolId) -> Storage {
        let (program, symbol) = (self.program, &self.program[id]);
        let unit = program.unit_of(symbol.scope);
        let is_saved = symbol.has(Attribute::Save) || symbol.initializer.is_some() || program[unit].saves_all;
        let inner = program[unit].body.end..program[unit].statements.end;
        let is_named = |at: usize| program.statements[at].tokens.iter().any(|token| token.text == symbol.name.text);
        let is_seen_inside = inner.into_iter().any(|at| {
            is_named(at)
                && program.scope_of[at] != unit
                && program.lookup(program.scope_of[at], &symbol.name.text) == Some(id)
        });
        match program[unit].kind {
            ScopeKind::Module | ScopeKind::File => Storage::Global,
            _ if symbol.common.is_some() || is_seen_inside => Storage::Global,
            _ if symbol.has(Attribute::Value) => Storage::ByValue,
            _ if symbol.has(Attribute::Dummy) || program[unit].result == Some(id) => Storage::ByReference,
            ScopeKind::Procedure if is_saved => Storage::Global,
            _ => Storage::Local,
        }
    }

    pub fn variable(&mut self, id: SymbolId) -> VariableId {
        if let Some(&known) = self.variables.get(&id) {
            return known;
        }
        let symbol = &self.program[id];
        let variable = self.out.variable(Variable {
            declared_at: self.blocks.get(&symbol.scope).copied(),
            is_resident: symbol.has(Attribute::Declared) || symbol.has(Attribute::DeclaredTarget),
            is_constant: symbol.has(Attribute::Parameter),
            is_associate_name: matches!(symbol.role, read::Role::Alias(_)),
            is_target: symbol.has(Attribute::Target),
            is_real: self.resolver.type_of(id).is_ok_and(|ty| ty.class() == Some(Class::Real)),
            ..Variable::new(symbol.name.spelling.clone(), symbol.name.span, self.storage_of(id), self.form_of(id))
        });
        self.variables.insert(id, variable);
        let outer = std::mem::replace(&mut self.scope, symbol.scope);
        let extents = symbol.dimensions.iter().rev().filter(|_| !symbol.is_indirect()).map(|dimension| {
            let first = dimension.lower.as_ref().map_or(Some(Formula::constant(1)), |lower| self.formula(lower));
            let last = if let Upper::Given(upper) = &dimension.upper { self.formula(upper) } else { None };
            // Old code declares a dummy of any size as `a(1)`.
            Extent { first, last: last.filter(|last| !symbol.has(Attribute::Dummy) || last.as_constant() != Some(1)) }
        });
        self.out.variable_mut(variable).extents = extents.collect();
        self.scope = outer;
        variable
    }

    pub fn formula(&mut self, expr: &Expr) -> Option<Formula> {
        let found = match &*expr.kind {
            ExprKind::Paren(inner) => self.formula(inner)?,
            ExprKind::Unary(sign, inner) if matches!(&**sign, "+" | "-") => {
                Formula::default().plus(if &**sign == "-" { -1 } else { 1 }, &self.formula(inner)?)
            }
            ExprKind::Binary(operator, left, right) if matches!(&**operator, "+" | "-" | "*") => {
                let (left, right) = (self.formula(left)?, self.formula(right)?);
                if &**operator == "*" {
                    left.times(&right)
                } else {
                    left.plus(if &**operator == "-" { -1 } else { 1 }, &right)
                }
            }
            ExprKind::Apply(callee, _) if callee.name().is_some_and(|name| &*name.text == "omp_get_default_device") => {
                VariableId::DEFAULT_DEVICE.formula()
            }
            _ => self.operand(expr)?,
        };
        found.bounded()
    }

    fn operand(&mut self, expr: &Expr) -> Option<Formula> {
        let value = self.resolver.value(self.scope, expr).ok();
        let value = value.filter(|value| value.rank == 0 && value.ty.class() == Some(Class::Integer))?;
        if let Some(constant) = self.resolver.integer(&value) {
            return Some(Formula::constant(constant.into()));
        }
        let variable = match &*expr.kind {
            ExprKind::Component(base, name) => {
                let holder = Access::new(self.named_variable(base)?, Part::Data, Use::Read);
                self.out.member(&Access { field: extended("", &name.text), ..holder }, Form::Scalar, expr.span)
            }
            _ => self.named_variable(expr)?,
        };
        (self.out.sketch[variable].form == Form::Scalar).then(|| variable.formula())
    }
}
