//! How a region runs on the host: in order with private copies, or on host threads where OpenMP can give them.

use super::model::{HostDirective, HostVersion, Region, Shadow, Size};
use super::{Addressing, Capture, Passing, Path, Variable, metadirective};
use crate::analysis::{Access, Analysis, Loop, LoopForm, Use, atomic};
use crate::directive::{Association, ClauseKind, Construct, DefaultKind, Directive, Model, Tag};
use crate::preprocess::{TokenId, TokenRange};
use crate::semantics;
use crate::syntax::{ExprId, ExprKind, FunctionId, StmtId, StmtKind, SymbolId, TypeKind};

pub fn plan(analysis: &Analysis, index: usize, region: &Region) -> HostVersion {
    let program = analysis.program;
    let effects = analysis.effects(region.body);
    let inner = || program.directives_in(program[region.body].range);
    let directive = &program.directives[index];

    // GCC 12 does not know `omp_all_memory`. In the program's order, every dependence is met.
    let names_all_memory =
        |inner: usize| program.directives[inner].words.ids().any(|word| program.text(word) == "omp_all_memory");
    let has = |construct| inner().any(|inner| program.directives[inner].has(construct));
    let has_tasks = !inner().any(names_all_memory) && (has(Construct::Task) || has(Construct::Taskloop));
    let is_observable = effects.calls.asks_for_thread
        || effects.calls.asks_for_team
        || effects.calls.is_orphaned
        || has(Construct::Barrier);
    let has_own_variants = metadirective::any_differs_on_host(analysis, program[region.body].range);
    let is_threaded = directive.model == Model::OpenMp
        && (is_observable || has_tasks || has_own_variants || is_plain_loop(analysis, directive, region));
    let copy_of = |capture: &Capture| {
        let symbol = capture.symbol.filter(|&symbol| effects.changes(symbol) && !program.is_pack(symbol))?;
        let ty = &program[symbol].ty;
        let if_scalar = matches!(capture.passing, Passing::ByType | Passing::SharedByType);
        // C can copy only what it could assign.
        let is_assignment = |access: &Access| {
            program.variable(access.expr) == Some(symbol) && matches!(access.kind, Use::Write | Use::Update)
        };
        let is_copied = match capture.passing {
            Passing::Value | Passing::Copied => true,
            Passing::Pointer => !ty.is_array(),
            Passing::ByType | Passing::SharedByType => !program.is_c() || effects.accesses.iter().any(is_assignment),
            Passing::Mapped | Passing::InPlace | Passing::Scratch | Passing::LiveOutPointer | Passing::BaseByType => {
                false
            }
        };
        let is_outer = !program.declares(region.body, symbol);
        (is_copied && is_outer && !ty.is_constant()).then_some(Shadow {
            symbol,
            initialised: true,
            if_scalar,
            section: None,
        })
    };
    let mut shadows: Vec<_> = region.captures.iter().filter_map(copy_of).collect();
    let variables = region.kernels.iter().flat_map(|kernel| &kernel.body.variables);
    let temporaries =
        variables.filter(|variable| variable.path.root.is_none()).filter_map(|variable| variable.path.symbol);
    for symbol in temporaries.filter(|_| !directive.has(Construct::AccKernels)) {
        let is_outer =
            !program.declares(region.body, symbol) && program[symbol].ty.is_scalar() && !program[symbol].is_field();
        if is_outer && region.passing(symbol).is_none() && !shadows.iter().any(|shadow| shadow.symbol == symbol) {
            shadows.push(Shadow::new(symbol, false));
        }
    }
    let limits_threads = region.requests.iter().any(|request| request.size == Size::ThreadLimit) && is_observable;
    let all = || std::iter::once(index).chain(inner());
    let directives = all().filter(|&at| metadirective::differing_on_host(analysis, at).is_none()).filter_map(|index| {
        let mut planned = host_directive(analysis, index, is_threaded)?;
        let directive = &program.directives[index];
        planned.fills_team &= limits_threads;
        planned.repeats_for_teams =
            is_observable && directive.has(Construct::Teams) && directive.association() != Association::Loop;
        planned.first_team_only &= is_observable;
        Some(planned)
    });
    HostVersion {
        shadows,
        directives: directives.collect(),
        spare_tokens: all().filter(|_| is_threaded).flat_map(|index| braces_round_loop(analysis, index)).collect(),
        variants: program.exprs_in(region.body).filter_map(|expr| variant_called(analysis, expr)).collect(),
        has_own_team: is_threaded && !directive.has(Construct::Parallel),
    }
}

