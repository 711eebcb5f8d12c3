//! The types that a kernel's name is made of. nvcc spells that name at file scope, so each must have one there.

use std::collections::{BTreeSet, HashSet};

use super::planner::Planner;
use crate::preprocess::{TokenId, TokenRange};
use crate::syntax::{FunctionId, FunctionKind, Program, RecordId, ScopeKind, SymbolId, SymbolKind, TypeKind};

/// A declaration in a class that is made public, and the access that holds again after it.
pub struct Exposed {
    pub declaration: TokenRange,
    pub access: &'static str,
}

impl Planner<'_> {
    /// A region's symbol holds the arguments of the templates around it.
    pub(super) fn name_template_arguments(&mut self) {
        let (program, Some(sites)) = (self.program, self.analysis.sites) else { return };
        let is_argument = |&id: &FunctionId| {
            let is_hosts = program[id].kind == FunctionKind::Lambda && !sites.reached.functions.contains(&id);
            is_hosts && self.survey.is_some_and(|survey| survey.is_template_argument(program, id))
        };
        self.plan.host_lambdas = program.function_ids().filter(is_argument).collect();
        let instances = program.regions().flat_map(|(index, _)| sites.instances_at(program.directives[index].token));
        let lambdas = self.plan.closures.iter().flat_map(|closure| sites.instances_of(closure.lambda));
        let names: HashSet<_> = instances.chain(lambdas).flat_map(|&id| identifiers(&sites.graph[id].symbol)).collect();
        let is_argument = |&id: &SymbolId| {
            let is_tag =
                matches!(program.text(program[id].token.saturating_sub(1)), "struct" | "class" | "union" | "enum");
            program[id].kind == SymbolKind::Type && is_tag && names.contains(&*program[id].name)
        };
        for id in (0..program.symbols.len()).map(SymbolId).filter(is_argument) {
            match (&program[program[id].scope].kind, &*program[id].ty.kind) {
                (&ScopeKind::Record(class), _) => self.plan.exposed.extend(exposed(program, class, id)),
                (ScopeKind::Block, &TypeKind::Record(record)) => {
                    self.plan.local_classes.extend(self.host_function(record).map(|function| (record, function)))
                }
                _ => {}
            }
        }
    }

    /// The function that a class is local to, unless that is device code.
    fn host_function(&self, record: RecordId) -> Option<FunctionId> {
        let (program, range) = (self.program, self.program[record].definition?);
        let function = FunctionId(program.functions.iter().rposition(|function| {
            function.range.encloses(range) && function.body.is_some_and(|body| program[body].range.encloses(range))
        })?);
        let is_in_region = || program.regions().any(|(_, stmt)| program[stmt].range.encloses(range));
        (!self.reachable.functions.contains_key(&function) && !is_in_region()).then_some(function)
    }
}

/// Each length in a symbol is followed by an identifier. A number may end the identifier before it, so all are tried.
fn identifiers(symbol: &str) -> impl Iterator<Item = &str> {
    symbol.match_indices(|c: char| matches!(c, '1'..='9')).filter_map(|(at, _)| {
        let digits = symbol[at..].find(|c: char| !c.is_ascii_digit())?;
        symbol[at + digits..].get(..symbol[at..at + digits].parse().ok()?)
    })
}

/// The declarations of a member type that are not public.
fn exposed(program: &Program, class: RecordId, member: SymbolId) -> Vec<Exposed> {
    let Some(whole) = program[class].definition else { return Vec::new() };
    let mut access = if program.text(program[class].keyword) == "class" { "private" } else { "public" };
    let (mut depth, mut start, mut found) = (0, whole.start, BTreeSet::<(TokenId, &str)>::new());
    let mut ends = Vec::new();
    for token in whole.ids() {
        match program.text(token) {
            "{" | "}" => depth += if program.text(token) == "{" { 1 } else { -1 },
            _ if depth != 1 => continue,
            ":" => {
                access = ["public", "protected", "private"]
                    .into_iter()
                    .find(|&word| word == program.text(token - 1))
                    .inspect(|_| start = token + 1)
                    .unwrap_or(access)
            }
            ";" => ends.push(token),
            "struct" | "class" | "union" | "enum"
                if program.references[token + 1] == Some(member)
                    && matches!(program.text(token + 2), "{" | ":" | ";" | "final" | "<") =>
            {
                found.extend(
                    (access != "public" && !program.has_word(TokenRange::new(start, token), "friend"))
                        .then_some((start, access)),
                )
            }
            _ => {}
        }
        if depth == 1
            && (matches!(program.text(token), ";" | "}") || (program.text(token) == "{" && start == whole.start))
        {
            start = token + 1;
        }
    }
    let with_end = |(start, access)| {
        Some(Exposed { declaration: TokenRange::new(start, ends.iter().find(|&&end| end > start)? + 1), access })
    };
    found.into_iter().filter_map(with_end).collect()
}
