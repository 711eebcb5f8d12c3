//! Liveness: where a variable holds a value that may yet be read. Elsewhere it need not be copied back, each thread
//! may have its own, and it makes no difference that it is saved.
//!
//! Only an intrinsic assignment to all of it, a loop that counts with it, or `intent(out)` kills a value. Every other
//! mention is a use, and a variable that escapes is always live.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap};

use super::operands::is_data_clause;
use crate::directive::{Model, Tag};
use crate::fortran::prescan::{Token, TokenKind};
use crate::fortran::read::{
    Attribute, Blocks, Clause, Control, Cursor, Directive, Evidence, Expr, Head, Name, Node, NodeKind, Program, Role,
    ScopeId, ScopeKind, SymbolId,
};
use crate::fortran::resolve::{Callee, Resolver, Value, ValueKind};

/// Solves each variable when it is first asked about.
pub struct Liveness<'a> {
    resolver: &'a Resolver<'a>,
    /// `None` if it cannot be read.
    bodies: RefCell<HashMap<ScopeId, Option<Vec<Node>>>>,
    /// `None` if it is live everywhere.
    variables: RefCell<HashMap<SymbolId, Option<BTreeSet<Point>>>>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Point {
    /// Where the scope that declares the variable starts.
    Entry,
    Label(u32),
    /// Where the loop that starts at this statement decides on a further trip.
    Test(usize),
    /// After the construct that starts at this statement.
    After(usize),
}

/// Runs backwards. Each function is told whether the variable is live after its code, and says whether it is before.
struct Flow<'a> {
    resolver: &'a Resolver<'a>,
    variable: SymbolId,
    live: BTreeSet<Point>,
    /// The constructs around the statement.
    open: Vec<&'a Node>,
}

impl<'a> Flow<'a> {
    fn new(resolver: &'a Resolver<'a>, variable: SymbolId) -> Self {
        Self { resolver, variable, live: BTreeSet::new(), open: Vec::new() }
    }

    /// Jumps and loops lead backwards, so it takes passes until nothing more is found.
    fn solve(&mut self, nodes: &'a [Node]) -> bool {
        loop {
            let (known, is_live) = (self.live.len(), self.nodes(nodes, false));
            if self.live.len() == known {
                return is_live;
            }
        }
    }

    fn note(&mut self, point: Point, is_live: bool) -> bool {
        self.live.extend(is_live.then_some(point));
        self.live.contains(&point)
    }

    fn is_variable(&self, at: usize, name: &Token) -> bool {
        let program = self.resolver.program;
        name.text == program[self.variable].name.text
            && program.lookup(program.scope_of[at], &name.text) == Some(self.variable)
    }

    fn is_whole(&self, at: usize, expr: &Expr) -> bool {
        expr.name().is_some_and(|name| self.is_variable(at, name))
    }

    fn is_among(&self, at: usize, tokens: &[Token]) -> bool {
        let is_component = |position: usize| position > 0 && &*tokens[position - 1].text == "%";
        tokens.iter().enumerate().any(|(position, token)| !is_component(position) && self.is_variable(at, token))
    }

    fn is_mentioned(&self, at: usize) -> bool {
        self.is_among(at, &self.resolver.program.statements[at].tokens)
    }

