//! Every generated name comes from here. The user's names survive unless C++ or the toolkits need them.

use std::cell::RefCell;
use std::collections::{BTreeSet, HashMap, HashSet};
use std::rc::Rc;

use crate::preprocess::{TokenId, TokenKind, TokenRange};

use crate::syntax::{Program, ScopeId, SymbolId};

/// Names in C that C++ or generated code has taken.
const RESERVED: &str = "and and_eq bitand bitor catch class compl concept const_cast consteval constexpr constinit \
    co_await co_return co_yield decltype delete dynamic_cast explicit export friend mutable namespace new noexcept not \
    not_eq nullptr operator or or_eq private protected public reinterpret_cast requires static_cast template this throw \
    try typeid typename using virtual xor xor_eq std offramp threadIdx blockIdx blockDim gridDim warpSize";

/// Keywords of C++ that C's headers define to mean the same. They are renamed only where the user declares them.
const C_HEADER_KEYWORDS: &str =
    "bool true false wchar_t char8_t char16_t char32_t and or not xor compl bitand bitor nullptr";

/// The words of the runtime's headers that generated code uses. A macro of the user's must not change them.
const RUNTIME_NAMES: &str = "offramp run rank size trips take barrier mine get begin end next start merge reduce first \
    length original post post_all finish is_last includes_me worker workers grid_worker grid_workers before after \
    below up_to above down_to until elements grid_rank grid_size shared section rebased shifted initial assign construct \
    launch mapped translated copied scratch implicit base slices total read_only resident widened named unknown \
    critical flush broadcast accumulate stage count width team thread alone together parallel callers teams \
    thread_limit Count Team Lanes Threads Alone Context Chunks Tiles Runs Sum Product Minimum Maximum Value Object \
    Element Implicit Base Initial Total Ticket Slices Owner View Address Bounds Types Constant Template \
    stop never table Name Captured captures closure by_copy by_reference with split Warp Divisor Padding Patches expect_result teams_unseen own_trips \
    Memory shared_or_none global threads_seen InPlace clear start_with avoid_read_only_path \
    enter_region own_slot accumulate_anywhere \
    wrapping Test disjoint in_bounds does_not_wrap is_boolean may_reassociate Number InScratch OnDevice ForNumbers \
    read_from_device copy_pointer_in copy_pointer_out Same \
    by_mutable_copy Written no yes unless_pointer Plain as";

/// Variables that nvcc knows by their names, so that it is the user's own that must take others.
const BUILT_IN: &str = "threadIdx blockIdx blockDim gridDim warpSize";

fn has(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|word| word == name)
}

pub fn runtime_names() -> impl Iterator<Item = &'static str> {
    RUNTIME_NAMES.split_whitespace()
}

/// Hands out names that nothing in the unit has, nor anything that it handed out before.
#[derive(Clone)]
pub struct Namer {
    in_use: Rc<HashSet<Rc<str>>>,
    at_file_scope: Rc<RefCell<HashSet<String>>>,
    /// `None` if its names are for file scope.
    local: Option<HashSet<String>>,
    /// For each base, the last number that it got.
    numbers: HashMap<String, usize>,
}

impl Namer {
    pub fn new(program: &Program) -> Self {
        let is_clause_name = |&(id, _): &(TokenId, _)| id > program.unit.code().end && program.references[id].is_none();
        let tokens = program.unit.tokens.iter().enumerate().filter(|token| !is_clause_name(token));
        let names = tokens.filter(|(_, token)| token.kind == TokenKind::Identifier).map(|(_, token)| &token.text);
        let in_use = Rc::new(names.chain(program.unit.macros.names()).cloned().collect());
        Self { in_use, at_file_scope: Rc::default(), local: None, numbers: HashMap::new() }
    }

    /// For names that only one kernel or function sees.
    pub fn local(&self) -> Self {
        let (in_use, at_file_scope) = (self.in_use.clone(), self.at_file_scope.clone());
        Self { in_use, at_file_scope, local: Some(HashSet::new()), numbers: HashMap::new() }
    }

    pub fn is_in_use(&self, name: &str) -> bool {
        self.in_use.contains(name)
    }

    pub fn fresh(&mut self, base: &str) -> String {
        let mut at_file_scope = self.at_file_scope.borrow_mut();
        let number = self.numbers.entry(base.to_owned()).or_default();
        loop {
            *number += 1;
            let name = if *number == 1 { base.to_owned() } else { format!("{}_{number}", base.trim_end_matches('_')) };
            let is_taken = self.in_use.contains(&*name) || at_file_scope.contains(&name);
            if !is_taken && self.local.as_mut().unwrap_or(&mut at_file_scope).insert(name.clone()) {
                return name;
            }
        }
    }
}

