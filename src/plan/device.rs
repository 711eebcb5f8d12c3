//! What runs on the device: kernels as trees of steps over the user's statements.
//!
//! A team is a block. Between parallel constructs all its threads walk the code together: they each repeat what has no
//! side effects, and leave the rest to a leader between barriers.

use super::{Path, Variable, VariableId};
use crate::analysis::atomic::Atomic;
use crate::analysis::{Guard, Loop, Operator, Update};
use crate::preprocess::{TokenId, TokenRange};
use crate::syntax::{ExprId, FortranArray, FunctionId, StmtId, SymbolId};

pub struct Kernel {
    pub name: String,
    /// Where it starts in the source.
    pub token: TokenId,
    pub placement: super::Placement,
    /// The user's code that it runs.
    pub stmts: Vec<StmtId>,
    /// The captures of the region that it takes; `None` is `this`.
    pub parameters: Vec<Option<SymbolId>>,
    /// Those that are Fortran's arrays.
    pub shapes: Vec<SameShape>,
    /// Those that nothing writes while it runs.
    pub read_only: Vec<SymbolId>,
    /// Those of them whose complex elements it loads in one piece, where their address allows.
    pub loaded_whole: Vec<SymbolId>,
    /// A load of one of those may become one with a load of written memory, so none may take the read-only path.
    pub may_merge_loads: bool,
    /// Constants and lambdas of the enclosing function, which it declares again.
    pub redeclared: Vec<SymbolId>,
    pub shape: Shape,
    /// The most threads that a team can have, if that is known.
    pub max_threads: Option<u32>,
    /// Called functions ask how they are called; the value says whether the team starts together.
    pub context: Option<bool>,
    pub is_serial: bool,
    pub body: Body,
    /// It is launched only if these hold. Otherwise the next kernel of its region is, which does the same work.
    pub guards: Vec<Guard>,
}

impl Kernel {
    /// Whether it has a narrow version, for what the host confirms at the launch, beside the general one.
    pub fn has_versions(&self) -> bool {
        let gains = self.shapes.iter().any(SameShape::has_strides) || !self.loaded_whole.is_empty();
        gains && self.is_global_function() && self.template().is_empty()
    }

    /// Whether the capture is one parameter, and not an address beside strides.
    pub fn takes_whole(&self, capture: Option<SymbolId>) -> bool {
        let is_split = |symbol| self.shapes.iter().any(|shape| shape.arrays.contains(&symbol));
        self.parameters.contains(&capture) && !capture.is_some_and(is_split)
    }
}

/// Arrays whose extents are the same.
pub struct SameShape {
    /// Of the first.
    pub form: FortranArray,
    pub arrays: Vec<SymbolId>,
}

impl SameShape {
    pub fn has_strides(&self) -> bool {
        self.form.rank > 1 || !self.form.is_contiguous
    }
}

#[derive(Default)]
pub struct Shape {
    pub teams: Teams,
    /// They lie along the axes of its loop's `Grid`.
    pub is_on_axes: bool,
    /// The nests that the teams share, if the host can count the trips of them all.
    pub team_loops: Option<Vec<Vec<Loop>>>,
    /// The most trips that the threads of a team share, if known.
    pub thread_trips: Option<u64>,
    /// Only as many teams run as the chip holds at once, since each ends with a reduction.
    pub is_persistent: bool,
    /// Each thread does the work of one of the program's teams.
    pub is_widened: bool,
    pub has_workers: bool,
    /// Any worker is a whole warp.
    pub has_whole_warps: bool,
    /// The program cannot tell how many teams run.
    pub hides_teams: bool,
    pub has_simd: bool,
    /// The program can tell if a team has fewer threads than it asks for, and no bound makes the kernel fit them.
    pub needs_all_threads: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum Teams {
    #[default]
    One,
    /// One for each trip of a loop.
    PerTrip,
    /// As many as give each thread a trip.
    PerThreads,
}

#[derive(Default)]
pub struct Body {
    pub steps: Vec<Step>,
    pub variables: Vec<Variable>,
    pub windows: Vec<Window>,
    /// Changes to the user's text wherever a step quotes it. They nest but never cross.
    pub rewrites: Vec<(TokenRange, Rewrite)>,
    /// The constants that it reads through accessors.
    pub tables: Vec<SymbolId>,
    /// It calls through a pointer or a virtual table.
    pub has_dispatch: bool,
    /// Its threads never read each other's writes, so a pointer that it writes through may be `__restrict__`.
    pub keeps_restrict: bool,
}

impl Body {
    /// The `declare reduction` directives that it uses.
    pub fn declared_reductions(&self) -> impl Iterator<Item = usize> {
        let operators = self.variables.iter().filter_map(|variable| variable.operator);
        operators.filter_map(|operator| if let Operator::Declared(index) = operator { Some(index) } else { None })
    }
}

/// Threads that can wait for each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Group {
    Team,
    /// One worker's.
    Lanes,
    /// Those of the enclosing `Step::Part`.
    Part,
    /// Those that call this function as one.
    Callers,
    /// Those of the parallel region that this function is called from.
    Parallel,
    Alone,
}

