//! Sketches Fortran: the procedures that hold directives, and those that they call.

mod action;
mod directive;
mod expression;
mod reader;
mod statement;
mod value;

use std::collections::HashMap;

use reader::Reader;

use crate::check::Purpose;
use crate::check::sketch::Sketch;
use crate::check::sketch::builder::{Builder, Worklist, maps_data};
use crate::check::sketch::query::Traits;
use crate::directive::{Requirement, Tag};
use crate::fortran::Lowered;
use crate::fortran::read::{self, ScopeId};
use crate::fortran::resolve::Resolver;
use crate::semantics::Memory;

pub fn sketch(lowered: &Lowered, memory: Memory, purpose: Purpose) -> Sketch<'_> {
    let Lowered { program, sources, .. } = lowered;
    let own = &program.statements[..program.own_statements];
    let mut directives = program.statements.iter().filter_map(|statement| read::Directive::of(statement)?.ok());
    let is_mapping = |token: &read::Token| maps_data(&token.text) || matches!(&*token.text, "mapper" | "managed");
    let is_unified = directives.any(|own| own.has_clause(Tag::Requires(Requirement::UnifiedSharedMemory)));
    let traits = Traits {
        is_fortran: true,
        memory: if is_unified { Memory::Unified } else { memory },
        maps_by_other_means: own.iter().any(|statement| statement.tokens.iter().any(is_mapping)),
    };
    let mut reader = Reader {
        program,
        resolver: Resolver::new(program),
        out: Builder::new(sources, traits),
        variables: HashMap::new(),
        procedures: Worklist::new(),
        blocks: HashMap::new(),
        scope: ScopeId::default(),
        updated: None,
        has_stdpar: Some(lowered.offloads_concurrent).filter(|&is_on| is_on || purpose == Purpose::Translation),
        targets: Vec::new(),
    };
    for at in (0..own.len()).filter(|&at| own[at].model.is_some() && !program.is_specification[at]) {
        reader.procedures.add(program.unit_of(program.scope_of[at]));
    }
    while let Some(&unit) = reader.procedures.keys.get(reader.out.sketch.procedures.len()) {
        reader.unit(unit);
    }
    reader.out.finish()
}
