//! What the preprocessor is given: the flags of the command line, and a way to query the host compiler.

use std::path::PathBuf;

use super::splice::Splices;
use crate::source::Language;

/// What only the host compiler knows. Asking is slow, so the preprocessor asks only when it must.
pub trait HostCompiler {
    /// The `#define` lines of `cc -dM -E` for a file that holds `prelude`, or `None` if that does not preprocess.
    fn macros(&self, prelude: &str) -> Option<String>;

    /// The errors in a file that holds `text`, one a line.
    fn errors(&self, _text: &str) -> Option<String> {
        None
    }

    /// Compiles a file that holds `text` without optimising, and lists its calls.
    fn compile(&self, _text: &str) -> Option<Compiled> {
        None
    }

    /// The names that these symbols stand for, or none.
    fn demangle(&self, _symbols: &[&str]) -> Vec<String> {
        Vec::new()
    }
}

pub struct Compiled {
    /// The messages, with those of `-v` and `-H`.
    pub log: String,
    /// What `-fcallgraph-info` gives, and the assembly, unless there are errors.
    pub output: Option<(String, String)>,
}

/// System headers that are read like the user's, since device code lies in them.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Library {
    /// A folder of the compiler's search path.
    pub folder: PathBuf,
    /// How their names start, such as `boost`. Empty for all in the folder.
    pub prefix: PathBuf,
}

#[derive(Clone)]
pub enum MacroFlag {
    /// The text after `-D`.
    Define(String),
    Undefine(String),
}

#[derive(Clone)]
pub struct Options<'a> {
    pub language: Language,
    pub is_for_amd: bool,
    /// `-D` and `-U` in order, `_OPENMP` and `_OPENACC` among them.
    pub macros: Vec<MacroFlag>,
    /// The compiler's macros that the user's conditions find undefined. Those of system headers still see them.
    pub hidden_macros: Vec<&'static str>,
    /// Those that they find defined, and system headers do not.
    pub device_macros: Vec<&'static str>,
    /// Each round changes the result of those before it.
    pub splices: Vec<Splices>,
    /// `-iquote`
    pub quote_dirs: Vec<PathBuf>,
    /// `-I`. A header that is found in none of these is a system header.
    pub include_dirs: Vec<PathBuf>,
    /// `-isystem`. Only those among the `libraries` are searched.
    pub system_dirs: Vec<PathBuf>,
    pub libraries: Vec<Library>,
    /// `-include`. The rewritten main file includes them itself.
    pub forced_includes: Vec<PathBuf>,
    pub host: &'a dyn HostCompiler,
}

impl<'a> Options<'a> {
    pub fn without_flags(language: Language, host: &'a dyn HostCompiler) -> Self {
        let (macros, hidden_macros, quote_dirs, include_dirs, libraries, forced_includes) = Default::default();
        Self {
            language,
            is_for_amd: false,
            macros,
            hidden_macros,
            system_dirs: Vec::new(),
            device_macros: Vec::new(),
            splices: Vec::new(),
            quote_dirs,
            include_dirs,
            libraries,
            forced_includes,
            host,
        }
    }
}
