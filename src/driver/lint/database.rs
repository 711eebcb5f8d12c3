//! Reads the files and flags of `compile_commands.json`.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::driver::arguments::{has_prefix, takes_next_word};
use crate::driver::error::{Context, Result};
use crate::driver::{expand_response_files, files};
use crate::source;

/// The flags that name a folder or a file to read.
const WITH_PATH: [&str; 5] = ["-I", "-iquote", "-isystem", "-idirafter", "-include"];
/// The other flags that change how a source is read.
const KEPT: &str = "-D -U -x -std= -ansi -fopenmp -fopenacc -acc -mp -cpp -nocpp -ffixed- -ffree- -fdefault- -freal- \
    -qopenmp -fiopenmp -stdpar -gpu=";

#[derive(Deserialize)]
struct Written {
    #[serde(default)]
    directory: String,
    file: String,
    arguments: Option<Vec<String>>,
    command: Option<String>,
}

pub struct Entry {
    pub file: PathBuf,
    /// Those that matter, with their paths made independent of the folder that the command ran in.
    pub words: Vec<String>,
    /// The compiler reads `.c` files as C++.
    pub is_cxx: bool,
}

/// `place` is the file, or the folder that holds it.
pub fn read(place: &Path) -> Result<Vec<Entry>> {
    let path = if place.is_dir() { place.join("compile_commands.json") } else { place.to_owned() };
    let text = std::fs::read(&path).and_then(|bytes| source::decode(&bytes)).cannot("read", &path)?;
    let entries: Vec<Written> = serde_json::from_str(&text).cannot("read", &path)?;
    let entry = |written: Written| {
        let folder = files::parent(&path).join(source::text_path(&written.directory));
        let words = written.arguments.or_else(|| shlex::split(written.command.as_deref()?));
        let words = words.ok_or(format!("the entry for `{}` has no readable command", written.file));
        let words = words.cannot("read", &path)?;
        let is_cxx = words.iter().take_while(|word| !word.starts_with('-')).take(2).any(|word| word.contains("++"));
        Ok(Entry { file: folder.join(source::text_path(&written.file)), words: reading_flags(words, &folder), is_cxx })
    };
    entries.into_iter().map(entry).collect()
}

fn reading_flags(words: Vec<String>, folder: &Path) -> Vec<String> {
    let placed = |path: &str| folder.join(path).to_string_lossy().into_owned();
    // A response file that the build has yet to write costs only its flags.
    let expand = |word: String| match word.strip_prefix('@') {
        Some(path) => expand_response_files(vec![format!("@{}", placed(path))]).unwrap_or_default(),
        None => vec![word],
    };
    let mut words = words.into_iter().flat_map(expand);
    let mut kept = Vec::new();
    while let Some(mut word) = words.next() {
        if takes_next_word(&word) {
            word.extend(words.next());
        }
        match WITH_PATH.iter().find_map(|flag| Some((flag, word.strip_prefix(flag)?))) {
            Some((flag, path)) => kept.push(format!("{flag}{}", placed(path))),
            None if has_prefix(&word, KEPT) && word.len() > 2 => kept.push(word),
            None => {}
        }
    }
    kept
}
