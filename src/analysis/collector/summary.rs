//! What a call may do, with everything that it calls in turn.

use crate::analysis::{Access, Analysis, Callee, Directness, Effects, Routine, Summary, Use};
use crate::directive::{Construct, Model, Tag};
use crate::semantics::RoutineLevel;
use crate::syntax::{ExprId, ExprKind, FunctionId, FunctionKind, Node, SymbolId, SymbolKind, TypeKind, UnaryOp};

impl Analysis<'_> {
    pub fn summary_of(&self, callee: Option<&Callee>) -> Summary {
        let mut summary = Summary::default();
        match callee {
            None => {}
            Some(Callee::User { functions, .. }) if functions.is_empty() => summary = Summary::unknown(),
            Some(Callee::User { functions, .. }) => {
                functions.iter().for_each(|&function| summary |= self.summary(function))
            }
            Some(Callee::Lambda(lambda)) => summary = self.summary(*lambda),
            Some(Callee::Pointer) => summary = Summary::unknown(),
            Some(&Callee::System(_, routine)) => {
                summary.writes = !routine.is_pure();
                summary.reads = summary.writes || matches!(routine, Routine::Supplied { .. });
                summary.beyond_arguments = summary.reads;
                summary.asks_for_thread = routine.asks_for_thread();
                summary.asks_for_team = matches!(routine, Routine::TeamQuery(_))
                    || matches!(routine, Routine::Supplied { name, .. } if name.contains("dynamic_shared"));
            }
        }
        summary
    }

    /// Of what `expr` itself calls.
    pub fn call_summary(&self, expr: ExprId) -> Summary {
        self.summary_of(self.callee(expr).as_ref())
    }

    /// What making and destroying a variable may do.
    pub fn construction_summary(&self, variable: SymbolId) -> Summary {
        let (program, ty) = (self.program, &self.program[variable].ty);
        let mut summary = self.summary_of(self.special_members(ty).as_ref());
        if self.sites.is_some() && !ty.innermost().is_scalar() {
            let mut functions = self.special_calls_at(program[variable].token, FunctionKind::Constructor);
            // Its destructor is among those at the end of its block.
            let end = program.end_of_block(program[variable].token);
            functions.extend(self.special_calls_at(end, FunctionKind::Destructor));
            functions.into_iter().for_each(|function| summary |= self.summary(function));
        }
        let Some(record) = ty.innermost().record() else { return summary };
        let fields = self.parts(&TypeKind::Record(record).into()).into_iter().flat_map(|part| &program[part].fields);
        let defaults = fields.filter_map(|&field| program[field].initializer);
        defaults.for_each(|value| summary |= self.default_summary(value));
        summary
    }

    /// Of a default argument, or the default value of a member.
    pub(super) fn default_summary(&self, value: ExprId) -> Summary {
        let program = self.program;
        // It may make an object of its own class.
        if !self.open_defaults.borrow_mut().insert(value) {
            return Summary::unknown();
        }
        let Effects { accesses, calls: mut summary, .. } = self.effects(value);
        self.open_defaults.borrow_mut().remove(&value);
        let is_own = |root: SymbolId| program[root].is_field() || program[root].ty.is_constant();
        for access in accesses.iter().filter(|access| !access.touched().is_some_and(is_own)) {
            summary |= Summary { writes: access.changes(), ..Summary::unknown() };
        }
        summary
    }

    /// The named variables that a call reads besides its operands. `None` if it reads anything else.
    pub fn reads_of_call(&self, call: ExprId) -> Option<Vec<Access>> {
        let program = self.program;
        let callee = self.callee(call);
        let summary = self.summary_of(callee.as_ref());
        let functions = match callee {
            _ if !summary.reads => return Some(Vec::new()),
            Some(Callee::User { functions, .. }) if !functions.is_empty() => functions,
            _ => return None,
        };
        let ExprKind::Call(callee, _) = program[call].kind else { return None };
        let object = self.object_of(callee);
        let is_on_this = object.is_none_or(|object| matches!(program[object].kind, ExprKind::This));
        (is_on_this || !object.is_some_and(|object| program.type_of(object).is_pointer())).then_some(())?;
        let mut reads = Vec::new();
        for function in functions {
            let effects = self.effects(program[self.definition(function)?].body?);
            (!effects.calls.reads).then_some(())?;
            for access in effects.accesses {
                let root = access.direct_root()?;
                let is_bound = program[root].ty.is_reference() && program[root].kind != SymbolKind::Parameter;
                (!is_bound).then_some(())?;
                reads.extend((program[root].is_static() || (program[root].is_field() && is_on_this)).then_some(access));
            }
        }
        Some(reads)
    }

    /// Whether `node` calls one of the user's functions, or holds a lambda, that asks how it is called.
    pub fn needs_context(&self, node: impl Into<Node>) -> bool {
        let program = self.program;
        let is_asked_at = |node: Node| {
            let calls = self.sites.map(|sites| sites.calls_at(program, program.range(node).start));
            calls.is_some_and(|calls| {
                calls.direct.iter().chain(&calls.indirect).any(|&id| self.summary(id).needs_context())
            })
        };
        program.descendants(node).any(|node| match node {
            Node::Expr(expr) => match (self.callee(expr), &program[expr].kind) {
                (_, &ExprKind::Lambda(lambda)) => self.summary(lambda).needs_context(),
                (Some(Callee::System(..)), _) => is_asked_at(node),
                (callee, _) => self.summary_of(callee.as_ref()).needs_context(),
            },
            Node::Stmt(_) => is_asked_at(node),
        })
    }

    pub fn summary(&self, function: FunctionId) -> Summary {
        let function = self.definition(function).unwrap_or(function);
        if let Some(&known) = self.summaries.borrow().get(&function) {
            return known;
        }
        // A function that is reached again through recursion is assumed to do its worst to memory.
        self.summaries.borrow_mut().insert(function, Summary::unknown());
        let summary = self.summarise(function);
        self.summaries.borrow_mut().insert(function, summary);
        summary
    }

    fn summarise(&self, id: FunctionId) -> Summary {
        let (program, function) = (self.program, &self.program[id]);
        let Some(body) = function.body else {
            let level = self.routine_level(id);
            let shares_among_teams = level == Some(RoutineLevel::Gang);
            let external =
                Summary { is_external: true, is_collective: level.is_some(), shares_among_teams, ..Summary::unknown() };
            return match function.kind {
                _ if function.traits.is_generated => Summary::default(),
                FunctionKind::Plain => external,
                _ => Summary::unknown(),
            };
        };
        if self.sites.is_some_and(|sites| !sites.reached.functions.contains(&id))
            && function.kind != FunctionKind::Lambda
        {
            return Summary::unknown();
        }
        let Effects { mut accesses, calls: mut summary, .. } = self.effects(body);
        // Its head makes and destroys its members and bases.
        if let Some(head) = self.sites.map(|sites| sites.calls_at(program, function.name_token)) {
            head.direct.iter().chain(&head.indirect).for_each(|&callee| summary |= self.summary(callee));
            summary |= if head.is_opaque { Summary::unknown() } else { Summary::default() };
        }
        // A lambda's captures are made where it stands.
        for &initializer in function.member_initializers.iter().filter(|_| function.kind != FunctionKind::Lambda) {
            let mut effects = self.effects(initializer);
            summary |= effects.calls;
            accesses.append(&mut effects.accesses);
        }
        summary.writes_parameter = false;
        for access in &accesses {
            let writes_parameter =
                access.changes() && access.touched().is_some_and(|root| self.may_be_reference_parameter(root));
            summary.writes_parameter |= writes_parameter;
            let is_own =
                !writes_parameter && access.direct_root().is_some_and(|root| self.is_invisible_to_caller(root, id));
            summary.writes |= !is_own && access.changes();
            summary.reads |= !is_own;
            summary.beyond_arguments |= !is_own && (access.kind == Use::ConstEscape || !self.is_to_operand(access, id));
        }
        let regions: Vec<_> =
            program.stmts_in(body).filter(|&stmt| program.is_construct(stmt, Construct::Parallel)).collect();
        let mut outside =
            program.exprs_in(body).filter(|&expr| !regions.iter().any(|&region| program.encloses(region, expr)));
        summary.is_orphaned &= regions.is_empty() || outside.any(|expr| self.call_summary(expr).is_orphaned);
        for index in program.directives_in(function.range) {
            summary |= self.directive_summary(index);
        }
        // It binds to its caller's parallel region, so any region of its own is a nested one.
        summary.is_collective &= !summary.is_orphaned;
        summary
    }

    /// Whether the variable is the function's own, or never changes.
    fn is_invisible_to_caller(&self, symbol: SymbolId, id: FunctionId) -> bool {
        let (program, function, variable) = (self.program, &self.program[id], &self.program[symbol]);
        match () {
            () if variable.ty.is_reference() => false,
            () if variable.is_automatic() => {
                function.range.contains(variable.token) && !program.is_init_capture(id, symbol)
            }
            () if variable.is_field() => matches!(function.kind, FunctionKind::Constructor | FunctionKind::Destructor),
            () => variable.ty.is_constant() && !self.has_mutable_member(&variable.ty),
        }
    }

    fn is_to_operand(&self, access: &Access, function: FunctionId) -> bool {
        let program = self.program;
        let Some(root) = access.root else {
            let is_this = |object: ExprId| matches!(program[object].kind, ExprKind::This);
            return matches!(program[access.expr].kind, ExprKind::Unary(UnaryOp::Dereference, object) if is_this(object));
        };
        let is_operand = match program[root].kind {
            SymbolKind::Parameter => program[function].range.contains(program[root].token),
            SymbolKind::Field { .. } => !program[root].ty.is_reference(),
            _ => false,
        };
        is_operand && access.directness == Directness::Direct
    }

    fn directive_summary(&self, index: usize) -> Summary {
        use Construct::*;
        let directive = &self.program.directives[index];
        let has = |constructs: &[Construct]| constructs.iter().any(|&construct| directive.has(construct));
        let is_seq = directive.has_clause(Tag::Seq);
        let level = self.program.sites.get(&index).and_then(|site| self.routine_level(site.function?));
        let is_routine_loop = directive.model == Model::OpenAcc && has(&[AccLoop]) && !is_seq && level.is_some();
        let is_in_parallel = || directive.has(Parallel) || self.around(index).any(|outer| outer.has(Parallel));
        let is_orphaned = has(&[For, Loop, Sections, Single, Masked, Barrier, Scope]) && !is_in_parallel();
        Summary {
            writes: is_routine_loop || !has(&[Simd, AccLoop, Cache, Advice]) || has(&[For, Distribute]),
            is_orphaned,
            is_collective: is_routine_loop || has(&[Parallel, Distribute]),
            shares_among_teams: has(&[Distribute]) || (is_routine_loop && level == Some(RoutineLevel::Gang)),
            ..Summary::default()
        }
    }

    fn routine_level(&self, function: FunctionId) -> Option<RoutineLevel> {
        self.declarations(function).into_iter().find_map(|declaration| self.routines.get(&declaration).copied())
    }
}
