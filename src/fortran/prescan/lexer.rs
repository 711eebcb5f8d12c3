//! The tokens of one statement.

use std::rc::Rc;

use crate::source::Span;

#[derive(Clone, Copy)]
pub struct Character {
    pub value: char,
    pub span: Span,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TokenKind {
    Name,
    /// A number, a logical value, a string or a BOZ constant, with its kind.
    Literal,
    Operator,
}

#[derive(Clone, Debug)]
pub struct Token {
    pub kind: TokenKind,
    /// In lower case outside strings. `.lt.` and its kin are given as `<`.
    pub text: Rc<str>,
    pub spelling: Rc<str>,
    pub span: Span,
    pub space_before: bool,
}

impl Token {
    /// A name that stands where this token does.
    pub fn with_name(&self, name: &str) -> Self {
        Self { kind: TokenKind::Name, text: name.into(), spelling: name.into(), span: self.span, space_before: true }
    }
}

const PAIRS: [&str; 8] = ["**", "==", "/=", "<=", ">=", "=>", "::", "//"];
const COMPARISONS: [(&str, &str); 7] =
    [(".eq.", "=="), (".ne.", "/="), (".lt.", "<"), (".le.", "<="), (".gt.", ">"), (".ge.", ">="), (".xor.", ".neqv.")];

/// The keywords that fixed form lets run into the next word. One that starts another comes after it.
const KEYWORDS: &str = "doubleprecision doublecomplex dowhile double do goto call integer real complex logical character \
    dimension common parameter implicit external intrinsic subroutine function program save data equivalence print \
    stop return use module recursive pure elemental exit cycle entry endsubroutine endfunction endprogram endmodule";

pub fn spell(tokens: &[Token]) -> String {
    let mut text = String::new();
    for token in tokens {
        if token.space_before && !text.is_empty() {
            text.push(' ');
        }
        text += &token.spelling;
    }
    text
}

pub fn lex(characters: &[Character]) -> Vec<Token> {
    let lower: Vec<char> = characters.iter().map(|character| character.value.to_ascii_lowercase()).collect();
    let (mut tokens, mut at) = (Vec::<Token>::new(), 0);
    while at < lower.len() {
        if lower[at].is_whitespace() {
            at += 1;
            continue;
        }
        // The length in `real*8 d1`, and the label in `do 10 e1 = ...`, have no exponent.
        let only_digits = matches!(&tokens[..], [first, star] if first.kind == TokenKind::Name && &*star.text == "*");
        let (kind, length) = measure(&lower[at..], only_digits);
        let spelling: String = characters[at..at + length].iter().map(|character| character.value).collect();
        let text = if spelling.starts_with(['"', '\'']) { spelling.clone() } else { spelling.to_ascii_lowercase() };
        let text = COMPARISONS.iter().find(|(old, _)| *old == text).map_or(text.as_str(), |(_, new)| new);
        let span = characters[at].span.join(characters[at + length - 1].span);
        let space_before = at > 0 && lower[at - 1].is_whitespace();
        tokens.push(Token { kind, text: text.into(), spelling: spelling.into(), span, space_before });
        at += length;
    }
    tokens
}

fn is_word(character: &char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '_' | '$')
}

fn run(text: &[char], from: usize, belongs: impl Fn(&char) -> bool) -> usize {
    from + text.iter().skip(from).take_while(|character| belongs(character)).count()
}

fn measure(text: &[char], only_digits: bool) -> (TokenKind, usize) {
    let with_kind = |end: usize| if text.get(end) == Some(&'_') { run(text, end, is_word) } else { end };
    match text {
        ['"' | '\'', ..] => (TokenKind::Literal, string_length(text)),
        ['b' | 'o' | 'z', '"' | '\'', ..] => (TokenKind::Literal, 1 + string_length(&text[1..])),
        ['0'..='9', ..] if only_digits => (TokenKind::Literal, run(text, 0, char::is_ascii_digit)),
        ['0'..='9', ..] | ['.', '0'..='9', ..] => (TokenKind::Literal, with_kind(number_length(text))),
        ['.', 't', 'r', 'u', 'e', '.', ..] => (TokenKind::Literal, with_kind(6)),
        ['.', 'f', 'a', 'l', 's', 'e', '.', ..] => (TokenKind::Literal, with_kind(7)),
        ['.', ..] => (TokenKind::Operator, dotted_length(text).unwrap_or(1)),
        [first, ..] if is_word(first) => (TokenKind::Name, run(text, 0, is_word)),
        _ => (
            TokenKind::Operator,
            1 + usize::from(PAIRS.iter().any(|pair| pair.chars().eq(text.iter().copied().take(2)))),
        ),
    }
}

