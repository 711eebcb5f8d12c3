//! Which functions an expression may call: those that the call graph has, or else those that its name is declared as.

use std::collections::BTreeSet;

use super::{Analysis, Callee, DEVICE_CLASSES, Routine};
use crate::preprocess::{TokenId, TokenRange};
use crate::syntax::{ExprId, ExprKind, FunctionId, FunctionKind, NumberClass, Parameter, SymbolKind, Type, TypeKind};

impl Analysis<'_> {
    /// What `expr` itself calls, operators and constructors included.
    pub fn callee(&self, expr: ExprId) -> Option<Callee> {
        let program = self.program;
        let at = |token, operands: &[ExprId]| self.operator(program.text(token), operands, token);
        match &program[expr].kind {
            // Our `swap` is for plain types. With a call graph, the one that g++ chooses is marked for the device.
            ExprKind::Call(callee, arguments) => Some(match self.called(*callee, arguments) {
                Callee::System(name, Routine::Supplied { name: "swap", .. }) if self.sites.is_some() => {
                    Callee::System(name, Routine::Unknown)
                }
                found => found,
            }),
            ExprKind::Construct(ty, _) | ExprKind::Heap(Some(ty), _) | ExprKind::Cast(ty, _) => {
                self.constructors(expr, ty)
            }
            ExprKind::Index(base, _) => self.operator("[]", &[*base], program[expr].range.end - 1),
            ExprKind::Member { base, arrow: true, name } => self.operator("->", &[*base], *name),
            ExprKind::Unary(_, operand) | ExprKind::Step { operand, postfix: false, .. } => {
                at(program[expr].range.start, &[*operand])
            }
            &ExprKind::Step { operand, .. } => at(program[operand].range.end, &[operand]),
            &ExprKind::Binary(_, left, right) | &ExprKind::Assign(_, left, right) => {
                at(program[left].range.end, &[left, right])
            }
            _ => None,
        }
    }

    fn called(&self, callee: ExprId, arguments: &[ExprId]) -> Callee {
        let program = self.program;
        let callee = program.skip_parens(callee);
        if let ExprKind::Name(name) = program[callee].kind
            && let Ok(Some(variant)) = self.variant_for(name)
        {
            let functions = || self.resolve_overloads(self.functions_named(variant), arguments, true);
            return self.lambda_named(variant).map_or_else(functions, |(_, lambda)| Callee::Lambda(lambda));
        }
        if let Some(found) = self.called_in_graph(callee) {
            return found;
        }
        let (name, owner) = match program[callee].kind {
            ExprKind::Name(name) if program.variable(callee).is_none() => return self.by_name(name, arguments),
            ExprKind::Member { base, arrow, name } => {
                let owner = program.type_of(base);
                (name, if arrow { owner.element().unwrap_or_else(Type::unknown) } else { owner })
            }
            _ => return self.functor(callee, arguments),
        };
        let member = program.references[name].or_else(|| program.member(owner.record()?, program.text(name)));
        match (member.map(|member| &program[member].kind), &*owner.kind) {
            (Some(SymbolKind::Functions(all)), _) if all.iter().any(|&id| program[id].traits.is_virtual) => {
                Callee::Pointer
            }
            (Some(SymbolKind::Functions(all)), _) => self.resolve_overloads(all.clone(), arguments, true),
            (Some(_), _) => self.functor(callee, arguments),
            (None, TypeKind::Library(class, _)) => {
                Callee::System(name, Routine::method(class, program.text(name), arguments.len()))
            }
            (None, _) => {
                let is_host_only = Routine::named(program.text(name)) == Routine::HostOnly;
                Callee::System(
                    name,
                    if is_host_only && self.sites.is_none() { Routine::HostOnly } else { Routine::Unknown },
                )
            }
        }
    }

    /// The user's functions that the statement calls under the callee's name. Anything else is an object that is called.
    fn called_in_graph(&self, callee: ExprId) -> Option<Callee> {
        let program = self.program;
        let name = match program[callee].kind {
            _ if program.variable(callee).is_some() => None,
            ExprKind::Name(name) if name > 1 && program.text(name - 2) == "std" && program.text(name - 1) == "::" => {
                return None;
            }
            ExprKind::Name(name) | ExprKind::Member { name, .. } => Some(name),
            _ => None,
        };
        let calls = self.sites?.calls_at(program, program[callee].range.start);
        let spelt =
            name.map(|name| program.unit.spell(TokenRange::new(name, program[callee].range.end)).replace(' ', ""));
        let is_named = |&id: &FunctionId| {
            let rest = spelt.as_ref().and_then(|spelt| spelt.strip_prefix(&*program[id].name));
            program[id].kind != FunctionKind::Lambda
                && rest.is_some_and(|rest| rest.is_empty() || rest.starts_with('<'))
        };
        let mut functions: Vec<_> = calls.direct.iter().copied().filter(is_named).collect();
        let is_declared =
            name.and_then(|name| program.references[name]).is_some_and(|symbol| !program.overloads(symbol).is_empty());
        let is_routine = name.is_some_and(|name| Routine::standard(program.text(name)) != Routine::Unknown);
        if functions.is_empty() && !is_declared && !is_routine && self.held_lambda(callee).is_none() {
            let is_call =
                |&id: &FunctionId| program[id].kind == FunctionKind::Lambda || &*program[id].name == "operator()";
            functions.extend(calls.direct.iter().copied().filter(is_call));
        }
        let is_own = |&id: &FunctionId| program[id].body.is_some() || !is_routine;
        match () {
            // It may be the one that goes through the pointer.
            () if calls.has_pointer && !is_routine => {
                Some(Callee::Pointer).filter(|_| functions.is_empty()).or(Some(Callee::User { functions, sure: false }))
            }
            () if functions.iter().any(is_own) => Some(Callee::User { sure: functions.len() == 1, functions }),
            () => None,
        }
    }

    fn by_name(&self, name: TokenId, arguments: &[ExprId]) -> Callee {
        let (program, text) = (self.program, self.program.text(name));
        if program.unit.is_from_fortran() && name > 1 && program.text(name - 2) == "fortran" {
            return Callee::System(name, if text == "packed" { Routine::Impure } else { Routine::Pure });
        }
        if program.is_standard_stream(name + 2) {
            return Callee::System(name, Routine::Impure);
        }
        let is_qualified = name > 0 && program.text(name - 1) == "::";
        match program.references[name].map(|symbol| &program[symbol].kind) {
            Some(SymbolKind::Functions(overloads)) => self.declared_callee(name, overloads, arguments),
            Some(_) => Callee::Pointer,
            None if is_qualified && name > 1 && program.text(name - 2) == "std" => {
                Callee::System(name, Routine::standard(text))
            }
            None => {
                let types: Vec<_> = arguments.iter().map(|&argument| program.type_of(argument)).collect();
                let found = self.associated(text, &types).filter(|_| self.sites.is_none() && !is_qualified).collect();
                match self.resolve_overloads(found, arguments, false) {
                    Callee::User { functions, .. } if functions.is_empty() => {
                        Callee::System(name, self.undeclared(name))
                    }
                    found => found,
                }
            }
        }
    }

    /// A prototype of the user's own may declare a routine of the C library.
    fn declared_callee(&self, name: TokenId, overloads: &[FunctionId], arguments: &[ExprId]) -> Callee {
        let text = self.program.text(name);
        let routine = Routine::named(text);
        let found = self.resolve_overloads(overloads.to_vec(), arguments, true);
        let Callee::User { functions, .. } = &found else { return found };
        if routine != Routine::Unknown && functions.iter().all(|&function| self.declares_routine(function)) {
            return Callee::System(name, routine);
        }
        let is_standard = functions.is_empty() && self.facts.uses_std && Routine::standard(text) == Routine::Pure;
        if is_standard { Callee::System(name, Routine::Pure) } else { found }
    }

    /// The free functions called `name` that argument-dependent lookup may find, since they take one of the `types`.
    pub(super) fn associated(&self, name: &str, types: &[Type]) -> impl Iterator<Item = FunctionId> {
        let classes: Vec<_> = types.iter().map(associated).collect();
        let takes = move |parameter: &Parameter| {
            classes.iter().any(|class| match (&*associated(&parameter.ty).kind, &*class.kind) {
                (TypeKind::Record(record), _) => self.with_bases(class).contains(record),
                (TypeKind::Enum(own), TypeKind::Enum(other)) => own == other,
                (TypeKind::Library(..), TypeKind::Library(..)) => true,
                (TypeKind::Unknown, other) => matches!(other, TypeKind::Record(_)),
                _ => false,
            })
        };
        let is_found =
            move |&id: &FunctionId| self.program[id].record.is_none() && self.program[id].parameters.iter().any(&takes);
        self.functions_by_name(name).filter(is_found)
    }

    /// What a name that none of the user's declarations explains stands for.
    fn undeclared(&self, name: TokenId) -> Routine {
        let (program, text) = (self.program, self.program.text(name));
        let before = |distance: usize| name.checked_sub(distance).map_or("", |token| program.text(token));
        let is_qualified = before(1) == "::"
            && before(2).ends_with(|last: char| last == '>' || last == '_' || last.is_alphanumeric())
            && before(2) != "return";
        match Routine::named(text) {
            _ if is_qualified && self.is_numeric_limits(name - 2) => Routine::limit(text),
            Routine::HostOnly => Routine::HostOnly,
            _ if is_qualified => Routine::Unknown,
            _ if self.facts.uses_std || matches!(text, "min" | "max") => Routine::standard(text),
            routine => routine,
        }
    }

    /// Whether the name of a class that ends at `last` is `numeric_limits<...>`, or an alias of that.
    fn is_numeric_limits(&self, last: TokenId) -> bool {
        let program = self.program;
        let is_edge = |&token: &TokenId| matches!(program.text(token), ";" | "(" | "{" | "}" | "," | "=" | "?" | ":");
        let names = |range: std::ops::Range<TokenId>| {
            range.rev().take_while(|token| !is_edge(token)).any(|token| program.text(token) == "numeric_limits")
        };
        let Some(alias) = program.references[last].filter(|&symbol| program[symbol].kind == SymbolKind::Type) else {
            return program.text(last).ends_with('>') && names(0..last);
        };
        let words = (program[alias].token..program.unit.code().end).map(|token| program.text(token));
        words.take_while(|&word| word != ";").any(|word| word == "numeric_limits") || names(0..program[alias].token)
    }

    /// The lambda that the callee is, or is a variable for, if its text is where the kernel stands.
    fn held_lambda(&self, callee: ExprId) -> Option<FunctionId> {
        let program = self.program;
        let held = program.variable(callee).and_then(|variable| program[variable].initializer).unwrap_or(callee);
        let ExprKind::Lambda(lambda) = *program.kind_of(held) else { return None };
        (program.type_of(callee).is_unknown() && !self.copied.contains(&lambda)).then_some(lambda)
    }

    fn functor(&self, callee: ExprId, arguments: &[ExprId]) -> Callee {
        let program = self.program;
        let ty = program.type_of(callee);
        match (self.held_lambda(callee), &*ty.kind) {
            (Some(lambda), _) => Callee::Lambda(lambda),
            (_, TypeKind::Pointer(_) | TypeKind::Function(..)) => Callee::Pointer,
            (_, TypeKind::Library(class, _)) => {
                Callee::System(program[callee].range.start, Routine::method(class, "operator()", arguments.len()))
            }
            _ => self.resolve_overloads(self.methods(&ty, "operator()"), arguments, ty.record().is_some()),
        }
    }

    fn resolve_overloads(&self, candidates: Vec<FunctionId>, arguments: &[ExprId], known: bool) -> Callee {
        let program = self.program;
        let fits = |&function: &FunctionId| {
            let (function, count) = (&program[function], arguments.len());
            let is_unprototyped = function.parameters.is_empty() && program.is_c();
            let is_unread = arguments.iter().any(|&argument| matches!(program[argument].kind, ExprKind::Unread(_)));
            let takes = |(index, parameter): (usize, &Parameter)| match arguments.get(index) {
                Some(&argument) => may_convert(&program.type_of(argument), &parameter.ty),
                None => parameter.default.is_some(),
            };
            let has_room = count <= function.parameters.len() && function.parameters.iter().enumerate().all(takes);
            function.variadic || is_unprototyped || is_unread || has_room
        };
        let fitting: Vec<_> = candidates.iter().copied().filter(fits).collect();
        let redeclared: BTreeSet<_> = fitting.iter().flat_map(|&fit| self.declarations(fit)).collect();
        let functions: Vec<_> = candidates.into_iter().filter(|candidate| redeclared.contains(candidate)).collect();
        let sure = known && functions.iter().all(|&function| self.are_same_function(function, functions[0]));
        Callee::User { functions, sure }
    }

    fn operator(&self, symbol: &str, operands: &[ExprId], token: TokenId) -> Option<Callee> {
        let program = self.program;
        let left = program.type_of(operands[0]);
        if let TypeKind::Library(class, _) = &*left.kind
            && !DEVICE_CLASSES.contains(&&**class)
        {
            return Some(Callee::System(token, Routine::HostOnly));
        }
        let types: Vec<_> = operands.iter().map(|&operand| program.type_of(operand)).collect();
        if types.iter().all(|ty| ty.decayed().is_scalar() && !matches!(*ty.kind, TypeKind::Enum(_))) {
            return None;
        }
        // C++20 rewrites one comparison as another.
        let rewritten = match symbol {
            "!=" => Some("=="),
            "<" | ">" | "<=" | ">=" => Some("<=>"),
            _ => None,
        };
        let names: Vec<_> = [symbol].into_iter().chain(rewritten).map(|symbol| format!("operator{symbol}")).collect();
        let functions: Vec<_> = match self.sites {
            Some(sites) => {
                let is_named = |&id: &FunctionId| names.iter().any(|name| *name == *program[id].name);
                sites.calls_at(program, token).direct.iter().copied().filter(is_named).collect()
            }
            None => names
                .iter()
                .flat_map(|name| self.methods(&left, name).into_iter().chain(self.associated(name, &types)))
                .collect(),
        };
        (!functions.is_empty()).then_some(Callee::User { functions, sure: false })
    }
}

/// The type through which argument-dependent lookup finds functions.
fn associated(ty: &Type) -> Type {
    ty.element().map_or_else(|| ty.object().clone(), |element| associated(&element))
}

fn may_convert(argument: &Type, parameter: &Type) -> bool {
    match (&*argument.decayed().kind, &*parameter.decayed().kind) {
        (TypeKind::Number(_), TypeKind::Library(class, _)) => &**class == "complex",
        (TypeKind::Library(..), TypeKind::Number(_) | TypeKind::Pointer(_)) => false,
        (TypeKind::Pointer(_), TypeKind::Number(number)) => number.class == NumberClass::Bool,
        _ => true,
    }
}
