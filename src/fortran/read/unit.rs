//! Follows program units, interfaces, types and scoping constructs through a file's statements.

use super::bindings::bindings;
use super::cursor;
use super::cursor::{Cursor, split};
use super::declaration::{binding_name, key};
use super::directive::Directive;
use super::expression::{parse, type_spec};
use super::names::Evidence;
use super::phrase::{Phrase, phrases};
use super::program::{Attribute, Name, Program, Record, RecordId, Role, Scope, ScopeId, ScopeKind, SymbolId, Use};
use super::tree::{Class, Expr, ExprKind, KindSpec, TypeSpec};
use crate::fortran::module_file::Names;
use crate::fortran::prescan::{Statement, Token, TokenKind, span_of};

/// Gives the statements of a module that another file defines, or says why it cannot, and the names in it.
pub type Modules<'a> = dyn FnMut(&str) -> (std::result::Result<Vec<Statement>, String>, Names) + 'a;

/// What the variables of an `iterator` modifier are renamed to. Every scope can see them.
pub const ITERATORS: [&str; 3] = ["offramp_first", "offramp_second", "offramp_third"];

pub(super) enum Open {
    Scope(ScopeId),
    /// Holds the generic name's symbol.
    Interface(Option<SymbolId>),
    Type(RecordId),
    Enum(Option<Expr>),
    /// Holds the associate name and selector of a `select type` or `select rank`.
    Select(Option<(Token, Expr)>),
}

/// Adds `statements` to `program`, and after them those of the modules that they use.
pub fn read(program: &mut Program, statements: Vec<Statement>, modules: &mut Modules) {
    let range = program.statements.len()..program.statements.len() + statements.len();
    let file = ScopeId(program.scopes.len());
    program.scopes.push(Scope::default());
    program.statements.extend(statements);
    program.scope_of.resize(range.end, file);
    program.is_specification.resize(range.end, true);
    if let Some(model) = program.statements.get(range.start).map(|first| first.tokens[0].clone()) {
        for name in ITERATORS {
            let symbol = program.declare(file, &model.with_name(name));
            program[symbol].ty = Some(TypeSpec::Intrinsic(Class::Integer, KindSpec::Bytes(8)));
        }
    }
    let mut reader = Reader { program, modules, file, open: Vec::new(), at: range.start };
    for at in range.clone() {
        reader.at = at;
        let statement = reader.program.statements[at].clone();
        reader.program.scope_of[at] = reader.scope();
        if statement.model.is_some() { reader.directive(&statement) } else { reader.statement(&statement.tokens) }
    }
    (file.0..program.scopes.len()).for_each(|scope| program.extend_commons(ScopeId(scope)));
    program.declare_implied(range.clone());
    for at in range {
        program.mark_declared(at);
        program.note_user_definitions(at);
    }
}

pub(super) struct Reader<'a, 'm> {
    pub(super) program: &'a mut Program,
    modules: &'a mut Modules<'m>,
    file: ScopeId,
    pub(super) open: Vec<Open>,
    at: usize,
}

impl Reader<'_, '_> {
    fn scope(&self) -> ScopeId {
        let scope = |open: &Open| if let Open::Scope(scope) = open { Some(*scope) } else { None };
        self.open.iter().rev().find_map(scope).unwrap_or(self.file)
    }

    pub(super) fn enter(&mut self, kind: ScopeKind, name: Option<&Token>) -> ScopeId {
        let scope = ScopeId(self.program.scopes.len());
        let (parent, statements) = (Some(self.scope()), self.at..self.at);
        self.program.scopes.push(Scope { kind, name: name.cloned(), parent, statements, ..Scope::default() });
        self.program.scope_of[self.at] = scope;
        self.open.push(Open::Scope(scope));
        scope
    }

    pub(super) fn leave(&mut self) {
        if let Some(Open::Scope(scope)) = self.open.pop() {
            self.end_body(scope);
            self.program[scope].statements.end = self.at + 1;
        }
    }

    fn end_body(&mut self, scope: ScopeId) {
        let body = &mut self.program[scope].body;
        if body.end == 0 {
            *body = if body.start == 0 { self.at } else { body.start }..self.at;
        }
    }

