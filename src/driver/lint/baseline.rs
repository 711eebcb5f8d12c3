//! The findings that a project has accepted for now. Each is known by the text of its line, so it may move.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::finding::Finding;
use crate::driver::error::{Context, Result};
use crate::driver::files;
use crate::source;

const VERSION: u32 = 1;

#[derive(Deserialize)]
struct Versioned {
    version: u32,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Written {
    version: u32,
    findings: Vec<Entry>,
}

#[derive(Serialize, Deserialize, PartialEq, Eq, PartialOrd, Ord)]
#[serde(deny_unknown_fields)]
struct Entry {
    /// From the baseline's folder.
    file: String,
    rule: String,
    code: String,
}

pub struct Baseline {
    path: PathBuf,
    /// Absolute, with no links.
    folder: PathBuf,
    entries: Vec<Entry>,
}

impl Baseline {
    /// With `may_be_new`, a file that does not exist is an empty baseline.
    pub fn read(path: &Path, may_be_new: bool) -> Result<Self> {
        let folder = files::parent(path).canonicalize().cannot("read", path)?;
        let mut baseline = Self { path: path.into(), folder, entries: Vec::new() };
        if path.exists() || !may_be_new {
            baseline.entries = parse(&source::read(path).cannot("read", path)?).cannot("read", path)?;
        }
        Ok(baseline)
    }

    fn name_of(&self, file: &Path) -> String {
        let file = source::identity(file).unwrap_or_else(|_| file.into());
        let shared = self.folder.iter().zip(&file).take_while(|(left, right)| left == right).count();
        let up = self.folder.iter().skip(shared).map(|_| "..".as_ref());
        source::path_text(&up.chain(file.iter().skip(shared)).collect::<PathBuf>())
    }

    fn entry(&self, finding: &Finding) -> Entry {
        Entry { file: self.name_of(&finding.place.file), rule: finding.rule.name().into(), code: finding.code.clone() }
    }

    /// Records the `findings`. The entries of other files than those that were `read` stay while the files exist.
    pub fn update<'p>(&mut self, findings: &[Finding], read: impl Iterator<Item = &'p PathBuf>) -> Result<()> {
        let read: std::collections::HashSet<_> = read.map(|file| self.name_of(file)).collect();
        let is_kept =
            |entry: &Entry| !read.contains(&entry.file) && self.folder.join(source::text_path(&entry.file)).exists();
        let kept: Vec<_> = std::mem::take(&mut self.entries).into_iter().filter(is_kept).collect();
        let mut written = Written {
            version: VERSION,
            findings: findings.iter().map(|found| self.entry(found)).chain(kept).collect(),
        };
        written.findings.sort();
        let text = serde_json::to_string_pretty(&written).cannot("write", &self.path)? + "\n";
        self.entries = written.findings;
        files::publish_bytes(text.as_bytes(), &self.path)
    }

    /// Removes one finding for each entry, and returns how many that was.
    pub fn excuse(&self, findings: &mut Vec<Finding>) -> usize {
        let (mut left, before) = (BTreeMap::<&Entry, usize>::new(), findings.len());
        self.entries.iter().for_each(|entry| *left.entry(entry).or_default() += 1);
        findings.retain(|found| {
            left.get_mut(&self.entry(found)).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
        });
        before - findings.len()
    }
}

fn parse(text: &str) -> std::result::Result<Vec<Entry>, String> {
    let explain = |error| format!("it is no baseline: {error}");
    match serde_json::from_str::<Versioned>(text).map_err(explain)?.version {
        VERSION => Ok(serde_json::from_str::<Written>(text).map_err(explain)?.findings),
        other => Err(format!("it has version {other}, and this offramp reads version {VERSION}")),
    }
}
