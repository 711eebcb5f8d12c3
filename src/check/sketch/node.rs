//! The nodes of a sketch: control flow, calls, and accesses to variables.

use std::rc::Rc;

use super::directive::Directive;
use super::variable::{Extent, Formula, NodeId, VariableId};
use crate::source::Span;

pub type ProcedureId = usize;

pub struct Procedure {
    pub node: NodeId,
    pub parameters: Vec<Option<VariableId>>,
    pub is_main: bool,
    /// A directive gives it a device version, or a compiler may do so unasked.
    pub may_be_routine: bool,
}

pub struct Node {
    pub kind: NodeKind,
    pub span: Span,
    pub parent: Option<NodeId>,
    /// The first node after those that it holds.
    pub end: NodeId,
}

pub enum NodeKind {
    Procedure(ProcedureId),
    Access(Access),
    /// Holds the accesses of its arguments.
    Call(Call),
    /// Holds arms, of which exactly one runs.
    Choice,
    Arm(Guard),
    Loop(Option<Counter>),
    Jump(Jump),
    /// Control may arrive here from anywhere.
    Label,
    Directive(Box<Directive>),
}

/// Which trips or threads the condition of an arm lets in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Guard {
    /// A run of neighbours, as `i > 0 && i < n` does.
    Range,
    /// Those that the data picks.
    Data,
    /// Perhaps only one, as `i == 0` does.
    One,
}

/// The induction variable of a counted loop.
#[derive(Clone)]
pub struct Counter {
    pub variable: VariableId,
    /// The lowest and the highest value that the bounds allow.
    pub extent: Extent,
    pub step: Option<i128>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Jump {
    Break,
    Continue,
    Return,
    /// Ends the program.
    Stop,
    Other,
}

#[derive(Clone)]
pub struct Access {
    pub variable: VariableId,
    pub part: Part,
    pub kind: Use,
    /// The slowest first. There are none if it touches the whole, or an unknown part.
    pub subscripts: Vec<Option<Formula>>,
    /// The only subscript is a remainder by this number.
    pub modulus: Option<i128>,
    /// The members that it selects, with dots between.
    pub field: Rc<str>,
    pub value: Value,
    /// A called procedure makes the access, through this argument of the parent node.
    pub argument: Option<usize>,
    /// It only says where a loop or a section starts or ends, which the host can work out for a region.
    pub is_bound: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    /// A scalar's value, an array's elements, or what a pointer points to.
    Data,
    /// A pointer's own value, an allocatable's allocation, or those among a structure's members.
    Handle,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read,
    Write,
    /// Read and written. Holds the operator of the reduction that could do the same.
    Update(Option<&'static str>),
    Free,
    /// It is passed to a call that may do anything with it, even map it.
    Opaque,
    /// Its address is kept, so it may have an alias from here on.
    Escape,
}

/// What a write stores.
#[derive(Clone, Default)]
pub enum Value {
    #[default]
    Unknown,
    Integer(Formula),
    /// A literal that is no integer.
    Literal,
    /// New host memory, with the text of its length if that can be quoted.
    Allocation {
        size: Size,
        text: Option<Span>,
    },
    /// New memory on the device with this number.
    DeviceAllocation(Option<Formula>),
    /// An address that something else holds too.
    Alias(Option<VariableId>),
}

#[derive(Clone)]
pub enum Size {
    Unknown,
    /// With the bytes of one element.
    Bytes(Formula, i128),
    Extents(Vec<Extent>),
}

pub struct Call {
    /// In lower case for Fortran.
    pub name: Rc<str>,
    pub target: Target,
    pub arguments: Vec<Option<Formula>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Target {
    Defined(ProcedureId),
    /// It is defined in another file.
    External {
        is_on_device: bool,
    },
    /// A routine of the language, which knows nothing of the program's variables.
    Library {
        is_on_device: bool,
    },
    Unknown,
}

impl Use {
    pub fn reads(self) -> bool {
        matches!(self, Self::Read | Self::Update(_))
    }

    pub fn writes(self) -> bool {
        matches!(self, Self::Write | Self::Update(_))
    }

    /// Whether the code itself reads or writes the storage, and does not only pass on its address.
    pub fn is_direct(self) -> bool {
        self.reads() || self.writes()
    }
}

impl Access {
    pub(super) fn new(variable: VariableId, part: Part, kind: Use) -> Self {
        let (subscripts, field) = (Vec::new(), Rc::default());
        Self {
            variable,
            part,
            kind,
            subscripts,
            modulus: None,
            field,
            value: Value::Unknown,
            argument: None,
            is_bound: false,
        }
    }
}

impl Guard {
    pub(super) fn one_if(is_one: bool) -> Self {
        if is_one { Self::One } else { Self::Range }
    }
}
