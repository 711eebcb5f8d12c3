//! The call graph as the analyses use it: what each statement calls, in any instance of its function.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::Routine;
use crate::callgraph::{Graph, Instance, InstanceId, InstanceKind, Place, UseKind};
use crate::preprocess::{TokenId, TokenRange};
use crate::syntax::{Function, FunctionId, FunctionKind, Program, StmtKind};

/// The headers of libstdc++ whose operators and constructors touch only their operands.
const SELF_CONTAINED: &str = "array bits/move.h bits/ptr_traits.h bits/std_abs.h bits/stl_algo.h bits/stl_algobase.h \
    bits/stl_pair.h bits/utility.h cmath complex cstdlib initializer_list limits new numeric span tuple type_traits utility";

pub struct CallSites {
    pub graph: Graph,
    /// By instance.
    functions: Vec<Option<FunctionId>>,
    /// The instances of each function.
    instances: HashMap<FunctionId, Vec<InstanceId>>,
    /// Those of each compute construct and `declare reduction`, by its token.
    constructs: HashMap<TokenId, Vec<InstanceId>>,
    /// By token: the innermost statement or function, as an index into `sites`.
    owners: Vec<u32>,
    sites: Vec<Site>,
    resolved: RefCell<HashMap<u32, Rc<Calls>>>,
    /// What device code reaches. Nothing else is analysed.
    pub reached: Reached,
}

#[derive(Default)]
pub struct Reached {
    pub functions: HashSet<FunctionId>,
    /// Those that a call through a pointer or a virtual table may lead to.
    pub indirectly: BTreeSet<FunctionId>,
    /// The first tokens of the branches of `if constexpr` that some instance keeps.
    pub branches: HashSet<TokenId>,
    /// The variables that it reads from memory, by `outermost_at` of the code that does.
    pub objects: HashMap<TokenId, BTreeSet<InstanceId>>,
}

#[derive(Default)]
struct Site {
    range: TokenRange,
    /// The first token of the outermost function around it.
    function: TokenId,
    uses: Vec<UseKind>,
    /// The control statement that this is in the head of. g++ may place a call of the head anywhere in it.
    control: Option<u32>,
}

/// What one statement calls.
#[derive(Default)]
pub struct Calls {
    pub direct: BTreeSet<FunctionId>,
    /// Through the standard library, or through functions that the compiler has written.
    pub indirect: BTreeSet<FunctionId>,
    /// Something that may do anything.
    pub is_opaque: bool,
    pub has_pointer: bool,
}

/// The place of each use in the instance's own text. That of a default argument lies where it was declared.
pub fn placed_uses(instance: &Instance, own: TokenRange) -> impl Iterator<Item = (TokenId, UseKind)> {
    instance.uses.iter().scan(
        instance.place.token().filter(|&token| own.contains(token)).unwrap_or(own.start),
        move |last, found| {
            *last = found.place.token().filter(|&token| own.contains(token)).unwrap_or(*last);
            Some((*last, found.kind))
        },
    )
}

impl CallSites {
    pub fn new(program: &Program, graph: Graph) -> Self {
        let mut by_name = HashMap::new();
        let mut definitions: HashMap<&str, Vec<FunctionId>> = HashMap::new();
        for id in program.function_ids() {
            let function = &program[id];
            by_name.extend((function.name_start..=function.name_token).map(|token| (token, id)));
            definitions.entry(&function.name).or_default().extend(function.body.map(|_| id));
        }
        let function_of = |instance: &Instance| {
            let named = *by_name.get(&instance.place.token()?)?;
            let holds = |function: &Function| {
                let body = function.body.map(|body| program[body].range);
                instance
                    .lines
                    .iter()
                    .filter_map(|line| line.token())
                    .any(|token| body.is_some_and(|body| body.contains(token)))
            };
            match (program[named].kind, program[named].body) {
                // A lambda's constructors and conversions are at its bracket too.
                (FunctionKind::Lambda, _) => holds(&program[named]).then_some(named),
                (_, None) if instance.kind == InstanceKind::Defined => definitions[&*program[named].name]
                    .iter()
                    .copied()
                    .find(|&other| holds(&program[other]))
                    .or(Some(named)),
                _ => Some(named),
            }
        };
        let functions: Vec<_> = graph.instances.iter().map(function_of).collect();
        let (mut instances, mut constructs) = (HashMap::<_, Vec<_>>::new(), HashMap::<_, Vec<_>>::new());
        for id in graph.ids() {
            let directive =
                graph[id].place.token().filter(|&token| !program.directives_in(TokenRange::single(token)).is_empty());
            directive.into_iter().for_each(|token| constructs.entry(token).or_default().push(id));
            functions[id.0].into_iter().for_each(|function| instances.entry(function).or_default().push(id));
        }
        let (owners, sites) = sites_of(program);
        let (resolved, reached) = Default::default();
        let mut all = Self { graph, functions, instances, constructs, owners, sites, resolved, reached };
        for id in all.graph.ids() {
            let Some(own) = all.own_text(program, id) else { continue };
            for (token, kind) in placed_uses(&all.graph.instances[id.0], own) {
                all.sites[all.owners[token] as usize].uses.push(kind);
            }
        }
        all
    }

    /// The user's function that it is an instance of.
    pub fn function(&self, id: InstanceId) -> Option<FunctionId> {
        self.functions[id.0]
    }

    pub fn instances_of(&self, function: FunctionId) -> &[InstanceId] {
        self.instances.get(&function).map_or(&[], Vec::as_slice)
    }

    /// For a compute construct or a `declare reduction`. It has none if no template around it is instantiated.
    pub fn instances_at(&self, directive: TokenId) -> &[InstanceId] {
        self.constructs.get(&directive).map_or(&[], Vec::as_slice)
    }

