//! A test's sources, and the annotations in their comments.

use std::fs;
use std::path::{Path, PathBuf};

use crate::workspace::Finished;

const SOURCES: &[&str] = &["c", "cpp", "cu", "f", "F", "f90", "F90"];
const HEADERS: &[&str] = &["h", "hpp"];
const KEYS: [&str; 13] = [
    "note",
    "help",
    "flags",
    "env",
    "host",
    "ptx",
    "no-ptx",
    "registers",
    "warning",
    "remark",
    "expect",
    "error",
    "remove",
];

pub struct Annotation {
    pub key: &'static str,
    pub value: String,
    pub file: String,
    pub line: usize,
}

pub struct Case {
    /// The file, or the folder of a program with several.
    pub path: PathBuf,
    pub sources: Vec<PathBuf>,
    annotations: Vec<Annotation>,
}

fn has_extension(path: &Path, extensions: &[&str]) -> bool {
    path.extension().is_some_and(|extension| extensions.iter().any(|known| extension == *known))
}

/// Sorted. Git keeps no empty folder, so an absent one has no entries.
pub fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.path()).collect();
    paths.sort();
    paths
}

pub fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Case {
    /// `None` for a file or folder that holds no source.
    pub fn read(path: PathBuf) -> Option<Self> {
        let mut files = if path.is_dir() { entries(&path) } else { vec![path.clone()] };
        files.retain(|file| has_extension(file, SOURCES) || has_extension(file, HEADERS));
        let annotations = files.iter().flat_map(|file| annotations(file)).collect();
        files.retain(|file| has_extension(file, SOURCES));
        (!files.is_empty()).then_some(Self { path, sources: files, annotations })
    }

    pub fn annotations(&self, key: &str) -> impl Iterator<Item = &Annotation> {
        self.annotations.iter().filter(move |annotation| annotation.key == key)
    }

    pub fn values(&self, key: &str) -> impl Iterator<Item = &str> {
        self.annotations(key).map(|annotation| annotation.value.as_str())
    }

    /// An annotation that nothing reads would be a check that cannot fail.
    pub fn allow_only(&self, keys: &[&str]) -> Result<(), String> {
        match self.annotations.iter().find(|annotation| !keys.contains(&annotation.key)) {
            Some(Annotation { key, file, line, .. }) => {
                Err(format!("{file}:{line}: `{key}:` means nothing in this folder"))
            }
            None => Ok(()),
        }
    }

    pub fn flags(&self) -> impl Iterator<Item = &str> {
        self.values("flags").flat_map(str::split_whitespace)
    }

    pub fn environment(&self) -> Result<Vec<(&str, &str)>, String> {
        let settings = self.values("env").flat_map(str::split_whitespace);
        settings.map(|setting| setting.split_once('=').ok_or(format!("`env: {setting}` is not NAME=VALUE"))).collect()
    }

    /// Checks that the program failed as every `expect:` says.
    pub fn check_stop(&self, run: &Finished) -> Result<(), String> {
        if self.values("expect").next().is_none() {
            return Err("the test has no `expect:`".into());
        }
        for annotation in self.annotations("expect") {
            if !annotation.is_met_by(&run.stderr)? || run.code == Some(0) {
                return Err(format!("expected {}: {}", annotation.value, run.transcript));
            }
        }
        Ok(())
    }
}

impl Annotation {
    fn is_met_by(&self, report: &str) -> Result<bool, String> {
        let names = |line: &str| {
            let place = format!("{}:{line}", self.file);
            report.split(&place).skip(1).any(|rest| !rest.starts_with(|c: char| c.is_ascii_digit()))
        };
        match self.value.split_whitespace().collect::<Vec<_>>()[..] {
            ["stop", "at", "line", line] => Ok(names(line)),
            ["stop", "at", "lines", first, "and", second] => Ok(names(first) && names(second)),
            ["failure", _, ..] => Ok(report.contains(self.value["failure".len()..].trim())),
            _ => Err(format!("{}:{}: cannot read `expect: {}`", self.file, self.line, self.value)),
        }
    }
}

fn annotations(file: &Path) -> Vec<Annotation> {
    let bytes = fs::read(file).unwrap_or_else(|cause| panic!("cannot read {}: {cause}", file.display()));
    let annotation = |(index, line): (usize, &str)| {
        let (key, value) = comments(line).find_map(|comment| {
            let (word, value) = comment.trim_start().split_once(": ")?;
            Some((KEYS.into_iter().find(|key| *key == word)?, value.split("*/").next()?.trim()))
        })?;
        Some(Annotation { key, value: value.to_owned(), file: name_of(file), line: index + 1 })
    };
    String::from_utf8_lossy(&bytes).lines().enumerate().filter_map(annotation).collect()
}

/// The text after each mark that opens a comment, and the whole line, which may continue one.
fn comments(line: &str) -> impl Iterator<Item = &str> {
    let opened =
        ["//", "/*", "! "].into_iter().flat_map(move |mark| line.match_indices(mark).map(|(at, _)| &line[at + 2..]));
    opened.chain([line.trim_start().trim_start_matches('*')])
}
