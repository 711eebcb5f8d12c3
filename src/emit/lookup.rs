//! Keeps the vendor's headers from changing what the user's names mean, as `plan::lookup` has decided.

use super::code::Code;
use super::names::{Namer, Renames};
use crate::plan::lookup::{Conversion, Lookup};
use crate::preprocess::{TokenId, TokenRange};
use crate::rewrite::Edits;
use crate::syntax::Program;

/// The vectors that nvcc has a built-in load for, as its name spells them. Each integer one has an unsigned twin.
const LOADED: [(&str, &str); 10] = [
    ("char2", "c2"),
    ("char4", "c4"),
    ("short2", "s2"),
    ("short4", "s4"),
    ("int2", "i2"),
    ("int4", "i4"),
    ("longlong2", "ll2"),
    ("float2", "f2"),
    ("float4", "f4"),
    ("double2", "d2"),
];

/// What the vendor's declaration of `name` is called where the user has that name.
pub fn vendor_name(name: &str) -> String {
    format!("offramp_vendor_{name}")
}

/// Reads the vendor's headers with its names hidden, and then `own`, the runtime's.
pub fn include(lookup: &Lookup, own: &[&str], code: &mut Code) {
    // The runtime uses these as the vendor means them. Any other it may have from the standard library.
    let is_for_runtime = |name: &&String| {
        name.starts_with("atomic") || name.starts_with("__") || name.ends_with(|c: char| c.is_ascii_digit())
    };
    let (late, early): (Vec<_>, Vec<_>) = lookup.hidden.iter().partition(is_for_runtime);
    if !lookup.hidden.is_empty() {
        code.line("#include <offramp_standard.h>");
        lookup.hidden.iter().for_each(|name| code.line(format!("#define {name} {}", vendor_name(name))));
        include_vendor(&lookup.hidden, code);
    }
    early.iter().for_each(|name| code.line(format!("#undef {name}")));
    own.iter().for_each(|header| code.line(format!("#include <{header}>")));
    late.iter().for_each(|name| code.line(format!("#undef {name}")));
    lookup.from_std.iter().for_each(|name| code.line(format!("using std::{name};")));
}

/// From 13.5 on, `__ldg` of a vector is built into nvcc, which looks for the type by its old name. So it is replaced.
fn include_vendor(hidden: &[String], code: &mut Code) {
    let loaded = hidden.iter().filter_map(|name| {
        let (sign, signed) = name.strip_prefix('u').map_or(("", name.as_str()), |signed| ("u", signed));
        LOADED.iter().find(|(vector, _)| *vector == signed).map(|(_, letters)| (name, format!("{sign}{letters}")))
    });
    for (name, letters) in loaded.clone() {
        code.line(format!("#define __nv_ldg_{letters}_impl offramp_load_{name}"));
    }
    code.line("#include <offramp_vendor.h>");
    loaded.for_each(|(name, _)| code.line(format!("OFFRAMP_PLAIN_LOAD({name})")));
}

/// The changes to the user's calls. Each replaces one token, so that a copy of any expression has its own.
pub fn edits(program: &Program, lookup: &Lookup, renames: &mut Renames, namer: &mut Namer) -> Edits {
    let mut edits = Edits::default();
    for renamed in &lookup.renamed {
        let name = namer.fresh(&format!("{}_", renamed.name));
        renamed.tokens.iter().for_each(|&token| edits.replace(TokenRange::single(token), &name));
        renames.symbols.extend(renamed.symbols.iter().map(|&symbol| (symbol, name.clone())));
        if let Some(types) = &renamed.beside {
            let arguments: Vec<_> = (0..types.len()).map(|number| format!("offramp_{number}")).collect();
            let parameters: Vec<_> = types.iter().zip(&arguments).map(|(ty, name)| format!("{ty} {name}")).collect();
            let (parameters, call) = (parameters.join(", "), format!("{}({})", renamed.name, arguments.join(", ")));
            edits.prologue(format!("OFFRAMP_HD auto {name}({parameters}) {{ return {call}; }}"));
        }
    }
    for &(token, scope) in &lookup.qualified {
        let root = if program.text(token - 1) == "::" { "" } else { "::" };
        let name = format!("{root}{}{}", program.qualifier(scope), program.text(token));
        edits.replace(TokenRange::single(token), name);
    }
    // A comma may end one conversion and start the next.
    let mut around: std::collections::BTreeMap<TokenId, (&str, String)> = Default::default();
    for conversion in &lookup.conversions {
        let range = program[conversion.argument].range;
        around.entry(range.start - 1).or_default().1 = opening(program, conversion);
        around.entry(range.end).or_default().0 = ")";
    }
    for (token, (before, after)) in around {
        edits.replace(TokenRange::single(token), format!("{before}{}{after}", program.text(token)));
    }
    edits
}

fn opening(program: &Program, Conversion { to, guards, .. }: &Conversion) -> String {
    let Some(guards) = guards else { return format!("{to}(") };
    let types: String = guards.iter().map(|&guard| format!(", decltype({})", program.spell(guard))).collect();
    format!("offramp::as<{to}{types}>(")
}
