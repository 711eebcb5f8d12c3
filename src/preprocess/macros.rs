//! Macro definitions, and which of them is in force at each token.

use std::cell::Cell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::lexer::{Lexeme, spell};
use super::token::TokenId;
use crate::source::{FileId, Span};

/// Counts the unit's definitions in order.
pub type MacroId = u32;

pub struct Macro {
    pub name: Rc<str>,
    /// Where it is defined.
    pub file: FileId,
    /// A variadic macro's last parameter takes the remaining arguments.
    pub(super) parameters: Option<Vec<Rc<str>>>,
    pub(super) variadic: bool,
    pub(super) body: Vec<Lexeme>,
    /// Its expansion is being rescanned.
    pub(super) active: Cell<bool>,
}

type Malformed = (Span, &'static str);

impl Macro {
    /// Reads what follows `#define NAME`.
    pub(super) fn parse(name: &Lexeme, rest: &[Lexeme]) -> Result<Macro, Malformed> {
        let mut definition = Macro {
            name: name.text.clone(),
            file: name.span.file,
            parameters: None,
            variadic: false,
            body: rest.to_vec(),
            active: Cell::new(false),
        };
        if let Some(open) = rest.first().filter(|open| open.is("(") && !open.space_before) {
            let close = rest.iter().position(|lexeme| lexeme.is(")"));
            let close = close.ok_or((open.span, "this macro's parameter list has no `)`"))?;
            definition.read_parameters(&rest[1..close], open.span.join(rest[close].span))?;
            definition.body.drain(..=close);
        }
        match definition.body.first().into_iter().chain(definition.body.last()).find(|end| end.is("##")) {
            Some(paste) => Err((paste.span, "`##` needs a token on each side")),
            None => Ok(definition),
        }
    }

    fn read_parameters(&mut self, list: &[Lexeme], span: Span) -> Result<(), Malformed> {
        let mut names = Vec::new();
        for parameter in list.split(|lexeme| lexeme.is(",")).filter(|_| !list.is_empty()) {
            names.push(match parameter {
                _ if self.variadic => return Err((span, "`...` must be a macro's last parameter")),
                [name] if name.is_name() => name.text.clone(),
                [dots] if dots.is("...") => "__VA_ARGS__".into(),
                [name, dots] if name.is_name() && dots.is("...") => name.text.clone(),
                _ => return Err((span, "a macro's parameters must be names, separated by commas")),
            });
            self.variadic = parameter.last().is_some_and(|last| last.is("..."));
        }
        self.parameters = Some(names);
        Ok(())
    }

    pub fn takes_arguments(&self) -> bool {
        self.parameters.is_some()
    }

    /// Whether it is like `#define stdin stdin`, which changes nothing.
    pub fn is_identity(&self) -> bool {
        !self.takes_arguments() && matches!(&self.body[..], [only] if only.text == self.name)
    }

    /// The `#define` line, without a line break.
    pub fn definition(&self) -> String {
        let parameters = self.parameters.as_ref().map_or(String::new(), |names| {
            let list = names.join(", ");
            format!("({}{})", list.trim_end_matches("__VA_ARGS__"), if self.variadic { "..." } else { "" })
        });
        format!("#define {}{parameters} {}", self.name, spell(&self.body)).trim_end().to_owned()
    }
}

/// The user's macros, those of the command line included.
#[derive(Default)]
pub struct Macros {
    definitions: Vec<Rc<Macro>>,
    /// For each name, the tokens from which it has another definition or none.
    history: HashMap<Rc<str>, Vec<(TokenId, Option<MacroId>)>>,
    /// Names that a condition found undefined.
    pub tested_undefined: HashSet<Rc<str>>,
}

impl Macros {
    pub fn get(&self, id: MacroId) -> &Rc<Macro> {
        &self.definitions[id as usize]
    }

    /// The definition in force at a token of the code.
    pub fn at(&self, name: &str, token: TokenId) -> Option<MacroId> {
        let changes = self.history.get(name)?;
        changes[..changes.partition_point(|&(from, _)| from <= token)].last()?.1
    }

    /// Each name with a token from which it has another definition or none. One name's are in order.
    pub fn changes(&self) -> impl Iterator<Item = (&str, TokenId, Option<MacroId>)> {
        self.history.iter().flat_map(|(name, changes)| changes.iter().map(|&(from, id)| (&**name, from, id)))
    }

    pub fn names(&self) -> impl Iterator<Item = &Rc<str>> {
        self.definitions.iter().map(|definition| &definition.name)
    }

    pub fn defined_in(&self, file: FileId) -> impl Iterator<Item = &str> {
        self.definitions.iter().filter(move |definition| definition.file == file).map(|definition| &*definition.name)
    }

    pub(super) fn ever_defined(&self, name: &str) -> bool {
        self.history.get(name).is_some_and(|changes| changes.iter().any(|(_, id)| id.is_some()))
    }

    /// Whether the source hints that something else may define the name, by testing or redefining it.
    pub fn may_be_defined_elsewhere(&self, name: &str) -> bool {
        self.tested_undefined.contains(name) || self.history.get(name).is_some_and(|changes| changes.len() > 1)
    }

    pub(super) fn current(&self, name: &str) -> Option<MacroId> {
        self.history.get(name)?.last()?.1
    }

    pub(super) fn add(&mut self, definition: Macro) -> MacroId {
        self.definitions.push(Rc::new(definition));
        self.definitions.len() as MacroId - 1
    }

    pub(super) fn set(&mut self, name: &Rc<str>, id: Option<MacroId>, from: TokenId) {
        self.history.entry(name.clone()).or_default().push((from, id));
    }
}
