//! Compute constructs: the kernels that each becomes.

use std::collections::BTreeMap;

use super::body::{self, Entry, LevelClaims, Mode, WalkInput, WalkResult};
use super::capture::CaptureRules;
use super::model::{HostVersion, Region, Request, Size};
use super::planner::Planner;
use super::split::{Part, Split};
use super::{
    DataItem, Group, Kernel, Passing, Rewrite, Teams, gang_hazards, host_version, merged_loads, phases, read_only,
    remarks, restrict, split, views,
};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::{Construct, Directive, Tag};
use crate::syntax::{StmtId, SymbolId};

impl Planner<'_> {
    pub(super) fn region(&mut self, index: usize, body: StmtId, items: &mut Vec<DataItem>) -> Option<Region> {
        let (program, analysis) = (self.program, self.analysis);
        let directive = &program.directives[index];
        let function = program.sites[&index].function?;
        for jump in program.jumps_out(body) {
            self.report(Rule::InvalidDirective, program.span(jump), "control cannot leave a compute construct");
        }
        let mut rules = CaptureRules::new(analysis, index, function, body);
        let (scope, automatic) = (program[function].body?, directive.has(Construct::AccKernels));
        let is_global = |symbol| self.reachable.globals.contains_key(&symbol);
        let whole = split::split(&rules, scope, &is_global);
        let (cut, remark) = order_gangs(&mut rules, scope, &whole, &is_global);
        self.diagnostics.extend(remark);
        let Split { launch, parts, steps, host_reads, host_counters, scratch } = cut.unwrap_or(whole);
        (rules.scratch, rules.host_counters) = (scratch, host_counters);
        self.diagnostics.extend(remarks::on_host_control(program, &steps));
        let claims = LevelClaims { analysis, scope, launch: Some(&launch), automatic, may_guard: true };
        let (requests, uniform_threads) = self.requests(&rules);
        rules.asks_for_teams = requests.iter().any(|request| request.size == Size::Teams);
        rules.asks_for_sizes = !requests.is_empty();
        let may_be_one = |request: &Request| request.values.iter().all(|&value| program.value(value) <= Some(1));
        let (teams, others): (Vec<_>, Vec<_>) = requests.iter().partition(|request| request.size == Size::Teams);
        rules.may_be_one_thread = teams.into_iter().any(may_be_one) && others.into_iter().any(may_be_one);
        if !directive.has(Construct::AccSerial) {
            self.diagnostics.extend(remarks::on_order(&claims, program.sites[&index].stmt?));
        }

        let mut region = Region {
            body,
            function,
            requests,
            captures: Vec::new(),
            borrowed: self.reachable.borrowed.get(&index).cloned().unwrap_or_default(),
            kernels: Vec::new(),
            steps,
            on_host: HostVersion::default(),
        };
        let mut passings = host_reads.into_iter().map(|symbol| (Some(symbol), rules.passing(symbol))).collect();
        for Part { entry, counters } in &parts {
            rules.open_counters.clone_from(counters);
            let range = entry.range(program);
            let token = if parts.len() > 1 { range.start } else { directive.token };
            // A kernel with guards is followed by one that needs none.
            for may_guard in [true, false] {
                let claims = LevelClaims { may_guard, ..claims };
                let entry = &entry.under(&claims);
                rules.is_serial = is_serial(&claims, directive, entry);
                let read_only = read_only::prove(&rules, entry);
                let input = WalkInput {
                    function,
                    range,
                    rules: Some(&rules),
                    globals: &self.reachable.globals,
                    discarded: &self.reachable.discarded,
                    claims,
                    uniform_threads,
                    read_only: read_only.arrays.clone(),
                    stack_limit: self.options.stack_limit,
                };
                let mode = if rules.is_serial { Mode::Each(None) } else { Mode::Single(Group::Team) };
                let mut walked = body::walk(&input, entry, mode);
                let may_merge_loads = merged_loads::may_merge_loads(&rules, &walked, entry, &read_only);
                walked.diagnostics.retain(|found| may_guard || found.rule != Rule::Remark);
                self.diagnostics.append(&mut walked.diagnostics);
                self.plan.tables.extend(&walked.body.tables);
                self.plan.has_dispatch |= walked.body.has_dispatch;
                note_passings(&rules, &walked, &mut passings);
                self.map_reduced(&rules, &walked, items);
                self.borrow_named(&walked, &mut region.borrowed);
                let mut kernel = self.kernel(&rules, &region, token, entry, walked, read_only.arrays);
                kernel.may_merge_loads = may_merge_loads;
                kernel.max_threads = self.max_threads(&rules, &region, &mut kernel.shape);
                let is_guarded = !kernel.guards.is_empty();
                region.kernels.push(kernel);
                if !is_guarded {
                    break;
                }
            }
        }
        self.report_unlisted(&rules, passings.iter().filter_map(|entry| *entry.0));
        for (symbol, passing) in passings {
            region.captures.push(self.capture(&rules, symbol, passing, items));
        }
        region.on_host = host_version::plan(analysis, index, &region);
        Some(region)
    }

    fn kernel(
        &mut self,
        rules: &CaptureRules,
        region: &Region,
        token: usize,
        entry: &Entry,
        mut walked: WalkResult,
        mut read_only: Vec<SymbolId>,
    ) -> Kernel {
        let (program, stmts, range) = (self.program, entry.stmts(), entry.range(self.program));
        let line = program.presumed(token).line;
        let function = &*program[region.function].name;
        let procedure = self.options.procedures.get(function).map_or(function, String::as_str);
        let mut parts = procedure.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let name = parts.find(|part| !part.is_empty()).unwrap_or("kernel");
        let context = stmts.iter().any(|&stmt| self.analysis.needs_context(stmt)).then_some(!rules.is_serial);
        if rules.is_serial || !walked.shares_threads {
            walked.shape.thread_trips = Some(1);
        }
        if rules.asks_for_teams && !rules.is_serial && !rules.directive.has(Construct::AccKernels) {
            walked.shape.teams = walked.shape.teams.max(Teams::PerTrip);
        }
        walked.shape.has_whole_warps =
            !walked.shape.is_widened && region.requests.iter().all(|request| request.size != Size::Lanes);
        self.place_storage(&mut walked.body, token, range);
        body::settle_grid(program, &mut walked);
        read_only.retain(|symbol| walked.captured.contains(&Some(*symbol)) && !walked.shared_captures.contains(symbol));
        restrict::keep_or_remove(self.analysis, stmts, range, &mut walked.body);
        walked.body.keeps_restrict &= !restrict::has_derived_pointer(rules, stmts);
        let guarded = region.kernels.last().map(|last| &last.guards[..]).filter(|guards| !guards.is_empty());
        let mut guards = Vec::new();
        for guard in walked.guards {
            guards.extend(Some(guard).filter(|guard| !guards.contains(guard)));
        }
        let is_parameter = |symbol: &Option<SymbolId>| {
            let is_the_hosts = walked.shape.is_on_axes && walked.only_in_bounds.contains(symbol);
            !is_the_hosts && symbol.is_none_or(|symbol| !walked.redeclared.contains(&symbol))
        };
        let parameters: Vec<_> = walked.captured.iter().copied().filter(is_parameter).collect();
        let is_loaded_whole = |&symbol: &SymbolId| {
            let loads = |(_, rewrite): &(_, Rewrite)| matches!(*rewrite, Rewrite::Whole(array, _) if program.variable(array) == Some(symbol));
            rules.passing(symbol) == Passing::Pointer
                && !rules.effects.changes(symbol)
                && walked.body.rewrites.iter().any(loads)
        };
        let kernel = Kernel {
            loaded_whole: read_only.iter().copied().filter(is_loaded_whole).collect(),
            name: format!("{name}_line_{line}{}", if guarded.is_some() { "_ordered" } else { "" }),
            stmts: stmts.to_vec(),
            guards,
            token,
            placement: super::Placement::InPlace,
            shapes: views::by_shape(rules, &parameters),
            parameters,
            read_only,
            may_merge_loads: true,
            redeclared: walked.redeclared.into_iter().collect(),
            is_serial: rules.is_serial,
            max_threads: None,
            shape: walked.shape,
            context,
            body: walked.body,
        };
        let how = if rules.is_serial { ", which runs on one thread" } else { "" };
        let message = match guarded {
            None => format!("this becomes the kernel `{}`{how}", kernel.name),
            Some(guards) => {
                format!("unless {}, it becomes `{}` instead{how}", remarks::conditions(program, guards), kernel.name)
            }
        };
        self.report(Rule::Remark, program.token_span(token), message);
        kernel
    }
}

