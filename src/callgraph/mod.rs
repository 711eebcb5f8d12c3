//! Asks g++ what the functions of a C++ file call, once overloads are chosen and templates instantiated.
//!
//! `probe` writes the file for it, with each token on a line of its own, so that a line number is a token. `listing`
//! reads the answer: the calls from `-fcallgraph-info`, and from the assembly the addresses that each function takes.

mod listing;
mod probe;

use std::ops::Index;
use std::path::{Path, PathBuf};

use crate::diagnostic::{Diagnostic, Rule};
use crate::preprocess::{HostCompiler, TokenId};
use crate::syntax::Program;

pub use probe::Substitutes;

#[derive(Default)]
pub struct Graph {
    pub instances: Vec<Instance>,
    /// What `Place::Header` indexes.
    headers: Vec<PathBuf>,
    /// The folders in which g++ looks for system headers, in order.
    pub search_path: Vec<PathBuf>,
    /// Every system header that the file includes.
    pub included: Vec<PathBuf>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct InstanceId(pub usize);

/// A function or a variable as the linker sees it.
#[derive(Default)]
pub struct Instance {
    pub symbol: String,
    pub kind: InstanceKind,
    /// Of its name, or of its class's if the compiler has written it.
    pub place: Place,
    /// Whether g++ says so. It garbles the name of a function with a parameter pack.
    pub is_constexpr: bool,
    /// It is a constant of one byte, as an object of an empty class is.
    pub is_tag: bool,
    pub uses: Vec<Use>,
    /// The places that its code was made from.
    pub lines: Vec<Place>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum InstanceKind {
    Defined,
    /// A function that is called here, and defined in another file.
    External,
    /// A variable, or a function of another file whose address alone is taken.
    #[default]
    Object,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Place {
    Token(TokenId),
    Header {
        file: usize,
        line: u32,
        column: u32,
    },
    #[default]
    Nowhere,
}

/// Its place is within the statement, but may be that of an expression around the one that calls.
#[derive(Clone, Copy)]
pub struct Use {
    pub kind: UseKind,
    pub place: Place,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UseKind {
    Call(InstanceId),
    Address(InstanceId),
    /// A call through a pointer or a virtual table.
    Indirect,
    /// The branch of an `if constexpr` that starts here is not discarded.
    Branch,
}

impl Place {
    pub fn token(self) -> Option<TokenId> {
        if let Self::Token(token) = self { Some(token) } else { None }
    }
}

impl Index<InstanceId> for Graph {
    type Output = Instance;
    fn index(&self, id: InstanceId) -> &Instance {
        &self.instances[id.0]
    }
}

impl Graph {
    pub fn ids(&self) -> impl Iterator<Item = InstanceId> + use<> {
        (0..self.instances.len()).map(InstanceId)
    }

    pub fn header(&self, place: Place) -> Option<&Path> {
        if let Place::Header { file, .. } = place { Some(&self.headers[file]) } else { None }
    }

    /// The folder of the search path that holds a header, and the name that includes it from there.
    pub fn split_header<'g>(&'g self, header: &'g Path) -> Option<(&'g Path, &'g Path)> {
        let inside = self.search_path.iter().filter_map(|folder| Some((&**folder, header.strip_prefix(folder).ok()?)));
        inside.max_by_key(|(folder, _)| folder.as_os_str().len())
    }

    /// The name that includes a header of libstdc++.
    pub fn standard_name<'g>(&'g self, header: &'g Path) -> Option<&'g Path> {
        let (folder, name) = self.split_header(header)?;
        folder.iter().any(|part| part == "c++").then_some(name)
    }
}

impl Instance {
    /// Whether its symbol holds this identifier, as its own name or in its scope or its template arguments.
    pub fn mentions(&self, name: &str) -> bool {
        self.symbol == name || self.symbol.contains(&format!("{}{name}", name.len()))
    }

    /// Whether it may be a variable of this name, which only template arguments or tags follow in the symbol.
    pub fn is_named(&self, name: &str) -> bool {
        let part = format!("{}{name}", name.len());
        let mut rests = self.symbol.match_indices(&part).map(|(at, _)| &self.symbol[at + part.len()..]);
        let is_last = |rest: &str| matches!(rest, "" | "E") || rest.starts_with(['B', '_']) || rest.starts_with('I');
        self.symbol == name || rests.any(is_last)
    }

    pub fn is_virtual_table(&self) -> bool {
        ["_ZTV", "_ZTT", "_ZTC"].iter().any(|prefix| self.symbol.starts_with(prefix))
    }
}

/// `Ok(None)` if there is no compiler to ask. The errors are those that it finds in the user's code.
pub fn ask(
    program: &Program,
    substitutes: &Substitutes,
    compiler: &dyn HostCompiler,
) -> Result<Option<Graph>, Vec<Diagnostic>> {
    let Some(compiled) = compiler.compile(&probe::text(program, substitutes)) else { return Ok(None) };
    match &compiled.output {
        Some((calls, assembly)) => Ok(Some(listing::read(calls, assembly, &compiled.log))),
        None => Err(errors(program, &compiled.log)),
    }
}

fn errors(program: &Program, log: &str) -> Vec<Diagnostic> {
    const MOST: usize = 10;
    let (unit, mut found) = (program.unit, Vec::new());
    // An error in a system header follows the lines that say what in the file led to it.
    let mut span = unit.tokens[unit.code().end].span;
    for line in log.lines() {
        let number =
            |file: &str| line.split_once(file)?.1.strip_prefix(':')?.split([':', ',']).next()?.parse::<usize>().ok();
        let token = number(probe::CODE).and_then(|line| unit.tokens.get(line.checked_sub(1)?));
        let include = number(probe::INCLUDES).and_then(|line| unit.system_includes.get(line.checked_sub(1)?));
        span = token.map(|token| token.span).or(include.map(|include| include.span)).unwrap_or(span);
        let failure = [": error: ", ": fatal error: ", ": sorry, "].iter().find_map(|mark| line.split_once(mark));
        if let Some((place, message)) = failure.filter(|_| found.len() < MOST) {
            let place = if token.is_some() || include.is_some() { String::new() } else { format!(", at {place}") };
            found.push(Diagnostic::new(Rule::Syntax, span, format!("g++ says{place}: {message}")));
        }
    }
    if found.is_empty() {
        let last = log.lines().rfind(|line| !line.starts_with('.')).unwrap_or_default();
        found.push(Diagnostic::new(Rule::Syntax, span, format!("g++ cannot compile this file: {last}")));
    }
    found
}
