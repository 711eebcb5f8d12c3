//! Spells types. What the user's declarations do not settle is left to the compiler, through `decltype`.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::Emitter;
use super::names::Namer;
use super::text::Text;
use crate::plan::{Path, PathStep};
use crate::preprocess::TokenRange;
use crate::syntax::{Constness, ExprId, ExprKind, NumberClass, Qualifiers, SymbolId, SymbolKind, Type, TypeKind};

/// A type as the text before and after a declared name.
#[derive(Clone)]
pub struct Spelling {
    before: String,
    after: String,
}

impl Spelling {
    pub fn plain(name: impl Into<String>) -> Self {
        Self { before: name.into(), after: String::new() }
    }

    pub fn declare(&self, name: &str) -> String {
        let gap = if name.is_empty() || self.before.ends_with(['*', '&', '(']) { "" } else { " " };
        format!("{}{gap}{name}{}", self.before, self.after)
    }

    /// As a template's argument.
    pub fn id(&self) -> String {
        self.declare("")
    }

    fn behind(self, sign: &str) -> Self {
        let gap = if self.before.ends_with(['*', '(']) { "" } else { " " };
        match self.after.starts_with(['[', '(']) {
            true => Self { before: format!("{}{gap}({sign}", self.before), after: format!("){}", self.after) },
            false => Self { before: format!("{}{gap}{sign}", self.before), ..self },
        }
    }

    pub fn pointer(self) -> Self {
        self.behind("*")
    }

    pub fn reference(self) -> Self {
        self.behind("&")
    }

    pub fn array(self, length: &str) -> Self {
        Self { after: format!("[{length}]{}", self.after), ..self }
    }

    /// For a pointer or a reference.
    pub fn restricted(self) -> Self {
        let gap = if self.before.ends_with(['*', '&']) { "" } else { " " };
        Self { before: format!("{}{gap}__restrict__", self.before), ..self }
    }

    /// For anything but an array.
    pub fn constant(self) -> Self {
        let is_pointer = self.before.ends_with('*');
        self.qualified(Qualifiers { constant: true, ..Qualifiers::default() }, is_pointer)
    }

    fn qualified(self, qualifiers: Qualifiers, is_pointer: bool) -> Self {
        let words = [(qualifiers.constant, "const"), (qualifiers.volatile, "volatile")];
        words.into_iter().filter(|word| word.0).fold(self, |Self { before, after }, (_, word)| {
            let gap = if before.ends_with('*') { "" } else { " " };
            Self { before: if is_pointer { format!("{before}{gap}{word}") } else { format!("{word} {before}") }, after }
        })
    }

    pub fn through(&self, template: &str) -> Self {
        Self::plain(format!("offramp::{template}<{}>", self.id()))
    }
}

/// An array of run-time size, or what a pointer to such arrays points into.
pub struct Extents {
    /// Outermost first, up to the last that is not a constant. That of a pointer is `None`.
    pub lengths: Vec<Option<ExprId>>,
    pub element: Type,
}

impl Extents {
    /// The type that stands for it: a pointer, or a view that knows the inner lengths.
    pub fn stand_in(&self, element: Spelling) -> Spelling {
        match self.lengths.len() {
            0 | 1 => element.pointer(),
            count => Spelling::plain(format!("offramp::View<{}, {}>", element.id(), count - 1)),
        }
    }
}

/// Spells the types of one kernel or function.
pub struct Types<'a> {
    emitter: &'a Emitter<'a>,
    /// The kernel's tokens. A variable from outside them has its type named before the kernel, where it is in scope.
    inside: Option<TokenRange>,
    aliases: RefCell<BTreeMap<Option<SymbolId>, String>>,
    /// The same, with any reference kept.
    exact_aliases: RefCell<BTreeMap<SymbolId, String>>,
    pub namer: RefCell<Namer>,
}

