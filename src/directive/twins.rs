//! Code that is written for either model, when both are on. Directives of both with no code between them are twins.
//!
//! A procedure with twins loses all its OpenMP, since the two models' data directives need not mirror each other.

use std::collections::BTreeSet;

use super::vocabulary::{Construct, Model};
use crate::diagnostic::{Diagnostic, Rule};
use crate::source::Span;

/// An executable directive, in any language.
pub struct Placed {
    pub model: Model,
    pub constructs: Vec<Construct>,
    pub is_end: bool,
    /// It shares out the work of the next statement.
    pub shares_work: bool,
    pub procedure: usize,
    /// The directive before it is the statement before it.
    pub is_adjacent: bool,
    pub variables: BTreeSet<String>,
    pub span: Span,
}

#[derive(Default)]
pub struct Choice {
    /// Indices of the directives to leave out.
    pub dropped: Vec<usize>,
    pub diagnostic: Option<Diagnostic>,
}

/// The names in a directive's lists, without those in subscripts.
pub fn listed_names<'w>(words: impl Iterator<Item = &'w str>) -> BTreeSet<String> {
    let mut depth = 0;
    let is_listed = |word: &&str| {
        depth += i32::from(matches!(*word, "(" | "[")) - i32::from(matches!(*word, ")" | "]"));
        depth == 1 && word.starts_with(char::is_alphabetic)
    };
    words.filter(is_listed).map(String::from).collect()
}

impl Placed {
    fn has_any(&self, constructs: &[Construct]) -> bool {
        self.constructs.iter().any(|own| constructs.contains(own))
    }

    fn is_compute(&self) -> bool {
        self.constructs[0].is_compute() && !self.is_end
    }

    fn is_work_twin(&self, openmp: &Self) -> bool {
        (self.is_compute() || self.shares_work) && (openmp.is_compute() || openmp.shares_work)
    }

    fn is_data_twin(&self, openmp: &Self) -> bool {
        self.constructs[0].is_device_directive()
            && self.constructs == openmp.constructs
            && !self.variables.is_disjoint(&openmp.variables)
    }
}

pub fn choose(directives: &[Placed]) -> Choice {
    let runs = || directives.chunk_by(|_, next| next.is_adjacent);
    let twins = |is_twin: fn(&Placed, &Placed) -> bool| -> Vec<&Placed> {
        let in_run = |run| {
            let of = move |model| <[Placed]>::iter(run).filter(move |own| own.model == model && !own.is_end);
            of(Model::OpenMp).filter(move |openmp| of(Model::OpenAcc).any(|openacc| is_twin(openacc, openmp)))
        };
        runs().flat_map(in_run).collect()
    };
    let mut found = twins(Placed::is_work_twin);
    // Beside regions that have one model each, these are a program that uses both on the same data.
    if !found.is_empty() || !directives.iter().any(Placed::is_compute) {
        found.extend(twins(Placed::is_data_twin));
    }
    let Some(first) = found.first() else { return Choice::default() };
    let procedures = BTreeSet::from_iter(found.iter().map(|own| own.procedure));
    let is_dropped = |own: &Placed| own.model == Model::OpenMp && procedures.contains(&own.procedure);
    let starts_threads = |own: &&Placed| own.has_any(&[Construct::Parallel, Construct::Target, Construct::Teams]);
    let with_threads = BTreeSet::from_iter(directives.iter().filter(starts_threads).map(|own| own.procedure));
    let obstacle = |run: &[Placed], own: &Placed| match own.constructs[0] {
        _ if !is_dropped(own) || own.is_end => None,
        Construct::Update if run.iter().all(|other| other.model == Model::OpenMp) => {
            Some("OpenACC has no directive for this update")
        }
        first if first.is_device_directive() || matches!(first, Construct::Simd | Construct::Tile) => None,
        _ if run.iter().any(|other| other.model == Model::OpenAcc && other.constructs == own.constructs) => None,
        _ => (!with_threads.contains(&own.procedure)).then_some("this directive is for its callers' threads"),
    };
    let diagnostic = match runs().find_map(|run| run.iter().find_map(|own| Some((own.span, obstacle(run, own)?)))) {
        Some((span, why)) => Diagnostic::new(
            Rule::Unsupported,
            span,
            format!("this procedure is written for either model, both are on, and {why}"),
        ),
        None => {
            let message =
                "both models have a directive here, so such procedures of this file are built with OpenACC alone";
            Diagnostic::new(Rule::IgnoredDirective, first.span, message)
        }
    };
    Choice {
        dropped: (0..directives.len()).filter(|&at| is_dropped(&directives[at])).collect(),
        diagnostic: Some(diagnostic.help("name one model: `-fopenacc` or `-fopenmp`")),
    }
}
