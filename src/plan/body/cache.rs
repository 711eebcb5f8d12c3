//! OpenACC's `cache`: stages a window of an array in shared memory where threads reuse it and nothing writes it.

use super::info::Partition;
use super::walker::{Mode, Walker};
use crate::analysis::{Access, Effects, Guard, LaunchValues, Loop, LoopForm, Polynomial};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::{Argument, Construct};
use crate::plan::{Group, Owner, Passing, Path, PathStep, Step, Window, WindowId, Within};
use crate::syntax::{BinaryOp, ExprId, StmtId, SymbolId};

/// The most shared memory that the windows of one kernel take.
const WINDOW_BYTES: u64 = 24 * 1024;

type Dimensions = Vec<(Option<ExprId>, u64)>;

impl Walker<'_> {
    /// The windows for the `cache` directives that open the body of a loop over a team's threads.
    pub(super) fn sliding_windows(&mut self, partition: &Partition) -> Vec<WindowId> {
        let program = self.program;
        if partition.within != Within::Threads(Group::Team) {
            return Vec::new();
        }
        let body = partition.body();
        let is_cache = |&stmt: &StmtId| program.is_construct(stmt, Construct::Cache);
        let caches = program.substatements(body).into_iter().filter(is_cache);
        let first = self.windows.len();
        for index in caches.flat_map(|stmt| program.directives_in(program[stmt].range)) {
            self.staged.push(index);
            self.keep_rest_shareds(index, body, Some(&partition.nest[partition.nest.len() - 1]));
        }
        self.windows[first..].to_vec()
    }

    pub(super) fn cache(&mut self, index: usize, out: &mut Vec<Step>) {
        let program = self.program;
        out.push(Step::Quote(index));
        if self.staged.contains(&index) {
            return;
        }
        let token = program.directives[index].token;
        let holds =
            |&stmt: &StmtId| program.substatements(stmt).iter().any(|&inner| program[inner].range.start == token);
        let block = program.stmts_in(self.input.claims.scope).find(holds);
        let Some(block) = block.filter(|_| self.state.mode == Mode::Single(Group::Team)) else {
            self.cached_items(index);
            return self.remark(token, "this cache is left out: it opens neither a loop that a team's threads share nor code that they run together");
        };
        let first = self.windows.len();
        self.keep_rest_shareds(index, block, None);
        if self.windows.len() > first {
            self.synchronise(out);
            self.out.shares_threads = true;
            out.extend(self.windows[first..].iter().map(|&window| Step::Stage(window)));
        }
    }

    /// The items by array. More than one is an error, which may be allowed.
    fn cached_items(&mut self, index: usize) -> Vec<Vec<Path>> {
        let program = self.program;
        let Argument::Items(items) = &program.directives[index].argument else { return Vec::new() };
        let mut arrays: Vec<Vec<Path>> = Vec::new();
        for path in self.paths(items) {
            let name = program.unit.spell(path.root.unwrap_or(path.range));
            let is_same = |earlier: &&mut Vec<Path>| earlier[0].symbol == path.symbol && path.is_subscripted();
            let Some(earlier) = arrays.iter_mut().find(is_same) else {
                arrays.push(vec![path]);
                continue;
            };
            let message = format!("`{name}` is listed twice in this cache");
            let problem = Diagnostic::new(Rule::DuplicateCacheVariable, program.unit.span(path.range), message);
            let problem = problem.label(program.unit.span(earlier[0].range), "first listed here");
            self.report(problem.help("list one section that covers both"));
            earlier.push(path);
        }
        arrays
    }

    fn keep_rest_shareds(&mut self, index: usize, block: StmtId, sliding: Option<&Loop>) {
        let program = self.program;
        for paths in self.cached_items(index) {
            let (token, name) = (paths[0].range.start, program.unit.spell(paths[0].root.unwrap_or(paths[0].range)));
            match self.window(&paths, block, sliding) {
                Ok((window, guards)) => {
                    self.out.guards.extend(guards);
                    for lower in window.dimensions.iter().filter_map(|dimension| dimension.0) {
                        self.as_one_thread(sliding.is_none().then_some(Owner::Team), |walker| walker.quote(lower));
                    }
                    self.capture(window.array);
                    self.out.body.windows.push(window);
                    self.windows.push(WindowId(self.out.body.windows.len() - 1));
                    self.remark(token, format!("`{name}` is staged in shared memory"));
                }
                Err(reason) => self.remark(token, format!("`{name}` is not staged: {reason}")),
            }
        }
    }

    fn window(
        &self,
        paths: &[Path],
        block: StmtId,
        sliding: Option<&Loop>,
    ) -> Result<(Window, Vec<Guard>), &'static str> {
        const WRITTEN: &str = "it may be written while it is cached";
        let program = self.program;
        let path = &paths[0];
        let array = path.symbol.filter(|_| path.is_subscripted()).ok_or("only a section of a named array can be")?;
        let is_captured = matches!(self.passing(array), Some(Passing::Mapped | Passing::Pointer | Passing::BaseByType));
        if !is_captured || self.is_bound(array) {
            return Err("it is not an array that the kernel takes from the host");
        }
        let has_rows = (1..path.steps.len()).all(|at| path.type_after(at).is_array());
        if !has_rows || path.ty().is_array() || path.ty().is_pointer() {
            return Err("its elements are not in one block of memory");
        }
        let effects = self.analysis.effects(block);
        let own = || effects.starting_from(array);
        if effects.calls.writes || own().any(|access| access.changes()) {
            return Err(WRITTEN);
        }
        if own().any(|access| access.kind.exposes()) {
            return Err("the code takes an address in it");
        }
        let guards = self.unwritten(array, &effects).ok_or(WRITTEN)?;
        let dimensions = self.covering(paths).ok_or("its length is not a constant")?;
        let slides = self.slides(&dimensions, block, sliding)?;
        let rows: u64 = dimensions.iter().rev().skip(1).map(|dimension| dimension.1).product();
        let length = dimensions[dimensions.len() - 1].1;
        if slides && length == 1 {
            return Err("no two trips read the same element");
        }
        let bytes = |dimensions: &Dimensions, slides| {
            dimensions.iter().rev().skip(1).map(|d| d.1).product::<u64>()
                * (dimensions[dimensions.len() - 1].1 + if slides { 255 } else { 0 })
        };
        let taken: u64 = self.out.body.windows.iter().map(|window| bytes(&window.dimensions, window.slides) * 8).sum();
        if rows.max(length) > WINDOW_BYTES
            || taken + bytes(&dimensions, slides) * program.size_of(path.ty()).unwrap_or(16) > WINDOW_BYTES
        {
            return Err("it would take too much shared memory");
        }
        let is_element = |expr| {
            let (base, subscripts) = program.subscripted(expr);
            program.variable(base) == Some(array) && subscripts.len() == dimensions.len()
        };
        if !program.exprs_in(block).any(is_element) {
            return Err("nothing here reads it");
        }
        Ok((Window { array, dimensions, slides }, guards))
    }

    /// The guards under which no write among `effects` reaches the array by another name.
    fn unwritten(&self, array: SymbolId, effects: &Effects) -> Option<Vec<Guard>> {
        let (analysis, claims) = (self.analysis, self.input.claims);
        if self.input.read_only.contains(&array) {
            return Some(Vec::new());
        }
        let (aliases, elements) = (self.input.rules?.aliases(), analysis.elements_of(array));
        let is_private = |root: SymbolId| self.is_bound(root) && !self.program[root].ty.is_reference();
        let writes = effects.writes().filter(|write| !write.direct_root().is_some_and(is_private));
        let mut guards = Vec::new();
        let launch_values = LaunchValues::new(analysis, claims.launch?, None);
        for write in writes.map(|write| analysis.location(write)).filter(|write| aliases.may_overlap(write, &elements))
        {
            guards.extend(launch_values.disjoint(&write, &elements).filter(|_| claims.may_guard)?);
        }
        Some(guards)
    }

    fn bound_polynomial(&self, expr: Option<ExprId>) -> Option<Polynomial> {
        let is_outer = |access: &Access| access.root.is_some_and(|root| self.is_outer(root));
        let is_fixed = |expr| self.analysis.effects(expr).accesses.iter().all(is_outer);
        expr.map_or(Some(Polynomial::default()), |expr| self.analysis.polynomial(expr, &|_| None, &is_fixed))
    }

    /// The smallest section that holds all of `paths`.
    fn covering(&self, paths: &[Path]) -> Option<Dimensions> {
        let extent = |path: &Path, at: usize| match path.steps.get(at)?.0 {
            PathStep::Index(index) => Some((index, 1)),
            PathStep::Section(bounds) => {
                let symbolic = || self.bound_polynomial(Some(bounds.given_length()?))?.as_constant()?.try_into().ok();
                let length = bounds.constant_length(self.program, path.type_after(at)).or_else(symbolic);
                Some((bounds.lower, length.filter(|&length| length > 0)?))
            }
            _ => None,
        };
        let cover = |at| {
            paths.iter().skip(1).try_fold(extent(&paths[0], at)?, |(lower, length), path| {
                let (other, other_length) = extent(path, at)?;
                let ahead = self.bound_polynomial(other)?.plus(-1, &self.bound_polynomial(lower)?).as_constant()?;
                let gap = u64::try_from(ahead.abs()).ok()?;
                Some(if ahead >= 0 {
                    (lower, length.max(gap + other_length))
                } else {
                    (other, other_length.max(gap + length))
                })
            })
        };
        (0..paths[0].steps.len()).map(cover).collect()
    }

    /// Whether the last dimension moves by one with each trip. Nothing else may move.
    fn slides(&self, dimensions: &Dimensions, block: StmtId, sliding: Option<&Loop>) -> Result<bool, &'static str> {
        let program = self.program;
        let Some(subject) = sliding else {
            let repeats = dimensions.iter().filter_map(|dimension| dimension.0).all(|lower| self.is_repeatable(lower));
            return if repeats { Ok(false) } else { Err("its bounds have side effects") };
        };
        const IRREGULAR: &str = "its bounds do not move by one element from trip to trip";
        let is_unit = matches!(subject.form, LoopForm::Counted { step, descends: false, test, .. }
            if matches!(test, BinaryOp::Less | BinaryOp::LessEqual | BinaryOp::NotEqual)
                && step.is_none_or(|step| program.value(step) == Some(1)));
        let effects = self.analysis.effects(block);
        let mut slides = false;
        for (at, &(lower, _)) in dimensions.iter().enumerate() {
            let lower = self.bound_polynomial(lower).ok_or(IRREGULAR)?;
            if lower.variables().any(|symbol| program.declares(block, symbol) || effects.changes(symbol)) {
                return Err("its bounds are computed in the loop");
            }
            match lower.coefficient(subject.variable).as_constant() {
                Some(0) => {}
                Some(1) if at + 1 == dimensions.len() && is_unit => slides = true,
                _ => return Err(IRREGULAR),
            }
        }
        Ok(slides)
    }
}
