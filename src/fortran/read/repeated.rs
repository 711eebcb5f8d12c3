//! A name that a directive lists twice. The standards forbid it, compilers let it pass, and it means what once would.

use std::collections::HashMap;

use super::cursor::{Cursor, find, split};
use super::directive::{Clause, Directive};
use super::phrase::words;
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::{Construct, DataAction, Model, Tag, table_of};
use crate::fortran::prescan::{Statement, Token, span_of, spell};
use crate::source::Span;

/// Takes each item out of the directive that repeats an earlier one in the same role, and gives the warnings.
pub fn drop_repeats(statement: &mut Statement) -> Vec<Diagnostic> {
    let Some(Ok(directive)) = Directive::of(statement) else { return Vec::new() };
    let mut lists = Lists { directive: &directive, seen: HashMap::new(), mapped: HashMap::new(), warnings: Vec::new() };
    let (mut kept, mut cursor) = (Vec::new(), Cursor::new(&statement.tokens));
    while let Some((name, rest)) = cursor.rest.split_first() {
        cursor.rest = rest;
        let clause = directive.clauses.iter().find(|own| own.name == name.text && is_list(own.head.tag));
        let (inside, group) = (cursor.group(), &rest[..rest.len() - cursor.rest.len()]);
        match clause.zip(inside.filter(|inside| !inside.is_empty())) {
            None => kept.extend([std::slice::from_ref(name), group].concat()),
            Some((clause, inside)) => {
                let parts = |inside| [vec![name.clone(), group[0].clone()], inside, group[group.len() - 1..].to_vec()];
                kept.extend(lists.new_items(clause, inside).into_iter().flat_map(parts).flatten());
            }
        }
    }
    if !lists.warnings.is_empty() {
        statement.tokens = kept.into();
    }
    lists.warnings
}

fn is_list(tag: Tag) -> bool {
    use Tag::*;
    matches!(tag, Data(_) | Private | Firstprivate | Lastprivate | Shared | Reduction)
        || matches!(tag, DevicePointer | HasDeviceAddress | UseDevicePointer | UseDeviceAddress)
}

struct Lists<'a> {
    directive: &'a Directive,
    /// Where each item first stands, by its clause, that clause's modifiers and its own text.
    seen: HashMap<[String; 3], Span>,
    /// The same for all of OpenACC's clauses that map an item.
    mapped: HashMap<String, Span>,
    warnings: Vec<Diagnostic>,
}

impl Lists<'_> {
    /// What stays between the clause's parentheses. `None` if no item does.
    fn new_items(&mut self, clause: &Clause, inside: &[Token]) -> Option<Vec<Token>> {
        let text = |tokens: &[Token]| words(tokens).replace(' ', "");
        let (modifiers, list) = inside.split_at(find(inside, ":").map_or(0, |colon| colon + 1));
        let (name, mut kept, mut start) = (table_of(self.directive.model).usual_name(&clause.name), Vec::new(), 0);
        if list.is_empty() || split(list, ",").iter().any(|item| item.is_empty()) {
            return Some(inside.to_vec());
        }
        for item in split(list, ",") {
            let (key, span) = ([name.to_owned(), text(modifiers), text(item)], span_of(item));
            if let Some(&first) = self.seen.get(&key) {
                self.warn(item, first, "is listed twice, and counts once", "remove this one");
            } else {
                if self.maps(clause)
                    && let Some(first) = self.mapped.insert(text(item), span)
                {
                    let help = "keep one clause, such as `copy` for `copyin` and `copyout`";
                    self.warn(item, first, "is in two data clauses, and both apply", help);
                }
                self.seen.insert(key, span);
                // With the comma before it.
                kept.extend_from_slice(&list[start - usize::from(!kept.is_empty())..start + item.len()]);
            }
            start += item.len() + 1;
        }
        (!kept.is_empty()).then(|| [modifiers, &kept].concat())
    }

    /// OpenMP allows an item in two `map` clauses.
    fn maps(&self, clause: &Clause) -> bool {
        let is_mapping =
            matches!(clause.head.tag, Tag::Data(action) if !matches!(action, DataAction::Attach | DataAction::Detach));
        is_mapping && self.directive.model == Model::OpenAcc && !self.directive.has(Construct::Update)
    }

    fn warn(&mut self, item: &[Token], first: Span, fault: &str, help: &str) {
        let warning = Diagnostic::new(Rule::NonstandardDirective, span_of(item), format!("`{}` {fault}", spell(item)));
        self.warnings.push(warning.label(first, "it is listed here too").help(help));
    }
}
