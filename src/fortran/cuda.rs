//! CUDA Fortran, which is refused by name. Each sign of it is something that no standard Fortran holds.

use super::module_file::Names;
use super::options::Form;
use super::prescan::{Line, Statement, Token, TokenKind, span_of};
use super::read::{Cursor, Program, split};
use crate::diagnostic::{Diagnostic, Rule};
use crate::source::Span;

const MODULES: [&str; 2] = ["cudafor", "cudadevice"];
const OF_DATA: [&str; 6] = ["device", "managed", "pinned", "constant", "shared", "texture"];
const OF_PROCEDURES: [&str; 3] = ["global", "grid_global", "host"];

/// The error for its first use in the file.
pub fn refusal(program: &Program) -> Option<Diagnostic> {
    let own = program.statements[..program.own_statements].iter().filter(|statement| statement.model.is_none());
    let sign = |Statement { tokens, .. }: &Statement| {
        module(program, tokens).or_else(|| prefix(tokens)).or_else(|| attribute(tokens)).or_else(|| launch(tokens))
    };
    let (span, what) = own.into_iter().find_map(sign)?;
    let message = format!("{what} is CUDA Fortran, which offramp does not translate");
    Some(Diagnostic::new(Rule::Unsupported, span, message).help("build the program's OpenACC or OpenMP version"))
}

/// The warning for the first `!$cuf` line. Without CUDA Fortran every compiler takes it for a comment, and portable
/// programs rely on that.
pub fn ignored_directive(lines: &[Line], form: Form) -> Option<Diagnostic> {
    let is_directive = |line: &&Line| {
        let fixed = line.text.strip_prefix(['c', 'C', '*']).filter(|_| form != Form::Free);
        let comment = fixed.or_else(|| line.text.trim_start().strip_prefix('!')).unwrap_or_default();
        comment.split_whitespace().next().is_some_and(|word| word.eq_ignore_ascii_case("$cuf"))
            && comment.starts_with('$')
    };
    let message = "`!$cuf` is CUDA Fortran, which offramp does not translate, so such loops run on the host";
    let warning = Diagnostic::new(Rule::IgnoredDirective, lines.iter().find(is_directive)?.span, message);
    Some(warning.help("write `!$acc parallel loop` or `!$omp target teams loop`"))
}

/// `use cudafor`, unless the user has a module of that name.
fn module(program: &Program, tokens: &[Token]) -> Option<(Span, String)> {
    let mut cursor = Cursor::new(tokens);
    (cursor.assignment().is_none() && cursor.eat("use")).then_some(())?;
    cursor.eat_any(",intrinsic:: ,non_intrinsic:: ::");
    let name = cursor.name().filter(|name| MODULES.contains(&&*name.text))?;
    let is_absent = program.modules.get(&name.text)?.is_err()
        && matches!(program.module_names.get(&name.text), Some(Names::Unknown));
    is_absent.then(|| (name.span, format!("the module `{}`", name.spelling)))
}

/// `attributes(global) subroutine` and `attributes(device) :: x`.
fn prefix(tokens: &[Token]) -> Option<(Span, String)> {
    let at = tokens.iter().position(|token| &*token.text == "attributes")?;
    let mut cursor = Cursor::new(&tokens[at + 1..]);
    let word = &*cursor.group()?.first()?.text;
    let is_followed = cursor.peek() == "::" || cursor.rest.first()?.kind == TokenKind::Name;
    let is_a_name = tokens[..at].iter().any(|token| matches!(&*token.text, "subroutine" | "function" | "entry"));
    (is_followed && !is_a_name && (OF_DATA.contains(&word) || OF_PROCEDURES.contains(&word)))
        .then(|| (span_of(&tokens[at..tokens.len() - cursor.rest.len()]), format!("`attributes({word})`")))
}

/// `real, device :: x`
fn attribute(tokens: &[Token]) -> Option<(Span, String)> {
    let [head, _, ..] = split(tokens, "::")[..] else { return None };
    split(head, ",").into_iter().skip(1).find_map(|attribute| match attribute {
        [word] if OF_DATA.contains(&&*word.text) => Some((word.span, format!("the attribute `{}`", word.spelling))),
        _ => None,
    })
}

/// `call kernel<<<`
fn launch(tokens: &[Token]) -> Option<(Span, String)> {
    let is_launch = |five: &&[Token]| &*five[0].text == "call" && five[2..].iter().all(|token| &*token.text == "<");
    Some((span_of(&tokens.windows(5).find(is_launch)?[2..]), "a launch with `<<< >>>`".into()))
}