impl<'a> Types<'a> {
    pub fn new(emitter: &'a Emitter<'a>, inside: Option<TokenRange>, namer: Namer) -> Self {
        Self {
            emitter,
            inside,
            aliases: RefCell::default(),
            exact_aliases: RefCell::default(),
            namer: RefCell::new(namer),
        }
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

    pub fn region(&self) -> Option<TokenRange> {
        self.inside
    }

    /// What `decltype` gives for a variable before the kernel.
    pub fn exactly(&self, symbol: SymbolId) -> String {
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
        let mut aliases = self.aliases.borrow_mut();
        Spelling::plain(aliases.entry(symbol).or_insert_with(|| self.fresh(&format!("{name}_type"))).clone())
    }

    /// The type of the variable's object, qualifiers and all.
    pub fn object(&self, symbol: SymbolId, text: &Text) -> Spelling {
        self.spell_variable(symbol, self.emitter.program[symbol].ty.object(), text)
            .unwrap_or_else(|| self.declared(Some(symbol)))
    }

    /// The type of a copy of the variable.
    pub fn value(&self, symbol: SymbolId, text: &Text) -> Spelling {
        self.spell_variable(symbol, &unqualified(self.emitter.program[symbol].ty.object()), text)
            .unwrap_or_else(|| self.declared(Some(symbol)).through("Value"))
    }

    /// The type of a variable that cannot be asked for, because its declaration is being written.
    pub fn of_new(&self, symbol: SymbolId, text: &Text) -> Spelling {
        let program = self.emitter.program;
        let variable = &program[symbol];
        let spelt = self.spell_variable(symbol, &unqualified(variable.ty.object()), text);
        spelt.unwrap_or_else(|| match variable.initializer {
            Some(initializer) if variable.ty.deduced && self.inside.is_none_or(|r| r.contains(variable.token)) => {
                let value = match &program[initializer].kind {
                    ExprKind::List(parts) | ExprKind::Construct(_, parts)
                        if parts.len() == 1 && program.text(program[initializer].range.start - 1) != "=" =>
                    {
                        parts[0]
                    }
                    _ => initializer,
                };
                Spelling::plain(format!("std::decay_t<decltype({})>", text.expr(value)))
            }
            _ => self.declared(Some(symbol)).through("Value"),
        })
    }

    fn spell_variable(&self, symbol: SymbolId, ty: &Type, text: &Text) -> Option<Spelling> {
        let program = self.emitter.program;
        let variable = &program[symbol];
        if let (TypeKind::Array(element, None), Some(initializer), true) =
            (&*ty.kind, variable.initializer, ty.written.is_none())
        {
            let length = super::c::initializer::length(program, element, initializer);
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
        self.spell(ty, Trust { names, lengths: is_local && is_inner }, text).filter(|_| is_spellable)
    }

    /// Whether the names that `ty` was written with mean the same in the kernel, whose parameters hide the variables.
    fn is_written_alike(&self, ty: &Type) -> bool {
        let program = self.emitter.program;
        let is_alike = |(name, inside): (TokenRange, TokenRange)| {
            program.resolves_alike(name, program.directives_in(inside).start)
                && program.mentions(name).iter().all(|&(_, symbol)| {
                    !program[symbol].is_variable() || program.symbol_constness(symbol) == Constness::Constant
                })
        };
        ty.written
            .zip(self.inside)
            .map_or_else(|| ty.element().is_none_or(|element| self.is_written_alike(&element)), is_alike)
    }

    /// The type after the first `steps` steps of a path, without qualifiers.
    pub fn along(&self, path: &Path, steps: usize, text: &Text) -> Spelling {
        let ty = unqualified(path.type_after(steps).object());
        let has_members =
            path.steps[..steps].iter().any(|step| matches!(step.0, PathStep::Member(_) | PathStep::Arrow(_)));
        let spelt = match path.symbol {
            Some(symbol) if steps == 0 => return self.value(symbol, text),
            Some(symbol) if !has_members => self.spell_variable_part(symbol, &ty, text),
            _ if self.emitter.is_c() => self.spell(&ty, Trust::ALL, text),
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
                .through("Value")
        })
    }

    /// A type that is written where it will be used.
    pub fn here(&self, ty: &Type, text: &Text) -> Spelling {
        self.spell(ty, Trust::ALL, text).unwrap_or_else(|| Spelling::plain("auto"))
    }

    pub fn extents(&self, ty: &Type) -> Option<Extents> {
        let program = self.emitter.program;
        let mut extents = Extents { lengths: Vec::new(), element: ty.object().clone() };
        while program.has_variable_size(&extents.element)
            || (extents.lengths.is_empty()
                && extents.element.element().is_some_and(|to| program.has_variable_size(&to)))
        {
            extents.lengths.push(extents.element.length());
            extents.element = extents.element.element()?;
        }
        (!extents.lengths.is_empty()).then_some(extents)
    }

    fn spell(&self, ty: &Type, trust: Trust, text: &Text) -> Option<Spelling> {
        let (program, is_c) = (self.emitter.program, self.emitter.is_c());
        if let Some(extents) = self.extents(ty) {
            return Some(extents.stand_in(self.spell(&extents.element, trust, text)?));
        }
        let is_named = |name: &TokenRange| match is_c {
            // A typedef of an array may hold the qualifiers that a copy must do without.
            true => name.end == name.start + 1 && !ty.is_array(),
            false => trust.names,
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
            &TypeKind::Enum(id) if is_c => self.emitter.enum_name(id),
            &TypeKind::Record(record) if is_c => self.emitter.record_name(record),
            TypeKind::Pointer(to) => {
                return Some(self.spell(to, trust, text)?.pointer().qualified(ty.qualifiers, true));
            }
            TypeKind::Reference(to) => return Some(self.spell(to, trust, text)?.reference()),
            TypeKind::Array(element, length) => {
                let length = match length.map(|length| (length, program.value(length))) {
                    Some((length, _)) if trust.lengths && self.is_in_scope(length) => text.inline(length),
                    Some((_, Some(value))) => value.to_string(),
                    Some((length, None)) if is_c || trust.lengths => text.inline(length),
                    None if is_c => String::new(),
                    _ => return None,
                };
                return Some(self.spell(&element.clone().qualified(ty.qualifiers), trust, text)?.array(&length));
            }
            TypeKind::Function(result) if is_c => {
                let result = self.spell(result, trust, text)?;
                return Some(Spelling { after: format!("(...){}", result.after), ..result });
            }
            _ => text.words(ty.written.filter(|_| is_c)?),
        };
        Some(Spelling::plain(name).qualified(ty.qualifiers, false))
    }

    /// Whether the expression names no variable, and so means the same before the kernel as in it.
    fn is_in_scope(&self, expr: ExprId) -> bool {
        let program = self.emitter.program;
        let is_outer = |symbol: SymbolId| self.inside.is_none_or(|inside| !inside.contains(program[symbol].token));
        program
            .mentions(program[expr].range)
            .iter()
            .all(|&(_, symbol)| !program[symbol].is_variable() && is_outer(symbol))
    }
}

/// What in a type's declaration can be written again where the type is needed.
#[derive(Clone, Copy)]
struct Trust {
    names: bool,
    lengths: bool,
}

impl Trust {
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
