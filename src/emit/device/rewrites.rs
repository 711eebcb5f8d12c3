//! Makes the plan's changes to the text of device code, and those that the language needs, from the inside out.

use std::collections::{BTreeSet, HashSet};
use std::mem::discriminant;

use super::from_c::conversions::Conversions;
use super::writer::DeviceWriter;
use super::{arrays, from_c};
use crate::emit::{names, updates};
use crate::plan::{Group, Place, Query, Rewrite, Variable};
use crate::preprocess::TokenRange;
use crate::syntax::{ExprKind, Node, StmtId};

const STOP: &str = "OFFRAMP_STOP(\"device code cannot throw\")";

enum Change<'p> {
    Planned(&'p Rewrite),
    /// Whatever this node needs to be valid for a GPU's C++ compiler.
    Language(Node),
}

/// Of two changes to the same tokens, the later wraps the earlier.
fn order(change: &Change) -> u8 {
    match change {
        Change::Planned(Rewrite::ByLeader { .. }) => 4,
        Change::Planned(Rewrite::Hoisted(_) | Rewrite::Constant(_) | Rewrite::Callee | Rewrite::AsFloat) => 3,
        Change::Language(_) => 2,
        Change::Planned(Rewrite::ValueOf) => 1,
        Change::Planned(_) => 0,
    }
}