    pub(super) fn executable(&mut self) {
        let scope = self.unit();
        self.program.is_specification[self.at] = false;
        if self.program[scope].body.start == 0 {
            self.program[scope].body.start = self.at;
        }
    }

    /// The innermost scope. A main program needs no `program` statement.
    fn unit(&mut self) -> ScopeId {
        if self.open.is_empty() { self.enter(ScopeKind::Main, None) } else { self.scope() }
    }

    fn directive(&mut self, statement: &Statement) {
        if !Directive::of(statement).is_some_and(|read| read.is_ok_and(|directive| directive.is_specification())) {
            self.executable();
        }
    }

    fn statement(&mut self, tokens: &[Token]) {
        let (cursor, name) = Cursor::after_name(tokens);
        if let Some((target, _, value)) = cursor.assignment() {
            return self.statement_function(target, value).unwrap_or_else(|| self.executable());
        }
        if name.is_none() && self.ending(cursor) {
            return;
        }
        let is_read = match self.open.last() {
            Some(&Open::Type(record)) => self.in_type(cursor, record).is_some(),
            Some(Open::Enum(_)) => self.enumerators(cursor).is_some(),
            Some(&Open::Interface(generic)) => {
                self.procedure(cursor).or_else(|| self.specifics(cursor, generic)).is_some()
            }
            _ => {
                let unit = self.procedure(cursor).or_else(|| self.entry(cursor)).or_else(|| self.opening(cursor));
                unit.or_else(|| self.construct(cursor)).is_some()
            }
        };
        if !is_read {
            let scope = self.unit();
            if (name.is_some() || !self.program.specification(tokens, scope, None)) && cursor.peek() != "format" {
                self.executable();
            }
        }
    }

    fn ending(&mut self, mut cursor: Cursor) -> bool {
        let closers = "endsubroutine endfunction endprogram endmodule endsubmodule endprocedure endinterface endtype \
            endenum endselect endassociate endblockdata endblock";
        match cursor.eat_any(closers) {
            Some("endselect") => {
                if matches!(self.open.last(), Some(Open::Scope(_))) {
                    self.leave();
                }
                self.executable();
            }
            Some(_) => {}
            None if cursor.eat("end") && cursor.is_done() => drop(self.unit()),
            None => return false,
        }
        self.leave();
        true
    }

    /// prefix* (`subroutine` | `function`) name (`(` dummies `)`)? suffix*
    fn procedure(&mut self, mut cursor: Cursor) -> Option<()> {
        let outer = self.scope();
        let in_interface = matches!(self.open.last(), Some(Open::Interface(_)));
        (self.open.is_empty() || in_interface || self.program[outer].body.end != 0).then_some(())?;
        let (mut prefixes, mut ty) = (Vec::new(), None);
        let keyword = loop {
            match cursor.eat_any("subroutine function recursive pure impure elemental module non_recursive") {
                Some(keyword @ ("subroutine" | "function")) => break keyword,
                Some("module") if !in_interface && cursor.eat("procedure") => break "procedure",
                Some(prefix) => prefixes.push(prefix),
                None => ty = Some(type_spec(&mut cursor)?),
            }
        };
        let name = cursor.name()?;
        let dummies = split(cursor.group().unwrap_or_default(), ",");
        let suffixes = phrases(cursor).ok()?;
        if let Some(&Open::Interface(Some(generic))) = self.open.last()
            && let Role::Generic(specifics) = &mut self.program[generic].role
        {
            specifics.push(name.text.clone());
        }
        let scope = self.enter(if in_interface { ScopeKind::Interface } else { ScopeKind::Procedure }, Some(name));
        self.name_procedure(name, scope, outer);
        let program = &mut *self.program;
        program[scope].is_separate = keyword == "procedure" || prefixes.contains(&"module");
        program[scope].is_elemental = prefixes.contains(&"elemental");
        program[scope].is_recursive = prefixes.contains(&"recursive");
        program[scope].is_pure =
            (program[scope].is_elemental || prefixes.contains(&"pure")) && !prefixes.contains(&"impure");
        for dummy in dummies.into_iter().filter_map(<[Token]>::first) {
            let symbol = program.declare(scope, dummy);
            program[symbol].attributes.push(Attribute::Dummy);
            program[scope].dummies.push(symbol);
        }
        let suffix = |wanted: &str| suffixes.iter().find(|suffix| &*suffix.name == wanted).map(Phrase::tokens);
        program[scope].binding =
            suffix("bind").map(|inside| binding_name(inside).unwrap_or_else(|| name.text.to_string()));
        match keyword {
            "function" => {
                let result = program.declare(scope, suffix("result").and_then(<[Token]>::first).unwrap_or(name));
                (program[result].ty, program[scope].result) = (ty, Some(result));
            }
            "procedure" => self.adopt_interface(name, scope, outer),
            _ => {}
        }
        Some(())
    }

