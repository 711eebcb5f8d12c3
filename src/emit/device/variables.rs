//! Private copies and shared variables: where they live, how they start, and how their values are handed back.

use super::Device;
use crate::emit::code::Code;
use crate::emit::text::Text;
use crate::emit::types::{Extents, Spelling, Types, unqualified};
use crate::emit::{Emitter, arrays, paths};
use crate::plan::*;
use crate::syntax::{ExprId, ExprKind, SymbolId};

pub struct Names {
    pub variable: String,
    /// The same, unless the variable is constant: then this name serves to give it its value.
    pub writable: String,
    pub original: String,
    /// The first element of a copy whose size is not in its type.
    pub copy: String,
    pub section: String,
    pub operator: String,
    /// The kernel's parameters for its storage, its first value and its reduction over all teams.
    pub slices: String,
    pub initial: String,
    pub total: String,
    /// Its member in the team's gathered storage.
    pub member: String,
}

impl Names {
    pub fn new(emitter: &Emitter, types: &Types, variable: &Variable) -> Self {
        let member = variable.base_steps().iter().rev().find_map(|(step, _)| match *step {
            PathStep::Member(name) | PathStep::Arrow(name) => Some(emitter.program.text(name).to_owned()),
            _ => None,
        });
        let root = variable.path.symbol.map(|symbol| emitter.name(symbol));
        let base = member.or(root.clone()).unwrap_or("object".into());
        let named = |suffix: &str| types.fresh(&format!("{}_{suffix}", base.trim_end_matches('_')));
        let wanted = |is_wanted: bool, suffix: &str| if is_wanted { named(suffix) } else { String::new() };
        let name = root.filter(|_| variable.base_steps().is_empty()).unwrap_or_else(|| named("private"));
        let is_as_declared =
            variable.start == Start::Declared && matches!(variable.place, Place::Own(_) | Place::Parameter);
        let is_constant = variable.path.steps.is_empty() && !is_as_declared && emitter.can_tell_constant(&variable.ty);
        Self {
            writable: if is_constant { named("value") } else { name.clone() },
            variable: name,
            original: named("original"),
            copy: named("copy"),
            section: wanted(variable.section.is_some(), "section"),
            operator: wanted(matches!(variable.operator, Some(Operator::Declared(_))), "reduction"),
            slices: wanted(matches!(variable.place, Place::Slices { .. }), "slices"),
            initial: wanted(variable.start == Start::CopyFromHost, "initial"),
            total: wanted(variable.is_total, "total"),
            member: wanted(variable.place == Place::Gathered, "shared"),
        }
    }
}

/// A copy that is a run of elements: a section, or an array of run-time length.
pub struct Run {
    pub element: Spelling,
    pub length: String,
    pub lower: String,
}

impl<'a> Device<'a> {
    pub(super) fn parts(&self, id: VariableId) -> (&'a Variable, &Names) {
        (&self.body.variables[id.0], &self.names[id.0])
    }

    pub fn variable_name(&self, id: VariableId) -> String {
        self.names[id.0].variable.clone()
    }

    pub(super) fn declares_name(&self, id: VariableId) -> bool {
        let variable = self.parts(id).0;
        (variable.place, variable.start) != (Place::Parameter, Start::Declared)
    }

    pub(super) fn original_name(&self, id: VariableId) -> String {
        let (variable, names) = self.parts(id);
        if variable.is_total { format!("{}.original()", names.total) } else { names.original.clone() }
    }

    fn extents_of(&self, variable: &Variable) -> Option<Extents> {
        self.types.extents(&variable.ty).filter(|_| variable.section.is_none() && variable.ty.is_array())
    }

    /// The type of a copy that is not a run.
    pub(super) fn type_of(&self, variable: &Variable, text: &Text) -> Spelling {
        match variable.path.symbol {
            Some(symbol) if variable.may_be_reference => self.types.of_new(symbol, text).through("NoReference"),
            Some(symbol) if variable.start == Start::Declared => self.types.of_new(symbol, text),
            _ => self.types.along(&variable.path, variable.path.steps.len(), text),
        }
    }

