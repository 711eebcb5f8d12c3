//! The functions of libstdc++ that device code calls, as marks in copies of its headers.
//!
//! Those headers are never preprocessed here, since each vendor's compiler must take its own branches. So this works on
//! their tokens as they are written.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use crate::callgraph::{Graph, InstanceId, Place};
use crate::preprocess::{Lexeme, lex};
use crate::source::{self, Language};

/// GCC's built-in functions that both vendors or `offramp_builtins.h` have, or that give no code.
const BUILT_IN: &str = "abs addressof alloca assume assume_aligned bit_cast bswap clz constant_p ctz expect ffs huge_val inf \
    is_constant_evaluated isfinite isinf isnan labs launder llabs memchr memcmp memcpy memmove memset nan offsetof parity \
    popcount prefetch signbit strcmp strlen trap unreachable clear_padding add_overflow sub_overflow mul_overflow";

pub struct MarkedHeader {
    /// What includes it.
    pub name: PathBuf,
    pub original: PathBuf,
    pub text: Rc<str>,
    /// The offsets in the text at which a function is marked.
    pub marks: BTreeSet<u32>,
}

/// What a mark may stand before.
struct Declaration {
    name: String,
    /// Empty for a free function.
    class: String,
    /// From its qualifier to its parameters.
    span: std::ops::Range<u32>,
    mark: u32,
    /// What is `constexpr` or defaulted follows its callers.
    needs_mark: bool,
    /// It is defined where its class declares it, and so has no other declaration.
    is_alone: bool,
}

struct Header {
    text: Rc<str>,
    line_starts: Vec<usize>,
    declarations: Vec<Declaration>,
}

#[derive(Default)]
pub struct Marker<'g> {
    headers: HashMap<&'g Path, Option<Header>>,
    marks: BTreeMap<&'g Path, BTreeSet<u32>>,
    /// By class and name, the functions whose other declarations have been marked.
    completed: BTreeSet<(String, String)>,
}

impl<'g> Marker<'g> {
    fn header(&mut self, path: &'g Path) -> Option<&Header> {
        self.headers.entry(path).or_insert_with(|| Some(read(source::read(path).ok()?.into()))).as_ref()
    }

    /// The error names what the device lacks: a built-in function that it uses, or itself.
    pub fn mark(&mut self, graph: &'g Graph, id: InstanceId) -> Result<(), String> {
        self.check_built_ins(graph, id)?;
        // nvcc needs a copy in which it lays out a span as the host does.
        if let Some(path) = graph.header(graph[id].place).filter(|path| path.ends_with("span")) {
            self.header(path);
            self.marks.entry(path).or_default();
        }
        let place = graph[id].place;
        let (Some(path), Place::Header { line, column, .. }) = (graph.header(place), place) else { return Ok(()) };
        let Some(header) = self.header(path).filter(|_| !graph[id].is_constexpr) else { return Ok(()) };
        let offset =
            (header.line_starts.get(line as usize - 1).unwrap_or(&0) + column.saturating_sub(1) as usize) as u32;
        let Some(found) = header.declarations.iter().find(|own| own.span.contains(&offset)) else {
            // There is none for a lambda, or for what the compiler writes. nvcc would drop the call of any other.
            let rest = header.text.get(offset as usize..).unwrap_or_default();
            let (name, rest) =
                rest.split_at(rest.find(|c: char| !c.is_alphanumeric() && !matches!(c, '_' | '~')).unwrap_or(0));
            let is_function =
                !name.is_empty() && !name.starts_with("_GLIBCXX") && (name == "operator" || rest.starts_with('('));
            return if is_function { Err(format!("std::{name}")) } else { Ok(()) };
        };
        if !found.needs_mark {
            return Ok(());
        }
        let (mark, is_alone, key) = (found.mark, found.is_alone, (found.class.clone(), found.name.clone()));
        self.marks.entry(path).or_default().insert(mark);
        if is_alone || !self.completed.insert(key.clone()) {
            return Ok(());
        }
        // Overloads are not told apart, so all of them are marked.
        for path in graph.included.iter().filter(|path| graph.standard_name(path).is_some()) {
            let word = key
                .1
                .trim_start_matches('~')
                .split(|c: char| !c.is_alphanumeric() && c != '_')
                .next()
                .unwrap_or_default();
            let may_hold = self.headers.contains_key(&**path)
                || source::read(path).is_ok_and(|text| {
                    text.contains(&format!("{word}(")) || word == "operator" && text.contains(&key.0)
                });
            let Some(header) = may_hold.then(|| self.header(path)).flatten() else { continue };
            let marks: Vec<_> = header
                .declarations
                .iter()
                .filter(|own| own.class == key.0 && own.name == key.1 && own.needs_mark)
                .map(|own| own.mark)
                .collect();
            marks.into_iter().for_each(|mark| _ = self.marks.entry(path).or_default().insert(mark));
        }
        Ok(())
    }

