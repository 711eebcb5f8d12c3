//! Writes a checked plan as text, which is the same for CUDA and HIP. It decides how things are spelt, and nothing else.
//!
//! C++ stays one file, with each kernel where its region stood. C stays C, and its kernels go in a side file.

mod arrays;
mod c;
mod closure;
mod code;
mod cxx;
mod device;
mod globals;
mod host;
mod lookup;
mod names;
mod paths;
mod rewrites;
mod text;
mod types;
mod updates;

use std::cell::RefCell;
use std::collections::BTreeMap;

use crate::diagnostic::{Diagnostic, Rule};
use crate::plan::{OperationKind, Plan};
use crate::preprocess::{TokenId, TokenRange};
use crate::rewrite::Edits;
use crate::source::Language;
use crate::syntax::{EnumId, Program, RecordId, ScopeKind, SymbolId, Type};
pub use lookup::vendor_name;
use names::{Namer, Renames};

#[derive(Default)]
pub struct Emitted {
    /// To the user's own text.
    pub edits: Edits,
    /// The tokens that device code was made from.
    pub device_code: Vec<TokenRange>,
    /// The kernels of a C file.
    pub side_file: Option<String>,
    /// The user's own text now needs a GPU's compiler.
    pub holds_kernels: bool,
    pub hidden_names: Vec<String>,
}

pub struct Emitter<'a> {
    program: &'a Program<'a>,
    plan: &'a Plan,
    /// Only C has one.
    side: Option<c::Side<'a>>,
    namer: RefCell<Namer>,
    renames: Renames,
    /// The changes of names in the user's own file.
    renamed: Edits,
    /// The `__constant__` pointer through which device code reaches each variable of static storage.
    slots: BTreeMap<SymbolId, String>,
    mappers: Vec<String>,
    /// The name of each directive's `offramp_op`.
    op: String,
    diagnostics: RefCell<Vec<Diagnostic>>,
}

/// `stem` makes the names that a side file exports its own. The result is of no use if `diagnostics` gains an error.
pub fn emit(program: &Program, plan: &Plan, stem: &str, diagnostics: &mut Vec<Diagnostic>) -> Emitted {
    let mut namer = Namer::new(program);
    let mut renames = Renames::new(program, &mut namer);
    let is_c = program.unit.language == Language::C;
    let renamed = lookup::edits(program, &plan.lookup, &mut renames, &mut namer);
    for operation in &plan.operations {
        if let OperationKind::Compute(region) = &operation.kind {
            let captured: Vec<_> = region.captures.iter().filter_map(|capture| capture.symbol).collect();
            renames.tell_apart(program, program[operation.stmt].range, &captured, &mut namer);
        }
    }
    let side = is_c.then(|| c::Side::new(program, plan, stem, &mut namer, &mut renames));
    let slots = plan
        .globals
        .iter()
        .map(|global| (global.symbol, namer.fresh(&format!("{}_on_device", program[global.symbol].name))));
    let slots = slots.collect();
    let mappers = plan
        .mappers
        .iter()
        .map(|mapper| namer.fresh(&format!("map_{}", mapper.name.as_deref().unwrap_or("default"))))
        .collect();
    let op = namer.fresh("op");
    let emitter = Emitter {
        program,
        plan,
        side,
        namer: RefCell::new(namer),
        renames,
        renamed,
        slots,
        mappers,
        op,
        diagnostics: RefCell::default(),
    };
    let emitted = emitter.unit();
    diagnostics.append(&mut emitter.diagnostics.borrow_mut());
    emitted
}

