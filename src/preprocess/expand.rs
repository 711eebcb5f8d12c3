//! Finds macro calls, reads their arguments and rescans what they become.

use std::rc::Rc;

use super::lexer::Lexeme;
use super::lexer::lex;
use super::macros::Macro;
use super::reader::{Pending, Reader};
use super::record::{DependsOn, Portability};
use super::token::TokenKind;
use super::unit::Unit;
use super::{arithmetic, names};
use crate::limits::NESTING;
use crate::source::{Language, Span, path_text, quote};

impl Reader<'_> {
    pub fn next_expanded(&mut self) -> Option<Lexeme> {
        loop {
            let lexeme = self.next()?;
            if let Some(kept) = self.expand(lexeme) {
                return Some(kept);
            }
        }
    }

    /// Runs `read` on `lexemes` as if nothing followed them.
    pub fn isolated<T>(&mut self, lexemes: &[Lexeme], read: impl FnOnce(&mut Self) -> T) -> T {
        let base = self.pending.len();
        self.pending.push(Pending::Barrier);
        if let Some(first) = lexemes.first() {
            self.charge(first.span, lexemes);
            if self.depth == NESTING {
                self.stop(first.span, format!("macro calls nest more than {NESTING} deep"));
            }
        }
        self.pending.extend(lexemes.iter().rev().cloned().map(Pending::Lexeme));
        self.depth += 1;
        let result = read(self);
        self.depth -= 1;
        for unread in self.pending.drain(base..) {
            if let Pending::EndOf(definition) = unread {
                definition.active.set(false);
            }
        }
        result
    }

    pub fn expand_all(&mut self, lexemes: &[Lexeme]) -> Vec<Lexeme> {
        self.isolated(lexemes, |reader| std::iter::from_fn(|| reader.next_expanded()).collect())
    }

    /// Queues the expansion of the call that starts at `name`, or gives `name` back if none does.
    pub fn expand(&mut self, name: Lexeme) -> Option<Lexeme> {
        if !name.is_name() || name.painted {
            return Some(name);
        }
        let id = self.unit.macros.current(&name.text);
        if id.is_none() && names::is_builtin(&name.text) {
            let value = self.builtin(&name);
            self.pending.push(Pending::Lexeme(value));
            return None;
        }
        let definition = id.map(|id| self.unit.macros.get(id).clone());
        let definition = if self.condition.is_some() { self.lookup_in_condition(&name.text) } else { definition };
        let Some(definition) = definition.filter(|found| !found.active.get()) else { return Some(name) };
        if definition.takes_arguments() && !self.next_is("(") {
            return Some(name);
        }
        if let Some(call) = &mut self.call {
            call.macros.extend(id);
        }
        if names::is_toolchain_owned(&name.text) {
            self.limit_portability(Portability::Nowhere);
        }
        self.queue_call(&name, definition);
        None
    }

    fn queue_call(&mut self, name: &Lexeme, definition: Rc<Macro>) {
        let Some((arguments, span)) = self.arguments(name, &definition) else { return };
        let mut result = self.substitute(&definition, arguments, span, |reader, argument| reader.expand_all(argument));
        if let Some(first) = result.first_mut() {
            first.space_before = name.space_before;
        }
        definition.active.set(true);
        self.pending.push(Pending::EndOf(definition));
        self.pending.extend(result.into_iter().rev().map(Pending::Lexeme));
    }

    /// The arguments, and the span of the whole call. Variable arguments that are left out give no entry.
    fn arguments(&mut self, name: &Lexeme, definition: &Macro) -> Option<(Vec<Vec<Lexeme>>, Span)> {
        let Some(parameters) = &definition.parameters else { return Some((Vec::new(), name.span)) };
        self.next();
        let (mut arguments, mut current, mut depth) = (Vec::new(), Vec::new(), 0);
        let close = loop {
            let Some(lexeme) = self.next() else {
                self.error(name.span, format!("the call of the macro `{}` has no closing `)`", name.text));
                return None;
            };
            match &*lexeme.text {
                ")" if depth == 0 => break lexeme.span,
                "," if depth == 0 && !(definition.variadic && arguments.len() + 1 == parameters.len()) => {
                    arguments.push(std::mem::take(&mut current));
                    continue;
                }
                "(" => depth += 1,
                ")" => depth -= 1,
                _ => {}
            }
            current.push(lexeme);
        };
        let required = parameters.len() - usize::from(definition.variadic);
        if !(required == 0 && arguments.is_empty() && current.is_empty()) {
            arguments.push(current);
        }
        let span = name.span.join(close);
        if !(required..=parameters.len()).contains(&arguments.len()) {
            let at_least = if definition.variadic { "at least " } else { "" };
            let plural = if required == 1 { "" } else { "s" };
            let wanted = format!("{at_least}{required} argument{plural}");
            self.error(span, format!("the macro `{}` takes {wanted}, not {}", name.text, arguments.len()));
            return None;
        }
        Some((arguments, span))
    }

    /// The user's definition of `name`, or else the compiler's or a system header's.
    pub fn lookup_in_condition(&mut self, name: &Rc<str>) -> Option<Rc<Macro>> {
        let is_hidden = self.options.hidden_macros.contains(&&**name);
        let from_toolkit = names::is_toolkit(name) || names::is_toolchain_owned(name) || is_hidden;
        if from_toolkit {
            self.depend_on(DependsOn::Toolkit);
        } else if self.compiler_specific_macros.contains(name) {
            self.depend_on(DependsOn::Compiler);
        }
        if let Some(id) = self.unit.macros.current(name) {
            return Some(self.unit.macros.get(id).clone());
        }
        if self.options.device_macros.contains(&&**name) {
            let lexemes = lex(&format!("{name} 1"), self.options.language).lexemes;
            return Macro::parse(&lexemes[0], &lexemes[1..]).ok().map(Rc::new);
        }
        self.unit.macros.tested_undefined.insert(name.clone());
        let is_operator = &**name == "defined" || names::is_include_test(name);
        let is_keyword = self.options.language == Language::Cxx && arithmetic::is_cxx_keyword(name);
        if from_toolkit || is_operator || is_keyword {
            return None;
        }
        if name.starts_with('_') && !names::is_platform(name) {
            self.depend_on(DependsOn::Compiler);
        }
        self.host.definition(name)
    }

    fn builtin(&mut self, name: &Lexeme) -> Lexeme {
        let position = self.unit.sources.file(name.span.file).presumed(name.span.start);
        let in_place = matches!(&*name.text, "__LINE__" | "__FILE__" | "__FILE_NAME__");
        self.limit_portability(if in_place { Portability::InPlace } else { Portability::Nowhere });
        if !in_place {
            self.depend_on(DependsOn::Toolkit);
        }
        let number = |value: u32| name.replaced_by(TokenKind::Number, &value.to_string());
        match &*name.text {
            "__LINE__" => number(position.line),
            "__INCLUDE_LEVEL__" => number(self.frames.len() as u32 - 1),
            "__COUNTER__" => {
                self.counter += 1;
                number(self.counter - 1)
            }
            "__BASE_FILE__" => {
                name.replaced_by(TokenKind::String, &quote(&path_text(&self.unit.sources.file(Unit::MAIN_FILE).path)))
            }
            "__FILE_NAME__" => {
                let last = position.file[1..].rsplit('/').next().unwrap_or_default();
                name.replaced_by(TokenKind::String, &format!("\"{last}"))
            }
            _ => name.replaced_by(TokenKind::String, &position.file),
        }
    }
}
