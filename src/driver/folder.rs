//! `translate`: a folder of CUDA or HIP that builds without offramp.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};

use super::arguments::{Kind, Source, Stage};
use super::cleanup::atomically;
use super::error::{Context, Error, Result, collect_all};
use super::job::file_name;
use super::makefile::{self, Unit};
use super::session::Session;
use super::{depfile, files, manifest, runtime};
use crate::rewrite::Headers;
use crate::source::{self, Language, SourceMap};

/// Returns what the user should be told.
pub fn write_folder(session: &Session) -> Result<Vec<String>> {
    let arguments = &session.arguments;
    let Some(folder) = &arguments.output else { return Err(Error::Usage("name the output folder with `-o`".into())) };
    if arguments.stage != Stage::Link {
        return Err(Error::Usage("`translate` does not take `-c`, `-S` or `-E`".into()));
    }
    if arguments.sources().next().is_none() {
        return Err(Error::Usage("no input is a C, C++ or Fortran source".into()));
    }
    let mut stems = HashSet::new();
    let translated = arguments.sources().map(|source| translate(session, source, &distinct_stem(source, &mut stems)));
    let (units, sources): (Vec<Unit>, Vec<SourceMap>) = collect_all(translated)?.into_iter().unzip();
    check_destination(folder, arguments.files().chain(sources.iter().flat_map(SourceMap::paths)))?;

    let mut contents =
        vec![(PathBuf::from("Makefile"), makefile::text(arguments, &session.target, &units)?.into_bytes())];
    let needed = runtime::files().filter(|(name, _)| !name.starts_with("sim/"));
    contents.extend(needed.map(|(name, bytes)| (Path::new(makefile::RUNTIME_FOLDER).join(name), bytes.to_vec())));
    let mut taken: HashSet<PathBuf> = contents.iter().map(|(name, _)| name.clone()).collect();
    for file in units.iter().flat_map(|unit| &unit.output.files) {
        let name = PathBuf::from(file_name(file, &session.target));
        if !taken.insert(name.clone()) {
            return Err("two sources both need that name; rename one").cannot("write", folder.join(name));
        }
        contents.push((name, source::encode(&file.text)));
    }
    let update = manifest::update(folder, contents)?;
    publish(&update.contents, folder)?;
    depfile::write_for_folder(&arguments.depfile, folder, &sources)?;
    Ok(update.notes)
}

fn distinct_stem(source: &Source, taken: &mut HashSet<String>) -> String {
    let plain = files::plain_stem(&source.path);
    let numbered = (2..).map(|number| format!("{plain}-{number}"));
    std::iter::once(plain.clone()).chain(numbered).find(|stem| taken.insert(stem.clone())).unwrap_or_default()
}

fn translate(session: &Session, source: &Source, stem: &str) -> Result<(Unit, SourceMap)> {
    let Kind::Directives(language) = source.kind else {
        return Err("it is not a C, C++ or Fortran source").cannot("translate", &source.path);
    };
    let session = session.for_source(source)?;
    let (accepted, needs_plain_omp_lib) = match language {
        Language::Fortran => {
            let (accepted, facts) = session.translate_fortran(&source.path, stem, false)?;
            (accepted, facts.needs_plain_omp_lib)
        }
        _ => (session.translate(&source.path, language, stem, Headers::All)?, false),
    };
    let output = accepted.output.ok_or("the translator gave no text").cannot("translate", &source.path)?;
    Ok((Unit { arguments: session.arguments.clone(), language, output, needs_plain_omp_lib }, accepted.sources))
}

/// The folder must be new, empty or an earlier translation, and hold no input.
fn check_destination<'a>(folder: &Path, mut inputs: impl Iterator<Item = &'a Path>) -> Result<()> {
    let Ok(real) = folder.canonicalize() else { return Ok(()) };
    if let Some(input) = inputs.find(|input| input.canonicalize().is_ok_and(|input| input.starts_with(&real))) {
        return Err(format!("it holds the input `{}`", input.display())).cannot("write into", folder);
    }
    let is_empty = fs::read_dir(folder).cannot("write into", folder)?.next().is_none();
    let is_ours = fs::read(folder.join("Makefile")).is_ok_and(|text| text.starts_with(makefile::FIRST_LINE.as_bytes()));
    if !is_empty && !is_ours && !folder.join(manifest::NAME).exists() {
        return Err("it holds files that offramp did not write").cannot("write into", folder);
    }
    Ok(())
}

/// Every file is written before any is moved into place. Other files of an earlier translation stay.
fn publish(contents: &[(PathBuf, Vec<u8>)], folder: &Path) -> Result<()> {
    let exists = folder.is_dir();
    fs::create_dir_all(files::parent(folder)).cannot("write", folder)?;
    let staging = files::staging_for(&if exists { folder.join("Makefile") } else { folder.to_owned() })?;
    let staged = staging.path().join("output");
    contents.iter().try_for_each(|(name, bytes)| files::write(&staged.join(name), bytes))?;
    if !exists {
        return atomically(|| fs::rename(&staged, folder)).cannot("write", folder);
    }
    let replace = |(name, bytes): &(PathBuf, Vec<u8>)| {
        let path = folder.join(name);
        // The runtime keeps its time if it is unchanged, so that make does not build it again.
        if name.starts_with(makefile::RUNTIME_FOLDER) && fs::read(&path).is_ok_and(|old| old == *bytes) {
            return Ok(());
        }
        fs::create_dir_all(files::parent(&path))
            .and_then(|()| fs::rename(staged.join(name), &path))
            .cannot("write", &path)
    };
    atomically(|| contents.iter().try_for_each(replace))
}
