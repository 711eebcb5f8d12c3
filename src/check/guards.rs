//! Finds the directives in a file's text, whatever its conditionals select, and macros that would select them.

use std::collections::{BTreeMap, BTreeSet};

use crate::directive::Model;
use crate::fortran::condition_holds;

/// How the macros start that tell a compiler or its CUDA pass. What they guard may be in that compiler's own dialect.
const OF_COMPILERS: &str = "__NVCOMPILER __PGI _CRAY __cray __INTEL __ibmxl __xlC __IBM __clang __flang __amdflang \
    __FUJITSU __NEC _MSC_VER _CUDA __CUDA __HIP __NVCC __NVPTX __AMDG";
/// Each is tried with a few values, so the work grows exponentially.
const MOST_UNKNOWNS: usize = 7;

/// Each macro's value, or `None` if it is not defined.
pub type Macros = BTreeMap<String, Option<String>>;

pub struct Site {
    /// From 1.
    pub line: u32,
    pub model: Model,
    /// It is a macro or a call that may make a directive, and is not one itself.
    pub is_indirect: bool,
    /// Of the conditionals around it, each with whether it must hold.
    conditions: Vec<(String, bool)>,
}

/// Without `end` directives, and without OpenMP's in a file that has no `target`.
pub fn sites(text: &str, is_fortran: bool) -> Vec<Site> {
    let (mut sites, mut open) = (Vec::new(), Vec::<Vec<(String, bool)>>::new());
    let (mut offloads, mut goes_on, mut is_comment) = (false, false, false);
    let mut lines = (1..).zip(text.lines());
    while let Some((number, first)) = lines.next() {
        let mut line = first.to_owned();
        while let Some((_, next)) = line.trim_end().ends_with('\\').then(|| lines.next()).flatten() {
            line = format!("{} {next}", line.trim_end().trim_end_matches('\\'));
        }
        if !is_fortran || line.trim_start().starts_with('#') {
            line = without_comments(&line, &mut is_comment);
        }
        let (keyword, operand) =
            line.trim_start().strip_prefix('#').map_or(("", ""), |rest| first_word(rest.trim_start()));
        follow_conditional(&mut open, keyword, operand.trim());
        let direct = match keyword {
            _ if is_fortran => after_sentinel(&line),
            "pragma" => with_model(operand.trim_start()),
            _ => None,
        };
        let is_continuation = std::mem::replace(&mut goes_on, false) || direct.is_some_and(|(_, rest)| is_marked(rest));
        let Some((model, rest)) = direct.or_else(|| in_operand(&line).filter(|_| !is_fortran)) else {
            goes_on = is_continuation && line.trim_start().starts_with(['#', '!']);
            continue;
        };
        goes_on = is_fortran && rest.split('!').next().is_some_and(|code| code.trim_end().ends_with('&'));
        let rest = rest.trim_start().to_ascii_lowercase();
        offloads |= model == Model::OpenMp && (direct.is_none() || rest.contains("target"));
        if !is_continuation && !rest.starts_with("end") {
            sites.push(Site { line: number, model, is_indirect: direct.is_none(), conditions: open.concat() });
        }
    }
    sites.retain(|site| offloads || site.model == Model::OpenAcc);
    sites
}

/// The macros that the file's conditionals test, and that a build may define.
pub fn switches(text: &str) -> BTreeSet<&str> {
    let operands = text.lines().filter_map(|line| {
        let (keyword, operand) = first_word(line.trim_start().strip_prefix('#')?.trim_start());
        keyword.trim_start_matches("el").starts_with("if").then(|| operand.split('/').next()).flatten()
    });
    operands.flat_map(pieces).filter(|word| is_switch(word)).collect()
}

fn is_switch(word: &str) -> bool {
    is_name(word) && word != "defined" && !OF_COMPILERS.split_whitespace().any(|start| word.starts_with(start))
}

fn first_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| !c.is_ascii_alphanumeric() && c != '_').unwrap_or(text.len()))
}

fn without_comments(mut line: &str, is_comment: &mut bool) -> String {
    let mut code = String::new();
    loop {
        if *is_comment {
            let Some((_, rest)) = line.split_once("*/") else { return code };
            (line, *is_comment) = (rest, false);
        }
        let before_line_comment = line.split("//").next().unwrap_or(line);
        let opening = before_line_comment.find("/*").filter(|&at| line[..at].matches('"').count().is_multiple_of(2));
        let Some(at) = opening else { return code + before_line_comment };
        code += &line[..at];
        (line, *is_comment) = (&line[at + 2..], true);
    }
}

fn follow_conditional(open: &mut Vec<Vec<(String, bool)>>, keyword: &str, operand: &str) {
    let test = match keyword.trim_start_matches("el") {
        "if" => Some((operand.to_owned(), true)),
        kind @ ("ifdef" | "ifndef") => Some((format!("defined {}", first_word(operand).0), kind == "ifdef")),
        _ => None,
    };
    match (keyword, open.last_mut()) {
        ("if" | "ifdef" | "ifndef", _) => open.push(Vec::from_iter(test)),
        ("elif" | "elifdef" | "elifndef" | "else", Some(branches)) => {
            branches.last_mut().into_iter().for_each(|(_, holds)| *holds = !*holds);
            branches.extend(test);
        }
        ("endif", _) => drop(open.pop()),
        _ => {}
    }
}

