//! Decides which kernels are `__global__` functions.
//!
//! One from C++ moves in front of its function only on a proof that its names and types mean the same there. Any other
//! stays in place, as a local struct.

use std::collections::{HashMap, HashSet};

use super::{Kernel, OperationKind, Place, Plan, Region, Start};
use crate::directive::{ClauseKind, Construct};
use crate::preprocess::{Control, ControlKind, TokenId, TokenKind, TokenRange};
use crate::syntax::{
    Constness, FunctionId, FunctionKind, Program, ScopeId, ScopeKind, SymbolId, TemplateParameter,
    TemplateParameterKind, Type, TypeKind,
};

/// The least that any toolkit has; `parameter_room` in offramp_spill.h. Only a kernel in place can spill.
const PARAMETER_ROOM: u64 = 4096 - 256;

pub enum Placement {
    /// The `run` of a struct where the region stands.
    InPlace,
    /// In the side file of a C source.
    SideFile,
    FileScope(Outline),
}

/// Where the kernels of a function are defined.
#[derive(Clone)]
pub struct Outline {
    /// The first token of the function's whole definition.
    pub before: TokenId,
    /// The function's, which its kernels have too.
    pub template: Vec<TemplateParameter>,
    /// The place may lie in an `extern "C"` block, which can hold no template.
    pub may_have_c_linkage: bool,
    /// From this token on, the function may have changed what a name means.
    until: TokenId,
}

impl Kernel {
    pub fn is_global_function(&self) -> bool {
        !matches!(self.placement, Placement::InPlace)
    }

    pub fn template(&self) -> &[TemplateParameter] {
        match &self.placement {
            Placement::FileScope(outline) => &outline.template,
            _ => &[],
        }
    }
}

pub fn place_kernels(program: &Program, plan: &mut Plan) {
    let friends = friends(program);
    // nvcc cannot instantiate a `__global__` template on a local type, which a closure may have among its arguments.
    let has_local_arguments =
        !(plan.closures.is_empty() && plan.local_classes.is_empty() && plan.host_lambdas.is_empty());
    let mut outlines = HashMap::new();
    for operation in &mut plan.operations {
        let OperationKind::Compute(region) = &mut operation.kind else { continue };
        if program.is_c() {
            region.kernels.iter_mut().for_each(|kernel| kernel.placement = Placement::SideFile);
            continue;
        }
        let outline = outlines.entry(region.function).or_insert_with(|| {
            let outline = outline_of(program, region.function, &friends)?;
            (outline.template.is_empty() || !has_local_arguments).then_some(outline)
        });
        let Some(outline) = &*outline else { continue };
        for index in 0..region.kernels.len() {
            let kernel = &region.kernels[index];
            let proof = Proof { program, outline, directive: operation.directive, region, kernel };
            if parameter_bytes(program, kernel) <= PARAMETER_ROOM && (program.unit.is_from_fortran() || proof.holds()) {
                region.kernels[index].placement = Placement::FileScope(outline.clone());
            }
        }
    }
}

/// Every word of a `friend` declaration. A kernel outside a friend would lose its access.
fn friends<'p>(program: &'p Program) -> HashSet<&'p str> {
    let code = program.unit.code();
    let words = |start: TokenId| {
        (start..code.end).map(|token| program.text(token)).take_while(|word| !matches!(*word, "(" | ";" | "{"))
    };
    code.ids().filter(|&token| program.text(token) == "friend").flat_map(words).collect()
}

