//! Directives in host code.

use super::directives::{concerns_device, in_unread_code};
use super::path::Path;
use super::planner::Planner;
use super::{
    DataFlag, DataItem, Deferral, Operation, OperationKind, Setup, SetupAction, Timing, UseDevice, metadirective,
};
use crate::diagnostic::Rule;
use crate::directive::{Association, ClauseKind, Construct, Directive, Model, Requirement, Tag};
use crate::preprocess::TokenRange;
use crate::semantics;
use crate::syntax::{ExprId, Program, StmtId, StmtKind};

impl Planner<'_> {
    pub(super) fn host_directive(&mut self, index: usize) {
        use Construct::*;
        let program = self.program;
        let directive = &program.directives[index];
        let span = program.unit.span(directive.words);
        let is_in_region = self.analysis.around(index).any(Directive::is_compute);
        match metadirective::on_host(self.analysis, index) {
            Ok(Some(choice)) => self.plan.metadirectives.push(choice),
            Ok(None) if directive.has(Advice) && (!directive.transforms_loops() || is_in_region) => {
                self.plan.removed_directives.push(index)
            }
            Ok(None) => {}
            Err(refusal) => self.diagnostics.push(refusal),
        }
        if directive.has(Critical) && directive.variant.is_none() {
            self.plan.host_criticals.push(index);
        }
        if !concerns_device(directive) || is_in_region {
            return;
        }
        let Some(site) = program.sites.get(&index) else {
            return self.diagnostics.push(in_unread_code(program, index));
        };
        let first = directive.constructs[0];
        let is_idle = directive.is_compute()
            && site.stmt.is_some()
            && self.survey.is_some_and(|survey| !survey.is_instantiated(index));
        if !matches!(first, Taskwait | Taskgroup | Barrier) && !is_idle {
            self.diagnostics.extend(directive.problems.iter().cloned());
        }
        match first {
            Unknown | Metadirective => {}
            Taskwait | Taskgroup | Barrier => {
                self.plan.task_waits.extend(site.stmt.filter(|_| !self.is_device_function(index)))
            }
            DeclareMapper => self.declare_mapper(index),
            Requires => self.requires(index),
            Declare if site.function.is_none() => self.plan.removed_directives.push(index),
            Atomic if self.is_device_function(index) => {}
            DeclareTarget | BeginDeclareTarget | EndDeclareTarget | Routine | AccLoop | Cache | Atomic => {
                self.plan.removed_directives.push(index)
            }
            _ if is_idle => {
                let inner = site.stmt.into_iter().flat_map(|stmt| program.directives_in(program[stmt].range)).skip(1);
                self.plan.removed_directives.extend(inner);
                self.plan.uninstantiated.push(index);
            }
            _ if !directive.problems.is_empty() => {}
            _ => match site.stmt {
                Some(stmt) => self.operation(index, stmt),
                None => self.report(Rule::InvalidDirective, span, "this directive must stand in a function"),
            },
        }
    }

    fn requires(&mut self, index: usize) {
        let mut for_host = None;
        for clause in &self.program.directives[index].clauses {
            match &clause.kind {
                ClauseKind::Plain(Tag::Requires(Requirement::AtomicOrder)) => for_host = Some(clause.range),
                ClauseKind::Plain(Tag::Requires(Requirement::UnifiedSharedMemory)) => {
                    self.plan.unified_memory = Some(index)
                }
                ClauseKind::Plain(Tag::Requires(Requirement::Met) | Tag::Hint) => {}
                _ => self.refuse(self.program.unit.span(clause.range), "this requirement is not supported"),
            }
        }
        self.plan.host_requirements.extend(for_host.map(|clause| (index, clause)));
        self.plan.removed_directives.push(index);
    }

    fn operation(&mut self, index: usize, stmt: StmtId) {
        let program = self.program;
        let directive = &program.directives[index];
        let body = program.directive_body(index);
        let needs_body = matches!(directive.association(), Association::Block | Association::Loop);
        if needs_body && body.is_none_or(|body| matches!(program[body].kind, StmtKind::Declaration(_))) {
            let span = program.unit.span(directive.words);
            return self.report(Rule::InvalidDirective, span, "a statement must follow this directive");
        }
        let mut items = self.data_items(index);
        let mut name = directive.name();
        let setup = |action| OperationKind::Setup(setup(program, directive, action));
        let kind = match (directive.constructs[0], body) {
            (_, Some(body)) if directive.is_compute() => {
                let Some(region) = self.region(index, body, &mut items) else { return };
                name = region.kernels.first().map_or(name, |kernel| kernel.name.clone());
                OperationKind::Compute(Box::new(region))
            }
            (_, Some(body)) => OperationKind::Data { body, use_device: self.use_device(directive, body, &mut items) },
            (Construct::Declare, _) => OperationKind::Declare,
            (Construct::EnterData, _) => OperationKind::Enter,
            (Construct::ExitData, _) => OperationKind::Exit,
            (Construct::Update, _) => OperationKind::Update,
            (Construct::Init, _) => setup(SetupAction::Init),
            (Construct::Shutdown, _) => setup(SetupAction::Shutdown),
            (Construct::Set, _) => setup(SetupAction::Set),
            _ => OperationKind::Wait,
        };
        self.remark_on_data(directive, &items, &kind);
        let (timing, model) = (self.timing(directive, stmt), directive.model);
        self.plan.operations.push(Operation { directive: index, stmt, model, name, timing, items, kind });
    }

    fn use_device(&mut self, directive: &Directive, body: StmtId, items: &mut Vec<DataItem>) -> Vec<UseDevice> {
        let program = self.program;
        let required = directive.model == Model::OpenAcc && !directive.has_clause(Tag::IfPresent);
        let mut use_device = Vec::new();
        for item in directive.items_in(|tag| matches!(tag, Tag::UseDevicePointer | Tag::UseDeviceAddress)) {
            let path = Path::read(program, item).map_err(|problem| self.diagnostics.push(problem));
            let Ok(path) = path else { continue };
            let Some(symbol) = path.symbol.filter(|_| path.steps.is_empty() || path.is_subscripted()) else {
                let message = "only a variable can be given its device address; copy this pointer to one";
                self.refuse(program.unit.span(item.range), message);
                continue;
            };
            let is_listed = items.iter().any(|item| item.path.symbol == Some(symbol));
            if !required && path.ty().is_array() && path.steps.is_empty() && !is_listed {
                items.push(DataItem::new(path, vec![DataFlag::IfPresent, DataFlag::Implicit]));
            }
            let is_use = |&expr: &ExprId| program.skip_parens(expr) == expr && program.variable(expr) == Some(symbol);
            let uses = program.exprs_in(body).filter(is_use).map(|expr| program[expr].range).collect();
            use_device.push(UseDevice { symbol, required, uses });
        }
        use_device
    }

    fn timing(&mut self, directive: &Directive, stmt: StmtId) -> Timing {
        let program = self.program;
        let expr = |range: &TokenRange| program.clause_expr(*range);
        let governs = |only| semantics::condition_governs(only, &directive.constructs, directive.constructs[0]);
        let mut timing = Timing::default();
        for clause in &directive.clauses {
            match &clause.kind {
                ClauseKind::If { only, condition } if governs(*only) => {
                    timing.conditions.push((Some(expr(condition)), true))
                }
                ClauseKind::RunOnHost(condition) => timing.conditions.push((condition.as_ref().map(expr), false)),
                ClauseKind::Value(Tag::Device, device) => timing.device = Some(expr(device)),
                ClauseKind::Async(queue) => timing.queue = Some(queue.as_ref().map(expr)),
                ClauseKind::Wait { device: Some(_), .. } if !directive.has(Construct::Wait) => {
                    self.refuse(program.unit.span(clause.range), "`devnum` is supported only on the `wait` directive");
                }
                ClauseKind::Wait { device, queues } => {
                    timing.device = device.as_ref().map(expr).or(timing.device);
                    timing.waits_for.extend(queues.iter().map(expr));
                    timing.waits_for_all |= queues.is_empty();
                }
                ClauseKind::Plain(Tag::Nowait) => {
                    timing.deferral = if self.is_awaited(stmt) { Deferral::Awaited } else { Deferral::Deferred }
                }
                ClauseKind::DependOnAll => timing.after_device_tasks = true,
                ClauseKind::Data { modifiers, .. } if modifiers.in_reduction => {
                    timing.task_reductions.push(clause.range)
                }
                ClauseKind::Depend { writes, items } => {
                    let paths: Vec<_> = items.iter().filter_map(|item| self.storage(item)).collect();
                    timing.dependences.extend(paths.into_iter().map(|path| (*writes, path)));
                }
                _ => {}
            }
        }
        timing.after_host_tasks = timing.after_device_tasks
            || (!timing.dependences.is_empty() && self.analysis.facts.has_dependent_host_tasks);
        if timing.after_host_tasks || !timing.task_reductions.is_empty() {
            timing.deferral = Deferral::None;
        }
        timing
    }

    /// Whether this thread is sure to meet a `taskwait` after `stmt`, with no host construct between.
    fn is_awaited(&self, stmt: StmtId) -> bool {
        let program = self.program;
        let index = program.directives_in(program[stmt].range).start;
        let is_host = |index: &usize| {
            program.directives[*index].model == Model::OpenMp && !concerns_device(&program.directives[*index])
        };
        let outer = self.analysis.enclosing(index).find(is_host);
        let Some(around) = outer.and_then(|outer| program.directive_body(outer)) else { return false };
        let waits =
            program.substatements(around).into_iter().filter(|&item| program.is_construct(item, Construct::Taskwait));
        let wait = waits.map(|item| program[item].range.start).find(|&at| at > program[stmt].range.start);
        let intervenes = |index| is_host(&index) && !self.analysis.around(index).any(Directive::is_compute);
        wait.is_some_and(|wait| {
            !program.directives_in(TokenRange::new(program[around].range.start, wait)).any(intervenes)
        })
    }
}

fn setup(program: &Program, directive: &Directive, action: SetupAction) -> Setup {
    let mut setup = Setup { action, device_types: Vec::new(), default_queue: None };
    for kind in directive.kinds() {
        match kind {
            ClauseKind::Value(Tag::DefaultAsync, queue) => setup.default_queue = Some(program.clause_expr(*queue)),
            ClauseKind::DeviceType(names) => {
                setup.device_types.extend(names.iter().map(|name| match name.trim_start_matches("acc_device_") {
                    "host" | "multicore" => "acc_device_host",
                    "nvidia" => "acc_device_nvidia",
                    "radeon" => "acc_device_radeon",
                    _ => "acc_device_default",
                }))
            }
            _ => {}
        }
    }
    setup
}
