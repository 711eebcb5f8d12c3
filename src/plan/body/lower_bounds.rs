//! Private copies of a part of an array. If it starts away from 0, a pointer to element 0 lies outside the copy. That is
//! harmless in global memory, but an address in shared or private memory has 32 bits, and does not wrap back.

use super::info::ConstructInfo;
use super::walker::Walker;
use crate::directive::Model;
use crate::plan::{Bounds, Length, Shift, Variable, VariableId};
use crate::preprocess::TokenId;
use crate::syntax::{ExprId, ExprKind, StmtId, UnaryOp};

impl Walker<'_> {
    /// How `body` can reach the elements of the copy.
    pub(super) fn shift_of(&self, variable: &Variable, body: StmtId) -> Shift {
        let lower = variable.section.and_then(|bounds| bounds.lower);
        match lower.filter(|&lower| self.program.value(lower) != Some(0)) {
            None => Shift::None,
            Some(_) if self.is_only_subscripted(variable, body) => Shift::Subscripts,
            Some(_) => Shift::Pointer,
        }
    }

    /// Lets the body reach the elements outside a reduced section, which stay shared. OpenMP forbids that, so there the
    /// usual histogram goes without the test. `updates` counts the uses of the array, if all are the reduction's.
    pub(super) fn keep_rest_shared(&mut self, id: VariableId, info: &ConstructInfo, updates: Option<usize>) {
        let (program, variable) = (self.program, self.variable(id));
        let (Some(bounds), steps) = (variable.section, variable.base_steps().len()) else { return };
        let array = variable.path.type_after(steps);
        let lengths = bounds.constant_length(program, array).zip(Bounds::WHOLE.constant_length(program, array));
        let is_element = matches!(bounds.length, Length::Fixed(1));
        let is_part = is_element || variable.shift != Shift::None || lengths.is_some_and(|(own, all)| own < all);
        let is_whole = !is_part && (lengths.is_some() || matches!(bounds.length, Length::ToEnd));
        let is_openacc = info.directive.is_some_and(|directive| directive.model == Model::OpenAcc);
        let is_histogram = updates.is_some_and(|count| !is_part || (count == 1 && !is_element));
        let stays_within = is_whole || (is_histogram && !is_openacc);
        if stays_within || program.is_variably_modified(variable.path.type_after(steps + 1)) {
            return;
        }
        // `&a[n]` must stay the end of the copy.
        let takes_address = program.exprs_in(info.body).any(|expr| {
            let ExprKind::Unary(UnaryOp::Address, element) = program[expr].kind else { return false };
            matches!(*program.kind_of(element), ExprKind::Index(base, _) if variable.path.is_spelt_by(program, steps, base))
        });
        let is_subscripted = self.is_only_subscripted(variable, info.body);
        if is_subscripted && (is_element || !takes_address) {
            self.out.body.variables[id.0].shift = Shift::PartlyPrivate;
        } else if is_element && is_openacc {
            let span = program.unit.span(variable.path.range);
            self.refuse(span, "a reduction of one element needs a loop that only subscripts its array");
        }
    }

    fn is_only_subscripted(&self, variable: &Variable, body: StmtId) -> bool {
        let (program, steps) = (self.program, variable.base_steps());
        let is_base = |expr: ExprId| variable.path.is_spelt_by(program, steps.len(), expr);
        let is_element = |&expr: &ExprId| matches!(program[expr].kind, ExprKind::Index(base, _) if is_base(base));
        let is_root = |token: &TokenId| program.references[*token] == variable.path.symbol;
        // A type such as `decltype(a)` names a variable outside any expression.
        let uses = if steps.is_empty() {
            program[body].range.ids().filter(is_root).count()
        } else {
            program.exprs_in(body).filter(|&expr| program.skip_parens(expr) == expr && is_base(expr)).count()
        };
        let last = variable.last_member().map(|name| program.text(name));
        let name = last.or(variable.path.symbol.map(|symbol| &*program[symbol].name));
        let needs_whole = |index: usize| {
            let words = program.directives[index].words;
            let mut mentions = words.ids().filter(|&token| Some(program.text(token)) == name).peekable();
            // A section with no length takes it from the array's type.
            let is_open = words.ids().any(|token| program.text(token) == "]" && program.text(token - 1) == ":");
            (is_open && mentions.peek().is_some()) || mentions.any(|token| program.text(token + 1) != "[")
        };
        uses == program.exprs_in(body).filter(is_element).count()
            && !program.directives_in(program[body].range).any(needs_whole)
    }
}
