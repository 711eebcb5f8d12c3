//! Which variant of a directive or a function its context selects.

use super::{Analysis, lambda_of};
use crate::directive::{Argument, ClauseKind, Construct, Context, Directive, Tag, Undecided};
use crate::preprocess::{TokenId, TokenRange};
use crate::syntax::{FunctionId, Program, ScopeId, Symbol, SymbolId};

impl Analysis<'_> {
    /// `in_device_function` says that the code is being compiled for the device even if no construct holds it.
    pub fn context_at(&self, token: TokenId, in_device_function: bool) -> Context {
        let program = self.program;
        let around =
            program.directives_in(TokenRange::new(0, token)).filter(|&index| program.directive_holds(index, token));
        let constructs = around.flat_map(|index| program.directives[index].constructs.clone()).collect();
        Context::new(constructs, in_device_function, program.unit.is_for_amd)
    }

    /// The name of the function that device code calls where it says `name`, if that is another.
    pub fn variant_for(&self, name: TokenId) -> Result<Option<TokenId>, Undecided> {
        self.variant_on(true, name)
    }

    /// The same in a region's host version.
    pub fn variant_on_host(&self, name: TokenId) -> Option<TokenId> {
        self.variant_on(false, name).ok()?
    }

    fn variant_on(&self, is_gpu: bool, name: TokenId) -> Result<Option<TokenId>, Undecided> {
        let program = self.program;
        let Some(directives) = self.variants.get(program.text(name)) else { return Ok(None) };
        let mut candidates = Vec::new();
        for directive in directives.iter().map(|&index| &program.directives[index]) {
            if !directive.problems.is_empty() {
                return Err(Undecided(directive.words));
            }
            for kind in directive.kinds() {
                match (kind, &directive.argument) {
                    (&ClauseKind::DeviceName(bound), _) if is_gpu => return Ok(Some(bound)),
                    (ClauseKind::Context { selector: Some(selector), .. }, Argument::Name(variant)) => {
                        candidates.push((&selector[..], variant.end - 1))
                    }
                    _ => {}
                }
            }
        }
        let context = self.context_at(name, true);
        let context = if is_gpu { context } else { context.on_host() };
        context.best(candidates.into_iter(), |range| program.clause_value(range))
    }

    /// The variable that holds a lambda, if a variant's name stands for one.
    pub fn lambda_named(&self, name: TokenId) -> Option<(SymbolId, FunctionId)> {
        let symbol = self.symbol_named(name)?;
        Some((symbol, lambda_of(self.program, symbol)?))
    }

    fn symbol_named(&self, name: TokenId) -> Option<SymbolId> {
        let program = self.program;
        program.references[name].or_else(|| program.lookup(ScopeId(0), program.text(name).trim_matches('"')))
    }

    /// The functions that a variant's name, or its string, stands for.
    pub fn functions_named(&self, name: TokenId) -> Vec<FunctionId> {
        self.symbol_named(name).map_or(Vec::new(), |symbol| self.program.overloads(symbol).to_vec())
    }
}

/// The name of the function that a directive offers a variant for.
pub fn base_of<'p>(program: &'p Program, directive: &Directive) -> Option<&'p str> {
    let is_bound = directive.has_clause(Tag::DeviceName);
    match directive.argument {
        Argument::Name(name) if is_bound => Some(program.text(name.end - 1)),
        _ if is_bound || directive.has(Construct::DeclareVariant) => {
            let following = program.functions.iter().filter(|function| function.name_token > directive.token);
            let next = following.min_by_key(|function| function.name_token)?;
            let holds_next = |symbol: &&Symbol| symbol.declarator.contains(next.name_token) && symbol.is_variable();
            Some(program.symbols.iter().find(holds_next).map_or(&next.name, |variable| &variable.name))
        }
        _ => None,
    }
}
