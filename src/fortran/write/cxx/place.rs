//! Where variables and their parts are in memory, and how their elements are spelt.

use super::code::Text;
use super::index::Index;
use crate::fortran::error::{Result, invalid};
use crate::fortran::read::SymbolId;
use crate::fortran::resolve::Resolver;

#[derive(Clone, PartialEq)]
pub struct Dim {
    pub lower: Index,
    pub extent: Index,
}

impl Dim {
    /// With a lower bound of 1.
    pub fn of(extent: Index) -> Self {
        Self { lower: 1.into(), extent }
    }
}

#[derive(Clone, Default, PartialEq)]
pub enum Style {
    /// `a[j][i]`, contiguous.
    #[default]
    Nested,
    /// `a(i, j)`, with its own bounds: an array that a region captures.
    Captured { is_contiguous: bool },
    /// `a(i, j)` from 1, with any strides: a procedure's dummy.
    Section,
    /// `a[i + n * j]`
    Flat,
    /// Through the gfortran descriptor that the text names.
    Described { is_pointer: bool },
}

/// A scalar or an array in memory.
#[derive(Clone, Default)]
pub struct Place {
    pub text: String,
    pub dims: Vec<Dim>,
    pub style: Style,
    /// Whether it is allocated, associated or present, if that can be false.
    pub exists: Option<String>,
    /// It must not be bound to a reference that could change it.
    pub is_fixed: bool,
    /// The descriptor or the C++ pointer of an allocatable or a pointer, if device code can reach it.
    pub handle: Option<String>,
    /// For a string whose length is not a constant. The text is then a pointer to its characters.
    pub length: Option<Index>,
    /// For a `class` object, the tag of its dynamic type.
    pub dynamic_type: Option<String>,
}

impl Place {
    pub fn scalar(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    pub fn array(text: impl Into<String>, dims: Vec<Dim>, style: Style) -> Self {
        Self { text: text.into(), dims, style, ..Self::default() }
    }

    pub fn fixed(self) -> Self {
        Self { is_fixed: true, ..self }
    }

    pub fn extents(&self) -> Vec<Index> {
        self.dims.iter().map(|dim| dim.extent.clone()).collect()
    }

    /// The C++ pointer in its handle.
    pub fn data(&self) -> String {
        format!("{}{}", self.handle.as_deref().unwrap_or_default(), if self.dims.is_empty() { "" } else { ".data" })
    }

    /// The statement that gives its handle another value.
    pub fn pointed_to(&self, target: &str) -> String {
        format!("{} = {target};", self.handle.as_deref().unwrap_or_default())
    }

    pub fn is_contiguous(&self) -> bool {
        !matches!(
            self.style,
            Style::Section | Style::Captured { is_contiguous: false } | Style::Described { is_pointer: true }
        )
    }

    /// What the C++ calls the first element along a dimension.
    pub fn first_subscript(&self, dimension: usize) -> Index {
        match self.style {
            Style::Captured { .. } => self.dims[dimension].lower.clone(),
            Style::Section => 1.into(),
            _ => 0.into(),
        }
    }

    /// `offsets` count from zero.
    pub fn element(&self, offsets: &[Index]) -> Text {
        let text = &self.text;
        Text::primary(match self.style {
            _ if self.dims.is_empty() => text.clone(),
            Style::Nested => offsets.iter().rev().fold(text.clone(), |text, offset| format!("{text}[{offset}]")),
            Style::Captured { .. } | Style::Section => {
                let subscripts = offsets.iter().enumerate().map(|(at, offset)| offset.plus(&self.first_subscript(at)));
                format!("{text}({})", subscripts.map(|subscript| subscript.to_string()).collect::<Vec<_>>().join(", "))
            }
            Style::Flat => format!("{text}[{}]", Index::linear(offsets, &self.extents())),
            Style::Described { is_pointer } => {
                let stride = |at: usize| match at {
                    0 if !is_pointer => 1.into(),
                    _ => Index::named(format!("{text}.dim[{at}].stride"), true),
                };
                let position = offsets
                    .iter()
                    .enumerate()
                    .fold(Index::default(), |sum, (at, offset)| sum.plus(&stride(at).times(offset)));
                match is_pointer {
                    true => format!("fortran::spanned({text}.data, {text}.span, {position})[0]"),
                    false => format!("{text}.data[{position}]"),
                }
            }
        })
    }
}

pub fn origin(rank: usize) -> Vec<Index> {
    vec![Index::default(); rank]
}

pub fn fixed_dims(resolver: &Resolver, id: SymbolId) -> Result<Vec<Dim>> {
    let shape = resolver.constant_shape(id);
    let shape =
        shape.ok_or_else(|| invalid(resolver.program[id].name.span, "cannot work out the shape of this array"))?;
    Ok(shape.into_iter().map(|(lower, extent)| Dim { lower: lower.into(), extent: extent.into() }).collect())
}

/// Those of an array that can be declared as a C++ array.
pub fn nonempty_dims(resolver: &Resolver, id: SymbolId) -> Option<Vec<Dim>> {
    fixed_dims(resolver, id).ok().filter(|dims| dims.iter().all(|dim| dim.extent != 0.into()))
}
