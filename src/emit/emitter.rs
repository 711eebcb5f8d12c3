//! What all the writers of one unit share: the program, its plan, the names in use and the diagnostics.

use std::cell::RefCell;
use std::collections::BTreeMap;

use super::code::Code;
use super::lookup;
use super::names::{self, Namer, Renames};
use super::side::SideFile;
use crate::diagnostic::{Diagnostic, Rule};
use crate::plan::{DeviceFunction, OperationKind, Plan};
use crate::preprocess::{TokenId, TokenRange};
use crate::rewrite::Edits;

use crate::syntax::{FunctionId, Program, ScopeId, ScopeKind, SymbolId, Type};

pub struct Emitter<'a> {
    pub program: &'a Program<'a>,
    pub plan: &'a Plan,
    /// Only C has one.
    pub side: Option<SideFile<'a>>,
    pub namer: RefCell<Namer>,
    pub renames: Renames,
    /// The changes of names in the user's own file.
    pub renamed: Edits,
    /// The `__constant__` pointer through which device code reaches each variable of static storage.
    pub slots: BTreeMap<SymbolId, String>,
    pub mappers: Vec<String>,
    /// The name of each directive's `offramp_op`.
    pub op: String,
    pub diagnostics: RefCell<Vec<Diagnostic>>,
}

impl<'a> Emitter<'a> {
    pub fn new(program: &'a Program<'a>, plan: &'a Plan, stem: &str) -> Self {
        let mut namer = Namer::new(program);
        let mut renames = Renames::new(program, &mut namer);
        let is_c = program.is_c();
        let renamed = lookup::edits(program, &plan.lookup, &mut renames, &mut namer);
        for operation in &plan.operations {
            if let OperationKind::Compute(region) = &operation.kind {
                let captured: Vec<_> = region.captures.iter().filter_map(|capture| capture.symbol).collect();
                renames.disambiguate(program, program[operation.stmt].range, &captured, &mut namer);
            }
        }
        let side = is_c.then(|| SideFile::new(program, plan, stem, &mut namer, &mut renames));
        let slot = |symbol: SymbolId| (symbol, namer.fresh(&format!("{}_on_device", program[symbol].name)));
        let slots = plan.globals.keys().copied().map(slot).collect();
        let mappers = plan.mappers.iter().map(|mapper| mapper.name.as_deref().unwrap_or("default"));
        let mappers = mappers.map(|name| namer.fresh(&format!("map_{name}"))).collect();
        let (op, namer) = (namer.fresh("op"), RefCell::new(namer));
        Self { program, plan, side, namer, renames, renamed, slots, mappers, op, diagnostics: RefCell::default() }
    }

    pub fn is_c(&self) -> bool {
        self.side.is_some()
    }

    /// Whether the type is `const`, in a language whose overloads and templates can tell.
    pub fn is_observably_const(&self, ty: &Type) -> bool {
        ty.is_constant()
            && !self.is_c()
            && !self.program.unit.is_from_fortran()
            && !self.program.is_variably_modified(ty)
    }

    pub fn fresh(&self, base: &str) -> String {
        self.namer.borrow_mut().fresh(base)
    }

    pub fn local_namer(&self) -> Namer {
        self.namer.borrow().local()
    }

    /// What device code calls a symbol.
    pub fn name(&self, symbol: SymbolId) -> String {
        self.renames.of_symbol(self.program, symbol)
    }

    pub fn function_name(&self, function: FunctionId) -> String {
        self.program.symbol_of(function).map_or(self.program[function].name.to_string(), |symbol| self.name(symbol))
    }

    /// What the user's code calls it, from anywhere that can see it.
    pub fn source_name(&self, symbol: SymbolId) -> String {
        let (program, variable) = (self.program, &self.program[symbol]);
        let is_outer = |scope: ScopeId| matches!(program[scope].kind, ScopeKind::Namespace(_) | ScopeKind::Record(_));
        let is_qualified = !self.is_c() && variable.is_static() && program.scopes_from(variable.scope).all(is_outer);
        let qualifier = if is_qualified { program.qualifier(variable.scope) } else { String::new() };
        let is_hidden = is_qualified && qualifier.is_empty() && self.renames.hidden.contains(&symbol);
        format!("{}{qualifier}{}", if is_hidden { "::" } else { "" }, variable.name)
    }

    /// A directive as the user wrote it, as comments. Empty in the C++ for Fortran, which quotes the user's own.
    pub fn directive_comment(&self, index: usize) -> String {
        let (unit, directive) = (self.program.unit, &self.program.directives[index]);
        if unit.is_from_fortran() {
            return String::new();
        }
        let written = unit.sources.text(self.program.token_span(directive.token));
        let is_as_written = written.starts_with('#') && unit.expansion(directive.token).is_none();
        let text = match is_as_written && directive.variant.is_none() {
            true => written.to_owned(),
            false => format!("#pragma {}", unit.spell(directive.words).replace('\n', " ")),
        };
        let comment = |(number, line): (usize, &str)| {
            let line = format!("{}{}", if number > 0 { "    " } else { "" }, line.trim_start());
            let line = line.trim_end_matches(['\\', ' ', '\t']);
            // C89 has only one kind of comment.
            match self.is_c() {
                true => format!("/* {} */", line.replace("*/", "* /").replace("/*", "/ *")),
                false => format!("// {line}"),
            }
        };
        text.lines().enumerate().map(comment).collect::<Vec<_>>().join("\n")
    }

    /// The user's macros at `token` that would change generated code.
    pub fn conflicting_macros(&self, token: TokenId) -> Vec<&'static str> {
        names::runtime_names().filter(|name| self.program.unit.macros.at(name, token).is_some()).collect()
    }

    /// The blanks that start the token's line.
    pub fn margin(&self, token: TokenId) -> String {
        let span = self.program.token_span(token);
        let line = self.program.unit.sources.file(span.file).line_before(span.start);
        line[..line.len() - line.trim_start_matches([' ', '\t']).len()].to_owned()
    }

    /// `code` as what replaces a pragma. One in the first column has no indentation to lend it.
    pub fn in_place_of(&self, pragma: TokenId, code: Code) -> String {
        let span = self.program.unit.source_span(pragma);
        let starts_line = self.program.unit.sources.file(span.file).line_before(span.start).is_empty();
        if starts_line { code.finish().trim_end().to_owned() } else { code.into_edit() }
    }

    pub fn refuse(&self, range: TokenRange, message: &str) {
        self.diagnostics.borrow_mut().push(Diagnostic::new(Rule::Unsupported, self.program.unit.span(range), message));
    }

    /// A C file's device functions have names of their own, so one that C can call or define has such a name here too.
    pub fn has_device_alias(&self, function: &DeviceFunction) -> bool {
        let traits = || function.declarations.iter().map(|&declaration| self.program[declaration].traits);
        function.is_external && traits().any(|traits| traits.has_c_linkage) && !traits().any(|traits| traits.is_marked)
    }
}