fn dotted_length(text: &[char]) -> Option<usize> {
    let end = run(text, 1, char::is_ascii_alphabetic);
    (end > 1 && text.get(end) == Some(&'.')).then_some(end + 1)
}

fn string_length(text: &[char]) -> usize {
    let mut end = 0;
    while text.get(end) == Some(&text[0]) {
        end = (run(text, end + 1, |character| *character != text[0]) + 1).min(text.len());
    }
    end
}

fn number_length(text: &[char]) -> usize {
    let mut end = run(text, 0, char::is_ascii_digit);
    if text.get(end) == Some(&'.') && dotted_length(&text[end..]).is_none() {
        end = run(text, end + 1, char::is_ascii_digit);
    }
    match text[end..] {
        ['e' | 'd' | 'q', '0'..='9', ..] => run(text, end + 1, char::is_ascii_digit),
        ['e' | 'd' | 'q', '+' | '-', '0'..='9', ..] => run(text, end + 2, char::is_ascii_digit),
        _ => end,
    }
}

/// Blanks mean nothing in fixed form: parts a keyword from the word that it runs into, and joins the words that blanks
/// have split.
pub fn regroup(tokens: Vec<Token>) -> Vec<Token> {
    regroup_statement(tokens, true)
}

/// The action of a logical `if` is never another one.
fn regroup_statement(mut tokens: Vec<Token>, may_be_if: bool) -> Vec<Token> {
    let outermost = |tokens: &[Token], wanted: &str, from: usize| {
        let mut depth = 0;
        (from..tokens.len()).find(|&at| {
            let text = &*tokens[at].text;
            depth += i32::from(matches!(text, "(" | "[")) - i32::from(matches!(text, ")" | "]"));
            depth == 0 && text == wanted
        })
    };
    if let [first, open, ..] = &tokens[..]
        && may_be_if
        && (&*first.text, &*open.text) == ("if", "(")
        && let Some(close) = outermost(&tokens, ")", 1)
        && tokens.get(close + 1).is_some_and(|next| next.kind == TokenKind::Name)
    {
        let action = regroup_statement(tokens.split_off(close + 1), false);
        return [relex(&tokens), action].concat();
    }
    let assigns = outermost(&tokens, "=", 0).filter(|&at| outermost(&tokens, ",", at).is_none());
    if assigns.is_some() && outermost(&tokens, "::", 0).is_none() {
        return relex(&tokens);
    }
    let is_named = tokens.get(1).is_some_and(|next| &*next.text == ":");
    let starts = |keyword: &&str| tokens.first().is_some_and(|first| first.text.starts_with(keyword) && !is_named);
    let keyword = KEYWORDS.split_whitespace().find(starts).filter(|word| **word != *tokens[0].text);
    // No keyword in a list or in parentheses needs a blank after it.
    let is_transfer = tokens.first().is_some_and(|first| matches!(&*first.text, "read" | "write"));
    let (mut depth, mut is_listed) = (0, false);
    for token in &mut tokens {
        token.space_before &= depth == 0 && !is_listed;
        depth += i32::from(&*token.text == "(") - i32::from(&*token.text == ")");
        is_listed |= is_transfer || (depth == 0 && &*token.text == ",");
    }
    let Some(keyword) = keyword else { return lex(&characters_of(&tokens, true)) };
    let mut characters = characters_of(&tokens, true);
    let blank = Character { value: ' ', span: tokens[0].span };
    let digits = characters[keyword.len()..].iter().take_while(|character| character.value.is_ascii_digit()).count();
    characters.insert(keyword.len() + digits, blank);
    characters.insert(keyword.len(), blank);
    lex(&characters)
}

fn relex(tokens: &[Token]) -> Vec<Token> {
    lex(&characters_of(tokens, false))
}

fn characters_of(tokens: &[Token], with_blanks: bool) -> Vec<Character> {
    let mut characters = Vec::new();
    for token in tokens {
        let blank = (with_blanks && token.space_before && !characters.is_empty()).then_some(' ');
        characters
            .extend(blank.into_iter().chain(token.spelling.chars()).map(|value| Character { value, span: token.span }));
    }
    characters
}
