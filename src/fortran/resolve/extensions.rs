//! What the vendors' compilers take and gfortran does not, in code that was written for a GPU and so only they have seen.

use super::constant::Scalar;
use super::resolver::Resolver;
use super::value::{Value, ValueKind};
use crate::diagnostic::{Diagnostic, Rule};
use crate::directive::Model;
use crate::fortran::prescan::{Statement, Token, TokenKind};
use crate::fortran::read::{Attribute, Class, Cursor, Program, ScopeId, parse, starts_with_target};

/// Gives each such statement of a file that offloads the standard's spelling. Returns those statements and the warnings.
pub fn standardise(program: &mut Program) -> (Vec<usize>, Vec<Diagnostic>) {
    let offloads = |statement: &Statement| {
        statement.model.is_some_and(|model| model == Model::OpenAcc || starts_with_target(&statement.tokens))
    };
    let (own, resolver, mut warnings) =
        (&program.statements[..program.own_statements], Resolver::new(program), Vec::new());
    let mut changed = Vec::new();
    let is_for_gpus = own.iter().any(offloads);
    for (at, statement) in own.iter().enumerate().filter(|_| is_for_gpus) {
        let (mut tokens, known) = (statement.tokens.to_vec(), warnings.len());
        for position in (0..tokens.len()).rev().filter(|_| offloads(statement) || statement.model.is_none()) {
            warnings.extend(resolver.allocated_pointer(program.scope_of[at], &mut tokens, position));
            warnings.extend(resolver.compared_logical(program.scope_of[at], &mut tokens, position));
        }
        changed.extend((warnings.len() > known).then_some((at, tokens)));
    }
    let mut statements = Vec::new();
    for (at, tokens) in changed {
        program.statements[at].tokens = tokens.into();
        statements.push(at);
    }
    (statements, warnings)
}

impl Resolver<'_> {
    /// `allocated(object%pointer)`, as written among the tests of an object's allocatable components.
    fn allocated_pointer(&self, scope: ScopeId, tokens: &mut [Token], at: usize) -> Option<Diagnostic> {
        let name = Some(&tokens[at])
            .filter(|name| &*name.text == "allocated" && self.program.lookup(scope, "allocated").is_none())?;
        let written =
            parse(Cursor::new(&tokens[at + 1..]).group()?, name.span).ok().filter(|own| own.name().is_none())?;
        let argument = self.value(scope, &written).ok()?;
        (self.symbol_has(&argument, Attribute::Pointer) && (at == 0 || &*tokens[at - 1].text != "%")).then_some(())?;
        let warning = Diagnostic::new(Rule::NonstandardDirective, name.span, "`allocated` is not for a pointer");
        tokens[at] = name.with_name("associated");
        Some(warning.help("write `associated`"))
    }

    /// `designator == .true.`, with the operator at `at`.
    fn compared_logical(&self, scope: ScopeId, tokens: &mut Vec<Token>, at: usize) -> Option<Diagnostic> {
        let wanted = [("==", ".eqv."), ("/=", ".neqv.")].into_iter().find(|(own, _)| **own == *tokens[at].text)?.1;
        let span = tokens.get(at + 1).filter(|right| matches!(&*right.text, ".true." | ".false."))?.span;
        let truth = Value::new(ValueKind::Literal(Scalar::Logical(true)), self.default_type(Class::Logical), 0, span);
        let operator = format!("operator({})", tokens[at].text);
        self.defined_operation(scope, &operator, &[truth.clone(), truth], span).ok()?.is_none().then_some(())?;
        let is_operand = |&start: &usize| {
            let left = parse(&tokens[start..at], span).and_then(|left| self.value(scope, &left));
            tokens[start].kind == TokenKind::Name
                && &*tokens[start - 1].text != "%"
                && left.is_ok_and(|left| left.ty.class() == Some(Class::Logical))
        };
        let start = (1..at).rev().find(is_operand)?;
        let word = |text: &str| Token { kind: TokenKind::Operator, ..tokens[at].with_name(text) };
        let ([open, operator, close], warning) = (
            ["(", wanted, ")"].map(word),
            Diagnostic::new(Rule::NonstandardDirective, tokens[at].span, "this operator is not for logical values"),
        );
        tokens[at] = operator;
        tokens.insert(at + 2, close);
        tokens.insert(start, open);
        Some(warning.help(format!("write `{wanted}`")))
    }
}
