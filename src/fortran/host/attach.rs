//! `acc_attach` and `acc_detach`. No routine can take a pointer of any type and rank, so each call becomes a directive.

use super::calls;
use super::state::Host;
use crate::directive::{Construct, DataAction, Model, Tag};
use crate::fortran::error::Result;
use crate::fortran::prescan::Token;
use crate::fortran::read::{Clause, Cursor, Directive, Role, split};
use crate::fortran::write::launcher;

impl Host<'_, '_> {
    /// Says whether the statement is such a call.
    pub(super) fn attachment(&mut self, at: usize) -> Result<bool> {
        let statement = &self.program.statements[at];
        let Some(directive) = self.directive_for_call(at) else { return Ok(false) };
        self.check_own_lines(at..at + 1)?;
        let launch = launcher(self.file, &self.site(directive), at, &[])?;
        self.edits.before(statement, calls::launch(&launch));
        self.edits.hide(statement);
        Ok(true)
    }

    fn directive_for_call(&self, at: usize) -> Option<Directive> {
        let statement = &self.program.statements[at];
        let (mut cursor, span) = (Cursor::new(&statement.tokens), statement.span());
        let condition = cursor.condition();
        let name = &cursor.eat("call").then(|| cursor.name())??.text;
        let known = self.program.lookup(self.program.scope_of[at], name);
        let is_the_users = known
            .is_some_and(|id| matches!(self.program[id].role, Role::Procedure(own) if self.program.is_defined(own)));
        let (construct, action) = match name.trim_end_matches("_async").trim_end_matches("_finalize") {
            _ if is_the_users => return None,
            "acc_attach" => (Construct::EnterData, DataAction::Attach),
            "acc_detach" => (Construct::ExitData, DataAction::Detach),
            _ => return None,
        };
        let arguments = split(cursor.group()?, ",");
        let clause = |tag, tokens: &[Token]| Clause::implied(Model::OpenAcc, tag, tokens, span);
        let mut clauses = vec![clause(Tag::Data(action), arguments.first()?)];
        clauses.extend(arguments.get(1).map(|queue| clause(Tag::Async, queue)));
        clauses.extend(condition.map(|condition| clause(Tag::If, condition)));
        clauses.extend(name.contains("_finalize").then(|| clause(Tag::Finalize, &[]).bare()));
        Some(Directive::implied(Model::OpenAcc, &[construct], clauses, span))
    }
}
