//! `declare` and `declare target` for variables.

use std::ops::Range;

use super::calls;
use super::state::{Host, misplaced};
use crate::directive::{Construct, DataAction, Model, Tag};
use crate::fortran::error::{Result, invalid, unsupported};
use crate::fortran::prescan::spell;
use crate::fortran::read::{Attribute, Clause, Cursor, Directive, Role, ScopeId, ScopeKind, SymbolId, split};
use crate::fortran::write::{allocation_tracker, launcher, make_resident};

impl Host<'_, '_> {
    /// Module variables, common blocks and saved variables live on the device. Other variables do until their procedure returns.
    pub(super) fn declare(&mut self, mut directive: Directive, at: usize) -> Result<()> {
        let (scope, is_openacc) = (self.program.scope_of[at], directive.model == Model::OpenAcc);
        let unit = self.program.unit_of(scope);
        directive.clauses.extend(directive.argument.is_some().then(|| directive.own_clause()));
        let (mut until_return, mut for_good) = (Vec::new(), Vec::new());
        for clause in &directive.clauses {
            let action = match clause.head.tag {
                Tag::DeviceType | Tag::Indirect | Tag::Link | Tag::DevicePointer => continue,
                Tag::Data(action) => Some(action),
                Tag::Enter => Some(DataAction::To),
                _ => None,
            };
            let is_resident = matches!(action, Some(DataAction::To | DataAction::Alloc));
            for (entry, own) in clause.items()?.iter().zip(split(clause.modifiers_and_list().1, ",")) {
                let name = entry.root().ok_or_else(|| invalid(entry.span, "a variable is needed here"))?;
                let block = self.program[scope].commons.get(&name.text).and_then(|members| members.first().copied());
                let Some(id) = block.or_else(|| self.program.lookup(scope, &name.text)) else { continue };
                let symbol = &self.program[id];
                let is_variable =
                    matches!(symbol.role, Role::Entity) && symbol.is_declared() && !symbol.has(Attribute::Parameter);
                let is_local = !symbol.has(Attribute::Dummy) && symbol.scope == scope;
                let is_saved =
                    is_local && self.program[unit].kind == ScopeKind::Procedure && self.file.resolver.is_saved(id);
                let listed = |action| Clause::implied(Model::OpenAcc, Tag::Data(action), own, clause.span);
                match () {
                    () if !is_variable || self.program[scope].kind == ScopeKind::Interface => {}
                    () if is_resident
                        && (symbol.common.is_some()
                            || (self.program[symbol.scope].kind == ScopeKind::Module && is_local)) =>
                    {
                        make_resident(self.file, id, is_openacc, at)?;
                    }
                    () if self.program[unit].kind == ScopeKind::Module => {
                        return Err(misplaced(&directive, "cannot have this clause in a module"));
                    }
                    // A device procedure has its own locals there.
                    () if is_local && self.program[unit].routine.is_some() => {}
                    () if is_local
                        && is_resident
                        && is_openacc
                        && scope == unit
                        && symbol.has(Attribute::Allocatable)
                        && !symbol.is_polymorphic() =>
                    {
                        self.follow(id, at)?;
                    }
                    () if is_local && (symbol.is_indirect() || scope != unit) => {
                        return Err(unsupported(entry.span, "this directive for such a variable outside a module")
                            .help("declare the variable in a module, or map it with `enter data`"));
                    }
                    () if is_saved && is_resident => for_good.extend(action.map(listed)),
                    () if is_openacc => until_return.push(clause.with_list(own)),
                    () => until_return.push(listed(DataAction::To)),
                }
            }
        }
        let constructs = [(Construct::EnterData, for_good), (Construct::Data, until_return)];
        for (construct, clauses) in constructs.into_iter().filter(|(_, clauses)| !clauses.is_empty()) {
            let data = Directive::implied(Model::OpenAcc, &[construct], clauses, directive.span);
            let launch = launcher(self.file, &self.site(data), at, &[])?;
            let closing = calls::closing(&launch, construct == Construct::Data);
            self.until_return(unit, at, calls::launch(&launch), &closing)?;
        }
        Ok(())
    }

    /// Keeps what a local allocatable holds on the device, for as long as the variable lasts.
    fn follow(&mut self, id: SymbolId, at: usize) -> Result<()> {
        let symbol = &self.program[id];
        let (subroutine, ty) = allocation_tracker(self.file, id, at)?;
        let call = |starts| calls::tracker_call(&subroutine, &ty, symbol.dimensions.len(), &symbol.name.text, starts);
        let is_saved = self.file.resolver.is_saved(id);
        self.until_return(symbol.scope, at, call(true), &if is_saved { Vec::new() } else { call(false) })
    }

    fn until_return(&mut self, unit: ScopeId, at: usize, opening: Vec<String>, closing: &[String]) -> Result<()> {
        let (body, statements) = (self.program[unit].body.clone(), &self.program.statements);
        if self.program[unit].has_entries {
            return Err(unsupported(
                statements[self.program[unit].statements.start].span(),
                "`declare` in a procedure with `entry`",
            ));
        }
        self.check_own_lines(body.clone())?;
        self.edits.first(&statements[body.start], &statements[at], opening);
        if self.program[unit].kind == ScopeKind::Main || closing.is_empty() {
            return Ok(());
        }
        if statements[body.end].label.is_some() {
            return Err(unsupported(statements[body.end].span(), "a label here, in a procedure with `declare`,"));
        }
        self.edits.before(&statements[body.end], closing.to_vec());
        self.before_returns(body, closing)
    }

    /// Has each `return` among the statements run `closing` first.
    pub(super) fn before_returns(&mut self, body: Range<usize>, closing: &[String]) -> Result<()> {
        let statements = &self.program.statements;
        for at in body {
            let (statement, mut cursor) = (&statements[at], Cursor::new(&statements[at].tokens));
            let condition = cursor.condition();
            if cursor.assignment().is_none() && cursor.eat("return") && statement.model.is_none() {
                self.check_own_lines(at..at + 1)?;
                let rest = spell(cursor.rest);
                self.edits.leave_by(statement, condition.map(spell), format!("return {rest}"), closing.to_vec());
            }
        }
        Ok(())
    }
}
