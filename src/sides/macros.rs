//! Whether the device's macros change only what merging can carry over: the bodies of functions and of regions.

use std::collections::HashSet;

use crate::diagnostic::{Diagnostic, Rule};
use crate::preprocess::{TokenId, TokenRange, Word};
use crate::syntax::{Program, SymbolKind};

/// How the names start of what only a device's own compiler knows.
const INTRINSICS: [&str; 6] = ["__nvvm_", "__nv_", "__builtin_nvptx", "__builtin_amdgcn", "__ocml_", "__ockl_"];

/// If there is one, the macros stay undefined for the whole file, so that all its code agrees on them.
pub fn obstacle(host: &Program, device: &Program, copied: &[TokenRange]) -> Option<Diagnostic> {
    let is_intrinsic = |&token: &TokenId| {
        let text = device.text(token);
        let is_assembly = text == "asm" || text.starts_with("__asm");
        is_assembly || (device.references[token].is_none() && INTRINSICS.iter().any(|start| text.starts_with(start)))
    };
    let mut merged = copied.iter().flat_map(|range| range.ids());
    let (token, reason) = match merged.find(is_intrinsic) {
        Some(token) => (token, "only another compiler knows"),
        None => (use_of_changed_name(host, device, copied)?, "is declared differently for each side"),
    };
    let span = Word::copy(device.unit, token, host.unit, host.token_span(0)).span();
    let message = format!(
        "device code takes the host's branches of `#if`, since its own use `{}`, which {reason}",
        device.text(token)
    );
    Some(Diagnostic::new(Rule::NoDeviceVersion, span, message))
}

fn use_of_changed_name(host: &Program, device: &Program, copied: &[TokenRange]) -> Option<TokenId> {
    let known: HashSet<_> = declarations(host).into_iter().map(|range| host.unit.spell(range)).collect();
    let mut changed = declarations(device);
    changed.retain(|&range| !known.contains(&device.unit.spell(range)));
    let is_changed = |token: TokenId| changed.iter().any(|range| range.contains(token));
    let functions: HashSet<_> = host.functions.iter().map(|function| &function.name).collect();
    let is_use = |token: TokenId, is_merged: bool| {
        device.references[token].is_some_and(|symbol| match device[symbol].kind {
            SymbolKind::Functions(_) => is_merged && !functions.contains(&device[symbol].name),
            SymbolKind::Parameter | SymbolKind::Local => false,
            _ => !is_changed(token) && is_changed(device[symbol].token),
        })
    };
    let merged = copied.iter().flat_map(|range| range.ids()).find(|&token| is_use(token, true));
    merged.or_else(|| device.unit.code().ids().find(|&token| is_use(token, false)))
}

/// The code outside the bodies of functions, cut at each semicolon.
fn declarations(program: &Program) -> Vec<TokenRange> {
    let bodies = program.functions.iter().filter_map(|function| function.body);
    let mut is_inside = vec![false; program.unit.code().end];
    bodies.for_each(|body| is_inside[program[body].range.ids()].fill(true));
    let outside: Vec<_> = program.unit.code().ids().filter(|&token| !is_inside[token]).collect();
    let runs = outside.chunk_by(|&token, &next| next == token + 1 && program.text(token) != ";");
    runs.map(|run| TokenRange::new(run[0], run[run.len() - 1] + 1)).collect()
}
