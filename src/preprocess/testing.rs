//! Preprocesses text for the unit tests of every layer.

use std::cell::RefCell;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};

use tempfile::TempDir;

use super::{HostCompiler, MacroFlag, Options, Unit, preprocess};
use crate::diagnostic::Diagnostic;
use crate::source::Language;

/// The installed `cc`, with a log of what it was asked.
pub struct LoggedCompiler {
    language: Language,
    pub questions: RefCell<Vec<String>>,
}

impl HostCompiler for LoggedCompiler {
    fn macros(&self, prelude: &str) -> Option<String> {
        self.questions.borrow_mut().push(prelude.to_owned());
        let language = if self.language == Language::C { "-xc" } else { "-xc++" };
        let mut command = Command::new("cc");
        command
            .args([language, "-w", "-dM", "-E", "-"])
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::null());
        let mut child = command.spawn().unwrap();
        child.stdin.take().unwrap().write_all(prelude.as_bytes()).unwrap();
        let output = child.wait_with_output().unwrap();
        output.status.success().then(|| String::from_utf8(output.stdout).unwrap())
    }
}

pub struct Fixture {
    pub unit: Unit,
    pub diagnostics: Vec<Diagnostic>,
    pub compiler: LoggedCompiler,
    pub folder: TempDir,
}

impl Fixture {
    pub fn cxx(text: &str) -> Self {
        Self::new(&[("main.cpp", text)], &[])
    }

    /// The first file is the main one, and its extension gives the language. `flags` are `-DX`, `-UX`, `-IDIR`,
    /// `-iquoteDIR` and `-includeFILE`.
    pub fn new(files: &[(&str, &str)], flags: &[&str]) -> Self {
        let folder = TempDir::new().unwrap();
        for (name, text) in files {
            write_file(&folder.path().join(name), text);
        }
        let language = if files[0].0.ends_with(".c") { Language::C } else { Language::Cxx };
        let compiler = LoggedCompiler { language, questions: RefCell::default() };
        let paths = |prefix: &str| {
            flags.iter().filter_map(|flag| flag.strip_prefix(prefix)).map(|name| folder.path().join(name)).collect()
        };
        let macros = flags.iter().filter_map(|flag| match flag.split_at(2) {
            ("-D", text) => Some(MacroFlag::Define(text.into())),
            ("-U", name) => Some(MacroFlag::Undefine(name.into())),
            _ => None,
        });
        let options = Options {
            macros: macros.collect(),
            quote_dirs: paths("-iquote"),
            include_dirs: paths("-I"),
            forced_includes: paths("-include"),
            ..Options::without_flags(language, &compiler)
        };
        let mut diagnostics = Vec::new();
        let unit = preprocess(&folder.path().join(files[0].0), &options, &mut diagnostics).unwrap();
        Self { unit, diagnostics, compiler, folder }
    }

    /// The tokens of the code, a space between each two. There must be no diagnostic.
    pub fn code(&self) -> String {
        assert_eq!(self.diagnostics, []);
        self.unit.code().ids().map(|id| self.unit.text(id)).collect::<Vec<_>>().join(" ")
    }

    /// `the text pointed at: the message`
    pub fn describe(&self, diagnostic: &Diagnostic) -> String {
        format!("{}: {}", self.unit.sources.text(diagnostic.span), diagnostic.message)
    }
}

pub fn write_file(path: &Path, text: &str) {
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, crate::source::encode(text)).unwrap();
}
