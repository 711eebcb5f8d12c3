//! Reductions. The method follows the size: registers, then shared memory, then atomics or a bounded number of copies.

use super::info::{ConstructInfo, Depth, Frame};
use super::walker::{Binding, Home, Mode, Walker};
use crate::analysis::{Operand, Operator};
use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::directive::{Argument, Model, Operator as Named};
use crate::plan::{Bounds, Combine, Group, Owner, Passing, Path, PathStep, Place, Shift, Start, Step, VariableId};
use crate::preprocess::TokenRange;
use crate::syntax::{BinaryOp, ExprId, ExprKind, ScopeId, ScopeKind, Type};

/// The most elements that each thread reduces in its own registers.
const SHORT_SECTION: u64 = 16;

impl Walker<'_> {
    pub(super) fn listed_reduction(&mut self, info: &ConstructInfo, named: &Named, path: Path, frame: &mut Frame) {
        let Some(path) = self.reduction_item(info, path) else { return };
        let Some(operator) = self.operator(info, named, &path) else { return };
        self.reduction(info, operator, path, true, frame);
    }

    /// Checks the item, and makes a section of a whole array, and of an element that is reached in other ways too.
    fn reduction_item(&mut self, info: &ConstructInfo, mut path: Path) -> Option<Path> {
        let program = self.program;
        let (span, name) = (program.unit.span(path.range), program.unit.spell(path.base_range(self.program)));
        let is_unsized = path.ty().is_array()
            && path.ty().length().is_none()
            && path.symbol.is_some_and(|symbol| program[symbol].initializer.is_none());
        let lacks_length = match path.first_section() {
            Some(at) => path.is_open(at) && path.type_after(at).length().is_none(),
            None => path.ty().is_pointer() || is_unsized,
        };
        if lacks_length {
            let message = format!("the reduction over `{name}` needs the number of its elements");
            let problem = Diagnostic::new(Rule::ReductionNeedsBounds, span, message);
            self.report(problem.help(format!("write `{name}[0:length]`")));
            return None;
        }
        if path.first_section().is_some_and(|at| !self.is_contiguous(&path, at)) {
            self.refuse(span, "a reduction needs a section that is one block of memory");
            return None;
        }
        if path.first_section().is_none() && path.ty().is_array() {
            path.push(program, PathStep::Section(Bounds::WHOLE));
        }
        if let (None, Some(&(PathStep::Index(index), _))) = (path.first_section(), path.steps.last()) {
            let base = path.steps.len() - 1;
            let exprs = || program.exprs_in(info.body).filter(|&expr| program.skip_parens(expr) == expr);
            let count = |steps| exprs().filter(|&expr| path.is_spelt_by(program, steps, expr)).count();
            let is_other_element = |expr: ExprId| {
                let ExprKind::Index(array, other) = program[expr].kind else { return false };
                let values = index.and_then(|index| program.value(index)).zip(program.value(other));
                path.is_spelt_by(program, base, array) && values.is_some_and(|(own, other)| own != other)
            };
            if count(base) > count(base + 1) + exprs().filter(|&expr| is_other_element(expr)).count() {
                path.steps[base].0 = PathStep::Section(Bounds::element(index));
            }
        }
        Some(path)
    }

    fn operator(&mut self, info: &ConstructInfo, named: &Named, path: &Path) -> Option<Operator> {
        let program = self.program;
        let ty = path.ty().innermost();
        let built_in = match named {
            Named::Sum => Some(Operator::Binary(BinaryOp::Add)),
            Named::Product => Some(Operator::Binary(BinaryOp::Mul)),
            Named::BitAnd => Some(Operator::Binary(BinaryOp::BitAnd)),
            Named::BitOr => Some(Operator::Binary(BinaryOp::BitOr)),
            Named::BitXor => Some(Operator::Binary(BinaryOp::BitXor)),
            Named::And => Some(Operator::Binary(BinaryOp::And)),
            Named::Or => Some(Operator::Binary(BinaryOp::Or)),
            Named::Min => Some(Operator::Minimum),
            Named::Max => Some(Operator::Maximum),
            Named::Named(_) => None,
        };
        let declared = self.declared_reductions(info, named, &ty);
        let span = program.unit.span(path.range);
        let Some(&nearest) = declared.first().filter(|_| built_in.is_none() || !ty.is_scalar()) else {
            if built_in.is_none() {
                let message = "no `declare reduction` of this name is visible for this type";
                self.report(Diagnostic::new(Rule::InvalidDirective, span, message).because(Cause::UndeclaredReduction));
            }
            return built_in;
        };
        self.out.diagnostics.extend(program.directives[nearest].problems.iter().cloned());
        let own =
            self.analysis.combiner(nearest).and_then(|combiner| self.analysis.update(combiner)).and_then(|update| {
                let Operand::Expr(operand) = update.operand else { return None };
                (program.spell(operand) == "omp_in").then(|| update.reduction())?
            });
        if own.is_some() && own == built_in && (ty.is_library("complex") || ty.is_unknown()) {
            return built_in;
        }
        let text = |index: usize| {
            let start = program[self.analysis.combiner(index)?].range.start;
            Some(program.unit.spell(TokenRange::new(start, program.directives[index].words.end)))
        };
        if ty.is_unknown() && (built_in.is_some() || declared.iter().any(|&other| text(other) != text(nearest))) {
            self.refuse(span, "which `declare reduction` applies depends on a type that only the compiler knows");
        }
        Some(Operator::Declared(nearest))
    }

    /// The visible declarations that may be for `ty`, nearest first.
    fn declared_reductions(&self, info: &ConstructInfo, named: &Named, ty: &Type) -> Vec<usize> {
        let program = self.program;
        let place = program.directives_in(TokenRange::single(info.token)).start;
        let Some(here) = program.sites.get(&place) else { return Vec::new() };
        let parts = if let Named::Named(name) = named { name.rsplit_once("::") } else { None };
        let qualifier = parts.map(|(qualifier, _)| qualifier);
        let named = parts.map_or_else(|| named.clone(), |(_, last)| Named::Named(last.into()));
        // An unqualified name is also sought in the namespaces of the type.
        let roots = [here.scope].into_iter().chain(ty.record().map(|record| program[record].scope));
        let scopes: Vec<_> = match qualifier {
            Some(qualifier) => program.scope_named(here.scope, qualifier).into_iter().collect(),
            None => roots.flat_map(|scope| program.scopes_from(scope)).collect(),
        };
        let distance = |index: usize| {
            let site = &program.sites[&index];
            let is_in_class = matches!(program[site.scope].kind, ScopeKind::Record(_));
            let sees = |&scope: &ScopeId| scope == site.scope || program[scope].uses.contains(&site.scope);
            let anywhere = (site.function.is_none() && qualifier.is_none()).then_some(usize::MAX);
            scopes.iter().position(sees).filter(|_| index < place || is_in_class).or(anywhere)
        };
        let applies = |&index: &usize| {
            let is_named = matches!(&program.directives[index].argument, Argument::Reduction { operator, .. } if *operator == named);
            is_named && program.sites[&index].types.iter().any(|declared| declared.may_equal(ty))
        };
        let candidates = self.analysis.declaratives.iter().rev().copied().filter(applies);
        let mut visible: Vec<_> = candidates.filter(|&index| distance(index).is_some()).collect();
        visible.sort_by_key(|&index| distance(index));
        visible
    }

    pub(super) fn reduction(
        &mut self,
        info: &ConstructInfo,
        operator: Operator,
        path: Path,
        is_listed: bool,
        frame: &mut Frame,
    ) {
        let named = path.symbol.filter(|_| path.steps.is_empty());
        frame.done.extend(named);
        if named.is_some_and(|symbol| self.is_already_private(info, symbol)) {
            return;
        }
        let is_openacc = info.directive.is_some_and(|directive| directive.model == Model::OpenAcc);
        if let Some(symbol) = named.filter(|&symbol| {
            let binding = self.binding(symbol);
            let is_unlisted = binding.home == Home::Argument || self.implied_copies.contains(&binding.key);
            is_unlisted && info.spans_teams && is_openacc && (is_listed || !self.is_firstprivate(symbol))
        }) {
            self.out.demotions.mapped.insert(symbol);
        }

        if !path.steps.is_empty() && self.covers_kernel(info, &path) {
            self.out.reduced.push(path.clone());
        }
        self.out.shape.is_persistent |= info.spans_teams;
        if path.first_section().is_some() {
            self.section_reduction(info, operator, path, frame);
        } else {
            self.scalar_reduction(info, operator, path, frame);
        }
    }

    /// Whether the reduction is over all of the kernel, into storage that the host can name.
    fn covers_kernel(&self, info: &ConstructInfo, path: &Path) -> bool {
        let is_known = |(step, _): &(PathStep, Type)| match *step {
            PathStep::Index(index) => index.is_none_or(|index| self.is_known_to_host(index)),
            PathStep::Section(bounds) => bounds.expressions().all(|expr| self.is_known_to_host(expr)),
            _ => true,
        };
        info.depth != Depth::Inner
            && path.symbol.is_some_and(|symbol| self.is_outer(symbol))
            && path.steps.iter().all(is_known)
    }

    fn reduction_variable(&mut self, path: Path, operator: Operator, mode: Mode, frame: &mut Frame) -> VariableId {
        let id = self.new_variable(path, Start::Identity, mode, frame);
        self.out.body.variables[id.0].operator = Some(operator);
        if matches!(operator, Operator::Declared(_)) {
            frame.declarations.push(Step::Operator(id));
        }
        id
    }

    fn scalar_reduction(&mut self, info: &ConstructInfo, operator: Operator, path: Path, frame: &mut Frame) {
        let outer = path.symbol.filter(|_| !path.follows_pointer()).map(|symbol| self.binding(symbol));
        let is_named = path.steps.is_empty();
        let is_mapped = path.symbol.is_some_and(|symbol| match self.passing(symbol) {
            Some(Passing::Mapped | Passing::BaseByType) => is_named,
            Some(Passing::Pointer) => matches!(path.steps[..], [(PathStep::Index(_), _)]),
            _ => false,
        });
        let is_grid_reduction = self.covers_kernel(info, &path)
            && is_mapped
            && info.spans_teams
            && info.group != Some(Group::Part)
            && !self.is_serial()
            && !matches!(operator, Operator::Declared(_));
        let among = if info.spans_teams { "in each team, then across the teams" } else { "within a team" };
        let name = match path.symbol.filter(|_| path.steps.is_empty()) {
            Some(symbol) => self.program[symbol].name.to_string(),
            None => self.program.unit.spell(path.range),
        };
        self.remark(info.token, format!("`{name}` is reduced {among}"));
        let id = self.reduction_variable(path, operator, info.inner, frame);
        self.out.body.variables[id.0].is_grid_reduction = is_grid_reduction;
        if !is_grid_reduction {
            self.name_original(id, frame);
        }
        self.declare_private(id, info.token, info.inner, frame);
        let is_within_team = is_named && info.group != Some(Group::Part) && !info.spans_teams;
        let combine = match (info.group, info.inner, outer) {
            _ if is_grid_reduction => {
                frame.totals.push(id);
                Combine::Partial { from_all: info.group.is_some() }
            }
            (Some(group), _, Some(outer)) if is_within_team && self.has_copies(outer, group) => {
                Combine::IntoCopies(group)
            }
            (Some(group), ..) => Combine::IntoMemory(group),
            (None, Mode::Single(group), _) => Combine::Merge(group),
            (None, Mode::Each(_), _) => Combine::Merge(Group::Alone),
        };
        if let (Some(outer), Combine::IntoMemory(_) | Combine::Merge(_)) = (outer, combine) {
            self.move_to_memory(outer);
        }
        frame.results.push(Step::Combine(id, combine));
        if let Combine::Partial { from_all: true } = combine {
            frame.results.push(Step::Barrier(Group::Team));
        }
    }

    /// Whether each thread of `group` has an equal copy of the variable.
    fn has_copies(&self, binding: Binding, group: Group) -> bool {
        let level = if group == Group::Lanes { Owner::Worker } else { Owner::Team };
        let is_typed = !(binding.home == Home::Argument && self.program[binding.key.0].ty.is_unknown());
        let is_all_together = matches!(self.state.mode, Mode::Single(_));
        is_typed
            && !self.is_in_memory(binding)
            && binding.home.owner().is_some_and(|owner| (owner == level && is_all_together) || owner == Owner::Thread)
    }

    fn section_reduction(&mut self, info: &ConstructInfo, operator: Operator, path: Path, frame: &mut Frame) {
        let program = self.program;
        let base = path.first_section().unwrap_or(0);
        if let Some(symbol) = path.symbol.filter(|&symbol| !program[symbol].ty.is_pointer()) {
            self.move_to_memory(self.binding(symbol));
        }
        let is_base = |expr| path.is_spelt_by(program, base, expr);
        let array_of =
            |&expr: &ExprId| if let ExprKind::Index(array, _) = *program.kind_of(expr) { Some(array) } else { None };
        let is_element = |expr| std::iter::successors(Some(expr), array_of).any(is_base) && !is_base(expr);
        let found = self.analysis.reduction_updates(info.body, is_element, is_base);
        let updates = found.filter(|(own, _)| *own == operator).map(|(_, updates)| updates);
        let PathStep::Section(bounds) = path.steps[base].0 else { return };
        let element = &path.steps[base].1;
        let sizes = program.size_of(element).zip(program.size_of(&element.innermost()));
        let leaves = sizes.map_or(u64::from(!element.is_array()), |(all, one)| all / one.max(1));
        let count = bounds.constant_length(program, path.type_after(base)).map(|length| length.saturating_mul(leaves));
        let is_short = count.is_some_and(|count| (1..=SHORT_SECTION).contains(&count))
            && matches!(info.inner, Mode::Each(_))
            && info.group.is_some();
        let name = program.unit.spell(path.base_range(self.program));
        let in_body = program[info.body].range;
        let update_count = updates.as_ref().map(|updates| updates.len());
        let Some(updates) = updates.filter(|_| !is_short) else {
            self.accumulations
                .retain(|&stmt, _| !(in_body.encloses(program[stmt].range) && program.exprs_in(stmt).any(is_base)));
            let id = self.reduction_variable(path, operator, info.inner, frame);
            self.name_original(id, frame);
            self.declare_listed(id, info, info.inner, frame);
            self.keep_rest_shared(id, info, update_count);
            let bound = if is_short { "" } else { ", of which only a bounded number exist at once" };
            self.remark(info.token, format!("`{name}` is reduced in private copies{bound}"));
            let combine = match (info.group, info.inner) {
                (Some(group), _) if is_short => Combine::IntoMemory(group),
                (_, Mode::Single(group)) => Combine::Merge(group),
                _ => Combine::Merge(Group::Alone),
            };
            return frame.results.push(Step::Combine(id, combine));
        };
        self.accumulations.extend(updates);
        let has_team = matches!(self.state.mode, Mode::Single(Group::Team)) && info.group != Some(Group::Part);
        if !self.covers_kernel(info, &path) || !has_team || program.is_variably_modified(element) {
            return self.remark(info.token, format!("`{name}` is reduced in place with atomics"));
        }
        let message = format!("`{name}` is reduced with atomics: in shared memory if it fits, else in place");
        self.remark(info.token, message);
        let team = Mode::Single(Group::Team);
        let id = self.reduction_variable(path, operator, team, frame);
        self.name_original(id, frame);
        self.declare_listed(id, info, team, frame);
        self.keep_rest_shared(id, info, update_count);
        let optional = self.variable(id).shift != Shift::Pointer;
        self.out.body.variables[id.0].place = Place::Slices { optional };
        frame.results.extend([Step::Barrier(Group::Team), Step::Combine(id, Combine::Merge(Group::Team))]);
    }
}
