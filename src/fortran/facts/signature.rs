//! The calling convention of device procedures, and their side effects.

use std::collections::BTreeSet;

use super::linkage::{link_name, module_of};
use crate::directive::Construct;
use crate::fortran::error::{Result, unsupported};
use crate::fortran::read::{Attribute, Dimension, Program, ScopeId, ScopeKind, SymbolId, Upper};
use crate::fortran::resolve::{ANY_RANK, Resolver, Ty, Value};

#[derive(Clone, Copy, PartialEq)]
pub enum Passing {
    Value,
    Reference,
    /// To the first element, or null for an absent argument.
    Pointer,
    /// A pointer to the characters, then their number.
    String,
    /// An array with its extents and strides, then its lower bounds if the callee does not choose them.
    View {
        rank: usize,
        has_bounds: bool,
    },
    /// A view of the greatest rank, then the rank that it has.
    AnyRank,
    /// The address of its thunk.
    Procedure,
}

#[derive(Clone)]
pub struct Parameter {
    pub passing: Passing,
    pub ty: Ty,
    pub is_written: bool,
    /// Threads may update it together, with atomics or in turns.
    pub may_be_shared: bool,
    /// Another name may change it during the call.
    pub is_aliased: bool,
    /// The tag of its dynamic type follows it.
    pub is_polymorphic: bool,
}

impl Parameter {
    /// One of which only the type is known.
    pub fn by_address(ty: Ty) -> Self {
        Self {
            passing: Passing::Pointer,
            ty,
            is_written: true,
            may_be_shared: true,
            is_aliased: false,
            is_polymorphic: false,
        }
    }

    fn procedure() -> Self {
        Self { passing: Passing::Procedure, is_written: false, ..Self::by_address(Ty::Opaque) }
    }
}

/// How a procedure is called. For one that other files can call, its interface alone settles that.
#[derive(Clone)]
pub struct Signature {
    pub name: String,
    pub parameters: Vec<Parameter>,
    /// The variables that an internal procedure takes from its host. A recursive call cannot know them.
    pub hosted: Option<Vec<(SymbolId, Parameter)>>,
    pub effects: SideEffects,
}

/// What code uses other than through its arguments.
#[derive(Clone, Default, PartialEq)]
pub struct SideEffects {
    /// Module variables and members of common blocks.
    pub globals: BTreeSet<SymbolId>,
    /// It may use any of them, and any target.
    pub is_unknown: bool,
    /// It may change them too.
    pub is_impure: bool,
    pub prints: bool,
}

impl SideEffects {
    pub fn add(&mut self, other: &Self) {
        self.globals.extend(&other.globals);
        self.is_unknown |= other.is_unknown;
        self.is_impure |= other.is_impure;
        self.prints |= other.prints;
    }

    fn unknown(is_impure: bool) -> Self {
        Self { is_unknown: true, is_impure, ..Self::default() }
    }
}

impl Signature {
    /// From the arguments of one call.
    pub fn without_interface(name: String, call: &Value) -> Result<Self> {
        let parameter = |actual: &Value| match actual.ty {
            Ty::Character(_) => Err(unsupported(actual.span, "a string for a procedure with no interface")),
            Ty::Opaque => Ok(Parameter::procedure()),
            ty => Ok(Parameter::by_address(ty)),
        };
        let parameters = call.children().into_iter().map(parameter).collect::<Result<_>>()?;
        Ok(Self { name, parameters, hosted: Some(Vec::new()), effects: SideEffects::unknown(true) })
    }
}

/// Chooses how arguments are passed.
pub struct Convention<'a> {
    resolver: &'a Resolver<'a>,
    program: &'a Program,
    /// A procedure of this file has an atomic or a critical construct.
    procedures_synchronise: bool,
}

impl<'a> Convention<'a> {
    pub fn new(resolver: &'a Resolver<'a>) -> Self {
        let program = resolver.program;
        let synchronises = |at: usize| {
            program
                .directive(at)
                .is_some_and(|own| matches!(own.constructs[0], Construct::Atomic | Construct::Critical))
                && program[program.unit_of(program.scope_of[at])].kind == ScopeKind::Procedure
        };
        Self { resolver, program, procedures_synchronise: (0..program.own_statements).any(synchronises) }
    }

    /// What the declarations alone say of a procedure.
    pub fn declared(&self, procedure: ScopeId) -> Result<Signature> {
        let is_seen_whole = module_of(self.program, procedure).is_some() || self.program.is_internal(procedure);
        self.signature(procedure, is_seen_whole && self.program[procedure].binding.is_none())
    }

