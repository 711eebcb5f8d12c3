//! Specification statements.

use super::cursor::{Cursor, find, split};
use super::expression::{character_spec, expression, type_spec};
use super::program::{Attribute, Dimension, Name, Program, RecordId, Role, ScopeId, SymbolId, Upper};
use super::tree::{Class, Expr, KindSpec, TypeSpec};
use crate::fortran::prescan::{Token, TokenKind, span_of, spell};

const ATTRIBUTES: &str = "parameter allocatable pointer target contiguous optional value intent save external dimension \
    bind public private protected volatile asynchronous intrinsic";

/// What a declaration says of all its entities.
#[derive(Default)]
struct Shared {
    ty: Option<TypeSpec>,
    attributes: Vec<Attribute>,
    dimensions: Vec<Dimension>,
    is_public: Option<bool>,
    /// `bind(c)`, with its `name=`.
    binding: Option<Option<String>>,
}

fn dimensions(tokens: &[Token]) -> Option<Vec<Dimension>> {
    let dimension = |tokens: &[Token]| {
        let (lower, upper) = find(tokens, ":").map_or((&[][..], tokens), |at| (&tokens[..at], &tokens[at + 1..]));
        let upper = match upper {
            [] => Upper::Deferred,
            [star] if &*star.text == "*" => Upper::Assumed,
            _ => Upper::Given(expression(upper)?),
        };
        Some(Dimension { lower: if lower.is_empty() { None } else { Some(expression(lower)?) }, upper })
    };
    split(tokens, ",").into_iter().map(dimension).collect()
}

fn is_assumed_rank(dimensions: &[Token]) -> bool {
    &*key(dimensions) == ".."
}

/// The variables that a list of `data` objects lies in.
pub fn data_objects(list: &[Token]) -> Vec<&Token> {
    let objects = split(list, ",").into_iter().take_while(|object| find(object, "=").is_none());
    let roots =
        |object| Cursor::new(object).group().map_or_else(|| Vec::from_iter(<[Token]>::first(object)), data_objects);
    objects.flat_map(roots).filter(|root| root.kind == TokenKind::Name).collect()
}

/// The `name=` of `bind(c, name="...")`.
pub fn binding_name(inside: &[Token]) -> Option<String> {
    let literal = inside.last().filter(|last| last.kind == TokenKind::Literal)?;
    Some(literal.text.trim_matches(['"', '\'']).trim().to_owned())
}

/// A name, or `operator(...)` or `assignment(=)`, as `Scope::names` has it.
pub fn key(tokens: &[Token]) -> Name {
    tokens.iter().map(|token| &*token.text).collect::<String>().into()
}

impl Shared {
    fn attribute(&mut self, cursor: &mut Cursor) -> Option<()> {
        let attribute = match &*cursor.name()?.text {
            "parameter" => Attribute::Parameter,
            "allocatable" => Attribute::Allocatable,
            "pointer" => Attribute::Pointer,
            "target" => Attribute::Target,
            "contiguous" => Attribute::Contiguous,
            "optional" => Attribute::Optional,
            "value" => Attribute::Value,
            "save" => Attribute::Save,
            "external" => Attribute::External,
            "intrinsic" => Attribute::Intrinsic,
            word => {
                let inside = cursor.group();
                match word {
                    "intent" => match &*key(inside?) {
                        "in" => self.attributes.push(Attribute::In),
                        "out" => self.attributes.push(Attribute::Out),
                        _ => {}
                    },
                    "dimension" if inside.is_some_and(is_assumed_rank) => self.attributes.push(Attribute::AssumedRank),
                    "dimension" => self.dimensions = dimensions(inside.unwrap_or_default())?,
                    "bind" => self.binding = Some(binding_name(inside?)),
                    "public" | "private" => self.is_public = Some(word == "public"),
                    "volatile" | "asynchronous" if self.ty.is_some() => self.attributes.push(Attribute::Volatile),
                    "protected" | "volatile" | "asynchronous" | "pass" | "nopass" => {}
                    _ => return None,
                }
                return Some(());
            }
        };
        self.attributes.push(attribute);
        Some(())
    }
}

impl Program {
    /// Reads a specification statement into `scope`, or into `record`. False if it is none.
    pub(super) fn specification(&mut self, tokens: &[Token], scope: ScopeId, record: Option<RecordId>) -> bool {
        let mut cursor = Cursor::new(tokens);
        let understood = if let Some(ty) = type_spec(&mut cursor) {
            self.typed(ty, cursor, scope, record)
        } else if record.is_some() {
            cursor.eat_any("private sequence").map(drop)
        } else if let Some(keyword) =
            cursor.eat_any("parameter implicit common equivalence data include import namelist")
        {
            self.other_specification(keyword, cursor, scope)
        } else if cursor.eat_any(ATTRIBUTES).is_some() {
            self.attribute_statement(Cursor::new(tokens), scope)
        } else {
            return false;
        };
        match (understood, record) {
            (Some(()), _) => {}
            (None, Some(record)) => self[record].unreadable_at = Some(span_of(tokens)),
            (None, None) => self.give_up_on(tokens, scope),
        }
        true
    }

