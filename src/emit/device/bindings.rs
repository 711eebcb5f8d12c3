//! Keeps `__func__`, `decltype`, `typeof` and unqualified names bound as in the source, once code moves into a kernel.

use std::collections::BTreeSet;

use super::from_c;
use super::writer::DeviceWriter;
use crate::plan::{CaptureMode, Closure};
use crate::preprocess::{TokenId, TokenRange};
use crate::source::quote;
use crate::syntax::{FunctionKind, Node, ScopeKind, SymbolId};

impl DeviceWriter<'_> {
    /// `roots` hold all the code that will be quoted.
    pub fn preserve_bindings(&mut self, roots: &[Node]) {
        let program = self.program;
        let ranges: Vec<_> = roots.iter().map(|&root| program.range(root)).collect();
        let is_in_struct = !self.emitter.is_c() && (self.is_kernel || self.closure().is_some());
        let is_free = |&symbol: &SymbolId| {
            !program[symbol].is_variable() && matches!(program[program[symbol].scope].kind, ScopeKind::Namespace(_))
        };
        for token in ranges.iter().flat_map(|range| range.ids()) {
            let change = match program.text(token) {
                "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__" => {
                    self.function_name(token).map(|name| (TokenRange::single(token), name))
                }
                "decltype" if !self.emitter.is_c() => {
                    let ty = self.operand_of_decltype(token).and_then(|symbol| self.declared_type(symbol, &ranges));
                    ty.map(|ty| (TokenRange::new(token, token + 4), ty))
                }
                "typeof" | "__typeof" | "__typeof__" if self.emitter.is_c() => {
                    let operand = program.type_operands.get(&(token + 2)).copied();
                    operand.and_then(|operand| Some((program[operand].range, from_c::promoted(self, operand)?)))
                }
                // The structs that hold device code have members of these names.
                "run" | "with" | "apply" | "initial" if is_in_struct => {
                    let symbol = program.references[token].filter(is_free);
                    let name = symbol.and_then(|symbol| self.fully_qualified(token, symbol));
                    name.map(|name| (TokenRange::single(token), name))
                }
                _ => None,
            };
            change.into_iter().for_each(|(range, text)| self.text.replace(range, text));
        }
        self.qualify_reductions();
    }

    fn function_name(&self, token: TokenId) -> Option<String> {
        let (program, function) = (self.program, &self.program[self.function]);
        let around = program.functions.iter().filter(|function| function.range.contains(token));
        let is_own = around.map(|function| function.range.start).max() == Some(function.range.start);
        if !is_own || !(self.is_kernel || self.emitter.is_c()) {
            return None;
        }
        let is_pretty = program.text(token) == "__PRETTY_FUNCTION__" && !self.emitter.is_c();
        if !is_pretty && function.kind != FunctionKind::Conversion {
            return Some(quote(if function.kind == FunctionKind::Lambda { "operator()" } else { &function.name }));
        }
        if (token - 2..token).any(|before| program.text(before) == "sizeof") {
            self.emitter.refuse(TokenRange::single(token), "a region cannot take the size of this function's name");
        }
        Some(self.function_names[usize::from(is_pretty)].get())
    }

    /// The `x` of `decltype(x)`, or of `decltype(auto) y = x;`.
    fn operand_of_decltype(&self, keyword: TokenId) -> Option<SymbolId> {
        let program = self.program;
        let word = |offset: usize| program.unit.tokens.get(keyword + offset).map_or("", |token| &token.text);
        let name = match (word(2), word(3), word(5), word(7)) {
            ("auto", ")", "=", ";") | ("auto", ")", "(", ")") | ("auto", ")", "{", "}") => keyword + 6,
            (_, ")", ..) => keyword + 2,
            _ => return None,
        };
        program.references[name].filter(|&symbol| program[symbol].is_variable())
    }

    /// The type that the user declared a variable with, where a reference or a copy may stand in for it.
    fn declared_type(&self, symbol: SymbolId, quoted: &[TokenRange]) -> Option<String> {
        let (program, variable, name) = (self.program, &self.program[symbol], self.emitter.name(symbol));
        if program.is_variably_modified(&variable.ty) {
            return None;
        }
        if self.is_kernel && !quoted.iter().any(|range| range.contains(variable.token)) {
            return Some(self.types.exactly(symbol));
        }
        let captured =
            self.closure().and_then(|closure| closure.captures.iter().find(|captured| captured.symbol == symbol));
        let has_moved = self.body.variables.iter().any(|own| own.path.symbol == Some(symbol));
        // Only the compiler knows whether a variable of any other type is a reference.
        let is_object = !variable.ty.is_reference() && (!variable.ty.is_unknown() || has_moved || captured.is_some());
        Some(match captured.map(|captured| captured.mode) {
            _ if !is_object => format!("decltype({name})"),
            Some(CaptureMode::Copy) if !variable.ty.is_constant() => format!("offramp::Plain<decltype({name})>"),
            _ => format!("offramp::Object<decltype({name})>"),
        })
    }

    /// A `declare reduction` is written out where it is used, and must still find the names of its own namespace.
    fn qualify_reductions(&mut self) {
        let program = self.program;
        let declared = self.body.declared_reductions().filter(|_| !self.emitter.is_c());
        let exprs: BTreeSet<_> = declared.flat_map(|index| program.clause_exprs_of(index)).collect();
        let place = program.directives_in(self.types.inside.unwrap_or(program[self.function].range)).start;
        for (token, symbol) in exprs.into_iter().flat_map(|expr| program.mentions(program[expr].range)) {
            if !program.resolves_the_same_at(TokenRange::single(token), place)
                && let Some(name) = self.fully_qualified(token, symbol)
            {
                self.text.replace(TokenRange::single(token), name);
            }
        }
    }

    /// An unqualified name of a namespace or a class, spelt so that nothing can hide it.
    fn fully_qualified(&self, token: TokenId, symbol: SymbolId) -> Option<String> {
        let (program, scope) = (self.program, self.program[symbol].scope);
        let is_qualified = matches!(program.text(token - 1), "::" | "." | "->");
        let has_path = matches!(program[scope].kind, ScopeKind::Namespace(_) | ScopeKind::Record(_));
        (has_path && !is_qualified).then(|| format!("::{}{}", program.qualifier(scope), self.emitter.name(symbol)))
    }

    fn closure(&self) -> Option<&Closure> {
        self.emitter.plan.closures.iter().find(|closure| closure.lambda == self.function && !self.is_kernel)
    }
}
