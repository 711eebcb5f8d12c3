//! The preprocessor's state, and the stream of unexpanded tokens from the open files and pending expansions.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::host::HostMacros;
use super::lexer::{Lexed, Lexeme};
use super::macros::{Macro, MacroId};
use super::options::Options;
use super::record::{DependsOn, Expansion, Portability};
use super::token::Token;
use super::unit::Unit;
use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::limits::{self, ERRORS, weight};
use crate::source::{FileId, Span};

/// A file's text and its tokens.
pub type Contents = (Rc<str>, Rc<Lexed>);

/// A file that is being read.
pub struct Frame {
    pub file: FileId,
    pub lexed: Rc<Lexed>,
    pub next: usize,
    pub conditionals: Vec<Conditional>,
    /// Where `#include_next` starts in the search path.
    pub next_directory: usize,
}

/// An `#if` whose `#endif` has not been read.
pub struct Conditional {
    pub span: Span,
    pub was_taken: bool,
    pub had_else: bool,
    /// The most that its conditions so far depend on.
    pub depends_on: DependsOn,
}

/// A directive that has a name.
pub struct Line<'a> {
    pub name: &'a Lexeme,
    pub rest: &'a [Lexeme],
    /// From `#` to the last token.
    pub span: Span,
}

/// A file that has been read.
pub struct Header {
    pub first: FileId,
    /// The macro of an `#ifndef` around the whole text.
    pub guard: Option<Rc<str>>,
    pub once: bool,
}

pub enum Pending {
    Lexeme(Lexeme),
    /// From here on the macro may be expanded again.
    EndOf(Rc<Macro>),
    /// The end of tokens that are expanded on their own.
    Barrier,
}

/// Executes the directive that comes next. Directives expand macros, and may themselves stand among a macro's arguments,
/// so the reader must call back up. A pragma that stays in the code is returned as one lexeme.
type DirectiveHandler<'a> = fn(&mut Reader<'a>) -> Option<Lexeme>;

/// Compilers ignore `-I` for their own folders, and a GPU toolkit's headers must see the toolkit's macros.
pub fn is_system_folder(folder: &Path) -> bool {
    let Ok(folder) = folder.canonicalize() else { return false };
    ["/usr/include", "/usr/local/include"].iter().any(|standard| folder == Path::new(standard))
        || is_toolkit_folder(&folder)
}

/// Whether it holds the headers of CUDA or HIP, or the simulator's in their place.
pub fn is_toolkit_folder(folder: &Path) -> bool {
    ["cuda_runtime_api.h", "hip/hip_runtime_api.h"].iter().any(|header| folder.join(header).is_file())
}

pub struct Reader<'a> {
    on_directive: DirectiveHandler<'a>,
    pub options: &'a Options<'a>,
    pub diagnostics: Vec<Diagnostic>,
    pub unit: Unit,
    pub host: HostMacros<'a>,
    pub frames: Vec<Frame>,
    /// The `-iquote` folders, then from `first_angled` on the `-I` folders.
    pub search_path: Vec<PathBuf>,
    pub first_angled: usize,
    pub headers: HashMap<PathBuf, Header>,
    /// The files of an earlier pass.
    pub cached_files: HashMap<PathBuf, Contents>,
    /// What is read before the file, last first.
    pub pending: Vec<Pending>,
    /// The outermost call that is being expanded.
    pub call: Option<Expansion>,
    /// How deeply its arguments nest now.
    pub depth: usize,
    pub expanded: limits::Expanded,
    pub included: limits::Included,
    /// The tokens of the files that have been entered, and those of the result.
    pub source_tokens: usize,
    pub stored_tokens: usize,
    /// How many have met each round of splices.
    pub unspliced_tokens: Vec<usize>,
    /// While a condition is expanded: what it has been found to depend on.
    pub condition: Option<DependsOn>,
    /// Macros that are defined or not according to which compiler reads the file.
    pub compiler_specific_macros: HashSet<Rc<str>>,
    pub pushed_macros: HashMap<Rc<str>, Vec<Option<MacroId>>>,
    pub counter: u32,
    /// The unexpanded words of each `#pragma` line, which its lexeme's kind indexes.
    pub pragma_lines: Vec<Vec<Lexeme>>,
    /// While the words of a `#pragma` line are expanded: those not yet read, last first.
    pub pragma_input: Option<Vec<Lexeme>>,
    pub pragma_words: Vec<Token>,
    /// The expansions whose ranges count in `pragma_words` until the end of the code is known.
    pub word_expansions: Vec<usize>,
    /// The source cannot be read to its end, so nothing more is read or reported.
    pub stopped: bool,
}

impl<'a> Reader<'a> {
    pub fn new(options: &'a Options<'a>, host: HostMacros<'a>, on_directive: DirectiveHandler<'a>) -> Self {
        let user_dirs = options.include_dirs.iter().filter(|folder| !is_system_folder(folder));
        Self {
            on_directive,
            options,
            diagnostics: Vec::new(),
            unit: Unit { language: options.language, is_for_amd: options.is_for_amd, ..Unit::default() },
            host,
            frames: Vec::new(),
            search_path: options.quote_dirs.iter().chain(user_dirs).cloned().collect(),
            first_angled: options.quote_dirs.len(),
            headers: HashMap::new(),
            cached_files: HashMap::new(),
            pending: Vec::new(),
            call: None,
            depth: 0,
            expanded: limits::Expanded::default(),
            included: limits::Included::default(),
            source_tokens: 0,
            stored_tokens: 0,
            unspliced_tokens: vec![0; options.splices.len()],
            condition: None,
            compiler_specific_macros: HashSet::new(),
            pushed_macros: HashMap::new(),
            counter: 0,
            pragma_lines: Vec::new(),
            pragma_input: None,
            pragma_words: Vec::new(),
            word_expansions: Vec::new(),
            stopped: false,
        }
    }