    /// `entry` name (`(` dummies `)`)? suffix*. Device code cannot call it, but may run through it.
    fn entry(&mut self, mut cursor: Cursor) -> Option<()> {
        let (whole, scope) = (span_of(Some(cursor.rest).filter(|rest| !rest.is_empty())?), self.scope());
        let name = cursor.eat("entry").then(|| cursor.name())??;
        let program = &mut *self.program;
        program[scope].has_entries = true;
        for dummy in split(cursor.group().unwrap_or_default(), ",").into_iter().filter_map(<[Token]>::first) {
            let symbol = program.declare(scope, dummy);
            program[symbol].attributes.push(Attribute::Dummy);
        }
        if let Some(first) = program[scope].result {
            let suffixes = phrases(cursor).unwrap_or_default();
            let result = suffixes.iter().find(|suffix| &*suffix.name == "result").and_then(|own| own.tokens().first());
            for symbol in [first, program.declare(scope, result.unwrap_or(name))] {
                program[symbol].attributes.push(Attribute::Equivalenced);
            }
        }
        if let Some(module) = program[scope].parent.filter(|&parent| parent != self.file) {
            let symbol = program.declare(module, name);
            program[symbol].role = Role::Unreadable(whole);
        }
        Some(())
    }

    /// A procedure may share its name with a generic one, so it is also listed as `specific name`.
    fn name_procedure(&mut self, name: &Token, scope: ScopeId, outer: ScopeId) {
        if outer == self.file {
            self.program.externals.insert(name.text.clone(), scope);
        }
        let symbol = self.program.add_symbol(outer, name, Role::Procedure(scope));
        let known = self.program[outer].names.get(&name.text).map(|&known| &self.program[known]);
        let is_dummy = known.is_some_and(|known| known.has(Attribute::Dummy));
        let is_generic = known.is_some_and(|known| matches!(known.role, Role::Generic(_)));
        if is_dummy {
            let dummy = self.program.declare(outer, name);
            self.program[dummy].interface = Some(scope);
            self.program[dummy].attributes.push(Attribute::External);
        }
        let key = if is_generic { format!("specific {}", name.text).into() } else { name.text.clone() };
        if outer != self.file && !is_dummy {
            self.program[outer].names.insert(key, symbol);
        }
    }

    /// The body of `module procedure` takes its dummies from the interface in its parent module.
    fn adopt_interface(&mut self, name: &Token, scope: ScopeId, outer: ScopeId) {
        let interface = |symbol: SymbolId| match self.program[symbol].role {
            Role::Procedure(other) if self.program[other].kind == ScopeKind::Interface => Some(other),
            _ => None,
        };
        if let Some(interface) = self.program.lookup_all(outer, &name.text).into_iter().find_map(interface) {
            self.program[scope].names = self.program[interface].names.clone();
            self.program[scope].dummies = self.program[interface].dummies.clone();
            self.program[scope].result = self.program[interface].result;
        }
    }

    fn specifics(&mut self, mut cursor: Cursor, generic: Option<SymbolId>) -> Option<()> {
        cursor.eat_any("moduleprocedure procedure")?;
        cursor.eat("::");
        if let Role::Generic(specifics) = &mut self.program[generic?].role {
            specifics.extend(split(cursor.rest, ",").into_iter().map(key));
        }
        Some(())
    }

