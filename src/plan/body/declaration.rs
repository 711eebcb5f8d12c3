//! The user's own variables, where they cannot stay as they are declared.

use super::*;
use crate::plan::model::Path;
use crate::syntax::{ExprKind, FunctionKind};

impl Walker<'_> {
    /// Whether the variable needs storage that a declaration in a kernel cannot give.
    pub(super) fn must_move(&self, symbol: SymbolId) -> bool {
        let variable = &self.program[symbol];
        (self.program.has_variable_size(&variable.ty) && !variable.ty.is_reference())
            || !self.is_inside(symbol)
            || self.is_for_team(symbol)
            || self.spills_local(symbol)
    }

    /// As under Clang, a variable that `allocate` puts in the team's memory is one for all of the team's threads.
    fn is_for_team(&self, symbol: SymbolId) -> bool {
        self.analysis.survey.for_team.contains(&symbol)
    }

    pub(super) fn function_body(&mut self, out: &mut Vec<Step>) {
        let function = &self.program[self.setting.function];
        let Some(body) = function.body else { return };
        function.member_initializers.iter().for_each(|&initializer| self.quote(initializer));
        if matches!(self.state.mode, Mode::Each(_)) {
            return self.contents(body, out);
        }
        let mut frame = private::Frame::default();
        for symbol in function.parameters.iter().filter_map(|parameter| parameter.symbol) {
            let key = (symbol, function.range.start);
            if self.program[symbol].ty.is_reference() {
                continue;
            }
            if self.known.in_memory.contains(&key) {
                let path = Path::whole(self.program, symbol, TokenRange::single(self.program[symbol].token));
                self.private_copy(path, key.1, Start::CopyOfOriginal, self.state.mode, &mut frame);
            } else {
                self.bind(key, Holder::Group(Owner::Team));
            }
        }
        let mut steps = std::mem::take(&mut frame.declarations);
        self.pending.all_wrote = !steps.is_empty();
        self.contents(body, &mut steps);
        if function.result.is_void() || function.kind != FunctionKind::Plain {
            self.settle(&mut steps);
        }
        out.append(&mut frame.originals);
        out.push(Step::Scope(steps));
    }

    pub(super) fn declaration(&mut self, stmt: StmtId, variables: &[SymbolId], out: &mut Vec<Step>) {
        let program = self.program;
        let owner = self.owner();
        let moves = |walker: &Self, symbol: SymbolId| {
            walker.must_move(symbol) || walker.known.in_memory.contains(&(symbol, program[symbol].token))
        };
        let is_split = variables.iter().any(|&symbol| moves(self, symbol));
        let specifiers = TokenRange::new(
            program[stmt].range.start,
            variables.first().map_or(0, |&first| program[first].declarator.start),
        );
        if is_split
            && program.unit.language != crate::source::Language::C
            && specifiers.ids().any(|token| program.text(token) == "{")
        {
            return self.refuse(program.span(stmt), "define this type apart from the variables that threads share");
        }
        let in_types = program[stmt].range.ids().filter(|&token| {
            !variables.iter().any(|&v| program[v].initializer.is_some_and(|i| program[i].range.contains(token)))
        });
        for symbol in
            in_types.filter_map(|token| program.references[token]).filter(|&symbol| program[symbol].is_variable())
        {
            self.take(symbol);
        }
        for &symbol in variables {
            let variable = &program[symbol];
            let is_moved = moves(self, symbol);
            let holder = if variable.ty.is_reference() || variable.is_static() || self.must_move(symbol) {
                Holder::Memory
            } else {
                Holder::Group(owner)
            };
            if self.is_inside(symbol) {
                self.bind((symbol, variable.token), holder);
            }
            if is_moved {
                self.moved_variable(symbol, specifiers, out);
                continue;
            }
            self.own_initializer(symbol, out);
            if is_split {
                let id = self.declared_variable(symbol, specifiers, Place::Own(1));
                out.push(Step::Declare(id));
            }
        }
        if !is_split {
            out.push(Step::Code(stmt));
        }
    }

    /// The initialiser of a variable that each thread has a copy of.
    fn own_initializer(&mut self, symbol: SymbolId, out: &mut Vec<Step>) {
        let (program, variable) = (self.program, &self.program[symbol]);
        let Mode::Single(group) = self.state.mode else {
            return variable.initializer.into_iter().for_each(|initializer| self.quote(initializer));
        };
        let binding = self.binding(symbol);
        if self.analysis.summary_of_making(&variable.ty).writes {
            self.move_to_memory(binding);
        }
        let Some(initializer) = variable.initializer else { return };
        let is_expression = program.text(program[initializer].range.start - 1) == "="
            && !matches!(program[initializer].kind, ExprKind::List(_));
        if variable.ty.is_reference() && !variable.ty.is_constant() {
            self.analysis
                .root_of(initializer)
                .into_iter()
                .filter(|&root| !program[root].ty.is_pointer())
                .for_each(|root| self.move_to_memory(self.binding(root)));
        }
        self.share_call(initializer, false, out);
        if !self.for_all(group, initializer, true, out) {
            return;
        }
        self.pending = Pending::default();
        if variable.ty.is_reference() {
            self.refuse(
                program.span(initializer),
                "a reference that the team shares cannot be bound by an expression with side effects",
            );
        } else if !is_expression || !(variable.ty.is_scalar() || variable.ty.is_unknown()) {
            self.move_to_memory(binding);
        }
    }

    fn declared_variable(&mut self, symbol: SymbolId, specifiers: TokenRange, place: Place) -> VariableId {
        self.add_variable(Variable {
            path: Path::whole(self.program, symbol, specifiers),
            reach: Reach::Name,
            ty: self.program[symbol].ty.clone(),
            section: None,
            shift: Shift::None,
            owner: if self.is_for_team(symbol) { Owner::Team } else { self.owner() },
            place,
            may_be_reference: self.analysis.hidden_referent(symbol).is_some(),
            is_large: self.is_large(&self.program[symbol].ty),
            start: Start::Declared,
            operator: None,
            is_inferred: false,
            is_total: false,
            has_original: false,
        })
    }

    fn moved_variable(&mut self, symbol: SymbolId, specifiers: TokenRange, out: &mut Vec<Step>) {
        let (program, variable) = (self.program, &self.program[symbol]);
        let place = if self.is_inside(symbol) {
            self.place_for(
                &variable.ty,
                variable.token,
                if self.is_for_team(symbol) { Mode::Single(Group::Team) } else { self.state.mode },
                true,
            )
        } else {
            Place::Parameter
        };
        let methods = variable.ty.innermost().record().map(|record| &program[record].methods[..]).unwrap_or_default();
        if methods
            .iter()
            .any(|&method| program[method].kind == FunctionKind::Destructor && program[method].body.is_some())
        {
            self.refuse(
                program.token_span(variable.token),
                format!("`{}` is shared between threads, so its destructor cannot run", variable.name),
            );
        }
        if self.analysis.survey.unshareable.contains(&symbol) {
            let message = format!("`{}` is shared between threads, so its type must be spelt", variable.name);
            let problem = Diagnostic::new(Rule::Unsupported, program.token_span(variable.token), message);
            self.report(problem.help("write the type, or keep a lambda's state in a variable of its own"));
        }
        if let Some(initializer) = variable.initializer.filter(|_| program.has_variable_size(&variable.ty)) {
            let message = "an array cannot have an initialiser in device code unless its length is plainly a constant";
            let problem = Diagnostic::new(Rule::Unsupported, program.span(initializer), message);
            self.report(problem.help("put the length in a `constexpr` variable, or assign the elements in a loop"));
        }
        self.take(symbol);
        let id = self.declared_variable(symbol, specifiers, place);
        out.push(Step::Declare(id));
        if variable.initializer.is_none()
            && (variable.ty.innermost().is_scalar() || program.unit.language == crate::source::Language::C)
        {
            return;
        }
        match (self.state.mode, variable.initializer) {
            (Mode::Single(group), Some(initializer)) => {
                self.share_call(initializer, false, out);
                self.as_one_thread(None, |walker| walker.quote(initializer));
                let context = self.needs_context(initializer).then_some(Step::Context(Group::Alone));
                self.by_leader(group, context.into_iter().chain([Step::Initialise(id, Group::Alone)]).collect(), out);
            }
            (Mode::Single(group), None) => {
                self.settle(out);
                out.push(Step::Initialise(id, group));
                self.pending.all_wrote = true;
            }
            (Mode::Each(_), initializer) => {
                initializer.into_iter().for_each(|initializer| self.quote(initializer));
                out.push(Step::Initialise(id, Group::Alone));
            }
        }
    }

    /// Where a variable of `mode`'s owner goes. `token` is where a problem is reported.
    pub(super) fn place_for(&mut self, ty: &crate::syntax::Type, token: TokenId, mode: Mode, in_memory: bool) -> Place {
        let program = self.program;
        let lengths = std::iter::successors(Some(ty.clone()), |ty| ty.element().filter(|_| ty.is_array()));
        let lengths: Vec<_> = lengths.filter_map(|ty| ty.length()).collect();
        if program.has_variable_size(ty) {
            return self.run_time_place(&lengths, token, mode);
        }
        match mode {
            Mode::Single(Group::Callers) if in_memory => Place::Callers,
            Mode::Single(Group::Lanes) if in_memory && !ty.is_scalar() && !ty.deduced => {
                Place::Slices { optional: false }
            }
            Mode::Single(_) if in_memory => Place::Shared,
            Mode::Each(_) if self.spills(ty) => Place::Slices { optional: false },
            _ => Place::Own(1),
        }
    }

    pub(super) fn run_time_place(&mut self, lengths: &[crate::syntax::ExprId], token: TokenId, mode: Mode) -> Place {
        lengths.iter().for_each(|&length| self.quote(length));
        if lengths.iter().all(|&length| self.is_known_to_host(length)) && self.setting.rules.is_some() {
            return Place::Slices { optional: false };
        }
        if matches!(mode, Mode::Single(_)) {
            let message = "threads share this array, so its length must be known when the kernel is launched";
            let problem = Diagnostic::new(Rule::Unsupported, self.program.token_span(token), message);
            self.report(
                problem.help("compute the length before the region, in a variable that the region does not change"),
            );
        }
        Place::Heap
    }
}
