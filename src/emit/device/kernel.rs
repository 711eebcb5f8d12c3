//! A kernel as a whole: its parameters, the arguments that the host gives for them, and the shape of its launch.

use super::variable_names::VariableNames;
use super::variables::ElementRange;
use super::writer::DeviceWriter;
use crate::analysis::lambda_of;
use crate::emit::code::Code;
use crate::emit::host::HostWriter;
use crate::emit::paths;
use crate::emit::spelling::Spelling;
use crate::plan::{Capture, Kernel, Owner, Passing, Place, Region, Shift, Start, Variable, VariableId};
use crate::source::quote;
use crate::syntax::{Node, SymbolId};

/// The parts from which a kernel and its launch are put together.
pub struct KernelParts {
    /// Declarations that both need.
    pub preamble: Vec<String>,
    /// As `DeviceWriter::index`.
    pub index: Option<String>,
    pub parameters: Vec<String>,
    pub arguments: Vec<String>,
    pub shape: String,
    /// Whole lines.
    pub body: String,
}

pub(super) struct Parameter {
    pub name: String,
    pub ty: Spelling,
    pub argument: String,
}

impl Parameter {
    pub fn new(name: &str, ty: impl Into<String>, argument: impl Into<String>) -> Self {
        Self { name: name.to_owned(), ty: Spelling::plain(ty), argument: argument.into() }
    }
}

