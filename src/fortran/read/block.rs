//! Nests executable statements into constructs, and puts each directive around what it applies to.

use super::action;
use super::action::action;
use super::cursor::Cursor;
use super::directive::{Directive, Shape};
use super::expression::parse;
use super::program::{Name, Program};
use super::select::{self, Case};
use super::tree::{Branch, Expr, Head, Node, NodeKind};
use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::directive::{Model, Tag};
use crate::fortran::error::{Result, unreadable};
use crate::fortran::prescan::{Statement, Token};
use crate::source::Span;

const DEEPEST: usize = 200;
const CLOSERS: &str =
    "elseif elsewhere else endif enddo endselect endwhere endforall endassociate endblock casedefault case";

pub struct Blocks<'a> {
    program: &'a Program,
    /// The next statement.
    pub at: usize,
    end: usize,
    depth: usize,
}

impl<'a> Blocks<'a> {
    pub fn new(program: &'a Program, range: std::ops::Range<usize>) -> Self {
        Self { program, at: range.start, end: range.end, depth: 0 }
    }

    /// Every statement of the range.
    pub fn all(mut self) -> Result<Vec<Node>> {
        let nodes = self.body(None)?;
        if self.at < self.end { Err(unreadable(self.span(self.at), "statement: it closes nothing")) } else { Ok(nodes) }
    }

    fn span(&self, at: usize) -> Span {
        self.program.statements[at].span()
    }

    fn directive(&self) -> Option<Result<Directive>> {
        Directive::of(self.program.statements[..self.end].get(self.at)?)
    }

    /// The keyword that ends a block, if the next statement has one, and what follows it.
    fn closer(&self) -> Option<(&'static str, Cursor<'a>)> {
        let statement = self.program.statements[..self.end].get(self.at).filter(|next| next.model.is_none())?;
        let mut cursor = Cursor::new(&statement.tokens);
        if cursor.assignment().is_some() || Cursor::after_name(&statement.tokens).1.is_some() {
            return None;
        }
        Some((cursor.eat_any(CLOSERS).or_else(|| cursor.eat_any(select::GUARDS))?, cursor))
    }

    /// Reads up to a closing statement or directive, or through the statement labelled `last`.
    fn body(&mut self, last: Option<u32>) -> Result<Vec<Node>> {
        let mut nodes = Vec::new();
        while self.at < self.end && self.closer().is_none() && !self.directive().transpose()?.is_some_and(|d| d.is_end)
        {
            if self.program.is_specification[self.at] {
                self.at += 1;
                continue;
            }
            nodes.push(self.node()?);
            if last.is_some() && self.program.statements[self.at - 1].label == last {
                return Ok(nodes);
            }
        }
        // A jump to the closing statement leads to the end of the block.
        let label = self.closer().and_then(|_| self.program.statements[self.at].label);
        nodes.extend(label.map(|_| Node { at: self.at, label, name: None, kind: NodeKind::Continue }));
        Ok(nodes)
    }

    fn close(&mut self, keyword: &str, opened: usize) -> Result<()> {
        if self.closer().is_none_or(|(found, _)| found != keyword) {
            let message = format!("this construct needs an `end {}` inside its region", &keyword[3..]);
            return Err(Diagnostic::new(Rule::Syntax, self.span(opened), message));
        }
        self.at += 1;
        Ok(())
    }

    pub fn node(&mut self) -> Result<Node> {
        let (at, directive) = (self.at, self.directive().transpose()?);
        let statement = &self.program.statements[at];
        if self.depth == DEEPEST {
            return Err(unreadable(statement.span(), "statement: it is nested too deeply"));
        }
        let (cursor, name) = Cursor::after_name(&statement.tokens);
        self.at += 1;
        self.depth += 1;
        let kind = match directive {
            Some(directive) => self.directed(directive),
            None => self.statement(cursor.rest, at),
        };
        self.depth -= 1;
        Ok(Node { at, label: statement.label, name: name.map(|name| name.text.clone()), kind: kind? })
    }

