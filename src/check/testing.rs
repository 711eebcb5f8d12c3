//! Sketches a piece of C for the unit tests.

use super::sketch::{self, NodeId, Sketch, VariableId};
use crate::directive::{self, Models};
use crate::preprocess::testing::Fixture;
use crate::semantics::Memory;
use crate::syntax;

/// `body` stands in a function with the parameters `a`, `b` and `n`. `@` is short for a line `#pragma`, up to a `$`.
pub fn with_sketch<T>(body: &str, inspect: impl FnOnce(&Sketch) -> T) -> T {
    let body = body.replace('@', "\n#pragma ").replace('$', "\n");
    let text = format!(
        "void unknown(void *); int global; float first(float *p) {{ return p[0]; }} void clear(float *p) {{ p[0] = 0; }}\n\
         void f(float *a, float *b, int n) {{\n{body}\n#pragma omp taskyield\n}}\n"
    );
    let fixture = Fixture::new(&[("main.c", &text)], &[]);
    let directives = directive::parse(&fixture.unit, Models { openmp: true, openacc: true });
    assert!(fixture.diagnostics.is_empty() && directives.iter().all(|own| own.problems.is_empty()), "{body}");
    sketch::c_family::with_sketch(&syntax::read(&fixture.unit, directives), Memory::Separate, inspect)
}

/// The last access to the variable's data in `f`.
pub fn last_use(sketch: &Sketch, name: &str) -> (NodeId, VariableId) {
    let uses = sketch.accesses_in(0).filter(|(_, access)| access.part == sketch::Part::Data);
    let (id, access) = uses.filter(|(_, access)| &*sketch[access.variable].name == name).last().unwrap();
    (id, access.variable)
}
