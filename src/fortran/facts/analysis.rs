//! Iterates the walk of a function to a fixed point, and summarises each callee for its callers.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::alias::{are_related, origin_of};
use super::capture::Implicit;
use super::function::{Function, Site, Subject, Usage};
use super::linkage::{CallTarget, call_target, link_name};
use super::liveness::Liveness;
use super::signature::{Convention, SideEffects, Signature};
use super::uses::Uses;
use super::walk::Walk;
use crate::fortran::error::Result;
use crate::fortran::read::{Attribute, Blocks, Node, Program, ScopeId, SymbolId};
use crate::fortran::resolve::{Callee, Resolver, Value};

pub struct Analysis<'a> {
    resolver: &'a Resolver<'a>,
    program: &'a Program,
    liveness: Rc<Liveness<'a>>,
    pub convention: Convention<'a>,
    procedures: RefCell<HashMap<ScopeId, Function<'a>>>,
    /// By their symbols. That of a procedure whose analysis is under way is as its declarations say.
    signatures: RefCell<HashMap<String, Rc<Signature>>>,
}

impl<'a> Analysis<'a> {
    pub fn new(resolver: &'a Resolver<'a>) -> Self {
        let (liveness, convention) = (Rc::new(Liveness::new(resolver)), Convention::new(resolver));
        Self {
            resolver,
            program: resolver.program,
            liveness,
            convention,
            procedures: RefCell::default(),
            signatures: RefCell::default(),
        }
    }

    /// A function that has no statements.
    pub fn empty<'s>(&self, subject: Subject<'s>, at: usize) -> Function<'s>
    where
        'a: 's,
    {
        let Self { resolver, program, .. } = *self;
        Function {
            resolver,
            program,
            liveness: self.liveness.clone(),
            subject,
            at,
            usage: Rc::default(),
            facts: Rc::default(),
        }
    }

    /// Each round walks with the `Usage` that the round before found. `visit` walks the function's code.
    fn solve<'s>(&self, mut function: Function<'s>, visit: impl Fn(&mut Walk)) -> Function<'s> {
        let callees = |callee: &Callee, call: &Value| self.callee(callee, call);
        loop {
            let mut walk = Walk::new(Uses::new(&function, &callees));
            visit(&mut walk);
            let Uses { mut usage, facts, .. } = walk.uses;
            function.facts = Rc::new(facts);
            note_captures(&function, &mut usage);
            if usage == *function.usage {
                return function;
            }
            function.usage = Rc::new(usage);
        }
    }

    /// For the directive that is statement `at`. `body` is that of a compute construct.
    pub fn launcher<'s>(&self, site: &'s Site, at: usize, body: &[Node]) -> Function<'s>
    where
        'a: 's,
    {
        self.solve(self.empty(Subject::Directive(site), at), |walk| walk.construct(&site.directive, body, true))
    }

    /// For a procedure that this file defines.
    pub fn procedure(&self, procedure: ScopeId) -> Result<Function<'a>> {
        if let Some(known) = self.procedures.borrow().get(&procedure) {
            return Ok(known.clone());
        }
        let (unit, declared) = (&self.program[procedure], self.convention.declared(procedure)?);
        self.signatures.borrow_mut().insert(declared.name.clone(), Rc::new(declared.clone()));
        let nodes = Blocks::new(self.program, unit.body.clone()).all().unwrap_or_default();
        let function = self.solve(self.empty(Subject::Procedure(procedure), unit.statements.start), |walk| {
            walk.statements(&nodes);
            let is_initialised = |&id: &SymbolId| {
                self.program[id].has(Attribute::Out) && self.resolver.type_of(id).is_ok_and(|ty| ty.record().is_some())
            };
            let result = unit.result.filter(|&id| self.program[id].dimensions.is_empty());
            unit.dummies.iter().copied().filter(is_initialised).chain(result).for_each(|id| walk.uses.mention(id));
            walk.uses.at = unit.statements.start;
            walk.uses.usage.used.clone().into_iter().for_each(|id| walk.uses.enter_with(procedure, id));
        });
        self.procedures.borrow_mut().insert(procedure, function.clone());
        let signature = self.refined(declared, procedure, &function.usage)?;
        self.signatures.borrow_mut().insert(signature.name.clone(), Rc::new(signature));
        Ok(function)
    }

    /// The `declared` signature, with what the procedure's body adds.
    pub fn refined(&self, mut declared: Signature, procedure: ScopeId, usage: &Usage) -> Result<Signature> {
        let unit = &self.program[procedure];
        for (&dummy, parameter) in unit.dummies.iter().zip(&mut declared.parameters) {
            parameter.is_written &= usage.written.contains(&dummy) || self.program[dummy].has(Attribute::Target);
        }
        let hosted = |&id: &SymbolId| Ok((id, self.convention.hosted(id, usage.written.contains(&id))?));
        let is_unknown = usage.effects.is_unknown || usage.follows_pointers;
        let effects = SideEffects { is_unknown, is_impure: !unit.is_pure, ..usage.effects.clone() };
        Ok(Signature { hosted: Some(usage.hosted.iter().map(hosted).collect::<Result<_>>()?), effects, ..declared })
    }

    /// For a call that does not know its procedure.
    pub fn held(&self, callee: &Callee, call: &Value) -> Result<Signature> {
        callee
            .interface()
            .map_or_else(|| Signature::without_interface(String::new(), call), |own| self.convention.uniform(own))
    }

    fn callee(&self, callee: &Callee, call: &Value) -> Result<Rc<Signature>> {
        let known = |name: &str| self.signatures.borrow().get(name).cloned();
        let signature = match call_target(self.resolver, callee, call.span)? {
            CallTarget::Held => return self.held(callee, call).map(Rc::new),
            CallTarget::Overriders(overriders) => {
                let mut signature = self.held(callee, call)?;
                for (procedure, _) in overriders {
                    signature.effects.add(&self.callee(&Callee::Known(procedure), call)?.effects);
                }
                return Ok(Rc::new(signature));
            }
            CallTarget::Procedure(procedure) if self.program.is_defined(procedure) => {
                let name = link_name(self.program, procedure);
                if known(&name).is_none() {
                    self.procedure(procedure)?;
                }
                return Ok(self.signatures.borrow()[&name].clone());
            }
            CallTarget::Procedure(procedure) => self.convention.declared(procedure)?,
            CallTarget::External(name, _) => match known(&name) {
                Some(known) => return Ok(known),
                None => Signature::without_interface(name, call)?,
            },
        };
        Ok(self.signatures.borrow_mut().entry(signature.name.clone()).or_insert_with(|| Rc::new(signature)).clone())
    }
}

/// Adds what follows from the captures as a whole, and from their implicit data attributes.
fn note_captures(function: &Function, usage: &mut Usage) {
    let captures = &function.facts.captures;
    for (value, root) in captures.iter().filter_map(|value| Some((value, value.root()?))) {
        let origin = |value| origin_of(function.resolver, value);
        let mut others = captures.iter().filter(|other| *other != value && other.root() == Some(root));
        if function.is_overlaid(root) || others.any(|other| are_related(&origin(value), &origin(other))) {
            usage.overlapping.insert(root);
        }
        match function.transfer(value, root, captures).ok().and_then(|transfer| transfer.implicit) {
            Some(Implicit::DevicePointer) => usage.on_device.extend([root]),
            Some(Implicit::Firstprivate) => {
                usage.privatised.insert(root);
                usage.flat.extend(value.symbol().filter(|_| value.rank > 0));
            }
            _ => {}
        }
    }
}
