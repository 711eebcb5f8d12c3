//! Asks the host compiler for its macros and about its headers, and keeps each answer until a header that it read changes.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};
use std::process::Command;

use super::arguments::SEARCH_VARIABLES;
use super::cache::{self, Cache};
use super::error::{Context, Error, Result};
use super::{files, flags, host_compilers, process};
use crate::preprocess::{Compiled, HostCompiler};
use crate::source::{self, Language};

const KIND: &str = "macros";

pub struct CachedCompiler<'a> {
    cache: &'a Cache,
    pub language: Language,
    flags: Vec<String>,
    /// Those with which g++ reads code that is written for the vendor's compiler.
    pub vendor_flags: Vec<String>,
    /// Why a question went unanswered, where the question is not to blame.
    failure: OnceCell<Error>,
}

#[derive(Clone, Copy, Hash)]
enum Query {
    /// The answer is the `#define` lines.
    Macros,
    /// The answer is the first line of each error.
    Errors,
}

impl HostCompiler for CachedCompiler<'_> {
    fn macros(&self, prelude: &str) -> Option<String> {
        self.answer(Query::Macros, prelude)
    }

    fn errors(&self, text: &str) -> Option<String> {
        self.answer(Query::Errors, text)
    }

    /// The answer is as large as an object, and changes with every edit, so it is not kept.
    fn compile(&self, text: &str) -> Option<Compiled> {
        let attempt = || match self.list_calls(text, &[])? {
            // Code may be written for CUDA's own names, which the simulator declares to g++.
            Compiled { output: None, log } if !self.vendor_flags.is_empty() => {
                let second = self.list_calls(text, &self.vendor_flags)?;
                Ok(if second.output.is_some() { second } else { Compiled { output: None, log } })
            }
            compiled => Ok(compiled),
        };
        attempt().map_err(|failure| self.failure.set(failure)).ok()
    }

    fn demangle(&self, symbols: &[&str]) -> Vec<String> {
        let output = (!symbols.is_empty()).then(|| process::ask(Command::new("c++filt").args(symbols))).flatten();
        output.map_or(Vec::new(), |output| String::from_utf8_lossy(&output.stdout).lines().map(str::to_owned).collect())
    }
}

impl<'a> CachedCompiler<'a> {
    pub fn new(cache: &'a Cache, language: Language, flags: Vec<String>) -> Self {
        Self { cache, language, flags, vendor_flags: Vec::new(), failure: OnceCell::new() }
    }

    /// Fails if what was preprocessed may have taken wrong branches for want of an answer.
    pub fn finish(self) -> Result<()> {
        self.failure.into_inner().map_or(Ok(()), Err)
    }

    fn list_calls(&self, text: &str, more: &[String]) -> Result<Compiled> {
        let scratch = files::scratch()?;
        let file = scratch.path().join("probe.cpp");
        files::write(&file, &source::encode(text))?;
        let mut command = host_compilers::command(self.language);
        command
            .args(flags::probe(&self.flags))
            .args(more)
            .env("LC_ALL", "C")
            .arg(&file)
            .arg("-o")
            .arg(file.with_extension("s"));
        let output = command.output().map_err(|cause| process::not_started(&command, &cause))?;
        let read = |extension| {
            let path = file.with_extension(extension);
            std::fs::read(&path).and_then(|bytes| source::decode(&bytes)).cannot("read", path)
        };
        let log = String::from_utf8_lossy(&output.stderr).into_owned();
        match output.status.code() {
            Some(0) => Ok(Compiled { log, output: Some((read("ci")?, read("s")?)) }),
            Some(_) => Ok(Compiled { log, output: None }),
            None => Err(process::crashed(&command, output.status)),
        }
    }

    fn answer(&self, query: Query, prelude: &str) -> Option<String> {
        let entry = self.entry(query, prelude);
        let answer = read_entry(&entry).map_or_else(|| self.ask(query, prelude, &entry), |kept| Ok(Some(kept)));
        answer.map_err(|failure| self.failure.set(failure)).ok()?
    }

