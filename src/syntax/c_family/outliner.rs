//! Finds the bodies of functions and namespaces in a piece of text, with tree-sitter.

use tree_sitter::{Node, Parser};

use crate::preprocess::TokenId;
use crate::source::Language;

pub struct Outliner {
    parser: Parser,
}

/// The text that the parser sees, and the token at each offset of it.
#[derive(Default)]
pub struct Buffer {
    pub text: String,
    pub starts: Vec<(usize, TokenId)>,
}

impl Buffer {
    fn token_at(&self, offset: usize) -> Option<TokenId> {
        Some(self.starts[self.starts.partition_point(|&(start, _)| start <= offset).checked_sub(1)?].1)
    }
}

impl Outliner {
    pub fn new(language: Language) -> Self {
        let grammar = match language {
            Language::C => tree_sitter_c::LANGUAGE,
            Language::Cxx | Language::Fortran => tree_sitter_cpp::LANGUAGE,
        };
        let mut parser = Parser::new();
        parser.set_language(&grammar.into()).expect("the grammars match the tree-sitter version");
        Self { parser }
    }

    /// The opening brace of each function definition and each namespace, or `None` if the text does not parse.
    pub fn blocks(&mut self, buffer: &Buffer, in_class: bool) -> Option<Vec<(TokenId, bool)>> {
        let (prefix, suffix) = if in_class { ("struct _ { ", " };") } else { ("", "") };
        let tree = self.parser.parse(format!("{prefix}{}{suffix}", buffer.text), None)?;
        if tree.root_node().has_error() {
            return None;
        }
        let mut blocks = Vec::new();
        let mut pending = vec![tree.root_node()];
        while let Some(node) = pending.pop() {
            let is_function = node.kind() == "function_definition";
            let is_block = is_function || matches!(node.kind(), "namespace_definition" | "linkage_specification");
            let has_braces = |body: &Node| matches!(body.kind(), "compound_statement" | "declaration_list");
            let tried = node.children(&mut node.walk()).find(|child| child.kind() == "try_statement");
            match tried.unwrap_or(node).child_by_field_name("body").filter(|body| is_block && has_braces(body)) {
                Some(body) => blocks.push((buffer.token_at(body.start_byte() - prefix.len())?, is_function)),
                None => pending.extend(node.children(&mut node.walk())),
            }
        }
        blocks.sort_unstable();
        Some(blocks)
    }
}