    /// How every procedure with this interface is called where the caller does not know which it is.
    pub fn uniform(&self, interface: ScopeId) -> Result<Signature> {
        let mut signature = self.signature(interface, false)?;
        signature.parameters.iter_mut().for_each(|parameter| parameter.may_be_shared = true);
        Ok(Signature { hosted: Some(Vec::new()), ..signature })
    }

    fn signature(&self, procedure: ScopeId, may_copy: bool) -> Result<Signature> {
        let (unit, is_internal) = (&self.program[procedure], self.program.is_internal(procedure));
        Ok(Signature {
            name: link_name(self.program, procedure),
            parameters: unit.dummies.iter().map(|&dummy| self.dummy(dummy, may_copy)).collect::<Result<_>>()?,
            hosted: (!is_internal).then(Vec::new),
            effects: SideEffects::unknown(!unit.is_pure),
        })
    }

    /// Whether a procedure may change `dummy` in an atomic or a critical construct.
    fn may_synchronise(&self, dummy: SymbolId) -> bool {
        let symbol = &self.program[dummy];
        let is_visible = self.program[symbol.scope].kind != ScopeKind::Interface && self.program.is_own(symbol.scope);
        !symbol.has(Attribute::Out) && (!is_visible || self.procedures_synchronise)
    }

    /// `may_copy` says that every caller knows the dummy's intent.
    fn dummy(&self, id: SymbolId, may_copy: bool) -> Result<Parameter> {
        let (symbol, ty) = (&self.program[id], self.resolver.type_of(id)?);
        let rank = symbol.dimensions.len();
        let is_optional = symbol.has(Attribute::Optional);
        if symbol.holds_procedure() && !symbol.has(Attribute::Pointer) {
            return Ok(Parameter::procedure());
        }
        let is_any_rank = symbol.has(Attribute::AssumedRank);
        if symbol.has(Attribute::External)
            || (symbol.has(Attribute::Value) && ((is_optional && ty.class().is_none()) || symbol.is_polymorphic()))
            || (symbol.is_polymorphic() && (rank > 0 || is_any_rank))
            || (is_any_rank && symbol.is_indirect())
        {
            return Err(unsupported(symbol.name.span, format_args!("the dummy argument `{}`", symbol.name.spelling)));
        }
        let is_unchanged =
            (symbol.has(Attribute::In) && !symbol.has(Attribute::Pointer)) || symbol.has(Attribute::Value);
        let passing = match symbol.dimensions.first() {
            Some(Dimension { upper: Upper::Deferred, .. }) => Passing::View { rank, has_bounds: symbol.is_indirect() },
            Some(_) => Passing::Pointer,
            None if is_any_rank => Passing::AnyRank,
            None if ty == Ty::Character(None) && !symbol.has(Attribute::Value) => Passing::String,
            None if ty.is_character() && !symbol.has(Attribute::Value) => Passing::Pointer,
            None if is_optional || symbol.is_indirect() => Passing::Pointer,
            None if symbol.has(Attribute::Value) => Passing::Value,
            None if may_copy && is_unchanged && ty.class().is_some() && !symbol.has(Attribute::Target) => {
                Passing::Value
            }
            None => Passing::Reference,
        };
        Ok(Parameter {
            passing,
            ty,
            is_written: !is_unchanged && passing != Passing::Value,
            may_be_shared: self.may_synchronise(id),
            is_aliased: symbol.has(Attribute::Target),
            is_polymorphic: symbol.is_polymorphic(),
        })
    }

    /// For a variable that an internal procedure takes from its host.
    pub fn hosted(&self, symbol: SymbolId, is_written: bool) -> Result<Parameter> {
        let (ty, rank, found) = (self.resolver.type_of(symbol)?, self.resolver.rank_of(symbol)?, &self.program[symbol]);

        let is_aliased = found.has(Attribute::Target) || found.shares_storage();
        let passing = match rank {
            _ if found.holds_procedure() => return Ok(Parameter::procedure()),
            ANY_RANK => Passing::AnyRank,
            0 if ty == Ty::Character(None) => Passing::String,
            0 if found.has(Attribute::Optional) || found.is_indirect() => Passing::Pointer,
            0 if !is_written && ty.class().is_some() && !is_aliased => Passing::Value,
            0 => Passing::Reference,
            _ => Passing::View { rank, has_bounds: true },
        };
        Ok(Parameter {
            passing,
            ty,
            is_written,
            may_be_shared: self.may_synchronise(symbol),
            is_aliased,
            is_polymorphic: self.resolver.is_class(symbol),
        })
    }
}
