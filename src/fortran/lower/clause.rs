//! Clauses in C's spelling. Whether a clause is allowed where it stands is judged in that spelling.

use super::*;
use crate::fortran::prescan::{Token, spell};

/// The clauses whose operands are expressions.
const WITH_VALUES: &str = "if self async wait num_gangs num_workers vector_length collapse tile gang worker vector device \
    device_num default_async num_teams thread_limit num_threads safelen simdlen filter grainsize num_tasks final priority \
    ordered sizes partial ompx_dyn_cgroup_mem";
const MODIFIERS: &str = "num dim static length force devnum queues device_num ancestor strict target parallel simd teams \
    targetdata targetenterdata targetexitdata targetupdate task taskloop";
/// Older names of clauses.
const SYNONYMS: [(&str, &str); 3] = [("present_or_", ""), ("pcopy", "copy"), ("pcreate", "create")];

pub fn clause_name(clause: &Clause) -> String {
    let renamed = SYNONYMS.iter().find_map(|(old, new)| Some(format!("{new}{}", clause.name.strip_prefix(old)?)));
    renamed.unwrap_or_else(|| clause.name.to_string())
}

pub fn words(tokens: &[Token]) -> String {
    spell(tokens).to_ascii_lowercase()
}

/// A clause that holds no expressions.
pub fn verbatim(clause: &Clause) -> String {
    format!(" {}{}", clause.name, clause.argument.as_ref().map_or(String::new(), |own| format!("({})", words(own))))
}

/// `modifiers: `, or nothing. An iterator and a mapper are left out, since the items hold them.
pub fn modifiers(clause: &Clause) -> Result<String> {
    let mut kept = Vec::new();
    for modifier in clauses(Cursor::new(clause.modifiers_and_list().0))? {
        match &*modifier.name {
            "iterator" | "mapper" => {}
            _ => kept.push(verbatim(&modifier).trim().to_owned()),
        }
    }
    Ok(if kept.is_empty() { String::new() } else { kept.join(", ") + ": " })
}

/// ` name(modifiers items)`, or nothing if there are no items.
pub fn listing(name: &str, modifiers: &str, items: &[String]) -> String {
    if items.is_empty() { String::new() } else { format!(" {name}({modifiers}{})", items.join(", ")) }
}

impl Writer<'_, '_> {
    /// The expressions on the launcher's own directive are evaluated by the Fortran host.
    pub(super) fn spell_directive(&mut self, directive: &Directive, is_root: bool) -> Result<String> {
        let name = directive.c_name();
        let mut text = format!("#pragma {} {name}", if directive.model == Model::OpenAcc { "acc" } else { "omp" });
        match (&*directive.name, &directive.argument) {
            ("cache", _) => return self.cache(directive),
            ("wait", Some(queues)) => text += &format!("({})", self.operands(queues, is_root)?),
            ("allocate", Some(list)) => {
                let list = Clause { name: "allocate".into(), argument: Some(list.clone()), span: directive.span };
                text += &format!("({})", self.variables_in(&list)?.join(", "));
            }
            ("flush", _) | (_, None) => {}
            (_, Some(argument)) => text += &format!("({})", words(argument)),
        }
        // Copies hide their originals, so they come last.
        let (copying, others): (Vec<_>, Vec<_>) =
            directive.clauses.iter().partition(|clause| &*clause.name == "private");
        for clause in others.into_iter().chain(copying) {
            text += &self.spell_clause(directive, clause, is_root)?;
        }
        Ok(text)
    }

    fn spell_clause(&mut self, directive: &Directive, clause: &Clause, is_root: bool) -> Result<String> {
        let name = clause_name(clause);
        let Some(tokens) = &clause.argument else {
            let is_waived = name == "nowait" && is_root && self.site().is_some_and(|site| site.follows_host_tasks);
            return Ok(if is_waived { String::new() } else { format!(" {name}") });
        };
        if is_root && let Some(text) = self.data_clause(directive, &name, clause)? {
            return Ok(text);
        }
        Ok(match name.as_str() {
            "private" | "firstprivate" | "lastprivate" | "reduction" => {
                if directive.model == Model::OpenMp && name == "private" {
                    self.note_unset(clause)?;
                }
                self.copying_clause(&name, clause)?
            }
            "copyprivate" => listing(&name, "", &self.variables_in(clause)?),
            "shared" | "task_reduction" | "in_reduction" => {
                let is_scalar = |value: &Value| {
                    value.rank == 0 && value.variable().is_some_and(|id| self.known.written.contains(&id))
                };
                let scalars: Vec<_> =
                    clause.items()?.iter().filter_map(|item| self.resolve(item).ok()).filter(is_scalar).collect();
                listing(
                    &name,
                    if name == "shared" { "" } else { "+: " },
                    &scalars.iter().map(|value| Ok(self.scalar(value)?.text)).collect::<Result<Vec<_>>>()?,
                )
            }
            "linear" => {
                let parts = split(tokens, ":");
                let list = Clause { argument: parts.first().map(|&list| list.into()), ..clause.clone() };
                let step = parts.get(1).map(|step| self.operands(step, is_root)).transpose()?;
                self.copying_clause("linear", &list)?
                    .replace(')', &step.map_or(")".into(), |step| format!(": {step})")))
            }
            "schedule" | "dist_schedule" => {
                let (kinds, chunk) = tokens.split_at(
                    split(clause.modifiers_and_list().1, ",")
                        .get(1)
                        .map_or(tokens.len(), |chunk| tokens.len() - chunk.len()),
                );
                format!(" {name}({}{})", words(kinds), self.operands(chunk, is_root)?)
            }
            "aligned" | "nontemporal" | "allocate" | "affinity" if !words(tokens).contains("align(") => String::new(),
            _ if WITH_VALUES.split_whitespace().any(|known| known == name) => {
                format!(" {name}({})", self.operands(tokens, is_root)?)
            }
            _ => format!(" {name}({})", words(tokens)),
        })
    }

