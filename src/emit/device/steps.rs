//! The walk over a body's steps, with its control flow and synchronisation.

use super::writer::DeviceWriter;
use crate::emit::code::Code;
use crate::emit::paths;
use crate::plan::{Group, Step};
use crate::preprocess::TokenRange;
use crate::syntax::{ExprId, StmtId, StmtKind};

impl DeviceWriter<'_> {
    /// The steps of a function whose callers may share its work.
    pub fn function_steps(&mut self, margin: &str) -> String {
        let mut steps = Code::new(margin);
        let body = self.body;
        self.block(&body.steps, &[], &mut steps);
        let callers =
            self.callers.if_used().map(|name| format!("{margin}const auto {name} = offramp::Context::callers();\n"));
        callers.unwrap_or_default() + &steps.finish()
    }

    /// Steps that fill a pair of braces, in whose scope `taken` are declared already.
    pub(super) fn block(&mut self, steps: &[Step], taken: &[String], code: &mut Code) {
        let program = self.program;
        let declares =
            |stmt| program.declared_by(stmt).iter().any(|&symbol| taken.contains(&self.emitter.name(symbol)));
        let hides = |step: &Step| match *step {
            Step::Code(stmt) => declares(stmt),
            Step::Declare(variable) => self.declares_name(variable) && taken.contains(&self.variable_name(variable)),
            _ => false,
        };
        if steps.iter().any(hides) {
            return self.scope("", steps, code);
        }
        let may_declare = |step: &Step| matches!(step, Step::Code(_) | Step::Declare(_));
        match steps {
            [Step::Scope(inner)] => self.block(inner, taken, code),
            [leading @ .., Step::Code(stmt)] if !leading.iter().any(may_declare) => {
                self.steps(leading, code);
                match &program[*stmt].kind {
                    StmtKind::Block(items) if !items.is_empty() && !items.iter().any(|&item| declares(item)) => {
                        let range =
                            TokenRange::new(program[items[0]].range.start, program[items[items.len() - 1]].range.end);
                        self.text.comments_before(range.start, code);
                        self.text.write(range, if program.text(range.end - 1) == ":" { ";" } else { "" }, code);
                    }
                    _ => self.text.write_statement(*stmt, code),
                }
            }
            _ => self.steps(steps, code),
        }
    }

    fn scope(&mut self, head: &str, steps: &[Step], code: &mut Code) {
        code.open(head);
        self.block(steps, &[], code);
        code.close();
    }

    fn steps(&mut self, steps: &[Step], code: &mut Code) {
        let flags = self.last_flags.len();
        for (index, step) in steps.iter().enumerate() {
            let has_comments = matches!(steps[..index], [.., Step::Comments(_)]);
            match (step, steps.get(index + 1)) {
                // A directive is quoted under its comments, so those need no line of their own.
                (&Step::Comments(token), Some(Step::Quote(_))) => {
                    self.text.comments(token).iter().for_each(|line| code.line(line))
                }
                // The comments on a body's first step stand above it.
                (&Step::Quote(directive), _) if !has_comments && !std::ptr::eq(step, &self.body.steps[0]) => {
                    let comments = self.text.comments(self.program.directives[directive].token);
                    comments.iter().for_each(|line| code.line(line));
                    self.step(step, code)
                }
                _ => self.step(step, code),
            }
        }
        self.last_flags.truncate(flags);
    }

    fn step(&mut self, step: &Step, code: &mut Code) {
        let program = self.program;
        match step {
            &Step::Code(stmt) => self.text.write_statement(stmt, code),
            &Step::Comments(token) => self.text.comments_before(token, code),
            &Step::Quote(index) => {
                let place = program.presumed(program.directives[index].token);
                code.comments_above(&[self.emitter.directive_comment(index)], place);
            }
            Step::Scope(steps) => self.scope("", steps, code),
            Step::Control { stmt, hoists_start, bodies } => self.control(*stmt, *hoists_start, bodies, code),
            Step::Only(group, rank, steps) => self.scope(&self.guard(*group, *rank), steps, code),
            Step::Barrier(Group::Alone) => {}
            Step::Barrier(Group::Team) => code.line("__syncthreads();"),
            &Step::Barrier(group) => code.line(format!("{}.barrier();", self.group(group))),
            Step::Flush => code.line("offramp::flush();"),
            Step::Critical { lock, steps } => {
                code.open(lock.map_or("offramp::locked([&]".into(), |lock| format!("offramp::critical({lock}, [&]")));
                self.block(steps, &[], code);
                code.close_with(");");
            }
            Step::Part { threads, condition, steps } => self.part(*threads, *condition, steps, code),
            &Step::Context(group) => code.line(self.context(group)),
            Step::Passes { subject, arrays, steps } => {
                self.open_passes(subject, arrays, code);
                self.block(steps, &[self.emitter.name(subject.variable)], code);
                code.close();
                code.close();
            }
            Step::Loop(shared) => {
                let body =
                    |writer: &mut Self, taken: &[String], code: &mut Code| writer.block(&shared.steps, taken, code);
                match &shared.grid {
                    Some(grid) => self.grid_loop(shared, grid, code, body),
                    None => self.shared_loop(shared, code, body),
                }
            }
            Step::Hoist(call) => {
                code.go_to(program.presumed(program[*call].range.start));
                code.line(&self.hoisted[call]);
            }
            &Step::Operator(variable) => self.declared_operator(variable, code),
            &Step::Original(variable) => self.name_original(variable, code),
            &Step::Declare(variable) => {
                self.declared.push(self.variable_name(variable));
                self.declare(variable, code)
            }
            &Step::Initialise(variable, group) => self.initialise(variable, group, code),
            &Step::CopyOut { variable, if_last } => self.copy_out(variable, if_last, code),
            Step::TrackLast => {
                self.last_flags.push(self.types.fresh("is_last"));
                code.line(format!("bool {} = false;", self.last_flag()));
            }
            &Step::Combine(variable, how) => self.combine(variable, how, code),
            Step::FinishTotals(variables) => self.finish_totals(variables, code),
            Step::Broadcast(group, path) => {
                let root = path.symbol.map_or(self.this.clone(), |symbol| self.emitter.name(symbol));
                let target = paths::follow(root, &path.steps, &self.text);
                code.line(format!("offramp::broadcast({}, {target});", self.group(*group)));
            }
            &Step::Stage(window) => self.stage(window, None, code),
        }
    }

    fn part(&mut self, threads: Option<ExprId>, condition: Option<ExprId>, steps: &[Step], code: &mut Code) {
        let group = if self.is_kernel { Group::Team } else { Group::Callers };
        let threads = threads.map_or_else(|| self.size(group), |threads| self.text.operand(threads));
        let wanted = condition.map_or(threads.clone(), |test| format!("{} ? {threads} : 1", self.text.operand(test)));
        code.open("");
        code.line(format!("const auto {} = offramp::Threads::first({}, {wanted});", self.part, self.group(group)));
        self.scope(&format!("if ({}.includes_me())", self.part), steps, code);
        code.close();
    }

    fn control(&mut self, stmt: StmtId, hoists_start: bool, bodies: &[Vec<Step>], code: &mut Code) {
        let program = self.program;
        let (range, parts) = (program[stmt].range, program.substatements(stmt));
        code.go_to(program.presumed(range.start));
        if let StmtKind::DoWhile { body, .. } = program[stmt].kind {
            code.open("do");
            self.block(&bodies[0], &[], code);
            let test = self.text.range(TokenRange::new(program[body].range.end, range.end));
            return code.close_with(&format!(" {test}"));
        }
        let head = TokenRange::new(range.start, program[parts[parts.len() - bodies.len()]].range.start);
        let mut edits = self.text.edits.within(head);
        if hoists_start {
            let start = program[parts[0]].range;
            edits.replace(start, if program.text(start.end - 1) == ";" { ";" } else { "" });
        }
        let declared = parts[..parts.len() - bodies.len()].iter().flat_map(|&part| program.declared_by(part));
        let taken: Vec<_> = declared.map(|&symbol| self.emitter.name(symbol)).collect();
        code.open(self.text.range_with(head, &edits));
        for (index, body) in bodies.iter().enumerate() {
            if index > 0 {
                code.reopen("else");
            }
            self.block(body, &taken, code);
        }
        code.close();
    }
}
