//! The options of the front ends as a command line gives them, for the translator and the linter alike.

use std::path::Path;

use super::arguments::{Arguments, Search};
use super::{dialect, flags, fortran};
use crate::fortran::{Options as FortranOptions, Summary};
use crate::preprocess::{HostCompiler, MacroFlag, Options};
use crate::source::Language;

pub fn for_preprocessor<'a>(arguments: &Arguments, language: Language, host: &'a dyn HostCompiler) -> Options<'a> {
    Options {
        macros: macro_flags(arguments),
        quote_dirs: arguments.dirs(Search::Quote),
        include_dirs: arguments.dirs(Search::Include),
        system_dirs: arguments.dirs(Search::System),
        forced_includes: arguments.forced_includes.iter().map(Into::into).collect(),
        ..Options::without_flags(language, host)
    }
}

pub fn for_fortran<'a>(
    arguments: &Arguments,
    path: &Path,
    host: &'a dyn HostCompiler,
    summaries: &'a [&'a Summary],
) -> FortranOptions<'a> {
    FortranOptions {
        form: fortran::form(arguments, path),
        cpp: fortran::has_cpp(arguments, path),
        macros: macro_flags(arguments),
        host,
        include_dirs: arguments.search.iter().map(|(_, dir)| dir.into()).collect(),
        module_dirs: fortran::module_search(arguments, path),
        summaries,
        models: arguments.models(),
        kinds: dialect::kinds(arguments),
        dialect: dialect::dialect(arguments),
        offloads_concurrent: arguments.foreign.offloads_standard,
        is_amd: false,
        may_stay: true,
    }
}

fn macro_flags(arguments: &Arguments) -> Vec<MacroFlag> {
    let macro_flag = |flag: String| match flag.split_at(2) {
        ("-D", definition) => MacroFlag::Define(definition.to_owned()),
        (_, name) => MacroFlag::Undefine(name.to_owned()),
    };
    flags::macros(arguments).into_iter().map(macro_flag).collect()
}