/// The host compiler no longer sees the constructs that a `declare variant` may ask for.
fn variant_called(analysis: &Analysis, expr: ExprId) -> Option<(TokenRange, FunctionId)> {
    let program = analysis.program;
    let ExprKind::Call(callee, _) = program[expr].kind else { return None };
    let ExprKind::Name(name) = program[callee].kind else { return None };
    Some((program[callee].range, *analysis.functions_named(analysis.variant_on_host(name)?).first()?))
}

fn braces_round_loop(analysis: &Analysis, index: usize) -> Vec<TokenId> {
    let program = analysis.program;
    let is_loop = program.directives[index].association() == Association::Loop;
    let Some(body) = program.directive_body(index).filter(|_| is_loop) else { return Vec::new() };
    let (outer, inner) = (program[body].range, program[program.skip_braces(body)].range);
    let around = (outer.start..inner.start).chain(inner.end..outer.end);
    around.filter(|&token| matches!(program.text(token), "{" | "}" | ";")).collect()
}

/// Whether the region is one `parallel for` that any host compiler runs as written.
fn is_plain_loop(analysis: &Analysis, directive: &Directive, region: &Region) -> bool {
    let program = analysis.program;
    let is_plain = |variable: &Variable| {
        variable.path.root.is_some()
            && variable.path.steps.is_empty()
            && variable.ty.number().is_some()
            && variable.addressing == Addressing::Name
    };
    let is_atomic = |index: usize| {
        program.directives[index].has(Construct::Atomic) && !program.directives[index].has_clause(Tag::Compare)
    };
    let is_complex =
        |symbol: SymbolId| matches!(*program[symbol].ty.innermost().kind, TypeKind::Complex(_) | TypeKind::Library(..));
    let has_complex = program[region.body].range.ids().filter_map(|token| program.references[token]).any(is_complex);
    let is_counted =
        analysis.canonical_loop(region.body).is_ok_and(|found| matches!(found.form, LoopForm::Counted { .. }));
    directive.has(Construct::For)
        && is_counted
        && !has_complex
        && region.kernels.iter().flat_map(|kernel| &kernel.body.variables).all(is_plain)
        && program.directives_in(program[region.body].range).all(is_atomic)
}

/// With `!=` it wants a step of one. That is the test of a Fortran loop whose step is a variable.
fn gcc_takes_loops(analysis: &Analysis, index: usize) -> bool {
    let program = analysis.program;
    let depth = program.clause_values(&program.directives[index], Tag::Collapse).find_map(|count| program.value(count));
    let first = program.directive_body(index).and_then(|body| analysis.canonical_loop(body).ok());
    let nest = std::iter::successors(first, |outer| analysis.canonical_loop(outer.body).ok());
    nest.take(depth.unwrap_or(1).clamp(1, 16) as usize).all(|found| match (&program[found.stmt].kind, found.form) {
        (&StmtKind::Loop { head: [_, test, _], .. }, LoopForm::Counted { step: Some(step), .. }) => {
            !program.has_word(program[test].range, "!=") || program.value(step).is_some_and(|size| size.abs() == 1)
        }
        _ => true,
    })
}

fn gcc_takes_atomic(analysis: &Analysis, index: usize) -> bool {
    let program = analysis.program;
    let body = program.directive_body(index);
    let read = body.and_then(|body| atomic::read(analysis, index, body).ok());
    read.is_some_and(|atomic| !matches!(*program.type_of(atomic.action.target()).kind, TypeKind::Complex(_)))
        && !program.directives[index].has_clause(Tag::Compare)
}

