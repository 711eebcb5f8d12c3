//! A directive's name, and the clauses that hold expressions.

use super::data::listing;
use super::{copies, data};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::{Construct, Model, Tag, Takes, labels_expression};
use crate::fortran::error::Result;
use crate::fortran::facts::ordered_clauses;
use crate::fortran::prescan::{Token, spell};
use crate::fortran::read::{Clause, Directive, parse, split, words};
use crate::fortran::resolve::{Subscript, ValueKind};
use crate::fortran::write::cxx::{Index, Place, Style};
use crate::fortran::write::expression::Expressions;

/// The expressions on the launcher's own directive are evaluated by the Fortran host.
pub fn spell_directive(writer: &mut Expressions, directive: &Directive, is_root: bool) -> Result<String> {
    let name = directive.c_name();
    let mut text = format!("#pragma {} {name}", if directive.model == Model::OpenAcc { "acc" } else { "omp" });
    match (directive.constructs[0], &directive.argument) {
        (Construct::Cache, _) => return cache(writer, directive),
        (Construct::Wait, Some(queues)) => {
            text += &format!("({})", operands(writer, directive.model, queues, is_root)?)
        }
        (Construct::Allocate, Some(_)) => {
            text += &format!("({})", copies::variables_in(writer, &directive.own_clause())?.join(", "))
        }
        (Construct::Flush, _) | (_, None) => {}
        (_, Some(argument)) => text += &format!("({})", words(argument)),
    }
    for clause in ordered_clauses(directive) {
        text += &spell_clause(writer, directive, clause, is_root)?;
    }
    Ok(text)
}

fn spell_clause(writer: &mut Expressions, directive: &Directive, clause: &Clause, is_root: bool) -> Result<String> {
    let (name, tag, model) = (&*clause.name, clause.head.tag, directive.model);
    let Some(tokens) = &clause.argument else {
        let is_dropped =
            tag == Tag::Nowait && is_root && writer.function.site().is_some_and(|site| site.follows_host_tasks);
        return Ok(if is_dropped { String::new() } else { format!(" {name}") });
    };
    if is_root && let Some(text) = data::data_clause(writer, directive, clause)? {
        return Ok(text);
    }
    Ok(match tag {
        Tag::Private | Tag::Firstprivate | Tag::Lastprivate | Tag::Reduction => {
            copies::copying_clause(writer, clause, is_root, "")?
        }
        Tag::Copyprivate => listing(name, "", &copies::variables_in(writer, clause)?),
        Tag::Shared | Tag::TaskReduction | Tag::InReduction => {
            let scalars = writer.function.written_scalars(writer.scope(), clause)?;
            let names = scalars.iter().map(|value| Ok(writer.scalar(value)?.text)).collect::<Result<Vec<_>>>()?;
            listing(name, if tag == Tag::Shared { "" } else { "+: " }, &names)
        }
        Tag::Linear => {
            let parts = split(tokens, ":");
            let list = clause.with_list(parts.first().copied().unwrap_or_default());
            let step = parts.get(1).map(|step| operands(writer, model, step, is_root)).transpose()?;
            copies::copying_clause(writer, &list, is_root, &step.map_or(String::new(), |step| format!(": {step}")))?
        }
        Tag::Schedule | Tag::DistSchedule => {
            let chunk = split(clause.modifiers_and_list().1, ",").get(1).map_or(0, |chunk| chunk.len());
            let (kinds, chunk) = tokens.split_at(tokens.len() - chunk);
            format!(" {name}({}{})", words(kinds), operands(writer, model, chunk, is_root)?)
        }
        Tag::Hint | Tag::Allocate if clause.takes == Takes::Variables && !words(tokens).contains("align(") => {
            String::new()
        }
        _ if clause.takes == Takes::Expressions => format!(" {name}({})", operands(writer, model, tokens, is_root)?),
        _ => format!(" {name}({})", words(tokens)),
    })
}

/// Expressions between commas and colons, with the keywords that may stand before a colon.
fn operands(writer: &mut Expressions, model: Model, tokens: &[Token], is_root: bool) -> Result<String> {
    let mut operands = Vec::new();
    for own in split(tokens, ",") {
        let (parts, mut texts) = (split(own, ":"), Vec::new());
        for (position, part) in parts.iter().enumerate() {
            let joined = words(part).replace(' ', "");
            let is_keyword = position + 1 < parts.len() && labels_expression(model, &joined);
            texts.push(if is_keyword || joined == "*" { words(part) } else { operand(writer, part, is_root)? });
        }
        operands.push(texts.join(": "));
    }
    Ok(operands.join(", "))
}

fn operand(writer: &mut Expressions, tokens: &[Token], is_root: bool) -> Result<String> {
    let value = writer.resolve(&parse(tokens, writer.span())?);
    if let Some(constant) = value.as_ref().ok().and_then(|value| writer.resolver.integer(value)) {
        return Ok(constant.to_string());
    }
    if is_root {
        return Ok(writer.host_value(spell(tokens)));
    }
    Ok(writer.scalar(&value?)?.text)
}

/// A window that C cannot spell is left out, as the directive allows.
fn cache(writer: &mut Expressions, directive: &Directive) -> Result<String> {
    let mut windows = Vec::new();
    for item in directive.own_clause().items()? {
        let value = writer.resolve(&item)?;
        let (array, subscripts) = match &*value.kind {
            ValueKind::Subscript(array, subscripts) => (array, subscripts.clone()),
            _ => (&value, vec![Subscript::Triplet([None, None, None]); value.rank]),
        };
        let is_plain =
            |subscript: &Subscript| subscript.is_scalar() || matches!(subscript, Subscript::Triplet([_, _, None]));
        let is_spellable = |place: &Place| {
            matches!(place.style, Style::Nested | Style::Captured { is_contiguous: true })
                && !place.dims.is_empty()
                && subscripts.iter().all(is_plain)
        };
        let Some(place) = writer.place_of(array)?.filter(is_spellable) else {
            let message = format!("`{item}` is not staged: only a section of a contiguous array can be");
            writer.body.problems.push(Diagnostic::new(Rule::Remark, item.span, message));
            continue;
        };
        let mut window = place.text.clone();
        for (at, (subscript, dim)) in subscripts.iter().zip(&place.dims).enumerate().rev() {
            let [first, last, step] = match subscript {
                Subscript::Triplet(parts) => writer.triplet(parts, dim)?,
                Subscript::Index(index) => [writer.index(index, &[])?, writer.index(index, &[])?, 1.into()],
            };
            let lower = first.minus(&dim.lower).plus(&place.first_subscript(at));
            window += &format!("[{lower}:{}]", Index::trips(&first, &last, &step));
        }
        windows.push(window);
    }
    Ok(if windows.is_empty() { String::new() } else { format!("#pragma acc cache({})", windows.join(", ")) })
}
