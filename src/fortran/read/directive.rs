//! Fortran's spelling of directives, read into `directive`'s vocabulary. No other part of the front end looks at a name.
//!
//! Operands stay tokens. Whether they are valid is judged once they are in C's spelling.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::LazyLock;

use super::cursor::Cursor;
use super::phrase::{Phrase, phrases};
use crate::directive::{
    self, Association, ClauseHead, Construct, Model, Modifier, Outline, Signature, Tag, Takes, Written,
    clauses_for_gpu, table_of,
};
use crate::fortran::error::Result;
use crate::fortran::prescan::{Statement, Token};
use crate::source::Span;

const FORTRAN_ONLY: [(&str, Construct); 2] =
    [("workshare", Construct::Workshare), ("workdistribute", Construct::Workdistribute)];
const FORTRAN_COMBINED: [&str; 2] = ["parallel workshare", "teams workdistribute"];
/// The names in OpenMP's table that start so are C's alone, or are left to gfortran unread.
const UNREAD: [&str; 6] = ["end ", "begin declare", "begin assumes", "cancellation", "dispatch", "interop"];

#[derive(Clone)]
pub struct Directive {
    pub model: Model,
    pub is_end: bool,
    /// For messages, such as `target teams distribute`. It is empty for one that we do not know.
    pub name: String,
    /// Outermost first. Never empty.
    pub constructs: Vec<Construct>,
    pub argument: Option<Rc<[Token]>>,
    pub clauses: Vec<Clause>,
    pub span: Span,
}

#[derive(Clone)]
pub struct Clause {
    pub head: ClauseHead,
    pub takes: Takes,
    pub phrase: Phrase,
}

/// What a directive applies to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Alone,
    Loop,
    /// The statements up to its `end` directive.
    Block,
    Atomic,
}

impl Directive {
    /// `None` for a statement that is no directive.
    pub fn of(statement: &Statement) -> Option<Result<Self>> {
        let model = statement.model?;
        let (mut name, used) = name_of(&statement.tokens, model);
        let mut cursor = Cursor::new(&statement.tokens[used..]);
        if is_misnamed_end(statement) {
            (name, cursor.rest) = ("end parallel loop".into(), &[]);
        }
        let argument = cursor.group().map(Into::into);
        let is_end = name.starts_with("end ");
        let name = name.trim_start_matches("end ").trim().to_owned();
        let constructs = constructs_of(&name, model);
        Some(phrases(cursor).map(|phrases| {
            let clauses = phrases.into_iter().map(|phrase| Clause::read(phrase, model, &constructs)).collect();
            Self { model, is_end, name, constructs, argument, clauses, span: statement.span() }.for_gpu()
        }))
    }

    /// With its `device_type` groups resolved. Faulty ones stay, and are reported in C's spelling.
    fn for_gpu(self) -> Self {
        let has_groups = self.model == Model::OpenAcc && self.has_clause(Tag::DeviceType);
        if !has_groups || !self.clauses.iter().all(|clause| self.takes(clause)) {
            return self;
        }
        let (written, mut problems) = (self.clauses.iter().map(Clause::written).collect::<Vec<_>>(), Vec::new());
        let kept = clauses_for_gpu(self.constructs[0], &written, &mut problems);
        let clauses = kept.into_iter().map(|at| self.clauses[at].clone()).collect();
        if problems.is_empty() { Self { clauses, ..self } } else { self }
    }

    /// One that nobody wrote.
    pub fn implied(model: Model, constructs: &[Construct], clauses: Vec<Clause>, span: Span) -> Self {
        let leaf = |&construct: &Construct| table_of(model).leaves.iter().find(|leaf| leaf.construct == construct);
        let name = constructs.iter().filter_map(leaf).map(|leaf| leaf.name).collect::<Vec<_>>().join(" ");
        Self { model, is_end: false, name, constructs: constructs.to_vec(), argument: None, clauses, span }
    }

