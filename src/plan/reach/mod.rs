//! Finds the functions and globals that device code reaches.
//!
//! In C++ the calls come from g++, through `survey`, unless the code is `plain`. Otherwise they come from the
//! declarations. Either way, `scan` reads each function that is reached for its variables and for what only the host has.

mod faults;
mod needs;
mod plain;
mod scan;
mod survey;
mod system;
mod walk;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::rc::Rc;

use crate::analysis::{Analysis, Routine};
use crate::callgraph::InstanceId;
use crate::diagnostic::Diagnostic;
use crate::plan::declarations::Declared;
use crate::plan::{Residence, lambdas};
use crate::preprocess::{TokenId, TokenRange};
use crate::syntax::{FunctionId, FunctionKind, Program, StmtId, SymbolId};
use scan::{Needs, Scanner};
use system::Verdict;
use walk::Walked;

pub use survey::{Survey, needs_survey, survey};
pub use system::may_reach_intrinsics;

#[derive(Default)]
pub struct Reachable {
    /// Each by its definition if there is one, with whether it crosses files.
    pub functions: BTreeMap<FunctionId, bool>,
    /// Those of libstdc++, each with the user's token that leads to it.
    pub standard: BTreeMap<InstanceId, TokenId>,
    pub globals: BTreeMap<SymbolId, Residence>,
    /// For each compute construct, the globals that are mapped while it runs.
    pub borrowed: HashMap<usize, Vec<Option<SymbolId>>>,
    /// The compute constructs that reach a function which crosses files.
    pub linking: BTreeSet<usize>,
    /// The statements that the device never runs, and that its compiler must not see.
    pub discarded: BTreeSet<StmtId>,
    /// Those that `declare target indirect` names.
    pub indirect: Vec<FunctionId>,
    pub recurses: bool,
}

/// What one root leads to.
#[derive(Default)]
struct Callees {
    /// Each with a place that calls it.
    functions: BTreeMap<FunctionId, Option<TokenId>>,
    standard: Vec<(InstanceId, TokenId)>,
    faults: Vec<Diagnostic>,
    has_members: bool,
    recurses: bool,
}

struct Explorer<'a> {
    analysis: &'a Analysis<'a>,
    program: &'a Program<'a>,
    declared: &'a Declared,
    survey: Option<&'a Survey>,
    needs: HashMap<FunctionId, Rc<Needs>>,
}

pub fn explore(
    analysis: &Analysis,
    declared: &Declared,
    survey: Option<&Survey>,
    diagnostics: &mut Vec<Diagnostic>,
) -> Reachable {
    let program = analysis.program;
    let mut explorer = Explorer { analysis, program, declared, survey, needs: HashMap::new() };
    let mut reach = Reachable { globals: declared.globals.clone(), ..Reachable::default() };
    let defined = declared.functions.iter().filter_map(|&function| analysis.definition(function));
    let exported: BTreeSet<_> =
        defined.filter(|&id| analysis.is_linkable(id) || declared.is_indirect(analysis, id)).collect();
    let mut roots = Vec::new();
    for (index, stmt) in
        program.regions().filter(|&(index, _)| survey.is_none_or(|survey| survey.is_instantiated(index)))
    {
        let needs = explorer.scanner().of_region(stmt);
        reach.discarded.extend(&needs.discarded);
        roots.push((Some(index), explorer.callees(needs, survey.map(|survey| &survey.regions[&index]), Some(stmt))));
    }
    for &function in &exported {
        let needs = Needs { calls: vec![(function, None)], ..Needs::default() };
        let callees = explorer.callees(needs, survey.and_then(|survey| survey.exports.get(&function)), None);
        // Whole headers are declared for the device, so one that cannot run there is an error only where it is called.
        let is_indirect = declared.is_indirect(analysis, function);
        roots.extend((callees.faults.is_empty() || is_indirect).then_some((None, callees)));
    }
    // A pointer to one of several overloads or instances would need its type.
    let is_one = |&id: &FunctionId| {
        let overloads = program.symbol_of(id).map_or(&[][..], |symbol| program.overloads(symbol));
        let is_free = program[id].record.is_none() || program[id].traits.is_static;
        is_free && !program.takes_types(id) && overloads.len() == analysis.declarations(id).len()
    };
    let indirect = declared.indirect.iter().map(|&id| analysis.definition(id).unwrap_or(id)).filter(is_one);
    reach.indirect = indirect.collect::<BTreeSet<_>>().into_iter().collect();
    for &function in reach.indirect.iter().filter(|&&id| program[id].body.is_none()) {
        roots.push((None, explorer.callees(Needs { calls: vec![(function, None)], ..Needs::default() }, None, None)));
    }
    for (region, callees) in roots {
        let mut borrowed = BTreeSet::from_iter(callees.has_members.then_some(None));
        for function in callees.functions.into_keys() {
            let is_imported = program[function].body.is_none() && !program[function].traits.is_generated;
            let crosses_files = is_imported || (exported.contains(&function) && analysis.is_linkable(function));
            reach.functions.insert(function, crosses_files);
            reach.linking.extend(region.filter(|_| crosses_files));
            borrowed.extend(is_imported.then_some(None));
            reach.discarded.extend(&explorer.needs[&function].discarded);
            for &symbol in &explorer.needs[&function].globals {
                let usual = if program[symbol].ty.is_constant() { Residence::Resident } else { Residence::Borrowed };
                let residence = *reach.globals.entry(symbol).or_insert(usual);
                borrowed.extend((residence == Residence::Borrowed).then_some(Some(symbol)));
            }
        }
        reach.borrowed.extend(region.map(|index| (index, borrowed.into_iter().collect())));
        reach.standard.extend(callees.standard);
        reach.recurses |= callees.recurses;
        diagnostics.extend(callees.faults);
    }
    reach
}