    pub fn reuse_files(&mut self, earlier: &Unit) {
        for (file, inclusion) in (0..).map(FileId).zip(&earlier.inclusions) {
            let text = earlier.sources.file(file).text.clone();
            self.cached_files.insert(inclusion.identity.clone(), (text, inclusion.lexed.clone()));
        }
    }

    pub fn error(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(Rule::Syntax, span, message));
    }

    pub fn unbalanced(&mut self, span: Span, message: impl Into<String>) {
        self.report(Diagnostic::new(Rule::Syntax, span, message).because(Cause::UnbalancedConditional));
    }

    fn report(&mut self, problem: Diagnostic) {
        if self.diagnostics.len() == ERRORS {
            self.stop(problem.span, format!("reading stops here, after {ERRORS} errors"));
        } else if !self.stopped {
            self.diagnostics.push(problem);
        }
    }

    pub fn stop(&mut self, span: Span, message: impl Into<String>) {
        if !std::mem::replace(&mut self.stopped, true) {
            self.diagnostics.push(Diagnostic::new(Rule::UnreadableSource, span, message));
        }
    }

    pub fn frame(&mut self) -> &mut Frame {
        self.frames.last_mut().expect("a file is open while tokens are read")
    }

    /// The next unexpanded token, or `None` at the end of a file, a line or an argument.
    pub fn next(&mut self) -> Option<Lexeme> {
        if self.stopped {
            return None;
        }
        self.end_finished_macros();
        if !self.pending.is_empty() {
            return self.next_pending();
        }
        let lexeme = match &mut self.pragma_input {
            Some(line) => line.pop(),
            None => self.next_in_file(),
        }?;
        if let Some(call) = &mut self.call {
            call.span = call.span.join(lexeme.span);
        }
        Some(lexeme)
    }

    pub fn next_is(&mut self, text: &str) -> bool {
        self.end_finished_macros();
        let next = match (self.pending.last(), &self.pragma_input) {
            (Some(Pending::Lexeme(lexeme)), _) => Some(lexeme),
            (Some(_), _) => None,
            (None, Some(line)) => line.last(),
            (None, None) => self.frames.last().and_then(|frame| frame.lexed.lexemes.get(frame.next)),
        };
        next.is_some_and(|lexeme| lexeme.is(text))
    }

    fn next_in_file(&mut self) -> Option<Lexeme> {
        while !self.stopped {
            let frame = self.frame();
            let mut lexeme = frame.lexed.lexemes.get(frame.next)?.clone();
            if !lexeme.starts_directive() {
                lexeme.span.file = frame.file;
                frame.next += 1;
                return Some(lexeme);
            }
            if let Some(pragma) = (self.on_directive)(self) {
                return Some(pragma);
            }
        }
        None
    }

    fn next_pending(&mut self) -> Option<Lexeme> {
        let Some(Pending::Lexeme(mut lexeme)) = self.pending.pop_if(|next| matches!(next, Pending::Lexeme(_))) else {
            return None;
        };
        let macros = &self.unit.macros;
        lexeme.painted |=
            lexeme.is_name() && macros.current(&lexeme.text).is_some_and(|id| macros.get(id).active.get());
        Some(lexeme)
    }

    pub fn end_finished_macros(&mut self) {
        while let Some(Pending::EndOf(definition)) = self.pending.last() {
            definition.active.set(false);
            self.pending.pop();
        }
    }

    /// Counts a step that handles `lexemes` against the limits, and says whether it fits.
    pub fn charge(&mut self, span: Span, lexemes: &[Lexeme]) -> bool {
        let tokens = lexemes.iter().map(|lexeme| weight(&lexeme.text)).sum::<usize>().max(1);
        self.expanded.charge(tokens).map_err(|message| self.stop(span, message)).is_ok()
    }

    pub fn limit_portability(&mut self, portability: Portability) {
        if let Some(call) = &mut self.call {
            call.portability = call.portability.max(portability);
        }
    }

    pub fn depend_on(&mut self, depends_on: DependsOn) {
        self.condition = self.condition.map(|so_far| so_far.max(depends_on));
    }

    pub fn in_compiler_specific_branch(&self) -> bool {
        self.frames
            .iter()
            .flat_map(|frame| &frame.conditionals)
            .any(|conditional| conditional.depends_on == DependsOn::Compiler)
    }

    pub fn set_macro(&mut self, name: &Rc<str>, id: Option<MacroId>) {
        if self.in_compiler_specific_branch() {
            self.compiler_specific_macros.insert(name.clone());
        }
        self.unit.macros.set(name, id, self.unit.tokens.len());
        self.host.note_change(name, id);
    }
}
