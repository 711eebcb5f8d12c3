//! Spells types. What the user's declarations do not settle is left to the compiler, through `decltype`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::emitter::Emitter;
use super::initializer;
use super::names::Namer;
use super::spelling::Spelling;
use super::text::Text;
use crate::analysis::is_nameable;
use crate::plan::{Path, PathStep};
use crate::preprocess::TokenRange;
use crate::syntax::{
    Constness, ExprId, ExprKind, Number, NumberClass, Qualifiers, SymbolId, SymbolKind, Type, TypeKind,
};

/// An array of run-time size, or what a pointer to such arrays points into.
pub struct Extents {
    /// Outermost first, up to the last that is not a constant. That of a pointer is `None`.
    pub lengths: Vec<Option<ExprId>>,
    pub element: Type,
    /// An `int` holds each of the inner lengths.
    pub are_small: bool,
}

impl Extents {
    /// The type that stands for it: a pointer, or a view that knows the inner lengths.
    pub fn replacement(&self, element: Spelling) -> Spelling {
        match self.lengths.len() {
            0 | 1 => element.pointer(),
            count => {
                let length = if self.are_small { ", int" } else { "" };
                Spelling::plain(format!("offramp::View<{}, {}{length}>", element.id(), count - 1))
            }
        }
    }
}

/// Spells the types of one kernel or function.
pub struct Types<'a> {
    pub emitter: &'a Emitter<'a>,
    /// The kernel's tokens. A variable from outside them has its type named before the kernel, where it is in scope.
    pub inside: Option<TokenRange>,
    /// The kernel stands outside its function, where no alias can reach it. The plan has proved that it needs none.
    pub outlined: Option<Text<'a>>,
    aliases: RefCell<BTreeMap<Option<SymbolId>, String>>,
    /// The same, with any reference kept.
    exact_aliases: RefCell<BTreeMap<SymbolId, String>>,
    pub namer: RefCell<Namer>,
}

impl<'a> Types<'a> {
    pub fn new(emitter: &'a Emitter<'a>, inside: Option<TokenRange>, namer: Namer) -> Self {
        let (aliases, exact_aliases) = Default::default();
        Self { emitter, inside, outlined: None, aliases, exact_aliases, namer: RefCell::new(namer) }
    }

    pub fn for_function(emitter: &'a Emitter<'a>) -> Self {
        Self::new(emitter, None, emitter.local_namer())
    }

    pub fn fresh(&self, base: &str) -> String {
        self.namer.borrow_mut().fresh(base)
    }

    /// The `using` lines that the spellings so far rely on.
    pub fn aliases(&self) -> Vec<String> {
        let source = |symbol: Option<SymbolId>| symbol.map_or("this".into(), |symbol| self.emitter.source_name(symbol));
        let alias = |(&symbol, name): (&Option<SymbolId>, &String)| {
            format!("using {name} = offramp::Object<decltype({})>;", source(symbol))
        };
        let exact =
            |(&symbol, name): (&SymbolId, &String)| format!("using {name} = decltype({});", source(Some(symbol)));
        self.aliases.borrow().iter().map(alias).chain(self.exact_aliases.borrow().iter().map(exact)).collect()
    }

    /// What `decltype` gives for a variable before the kernel.
    pub fn exactly(&self, symbol: SymbolId) -> String {
        if let Some(text) = &self.outlined {
            return format!(
                "offramp::Same<{}>",
                self.without_alias(symbol, &self.emitter.program[symbol].ty, text).id()
            );
        }
        let name = || self.fresh(&format!("{}_declared", self.emitter.program[symbol].name));
        self.exact_aliases.borrow_mut().entry(symbol).or_insert_with(name).clone()
    }

    /// The compiler's word for the type of a variable, or of `this`.
    pub fn declared(&self, symbol: Option<SymbolId>) -> Spelling {
        let program = self.emitter.program;
        let name = symbol.map_or("self", |symbol| &program[symbol].name);
        if symbol.is_some_and(|symbol| self.inside.is_none_or(|inside| inside.contains(program[symbol].token))) {
            return Spelling::plain(format!("offramp::Object<decltype({name})>"));
        }
        if let Some((symbol, text)) = symbol.zip(self.outlined.as_ref()) {
            return self.without_alias(symbol, program[symbol].ty.object(), text);
        }
        let mut aliases = self.aliases.borrow_mut();
        Spelling::plain(aliases.entry(symbol).or_insert_with(|| self.fresh(&format!("{name}_type"))).clone())
    }

    /// `ty` is that of the variable. The plan has not looked at the type of a global that needs no declaration.
    fn without_alias(&self, symbol: SymbolId, ty: &Type, text: &Text) -> Spelling {
        let program = self.emitter.program;
        if !program[symbol].is_static() || !is_nameable(program, symbol) {
            return self.in_place(ty, text);
        }
        let name = format!("::{}{}", program.qualifier(program[symbol].scope), program[symbol].name);
        let exact = Spelling::plain(format!("decltype({name})"));
        if program[symbol].ty.is_reference() && !ty.is_reference() { exact.wrapped_in("Object") } else { exact }
    }

