//! What a region maps without a clause that says so: its captures, their member pointers, and the globals that it borrows.

use std::collections::BTreeSet;

use super::body::WalkResult;
use super::capture::CaptureRules;
use super::mapping::{Capture, DataFlag, DataItem, Passing, Residence};
use super::planner::Planner;
use super::{Addressing, Path, PathStep, Rewrite, Shift, Variable, inferred};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::{unlisted, unlisted_values};
use crate::preprocess::TokenRange;
use crate::syntax::{ExprKind, SymbolId, Type};

impl Planner<'_> {
    /// A reduction over a section or an element maps it, unless a clause does. It maps all of an array whose other
    /// elements may be used.
    pub(super) fn map_reduced(&mut self, rules: &CaptureRules, walked: &WalkResult, items: &mut Vec<DataItem>) {
        for path in &walked.reduced {
            let is_listed = items.iter().any(|item| {
                item.path.symbol == path.symbol
                    && item.path.steps.len() <= path.steps.len()
                    && item.path.base_steps_match(self.program, path)
            });
            let is_on_device = path.symbol.is_some_and(|symbol| rules.is_firstprivate(symbol));
            let is_whole =
                path.symbol.is_some_and(|symbol| self.program[symbol].ty.is_array()) && path.root == Some(path.range);
            if is_listed || is_on_device || is_whole {
                continue;
            }
            let is_partly_private =
                |own: &Variable| own.shift == Shift::PartlyPrivate && own.path.symbol == path.symbol;
            let needs_rest = !path.follows_pointer() && walked.body.variables.iter().any(is_partly_private);
            let (mut mapped, mut flags) = (path.clone(), vec![DataFlag::To, DataFlag::From]);
            if let Some(symbol) = path.symbol.filter(|_| needs_rest) {
                mapped = Path::whole(self.program, symbol, path.root.unwrap_or(path.range));
                flags.push(DataFlag::Implicit);
            }
            items.extend(self.items_for(rules.index, mapped, flags, None));
        }
    }

    /// A global that some function borrows is borrowed by every kernel that names it.
    pub(super) fn borrow_named(&self, walked: &WalkResult, borrowed: &mut Vec<Option<SymbolId>>) {
        let global =
            |(_, rewrite): &(_, Rewrite)| if let Rewrite::Global(symbol) = *rewrite { Some(symbol) } else { None };
        let copied = walked.body.variables.iter().filter(|variable| variable.addressing == Addressing::Global);
        let is_resident =
            |symbol| matches!(self.plan.globals.get(&symbol), Some(Residence::Resident | Residence::ResidentElsewhere));
        let named = walked.body.rewrites.iter().filter_map(global);
        for symbol in named.chain(copied.filter_map(|variable| variable.path.symbol)) {
            if !is_resident(symbol) && !borrowed.contains(&Some(symbol)) {
                borrowed.push(Some(symbol));
            }
        }
    }

    /// An error for each variable that lacks a clause which the directive demands, but one warning for all plain values.
    pub(super) fn report_unlisted(&mut self, rules: &CaptureRules, symbols: impl Iterator<Item = SymbolId>) {
        let (program, analysis) = (self.program, self.analysis);
        let directive = &program.directives[rules.index];
        let first_use = |symbol| *analysis.mentions_in(rules.range, symbol).first().unwrap_or(&directive.token);
        let is_value = |&symbol: &SymbolId| {
            let is_dead = |scope| !analysis.is_live_out(scope, rules.body, symbol);
            rules.is_openacc()
                && program[symbol].ty.is_scalar()
                && !program[symbol].ty.is_pointer()
                && (!rules.effects.changes(symbol) || program[rules.function].body.is_some_and(is_dead))
        };
        let (values, others): (Vec<_>, Vec<_>) =
            symbols.filter(|&symbol| rules.lacks_clause(symbol)).partition(is_value);
        let place = |symbol: SymbolId| (&*program[symbol].name, program.token_span(first_use(symbol)));
        self.diagnostics.extend(others.into_iter().map(place).map(|(name, span)| unlisted(name, span)));
        self.diagnostics.extend(unlisted_values(values.into_iter().map(place).collect()));
    }

    pub(super) fn capture(
        &mut self,
        rules: &CaptureRules,
        symbol: Option<SymbolId>,
        passing: Passing,
        items: &mut Vec<DataItem>,
    ) -> Capture {
        let (program, index, function) = (self.program, rules.index, rules.function);
        let here = TokenRange::single(program.directives[index].token);
        self.attach_members(rules, symbol, items);
        let Some(symbol) = symbol else {
            let implicit = Some(rules.implicit_flags(None, program[function].traits.is_const, true));
            return Capture { symbol, passing, implicit, inferred: None };
        };
        let (variable, name) = (&program[symbol], &program[symbol].name);
        let first_use = self.analysis.mentions_in(rules.range, symbol).first();
        let span = program.token_span(*first_use.unwrap_or(&here.start));
        if variable.ty.element().is_some_and(|target| target.is_function()) && self.reachable.indirect.is_empty() {
            let message = format!("`{name}` holds the host's address of a function, which device code cannot call");
            let help = "name the functions that it may hold in `declare target to(...) indirect`";
            self.diagnostics.push(Diagnostic::new(Rule::Unsupported, span, message).help(help));
        }
        let mut implicit = rules.implicit(symbol, passing);
        // A copy back that nothing reads could arrive after the function has returned.
        let is_dead = |scope| !self.analysis.is_live_out(scope, rules.body, symbol);
        if program.unit.is_from_fortran() && variable.ty.is_scalar() && program[function].body.is_some_and(is_dead) {
            implicit.iter_mut().for_each(|flags| flags.retain(|&flag| flag != DataFlag::From));
        }
        let is_listed = items.iter().any(|item| item.path.symbol == Some(symbol));
        if let Some(flags) = implicit.take_if(|_| !is_listed && self.has_default_mapper(index, &variable.ty)) {
            items.extend(self.items_for(index, Path::whole(program, symbol, here), flags, None));
        }
        let is_open = passing == Passing::Pointer && rules.may_infer_section(symbol) && !program.unit.is_from_fortran();
        let inferred = is_open.then(|| inferred::section(rules, symbol)).flatten();
        Capture { symbol: Some(symbol), passing, implicit, inferred }
    }

    /// Points the pointer members that the region follows at their targets, if those are on the device.
    fn attach_members(&self, rules: &CaptureRules, owner: Option<SymbolId>, items: &mut Vec<DataItem>) {
        let (program, function) = (self.program, rules.function);
        let here = TokenRange::single(program.directives[rules.index].token);
        let record = owner.and_then(|owner| program[owner].ty.record());
        if owner.is_some() && record.is_none() {
            return;
        }
        let mut members = BTreeSet::new();
        for expr in program.exprs_in(rules.body) {
            match (&program[expr].kind, program.variable(expr), owner) {
                (_, Some(field), None) if program[field].is_field() => drop(members.insert(field)),
                (&ExprKind::Member { base, arrow: false, name }, None, Some(_)) if program.variable(base) == owner => {
                    members.extend(record.and_then(|record| program.member(record, program.text(name))))
                }
                (ExprKind::Call(..), _, None) => {
                    members.extend(program[function].record.iter().flat_map(|&record| &program[record].fields))
                }
                _ => {}
            }
        }
        let points_to_data =
            |ty: &Type| ty.is_pointer() && ty.element().is_some_and(|to| !to.is_void() && !to.is_function());
        for member in members.into_iter().filter(|&member| points_to_data(&program[member].ty)) {
            let mut path = Path::whole(program, owner.unwrap_or(member), here);
            if owner.is_some() {
                path.push(program, PathStep::Member(program[member].token));
            }
            let is_section = |other: &Path| other.first_section().is_some() && other.base_steps_match(program, &path);
            let covers =
                |item: &DataItem| item.path.symbol == path.symbol && (item.mapper.is_some() || is_section(&item.path));
            if !items.iter().any(covers) {
                items.push(DataItem::new(path.with_section(program, 0), vec![DataFlag::Implicit]));
            }
        }
    }
}
