//! What the preprocessor did to the text, kept so that the text can be written again.

use std::ops::Range;
use std::path::PathBuf;
use std::rc::Rc;

use super::lexer::Lexed;
use super::macros::MacroId;
use super::token::TokenRange;
use crate::source::{FileId, Span};

/// An outermost macro call or `_Pragma`.
pub struct Expansion {
    /// The call, with any text that rescanning went on to consume.
    pub span: Span,
    pub tokens: TokenRange,
    /// Every macro that it expanded, in order of definition.
    pub macros: Vec<MacroId>,
    pub portability: Portability,
}

/// Where the downstream compiler expands a call as we did, given the same definitions.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Portability {
    Anywhere,
    /// It reads `__LINE__` or `__FILE__`.
    InPlace,
    /// It reads `__COUNTER__`, `_OPENMP` or the like.
    Nowhere,
}

/// One reading of a file.
#[derive(Default)]
pub struct Inclusion {
    /// Absolute, with no symbolic links.
    pub identity: PathBuf,
    /// An `omp` or `acc` pragma lies in a branch that is skipped under this compiler but perhaps not under another.
    pub skips_directives: bool,
    /// It is a system header, about which compilers give no warnings.
    pub is_library: bool,
    /// In the order of the text.
    pub controls: Vec<Control>,
    pub(super) lexed: Rc<Lexed>,
}

impl Inclusion {
    pub fn comments(&self) -> &[Range<u32>] {
        &self.lexed.comments
    }

    /// The controls that overlap the bytes `start..end`.
    pub fn controls_in(&self, start: u32, end: u32) -> &[Control] {
        let rest = &self.controls[self.controls.partition_point(|control| control.span.end <= start)..];
        &rest[..rest.partition_point(|control| control.span.start < end)]
    }
}

/// Text that gives no token: a directive, from `#` to the end of its line, or a skipped branch.
pub struct Control {
    pub span: Span,
    pub kind: ControlKind,
}

pub enum ControlKind {
    /// An `#if` (which `opens`) or `#elif` whose condition was evaluated.
    Branch {
        opens: bool,
        taken: bool,
        depends_on: DependsOn,
    },
    /// Everything between two directives of one conditional.
    Skipped,
    Include {
        target: Included,
        next: bool,
    },
    /// A `#define` or `#undef` of a name that the toolkit or the driver needs as it is.
    ToolchainMacro,
    Other,
}

pub enum Included {
    File(FileId),
    /// A header that has been read, and whose guard or `#pragma once` keeps it from being read again.
    Repeat {
        first: FileId,
        once: bool,
    },
    /// With its `<>` or `""`.
    System(String),
}

/// Why the downstream compiler might take another branch.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DependsOn {
    Nothing,
    /// The condition depends on which compiler reads it, or on its flags.
    Compiler,
    /// The condition depends on where the file lies.
    Location,
    /// The condition depends on the toolkit or the programming model.
    Toolkit,
}
