//! Keeps a simulated kernel with its own file's copies of inline functions and templates, as it is on a GPU.
//!
//! The linker would otherwise choose one copy for the whole program, perhaps from a file that was never translated.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSection, ObjectSymbol, SymbolKind};

use super::error::{Context, Result};
use super::{files, process};

/// Renames each, and leaves its old name for other files. `identity` tells this object from the program's others.
pub fn keep(object: &Path, identity: &str) -> Result<()> {
    let bytes = std::fs::read(object).cannot("read", object)?;
    let file = ElfFile64::<Endianness>::parse(&*bytes).cannot("read", object)?;
    let mut options = String::new();
    for symbol in file.symbols() {
        let section = symbol.section_index().and_then(|index| file.section_by_index(index).ok());
        let Some((name, section)) = symbol.name().ok().zip(section.as_ref().and_then(|section| section.name().ok()))
        else {
            continue;
        };
        let is_shared = symbol.is_weak() && symbol.kind() == SymbolKind::Text && section.starts_with(".text._Z");
        // The group of a constructor has a name of its own.
        if is_shared || (section == ".group" && name.starts_with("_Z")) {
            _ = writeln!(options, "--redefine-sym={name}={name}.{identity}");
        }
        if is_shared {
            _ = writeln!(options, "--add-symbol={name}={section}:{},weak,function", symbol.address());
        }
    }
    let list = object.with_extension("symbols");
    files::write(&list, options.as_bytes())?;
    process::run(Command::new("objcopy").arg(format!("@{}", files::as_text(&list)?)).arg(object))
}