    /// Marks the names that a statement which we cannot read may declare.
    fn give_up_on(&mut self, tokens: &[Token], scope: ScopeId) {
        let list = find(tokens, "::").map_or(&tokens[1..], |at| &tokens[at + 1..]);
        let names = match find(tokens, "::") {
            Some(_) => split(list, ",").into_iter().filter_map(<[Token]>::first).collect::<Vec<_>>(),
            None => list.iter().collect(),
        };
        for name in names.into_iter().filter(|name| name.kind == TokenKind::Name) {
            let symbol = self.declare(scope, name);
            self[symbol].role = Role::Unreadable(span_of(tokens));
        }
    }

    fn typed(&mut self, ty: TypeSpec, mut cursor: Cursor, scope: ScopeId, record: Option<RecordId>) -> Option<()> {
        let attributes = Vec::from_iter(matches!(ty, TypeSpec::Procedure(_)).then_some(Attribute::External));
        let mut shared = Shared { ty: Some(ty), attributes, ..Shared::default() };
        while cursor.eat(",") && find(cursor.rest, "::").is_some() {
            shared.attribute(&mut cursor)?;
        }
        cursor.eat("::");
        split(cursor.rest, ",").into_iter().try_for_each(|entity| self.entity(entity, &shared, scope, record))
    }

    fn attribute_statement(&mut self, mut cursor: Cursor, scope: ScopeId) -> Option<()> {
        let mut shared = Shared::default();
        if { cursor }.eat("pointer(") {
            cursor.name();
            return split(cursor.rest, ",").into_iter().try_for_each(|pair| self.cray_pointer(pair, scope));
        }
        shared.attribute(&mut cursor)?;
        cursor.eat("::");
        let entities = split(cursor.rest, ",");
        if let Some(is_public) = shared.is_public {
            self[scope].is_private_by_default |= entities.is_empty() && !is_public;
            self[scope].is_public.extend(entities.into_iter().map(|entity| (key(entity), is_public)));
            return Some(());
        }
        if shared.attributes == [Attribute::Save] && entities.is_empty() {
            self[scope].saves_all = true;
        }
        let says_nothing = shared.attributes.is_empty()
            && shared.binding.is_none()
            && cursor.rest.iter().all(|token| &*token.text != "(");
        for entity in entities.into_iter().filter(|_| !says_nothing) {
            match (entity, &shared.binding) {
                ([_, name, _], Some(binding)) if &*entity[0].text == "/" => {
                    let binding = binding.clone().unwrap_or_else(|| name.text.to_string());
                    self[scope].common_bindings.insert(key(entity), binding);
                }
                _ if entity.first().is_some_and(|first| &*first.text == "/") => {}
                _ => self.entity(entity, &shared, scope, None)?,
            }
        }
        Some(())
    }

    /// `(` pointer `,` pointee `)`
    fn cray_pointer(&mut self, pair: &[Token], scope: ScopeId) -> Option<()> {
        let [[pointer], pointee] = split(Cursor::new(pair).group()?, ",")[..] else { return None };
        self.entity(pointee, &Shared::default(), scope, None)?;
        let (pointer, pointee) = (self.declare(scope, pointer), self.declare(scope, &pointee[0]));
        self[pointer].ty.get_or_insert(TypeSpec::Intrinsic(Class::Integer, KindSpec::Bytes(8)));
        self[pointee].cray_pointer = Some(pointer);
        Some(())
    }

    /// name (`(` dimensions `)`)? (`*` length)? (`=` value | `/` values `/`)?
    fn entity(&mut self, tokens: &[Token], shared: &Shared, scope: ScopeId, record: Option<RecordId>) -> Option<()> {
        let mut cursor = Cursor::new(tokens);
        let name = cursor.name()?;
        let id = if record.is_some() { self.add_symbol(scope, name, Role::Entity) } else { self.declare(scope, name) };
        match (record, shared.is_public) {
            (Some(record), _) => self[record].components.push(id),
            (None, Some(is_public)) => drop(self[scope].is_public.insert(name.text.clone(), is_public)),
            (None, None) => {}
        }
        let symbol = &mut self[id];
        symbol.attributes.extend(&shared.attributes);
        symbol.ty = shared.ty.clone().or(symbol.ty.take());
        if let Some(binding) = &shared.binding {
            symbol.binding = Some(binding.clone().unwrap_or_else(|| name.text.to_string()));
        }
        match cursor.group() {
            Some(inside) if is_assumed_rank(inside) => symbol.attributes.push(Attribute::AssumedRank),
            Some(inside) => {
                symbol.attributes.retain(|&own| own != Attribute::AssumedRank);
                symbol.dimensions = dimensions(inside)?;
            }
            None if shared.dimensions.is_empty() => {}
            None => symbol.dimensions = shared.dimensions.clone(),
        }
        if cursor.peek() == "*" {
            symbol.ty =
                Some(character_spec(&mut cursor).filter(|_| matches!(symbol.ty, Some(TypeSpec::Character(_))))?);
        }
        match cursor.eat_any("= => /") {
            Some("=") => symbol.initializer = expression(cursor.rest),
            Some(_) => {}
            None => return cursor.is_done().then_some(()),
        }
        symbol.attributes.push(Attribute::Save);
        Some(())
    }

