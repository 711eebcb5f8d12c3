//! The errors for what the call graph leads to and the device cannot have.

use std::collections::BTreeSet;

use super::survey::Survey;
use super::system::Verdict;
use super::walk::Walked;
use crate::analysis::Analysis;
use crate::callgraph::InstanceId;
use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::preprocess::{TokenId, TokenRange};
use crate::semantics::Memory;
use crate::syntax::Program;

/// How the symbols start of strings, of the tables of types, and of a function's own constants.
const TRAVELLING: [&str; 6] = ["_ZZ", "_ZTI", "_ZTS", "_ZGR", "__func__", "__PRETTY_FUNCTION__"];

pub fn container(program: &Program, class: &str, memory: Memory, token: TokenId) -> Diagnostic {
    let fault = |message| Diagnostic::new(Rule::HostOnly, program.token_span(token), message);
    if memory.reaches(class) {
        return fault(format!(
            "device code may use the elements of a `std::{class}`, but not make, copy or resize one"
        ))
        .help("do that before the region");
    }
    let remedy = if Memory::Managed.reaches(class) { ", or build with `-gpu=mem:managed`" } else { "" };
    fault(format!("device code cannot use a `std::{class}`, which keeps its contents in host memory"))
        .help(format!("take a pointer to the elements before the region, and map that{remedy}"))
}

impl Survey {
    /// At most one for each statement.
    pub(super) fn faults(&self, analysis: &Analysis, walked: &Walked) -> Vec<(TokenId, Diagnostic)> {
        let program = analysis.program;
        let of_functions = walked.system.iter().filter_map(|&(id, verdict)| {
            let token = walked.instances[&id];
            Some((token, self.function_fault(program, id, verdict, token)?))
        });
        let of_objects = walked
            .objects
            .iter()
            .filter_map(|&(object, user, token)| Some((token, self.object_fault(analysis, object, user, token)?)));
        let mut statements = BTreeSet::new();
        of_functions.chain(of_objects).filter(|&(token, _)| statements.insert(self.sites.statement_at(token))).collect()
    }

    /// Without its parameters.
    fn name(&self, id: InstanceId) -> &str {
        let name = self.names.get(&id).unwrap_or(&self.sites.graph[id].symbol);
        name.rsplit_once('(').map_or(name, |(name, _)| name)
    }

    fn function_fault(
        &self,
        program: &Program,
        id: InstanceId,
        verdict: Verdict,
        token: TokenId,
    ) -> Option<Diagnostic> {
        let (graph, name) = (&self.sites.graph, self.name(id));
        let own = self.sites.statement_at(token).ids().find(|&token| program.text(token) == name);
        let fault = |message| Diagnostic::new(Rule::HostOnly, program.token_span(own.unwrap_or(token)), message);
        Some(match verdict {
            Verdict::Follow | Verdict::Supplied | Verdict::Standard => return None,
            Verdict::Container(class) => container(program, class, self.memory, token),
            Verdict::HostOnly if own.is_some() => fault(format!("`{name}` can run only on the host")),
            Verdict::HostOnly if name.starts_with("__cxa_") => {
                fault("this leads to a library's exceptions or static variables, which only the host has".into())
            }
            Verdict::HostOnly => fault(format!("this leads to `{name}`, which can run only on the host")),
            Verdict::Intrinsic => fault(format!("`{name}` is an instruction of the host's processor")),
            Verdict::Unread => {
                let header = graph.header(graph[id].place)?.display();
                fault(format!("this calls into `{header}`, which a system header includes first"))
                    .help("include that header before any other")
            }
            Verdict::Unreadable(obstacle) => {
                let message = "offramp cannot read this, in a function that device code calls";
                let fault = Diagnostic::new(Rule::Syntax, program.token_span(obstacle), message);
                fault.label(program.token_span(token), "the call").because(Cause::UnreadCode)
            }
        })
    }

    /// A variable reaches the device only where its name can be rewritten.
    fn object_fault(
        &self,
        analysis: &Analysis,
        object: InstanceId,
        user: InstanceId,
        token: TokenId,
    ) -> Option<Diagnostic> {
        let (program, instance) = (analysis.program, &self.sites.graph[object]);
        if TRAVELLING.iter().any(|start| instance.symbol.starts_with(start)) || instance.symbol.contains('.') {
            return None;
        }
        let fault = |token, message| Some(Diagnostic::new(Rule::HostOnly, program.token_span(token), message));
        let Some(own) = self.sites.own_text(program, user).or(instance.is_tag.then(TokenRange::default)) else {
            return fault(
                token,
                format!("this leads to the variable `{}`, which only the host has", self.name(object)),
            );
        };
        let words = program.directives_in(own).flat_map(|index| program.directives[index].words.ids());
        let names: Vec<_> = own.ids().chain(words).filter(|&name| instance.is_named(program.text(name))).collect();
        let is_rewritten = |&name: &TokenId| {
            program.references[name].is_some()
                || analysis.names_table(name)
                || analysis.names_member(name)
                || program.is_standard_stream(name)
        };
        match names.first() {
            _ if names.iter().any(is_rewritten) => None,
            Some(&name)
                if program.text(name - 1) == "::" && analysis.statics_named(program.text(name)).next().is_some() =>
            {
                fault(
                    name,
                    format!(
                        "device code cannot use `{}`: it can change, and its class is not known here",
                        program.text(name)
                    ),
                )
            }
            Some(&name) => fault(name, format!("`{}` exists only on the host", program.text(name))),
            // A default argument or a member's default value names it, which the scan of its declaration judges.
            None => None,
        }
    }
}