    /// nvcc drops the code around one that it lacks, with no message.
    fn check_built_ins(&mut self, graph: &'g Graph, id: InstanceId) -> Result<(), String> {
        for place in graph[id].lines.iter().copied().collect::<BTreeSet<_>>() {
            let (Some(path), Place::Header { line, .. }) = (graph.header(place), place) else { continue };
            let Some(header) = self.header(path) else { continue };
            let text = header.line_starts.get(line as usize - 1).and_then(|&start| header.text[start..].lines().next());
            let mut names =
                text.unwrap_or_default().split("__builtin_").skip(1).filter_map(|rest| rest.split(['(', ' ']).next());
            let is_known = |name: &&str| {
                BUILT_IN.split_whitespace().any(|known| name.starts_with(known))
                    || crate::analysis::Routine::named(name).is_pure()
            };
            if let Some(name) = names.find(|name| !is_known(name)) {
                return Err(format!("__builtin_{name}"));
            }
        }
        Ok(())
    }

    pub fn finish(self, graph: &Graph) -> Vec<MarkedHeader> {
        let marked = |(path, marks): (&Path, _)| {
            let text = self.headers.get(path)?.as_ref()?.text.clone();
            Some(MarkedHeader { name: graph.standard_name(path)?.to_owned(), original: path.to_owned(), text, marks })
        };
        self.marks.into_iter().filter_map(marked).collect()
    }
}

#[derive(Clone, Default)]
struct Nesting {
    /// For each open brace: a class's name, an empty one for a namespace, or none for anything else.
    scopes: Vec<Option<String>>,
    /// The tokens of the declaration so far.
    head: Vec<Lexeme>,
    has_parameters: bool,
}

fn read(text: Rc<str>) -> Header {
    let lexemes = lex(&text, Language::Cxx).lexemes;
    let (mut declarations, mut nesting, mut conditionals) = (Vec::<Declaration>::new(), Nesting::default(), Vec::new());
    for line in lexemes.chunk_by(|_, next| !next.starts_line) {
        // Each branch of a conditional goes on from where it opened.
        match line {
            [hash, word, ..] if hash.is("#") && word.text.starts_with("if") => conditionals.push(nesting.clone()),
            [hash, word, ..] if hash.is("#") && word.text.starts_with("el") => {
                nesting = conditionals.last().cloned().unwrap_or_default()
            }
            [hash, word, ..] if hash.is("#") && word.is("endif") => {
                // Only some standards have a `constexpr` that stands under a condition.
                let start = conditionals.pop().and_then(|before| Some(before.head.last()?.span.start)).unwrap_or(0);
                nesting
                    .head
                    .retain(|word| word.span.start <= start || !word.text.to_lowercase().ends_with("constexpr"));
            }
            [hash, ..] if hash.is("#") => {}
            _ => line.iter().for_each(|lexeme| nesting.take(lexeme, &mut declarations)),
        }
    }
    let line_starts = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    Header { text, line_starts, declarations }
}

impl Nesting {
    fn take(&mut self, lexeme: &Lexeme, declarations: &mut Vec<Declaration>) {
        let is_outline = self.scopes.iter().all(Option::is_some);
        match &*lexeme.text {
            "{" => {
                if let Some(last) = declarations.last_mut().filter(|_| is_outline && self.has_parameters) {
                    last.is_alone = self.scopes.last().is_some_and(|class| class.as_deref() != Some(""));
                }
                self.scopes.push(self.opened().filter(|_| is_outline));
            }
            "}" => {
                self.scopes.pop();
                // It closes a member's initialiser, so the next brace may open the body.
                if self.has_parameters && self.scopes.iter().all(Option::is_some) && !is_outline {
                    return self.head.push(lexeme.clone());
                }
            }
            ";" => {}
            _ if !is_outline => return,
            ":" if matches!(&self.head[..], [word] if ["public", "protected", "private"].contains(&&*word.text)) => {}
            word => {
                if word == "(" && !self.has_parameters {
                    let found = self.declaration(lexeme.span.start);
                    self.has_parameters = found.is_some();
                    declarations.extend(found);
                }
                if matches!(word, "default" | "delete")
                    && self.has_parameters
                    && self.head.last().is_some_and(|last| last.is("="))
                {
                    declarations.last_mut().into_iter().for_each(|last| last.needs_mark = false);
                }
                return self.head.push(lexeme.clone());
            }
        }
        // The braces of a member's initialiser are followed by more of the same declaration.
        let is_initializer = lexeme.is("{")
            && self.has_parameters
            && self.head.iter().any(|word| word.is(":"))
            && self.head.last().is_some_and(|last| last.is_name() || last.is(">"));
        if !is_initializer && (is_outline || (lexeme.is("}") && self.head.is_empty())) {
            (self.head, self.has_parameters) = (Vec::new(), false);
        }
    }

