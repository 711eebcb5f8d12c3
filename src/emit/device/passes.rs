//! Inner loops that a team runs in passes.

use super::Device;
use crate::emit::code::Code;
use crate::plan::{Loop, Rewrite, Step};
use crate::syntax::SymbolId;

impl Device<'_> {
    /// The pointer that runs through the elements of each array that some pass stages.
    pub(super) fn name_staged(&mut self) {
        for (_, rewrite) in &self.body.rewrites {
            if let &Rewrite::Staged(array) = rewrite {
                let fresh = || self.types.fresh(&format!("{}_staged", self.program[array].name));
                self.staged.entry(array).or_insert_with(fresh);
            }
        }
    }

    pub(super) fn passes(
        &mut self,
        subject: &Loop,
        arrays: &[SymbolId],
        is_rolled: bool,
        steps: &[Step],
        code: &mut Code,
    ) {
        let (program, variable) = (self.program, self.emitter.name(subject.variable));
        let pass = self.types.fresh(&format!("{variable}_pass"));
        let ty = self.types.of_new(subject.variable, &self.text);
        let (range, (trip, trips)) = (self.range_of(subject, &self.text), &self.trip);
        code.go_to(program.presumed(program[subject.stmt].range.start));
        code.open(format!("for (offramp::Passes<{}> {pass}({range}, {trip}, {trips}); {pass}.next();)", ty.id()));
        for array in arrays {
            let (staged, array) = (&self.staged[array], self.emitter.name(*array));
            let tag = self.types.fresh(&format!("{staged}_tag"));
            code.line(format!("const auto *{staged} = {pass}.stage<struct {tag}>(&{array}[0]);"));
        }
        code.line(format!("{pass}.ready();"));
        let is_own = program[subject.stmt].range.contains(program[subject.variable].token);
        let start = if is_own { ty.declare(&variable) } else { variable.clone() };
        if is_rolled {
            code.line("OFFRAMP_ROLLED");
        }
        let cursors: String = arrays.iter().map(|array| format!(", {}++", self.staged[array])).collect();
        code.open(format!("for ({start} = {pass}.begin; {variable} != {pass}.end; {variable}++{cursors})"));
        self.block(steps, &[variable], code);
        code.close();
        code.close();
    }
}