pub enum Step {
    Code(StmtId),
    /// The user's comments before a token.
    Comments(TokenId),
    /// Quotes a directive.
    Quote(usize),
    Scope(Vec<Step>),
    /// The user's control statement, with steps in place of each of its bodies. The statement that opens its head may
    /// stand before it instead.
    Control {
        stmt: StmtId,
        hoists_start: bool,
        bodies: Vec<Vec<Step>>,
    },
    /// Runs on the thread of the group with the given rank.
    Only(Group, Rank, Vec<Step>),
    Barrier(Group),
    Flush,
    Critical {
        /// `None` if the steps set a lock of the user's.
        lock: Option<u8>,
        steps: Vec<Step>,
    },
    /// Runs on the first threads of a group: `threads` of them, or one if `condition` is false.
    Part {
        threads: Option<ExprId>,
        condition: Option<ExprId>,
        steps: Vec<Step>,
    },
    /// Until the scope ends, tells called functions that this group is the parallel region.
    Context(Group),
    Loop(Box<SharedLoop>),
    /// All threads make a call that a later step uses the result of.
    Hoist(ExprId),
    /// Defines the operator of a `declare reduction` for a variable.
    Operator(VariableId),
    /// Gives a name to the original of a private variable, before the copy hides it.
    Original(VariableId),
    /// Also initialises a variable that is the thread's own.
    Declare(VariableId),
    /// Gives a variable in memory its first value. The group's threads share the work.
    Initialise(VariableId, Group),
    /// Assigns a private variable to its original: always, or in the thread that made the last trip.
    CopyOut {
        variable: VariableId,
        if_last: bool,
    },
    /// Declares the flag for that.
    TrackLast,
    Combine(VariableId, Combine),
    /// Has the last team to arrive add up the partial results of all.
    FinishTotals(Vec<VariableId>),
    Broadcast(Group, Path),
    /// Loads a window whose bounds are the same for the whole team.
    Stage(WindowId),
    /// A loop directly in a `Step::Loop` over all threads. For some trips at a time, the team stages the elements of
    /// `arrays` that its variable names.
    Passes {
        subject: Loop,
        arrays: Vec<SymbolId>,
        steps: Vec<Step>,
    },
}

#[derive(Clone, Copy)]
pub enum Rank {
    Leader,
    Given(ExprId),
    /// This number, modulo the size of the group.
    Turn(usize),
}

#[derive(Clone, Copy)]
pub enum Combine {
    /// Every thread of the group has a value, and a copy of the original.
    IntoCopies(Group),
    /// Every thread of the group has a value, and the original is in memory.
    IntoMemory(Group),
    /// The group has one value between them.
    Merge(Group),
    /// The team's part of a `Variable::is_grid_reduction`: from all its threads, or from its leader.
    Partial { from_all: bool },
}

pub struct SharedLoop {
    /// Collapsed into one, the slowest-moving first.
    pub nest: Vec<Loop>,
    /// The host can count the trips, though perhaps from stale values.
    pub is_host_countable: bool,
    pub over_teams: bool,
    pub within_team: Within,
    /// Its trips depend on their order, so the first thread makes them all.
    pub is_in_order: bool,
    /// Static schedules that the program can observe, each with its chunk size.
    pub team_schedule: Option<Option<ExprId>>,
    pub thread_schedule: Option<Option<ExprId>>,
    /// The sizes of the tiles of the last two loops.
    pub tile: Option<[u64; 2]>,
    /// Never with `tile`, `traversal`, `windows` or `linear`.
    pub tiling: Option<Tiling>,
    /// Only where the host can count the trips, and never with `tile`.
    pub traversal: Option<Traversal>,
    /// Each thread, worker or team makes one trip. Only for the loop that is all of its kernel.
    pub grid: Option<Grid>,
    /// How a thread goes from trip to trip otherwise.
    pub stride: Stride,
    /// Loaded for each run of neighbouring trips.
    pub windows: Vec<WindowId>,
    pub tracks_last: bool,
    /// Variables that move by a step on each trip.
    pub linear: Vec<(VariableId, Option<ExprId>)>,
    /// Loop variables, by their place in the nest, whose originals get the value after the last trip.
    pub final_values: Vec<(usize, VariableId)>,
    pub steps: Vec<Step>,
}