impl Emitter<'_> {
    fn unit(&self) -> Emitted {
        let (program, plan) = (self.program, self.plan);
        let regions = plan.operations.iter().filter(|operation| matches!(operation.kind, OperationKind::Compute(_)));
        let functions = plan.functions.iter().filter_map(|function| function.definition);
        let device_code: Vec<_> = regions
            .map(|operation| program[operation.stmt].range)
            .chain(functions.map(|id| program[id].range))
            .collect();
        let has_device_code = !device_code.is_empty();
        let holds_kernels = has_device_code && !self.is_c();
        let hidden_names = plan.lookup.hidden.clone();
        let mut edits = Edits::default();
        if holds_kernels {
            edits.prologue(cxx::prologue(self));
            edits.extend(&self.renamed);
            plan.closures.iter().for_each(|own| closure::wrap(self, own, &mut edits));
            closure::name_local_classes(self, &mut edits);
            cxx::mark_functions(self, &mut edits);
            host::guard_criticals(self, &mut edits);
        } else {
            edits.prologue("#include <offramp.h>");
        }
        globals::register(self, has_device_code, &mut edits);
        host::edit(self, &mut edits);
        // These two copy text, with the edits so far.
        if holds_kernels {
            updates::respell_on_host(self, &mut edits);
        }
        host::branch_to_variants(self, &mut edits);
        let side_file = self.side.as_ref().filter(|_| has_device_code).map(|side| side.finish(self));
        Emitted { edits, device_code, side_file, holds_kernels, hidden_names }
    }

    fn is_c(&self) -> bool {
        self.side.is_some()
    }

    /// Whether the type is `const`, in a language whose overloads and templates can tell.
    fn can_tell_constant(&self, ty: &Type) -> bool {
        ty.is_constant()
            && !self.is_c()
            && !self.program.unit.is_from_fortran()
            && !self.program.is_variably_modified(ty)
    }

    fn fresh(&self, base: &str) -> String {
        self.namer.borrow_mut().fresh(base)
    }

    fn local_namer(&self) -> Namer {
        self.namer.borrow().local()
    }

    /// What device code calls a symbol.
    fn name(&self, symbol: SymbolId) -> String {
        self.renames.of_symbol(self.program, symbol)
    }

    /// What the user's code calls it, from anywhere that can see it.
    fn source_name(&self, symbol: SymbolId) -> String {
        let (program, variable) = (self.program, &self.program[symbol]);
        let is_outer = |scope: crate::syntax::ScopeId| {
            matches!(program[scope].kind, ScopeKind::Namespace(_) | ScopeKind::Record(_))
        };
        let is_qualified = !self.is_c() && variable.is_static() && program.scopes_from(variable.scope).all(is_outer);
        let qualifier = if is_qualified { names::qualifier(program, variable.scope) } else { String::new() };
        let is_hidden = is_qualified && qualifier.is_empty() && self.renames.hidden.contains(&symbol);
        format!("{}{qualifier}{}", if is_hidden { "::" } else { "" }, variable.name)
    }

    /// A structure or a union of C, in the side file.
    fn record_name(&self, record: RecordId) -> String {
        self.side.as_ref().map(|side| side.record(self.program, record)).unwrap_or_default()
    }

    /// The integer type that C gives an enumeration, in the side file.
    fn enum_name(&self, id: EnumId) -> String {
        self.side.as_ref().map(|side| side.enumeration(self.program, id)).unwrap_or_default()
    }

    /// A directive, as a comment.
    fn quotation(&self, directive: usize) -> String {
        let words = self.program.unit.spell(self.program.directives[directive].words);
        let words = words.trim_end_matches('\\').replace('\n', " ");
        // C89 has only one kind of comment.
        if self.is_c() {
            format!("/* #pragma {} */", words.replace("*/", "* /").replace("/*", "/ *"))
        } else {
            format!("// #pragma {words}")
        }
    }

    /// The blanks that start the token's line.
    fn margin(&self, token: TokenId) -> String {
        let span = self.program.token_span(token);
        let line = self.program.unit.sources.file(span.file).line_before(span.start);
        line[..line.len() - line.trim_start_matches([' ', '\t']).len()].to_owned()
    }

    fn refuse(&self, range: TokenRange, message: &str) {
        self.diagnostics.borrow_mut().push(Diagnostic::new(Rule::Unsupported, self.program.unit.span(range), message));
    }
}
