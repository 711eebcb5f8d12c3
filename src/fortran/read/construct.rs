//! The constructs that open scopes: `block`, `associate`, and the branches of `select type` and `select rank`.

use super::cursor::{Cursor, split};
use super::declaration::key;
use super::expression::parse;
use super::program::{Attribute, Dimension, Role, ScopeKind, Upper};
use super::select::guarded_type;
use super::unit::{Open, Reader};
use crate::fortran::prescan::{Token, span_of};

impl Reader<'_, '_> {
    pub(super) fn construct(&mut self, mut cursor: Cursor) -> Option<()> {
        let keyword = cursor
            .eat_any("block associate selectcase selecttype selectrank typeis classis classdefault rankdefault rank")?;
        self.executable();
        let inside = cursor.group().unwrap_or_default();
        let association = |entry: &[Token]| {
            let sides = split(entry, "=>");
            Some((sides.first()?.first()?.clone(), parse(sides.last()?, entry[0].span).ok()?))
        };
        match keyword {
            "block" => drop(self.enter(ScopeKind::Construct, None)),
            "associate" => {
                let scope = self.enter(ScopeKind::Construct, None);
                for entry in split(inside, ",").into_iter().filter(|entry| !entry.is_empty()) {
                    let symbol = self.program.declare(scope, &entry[0]);
                    let role = association(entry).map(|(_, selector)| Role::Alias(selector));
                    self.program[symbol].role = role.unwrap_or(Role::Unreadable(span_of(entry)));
                }
            }
            "selectcase" => self.open.push(Open::Select(None)),
            "selecttype" | "selectrank" => self.open.push(Open::Select(association(inside))),
            guard => self.guard(guard, inside),
        }
        Some(())
    }

    fn guard(&mut self, guard: &str, inside: &[Token]) {
        if matches!(self.open[..], [.., Open::Select(_), Open::Scope(_)]) {
            self.leave();
        }
        let Some(Open::Select(Some((name, selector)))) = self.open.last() else { return };
        let (name, selector) = (name.clone(), selector.clone());
        let scope = self.enter(ScopeKind::Construct, None);
        let symbol = self.program.declare(scope, &name);
        let origin = selector.name().and_then(|name| self.program.lookup(self.program[scope].parent?, &name.text));
        self.program[symbol].role = Role::Alias(selector);
        if guard != "rank" {
            self.program[symbol].ty = guarded_type(guard, inside);
            return;
        }
        let (dimensions, is_readable) = match inside {
            [star] if &*star.text == "*" => (vec![Dimension { lower: None, upper: Upper::Assumed }], true),
            _ => {
                let rank = key(inside).parse::<u8>();
                (
                    vec![Dimension { lower: None, upper: Upper::Deferred }; rank.clone().unwrap_or(0).into()],
                    rank.is_ok(),
                )
            }
        };
        let is_kept = |own: &&Attribute| matches!(own, Attribute::Allocatable | Attribute::Pointer | Attribute::Target);
        let kept: Vec<_> =
            origin.iter().flat_map(|&origin| &self.program[origin].attributes).filter(is_kept).copied().collect();
        let symbol = &mut self.program[symbol];
        (symbol.dimensions, symbol.attributes) = (dimensions, [kept, vec![Attribute::Ranked]].concat());
        if !is_readable {
            symbol.role = Role::Unreadable(symbol.name.span);
        }
    }
}
