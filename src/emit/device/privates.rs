//! Private copies and shared variables: where they live, how they start, and how their values are handed back.

use super::arrays;
use super::variable_names::VariableNames;
use super::variables::ElementRange;
use super::writer::DeviceWriter;
use crate::emit::code::Code;
use crate::emit::paths;
use crate::emit::types::{Extents, unqualified};
use crate::plan::{Addressing, Group, Owner, Place, Shift, Start, VariableId};
use crate::syntax::{ExprId, ExprKind, SymbolId};

impl DeviceWriter<'_> {
    fn elements(&self, id: VariableId) -> Option<ElementRange> {
        self.elements_of(self.parts(id).0, &self.text)
    }

    pub(super) fn name_original(&self, id: VariableId, code: &mut Code) {
        let (variable, names) = self.parts(id);
        let root = match (variable.addressing, variable.path.symbol) {
            (Addressing::Copy(outer), _) => self.variable_name(outer),
            (_, None) => self.this.clone(),
            (Addressing::Name, Some(symbol)) => self.emitter.name(symbol),
            (Addressing::Member, Some(symbol)) => format!("{}->{}", self.this, self.emitter.name(symbol)),
            (Addressing::Global, Some(symbol)) => self.global(symbol),
        };
        let steps = if matches!(variable.addressing, Addressing::Copy(_)) { &[] } else { variable.base_steps() };
        code.line(format!("auto &&{} = {};", names.original, paths::follow(root, steps, &self.text)));
    }

    pub(super) fn declare(&self, id: VariableId, code: &mut Code) {
        let names = self.parts(id).1;
        if let Some(run) = self.elements(id) {
            return self.declare_elements(id, &run, code);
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
                    (None, None) => format!("{};", ty().declare(name)),
                    (Some(value), _) => format!("{} = {value};", ty().declare(name)),
                });
            }
            (Place::Parameter, _) if variable.start == Start::Declared => return,
            (Place::Parameter, _) => format!("{}.get()", names.initial),
            (Place::Shared, _) if variable.owner == Owner::Worker => {
                let array = ty().array("offramp::most_workers").id();
                format!("offramp::shared<{array}, {}>()[{}.worker()]", tag(), self.lanes.get())
            }
            (Place::Shared | Place::SharedSection(_), _) => format!("offramp::shared<{}, {}>()", ty().id(), tag()),
            (Place::Pooled, _) => format!("{}.get().{}", self.storage, names.member),
            (Place::Callers, _) => {
                code.line(format!("offramp::CallersVariable<{}, {}> {};", ty().id(), tag(), names.copy));
                format!("{}.get({})", names.copy, self.callers.get())
            }
            (Place::Slices { .. }, _) => format!("*{}.mine()", names.slices),
        };
        code.line(format!("auto &{name} = {storage};"));
    }

    fn declare_elements(&self, id: VariableId, run: &ElementRange, code: &mut Code) {
        let (variable, names) = self.parts(id);
        let VariableNames { variable: name, copy, section, original, .. } = names;
        if variable.section.is_some() && variable.has_original {
            code.line(format!("const auto {section} = offramp::section({original}, {}, {});", run.lower, run.length));
        }
        let pointer = run.element.clone().pointer().declare(copy);
        match variable.place {
            Place::Own(length) => {
                code.line(format!("{};", run.element.clone().array(&length.to_string()).declare(copy)))
            }
            Place::Slices { .. } => code.line(format!("{pointer} = {}.mine();", names.slices)),
            Place::SharedSection(length) => {
                let (array, tag) = (run.element.clone().array(&length.to_string()), format!("{name}_tag"));
                code.line(format!("{pointer} = offramp::shared<{}, struct {}>();", array.id(), self.types.fresh(&tag)));
            }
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
                let extents = Extents { element: unqualified(&extents.element), ..extents };
                format!("{};", arrays::view(self, &extents, name, copy))
            }
            Some(_) => format!("auto *{name} = {copy};"),
            None if variable.shift == Shift::PartlyPrivate => {
                format!(
                    "const auto {name} = offramp::partly_private({first}, {}, {}, {original});",
                    run.lower, run.length
                )
            }
            None if variable.shift == Shift::Subscripts => {
                format!("const auto {name} = offramp::shifted({first}, {});", run.lower)
            }
            None if base.is_pointer() || self.program.has_variable_size(base) => {
                format!("auto *{name} = offramp::rebased({first}, {});", run.lower)
            }
            None => {
                let base = self.types.of_path(&variable.path, variable.base_steps().len(), &self.text).id();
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
        let VariableNames { writable: name, copy, section, .. } = names;
        let (threads, run) = (self.group(group), self.elements(id));
        let initialised = variable.path.symbol.filter(|&symbol| self.program[symbol].initializer.is_some());
        code.line(match (run, variable.start, initialised) {
            (None, Start::Declared, Some(symbol)) => return self.initialise_as_declared(id, symbol, code),
            (None, Start::Undefined | Start::Declared, _) => format!("offramp::construct({threads}, &{name}, 1);"),
            (None, ..) => {
                format!("offramp::copy_variable({threads}, {name}, {});", self.first_value(id).unwrap_or_default())
            }
            (Some(run), Start::Undefined | Start::Declared, _) => {
                format!("offramp::construct({threads}, {copy}, {});", run.length)
            }
            (Some(_), Start::Identity, _) => {
                let start = self.member_template(section, "start");
                format!("{}{start}<{}>({threads}, {copy});", self.if_allocated(id), self.operator_of(id))
            }
            (Some(run), start @ (Start::CopyFromHost | Start::CopyOfOriginal), _) => {
                let source = if start == Start::CopyFromHost { &names.initial } else { &self.first_of_original(id) };
                format!("offramp::copy_elements({threads}, {copy}, {source}, {});", run.length)
            }
        });
    }

    fn first_of_original(&self, id: VariableId) -> String {
        let (variable, names) = self.parts(id);
        let VariableNames { section, original, .. } = names;
        if variable.section.is_some() { format!("{section}.first") } else { format!("offramp::data_of({original})") }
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
        if variable.ty.record().is_some() && !self.emitter.is_c() && !program.unit.is_from_fortran() {
            // Its constructor may keep its address.
            let arguments = match initializer.strip_prefix(" = ") {
                Some(value) if !is_list => format!("({value})"),
                value => value.unwrap_or(&initializer).to_owned(),
            };
            return code.line(format!(
                "::new ((void *)__builtin_addressof({name})) offramp::Value<decltype({name})>{arguments};"
            ));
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
            ExprKind::Literal => has_no_defaults && matches!(program.first_word(expr), "0" | "0.0"),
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

    pub(super) fn copy_out(&self, id: VariableId, if_last: bool, code: &mut Code) {
        let names = self.parts(id).1;
        let guard = if if_last { format!("if ({}) ", self.last_flag()) } else { String::new() };
        code.line(match self.elements(id) {
            Some(run) => {
                let (first, copy) = (self.first_of_original(id), &names.copy);
                format!("{guard}offramp::copy_elements(offramp::Alone(), {first}, {copy}, {});", run.length)
            }
            None => format!("{guard}offramp::assign({}, {});", names.original, names.variable),
        });
    }
}