/// Makes a `parallel` region right whose gang loops depend on one another: with several kernels, or else with one gang.
fn order_gangs(
    rules: &mut CaptureRules,
    scope: StmtId,
    whole: &Split,
    is_global: &dyn Fn(SymbolId) -> bool,
) -> (Option<Split>, Vec<Diagnostic>) {
    let (analysis, program, directive) = (rules.analysis, rules.analysis.program, rules.directive);
    let claims = LevelClaims { analysis, scope, launch: Some(&whole.launch), automatic: false, may_guard: true };
    let gangs: Vec<_> = program.clause_values(directive, Tag::Teams).map(|count| program.value(count)).collect();
    let has_gangs = directive.has(Construct::AccParallel) && gangs != [Some(1)];
    let is_one_loop = directive.has(Construct::AccLoop) && !directive.has_clause(Tag::Seq);
    let hazards = if has_gangs && !is_one_loop { gang_hazards::find(rules, &claims) } else { Vec::new() };
    let Some(first) = hazards.iter().find(|own| own.is_evident).or(hazards.first()) else { return (None, Vec::new()) };
    let cut = phases::split(rules, &hazards, is_global);
    rules.has_one_team = cut.is_none() && first.is_evident && !directive.has_clause(Tag::Teams);
    let span = program.token_span(first.later.start);
    let warning = first.is_evident.then(|| {
        let message = format!(
            "a gang may read here what another writes to `{}`, with no barrier between",
            program[first.variable].name
        );
        let problem = Diagnostic::new(Rule::GangDependence, span, message);
        problem
            .label(program.token_span(first.earlier.start), "the other access is here")
            .help("give each loop a `parallel` of its own")
    });
    let outcome = match cut {
        Some(_) => "so the region is cut into kernels",
        None if rules.has_one_team => "and the region cannot be cut into kernels, so it has one gang",
        None => return (None, Vec::from_iter(warning)),
    };
    let message = format!("gangs may need one another's work on `{}` here, {outcome}", program[first.variable].name);
    (cut, warning.into_iter().chain([Diagnostic::new(Rule::Remark, span, message)]).collect())
}

