//! What the host does for each directive. Nothing here says which model or language asked for it, except where the
//! runtime must know.

use super::mapping::{Capture, DataItem, Mapper, Passing};
use super::tags::Exposed;
use super::{Body, Bounds, Kernel, MarkedHeader, Path, Residence};
use crate::analysis::Update;
use crate::analysis::atomic::Atomic;
use crate::directive::Model;
use crate::preprocess::{TokenId, TokenRange};
use crate::syntax::{ExprId, FunctionId, RecordId, StmtId, SymbolId};
use std::collections::{BTreeMap, BTreeSet};

/// A plan exists only for a program with no errors.
#[derive(Default)]
pub struct Plan {
    pub operations: Vec<Operation>,
    pub functions: Vec<DeviceFunction>,
    /// Their declarations, and those that the vendors want marked with them.
    pub marked: BTreeSet<FunctionId>,
    /// The definitions among those that device code never calls. The device's version only stops.
    pub stubs: Vec<FunctionId>,
    pub standard_headers: Vec<MarkedHeader>,
    /// Device code calls through a pointer or a virtual table.
    pub has_dispatch: bool,
    /// The functions that it may reach through a pointer from the host.
    pub indirect: Vec<FunctionId>,
    /// The constants of class templates that it reads through accessors.
    pub tables: BTreeSet<SymbolId>,
    /// nvcc will compile for the device some code that only the host runs, and must not mind its calls.
    pub has_host_instances: bool,
    /// The compute constructs of templates that are never instantiated.
    pub uninstantiated: Vec<usize>,
    pub closures: Vec<Closure>,
    /// Types in classes that a template with a region is instantiated on.
    pub exposed: Vec<Exposed>,
    /// Classes that a template with a region may be instantiated on, each with the function that it is local to.
    pub local_classes: Vec<(RecordId, FunctionId)>,
    pub overlays: Vec<super::overlays::Overlay>,
    /// Lambdas that such a template is instantiated on, and that only the host calls.
    pub host_lambdas: Vec<FunctionId>,
    /// The static members of class templates that are borrowed while a region runs: each class, and the member's name.
    pub members: Vec<(String, SymbolId)>,
    pub globals: BTreeMap<SymbolId, Residence>,
    pub mappers: Vec<Mapper>,
    /// Directives that the host compiler must not see, and that leave no code where they stand.
    pub removed_directives: Vec<usize>,
    /// What takes the place of each `metadirective` for the host compiler.
    pub metadirectives: Vec<HostMetadirective>,
    /// The clause of a removed `requires` that concerns the host's atomics.
    pub host_requirements: Vec<(usize, TokenRange)>,
    /// The host's `critical` directives.
    pub host_criticals: Vec<usize>,
    pub lookup: super::lookup::Lookup,
    /// Host directives at which this thread's deferred device work must be complete.
    pub task_waits: Vec<StmtId>,
    /// Host atomics that become calls, each with its statement, where a vendor's compiler reads the file.
    pub host_atomics: Vec<(StmtId, Atomic)>,
    /// Steps of host loops that are spelt with `+=` or `-=` there.
    pub host_steps: Vec<(ExprId, Update)>,
    /// The directive that requires unified memory, or the first one if a flag does.
    pub unified_memory: Option<usize>,
    /// Device code calls into other files or can be called from them.
    pub relocatable: bool,
    /// A device function may call itself, so the compiler cannot size the stack.
    pub recurses: bool,
}

impl Plan {
    pub fn regions(&self) -> impl Iterator<Item = &Region> {
        self.operations.iter().filter_map(|operation| match &operation.kind {
            OperationKind::Compute(region) => Some(&**region),
            _ => None,
        })
    }

    pub fn has_device_code(&self) -> bool {
        self.regions().next().is_some() || self.functions.iter().any(|function| function.definition.is_some())
    }

    pub fn kernels(&self) -> impl Iterator<Item = &Kernel> {
        self.regions().flat_map(|region| &region.kernels)
    }
}

