//! The side file: what it is made of so far, and how it is put together.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use super::{declarations, functions};
use crate::emit::Emitter;
use crate::emit::code::Code;
use crate::emit::names::{Namer, Renames};
use crate::plan::Plan;
use crate::preprocess::{TokenKind, TokenRange};
use crate::rewrite::{Destination, Edits, Excerpts};
use crate::syntax::{Enum, EnumId, Program, RecordId, SymbolId, SymbolKind, TypeKind};

/// Headers that C++ cannot read, or reads as something else.
const NOT_REPEATED: [&str; 9] =
    ["complex.h", "tgmath.h", "stdatomic.h", "stdnoreturn.h", "threads.h", "mpi.h", "omp.h", "openacc.h", "math.h"];

pub struct Side<'a> {
    /// Tells this file's names from those of the program's other files.
    identity: String,
    pub excerpts: Rc<Excerpts<'a>>,
    /// The changes that a word needs wherever it stands.
    pub words: Edits,
    record_names: HashMap<RecordId, String>,
    enum_names: Vec<String>,
    /// What the text so far names.
    pub(super) symbols: RefCell<BTreeSet<SymbolId>>,
    pub(super) records: RefCell<BTreeSet<RecordId>>,
    /// Functions that launchers call too.
    pub(super) called_by_host: RefCell<BTreeSet<SymbolId>>,
    pub(super) kernels: RefCell<String>,
}

pub(super) fn is_tag(program: &Program, symbol: SymbolId) -> bool {
    program[program[symbol].scope].tags.get(&program[symbol].name) == Some(&symbol)
}

impl<'a> Side<'a> {
    pub fn new(program: &'a Program<'a>, plan: &Plan, stem: &str, namer: &mut Namer, renames: &mut Renames) -> Self {
        let bytes = program.unit.code().ids().flat_map(|token| program.text(token).bytes());
        let hash = bytes.fold(0x811c_9dc5_u32, |hash, byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193));
        let stem: String = stem.chars().map(|c| if c.is_ascii_alphanumeric() { c } else { '_' }).collect();
        for function in plan.functions.iter().filter(|function| function.is_external) {
            let symbols = function.declarations.iter().filter_map(|&id| program.references[program[id].name_token]);
            renames
                .symbols
                .extend(symbols.map(|symbol| (symbol, crate::emit::names::on_device(&program[symbol].name))));
        }
        let record_names = name_types(program, namer, renames);
        let enum_name = |enumeration: &Enum| match (enumeration.tag.as_deref(), enumeration.body) {
            (Some(tag), None) => format!("enum {tag}"),
            (tag, _) => namer.fresh(&format!("{}_enum", tag.unwrap_or("unnamed"))),
        };
        let enum_names = program.enums.iter().map(enum_name).collect();
        let mut side = Self {
            identity: format!("{}_{hash:08x}", stem.trim_matches('_')),
            excerpts: Rc::new(Excerpts::new(program.unit, Destination::SideFile)),
            words: Edits::default(),
            record_names,
            enum_names,
            symbols: RefCell::default(),
            records: RefCell::default(),
            called_by_host: RefCell::default(),
            kernels: RefCell::default(),
        };
        side.change_words(program, renames);
        side
    }

    fn change_words(&mut self, program: &Program, renames: &Renames) {
        for (token, _) in
            program.unit.tokens.iter().enumerate().filter(|(_, token)| token.kind == TokenKind::Identifier)
        {
            let keyword = match program.text(token) {
                "restrict" => Some("__restrict__"),
                "_Bool" => Some("bool"),
                "_Alignas" => Some("alignas"),
                "_Alignof" => Some("alignof"),
                "_Static_assert" => Some("static_assert"),
                "__auto_type" => Some("auto"),
                "typeof" if program.references[token].is_none() => Some("__typeof__"),
                "register" | "auto" | "_Noreturn" => Some(""),
                _ => None,
            };
            keyword
                .or_else(|| renames.of_token(program, token))
                .into_iter()
                .for_each(|word| self.words.replace(TokenRange::single(token), word));
        }
        // Structures and enumerations are defined at the top of the side file, wherever they were in the source.
        for mention in program.type_mentions.values() {
            let stands_alone = program.text(mention.range.end) == ";";
            let text = match *mention.ty.kind {
                TypeKind::Complex(part) => format!("offramp::Complex<{}>", part.name),
                TypeKind::Record(record) if stands_alone && program[record].tag.is_none() => continue,
                _ if stands_alone => String::new(),
                TypeKind::Enum(id) => self.spell_enum(id),
                TypeKind::Record(record) => self.spell_record(program, record),
                _ => continue,
            };
            self.words.replace(mention.range, text);
        }
    }

    pub(super) fn spell_record(&self, program: &Program, record: RecordId) -> String {
        format!("{} {}", program.text(program[record].keyword), self.record_name(record))
    }

    pub(super) fn record_name(&self, record: RecordId) -> &str {
        &self.record_names[&record]
    }

    /// Names a structure or a union, which the side file then declares.
    pub fn record(&self, program: &Program, record: RecordId) -> String {
        self.records.borrow_mut().insert(record);
        self.spell_record(program, record)
    }

    pub(super) fn enum_name(&self, id: EnumId) -> &str {
        &self.enum_names[id.0]
    }

    /// To C an enumeration is an integer. Its values, its attributes and the flags say which, as they do to C++.
    fn spell_enum(&self, id: EnumId) -> String {
        format!("offramp::Underlying<{}>", self.enum_name(id))
    }

    /// Names the integer type of an enumeration, which the side file then declares.
    pub fn enumeration(&self, program: &Program, id: EnumId) -> String {
        self.symbols.borrow_mut().extend(program[id].first);
        self.spell_enum(id)
    }

    pub fn note_mentions(&self, program: &Program, range: TokenRange) {
        self.symbols.borrow_mut().extend(range.ids().filter_map(|token| program.references[token]));
        let mentions = program.type_mentions.range(range.ids()).map(|(_, mention)| mention);
        self.symbols.borrow_mut().extend(mentions.clone().filter_map(|mention| match *mention.ty.kind {
            TypeKind::Enum(id) => program[id].first,
            _ => None,
        }));
        let is_member = |mention: &&crate::syntax::TypeMention| program.text(mention.range.end) == ";";
        self.records
            .borrow_mut()
            .extend(mentions.filter(|mention| !is_member(mention)).filter_map(|mention| mention.ty.record()));
    }

    /// The name under which the user's file calls a function of the side file.
    pub fn exported(&self, name: &str) -> String {
        format!("offramp_{}_{name}", self.identity)
    }

    pub fn finish(&self, emitter: &Emitter) -> String {
        let (program, unit) = (emitter.program, emitter.program.unit);
        let (prototypes, definitions) = functions::write(emitter, self);
        let (foreign, declarations) = declarations::write(emitter, self);
        let mut code = Code::new("");
        code.line(format!(
            "// The kernels of {}, written by offramp.",
            program.presumed(0).file.replace(['\n', '\\'], " ")
        ));
        unit.feature_macros.iter().for_each(|line| code.line(line));
        let name = |header: &str| header.trim_matches(['<', '>', '"']).to_owned();
        let headers: Vec<_> = unit.system_includes.iter().map(|include| include.header.as_str()).collect();
        if headers.iter().any(|header| name(header) == "tgmath.h") {
            code.line("#define OFFRAMP_TYPE_GENERIC_MATH");
        }
        code.line("#include <offramp_c.h>");
        if program.type_mentions.values().any(|mention| matches!(*mention.ty.kind, TypeKind::Complex(_)))
            || headers.iter().any(|header| name(header) == "complex.h")
            || (headers.iter().any(|header| name(header) == "tgmath.h")
                && unit.code().ids().any(|token| ["creal", "cimag", "conj", "carg"].contains(&program.text(token))))
        {
            code.line("#include <offramp_c_complex.h>");
        }
        let mut seen = HashSet::new();
        for header in
            headers.into_iter().filter(|header| !NOT_REPEATED.contains(&&*name(header)) && seen.insert(*header))
        {
            code.line(format!("#include {header}"));
        }
        let macros = self.excerpts.macro_definitions();
        let mut slots = Code::new("");
        for slot in emitter.slots.values() {
            slots.line(format!("static __constant__ void *{slot};"));
            slots.line(format!("extern \"C\" const void *{}() {{ return &{slot}; }}", self.exported(slot)));
        }
        let mut text = code.finish();
        let opening = format!("namespace offramp_c {{\nnamespace file_{} {{\n", self.identity);
        let macros = macros.iter().map(|line| format!("{line}\n")).collect();
        for part in
            [macros, foreign, opening, declarations, slots.finish(), prototypes, definitions, self.kernels.take()]
        {
            text += &if part.is_empty() { part } else { format!("\n{}\n", part.trim_matches('\n')) };
        }
        text + "\n}\n} // namespace offramp_c\n"
    }
}

