//! From paths, flags and a compilation database to the files to check.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::database::{self, Entry};
use crate::driver::arguments::{Arguments, language_of, takes_next_word};
use crate::driver::config::{Config, Configs};
use crate::driver::error::{Context, Error, Result};
use crate::driver::files;
use crate::source::{self, Language};

pub struct Job {
    /// As the user would write it.
    pub path: PathBuf,
    /// Absolute, with no links.
    pub identity: PathBuf,
    pub language: Language,
    pub is_header: bool,
    /// A compilation database has given its flags, so no macro is guessed.
    pub is_from_build: bool,
    pub arguments: Arc<Arguments>,
    pub config: Arc<Config>,
}

struct Collector {
    flags: Vec<String>,
    configs: Configs,
    /// Most files share their flags.
    parsed: HashMap<Vec<String>, Arc<Arguments>>,
    seen: HashSet<(PathBuf, Vec<String>)>,
    jobs: Vec<Job>,
}

/// `words` are paths and compiler flags.
pub fn jobs(words: &[String], build_dir: Option<&Path>, config: Option<&Path>) -> Result<Vec<Job>> {
    let (mut paths, flags) = split(words);
    Arguments::parse(flags.clone(), Language::C)?;
    let configs = Configs::new(config)?;
    let mut collector = Collector { flags, configs, parsed: HashMap::new(), seen: HashSet::new(), jobs: Vec::new() };
    let is_database = |path: &PathBuf| path.ends_with("compile_commands.json");
    let named_database = paths.iter().position(is_database).map(|at| paths.remove(at));
    let database = build_dir.or(named_database.as_deref()).map(database::read).transpose()?;
    match &database {
        // A build lists sources that it has yet to generate.
        Some(entries) if paths.is_empty() => {
            for entry in entries.iter().filter(|entry| entry.file.is_file()) {
                collector.add(&display_path(&entry.file), Some(entry))?;
            }
        }
        None if paths.is_empty() => paths.push(".".into()),
        _ => {}
    }
    let entries = database.iter().flatten().filter_map(|entry| Some((entry.file.canonicalize().ok()?, entry)));
    let entries: HashMap<PathBuf, &Entry> = if paths.is_empty() { HashMap::new() } else { entries.collect() };
    for path in &paths {
        let is_folder = std::fs::metadata(path).cannot("read", path)?.is_dir();
        for file in if is_folder { files_under(path)? } else { vec![path.clone()] } {
            let entry =
                Some(&file).filter(|_| !entries.is_empty()).and_then(|file| entries.get(&file.canonicalize().ok()?));
            if !collector.add(&file, entry.copied())? && !is_folder {
                return Err("its name does not say C, C++ or Fortran; name the language with `-x`")
                    .cannot("check", file);
            }
        }
    }
    Ok(collector.jobs)
}

/// The paths, and the flags.
fn split(words: &[String]) -> (Vec<PathBuf>, Vec<String>) {
    let (mut paths, mut flags) = (Vec::new(), Vec::<String>::new());
    let mut is_value = false;
    for word in words {
        if is_value || (word.starts_with('-') && word != "-") {
            flags.push(word.clone());
        } else {
            paths.push(word.into());
        }
        is_value = !is_value && takes_next_word(word);
    }
    (paths, flags)
}

/// Sorted, without what is hidden. Links to folders are not followed.
fn files_under(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in files::walk(folder).hidden(true).build() {
        let entry = entry.map_err(|cause| Error::Failed(format!("cannot read a folder: {cause}")))?;
        if entry.path().is_file() {
            found.push(entry.path().strip_prefix(".").unwrap_or(entry.path()).to_owned());
        }
    }
    Ok(found)
}

/// The path from the current folder if it lies below that, with no `.` or `..` in it.
pub fn display_path(path: &Path) -> PathBuf {
    let is_plain = |part| matches!(part, std::path::Component::Normal(_));
    let Some(full) = (!path.components().all(is_plain)).then(|| path.canonicalize().ok()).flatten() else {
        return path.to_owned();
    };
    let here = std::env::current_dir().unwrap_or_default();
    full.strip_prefix(&here).map_or_else(|_| full.clone(), Path::to_owned)
}

impl Collector {
    /// Says whether the file is in a language that offramp reads.
    fn add(&mut self, path: &Path, entry: Option<&Entry>) -> Result<bool> {
        let given = entry.iter().flat_map(|entry| &entry.words).chain(&self.flags).cloned().collect::<Vec<_>>();
        let extension = files::extension(path);
        let is_cxx = entry.is_some_and(|entry| entry.is_cxx) || extension == "h";
        let by_name = language_of(extension, if is_cxx { Language::Cxx } else { Language::C });
        let Some((language, is_header)) = named_language(&given).or(by_name).and_then(kind_of) else {
            return Ok(false);
        };
        let identity = source::identity(path).cannot("read", path)?;
        let config = self.configs.of(files::parent(&identity))?;
        let words = [config.words.clone(), given].concat();
        if config.excludes(&identity) || !self.seen.insert((identity.clone(), words.clone())) {
            return Ok(true);
        }
        let arguments = match self.parsed.get(&words) {
            Some(known) => known.clone(),
            None => Arc::new(Arguments::parse(words.clone(), Language::C)?),
        };
        self.parsed.insert(words, arguments.clone());
        self.jobs.push(Job {
            path: path.to_owned(),
            identity,
            language,
            is_header,
            is_from_build: entry.is_some(),
            arguments,
            config,
        });
        Ok(true)
    }
}

/// What the last `-x` names.
fn named_language(words: &[String]) -> Option<&str> {
    let at = words.iter().rposition(|word| word.starts_with("-x"))?;
    let name = if words[at] == "-x" { words.get(at + 1)? } else { &words[at][2..] };
    kind_of(name).map(|_| name)
}

/// With whether it is a header.
fn kind_of(language: &str) -> Option<(Language, bool)> {
    let kind = match language.trim_end_matches("-header") {
        "c" => Language::C,
        "c++" => Language::Cxx,
        "Fortran" | "f77" | "f77-cpp-input" | "f95" | "f95-cpp-input" => Language::Fortran,
        _ => return None,
    };
    Some((kind, language.ends_with("-header")))
}