/// One executable directive in host code.
pub struct Operation {
    pub directive: usize,
    pub stmt: StmtId,
    pub model: Model,
    /// For the profile and for messages.
    pub name: String,
    pub timing: Timing,
    pub items: Vec<DataItem>,
    pub kind: OperationKind,
}

pub enum OperationKind {
    Compute(Box<Region>),
    /// Maps the items while `body` runs. In it, each of `use_device` stands for its device address.
    Data {
        body: StmtId,
        use_device: Vec<UseDevice>,
    },
    /// Maps the items until the enclosing block ends.
    Declare,
    Enter,
    Exit,
    Update,
    /// Does nothing but wait.
    Wait,
    Setup(Setup),
}

pub struct UseDevice {
    pub symbol: SymbolId,
    /// It is an error if the variable is not on the device.
    pub required: bool,
    /// Where the body names it.
    pub uses: Vec<TokenRange>,
}

/// OpenACC's `init`, `shutdown` and `set`.
pub struct Setup {
    pub action: SetupAction,
    pub device_types: Vec<&'static str>,
    pub default_queue: Option<ExprId>,
}

#[derive(Clone, Copy)]
pub enum SetupAction {
    Init,
    Shutdown,
    Set,
}

/// The clauses that say whether, where and when.
#[derive(Default)]
pub struct Timing {
    /// The directive acts on a device if each expression has the truth value beside it. `None` is true.
    pub conditions: Vec<(Option<ExprId>, bool)>,
    pub device: Option<ExprId>,
    /// `Some(None)` is the default queue.
    pub queue: Option<Option<ExprId>>,
    pub waits_for: Vec<ExprId>,
    pub waits_for_all: bool,
    pub deferral: Deferral,
    /// Each says whether it is written.
    pub dependences: Vec<(bool, Path)>,
    /// Host tasks may have dependences on the same storage, so they finish first.
    pub after_host_tasks: bool,
    /// So does all deferred work on devices.
    pub after_device_tasks: bool,
    /// `in_reduction` clauses, for a host task around the directive.
    pub task_reductions: Vec<TokenRange>,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Deferral {
    #[default]
    None,
    Deferred,
    /// A wait follows in the same block.
    Awaited,
}

/// A compute construct.
pub struct Region {
    pub body: StmtId,
    pub function: FunctionId,
    pub requests: Vec<Request>,
    /// What the kernels take from the code around them, in order of declaration.
    pub captures: Vec<Capture>,
    /// Globals that are mapped while the kernels run. `None` stands for those that other files may need.
    pub borrowed: Vec<Option<SymbolId>>,
    pub kernels: Vec<Kernel>,
    /// How the host launches them.
    pub steps: Vec<HostStep>,
    pub on_host: HostVersion,
}

pub enum HostStep {
    /// Of the region's next kernel or, if a guard of that fails, the one after it.
    Launch,
    /// A `break` or a `continue`.
    Jump(StmtId),
    /// A control statement of the user's. The host evaluates its head from the values that a kernel would see.
    Control { stmt: StmtId, head: super::Head, bodies: Vec<Vec<HostStep>> },
}

/// A size that the clauses ask for: the largest of `values`, or their product.
pub struct Request {
    pub size: Size,
    pub values: Vec<ExprId>,
    pub are_factors: bool,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Size {
    Teams,
    ThreadLimit,
    Threads,
    Workers,
    Lanes,
    DynamicShared,
}

/// How the region's own text runs where there is no device.
#[derive(Default)]
pub struct HostVersion {
    /// Copies of the scalars that the region takes by value and changes.
    pub shadows: Vec<Shadow>,
    /// The region's directive comes first. One that is not here stays as it is.
    pub directives: Vec<HostDirective>,
    /// The braces between a loop directive and its loop, which GCC does not take.
    pub spare_tokens: Vec<TokenId>,
    /// The names of called functions, each with the `declare variant` that stands for it.
    pub variants: Vec<(TokenRange, FunctionId)>,
    /// It asks about or synchronises its threads, which are not those of a host region around it.
    pub has_own_team: bool,
}

pub struct HostMetadirective {
    pub directive: usize,
    /// Tried in order, when the program runs.
    pub branches: Vec<HostBranch>,
    /// The words of a variant, or none for no directive.
    pub otherwise: TokenRange,
}

pub struct HostBranch {
    pub conditions: Vec<ExprId>,
    pub variant: TokenRange,
    pub statement: StmtId,
}

pub struct HostDirective {
    pub directive: usize,
    /// Private copies around the statement.
    pub shadows: Vec<Shadow>,
    /// The host OpenMP directive that takes its place: its name and the clauses that it keeps.
    pub replacement: Option<(&'static str, Vec<TokenRange>)>,
    /// The replacement stands only if the host compiler has OpenMP on, which the directive does not imply.
    pub needs_openmp: bool,
    /// The replacement has as many threads as the region's limit.
    pub fills_team: bool,
    /// The program can tell its teams apart, so the statement runs once for each.
    pub repeats_for_teams: bool,
    /// Its work is shared among teams, so that only the first does it.
    pub first_team_only: bool,
}

pub struct Shadow {
    pub symbol: SymbolId,
    pub initialised: bool,
    /// Only the compiler knows whether it is a scalar, and anything else gets no copy.
    pub if_scalar: bool,
    /// The section of a pointer that gets a copy of its own.
    pub section: Option<Bounds>,
}

impl Shadow {
    pub fn new(symbol: SymbolId, initialised: bool) -> Self {
        Self { symbol, initialised, if_scalar: false, section: None }
    }
}

/// A function that device code calls.
pub struct DeviceFunction {
    /// Its prototypes, and its definition if this file has one.
    pub declarations: Vec<FunctionId>,
    pub definition: Option<FunctionId>,
    pub body: Body,
    /// The device needs a body of its own. Otherwise the rewrites of `body` serve both sides.
    pub is_restructured: bool,
    /// Other files can call it, or define it.
    pub is_external: bool,
}

/// A lambda that device code gets a copy of.
pub struct Closure {
    pub lambda: FunctionId,
    /// Its capture list, with the brackets.
    pub list: TokenRange,
    pub captures: Vec<LambdaCapture>,
    /// The function's constants that it names. They need no capture, but it may take their addresses.
    pub constants: Vec<SymbolId>,
    /// Each `this->member` in it. The member is among the captures.
    pub members: Vec<ExprId>,
    pub object: Option<ObjectCapture>,
    /// Its type may name those of its parameters and its result, so that libraries can look at its `operator()`.
    pub has_signature: bool,
}

/// The object of the member function around a lambda.
pub struct ObjectCapture {
    pub mode: CaptureMode,
    /// Each `this`, and each member that is named without it.
    pub uses: Vec<ExprId>,
}

pub struct LambdaCapture {
    pub symbol: SymbolId,
    pub mode: CaptureMode,
    /// For a name that the capture list introduces.
    pub initializer: Option<ExprId>,
}

#[derive(Clone, Copy)]
pub enum CaptureMode {
    Copy,
    MutableCopy(Written),
    Reference(Written),
}

/// Whether a lambda writes to a capture.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Written {
    No,
    /// It writes through a subscript, and only the compiler knows the type.
    UnlessPointer,
    Yes,
}

impl Region {
    pub fn passing(&self, symbol: SymbolId) -> Option<Passing> {
        self.captures.iter().find(|capture| capture.symbol == Some(symbol)).map(|capture| capture.passing)
    }

    pub fn passed_as(&self, passing: Passing) -> impl Iterator<Item = SymbolId> {
        self.captures.iter().filter(move |capture| capture.passing == passing).filter_map(|capture| capture.symbol)
    }

    /// The variables that the region uses for nothing but to reduce into, once.
    pub fn results(&self) -> Vec<SymbolId> {
        let ([kernel], [HostStep::Launch]) = (&self.kernels[..], &self.steps[..]) else { return Vec::new() };
        let reduced = kernel.body.variables.iter().filter(|variable| variable.is_grid_reduction);
        let symbols = reduced.filter_map(|variable| variable.path.symbol.filter(|_| variable.path.steps.is_empty()));
        symbols.filter(|&symbol| !kernel.parameters.contains(&Some(symbol))).collect()
    }
}
