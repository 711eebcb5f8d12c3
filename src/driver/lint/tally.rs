//! What became of each directive in the files that were read.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// Of several readings, the first in this list counts.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fate {
    Checked,
    /// It, or the code around it, was not understood.
    Unread,
    /// No macros that were tried select it.
    Unselected,
    ModelOff,
}

/// By the file's identity, and by line.
#[derive(Default)]
pub struct Tally(BTreeMap<PathBuf, BTreeMap<u32, Fate>>);

impl Tally {
    pub fn note(&mut self, file: &Path, line: u32, fate: Fate) {
        let known = self.0.entry(file.to_owned()).or_default().entry(line).or_insert(fate);
        *known = fate.min(*known);
    }

    pub fn merge(&mut self, other: Self) {
        for (file, lines) in other.0 {
            lines.into_iter().for_each(|(line, fate)| self.note(&file, line, fate));
        }
    }

    pub fn retain(&mut self, is_kept: impl Fn(&Path) -> bool) {
        self.0.retain(|file, _| is_kept(file));
    }

    pub fn is_checked(&self, file: &Path, line: u32) -> bool {
        self.0.get(file).and_then(|lines| lines.get(&line)).is_some_and(|&fate| fate <= Fate::Unread)
    }

    pub fn has_unselected(&self, file: &Path) -> bool {
        self.0.get(file).is_some_and(|lines| lines.values().any(|&fate| fate == Fate::Unselected))
    }

    pub fn count(&self, fate: Fate) -> usize {
        self.0.values().flat_map(BTreeMap::values).filter(|&&own| own == fate).count()
    }
}
