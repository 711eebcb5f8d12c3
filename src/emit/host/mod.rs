//! What the host does for each directive, as edits to the user's text.

mod choice;
mod guards;
mod inferred;
mod items;
mod operation;
mod version;

use std::collections::BTreeMap;

use super::Emitter;
use super::code::Code;
use super::names::Namer;
use super::text::Text;
use super::types::Types;
use crate::directive::{Argument, Construct};
use crate::plan::{DataFlag, Operation, Passing, Region};
use crate::preprocess::TokenRange;
use crate::rewrite::Edits;
use crate::source::quote;
use crate::syntax::{StmtId, StmtKind, SymbolId};

/// Spells what host code evaluates for one directive.
pub struct Host<'a> {
    pub emitter: &'a Emitter<'a>,
    pub op: String,
    pub text: Text<'a>,
    pub namer: Namer,
    /// Variables that something else stands for here.
    stand_ins: BTreeMap<SymbolId, String>,
    /// The device memory for each variable that the kernels of the region share.
    pub scratch: BTreeMap<SymbolId, String>,
    /// The code is the launcher in C's side file.
    is_launcher: bool,
}

/// Within `range`, `text` stands for the variable.
struct StandIn {
    range: TokenRange,
    symbol: SymbolId,
    text: String,
}

pub fn edit(emitter: &Emitter, edits: &mut Edits) {
    let (program, plan) = (emitter.program, emitter.plan);
    for &index in &plan.spent {
        edits.replace(TokenRange::single(program.directives[index].token), emitter.quotation(index));
    }
    for &(index, clause) in &plan.host_requirements {
        let pragma = format!("#pragma omp requires {}", program.unit.spell(clause));
        edits.replace(TokenRange::single(program.directives[index].token), pragma);
    }
    plan.chosen
        .iter()
        .filter(|chosen| chosen.branches.is_empty())
        .for_each(|chosen| choice::edit(emitter, chosen, edits));
    (0..plan.mappers.len()).for_each(|mapper| items::define_mapper(emitter, mapper, edits));
    drop_register(emitter, edits);
    // From the outside in, so that the closing texts nest.
    let mut work: Vec<(StmtId, Option<&Operation>)> =
        plan.operations.iter().map(|operation| (operation.stmt, Some(operation))).collect();
    work.extend(plan.task_waits.iter().map(|&stmt| (stmt, None)));
    work.sort_by_key(|&(stmt, _)| program[stmt].range.start);
    let mut stand_ins = Vec::new();
    for (stmt, operation) in work {
        match operation {
            Some(operation) => operation::edit(emitter, operation, &mut stand_ins, edits),
            None => wait_for_tasks(emitter, stmt, edits),
        }
    }
}

pub fn branch_to_variants(emitter: &Emitter, edits: &mut Edits) {
    // From the inside out.
    let open = emitter.plan.chosen.iter().rev().filter(|chosen| !chosen.branches.is_empty());
    open.for_each(|chosen| choice::edit(emitter, chosen, edits));
}

/// Has each `critical` exclude those of its name in files that gcc compiled, whichever compiler reads this one.
pub fn guard_criticals(emitter: &Emitter, edits: &mut Edits) {
    let program = emitter.program;
    let mut names = std::collections::BTreeSet::new();
    for directive in emitter.plan.host_criticals.iter().map(|&index| &program.directives[index]) {
        let Argument::Name(name) = directive.argument else {
            edits.before(directive.token, "OFFRAMP_UNNAMED_CRITICAL\n");
            continue;
        };
        let name = program.unit.spell(name);
        edits.before(directive.token, format!("OFFRAMP_CRITICAL({name})\n"));
        names.insert(name);
    }
    names.iter().for_each(|name| edits.prologue(format!("OFFRAMP_CRITICAL_NAME({name})")));
}

fn wait_for_tasks(emitter: &Emitter, stmt: StmtId, edits: &mut Edits) {
    let program = emitter.program;
    let range = program[stmt].range;
    let is_group = matches!(program[stmt].kind, StmtKind::Directive(index, _) if program.directives[index].has(Construct::Taskgroup));
    edits.before(range.start, if is_group { "{" } else { "{ offramp_taskwait();" });
    edits.after(range.end - 1, if is_group { " offramp_taskwait(); }" } else { "}" });
}

/// Directives take the addresses of variables, which C forbids for these.
fn drop_register(emitter: &Emitter, edits: &mut Edits) {
    let program = emitter.program;
    let functions: std::collections::BTreeSet<_> =
        emitter.plan.operations.iter().filter_map(|operation| program.sites[&operation.directive].function).collect();
    for token in functions
        .into_iter()
        .flat_map(|function| program[function].range.ids())
        .filter(|&token| program.text(token) == "register")
    {
        edits.replace(TokenRange::single(token), "");
    }
}

impl<'a> Host<'a> {
    /// For code in the user's file, in place of `range`.
    fn new(emitter: &'a Emitter<'a>, op: &str, range: TokenRange, stand_ins: &[StandIn]) -> Self {
        let program = emitter.program;
        let applying = stand_ins.iter().filter(|stand_in| stand_in.range.encloses(range));
        let stand_ins: BTreeMap<_, _> = applying.map(|stand_in| (stand_in.symbol, stand_in.text.clone())).collect();
        let mut text = Text::before(emitter, range.start);
        for (token, symbol) in if stand_ins.is_empty() { Vec::new() } else { program.mentions(range) } {
            if let Some(stand_in) = stand_ins.get(&symbol).filter(|_| !matches!(program.text(token - 1), "->" | "::")) {
                text.replace(TokenRange::single(token), stand_in);
            }
        }
        let namer = emitter.local_namer();
        Self { emitter, op: op.to_owned(), text, namer, stand_ins, scratch: BTreeMap::new(), is_launcher: false }
    }

