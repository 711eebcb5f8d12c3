//! Which of the host's memory kernels reach with no data clause.

use crate::directive::{ClauseKind, Directive, Requirement, Tag};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Memory {
    #[default]
    Separate,
    /// The heap.
    Managed,
    /// All of it.
    Unified,
}

impl Memory {
    /// What a file has, if this is what the flags ask for.
    pub fn of_file(self, directives: &[Directive]) -> Self {
        let is_unified =
            |kind: &ClauseKind| matches!(kind, ClauseKind::Plain(Tag::Requires(Requirement::UnifiedSharedMemory)));
        if directives.iter().flat_map(Directive::kinds).any(is_unified) { Self::Unified } else { self }
    }

    /// Whether a kernel can reach the elements of this container of the standard library.
    pub fn reaches(self, class: &str) -> bool {
        match class {
            "vector" | "deque" | "valarray" | "string" | "basic_string" => self != Self::Separate,
            // Their nodes point back at the container, and would miss a mapped copy of it.
            "list" | "map" | "set" | "multimap" | "multiset" | "unordered_map" | "unordered_set" => {
                self == Self::Unified
            }
            _ => false,
        }
    }
}
