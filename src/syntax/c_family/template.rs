//! The heads of templates: their parameters and constraints.

use super::reader::Reader;
use crate::preprocess::{TokenId, TokenKind, TokenRange};
use crate::syntax::{ScopeKind, SymbolKind, TemplateParameter, TemplateParameterKind, Type};

impl Reader<'_> {
    /// `template` `<` parameters `>` item
    pub(super) fn template(&mut self, body: Option<TokenId>) -> Option<()> {
        self.expect("template")?;
        let scope = self.new_scope(ScopeKind::Template(Vec::new()));
        self.in_scope(scope, |reader| {
            reader.template_head()?;
            if reader.eat("concept") {
                reader.concepts.insert(reader.peek().into());
                reader.at = reader.end;
                return Some(());
            }
            reader.nested(|reader| reader.item(body))
        })
    }

    /// `<` parameters `>` (`requires` constraint)?, which it declares in the current scope.
    pub(super) fn template_head(&mut self) -> Option<()> {
        let mut start = self.at + 1;
        // Each is declared before the next is looked at, since `N < 3` in a default opens no angles.
        while self.word(start) != ">" {
            let default = self.past_template_part(start, &["=", ","])?;
            self.template_parameter(TokenRange::new(start, default));
            let stop = self.past_template_part(default, &[","])?;
            self.resolve_names_in(TokenRange::new(default, stop));
            start = stop + usize::from(self.word(stop) == ",");
            if self.word(stop) == ">>" {
                break;
            }
        }
        self.at = start + 1;
        if self.eat("requires") { self.skip_constraint() } else { Some(()) }
    }

    pub(super) fn skip_constraint(&mut self) -> Option<()> {
        loop {
            if self.eat("requires") {
                self.group("(");
                self.group("{")?;
            } else if self.group("(").is_none() && self.name()?.text.starts_with("__") {
                // The operands of a built-in trait.
                self.group("(");
            }
            if !["&&", "||", "and", "or"].iter().any(|word| self.eat(word)) {
                return Some(());
            }
        }
    }

    /// The first of `separators` outside brackets and angles, or the token that closes the head.
    fn past_template_part(&self, mut token: TokenId, separators: &[&str]) -> Option<TokenId> {
        let mut depth = 0;
        loop {
            match self.word(token) {
                "" | ";" => return None,
                "<" if !self.names_value(token - 1) => depth += 1,
                ">" if depth == 0 => return Some(token),
                ">>" if depth < 2 => return Some(token),
                word @ (">" | ">>") => depth -= word.len(),
                word if depth == 0 && separators.contains(&word) => return Some(token),
                _ => {}
            }
            token = self.after_group(token);
        }
    }

    /// Whether the head of a template parameter names a concept, and not a type.
    fn is_concept(&self, head: TokenRange) -> bool {
        const STANDARD: &str = "integral signed_integral unsigned_integral floating_point same_as derived_from \
            convertible_to invocable regular_invocable predicate copyable movable regular semiregular totally_ordered \
            copy_constructible default_initializable random_access_iterator contiguous_iterator range";
        let name = self.word(self.find(head.start, head.end, &["<"]).unwrap_or(head.end) - 1);
        self.concepts.contains(name) || STANDARD.split_whitespace().any(|known| known == name)
    }

    fn template_parameter(&mut self, range: TokenRange) {
        // The name of a pointer or a reference to a function stands in parentheses.
        let open = self.find(range.start, range.end, &["("]).filter(|&open| matches!(self.word(open + 1), "*" | "&"));
        let last = open.map_or(range.end - 1, |open| open + 2);
        let is_named = last > range.start && self.kind(last) == TokenKind::Identifier && self.word(last - 1) != "::";
        if !is_named || matches!(self.word(last), "class" | "typename" | "int" | "long" | "bool") {
            return;
        }
        let pack = self.word(last - 1) == "...";
        let head = TokenRange::new(range.start, last - usize::from(pack));
        let (kind, symbol_kind, ty) = match self.word(head.start) {
            "template" => (TemplateParameterKind::Template, SymbolKind::Type, None),
            "class" | "typename" if head.end == head.start + 1 => (TemplateParameterKind::Type, SymbolKind::Type, None),
            _ if open.is_some() => (TemplateParameterKind::Value, SymbolKind::TemplateValue, None),
            _ if self.is_concept(head) => (TemplateParameterKind::Type, SymbolKind::Type, None),
            _ => (TemplateParameterKind::Value, SymbolKind::TemplateValue, self.within(head, Self::type_name)),
        };
        let symbol = self.declare(self.scope, last, symbol_kind, ty.unwrap_or_else(Type::unknown));
        let name = self.program[symbol].name.clone();
        if kind == TemplateParameterKind::Template {
            self.template_names.insert(name.clone());
        }
        if let ScopeKind::Template(parameters) = &mut self.program.scopes[self.scope.0].kind {
            parameters.push(TemplateParameter { name, kind, pack, head });
        }
    }
}
