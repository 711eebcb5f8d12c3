//! What a launcher gathers while its body is written: its arguments, its captures and its implicit clauses.

use std::collections::BTreeSet;

use super::cxx::{Index, Place, Precedence};
use super::object::{Object, Step};
use crate::directive::{DataAction, Model, spell_data_clause};
use crate::fortran::resolve::Value;

/// All text in an argument is Fortran.
#[derive(Clone, PartialEq)]
pub enum HostArgument {
    /// An integer or a logical expression.
    Value(String),
    Object(Object),
    /// The tag of an object's dynamic type, if the guards hold.
    DynamicType(Vec<String>, String),
    /// Arguments for each trip of a nest of loops, whose `do` statements it holds.
    Repeated(Vec<String>, Vec<HostArgument>),
}

/// A variable that stands for its device copy while a construct runs.
#[derive(Clone)]
pub struct Exposed {
    pub name: String,
    /// The designator that the name replaces, since a component cannot be hidden by a declaration.
    pub component: Option<String>,
    /// `None` for a `type(c_ptr)` whose value changes.
    pub ty: Option<String>,
    pub rank: usize,
    pub argument: usize,
}

/// A variable or a component that a region takes from the host.
#[derive(Clone)]
pub struct Capture {
    pub value: Value,
    /// That of the C++ variable.
    pub name: String,
    pub place: Place,
    pub steps: Vec<Step>,
    pub argument: usize,
}

#[derive(Default)]
pub struct Launcher {
    /// That of its directive.
    pub model: Option<Model>,
    pub arguments: Vec<HostArgument>,
    pub captures: Vec<Capture>,
    /// What the body tests of its captures: the flags for whether they exist, and the tags of their types.
    pub tested: BTreeSet<String>,
    /// Declarations that need those of the captures.
    pub late: Vec<String>,
    /// The `fortran::Item`s among them.
    pub items: BTreeSet<String>,
    /// Clauses to add to the directive.
    pub clauses: String,
    /// Each after the name of its C++ pointer.
    pub exposed: Vec<(String, Exposed)>,
}

impl Launcher {
    /// Adds a clause that maps `names` and copies nothing.
    pub fn allocate(&mut self, names: &[String]) {
        self.add_clause(DataAction::Alloc, names);
    }

    pub fn add_clause(&mut self, action: DataAction, names: &[String]) {
        if let Some(model) = self.model.filter(|_| !names.is_empty()) {
            self.clauses += &format!(" {}", spell_data_clause(model, action, &names.join(", ")));
        }
    }

    /// Gives its position.
    pub fn append(&mut self, argument: HostArgument) -> usize {
        self.arguments.push(argument);
        self.arguments.len() - 1
    }

    /// An object that is passed already is not passed again.
    pub fn pass(&mut self, object: Object) -> usize {
        let argument = HostArgument::Object(object);
        self.arguments.iter().position(|known| *known == argument).unwrap_or_else(|| self.append(argument))
    }

    /// Passes the tag of the dynamic type of a `class` object, or of the elements of such an array.
    pub fn ask_type(&mut self, Object { guards, text, .. }: Object, rank: usize) -> usize {
        let first = (1..=rank).map(|at| format!("lbound({text}, {at})")).collect::<Vec<_>>().join(", ");
        let object = if rank == 0 { text } else { format!("{text}({first})") };
        self.append(HostArgument::DynamicType(guards, object))
    }

    /// Device memory for a temporary that the kernels of one construct share.
    pub fn scratch(&mut self, name: &str, element: &str, count: &Index) {
        let count = count.text().within(Precedence::Prefix);
        self.late.push(format!("fortran::Scratch Storage_{name}(sizeof({element}) * {count});"));
        self.late.push(format!("{element} *__restrict__ {name} = ({element} *)Storage_{name}.data();"));
        self.allocate(&[format!("Storage_{name}")]);
    }
}
