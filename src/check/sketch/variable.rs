//! Variables, and the integer expressions and bounds that are built from them.

use std::rc::Rc;

use crate::analysis::Polynomial;
use crate::source::Span;

/// A position in the sketch.
pub type NodeId = usize;
/// An integer expression.
pub type Formula = Polynomial<VariableId>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(pub(super) usize);

pub struct Variable {
    pub name: Rc<str>,
    pub span: Span,
    pub storage: Storage,
    pub form: Form,
    /// As declared, the slowest first.
    pub extents: Vec<Extent>,
    pub declared_at: Option<NodeId>,
    pub member: Option<Member>,
    /// A directive keeps a copy on the device for the whole run.
    pub is_resident: bool,
    pub is_constant: bool,
    pub is_real: bool,
    /// It has Fortran's `target` attribute.
    pub is_target: bool,
    pub is_associate_name: bool,
}

/// A pointer, or an integer, that is a part of another variable.
pub struct Member {
    pub owner: VariableId,
    /// The names that lead to it, with dots between. Empty for the rows of an array of pointers.
    pub path: Rc<str>,
    /// It stands for that part of every element.
    pub is_per_element: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Storage {
    Local,
    /// The procedure has its own copy of the argument.
    ByValue,
    ByReference,
    /// Static, a member of `this`, or another name for something else.
    Global,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Scalar,
    Array,
    /// An array whose size nobody knows: `extern int a[]`, `a(*)`.
    OpenArray,
    Allocatable,
    Pointer,
    Record,
    Unknown,
}

/// The first and the last index of one dimension, where they are known.
#[derive(Clone, Default, PartialEq)]
pub struct Extent {
    pub first: Option<Formula>,
    pub last: Option<Formula>,
}

impl VariableId {
    /// Stands for the result of `omp_get_default_device()`.
    pub const DEFAULT_DEVICE: Self = Self(0);

    pub fn formula(self) -> Formula {
        Formula::default().with_term(vec![self], 1)
    }
}

impl Variable {
    pub(super) fn new(name: Rc<str>, span: Span, storage: Storage, form: Form) -> Self {
        let (is_resident, is_constant, is_real, is_target, is_associate_name) = Default::default();
        let (extents, declared_at, member) = (Vec::new(), None, None);
        Self {
            name,
            span,
            storage,
            form,
            extents,
            declared_at,
            member,
            is_resident,
            is_constant,
            is_real,
            is_target,
            is_associate_name,
        }
    }

    pub fn is_per_element(&self) -> bool {
        self.member.as_ref().is_some_and(|member| member.is_per_element)
    }
}

impl Extent {
    pub fn counted(first: Option<Formula>, count: Option<Formula>) -> Self {
        let last =
            first.as_ref().zip(count).map(|(first, count)| first.plus(1, &count).plus(-1, &Formula::constant(1)));
        Self { first, last }
    }

    pub fn count(&self) -> Option<Formula> {
        Some(difference(&self.last, &self.first)?.plus(1, &Formula::constant(1)))
    }

    pub fn map(&self, change: impl Fn(&Formula) -> Option<Formula>) -> Self {
        Self { first: self.first.as_ref().and_then(&change), last: self.last.as_ref().and_then(&change) }
    }
}

pub fn atoms(formula: &Formula) -> impl Iterator<Item = VariableId> {
    formula.terms().flat_map(|(atoms, _)| atoms).copied()
}

/// Whether the formula is above zero once its variables, taken as sizes, are large.
pub fn is_positive(formula: &Formula) -> bool {
    let degree = formula.terms().map(|(atoms, _)| atoms.len()).max();
    degree.is_some() && formula.terms().all(|(atoms, value)| Some(atoms.len()) != degree || value > 0)
}

pub fn difference(left: &Option<Formula>, right: &Option<Formula>) -> Option<Formula> {
    Some(left.as_ref()?.plus(-1, right.as_ref()?))
}