impl Explorer<'_> {
    fn scanner(&self) -> Scanner<'_> {
        let Self { analysis, program, declared, .. } = *self;
        Scanner { analysis, program, declared, needs: Needs::default() }
    }

    fn needs_of(&mut self, function: FunctionId) -> Rc<Needs> {
        let needs = self.needs.remove(&function).unwrap_or_else(|| Rc::new(self.scanner().of_function(function)));
        self.needs.entry(function).or_insert(needs).clone()
    }

    /// `root` is what the scan of the root itself has found.
    fn callees(&mut self, root: Needs, walked: Option<&Walked>, region: Option<StmtId>) -> Callees {
        let (analysis, program) = (self.analysis, self.program);
        let mut found = Callees { faults: root.faults, has_members: root.has_members, ..Callees::default() };
        let mut pending: Vec<_> = root.calls.into_iter().map(|(callee, call)| (callee, call, false)).collect();
        if let Some((survey, walked)) = self.survey.zip(walked) {
            let functions =
                walked.instances.iter().filter_map(|(&id, &via)| Some((survey.sites.function(id)?, Some(via), false)));
            let redeclared = region.map(|stmt| lambdas::named_in(program, program[stmt].range)).unwrap_or_default();
            let redeclared: BTreeSet<_> =
                redeclared.into_keys().filter_map(|variable| analysis.redeclared_lambda(variable)).collect();
            pending.extend(functions.filter(|&(function, ..)| !self.is_quoted(function, &redeclared)));
            let standard = walked.system.iter().filter(|&&(_, verdict)| verdict == Verdict::Standard);
            (found.standard, found.recurses) =
                (standard.map(|&(id, _)| (id, walked.instances[&id])).collect(), walked.recurses);
        }
        // The functions whose callees are being followed.
        let mut open = BTreeSet::new();
        while let Some((function, call, is_left)) = pending.pop() {
            let is_exact = self.survey.is_some_and(|survey| !survey.sites.instances_of(function).is_empty());
            let function = if is_exact { function } else { analysis.definition(function).unwrap_or(function) };
            if is_left {
                open.remove(&function);
                continue;
            }
            found.recurses |= open.contains(&function);
            if found.functions.contains_key(&function) || self.is_supplied(function) {
                continue;
            }
            found.functions.insert(function, call);
            open.insert(function);
            pending.push((function, call, true));
            let needs = self.needs_of(function);
            found.has_members |= needs.has_members;
            found.faults.extend(needs.faults.iter().map(|fault| self.called(fault.clone(), function, call)));
            pending.extend(needs.calls.iter().map(|&(callee, call)| (callee, call, false)));
        }
        for (token, fault) in
            self.survey.zip(walked).into_iter().flat_map(|(survey, walked)| survey.faults(analysis, walked))
        {
            let line = |fault: &Diagnostic| {
                (fault.span.file, program.unit.sources.file(fault.span.file).line(fault.span.start))
            };
            if !found.faults.iter().any(|known| line(known) == line(&fault)) {
                let around = found.functions.iter().rfind(|&(&function, _)| program[function].range.contains(token));
                found.faults.push(match around {
                    Some((&function, &call)) => self.called(fault, function, call),
                    None => fault,
                });
            }
        }
        found
    }

    fn is_supplied(&self, function: FunctionId) -> bool {
        self.analysis.declares_routine(function) && Routine::named(&self.program[function].name) != Routine::HostOnly
    }

    /// Whether it is a lambda whose text is a part of other device code.
    fn is_quoted(&self, function: FunctionId, redeclared: &BTreeSet<FunctionId>) -> bool {
        let program = self.program;
        let is_reached =
            |outer: &FunctionId| self.survey.is_some_and(|survey| survey.sites.reached.functions.contains(outer));
        let mut around = std::iter::successors(program[function].enclosing, |&inner| program[inner].enclosing);
        let is_in_region = || {
            let start = around.clone().last().map_or(0, |outermost| program[outermost].range.start);
            let before = program.directives_in(TokenRange::new(start, program[function].range.start));
            before.into_iter().any(|index| {
                program.directives[index].is_compute() && program.directive_holds(index, program[function].range.start)
            })
        };
        program[function].kind == FunctionKind::Lambda
            && (redeclared.contains(&function) || is_in_region() || around.any(|outer| is_reached(&outer)))
    }

    fn called(&self, fault: Diagnostic, function: FunctionId, call: Option<TokenId>) -> Diagnostic {
        let label = match self.program[function].kind {
            FunctionKind::Lambda => "device code calls the lambda here".into(),
            _ => format!("device code calls `{}` here", self.program[function].name),
        };
        fault.label_if(call.map(|call| self.program.token_span(call)), &label)
    }
}
