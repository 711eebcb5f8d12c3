//! What `metadirective`, `declare variant` and `bind` choose, and which reduction or mapper a clause means.

use super::constant::Scalar;
use super::resolver::Resolver;
use super::ty::Ty;
use super::value::Callee;
use crate::diagnostic::{Cause, Diagnostic, Rule};
use crate::directive::{Construct, Context, Model, Tag, Trait, TraitKind, Undecided};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::prescan::{Statement, Token, TokenKind, span_of, spell};
use crate::fortran::read::{
    Blocks, Cursor, Directive, Program, ScopeId, ScopeKind, Shape, UserDefinition, UserDefinitionKind, c_word, parse,
    phrases, split, starts_with_target,
};
use crate::source::Span;

/// A score or a condition, with its value if that is a constant.
type Operand = (Option<i128>, Span);

/// Replaces each `metadirective`, and its end, by the variant that its context selects.
pub fn choose_variants(program: &mut Program, diagnostics: &mut Vec<Diagnostic>) {
    let mut ends = Vec::new();
    for at in 0..program.own_statements {
        let written = Directive::of(&program.statements[at]).and_then(|directive| directive.ok());
        let Some(directive) = written.filter(|directive| directive.has(Construct::Metadirective)) else { continue };
        let choice = match directive.is_end {
            true => ends.pop().ok_or_else(|| {
                Diagnostic::new(Rule::InvalidDirective, directive.span, "`end metadirective` ends nothing")
                    .because(Cause::UnmatchedEnd)
            }),
            false => Resolver::new(program).choice(&directive, at),
        };
        let choice = choice.unwrap_or_else(|problem| {
            diagnostics.push(problem);
            Choice::default()
        });
        let statement = program.statements[at].clone();
        let as_statement = |tokens: &[Token]| match tokens {
            [] => Statement { tokens: [statement.tokens[0].with_name("nothing")].into(), ..statement.clone() },
            _ => Statement { tokens: tokens.into(), ..statement.clone() },
        };
        let end_of = |tokens: &Vec<Token>| match Directive::of(&as_statement(tokens)) {
            Some(Ok(own)) if own.shape() != Shape::Alone => {
                ["end"].into_iter().chain(own.name.split(' ')).map(|word| statement.tokens[0].with_name(word)).collect()
            }
            _ => Vec::new(),
        };
        if directive.shape() == Shape::Block {
            ends.push(Choice { variant: end_of(&choice.variant), for_host: choice.for_host.as_ref().map(end_of) });
        }
        program.statements[at] = as_statement(&choice.variant);
        if let Some(tokens) = choice.for_host {
            let is_empty =
                Directive::of(&as_statement(&tokens)).is_some_and(|own| own.is_ok_and(|own| own.is_nothing()));
            program.host_variants.insert(at, (!is_empty).then(|| format!("!$omp {}", spell(&tokens))));
        }
    }
}

/// No tokens stand for `nothing`.
#[derive(Default)]
struct Choice {
    variant: Vec<Token>,
    /// What the host compiler gets, unless the variant is offramp's alone.
    for_host: Option<Vec<Token>>,
}

