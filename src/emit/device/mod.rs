//! Writes the steps of a kernel or a device function.

mod loops;
mod parameters;
mod passes;
mod reductions;
mod steps;
mod surroundings;
mod tiles;
mod variables;
mod windows;

use std::cell::Cell;
use std::collections::HashMap;

use super::Emitter;
use super::names::Namer;
use super::text::Text;
use super::types::Types;
use crate::plan::{Body, Group};
use crate::preprocess::TokenRange;
use crate::syntax::{ExprId, FunctionId, Program, ScopeKind, SymbolId};

pub struct Device<'a> {
    pub emitter: &'a Emitter<'a>,
    pub program: &'a Program<'a>,
    pub body: &'a Body,
    pub text: Text<'a>,
    pub types: Types<'a>,
    /// The function that the code stands in.
    pub function: FunctionId,
    pub is_kernel: bool,
    /// What stands for `this`.
    pub own: String,
    /// The declaration that holds the result of each call that all threads make.
    pub hoisted: HashMap<ExprId, String>,
    /// What points to the current element of each array in a `Step::Passes`.
    pub staged: HashMap<SymbolId, String>,
    /// The trip of the shared loop that is being written, and the number of its trips.
    trip: (String, String),
    names: Vec<variables::Names>,
    window_names: Vec<windows::Names>,
    lanes: Wanted,
    callers: Wanted,
    ticket: Wanted,
    /// For `__func__` and `__PRETTY_FUNCTION__`, where only the compiler knows them.
    function_names: [Wanted; 2],
    storage: String,
    /// The threads of a `Step::Part`, which never nests.
    part: String,
    /// The flags of `Step::TrackLast` that are in scope.
    last_flags: Vec<String>,
    loop_aids: Vec<loops::Aid>,
}

/// A variable that is declared only if the code turns out to name it.
struct Wanted {
    name: String,
    is_used: Cell<bool>,
}

impl Wanted {
    fn get(&self) -> String {
        self.is_used.set(true);
        self.name.clone()
    }

    fn if_used(&self) -> Option<&str> {
        self.is_used.get().then_some(&self.name)
    }
}

impl<'a> Device<'a> {
    /// `region` holds the tokens of a kernel's compute construct.
    pub fn new(
        emitter: &'a Emitter<'a>,
        body: &'a Body,
        function: FunctionId,
        region: Option<TokenRange>,
        namer: Namer,
    ) -> Self {
        let program = emitter.program;
        let types = Types::new(emitter, region, namer);
        let wanted = |base| Wanted { name: types.fresh(base), is_used: Cell::new(false) };
        let mut device = Self {
            staged: HashMap::new(),
            trip: Default::default(),
            emitter,
            program,
            body,
            text: Text::for_device(emitter, region.unwrap_or(program[function].range).start),
            function,
            is_kernel: region.is_some(),
            own: types.fresh("self"),
            hoisted: HashMap::new(),
            names: body.variables.iter().map(|variable| variables::Names::new(emitter, &types, variable)).collect(),
            window_names: body.windows.iter().map(|window| windows::Names::new(emitter, &types, window)).collect(),
            lanes: wanted("lanes"),
            callers: wanted("callers"),
            ticket: wanted("ticket"),
            function_names: ["function_name", "function_signature"].map(wanted),
            storage: types.fresh("storage"),
            part: types.fresh("part"),
            last_flags: Vec::new(),
            loop_aids: Vec::new(),
            types,
        };
        for (token, symbol) in
            region.iter().filter(|_| !emitter.renames.qualified.is_empty()).flat_map(|&range| program.mentions(range))
        {
            let renamed = emitter.renames.qualified.get(&symbol);
            renamed.into_iter().for_each(|name| device.text.replace(TokenRange::single(token), name.clone()));
        }
        device.name_staged();
        device
    }

    /// A variable of static storage, through its slot.
    pub fn global(&self, symbol: SymbolId) -> String {
        let slot = &self.emitter.slots[&symbol];
        if self.emitter.is_c() {
            return format!("(*static_cast<{}>({slot}))", self.types.object(symbol, &self.text).pointer().id());
        }
        let access = if self.is_kernel { "OFFRAMP_ON_DEVICE" } else { "OFFRAMP_GLOBAL" };
        format!("{access}({slot}, {})", self.emitter.source_name(symbol))
    }

    /// What follows the name in a variable's declaration.
    pub fn initializer(&self, symbol: SymbolId) -> String {
        let Some(initializer) = self.program[symbol].initializer else { return String::new() };
        let is_assigned = self.program.text(self.program[initializer].range.start - 1) == "=";
        format!("{}{}", if is_assigned { " = " } else { "" }, self.text.expr(initializer))
    }

    /// A built-in variable such as `threadIdx.x`, which one of the user's may hide.
    fn built_in(&self, name: &str) -> String {
        let is_hidden = !self.emitter.is_c() && self.types.namer.borrow().is_in_use(name);
        if is_hidden { format!("offramp::built_in::{name}_x()") } else { format!("{name}.x") }
    }

    pub fn group(&self, group: Group) -> String {
        match group {
            Group::Team => "offramp::Team()".into(),
            Group::Lanes => self.lanes.get(),
            Group::Part => self.part.clone(),
            Group::Callers => self.callers.get(),
            Group::Parallel => "offramp::Context::parallel()".into(),
            Group::Alone => "offramp::Alone()".into(),
        }
    }

    pub fn rank(&self, group: Group) -> String {
        match group {
            Group::Team => self.built_in("threadIdx"),
            Group::Alone => "0".into(),
            _ => format!("{}.rank()", self.group(group)),
        }
    }

    pub fn size(&self, group: Group) -> String {
        match group {
            Group::Team => self.built_in("blockDim"),
            Group::Alone => "1".into(),
            _ => format!("{}.size()", self.group(group)),
        }
    }

    pub fn context(&self, group: Group) -> String {
        let state = if group == Group::Alone { "offramp::Context::alone".into() } else { self.group(group) };
        format!("const offramp::Context {}{{{state}}};", self.types.fresh("context"))
    }

    /// Names a member template of `object`, which takes a keyword where the object's type may depend on a template.
    fn member_template(&self, object: &str, member: &str) -> String {
        let program = self.program;
        let is_generic = |function: FunctionId| {
            let is_template = |scope: crate::syntax::ScopeId| matches!(program[scope].kind, ScopeKind::Template(_));
            let is_auto =
                |parameter: &crate::syntax::Parameter| parameter.range.ids().any(|token| program.text(token) == "auto");
            program.scopes_from(program[function].scope).any(is_template)
                || program[function].parameters.iter().any(is_auto)
        };
        let mut functions = std::iter::successors(Some(self.function), |&function| program[function].enclosing);
        format!("{object}.{}{member}", if functions.any(is_generic) { "template " } else { "" })
    }
}
