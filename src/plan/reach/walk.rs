//! Follows the call graph from a region, or from a function that is declared for the device.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::system::{self, Verdict};
use crate::analysis::{CallSites, placed_uses};
use crate::callgraph::{InstanceId, InstanceKind, UseKind};
use crate::preprocess::{TokenId, TokenRange};
use crate::semantics::Memory;
use crate::syntax::{ExprKind, FunctionId, FunctionKind, Node, Program, StmtKind};

/// What one root leads to.
#[derive(Default)]
pub struct Walked {
    /// Each with the user's token that first leads to it.
    pub instances: BTreeMap<InstanceId, TokenId>,
    /// Those of them that are not the user's, where there is more to do than call them.
    pub system: Vec<(InstanceId, Verdict)>,
    /// Those that only a pointer or a virtual table leads to.
    pub indirect: BTreeSet<InstanceId>,
    /// Each variable with what takes its address.
    pub objects: Vec<(InstanceId, InstanceId, TokenId)>,
    pub branches: Vec<TokenId>,
    /// The statements that call through a pointer or a virtual table.
    pub dispatches: Vec<TokenRange>,
    pub recurses: bool,
}

pub struct Walker<'a> {
    program: &'a Program<'a>,
    sites: &'a CallSites,
    memory: Memory,
    /// By the first token of a function or a region.
    host_only: HashMap<TokenId, Rc<[TokenRange]>>,
    /// The virtual functions of the objects that any root has been found to make. One region may use another's.
    pub made: BTreeMap<InstanceId, TokenId>,
}

/// The virtual functions that objects made on the device have, and the names that device code calls them by.
struct Dispatch<'a> {
    entries: Vec<(InstanceId, TokenId)>,
    names: HashSet<&'a str>,
}

impl<'a> Walker<'a> {
    pub fn new(program: &'a Program<'a>, sites: &'a CallSites, memory: Memory) -> Self {
        Self { program, sites, memory, host_only: HashMap::new(), made: BTreeMap::new() }
    }

    /// `token` is what the roots stand for.
    pub fn walk(&mut self, roots: &[InstanceId], token: TokenId) -> Walked {
        let mut walked = Walked::default();
        let mut dispatch = Dispatch { entries: self.made.clone().into_iter().collect(), names: HashSet::new() };
        let mut pending: Vec<_> = roots.iter().map(|&root| (root, token, false)).collect();
        // The instances whose callees are being followed.
        let mut open = HashSet::new();
        while let Some((id, via, is_left)) = pending.pop().or_else(|| self.dispatched(&mut dispatch, &mut walked)) {
            if is_left {
                open.remove(&id);
            } else if let Entry::Vacant(first) = walked.instances.entry(id) {
                first.insert(via);
                open.insert(id);
                pending.push((id, via, true));
                let callees = self.visit(id, via, &mut walked, &mut dispatch);
                pending.extend(callees.into_iter().rev().map(|(callee, via)| (callee, via, false)));
            } else {
                walked.recurses |= open.contains(&id);
            }
        }
        walked
    }