/// `None` unless it is a function of the namespace that it is written in, with a head that is understood.
fn outline_of(program: &Program, id: FunctionId, friends: &HashSet<&str>) -> Option<Outline> {
    let function = &program[id];
    let ends_item = |&token: &TokenId| is_pragma(program, token) || matches!(program.text(token), ";" | "{" | "}");
    let previous = (0..function.range.start).rev().find(ends_item);
    let before = previous.map_or(0, |token| token + 1);
    let mut outline = Outline { before, template: Vec::new(), may_have_c_linkage: false, until: function.range.end };
    if program.unit.is_from_fortran() {
        return Some(outline);
    }
    // A system header's macro, as in `TEST(suite, name) {`, has no result and may open anything.
    let has_result = !function.result.is_unknown() || function.result.written.is_some() || function.result.deduced;
    let is_plain = function.kind == FunctionKind::Plain
        && has_result
        && function.record.is_none()
        && !function.name.starts_with("operator")
        && program.text(function.name_token.saturating_sub(1)) != "::"
        && !friends.contains(&*function.name);
    let is_understood = !(before..function.name_token).any(|token| may_be_system_macro(program, token))
        && program.unit.expansion(before).is_none_or(|call| call.tokens.start == before)
        && previous.is_none_or(|token| !is_pragma(program, token) || stands_alone(program, token));
    if !is_plain || !is_understood {
        return None;
    }
    for scope in program.scopes_from(function.scope).skip(1) {
        match &program[scope].kind {
            ScopeKind::Namespace(_) => {}
            ScopeKind::Template(parameters) if program.text(before) == "template" && !parameters.is_empty() => {
                outline.template = parameters.clone()
            }
            _ => return None,
        }
    }
    let is_simple = |parameter: &TemplateParameter| match parameter.kind {
        _ if parameter.pack => false,
        TemplateParameterKind::Type => true,
        TemplateParameterKind::Value => {
            program.references[parameter.head.end].is_some_and(|symbol| program[symbol].ty.number().is_some())
        }
        TemplateParameterKind::Template => false,
    };
    let body = program[function.body?].range;
    outline.until = body.ids().find(|&token| may_rebind_names(program, token)).unwrap_or(body.end);
    outline.may_have_c_linkage = function.traits.has_c_linkage;
    outline.template.iter().all(is_simple).then_some(outline)
}

fn is_pragma(program: &Program, token: TokenId) -> bool {
    matches!(program.unit.tokens[token].kind, TokenKind::Pragma(_))
}

/// Whether the pragma is known to say nothing of the declaration after it.
fn stands_alone(program: &Program, pragma: TokenId) -> bool {
    use Construct::{DeclareMapper, DeclareReduction, EndDeclareTarget, Requires};
    program.directives_in(TokenRange::single(pragma)).any(|index| {
        matches!(
            program.directives[index].constructs[0],
            EndDeclareTarget | Requires | DeclareReduction | DeclareMapper
        )
    })
}

fn may_be_system_macro(program: &Program, token: TokenId) -> bool {
    let word = program.text(token);
    program.unit.tokens[token].kind == TokenKind::Identifier
        && program.references[token].is_none()
        && !word.contains(char::is_lowercase)
}

/// Whether a token of a function's body may change the meaning of later code in a way that no symbol shows.
fn may_rebind_names(program: &Program, token: TokenId) -> bool {
    if let TokenKind::Pragma(index) = program.unit.tokens[token].kind {
        let words = program.unit.spell(program.unit.pragmas[index as usize].words);
        let first = words.trim_start_matches("GCC ").split([' ', '(']).next().unwrap_or_default();
        return !matches!(first, "omp" | "acc" | "unroll" | "nounroll" | "ivdep");
    }
    let overloads = program.references[token].map_or(&[][..], |symbol| program.overloads(symbol));
    let is_macro_statement = may_be_system_macro(program, token)
        && matches!(program.text(token - 1), ";" | "{" | "}")
        && matches!(program.text(token + 1), "(" | ";");
    matches!(program.text(token), "using" | "namespace" | "typedef" | "extern")
        || overloads.iter().any(|&function| program[function].name_token == token)
        || is_macro_statement
}

