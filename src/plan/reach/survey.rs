//! Asks g++ what the device code of a C++ file calls, and follows that from each of its roots.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::plain;
use super::system::{self, Verdict};
use super::walk::{Walked, Walker};
use crate::analysis::{Analysis, CallSites, Reached};
use crate::callgraph::{self, InstanceId, InstanceKind, Substitutes};
use crate::diagnostic::Diagnostic;
use crate::plan::declarations::{self, Declared};
use crate::preprocess::{HostCompiler, Library, TokenId};
use crate::semantics::Memory;
use crate::syntax::{Expr, ExprKind, FunctionId, FunctionKind, Program};

pub struct Survey {
    pub sites: CallSites,
    pub(super) memory: Memory,
    /// By the index of the directive. A region whose template is never instantiated has none.
    pub(super) regions: BTreeMap<usize, Walked>,
    /// The functions that other files, or pointers from the host, may call.
    pub(super) exports: BTreeMap<FunctionId, Walked>,
    /// Of what messages or the emitted code name.
    pub(super) names: HashMap<InstanceId, String>,
}

/// Whether the declarations do not tell all that device code calls.
pub fn needs_survey(program: &Program) -> bool {
    let is_plain = || {
        let mut analysis = Analysis::new(program, None);
        let declared = declarations::read(&mut analysis, &mut Vec::new());
        plain::is_plain(&analysis, &declared)
    };
    !(program.is_c() || program.unit.is_from_fortran() || is_plain())
}

/// `Ok(None)` if there is no compiler to ask. The errors are g++'s.
pub fn survey(
    program: &Program,
    memory: Memory,
    compiler: &dyn HostCompiler,
) -> Result<Option<Survey>, Vec<Diagnostic>> {
    let mut analysis = Analysis::new(program, None);
    let declared = declarations::read(&mut analysis, &mut Vec::new());
    let Some(graph) = callgraph::ask(program, &variants(&analysis), compiler)? else { return Ok(None) };
    let mut sites = CallSites::new(program, graph);
    let mut walker = Walker::new(program, &sites, memory);
    let (regions, exports) = loop {
        let known = walker.made.len();
        let walked = walk_from_roots(&analysis, &declared, &sites, &mut walker);
        if walker.made.len() == known {
            break walked;
        }
    };
    sites.reached = reached(program, &sites, regions.values().chain(exports.values()));
    let mut survey = Survey { sites, memory, regions, exports, names: HashMap::new() };
    let wanted: Vec<_> = survey.to_be_named(program).into_iter().collect();
    let symbols: Vec<_> = wanted.iter().map(|&id| &*survey.sites.graph[id].symbol).collect();
    survey.names = wanted.iter().copied().zip(compiler.demangle(&symbols)).collect();
    Ok(Some(survey))
}

/// The variant that device code calls for each call of a function that has some.
fn variants(analysis: &Analysis) -> Substitutes {
    let program = analysis.program;
    let substitute = |expr: &Expr| {
        let ExprKind::Call(callee, _) = expr.kind else { return None };
        let ExprKind::Name(name) = program[callee].kind else { return None };
        let variant = analysis.variant_for(name).ok()??;
        let spelt = match analysis.lambda_named(variant) {
            Some((variable, lambda)) => {
                (program[lambda].range.end < name).then(|| program[variable].name.to_string())?
            }
            None => {
                let function = &program
                    [*analysis.functions_named(variant).first().filter(|&&id| program[id].name_token < name)?];
                program.qualifier(function.home) + &function.name
            }
        };
        Some((program[callee].range, spelt))
    };
    program.exprs.iter().filter_map(substitute).collect()
}

