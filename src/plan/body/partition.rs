//! Gives each parallel loop its levels: teams, workers or threads.

use super::info::{Depth, Partition};
use super::levels::Claim;
use super::walker::{Home, Mode, Walker};
use crate::analysis::{Access, Directness};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::{ClauseKind, Construct, Directive, Model, Tag};
use crate::plan::{Group, Owner, Variable, Within};
use crate::syntax::{StmtId, SymbolId};

impl Walker<'_> {
    /// `None` if the loop runs in order. `parallel` is the region that the same directive opens.
    pub(super) fn partition_loop(
        &mut self,
        index: Option<usize>,
        stmt: StmtId,
        parallel: Option<Group>,
        depth: Depth,
    ) -> Option<Partition> {
        let (program, claims) = (self.program, self.input.claims);
        let directive = index.map(|index| &program.directives[index]);
        let token = directive.map_or(program[stmt].range.start, |directive| directive.token);
        if directive.is_some_and(|directive| directive.has_clause(Tag::Seq)) {
            self.remark(token, "this loop stays in order: it is marked `seq`");
        }
        if index.is_some_and(|index| claims.is_search(index, stmt)) {
            let message = "a parallel loop cannot be left early, so this one runs in order";
            self.report(
                Diagnostic::new(Rule::NonstandardDirective, program.token_span(token), message).help("write `seq`"),
            );
        }
        if let Some(index) = index.filter(|&index| program.directives[index].has(Construct::Tile)) {
            return self.tiled(Vec::new(), 0, index, stmt);
        }
        let mut claim = index.map_or_else(|| claims.claim(stmt), |index| claims.of_directive(index, stmt)?.ok())?;
        let mut partition = self.nest(directive, stmt)?;
        let is_open = claim.is_free() && partition.tiling.is_none();
        if is_open && parallel.is_none() && matches!(self.state.mode, Mode::Single(_)) {
            self.merge_inner(directive, &mut partition, &mut claim);
        }
        self.choose_levels(directive, &claim, parallel, depth, &mut partition);
        if !partition.over_teams && partition.within == Within::WholeTeam {
            self.remark(token, "this loop stays in order: no level of parallelism is left for it");
            return None;
        }
        self.out.guards.append(&mut claim.guards);
        let is_ordered = directive.is_some_and(|directive| directive.has_clause(Tag::Ordered));
        let obstacle = match () {
            () if is_ordered => Some("its clauses ask for an order".into()),
            () if claim.is_proven => None,
            () => self.order_obstacle(directive, &partition),
        };
        partition.is_in_order = obstacle.is_some();
        let in_order = obstacle.map(|reason| format!("one thread runs this loop, since {reason}"));
        self.remark(token, in_order.unwrap_or_else(|| describe(&partition)));
        Some(partition)
    }

    fn choose_levels(
        &mut self,
        directive: Option<&Directive>,
        claim: &Claim,
        parallel: Option<Group>,
        depth: Depth,
        partition: &mut Partition,
    ) {
        let inner = self.input.claims.within(partition.body());
        let (claims, has_inner_teams) = (self.input.claims, inner.iter().any(|claim| claim.teams));
        let may_take_teams = match claims.automatic {
            true => !(has_inner_teams && self.can_leave_teams(directive, partition)),
            false => claim.is_free() && !has_inner_teams && self.may_choose_teams(directive),
        };
        partition.over_teams = self.state.teams_free && (claim.teams || may_take_teams);
        let group = match (self.state.mode, parallel) {
            (_, Some(group)) => Some(group).filter(|&group| group != Group::Alone),
            (Mode::Each(group), None) => {
                group.filter(|_| directive.is_some_and(|d| d.has(Construct::For) || d.has(Construct::Loop)))
            }
            (Mode::Single(group), None) => Some(group),
        };
        let Some(group) = group else { return };
        let is_innermost =
            inner.is_empty() || (partition.nest.len() > 1 && claim.is_free() && inner.iter().all(Claim::is_free));
        let has_room_for_workers = self.state.mode == Mode::Single(Group::Team)
            && self.input.rules.is_some_and(|rules| !rules.effects.calls.is_collective);
        let wants_workers = claim.workers
            || (claim.is_free() && !partition.over_teams && !inner.iter().any(|claim| claim.workers || claim.teams));
        // The gangs of a further dimension are the threads of a team.
        let is_dimension = |kind: &ClauseKind| matches!(kind, ClauseKind::Gang { dimension: Some(_), .. });
        let has_dimension = directive.is_some_and(|directive| directive.kinds().any(is_dimension));
        let may_go_lower = !partition.over_teams && (has_dimension || claims.automatic);
        let is_teams_only = claim.teams && !claim.workers && !claim.threads && !may_go_lower;
        let wants_threads = claim.threads || parallel.is_some() || matches!(self.state.mode, Mode::Each(_));
        let is_better_in_warps = || {
            !is_innermost
                && self.suits_warps(directive, depth, partition)
                && self.may_widen(directive, partition, depth)
        };
        partition.within = match () {
            () if wants_threads || (is_innermost && !is_teams_only) => Within::Threads(group),
            () if is_innermost && self.may_widen(directive, partition, depth) => {
                partition.is_widened = true;
                Within::Threads(group)
            }
            () if has_room_for_workers && (wants_workers || is_better_in_warps()) => Within::Workers,
            () => Within::WholeTeam,
        };
    }

    /// Whether a loop under `kernels` can leave the teams to its inner loop. Each team would repeat whatever stood beside
    /// that, and keep its own idea of a scalar's last value.
    fn can_leave_teams(&self, directive: Option<&Directive>, partition: &Partition) -> bool {
        let (program, claims, body) = (self.program, self.input.claims, partition.body());
        let is_result = |symbol: SymbolId| {
            !program[symbol].ty.is_array() && self.analysis.is_live_out(claims.scope, partition.nest[0].stmt, symbol)
        };
        claims.claim(program.skip_braces(body)).is_some()
            && directive.is_none_or(|directive| !directive.has_clause(Tag::Reduction))
            && !self.analysis.effects(body).changed().any(is_result)
    }

    /// In a function, only a gang routine's loops are shared among teams unasked.
    fn may_choose_teams(&self, directive: Option<&Directive>) -> bool {
        let is_gang_routine = || self.analysis.summary(self.input.function).shares_among_teams;
        self.input.rules.is_some()
            || (directive.is_some_and(|directive| directive.model == Model::OpenAcc) && is_gang_routine())
    }

    /// Whether each thread can stand in for a team without the program's noticing.
    fn may_widen(&self, directive: Option<&Directive>, partition: &Partition, depth: Depth) -> bool {
        let (program, body) = (self.program, partition.body());
        let effects = self.analysis.effects(body);
        let is_openmp = directive.is_some_and(|directive| directive.model == Model::OpenMp);
        let is_private_to_team = |symbol: SymbolId| {
            let is_teams = |variable: &Variable| variable.path.symbol == Some(symbol) && variable.owner == Owner::Team;
            self.is_bound(symbol)
                && (self.binding(symbol).home == Home::Group(Owner::Team)
                    || self.out.body.variables.iter().any(is_teams))
        };
        let is_safe = |symbol: SymbolId| {
            let is_transient =
                self.analysis.temporary(body, symbol).is_some() || self.analysis.accumulator(body, symbol).is_some();
            let is_own = program.declares(partition.nest[0].stmt, symbol) || self.is_listed_copy(directive, symbol);
            let is_teams_own =
                is_private_to_team(symbol) || (self.binding(symbol).home == Home::Argument && depth != Depth::Root);
            is_own || !is_teams_own || (is_transient && program[symbol].ty.is_scalar())
        };
        let reaches_team_memory = |access: &Access| {
            access.directness != Directness::Direct
                && access.root.is_some_and(|root| self.is_bound(root))
                && !self.demoted.in_memory.is_empty()
        };
        partition.over_teams
            && !(effects.calls.asks_for_team || (is_openmp && effects.calls.is_external))
            && effects.writes().all(|access| access.root.is_none_or(is_safe) && !reaches_team_memory(access))
    }
}

fn describe(partition: &Partition) -> String {
    let among = match (partition.over_teams, partition.within) {
        (true, Within::WholeTeam) => "the teams",
        (true, Within::Workers) => "the workers of all teams",
        (true, Within::Threads(_)) => "the threads of all teams",
        (false, Within::Threads(Group::Lanes)) => "a worker's lanes",
        (false, Within::Threads(_)) => "a team's threads",
        (false, _) => "a team's workers",
    };
    match partition.nest.len() {
        1 => format!("this loop is shared among {among}"),
        count => format!("these {count} loops are collapsed and shared among {among}"),
    }
}