    /// The type of the variable's object, qualifiers and all.
    pub fn object(&self, symbol: SymbolId, text: &Text) -> Spelling {
        self.spell_variable(symbol, self.emitter.program[symbol].ty.object(), text)
            .unwrap_or_else(|| self.declared(Some(symbol)))
    }

    /// The type of a copy of the variable.
    pub fn value(&self, symbol: SymbolId, text: &Text) -> Spelling {
        self.spell_variable(symbol, &unqualified(self.emitter.program[symbol].ty.object()), text)
            .unwrap_or_else(|| self.declared(Some(symbol)).wrapped_in("Value"))
    }

    /// The type of a variable that cannot be asked for, because its declaration is being written.
    pub fn of_definition(&self, symbol: SymbolId, text: &Text) -> Spelling {
        let program = self.emitter.program;
        let variable = &program[symbol];
        let spelt = self.spell_variable(symbol, &unqualified(variable.ty.object()), text);
        spelt.unwrap_or_else(|| match variable.initializer {
            Some(initializer) if variable.ty.deduced && self.inside.is_none_or(|r| r.contains(variable.token)) => {
                let is_direct = program.text(program[initializer].range.start - 1) != "=";
                let value = match &program[initializer].kind {
                    ExprKind::List(parts) | ExprKind::Construct(_, parts) if parts.len() == 1 && is_direct => parts[0],
                    _ => initializer,
                };
                Spelling::plain(format!("std::decay_t<decltype({})>", text.expr(value)))
            }
            _ => self.declared(Some(symbol)).wrapped_in("Value"),
        })
    }

    fn spell_variable(&self, symbol: SymbolId, ty: &Type, text: &Text) -> Option<Spelling> {
        let program = self.emitter.program;
        let variable = &program[symbol];
        if let (TypeKind::Array(element, None), Some(initializer), None) = (&*ty.kind, variable.initializer, ty.written)
        {
            let length = initializer::length(program, element, initializer);
            let element = self.spell_variable_part(symbol, &element.clone().qualified(ty.qualifiers), text)?;
            return match length {
                Some(length) => Some(element.array(&length.to_string())),
                None => self.emitter.is_c().then(|| element.array("")),
            };
        }
        self.spell_variable_part(symbol, ty, text)
    }

    /// Spells `ty`, which comes from the declaration of `symbol`, if the names in it mean the same here.
    pub fn spell_variable_part(&self, symbol: SymbolId, ty: &Type, text: &Text) -> Option<Spelling> {
        let variable = &self.emitter.program[symbol];
        let is_local = matches!(variable.kind, SymbolKind::Local | SymbolKind::Parameter);
        let is_inner = self.inside.is_none_or(|inside| inside.contains(variable.token));
        let is_spellable = self.emitter.is_c() || !variable.ty.deduced;
        let names = is_local && (is_inner || self.is_written_alike(ty));
        self.spell(ty, Reusable { names, lengths: is_local && is_inner }, text).filter(|_| is_spellable)
    }

    /// Whether the names that `ty` was written with mean the same in the kernel, whose parameters hide the variables.
    fn is_written_alike(&self, ty: &Type) -> bool {
        let program = self.emitter.program;
        let Some((name, inside)) = ty.written.zip(self.inside) else {
            return ty.element().is_none_or(|element| self.is_written_alike(&element));
        };
        let is_constant = |symbol| program.symbol_constness(symbol) == Constness::Constant;
        program.resolves_the_same_at(name, program.directives_in(inside).start)
            && program.symbols_in(name).all(|symbol| !program[symbol].is_variable() || is_constant(symbol))
    }

    /// The type after the first `steps` steps of a path, without qualifiers.
    pub fn of_path(&self, path: &Path, steps: usize, text: &Text) -> Spelling {
        let ty = unqualified(path.type_after(steps).object());
        let has_members = path.steps[..steps].iter().any(|(step, _)| step.member().is_some());
        let spelt = match path.symbol {
            Some(symbol) if steps == 0 => return self.value(symbol, text),
            Some(symbol) if !has_members => self.spell_variable_part(symbol, &ty, text),
            _ if self.emitter.is_c() => self.spell(&ty, Reusable::ALL, text),
            _ => None,
        };
        spelt.unwrap_or_else(|| {
            let step = |(step, _): &(PathStep, Type)| match *step {
                PathStep::Member(name) => format!(".{}", text.token(name)),
                PathStep::Arrow(name) => format!("->{}", text.token(name)),
                PathStep::Index(_) | PathStep::Section(_) => "[0]".into(),
            };
            let steps: String = path.steps[..steps].iter().map(step).collect();
            Spelling::plain(format!("decltype(offramp::any<{}>(){steps})", self.declared(path.symbol).id()))
                .wrapped_in("Value")
        })
    }