    fn is_in<'e>(&self, at: usize, exprs: impl IntoIterator<Item = &'e Expr>) -> bool {
        exprs.into_iter().any(|expr| self.is_whole(at, expr) || self.is_in(at, expr.children()))
    }

    fn nodes(&mut self, nodes: &'a [Node], after: bool) -> bool {
        nodes.iter().rev().fold(after, |after, node| {
            let may_be_asked = matches!(node.kind, NodeKind::Do(..) | NodeKind::Directive(..)) || node.name.is_some();
            self.note(Point::After(node.at), after && may_be_asked);
            self.open.push(node);
            let before = self.node(node, after);
            self.open.pop();
            node.label.map_or(before, |label| self.note(Point::Label(label), before))
        })
    }

    fn node(&mut self, node: &'a Node, after: bool) -> bool {
        let at = node.at;
        match &node.kind {
            NodeKind::Continue => after,
            NodeKind::Assign(target, value) => {
                self.is_in(at, [value])
                    || if self.defines(at, target, value) { false } else { after || self.is_in(at, [target]) }
            }
            NodeKind::Memory(..) | NodeKind::Print(..) => after || self.is_mentioned(at),
            NodeKind::Call(callee) if self.is_set_by(at, callee) => false,
            NodeKind::Call(_) | NodeKind::Refused(_) => after || self.is_mentioned(at) || self.may_jump_to_read(at),
            NodeKind::If(branches) => branches.iter().rev().fold(after, |otherwise, branch| {
                let taken = self.nodes(&branch.body, after);
                taken || branch.test.as_ref().is_some_and(|test| otherwise || self.is_in(branch.at, [test]))
            }),
            NodeKind::Select(selector, cases) => {
                let is_complete = cases.iter().any(|case| case.test.is_empty());
                let untaken = (after && !is_complete) || self.is_in(at, [selector]);
                cases.iter().fold(untaken, |any, case| self.nodes(&case.body, after) || any)
            }
            NodeKind::Where(branches) => branches
                .iter()
                .fold(after, |any, branch| self.nodes(&branch.body, any) || any || self.is_in(branch.at, &branch.test)),
            NodeKind::Do(Head::Forever, body) => self.repeated(at, body, after),
            NodeKind::Do(Head::While(test), body) => self.repeated(at, body, after || self.is_in(at, [test])),
            NodeKind::Do(Head::Counted(control), body) => {
                let at_test = self.repeated(at, body, after);
                (at_test && !self.is_whole(at, &control.variable)) || self.is_in(at, control.bounds())
            }
            NodeKind::Do(Head::Concurrent(indices), body) | NodeKind::Forall(indices, body) => {
                let is_index = indices.controls.iter().any(|control| self.is_whole(at, &control.variable));
                let is_hidden = is_index || self.is_private(at, &indices.locality);
                let in_trips = !is_hidden && (self.repeated(at, body, after) || self.is_mentioned(at));
                in_trips || after || self.is_in(at, indices.controls.iter().flat_map(Control::bounds))
            }
            NodeKind::Scoped(body) => {
                let (program, inside) = (self.resolver.program, self.nodes(body, after));
                let scope = program.scope_of[at];
                if scope == program[self.variable].scope {
                    return self.note(Point::Entry, inside) || after;
                }
                inside
                    || program[scope].statements.clone().any(|at| program.is_specification[at] && self.is_mentioned(at))
            }
            NodeKind::Exit(name) => self.leads_to(name.as_ref(), Point::After),
            NodeKind::Cycle(name) => self.leads_to(name.as_ref(), Point::Test),
            NodeKind::Goto(label) => self.is_live_at(&[*label]),
            NodeKind::ComputedGoto(labels, selector) => after || self.is_live_at(labels) || self.is_in(at, [selector]),
            NodeKind::ArithmeticIf(selector, labels) => self.is_live_at(labels) || self.is_in(at, [selector]),
            NodeKind::Return | NodeKind::Stop(_) => self.is_mentioned(at),
            NodeKind::Directive(directive, body) => self.directed(at, directive, body, after),
        }
    }

    fn defines(&self, at: usize, target: &Expr, value: &Expr) -> bool {
        let (resolver, scope) = (self.resolver, self.resolver.program.scope_of[at]);
        let is_intrinsic = || {
            let sides = [resolver.value(scope, target).ok()?, resolver.value(scope, value).ok()?];
            Some(resolver.defined_operation(scope, "assignment(=)", &sides, target.span).ok()?.is_none())
        };
        self.is_whole(at, target) && is_intrinsic() == Some(true)
    }

    /// Whether the call names it only as a scalar with `intent(out)`.
    fn is_set_by(&self, at: usize, callee: &Expr) -> bool {
        let program = self.resolver.program;
        let call =
            self.is_mentioned(at).then(|| self.resolver.subroutine_call(program.scope_of[at], callee).ok()).flatten();
        let Some(ValueKind::Call(Callee::Known(procedure), actuals)) = call.as_ref().map(|call| &*call.kind) else {
            return false;
        };
        let is_variable = |value: &Value| value.variable() == Some(self.variable);
        let pairs = program[*procedure]
            .dummies
            .iter()
            .zip(actuals)
            .filter_map(|(&dummy, actual)| Some((dummy, actual.as_ref()?)));
        matches!(pairs.filter(|(_, actual)| actual.any(&is_variable)).collect::<Vec<_>>()[..],
            [(dummy, actual)] if is_variable(actual) && actual.rank == 0 && actual.ty.class().is_some() && program[dummy].has(Attribute::Out))
    }

    fn repeated(&mut self, at: usize, body: &'a [Node], without_trip: bool) -> bool {
        let at_test = self.note(Point::Test(at), without_trip);
        let with_trip = self.nodes(body, at_test);
        self.note(Point::Test(at), with_trip)
    }

    /// The body may work on a copy, later or not at all, so it ends no life. One thread may start it as another ends it.
    fn directed(&mut self, at: usize, directive: &Directive, body: &'a [Node], after: bool) -> bool {
        let is_threaded =
            directive.model == Model::OpenMp && !directive.is_compute() && !directive.constructs[0].maps_data();
        let inside = if is_threaded { self.repeated(at, body, after) } else { self.nodes(body, after) };
        let is_hidden = self.is_private(at, &directive.clauses);
        let others =
            directive.clauses.iter().filter(|clause| clause.head.tag != Tag::Private).map(|clause| clause.tokens());
        after
            || (inside && !is_hidden)
            || others.chain(directive.argument.as_deref()).any(|list| self.is_among(at, list))
    }

    fn is_private(&self, at: usize, clauses: &[Clause]) -> bool {
        let named = clauses.iter().filter(|clause| clause.head.tag == Tag::Private);
        named.flat_map(|clause| clause.items().unwrap_or_default()).any(|item| self.is_whole(at, &item))
    }

    fn is_live_at(&self, labels: &[u32]) -> bool {
        labels.iter().any(|&label| self.live.contains(&Point::Label(label)))
    }

    /// Any number in a statement that is not understood may be a label, and an assigned `go to` names none.
    fn may_jump_to_read(&self, at: usize) -> bool {
        let tokens = &self.resolver.program.statements[at].tokens;
        let is_assigned = tokens.iter().any(|token| matches!(&*token.text, "go" | "goto"));
        let numbers: Vec<_> = tokens.iter().filter_map(|token| token.text.parse().ok()).collect();
        self.is_live_at(&numbers) || (is_assigned && self.live.iter().any(|point| matches!(point, Point::Label(_))))
    }

    /// For `exit` and `cycle`. A construct that is not open lies around all the code that is asked about.
    fn leads_to(&self, name: Option<&Name>, point: fn(usize) -> Point) -> bool {
        let is_target =
            |node: &&&Node| name.map_or(matches!(node.kind, NodeKind::Do(..)), |name| node.name.as_ref() == Some(name));
        self.open.iter().rev().find(is_target).is_some_and(|node| self.live.contains(&point(node.at)))
    }

    /// Whether the statement gives the variable another name or a device copy, or lets other code run that names it.
    fn escapes_in(&self, at: usize, unit: ScopeId) -> bool {
        let program = self.resolver.program;
        let (statement, mut cursor) = (&program.statements[at], Cursor::after_name(&program.statements[at].tokens).0);
        let is_named = statement.tokens.iter().any(|token| token.text == program[self.variable].name.text);
        if !is_named {
            return false;
        }
        if let Some(directive) = Directive::of(statement) {
            return directive.ok().is_none_or(|directive| self.is_placed_by(at, &directive))
                || program.unit_of(program.scope_of[at]) != unit;
        }
        let is_assignment = cursor.assignment().is_some();
        if !is_assignment && cursor.eat_any("associate selecttype selectrank").is_some() {
            return true;
        }
        let takes_address = |token: &Token| {
            token.kind == TokenKind::Name
                && (&*token.text == "loc" || ["acc_", "omp_target"].iter().any(|start| token.text.starts_with(start)))
        };
        let is_statement_function = is_assignment && program.is_specification[at];
        self.is_mentioned(at)
            && (is_statement_function
                || program.unit_of(program.scope_of[at]) != unit
                || (!is_assignment && cursor.eat_any("namelist volatile asynchronous").is_some())
                || statement.tokens.iter().any(takes_address))
    }

    fn is_placed_by(&self, at: usize, directive: &Directive) -> bool {
        let lists = |clause: &Clause| {
            clause
                .items()
                .map_or(true, |items| items.iter().filter_map(Expr::root).any(|root| self.is_variable(at, root)))
        };
        let is_data = |clause: &&Clause| is_data_clause(clause.head.tag);
        self.resolver.program.is_specification[at]
            || (directive.constructs[0].maps_data() && directive.clauses.iter().filter(is_data).any(lists))
    }
}