fn with_model(text: &str) -> Option<(Model, &str)> {
    let model = match text.get(..3)?.to_ascii_lowercase().as_str() {
        "omp" => Model::OpenMp,
        "acc" => Model::OpenAcc,
        _ => return None,
    };
    Some((model, &text[3..]))
}

fn after_sentinel(line: &str) -> Option<(Model, &str)> {
    with_model(line.trim_start().strip_prefix("!$").or_else(|| line.strip_prefix(['c', 'C', '*'])?.strip_prefix('$'))?)
}

/// Whether what follows a sentinel continues the line before.
fn is_marked(rest: &str) -> bool {
    !rest.starts_with([' ', '\t', '0']) || rest.trim_start().starts_with('&')
}

/// As in `_Pragma("acc loop")`, `PRAGMA(omp target)` and `[[omp::directive(target)]]`.
fn in_operand(line: &str) -> Option<(Model, &str)> {
    let mut operands =
        line.split(['(', '[']).skip(1).filter_map(|rest| with_model(rest.trim_start_matches([' ', '"'])));
    let is_pragma = line.contains("omp::") || line.to_ascii_lowercase().contains("pragma");
    operands.find(|(_, rest)| is_pragma && rest.starts_with([' ', ':']))
}

impl Site {
    /// Sets as few more macros as will select it. False if there are none, and then `macros` is as it was.
    pub fn select(&self, macros: &mut Macros) -> bool {
        let words = || self.conditions.iter().flat_map(|(text, _)| pieces(text));
        let is_open = |word: &&str| is_switch(word) && !macros.contains_key(*word);
        let unknowns: Vec<_> = BTreeSet::from_iter(words().filter(is_open)).into_iter().collect();
        let numbers =
            words().filter_map(|word| word.parse::<u32>().ok()).flat_map(|number| [number, number.saturating_add(1)]);
        let values: Vec<_> =
            BTreeSet::from_iter(numbers.chain([1])).into_iter().filter(|&value| value > 0).take(3).collect();
        let unknowns = &unknowns[..unknowns.len().min(MOST_UNKNOWNS)];
        let with = |mut choice: usize| {
            let mut all = macros.clone();
            for &name in unknowns {
                let digit = choice % (values.len() + 1);
                all.insert(name.into(), digit.checked_sub(1).map(|at| values[at].to_string()));
                choice /= values.len() + 1;
            }
            all
        };
        let choices = (0..(values.len() + 1).pow(unknowns.len() as u32)).map(with);
        let Some(best) = choices.filter(|all| self.is_selected(all)).min_by_key(|all| all.values().flatten().count())
        else {
            return false;
        };
        *macros = best;
        true
    }

    /// A condition that cannot be worked out from the text may go either way.
    pub fn is_selected(&self, macros: &Macros) -> bool {
        self.conditions.iter().all(|(text, wanted)| value_of(text, macros).is_none_or(|holds| holds == *wanted))
    }
}

fn is_name(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
}

/// Words, and single characters between them.
fn pieces(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let piece;
        (piece, text) = text.split_at(first_word(text).0.len().max(text.chars().next()?.len_utf8()));
        Some(piece)
    })
}

fn value_of(condition: &str, macros: &Macros) -> Option<bool> {
    let (mut plain, mut is_asked) = (String::new(), false);
    for piece in pieces(condition) {
        let value = macros.get(piece).and_then(Option::as_deref);
        plain += match piece {
            "defined" => "",
            _ if !is_name(piece) => piece,
            _ if is_asked && value.is_some() => "1",
            _ => value.unwrap_or("0"),
        };
        is_asked = piece == "defined" || (is_asked && !is_name(piece));
    }
    condition_holds(&plain).ok()
}

#[cfg(test)]
mod tests {
    use super::{Macros, sites};

    /// The macros that select each directive of a C file.
    fn selections(text: &str) -> Vec<Option<String>> {
        let spell = |macros: Macros| {
            macros.into_iter().filter_map(|(name, value)| Some(format!("{name}={} ", value?))).collect()
        };
        let select = |site: &super::Site| {
            let mut macros = Macros::from([("OFF".into(), None)]);
            site.select(&mut macros).then(|| spell(macros))
        };
        sites(text, false).iter().map(select).collect()
    }

    #[test]
    fn each_branch_gets_the_fewest_macros_that_select_it() {
        let text = "#if defined(A) && !B // C\n#pragma acc wait\n#elif LEVEL > 2\n#pragma acc wait\n#else\n#pragma acc wait\n\
            #endif\n#if OFF || __NVCOMPILER\n#pragma acc wait\n#endif\n#if 0\n#pragma acc wait\n#endif\n/*\n#pragma acc wait\n*/";
        let expected = [Some("A=1 "), Some("LEVEL=3 "), Some(""), None, None];
        assert_eq!(selections(text), expected.map(|macros| macros.map(String::from)));
    }

    #[test]
    fn a_fortran_directive_counts_once() {
        let text = "!$acc data &\n! why\n!$acc copy(a) &\n!$acc& copy(b)\n!$omp parallel\n!$acc end data\nC$ACC WAIT\nC$ACC+(1)\n";
        assert_eq!(sites(text, true).iter().map(|site| site.line).collect::<Vec<_>>(), [1, 7]);
    }
}