    pub fn outline(&self) -> Outline<'_> {
        let clauses = self.clauses.iter().map(|clause| &clause.head).collect();
        Outline { model: self.model, constructs: &self.constructs, clauses }
    }

    pub fn has(&self, construct: Construct) -> bool {
        self.constructs.contains(&construct)
    }

    pub fn has_clause(&self, tag: Tag) -> bool {
        self.clause(tag).is_some()
    }

    pub fn clause(&self, tag: Tag) -> Option<&Clause> {
        self.clauses.iter().find(|clause| clause.head.tag == tag)
    }

    pub fn takes(&self, clause: &Clause) -> bool {
        Signature::of(self.model, &self.c_name()).takes(&clause.name)
    }

    /// Its argument as a clause, as in `cache(list)`, `wait(queues)` and `declare target(list)`.
    pub fn own_clause(&self) -> Clause {
        let name = if self.has(Construct::DeclareTarget) { "enter" } else { &self.name };
        let phrase = Phrase { name: name.into(), argument: self.argument.clone(), span: self.span };
        Clause::read(phrase, self.model, &self.constructs)
    }

    pub fn shape(&self) -> Shape {
        let (table, last) = (table_of(self.model), self.name.rsplit(' ').next().unwrap_or_default());
        let leaf = table.leaf(&self.name).or_else(|| table.leaf(c_word(last)));
        match (self.constructs[self.constructs.len() - 1], leaf.map(|leaf| leaf.association)) {
            (Construct::Atomic, _) => Shape::Atomic,
            (Construct::Advice, _) if last == "unroll" => Shape::Loop,
            (Construct::Workshare | Construct::Workdistribute, _) => Shape::Block,
            (Construct::Metadirective, _) if self.name.starts_with("begin") => Shape::Block,
            // It only separates the parts of `sections`.
            (Construct::Section, _) => Shape::Alone,
            (Construct::Ordered, _) if self.has_clause(Tag::Depend) || self.has_clause(Tag::Doacross) => Shape::Alone,
            (_, Some(Association::Loop)) => Shape::Loop,
            (_, Some(Association::Block)) => Shape::Block,
            _ => Shape::Alone,
        }
    }

    pub fn is_ended_by(&self, end: &Directive) -> bool {
        let short = self.name.strip_suffix(" loop").filter(|_| self.is_compute());
        let short = short.or(self.name.strip_prefix("begin "));
        end.is_end && end.model == self.model && (end.name == self.name || Some(&*end.name) == short)
    }

    /// Whether it belongs among a unit's declarations.
    pub fn is_specification(&self) -> bool {
        ["declare", "routine", "requires", "threadprivate", "assumes"].iter().any(|word| self.name.starts_with(word))
    }

    /// Whether it is `assume`, `assumes` or `nothing`. Leaving those out cannot change a result.
    pub fn is_advice(&self) -> bool {
        self.has(Construct::Advice) && self.shape() != Shape::Loop
    }

    pub fn is_nothing(&self) -> bool {
        self.name == "nothing"
    }

    /// Whether it makes other loops of its own, which another directive may apply to.
    pub fn transforms_loop(&self) -> bool {
        (self.has(Construct::Tile) || self.has(Construct::Advice)) && self.shape() == Shape::Loop && !self.is_end
    }

    /// Its name as C spells it.
    pub fn c_name(&self) -> String {
        self.name.split(' ').map(c_word).collect::<Vec<_>>().join(" ")
    }

    /// Whether it starts code that runs on the device.
    pub fn is_compute(&self) -> bool {
        self.constructs[0].is_compute() && !self.is_end
    }
}

impl Clause {
    fn read(phrase: Phrase, model: Model, constructs: &[Construct]) -> Self {
        let (mut cursor, mut words) = (Cursor::new(phrase.tokens()), Vec::new());
        while let Some((first, rest)) = cursor.rest.split_first() {
            words.push(&*first.text);
            if cursor.group().is_none() {
                cursor.rest = rest;
            }
        }
        let row = table_of(model).row(&phrase.name, constructs);
        Self { head: row.head(&words), takes: row.takes, phrase }
    }

    /// One that nobody wrote.
    pub fn implied(model: Model, tag: Tag, list: &[Token], span: Span) -> Self {
        Self::read(
            Phrase { name: table_of(model).clause_name(tag).into(), argument: Some(list.into()), span },
            model,
            &[],
        )
    }

    /// A locality specifier of `do concurrent`, as the clause of OpenMP that means the same.
    pub fn locality(specifier: Phrase) -> Self {
        let name = match &*specifier.name {
            "local" => "private",
            "local_init" => "firstprivate",
            "reduce" => "reduction",
            "shared" => "shared",
            _ => "",
        };
        Self::read(Phrase { name: name.into(), ..specifier }, Model::OpenMp, &[])
    }

    /// The same clause with nothing but `list` in its parentheses.
    pub fn with_list(&self, list: &[Token]) -> Self {
        Self { phrase: Phrase { argument: Some(list.into()), ..self.phrase.clone() }, ..self.clone() }
    }

    /// The same clause with no parentheses.
    pub fn bare(self) -> Self {
        Self { phrase: Phrase { argument: None, ..self.phrase }, ..self }
    }