impl<'a> Liveness<'a> {
    pub fn new(resolver: &'a Resolver<'a>) -> Self {
        Self { resolver, bodies: RefCell::default(), variables: RefCell::default() }
    }

    /// `at` starts a loop or a directive's construct.
    pub fn is_live_after(&self, at: usize, variable: SymbolId) -> bool {
        self.is_live_at(Point::After(at), variable).unwrap_or(true)
    }

    /// Whether one run of its procedure or `block` may read what an earlier one left in a saved variable.
    pub fn persists(&self, variable: SymbolId) -> bool {
        self.resolver.is_saved(variable) && self.is_live_at(Point::Entry, variable).is_none()
    }

    /// Whether the statements may read the variable before they have assigned it.
    pub fn is_live_into(&self, nodes: &[Node], variable: SymbolId) -> bool {
        Flow::new(self.resolver, variable).solve(nodes)
    }

    /// `None` if it is live everywhere.
    fn is_live_at(&self, point: Point, variable: SymbolId) -> Option<bool> {
        let mut variables = self.variables.borrow_mut();
        Some(variables.entry(variable).or_insert_with(|| self.solved(variable)).as_ref()?.contains(&point))
    }

    fn solved(&self, variable: SymbolId) -> Option<BTreeSet<Point>> {
        let (resolver, program) = (self.resolver, self.resolver.program);
        let (symbol, mut bodies) = (&program[variable], self.bodies.borrow_mut());
        let scope = Some(program.unit_of(symbol.scope)).filter(|&scope| is_confined(program, variable, scope))?;
        let unit = &program[scope];
        let body = bodies.entry(scope).or_insert_with(|| Blocks::new(program, unit.body.clone()).all().ok());
        let mut flow = Flow::new(resolver, variable);
        if unit.statements.clone().any(|at| flow.escapes_in(at, scope)) {
            return None;
        }
        let at_start = flow.solve(body.as_ref()?);
        let at_entry = flow.note(Point::Entry, at_start && symbol.scope == scope);
        let is_run_once = unit.kind == ScopeKind::Main && symbol.scope == scope;
        let reaches_next_call = at_entry || unit.is_recursive || unit.has_entries;
        (is_run_once || !reaches_next_call || !resolver.is_saved(variable)).then_some(flow.live)
    }
}

/// Whether the declarations leave it to the statements of `unit` alone.
fn is_confined(program: &Program, variable: SymbolId, unit: ScopeId) -> bool {
    use Attribute::*;
    let symbol = &program[variable];
    let confines = |attribute: &Attribute| match attribute {
        Save | Allocatable => true,
        Implicit => program.unknown_origin(unit, &symbol.name.text, Evidence::Possible).is_none(),
        Parameter | Pointer | Target | Contiguous | Optional | Value | In | Out | Dummy | External | Intrinsic
        | Volatile | Equivalenced | Declared | DeclaredTarget | Linked | DevicePointer | AssumedRank | Ranked => false,
    };
    matches!(program[unit].kind, ScopeKind::Main | ScopeKind::Procedure)
        && matches!(symbol.role, Role::Entity)
        && program[unit].result != Some(variable)
        && symbol.common.is_none()
        && symbol.cray_pointer.is_none()
        && program[symbol.scope].names.values().all(|&other| program[other].cray_pointer != Some(variable))
        && symbol.attributes.iter().all(confines)
}