    pub(super) fn run_of(&self, variable: &Variable, text: &Text) -> Option<Run> {
        if let Some(bounds) = variable.section {
            let length = self.length_of(variable, bounds, text);
            return Some(Run { element: self.type_of(variable, text), length, lower: paths::lower(bounds, text) });
        }
        let extents = self.extents_of(variable)?;
        let lengths: Vec<_> = extents.lengths.iter().flatten().map(|&length| text.operand(length)).collect();
        let length = if lengths.len() > 1 { format!("(long long){}", lengths.join(" * ")) } else { lengths.concat() };
        Some(Run { element: self.types.here(&unqualified(&extents.element), text), length, lower: "0".into() })
    }

    fn length_of(&self, variable: &Variable, bounds: Bounds, text: &Text) -> String {
        let steps = variable.base_steps().len();
        let array = variable.path.type_after(steps);
        let whole = match (bounds.length, bounds.constant_length(self.program, array), array.length()) {
            (Length::Given(length), ..) => return text.inline(length),
            (_, Some(length), _) => return length.to_string(),
            (.., Some(length)) if self.program.has_variable_size(array) => text.operand(length),
            _ => format!("std::extent<{}>::value", self.types.along(&variable.path, steps, text).id()),
        };
        bounds.lower.map_or(whole.clone(), |lower| format!("{whole} - {}", text.operand(lower)))
    }

    fn run(&self, id: VariableId) -> Option<Run> {
        self.run_of(self.parts(id).0, &self.text)
    }

    pub(super) fn name_original(&self, id: VariableId, code: &mut Code) {
        let (variable, names) = self.parts(id);
        let (root, steps) = match (variable.reach, variable.path.symbol) {
            (Reach::Copy(outer), _) => (self.variable_name(outer), &[][..]),
            (_, None) => (self.own.clone(), variable.base_steps()),
            (Reach::Name, Some(symbol)) => (self.emitter.name(symbol), variable.base_steps()),
            (Reach::Member, Some(symbol)) => {
                (format!("{}->{}", self.own, self.emitter.name(symbol)), variable.base_steps())
            }
            (Reach::Global, Some(symbol)) => (self.global(symbol), variable.base_steps()),
        };
        code.line(format!("auto &&{} = {};", names.original, paths::follow(root, steps, &self.text)));
    }

    pub(super) fn declare(&self, id: VariableId, code: &mut Code) {
        let names = self.parts(id).1;
        if let Some(run) = self.run(id) {
            return self.declare_run(id, &run, code);
        }
        self.declare_object(id, code);
        if names.writable != names.variable {
            code.line(format!("const auto &{} = {};", names.variable, names.writable));
        }
    }

    fn declare_object(&self, id: VariableId, code: &mut Code) {
        let (variable, names) = self.parts(id);
        let name = &names.writable;
        let ty = || self.type_of(variable, &self.text);
        let tag = || format!("struct {}", self.types.fresh(&format!("{}_tag", name.trim_end_matches('_'))));
        let storage = match (variable.place, variable.path.symbol) {
            (Place::Own(_), Some(symbol)) if variable.start == Start::Declared => {
                code.go_to(self.program.presumed(self.program[symbol].token));
                if self.program.is_variably_modified(&variable.ty) || self.emitter.is_c() {
                    return code.line(arrays::declaration(self, symbol));
                }
                let declarator = self.text.range(self.program[symbol].declarator);
                return code.line(format!("{} {declarator};", self.text.words(variable.path.range)));
            }
            (Place::Own(_) | Place::Heap, _) => {
                let value = self.first_value(id).filter(|_| !variable.ty.is_array());
                return code.line(match (value, self.types.extents(&variable.ty)) {
                    (None, Some(extents)) => format!("{};", arrays::view(self, &extents, name, "nullptr")),
                    (value, _) => format!(
                        "{}{};",
                        ty().declare(name),
                        value.map(|value| format!(" = {value}")).unwrap_or_default()
                    ),
                });
            }
            (Place::Parameter, _) if variable.start == Start::Declared => return,
            (Place::Parameter, _) => format!("{}.get()", names.initial),
            (Place::Shared, _) if variable.owner == Owner::Worker => {
                let array = ty().array("offramp::most_workers").id();
                format!("offramp::shared<{array}, {}>()[{}.worker()]", tag(), self.lanes.get())
            }
            (Place::Shared, _) => format!("offramp::shared<{}, {}>()", ty().id(), tag()),
            (Place::Gathered, _) => format!("{}.get().{}", self.storage, names.member),
            (Place::Callers, _) => {
                code.line(format!("offramp::CallersVariable<{}, {}> {};", ty().id(), tag(), names.copy));
                format!("{}.get({})", names.copy, self.callers.get())
            }
            (Place::Slices { .. }, _) => format!("*{}.mine()", names.slices),
        };
        code.line(format!("auto &{name} = {storage};"));
    }

