//! `use_device` of a component. No declaration can hide one, so the statements that name it are written again.
//!
//! A designator that ends in the component's name is rewritten if it is spelt as the clause spells it, and is left
//! alone only if it surely lies in another object.

use std::ops::Range;

use super::calls;
use super::state::Host;
use crate::fortran::error::{Result, unsupported};
use crate::fortran::prescan::{Statement, Token};
use crate::fortran::read::{Cursor, Role, ScopeId, SymbolId};
use crate::fortran::write::Exposed;

/// A component in `use_device`.
struct Component<'a> {
    /// With no blanks, in lower case.
    designator: String,
    /// The pointer that stands for it.
    name: &'a str,
}

impl Component<'_> {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.designator.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '$'))
    }

    /// How many of the tokens spell it.
    fn length_in(&self, tokens: &[Token]) -> Option<usize> {
        let mut cursor = Cursor::new(tokens);
        cursor.eat(&self.designator).then(|| tokens.len() - cursor.rest.len())
    }
}

/// The names in the designator that starts `tokens`, without its subscripts.
fn path(tokens: &[Token]) -> Vec<&str> {
    let (mut cursor, mut names) = (Cursor::new(tokens), Vec::new());
    while let Some(name) = cursor.name() {
        names.push(&*name.text);
        cursor.group();
        if !cursor.eat("%") {
            break;
        }
    }
    names
}

impl Host<'_, '_> {
    /// `present` and `allocated` cannot be asked of the pointer that stands for a variable, so the launcher answers.
    pub(super) fn answer_inquiries(&mut self, exposed: &[Exposed], body: Range<usize>) -> Result<()> {
        let (program, outside) = (self.program, self.program.scope_of[body.start - 1]);
        for at in body.filter(|&at| program.statements[at].model.is_none()) {
            let (statement, mut tokens) = (&program.statements[at], program.statements[at].tokens.to_vec());
            for position in (0..tokens.len().saturating_sub(3)).rev() {
                let [inquiry, open, name, close] = &tokens[position..(position + 4).min(tokens.len())] else {
                    continue;
                };
                let is_inquiry = matches!(&*inquiry.text, "present" | "allocated")
                    && (&*open.text, &*close.text) == ("(", ")")
                    && program.lookup(program.scope_of[at], &name.text) == program.lookup(outside, &name.text);
                // The launcher cannot tell an absent variable from one that is not allocated.
                let is_ambiguous = program
                    .lookup(outside, &name.text)
                    .is_some_and(|id| &*inquiry.text == "present" && program[id].is_indirect());
                if let Some(own) = exposed.iter().find(|own| is_inquiry && !is_ambiguous && own.name == *name.text) {
                    let answer = inquiry.with_name(&calls::existence(own));
                    tokens.splice(position..position + 4, [answer]);
                }
            }
            if tokens.len() < statement.tokens.len() && !self.edits.is_hidden(statement) {
                self.respell(at, &tokens)?;
            }
        }
        Ok(())
    }

    /// `body` follows the directive.
    pub(super) fn rename_components(&mut self, exposed: &[Exposed], body: Range<usize>) -> Result<()> {
        let outside = self.program.scope_of[body.start - 1];
        let components: Vec<_> = exposed
            .iter()
            .filter_map(|own| {
                Some(Component {
                    designator: own.component.as_ref()?.replace(' ', "").to_ascii_lowercase(),
                    name: &own.name,
                })
            })
            .collect();
        for at in body.clone().filter(|_| !components.is_empty()) {
            let statement = &self.program.statements[at];
            let (mut tokens, mut rest) = (Vec::<Token>::new(), &statement.tokens[..]);
            while let Some(first) = rest.first() {
                let candidates = || components.iter().filter(|_| tokens.last().is_none_or(|last| &*last.text != "%"));
                let is_same = |own: &&Component| own.names().all(|name| self.stays(name, outside, at, body.clone()));
                let found = candidates().find_map(|own| Some((own.length_in(rest)?, Some(own).filter(is_same)?.name)));
                if found.is_none() && candidates().any(|own| self.may_be(own, rest, outside, at)) {
                    let refusal = unsupported(first.span, "a component that may be the one in `use_device`");
                    return Err(refusal.help("spell it as the clause does, and leave its subscripts as they are"));
                }
                tokens.push(found.map_or(first.clone(), |(_, name)| first.with_name(name)));
                rest = &rest[found.map_or(1, |(length, _)| length)..];
            }
            if tokens.len() < statement.tokens.len() {
                self.replace(at, &tokens)?;
            }
        }
        Ok(())
    }

    /// Whether a name means at the statement `at` what it did at the directive, and no statement of `body` assigns it.
    fn stays(&self, name: &str, outside: ScopeId, at: usize, body: Range<usize>) -> bool {
        let assigns = |statement: &Statement| {
            statement.tokens.windows(3).any(|three| {
                &*three[1].text == name
                    && matches!(&*three[2].text, "=" | "=>")
                    && !matches!(&*three[0].text, "%" | "(" | ",")
            }) || matches!(Cursor::new(&statement.tokens).assignment(), Some(([only], ..)) if &*only.text == name)
        };
        self.program.lookup(self.program.scope_of[at], name) == self.program.lookup(outside, name)
            && !self.program.statements[body].iter().any(assigns)
    }

    /// Whether the designator that starts `tokens` may be the component, or a part of it.
    fn may_be(&self, component: &Component, tokens: &[Token], outside: ScopeId, at: usize) -> bool {
        let (program, names) = (self.program, path(tokens));
        let (root, last) = (component.names().next().unwrap_or_default(), component.designator.rsplit('%').next());
        let Some((first, parts)) =
            names.split_first().filter(|(_, parts)| parts.iter().any(|part| Some(*part) == last))
        else {
            return false;
        };
        let (Some(own), Some(wanted)) = (program.lookup(program.scope_of[at], first), program.lookup(outside, root))
        else {
            return *first == root;
        };
        if own != wanted {
            return self.origin(own) == self.origin(wanted);
        }
        // A component that is not in the clause's designator leads elsewhere, unless it is the parent of a type.
        let is_parent = |name: &str| {
            program.records.iter().any(|record| record.is_extended && &*program[record.components[0]].name.text == name)
        };
        let steps = component.designator.split('%').skip(1).filter_map(|step| step.split('(').next());
        let mut parts = parts.iter().filter(|part| !is_parent(part));
        steps.filter(|step| !is_parent(step)).all(|step| parts.next() == Some(&step))
    }

    /// The variable behind any associate names.
    fn origin(&self, name: SymbolId) -> Option<SymbolId> {
        let source = |&id: &SymbolId| match &self.program[id].role {
            Role::Alias(selector) => {
                self.program.lookup(self.program[self.program[id].scope].parent?, &selector.root()?.text)
            }
            _ => None,
        };
        std::iter::successors(Some(name), source).last()
    }

    fn replace(&mut self, at: usize, tokens: &[Token]) -> Result<()> {
        let statement = &self.program.statements[at];
        if statement.model.is_some() || self.edits.is_replaced(statement) {
            let refusal = unsupported(statement.span(), "the device address of a component in this statement");
            return Err(refusal.help("give the component a name with `associate`, and list that"));
        }
        self.respell(at, tokens)
    }
}
