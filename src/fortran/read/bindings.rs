//! The statements after `contains` in a derived type.

use super::cursor::{self, Cursor, split};
use super::declaration::key;
use super::phrase::phrases;
use super::program::{Binding, Pass};
use crate::fortran::prescan::Token;

/// (`procedure` | `generic`) (`(` interface `)`)? attributes `::` (name (`=>` targets)?),+
pub fn bindings(mut cursor: Cursor) -> Option<Vec<Binding>> {
    if cursor.eat("final") {
        return Some(vec![Binding {
            name: "final procedure".into(),
            targets: Vec::new(),
            is_generic: false,
            interface: None,
            is_final: false,
            pass: Pass::No,
        }]);
    }
    let is_generic = cursor.eat_any("procedure generic")? == "generic";
    let interface = cursor.group().map(key);
    let colons = cursor::find(cursor.rest, "::");
    let attributes = phrases(Cursor::new(&cursor.rest[..colons.unwrap_or(0)])).ok()?;
    let pass = attributes.iter().find_map(|attribute| match (&*attribute.name, attribute.tokens()) {
        ("nopass", _) => Some(Pass::No),
        ("pass", [name]) => Some(Pass::Named(name.text.clone())),
        _ => None,
    });
    let is_final = attributes.iter().any(|attribute| &*attribute.name == "non_overridable");
    let list = &cursor.rest[colons.map_or(0, |at| at + 1)..];
    let binding = |entry: &[Token]| {
        let sides = split(entry, "=>");
        let targets = split(sides.last()?, ",").into_iter().map(key).collect();
        let (interface, pass) = (interface.clone(), pass.clone().unwrap_or(Pass::First));
        Some(Binding { name: key(sides[0]), targets, is_generic, interface, is_final, pass })
    };
    if is_generic { vec![list] } else { split(list, ",") }.into_iter().map(binding).collect()
}