    fn declare_run(&self, id: VariableId, run: &Run, code: &mut Code) {
        let (variable, names) = self.parts(id);
        let Names { variable: name, copy, section, original, .. } = names;
        if variable.section.is_some() && variable.has_original {
            code.line(format!("const auto {section} = offramp::section({original}, {}, {});", run.lower, run.length));
        }
        let pointer = run.element.clone().pointer().declare(copy);
        match variable.place {
            Place::Own(length) => {
                code.line(format!("{};", run.element.clone().array(&length.to_string()).declare(copy)))
            }
            Place::Slices { .. } => code.line(format!("{pointer} = {}.mine();", names.slices)),
            Place::Parameter => code.line(format!("{pointer} = {};", names.initial)),
            _ => {
                let heap = self.types.fresh(&format!("{name}_heap"));
                code.line(format!("const offramp::HeapArray<{}> {heap}({});", run.element.id(), run.length));
                code.line(format!("{pointer} = {heap}.mine();"));
            }
        }
        let base = variable.path.type_after(variable.base_steps().len());
        let first = match variable.place {
            Place::Slices { optional: true } => format!("{copy} ? {copy} : {section}.first"),
            _ => copy.clone(),
        };
        code.line(match self.extents_of(variable) {
            Some(extents) if extents.lengths.len() > 1 => {
                format!(
                    "{};",
                    arrays::view(self, &Extents { element: unqualified(&extents.element), ..extents }, name, copy)
                )
            }
            Some(_) => format!("auto *{name} = {copy};"),
            None if variable.shift == Shift::Subscripts => {
                format!("const auto {name} = offramp::shifted({first}, {});", run.lower)
            }
            None if base.is_pointer() || self.program.has_variable_size(base) => {
                format!("auto *{name} = offramp::rebased({first}, {});", run.lower)
            }
            None => {
                let base = self.types.along(&variable.path, variable.base_steps().len(), &self.text).id();
                format!("auto &&{name} = offramp::rebased_as<{base}>({first}, {});", run.lower)
            }
        });
    }

    fn first_value(&self, id: VariableId) -> Option<String> {
        let (variable, names) = self.parts(id);
        match variable.start {
            Start::CopyOfOriginal => Some(names.original.clone()),
            Start::CopyFromHost => Some(format!("{}.get()", names.initial)),
            Start::Identity => Some(self.identity(id)),
            Start::Undefined | Start::Declared => None,
        }
    }

    pub(super) fn initialise(&self, id: VariableId, group: Group, code: &mut Code) {
        let (variable, names) = self.parts(id);
        let Names { writable: name, copy, section, .. } = names;
        let (threads, run) = (self.group(group), self.run(id));
        let declared = variable
            .path
            .symbol
            .filter(|&symbol| variable.start == Start::Declared && self.program[symbol].initializer.is_some());
        code.line(match (run, variable.start, declared) {
            (None, _, Some(symbol)) => return self.initialise_as_declared(id, symbol, code),
            (None, Start::Undefined | Start::Declared, _) => format!("offramp::construct({threads}, &{name}, 1);"),
            (None, ..) => {
                format!("offramp::copy_variable({threads}, {name}, {});", self.first_value(id).unwrap_or_default())
            }
            (Some(run), Start::Undefined | Start::Declared, _) => {
                format!("offramp::construct({threads}, {copy}, {});", run.length)
            }
            (Some(_), Start::Identity, _) => {
                let start = self.member_template(section, "start");
                format!("{}{start}<{}>({threads}, {copy});", self.if_held(id), self.operator_of(id))
            }
            (Some(run), Start::CopyFromHost, _) => {
                format!("offramp::copy_elements({threads}, {copy}, {}, {});", names.initial, run.length)
            }
            (Some(run), Start::CopyOfOriginal, _) => {
                format!("offramp::copy_elements({threads}, {copy}, {}, {});", self.first_of_original(id), run.length)
            }
        });
    }

