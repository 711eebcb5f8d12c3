//! Puts new statements among the user's lines, in the file's own source form.

use std::collections::{BTreeMap, BTreeSet};

use crate::fortran::options::Form;
use crate::fortran::prescan::{Line, Statement};
use crate::source::{Presumed, SourceMap};

/// Columns 7 to 72, less the `&` of free form.
const WIDTH: usize = 64;

/// A `return` statement that must end constructs first.
struct Leaving {
    label: Option<u32>,
    condition: Option<String>,
    action: String,
    closing: Vec<String>,
}

/// All by the index of a line.
#[derive(Default)]
pub struct Edits {
    /// Each after the line of the directive that asks for it.
    first: BTreeMap<usize, Vec<(usize, Vec<String>)>>,
    before: BTreeMap<usize, Vec<String>>,
    after: BTreeMap<usize, Vec<String>>,
    leaving: BTreeMap<usize, Leaving>,
    hidden: BTreeSet<usize>,
    /// The lines of compute constructs.
    offloaded: BTreeSet<usize>,
}

impl Edits {
    pub fn is_empty(&self) -> bool {
        self.first.is_empty() && self.before.is_empty() && self.hidden.is_empty()
    }

    /// Ahead of whatever `before` adds.
    pub(super) fn first(&mut self, statement: &Statement, directive: &Statement, lines: Vec<String>) {
        self.first.entry(statement.lines.start).or_default().push((directive.lines.start, lines));
    }

    pub(super) fn before(&mut self, statement: &Statement, lines: Vec<String>) {
        self.before.entry(statement.lines.start).or_default().extend(lines);
    }

    pub(super) fn after(&mut self, statement: &Statement, lines: Vec<String>) {
        self.after.entry(statement.lines.end - 1).or_default().extend(lines);
    }

    /// Makes comments of its lines.
    pub(super) fn hide(&mut self, statement: &Statement) {
        self.hidden.extend(statement.lines.clone());
    }

    pub(super) fn note_offloaded(&mut self, statement: &Statement) {
        self.offloaded.extend(statement.lines.clone());
    }

    pub(super) fn is_hidden(&self, statement: &Statement) -> bool {
        self.hidden.contains(&statement.lines.start)
    }

    /// Whether the host no longer runs it as it is written.
    pub fn is_replaced(&self, statement: &Statement) -> bool {
        self.is_hidden(statement) || self.offloaded.contains(&statement.lines.start)
    }

    /// Replaces `if (condition) action` by statements that run `closing` before the action.
    pub(super) fn leave_by(
        &mut self,
        statement: &Statement,
        condition: Option<String>,
        action: String,
        closing: Vec<String>,
    ) {
        let leaving = Leaving { label: statement.label, condition, action, closing: Vec::new() };
        self.leaving.entry(statement.lines.start).or_insert(leaving).closing.extend(closing);
        self.hide(statement);
    }

    /// Line markers lead gfortran back to the user's files. Every new line counts as the one that it stands for.
    pub fn apply(&self, lines: &[Line], sources: &SourceMap, form: Form) -> String {
        let (mut text, mut next) = (String::new(), None::<Presumed>);
        let mut put = |index: usize, line: &str| {
            let span = lines[index].span;
            let position = sources.file(span.file).presumed(span.start);
            match &next {
                Some(next) if *next == position => {}
                Some(next) if next.file == position.file => text += &format!("# {}\n", position.line),
                _ => text += &format!("# {} {}\n", position.line, position.file),
            }
            text += &format!("{line}\n");
            next = Some(Presumed { line: position.line + 1 + line.matches('\n').count() as u32, ..position });
        };
        let spell = |statements: &[String]| {
            let laid_out = statements.iter().map(|statement| lay_out(statement, form));
            laid_out.flat_map(|own| own.lines().map(String::from).collect::<Vec<_>>()).collect::<Vec<_>>()
        };
        for (index, line) in lines.iter().enumerate() {
            for (origin, added) in self.first.get(&index).into_iter().flatten() {
                spell(added).iter().for_each(|added| put(*origin, added));
            }
            let leaving = self.leaving.get(&index).map(Leaving::statements);
            let before = self.before.get(&index).into_iter().chain(&leaving);
            before.flat_map(|added| spell(added)).for_each(|added| put(index, &added));
            put(index, &format!("{}{}", if self.hidden.contains(&index) { "! " } else { "" }, line.text));
            self.after.get(&index).into_iter().flat_map(|added| spell(added)).for_each(|added| put(index, &added));
        }
        text
    }
}

impl Leaving {
    fn statements(&self) -> Vec<String> {
        let mut lines: Vec<_> = self.label.iter().map(|label| format!("{label} continue")).collect();
        lines.extend(self.condition.iter().map(|condition| format!("if ({condition}) then")));
        lines.extend(self.closing.iter().chain([&self.action]).cloned());
        lines.extend(self.condition.iter().map(|_| "end if".into()));
        lines
    }
}

/// Each line but the last is full, so that a name or a string may go on in the next in both forms.
fn lay_out(statement: &str, form: Form) -> String {
    const SENTINEL: &str = "!$omp";
    let sentinel = if statement.starts_with(SENTINEL) { SENTINEL } else { "" };
    if statement.starts_with('!') && sentinel.is_empty() {
        return statement.into();
    }
    let (label, rest) = statement.split_at(statement.find(|c: char| !c.is_ascii_digit()).unwrap_or(0) + sentinel.len());
    let (width, joint) = match form {
        Form::Free => (WIDTH, format!("&\n{sentinel:<5}&")),
        Form::Fixed(columns) => {
            (if columns == usize::MAX { WIDTH } else { columns.saturating_sub(6).max(1) }, format!("\n{sentinel:<5}&"))
        }
    };
    let (mut pieces, mut rest) = (Vec::new(), rest.trim_start().chars().collect::<Vec<_>>());
    while rest.len() > width {
        // Outside strings, a blank is a better place to break.
        let cut = (1..width).rev().find(|&at| rest[at - 1] == ' ' && !statement.contains(['"', '\''])).unwrap_or(width);
        pieces.push(rest.drain(..cut).collect::<String>());
    }
    pieces.push(rest.into_iter().collect());
    format!("{label:<6}{}", pieces.join(&joint))
}