impl Resolver<'_> {
    /// A device procedure is compiled for the host too, and may choose otherwise there.
    fn choice(&self, directive: &Directive, at: usize) -> Result<Choice> {
        let scope = self.program.scope_of[at];
        let mut offers = Vec::new();
        let mut otherwise = &[][..];
        for clause in &directive.clauses {
            let (selector, variant) = clause.modifiers_and_list();
            match clause.head.tag {
                Tag::When => offers.push((self.selector_traits(scope, selector, clause.span)?, variant)),
                Tag::Otherwise => otherwise = clause.tokens(),
                _ => {
                    let message = format!("`metadirective` does not take the clause `{}`", clause.name);
                    return Err(Diagnostic::new(Rule::InvalidDirective, clause.span, message));
                }
            }
        }
        let chosen = |context: &Context| best(context, &offers).map(|best| best.unwrap_or(otherwise).to_vec());
        let context = self.context(at, false)?;
        let variant = chosen(&context)?;
        if context.is_on_device() || starts_with_target(&variant) {
            return Ok(Choice { variant, for_host: None });
        }
        let is_on_device = self.program[self.program.unit_of(scope)].routine.is_some();
        Ok(Choice { variant: chosen(&self.context(at, is_on_device)?)?, for_host: Some(variant) })
    }

    fn context(&self, at: usize, in_device_procedure: bool) -> Result<Context> {
        let program = self.program;
        let body = program[program.unit_of(program.scope_of[at])].body.clone();
        let mut constructs = Vec::new();
        for start in (body.start..at).filter(|&start| program.statements[start].model == Some(Model::OpenMp)) {
            let Some(Ok(directive)) = Directive::of(&program.statements[start]) else { continue };
            let mut blocks = Blocks::new(program, start..body.end.max(at + 1));
            let outcome = if directive.is_end { Ok(()) } else { blocks.node().map(drop) };
            // A variant that is yet to be chosen can stop the reading, but only after `at`.
            match blocks.at > at {
                true => constructs.extend(directive.constructs),
                false => outcome?,
            }
        }
        Ok(Context::new(constructs, in_device_procedure, program.is_amd))
    }

    /// (set `=` `{` (name (`(` (`score(` value `):`)? properties `)`)?),+ `}`),+
    fn selector_traits(&self, scope: ScopeId, tokens: &[Token], whole: Span) -> Result<Vec<Trait<Operand>>> {
        let broken = || Diagnostic::new(Rule::InvalidDirective, whole, "cannot read this context selector");
        let operand = |tokens: &[Token]| {
            let value = self.value(scope, &parse(tokens, whole)?).ok();
            let number = value.and_then(|value| match self.fold(&value)?.scalar()? {
                Scalar::Logical(holds) => Some(holds.into()),
                other => other.integer().map(Into::into),
            });
            Ok((number, span_of(tokens)))
        };
        let mut traits = Vec::new();
        for set in split(tokens, ",") {
            let [set, _, _, inside @ .., _] = set else { return Err(broken()) };
            for own in phrases(Cursor::new(inside))? {
                let score = own.modifiers().first().map(|score| operand(score.tokens())).transpose()?;
                let properties = own.modifiers_and_list().1;
                let names = split(properties, ",").into_iter().map(|name| spell(name).replace(['"', '\''], ""));
                let names = names.map(|name| name.to_ascii_lowercase()).collect();
                let kind = match (&*set.text, &*own.name) {
                    ("user", "condition") => TraitKind::Condition(operand(properties)?),
                    (set, name) => TraitKind::named(set, c_word(name), names)
                        .ok_or_else(|| unsupported(own.span, format_args!("the trait `{name}`")))?,
                };
                traits.push(Trait { kind, score });
            }
        }
        if traits.is_empty() { Err(broken()) } else { Ok(traits) }
    }

    /// The directives that name another procedure for `callee`, each with its statement and that name.
    pub fn variants_for(&self, callee: &Callee) -> Vec<(usize, Directive, Token)> {
        let offer = |&place: &usize| {
            let directive = Directive::of(&self.program.statements[place])?.ok()?;
            let (scope, argument) = (self.program.scope_of[place], directive.argument.as_deref().unwrap_or_default());
            let (base, variant) = match (directive.clause(Tag::DeviceName), argument) {
                (Some(bind), _) => (argument.first(), bind.tokens().first()?.clone()),
                (None, [base, _, variant]) => (Some(base), variant.clone()),
                (None, _) => (None, argument.first()?.clone()),
            };
            let base = base.map_or(Callee::Known(scope), |base| self.callee_named(scope, base, place));
            self.is_same_callee(&base, callee).then_some((place, directive, variant))
        };
        self.program.variants.iter().filter_map(offer).collect()
    }

    /// What device code calls where the statement `at` names `callee`.
    pub fn variant_of(&self, callee: &Callee, at: usize) -> Result<Callee> {
        let mut offers = Vec::new();
        for &(place, ref directive, ref variant) in &self.variants_for(callee) {
            let scope = self.program.scope_of[place];
            if directive.model == Model::OpenAcc {
                return self.bound_to(scope, variant, place);
            }
            if let Some(other) = directive.clauses.iter().find(|clause| clause.head.tag != Tag::Match) {
                return Err(unsupported(other.span, format_args!("the clause `{}`", other.name)));
            }
            let selector = directive.clause(Tag::Match).map_or(&[][..], |clause| clause.tokens());
            offers.push((
                self.selector_traits(scope, selector, directive.span)?,
                self.callee_named(scope, variant, place),
            ));
        }
        let chosen = if offers.is_empty() { None } else { best(&self.context(at, true)?, &offers)? };
        Ok(chosen.unwrap_or_else(|| callee.clone()))
    }

    fn callee_named(&self, scope: ScopeId, name: &Token, directive: usize) -> Callee {
        let known = self.procedure_named(scope, &name.text).or(self.program.externals.get(&name.text).copied());
        let is_own = self.program[scope].name.as_ref().is_some_and(|own| own.text == name.text);
        known.or(is_own.then_some(scope)).map_or(Callee::External(name.text.clone(), Some(directive)), Callee::Known)
    }

    /// A string is the name that `bind(c)` gives, or that of an external procedure.
    fn bound_to(&self, scope: ScopeId, name: &Token, directive: usize) -> Result<Callee> {
        if name.kind == TokenKind::Name {
            return Ok(self.callee_named(scope, name, directive));
        }
        let text = name.text.trim_matches(['"', '\'']);
        let bound = self.program.scopes.iter().position(|own| own.binding.as_deref() == Some(text)).map(ScopeId);
        let found = bound.or(self.program.externals.get(text.strip_suffix('_').unwrap_or(text)).copied());
        found.map(Callee::Known).ok_or_else(|| {
            unsupported(name.span, "a name that no procedure or interface in this file has")
                .help("declare an interface with `bind(c)` and `!$acc routine` for it")
        })
    }

    /// An external procedure is the same one under all its interfaces.
    fn is_same_callee(&self, left: &Callee, right: &Callee) -> bool {
        let external = |callee: &Callee| match callee {
            Callee::External(name, _) => Some(name.clone()),
            Callee::Held(..) | Callee::Bound(_) => None,
            &Callee::Known(procedure) => {
                let unit = &self.program[procedure];
                let is_outermost = unit.parent.is_some_and(|parent| self.program[parent].kind == ScopeKind::File);
                let is_external = is_outermost || (unit.kind == ScopeKind::Interface && !unit.is_separate);
                unit.name.as_ref().filter(|_| is_external).map(|name| name.text.clone())
            }
        };
        left == right || external(left).is_some_and(|name| external(right) == Some(name))
    }

    /// The nearest mapper, or reduction, of this name for the type.
    pub fn user_definition(&self, scope: ScopeId, name: &str, ty: Ty, is_mapper: bool) -> Option<&UserDefinition> {
        self.program.user_definitions_in(scope).into_iter().find(|definition| {
            &*definition.name == name
                && matches!(definition.kind, UserDefinitionKind::Mapper) == is_mapper
                && self.type_of(self.program[definition.procedure].dummies[0]) == Ok(ty)
        })
    }
}

fn best<T: Clone>(context: &Context, offers: &[(Vec<Trait<Operand>>, T)]) -> Result<Option<T>> {
    let candidates = offers.iter().map(|(selector, offer)| (&selector[..], offer.clone()));
    context
        .best(candidates, |(value, _)| value)
        .map_err(|Undecided((_, span))| unsupported(span, "a choice by a condition that is not a constant"))
}