    fn written(&self) -> Written<'_> {
        let words = std::iter::once(&*self.name).chain(self.tokens().iter().map(|token| &*token.text)).collect();
        Written { tag: self.head.tag, words, span: self.span }
    }

    pub fn modifier(&self, wanted: Modifier) -> Option<Phrase> {
        self.modifiers().into_iter().find(|own| Modifier::named(&own.name) == Some(wanted))
    }
}

impl std::ops::Deref for Clause {
    type Target = Phrase;
    fn deref(&self) -> &Phrase {
        &self.phrase
    }
}

/// A word of a directive's name as C spells it.
pub fn c_word(word: &str) -> &str {
    if word == "do" { "for" } else { word }
}

/// Whether it is OpenACC's `end parallel loop` as OpenMP would spell it.
pub fn is_misnamed_end(statement: &Statement) -> bool {
    statement.model == Some(Model::OpenAcc)
        && statement.tokens.iter().map(|token| &*token.text).collect::<String>() == "endparalleldo"
}

/// Whether the words of an OpenMP directive, which need not be readable, start with `target`.
pub fn starts_with_target(tokens: &[Token]) -> bool {
    tokens.first().is_some_and(|first| first.text.starts_with("target"))
}

/// Whether the statement is a directive, readable or not, that has a word of this construct's name.
pub fn mentions(statement: &Statement, construct: Construct) -> bool {
    let leaves = [Model::OpenMp, Model::OpenAcc].into_iter().flat_map(|model| table_of(model).leaves);
    let mut names = leaves.map(|leaf| (leaf.name, leaf.construct)).chain(FORTRAN_ONLY);
    let has = |name: &str| statement.tokens.iter().any(|token| *token.text == *name);
    statement.model.is_some() && names.any(|(name, own)| own == construct && has(name))
}

/// Whether the statement is a directive of a later standard.
pub fn is_later(statement: &Statement) -> bool {
    let words: Vec<&str> = statement.tokens.iter().map(|token| &*token.text).collect();
    statement.model.is_some_and(|model| directive::is_later(model, &words))
        || mentions(statement, Construct::Workdistribute)
}

fn constructs_of(name: &str, model: Model) -> Vec<Construct> {
    let leaf = |name: &str| {
        let own = FORTRAN_ONLY.iter().find(|&&(own, _)| own == name).map(|&(_, construct)| construct);
        own.or_else(|| Some(table_of(model).leaf(c_word(name))?.construct))
    };
    let constructs = leaf(name).map_or_else(|| name.split(' ').filter_map(leaf).collect(), |only| vec![only]);
    if constructs.is_empty() { vec![Construct::Unknown] } else { constructs }
}

/// For each word of a directive's name, those that may follow it. `^` is the start.
fn followers(names: impl Iterator<Item = &'static str>) -> HashMap<&'static str, Vec<&'static str>> {
    let mut followers: HashMap<_, Vec<_>> = HashMap::new();
    for name in names {
        let words = name.split(' ').map(|word| if word == "for" { "do" } else { word });
        for (word, next) in std::iter::once("^").chain(words.clone()).zip(words) {
            followers.entry(word).or_default().push(next);
        }
    }
    followers
}

fn longest_follower(model: Model, last: &str, text: &str) -> Option<&'static str> {
    static OPENACC: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| followers(table_of(Model::OpenAcc).names()));
    static OPENMP: LazyLock<HashMap<&str, Vec<&str>>> = LazyLock::new(|| {
        let read = table_of(Model::OpenMp).names().filter(|name| !UNREAD.iter().any(|start| name.starts_with(start)));
        followers(read.chain(FORTRAN_ONLY.map(|(name, _)| name)).chain(FORTRAN_COMBINED))
    });
    let words = if model == Model::OpenMp { OPENMP.get(last) } else { OPENACC.get(last) };
    words?.iter().copied().filter(|word| text.starts_with(word)).max_by_key(|word| word.len())
}

/// The name, and how many tokens it takes. Blanks between its words are optional.
fn name_of(tokens: &[Token], model: Model) -> (String, usize) {
    let (mut name, mut last) = (String::new(), "^");
    for (used, token) in tokens.iter().enumerate() {
        let (mut text, mut longer) = (&*token.text, name.clone());
        if used == 0
            && let Some(rest) = text.strip_prefix("end")
        {
            (text, longer) = (rest, "end ".into());
        }
        while let Some(word) = longest_follower(model, last, text) {
            // What follows `declare target` is a clause, even if it is `enter`.
            (text, last) = (&text[word.len()..], if last == "declare" { "" } else { word });
            longer = longer + word + " ";
        }
        if !text.is_empty() {
            return (name, used);
        }
        name = longer;
    }
    (name, tokens.len())
}
