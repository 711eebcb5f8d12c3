//! Keeps each name of a C++ file with kernels at the meaning that g++ gives it, in host and device code alike.
//!
//! Such a file is read after the vendor's headers, which declare names of their own at file scope, and bring in parts
//! of the C library, with more overloads, that the file may never have asked for. `names.txt` lists both kinds.
//!
//! - What the vendor declares under a name that the file has a meaning for is renamed.
//! - The C library's names cannot be. So g++ is asked what it sees at each call, and the call is made to find just that.

mod calls;
mod fixes;
mod libraries;
mod names;
mod probe;

use std::collections::BTreeSet;

use super::Survey;
use crate::diagnostic::Diagnostic;
use crate::preprocess::HostCompiler;
use crate::syntax::{Program, ScopeId, ScopeKind};
use names::{Origin, origin};

pub use fixes::{Conversion, Lookup};

pub fn resolve(
    program: &Program,
    survey: Option<&Survey>,
    compiler: &dyn HostCompiler,
    diagnostics: &mut Vec<Diagnostic>,
) -> Lookup {
    let calls = calls::unqualified(program);
    let has_libraries = survey.is_none_or(Survey::has_library_code);
    let of_libraries =
        if has_libraries { libraries::check(program.unit, compiler, diagnostics) } else { BTreeSet::new() };
    let own: BTreeSet<_> = own_names(program).into_iter().chain(of_libraries.iter().map(String::as_str)).collect();
    let undeclared = calls.iter().filter(|call| program.references[call.name].is_none());
    let is_std = |name: &&str| matches!(*name, "min" | "max") && !own.contains(name);
    let from_std: BTreeSet<_> = undeclared.map(|call| program.text(call.name)).filter(is_std).collect();
    let mut lookup = Lookup {
        hidden: own.union(&from_std).map(|name| name.to_string()).collect(),
        from_std: from_std.iter().map(|name| name.to_string()).collect(),
        ..Lookup::default()
    };
    calls::steer(program, compiler, calls, &mut lookup);
    lookup
}

/// The vendor's names under which a search that reaches file scope also finds something of the user's.
fn own_names<'p>(program: &'p Program) -> BTreeSet<&'p str> {
    let used = program.scopes.iter().flat_map(|scope| &scope.uses).copied();
    let namespaces = used.filter(|&scope| matches!(program[scope].kind, ScopeKind::Namespace(_)));
    let scopes: BTreeSet<_> = namespaces.chain([ScopeId(0)]).collect();
    let declared = scopes.into_iter().flat_map(|scope| program[scope].names.iter().chain(&program[scope].tags));
    // Programs give the host its own version of an intrinsic, such as `__popc`.
    let is_defined = |symbol| program.overloads(symbol).iter().any(|&overload| program[overload].body.is_some());
    let is_intrinsic = |name: &str, symbol| name.starts_with("__") && is_defined(symbol);
    let clashes = |name, symbol| origin(name) == Some(Origin::Vendor) || is_intrinsic(name, symbol);
    declared.filter_map(|(name, &symbol)| clashes(name, symbol).then_some(&**name)).collect()
}
