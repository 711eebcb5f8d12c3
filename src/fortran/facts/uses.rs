//! Records the definitions and uses in expressions: what they read, write, capture and call.

use std::rc::Rc;

use super::alias::is_reassociated_by_regions;
use super::bounds;
use super::function::{Facts, Function, Locals, Usage};
use super::operands::{result_bounds, shape_operand};
use super::signature::{Parameter, Signature};
use crate::directive::{Construct, Tag};
use crate::fortran::error::Result;
use crate::fortran::read::{Attribute, Dimension, Expr, ExprKind, Program, ScopeId, Shape, Symbol, SymbolId, TypeSpec};
use crate::fortran::resolve::{Callee, Family, Subscript, Ty, Value, ValueKind};

/// Gives the signature of a callee, which may take an analysis of its own.
pub type Callees<'a> = dyn Fn(&Callee, &Value) -> Result<Rc<Signature>> + 'a;

pub struct Uses<'a> {
    /// With the `Usage` of the round before.
    pub function: &'a Function<'a>,
    callees: &'a Callees<'a>,
    pub usage: Usage,
    pub facts: Facts,
    /// The statement that is being visited.
    pub at: usize,
    /// An associate name for a variable has its selector.
    pub locals: Locals<Option<Value>>,
    /// The variables that a clause has given copies here.
    pub private: Vec<SymbolId>,
    /// The pointers that have surely been assigned.
    pub assigned: Vec<SymbolId>,
    /// The induction variables of the loops around, each after its loop.
    pub counters: Vec<(usize, SymbolId)>,
    /// The parallel loops around, innermost last.
    pub parallel: Vec<usize>,
    /// How many calls have been visited.
    pub calls: usize,
    /// It is visiting a loop bound that the region does not change.
    pub is_in_fixed_bound: bool,
}

impl<'a> Uses<'a> {
    pub fn new(function: &'a Function<'a>, callees: &'a Callees<'a>) -> Self {
        let (usage, facts, at, locals) =
            (Usage::clone(&function.usage), Facts::default(), function.at, Locals::default());
        let (private, assigned, counters, parallel) = Default::default();
        Self {
            function,
            callees,
            usage,
            facts,
            at,
            locals,
            private,
            assigned,
            counters,
            parallel,
            calls: 0,
            is_in_fixed_bound: false,
        }
    }

    pub fn scope(&self) -> ScopeId {
        self.function.program.scope_of[self.at]
    }

    /// The analysis goes on past a problem, so that the writers can report all that they meet.
    pub fn checked<T>(&mut self, outcome: Result<T>) -> Option<T> {
        outcome.map_err(|problem| self.facts.problem.get_or_insert(problem)).ok()
    }

    pub fn resolve(&mut self, expr: &Expr) -> Option<Value> {
        self.checked(self.function.resolver.value(self.scope(), expr))
    }

