//! Reads what g++ has made of the probe.

use std::collections::HashMap;

use super::{Graph, Instance, InstanceId, InstanceKind, Place, Use, UseKind, probe};
use crate::source::text_path;

#[derive(Default)]
struct Reader<'t> {
    graph: Graph,
    ids: HashMap<&'t str, InstanceId>,
    files: HashMap<&'t str, usize>,
    /// A constructor or a destructor has several symbols.
    aliases: HashMap<&'t str, &'t str>,
}

/// `log` is what `-v -H` prints.
pub fn read(calls: &str, assembly: &str, log: &str) -> Graph {
    let aliases = assembly.lines().filter_map(|line| line.strip_prefix("\t.set\t")?.split_once(','));
    let mut reader = Reader { aliases: aliases.collect(), ..Reader::default() };
    calls.lines().for_each(|line| _ = reader.call_line(line));
    reader.assembly(assembly);
    let folders = log.lines().skip_while(|line| !line.starts_with("#include <")).skip(1);
    let included = log.lines().filter_map(|line| line.strip_prefix('.')?.trim_start_matches('.').strip_prefix(' '));
    Graph {
        search_path: folders.map_while(|line| line.strip_prefix(' ')).map(text_path).collect(),
        included: included.map(text_path).collect(),
        ..reader.graph
    }
}

/// The value of `name: "value"`.
fn field<'t>(line: &'t str, name: &str) -> Option<&'t str> {
    let (_, rest) = line.split_once(name)?;
    let rest = rest.strip_prefix(": \"")?;
    // A label comes last, and may hold the quotes of a literal operator.
    Some(if name == "label" { rest.rsplit_once('"') } else { rest.split_once('"') }?.0)
}

/// A local symbol has its file's name in front.
fn symbol(title: &str) -> &str {
    title.rsplit([':', '*']).next().unwrap_or(title)
}

impl<'t> Reader<'t> {
    fn id(&mut self, symbol: &'t str) -> InstanceId {
        let symbol = self.aliases.get(symbol).copied().unwrap_or(symbol);
        *self.ids.entry(symbol).or_insert_with(|| {
            self.graph.instances.push(Instance { symbol: symbol.to_owned(), ..Instance::default() });
            InstanceId(self.graph.instances.len() - 1)
        })
    }

    fn instance(&mut self, symbol: &'t str) -> &mut Instance {
        let id = self.id(symbol);
        &mut self.graph.instances[id.0]
    }

    fn place(&mut self, file: &'t str, line: &str, column: &str) -> Option<Place> {
        let line: u32 = line.parse().ok()?;
        if file == probe::CODE {
            return Some(Place::Token(line.checked_sub(1)? as usize));
        }
        let file = *self.files.entry(file).or_insert_with(|| {
            self.graph.headers.push(text_path(file));
            self.graph.headers.len() - 1
        });
        Some(Place::Header { file, line, column: column.parse().ok()? })
    }

    /// From `FILE:LINE:COLUMN`. Far into a long file, g++ leaves out the column.
    fn spelt_place(&mut self, text: &'t str) -> Option<Place> {
        let (rest, last) = text.rsplit_once(':')?;
        match rest.rsplit_once(':').filter(|(_, line)| line.parse::<u32>().is_ok()) {
            Some((file, line)) => self.place(file, line, last),
            None => self.place(rest, last, "0"),
        }
    }

    fn call_line(&mut self, line: &'t str) -> Option<()> {
        let label = field(line, "label").unwrap_or_default();
        if line.starts_with("node:") {
            let (name, place) = label.rsplit_once("\\n")?;
            let place = self.spelt_place(place).unwrap_or_default();
            let instance = self.instance(symbol(field(line, "title")?));
            if instance.kind != InstanceKind::Defined {
                instance.kind =
                    if line.ends_with("ellipse }") { InstanceKind::External } else { InstanceKind::Defined };
                instance.is_constexpr = name.split(' ').take(3).any(|word| word == "constexpr");
                instance.place = place;
            }
            return Some(());
        }
        let kind = match symbol(field(line, "targetname")?) {
            "__indirect_call" => UseKind::Indirect,
            probe::BRANCH => UseKind::Branch,
            probe::EITHER | probe::SIDE => return None,
            target => UseKind::Call(self.id(target)),
        };
        let place = self.spelt_place(label).unwrap_or_default();
        self.instance(symbol(field(line, "sourcename")?)).uses.push(Use { kind, place });
        Some(())
    }

    fn assembly(&mut self, text: &'t str) {
        let (mut files, mut current, mut place) = (HashMap::new(), None, Place::Nowhere);
        let mut is_read_only = false;
        for line in text.lines() {
            let mut words = line.split_ascii_whitespace();
            let Some(first) = words.next() else { continue };
            match (first, current) {
                (".file", _) => drop(files.insert(words.next(), line.rsplit('"').nth(1))),
                (".type", _) => {
                    current = words.next().map(|name| self.id(name.trim_end_matches(',')));
                    place = Place::Nowhere;
                }
                // The tables of exceptions and of debugging information belong to no symbol.
                (".section" | ".text" | ".data" | ".bss" | ".cfi_endproc", _) => {
                    (current, is_read_only) = (None, line.contains(".rodata"));
                }
                (".size", Some(id)) => self.graph.instances[id.0].is_tag = is_read_only && line.ends_with(", 1"),
                (".loc", Some(id)) => {
                    let (file, line) = (files.get(&words.next()).copied().flatten(), words.next());
                    let found = file.zip(line).and_then(|(file, line)| self.place(file, line, words.next()?));
                    place = found.unwrap_or_default();
                    self.graph.instances[id.0].lines.push(place);
                }
                (_, Some(id)) if takes_address(first, line) => {
                    for name in symbols_in(&line[line.find(first).unwrap_or(0) + first.len()..]) {
                        let kind = UseKind::Address(self.id(name));
                        self.graph.instances[id.0].uses.push(Use { kind, place });
                    }
                }
                _ => {}
            }
        }
    }
}

/// The probe is position-independent, so that every address is one of these.
fn takes_address(mnemonic: &str, line: &str) -> bool {
    matches!(mnemonic, ".quad" | ".xword" | "adrp") || (line.contains("%rip") && !matches!(mnemonic, "call" | "jmp"))
}

fn symbols_in(operands: &str) -> impl Iterator<Item = &str> {
    let words =
        operands.split(|c: char| c.is_ascii() && !c.is_ascii_alphanumeric() && !matches!(c, '_' | '.' | '%' | '@'));
    let is_register = |word: &str| word.strip_prefix('x').is_some_and(|number| number.parse::<u8>().is_ok());
    let is_symbol = move |word: &&str| {
        word.starts_with(|c: char| !c.is_ascii_digit() && !matches!(c, '.' | '%'))
            && !(cfg!(target_arch = "aarch64") && (*word == "got" || is_register(word)))
    };
    words.filter_map(|word| word.split('@').next()).filter(is_symbol)
}