fn host_directive(analysis: &Analysis, index: usize, is_threaded: bool) -> Option<HostDirective> {
    use Construct::*;
    let program = analysis.program;
    let directive = &program.directives[index];
    let has = |construct| directive.has(construct);
    // Several host threads may run one region. `host_updates` sees to the atomics of C++.
    let is_atomic_of_c = has(Atomic) && program.is_c() && gcc_takes_atomic(analysis, index);
    let is_directly_in_parallel =
        || analysis.around(index).next().is_some_and(|outer| outer.constructs.ends_with(&[Parallel]));
    let name = match () {
        () if has(Critical) || has(Flush) => return None,
        () if is_atomic_of_c && directive.model == Model::OpenMp => return None,
        () if is_atomic_of_c => Some("atomic"),
        () if !is_threaded || has(Advice) || has(Allocate) || has(Tile) => None,
        () if has(Masked) => return None,
        () if !gcc_takes_loops(analysis, index)
            && (has(For) || (has(Loop) && (has(Parallel) || is_directly_in_parallel()))) =>
        {
            (!has(Parallel)).then_some("single")
        }
        () if has(Scope) && directive.has_clause(Tag::Firstprivate) => None,
        () if has(Parallel) && has(Sections) => Some("parallel sections"),
        () if has(Parallel) && (has(For) || has(Loop)) => Some("parallel for"),
        () if has(Parallel) => Some("parallel"),
        () if has(Loop) && is_directly_in_parallel() => Some("for"),
        () if has(Target) || has(Teams) || has(Distribute) || has(Loop) || directive.constructs == [Simd] => None,
        () => return None,
    };
    let is_kept = |kind: &ClauseKind| {
        use ClauseKind::*;
        matches!(
            kind,
            List(Tag::Private | Tag::Firstprivate | Tag::Lastprivate | Tag::Shared, _)
                | Reduction { .. }
                | Value(Tag::Collapse | Tag::NumThreads, _)
                | Schedule { .. }
                | Plain(Tag::Ordered | Tag::Atomic(_) | Tag::Capture)
                | Plain(Tag::Default(Some(DefaultKind::Private | DefaultKind::Firstprivate)))
                | Linear { .. }
                | If { only: None | Some(Parallel), .. }
        )
    };
    let kept = directive.clauses.iter().filter(|clause| is_kept(&clause.kind) && !clause.range.is_empty());
    let kept =
        kept.filter(|clause| name != Some("single") || matches!(clause.head.tag, Tag::Private | Tag::Firstprivate));
    let body = program.directive_body(index);
    Some(HostDirective {
        directive: index,
        shadows: body.filter(|_| name.is_none()).map(|body| shadows(analysis, directive, body)).unwrap_or_default(),
        replacement: name.map(|name| (name, kept.map(|clause| clause.range).collect())),
        needs_openmp: directive.model != Model::OpenMp,
        fills_team: has(Parallel) && !directive.has_clause(Tag::NumThreads),
        repeats_for_teams: false,
        first_team_only: (has(Distribute) || (has(Loop) && !has(Parallel) && name.is_none())) && !has(Teams),
    })
}

fn shadows(analysis: &Analysis, directive: &Directive, body: StmtId) -> Vec<Shadow> {
    let program = analysis.program;
    let listed = |wanted: fn(Tag) -> bool| directive.items_in(wanted).filter_map(|item| Path::read(program, item).ok());
    let kept: Vec<_> =
        listed(|tag| matches!(tag, Tag::Lastprivate | Tag::Linear)).filter_map(|path| path.symbol).collect();
    let effects = analysis.effects(body);
    let private = listed(|tag| tag == Tag::Private).map(|path| (path, false));
    let mut shadows: Vec<Shadow> = Vec::new();
    for (path, initialised) in private.chain(listed(|tag| tag == Tag::Firstprivate).map(|path| (path, true))) {
        let section = path.section(0).filter(|_| path.root_type.is_pointer());
        let is_written = |symbol| {
            effects.calls.writes
                || effects.starting_from(symbol).any(Access::changes)
                || (section.is_some() && analysis.copies_pointer(body, symbol))
        };
        let needs_copy = |&symbol: &SymbolId| {
            is_written(symbol) && !program[symbol].ty.is_constant() && analysis.mentions(body, symbol)
        };
        let symbol = path.symbol.filter(needs_copy);
        shadows.extend(symbol.map(|symbol| Shadow { section, ..Shadow::new(symbol, initialised) }));
    }
    if let Some(default) = semantics::copies_by_default(&directive.outline()) {
        let unlisted = analysis.unlisted_changes(directive, body).into_iter();
        shadows.extend(unlisted.map(|symbol| Shadow::new(symbol, default == Tag::Firstprivate)));
    }
    let keeps_counter =
        semantics::is_counter_lastprivate(&directive.constructs) || directive.association() != Association::Loop;
    if let Ok(Loop { variable, .. }) = analysis.canonical_loop(body)
        && !keeps_counter
        && !program.declares(body, variable)
        && !shadows.iter().any(|shadow| shadow.symbol == variable)
    {
        shadows.push(Shadow::new(variable, false));
    }
    shadows.retain(|shadow| !kept.contains(&shadow.symbol));
    shadows
}
