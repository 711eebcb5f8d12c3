//! The C++ of one Fortran file, to which the writers of its functions add.

use std::collections::HashMap;
use std::rc::Rc;

use super::cxx::{Code, Layout, Namer, Types};
use crate::diagnostic::Diagnostic;
use crate::fortran::error::Result;
use crate::fortran::facts::{Analysis, Signature};
use crate::fortran::read::{Program, RecordId, ScopeId};
use crate::fortran::resolve::{Callee, Resolver, Value};
use crate::source::{Presumed, SourceMap, quote};

/// Declares a callee, and writes it first if this file defines it. It is given the call and the call's statement.
pub type DeclareCallee = fn(&mut File, &Callee, &Value, usize) -> Result<Rc<Signature>>;

pub struct File<'p> {
    pub resolver: &'p Resolver<'p>,
    pub program: &'p Program,
    pub sources: &'p SourceMap,
    pub analysis: Analysis<'p>,
    /// The call graph is the one thing that leads from an expression back to the writer of procedures.
    pub declare_callee: DeclareCallee,
    pub names: Namer,
    pub types: Types<'p>,
    pub mappers: HashMap<MapperKey, String>,
    /// What has been declared at file scope, by its name or its value.
    pub declared: HashMap<String, String>,
    /// The procedures that have been declared, by their symbols.
    pub signatures: HashMap<String, Rc<Signature>>,
    /// The procedure that each launcher comes from.
    pub procedures: HashMap<String, String>,
    pub declarations: Code,
    definitions: Code,
    pub diagnostics: Vec<Diagnostic>,
    /// Its code reaches one piece of memory as different types.
    pub puns_types: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub enum MapperKey {
    Declared(ScopeId),
    /// A type, with the mappers that are visible for its components.
    Implied(RecordId, Vec<ScopeId>),
}

impl<'p> File<'p> {
    pub fn new(resolver: &'p Resolver<'p>, sources: &'p SourceMap, declare_callee: DeclareCallee) -> Self {
        let (program, analysis, types) = (resolver.program, Analysis::new(resolver), Types::new(resolver));
        let (names, mappers, declared, signatures, declarations, definitions, diagnostics) = Default::default();
        Self {
            resolver,
            program,
            sources,
            analysis,
            declare_callee,
            names,
            types,
            mappers,
            declared,
            signatures,
            procedures: HashMap::new(),
            declarations,
            definitions,
            diagnostics,
            puns_types: false,
        }
    }

    /// Adds a device procedure: the lines of `head`, the body, and the lines of `tail`.
    pub fn define(&mut self, head: &[String], body: Code, tail: &[&str], at: usize) {
        self.definitions.push("", at);
        head.iter().for_each(|line| self.definitions.push(line, at));
        self.definitions.append(body);
        tail.iter().for_each(|&line| self.definitions.push(line, at));
    }

    /// Adds a function that only the host runs. `head` ends with its opening brace.
    pub fn define_on_host(&mut self, head: &[String], body: Code, at: usize) {
        let mut code = Code::default();
        head.iter().for_each(|line| code.push(line, at));
        self.definitions.push("", at);
        self.definitions.append(code.unnumbered());
        self.definitions.append(body);
        self.definitions.push("}", at);
    }

    /// The text, and the statement that each of its lines comes from. `None` if nothing has been written.
    pub fn finish(&mut self) -> Option<(String, Vec<usize>)> {
        let mut code = std::mem::take(&mut self.declarations).unnumbered();
        code.append(std::mem::take(&mut self.definitions));
        if code.len() == 0 {
            return None;
        }
        let opening = format!("#include <offramp_fortran.h>\n\n{}", self.types.text);
        let mut layout = Layout::new(&self.program.statements, self.sources, &opening);
        layout.add(code);
        layout.leave_unnumbered(0);
        Some((layout.text, layout.origins))
    }

    /// The statements that end the program as a failed kernel. Device code cannot end it quietly.
    pub fn stop(&self, text: &str, at: usize) -> [String; 2] {
        let Presumed { file, line } = self.position(at);
        [format!("printf(\"%s:{line}: %s\\n\", {file}, {});", quote(text)), "abort();".into()]
    }

    /// The address of one of gfortran's symbols as a number, which is zero if the program does not export it.
    pub fn host_address(&mut self, symbol: &str, at: usize) -> String {
        let declaration = format!("extern \"C\" __attribute__((weak)) char {symbol}[];");
        if self.declared.insert(declaration.clone(), symbol.into()).is_none() {
            self.declarations.push(declaration, at);
        }
        format!("(long){symbol}")
    }

    pub fn position(&self, at: usize) -> Presumed {
        let span = self.program.statements[at].span();
        self.sources.file(span.file).presumed(span.start)
    }
}
