//! Moves a diagnostic out of a module's summary, which the user has never seen, to the statement that needs the
//! declaration.

use std::collections::{HashMap, HashSet};

use super::read::{Program, Role, ScopeKind, SymbolId};
use crate::diagnostic::Diagnostic;
use crate::source::{FileId, Span};

/// Of a statement that is quoted in a message.
const LONGEST_QUOTE: usize = 100;

/// A fault in a declaration of another file's module.
#[derive(Clone, PartialEq)]
pub struct ModuleFault {
    pub module: String,
    /// It is the same in every file that meets the fault.
    pub message: String,
}

#[derive(Default)]
pub struct Blame {
    /// The module of each summary that was read.
    pub summaries: HashMap<FileId, String>,
    /// The file's statements, with those first that are likeliest to have needed a faulty declaration.
    pub suspects: Vec<usize>,
}

impl Blame {
    /// Gives the faults of the diagnostics that it has moved.
    pub fn move_out_of_summaries(&self, program: &Program, diagnostics: &mut [Diagnostic]) -> Vec<ModuleFault> {
        let (mut faults, mut starts) = (Vec::new(), None);
        for found in diagnostics {
            found.labels.retain(|(span, _)| !self.summaries.contains_key(&span.file));
            if found.fix.iter().any(|(span, _)| self.summaries.contains_key(&span.file)) {
                found.fix.clear();
            }
            let Some(module) = self.summaries.get(&found.span.file) else { continue };
            let graph = starts.get_or_insert_with(|| Declarations::new(program));
            let Some(faulty) = graph.statement_at(found.span) else { continue };
            let mut quote = program.statements[faulty].text();
            if let Some((end, _)) = quote.char_indices().nth(LONGEST_QUOTE) {
                quote.replace_range(end.., "...");
            }
            found.message = format!("{}, where the module `{module}` declares `{quote}`", found.message);
            found.span = self.need_of(graph, faulty).unwrap_or(found.span);
            faults.push(ModuleFault { module: module.clone(), message: found.message.clone() });
        }
        faults
    }

    fn need_of(&self, graph: &Declarations, faulty: usize) -> Option<Span> {
        let (statements, mut cleared) = (&graph.program.statements, HashSet::new());
        let mut names = self.suspects.iter().flat_map(|&at| statements[at].tokens.iter().map(move |name| (at, name)));
        let name = names.find(|(at, name)| graph.leads_to(graph.declaring(*at, &name.text), faulty, &mut cleared));
        name.map(|(_, name)| name.span).or_else(|| Some(statements[*self.suspects.first()?].span()))
    }
}

/// Leads from each name to the statements that declare it.
struct Declarations<'p> {
    program: &'p Program,
    /// Each statement after its span, in order.
    spans: Vec<(Span, usize)>,
}

impl<'p> Declarations<'p> {
    fn new(program: &'p Program) -> Self {
        let mut spans: Vec<_> = program.statements.iter().map(|statement| statement.span()).zip(0..).collect();
        spans.sort();
        Self { program, spans }
    }

    fn statement_at(&self, span: Span) -> Option<usize> {
        let after = self.spans.partition_point(|(own, _)| (own.file, own.start) <= (span.file, span.start));
        Some(self.spans[after.checked_sub(1)?].1)
    }

    /// For a name in the statement `at`.
    fn declaring(&self, at: usize, name: &str) -> Vec<usize> {
        let keys = [name.to_owned(), format!("type {name}"), format!("specific {name}")];
        let symbols = keys.iter().flat_map(|key| self.program.lookup_all(self.program.scope_of[at], key));
        symbols.flat_map(|id| self.statements_of(id)).collect()
    }

    fn statements_of(&self, id: SymbolId) -> Vec<usize> {
        let (program, symbol) = (self.program, &self.program[id]);
        let mut spans = vec![symbol.name.span];
        match &symbol.role {
            &Role::Procedure(procedure) => return program[procedure].statements.clone().collect(),
            &Role::Type(record) => {
                spans.extend(program[record].components.iter().map(|&own| program[own].name.span));
                spans.extend(program[record].unreadable_at);
                let targets = program[record].bindings.iter().flat_map(|binding| &binding.targets);
                spans.extend(targets.filter_map(|own| Some(program[program.lookup(symbol.scope, own)?].name.span)));
            }
            Role::Generic(specifics) => {
                let found = specifics.iter().filter_map(|own| program.lookup(symbol.scope, own));
                spans.extend(found.map(|own| program[own].name.span));
            }
            // Several statements may give it attributes.
            _ if program[symbol.scope].kind != ScopeKind::File => {
                let names = |&at: &usize| program.statements[at].tokens.iter().any(|own| own.text == symbol.name.text);
                let is_later = |&at: &usize| program.is_specification[at] && program.scope_of[at] == symbol.scope;
                let is_attribute = |&at: &usize| is_attribute_statement(&program.statements[at].tokens[0].text);
                let later = program[symbol.scope].statements.clone().filter(is_later).filter(is_attribute);
                return later.filter(names).chain(self.statement_at(symbol.name.span)).collect();
            }
            _ => return Vec::new(),
        }
        spans.into_iter().filter_map(|span| self.statement_at(span)).collect()
    }

    /// `cleared` gathers the statements that do not.
    fn leads_to(&self, mut pending: Vec<usize>, faulty: usize, cleared: &mut HashSet<usize>) -> bool {
        while let Some(at) = pending.pop() {
            if at == faulty {
                return true;
            }
            if cleared.insert(at) {
                pending
                    .extend(self.program.statements[at].tokens.iter().flat_map(|name| self.declaring(at, &name.text)));
            }
        }
        false
    }
}

fn is_attribute_statement(keyword: &str) -> bool {
    matches!(keyword, "parameter" | "dimension" | "common" | "equivalence" | "data")
}
