//! Replaces each directive in host code, and each region, by the call of its launcher.

use super::calls;
use super::state::{Host, Open, misplaced};
use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::directive::{Construct, Model, Models, Tag};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::facts::Site;
use crate::fortran::prescan::{Statement, spell};
use crate::fortran::read::{
    Blocks, Cursor, Directive, Head, Node, NodeKind, is_misnamed_end, jump_out, mentions, starts_with_target,
};
use crate::fortran::write::{launcher, requirement};

impl Host<'_, '_> {
    /// `next` is moved past a compute construct.
    pub fn statement(&mut self, at: usize, next: &mut usize) -> Result<()> {
        use Construct::*;
        let statement = &self.program.statements[at];
        let Some(directive) = Directive::of(statement) else {
            return if self.attachment(at)? { Ok(()) } else { self.concurrent(at, next) };
        };
        if let Some(variant) = self.program.host_variants.get(&at) {
            self.edits.before(statement, variant.iter().cloned().collect());
            self.edits.hide(statement);
            return Ok(());
        }
        let is_openacc = statement.model == Some(Model::OpenAcc);
        let directive = match directive {
            Err(_) if !is_openacc && !starts_with_target(&statement.tokens) => return Ok(()),
            directive => directive?,
        };
        let construct = directive.constructs[0];
        let is_ours = is_openacc || construct.is_device_directive();
        match (construct, directive.is_end) {
            _ if directive.is_compute() => return self.region(at, next, None),
            (Data | HostData, true) => self.close(&directive, at)?,
            (Data | HostData, false) => {
                let launch = launcher(self.file, &self.site(directive.clone()), at, &[]);
                let closing = launch.as_ref().map_or(Vec::new(), |launch| calls::closing(launch, construct == Data));
                let exposed = launch.as_ref().map_or(Vec::new(), |launch| launch.exposed.clone());
                self.open.push(Open { directive, at, closing, exposed });
                self.edits.before(statement, calls::launch(&launch?));
            }
            (EnterData | ExitData | Update | Wait | Init | Shutdown | Set, false) => {
                let waits = self.host_task_wait(&directive);
                let launch = launcher(self.file, &self.site(directive), at, &[])?;
                self.edits.before(statement, [waits, calls::launch(&launch)].concat());
            }
            (Declare | DeclareTarget, false) => self.declare(directive, at)?,
            (Requires, false) => requirement(self.file, &directive, at),
            // gfortran 12 knows none of these.
            _ if construct == DeclareMapper || directive.is_advice() => {}
            (Taskwait | Barrier, false) | (Taskgroup, true) => {
                self.edits.before(statement, calls::routine("offramp_taskwait"));
                return Ok(());
            }
            // They say how a procedure runs on the device, and mean nothing on the host.
            (Routine | AccLoop | Atomic | Cache, _) if is_openacc => return Ok(()),
            (_, true) if is_ours => return Err(misplaced(&directive, "ends nothing").because(Cause::UnmatchedEnd)),
            _ if is_ours || (construct == Unknown && mentions(statement, Target)) => {
                return Err(Diagnostic::new(Rule::InvalidDirective, directive.span, "this directive is not known"));
            }
            _ => return Ok(()),
        }
        self.edits.hide(statement);
        Ok(())
    }

    /// Host tasks that this directive may depend on must finish first.
    fn host_task_wait(&self, directive: &Directive) -> Vec<String> {
        (self.has_dependent_tasks && directive.has_clause(Tag::Depend))
            .then(|| "!$omp taskwait".into())
            .into_iter()
            .collect()
    }

    /// Under `-stdpar=gpu`, a `do concurrent` is a parallel loop.
    fn concurrent(&mut self, at: usize, next: &mut usize) -> Result<()> {
        let (statement, unit) = (&self.program.statements[at], self.unit(at));
        let mut cursor = Cursor::after_name(&statement.tokens).0;
        let is_concurrent = cursor.assignment().is_none() && cursor.eat("do") && {
            cursor.number();
            cursor.eat(",");
            cursor.assignment().is_none() && cursor.eat("concurrent(")
        };
        if !self.options.offloads_concurrent || !is_concurrent || unit.routine.is_some() {
            return Ok(());
        }
        if unit.is_pure {
            let message = "this loop stays on the host: a pure procedure cannot launch a kernel";
            self.file.diagnostics.push(Diagnostic::new(Rule::Remark, statement.span(), message));
            return Ok(());
        }
        let constructs = [Construct::AccParallel, Construct::AccLoop];
        self.region(at, next, Some(Directive::implied(Model::OpenAcc, &constructs, Vec::new(), statement.span())))
    }

