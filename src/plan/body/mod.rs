//! Turns the statements of a kernel or a device function into steps.
//!
//! Whether a team's variable can stay in each thread's registers shows only at its last use. So the walk starts by
//! assuming that all can, and is repeated with those that could not until it finds no more.
//!
//! `walker` and `info` hold the state. Only `statement` and `construct` recurse; the other files each decide one thing
//! for them, and never call back.

mod cache;
mod coalescing;
mod construct;
mod copies;
mod declaration;
mod dispatch;
mod grid;
mod info;
mod levels;
mod listed;
mod locks;
mod lower_bounds;
mod nest;
mod partition;
mod passes;
mod placement;
mod private;
mod quote;
mod reduction;
mod sequential;
mod shared_loop;
mod short_loops;
mod stack;
mod statement;
mod synchronise;
mod temporaries;
mod tuning;
mod walker;

use std::collections::HashMap;

use crate::plan::{Group, Owner, Path, Start, Step};
use crate::preprocess::TokenRange;
use crate::syntax::{FunctionKind, Program, StmtId};
use info::{Depth, Frame};
use walker::{Demotions, Home, Pending, State, Walker};

pub use grid::settle_grid;
pub use levels::LevelClaims;
pub use walker::{Mode, WalkInput, WalkResult};

/// Where a walk starts.
#[derive(Clone)]
pub enum Entry {
    /// A compute construct with its clauses.
    Construct {
        directive: usize,
        body: StmtId,
    },
    /// Some of the statements of a `kernels` construct. Loops may be shared among teams if there is only one.
    Statements {
        stmts: Vec<StmtId>,
        is_one_loop: bool,
    },
    /// Some of the statements of a `parallel` construct, which every gang runs.
    Phase(Vec<StmtId>),
    Function,
}

impl Entry {
    /// Those of a kernel.
    pub fn stmts(&self) -> &[StmtId] {
        match self {
            Self::Construct { body, .. } => std::slice::from_ref(body),
            Self::Statements { stmts, .. } | Self::Phase(stmts) => stmts,
            Self::Function => &[],
        }
    }

    /// The tokens of a kernel's statements.
    pub fn range(&self, program: &Program) -> TokenRange {
        let stmts = self.stmts();
        TokenRange::new(program[stmts[0]].range.start, program[stmts[stmts.len() - 1]].range.end)
    }

    /// The same code, for a walk that may make fewer claims.
    pub fn under(&self, claims: &LevelClaims) -> Self {
        let Self::Statements { stmts, is_one_loop: true } = self else { return self.clone() };
        let is_one_loop = claims.claim(claims.analysis.program.skip_braces(stmts[0])).is_some();
        Self::Statements { stmts: stmts.clone(), is_one_loop }
    }
}

pub fn walk(input: &WalkInput, entry: &Entry, mode: Mode) -> WalkResult {
    let mut demoted = Demotions::default();
    loop {
        let parallel = if input.rules.is_some() { Group::Alone } else { Group::Parallel };
        let mut walker = Walker {
            input,
            analysis: input.claims.analysis,
            program: input.claims.analysis.program,
            state: State { mode, parallel, teams_free: input.rules.is_none(), repeated_by: None },
            pending: Pending::default(),
            bindings: Vec::new(),
            substitutes: Vec::new(),
            accumulations: HashMap::new(),
            windows: Vec::new(),
            staged: Vec::new(),
            passes: Vec::new(),
            implied_copies: Vec::new(),
            demoted: demoted.clone(),
            out: WalkResult { demotions: demoted.clone(), ..WalkResult::default() },
        };
        walker.out.shape.team_loops = Some(Vec::new());
        walker.out.shape.thread_trips = Some(1);
        walker.out.body.steps = walker.enter(entry);
        // What threads turn out to share leaves the stack anyway.
        if walker.out.demotions == demoted {
            walker.check_stack();
        }
        if walker.out.demotions == demoted {
            return walker.out;
        }
        demoted = walker.out.demotions;
    }
}

impl Walker<'_> {
    fn enter(&mut self, entry: &Entry) -> Vec<Step> {
        let mut steps = Vec::new();
        match entry {
            &Entry::Construct { directive, body } => self.construct(Some(directive), body, Depth::Root, &mut steps),
            Entry::Statements { stmts, is_one_loop } => {
                self.state.teams_free = *is_one_loop;
                match stmts[..] {
                    [only] if *is_one_loop => self.kernel_body(only, &mut steps),
                    _ => self.statements(stmts, &mut steps),
                }
            }
            Entry::Phase(stmts) => {
                self.state.teams_free = !self.is_serial();
                match stmts[..] {
                    [only] => self.kernel_body(only, &mut steps),
                    _ => self.statements(stmts, &mut steps),
                }
            }
            Entry::Function => self.function_body(&mut steps),
        }
        if !matches!(entry, Entry::Function) {
            synchronise::drop_last_barriers(&mut steps);
        }
        steps
    }

    fn function_body(&mut self, out: &mut Vec<Step>) {
        let function = &self.program[self.input.function];
        let Some(body) = function.body else { return };
        function.member_initializers.iter().for_each(|&initializer| self.quote(initializer));
        if matches!(self.state.mode, Mode::Each(_)) {
            return self.contents(body, out);
        }
        let mut frame = Frame::default();
        for symbol in function.parameters.iter().filter_map(|parameter| parameter.symbol) {
            let key = (symbol, function.range.start);
            if self.program[symbol].ty.is_reference() {
                continue;
            }
            if self.demoted.in_memory.contains(&key) {
                let path = Path::whole(self.program, symbol, TokenRange::single(self.program[symbol].token));
                self.private_copy(path, key.1, Start::CopyOfOriginal, self.state.mode, &mut frame);
            } else {
                self.bind(key, Home::Group(Owner::Team));
            }
        }
        let mut steps = std::mem::take(&mut frame.declarations);
        self.pending.all_wrote = !steps.is_empty();
        self.contents(body, &mut steps);
        if function.result.is_void() || function.kind != FunctionKind::Plain {
            self.synchronise(&mut steps);
        }
        out.append(&mut frame.originals);
        out.push(Step::Scope(steps));
    }
}
