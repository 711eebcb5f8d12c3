//! A region's own text as its host version.

use super::operation::margin_for;
use super::writer::HostWriter;
use crate::emit::code::Code;
use crate::emit::paths;
use crate::emit::text::Text;
use crate::plan::{HostDirective, Operation, Region, Shadow};
use crate::preprocess::{TokenId, TokenRange};
use crate::rewrite::Edits;
use crate::syntax::{Program, StmtId, StmtKind, SymbolId};

struct HostVersionWriter<'a, 'h> {
    host: &'h HostWriter<'a>,
    /// The counter of teams, if there are several.
    team: Option<String>,
    /// For clauses, which must name the copies too.
    text: Text<'a>,
    /// Each copy so far, with its name and its statement.
    copies: Vec<(SymbolId, String, TokenRange)>,
}

/// `code` ends where the region's directive stood.
pub fn edit(host: &HostWriter, operation: &Operation, region: &Region, code: &mut Code, edits: &mut Edits) {
    let (emitter, program) = (host.emitter, host.emitter.program);
    let version = &region.on_host;
    let has_teams = version.directives.iter().any(|directive| directive.repeats_for_teams);
    let team = has_teams.then(|| host.namer.clone().fresh("team"));
    let mut writer = HostVersionWriter { host, team, text: host.text.clone(), copies: Vec::new() };
    let last = program[operation.stmt].range.end - 1;
    for shadow in &version.shadows {
        let name = writer.declare(shadow, operation.stmt, code, edits);
        if shadow.if_scalar && emitter.is_c() {
            edits.after(last, format!(" OFFRAMP_KEEP_UNLESS_SCALAR({name});"));
        }
    }
    version.spare_tokens.iter().for_each(|&token| edits.replace(TokenRange::single(token), ""));
    for &(callee, variant) in &version.variants {
        let scope = if emitter.is_c() { String::new() } else { program.qualifier(program[variant].home) };
        edits.replace(callee, scope + &program[variant].name);
    }
    if version.has_own_team {
        code.line("#pragma omp parallel num_threads(1)");
    }
    let (root, inner): (Vec<_>, Vec<_>) =
        version.directives.iter().partition(|planned| planned.directive == operation.directive);
    for planned in root {
        let outside = code.margin().to_owned();
        let starts_block = version.shadows.is_empty() && !version.has_own_team;
        let braces = writer.open(planned, operation.stmt, starts_block, code, edits);
        (0..braces).for_each(|depth| edits.after(last, format!("\n{outside}{}}}", "  ".repeat(depth))));
    }
    let mut indent = code.margin().len().saturating_sub(margin_for(emitter, host.range).len());
    if has_spare_braces(program, region) {
        let body = program[region.body].range;
        [body.start, body.end - 1].into_iter().for_each(|brace| edits.replace(TokenRange::single(brace), ""));
        indent -= 2;
    }
    edits.indent(host.range, indent);
    for planned in inner {
        let Some(stmt) = program.directive_stmt(planned.directive) else { continue };
        let range = program[stmt].range;
        let mut code = Code::new(&(emitter.margin((range.start + 1).min(range.end - 1)) + &" ".repeat(indent)));
        code.line(emitter.directive_comment(planned.directive));
        let braces = writer.open(planned, stmt, false, &mut code, edits);
        let token = program.directives[planned.directive].token;
        edits.replace(TokenRange::single(token), emitter.in_place_of(token, code));
        if braces > 0 {
            edits.after(range.end - 1, " }".repeat(braces));
        }
    }
}

/// Whether the body is a block of offramp's own making, which can share the braces around the host version.
fn has_spare_braces(program: &Program, region: &Region) -> bool {
    let version = &region.on_host;
    let is_bare = |root: &HostDirective| root.replacement.is_none() && root.shadows.is_empty();
    program.unit.is_from_fortran()
        && matches!(program[region.body].kind, StmtKind::Block(_))
        && version.shadows.is_empty()
        && !version.has_own_team
        && version.directives.first().is_some_and(is_bare)
}