    fn other_specification(&mut self, keyword: &str, mut cursor: Cursor, scope: ScopeId) -> Option<()> {
        match keyword {
            "parameter" => {
                let shared = Shared { attributes: vec![Attribute::Parameter], ..Shared::default() };
                split(cursor.group()?, ",")
                    .into_iter()
                    .try_for_each(|entity| self.entity(entity, &shared, scope, None))?;
            }
            "implicit" => self.implicit(cursor, scope)?,
            "common" => self.common(cursor, scope)?,
            "include" => self[scope].missing_include = Some(spell(cursor.rest)),
            "equivalence" => {
                for group in split(cursor.rest, ",") {
                    let items = split(Cursor::new(group).group()?, ",");
                    for item in &items {
                        let symbol = self.declare(scope, item.first()?);
                        self[symbol].attributes.push(Attribute::Equivalenced);
                    }
                    let set = items.into_iter().map(expression).collect::<Option<_>>()?;
                    self[scope].equivalences.push(set);
                }
            }
            "data" => {
                for name in split(cursor.rest, "/").into_iter().step_by(2).flat_map(data_objects) {
                    let known = self.lookup(scope, &name.text);
                    let symbol = known.unwrap_or_else(|| self.declare(scope, name));
                    self[symbol].attributes.push(Attribute::Save);
                }
                for pair in cursor.rest.windows(2).filter(|pair| &*pair[1].text == "=") {
                    if self.lookup(scope, &pair[0].text).is_none() {
                        self.declare(scope, &pair[0]);
                    }
                }
                let lists = split(cursor.rest, "/");
                self[scope].data.extend(lists.chunks_exact(2).map(|set| [set[0].into(), set[1].into()]));
            }
            _ => {}
        }
        Some(())
    }

    fn implicit(&mut self, mut cursor: Cursor, scope: ScopeId) -> Option<()> {
        if cursor.eat("none") {
            let spares_types = cursor.group().is_some_and(|inside| &*key(inside) == "external");
            self[scope].implicit.extend(('a'..='z').filter(|_| !spares_types).map(|letter| (letter, None)));
            return Some(());
        }
        for rule in split(cursor.rest, ",") {
            let open = rule.iter().rposition(|token| &*token.text == "(")?;
            let ty = type_spec(&mut Cursor::new(&rule[..open]))?;
            for range in split(Cursor::new(&rule[open..]).group()?, ",") {
                let letters = range.first()?.text.chars().next()?..=range.last()?.text.chars().next()?;
                self[scope].implicit.extend(letters.map(|letter| (letter, Some(ty.clone()))));
            }
        }
        Some(())
    }

    /// What is equivalenced to a member of a common block lies in that block.
    pub(super) fn extend_commons(&mut self, scope: ScopeId) {
        let members = |set: &Vec<Expr>| set.iter().filter_map(|item| self.lookup(scope, &item.root()?.text)).collect();
        let sets: Vec<Vec<_>> = self[scope].equivalences.iter().map(members).collect();
        let is_mixed = |program: &Self, set: &[SymbolId]| {
            set.iter().any(|&id| program[id].common.is_some()) && set.iter().any(|&id| program[id].common.is_none())
        };
        while let Some(set) = sets.iter().find(|set| is_mixed(self, set)) {
            let block = set.iter().find_map(|&id| self[id].common.clone());
            set.iter().for_each(|&id| self[id].common.clone_from(&block));
        }
    }

    fn common(&mut self, mut cursor: Cursor, scope: ScopeId) -> Option<()> {
        let mut block: Name = "//".into();
        while !cursor.is_done() {
            if cursor.eat("//") {
                block = "//".into();
            } else if cursor.eat("/") {
                block = format!("/{}/", cursor.name().filter(|_| cursor.eat("/"))?.text).into();
            } else if !cursor.eat(",") {
                let symbol = self.declare(scope, cursor.name()?);
                if let Some(inside) = cursor.group() {
                    self[symbol].dimensions = dimensions(inside)?;
                }
                self[symbol].common = Some(block.clone());
                self[scope].commons.entry(block.clone()).or_default().push(symbol);
            }
        }
        Some(())
    }
}