/// An upper bound.
fn parameter_bytes(program: &Program, kernel: &Kernel) -> u64 {
    const WORD: u64 = 8;
    /// What a launch works out for the loops, and the ticket of its reductions.
    const PER_KERNEL: u64 = 512;
    /// `Slices`, `Total` and `Bounds`; and the most that `Initial` holds.
    const RESOURCE: u64 = 64;
    const INITIAL: u64 = 256;
    let captured = |symbol: &Option<SymbolId>| {
        let Some(ty) = symbol.map(|symbol| &program[symbol].ty) else { return WORD };
        if program.is_view(ty) || program.is_variably_modified(ty) {
            let rank = std::iter::successors(ty.element(), Type::element).count() as u64;
            return WORD + rank * WORD;
        }
        // Anything but a scalar travels by its address.
        let bytes = program.size_of(ty.object()).filter(|_| ty.is_scalar());
        if bytes.is_some_and(|bytes| bytes <= WORD) { WORD } else { 3 * WORD }
    };
    let resources = kernel.body.variables.iter().map(|variable| {
        let count = u64::from(variable.is_grid_reduction)
            + u64::from(matches!(variable.place, Place::Slices { .. } | Place::Pooled));
        let initial = program.size_of(&variable.ty).filter(|&bytes| bytes < INITIAL).map_or(INITIAL, |own| own + WORD);
        count * RESOURCE + if variable.start == Start::CopyFromHost { initial } else { 0 }
    });
    let windows = kernel.body.windows.len() as u64 * RESOURCE;
    PER_KERNEL + kernel.parameters.iter().map(captured).sum::<u64>() + resources.sum::<u64>() + windows
}

/// That a kernel of C++ means the same at its function's outline.
struct Proof<'p> {
    program: &'p Program<'p>,
    outline: &'p Outline,
    directive: usize,
    region: &'p Region,
    kernel: &'p Kernel,
}