    fn opening(&mut self, mut cursor: Cursor) -> Option<()> {
        match cursor.eat_any("program blockdata module submodule contains use abstractinterface interface enum type")? {
            "program" => drop(self.enter(ScopeKind::Main, cursor.name())),
            "blockdata" => drop(self.enter(ScopeKind::Procedure, None)),
            "module" => {
                let name = cursor.name()?;
                let scope = self.enter(ScopeKind::Module, Some(name));
                self.program.modules.insert(name.text.clone(), Ok(scope));
            }
            "submodule" => {
                let path = cursor.group()?;
                let ancestor = path.first()?.text.clone();
                self.load(&ancestor);
                let is_parent = |scope: &Scope| {
                    let is_named =
                        scope.name.as_ref().zip(path.get(2)).is_some_and(|(own, name)| own.text == name.text);
                    scope.kind == ScopeKind::Module && is_named
                };
                let parent = self.program.scopes.iter().rposition(is_parent).map(ScopeId);
                let scope = self.enter(ScopeKind::Module, cursor.name());
                match parent.or(self.program.modules[&ancestor].clone().ok()) {
                    Some(parent) => self.program[scope].parent = Some(parent),
                    None => self.program[scope].uses.push(Use { module: ancestor, is_only: false, names: Vec::new() }),
                }
            }
            "contains" => {
                let scope = self.unit();
                self.end_body(scope);
            }
            "use" => self.use_statement(cursor)?,
            "enum" => {
                self.unit();
                self.open.push(Open::Enum(None));
            }
            "type" => self.type_definition(cursor)?,
            _ => self.interface(cursor),
        }
        Some(())
    }

    fn interface(&mut self, cursor: Cursor) {
        let scope = self.unit();
        let generic = cursor.rest.first().map(|first| {
            let symbol = self.program.declare(scope, &Token { text: key(cursor.rest), ..first.clone() });
            if !matches!(self.program[symbol].role, Role::Generic(_)) {
                self.program[symbol].role = Role::Generic(Vec::new());
            }
            symbol
        });
        self.open.push(Open::Interface(generic));
    }

    fn load(&mut self, module: &Name) {
        if self.program.modules.contains_key(module) {
            return;
        }
        self.program.modules.insert(module.clone(), Err("whose summary does not define it".into()));
        let (statements, names) = (self.modules)(module);
        self.program.module_names.insert(module.clone(), names);
        match statements {
            Ok(statements) => read(self.program, statements, self.modules),
            Err(reason) => drop(self.program.modules.insert(module.clone(), Err(reason))),
        }
    }

    /// `use` (`,` nature)? `::`? name (`,` (`only` `:`)? names)?
    fn use_statement(&mut self, mut cursor: Cursor) -> Option<()> {
        if cursor.eat(",") {
            cursor.name();
        }
        cursor.eat("::");
        let module = cursor.name()?.text.clone();
        cursor.eat(",");
        let is_only = cursor.eat("only:");
        let pair = |entry: &[Token]| {
            let sides = split(entry, "=>");
            Some((key(sides.first()?), key(sides.last()?)))
        };
        let names = split(cursor.rest, ",").into_iter().filter_map(pair).collect();
        let scope = self.unit();
        self.load(&module);
        self.program[scope].uses.push(Use { module, is_only, names });
        Some(())
    }