    /// The tokens of the head that stand in no brackets or angles.
    fn outermost(&self) -> (Vec<usize>, bool) {
        let (mut found, mut brackets, mut angles) = (Vec::new(), 0, 0_usize);
        for (at, lexeme) in self.head.iter().enumerate() {
            let is_operator = at > 0 && self.head[at - 1].is("operator");
            match &*lexeme.text {
                _ if is_operator && brackets == 0 && !matches!(&*lexeme.text, "(" | "[") => {}
                "(" | "[" => brackets += 1,
                ")" | "]" => brackets -= 1,
                _ if brackets > 0 => {}
                "<" => angles += 1,
                ">" | ">>" => angles = angles.saturating_sub(lexeme.text.len()),
                _ if angles == 0 => found.push(at),
                _ => {}
            }
        }
        (found, brackets == 0 && angles == 0)
    }

    fn opened(&self) -> Option<String> {
        let words: Vec<&str> = self.outermost().0.into_iter().map(|at| &*self.head[at].text).collect();
        let keyword =
            words.iter().rposition(|word| matches!(*word, "class" | "struct" | "union" | "namespace" | "extern"))?;
        let names = words[keyword + 1..].iter().take_while(|word| !matches!(**word, ":" | "final"));
        match words[keyword] {
            _ if self.has_parameters || words.contains(&"enum") => None,
            "namespace" | "extern" => Some(String::new()),
            _ => Some(
                names.filter(|name| !name.starts_with("_GLIBCXX")).last().map_or("?".into(), |name| name.to_string()),
            ),
        }
    }

    /// The function whose parameters open at `end`, if that is what the head so far declares.
    fn declaration(&self, end: u32) -> Option<Declaration> {
        const NO_NAMES: &str =
            "decltype noexcept requires alignas sizeof static_assert explicit throw __attribute__ __typeof__ void";
        let (words, is_outermost) = self.outermost();
        let text = |index: usize| &*self.head[words[index]].text;
        let has = |wanted: &str| (0..words.len()).any(|index| text(index) == wanted);
        let operator = (0..words.len()).find(|&index| text(index) == "operator");
        let mut first = operator.or(words.len().checked_sub(1))?;
        let last = self.head.last()?;
        let is_name =
            last.is_name() && !last.text.starts_with("_GLIBCXX") && !NO_NAMES.split(' ').any(|word| last.is(word));
        let is_named =
            if operator.is_some() { !last.is("operator") } else { is_name || (last.is(">") && has("template")) };
        if !is_outermost
            || !is_named
            || has("typedef")
            || has("using")
            || has("=")
            || !self.head[words[first]].is_name()
            || text(first) == "template"
        {
            return None;
        }
        let name: String = if operator.is_some() {
            self.head[words[first]..].iter().map(|word| &*word.text).collect()
        } else {
            text(first).into()
        };
        let is_destructor = first > 0 && text(first - 1) == "~";
        first -= usize::from(is_destructor);
        let owner = (first > 1 && text(first - 1) == "::").then(|| text(first - 2).to_owned());
        while first > 1 && text(first - 1) == "::" {
            first -= 2;
        }
        let start = self.head[words[first]].span.start;
        // A mark is a specifier, and so stands before the `*` and `&` of the result.
        let before = self.head[..words[first]]
            .iter()
            .rev()
            .take_while(|word| matches!(&*word.text, "*" | "&" | "&&" | "const" | "volatile"));
        let around = self.scopes.last().cloned().flatten().filter(|_| !has("friend"));
        Some(Declaration {
            name: if is_destructor { format!("~{name}") } else { name },
            class: owner.or(around).unwrap_or_default(),
            span: start..end,
            mark: before.last().map_or(start, |word| word.span.start),
            needs_mark: !["constexpr", "consteval", "_GLIBCXX_CONSTEXPR", "_GLIBCXX14_CONSTEXPR"].into_iter().any(has),
            is_alone: false,
        })
    }
}