impl Proof<'_> {
    fn holds(&self) -> bool {
        let (program, kernel) = (self.program, self.kernel);
        let directive = &program.directives[self.directive];
        let initializers = kernel.redeclared.iter().filter_map(|&symbol| program[symbol].initializer);
        // The host alone evaluates data clauses.
        let clauses = directive.clauses.iter().filter(|clause| !matches!(clause.kind, ClauseKind::Data { .. }));
        let mut quoted = (kernel.stmts.iter().map(|&stmt| program[stmt].range))
            .chain(initializers.map(|expr| program[expr].range))
            .chain(clauses.map(|clause| clause.range));
        // The types of these are named in the kernel's parameters.
        let mut provided = kernel.body.variables.iter().filter(|variable| {
            variable.is_grid_reduction || matches!(variable.place, Place::Slices { .. } | Place::Pooled)
        });
        let has_pool = kernel.body.variables.iter().any(|variable| variable.place == Place::Pooled);
        directive.token < self.outline.until
            && self.has_same_macros()
            && (self.outline.template.is_empty() || !has_pool)
            && kernel.body.declared_reductions().all(|index| program.directives[index].token < self.outline.before)
            && quoted.all(|range| program.symbols_in(range).all(|symbol| self.can_name(symbol)))
            && kernel.parameters.iter().all(|symbol| symbol.is_some_and(|symbol| self.can_declare(symbol)))
            && provided.all(|variable| variable.path.symbol.is_some_and(|symbol| self.can_declare(symbol)))
    }

    fn has_same_macros(&self) -> bool {
        let unit = self.program.unit;
        let [from, to] =
            [self.outline.before, self.program.directives[self.directive].token].map(|at| unit.source_span(at));
        let is_harmless = |control: &Control| {
            let name = unit.sources.text(control.span).trim_start_matches(['#', ' ', '\t']);
            matches!(control.kind, ControlKind::Branch { .. } | ControlKind::Skipped)
                || ["else", "elif", "endif", "line"].iter().any(|known| name.starts_with(known))
        };
        from.file == to.file && unit.inclusion(from.file).controls_in(from.start, to.start).iter().all(is_harmless)
    }

    /// Whether it is declared before the function, or is a parameter of its template.
    fn is_visible(&self, symbol: SymbolId) -> bool {
        let (program, function) = (self.program, &self.program[self.region.function]);
        let (token, is_own) = (program[symbol].token, program[symbol].name == function.name);
        !is_own && (token < self.outline.before || (token < function.range.start && !program[symbol].is_variable()))
    }

    fn can_name(&self, id: SymbolId) -> bool {
        let (program, kernel, symbol) = (self.program, self.kernel, &self.program[id]);
        let place = program.unit.place(symbol.token);
        if kernel.stmts.iter().any(|&stmt| program[stmt].range.contains(place)) {
            return true;
        }
        if self.is_visible(id) {
            let has_copy = kernel.body.variables.iter().any(|variable| variable.path.symbol == Some(id));
            return !has_copy || self.can_declare(id);
        }
        let initializes = |&own: &SymbolId| program[own].initializer.is_some_and(|expr| program.declares(expr, id));
        if kernel.redeclared.contains(&id) {
            // It is a lambda if it is no constant, and is then declared `auto` again.
            return program.symbol_constness(id) == Constness::Variable || self.can_declare(id);
        }
        // A local struct may name a constant or a static variable that it is not given.
        let needs_no_capture =
            !symbol.is_automatic() || symbol.is_constexpr || program.symbol_constness(id) != Constness::Variable;
        kernel.redeclared.iter().any(initializes)
            || (symbol.is_variable()
                && (!needs_no_capture || kernel.parameters.contains(&Some(id)))
                && self.can_declare(id))
    }

    fn can_declare(&self, variable: SymbolId) -> bool {
        let ty = &self.program[variable].ty;
        self.can_spell(ty.object()) && !ty.deduced && self.is_public(ty.object())
    }

    fn can_spell(&self, ty: &Type) -> bool {
        let program = self.program;
        if let Some(name) = ty.written {
            let is_fixed = |symbol: SymbolId| {
                !program[symbol].is_variable() || program.symbol_constness(symbol) == Constness::Constant
            };
            return program.resolves_the_same_at(name, self.directive)
                && program.symbols_in(name).all(|symbol| self.is_visible(symbol) && is_fixed(symbol))
                && !["decltype", "typeof", "__typeof__", "typename"].iter().any(|word| program.has_word(name, word));
        }
        match &*ty.kind {
            _ if ty.deduced => false,
            TypeKind::Void | TypeKind::Number(_) => true,
            TypeKind::Pointer(to) => self.can_spell(to),
            &TypeKind::Array(ref element, Some(length)) => {
                let has_value = program.value(length).is_some();
                let is_spelt = |symbol: SymbolId| match program[symbol].is_variable() {
                    true => has_value,
                    false => self.is_visible(symbol),
                };
                let is_dynamic = program.constness(length) == Constness::Variable;
                (is_dynamic || program.symbols_in(program[length].range).all(is_spelt)) && self.can_spell(element)
            }
            _ => false,
        }
    }

    /// nvcc spells a kernel's parameter types without their typedefs, so none may lead to a member of a class.
    fn is_public(&self, ty: &Type) -> bool {
        let program = self.program;
        let is_class = |scope: ScopeId| matches!(program[scope].kind, ScopeKind::Record(_));
        let is_public = |symbol: SymbolId| {
            let meaning = &program[symbol].ty;
            let is_earlier = meaning.written.zip(ty.written).is_none_or(|(inner, own)| inner.end <= own.start);
            !is_class(program[symbol].scope) && is_earlier && self.is_public(meaning)
        };
        ty.written.is_none_or(|name| program.symbols_in(name).all(is_public))
            && ty.record().is_none_or(|record| !program.scopes_from(program[record].scope).skip(1).any(is_class))
            && ty.element().is_none_or(|element| self.is_public(&element))
    }
}