fn walk_from_roots(
    analysis: &Analysis,
    declared: &Declared,
    sites: &CallSites,
    walker: &mut Walker,
) -> (BTreeMap<usize, Walked>, BTreeMap<FunctionId, Walked>) {
    let program = analysis.program;
    let defined = declared.functions.iter().filter_map(|&function| analysis.definition(function));
    let exported =
        defined.filter(|&function| analysis.is_linkable(function) || declared.is_indirect(analysis, function));
    let exports =
        exported.map(|function| (function, walker.walk(sites.instances_of(function), program[function].name_token)));
    let exports = exports.collect();
    let of_region = |(index, stmt): (usize, _)| {
        let token = program.directives[index].token;
        let own = Some(sites.instances_at(token)).filter(|own| !own.is_empty())?;
        let reductions =
            analysis.declared_reductions(stmt).flat_map(|other| sites.instances_at(program.directives[other].token));
        Some((index, walker.walk(&own.iter().chain(reductions).copied().collect::<Vec<_>>(), token)))
    };
    (program.regions().filter_map(of_region).collect(), exports)
}

fn reached<'w>(program: &Program, sites: &CallSites, roots: impl Iterator<Item = &'w Walked>) -> Reached {
    let mut reached = Reached::default();
    for walked in roots {
        reached.functions.extend(walked.instances.keys().filter_map(|&id| sites.function(id)));
        reached.indirectly.extend(walked.indirect.iter().filter_map(|&id| sites.function(id)));
        reached.branches.extend(&walked.branches);
        for &(object, user, token) in &walked.objects {
            if sites.own_text(program, user).is_some() {
                reached.objects.entry(sites.outermost_at(program, token)).or_default().insert(object);
            }
        }
    }
    reached
}

impl Survey {
    pub(super) fn roots(&self) -> impl Iterator<Item = &Walked> {
        self.regions.values().chain(self.exports.values())
    }

    fn verdicts(&self) -> impl Iterator<Item = (InstanceId, Verdict)> {
        self.roots().flat_map(|walked| &walked.system).copied()
    }

    pub fn is_instantiated(&self, region: usize) -> bool {
        self.regions.contains_key(&region)
    }

    /// The system headers in which device code lies, other than the standard library's.
    pub fn unread_libraries(&self) -> BTreeSet<Library> {
        let graph = &self.sites.graph;
        let unread = self.verdicts().filter(|&(_, verdict)| verdict == Verdict::Unread);
        let headers: BTreeSet<_> = unread.filter_map(|(id, _)| graph.header(graph[id].place)).collect();
        headers.into_iter().filter_map(|header| system::library_of(graph, header)).collect()
    }

    /// Whether the statement that holds `token` calls what the device cannot have.
    pub fn needs_the_host(&self, program: &Program, token: TokenId) -> bool {
        let is_fault = |verdict| matches!(verdict, Verdict::Container(_) | Verdict::HostOnly);
        let walk = || Walker::new(program, &self.sites, self.memory).walk(&self.sites.callees_at(token), token);
        self.verdicts().any(|(_, verdict)| is_fault(verdict))
            && walk().system.iter().any(|&(_, verdict)| is_fault(verdict))
    }

    /// The virtual functions that device code names, whether or not it makes an object that has them.
    pub fn named_virtuals(&self, analysis: &Analysis) -> Vec<FunctionId> {
        let program = analysis.program;
        let tokens = self.roots().flat_map(|walked| &walked.dispatches).flat_map(|range| range.ids());
        let named = tokens
            .filter(|&token| program.text(token + 1) == "(")
            .flat_map(|token| analysis.functions_by_name(program.text(token)));
        named.filter(|&id| program[id].traits.is_virtual && program[id].kind == FunctionKind::Plain).collect()
    }

    /// How the epilogue spells the classes whose static member of this name device code reads. `None` if it cannot.
    pub fn classes_with(&self, member: &str) -> Option<BTreeSet<String>> {
        let objects =
            self.sites.reached.objects.values().flatten().filter(|&&id| self.sites.graph[id].is_named(member));
        let classes = objects
            .filter_map(|id| self.names.get(id)?.rsplit_once("::"))
            .map(|(class, _)| class.replace("(anonymous namespace)::", ""));
        classes
            .filter(|class| class.contains('<'))
            .map(|class| (!class.contains('{') && !class.contains(")::")).then_some(class))
            .collect()
    }

