//! Finds what is known of a module that another file defines, in the folders and the order that gfortran searches.

use std::path::PathBuf;

use super::module_file::{self, ModuleFile, Names};
use super::options::Options;
use super::summary::{self, EXTENSION};
use crate::source;

const FOREIGN: &str = "which offramp did not compile";

pub struct Found {
    /// Its file and its text. The error says why there is none.
    pub summary: Result<(PathBuf, String), String>,
    pub names: Names,
}

pub fn find(module: &str, options: &Options) -> Found {
    let in_memory = |text: &str| Found {
        summary: Ok((format!("{module}.{EXTENSION}").into(), text.into())),
        names: Names::Unknown,
    };
    let known = options.summaries.iter().rev().find(|summary| summary.module == module);
    if let Some(known) = known.filter(|known| known.hidden_by(&options.module_dirs).is_none()) {
        return in_memory(&known.text);
    }
    let file = module_file::find(module, &options.module_dirs);
    let is_users = file.as_ref().is_some_and(|(path, _)| path.with_extension(EXTENSION).exists());
    match (file, summary::intrinsic_module(module).filter(|_| !is_users)) {
        (_, Some(text)) => in_memory(text),
        (None, None) => Found { summary: Err(FOREIGN.into()), names: Names::Unknown },
        (Some((path, bytes)), None) => Found {
            summary: summary_at(path.with_extension(EXTENSION), &bytes, options),
            names: Names::File(Box::new(ModuleFile::new(bytes))),
        },
    }
}

fn summary_at(path: PathBuf, module_bytes: &[u8], options: &Options) -> Result<(PathBuf, String), String> {
    let text = source::read(&path).map_err(|_| if path.exists() { summary::UNFIT } else { FOREIGN })?;
    summary::check(&text, module_bytes, options.kinds)?;
    // The .mod file holds values that were worked out from the modules that it used, and the summary works them out again.
    let has_changed = |&(used, digest): &(&str, u64)| {
        module_file::find(used, &options.module_dirs)
            .is_some_and(|(path, bytes)| path.with_extension(EXTENSION).exists() && summary::digest(&bytes) != digest)
    };
    if let Some((used, _)) = summary::dependencies(&text).find(has_changed) {
        return Err(format!("which was compiled with another version of `{used}`"));
    }
    Ok((path, text))
}
