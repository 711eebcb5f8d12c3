//! Fortran's types and literals in C++. A derived type is mirrored as gfortran lays it out.

use std::collections::{BTreeSet, HashMap};

use super::code::{Namer, Precedence, Text, capitalised, plain};
use super::place::{Dim, fixed_dims};
use crate::fortran::error::{Result, unsupported};
use crate::fortran::read::{Class, Program, RecordId, SymbolId};
use crate::fortran::resolve::{Resolver, Scalar, Ty};
use crate::source::Span;

pub struct Types<'p> {
    resolver: &'p Resolver<'p>,
    program: &'p Program,
    /// The definitions, each after those that it needs.
    pub text: String,
    /// For types and their mappers.
    pub names: Namer,
    records: HashMap<RecordId, String>,
    defined: BTreeSet<RecordId>,
    /// The descriptors and strings that have been defined, and the types that have been declared.
    helpers: BTreeSet<String>,
}

fn number_type(class: Class, kind: u8) -> Option<&'static str> {
    Some(match (class, kind) {
        (Class::Integer | Class::Logical, 1) => "signed char",
        (Class::Integer | Class::Logical, 2) => "short",
        (Class::Integer | Class::Logical, 4) => "int",
        (Class::Integer | Class::Logical, 8) => "long",
        (Class::Real, 4) => "float",
        (Class::Real, 8) => "double",
        (Class::Complex, 4) => "fortran::complex4",
        (Class::Complex, 8) => "fortran::complex8",
        _ => return None,
    })
}

impl<'p> Types<'p> {
    pub fn new(resolver: &'p Resolver<'p>) -> Self {
        let (text, names, records, defined, helpers) = Default::default();
        Self { resolver, program: resolver.program, text, names, records, defined, helpers }
    }

    /// A complete type.
    pub fn spell(&mut self, ty: Ty, span: Span) -> Result<String> {
        match ty {
            Ty::Number(class, kind) => number_type(class, kind)
                .map(Into::into)
                .ok_or_else(|| unsupported(span, format_args!("a number of kind {kind}"))),
            Ty::Record(record) => self.define(record, span),
            Ty::Character(Some(length @ 1..)) => {
                let name = format!("Character_{length}");
                if self.helpers.insert(name.clone()) {
                    self.text += &format!("struct {name} {{ char text[{length}]; }};\n\n");
                }
                Ok(name)
            }
            Ty::Character(_) => Err(unsupported(span, "this use of a string whose length is zero or not a constant")),
            Ty::Opaque => Err(unsupported(span, "a procedure or an object of unknown type")),
        }
    }

    /// The name is the same in every file, since templates are instantiated with it.
    fn record_name(&mut self, record: RecordId) -> String {
        if let Some(known) = self.records.get(&record) {
            return known.clone();
        }
        let found = &self.program[record];
        let name =
            self.names.fresh(&format!("{}_of_{}", capitalised(&found.name.text), self.program.unit_name(found.scope)));
        self.records.insert(record, name.clone());
        name
    }

    /// A type that need not be complete.
    fn declare(&mut self, record: RecordId) -> String {
        let name = self.record_name(record);
        if !self.defined.contains(&record) && self.helpers.insert(name.clone()) {
            self.text += &format!("struct {name};\n");
        }
        name
    }

    fn define(&mut self, record: RecordId, span: Span) -> Result<String> {
        let name = self.record_name(record);
        if self.defined.contains(&record) {
            return Ok(name);
        }
        let (bytes, _) = self.resolver.layout(Ty::Record(record), span)?;
        let mut members = String::new();
        for &component in self.resolver.components(record)? {
            members += &format!("  {};\n", self.member(component)?);
        }
        let lengths = self.resolver.deferred_lengths(record);
        if lengths > 0 {
            members += &format!("  long Lengths[{lengths}];\n");
        }
        if bytes == 0 {
            members += "  char Nothing[0];\n";
        }
        self.text += &format!(
            "struct {name} {{\n{members}}};\nstatic_assert(sizeof({name}) == {bytes}, \"as in gfortran\");\n\n"
        );
        self.defined.insert(record);
        Ok(name)
    }

