//! The declarations that make up one function.

use super::{Analysis, Routine};
use crate::preprocess::TokenId;
use crate::syntax::{Function, FunctionId, Parameter};

pub enum Callee {
    /// The declarations of the user's functions that it may be. If `sure`, they are all of one function.
    User {
        functions: Vec<FunctionId>,
        sure: bool,
    },
    System(TokenId, Routine),
    /// A lambda that a variable holds.
    Lambda(FunctionId),
    Pointer,
}

impl Analysis<'_> {
    /// Whether two declarations are of one function.
    pub fn are_same_function(&self, left: FunctionId, right: FunctionId) -> bool {
        let (first, second) = (&self.program[left], &self.program[right]);
        let has_same_parameters = || {
            first.parameters.len() == second.parameters.len()
                && first.parameters.iter().zip(&second.parameters).all(|(a, b)| {
                    a.ty.may_equal(&b.ty)
                        && (a.ty.is_unknown() == b.ty.is_unknown() || self.sites.is_some())
                        && a.ty.is_reference() == b.ty.is_reference()
                })
        };
        let may_be_one = || {
            (first.body.is_none() || second.body.is_none())
                && first.traits.is_const == second.traits.is_const
                && self.have_same_home(first, second)
                && has_same_parameters()
        };
        left == right || (first.name == second.name && (self.program.is_c() || may_be_one()))
    }

    /// A definition outside its class may belong to any specialisation of the template that it names.
    pub fn have_same_home(&self, first: &Function, second: &Function) -> bool {
        let is_outside = |function: &Function| function.name_start < function.name_token;
        let tag = |function: &Function| function.record.and_then(|record| self.program[record].tag.clone());
        let is_instance = |function: &Function| self.program.text(function.name_token - 2).ends_with('>');
        let may_be_in = |outer, inner| is_outside(outer) && is_instance(outer) && !is_outside(inner);
        first.home == second.home
            || ((may_be_in(first, second) || may_be_in(second, first))
                && tag(first).is_some()
                && tag(first) == tag(second))
    }

    pub fn functions_by_name(&self, name: &str) -> impl Iterator<Item = FunctionId> {
        self.functions_by_name.get(name).into_iter().flatten().copied()
    }

    /// Every declaration of the function that `function` declares.
    pub fn declarations(&self, function: FunctionId) -> Vec<FunctionId> {
        let mut known = self.declarations.borrow_mut();
        let namesakes = self.functions_by_name(&self.program[function].name);
        known
            .entry(function)
            .or_insert_with(|| namesakes.filter(|&other| self.are_same_function(function, other)).collect())
            .clone()
    }

    /// Whether it is the user's own prototype of a routine of the C library.
    pub fn declares_routine(&self, id: FunctionId) -> bool {
        let (program, function) = (self.program, &self.program[id]);
        let routine = Routine::named(&function.name);
        let takes_number = |own: &Parameter| own.ty.is_scalar() && !own.ty.is_pointer() && !own.ty.is_reference();
        let is_global = function.record.is_none() && program[function.home].parent.is_none();
        function.body.is_none()
            && routine != Routine::Unknown
            && (is_global || function.traits.has_c_linkage || program.is_c())
            && (routine != Routine::Pure || function.parameters.iter().all(takes_number))
    }

    /// Whether another file can call the function without seeing its body.
    pub fn is_linkable(&self, function: FunctionId) -> bool {
        let program = self.program;
        let is_local = |&declaration: &FunctionId| {
            let (traits, is_member) = (program[declaration].traits, program[declaration].record.is_some());
            (traits.is_inline && !program.is_c()) || (traits.is_static && !is_member)
        };
        let declarations = self.declarations(function);
        let is_inline_only = declarations.iter().all(|&declaration| program[declaration].traits.is_inline);
        &*program[function].name != "main"
            && !is_inline_only
            && !declarations.iter().any(is_local)
            && !program.is_file_local(program[function].scope)
    }

    pub fn definition(&self, function: FunctionId) -> Option<FunctionId> {
        let own = Some(function).filter(|&function| self.program[function].body.is_some());
        own.or_else(|| self.declarations(function).into_iter().find(|&other| self.program[other].body.is_some()))
    }
}
