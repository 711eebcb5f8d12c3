//! What the planner knows of the chip, of the compiler's flags and of where the code comes from.

use std::collections::HashMap;

use crate::analysis::Semantics;

#[derive(Clone)]
pub struct Options {
    /// The most shared memory that a block may have, in bytes.
    pub shared_memory_limit: u64,
    /// The most of that which a kernel may declare statically.
    pub static_limit: u64,
    /// The most that a thread's stack may hold.
    pub stack_limit: u64,
    /// Whether a routine that crosses files gets its registers with no regard for its callers, as under nvcc.
    pub allocates_registers_separately: bool,
    pub semantics: Semantics,
    /// For each launcher of a Fortran file, the procedure that its kernels are named after.
    pub procedures: HashMap<String, String>,
}