/// What the user's names are called in device code.
#[derive(Default)]
pub struct Renames {
    /// By their spelling, so that members and labels are covered.
    words: HashMap<String, String>,
    pub symbols: HashMap<SymbolId, String>,
    /// A kernel's parameter has no qualifier, so `a::x` needs another name if the region has a second `x`.
    pub qualified: HashMap<SymbolId, String>,
    /// The variables that are written after a `::` somewhere, perhaps because another name hides them.
    pub hidden: HashSet<SymbolId>,
}

impl Renames {
    pub fn new(program: &Program, namer: &mut Namer) -> Self {
        let after_colons = (1..program.unit.tokens.len()).filter(|&token| program.text(token - 1) == "::");
        let mut renames =
            Self { hidden: after_colons.filter_map(|token| program.references[token]).collect(), ..Self::default() };
        if program.is_c() {
            let is_declared = |word: &str| program.symbols.iter().any(|symbol| &*symbol.name == word);
            let reserved = RESERVED.split_whitespace().filter(|word| !has(C_HEADER_KEYWORDS, word));
            for word in reserved.chain(C_HEADER_KEYWORDS.split_whitespace().filter(|word| is_declared(word))) {
                if namer.is_in_use(word) {
                    renames.words.insert(word.to_owned(), namer.fresh(&format!("{word}_")));
                }
            }
        }
        renames
    }

    pub fn disambiguate(&mut self, program: &Program, region: TokenRange, captured: &[SymbolId], namer: &mut Namer) {
        let mentions = program.mentions(region);
        for &symbol in captured.iter().filter(|&&symbol| program[symbol].is_static()) {
            let mut own = mentions.iter().filter(|&&(_, own)| own == symbol);
            let is_qualified = own.any(|&(token, _)| matches!(program.text(token - 1), "::" | "." | "->"));
            let clashes =
                mentions.iter().any(|&(_, other)| other != symbol && program[other].name == program[symbol].name);
            if is_qualified && clashes {
                let flat = program.qualifier(program[symbol].scope).replace("::", "_") + &program[symbol].name;
                self.qualified.entry(symbol).or_insert_with(|| namer.fresh(&flat));
            }
        }
    }

    pub fn of_token(&self, program: &Program, token: TokenId) -> Option<&str> {
        let by_symbol = program.references[token].and_then(|symbol| self.symbols.get(&symbol));
        by_symbol.or_else(|| self.words.get(program.text(token))).map(String::as_str)
    }

    pub fn of_word<'w>(&'w self, word: &'w str) -> &'w str {
        self.words.get(word).map_or(word, String::as_str)
    }

    pub fn of_symbol(&self, program: &Program, symbol: SymbolId) -> String {
        let renamed = self.symbols.get(&symbol).or_else(|| self.qualified.get(&symbol));
        renamed.map_or_else(|| self.of_word(&program[symbol].name), String::as_str).to_owned()
    }
}

/// The device's version of a function with C's linkage. The host's has the plain name.
pub fn on_device(function: &str) -> String {
    format!("offramp_device_{function}")
}

/// The user's names at file scope that are also CUDA's built-in variables.
pub fn built_in_collisions<'p>(program: &'p Program) -> BTreeSet<&'p str> {
    let is_visible = |scope: ScopeId| scope.0 == 0 || program.scopes[0].uses.contains(&scope);
    let visible = program.symbols.iter().filter(|symbol| is_visible(symbol.scope) && has(BUILT_IN, &symbol.name));
    visible.map(|symbol| &*symbol.name).collect()
}

#[cfg(test)]
mod tests {
    use super::{Namer, Renames};
    use crate::syntax::testing::with_c;

    #[test]
    fn fresh_names_avoid_identifiers_and_macros_but_not_clause_names() {
        let text = "#define trip_2 0\nint trip;\nvoid f(void) {\n#pragma acc parallel async\n;\n}";
        let mut namer = with_c(text, Namer::new);
        assert_eq!(["trip", "trip", "async"].map(|base| namer.fresh(base)), ["trip_3", "trip_4", "async"]);
    }

    #[test]
    fn a_number_never_follows_two_underscores() {
        assert_eq!(with_c("int new_;", Namer::new).fresh("new_"), "new_2");
    }

    #[test]
    fn kernels_share_local_names_and_avoid_those_at_file_scope() {
        let mut file = with_c("", Namer::new);
        let (mut first, mut second) = (file.local(), file.local());
        assert_eq!([first.fresh("trip"), second.fresh("trip")], ["trip", "trip"]);
        assert_eq!([file.fresh("op"), first.fresh("op")], ["op", "op_2"]);
    }

    #[test]
    fn keywords_that_c_has_as_macros_are_renamed_only_where_declared() {
        with_c("int class, class_, xor; bool ready = true;", |program| {
            let renames = Renames::new(program, &mut Namer::new(program));
            let renamed = ["class", "xor", "bool", "true"].map(|word| renames.of_word(word));
            assert_eq!(renamed, ["class_2", "xor_", "bool", "true"]);
        });
    }
}
