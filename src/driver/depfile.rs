//! Rules for make that name the user's files, and none of offramp's.

use std::collections::BTreeSet;
use std::path::Path;

use super::arguments::Depfile;
use super::error::{Context, Result};
use super::files;
use crate::source::{self, SourceMap};

fn escaped(name: &str) -> String {
    name.replace('$', "$$").replace(' ', "\\ ").replace('#', "\\#")
}

/// Publishes the host compiler's `listing` without the files under `cache`: make stops if one has been deleted.
/// The first rule gains the `others`.
pub fn publish(listing: &Path, cache: &Path, others: &[&Path], destination: &Path) -> Result<()> {
    let text = std::fs::read(listing).and_then(|bytes| source::decode(&bytes)).cannot("read", listing)?;
    let names = others.iter().map(|path| escaped(&source::path_text(path)));
    let text = names.fold(without(&text, &escaped(&source::path_text(cache))), |text, name| with(&text, &name));
    files::publish_bytes(&source::encode(&text), destination)
}

/// The name gets an empty rule, so that make goes on if the file has been deleted.
fn with(text: &str, name: &str) -> String {
    let ends_rule = |&(at, _): &(usize, &str)| !text[..at].ends_with('\\');
    let (rule, rest) = text.split_at(text.match_indices('\n').find(ends_rule).map_or(text.len(), |(at, _)| at));
    format!("{rule} {name}{rest}{name}:\n")
}

fn without(mut text: &str, folder: &str) -> String {
    let mut kept = String::new();
    while let Some((before, after)) = text.split_once(&format!("{folder}/")) {
        // The colon of a rule from `-MP` goes with the name.
        text = after.trim_start_matches(|c: char| !c.is_whitespace());
        kept += before;
    }
    kept + text
}

/// For `translate`, a rule on the sources and the user's headers.
pub fn write_for_folder(depfile: &Depfile, folder: &Path, sources: &[SourceMap]) -> Result<()> {
    let Depfile { listing: Some(_), path, flags } = depfile else { return Ok(()) };
    let named = |flag: &String| flag.strip_prefix("-MT").map(str::to_owned).or(flag.strip_prefix("-MQ").map(escaped));
    let mut goals: Vec<String> = flags.iter().filter_map(named).collect();
    goals.extend(goals.is_empty().then(|| escaped(&source::path_text(&folder.join("Makefile")))));
    let read: BTreeSet<&Path> = sources.iter().flat_map(SourceMap::paths).filter(|path| path.is_file()).collect();
    let names: Vec<String> = read.iter().map(|path| escaped(&source::path_text(path))).collect();
    let mut text = format!("{}: {}\n", goals.join(" "), names.join(" "));
    if flags.iter().any(|flag| flag == "-MP") {
        text.extend(names.iter().map(|name| format!("{name}:\n")));
    }
    let path = path.clone().unwrap_or_else(|| folder.join("sources.d"));
    files::refuse_overwrite(read.into_iter(), &path)?;
    files::publish_bytes(&source::encode(&text), &path)
}

#[cfg(test)]
mod tests {
    use super::{escaped, without};

    #[test]
    fn only_the_caches_files_go() {
        let text = "a.o: a.c /my\\ cache/x/omp.h \\\n /my\\ cache-2/b.h\n/my\\ cache/x/omp.h:\nb.h:\n";
        assert_eq!(without(text, &escaped("/my cache")), "a.o: a.c  \\\n /my\\ cache-2/b.h\n\nb.h:\n");
    }
}
