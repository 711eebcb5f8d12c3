//! The flags of gfortran that change what a source means. Each is followed in device code, or refused.
//!
//! The others of `gfortran --help=fortran` choose diagnostics, checks, optimisations, input and output, or syntax that
//! is refused where device code needs it.

use super::arguments::{Arguments, has_prefix};
use crate::fortran::{Dialect, Initial, Kinds, Underscores};

const UNFOLLOWED: &str = "-freal- -finteger- -fpack-derived -fpack-struct -fno-align-commons -fshort-enums -fd-lines-as-code \
    -fno-pad-source -fdec -fmodule-private -fno-sign-zero -frepack-arrays -fpre-include=";

/// Whether the last of `-fNAME` and `-fno-NAME` is the former.
fn switch(arguments: &Arguments, name: &str) -> Option<bool> {
    let spellings = [format!("-f{name}"), format!("-fno-{name}")];
    arguments.words.iter().rev().find(|word| spellings.contains(word)).map(|word| *word == spellings[0])
}

fn is_on(arguments: &Arguments, name: &str) -> bool {
    switch(arguments, name) == Some(true)
}

fn value<'a>(arguments: &'a Arguments, prefix: &str) -> Option<&'a str> {
    arguments.words.iter().rev().find_map(|word| word.strip_prefix(prefix))
}

pub fn kinds(arguments: &Arguments) -> Kinds {
    let real = [8, 10, 16].into_iter().find(|kind| is_on(arguments, &format!("default-real-{kind}"))).unwrap_or(4);
    Kinds {
        integer: if is_on(arguments, "default-integer-8") { 8 } else { 4 },
        real,
        double: if real == 4 || is_on(arguments, "default-double-8") { 8 } else { 16 },
    }
}

pub fn dialect(arguments: &Arguments) -> Dialect {
    let is_in_force = |flag: &&String| match flag.strip_prefix("-fno-") {
        Some(name) => switch(arguments, name) == Some(false),
        None => is_on(arguments, &flag[2..]),
    };
    let underscores = match switch(arguments, "second-underscore").unwrap_or(is_on(arguments, "f2c")) {
        _ if switch(arguments, "underscoring") == Some(false) => Underscores::None,
        true => Underscores::Second,
        false => Underscores::One,
    };
    let year = |standard: &str| if standard == "f95" { Some(1995) } else { standard.get(1..5)?.parse().ok() };
    Dialect {
        saves_locals: switch(arguments, "automatic") == Some(false)
            || value(arguments, "-fmax-stack-var-size=") == Some("0"),
        has_escapes: is_on(arguments, "backslash"),
        underscores,
        initial: initial(arguments),
        standard: value(arguments, "-std=").and_then(year).filter(|_| !is_on(arguments, "all-intrinsics")),
        unfollowed: arguments.words.iter().filter(|flag| has_prefix(flag, UNFOLLOWED)).find(is_in_force).cloned(),
    }
}

fn initial(arguments: &Arguments) -> Initial {
    let mut initial = Initial::default();
    for flag in arguments.words.iter().filter_map(|word| word.strip_prefix("-finit-")) {
        match flag.to_ascii_lowercase().split_once('=').unwrap_or((flag, "")) {
            ("local-zero", _) => {
                initial =
                    Initial { integer: Some(0), real: Some(0.0), logical: Some(false), character: Some(0), ..initial };
            }
            ("integer", value) => initial.integer = value.parse().ok(),
            ("real", "zero") => initial.real = Some(0.0),
            ("real", "snan") => initial.real = Some(f64::NAN),
            ("real", value) => initial.real = value.parse().ok(),
            ("logical", value) => initial.logical = value.parse().ok(),
            ("character", value) => initial.character = value.parse().ok(),
            _ => {}
        }
    }
    Initial { in_components: is_on(arguments, "init-derived"), ..initial }
}
