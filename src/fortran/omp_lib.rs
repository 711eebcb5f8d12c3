//! The names that offramp adds to gfortran's `omp_lib`. A program that declares one itself must get gfortran's own.

use super::blame::Blame;
use super::module_file::Names;
use super::read::{Attribute, Program, Symbol};

const ADDITIONS: [&str; 6] = [
    "omp_initial_device",
    "omp_invalid_device",
    "omp_get_mapped_ptr",
    "omp_target_is_accessible",
    "omp_target_memcpy_async",
    "omp_target_memcpy_rect_async",
];

/// Whether the file, or a module that it uses, declares one.
pub fn declares_addition(program: &Program, blame: &Blame) -> bool {
    let is_users = |symbol: &Symbol| {
        ADDITIONS.contains(&&*symbol.name.text)
            && !symbol.has(Attribute::Implicit)
            && blame.summaries.get(&symbol.name.span.file).is_none_or(|module| module != "omp_lib")
    };
    let declared = |module| program.module_names.get(module).and_then(Names::known);
    let defines = |module| declared(module).is_some_and(|names| ADDITIONS.iter().any(|name| names.contains(name)));
    program.symbols.iter().any(is_users) || program.modules.iter().any(|(name, read)| read.is_err() && defines(name))
}