    /// For a launcher in the side file, whose parameters have the names of the variables.
    pub fn launcher(emitter: &'a Emitter<'a>, range: TokenRange) -> Self {
        Self {
            text: Text::for_device(emitter, range.start),
            is_launcher: true,
            ..Self::new(emitter, &emitter.op, range, &[])
        }
    }

    /// A variable, or `this`.
    pub fn root(&self, symbol: Option<SymbolId>) -> String {
        let Some(symbol) = symbol else { return "this".into() };
        self.text.note(symbol);
        match self.stand_ins.get(&symbol) {
            Some(stand_in) => stand_in.clone(),
            None if self.is_launcher => self.emitter.name(symbol),
            None => self.emitter.source_name(symbol),
        }
    }

    /// A variable as C++ templates can take it.
    pub fn value(&self, symbol: SymbolId, types: &Types) -> String {
        let (root, ty) = (self.root(Some(symbol)), &self.emitter.program[symbol].ty);
        match types.extents(ty).filter(|_| !self.is_launcher) {
            Some(extents) if extents.lengths.len() > 1 => {
                let lengths: String =
                    inner_lengths(&root, extents.lengths.len()).map(|length| format!(", {length}")).collect();
                format!("{}({root}{lengths})", types.here(ty, &self.text).id())
            }
            Some(_) => format!("&{root}[0]"),
            None => root,
        }
    }

    /// Maps what only C++ can tell the type of, enters the region, and makes room for its scratch variables.
    pub fn entering(&self, region: &Region, whole: TokenRange, code: &mut Code) -> Host<'a> {
        let (emitter, op) = (self.emitter, &self.op);
        for capture in &region.captures {
            let (Some(symbol), Some(flags), Some(function)) =
                (capture.symbol, &capture.implicit, by_type(capture.passing))
            else {
                continue;
            };
            let (flags, label) = (items::flags(flags), quote(&emitter.program[symbol].name));
            code.line(format!("offramp::{function}({op}, {flags}, {label}, {});", self.root(Some(symbol))));
        }
        for symbol in region.results() {
            code.line(format!("offramp::expect_result({op}, {});", self.root(Some(symbol))));
        }
        code.line(format!("offramp_enter({op});"));
        let types = Types::new(emitter, Some(whole), self.namer.clone());
        let mut scratch = BTreeMap::new();
        for symbol in region
            .captures
            .iter()
            .filter(|capture| capture.passing == Passing::Scratch)
            .filter_map(|capture| capture.symbol)
        {
            let (name, ty) = (&emitter.program[symbol].name, types.of_new(symbol, &self.text).id());
            scratch.insert(symbol, types.fresh(&format!("{name}_on_device")));
            code.line(format!("auto &{} = offramp::scratch<{ty}>({op}, {});", scratch[&symbol], quote(name)));
        }
        for symbol in region.carried() {
            let name = &emitter.program[symbol].name;
            scratch.insert(symbol, types.fresh(&format!("{name}_on_device")));
            code.line(format!(
                "auto &{} = offramp::carried({op}, {}, {});",
                scratch[&symbol],
                quote(name),
                self.root(Some(symbol))
            ));
        }
        let namer = types.namer.into_inner();
        Self {
            emitter,
            op: op.clone(),
            text: self.text.clone(),
            namer,
            stand_ins: self.stand_ins.clone(),
            scratch,
            is_launcher: self.is_launcher,
        }
    }

    /// The items for the captures that no clause names, as far as their types are known.
    fn implicit_items(&self, region: &Region, code: &mut Code) {
        for capture in region.captures.iter().filter(|capture| by_type(capture.passing).is_none()) {
            let Some(flags) = &capture.implicit else { continue };
            let flags = items::flags(&[&flags[..], &[DataFlag::Implicit]].concat());
            code.line(match capture.symbol {
                Some(symbol) => format!(
                    "OFFRAMP_MAP({}, {flags}, {}, {});",
                    self.op,
                    quote(&self.emitter.program[symbol].name),
                    self.root(Some(symbol))
                ),
                None => format!("offramp_map_this({}, {flags}, this);", self.op),
            });
        }
        for capture in &region.captures {
            if let (Some(pointer), Some(inferred)) = (capture.symbol, &capture.inferred) {
                self.inferred_item(pointer, inferred, code);
            }
        }
        for &symbol in &region.borrowed {
            let slot = symbol.map_or("0".into(), |symbol| super::globals::slot_address(self.emitter, symbol));
            code.line(format!("offramp_borrow_globals({}, {slot});", self.op));
        }
    }
}

/// The function that applies the implicit rules to a variable whose type only the compiler knows.
fn by_type(passing: Passing) -> Option<&'static str> {
    match passing {
        Passing::ByType | Passing::SharedByType => Some("map_unless_scalar"),
        Passing::BaseByType => Some("map_unless_pointer"),
        _ => None,
    }
}

/// The lengths of all but the first of the `count` dimensions of `array`.
pub fn inner_lengths(array: &str, count: usize) -> impl Iterator<Item = String> {
    (1..count).map(move |depth| format!("OFFRAMP_LENGTH({array}{})", "[0]".repeat(depth)))
}