impl HostVersionWriter<'_, '_> {
    /// Writes what comes before a directive's statement, and returns the number of braces that it opens.
    /// `starts_block` says that the statement is all of a block, which can hold its copies.
    fn open(
        &mut self,
        planned: &HostDirective,
        stmt: StmtId,
        starts_block: bool,
        code: &mut Code,
        edits: &mut Edits,
    ) -> usize {
        let op = &self.host.op;
        let mut braces = 0;
        if let Some(team) = self.team.as_ref().filter(|_| planned.repeats_for_teams) {
            code.open("");
            code.line(format!("int {team};"));
            code.open(format!("for ({team} = 0; offramp_next_host_team({op}, {team}); {team}++)"));
            braces += 2;
        } else if let Some(team) = self.team.as_ref().filter(|_| planned.first_team_only) {
            code.open("");
            code.open(format!("if ({team} == 0)"));
            braces += 2;
        }
        if !planned.shadows.is_empty() && !starts_block {
            code.open("");
            braces += 1;
        }
        planned.shadows.iter().for_each(|shadow| drop(self.declare(shadow, stmt, code, edits)));
        if let Some((name, kept)) = &planned.replacement {
            let limit = planned.fills_team.then(|| format!("num_threads(offramp_requested({op}).thread_limit)"));
            let clauses = kept.iter().map(|&clause| self.text.words(clause)).chain(limit);
            let pragma =
                format!("#pragma omp {name}{}", clauses.map(|clause| format!(" {clause}")).collect::<String>());
            code.line(if planned.needs_openmp { format!("#ifdef _OPENMP\n{pragma}\n#endif") } else { pragma });
        }
        braces
    }

    /// Declares a copy that `stmt` uses in place of the variable, and returns its name.
    fn declare(&mut self, shadow: &Shadow, stmt: StmtId, code: &mut Code, edits: &mut Edits) -> String {
        let (host, program) = (self.host, self.host.emitter.program);
        let (variable, range) = (&program[shadow.symbol], program[stmt].range);
        let outer = self.copies.iter().rfind(|(symbol, _, around)| *symbol == shadow.symbol && around.encloses(range));
        let (name, root) = match outer {
            Some((_, name, _)) => (name.clone(), name.clone()),
            None => (self.name_copy(shadow.symbol, stmt, edits), host.root(Some(shadow.symbol))),
        };
        code.line(match shadow.section {
            Some(bounds) => {
                let length = bounds.given_length().map_or("1".into(), |length| host.text.operand(length));
                let (lower, copies) = (paths::lower(bounds, &host.text), u8::from(shadow.initialised));
                format!("OFFRAMP_PRIVATE_SECTION({}, {name}, {root}, {lower}, {length}, {copies});", host.op)
            }
            None if !shadow.initialised => format!("OFFRAMP_PRIVATE({name}, {root});"),
            None if shadow.if_scalar => format!("OFFRAMP_FIRSTPRIVATE_IF_SCALAR({name}, {root});"),
            None if variable.ty.is_array() => format!("OFFRAMP_FIRSTPRIVATE_ARRAY({name}, {root});"),
            None => format!("OFFRAMP_FIRSTPRIVATE({name}, {root});"),
        });
        self.copies.push((shadow.symbol, name.clone(), range));
        name
    }

    /// The variable's own name, unless a use could reach past what hides that, as `grid::n` and `this->n` do.
    fn name_copy(&mut self, symbol: SymbolId, stmt: StmtId, edits: &mut Edits) -> String {
        let program = self.host.emitter.program;
        let name = &program[symbol].name;
        if self.host.emitter.is_c() || !(program[symbol].is_static() || program[symbol].is_field()) {
            return name.to_string();
        }
        let name = self.host.emitter.fresh(&format!("{name}_private"));
        for range in uses(program, symbol, stmt) {
            edits.replace(range, &name);
            self.text.replace(range, &name);
        }
        name
    }
}

/// Each with its qualifiers.
fn uses(program: &Program, symbol: SymbolId, stmt: StmtId) -> Vec<TokenRange> {
    let named = |&expr: &_| program.skip_parens(expr) == expr && program.variable(expr) == Some(symbol);
    let in_code = program.exprs_in(stmt).filter(named).map(|expr| program[expr].range);
    let words = program.directives_in(program[stmt].range).flat_map(|index| program.directives[index].words.ids());
    let in_clauses = words.filter(|&token| program.references[token] == Some(symbol) && program.text(token - 1) != ".");
    let qualified = |token: TokenId| {
        let mut start = token;
        while matches!(program.text(start - 1), "::" | "->") {
            start -= if program.references[start - 2].is_some() || program.text(start - 2) == "this" { 2 } else { 1 };
        }
        TokenRange::new(start, token + 1)
    };
    in_code.chain(in_clauses.map(qualified)).collect()
}
