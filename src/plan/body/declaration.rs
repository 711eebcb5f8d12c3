//! Declarations in device code, whose variables may have to move to memory.

use super::walker::{Home, Mode, Pending, Walker};
use crate::diagnostic::{Diagnostic, Rule};
use crate::plan::{Group, Owner, Path, Place, Start, Step, Variable, VariableId};
use crate::preprocess::TokenRange;
use crate::syntax::{ExprId, ExprKind, Function, FunctionKind, StmtId, SymbolId};

impl Walker<'_> {
    pub(super) fn declaration(&mut self, stmt: StmtId, variables: &[SymbolId], out: &mut Vec<Step>) {
        let program = self.program;
        let owner = self.owner();
        let moves = |walker: &Self, symbol: SymbolId| {
            walker.must_move(symbol) || walker.demoted.in_memory.contains(&(symbol, program[symbol].token))
        };
        let is_split = variables.iter().any(|&symbol| moves(self, symbol));
        let first = variables.first().map_or(0, |&first| program[first].declarator.start);
        let specifiers = TokenRange::new(program[stmt].range.start, first);
        if is_split && !program.is_c() && program.has_word(specifiers, "{") {
            return self.refuse(program.span(stmt), "define this type apart from the variables that threads share");
        }
        let values = || variables.iter().filter_map(|&variable| program[variable].initializer);
        let in_types =
            program[stmt].range.ids().filter(|&token| !values().any(|value| program[value].range.contains(token)));
        let named = in_types.filter_map(|token| program.references[token]);
        named.filter(|&symbol| program[symbol].is_variable()).for_each(|symbol| self.capture(symbol));
        for &symbol in variables {
            let variable = &program[symbol];
            let is_moved = moves(self, symbol);
            let is_in_memory = variable.ty.is_reference() || variable.is_static() || self.must_move(symbol);
            if self.is_inside(symbol) {
                self.bind((symbol, variable.token), if is_in_memory { Home::Memory } else { Home::Group(owner) });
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
        if self.analysis.construction_summary(symbol).writes {
            self.move_to_memory(binding);
        }
        let Some(initializer) = variable.initializer else { return };
        let is_expression = program.text(program[initializer].range.start - 1) == "="
            && !matches!(program[initializer].kind, ExprKind::List(_));
        if variable.ty.is_reference() && !variable.ty.is_constant() {
            self.share_target(initializer);
        }
        self.collective_initializer(initializer, out);
        if !self.uniform_value(group, initializer, true, out) {
            return;
        }
        self.pending = Pending::default();
        if variable.ty.is_reference() {
            let message = "a reference that the team shares cannot be bound by an expression with side effects";
            self.refuse(program.span(initializer), message);
        } else if !is_expression || !(variable.ty.is_scalar() || variable.ty.is_unknown()) {
            self.move_to_memory(binding);
        }
    }

    fn collective_initializer(&mut self, initializer: ExprId, out: &mut Vec<Step>) {
        let start = self.program[initializer].range.start;
        if self.program.text(start - 1) == "=" || !self.analysis.call_summary(initializer).is_collective {
            self.collective_call(initializer, false, out);
        } else {
            self.remark(start, "one thread runs this constructor, since each would initialise the members");
        }
    }

    fn declared_variable(&mut self, symbol: SymbolId, specifiers: TokenRange, place: Place) -> VariableId {
        let (path, ty) = (Path::whole(self.program, symbol, specifiers), self.program[symbol].ty.clone());
        let owner = if self.is_team_allocated(symbol) { Owner::Team } else { self.owner() };
        let (is_large, may_be_reference) = (self.is_large(&ty), self.analysis.hidden_referent(symbol).is_some());
        self.add_variable(Variable {
            place,
            is_large,
            may_be_reference,
            ..Variable::new(path, ty, owner, Start::Declared)
        })
    }

    fn moved_variable(&mut self, symbol: SymbolId, specifiers: TokenRange, out: &mut Vec<Step>) {
        let (program, variable) = (self.program, &self.program[symbol]);
        let mode = if self.is_team_allocated(symbol) { Mode::Single(Group::Team) } else { self.state.mode };
        let place = if self.is_inside(symbol) {
            self.place_for(&variable.ty, variable.token, mode, true)
        } else {
            Place::Parameter
        };
        let is_destructor = |method: &Function| method.kind == FunctionKind::Destructor && method.body.is_some();
        if self.analysis.has_method(&variable.ty.innermost(), is_destructor) {
            let message = format!("`{}` is shared between threads, so its destructor cannot run", variable.name);
            self.refuse(program.token_span(variable.token), message);
        }
        if self.analysis.facts.unshareable.contains(&symbol) {
            let message = format!("`{}` is shared between threads, so its type must be spelt", variable.name);
            let problem = Diagnostic::new(Rule::Unsupported, program.token_span(variable.token), message);
            self.report(problem.help("write the type, or keep a lambda's state in a variable of its own"));
        }
        if let Some(initializer) = variable.initializer.filter(|_| program.has_variable_size(&variable.ty)) {
            let message = "an array cannot have an initialiser in device code unless its length is plainly a constant";
            let problem = Diagnostic::new(Rule::Unsupported, program.span(initializer), message);
            self.report(problem.help("put the length in a `constexpr` variable, or assign the elements in a loop"));
        }
        self.capture(symbol);
        let id = self.declared_variable(symbol, specifiers, place);
        out.push(Step::Declare(id));
        if variable.initializer.is_none() && (variable.ty.innermost().is_scalar() || program.is_c()) {
            return;
        }
        match (self.state.mode, variable.initializer) {
            (Mode::Single(group), Some(initializer)) => {
                self.collective_initializer(initializer, out);
                self.as_one_thread(None, |walker| walker.quote(initializer));
                let context = self.analysis.needs_context(initializer).then_some(Step::Context(Group::Alone));
                self.by_leader(group, context.into_iter().chain([Step::Initialise(id, Group::Alone)]).collect(), out);
            }
            (Mode::Single(group), None) => {
                self.synchronise(out);
                out.push(Step::Initialise(id, group));
                self.pending.all_wrote = true;
            }
            (Mode::Each(_), initializer) => {
                initializer.into_iter().for_each(|initializer| self.quote(initializer));
                out.push(Step::Initialise(id, Group::Alone));
            }
        }
    }
}
