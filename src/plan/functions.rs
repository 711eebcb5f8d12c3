//! Plans the functions that device code calls.

use super::body::{self, Entry, LevelClaims, Mode, WalkInput, WalkResult};
use super::planner::Planner;
use super::standard::Marker;
use super::{Body, Closure, DeviceFunction, Group, Rewrite, Step, metadirective, namesakes, remarks, restrict};
use crate::diagnostic::Rule;
use crate::preprocess::TokenRange;
use crate::syntax::{FunctionId, FunctionKind, StmtId};

impl Planner<'_> {
    pub(super) fn device_functions(&mut self) {
        self.plan.globals = self.reachable.globals.clone();
        self.plan.recurses = self.reachable.recurses;
        self.plan.indirect = self.reachable.indirect.clone();
        self.plan.relocatable = self.reachable.functions.values().any(|&is_external| is_external);
        for (function, is_external) in self.reachable.functions.clone() {
            let scope = self.program[function].body;
            let (body, is_restructured) = scope.map(|scope| self.device_body(function, scope)).unwrap_or_default();
            let (declarations, definition) = (self.analysis.declarations(function), scope.map(|_| function));
            self.plan.functions.push(DeviceFunction { declarations, definition, body, is_restructured, is_external });
        }
        let program = self.program;
        let virtuals = self.survey.map_or(Vec::new(), |survey| survey.named_virtuals(self.analysis));
        self.plan.marked =
            namesakes::to_be_marked(self.analysis, self.reachable.functions.keys().copied().chain(virtuals));
        // The device's pass needs the body of one that gives a type or a constant.
        let has_needed_body = |id: FunctionId| {
            let head = TokenRange { end: program[id].name_token, ..program[id].range };
            program[id].kind == FunctionKind::Constructor
                || ["constexpr", "auto"].iter().any(|word| program.has_word(head, word))
        };
        let is_stub = |id: &FunctionId| {
            program[*id].body.is_some() && !self.reachable.functions.contains_key(id) && !has_needed_body(*id)
        };
        self.plan.stubs = self.plan.marked.iter().copied().filter(is_stub).collect();
        self.mark_standard_library();
    }

    fn mark_standard_library(&mut self) {
        let Some(graph) = self.survey.map(|survey| &survey.sites.graph) else { return };
        let mut marker = Marker::default();
        for (id, token) in self.reachable.standard.clone() {
            if let Err(name) = marker.mark(graph, id) {
                let message = format!("this leads to `{name}`, which GPUs' compilers lack");
                self.report(Rule::HostOnly, self.program.token_span(token), message);
            }
        }
        self.plan.standard_headers = marker.finish(graph);
    }

    /// Finds the instances of the members that have accessors.
    pub(super) fn list_members(&mut self) {
        let (program, Some(survey)) = (self.program, self.survey) else { return };
        for member in self.plan.tables.clone().into_iter().filter(|&id| self.analysis.is_borrowed_member(id)) {
            let Some(classes) = survey.classes_with(&program[member].name) else {
                let message =
                    "device code cannot use this member where its class has a local type or a lambda as an argument";
                return self.refuse(program.token_span(program[member].token), message);
            };
            self.plan.members.extend(classes.into_iter().map(|class| (class, member)));
        }
    }

    pub(super) fn note_host_instances(&mut self) {
        let (program, plan) = (self.program, &self.plan);
        let copies_objects = |closure: &Closure| {
            closure.object.is_some() || closure.captures.iter().any(|own| !program[own.symbol].ty.is_scalar())
        };
        let lambdas = plan.closures.iter().map(|closure| closure.lambda);
        self.plan.has_host_instances = !plan.standard_headers.is_empty()
            || plan.closures.iter().any(copies_objects)
            || self.survey.is_some_and(|survey| survey.has_host_instances(plan.marked.iter().copied().chain(lambdas)));
    }

    /// The steps for `scope`, and whether they differ from the host's code.
    fn device_body(&mut self, function: FunctionId, scope: StmtId) -> (Body, bool) {
        let (analysis, range) = (self.analysis, self.program[function].range);
        let claims = LevelClaims { analysis, scope, launch: None, automatic: false, may_guard: false };
        let input = WalkInput {
            function,
            range,
            rules: None,
            globals: &self.reachable.globals,
            discarded: &self.reachable.discarded,
            claims,
            uniform_threads: false,
            read_only: Vec::new(),
            stack_limit: self.options.stack_limit,
        };
        let is_collective = analysis.summary(function).is_collective;
        let mode = if is_collective { Mode::Single(Group::Callers) } else { Mode::Each(Some(Group::Parallel)) };
        let WalkResult { mut body, diagnostics, .. } = body::walk(&input, &Entry::Function, mode);
        self.diagnostics.extend(diagnostics);
        self.plan.tables.extend(&body.tables);
        self.plan.has_dispatch |= body.has_dispatch;
        let is_restructured = !matches!(body.steps[..], [] | [Step::Code(_)])
            || body.rewrites.iter().any(|(_, rewrite)| {
                matches!(
                    rewrite,
                    Rewrite::Discarded | Rewrite::Stop | Rewrite::StopUnless { .. } | Rewrite::OnDevice(_)
                )
            })
            || metadirective::any_differs_on_host(analysis, self.program[scope].range);
        restrict::keep_or_remove(analysis, &[scope], range, &mut body);
        if is_collective {
            self.diagnostics.extend(remarks::on_order(&claims, scope));
        }
        (body, is_restructured)
    }
}
