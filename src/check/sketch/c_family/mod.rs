//! Sketches C and C++: the functions that hold directives, and those that they call.

mod callee;
mod directive;
mod expression;
mod reader;
mod statement;
mod value;

use std::collections::HashMap;

use reader::Reader;

use crate::analysis::Analysis;
use crate::check::sketch::Sketch;
use crate::check::sketch::builder::{Builder, Worklist, maps_data};
use crate::check::sketch::query::Traits;
use crate::directive::Construct;
use crate::plan::declarations;
use crate::semantics::Memory;
use crate::syntax::Program;

/// Calls `judge` with the sketch of `program`.
pub fn with_sketch<T>(program: &Program, memory: Memory, judge: impl FnOnce(&Sketch) -> T) -> T {
    let mut analysis = Analysis::new(program, None);
    // The plan reports what is wrong with these directives.
    let declared = declarations::read(&mut analysis, &mut Vec::new());
    let mut reader = Reader {
        program,
        analysis: &analysis,
        declared,
        out: Builder::new(&program.unit.sources, traits(program, memory)),
        variables: HashMap::new(),
        procedures: Worklist::new(),
        updated: None,
        is_in_switch: false,
        nested_statement: Reader::statement,
    };
    for function in program.sites.values().filter_map(|site| site.function) {
        let siblings = program[function].record.iter().flat_map(|&record| &program[record].methods);
        for &function in [function].iter().chain(siblings) {
            analysis.definition(function).map(|definition| reader.procedures.add(definition));
        }
    }
    while let Some(&function) = reader.procedures.keys.get(reader.out.sketch.procedures.len()) {
        reader.function(function);
    }
    judge(&reader.out.finish())
}

fn traits(program: &Program, memory: Memory) -> Traits {
    let is_routine = |text: &str| ["acc_", "omp_", "llvm", "cuda", "hip"].iter().any(|start| text.starts_with(start));
    Traits {
        is_fortran: false,
        memory: memory.of_file(&program.directives),
        maps_by_other_means: program.directives.iter().any(|directive| directive.has(Construct::DeclareMapper))
            || program.unit.tokens.iter().any(|token| is_routine(&token.text) && maps_data(&token.text)),
    }
}