    /// Returns what it calls.
    fn visit(
        &mut self,
        id: InstanceId,
        via: TokenId,
        walked: &mut Walked,
        dispatch: &mut Dispatch<'a>,
    ) -> Vec<(InstanceId, TokenId)> {
        let (program, sites, graph) = (self.program, self.sites, &self.sites.graph);
        let uses: Vec<_> = match sites.own_text(program, id) {
            Some(own) => {
                let host_only = self.host_only_ranges(id, own);
                let is_live = |(token, _): &(TokenId, _)| !host_only.iter().any(|range| range.contains(*token));
                placed_uses(&graph[id], own).filter(is_live).collect()
            }
            None => {
                let verdict = if sites.function(id).is_some() {
                    Verdict::Follow
                } else {
                    system::judge(program, graph, self.memory, id)
                };
                if verdict != Verdict::Follow {
                    walked.system.push((id, verdict));
                }
                graph[id].uses.iter().filter(|_| verdict.is_followed()).map(|found| (via, found.kind)).collect()
            }
        };
        let mut callees = Vec::new();
        for (token, kind) in uses {
            match kind {
                UseKind::Call(callee) => callees.push((callee, token)),
                UseKind::Address(target) if graph[target].kind != InstanceKind::Object => {
                    walked.indirect.insert(target);
                    callees.push((target, token));
                }
                UseKind::Address(table) if graph[table].is_virtual_table() => self.entries_of(table, token, dispatch),
                UseKind::Address(object) => {
                    walked.objects.push((object, id, token));
                    // A constant table of functions.
                    let functions = self.addressed_by(object).filter(|_| graph[object].symbol.starts_with("_ZZ"));
                    callees.extend(
                        functions
                            .inspect(|&function| _ = walked.indirect.insert(function))
                            .map(|function| (function, token)),
                    );
                }
                UseKind::Indirect => {
                    walked.dispatches.push(sites.statement_at(token));
                    let words = sites.statement_at(token).ids().map(|token| program.text(token));
                    dispatch.names.extend(
                        words.chain(["operator"]).chain(sites.own_text(program, id).is_none().then_some("delete")),
                    );
                }
                UseKind::Branch => walked.branches.push(token),
            }
        }
        callees
    }

    fn addressed_by(&self, object: InstanceId) -> impl Iterator<Item = InstanceId> + use<'a> {
        let graph = &self.sites.graph;
        let targets = graph[object]
            .uses
            .iter()
            .filter_map(|found| if let UseKind::Address(id) = found.kind { Some(id) } else { None });
        targets.filter(|&id| graph[id].kind == InstanceKind::Defined)
    }

    fn entries_of(&mut self, table: InstanceId, token: TokenId, dispatch: &mut Dispatch) {
        for entry in self.addressed_by(table) {
            // A thunk adjusts the object's address, and goes on to the function.
            let is_thunk = self.sites.graph[entry].symbol.starts_with("_ZT");
            if !is_thunk {
                dispatch.entries.push((entry, token));
                self.made.entry(entry).or_insert(token);
            }
        }
    }

    /// The next virtual function that device code may call.
    fn dispatched(&self, dispatch: &mut Dispatch, walked: &mut Walked) -> Option<(InstanceId, TokenId, bool)> {
        let program = self.program;
        let is_called = |&(entry, _): &(InstanceId, _)| {
            let function = self.sites.function(entry).map(|function| &program[function]);
            match function.filter(|function| function.kind != FunctionKind::Destructor) {
                Some(function) => dispatch.names.contains(program.text(function.name_token)),
                None => dispatch.names.contains("delete") || dispatch.names.contains("~"),
            }
        };
        let (entry, token) = dispatch.entries.swap_remove(dispatch.entries.iter().position(is_called)?);
        walked.indirect.insert(entry);
        Some((entry, token, false))
    }

    fn host_only_ranges(&mut self, id: InstanceId, own: TokenRange) -> Rc<[TokenRange]> {
        let program = self.program;
        let of_region = || program.directive_stmt(program.directives_in(own).next()?);
        let code = self.sites.function(id).map_or_else(of_region, |function: FunctionId| program[function].body);
        let ranges = |node| match node {
            Node::Stmt(stmt) => match program[stmt].kind {
                // Its temporaries end with the statement.
                StmtKind::Expr(expr) if matches!(program.kind_of(expr), ExprKind::Throw(_)) => {
                    vec![program[stmt].range]
                }
                StmtKind::Try(_) => Vec::from_iter(program.handlers(stmt)),
                _ => program.host_only_parts(stmt).into_iter().map(|part| program[part].range).collect(),
            },
            Node::Expr(expr) => {
                Vec::from_iter(matches!(program[expr].kind, ExprKind::Throw(_)).then_some(program[expr].range))
            }
        };
        let all = || code.into_iter().flat_map(|code| program.descendants(code)).flat_map(ranges).collect();
        self.host_only.entry(own.start).or_insert_with(all).clone()
    }
}