pub struct Grid {
    /// For each loop of the nest.
    pub axes: Vec<Axis>,
    /// The host's copy of a bound may be stale. So the kernel goes by its own, and strides if the grid is too small.
    pub is_estimated: bool,
}

/// What goes up by one along an axis.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Axis {
    /// The loop's variable, of 32 bits or of 64.
    Int,
    Long,
    /// The number of the trip, from which the kernel works out the variable.
    Trip,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Stride {
    /// It steps the number of the trip, in the whole nest.
    Numbered,
    /// The same for many small trips, whose loads should overlap.
    Batched,
    /// It steps the variable of a single loop.
    Direct,
    /// It takes a trip of the inner loops, and makes that for many trips of the outermost.
    Sweep,
}

/// OpenMP's `tile` and `unroll`: the trips that are shared are tiles, and one thread runs each in order.
#[derive(Clone)]
pub struct Tiling {
    /// For each loop of the nest. `None` is 1.
    pub sizes: Vec<Option<ExprId>>,
    /// How many of the loops have their tiles shared.
    pub collapsed: usize,
}

/// How threads go through the innermost loops of a nest. Each may add trips that do nothing.
#[derive(Clone, Copy)]
pub enum Traversal {
    /// The last loop skips this many elements at the start of each row, and warps line up with the rows even so.
    Padded { halo: u64 },
    /// Tiles of the last two loops, each in strips of columns. All sizes are powers of two.
    Tiles { rows: u64, columns: u64, strip: u64 },
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Within {
    /// The team takes each trip as a whole.
    #[default]
    WholeTeam,
    Workers,
    Threads(Group),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub struct WindowId(pub usize);

/// A part of an array that is staged in shared memory.
pub struct Window {
    pub array: SymbolId,
    /// The lower bound and the length in each dimension, outermost first.
    pub dimensions: Vec<(Option<ExprId>, u64)>,
    /// The last dimension moves by one with each trip.
    pub slides: bool,
}

pub enum Rewrite {
    Remove,
    /// A `continue` of a loop that has become one trip a thread.
    EndOfTrip,
    /// The name of a `restrict` pointer's type, which must lose the qualifier.
    Unrestricted,
    /// A member that is named without `this`.
    Member,
    This,
    Global(SymbolId),
    /// A constant that might be bound to a reference.
    ValueOf,
    /// A pointer to a function, or an object with virtual functions, that may have come from the host.
    Callee,
    /// The name of a virtual function of `this`, which may have too.
    CallOnThis,
    /// The statements from setting a lock to unsetting it.
    Locked,
    /// The `_Float16` of two alternatives. Under nvcc it is a class, and either might be converted.
    AsFloat,
    /// A constant of a class with no members.
    Empty,
    /// The name of a virtual function of this variable, whose class is known although the kernel has a reference to it.
    Direct(SymbolId),
    /// The name of a constant of a class template, which a function of the class gives.
    Accessor,
    /// The initialiser of a constant, whose names are hidden where the kernel stands.
    Constant(i128),
    Private(VariableId),
    Query(Query),
    /// The name of a routine that offramp's device library supplies.
    Library(&'static str),
    /// A statement that the device never runs.
    Discarded,
    /// A `throw`.
    Stop,
    /// A conditional expression, one of whose operands is a `throw`.
    StopUnless {
        test: ExprId,
        wanted: bool,
        value: ExprId,
    },
    /// What the device has in place of a test of the side, or of a stream.
    OnDevice(&'static str),
    /// A `constexpr` array.
    Table,
    /// The function that device code calls in place of the one that is named.
    Variant(FunctionId),
    /// The same for a lambda that a variable holds.
    Lambda(SymbolId),
    Atomic(Atomic),
    /// An update of an element that a reduction leaves in memory.
    Accumulate(Update),
    /// An expression with side effects in the head of a control statement, or in an initialiser.
    ByLeader {
        group: Group,
        has_value: bool,
        alone: bool,
    },
    Hoisted(ExprId),
    Cached(WindowId, Vec<ExprId>),
    /// The element of an array that `Step::Passes` has staged for this trip.
    Staged(SymbolId),
    /// The array and the subscript of a complex element that is loaded in one piece.
    Whole(ExprId, ExprId),
}

#[derive(Clone, Copy)]
pub enum Query {
    Rank(Group),
    Size(Group),
    IsActive(Group),
}
