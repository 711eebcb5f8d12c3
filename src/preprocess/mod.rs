//! A token-level preprocessor: follows user headers, expands user macros and leaves system headers alone.
//!
//! `reader` holds the state and yields unexpanded tokens. On it stand `expand`, then `control` for directives, then `scan`.

mod arithmetic;
mod attribute;
mod condition;
mod control;
mod expand;
mod host;
mod include;
mod lexer;
mod macros;
mod names;
mod options;
mod pragma;
mod reader;
mod record;
mod scan;
mod splice;
mod substitute;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod token;
mod unit;

use std::path::Path;

pub use lexer::{Lexed, Lexeme, lex};
pub use macros::MacroId;
pub use options::{Compiled, HostCompiler, Library, MacroFlag, Options};
pub use reader::{is_system_folder, is_toolkit_folder};
pub use record::{Control, ControlKind, DependsOn, Expansion, Included, Portability};
pub use splice::{Splice, Splices, Word};
pub use token::{TokenId, TokenKind, TokenRange, would_join};
pub use unit::{Pragma, SystemInclude, Unit};

use crate::diagnostic::Diagnostic;
use host::HostMacros;
use reader::Reader;

/// Fails only if `path` itself cannot be read as text.
pub fn preprocess(path: &Path, options: &Options, diagnostics: &mut Vec<Diagnostic>) -> std::io::Result<Unit> {
    preprocess_text(path, None, options, diagnostics)
}

/// With `text`, `path` only names it.
pub fn preprocess_text(
    path: &Path,
    text: Option<&str>,
    options: &Options,
    diagnostics: &mut Vec<Diagnostic>,
) -> std::io::Result<Unit> {
    let mut reader = Reader::new(options, HostMacros::new(options.host, options.language), Reader::directive);
    loop {
        reader.open_main(path, text)?;
        let (unit, host, found) = reader.finish();
        let Some(host) = host.retry() else {
            diagnostics.extend(found);
            return Ok(unit);
        };
        reader = Reader::new(options, host, Reader::directive);
        reader.reuse_files(&unit);
    }
}