    fn statement(&mut self, tokens: &'a [Token], at: usize) -> Result<NodeKind> {
        let (mut cursor, span) = (Cursor::new(tokens), self.span(at));
        if tokens.is_empty() {
            return Err(unreadable(span, "statement"));
        }
        let keywords = "if selectcase selecttype selectrank where forall associate block do";
        let is_while = cursor.peek() == "dowhile";
        let keyword = if cursor.assignment().is_some() { None } else { cursor.eat_any(keywords) };
        match keyword {
            None if is_while && cursor.eat("dowhile") => {
                let condition = parse(cursor.group().unwrap_or_default(), span)?;
                Ok(NodeKind::Do(Head::While(condition), self.loop_body(None, at)?))
            }
            None => Ok(action(tokens).unwrap_or_else(NodeKind::Refused)),
            Some("do") => {
                let last = cursor.number();
                Ok(NodeKind::Do(action::head(cursor, span)?, self.loop_body(last, at)?))
            }
            Some(keyword @ ("block" | "associate")) => {
                let body = self.body(None)?;
                self.close(&format!("end{keyword}"), at)?;
                Ok(NodeKind::Scoped(body))
            }
            Some(keyword) => {
                let header = cursor.group().ok_or_else(|| unreadable(span, "statement"))?;
                self.with_header(keyword, header, cursor, at)
            }
        }
    }

    fn with_header(&mut self, keyword: &str, header: &[Token], rest: Cursor<'a>, at: usize) -> Result<NodeKind> {
        let span = self.span(at);
        if keyword == "selectcase" {
            return Ok(NodeKind::Select(parse(header, span)?, self.cases(at)?));
        }
        if keyword.starts_with("select") {
            return select::chain(self.program, at, header, self.guarded(at)?);
        }
        if keyword == "if"
            && let Some(&[negative, zero, positive]) = action::labels(rest.rest).as_deref()
        {
            return Ok(NodeKind::ArithmeticIf(parse(header, span)?, [negative, zero, positive]));
        }
        let is_construct = rest.is_done() || (rest.rest.len() == 1 && rest.peek() == "then");
        let body = match is_construct {
            true => self.body(None)?,
            false => vec![Node { at, label: None, name: None, kind: self.statement(rest.rest, at)? }],
        };
        if keyword == "forall" {
            is_construct.then(|| self.close("endforall", at)).transpose()?;
            return Ok(NodeKind::Forall(action::indices(header, span)?, body));
        }
        let mut branches = vec![Branch { at, test: Some(parse(header, span)?), body }];
        while is_construct && let Some(("elseif" | "elsewhere" | "else", mut cursor)) = self.closer() {
            let at = self.at;
            self.at += 1;
            let test = cursor.group().map(|test| parse(test, self.span(at))).transpose()?;
            branches.push(Branch { at, test, body: self.body(None)? });
        }
        is_construct.then(|| self.close(&format!("end{keyword}"), at)).transpose()?;
        Ok(if keyword == "if" { NodeKind::If(branches) } else { NodeKind::Where(branches) })
    }

    fn cases(&mut self, opened: usize) -> Result<Vec<Branch<Vec<Expr>>>> {
        let mut branches = Vec::new();
        while let Some(("case" | "casedefault", mut cursor)) = self.closer() {
            let at = self.at;
            self.at += 1;
            let test = action::list(cursor.group().unwrap_or_default(), self.span(at))?;
            branches.push(Branch { at, test, body: self.body(None)? });
        }
        self.close("endselect", opened)?;
        Ok(branches)
    }