    fn entry(&self, query: Query, prelude: &str) -> PathBuf {
        let compiler = host_compilers::stamp(self.language);
        // Relative folders and `-march=native` mean something else elsewhere.
        let place = (std::env::current_dir().ok(), rustix::system::uname().nodename().to_owned());
        self.cache.path(KIND, (compiler, &self.flags, place, SEARCH_VARIABLES.map(std::env::var_os), query, prelude))
    }

    /// `None` if the prelude does not preprocess. Keeps the answer in `entry`.
    fn ask(&self, query: Query, prelude: &str, entry: &Path) -> Result<Option<String>> {
        let (scratch, compiler) = (files::scratch()?, host_compilers::name(self.language));
        let file = scratch.path().join("prelude");
        files::write(&file, &source::encode(prelude))?;
        let mut command = Command::new(compiler);
        command.args(&self.flags).env("LC_ALL", "C").args(match query {
            Query::Macros => &["-dM", "-E"][..],
            Query::Errors => &["-fsyntax-only", "-fmax-errors=0", "-Wno-fatal-errors", "-fdiagnostics-color=never"],
        });
        command.args(["-w", "-H", "-x", flags::language_name(self.language)]).arg(&file);
        let output = command.output().map_err(|cause| process::not_started(&command, &cause))?;
        let log = String::from_utf8_lossy(&output.stderr);
        match output.status.code() {
            Some(0) => {}
            Some(1) if matches!(query, Query::Errors) => {}
            Some(1) if !prelude.is_empty() => return Ok(None),
            Some(_) => return Err(log.trim().to_owned()).cannot("get the macros of", compiler),
            None => return Err(process::crashed(&command, output.status)),
        }
        let macros = match query {
            Query::Macros => source::decode(&output.stdout).cannot("get the macros of", compiler)?,
            Query::Errors => log.split_inclusive('\n').filter(|line| line.contains(": error: ")).collect(),
        };
        let headers = log.lines().filter_map(|line| line.strip_prefix('.')?.trim_start_matches('.').strip_prefix(' '));
        let headers: Vec<String> = headers.map(str::to_owned).collect();
        // A header that is absent has no stamp, so its arrival would go unseen.
        if looked_for(prelude).all(|name| headers.iter().any(|header| Path::new(header).ends_with(name))) {
            // Each build folder and each node adds entries of its own.
            self.cache.prune(KIND);
            write_entry(entry, &macros, &headers);
        }
        Ok(Some(macros))
    }
}

fn looked_for(prelude: &str) -> impl Iterator<Item = &str> {
    let operands = prelude.split("__has_include(").skip(1).filter_map(|rest| rest.split(')').next());
    operands.map(|operand| operand.trim_matches(['<', '>', '"']))
}

/// An entry is a line with the digest of the rest, a line of "stamp path" for each header, a NUL, then the macros.
fn read_entry(entry: &Path) -> Option<String> {
    let text = std::fs::read_to_string(entry).ok()?;
    let (_, text) = text.split_once('\n').filter(|&(digest, rest)| digest == cache::digest(rest))?;
    let (headers, macros) = text.split_once('\0')?;
    let is_fresh = |line: &str| {
        line.split_once(' ').is_some_and(|(stamp, path)| cache::stamp(Path::new(path)).as_deref() == Some(stamp))
    };
    headers.lines().all(is_fresh).then(|| macros.to_owned())
}

/// A failure costs only the time to ask again.
fn write_entry(entry: &Path, macros: &str, headers: &[String]) -> Option<()> {
    let line = |header: &String| Some(format!("{} {header}\n", cache::stamp(Path::new(header))?));
    let text = headers.iter().map(line).collect::<Option<String>>()? + "\0" + macros;
    files::publish_bytes(format!("{}\n{text}", cache::digest(&text)).as_bytes(), entry).ok()
}