    pub fn read_all<'e>(&mut self, exprs: impl IntoIterator<Item = &'e Expr>) {
        for expr in exprs {
            match &*expr.kind {
                ExprKind::Triplet(_) => self.read_all(expr.children()),
                _ => self.resolve(expr).iter().for_each(|value| self.read(value)),
            }
        }
    }

    pub fn declare(&mut self, symbol: SymbolId) {
        self.locals.0.push((symbol, None));
    }

    pub fn mention(&mut self, symbol: SymbolId) {
        let Function { resolver, program, usage: known, .. } = self.function;
        self.usage.used_in.insert((self.parallel.last().copied(), symbol));
        if known.reassociated.contains(&symbol) && !(self.assigned.contains(&symbol) && known.labels.is_empty()) {
            self.usage.live_in.insert(symbol);
        }
        if let Some(selector) = self.locals.get(symbol).cloned() {
            return selector.iter().for_each(|selector| self.read(selector));
        }
        self.usage.used.insert(symbol);
        if let Some(pointer) = self.function.followed_pointer(symbol, &self.locals) {
            (self.usage.follows_pointers, self.usage.has_raw_addresses) = (true, true);
            return self.mention(pointer);
        }
        self.facts.shared.extend((!self.private.contains(&symbol)).then_some(symbol));
        if self.function.site().is_some()
            && !program[symbol].has(Attribute::Parameter)
            && !program[symbol].holds_procedure()
        {
            resolver.whole(symbol, program[symbol].name.span).iter().for_each(|whole| self.capture(whole));
        }
    }

    pub fn capture(&mut self, value: &Value) {
        if !self.facts.captures.contains(value) {
            self.facts.captures.push(value.clone());
        }
        if !self.is_in_fixed_bound && !self.facts.beyond_bounds.contains(value) {
            self.facts.beyond_bounds.push(value.clone());
        }
    }

    /// A whole variable or component.
    pub fn locate(&mut self, value: &Value) {
        match *value.kind {
            ValueKind::Variable(symbol) => self.mention(symbol),
            ValueKind::Component(..) if self.function.hoists(value, &self.locals) => {
                self.facts.shared.extend(value.root());
                self.capture(value);
            }
            ValueKind::Component(ref base, component) => {
                self.usage.follows_pointers |= self.function.program[component].has(Attribute::Pointer);
                self.read(base);
            }
            _ => self.read(value),
        }
    }

    /// Evaluates a value, or finds the address of a designator.
    pub fn read(&mut self, value: &Value) {
        let (resolver, mut parts) = (self.function.resolver, value.children());
        let has_effects = |part: &Value| {
            matches!(*part.kind, ValueKind::Inlined(..)) || (part.rank == 0 && resolver.is_impure_call(part))
        };
        match &*value.kind {
            ValueKind::Variable(_) | ValueKind::Component(..) => return self.locate(value),
            ValueKind::Subscript(_, subscripts) => {
                if let Some(Subscript::Index(leftmost)) = subscripts.first() {
                    let is_in_it = |own: &&(usize, SymbolId)| leftmost.any(&|part| part.variable() == Some(own.1));
                    self.usage.coalescing.extend(self.counters.iter().filter(is_in_it));
                }
                self.read(parts[0]);
                for subscript in subscripts {
                    match subscript {
                        Subscript::Index(index) => self.read(index),
                        Subscript::Triplet(parts) => parts.iter().flatten().for_each(|part| bounds::read(self, part)),
                    }
                }
                return;
            }
            // In a subscript such a call is made even if only the type or the shape of its value is asked for.
            ValueKind::Intrinsic(_, Family::Inquiry, _) if value.any(&has_effects) => {}
            ValueKind::Intrinsic(_, Family::Inquiry, _) if value.rank == 0 && resolver.fold(value).is_some() => return,
            ValueKind::Intrinsic("size" | "shape" | "lbound" | "ubound", ..) => self.read_shape(parts.remove(0)),
            ValueKind::Intrinsic("transfer", ..) => drop(parts.remove(1)),
            ValueKind::Intrinsic("loc", ..) => {
                self.usage.has_raw_addresses = true;
                self.write(parts[0]);
            }
            &ValueKind::Procedure(procedure) => {
                let signature = (self.callees)(&Callee::Known(procedure), value);
                self.checked(signature).iter().for_each(|own| self.usage.effects.add(&own.effects));
            }
            ValueKind::Intrinsic("c_loc", ..) => self.write(parts[0]),
            ValueKind::Structure(parts) if !parts.is_empty() => self.initialise(value.ty),
            ValueKind::Call(callee, actuals) => {
                let outcome = self.call(value, callee, actuals);
                self.checked(outcome);
            }
            ValueKind::ImpliedDo(items, variable, bounds) => {
                bounds.iter().for_each(|bound| self.read(bound));
                self.declare(*variable);
                items.iter().for_each(|item| self.read(item));
                return drop(self.locals.0.pop());
            }
            _ => {}
        }
        parts.into_iter().for_each(|part| self.read(part));
    }

    /// Finds the extents of an array, and none of its elements.
    fn read_shape(&mut self, value: &Value) {
        match &*value.kind {
            _ if value.rank == 0 => {}
            ValueKind::Subscript(array, subscripts) if array.base().is_none_or(|base| base.rank == 0) => {
                self.locate(array);
                for subscript in subscripts {
                    match subscript {
                        Subscript::Index(index) => self.read_shape(index),
                        Subscript::Triplet(parts) => parts.iter().flatten().for_each(|part| bounds::read(self, part)),
                    }
                }
            }
            _ if self.function.resolver.is_array_function(value) => self.read_result_bounds(value),
            ValueKind::Paren(_)
            | ValueKind::Convert(_)
            | ValueKind::Unary(..)
            | ValueKind::Binary(..)
            | ValueKind::Call(..)
            | ValueKind::Intrinsic(_, Family::Elemental, _) => {
                shape_operand(self.function.resolver, value).into_iter().for_each(|operand| self.read_shape(operand))
            }
            _ => match value.base().filter(|base| base.rank > 0) {
                Some(base) => self.read_shape(base),
                None => self.read(value),
            },
        }
    }

    fn read_result_bounds(&mut self, call: &Value) {
        let bounds = self.checked(result_bounds(self.function.resolver, call));
        bounds.iter().flatten().flatten().for_each(|bound| self.read(bound));
    }

    /// It is seen through associate names.
    pub fn write(&mut self, target: &Value) {
        if let Some(selector) = target.root().and_then(|root| self.locals.get(root)?.clone()) {
            return self.write(&selector);
        }
        self.usage.written.extend(target.root());
        self.facts.writes.push(target.clone());
    }

    fn call(&mut self, call: &Value, callee: &Callee, actuals: &[Option<Value>]) -> Result<()> {
        let resolver = self.function.resolver;
        let signature = (self.callees)(&resolver.variant_of(callee, self.at)?, call)?;
        (self.usage.calls, self.calls) = (true, self.calls + 1);
        self.usage.effects.add(&signature.effects);
        if let &Callee::Held(holder, _) = callee {
            self.mention(holder);
        }
        if resolver.is_array_function(call) {
            self.read_result_bounds(call);
        }
        for (parameter, actual) in signature.parameters.iter().zip(actuals) {
            actual.iter().for_each(|actual| self.pass(parameter, actual));
        }
        for (symbol, parameter) in signature.hosted.iter().flatten() {
            self.pass(parameter, &resolver.whole(*symbol, call.span)?);
            self.mention(*symbol);
        }
        Ok(())
    }

    fn pass(&mut self, parameter: &Parameter, actual: &Value) {
        if parameter.is_written && actual.root().is_some() {
            self.write(actual);
            let scalar = actual
                .variable()
                .filter(|_| actual.rank == 0 && actual.ty.class().is_some() && !parameter.may_be_shared);
            self.usage.written_by_calls.extend(scalar.map(|id| (self.parallel.last().copied(), id)));
        }
    }

    /// Gives a pointer or an allocatable another target.
    pub fn reassociate(&mut self, value: &Value) {
        let (program, Some(id)) = (self.function.program, value.symbol()) else { return };
        self.usage.reassociated.insert(id);
        self.assigned.extend(program[id].has(Attribute::Pointer).then_some(id));
        if value.base().is_some() && is_reassociated_by_regions(program, id) {
            self.write(value);
        }
        self.locate(value);
    }

    /// Gives a new object the default values of its type.
    pub fn initialise(&mut self, ty: Ty) {
        self.usage.follows_pointers |= self.function.resolver.holds_pointer(ty);
    }

    /// Evaluates the bounds in a declaration. One that cannot be resolved matters only if the variable is used.
    fn read_specification<'e>(&mut self, symbol: &'e Symbol, length: Option<&'e Expr>) {
        for expr in symbol.dimensions.iter().flat_map(Dimension::bounds).chain(length) {
            self.function.resolver.value(symbol.scope, expr).iter().for_each(|value| self.read(value));
        }
    }

    /// Creates a variable of a procedure or a `block`.
    pub fn create(&mut self, id: SymbolId) {
        let Function { resolver, program, liveness, .. } = self.function;
        let symbol = &program[id];
        let Some(ty) = resolver.type_of(id).ok().filter(|_| !liveness.persists(id)) else { return };
        if symbol.cray_pointer.is_some() {
            return self.read_specification(symbol, None);
        }
        if symbol.is_indirect() {
            return self.usage.follows_pointers |= symbol.has(Attribute::Pointer);
        }
        self.initialise(ty);
        if resolver.constant_shape(id).is_none_or(|shape| shape.iter().any(|&(_, extent)| extent == 0)) {
            self.read_specification(symbol, None);
            if shares_work(program, symbol.scope) && program[symbol.scope].result != Some(id) {
                self.usage.on_heap.insert(id);
            }
        }
    }

    /// What a procedure does on entry for a variable that it uses.
    pub fn enter_with(&mut self, procedure: ScopeId, id: SymbolId) {
        let Function { resolver, program, .. } = self.function;
        let (symbol, is_result) = (&program[id], program[procedure].result == Some(id));
        match () {
            () if symbol.has(Attribute::Parameter) => {}
            () if program[procedure].dummies.contains(&id) || (is_result && !symbol.dimensions.is_empty()) => {
                let length = if let Some(TypeSpec::Character(length)) = &symbol.ty { length.as_ref() } else { None };
                self.read_specification(symbol, length);
                if let Some(ty) =
                    resolver.type_of(id).ok().filter(|&ty| resolver.starts_with_defaults(procedure, id, ty))
                {
                    self.usage.written.insert(id);
                    self.initialise(ty);
                }
            }
            () if self.function.followed_pointer(id, &self.locals).is_some() => self.read_specification(symbol, None),
            () if program.is_global(id) => {
                self.usage.effects.globals.insert(id);
                self.usage.follows_pointers |= symbol.has(Attribute::Pointer);
            }
            () if program.unit_of(symbol.scope) == procedure || is_result => self.create(id),
            () => drop(self.usage.hosted.insert(id)),
        }
    }
}

/// Whether a directive in the scope may give its statements to several threads.
pub fn shares_work(program: &Program, scope: ScopeId) -> bool {
    program[scope].body.clone().filter_map(|at| program.directive(at)).any(|own| {
        matches!(own.shape(), Shape::Loop | Shape::Block)
            && !own.has_clause(Tag::Seq)
            && own.constructs != [Construct::Simd]
    })
}
