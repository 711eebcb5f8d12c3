//! The main loop, which expands the open files and stores the unit's tokens and pragmas.

use super::attribute::{self, Attribute};
use super::host::HostMacros;
use super::lexer::Lexeme;
use super::reader::Reader;
use super::record::{Expansion, Portability};
use super::substitute::escape;
use super::token::{Token, TokenKind, TokenRange, spell};
use super::unit::{Pragma, Unit};
use crate::diagnostic::Diagnostic;
use crate::limits::{TOKENS, weight};
use crate::source::Span;

/// How many words name the pragma, if macros are expanded in the rest.
fn expanded_after(words: &[Lexeme]) -> Option<usize> {
    match (&*words.first()?.text, words.get(1).map(|word| &*word.text)) {
        ("omp" | "ompx" | "acc" | "unroll", _) => Some(1),
        ("GCC", Some("unroll")) | ("clang", Some("loop")) => Some(2),
        _ => None,
    }
}

impl<'a> Reader<'a> {
    pub fn finish(mut self) -> (Unit, HostMacros<'a>, Vec<Diagnostic>) {
        while !self.frames.is_empty() {
            self.scan();
            self.leave_file();
        }
        let mut unit = self.unit;
        if self.stopped {
            // What was read is of no use, and may be large.
            (unit.tokens, unit.pragmas, unit.expansions, self.pragma_words, self.word_expansions) = Default::default();
        }
        let length = unit.sources.file(Unit::MAIN_FILE).text.len() as u32;
        let span = Span { file: Unit::MAIN_FILE, start: length, end: length };
        unit.end = unit.tokens.len();
        unit.tokens.push(Token { kind: TokenKind::End, text: "".into(), span, expansion: None, space_before: true });

        let offset = unit.tokens.len();
        let shift = |range: &mut TokenRange| *range = TokenRange::new(range.start + offset, range.end + offset);
        unit.pragmas.iter_mut().for_each(|pragma| shift(&mut pragma.words));
        self.word_expansions.iter().for_each(|&index| shift(&mut unit.expansions[index].tokens));
        unit.tokens.append(&mut self.pragma_words);
        self.diagnostics.extend(attribute::unread_attributes(&unit));
        (unit, self.host, self.diagnostics)
    }

    /// Expands and stores tokens up to the end of the file, or of the pragma's line.
    fn scan(&mut self) {
        loop {
            self.end_finished_macros();
            if self.pending.is_empty() {
                self.close_call();
            }
            let Some(lexeme) = self.next() else { break };
            let attribute = (self.pragma_input.is_none() && lexeme.is("[")).then(|| self.attribute_ahead()).flatten();
            let opens = self.call.is_none() && (lexeme.is_name() || attribute.is_some());
            if opens {
                let tokens = TokenRange::new(self.output().len(), 0);
                let portability = Portability::Anywhere;
                self.call = Some(Expansion { span: lexeme.span, tokens, macros: Vec::new(), portability });
                self.expanded.start_call();
            }
            if let Some(attribute) = attribute {
                self.store_attribute(lexeme, attribute);
                continue;
            }
            match self.expand(lexeme) {
                None => {}
                Some(lexeme) if self.pragma_input.is_none() && lexeme.is("_Pragma") => {
                    if let Some((place, words)) = self.pragma_operator(lexeme) {
                        self.store_spliced(place, Some(words));
                    }
                }
                Some(lexeme) => {
                    self.call.take_if(|_| opens);
                    self.store(lexeme);
                }
            }
        }
        self.close_call();
    }

    fn output(&mut self) -> &mut Vec<Token> {
        if self.pragma_input.is_some() { &mut self.pragma_words } else { &mut self.unit.tokens }
    }

    fn close_call(&mut self) {
        let Some(mut call) = self.call.take() else { return };
        call.tokens.end = self.output().len();
        call.macros.sort_unstable();
        call.macros.dedup();
        if self.pragma_input.is_some() {
            self.word_expansions.push(self.unit.expansions.len());
        }
        self.unit.expansions.push(call);
    }

    fn store(&mut self, lexeme: Lexeme) {
        if let TokenKind::Pragma(index) = lexeme.kind {
            self.store_spliced(lexeme, Some(self.pragma_lines[index as usize].clone()));
        } else if self.pragma_input.is_some() {
            let token = self.token(lexeme);
            self.pragma_words.push(token);
        } else {
            self.store_spliced(lexeme, None);
        }
    }

    pub fn token(&mut self, lexeme: Lexeme) -> Token {
        self.stored_tokens += weight(&lexeme.text);
        if self.stored_tokens >= TOKENS {
            self.stop(lexeme.span, format!("with its macros expanded, the source reaches {TOKENS} tokens here"));
        }
        let expansion = self.call.as_ref().map(|_| self.unit.expansions.len() as u32);
        Token { kind: lexeme.kind, text: lexeme.text, span: lexeme.span, expansion, space_before: lexeme.space_before }
    }

    fn store_attribute(&mut self, first: Lexeme, attribute: Attribute) {
        let span = (0..attribute.rest).filter_map(|_| self.next()).fold(first.span, |all, next| all.join(next.span));
        self.limit_portability(Portability::Nowhere);
        for words in attribute.directives {
            self.store_spliced(Lexeme { span, space_before: true, ..first.clone() }, Some(words));
        }
    }

    pub fn store_pragma(&mut self, place: &Lexeme, mut words: Vec<Lexeme>) {
        let start = self.pragma_words.len();
        let mut operands = words.split_off(expanded_after(&words).unwrap_or(words.len()));
        if self.call.is_some() {
            words.extend(self.expand_all(&std::mem::take(&mut operands)));
        }
        for word in words {
            let token = self.token(word);
            self.pragma_words.push(token);
        }
        if !operands.is_empty() {
            operands.reverse();
            self.pragma_input = Some(operands);
            self.scan();
            self.pragma_input = None;
        }
        let content = spell(self.pragma_words[start..].iter().map(|word| (&*word.text, word.space_before)));
        let kind = TokenKind::Pragma(self.unit.pragmas.len() as u32);
        let token = self.token(place.replaced_by(kind, &format!("_Pragma(\"{}\")", escape(&content))));
        let words = TokenRange::new(start, self.pragma_words.len());
        self.unit.pragmas.push(Pragma { token: self.unit.tokens.len(), words });
        self.unit.tokens.push(token);
    }
}
