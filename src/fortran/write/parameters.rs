//! The parameters of device procedures, as C++ declares them and hands them on.

use super::cxx::{Types, reference};
use crate::fortran::error::Result;
use crate::fortran::facts::{Parameter, Passing};
use crate::source::Span;

/// What the names of the numbers that follow a parameter end in.
pub fn companions(parameter: &Parameter) -> Vec<String> {
    let mut suffixes = match parameter.passing {
        Passing::String => vec!["_LEN".into()],
        Passing::View { rank, has_bounds: true } => (1..=rank).map(|dimension| format!("_L{dimension}")).collect(),
        Passing::AnyRank => vec!["_RANK".into()],
        _ => Vec::new(),
    };
    suffixes.extend(parameter.is_polymorphic.then(|| "_TYPE".into()));
    suffixes
}

/// The declarations that one dummy becomes.
pub fn declared(types: &mut Types, parameter: &Parameter, name: &str, span: Span) -> Result<String> {
    let ty = match parameter.passing {
        Passing::String => "char".into(),
        Passing::Procedure => types.procedure(),
        _ => types.spell(parameter.ty, span)?,
    };
    let own = match parameter.passing {
        Passing::Value | Passing::Procedure => format!("{ty} {name}"),
        Passing::Reference => {
            let constant = if parameter.is_written { "" } else { "const " };
            format!("{constant}{}{name}", reference(&ty, parameter.is_aliased))
        }
        Passing::Pointer | Passing::String => format!("{ty} *{name}"),
        Passing::View { rank, .. } => format!("fortran::Section<{ty}, {rank}> {name}"),
        Passing::AnyRank => format!("fortran::Section<{ty}, fortran::max_rank> {name}"),
    };
    Ok(companions(parameter).iter().fold(own, |text, suffix| format!("{text}, long {name}{suffix}")))
}

/// The arguments that hand it on, with `first` for the dummy itself.
pub fn forwarded(parameter: &Parameter, name: &str, first: String) -> String {
    companions(parameter).iter().fold(first, |text, suffix| format!("{text}, {name}{suffix}"))
}