    /// Expressions between commas and colons, with the keywords that may stand before a colon.
    fn operands(&mut self, tokens: &[Token], is_root: bool) -> Result<String> {
        let mut operands = Vec::new();
        for operand in split(tokens, ",") {
            let (parts, mut texts) = (split(operand, ":"), Vec::new());
            for (position, part) in parts.iter().enumerate() {
                let joined = words(part).replace(' ', "");
                let is_keyword =
                    position + 1 < parts.len() && MODIFIERS.split_whitespace().any(|known| known == joined);
                texts.push(if is_keyword || joined == "*" { words(part) } else { self.operand(part, is_root)? });
            }
            operands.push(texts.join(": "));
        }
        Ok(operands.join(", "))
    }

    fn operand(&mut self, tokens: &[Token], is_root: bool) -> Result<String> {
        let value = self.resolve(&parse(tokens, self.span())?);
        if let Some(constant) = value.as_ref().ok().and_then(|value| self.meaning.integer(value)) {
            return Ok(constant.to_string());
        }
        if is_root {
            return Ok(self.host_value(spell(tokens)));
        }
        Ok(self.scalar(&value?)?.text)
    }

    /// The entries of a list, with the members of a common block in its place.
    pub(super) fn entries(&self, clause: &Clause) -> Result<Vec<Expr>> {
        let mut entries = Vec::new();
        for item in clause.items()? {
            let Some(block) = item.name().filter(|name| name.text.starts_with('/')) else {
                entries.push(item);
                continue;
            };
            let members =
                self.program.scopes_from(self.scope()).find_map(|scope| self.program[scope].commons.get(&block.text));
            let members = members.ok_or_else(|| invalid(item.span, "no common block of this name is declared here"))?;
            let name = |&member: &SymbolId| Token { span: item.span, ..self.program[member].name.clone() };
            entries.extend(members.iter().map(|member| Expr::new(ExprKind::Name(name(member)), item.span)));
        }
        Ok(entries)
    }

    /// A window that C cannot spell is left out, as the directive allows.
    fn cache(&mut self, directive: &Directive) -> Result<String> {
        let list = Clause { name: "cache".into(), argument: directive.argument.clone(), span: directive.span };
        let mut windows = Vec::new();
        for item in list.items()? {
            let value = self.resolve(&item)?;
            let (array, subscripts) = match &*value.kind {
                ValueKind::Subscript(array, subscripts) => (array, subscripts.clone()),
                _ => (&value, vec![Subscript::Triplet([None, None, None]); value.rank]),
            };
            let is_plain =
                |subscript: &Subscript| subscript.is_scalar() || matches!(subscript, Subscript::Triplet([_, _, None]));
            let is_spellable = |place: &Place| {
                place.style == Style::Nested && !place.dims.is_empty() && subscripts.iter().all(is_plain)
            };
            let Some(place) = self.place_of(array)?.filter(is_spellable) else {
                let message = format!("`{item}` is not staged: only a section of a contiguous array can be");
                self.problems.push(Diagnostic::new(Rule::Remark, item.span, message));
                continue;
            };
            let mut window = place.text;
            for (subscript, dim) in subscripts.iter().zip(&place.dims).rev() {
                let [first, last, step] = match subscript {
                    Subscript::Triplet(parts) => self.triplet(parts, dim)?,
                    Subscript::Index(index) => [self.index(index, &[])?, self.index(index, &[])?, 1.into()],
                };
                window += &format!("[{}:{}]", first.minus(&dim.lower), Index::trips(&first, &last, &step));
            }
            windows.push(window);
        }
        Ok(if windows.is_empty() { String::new() } else { format!("#pragma acc cache({})", windows.join(", ")) })
    }
}