    /// A component that device code cannot use only keeps its place.
    fn member(&mut self, id: SymbolId) -> Result<String> {
        let (symbol, ty) = (&self.program[id], self.resolver.type_of(id));
        let name = plain(&symbol.name.text);
        let is_usable = match ty {
            Ok(Ty::Number(class, kind)) => number_type(class, kind).is_some(),
            Ok(Ty::Character(length)) => length > Some(0),
            Ok(Ty::Record(_)) => !symbol.is_polymorphic() || symbol.dimensions.is_empty(),
            _ => false,
        };
        if !is_usable {
            let (bytes, alignment) = self.resolver.storage(id)?;
            let unit = number_type(Class::Integer, alignment as u8).unwrap_or("__int128");
            return Ok(format!("{unit} {name}[{}]", bytes / alignment));
        }
        let declaration = self.declaration(id, &name)?;
        Ok(if symbol.is_polymorphic() { format!("{declaration}, *Vtable_{name}") } else { declaration })
    }

    /// Declares the storage of a component or a global.
    pub fn declaration(&mut self, id: SymbolId, name: &str) -> Result<String> {
        let (symbol, ty) = (&self.program[id], self.resolver.type_of(id)?);
        let element = match ty {
            Ty::Record(record) if symbol.is_indirect() => self.declare(record),
            _ => self.spell(ty, symbol.name.span)?,
        };
        Ok(match (symbol.is_indirect(), symbol.dimensions.len()) {
            (true, 0) => format!("{element} *{name}"),
            (true, rank) => format!("{} {name}", self.descriptor(&element, rank)),
            (false, _) => format!("{element} {name}{}", brackets(&fixed_dims(self.resolver, id)?)),
        })
    }

    /// The address of a thunk, whatever its parameters.
    pub fn procedure(&mut self) -> String {
        if self.helpers.insert("Procedure".into()) {
            self.text += "typedef void (*Procedure)();\n\n";
        }
        "Procedure".into()
    }

    /// A plain structure rather than a template, so that the plan sees which accesses follow a pointer.
    pub fn descriptor(&mut self, element: &str, rank: usize) -> String {
        let name = format!("Descriptor_{}_{rank}d", element.trim_start_matches("fortran::").replace(' ', "_"));
        if self.helpers.insert(name.clone()) {
            self.text += &format!(
                "struct {name} {{\n  {element} *data;\n  long offset, type[2], span;\n  fortran::Dimension dim[{rank}];\n}};\n\n"
            );
        }
        name
    }
}

/// The lengths of a C++ array with these constant dimensions.
pub fn brackets(dims: &[Dim]) -> String {
    dims.iter().rev().map(|dim| format!("[{}]", dim.extent)).collect()
}

/// What stands before the name of a reference to a scalar.
pub fn reference(ty: &str, is_aliased: bool) -> String {
    if is_aliased { format!("fortran::Aliased<{ty}> &") } else { format!("{ty} &") }
}

/// A constant of type `ty`.
pub fn literal(scalar: Scalar, ty: Ty) -> Text {
    let real = |value: f64| if ty.kind() == 4 { format!("{:?}f", value as f32) } else { format!("{value:?}") };
    let text = match scalar {
        Scalar::Logical(value) => value.to_string(),
        Scalar::Integer(value) if value == i64::MIN.into() => format!("({}L - 1)", value + 1),
        Scalar::Integer(value) if value == i32::MIN.into() && ty.kind() == 4 => format!("({} - 1)", value + 1),
        Scalar::Integer(value) => format!("{value}{}", if ty.kind() == 8 { "L" } else { "" }),
        Scalar::Real(value) => real(value),
        Scalar::Complex(re, im) => Text::library("cmplx", &[real(re), real(im)]).text,
    };
    let binds = if text.starts_with('-') { Precedence::Prefix } else { Precedence::Postfix };
    Text::new(text, binds)
}