    /// That of the innermost data construct, or else all that are on.
    fn models_here(&self) -> Models {
        let only = |model| Models { openmp: model == Model::OpenMp, openacc: model == Model::OpenAcc };
        self.open.last().map_or(self.options.models, |open| only(open.directive.model))
    }

    fn region(&mut self, at: usize, next: &mut usize, implied: Option<Directive>) -> Result<()> {
        let mut blocks =
            Blocks::new(self.program, at..self.unit(at).body.end.clamp(at + 1, self.program.own_statements));
        let node = blocks.node();
        *next = blocks.at.max(at + 1);
        if node.is_err() {
            let is_end = |&at: &usize| self.program.directive(at).is_some_and(|own| own.is_end);
            *next += usize::from(*next < self.program.own_statements && is_end(next));
        }
        let concurrent = implied.is_some().then(|| self.models_here());
        let (directive, body) = match (implied, node?) {
            (Some(implied), node) => (implied, vec![node]),
            (None, Node { kind: NodeKind::Directive(directive, body), .. }) => (directive, body),
            (None, _) => return Ok(()),
        };
        let statements = &self.program.statements[at..*next];
        self.check_own_lines(at..*next)?;
        statements.iter().for_each(|statement| self.edits.note_offloaded(statement));
        let waits = self.host_task_wait(&directive);
        let launch = launcher(self.file, &Site { concurrent, ..self.site(directive) }, at, &body)?;
        self.edits.before(&statements[0], [waits, calls::launch(&launch)].concat());
        let mut has_locality = false;
        body.iter().for_each(|node| {
            node.walk(&mut |node| {
                has_locality |= matches!(&node.kind, NodeKind::Do(Head::Concurrent(own), _) if !own.locality.is_empty())
            })
        });
        let last = &statements[statements.len() - 1];
        if is_misnamed_end(last) {
            let warning = Diagnostic::new(Rule::NonstandardDirective, last.span(), "OpenACC has no `end parallel do`");
            self.file.diagnostics.push(warning.help("write `end parallel loop`"));
        }
        // Before version 15, gfortran cannot read a locality specifier.
        if !has_locality {
            self.edits.before(
                &statements[0],
                vec!["! The region stays only so that gfortran checks it.".into(), "if (.false.) then".into()],
            );
            self.edits.after(last, vec!["end if".into()]);
        }
        statements
            .iter()
            .filter(|statement| has_locality || statement.model.is_some())
            .for_each(|statement| self.edits.hide(statement));
        self.split_shared_end(
            at,
            statements.iter().rev().find(|statement| statement.model.is_none()).and_then(|own| own.label),
            last,
        )
    }

    /// Gives an `end do` to each host loop that ends on the region's last statement.
    fn split_shared_end(&mut self, region: usize, label: Option<u32>, last: &Statement) -> Result<()> {
        if label.is_none() {
            return Ok(());
        }
        for at in self.unit(region).body.start..region {
            let statement = &self.program.statements[at];
            let (mut cursor, name) = Cursor::after_name(&statement.tokens);
            if statement.model.is_none() && cursor.eat("do") && cursor.number() == label {
                self.check_own_lines(at..at + 1)?;
                cursor.eat(",");
                let own = statement.label.map_or(String::new(), |label| format!("{label} "));
                self.edits.before(statement, vec![format!("{own}do {}", spell(cursor.rest))]);
                self.edits.hide(statement);
                self.edits.after(last, vec!["end do".into()]);
                name.map_or(Ok(()), |name| {
                    Err(unsupported(name.span, "a named loop that ends with the region in it"))
                })?;
            }
        }
        Ok(())
    }

    fn close(&mut self, end: &Directive, at: usize) -> Result<()> {
        let open = self
            .open
            .pop_if(|open| open.directive.is_ended_by(end))
            .ok_or_else(|| misplaced(end, "ends nothing").because(Cause::UnmatchedEnd))?;
        self.edits.before(&self.program.statements[at], open.closing);
        if open.directive.has(Construct::Data) {
            self.before_returns(open.at + 1..at, &calls::routine("offramp_close"))?;
        }
        self.allow_sequences(&open.exposed, open.at + 1..at);
        self.rename_components(&open.exposed, open.at + 1..at)?;
        self.answer_inquiries(&open.exposed, open.at + 1..at)?;
        // A construct that only gfortran can read hides the jumps in it.
        let Ok(body) = Blocks::new(self.program, open.at + 1..at).all() else { return Ok(()) };
        match jump_out(&body, &self.program.statements[open.at..at]) {
            Some(jump) => Err(Diagnostic::new(
                Rule::InvalidDirective,
                self.program.statements[jump].span(),
                "control cannot leave a data construct",
            )),
            None => Ok(()),
        }
    }
}