    fn guarded(&mut self, opened: usize) -> Result<Vec<Case<'a>>> {
        let mut cases = Vec::new();
        while let Some((keyword, mut cursor)) =
            self.closer().filter(|(found, _)| select::GUARDS.split(' ').any(|own| own == *found))
        {
            let at = self.at;
            self.at += 1;
            cases.push(Case { at, keyword, inside: cursor.group().unwrap_or_default(), body: self.body(None)? });
        }
        self.close("endselect", opened)?;
        Ok(cases)
    }

    fn loop_body(&mut self, last: Option<u32>, opened: usize) -> Result<Vec<Node>> {
        let body = self.body(last)?;
        if last.is_none() || self.program.statements[self.at - 1].label != last {
            self.close("enddo", opened)?;
        }
        Ok(body)
    }

    fn directed(&mut self, mut directive: Directive) -> Result<NodeKind> {
        let invalid = |directive: &Directive, problem: &str| {
            Diagnostic::new(Rule::InvalidDirective, directive.span, format!("`{}` {problem}", directive.name))
        };
        let (shape, mut body) = (directive.shape(), Vec::new());
        match shape {
            Shape::Alone => return Ok(NodeKind::Directive(directive, body)),
            Shape::Block => body = self.region_body(&directive)?,
            Shape::Loop | Shape::Atomic => {
                let count = if shape == Shape::Atomic && directive.has_clause(Tag::Capture) { 2 } else { 1 };
                let is_loop =
                    |next: Result<Directive>| next.is_ok_and(|next| shape == Shape::Loop && next.transforms_loop());
                while body.len() < count
                    && self.at < self.end
                    && self.closer().is_none()
                    && self.directive().is_none_or(is_loop)
                {
                    body.push(self.node()?);
                    // An `if` with an `else` both compares and captures.
                    if matches!(&body[..], [Node { kind: NodeKind::If(branches), .. }] if branches.len() > 1) {
                        break;
                    }
                }
            }
        }
        if shape == Shape::Loop && !matches!(body[..], [Node { kind: NodeKind::Do(..) | NodeKind::Directive(..), .. }])
        {
            return Err(invalid(&directive, "must be followed by a `do` loop").because(Cause::WrongStatement));
        }
        if !self.take_end(&mut directive)? && shape == Shape::Block && !is_strictly_structured(&body, self.program) {
            return Err(invalid(&directive, "has no matching `end` directive").because(Cause::UnmatchedEnd));
        }
        Ok(NodeKind::Directive(directive, body))
    }

    /// Under OpenMP, a `block` construct that opens the body is all of it, unless an `end` directive comes later.
    fn region_body(&mut self, directive: &Directive) -> Result<Vec<Node>> {
        let (start, whole) = (self.at, self.body(None));
        let after = self.at;
        if directive.model == Model::OpenMp
            && (whole.is_err() || !self.take_end(&mut directive.clone())?)
            && self.program.statements[..self.end]
                .get(start)
                .is_some_and(|first| Cursor::after_name(&first.tokens).0.eat("block"))
        {
            self.at = start;
            let first = self.node().map(|node| vec![node]);
            if first.as_ref().is_ok_and(|body| is_strictly_structured(body, self.program)) {
                return first;
            }
        }
        self.at = after;
        whole
    }

    /// The clauses of an `end` directive, such as `nowait`, join those of its start.
    fn take_end(&mut self, start: &mut Directive) -> Result<bool> {
        let Some(end) = self.directive().transpose()?.filter(|end| start.is_ended_by(end)) else { return Ok(false) };
        start.clauses.extend(end.clauses);
        self.at += 1;
        Ok(true)
    }
}

/// A directive around nothing but a `block` construct needs no end.
fn is_strictly_structured(body: &[Node], program: &Program) -> bool {
    matches!(body, [Node { at, kind: NodeKind::Scoped(_), .. }] if Cursor::after_name(&program.statements[*at].tokens).0.eat("block"))
}

/// The first statement but `return` that leaves `nodes`, which are read from `statements`.
pub fn jump_out(nodes: &[Node], statements: &[Statement]) -> Option<usize> {
    jump_from(nodes, 0, &mut Vec::new(), statements)
}

/// `loops` counts the loops around the nodes, and `names` holds the constructs.
fn jump_from<'a>(
    nodes: &'a [Node],
    loops: usize,
    names: &mut Vec<&'a Name>,
    statements: &[Statement],
) -> Option<usize> {
    nodes.iter().find_map(|node| {
        let is_outside = |label: &u32| statements.iter().all(|statement| statement.label != Some(*label));
        let leaves = match &node.kind {
            NodeKind::Exit(name) | NodeKind::Cycle(name) => {
                name.as_ref().map_or(loops == 0, |name| !names.contains(&name))
            }
            NodeKind::Goto(label) => is_outside(label),
            NodeKind::ComputedGoto(labels, _) => labels.iter().any(is_outside),
            NodeKind::ArithmeticIf(_, labels) => labels.iter().any(is_outside),
            _ => false,
        };
        names.extend(&node.name);
        let loops = loops + usize::from(matches!(node.kind, NodeKind::Do(..)));
        let inner = node.bodies().into_iter().find_map(|body| jump_from(body, loops, names, statements));
        names.truncate(names.len() - usize::from(node.name.is_some()));
        leaves.then_some(node.at).or(inner)
    })
}
