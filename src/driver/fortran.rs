//! What gfortran's command line says about a Fortran source, and the files that go with its modules.

use std::path::{Path, PathBuf};

use super::arguments::{Arguments, Search, has_prefix};
use super::cleanup::Scratch;
use super::error::{Context, Result};
use super::files::{self, extension};
use crate::fortran::{Form, SUMMARY_EXTENSION, Summary};
use crate::source;

/// The calls of launchers need Fortran 2018 with GNU's `loc`, and draw warnings that are not the user's.
const NOT_FOR_TRANSLATED: &str = "-std=f -pedantic -Wpedantic -Werror -cpp -fpreprocessed";

/// What follows the last flag that has one of the prefixes, with the prefix.
fn last<'a>(arguments: &'a Arguments, prefixes: &[&'static str]) -> Option<(&'static str, &'a str)> {
    let mut flags = arguments.fortran_flags.iter().rev();
    flags.find_map(|flag| prefixes.iter().find_map(|&prefix| Some((prefix, flag.strip_prefix(prefix)?))))
}

pub fn form(arguments: &Arguments, path: &Path) -> Form {
    let is_usually_fixed = matches!(extension(path).to_ascii_lowercase().as_str(), "f" | "for" | "ftn" | "fpp");
    let is_fixed =
        last(arguments, &["-ffixed-form", "-ffree-form"]).map_or(is_usually_fixed, |(flag, _)| flag == "-ffixed-form");
    let columns = last(arguments, &["-ffixed-line-length-"])
        .map_or(Some(72), |(_, length)| length.parse().ok().filter(|&length| length > 0));
    if is_fixed { Form::Fixed(columns.unwrap_or(usize::MAX)) } else { Form::Free }
}

pub fn has_cpp(arguments: &Arguments, path: &Path) -> bool {
    let is_usual = extension(path).starts_with('F') || extension(path) == "fpp";
    last(arguments, &["-cpp", "-nocpp", "-fpreprocessed"]).map_or(is_usual, |(flag, _)| flag == "-cpp")
}

/// For a file that offramp has written, whose name tells its form unless a flag does.
pub fn for_translated(mut flags: Vec<String>) -> Vec<String> {
    flags.retain(|flag| !has_prefix(flag, NOT_FOR_TRANSLATED));
    flags.extend(["-Wno-c-binding-type", "-Wno-unused-value", "-Wno-implicit-procedure"].map(String::from));
    flags
}

/// They put offramp's `openacc` module ahead of gfortran's.
pub fn module_flags(folder: &str) -> Vec<String> {
    vec![format!("-I{folder}"), format!("-fintrinsic-modules-path={folder}")]
}

/// Inside the folder of offramp's modules.
pub const OMP_LIB_FOLDER: &str = "omp_lib";

/// It does the same for `omp_lib` and `omp_lib.h`.
pub fn omp_lib_flag(folder: &str) -> String {
    format!("-fintrinsic-modules-path={folder}/{OMP_LIB_FOLDER}")
}

/// Sends module files to a folder that is deleted with the result, unless the user has named one.
pub fn isolate_modules(arguments: &mut Arguments) -> Result<Scratch> {
    let folder = files::scratch()?;
    if module_folder(arguments).is_none() {
        *arguments = arguments.with_defaults(&[format!("-J{}", files::as_text(folder.path())?)])?;
    }
    Ok(folder)
}

/// `-J`
pub fn module_folder(arguments: &Arguments) -> Option<&Path> {
    last(arguments, &["-J"]).map(|(_, folder)| Path::new(folder))
}

/// Where gfortran looks for the modules of `source`.
pub fn module_search(arguments: &Arguments, source: &Path) -> Vec<PathBuf> {
    let first = [Path::new("."), files::parent(source)].map(Path::to_owned);
    let intrinsic = arguments.fortran_flags.iter().filter_map(|flag| flag.strip_prefix("-fintrinsic-modules-path="));
    let last = module_folder(arguments).into_iter().chain(intrinsic.map(Path::new)).map(Into::into);
    first.into_iter().chain(arguments.dirs(Search::Include)).chain(last).collect()
}

/// Puts each summary beside the `.mod` file that gfortran has just written, and ties it to that.
pub fn write_summaries(arguments: &Arguments, source: &Path, summaries: &mut [Summary]) -> Result<()> {
    let search = module_search(arguments, source);
    for summary in summaries {
        let module = module_folder(arguments).unwrap_or(Path::new(".")).join(format!("{}.mod", summary.module));
        let text = summary.seal(std::fs::read(&module).cannot("read", &module)?, &search);
        files::publish_bytes(&source::encode(&text), &module.with_extension(SUMMARY_EXTENSION))?;
    }
    Ok(())
}

/// gfortran reads a module back from disk even in the file that defines it, and may find another one first.
pub fn check_own_modules(arguments: &Arguments, source: &Path, summaries: &[Summary]) -> Result<()> {
    let search = module_search(arguments, source);
    for summary in summaries.iter().filter(|summary| summary.is_used_beside) {
        if let Some(other) = summary.hidden_by(&search) {
            let (module, other) = (&summary.module, other.display());
            let reason = format!("gfortran takes `{module}` from {other}, not from this file; delete that one");
            return Err(reason).cannot("compile", source);
        }
    }
    Ok(())
}