    /// Whether a template around a region has the lambda's type among its arguments.
    pub fn is_template_argument(&self, program: &Program, lambda: FunctionId) -> bool {
        let own = self.sites.instances_of(lambda).iter().filter_map(|id| self.names.get(id));
        let mut types = own.filter_map(|name| {
            let scope = &name[..name.rfind("}::operator()")? + 1];
            let start = scope.rfind("::{lambda")?;
            // With a little of its function, since each counts its lambdas from one.
            Some(&scope[scope[..start].rfind([' ', '<']).map_or(0, |at| at + 1)..])
        });
        let regions =
            || self.regions.keys().flat_map(|&index| self.sites.instances_at(program.directives[index].token));
        types.any(|ty| {
            regions()
                .filter_map(|id| self.names.get(id))
                .any(|name| name.split(ty).skip(1).any(|rest| !rest.starts_with("::")))
        })
    }

    /// Whether the file has code from such a header, for either side.
    pub fn has_library_code(&self) -> bool {
        let graph = &self.sites.graph;
        let defined = graph.instances.iter().filter(|instance| instance.kind == InstanceKind::Defined);
        let headers: BTreeSet<_> = defined.filter_map(|instance| graph.header(instance.place)).collect();
        headers.into_iter().any(|header| {
            graph.standard_name(header).is_none()
                && system::library_of(graph, header).is_some_and(|library| !library.folder.join("offramp.h").exists())
        })
    }

    pub fn reaches_intrinsics(&self) -> bool {
        self.regions.values().flat_map(|walked| &walked.system).any(|&(_, verdict)| verdict == Verdict::Intrinsic)
    }

    /// Whether a template that device code calls has instances that only the host does. nvcc compiles those too.
    pub fn has_host_instances(&self, functions: impl IntoIterator<Item = FunctionId>) -> bool {
        let reached: BTreeSet<_> = self.roots().flat_map(|walked| walked.instances.keys()).collect();
        functions.into_iter().flat_map(|function| self.sites.instances_of(function)).any(|id| !reached.contains(id))
    }

    fn to_be_named(&self, program: &Program) -> BTreeSet<InstanceId> {
        let sites = &self.sites;
        let faults = self.verdicts().filter(|&(_, verdict)| matches!(verdict, Verdict::HostOnly | Verdict::Intrinsic));
        let objects = self.roots().flat_map(|walked| &walked.objects).map(|&(object, ..)| object);
        let mut wanted: BTreeSet<_> = faults.map(|(id, _)| id).chain(objects).collect();
        // A region is a lambda itself, so its symbol has one more `Ul` than it has lambdas among its arguments.
        let regions = self.regions.keys().flat_map(|&index| sites.instances_at(program.directives[index].token));
        let regions: Vec<_> = regions.filter(|&&id| sites.graph[id].symbol.matches("Ul").count() > 1).collect();
        let may_be_argument = |&id: &FunctionId| {
            let outermost = std::iter::successors(program[id].enclosing, |&inner| program[inner].enclosing).last();
            let is_named =
                |outer: FunctionId| regions.iter().any(|&&region| sites.graph[region].mentions(&program[outer].name));
            program[id].kind == FunctionKind::Lambda
                && !sites.reached.functions.contains(&id)
                && outermost.is_some_and(is_named)
        };
        let lambdas: Vec<_> =
            program.function_ids().filter(may_be_argument).flat_map(|id| sites.instances_of(id).first()).collect();
        wanted.extend(regions.iter().filter(|_| !lambdas.is_empty()).chain(&lambdas).copied());
        wanted.retain(|&id| self.sites.graph[id].symbol.starts_with("_Z"));
        wanted
    }
}