impl DeviceWriter<'_> {
    /// A statement, and the expressions in the clauses that its code needs.
    pub fn with_clauses(&self, stmt: StmtId) -> Vec<Node> {
        let program = self.program;
        let mut directives: BTreeSet<_> = self.body.declared_reductions().collect();
        directives.extend(program.directives_in(program[stmt].range));
        let clauses = directives.into_iter().flat_map(|index| program.clause_exprs_of(index));
        clauses.map(Node::Expr).chain([stmt.into()]).collect()
    }

    /// `roots` hold all the code that will be quoted.
    pub fn apply_rewrites(&mut self, roots: &[Node]) {
        let (program, body) = (self.program, self.body);
        self.preserve_bindings(roots);
        let mut seen = HashSet::new();
        let distinct = body.rewrites.iter().filter(|(range, rewrite)| seen.insert((*range, discriminant(rewrite))));
        let mut changes: Vec<_> = distinct.map(|(range, rewrite)| (*range, Change::Planned(rewrite))).collect();
        let nodes: Vec<_> = roots.iter().flat_map(|&root| program.descendants(root)).collect();
        let conversions = Conversions::of(program, self.function, &nodes);
        // Children first, for a statement that has the tokens of its expression.
        changes.extend(nodes.iter().rev().map(|&node| (program.range(node), Change::Language(node))));
        changes.sort_by_key(|(range, change)| (range.end - range.start, order(change)));
        for (range, change) in changes {
            let text = match change {
                Change::Planned(rewrite) => self.planned(range, rewrite),
                Change::Language(node) => self.adapted(range, node, &conversions),
            };
            text.into_iter().for_each(|text| self.text.replace(range, text));
        }
    }

    fn adapted(&mut self, range: TokenRange, node: Node, conversions: &Conversions) -> Option<String> {
        if !self.emitter.is_c() {
            return arrays::adapt(self, node).or_else(|| self.external_c_function(node));
        }
        let Some(text) = arrays::adapt(self, node) else { return from_c::adapt(self, node, conversions) };
        self.text.replace(range, text);
        from_c::adapt(self, node, conversions).filter(|_| matches!(node, Node::Expr(_)))
    }

    /// The text that replaces `node`, if it names a function that another file defines with C's linkage.
    fn external_c_function(&self, node: Node) -> Option<String> {
        let (emitter, program) = (self.emitter, self.program);
        let Node::Expr(expr) = node else { return None };
        let ExprKind::Name(name) = program[expr].kind else { return None };
        let symbol = program.references[name].filter(|&symbol| !program[symbol].is_variable())?;
        let is_named = |&id: &_| program.symbol_of(id) == Some(symbol);
        let function = emitter.plan.functions.iter().find(|function| function.declarations.iter().any(is_named));
        function.filter(|function| function.definition.is_none() && emitter.has_device_alias(function))?;
        let alias = names::on_device(program.text(name));
        Some(if self.is_kernel { alias } else { format!("OFFRAMP_EITHER({alias}, {})", self.text.expr(expr)) })
    }

    fn planned(&mut self, range: TokenRange, rewrite: &Rewrite) -> Option<String> {
        let program = self.program;
        Some(match rewrite {
            Rewrite::Remove => String::new(),
            Rewrite::EndOfTrip => "return;".into(),
            Rewrite::Unrestricted => format!("offramp::Value<{}>", self.text.words(range)),
            Rewrite::Member => {
                let (this, last) = (&self.this, program.text(range.end - 1));
                match (program.text(range.start), last) {
                    ("this", _) => format!("{this}{}", self.text.words(TokenRange { start: range.start + 1, ..range })),
                    (_, ">") => format!("{this}->template {}", self.text.words(range)),
                    ("(", _) => format!("{this}->{last}"),
                    _ => format!("{this}->{}", self.text.words(range)),
                }
            }
            Rewrite::CallOnThis => {
                let this = if self.is_kernel { &self.this } else { "this" };
                format!("OFFRAMP_CALLEE({this})->{}", self.text.words(range))
            }
            Rewrite::This => self.this.clone(),
            &Rewrite::Global(symbol) => self.global(symbol),
            Rewrite::ValueOf => format!("offramp::value_of({})", self.text.range(range)),
            Rewrite::Constant(value) if program.text(range.start - 1) == "=" => value.to_string(),
            Rewrite::Constant(value) => format!("({value})"),
            &Rewrite::Private(variable) => self.variable_name(variable),
            &Rewrite::Query(Query::Rank(group)) => format!("int({})", self.rank(group)),
            &Rewrite::Query(Query::Size(group)) => format!("int({})", self.size(group)),
            &Rewrite::Query(Query::IsActive(group)) => format!("int({} > 1)", self.size(group)),
            Rewrite::Library(name) => format!("offramp::{name}"),
            Rewrite::Discarded => "offramp::never();".into(),
            Rewrite::Stop => STOP.into(),
            &Rewrite::StopUnless { test, wanted, value } => {
                let [yes, no] = if wanted { ["void()", STOP] } else { [STOP, "void()"] };
                format!("({} ? {yes} : {no}, {})", self.text.operand(test), self.text.inline(value))
            }
            &Rewrite::OnDevice(text) => text.into(),
            Rewrite::Accessor => format!("{}()", names::on_device(program.text(range.start))),
            Rewrite::Callee => format!("OFFRAMP_CALLEE({})", self.text.range(range)),
            &Rewrite::Direct(object) => {
                format!("offramp::Plain<decltype({})>::{}", self.emitter.name(object), self.text.range(range))
            }
            Rewrite::Locked => format!("offramp::locked([&] {{ {} }});", self.text.range(range)),
            Rewrite::AsFloat => format!("float({})", self.text.range(range)),
            Rewrite::Empty => format!("OFFRAMP_EMPTY({})", self.text.range(range)),
            Rewrite::Table => format!("OFFRAMP_TABLE({})", self.text.range(range)),
            &Rewrite::Lambda(variable) => self.emitter.name(variable),
            &Rewrite::Variant(function) => {
                let name = program.qualifier(program[function].home) + &self.emitter.function_name(function);
                let is_device_only = self.is_kernel || self.emitter.is_c();
                if is_device_only { name } else { format!("OFFRAMP_EITHER({name}, {})", self.text.words(range)) }
            }
            Rewrite::Atomic(atomic) => {
                let statement = updates::atomic(&self.text, atomic, |base| self.types.fresh(base));
                self.text.replace(TokenRange::single(range.start), self.emitter.directive_comment(atomic.directive));
                self.text.replace(TokenRange { start: range.start + 1, ..range }, statement);
                return None;
            }
            Rewrite::Accumulate(update) => {
                let is_placed_at_launch = |variable: &Variable| matches!(variable.place, Place::Slices { .. });
                let is_unsure = self.body.variables.iter().any(is_placed_at_launch);
                let function = if is_unsure { "accumulate_anywhere" } else { "accumulate" };
                format!("{};", updates::call(&self.text, function, update))
            }
            &Rewrite::ByLeader { group, has_value, alone } => {
                let context = if alone { self.context(Group::Alone) + " " } else { String::new() };
                let expr = self.text.range(range);
                let result = if has_value { format!("return {expr};") } else { format!("{expr}; return 0;") };
                format!("offramp::by_leader({}, [&] {{ {context}{result} }})", self.group(group))
            }
            &Rewrite::Hoisted(call) => {
                let name = self.types.fresh("result");
                self.hoisted.insert(call, format!("const auto {name} = {};", self.text.range(range)));
                name
            }
            Rewrite::Staged(array) => format!("{}[0]", self.staged[array]),
            &Rewrite::Whole(array, index) => {
                let is_aligned = self.program.variable(array).is_some_and(|array| self.aligned.contains(&array));
                let version =
                    self.index.as_ref().filter(|_| is_aligned).map_or(String::new(), |name| format!("<{name}>"));
                format!("offramp::whole{version}({}, {})", self.text.inline(array), self.text.operand(index))
            }
            Rewrite::Cached(window, subscripts) => {
                let subscripts: Vec<_> = subscripts.iter().map(|&subscript| self.text.inline(subscript)).collect();
                format!("{}({})", self.window_names[window.0].window, subscripts.join(", "))
            }
        })
    }
}