/// Gives the types and enumerators names that can share one namespace, and returns those of the records.
fn name_types(program: &Program, namer: &mut Namer, renames: &mut Renames) -> HashMap<RecordId, String> {
    let all = || (0..program.symbols.len()).map(SymbolId);
    let is_hoisted = |&symbol: &SymbolId| matches!(program[symbol].kind, SymbolKind::Type | SymbolKind::Enumerator(..));
    let is_global = |&symbol: &SymbolId| program[symbol].scope.0 == 0;
    let mut taken: HashMap<_, _> = all()
        .filter(is_global)
        .filter(|&symbol| !is_tag(program, symbol))
        .map(|symbol| (&*program[symbol].name, symbol))
        .collect();
    for symbol in all().filter(is_hoisted).filter(|symbol| !is_global(symbol) && !is_tag(program, *symbol)) {
        if *taken.entry(&program[symbol].name).or_insert(symbol) != symbol {
            renames.symbols.insert(symbol, namer.fresh(&program[symbol].name));
        }
    }
    let mut aliases: HashMap<RecordId, Vec<String>> = HashMap::new();
    let mut used = HashSet::new();
    for symbol in all().filter(|&symbol| program[symbol].kind == SymbolKind::Type && !is_tag(program, symbol)) {
        let (ty, name) = (&program[symbol].ty, renames.of_symbol(program, symbol));
        if let Some(record) = ty.record().filter(|_| ty.qualifiers == Default::default()) {
            aliases.entry(record).or_default().push(name.clone());
        }
        used.insert(name);
    }
    let name = |record: RecordId| {
        let own = aliases.remove(&record).unwrap_or_default();
        let tag = program[record].tag.as_deref().map(|tag| renames.of_word(tag).to_owned());
        let name = match (tag, own.first()) {
            (Some(tag), _) if program[record].definition.is_none() || own.contains(&tag) || !used.contains(&tag) => tag,
            (None, Some(alias)) => alias.clone(),
            (tag, _) => namer.fresh(tag.as_deref().unwrap_or("Unnamed")),
        };
        used.insert(name.clone());
        (record, name)
    };
    (0..program.records.len()).map(RecordId).map(name).collect()
}