    /// The user's function or region that the instance was made from.
    pub fn own_text(&self, program: &Program, id: InstanceId) -> Option<TokenRange> {
        if let Some(function) = self.function(id) {
            return program[function].body.map(|_| program[function].range);
        }
        let index = program.directives_in(TokenRange::single(self.graph[id].place.token()?)).next()?;
        let token = program.directives[index].token;
        Some(program.directive_stmt(index).map_or(TokenRange::single(token), |stmt| program[stmt].range))
    }

    /// The tokens of the innermost statement that holds `token`, or else of its function.
    pub fn statement_at(&self, token: TokenId) -> TokenRange {
        self.sites[self.owners[token] as usize].range
    }

    /// The first token of the outermost function that holds `token`.
    pub fn outermost_at(&self, program: &Program, token: TokenId) -> TokenId {
        self.sites[self.owners[program.unit.place(token)] as usize].function
    }

    /// Of the statement that holds `token`, or else of the function's head.
    pub fn calls_at(&self, program: &Program, token: TokenId) -> Rc<Calls> {
        let site = self.owners[program.unit.place(token)];
        let mut resolved = self.resolved.borrow_mut();
        resolved.entry(site).or_insert_with(|| Rc::new(self.resolve(program, &self.sites[site as usize]))).clone()
    }

    /// What that statement itself calls.
    pub fn callees_at(&self, token: TokenId) -> Vec<InstanceId> {
        let uses = self.uses(&self.sites[self.owners[token] as usize]);
        uses.filter_map(|kind| if let UseKind::Call(id) = kind { Some(id) } else { None }).collect()
    }

    fn uses<'s>(&'s self, site: &'s Site) -> impl Iterator<Item = UseKind> {
        let of_control = site.control.into_iter().flat_map(|control| &self.sites[control as usize].uses);
        site.uses.iter().chain(of_control).copied()
    }

    fn resolve(&self, program: &Program, site: &Site) -> Calls {
        let mut pending: Vec<_> = self.uses(site).map(|kind| (kind, true)).collect();
        let (mut calls, mut seen) = (Calls::default(), HashSet::new());
        while let Some((kind, is_direct)) = pending.pop() {
            let id = match kind {
                UseKind::Call(id) => id,
                UseKind::Indirect => {
                    (calls.is_opaque, calls.has_pointer) = (true, calls.has_pointer || is_direct);
                    calls.indirect.extend(&self.reached.indirectly);
                    continue;
                }
                UseKind::Address(_) | UseKind::Branch => continue,
            };
            match self.function(id).filter(|&function| !program[function].traits.is_generated) {
                Some(function) => _ = if is_direct { &mut calls.direct } else { &mut calls.indirect }.insert(function),
                // A region's statements have sites of their own.
                None if self.own_text(program, id).is_some() || !seen.insert(id) => {}
                None => {
                    let is_known = self.is_self_contained(id);
                    calls.is_opaque |= !is_known;
                    let is_vendors = is_known
                        && self.graph.header(self.graph[id].place).is_some_and(|header| header.ends_with("complex"));
                    pending.extend(self.graph[id].uses.iter().filter(|_| !is_vendors).map(|found| (found.kind, false)));
                }
            }
        }
        calls
    }

    /// For what is not the user's. The user's own calls of the C library are judged by their names.
    fn is_self_contained(&self, id: InstanceId) -> bool {
        let instance = &self.graph[id];
        let header = self.graph.header(instance.place);
        let is_listed = |name: &std::path::Path| SELF_CONTAINED.split_whitespace().any(|known| name == known);
        match instance.kind {
            InstanceKind::Defined
                if matches!(instance.place, Place::Token(_)) || instance.mentions("offramp_probe") =>
            {
                true
            }
            InstanceKind::Defined => header.and_then(|header| self.graph.standard_name(header)).is_some_and(is_listed),
            _ => !matches!(Routine::of_symbol(&instance.symbol), Routine::Unknown | Routine::HostOnly),
        }
    }
}

/// Each token's owner, and the sites. The first is for the tokens outside all functions.
fn sites_of(program: &Program) -> (Vec<u32>, Vec<Site>) {
    let mut ranges: Vec<(TokenRange, Option<TokenRange>)> = Vec::new();
    for function in &program.functions {
        ranges.push((function.range, None));
        let body = function.body.filter(|_| function.enclosing.is_none());
        for stmt in body.into_iter().flat_map(|body| program.stmts_in(body)) {
            let head = match &program[stmt].kind {
                StmtKind::If { head, .. } | StmtKind::Switch { head, .. } => head.clone(),
                StmtKind::Loop { head, .. } => head.to_vec(),
                &StmtKind::DoWhile { condition, .. } => vec![condition],
                &StmtKind::RangeFor { variable, range, .. } => vec![variable, range],
                _ => Vec::new(),
            };
            ranges.push((program[stmt].range, None));
            ranges.extend(head.into_iter().map(|part| (program[part].range, Some(program[stmt].range))));
        }
    }
    // Outer ones first, so that inner ones take their tokens over.
    ranges.sort_by_key(|&(range, control)| (range.start, std::cmp::Reverse(range.end), control.is_some()));
    let (mut owners, mut sites) = (vec![0; program.unit.code().end + 1], vec![Site::default()]);
    for (range, control) in ranges {
        let function = match owners[range.start] {
            0 => range.start,
            around => sites[around as usize].function,
        };
        sites.push(Site { range, function, uses: Vec::new(), control: control.map(|control| owners[control.start]) });
        owners[range.ids()].fill(sites.len() as u32 - 1);
    }
    (owners, sites)
}