    fn type_definition(&mut self, mut cursor: Cursor) -> Option<()> {
        let colons = cursor::find(cursor.rest, "::").filter(|_| cursor.peek() != "(");
        let attributes = phrases(Cursor::new(&cursor.rest[..colons.unwrap_or(0)])).ok()?;
        cursor.rest = &cursor.rest[colons.map_or(0, |at| at + 1)..];
        let name = cursor.name().filter(|name| &*name.text != "is" || cursor.is_done())?;
        let (scope, record) = (self.unit(), RecordId(self.program.records.len()));
        let mut components = Vec::new();
        for attribute in &attributes {
            match (&*attribute.name, attribute.tokens()) {
                ("extends", [parent]) => {
                    components.push(self.program.add_symbol(scope, parent, Role::Entity));
                    self.program[components[0]].ty =
                        Some(TypeSpec::Derived { name: parent.clone(), is_polymorphic: false });
                }
                (word @ ("public" | "private"), _) => {
                    self.program[scope].is_public.insert(name.text.clone(), word == "public");
                }
                _ => {}
            }
        }
        let (is_extended, unreadable_at) =
            (!components.is_empty(), cursor.rest.first().map(|parameters| parameters.span));
        let (bindings, has_procedures) = (Vec::new(), false);
        self.program.records.push(Record {
            name: name.clone(),
            scope,
            components,
            is_extended,
            bindings,
            has_procedures,
            unreadable_at,
        });
        let symbol = self.program.add_symbol(scope, name, Role::Type(record));
        self.program[scope].names.insert(format!("type {}", name.text).into(), symbol);
        self.open.push(Open::Type(record));
        Some(())
    }

    fn in_type(&mut self, mut cursor: Cursor, record: RecordId) -> Option<()> {
        if cursor.eat("contains") {
            self.program[record].has_procedures = true;
        } else if self.program[record].has_procedures {
            self.program[record].bindings.extend(bindings(cursor).unwrap_or_default());
        } else {
            let scope = self.scope();
            self.program.specification(cursor.rest, scope, Some(record));
        }
        Some(())
    }

    fn enumerators(&mut self, mut cursor: Cursor) -> Option<()> {
        cursor.eat("enumerator").then(|| cursor.eat("::"))?;
        let scope = self.scope();
        for entry in split(cursor.rest, ",") {
            let Some(Open::Enum(previous)) = self.open.last_mut() else { return None };
            let name = entry.first()?;
            let number = |text: &str| {
                let token =
                    Token { kind: TokenKind::Literal, text: text.into(), spelling: text.into(), ..name.clone() };
                Expr::new(ExprKind::Literal(token), name.span)
            };
            let value = match (entry.get(2..), previous.replace(parse(&entry[..1], name.span).ok()?)) {
                (Some(given), _) => parse(given, name.span).ok(),
                (None, Some(previous)) => {
                    Some(Expr::new(ExprKind::Binary("+".into(), previous, number("1")), name.span))
                }
                (None, None) => Some(number("0")),
            };
            let symbol = self.program.declare(scope, name);
            let symbol = &mut self.program[symbol];
            (symbol.ty, symbol.initializer) = (Some(TypeSpec::Intrinsic(Class::Integer, KindSpec::Bytes(4))), value);
            symbol.attributes.push(Attribute::Parameter);
        }
        Some(())
    }

    /// name(dummies) = value, before any executable statement, where the name is no array.
    fn statement_function(&mut self, target: &[Token], value: &[Token]) -> Option<()> {
        let (scope, mut cursor) = (self.unit(), Cursor::new(target));
        let (name, dummies) = (cursor.name()?, split(cursor.group()?, ","));
        let is_scalar = |symbol: SymbolId| {
            let symbol = &self.program[symbol];
            symbol.dimensions.is_empty() && matches!(symbol.role, Role::Entity)
        };
        let is_function = match self.program.lookup(scope, &name.text) {
            Some(symbol) => is_scalar(symbol),
            None => self.program.unknown_origin(scope, &name.text, Evidence::Possible).is_none(),
        };
        let are_names = dummies.iter().all(|dummy| matches!(dummy, [only] if only.kind == TokenKind::Name));
        let may_declare = self.program[scope].body.start == 0 && self.program[scope].kind != ScopeKind::Construct;
        (is_function && are_names && may_declare && cursor.is_done()).then_some(())?;
        let symbol = self.program.declare(scope, name);
        let role =
            parse(value, name.span).map(|value| Role::StatementFunction(dummies.into_iter().map(key).collect(), value));
        self.program[symbol].role = role.unwrap_or(Role::Unreadable(span_of(target)));
        Some(())
    }
}
