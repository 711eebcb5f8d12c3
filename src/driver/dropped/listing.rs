//! Reads nvcc's listing of device code, as far as to tell what it declares and what each function uses.

use std::collections::{HashMap, HashSet, VecDeque};

use crate::translate;

/// Parts of the names of routines that only report a failure. A sound program does not reach them.
const FAILURES: [&str; 6] = ["__throw", "throw_exception", "assert_fail", "assertion_failed", "St9terminate", "abort"];

const KEYWORDS: &str = "asm break case char const continue default do double else enum extern float for goto if int \
    long register return short signed sizeof static struct switch this union unsigned void volatile while";

/// CUDA's own names, and GCC's built-in functions that nvcc has or that give no value, less their `__builtin_`.
const BUILT_IN: &str = "blockDim blockIdx gridDim threadIdx warpSize fdivide fdividef \
    alloca assume assume_aligned clz clzll ffs ffsll popcount popcountll powi powif prefetch trap unreachable";

#[derive(Clone, Copy, Default)]
pub struct Place<'a> {
    /// A string literal.
    pub file: &'a str,
    pub line: u32,
    pub is_system: bool,
}

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub place: Place<'a>,
}

impl Token<'_> {
    fn is_name(&self) -> bool {
        self.text.starts_with(|c: char| c.is_alphabetic() || c == '_') && !self.text.ends_with(['"', '\''])
    }
}

#[derive(Default)]
struct Listing<'a> {
    declared: HashSet<&'a str>,
    /// The names from outside that each function's body uses.
    uses: HashMap<&'a str, Vec<Token<'a>>>,
    /// The functions that are not inline. The others are listed even if only host code calls them.
    entries: Vec<&'a str>,
}

/// Each undeclared name that device code reaches, and the user's last line on the way there.
pub fn undeclared(text: &str) -> Vec<(Token<'_>, Place<'_>)> {
    Listing::read(&tokens(text)).undeclared()
}

impl<'a> Listing<'a> {
    fn read(mut tokens: &[Token<'a>]) -> Self {
        let mut listing = Self::default();
        while let Some(end) = tokens.iter().position(|token| matches!(token.text, ";" | "{")) {
            let (head, rest) = tokens.split_at(end);
            let (body, rest) = rest.split_at(group_length(rest.iter(), "{", "}"));
            tokens = rest;
            let has = |word| head.iter().any(|token| token.text == word);
            match head.split_at(head.len() - group_length(head.iter().rev(), ")", "(")) {
                ([.., name], parameters @ [_, _, ..]) if body.len() > 1 && name.text != "__attribute__" => {
                    listing.declared.insert(name.text);
                    listing.uses.insert(name.text, outside_names(parameters, body));
                    listing.entries.extend((!has("__inline__")).then_some(name.text));
                }
                _ if has("enum") => listing.declared.extend(head.iter().chain(body).map(|token| token.text)),
                _ => listing.declared.extend(head.iter().map(|token| token.text)),
            }
        }
        listing
    }

    fn undeclared(mut self) -> Vec<(Token<'a>, Place<'a>)> {
        let mut found = Vec::new();
        let mut queue: VecDeque<_> = self.entries.iter().map(|&entry| (entry, Place::default())).collect();
        while let Some((function, caller)) = queue.pop_front() {
            for token in self.uses.remove(function).unwrap_or_default() {
                let in_source = if token.place.is_system { caller } else { token.place };
                if self.declared.contains(token.text) {
                    queue.push_back((token.text, in_source));
                } else if !is_built_in(token.text) {
                    found.push((token, in_source));
                }
            }
        }
        found
    }
}

fn is_built_in(name: &str) -> bool {
    name.starts_with("__")
        || [KEYWORDS, BUILT_IN].iter().any(|list| list.split_whitespace().any(|entry| entry == name))
        || translate::is_vendor_routine(name)
}

fn outside_names<'a>(parameters: &[Token<'a>], body: &[Token<'a>]) -> Vec<Token<'a>> {
    let mut names = Vec::new();
    let mut locals: HashSet<&str> = parameters.iter().map(|token| token.text).collect();
    let is_failure = |token: &Token| token.is_name() && FAILURES.iter().any(|part| token.text.contains(part));
    let statements = body.split_inclusive(|token| matches!(token.text, ";" | "{" | "}"));
    for statement in statements.filter(|statement| !statement.iter().any(is_failure)) {
        if is_declaration(statement) {
            locals.extend(statement.iter().map(|token| token.text).take_while(|text| *text != "="));
        }
        for (at, &token) in statement.iter().enumerate().filter(|(_, token)| token.is_name()) {
            let before = statement[..at].last().map_or("", |token| token.text);
            let is_label = before == "goto" || statement.get(at + 1).is_some_and(|next| next.text == ":");
            let is_member_or_tag = matches!(before, "." | "->" | "struct" | "union");
            // The standard library passes its empty objects, such as `std::nullopt`, by addresses that nothing reads.
            let is_empty_object = before == "&" && ["_ZSt", "_ZNSt"].iter().any(|std| token.text.starts_with(std));
            if !(is_label || is_member_or_tag || is_empty_object || locals.contains(token.text)) {
                names.push(token);
            }
        }
    }
    names
}

/// An argument that starts with `*` has brackets of its own, so a call never looks like a declarator.
fn is_declaration(statement: &[Token]) -> bool {
    let [first, second, third, ..] = statement else { return false };
    let starts_declarator = second.is_name() || second.text == "*" || (second.text, third.text) == ("(", "*");
    let is_type = !matches!(first.text, "return" | "if" | "else" | "while" | "do" | "switch" | "case");
    first.is_name() && is_type && starts_declarator
}

/// How many tokens the first one brackets, with itself. That is one, if it opens nothing.
fn group_length<'t, 'a: 't>(tokens: impl Iterator<Item = &'t Token<'a>>, open: &str, close: &str) -> usize {
    let (mut depth, mut length) = (0, 0);
    for token in tokens {
        depth += i32::from(token.text == open) - i32::from(token.text == close);
        length += 1;
        if depth <= 0 {
            break;
        }
    }
    length
}

fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut place) = (Vec::new(), Place::default());
    for line in text.lines() {
        let mut words = words(line);
        if !line.starts_with('#') {
            tokens.extend(words.map(|text| Token { text, place }));
            place.line += 1;
        } else if let (Some(Ok(line)), Some(file)) = (words.nth(1).map(str::parse), words.next()) {
            place = Place { file, line, is_system: words.any(|flag| flag == "3") };
        }
    }
    tokens
}

/// The names, numbers, literals and punctuation of a line.
fn words(mut line: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        line = line.trim_start();
        let first = line.chars().next()?;
        let is_part = |c: char| c.is_alphanumeric() || c == '_' || c == '$' || (c == '.' && first.is_ascii_digit());
        let mut length = line.find(|c| !is_part(c)).unwrap_or(line.len());
        if let Some(quote @ ('"' | '\'')) = line[length..].chars().next() {
            let mut is_escaped = false;
            let closes = |c: char| {
                let was_escaped = std::mem::take(&mut is_escaped);
                is_escaped = c == '\\' && !was_escaped;
                c == quote && !was_escaped
            };
            length = line[length + 1..].find(closes).map_or(line.len(), |end| length + end + 2);
        } else if length == 0 {
            length = if line.starts_with("->") { 2 } else { first.len_utf8() };
        }
        let word;
        (word, line) = line.split_at(length);
        Some(word)
    })
}