fn is_serial(claims: &LevelClaims, directive: &Directive, entry: &Entry) -> bool {
    match entry {
        _ if directive.has(Construct::AccSerial) => true,
        Entry::Statements { stmts, .. } | Entry::Phase(stmts) => {
            !stmts.iter().any(|&stmt| claims.has_parallelism(stmt))
        }
        &Entry::Construct { directive: index, body } => {
            let has_teams = directive.has(Construct::Teams) || directive.has_clause(Tag::Teams);
            !has_teams
                && !claims.is_parallel(index, body)
                && !claims.has_parallelism(body)
                && !claims.analysis.effects(body).calls.asks_for_team
        }
        Entry::Function => false,
    }
}

fn note_passings(rules: &CaptureRules, walked: &WalkResult, passings: &mut BTreeMap<Option<SymbolId>, Passing>) {
    let totals = walked.body.variables.iter().filter(|variable| variable.is_grid_reduction);
    for capture in walked.captured.iter().copied().chain(totals.map(|variable| variable.path.symbol)) {
        let passing = capture.map_or(Passing::Pointer, |symbol| match rules.passing(symbol) {
            _ if walked.demotions.mapped.contains(&symbol) => Passing::Mapped,
            Passing::Value if walked.shared_captures.contains(&symbol) => Passing::Copied,
            Passing::Pointer | Passing::ByType if walked.shared_captures.contains(&symbol) => Passing::SharedByType,
            passing => passing,
        });
        let known = passings.entry(capture).or_insert(passing);
        if !matches!(passing, Passing::Value | Passing::Pointer | Passing::ByType) {
            *known = passing;
        }
    }
}
