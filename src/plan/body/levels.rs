//! Which loops may run in parallel, and which levels they ask for.

use crate::analysis::{Aliasing, Analysis, Guard, Launch, Loop, LoopContext};
use crate::directive::{Construct, Tag};
use crate::preprocess::{TokenId, TokenRange};
use crate::semantics::{self, Levels, Parallelism};
use crate::syntax::{StmtId, StmtKind, SymbolId};

/// Answers which statements of one kernel or function claim a level of parallelism.
#[derive(Clone, Copy)]
pub struct LevelClaims<'a> {
    pub analysis: &'a Analysis<'a>,
    /// The body of the enclosing function.
    pub scope: StmtId,
    /// `None` in a device function.
    pub launch: Option<&'a Launch>,
    /// Loops need no directive, and one without `independent` needs a proof, as under `kernels`.
    pub automatic: bool,
    /// A proof may leave guards to the launch.
    pub may_guard: bool,
}

/// A loop or a region that can use more than one thread. With no level named, the choice is free.
#[derive(Clone, Default)]
pub struct Claim {
    pub teams: bool,
    pub workers: bool,
    pub threads: bool,
    pub guards: Vec<Guard>,
    /// The analysis has shown that its trips are independent. Otherwise a directive says so.
    pub is_proven: bool,
}

/// What a loop may take, or why it stays in order.
type Verdict = Result<Claim, String>;

impl Claim {
    pub fn is_free(&self) -> bool {
        !(self.teams || self.workers || self.threads)
    }
}

impl LevelClaims<'_> {
    /// For a directive's statement, or for a loop with no directive.
    pub fn claim(&self, stmt: StmtId) -> Option<Claim> {
        self.verdict(stmt)?.ok()
    }

    fn verdict(&self, stmt: StmtId) -> Option<Verdict> {
        match self.analysis.program[stmt].kind {
            StmtKind::Directive(index, Some(body)) => self.of_directive(index, body),
            _ => self.of_bare_loop(stmt),
        }
    }

    /// Why each loop in `stmt` that was examined stays in order, by the token of the loop or of its directive. Those that
    /// a thread runs for itself, within a parallel loop, are left out.
    pub fn obstacles(&self, stmt: StmtId) -> Vec<(TokenId, String)> {
        let program = self.analysis.program;

        let inner = program.substatements(stmt).into_iter();
        let own = match self.verdict(stmt) {
            Some(Ok(_)) if inner.clone().all(|inner| !self.has_parallelism(inner)) => return Vec::new(),
            Some(Err(reason)) => Some((program[stmt].range.start, reason)),
            _ => None,
        };
        own.into_iter().chain(inner.flat_map(|inner| self.obstacles(inner))).collect()
    }

    fn of_bare_loop(&self, stmt: StmtId) -> Option<Verdict> {
        let program = self.analysis.program;
        let start = program[stmt].range.start;
        let before = program.directives_in(TokenRange::new(start.saturating_sub(1), start));
        let is_governed = before.into_iter().any(|index| program.directives[index].has(Construct::AccLoop));
        let is_candidate = self.automatic && matches!(program[stmt].kind, StmtKind::Loop { .. }) && !is_governed;
        is_candidate.then(|| self.proven(Claim::default(), None, stmt, Aliasing::Checked))
    }

    fn proven(&self, claim: Claim, directive: Option<usize>, stmt: StmtId, aliasing: Aliasing) -> Verdict {
        let subject =
            self.analysis.canonical_loop(stmt).map_err(|_| "it does not count its trips in advance".to_owned())?;
        let program = self.analysis.program;
        let before = self.launch.map(|launch| program[launch.body].range.start..program[stmt].range.start);
        let is_before =
            |&&variable: &&SymbolId| before.as_ref().is_some_and(|range| range.contains(&program[variable].token));
        if let Some(&variable) = self.analysis.facts.unshareable.iter().find(is_before) {
            return Err(format!("threads cannot share `{}`, whose type cannot be spelt", program[variable].name));
        }
        let context = LoopContext { scope: self.scope, launch: self.launch, aliasing };
        let guards = self.analysis.independence(&subject, directive, context)?;
        if !guards.is_empty() && !self.may_guard {
            return Err("it depends on a check at launch".into());
        }
        Ok(Claim { guards, is_proven: true, ..claim })
    }

    /// `None` if the directive asks for no parallelism, and a reason if it cannot have what it asks for.
    pub fn of_directive(&self, index: usize, body: StmtId) -> Option<Verdict> {
        let directive = self.analysis.program.directives[index].outline();
        // Under `serial` the loops keep their claims: the kernel has only one thread to give them.
        let compute = self.automatic.then_some(Construct::AccKernels);
        let claim = |Levels { teams, workers, threads }| Claim { teams, workers, threads, ..Claim::default() };
        Some(match semantics::parallelism(&directive, compute) {
            Parallelism::Sequential => return None,
            Parallelism::Asserted(_) if self.is_search(index, body) => Err("it can end early".into()),
            Parallelism::Asserted(levels) => Ok(claim(levels)),
            Parallelism::Auto(levels) => self.proven(claim(levels), Some(index), body, Aliasing::Checked),
            Parallelism::Lockstep => {
                self.proven(Claim { threads: true, ..Claim::default() }, Some(index), body, Aliasing::Excluded)
            }
        })
    }

    /// Whether an OpenACC loop for one gang's workers or lanes has a `break`. It can only mean to run in order.
    pub fn is_search(&self, index: usize, body: StmtId) -> bool {
        let (program, directive) = (self.analysis.program, &self.analysis.program.directives[index]);
        let is_within_gang = (directive.has_clause(Tag::Vector) || directive.has_clause(Tag::Worker))
            && !directive.has_clause(Tag::Gang);
        let breaks = |found: Loop| {
            program.jumps_out(found.body).iter().any(|&jump| matches!(program[jump].kind, StmtKind::Break))
        };
        directive.constructs == [Construct::AccLoop]
            && is_within_gang
            && self.analysis.canonical_loop(body).is_ok_and(breaks)
    }

    /// Whether the directive asks for parallelism, and can have it.
    pub fn is_parallel(&self, index: usize, body: StmtId) -> bool {
        matches!(self.of_directive(index, body), Some(Ok(_)))
    }

    /// The claims in `stmt`. A call that shares out work claims every level below the team.
    pub fn within(&self, stmt: StmtId) -> Vec<Claim> {
        let program = self.analysis.program;
        let mut claims: Vec<_> = program.stmts_in(stmt).filter_map(|inner| self.claim(inner)).collect();
        let calls = self.analysis.effects(stmt).calls;
        if calls.is_collective {
            claims.push(Claim { teams: calls.shares_among_teams, workers: true, threads: true, ..Claim::default() });
        }
        claims
    }

    /// Whether all of a team's threads must walk `stmt`.
    pub fn has_parallelism(&self, stmt: StmtId) -> bool {
        let program = self.analysis.program;
        let involves_team = |index: usize| program.directives[index].has(Construct::Teams);
        !self.within(stmt).is_empty() || program.directives_in(program[stmt].range).any(involves_team)
    }
}
