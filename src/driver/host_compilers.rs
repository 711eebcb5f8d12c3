//! Which gcc, g++ and gfortran offramp runs. One process makes one choice.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;

use super::error::{Error, Result};
use super::{cache, machine};
use crate::source::Language;

/// Each usual name, with the variable that names another.
const NAMES: [(&str, &str); 3] = [("gcc", "OFFRAMP_GCC"), ("g++", "OFFRAMP_GXX"), ("gfortran", "OFFRAMP_GFORTRAN")];

static CHOSEN: OnceLock<[Option<String>; 3]> = OnceLock::new();

fn index(language: Language) -> usize {
    match language {
        Language::C => 0,
        Language::Cxx => 1,
        Language::Fortran => 2,
    }
}

pub fn name(language: Language) -> &'static str {
    chosen(language).unwrap_or(NAMES[index(language)].0)
}

pub fn command(language: Language) -> Command {
    Command::new(name(language))
}

/// Changes when the compiler does.
pub fn stamp(language: Language) -> Option<(PathBuf, String)> {
    cache::program_stamp(name(language))
}

/// `None` where it is the usual one on `PATH`.
pub fn chosen(language: Language) -> Option<&'static str> {
    CHOSEN.get()?[index(language)].as_deref()
}

pub fn is_usual_name(program: &Path) -> bool {
    NAMES.iter().any(|(usual, _)| program.ends_with(usual))
}

/// `toolchain` is what a flag names: an installation's folder, or a compiler in it. The variables come first. A compiler
/// that is not named is taken from beside one that is, since their libraries must match.
pub fn choose(toolchain: Option<&str>) -> Result<()> {
    let mut named = [None, None, None];
    for ((_, variable), slot) in NAMES.iter().zip(&mut named) {
        let value = std::env::var_os(variable).filter(|value| !value.is_empty());
        *slot = value.map(|value| checked(Path::new(&value), variable)).transpose()?;
    }
    let from_flag = |place: &str| {
        let place = Path::new(place);
        let inside = [place.join("bin/g++"), place.join("g++")].into_iter().find(|path| path.is_file());
        checked(inside.as_deref().unwrap_or(place), "the flag for the host's toolchain")
    };
    let model = match named.iter().flatten().next() {
        Some(first) => Some(first.clone()),
        None => toolchain.map(from_flag).transpose()?,
    };
    for ((usual, _), slot) in NAMES.iter().zip(&mut named) {
        *slot = slot.take().or_else(|| sibling(model.as_ref()?, usual));
    }
    CHOSEN.get_or_init(|| named);
    Ok(())
}

/// `/opt/bin/gfortran-13` for `/opt/bin/g++-13` and `gfortran`, if it exists.
fn sibling(model: &str, usual: &str) -> Option<String> {
    let file = model.rfind('/').map_or(0, |slash| slash + 1);
    let (at, own) = NAMES.iter().find_map(|(own, _)| Some((file + model[file..].rfind(own)?, own)))?;
    Some(format!("{}{usual}{}", &model[..at], &model[at + own.len()..])).filter(|path| which::which(path).is_ok())
}

/// Its absolute path.
fn checked(program: &Path, origin: &str) -> Result<String> {
    let wrong = |why: &str| Error::Usage(format!("{origin} names `{}`, which is {why}", program.display()));
    let path = which::which(program).map_err(|_| wrong("not a program"))?;
    let path = path.to_str().ok_or_else(|| wrong("not valid UTF-8"))?;
    let mut question = Command::new(path);
    // If it leads back to offramp, that must not ask again.
    NAMES.iter().for_each(|(_, variable)| _ = question.env_remove(variable));
    let answer = machine::cached_output(cache::program_stamp(path), question.env("LC_ALL", "C").arg("--version"))
        .unwrap_or_default();
    if !answer.contains("see the source for copying conditions") || answer.contains("drives this compiler") {
        return Err(wrong("not one of GCC's compilers"));
    }
    Ok(path.into())
}
