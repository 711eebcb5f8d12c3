//! Functions and lambdas.

use super::declarator::Declarator;
use super::names::Name;
use super::reader::{DeferredBody, Reader};
use super::specifiers::Specifiers;
use crate::preprocess::{TokenId, TokenRange};
use crate::syntax::{
    ExprId, ExprKind, Function, FunctionId, FunctionKind, Number, Parameter, ScopeId, ScopeKind, SymbolId, SymbolKind,
    Type, TypeKind,
};

impl Reader<'_> {
    /// Declares a function whose declarator has been read.
    pub(super) fn function(&mut self, specifiers: &Specifiers, read: Declarator, body: Option<TokenId>) -> Option<()> {
        let (name, ty, signature) = (read.name?, read.ty, read.signature?);
        let TypeKind::Function(result, _) = &*ty.kind else { return None };
        let home = self.home(&name, specifiers.is_friend);
        let record = if let ScopeKind::Record(record) = self.program[home].kind { Some(record) } else { None };
        let kind = match &specifiers.ty {
            _ if &*name.text == "operator" => FunctionKind::Conversion,
            _ if name.text.starts_with('~') => FunctionKind::Destructor,
            None if record.is_some() => FunctionKind::Constructor,
            _ => FunctionKind::Plain,
        };
        let mut traits = specifiers.traits;
        traits.is_const = signature.is_const;
        traits.is_virtual |= signature.is_virtual;
        traits.is_inline |= specifiers.is_constexpr || (body.is_some() && self.current_record().is_some());
        if self.eat("=") {
            traits.is_generated = self.peek() != "0";
            self.at += 1;
        }
        let id = FunctionId(self.program.functions.len());
        self.program.functions.push(Function {
            name: name.text.clone(),
            kind,
            name_token: name.last,
            name_start: name.range.start,
            range: TokenRange::new(specifiers.start, if body.is_some() { self.end } else { self.at }),
            result: if specifiers.ty.is_some() { result.clone() } else { Type::unknown() },
            parameters: signature.parameters,
            variadic: signature.variadic,
            member_initializers: Vec::new(),
            body: None,
            record,
            enclosing: None,
            scope: signature.scope,
            home,
            traits,
        });
        if let Some(record) = record {
            self.program.records[record.0].methods.push(id);
        }
        if kind != FunctionKind::Constructor {
            self.add_overload(home, &name, id, ty);
        }
        if let Some(open) = body {
            self.deferred.push(DeferredBody { function: id, range: TokenRange::new(self.at, self.end), open });
            self.at = self.end;
            if self.open_records == 0 {
                self.read_deferred_bodies();
            }
        }
        Some(())
    }

    fn home(&self, name: &Name, is_friend: bool) -> ScopeId {
        let belongs = |&scope: &ScopeId| match self.program[scope].kind {
            ScopeKind::Namespace(_) => true,
            ScopeKind::Record(_) => !is_friend,
            _ => false,
        };
        name.owner.or_else(|| self.program.scopes_from(self.scope).find(belongs)).unwrap_or(ScopeId(0))
    }

    fn add_overload(&mut self, home: ScopeId, name: &Name, function: FunctionId, ty: Type) {
        self.note_template(name.last);
        let is_function = |&symbol: &SymbolId| matches!(self.program[symbol].kind, SymbolKind::Functions(_));
        let symbol = self.program[home].names.get(&name.text).copied().filter(is_function).unwrap_or_else(|| {
            let symbol = self.add_symbol(home, name.last, SymbolKind::Functions(Vec::new()), ty);
            self.program.symbols[symbol.0].name = name.text.clone();
            self.program.scopes[home.0].names.insert(name.text.clone(), symbol);
            symbol
        });
        self.program.references[name.last] = Some(symbol);
        if let SymbolKind::Functions(overloads) = &mut self.program.symbols[symbol.0].kind {
            overloads.push(function);
        }
    }

    pub(super) fn read_deferred_bodies(&mut self) {
        for body in std::mem::take(&mut self.deferred) {
            self.within(body.range, |reader| reader.function_body(body.function, body.open));
        }
    }

    /// The declarations between the parameters' names and the body. The names were read as if they were types.
    fn knr_parameters(&mut self, id: FunctionId) -> Option<()> {
        while !self.is_done() {
            self.declaration(None, false)?;
        }
        for index in 0..self.program[id].parameters.len() {
            let name = self.program[id].parameters[index].range.start;
            let declared = self.program[self.scope].names.get(self.word(name)).copied();
            let symbol =
                declared.unwrap_or_else(|| self.declare(self.scope, name, SymbolKind::Parameter, Number::INT.into()));
            let variable = &mut self.program.symbols[symbol.0];
            variable.kind = SymbolKind::Parameter;
            if variable.ty.is_array() {
                variable.ty = variable.ty.decayed();
            }
            let (ty, range) = (variable.ty.clone(), TokenRange::new(name, name));
            self.program.functions[id.0].parameters[index] =
                Parameter { symbol: Some(symbol), ty, range, default: None };
        }
        Some(())
    }

    fn function_body(&mut self, id: FunctionId, open: TokenId) -> Option<()> {
        let outer = self.function.replace(id);
        let body = self.in_scope(self.program[id].scope, |reader| {
            let (start, is_try) = (reader.at, reader.is_cxx() && reader.eat("try"));
            if !reader.is_cxx() && reader.at < open {
                reader.within(TokenRange::new(reader.at, open), |reader| reader.knr_parameters(id));
            } else if reader.eat(":") {
                let range = TokenRange::new(reader.at, open);
                let initializers = reader.within(range, Self::member_initializers);
                reader.program.functions[id.0].member_initializers =
                    initializers.unwrap_or_else(|| vec![reader.unread(range)]);
            }
            reader.at = open;
            if is_try { reader.handled_block().map(|kind| reader.add_stmt(start, kind)) } else { reader.block() }
        });
        self.function = outer;
        self.program.functions[id.0].body = Some(body?);
        Some(())
    }

    fn member_initializers(&mut self) -> Option<Vec<ExprId>> {
        let mut initializers = Vec::new();
        while !self.is_done() {
            let start = self.at;
            let ty = self.name()?.symbol.map_or_else(Type::unknown, |symbol| self.program[symbol].ty.clone());
            let arguments = self.arguments(if self.peek() == "{" { "{" } else { "(" })?;
            initializers.push(self.add_expr(start, ExprKind::Construct(ty, arguments)));
            self.eat("...");
            self.eat(",");
        }
        Some(initializers)
    }

    /// `[` captures `]` (`(` parameters `)`)? trailers `{` body `}`
    pub(super) fn lambda(&mut self) -> Option<ExprKind> {
        let start = self.at;
        let captures = self.group("[")?;
        let mut around = self.scope;
        if self.peek() == "<" {
            around = self.new_scope(ScopeKind::Template(Vec::new()));
            self.in_scope(around, Self::template_head)?;
        }
        let scope = self.in_scope(around, |reader| reader.new_scope(ScopeKind::Block));
        let captured = self.within(captures, |reader| reader.captures(scope))?;
        let (signature, result) = self.in_scope(scope, |reader| {
            reader.skip_attributes();
            let inside = reader.group("(").unwrap_or_default();
            let mut signature = reader.within(inside, Self::parameters)?;
            let result = reader.function_trailers(&mut signature)?;
            Some((signature, result))
        })?;
        let id = FunctionId(self.program.functions.len());
        let open = (self.peek() == "{").then_some(self.at)?;
        let outer = self.function.map(|outer| &self.program[outer]);
        let lambda = Function {
            name: outer.map_or_else(|| "lambda".into(), |outer| outer.name.clone()),
            kind: FunctionKind::Lambda,
            name_token: start,
            name_start: start,
            range: TokenRange::new(start, self.after_group(open)),
            result: result.unwrap_or_else(Type::unknown),
            parameters: signature.parameters,
            variadic: signature.variadic,
            member_initializers: captured,
            body: None,
            record: outer.and_then(|outer| outer.record),
            enclosing: self.function,
            scope,
            home: self.scope,
            traits: outer.map(|outer| outer.traits).unwrap_or_default(),
        };
        self.program.functions.push(lambda);
        self.function_body(id, open)?;
        Some(ExprKind::Lambda(id))
    }

    /// Returns what the list names or computes, and declares in `scope` what it introduces.
    fn captures(&mut self, scope: ScopeId) -> Option<Vec<ExprId>> {
        let mut captured = Vec::new();
        while !self.is_done() {
            if !self.starts_name() {
                self.at += 1;
            } else if matches!(self.ahead(1), "=" | "(" | "{") {
                let name = self.identifier()?;
                let value = if self.eat("=") { self.initializer()? } else { *self.arguments(self.peek())?.first()? };
                let ty = self.program.type_of(value);
                let ty = if self.word(name - 1) == "&" { ty.reference_to() } else { ty.decayed() };
                self.declare(scope, name, SymbolKind::Local, Type { deduced: true, ..ty });
                captured.push(value);
            } else {
                captured.push(self.primary()?);
            }
        }
        Some(captured)
    }
}