    /// A type that is written where it will be used.
    pub fn in_place(&self, ty: &Type, text: &Text) -> Spelling {
        self.spell(ty, Reusable::ALL, text).unwrap_or_else(|| Spelling::plain("auto"))
    }

    pub fn extents(&self, ty: &Type) -> Option<Extents> {
        let program = self.emitter.program;
        let mut extents = Extents { lengths: Vec::new(), element: ty.object().clone(), are_small: true };
        while program.has_variable_size(&extents.element)
            || (extents.lengths.is_empty()
                && extents.element.element().is_some_and(|to| program.has_variable_size(&to)))
        {
            let is_int = |length: ExprId| program.type_of(length).number() == Some(Number::INT);
            extents.are_small &= extents.lengths.is_empty() || extents.element.length().is_some_and(is_int);
            extents.lengths.push(extents.element.length());
            extents.element = extents.element.element()?;
        }
        (!extents.lengths.is_empty()).then_some(extents)
    }

    fn spell(&self, ty: &Type, reusable: Reusable, text: &Text) -> Option<Spelling> {
        let (program, is_c) = (self.emitter.program, self.emitter.is_c());
        if let Some(extents) = self.extents(ty) {
            return Some(extents.replacement(self.spell(&extents.element, reusable, text)?));
        }
        let is_named = |name: &TokenRange| match is_c {
            // A typedef of an array may hold the qualifiers that a copy must do without.
            true => name.end == name.start + 1 && !ty.is_array(),
            false => reusable.names,
        };
        if let Some(name) = ty.written.filter(is_named) {
            let is_qualified = |symbol: SymbolId| program[symbol].ty.is_constant() && !ty.is_constant();
            if !program.references[name.end - 1].is_some_and(is_qualified) {
                return Some(Spelling::plain(text.words(name)).qualified(ty.qualifiers, false));
            }
        }
        if ty.written.is_some() && !is_c {
            return None;
        }
        let name = match &*ty.kind {
            TypeKind::Void => "void".to_owned(),
            TypeKind::Number(number) if number.class == NumberClass::Bool => "bool".into(),
            TypeKind::Number(number) => number.name.into(),
            TypeKind::Complex(part) => format!("offramp::Complex<{}>", part.name),
            &TypeKind::Enum(id) if is_c => self.emitter.side.as_ref()?.enumeration(program, id),
            &TypeKind::Record(record) if is_c => self.emitter.side.as_ref()?.record(program, record),
            TypeKind::Pointer(to) => {
                return Some(self.spell(to, reusable, text)?.pointer().qualified(ty.qualifiers, true));
            }
            TypeKind::Reference(to) => return Some(self.spell(to, reusable, text)?.reference()),
            TypeKind::Array(element, length) => {
                let length = match length.map(|length| (length, program.value(length))) {
                    Some((length, _)) if reusable.lengths && self.is_in_scope(length) => text.inline(length),
                    Some((_, Some(value))) => value.to_string(),
                    Some((length, None)) if is_c || reusable.lengths => text.inline(length),
                    None if is_c => String::new(),
                    _ => return None,
                };
                return Some(self.spell(&element.clone().qualified(ty.qualifiers), reusable, text)?.array(&length));
            }
            TypeKind::Function(result, list) if is_c => {
                return Some(self.spell(result, reusable, text)?.function(&text.words(*list)));
            }
            _ => text.words(ty.written.filter(|_| is_c)?),
        };
        Some(Spelling::plain(name).qualified(ty.qualifiers, false))
    }

    /// Whether the expression names no variable, and so means the same before the kernel as in it.
    fn is_in_scope(&self, expr: ExprId) -> bool {
        let program = self.emitter.program;
        let is_outer = |symbol: SymbolId| self.inside.is_none_or(|inside| !inside.contains(program[symbol].token));
        program.symbols_in(program[expr].range).all(|symbol| !program[symbol].is_variable() && is_outer(symbol))
    }
}

/// What in a type's declaration can be written again where the type is needed.
#[derive(Clone, Copy)]
struct Reusable {
    names: bool,
    lengths: bool,
}

impl Reusable {
    const ALL: Self = Self { names: true, lengths: true };
}

/// The type of a copy that can be written to.
pub fn unqualified(ty: &Type) -> Type {
    let kind = match &*ty.kind {
        TypeKind::Array(element, length) => TypeKind::Array(unqualified(element), *length).into(),
        _ => ty.kind.clone(),
    };
    Type { kind, qualifiers: Qualifiers::default(), ..ty.clone() }
}
