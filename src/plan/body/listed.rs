//! The copies that `private`, `firstprivate`, `lastprivate` and `linear` ask for.

use super::info::{ConstructInfo, Depth, Frame, sections_of};
use super::walker::{Home, Mode, Walker, owner_in};
use crate::analysis::Access;
use crate::directive::Construct;
use crate::plan::{Path, PathStep, Place, Rank, Start, Step, VariableId};
use crate::preprocess::TokenRange;
use crate::syntax::{ExprId, StmtId, SymbolId};

/// What the clauses together ask of one private variable.
#[derive(Clone, Copy, Default)]
pub struct DataSharing {
    /// `firstprivate`
    pub first: bool,
    /// `lastprivate`
    pub last: bool,
    /// `linear`, with its step.
    pub step: Option<Option<ExprId>>,
    /// No clause names the variable, so the kernel has its original.
    pub is_default: bool,
}

impl Walker<'_> {
    /// Whether the code around the construct already has the variable to itself, as much as the construct needs.
    pub(super) fn is_already_private(&self, info: &ConstructInfo, symbol: SymbolId) -> bool {
        let home = self.binding(symbol).home;
        let is_ours = |owner| Some(owner) == self.state.repeated_by || owner == self.owner();
        info.group.is_none() && home != Home::Argument && home.owner().is_some_and(is_ours)
    }

    /// Whether anything may read what the loop `stmt` leaves in `symbol`.
    pub(super) fn is_live_out(&self, symbol: SymbolId, stmt: StmtId) -> bool {
        let (analysis, scope) = (self.analysis, self.input.claims.scope);
        let binding = self.binding(symbol);
        match (binding.home, self.input.rules) {
            (Home::Memory, _) | (_, None) => analysis.is_live_out(scope, stmt, symbol),
            (_, Some(rules)) => {
                analysis.is_live_after(rules.body, stmt, symbol)
                    || binding.read_after.is_some_and(|body| analysis.reaches_end(body, stmt, symbol))
            }
        }
    }

    pub(super) fn listed_private(&mut self, info: &ConstructInfo, path: Path, sharing: DataSharing, frame: &mut Frame) {
        let program = self.program;
        let Some(symbol) = path.symbol else { return };
        if !matches!(path.steps[..], [] | [(PathStep::Section(_), _), ..]) || !self.is_contiguous(&path, 0) {
            let message = "only a variable or a contiguous section of one can be private";
            return self.refuse(program.unit.span(path.range), message);
        }
        let changes_copy = |access: &Access| access.changes() && (access.touches(symbol) || !path.steps.is_empty());
        let is_changed = self.analysis.effects_of(info.body).starting_from(symbol).any(changes_copy)
            || (!path.steps.is_empty() && self.analysis.copies_pointer(info.body, symbol));
        let from_host = info.depth == Depth::Root && sharing.first && !sharing.last && !sharing.is_default;
        let is_by_value = program[symbol].ty.is_scalar() && path.steps.is_empty();
        if !self.analysis.mentions(info.body, symbol) && !sharing.last {
            return;
        }
        if from_host && is_by_value {
            return self.by_value_copy(info, symbol, frame);
        }
        if sharing.first && !sharing.last && !is_changed && !from_host {
            return;
        }
        if sharing.last && info.partition.is_none() && self.is_already_private(info, symbol) {
            return;
        }
        let outer = self.binding(symbol);
        let start = match () {
            () if from_host => Start::CopyFromHost,
            () if sharing.first => Start::CopyOfOriginal,
            () => Start::Undefined,
        };
        let follows_pointer = path.follows_pointer();
        let id = self.new_variable(path, start, info.inner, frame);
        if sharing.last && start != Start::CopyOfOriginal {
            self.name_original(id, frame);
        }
        if from_host && !is_changed {
            self.out.body.variables[id.0].place = Place::Parameter;
        }
        self.declare_listed(id, info, info.inner, frame);
        frame.linear.extend(sharing.step.map(|step| (id, step)).filter(|_| info.partition.is_some()));
        if sharing.last {
            if !follows_pointer {
                self.move_to_memory(outer);
            }
            frame.is_set_up_together |= sharing.first && info.group.is_some();
            if let Some(copy) = self.bindings.last_mut().filter(|copy| copy.key == (symbol, info.token)) {
                copy.read_after = Some(info.partition.as_ref().map_or(info.body, |partition| partition.body()));
            }
            self.copy_out(info, id, frame);
        }
    }

    fn copy_out(&mut self, info: &ConstructInfo, variable: VariableId, frame: &mut Frame) {
        let if_last = info.partition.is_some();
        if if_last && !std::mem::replace(&mut frame.tracks_last, true) {
            frame.declarations.push(Step::TrackLast);
        }
        let step = Step::CopyOut { variable, if_last };
        if let Some(group) = info.group.filter(|_| info.has(Construct::Sections)) {
            let last = sections_of(self.program, info.body).len().saturating_sub(1);
            return frame.results.push(Step::Only(group, Rank::Turn(last), vec![step]));
        }
        frame.results.push(match info.inner {
            Mode::Single(group) => Step::Only(group, Rank::Leader, vec![step]),
            Mode::Each(_) => step,
        });
    }

    /// A scalar that the kernel takes by value is each thread's own as it comes, until threads must share it.
    pub(super) fn by_value_copy(&mut self, info: &ConstructInfo, symbol: SymbolId, frame: &mut Frame) {
        let is_for_all_teams = !info.spans_teams && info.group.is_none() && !info.has(Construct::AccSerial);
        if is_for_all_teams {
            return;
        }
        self.capture(symbol);
        if self.demoted.in_memory.contains(&(symbol, info.token)) {
            let path = Path::whole(self.program, symbol, TokenRange::single(info.token));
            self.private_copy(path, info.token, Start::CopyOfOriginal, info.inner, frame);
        } else {
            self.bind((symbol, info.token), Home::Group(owner_in(info.inner)));
        }
    }
}