    fn first_of_original(&self, id: VariableId) -> String {
        let (variable, names) = self.parts(id);
        if variable.section.is_some() {
            format!("{}.first", names.section)
        } else {
            format!("offramp::data_of({})", names.original)
        }
    }

    fn initialise_as_declared(&self, id: VariableId, symbol: SymbolId, code: &mut Code) {
        let (program, (variable, names)) = (self.program, self.parts(id));
        let (name, initializer) = (&names.writable, self.initializer(symbol));
        let is_list = program[symbol].initializer.is_some_and(|expr| matches!(program[expr].kind, ExprKind::List(_)));
        code.go_to(program.presumed(program[symbol].token));
        if variable.ty.is_scalar() && initializer.starts_with(" =") && !is_list {
            return code.line(format!("{name}{initializer};"));
        }
        if variable.is_large && !initializer.starts_with('(') {
            return self.initialise_large(id, symbol, initializer.strip_prefix(" = ").unwrap_or(&initializer), code);
        }
        code.line(format!("{}{initializer};", self.type_of(variable, &self.text).declare(&names.original)));
        code.line(format!("offramp::copy_variable(offramp::Alone(), {name}, {});", names.original));
    }

    /// No temporary may be as large as the variable, and nvcc takes many minutes over the zeros that a list implies.
    fn initialise_large(&self, id: VariableId, symbol: SymbolId, value: &str, code: &mut Code) {
        let (program, (variable, names)) = (self.program, self.parts(id));
        let (name, first) = (&names.writable, &names.original);
        let list = program[symbol].initializer.filter(|&expr| matches!(program[expr].kind, ExprKind::List(_)));
        let has_no_defaults = self.emitter.is_c() || variable.ty.innermost().is_scalar();
        let is_blank = |expr: ExprId| match &program[expr].kind {
            ExprKind::List(_) => true,
            ExprKind::Literal => has_no_defaults && matches!(program.text(program[expr].range.start), "0" | "0.0"),
            _ => false,
        };
        match list {
            Some(list) if program.exprs_in(list).all(is_blank) => code.line(format!("offramp::clear({name});")),
            Some(_) if variable.ty.is_array() => {
                code.line(format!("offramp::Pointee<decltype({name})> {first}[] = {value};"));
                code.line(format!("offramp::start_with({name}, {first});"));
            }
            _ => code.line(format!("new (&{name}) offramp::InPlace<decltype({name})>{{{value}}};")),
        }
    }

    /// Guards what is done to a copy that the launch may have had no room for.
    pub(super) fn if_held(&self, id: VariableId) -> String {
        let (variable, names) = self.parts(id);
        if variable.place == (Place::Slices { optional: true }) {
            format!("if ({}) ", names.copy)
        } else {
            String::new()
        }
    }

    pub(super) fn copy_out(&self, id: VariableId, if_last: bool, code: &mut Code) {
        let names = self.parts(id).1;
        let guard = if if_last { format!("if ({}) ", self.last_flag()) } else { String::new() };
        code.line(match self.run(id) {
            Some(run) => {
                format!(
                    "{guard}offramp::copy_elements(offramp::Alone(), {}, {}, {});",
                    self.first_of_original(id),
                    names.copy,
                    run.length
                )
            }
            None => format!("{guard}offramp::assign({}, {});", names.original, names.variable),
        });
    }
}
