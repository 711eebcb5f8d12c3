//! What each Fortran name, and each value that has been computed, stands for in the C++.

use std::collections::HashMap;
use std::rc::Rc;

use super::cxx::Place;
use crate::fortran::error::Result;
use crate::fortran::facts::Locals;
use crate::fortran::read::SymbolId;
use crate::fortran::resolve::Value;

#[derive(Clone)]
pub enum Binding {
    Place(Place),
    /// An associate name, or a constant that is computed where it is used.
    Value(Value),
}

/// A name that cannot be translated is bound to the error, which its first use reports.
#[derive(Default)]
pub struct Bindings {
    /// The names that last for the whole function.
    pub outer: HashMap<SymbolId, Result<Binding>>,
    pub locals: Locals<Result<Binding>>,
    /// The storage of the locals that `equivalence` ties, by the first of them.
    pub overlays: HashMap<SymbolId, String>,
    /// The variables that a clause has given copies here.
    pub private: Vec<SymbolId>,
    /// Parts of the statement that have been computed already, and where they are.
    pub computed: Vec<(Value, Place)>,
    /// The statement is atomic, so parts that are spelt alike have one value.
    pub is_atomic: bool,
}

/// How much had been bound when a scope began.
pub struct Mark(usize, usize);

impl Bindings {
    pub fn get(&self, symbol: SymbolId) -> Option<&Result<Binding>> {
        self.locals.get(symbol).or_else(|| self.outer.get(&symbol))
    }

    /// Until the scope ends.
    pub fn bind(&mut self, symbol: SymbolId, place: Place) {
        self.locals.0.push((symbol, Ok(Binding::Place(place))));
    }

    pub fn is_inner(&self, symbol: SymbolId) -> bool {
        self.locals.contains(symbol)
    }

    /// What an associate name of this function stands for.
    pub fn alias(&self, symbol: SymbolId) -> Option<Value> {
        if let Ok(Binding::Value(value)) = self.get(symbol)? { Some(value.clone()) } else { None }
    }

    pub fn computed_place(&self, value: &Value) -> Option<Place> {
        let is_same = |known: &Value| Rc::ptr_eq(&known.kind, &value.kind) || (self.is_atomic && known == value);
        self.computed.iter().rev().find(|(known, _)| is_same(known)).map(|(_, place)| place.clone())
    }

    pub fn mark(&self) -> Mark {
        Mark(self.locals.0.len(), self.computed.len())
    }

    pub fn forget_since(&mut self, Mark(locals, computed): Mark) {
        self.locals.0.truncate(locals);
        self.computed.truncate(computed);
    }
}