impl DeviceWriter<'_> {
    /// `host` spells what is evaluated at the launch. The body's lines start with `margin`.
    pub fn kernel(mut self, region: &Region, kernel: &Kernel, host: &HostWriter, margin: &str) -> KernelParts {
        let program = self.program;
        let redeclared = kernel.redeclared.iter().filter_map(|&symbol| program[symbol].initializer);
        let roots: Vec<Node> =
            redeclared.map(Node::Expr).chain(kernel.stmts.iter().flat_map(|&stmt| self.with_clauses(stmt))).collect();
        self.index = kernel.has_versions().then(|| self.types.fresh("Index"));
        self.aligned = kernel.loaded_whole.iter().copied().filter(|_| self.index.is_some()).collect();
        self.apply_rewrites(&roots);

        let captures = region.captures.iter().filter(|capture| kernel.takes_whole(capture.symbol));
        let mut parameters: Vec<_> = captures.map(|capture| self.captured(capture, kernel, host)).collect();
        let mut taken: Vec<_> = kernel.parameters.iter().flatten().map(|&symbol| self.emitter.name(symbol)).collect();
        let mut code = Code::new(margin);
        let mut restricted = self.restricted_addresses(region, kernel);
        let views = self.views(region, kernel, host, &mut code);
        parameters.extend(views.parameters);
        restricted.extend(views.restricted);
        for symbol in self.read_only_views(region, kernel) {
            let (view, source) = (self.emitter.name(symbol), host.value(symbol, &self.types));
            let name = self.types.fresh(&format!("{}_data", view.trim_end_matches('_')));
            let data = format!("offramp::translated({}, {source}).data", host.op);
            let argument = if kernel.is_global_function() { data } else { format!("offramp::read_only({data})") };
            code.line(format!("{view}.data = {name};"));
            // After a reference to an array, nvcc lets no parameter of a `__global__` function name another.
            let own =
                parameters.iter().find(|parameter| parameter.name == view).filter(|_| kernel.is_global_function());
            let member = own.map_or(format!("{view}.data"), |parameter| format!("{}::data", parameter.ty.id()));
            parameters.push(Parameter::new(&name, format!("decltype({member}) __restrict__"), argument));
            restricted.push(name);
        }
        if kernel.may_merge_loads && !restricted.is_empty() {
            code.line(code.call_text("offramp::avoid_read_only_path", &restricted) + ";");
        }
        if let Some(together) = kernel.context {
            let state = if together { "together" } else { "alone" };
            code.line(format!("offramp::Context::begin(offramp::Context::{state});"));
        }
        for &symbol in &kernel.redeclared {
            self.redeclare(symbol, &mut code);
            taken.push(self.emitter.name(symbol));
        }
        if !kernel.shape.is_on_axes || !kernel.body.variables.is_empty() {
            code.go_to(program.presumed(kernel.token));
        }
        self.declared.clone_from(&taken);
        self.block(&kernel.body.steps, &taken, &mut code);

        let mut preamble = Vec::new();
        parameters.extend((0..kernel.body.variables.len()).flat_map(|id| self.resources(VariableId(id), host)));
        parameters.extend(self.pooled(host, &mut preamble));
        parameters.extend(kernel.body.windows.iter().zip(&self.window_names).map(|(window, names)| {
            let argument = format!("offramp::Bounds({}, {})", host.op, host.root(Some(window.array)));
            Parameter::new(&names.bounds, "offramp::Bounds", argument)
        }));
        let precomputed = self.precomputed.iter().map(|(name, value)| {
            let [ty, argument] = self.spell_precomputed(value, region, host);
            Parameter::new(name, ty, argument)
        });
        parameters.splice(..0, precomputed);
        let lanes = if kernel.shape.has_whole_warps { "offramp::Warp" } else { "offramp::Lanes" };
        parameters.extend(self.lanes.if_used().map(|name| Parameter::new(name, lanes, format!("{lanes}()"))));
        let ticket = |name| Parameter::new(name, "offramp::Ticket", "offramp::Ticket()");
        parameters.extend(self.ticket.if_used().map(ticket));
        for (wanted, name) in self.function_names.iter().zip(["__func__", "__PRETTY_FUNCTION__"]) {
            let copy = format!("offramp::copied({}, {}, {name}, sizeof {name})", host.op, quote(name));
            parameters.extend(wanted.if_used().map(|own| Parameter::new(own, "const char *", copy)));
        }
        let shape = self.shape(kernel, region.kernels.len() > 1, host);
        KernelParts {
            preamble: self.types.aliases().into_iter().chain(preamble).collect(),
            index: self.index.clone(),
            parameters: parameters.iter().map(|parameter| parameter.ty.declare(&parameter.name)).collect(),
            arguments: parameters.into_iter().map(|parameter| parameter.argument).collect(),
            shape,
            body: code.finish(),
        }
    }

    /// Those among the parameters of the `__global__` function that are `__restrict__`, views aside.
    fn restricted_addresses(&self, region: &Region, kernel: &Kernel) -> Vec<String> {
        let address = |capture: &Capture| {
            let symbol = capture.symbol.filter(|_| kernel.parameters.contains(&capture.symbol))?;
            let (ty, name) = (&self.program[symbol].ty, self.emitter.name(symbol));
            let is_copy = matches!(capture.passing, Passing::Value | Passing::Pointer);
            let is_kept =
                kernel.is_global_function() && is_copy && ty.qualifiers.restrict && kernel.body.keeps_restrict;
            let is_restricted = kernel.read_only.contains(&symbol) || is_kept;
            let is_view = self.program.is_view(ty) || self.program.is_variably_modified(ty);
            (is_restricted && !is_view).then(|| if is_copy { name } else { format!("&{name}") })
        };
        region.captures.iter().filter_map(address).collect()
    }

    /// The address of each travels apart, because only a parameter that is a pointer can be `__restrict__`.
    fn read_only_views(&self, region: &Region, kernel: &Kernel) -> Vec<SymbolId> {
        let is_wanted = |&symbol: &SymbolId| {
            kernel.read_only.contains(&symbol)
                && kernel.takes_whole(Some(symbol))
                && self.program.is_view(&self.program[symbol].ty)
        };
        region.passed_as(Passing::Pointer).filter(is_wanted).collect()
    }

    fn redeclare(&self, symbol: SymbolId, code: &mut Code) {
        let (program, name) = (self.program, self.emitter.name(symbol));
        let specifier = if program[symbol].is_constexpr { "constexpr" } else { "const" };
        let declaration = match lambda_of(program, symbol) {
            Some(_) => format!("auto {name}"),
            None => format!("{specifier} {}", self.types.value(symbol, &self.text).declare(&name)),
        };
        code.go_to(program.presumed(program[symbol].token));
        // What a lambda outside any function names is now the kernel's own.
        let initializer = self.initializer(symbol);
        let initializer = initializer.strip_prefix(" = []").map_or(initializer.clone(), |rest| format!(" = [&]{rest}"));
        code.line(format!("{declaration}{initializer};"));
    }

    fn captured(&self, capture: &Capture, kernel: &Kernel, host: &HostWriter) -> Parameter {
        let (program, types, op) = (self.program, &self.types, &host.op);
        let Some(symbol) = capture.symbol else {
            let argument = format!("offramp::translated({op}, this)");
            return Parameter { name: self.this.clone(), ty: types.declared(None), argument };
        };
        let variable = &program[symbol];
        let (name, label) = (self.emitter.name(symbol), quote(&variable.name));
        if capture.passing == Passing::Scratch {
            let ty = types.of_definition(symbol, &self.text).reference();
            return Parameter { name, ty, argument: host.scratch[&symbol].clone() };
        }
        let (object, source) = (|| types.object(symbol, &self.text), host.value(symbol, types));
        let is_fixed_array = variable.ty.is_array() && !program.has_variable_size(&variable.ty);
        let value = || match variable.ty.element().filter(|_| is_fixed_array) {
            Some(element) => types
                .spell_variable_part(symbol, &element, &self.text)
                .unwrap_or_else(|| types.declared(Some(symbol)).wrapped_in("Pointee"))
                .pointer(),
            None if program.has_variable_size(&variable.ty) => types.in_place(&variable.ty, &self.text),
            None => types.value(symbol, &self.text),
        };
        let (mut ty, mut argument) = match capture.passing {
            Passing::Value => (value(), source),
            Passing::Pointer => (value(), format!("offramp::translated({op}, {source})")),
            Passing::LiveOutPointer => (value().reference(), host.scratch[&symbol].clone()),
            Passing::Mapped | Passing::Scratch => (object().reference(), format!("offramp::mapped({op}, {source})")),
            Passing::InPlace => (object().reference(), source),
            Passing::Copied => {
                (object().reference(), format!("*offramp::copied({op}, {label}, std::addressof({source}))"))
            }
            Passing::ByType => (object().wrapped_in("Implicit"), format!("offramp::implicit({op}, {source})")),
            Passing::SharedByType => {
                (object().reference(), format!("offramp::implicit_shared({op}, {label}, {source})"))
            }
            Passing::BaseByType => (object().wrapped_in("Base"), format!("offramp::base({op}, {source})")),
        };
        let is_copy = matches!(capture.passing, Passing::Value | Passing::Pointer);
        if is_copy && !variable.ty.is_array() && self.emitter.is_observably_const(&variable.ty) {
            ty = ty.constant();
        }
        let is_read_only = kernel.read_only.contains(&symbol) && !program.is_view(&variable.ty);
        let is_plain_pointer = capture.passing == Passing::Pointer && !program.is_variably_modified(&variable.ty);
        // A `__global__` function says in its own parameters what the launch says for a kernel in place.
        let is_restrict = variable.ty.qualifiers.restrict;
        let keeps_restrict = is_read_only || kernel.body.keeps_restrict;
        let is_kept = is_plain_pointer && is_restrict && keeps_restrict && variable.ty.written.is_none();
        if is_kept || (is_read_only && kernel.is_global_function()) {
            ty = ty.restricted();
        } else if is_restrict && !keeps_restrict && variable.ty.written.is_some() && is_copy {
            ty = ty.wrapped_in("Value");
        }
        if is_read_only && !kernel.is_global_function() {
            argument = format!("offramp::read_only({argument})");
        } else if self.aligned.contains(&symbol) {
            argument = format!("offramp::aligned({argument})");
        }
        if program.is_pack(symbol) {
            return Parameter::new(&name, format!("{}...", ty.id()), argument + "...");
        }
        Parameter { name, ty, argument }
    }

    /// What the launch provides for one variable.
    fn resources(&self, id: VariableId, host: &HostWriter) -> Vec<Parameter> {
        let (variable, names) = (&self.body.variables[id.0], &self.names[id.0]);
        let is_outside = variable.is_grid_reduction || variable.start == Start::CopyFromHost;
        if !is_outside && !matches!(variable.place, Place::Slices { .. }) {
            return Vec::new();
        }
        let (op, text) = (&host.op, &host.text);
        let base = match variable.path.symbol {
            _ if !is_outside => String::new(),
            Some(symbol) if variable.base_steps().is_empty() => host.value(symbol, &self.types),
            symbol => paths::follow(host.root(symbol), variable.base_steps(), text),
        };
        let run = self.elements_of(variable, text);
        let ty = run.as_ref().map_or_else(|| self.type_of(variable, text), |run| run.element.clone());
        let label = quote(&paths::describe(self.program, &variable.path));
        let mut parameters = Vec::new();
        if let Place::Slices { optional } = variable.place {
            let owner = match variable.owner {
                Owner::Team => "team",
                Owner::Worker => "worker",
                Owner::Thread => "thread",
            };
            let memory = match variable.shift {
                _ if optional => ", offramp::Memory::shared_or_none",
                Shift::Pointer => ", offramp::Memory::global",
                _ => "",
            };
            let length = run.as_ref().map_or("1", |run| &run.length);
            let argument = format!("offramp::slices<{}>(offramp::Owner::{owner}, {length}{memory})", ty.id());
            parameters.push(Parameter::new(&names.slices, ty.wrapped_in("Slices").id(), argument));
        }
        if variable.start == Start::CopyFromHost {
            parameters.push(match run {
                Some(ElementRange { lower, length, .. }) => {
                    let argument =
                        format!("offramp::copied({op}, {label}, offramp::data_of({base}) + ({lower}), {length})");
                    Parameter { name: names.initial.clone(), ty: ty.clone().pointer(), argument }
                }
                None => {
                    let initial = ty.wrapped_in("Initial").id();
                    Parameter::new(&names.initial, &initial, format!("{initial}({op}, {label}, {base})"))
                }
            });
        }
        if variable.is_grid_reduction {
            let target = match variable.base_steps() {
                [] => format!("{op}, {base}"),
                steps => {
                    let root = host.root(variable.path.symbol);
                    paths::follow(format!("offramp::translated({op}, {root})"), steps, text)
                }
            };
            let argument = format!("offramp::total({target})");
            parameters.push(Parameter::new(&names.total, ty.wrapped_in("Total").id(), argument));
        }
        parameters
    }

    fn pooled(&self, host: &HostWriter, preamble: &mut Vec<String>) -> Option<Parameter> {
        let variables =
            self.body.variables.iter().zip(&self.names).filter(|(variable, _)| variable.place == Place::Pooled);
        let member = |(variable, names): (&Variable, &VariableNames)| {
            format!("  {};\n", self.type_of(variable, &host.text).declare(&names.member))
        };
        let members: String = variables.map(member).collect();
        let name = self.emitter.fresh("TeamVariables");
        (!members.is_empty()).then(|| {
            preamble.push(format!("struct {name} {{\n{members}}};"));
            let argument = format!("offramp::team_storage<{name}>()");
            Parameter::new(&self.storage, format!("offramp::TeamStorage<{name}>"), argument)
        })
    }
}
